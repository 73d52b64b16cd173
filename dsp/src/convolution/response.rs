//! An impulse response, partitioned and transformed ahead of time.
//!
//! The bytes are a 64-byte header (magic, then version, layout, rate and frames as little-endian u32), and then for
//! each stage, channel and partition its spectrum as little-endian floats.

use std::fmt;
use std::sync::Arc;

use crate::Kernels;
use crate::fft::{Bins, Fft, SIZES};
use crate::simd::LANES;

const MAGIC: [u8; 4] = *b"AGIR";
const VERSION: u32 = 1;
const HEADER: usize = 64;

/// [`Bins`] as stored.
pub(super) type StoredBins = [u8; size_of::<Bins>()];

/// What the channels of a response mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// One channel, applied to each input.
    Mono,
    /// Two, applied to even and odd inputs.
    Stereo,
    /// Left to left, left to right, right to left and right to right: two inputs and two outputs.
    TrueStereo,
    /// First-order AmbiX (W, Y, Z, X): one input and four outputs.
    BFormat,
}

impl Layout {
    const ALL: [Self; 4] = [Self::Mono, Self::Stereo, Self::TrueStereo, Self::BFormat];

    /// The channels that such a response has.
    pub fn channels(self) -> usize {
        match self {
            Self::Mono => 1,
            Self::Stereo => 2,
            Self::TrueStereo | Self::BFormat => 4,
        }
    }

    /// Each input that reaches `output`, with the channel of the response that it goes through.
    pub(super) fn paths_to(self, output: usize) -> impl Iterator<Item = (usize, usize)> {
        match self {
            Self::Mono | Self::Stereo => [Some((output, output % self.channels())), None],
            Self::TrueStereo => [Some((0, output)), Some((1, 2 + output))],
            Self::BFormat => [Some((0, output)), None],
        }
        .into_iter()
        .flatten()
    }
}

/// Why samples or bytes make no response.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResponseError {
    /// The channels are not as many as the layout needs, or differ in length.
    Channels,
    /// It is empty, or longer than [`Response::MAX_FRAMES`].
    Length,
    /// A number is infinite or NaN.
    NotFinite,
    /// The bytes are not a baked response.
    Damaged,
    /// The bytes are of a newer format.
    Version(u32),
}

impl fmt::Display for ResponseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Channels => f.write_str("the response's channels do not fit its layout"),
            Self::Length => write!(f, "a response needs from 1 to {} frames", Response::MAX_FRAMES),
            Self::NotFinite => f.write_str("the response holds a number that is not finite"),
            Self::Damaged => f.write_str("the baked response is damaged"),
            Self::Version(found) => write!(f, "the baked response has format {found}, and this reads {VERSION}"),
        }
    }
}

impl std::error::Error for ResponseError {}

/// The part of a response that one stage handles.
#[derive(Clone, Copy)]
pub(super) struct Cut {
    /// The index into [`SIZES`].
    pub stage: usize,
    pub partitions: usize,
    first_frame: usize,
    /// How many [`Bins`] of one channel lie in earlier stages.
    earlier: usize,
}

impl Cut {
    fn all(frames: usize) -> impl Iterator<Item = Self> {
        let start = |stage: usize| if stage == 0 { 0 } else { SIZES.get(stage).map_or(usize::MAX, |size| 2 * size) };
        (0..SIZES.len()).take_while(move |&stage| start(stage) < frames).map(move |stage| Self {
            stage,
            partitions: (frames.min(start(stage + 1)) - start(stage)).div_ceil(SIZES[stage]),
            first_frame: start(stage),
            earlier: start(stage) / LANES,
        })
    }

    /// The frames in a partition.
    pub fn size(self) -> usize {
        SIZES[self.stage]
    }
}

/// A baked response. Clones share its bytes.
#[derive(Clone)]
pub struct Response {
    bytes: Arc<[u8]>,
    layout: Layout,
    sample_rate: u32,
    frames: usize,
}

impl Response {
    /// The longest response: 87 seconds at 48 kHz.
    pub const MAX_FRAMES: usize = 1 << 22;

