use audiograph_dsp::{Block, Kernels, Quality};
use audiograph_schema::bank::{Blob, Codec, FormatError};

/// Decoded audio, one channel after another. A clip has the same sample type in memory as streamed, so that both
/// resample to the same bits.
#[derive(Default)]
pub(crate) struct Samples {
    frames: usize,
    // One of the two is empty.
    integers: Box<[i16]>,
    floats: Box<[f32]>,
}

impl Samples {
    /// Silence, in the channels and sample type that `blob` decodes to.
    pub fn new(blob: &Blob, frames: u64) -> Result<Self, FormatError> {
        let count = frames * u64::from(blob.channels);
        let (integers, floats) = if blob.codec == Codec::Float { (0, count) } else { (count, 0) };
        Ok(Self { integers: zeros(integers)?, floats: zeros(floats)?, frames: frames as usize })
    }

    /// Takes the samples of `blob`'s channels, one after another. One of the two lists is empty.
    pub fn of(blob: &Blob, integers: Vec<i16>, floats: Vec<f32>) -> Self {
        let frames = (integers.len() + floats.len()) / usize::from(blob.channels);
        Self { frames, integers: integers.into(), floats: floats.into() }
    }

    /// Every sample, little-endian.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes: Vec<_> = self.integers.iter().flat_map(|sample| sample.to_le_bytes()).collect();
        bytes.extend(self.floats.iter().flat_map(|sample| sample.to_le_bytes()));
        bytes
    }

    /// Undoes [`Samples::to_bytes`]. False if there are too few or too many.
    pub fn fill_from(&mut self, bytes: &[u8]) -> bool {
        self.integers.iter_mut().zip(bytes.as_chunks().0).for_each(|(out, bytes)| *out = i16::from_le_bytes(*bytes));
        self.floats.iter_mut().zip(bytes.as_chunks().0).for_each(|(out, bytes)| *out = f32::from_le_bytes(*bytes));
        bytes.len() as u64 == self.bytes()
    }

    /// Whether these are what [`Samples::new`] would make, but for their values.
    pub fn suit(&self, blob: &Blob, frames: u64) -> bool {
        let count = if blob.codec == Codec::Float { self.floats.len() } else { self.integers.len() };
        self.frames as u64 == frames && count as u64 == frames * u64::from(blob.channels)
    }

    pub fn frames(&self) -> usize {
        self.frames
    }

    pub fn bytes(&self) -> u64 {
        (size_of_val(&*self.integers) + size_of_val(&*self.floats)) as u64
    }

    /// One channel, or nothing if there is no such channel of that type.
    #[inline]
    pub fn channel<T: Sample>(&self, channel: usize) -> &[T] {
        T::all(self).get(channel * self.frames..(channel + 1) * self.frames).unwrap_or_default()
    }

    pub fn channels<T: Sample>(&self) -> impl Iterator<Item = &[T]> {
        T::all(self).chunks(self.frames.max(1))
    }

    pub fn channels_mut<T: Sample>(&mut self) -> impl Iterator<Item = &mut [T]> {
        let frames = self.frames.max(1);
        T::all_mut(self).chunks_mut(frames)
    }

    /// Copies `count` frames of `source`, from its frame `from` to this one's frame `to`.
    pub fn copy(&mut self, to: usize, source: &Self, from: usize, count: usize) {
        fn copy_as<T: Sample>(target: &mut Samples, to: usize, source: &Samples, from: usize, count: usize) {
            for (target, source) in target.channels_mut::<T>().zip(source.channels()) {
                target[to..to + count].copy_from_slice(&source[from..from + count]);
            }
        }
        copy_as::<i16>(self, to, source, from, count);
        copy_as::<f32>(self, to, source, from, count);
    }
}

/// Fails where `vec!` would abort the game.
pub(super) fn zeros<T: Clone + Default>(count: u64) -> Result<Box<[T]>, FormatError> {
    let too_many = || std::io::Error::new(std::io::ErrorKind::OutOfMemory, "a clip does not fit in memory; stream it");
    let count = usize::try_from(count).map_err(|_| too_many())?;
    Vec::<T>::new().try_reserve_exact(count).map_err(|_| too_many())?;
    Ok(vec![T::default(); count].into())
}

/// A type that [`Samples`] can hold.
pub(crate) trait Sample: Copy + Default + 'static {
    fn all(samples: &Samples) -> &[Self];
    fn all_mut(samples: &mut Samples) -> &mut [Self];
    /// `walk` is a position and a step.
    fn resample(kernels: Kernels, quality: Quality, source: &[Self], walk: (u64, u64), scale: f32, out: &mut Block);
}

impl Sample for i16 {
    fn all(samples: &Samples) -> &[Self] {
        &samples.integers
    }

    fn all_mut(samples: &mut Samples) -> &mut [Self] {
        &mut samples.integers
    }

    #[inline(always)]
    fn resample(kernels: Kernels, quality: Quality, source: &[Self], walk: (u64, u64), scale: f32, out: &mut Block) {
        kernels.resample_i16(quality, source, walk.0, walk.1, scale, out);
    }
}

impl Sample for f32 {
    fn all(samples: &Samples) -> &[Self] {
        &samples.floats
    }

    fn all_mut(samples: &mut Samples) -> &mut [Self] {
        &mut samples.floats
    }

    #[inline(always)]
    fn resample(kernels: Kernels, quality: Quality, source: &[Self], walk: (u64, u64), scale: f32, out: &mut Block) {
        kernels.resample_f32(quality, source, walk.0, walk.1, scale, out);
    }
}
