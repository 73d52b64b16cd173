//! A place in a clip that moves with its instance's clock: an origin, a step, and the time at which it was there.

use std::sync::Arc;

use audiograph_dsp::{BLOCK, Block, Fit, Kernels, MAX_STEP, Quality, SILENCE, UNIT_STEP};
use audiograph_schema::{Layout, limits::MAX_CLIP_CHANNELS};
use serde::{Deserialize, Serialize};

use crate::{
    boundary::What,
    linked::Take,
    media::Sound,
    render::{
        source::{Cursor, Read, Sources, Stretch, Tape, Timeline},
        time::{floor, is_time},
    },
};

/// Ten octaves down; anything slower counts as this.
const MIN_STEP: u64 = UNIT_STEP >> 10;
/// How many markers and loop wraps one playhead reports at a time.
const MAX_CUES: usize = 8;

/// What a voice plays.
#[derive(Clone)]
pub(in crate::render) enum Material {
    Take(Arc<Take>),
    Input { feed: u16, channels: u8 },
}

#[derive(Clone)]
#[repr(C)]
pub(in crate::render) struct Playhead {
    cursor: Cursor,
    /// The frame of the instance's clock that `cursor` is for.
    since: i64,
    stretch: Stretch,
    /// The take's sound, kept here to save a pointer load in each block.
    sound: Option<Arc<Sound>>,
    material: Material,
    /// Set if it chooses its own resampler as its pitch changes.
    fit: Option<Fit>,
    /// The resampler that it last sounded with, if that is not the cursor's.
    former: Option<Quality>,
    pub read: Read,
    /// The step at its own pitch.
    own_step: f64,
    timeline: Timeline,
    /// The next marker or wrap: its frame on the timeline, and the marker's index.
    cue: (i64, Option<usize>),
    pub tape: Tape,
}

/// Where a playhead is at the start of a block, and how fast it moves.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(in crate::render) struct SavedHead {
    pub timeline: Timeline,
    frame: i64,
    fraction: u32,
    step: u64,
    has_cues: bool,
}

impl SavedHead {
    pub fn suits(&self, take: &Take) -> bool {
        let (Timeline { looped, start, end }, frames) = (self.timeline, take.clip.frames);
        looped.is_none_or(|(start, end)| start < end && end <= frames)
            && (0..=frames as i64).contains(&start)
            && (end == i64::MAX || end >= 0 && is_time(end as f64))
            && is_time(self.frame as f64)
            && (MIN_STEP..=MAX_STEP).contains(&self.step)
    }
}

impl Playhead {
    /// `quality` overrules the clip's own, and `output_rate` is the project's.
    pub fn new(material: Material, timeline: Timeline, quality: Option<Quality>, output_rate: u32) -> Self {
        let (own_rate, own_quality, bandwidth_hz) = match &material {
            Material::Take(take) => (take.clip.sample_rate, take.quality, take.clip.bandwidth_hz),
            Material::Input { .. } => (output_rate, Quality::Medium, None),
        };
        Self {
            cursor: Cursor {
                frame: 0,
                fraction: 0,
                step: UNIT_STEP,
                quality: quality.unwrap_or(own_quality),
                gain: 1.0,
            },
            since: 0,
            stretch: Stretch::NONE,
            sound: if let Material::Take(take) = &material { Some(take.sound.clone()) } else { None },
            material,
            fit: bandwidth_hz.filter(|_| quality.is_none()).map(|hz| Fit::new(hz / own_rate as f32, output_rate)),
            former: None,
            read: Read::Ready,
            own_step: UNIT_STEP as f64 * f64::from(own_rate) / f64::from(output_rate),
            timeline,
            cue: (i64::MAX, None),
            tape: Tape::default(),
        }
    }

    #[inline]
    pub fn take(&self) -> Option<&Arc<Take>> {
        if let Material::Take(take) = &self.material { Some(take) } else { None }
    }

    #[inline]
    pub fn format(&self) -> (Layout, usize) {
        match &self.material {
            Material::Take(take) => (take.clip.layout, take.clip.channels.into()),
            Material::Input { channels: 1, .. } => (Layout::MONO, 1),
            Material::Input { channels, .. } => (Layout::Speakers((1 << channels) - 1), usize::from(*channels)),
        }
    }

    pub fn timeline(&self) -> Timeline {
        self.timeline
    }

    /// The frames of its clip that a frame of output takes.
    #[inline]
    pub fn speed(&self) -> f64 {
        self.cursor.step as i64 as f64 / UNIT_STEP as f64
    }

    #[inline]
    fn step_at(&self, ratio: f64) -> u64 {
        ((self.own_step * ratio + 0.5) as i64).clamp(MIN_STEP as i64, MAX_STEP as i64) as u64
    }

    /// Whether it would copy its clip frame for frame at this speed.
    pub fn is_at_unit_step(&self, ratio: f64) -> bool {
        self.step_at(ratio) == UNIT_STEP
    }

