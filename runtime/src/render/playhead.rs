//! One clip being played. It keeps its exact position whether or not it has a voice.

use std::sync::Arc;

use audiograph_dsp::{BLOCK, Block, Kernels, MAX_STEP, Quality, UNIT_STEP};
use audiograph_schema::Layout;

use super::{
    fade::{Fade, Window},
    pool::{Id, linked},
    ramp::Ramp,
    source::{Cursor, Read, Sources, Stretch, Tape, Timeline},
};
use crate::{
    boundary::What,
    linked::{SPEECH_RMS, Take},
};

/// Ten octaves down; anything slower counts as this.
const MIN_STEP: u64 = UNIT_STEP >> 10;
/// How many markers and loop wraps one playhead reports at a time.
const MAX_CUES: usize = 8;

pub(super) enum Feed {
    Take(Arc<Take>),
    Input { feed: u16, channels: u8 },
}

pub(super) struct Playhead {
    pub next: Option<Id>,
    pub feed: Feed,
    pub node: u32,
    pub part: Id,
    /// Where it is mixed in this block.
    pub lane: Option<Id>,
    pub timeline: Timeline,
    pub cursor: Cursor,
    /// The step at its own pitch.
    own_step: f64,
    /// What the nodes above it make of its volume and pitch.
    pub gain: f32,
    pub ratio: f32,
    /// Its loudness before any gain.
    pub rms: f32,
    /// `gain` while it has a voice, and zero while it has none.
    pub level: Ramp,
    /// The frame of the instance's clock on which it starts.
    pub start: i64,
    /// Its own way in, and then the fades of the nodes above it.
    pub entry: Fade,
    pub window: Window,
    pub is_voiced: bool,
    /// Whether it is past its start, so that gaining a voice takes a fade.
    pub has_begun: bool,
    /// Whether its task has moved on, and left it to ring or fade out.
    pub is_orphan: bool,
    pub tape: Tape,
    pub read: Read,
    /// The next marker or wrap: its frame on the timeline, and the marker's index.
    cue: (i64, Option<usize>),
}
linked!(Playhead);

impl Playhead {
    /// `output_rate` is the project's.
    pub fn new(
        feed: Feed,
        node: u32,
        part: Id,
        timeline: Timeline,
        quality: Option<Quality>,
        output_rate: u32,
    ) -> Self {
        let (own_rate, own_quality, rms) = match &feed {
            Feed::Take(take) => (take.clip.sample_rate, take.quality, take.clip.rms),
            Feed::Input { .. } => (output_rate, Quality::Medium, SPEECH_RMS),
        };
        Self {
            next: None,
            feed,
            node,
            part,
            lane: None,
            timeline,
            cursor: Cursor { frame: 0, fraction: 0, step: UNIT_STEP, quality: quality.unwrap_or(own_quality) },
            own_step: UNIT_STEP as f64 * f64::from(own_rate) / f64::from(output_rate),
            gain: 1.0,
            ratio: 1.0,
            rms,
            level: Ramp::at(0.0),
            start: 0,
            entry: Fade::PAST,
            window: Window::OPEN,
            is_voiced: false,
            has_begun: false,
            is_orphan: false,
            tape: Tape::default(),
            read: Read::Ready,
            cue: (i64::MAX, None),
        }
    }

    #[inline]
    pub fn take(&self) -> Option<&Arc<Take>> {
        if let Feed::Take(take) = &self.feed { Some(take) } else { None }
    }

    #[inline]
    pub fn format(&self) -> (Layout, usize) {
        match &self.feed {
            Feed::Take(take) => (take.clip.layout, take.clip.channels.into()),
            Feed::Input { channels: 1, .. } => (Layout::MONO, 1),
            Feed::Input { channels, .. } => (Layout::Speakers((1 << channels) - 1), usize::from(*channels)),
        }
    }

