//! One clip in play, mixed or virtual.

use std::{ops::Range, sync::Arc};

use audiograph_dsp::{BLOCK, Block, Kernels};

use super::Playhead;
use crate::render::{
    fade::Fade,
    pool::{GroupId, LaneId, PartId, VoiceId, linked},
    ramp::Ramp,
    source::Sources,
    time::{LOOKAHEAD, Time},
};

/// What a voice's group and those above it come to.
#[derive(Clone, Debug, PartialEq)]
pub(in crate::render) struct Inherited {
    pub gain: f32,
    /// The share of `gain` that was drawn at the start, and that no curve moves.
    pub fixed_gain: f32,
    pub ratio: f32,
    /// The frames in which none of them is fading.
    pub steady: Range<i64>,
    /// The frame from which one of them has faded out.
    pub shut_at: i64,
}

/// Gives the fades of a voice's groups, frame by frame.
pub(in crate::render) trait GroupFades {
    /// Multiplies them into the gains of the block that begins at `clock`.
    fn shape(&self, group: GroupId, clock: i64, gains: &mut Block);
    /// Their product on one frame.
    fn gain(&self, group: GroupId, frame: i64) -> f32;
}

/// Whether a voice is mixed, and if not, why.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::render) enum Standing {
    /// It has yet to be scored.
    New,
    Mixed,
    Outranked,
    /// Its crowd's bed stands for it.
    Folded,
    /// It is paused, or its gains leave nothing of it.
    Inaudible,
    /// It is too far under the top of its HDR window.
    UnderWindow,
    /// It won, but every lane is in use.
    NoLane,
    /// Other instances are using all of its event's effects.
    Unseated,
}

// What every block uses comes first.
#[derive(Clone)]
#[repr(C)]
pub(in crate::render) struct Voice {
    pub(super) next: Option<VoiceId>,
    /// Set while it sounds.
    pub(super) lane: Option<LaneId>,
    pub(super) standing: Standing,
    /// Whether its node has moved on, and left it to ring or fade out.
    pub(super) is_leaving: bool,
    /// Whether `level` goes on from the block before, or from the voice that it is joined to.
    pub(super) has_level: bool,
    /// Whether its strand has been through a block's ranking. Until then it bids, however short it is.
    pub(super) is_ranked: bool,
    /// Whether it ranks as one that is mixed, since its part was when it started.
    pub(super) is_favoured: bool,
    /// Its loudness before any gain.
    pub rms: f32,
    /// Voices that are joined end to end share this number, and gain and lose their place together. Lower is older.
    pub(super) strand: u32,
    /// Its gain while it is mixed, and zero while it is not.
    pub(super) level: Ramp,
    /// What the voice takes from its groups. Here `steady` and `shut_at` also allow for the voice's own fades.
    pub(super) inherited: Inherited,
    pub head: Playhead,
    pub part: PartId,
    pub group: GroupId,
    /// What reports call it by.
    pub node: u32,
    /// Whether it carries straight on from another clip, so that a change of pitch moves its start.
    pub(super) is_joined: bool,
    /// Whether another carries straight on from it.
    pub(super) is_followed: bool,
    /// The frame of the instance's clock from which it is heard.
    pub(super) start: i64,
    /// How much later than its playhead it really started, since that was put on a whole frame.
    pub(super) skew: f64,
    pub(super) entry: Fade,
    pub(super) exit: Fade,
}
linked!(Voice, VoiceId);

impl Voice {
    pub fn standing(&self) -> Standing {
        self.standing
    }

    pub fn gain(&self) -> f32 {
        self.inherited.gain
    }

    pub fn strand(&self) -> u32 {
        self.strand
    }

    pub fn is_leaving(&self) -> bool {
        self.is_leaving
    }

    pub fn is_followed(&self) -> bool {
        self.is_followed
    }

    /// Whether it was sounding at the end of the last block.
    pub fn is_heard(&self) -> bool {
        self.level.value != 0.0
    }

    /// Whether no fade is on it at a time.
    pub fn is_steady(&self, clock: i64) -> bool {
        self.inherited.steady.contains(&clock)
    }

    #[inline(always)]
    pub fn is_sounding(&self) -> bool {
        self.standing == Standing::Mixed || self.level.value != 0.0
    }

    /// The time for which its node says that it is over.
    #[inline]
    pub fn end_time(&self) -> f64 {
        self.head.end_time() + self.skew
    }

    /// The time at which its node must next look at it.
    #[inline]
    pub fn alarm_time(&self) -> f64 {
        if self.is_leaving { self.head.cue_time() } else { self.head.cue_time().min(self.end_time() - LOOKAHEAD) }
    }

    /// Whether nothing more can come of it from `clock` on.
    #[inline]
    pub fn is_spent(&self, clock: i64) -> bool {
        let is_replaced = self.is_followed && self.is_ranked && !self.is_sounding();
        self.is_leaving
            && (self.exit.end() <= clock
                || is_replaced && self.head.cue_time() == f64::INFINITY
                || self.head.has_ended(clock, self.is_sounding()))
    }

