//! Puts the frames under one block side by side, across edges, wraps and pages, and resamples them.

use audiograph_dsp::{BLOCK, Block, Kernels, MAX_REACH, MAX_WINDOW, adpcm, prefetch};
use audiograph_schema::bank::Codec;

use super::{Cursor, Timeline};
use crate::media::{Body, Sample, Samples, Sound};

/// One block of one sound.
#[derive(Clone, Copy)]
pub(super) struct Request<'a> {
    pub sound: &'a Sound,
    pub timeline: Timeline,
    pub cursor: Cursor,
}

/// The resampler and its scratch space.
#[derive(Clone)]
pub(super) struct Window {
    pub kernels: Kernels,
    integers: Box<[i16]>,
    pub floats: Box<[f32]>,
    groups: Box<[i16]>,
}

impl Window {
    pub fn new(kernels: Kernels) -> Self {
        let groups = vec![0; MAX_WINDOW + 2 * adpcm::GROUP_FRAMES].into();
        Self { kernels, integers: vec![0; MAX_WINDOW].into(), floats: vec![0.0; MAX_WINDOW].into(), groups }
    }

    /// Reads a clip from pieces. `piece` gives the one that holds a frame, with its own first frame.
    #[inline(never)]
    pub fn pieces<'a>(
        &mut self,
        request: Request<'_>,
        piece: impl Fn(u64) -> Option<(u64, &'a Samples)>,
        out: &mut [Block],
    ) {
        if request.sound.blob.codec == Codec::Float {
            gather(self.kernels, &mut self.floats, request, out, |channel, at, to| copy(&piece, channel, at, to));
        } else {
            gather(self.kernels, &mut self.integers, request, out, |channel, at, to| copy(&piece, channel, at, to));
        }
    }

    /// Reads a clip that is ADPCM in memory, decoding only the groups under the block.
    #[inline(never)]
    pub fn adpcm(&mut self, request: Request<'_>, bytes: &[u8], out: &mut [Block]) {
        let stride = bytes.len() / request.sound.channels();
        let mut held = None;
        gather(self.kernels, &mut self.integers, request, out, |channel, frame, target| {
            let (group, skipped) = (frame as usize / adpcm::GROUP_FRAMES, frame as usize % adpcm::GROUP_FRAMES);
            let decoded = &mut self.groups[..(skipped + target.len()).next_multiple_of(adpcm::GROUP_FRAMES)];
            // A loop of a few frames would otherwise decode the same group hundreds of times in a block.
            if held.replace((channel, group, decoded.len())) != Some((channel, group, decoded.len())) {
                adpcm::decode(bytes.get(channel * stride + group * adpcm::GROUP_BYTES..).unwrap_or_default(), decoded);
            }
            target.copy_from_slice(&decoded[skipped..][..target.len()]);
        });
    }
}

/// What any resampler reads on either side of a block, at most.
const MARGIN: i64 = MAX_REACH as i64 + 3;

/// The cache lines under a block of 16-bit samples, up to a few semitones above their pitch.
const BLOCK_LINES: usize = 6;

/// Frames of a timeline that lie side by side in a decoded clip, so that block after block is read with no search.
#[derive(Clone, Copy)]
pub(crate) struct Stretch {
    /// What turns a frame of the timeline into one of the clip.
    offset: i64,
    /// The frames between which a block may lie.
    start: i64,
    end: i64,
    /// The scale of the sound's samples, copied from its blob.
    scale: f32,
}

impl Stretch {
    pub const NONE: Self = Self { offset: 0, start: i64::MAX, end: i64::MIN, scale: 0.0 };

    /// The stretch that the block at `cursor` begins in.
    pub fn new(sound: &Sound, timeline: Timeline, cursor: Cursor) -> Self {
        timeline.run(cursor.frame - MARGIN, i64::MAX, sound.frames()).map_or(Self::NONE, |run| Self {
            offset: run.source as i64 - run.at,
            start: run.at + MARGIN,
            end: run.at + run.count as i64 - MARGIN,
            scale: sound.blob.scale,
        })
    }

    /// Asks for the samples of the block at `cursor`. Hundreds of clips are more than the processor can foresee.
    #[inline(always)]
    pub fn prefetch(&self, sound: &Sound, cursor: &Cursor) {
        let Body::Decoded(samples) = &sound.body else { return };
        let (all, first) = (i16::all(samples), cursor.frame.wrapping_add(self.offset) as usize);
        all.get(first).inspect(|left| prefetch(*left, BLOCK_LINES));
        all.get(first.wrapping_add(samples.frames())).inspect(|right| prefetch(*right, BLOCK_LINES));
    }

    /// Writes the block at `cursor` times `gain`, unless it needs frames from outside.
    #[inline(always)]
    pub fn read(&self, sound: &Sound, cursor: &Cursor, gain: f32, kernels: Kernels, out: &mut [Block]) -> bool {
        let Body::Decoded(samples) = &sound.body else { return false };
        let is_inside = cursor.frame >= self.start && cursor.after(BLOCK as u64).frame <= self.end;
        if is_inside {
            let (first, scale) = ((cursor.frame + self.offset) as usize - MAX_REACH, self.scale * gain);
            match (i16::all(samples).get(first..), out) {
                (Some(integers @ [_, ..]), [mono]) => cursor.resample_at(MAX_REACH, kernels, integers, scale, mono),
                (_, out) => in_place(samples, first, cursor, scale, kernels, out),
            }
        }
        is_inside
    }
}

/// Reads each channel's window from its frame `first` on. That ends before the next channel's samples begin.
#[inline(never)]
fn in_place(samples: &Samples, mut first: usize, cursor: &Cursor, scale: f32, kernels: Kernels, out: &mut [Block]) {
    for out in out {
        match i16::all(samples).get(first..) {
            Some(integers @ [_, ..]) => cursor.resample_at(MAX_REACH, kernels, integers, scale, out),
            _ => cursor.resample_at(MAX_REACH, kernels, f32::all(samples).get(first..).unwrap_or_default(), scale, out),
        }
        first += samples.frames();
    }
}

/// `fill` is given a channel, a frame of the clip, and zeros to replace with the samples from there on.
fn gather<T: Sample>(
    kernels: Kernels,
    scratch: &mut [T],
    Request { sound, timeline, cursor }: Request<'_>,
    out: &mut [Block],
    mut fill: impl FnMut(usize, u64, &mut [T]),
) {
    let (first, count) = cursor.window();
    let window = &mut scratch[..count];
    for (channel, out) in out.iter_mut().enumerate() {
        window.fill(T::default());
        if channel < sound.channels() {
            for run in timeline.runs(first, first.saturating_add(count as i64), sound.frames()) {
                fill(channel, run.source, &mut window[(run.at - first) as usize..][..run.count as usize]);
            }
        }
        cursor.resample(kernels, window, sound.blob.scale * cursor.gain, out);
    }
}

fn copy<'a, T: Sample>(
    piece: impl Fn(u64) -> Option<(u64, &'a Samples)>,
    channel: usize,
    mut frame: u64,
    mut target: &mut [T],
) {
    while !target.is_empty()
        && let Some((first, samples)) = piece(frame)
        && let Some(source @ [_, ..]) = samples.channel::<T>(channel).get((frame - first) as usize..)
    {
        let count = source.len().min(target.len());
        target[..count].copy_from_slice(&source[..count]);
        frame += count as u64;
        target = &mut target[count..];
    }
}