    /// Sets its speed, given that of its instance.
    #[inline]
    pub fn tune(&mut self, ratio: f32) {
        let step = self.own_step * f64::from(self.ratio) * f64::from(ratio);
        self.cursor.step = ((step + 0.5) as i64).clamp(MIN_STEP as i64, MAX_STEP as i64) as u64;
    }

    #[inline]
    pub fn speed(&self) -> f64 {
        self.cursor.step as i64 as f64 / UNIT_STEP as f64
    }

    /// Sets its position so that it is on `frame` of the timeline `at` frames into the block.
    pub fn place(&mut self, frame: i64, at: f64) {
        let lead = -(at * self.cursor.step as f64) as i64;
        (self.cursor.frame, self.cursor.fraction) = (frame + (lead >> 32), lead as u32);
        self.find_cue(frame);
    }

    /// How many frames into the block it reaches `frame` of the timeline.
    #[inline]
    pub fn time_of(&self, frame: i64) -> f64 {
        (frame.saturating_sub(self.cursor.frame) as f64 - f64::from(self.cursor.fraction) / UNIT_STEP as f64)
            / self.speed()
    }

    /// The frame of the clip that `frame` of the timeline plays.
    pub fn in_clip(&self, frame: i64) -> i64 {
        match self.timeline.looped.map(|(start, end)| (start as i64, end as i64)) {
            Some((start, end)) if frame >= end => start + (frame - start) % (end - start),
            _ => frame,
        }
    }

    /// Ends a loop with the pass that is playing.
    pub fn finish_pass(&mut self) {
        if let Some((_, end)) = self.timeline.looped.filter(|_| self.timeline.end == i64::MAX) {
            let frame = self.cursor.frame.max(0);
            self.timeline.end = frame - self.in_clip(frame) + end as i64;
        }
    }

    /// Whether it will be over by the end of the block that begins at `clock`.
    #[inline]
    pub fn ends_within_block(&self, clock: i64) -> bool {
        let frames = (self.cursor.step * BLOCK as u64 + u64::from(self.cursor.fraction)) >> 32;
        self.is_orphan
            && (self.cursor.frame + frames as i64 >= self.timeline.end || self.window.is_shut(clock + BLOCK as i64))
    }

    /// Whether nothing more can come of it, the resampler's ringing included.
    #[inline]
    pub fn is_spent(&self, clock: i64) -> bool {
        let ringing = if self.is_voiced { self.cursor.quality.reach(self.cursor.step) as i64 } else { 0 };
        self.is_orphan && (self.cursor.frame - ringing >= self.timeline.end || self.window.is_shut(clock))
    }

    #[inline]
    pub fn is_sounding(&self) -> bool {
        self.is_voiced || self.level.value != 0.0
    }

    /// Writes the block that begins at `clock`, with its gains and fades and those of its instance.
    #[inline(always)]
    pub fn render(
        &mut self,
        clock: i64,
        outer: &Window,
        ramp_blocks: u32,
        sources: &mut Sources,
        kernels: Kernels,
        out: &mut [Block],
    ) {
        self.read = match &self.feed {
            Feed::Take(take) => sources.read(&mut self.tape, &take.sound, self.timeline, self.cursor, out),
            Feed::Input { feed, .. } => sources.read_input(*feed, self.speed() as f32, out),
        };
        let target = if self.is_voiced { self.gain } else { 0.0 };
        if !self.has_begun {
            self.level = Ramp::at(target);
        }
        let (from, to) = self.level.step(target, ramp_blocks);
        if (from, to) != (1.0, 1.0) {
            out.iter_mut().for_each(|block| kernels.scale(block, from, to));
        }
        if self.entry.end() > clock || !self.window.is_open(clock) || !outer.is_open(clock) {
            let mut gains = [1.0; BLOCK];
            self.entry.shape_rise(clock, &mut gains);
            self.window.shape(clock, &mut gains);
            outer.shape(clock, &mut gains);
            out.iter_mut().for_each(|block| kernels.scale_shaped(block, &gains));
        }
    }