    /// Puts it on `frame` of the timeline at the time `at`, moving `ratio` times as fast as at its own pitch.
    pub fn place(&mut self, frame: i64, at: f64, ratio: f64) {
        self.since = floor(at);
        (self.cursor.frame, self.cursor.fraction, self.cursor.step) = (frame, 0, self.step_at(ratio));
        self.shift(-(((at - self.since as f64) * self.cursor.step as f64) as i128));
        self.refit();
        self.former = None;
        self.find_cue(frame);
    }

    pub fn saved(&self, clock: i64) -> SavedHead {
        let fraction =
            self.cursor.fraction.wrapping_add(self.cursor.step.wrapping_mul((clock - self.since) as u64) as u32);
        let (frame, step, has_cues) = (self.frame_at(clock), self.cursor.step, self.cue.0 != i64::MAX);
        SavedHead { timeline: self.timeline, frame, fraction, step, has_cues }
    }

    /// Restores the position and the step. The playhead must have been made with the saved timeline.
    pub fn restore(&mut self, saved: &SavedHead, clock: i64) {
        self.since = clock;
        self.cursor.frame = saved.frame;
        self.cursor.fraction = saved.fraction;
        self.cursor.step = saved.step;
        self.refit();
        self.former = None;
        if saved.has_cues { self.skip_cues(clock) } else { self.drop_cues() }
    }

    /// Changes its speed from the time `at` on. False if that is the speed that it has.
    #[inline]
    pub fn retune(&mut self, ratio: f64, at: f64) -> bool {
        let step = self.step_at(ratio);
        if step == self.cursor.step {
            return false;
        }
        self.move_to(floor(at));
        self.shift(((at - self.since as f64) * (self.cursor.step as i64 - step as i64) as f64) as i64 as i128);
        self.cursor.step = step;
        self.refit();
        true
    }

    #[inline]
    fn refit(&mut self) {
        let wanted = self.fit.map(|fit| fit.quality(self.cursor.fraction, self.cursor.step));
        if let Some(wanted) = wanted.filter(|wanted| *wanted != self.cursor.quality) {
            self.former.get_or_insert(std::mem::replace(&mut self.cursor.quality, wanted));
            self.cursor.quality = wanted;
        }
    }

    /// Its arithmetic is exact, so it comes to the same place in one leap as block by block.
    #[inline(always)]
    fn move_to(&mut self, clock: i64) {
        if clock != self.since {
            self.shift(i128::from(self.cursor.step) * i128::from(clock - self.since));
            self.since = clock;
        }
    }

    #[inline(always)]
    fn shift(&mut self, by: i128) {
        let moved = i128::from(self.cursor.fraction) + by;
        self.cursor.frame = self.cursor.frame.saturating_add((moved >> 32) as i64);
        self.cursor.fraction = moved as u32;
    }

    /// The frame of the timeline that it is on at a time.
    #[inline]
    pub fn frame_at(&self, clock: i64) -> i64 {
        let moved = i128::from(self.cursor.fraction) + i128::from(self.cursor.step) * i128::from(clock - self.since);
        self.cursor.frame.saturating_add((moved >> 32) as i64)
    }

    /// The time at which it reaches `frame` of the timeline.
    #[inline]
    pub fn time_of(&self, frame: i64) -> f64 {
        let ahead = frame.saturating_sub(self.cursor.frame) as f64 - f64::from(self.cursor.fraction) / UNIT_STEP as f64;
        self.since as f64 + ahead / self.speed()
    }

    /// When it ends; infinity for a loop.
    #[inline]
    pub fn end_time(&self) -> f64 {
        if self.timeline.end == i64::MAX { f64::INFINITY } else { self.time_of(self.timeline.end) }
    }

    /// When it next has a marker or a wrap to report.
    #[inline]
    pub fn cue_time(&self) -> f64 {
        if self.has_cue() { self.time_of(self.cue.0) } else { f64::INFINITY }
    }

    /// Whether it is past its end at a time, and past the resampler's ringing too if it `is_heard`.
    #[inline]
    pub fn has_ended(&self, clock: i64, is_heard: bool) -> bool {
        let ringing = if is_heard { self.cursor.quality.reach(self.cursor.step) as i64 } else { 0 };
        self.frame_at(clock) - ringing >= self.timeline.end
    }

    /// The frame of the clip that `frame` of the timeline plays.
    pub fn in_clip(&self, frame: i64) -> i64 {
        match self.timeline.looped.map(|(start, end)| (start as i64, end as i64)) {
            Some((start, end)) if frame >= end => start + (frame - start) % (end - start),
            _ => frame,
        }
    }

    /// Ends a loop with the pass that is playing at a time.
    pub fn finish_pass(&mut self, clock: i64) {
        if let Some((_, end)) = self.timeline.looped.filter(|_| self.timeline.end == i64::MAX) {
            let frame = self.frame_at(clock).max(0);
            self.timeline.end = frame - self.in_clip(frame) + end as i64;
            self.stretch = Stretch::NONE;
        }
    }

