use audiograph_dsp::BLOCK;
use serde::{Deserialize, Serialize};

/// The shortest time over which a gain changes.
pub(super) const RAMP_MS: f32 = 5.0;
/// How long an old route or an old sound takes to give way to a new one.
pub(super) const CROSSFADE_MS: f32 = 20.0;
/// The most blocks from one look at a sound that has no voice to the next: 43 ms at 48 kHz. A power of two.
pub(super) const LONGEST_TURN: u64 = 16;
/// How many frames ahead a clip says that it is over, so that the next can start under its last frames.
pub(super) const LOOKAHEAD: f64 = BLOCK as f64;

/// The audio clock.
#[derive(Clone, Copy)]
pub(super) struct Time {
    /// The block being rendered.
    pub block: u64,
    first_block: u64,
    pub sample_rate: u32,
    pub ramp_blocks: u32,
    pub crossfade_blocks: u32,
}

impl Time {
    pub fn new(sample_rate: u32, first_frame: u64) -> Self {
        let blocks = |ms: f32| ((ms * sample_rate as f32 / 1000.0) as u32).div_ceil(BLOCK as u32).max(1);
        let block = first_frame / BLOCK as u64;
        Self {
            block,
            first_block: block,
            sample_rate,
            ramp_blocks: blocks(RAMP_MS),
            crossfade_blocks: blocks(CROSSFADE_MS),
        }
    }

    /// The block's first frame.
    #[inline]
    pub fn frame(&self) -> u64 {
        self.block * BLOCK as u64
    }

    /// The frames rendered so far, wherever the clock started.
    pub fn elapsed(&self) -> u64 {
        (self.block - self.first_block) * BLOCK as u64
    }

    #[inline]
    pub fn frames(&self, ms: impl Into<f64>) -> f64 {
        ms.into() * f64::from(self.sample_rate) / 1000.0
    }

    pub fn whole_frames(&self, ms: f32) -> u32 {
        (self.frames(ms) + 0.5) as u32
    }

    /// The share of `ms` that a block takes, up to all of it.
    pub fn share(&self, ms: f32) -> f32 {
        (BLOCK as f64 / self.frames(ms).max(BLOCK as f64)) as f32
    }
}

/// An instance's own time: frames from its start, not counting those for which it was paused or held.
#[derive(Clone, Copy, Debug)]
pub(super) struct Clock {
    /// The frame of the audio clock on which it would have read zero.
    origin: i64,
    /// What it reads while it stands still.
    frozen: Option<i64>,
}

impl Clock {
    /// That of an instance which has yet to begin.
    pub const UNSTARTED: Self = Self { origin: 0, frozen: Some(0) };

    pub fn starting_at(frame: u64) -> Self {
        Self { origin: frame as i64, frozen: None }
    }

    /// One that reads `now` at the start of the block.
    pub fn reading(now: i64, is_running: bool, time: &Time) -> Self {
        Self { origin: time.frame() as i64 - now, frozen: (!is_running).then_some(now) }
    }

    /// What it reads at the start of the block. Negative in the first, if it starts within that.
    #[inline(always)]
    pub fn now(&self, time: &Time) -> i64 {
        self.frozen.unwrap_or(time.frame() as i64 - self.origin)
    }

    #[inline(always)]
    pub fn is_running(&self) -> bool {
        self.frozen.is_none()
    }

    pub fn set_running(&mut self, is_running: bool, time: &Time) {
        *self = Self::reading(self.now(time), is_running, time);
    }

    /// The frame of the audio clock on which it reads `at`, if it runs from now on. A seek can make that negative.
    #[inline]
    pub fn frame_of(&self, at: f64, time: &Time) -> i64 {
        (time.frame() as i64 - self.now(time)).saturating_add(nearest(at))
    }

    /// The block in which it reads `at`.
    #[inline]
    pub fn block_of(&self, at: f64) -> u64 {
        if self.is_running() { self.origin.saturating_add(floor(at)).max(0) as u64 / BLOCK as u64 } else { u64::MAX }
    }
}

/// Where a timeline or a piece of music is: on `at_s` at the time `at` of its instance's clock, and moving on by `frame_s` in a frame.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Cursor {
    pub at: f64,
    pub at_s: f64,
    pub frame_s: f64,
}

impl Cursor {
    pub fn is_sound(self) -> bool {
        is_time(self.at) && self.at_s.abs() < 1e12 && (1e-12..=1e3).contains(&self.frame_s)
    }

    #[inline]
    pub fn time_of(self, seconds: f64) -> f64 {
        self.at + (seconds - self.at_s) / self.frame_s
    }

    #[inline]
    pub fn seconds_at(self, time: f64) -> f64 {
        self.at_s + (time - self.at) * self.frame_s
    }

    /// The same, but it waits for `at`, which may lie later in the block.
    #[inline]
    pub fn reached_by(self, time: f64) -> f64 {
        self.seconds_at(time.max(self.at))
    }
}

/// Whether a number from a saved state could be a time in frames. No arithmetic on those overflows.
pub(super) fn is_time(frames: f64) -> bool {
    frames.abs() < 1e15
}

/// The nearest whole frame; the later one at a tie.
#[inline]
pub(super) fn nearest(frames: f64) -> i64 {
    floor(frames + 0.5)
}

#[inline]
pub(super) fn floor(frames: f64) -> i64 {
    let whole = frames as i64;
    whole.saturating_sub(i64::from(whole as f64 > frames))
}