    /// Takes what its groups now come to. Its speed is for [`retune`](Self::retune).
    #[inline]
    pub(super) fn inherit(&mut self, from: Inherited) {
        let steady = from.steady.start.max(self.entry.end())..from.steady.end.min(self.exit.start);
        self.inherited = Inherited { steady, shut_at: from.shut_at.min(self.exit.end()), ..from };
    }

    pub(super) fn enter_by(&mut self, fade: Fade) {
        self.entry = fade;
        self.inherited.steady.start = self.inherited.steady.start.max(fade.end());
    }

    pub(super) fn exit_by(&mut self, fade: Fade) {
        self.exit = self.exit.hastened_by(fade);
        self.inherit(self.inherited.clone());
    }

    /// Joins it to the end of `before`, in the middle of any ramp that that is in.
    pub(super) fn carry_on_from(&mut self, before: &mut Self) {
        self.strand = before.strand;
        self.standing = before.standing;
        self.is_ranked = before.is_ranked;
        before.is_followed = true;
        let (own, other) = (&self.inherited, &before.inherited);
        let factor = own.fixed_gain / other.fixed_gain;
        let has_same_curves = (own.gain - other.gain * factor).abs() <= 1e-5 * own.gain;
        if has_same_curves && before.is_ranked {
            self.level = before.level.scaled(factor, own.gain);
            self.has_level = true;
        }
    }

    /// Takes the place of a voice of the same clip, which an edit has dismissed with `crossfade`.
    pub(super) fn take_over(&mut self, old: &mut Self, crossfade: Fade) {
        let is_same_audio = self.head.take().zip(old.head.take()).is_some_and(|(a, b)| Arc::ptr_eq(a, b));
        let is_same_way = (self.part, self.head.timeline()) == (old.part, old.head.timeline());
        self.head.catch_up_with(&mut old.head, crossfade.start);
        self.has_level = true;
        old.is_followed = true;
        if is_same_audio && is_same_way {
            std::mem::swap(&mut self.head.tape, &mut old.head.tape);
            self.standing = old.standing;
            self.level = old.level;
            self.entry = Fade::PAST;
            old.exit_by(Fade::straight(crossfade.start, 0));
        } else {
            self.level = Ramp::at(if old.is_sounding() { self.inherited.gain } else { 0.0 });
            self.enter_by(crossfade);
        }
    }

    /// Sets its speed from the time `at` on, given that of its part. One that has yet to start keeps its time for that.
    #[inline]
    pub(super) fn retune(&mut self, part_ratio: f32, at: f64) -> bool {
        let at = if self.is_joined { at } else { at.max(self.start as f64) };
        self.head.retune(f64::from(self.inherited.ratio) * f64::from(part_ratio), at)
    }

    /// Writes the block that begins at `clock`, with its gains and fades.
    #[inline(always)]
    pub(super) fn render(
        &mut self,
        clock: i64,
        (time, kernels): (&Time, Kernels),
        groups: &impl GroupFades,
        sources: &mut Sources,
        out: &mut [Block],
    ) {
        let target = if self.standing == Standing::Mixed { self.inherited.gain } else { 0.0 };
        let (is_level, steady) = (self.level.is_at(target), &self.inherited.steady);
        let is_shaped = !is_level || !self.has_level || clock < steady.start || clock + BLOCK as i64 > steady.end;
        // A gain that stands still costs nothing in the resampler.
        let is_level = is_level || is_shaped && !self.has_level && self.start >= clock;
        self.head.render(clock, if is_level { target } else { 1.0 }, sources, kernels, out);
        if is_shaped {
            self.shape(clock, (target, is_level), (time, kernels), groups, out);
        }
    }

    /// Applies its ramp and its fades. If it `is_level`, `target` has been applied already.
    #[inline(never)]
    fn shape(
        &mut self,
        clock: i64,
        (target, is_level): (f32, bool),
        (time, kernels): (&Time, Kernels),
        groups: &impl GroupFades,
        out: &mut [Block],
    ) {
        self.has_level |= self.start < clock + BLOCK as i64;
        if is_level {
            self.level = Ramp::at(target);
        } else {
            let (from, to) = self.level.step(target, time.ramp_blocks);
            out.iter_mut().for_each(|block| kernels.scale(block, from, to));
        }
        if clock < self.inherited.steady.start || clock + BLOCK as i64 > self.inherited.steady.end {
            self.fade(clock, kernels, groups, out);
        }
    }

    fn fade(&self, clock: i64, kernels: Kernels, groups: &impl GroupFades, out: &mut [Block]) {
        let mut gains = [1.0; BLOCK];
        self.entry.shape_rise(clock, &mut gains);
        self.exit.shape_fall(clock, &mut gains);
        groups.shape(self.group, clock, &mut gains);
        out.iter_mut().for_each(|block| kernels.scale_shaped(block, &gains));
    }
}
