//! The default resampler: the cheapest filter that is clean for what a clip holds, at the pitch that it is played at.

use super::{Quality, UNIT_STEP, tables::SHARP_BANDS};

/// `Medium` is 65 dB clean up to this many cycles a frame.
const MEDIUM_BANDWIDTH: f32 = 0.24;
/// What aliases to above this is not heard.
const AUDIBLE_HZ: f32 = 20_000.0;

/// Chooses the filter for one clip.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fit {
    /// The greatest step at which `Medium` will do.
    medium_until: f32,
    /// What a step counts for in the bands, which are made for an output at 48 kHz.
    step_scale: f32,
}

impl Fit {
    /// `bandwidth` is in cycles a frame of the clip.
    pub fn new(bandwidth: f32, output_rate: u32) -> Self {
        // In cycles a frame of output: the lowest frequency whose alias can be heard.
        let aliasing_from = |rate: f32| 1.0 - (AUDIBLE_HZ / rate).min(0.5);
        let aliasing = aliasing_from(output_rate as f32);
        Self {
            medium_until: if bandwidth <= MEDIUM_BANDWIDTH { aliasing / bandwidth.max(1e-3) } else { 0.0 },
            step_scale: aliasing_from(48_000.0) / aliasing,
        }
    }

    /// The filter for a block that begins `fraction` past a frame, and moves in steps of `step`.
    #[inline]
    pub fn quality(self, fraction: u32, step: u64) -> Quality {
        let ratio = step as i64 as f32 / UNIT_STEP as f32;
        if ratio <= self.medium_until || (step, fraction) == (UNIT_STEP, 0) {
            return Quality::Medium;
        }
        let passed = SHARP_BANDS[..SHARP_BANDS.len() - 1].iter().filter(|band| ratio * self.step_scale > band.max_step);
        Quality::Sharp(passed.count() as u8)
    }
}