    /// The frames ahead that need only be resampled and scaled, if the block at `clock` has no ramp or fade.
    pub fn plain_stretch(&self, clock: i64) -> Option<Stretch> {
        let is_level = self.is_voiced && self.level.is_at(self.gain);
        let take = self.take().filter(|_| is_level && self.entry.end() <= clock && self.window.is_open(clock))?;
        Stretch::new(&take.sound, self.timeline, self.cursor, self.cue.0)
    }

    /// Does [`render`](Self::render) and [`advance`](Self::advance), unless the block leaves `stretch`.
    #[inline(always)]
    pub fn play_within(&mut self, stretch: Stretch, kernels: Kernels, out: &mut [Block]) -> bool {
        if !self.take().is_some_and(|take| stretch.read(&take.sound, self.cursor, kernels, out)) {
            return false;
        }
        if self.gain != 1.0 {
            out.iter_mut().for_each(|block| kernels.scale(block, self.gain, self.gain));
        }
        self.cursor = self.cursor.after(BLOCK as u64);
        true
    }

    /// Stands in for [`render`](Self::render) while it has no voice. With `stays_ready` a stream goes on being read, so
    /// that it can return at once.
    #[inline]
    pub fn rest(&mut self, stays_ready: bool, sources: &mut Sources) {
        (self.level, self.read) = (Ramp::at(0.0), Read::Ready);
        match &self.feed {
            Feed::Input { feed, .. } => self.read = sources.read_input(*feed, self.speed() as f32, &mut []),
            Feed::Take(take) if !take.sound.is_streamed() => {}
            Feed::Take(take) if stays_ready => {
                _ = sources.prefetch(&mut self.tape, &take.sound, self.timeline, self.cursor.frame)
            }
            Feed::Take(_) => sources.release(&mut self.tape),
        }
    }

    /// Moves on by `frames` of output, and reports each marker and wrap that it passes with its time from where it was.
    #[inline]
    pub fn advance(&mut self, frames: u64, report: impl FnMut(f64, What)) {
        let after = self.cursor.after(frames);
        if self.cue.0 < after.frame {
            self.pass_cues(after.frame, report);
        }
        self.cursor = after;
    }

    fn pass_cues(&mut self, until: i64, mut report: impl FnMut(f64, What)) {
        for _ in 0..MAX_CUES {
            let (Some(take), (frame, marker)) = (self.take(), self.cue) else { return };
            let is_over = frame > self.timeline.end || (frame == self.timeline.end && marker.is_none());
            if frame >= until || is_over || self.window.is_leaving() {
                return;
            }
            let markers = &take.clip.markers;
            report(self.time_of(frame), marker.map_or(What::Looped, |index| What::Marker(markers[index].name.clone())));
            match marker {
                Some(index) if markers.get(index + 1).is_some_and(|next| next.frame == markers[index].frame) => {
                    self.cue.1 = Some(index + 1);
                }
                Some(_) => self.cue_in_pass(frame, 1),
                None => self.find_cue(frame),
            }
        }
        if self.cue.0 < until {
            self.find_cue(until);
        }
    }

    /// The frame on the timeline of its next marker or wrap.
    pub fn next_cue(&self) -> i64 {
        self.cue.0
    }

    pub fn find_cue(&mut self, from: i64) {
        self.cue_in_pass(from.max(0), 0);
    }

    /// Finds the first cue at least `gap` after `frame`, in the pass that holds `frame`.
    fn cue_in_pass(&mut self, frame: i64, gap: i64) {
        let Some(take) = self.take() else { return };
        let (in_clip, markers) = (self.in_clip(frame), &take.clip.markers);
        let (base, wrap) = (frame - in_clip, self.timeline.looped.map(|(_, end)| end));
        let index = markers.partition_point(|marker| (marker.frame as i64) < in_clip + gap);
        self.cue = match markers.get(index).filter(|marker| wrap.is_none_or(|wrap| marker.frame < wrap)) {
            Some(marker) => (base + marker.frame as i64, Some(index)),
            None => (wrap.map_or(i64::MAX, |wrap| base + wrap as i64), None),
        };
    }
}
