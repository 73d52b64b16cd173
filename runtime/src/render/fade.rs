//! Fades that begin and end on exact frames of an instance's own clock.

use std::ops::Range;

use audiograph_dsp::{BLOCK, Block};
use audiograph_schema::FadeShape;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Fade {
    pub start: i64,
    /// Zero makes a gate.
    pub frames: u32,
    pub shape: FadeShape,
}

/// When something arrives and when it leaves. Its fades multiply.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Fades {
    pub enter: Fade,
    leave: Fade,
    /// The fade out that `leave` overtook, and the gain that any before that had reached.
    overtaken: Fade,
    left_over: f32,
    dip: Dip,
}

/// A fade that ends nothing: that of a pause or a resume, which is straight and can turn round at any gain, or that
/// with which a node comes to its end.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Dip {
    /// As a whole fade would run, although it may be joined part of the way through.
    fade: Fade,
    is_falling: bool,
}

impl Fade {
    pub const PAST: Self = Self::straight(i64::MIN / 2, 0);
    pub const NEVER: Self = Self::straight(i64::MAX / 2, 0);

    pub const fn straight(start: i64, frames: u32) -> Self {
        Self { start, frames, shape: FadeShape::Linear }
    }

    /// At equal power, for crossing between different sounds.
    pub const fn curved(start: i64, frames: u32) -> Self {
        Self { start, frames, shape: FadeShape::EqualPower }
    }

    #[inline]
    pub fn end(self) -> i64 {
        self.start + i64::from(self.frames)
    }

    pub fn is_sound(self) -> bool {
        (Self::PAST.start..=Self::NEVER.start).contains(&self.start)
    }

    /// Whichever of the two ends first.
    #[inline]
    pub fn or_sooner(self, other: Self) -> Self {
        if other.end() < self.end() { other } else { self }
    }

    /// The fade out that ends as the sooner of the two does. `other` takes over at the gain that this has reached.
    pub fn hastened_by(self, other: Self) -> Self {
        let gain = self.falling(other.start);
        if other.end() >= self.end() || gain == 1.0 {
            return self.or_sooner(other);
        }
        let frames = (other.frames as f32 / gain).min(1e9) as u32;
        Self::straight(other.end() - i64::from(frames), frames)
    }

    /// The gain `frames` after its start.
    #[inline(always)]
    fn gain(self, frames: i32, is_falling: bool) -> f32 {
        let progress = frames.max(0) as f32 / self.frames.max(1) as f32;
        let progress = if frames >= self.frames as i32 { 1.0 } else { progress };
        self.shape.gain(if is_falling { 1.0 - progress } else { progress })
    }

    /// In 32 bits, so that a block's gains can be worked out in vectors.
    fn frames_to(self, frame: i64) -> i32 {
        (frame - self.start).clamp(-(BLOCK as i64), self.frames.min(1 << 30).into()) as i32
    }

    pub fn rising(self, frame: i64) -> f32 {
        self.gain(self.frames_to(frame), false)
    }

    pub fn falling(self, frame: i64) -> f32 {
        self.gain(self.frames_to(frame), true)
    }

    /// Applies it as a fade in to the gains of the block that begins at `clock`.
    pub fn shape_rise(self, clock: i64, gains: &mut Block) {
        if self.end() > clock {
            self.apply(clock, false, gains);
        }
    }

    /// Applies this fade as a fade out to the gains of the block that begins at `clock`.
    pub fn shape_fall(self, clock: i64, gains: &mut Block) {
        if self.start < clock + BLOCK as i64 {
            self.apply(clock, true, gains);
        }
    }

    #[inline(always)]
    fn apply(self, clock: i64, is_falling: bool, gains: &mut Block) {
        // With its shape known, each of the two usual loops runs in vectors.
        match self.shape {
            FadeShape::Linear => Self::straight(self.start, self.frames).scale(clock, is_falling, gains),
            FadeShape::EqualPower => Self::curved(self.start, self.frames).scale(clock, is_falling, gains),
            _ => self.scale(clock, is_falling, gains),
        }
    }

    #[inline(always)]
    fn scale(self, clock: i64, is_falling: bool, gains: &mut Block) {
        let first = self.frames_to(clock);
        gains.iter_mut().enumerate().for_each(|(index, gain)| *gain *= self.gain(first + index as i32, is_falling));
    }
}

impl Fades {
    pub const NONE: Self = Self {
        enter: Fade::PAST,
        leave: Fade::NEVER,
        overtaken: Fade::NEVER,
        left_over: 1.0,
        dip: Dip { fade: Fade::PAST, is_falling: false },
    };

    pub fn is_sound(&self) -> bool {
        [self.enter, self.leave, self.overtaken, self.dip.fade].into_iter().all(Fade::is_sound)
            && (0.0..=1.0).contains(&self.left_over)
    }

    /// The frames in which they change nothing.
    #[inline]
    pub fn steady(&self) -> Range<i64> {
        let (from, until) = (self.enter.end(), self.leave.start.min(self.overtaken.start));
        match self.dip {
            _ if self.left_over != 1.0 => from..from,
            Dip { fade, is_falling: true } => from..until.min(fade.start),
            Dip { fade, is_falling: false } => from.max(fade.end())..until,
        }
    }

    /// The fade out that ends first, or [`Fade::NEVER`].
    #[inline]
    pub fn leave(&self) -> Fade {
        self.leave
    }

    /// Adds a fade out at the frame `now`, unless it will be gone sooner without.
    pub fn leave_by(&mut self, fade: Fade, now: i64) {
        if fade.end() < self.leave.end() {
            self.left_over *= self.overtaken.falling(now);
            self.overtaken = std::mem::replace(&mut self.leave, fade);
        }
    }

    /// Turns the dip down or up from the gain that it has `now`, at the pace of a whole fade of `frames`. Returns the
    /// frame on which it arrives.
    pub fn dip(&mut self, is_falling: bool, frames: u32, now: i64) -> i64 {
        let gain = self.dip.gain(now);
        let done = if is_falling { 1.0 - gain } else { gain };
        self.dip = Dip { fade: Fade::straight(now - (done * frames as f32 + 0.5) as i64, frames), is_falling };
        self.dip.fade.end()
    }

    /// Whether a pause ends on this frame, and all is about to fade in.
    pub fn resumes_at(&self, frame: i64) -> bool {
        !self.dip.is_falling && self.dip.fade.start == frame && self.dip.fade.frames > 0
    }

    /// Makes the dip fall to silence, and stay there.
    pub fn fall(&mut self, fade: Fade) {
        self.dip = Dip { fade, is_falling: true };
    }

    pub fn gain(&self, frame: i64) -> f32 {
        if self.steady().contains(&frame) {
            return 1.0;
        }
        let leaving = self.leave.falling(frame) * self.overtaken.falling(frame) * self.left_over;
        self.enter.rising(frame) * leaving * self.dip.gain(frame)
    }

    /// Applies them to the gains of the block that begins at `clock`.
    pub fn shape(&self, clock: i64, gains: &mut Block) {
        self.enter.shape_rise(clock, gains);
        self.leave.shape_fall(clock, gains);
        self.overtaken.shape_fall(clock, gains);
        if self.left_over != 1.0 {
            gains.iter_mut().for_each(|gain| *gain *= self.left_over);
        }
        if self.dip.is_falling {
            self.dip.fade.shape_fall(clock, gains)
        } else {
            self.dip.fade.shape_rise(clock, gains)
        }
    }
}

impl Dip {
    fn gain(self, frame: i64) -> f32 {
        if self.is_falling { self.fade.falling(frame) } else { self.fade.rising(frame) }
    }
}
