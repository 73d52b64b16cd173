//! Tells whether two systems decode Vorbis to the same bits.
//!
//! lewton makes its tables with the system's `sin` and `cos`, whose last bit varies, and takes none from outside.

#![expect(clippy::disallowed_methods, reason = "it is the system's own results that are wanted")]

use std::{f32::consts::PI, hint::black_box, sync::LazyLock};

/// A hash of how this system rounds what the Vorbis decoder asks of it.
pub fn vorbis_rounding() -> u32 {
    static HASH: LazyLock<u32> = LazyLock::new(|| {
        let mut hash = 0_u32;
        let mut add = |value: f32| hash = (hash ^ value.to_bits()).wrapping_mul(0x9e37_79b9).rotate_left(13);
        for size in (6..=13).map(|power| 1 << power) {
            // Hidden from the compiler, which would otherwise answer with the build machine's functions.
            let (pi, frames) = (black_box(PI), size as f32);
            for index in (0..size / 2).map(|index| index as f32) {
                let slope = (0.5 * pi * (index + 0.5) / (frames / 2.0)).sin();
                add((0.5 * pi * slope * slope).sin());
                // The transform's three sets of angles are among these.
                for angle in [index * (0.5 * pi / frames), index * (2.0 * pi / frames)] {
                    add(angle.sin());
                    add(angle.cos());
                }
            }
        }
        // Only the oldest encoders' streams need these two.
        for step in (0..1024).map(|step| black_box(step as f32 / 64.0)) {
            add(step.atan());
            add((-step).exp());
        }
        hash
    });
    *HASH
}
