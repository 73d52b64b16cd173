//! A lane's low-pass and high-pass, a low-pass for its direct sound alone, and a map's tilt. One that is open costs nothing.
//!
//! Cutoffs are in octaves above 1 Hz. The tilt has decibels in their place.

use audiograph_dsp::{
    VoiceFilter,
    math::{exp2, log2},
};
use audiograph_schema::limits::MAX_CLIP_CHANNELS;

use crate::render::{ramp::Ramp, time::Time, voices::Part};

/// A low-pass at this share of the sample rate does too little to be worth running.
const OPEN_LOW_PASS: f32 = 0.49;
/// A low-pass comes on and goes off, with a crossfade, at this share of the sample rate or above. Nearer to half the
/// rate it would ring for long.
const EDGE: f32 = 0.42;
/// A high-pass cannot go unheard, since it shifts the phase of the bass. It rests at 1 Hz instead.
const OPEN_HIGH_PASS: f32 = 0.0;
/// A cutoff that moves faster than this leaves a kink in the bass at each block.
const OCTAVES_A_BLOCK: f32 = 0.25;
/// While a sound moves, its filter is tuned again only when it is this far off: a twentieth of a semitone.
const SLACK: f32 = 1.0 / 256.0;
/// The most that a tilt moves in a block, and how far off it may be while its sound moves.
const TILT_STEP_DB: f32 = 0.125;

pub(super) const LOW_PASS: usize = 0;
pub(super) const HIGH_PASS: usize = 1;
/// It comes after the sends: a cone or a pillar muffles what comes straight to the listener, and not what fills the room.
pub(super) const SHADE: usize = 2;
pub(super) const TILT: usize = 3;
pub(super) const STAGES: usize = 4;

/// A crossfade over one block, between a sound and the same sound filtered.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Crossing {
    On,
    Off,
}

#[derive(Clone, Default)]
#[repr(C)]
pub(super) struct Filters {
    /// The cutoffs that it was last asked for.
    asked: [f32; STAGES],
    /// Whether every stage has arrived at those.
    is_at_rest: bool,
    /// Whether some stage has only come within the slack of its cutoff.
    is_slack: bool,
    are_on: [bool; STAGES],
    crossings: [Option<Crossing>; STAGES],
    cutoffs: [Ramp; STAGES],
    /// The cutoff that each stage's filters are tuned to.
    tuned: [f32; STAGES],
    channels: [[VoiceFilter; STAGES]; MAX_CLIP_CHANNELS],
    /// The tilt as it was tuned, if it moves in this block.
    old_tilt: Option<VoiceFilter>,
}

impl Filters {
    #[inline(always)]
    pub fn stages_on(&self) -> [bool; STAGES] {
        self.are_on
    }

    #[inline(always)]
    pub fn crossing(&self, stage: usize) -> Option<Crossing> {
        self.crossings[stage]
    }

    /// One for each channel. Those of a stage that is off pass everything.
    #[inline(always)]
    pub fn of_stage(&self, stage: usize, channels: usize) -> impl Iterator<Item = VoiceFilter> {
        self.channels[..channels]
            .iter()
            .map(move |it| if self.are_on[stage] { it[stage] } else { VoiceFilter::default() })
    }

    #[inline(always)]
    pub fn old_tilt(&self) -> Option<VoiceFilter> {
        self.old_tilt
    }

    /// Takes back a stage's filters, which have been run.
    #[inline(always)]
    pub fn keep(&mut self, stage: usize, filters: &[VoiceFilter]) {
        self.channels.iter_mut().zip(filters).for_each(|(own, run)| own[stage] = *run);
    }

    pub fn is_ringing(&self, channels: usize) -> bool {
        (0..STAGES).any(|stage| self.are_on[stage] && self.channels[..channels].iter().any(|it| it[stage].is_ringing()))
    }

    /// Moves on by a block towards each stage's cutoff. True once it is at rest.
    #[inline(always)]
    pub fn steer(&mut self, part: &Part, channels: usize, is_new: bool, time: &Time) -> bool {
        let (asked, is_drifting) = (part.cutoffs(), part.is_moving());
        if !self.is_at_rest || asked != self.asked || self.is_slack && !is_drifting {
            self.move_on(asked, channels, (is_new, is_drifting), time);
        }
        self.is_at_rest
    }