    /// Partitions and transforms a response, to the same bytes on every machine.
    pub fn bake(channels: &[Vec<f32>], layout: Layout, sample_rate: u32) -> Result<Vec<u8>, ResponseError> {
        let frames = channels.first().map_or(0, Vec::len);
        if channels.len() != layout.channels() || channels.iter().any(|channel| channel.len() != frames) {
            return Err(ResponseError::Channels);
        }
        if !(1..=Self::MAX_FRAMES).contains(&frames) {
            return Err(ResponseError::Length);
        }
        let mut bytes = MAGIC.to_vec();
        bytes.extend([VERSION, layout as u32, sample_rate, frames as u32].into_iter().flat_map(u32::to_le_bytes));
        bytes.resize(HEADER, 0);
        let kernels = Kernels::detect();
        for cut in Cut::all(frames) {
            let (mut padded, mut bins) = (vec![0.0; cut.size()], vec![Bins::default(); cut.size() / LANES]);
            let parts = channels.iter().flat_map(|all| all[cut.first_frame..].chunks(cut.size()).take(cut.partitions));
            for part in parts {
                padded.fill(0.0);
                padded[..part.len()].copy_from_slice(part);
                kernels.forward(Fft::get(cut.stage), &padded, &[], &mut bins);
                for value in bins.iter().flat_map(|bins| bins.re.iter().chain(&bins.im)) {
                    // Dividing here cancels the gain of the inverse transform.
                    let value = value / cut.size() as f32;
                    bytes.extend(if value.abs() < 1e-20 { 0.0 } else { value }.to_le_bytes());
                }
            }
        }
        all_finite(&bytes[HEADER..]).then_some(bytes).ok_or(ResponseError::NotFinite)
    }

    /// Checks what [`bake`](Self::bake) made, and uses it in place.
    pub fn load(bytes: Arc<[u8]>) -> Result<Self, ResponseError> {
        let header = bytes.get(..HEADER).filter(|header| header.starts_with(&MAGIC)).ok_or(ResponseError::Damaged)?;
        let [version, layout, sample_rate, frames] = [1, 2, 3, 4].map(|i| u32::from_le_bytes(header.as_chunks().0[i]));
        if version != VERSION {
            return Err(ResponseError::Version(version));
        }
        let (layout, frames) = (*Layout::ALL.get(layout as usize).ok_or(ResponseError::Damaged)?, frames as usize);
        if !(1..=Self::MAX_FRAMES).contains(&frames) {
            return Err(ResponseError::Length);
        }
        let bins: usize = Cut::all(frames).map(|cut| cut.partitions * cut.size() / LANES).sum();
        if bytes.len() != HEADER + bins * layout.channels() * size_of::<Bins>() {
            return Err(ResponseError::Damaged);
        }
        if !all_finite(&bytes[HEADER..]) {
            return Err(ResponseError::NotFinite);
        }
        Ok(Self { bytes, layout, sample_rate, frames })
    }

    /// What its channels mean.
    pub fn layout(&self) -> Layout {
        self.layout
    }

    /// The rate that it was baked for.
    pub fn sample_rate(&self) -> u32 {
        self.sample_rate
    }

    /// Its length.
    pub fn frames(&self) -> usize {
        self.frames
    }

    /// The complex multiplications that a frame of stereo sound takes, transforms included: a measure of cost.
    pub fn multiplies_per_frame(&self) -> usize {
        let (paths, transforms) = match self.layout {
            Layout::Mono | Layout::Stereo => (2, 4),
            Layout::TrueStereo => (4, 4),
            Layout::BFormat => (4, 5),
        };
        self.cuts().map(|cut| paths * cut.partitions + transforms * cut.size().ilog2() as usize / 2).sum()
    }

    /// One channel as samples again, for drawing. Empty if there is no such channel.
    pub fn samples(&self, channel: usize) -> Vec<f32> {
        let (kernels, mut samples) = (Kernels::detect(), Vec::new());
        for cut in self.cuts().filter(|_| channel < self.layout.channels()) {
            for partition in 0..cut.partitions {
                let mut bins: Vec<Bins> = self.spectrum(cut, channel, partition).iter().map(read_bins).collect();
                let (mut part, mut carry) = (vec![0.0; cut.size()], vec![0.0; cut.size()]);
                kernels.inverse(Fft::get(cut.stage), &mut bins, &mut part, &mut carry);
                samples.extend(part);
            }
        }
        samples.truncate(self.frames);
        samples
    }

    pub(super) fn cuts(&self) -> impl Iterator<Item = Cut> + use<> {
        Cut::all(self.frames)
    }

    #[inline]
    pub(super) fn spectrum(&self, cut: Cut, channel: usize, partition: usize) -> &[StoredBins] {
        let length = cut.size() / LANES;
        let start = cut.earlier * self.layout.channels() + (channel * cut.partitions + partition) * length;
        &self.bytes[HEADER..].as_chunks().0[start..][..length]
    }
}

#[inline(always)]
pub(super) fn read_bins(stored: &StoredBins) -> Bins {
    let (floats, mut bins) = (stored.as_chunks().0, Bins::default());
    for lane in 0..LANES {
        bins.re[lane] = f32::from_le_bytes(floats[lane]);
        bins.im[lane] = f32::from_le_bytes(floats[LANES + lane]);
    }
    bins
}

fn all_finite(bytes: &[u8]) -> bool {
    bytes.as_chunks().0.iter().fold(true, |all, &float| all & f32::from_le_bytes(float).is_finite())
}
