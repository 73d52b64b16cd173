//! A lane's low-pass and high-pass, and a low-pass for its direct sound alone. One that has never been closed costs nothing.

use audiograph_dsp::{
    VoiceFilter,
    math::{exp2, log2},
};
use audiograph_schema::limits::MAX_CLIP_CHANNELS;

use crate::render::{ramp::Ramp, time::Time};

/// A low-pass at this share of the sample rate does so little that it can come and go unheard.
const OPEN_LOW_PASS: f32 = 0.49;
/// A high-pass cannot go unheard, since it shifts the phase of the bass. It rests at this cutoff instead.
const OPEN_HIGH_PASS_HZ: f32 = 1.0;
/// A cutoff that moves faster than this leaves a kink in the bass at each block.
const OCTAVES_A_BLOCK: f32 = 0.25;

pub(super) const LOW_PASS: usize = 0;
pub(super) const HIGH_PASS: usize = 1;
/// It comes after the sends: a cone or a pillar muffles what comes straight to the listener, and not what fills the room.
pub(super) const SHADE: usize = 2;
pub(super) const STAGES: usize = 3;

#[derive(Default)]
#[repr(C)]
pub(super) struct Filters {
    /// The [muffling](crate::render::space::Tracker::muffling) at which a cruising lane last found nothing to do.
    pub rest_at: Option<[f32; 2]>,
    stages: [Stage; STAGES],
    pub channels: [[VoiceFilter; STAGES]; MAX_CLIP_CHANNELS],
}

#[derive(Default)]
struct Stage {
    is_on: bool,
    /// Whether it is a low-pass that comes on in mid-sound, in this block.
    is_joining: bool,
    hz: f32,
    /// The cutoff that is wanted and the one that it has, in octaves.
    wanted: f32,
    octaves: Ramp,
}

impl Filters {
    #[inline]
    pub fn is_on(&self, stage: usize) -> bool {
        self.stages[stage].is_on
    }

    /// Whether a stage must first be settled on its input, which is known only once the stages before it have run.
    #[inline]
    pub fn take_joining(&mut self, stage: usize) -> bool {
        std::mem::take(&mut self.stages[stage].is_joining)
    }

    #[inline]
    pub fn are_open(&self) -> bool {
        self.stages.iter().all(|stage| !stage.is_on)
    }

    pub fn is_ringing(&self, channels: usize) -> bool {
        (0..STAGES).any(|stage| self.is_on(stage) && self.channels[..channels].iter().any(|it| it[stage].is_ringing()))
    }

    /// Moves on by a block towards each stage's cutoff. True if that changed nothing.
    #[inline(always)]
    pub fn steer(
        &mut self,
        [low_hz, high_hz, shade_hz]: [f32; STAGES],
        channels: usize,
        is_new: bool,
        time: &Time,
    ) -> bool {
        let (open_hz, mut is_at_rest) = (OPEN_LOW_PASS * time.sample_rate as f32, true);
        for (stage, hz) in [(LOW_PASS, low_hz), (SHADE, shade_hz)] {
            let Stage { is_on, hz: held_hz, wanted, octaves, .. } = &self.stages[stage];
            let is_settled = hz == *held_hz && hz < open_hz && octaves.value == *wanted;
            if if *is_on { !is_settled } else { hz < open_hz } {
                self.tune(stage, (hz.min(open_hz), open_hz), channels, is_new, time);
                is_at_rest = false;
            }
        }
        if self.is_on(HIGH_PASS) || high_hz > OPEN_HIGH_PASS_HZ {
            let hz = high_hz.max(OPEN_HIGH_PASS_HZ);
            let Stage { is_on, hz: held_hz, wanted, octaves, .. } = self.stages[HIGH_PASS];
            is_at_rest &= is_on && hz == held_hz && octaves.is_at(wanted);
            self.tune(HIGH_PASS, (hz, OPEN_HIGH_PASS_HZ), channels, is_new, time);
        }
        is_at_rest
    }

    fn tune(&mut self, index: usize, (hz, open_hz): (f32, f32), channels: usize, is_new: bool, time: &Time) {
        let (stage, channels) = (&mut self.stages[index], &mut self.channels[..channels]);
        let (is_low_pass, was_on) = (index != HIGH_PASS, stage.is_on);
        if hz != stage.hz {
            (stage.hz, stage.wanted) = (hz, log2(hz));
        }
        if !was_on {
            (stage.is_on, stage.octaves) = (true, Ramp::at(log2(if is_new { hz } else { open_hz })));
            stage.is_joining = is_low_pass && !is_new;
            channels.iter_mut().for_each(|filters| filters[index].prime(0.0));
        }
        let blocks = ((stage.wanted - stage.octaves.value).abs() / OCTAVES_A_BLOCK) as u32;
        let (from, to) = stage.octaves.step(stage.wanted, blocks.max(time.ramp_blocks));
        if was_on && from == to {
            stage.is_on = !(is_low_pass && hz == open_hz);
            return;
        }
        let (mut tuned, hz, rate) =
            (VoiceFilter::default(), if to == stage.wanted { hz } else { exp2(to) }, time.sample_rate as f32);
        if is_low_pass {
            tuned.set_low_pass(hz, rate)
        } else {
            tuned.set_high_pass(hz, rate)
        }
        channels.iter_mut().for_each(|filters| filters[index].tune_like(&tuned));
    }
}