    #[inline(never)]
    fn move_on(&mut self, asked: [f32; STAGES], channels: usize, (is_new, is_drifting): (bool, bool), time: &Time) {
        self.asked = asked;
        self.is_at_rest = true;
        self.is_slack = false;
        if self.are_on[TILT] || asked[TILT] > 0.0 {
            self.move_tilt(channels, is_new, is_drifting, time);
        }
        for (stage, asked) in asked.into_iter().enumerate().take(TILT) {
            if self.crossings[stage].take() == Some(Crossing::Off) {
                self.are_on[stage] = false;
            }
            let is_asked_for = if stage == HIGH_PASS { asked > OPEN_HIGH_PASS } else { asked.is_finite() };
            if self.are_on[stage] || is_asked_for {
                if is_drifting && self.are_on[stage] && (asked - self.tuned[stage]).abs() < SLACK {
                    self.cutoffs[stage] = Ramp::at(self.tuned[stage]);
                    self.is_slack = true;
                } else {
                    self.is_at_rest &= self.move_stage(stage, channels, is_new, time);
                }
            }
        }
    }

    /// With no tilt the filter passes everything, so it comes and goes with no crossfade.
    fn move_tilt(&mut self, channels: usize, is_new: bool, is_drifting: bool, time: &Time) {
        let (asked, now) = (self.asked[TILT], self.tuned[TILT]);
        self.old_tilt = None;
        if asked == now || is_drifting && asked > 0.0 && (asked - now).abs() < TILT_STEP_DB && !is_new {
            self.is_slack |= asked != now;
            self.are_on[TILT] = now > 0.0;
            return;
        }
        if !std::mem::replace(&mut self.are_on[TILT], true) {
            self.channels[..channels].iter_mut().for_each(|filters| filters[TILT].prime(0.0));
        }
        // The default is a tilt of nothing.
        let mut tuned = if now > 0.0 { self.channels[0][TILT] } else { VoiceFilter::default() };
        self.old_tilt = (!is_new).then_some(tuned);
        self.tuned[TILT] = if is_new { asked } else { asked.max(now - TILT_STEP_DB).min(now + TILT_STEP_DB) };
        tuned.set_tilt(self.tuned[TILT], time.sample_rate as f32);
        self.channels[..channels].iter_mut().for_each(|filters| filters[TILT].tune_like(&tuned));
        self.is_at_rest = false;
    }

    /// True if it is at rest.
    fn move_stage(&mut self, stage: usize, channels: usize, is_new: bool, time: &Time) -> bool {
        let (rate, is_low_pass) = (time.sample_rate as f32, stage != HIGH_PASS);
        let (asked, edge) = (self.asked[stage], log2(EDGE * rate));
        let is_open = is_low_pass && asked >= edge + log2(OPEN_LOW_PASS / EDGE);
        let cutoff = &mut self.cutoffs[stage];
        let wanted = if is_open { edge.max(cutoff.value) } else { asked.max(OPEN_HIGH_PASS) };
        match (self.are_on[stage], is_open) {
            (false, true) => return true,
            (true, true) if cutoff.value >= edge => self.crossings[stage] = Some(Crossing::Off),
            (true, _) if cutoff.is_at(wanted) => return true,
            (true, _) => {
                let blocks = ((wanted - cutoff.value).abs() / OCTAVES_A_BLOCK) as u32;
                cutoff.step(wanted, blocks.max(time.ramp_blocks));
            }
            (false, false) => {
                let open = if is_low_pass { edge.max(wanted) } else { OPEN_HIGH_PASS };
                *cutoff = Ramp::at(if is_new { wanted } else { open });
                self.are_on[stage] = true;
                self.crossings[stage] = (is_low_pass && !is_new).then_some(Crossing::On);
                self.channels[..channels].iter_mut().for_each(|filters| filters[stage].prime(0.0));
            }
        }
        let mut tuned = VoiceFilter::default();
        self.tuned[stage] = cutoff.value;
        if is_low_pass {
            tuned.set_low_pass(exp2(cutoff.value), rate)
        } else {
            tuned.set_high_pass(exp2(cutoff.value), rate)
        }
        self.channels[..channels].iter_mut().for_each(|filters| filters[stage].tune_like(&tuned));
        false
    }
}