    /// Goes to where `other` is in its clip at a time, if its own clip has that place.
    pub fn catch_up_with(&mut self, other: &mut Self, clock: i64) {
        other.move_to(clock);
        let frame = other.in_clip(other.cursor.frame);
        if self.own_step == other.own_step && frame < self.timeline.end {
            self.cursor.frame = frame;
            self.cursor.fraction = other.cursor.fraction;
            self.since = clock;
            self.refit();
            self.former = None;
            self.find_cue(frame);
        }
    }

    /// Asks for the samples that follow its last block.
    #[inline(always)]
    pub fn prefetch(&self) {
        self.sound.as_ref().inspect(|sound| self.stretch.prefetch(sound, &self.cursor));
    }

    /// Writes the block that begins at `clock`, times `gain`.
    #[inline(always)]
    pub fn render(&mut self, clock: i64, gain: f32, sources: &mut Sources, kernels: Kernels, out: &mut [Block]) {
        self.move_to(clock);
        let is_read = match &self.sound {
            Some(sound) if self.former.is_none() => self.stretch.read(sound, &self.cursor, gain, kernels, out),
            _ => false,
        };
        if !is_read {
            self.cursor.gain = gain;
            self.render_at_edge(sources, kernels, out);
        }
        self.cursor = self.cursor.after(BLOCK as u64);
        self.since = clock + BLOCK as i64;
    }

    /// For a stream or an input, or at the end of a stretch.
    #[inline(never)]
    fn render_at_edge(&mut self, sources: &mut Sources, kernels: Kernels, out: &mut [Block]) {
        let take = match &self.material {
            Material::Take(take) => take,
            Material::Input { feed, .. } => {
                self.read = sources.read_input(*feed, self.speed() as f32, out);
                return out.iter_mut().for_each(|block| kernels.scale(block, self.cursor.gain, self.cursor.gain));
            }
        };
        self.read = sources.read(&mut self.tape, &take.sound, self.timeline, self.cursor, out);
        self.stretch = Stretch::new(&take.sound, self.timeline, self.cursor.after(BLOCK as u64));
        // Two filters pass the top octave differently, so a change from one to the other is a crossfade.
        if let Some(quality) = self.former.take() {
            let mut former = [SILENCE; MAX_CLIP_CHANNELS];
            let (cursor, former) = (Cursor { quality, ..self.cursor }, &mut former[..out.len()]);
            sources.read(&mut self.tape, &take.sound, self.timeline, cursor, former);
            for (block, former) in out.iter_mut().zip(former) {
                kernels.scale(block, 0.0, 1.0);
                kernels.mix(former, 1.0, 0.0, block);
            }
        }
    }

    /// Stands in for [`render`](Self::render) while it is not heard. With `stays_ready` a stream goes on being read, so
    /// that it can return at once. True if it must be called again in the next block.
    pub fn rest(&mut self, clock: i64, stays_ready: bool, sources: &mut Sources) -> bool {
        self.read = Read::Ready;
        self.former = None;
        match &self.material {
            Material::Input { feed, .. } => self.read = sources.read_input(*feed, self.speed() as f32, &mut []),
            Material::Take(take) if !take.sound.is_streamed() => return false,
            Material::Take(take) if stays_ready => {
                let frame = self.frame_at(clock);
                sources.prefetch(&mut self.tape, &take.sound, self.timeline, frame);
            }
            Material::Take(_) => {
                sources.release(&mut self.tape);
                return false;
            }
        }
        true
    }

    #[inline]
    fn has_cue(&self) -> bool {
        let (frame, marker) = self.cue;
        frame != i64::MAX && (frame < self.timeline.end || frame == self.timeline.end && marker.is_some())
    }

    /// Reports each marker and wrap that it passes before the time `until`, with its time.
    pub fn pass_cues(&mut self, until: i64, mut report: impl FnMut(f64, What)) {
        let until = self.frame_at(until);
        for _ in 0..MAX_CUES {
            let (frame, marker) = self.cue;
            let Some(take) = self.take().filter(|_| self.has_cue() && frame < until) else { return };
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

    /// Passes over the markers and wraps before a time.
    pub fn skip_cues(&mut self, clock: i64) {
        self.find_cue(self.frame_at(clock).max(self.timeline.start));
    }

    pub fn drop_cues(&mut self) {
        self.cue = (i64::MAX, None);
    }

    fn find_cue(&mut self, from: i64) {
        self.cue_in_pass(from.max(0), 0);
    }

    /// Finds the first cue at least `gap` after `frame`, in the pass that holds `frame`.
    fn cue_in_pass(&mut self, frame: i64, gap: i64) {
        let Some(take) = self.take().filter(|take| !take.is_generated) else { return };
        let (in_clip, markers) = (self.in_clip(frame), &take.clip.markers);
        let (base, wrap) = (frame - in_clip, self.timeline.looped.map(|(_, end)| end));
        let index = markers.partition_point(|marker| (marker.frame as i64) < in_clip + gap);
        self.cue = match markers.get(index).filter(|marker| wrap.is_none_or(|wrap| marker.frame < wrap)) {
            Some(marker) => (base + marker.frame as i64, Some(index)),
            None => (wrap.map_or(i64::MAX, |wrap| base + wrap as i64), None),
        };
    }
}
