//! How cleanly each engine resamples, with the settings that it is timed with.

use std::f64::consts::TAU;

use crate::compare::Player;
use crate::mixers;
use crate::scene::{CLIP_RATE, RATE, Scene, Sound, Workload};

pub fn report() {
    println!("| Engine | dB clean at 1 kHz | at 10 kHz | at 15 kHz |\n|---|--:|--:|--:|");
    let rows = mixers::ALL.map(|(engine, start)| (engine, start, None));
    for (engine, start, resampler) in [("Audiograph, `Medium`", rows[0].1, Some("Medium"))].into_iter().chain(rows) {
        let [low, high, top] = [1000.0, 10_000.0, 15_000.0].map(|hz: f64| {
            let tone =
                (0..4 * CLIP_RATE).map(|i| (30_000.0 * (TAU * hz * f64::from(i) / f64::from(CLIP_RATE)).sin()) as i16);
            let still = Sound { pitch: 1.0, gain: 1.0, radius: 2.0, start_turns: 0.0, turns_per_s: 0.0 };
            let (workload, clips) = (Workload::Moving, vec![tone.collect()]);
            let scene = Scene {
                workload,
                is_authored: false,
                resampler,
                clips,
                sounds: vec![still],
                voices: 1,
                response: None,
            };
            let mut player = Player::warmed_up(&scene, start(&scene).expect("every engine plays W1"));
            player.round();
            clean_db(&player.output.iter().step_by(2).take(4800).map(|&x| x.into()).collect::<Vec<_>>(), hz)
        });
        println!("| {engine} | {low:.0} | {high:.0} | {top:.0} |");
    }
    println!();
}

/// The distance from a tone to everything else. An engine's step may be rounded, so the frequency is searched for.
fn clean_db(samples: &[f64], hz: f64) -> f64 {
    let against = |hz: f64| {
        let waves: Vec<_> = (0..samples.len()).map(|i| (TAU * hz * i as f64 / f64::from(RATE)).sin_cos()).collect();
        let sum =
            |term: &dyn Fn(f64, f64, f64) -> f64| samples.iter().zip(&waves).map(|(&x, &(s, c))| term(x, s, c)).sum();
        let [ss, cc, sc]: [f64; 3] = [sum(&|_, s, _| s * s), sum(&|_, _, c| c * c), sum(&|_, s, c| s * c)];
        let [xs, xc]: [f64; 2] = [sum(&|x, s, _| x * s), sum(&|x, _, c| x * c)];
        let (a, b) = ((xs * cc - xc * sc) / (ss * cc - sc * sc), (xc * ss - xs * sc) / (ss * cc - sc * sc));
        10.0 * ((a * xs + b * xc) / sum(&|x, s, c| (x - a * s - b * c).powi(2))).log10()
    };
    let (mut low, mut high) = (hz - 3.0, hz + 3.0);
    for _ in 0..40 {
        let third = (high - low) / 3.0;
        if against(low + third) < against(high - third) { low += third } else { high -= third }
    }
    against(low)
}
