//! The bare kernels on each back end, with their data in the cache.

use std::hint::black_box;

use audiograph_dsp::{BLOCK, Block, Kernels, MAX_REACH, Quality, SILENCE, Simd, UNIT_STEP, VoiceFilter, adpcm};

use crate::clock::{best_of, time};
use crate::scene::noise;

const VOICES: usize = 16;

/// Aligned as the renderer's blocks are.
#[repr(align(64))]
struct Blocks([Block; VOICES]);

/// The nanoseconds for each frame of each voice.
fn measure(mut work: impl FnMut(&mut [Block; VOICES])) -> f64 {
    let mut blocks = Blocks([SILENCE; VOICES]);
    best_of(30, || time(|| (0..100).for_each(|_| work(black_box(&mut blocks.0))))) * 1e9 / (100 * VOICES * BLOCK) as f64
}

pub fn report() {
    let all: Vec<_> = Simd::ALL.into_iter().filter_map(Kernels::new).collect();
    let row = |name: &str, cost: &dyn Fn(Kernels) -> f64| {
        println!("| {name} |{}", all.iter().map(|&kernels| format!(" {:.3} |", cost(kernels))).collect::<String>());
    };
    let names: String = all.iter().map(|kernels| format!(" {} |", kernels.simd())).collect();
    println!("| Kernel, ns a voice-frame |{names}\n|---|{}", "--:|".repeat(all.len()));
    let clip = noise(1, 1024);
    let defaults = [("the default's 16 taps", Quality::Sharp(0)), ("the default's 24 taps", Quality::Sharp(5))];
    let named = [("`Low`", Quality::Low), ("`Medium`", Quality::Medium), ("`High`", Quality::High)];
    for (name, quality) in named.into_iter().chain(defaults) {
        row(&format!("Resample, {name}"), &|kernels| {
            let mut position = MAX_REACH as u64 * UNIT_STEP;
            measure(|blocks| {
                for (voice, block) in blocks.iter_mut().enumerate() {
                    position ^= position.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32 | 1;
                    let step = UNIT_STEP * 3 / 4 + voice as u64 * 66_666_667;
                    kernels.resample_i16(quality, &clip, position, step, 1.0, block);
                }
            })
        });
    }
    row("Mix into stereo, ramped", &|kernels| {
        let mut bus = Blocks([SILENCE; VOICES]);
        measure(|blocks| blocks.iter().for_each(|block| kernels.mix_many(block, &[0.1, 0.2], &[0.2, 0.1], &mut bus.0)))
    });
    row("Low-pass", &|kernels| {
        let mut filters = [VoiceFilter::default(); VOICES];
        filters.iter_mut().for_each(|filter| filter.set_low_pass(1000.0, 48_000.0));
        measure(|blocks| kernels.filter_voices(&mut filters, blocks))
    });
    row("Encode to third order, ramped", &|kernels| {
        let mut field = Blocks([SILENCE; VOICES]);
        measure(|blocks| blocks.iter().for_each(|block| kernels.mix_many(block, &[0.1; 16], &[0.2; 16], &mut field.0)))
    });
    row("Decode ADPCM, three groups", &|_| {
        let (bytes, mut window) = (adpcm::encode(&clip), [0; 3 * adpcm::GROUP_FRAMES]);
        measure(|blocks| blocks.iter().for_each(|_| adpcm::decode(black_box(&bytes), black_box(&mut window))))
    });
    println!();
}
