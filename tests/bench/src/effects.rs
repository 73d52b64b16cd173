//! What each effect costs.

use audiograph_runtime::Renderer;
use audiograph_runtime::effects::BLOCK;

use crate::budgets::{DEADLINE_S, load};
use crate::clock::{percentile, time};
use crate::project::Project;
use crate::scene::{CLIP_RATE, Workload, noise};

const EFFECTS: [&str; 17] = [
    "LowPass(cutoff_hz: 1000)",
    "Eq(bands: [(gain_db: 3), (gain_db: 3), (gain_db: 3), (gain_db: 3)])",
    "Compressor(threshold_db: -60)",
    "Gate()",
    "Limiter(ceiling_db: -40)",
    "Limiter(ceiling_db: -40, true_peak: true)",
    "Loudness()",
    "Delay(feedback: 0.5, damping_hz: 4000)",
    "Chorus()",
    "Flanger()",
    "Tremolo()",
    "Distortion()",
    "BitCrusher()",
    "PitchShift(pitch_st: 7)",
    "Reverb(preset: Hall)",
    r#"Convolution(impulse: "1 s")"#,
    r#"Convolution(impulse: "4 s")"#,
];

/// Plays noise on a bus with these effects.
fn through(effects: &str) -> (audiograph_runtime::Engine, Renderer) {
    let project = Project::new();
    project.clip("noise.wav", &[&noise(1, CLIP_RATE as usize), &noise(2, CLIP_RATE as usize)]);
    let response = Workload::Convolution.scene().response.expect("a response");
    project.response("long.wav", &response);
    project.response("short.wav", &response.map(|channel| channel[..channel.len() / 4].to_vec()));
    let (mut engine, renderer) = project.start(&format!(
        r#"(project: (limiter: false), buses: {{"master": (effects: [{effects}])}},
            impulses: {{"4 s": (file: "long.wav", raw: true), "1 s": (file: "short.wav", raw: true)}},
            events: {{"noise": (play: Loop(Clip("noise.wav")))}})"#
    ));
    engine.post("noise").expect("an instance");
    engine.commit();
    (engine, renderer)
}

pub fn costs() {
    let mut all: Vec<_> = [""].into_iter().chain(EFFECTS).map(|effect| (through(effect), f64::INFINITY)).collect();
    all.iter_mut().for_each(|((_, renderer), _)| _ = load(renderer, 4.0));
    // They take turns, so that the bus with no effect meets the same machine as the others.
    for _ in 0..100 {
        all.iter_mut().for_each(|((_, renderer), least)| *least = load(renderer, 1.0).min(*least));
    }
    println!("| Effect, on a stereo bus | % of a core |\n|---|--:|");
    for (effect, (_, cost)) in EFFECTS.iter().zip(&all[1..]) {
        println!("| `{effect}` | {:.3} |", (cost - all[0].1) * 100.0);
    }
    println!();
}

/// The long convolution's worst blocks, and its cost as it rings out.
pub fn convolution_tail() {
    let (mut engine, mut renderer) = through(EFFECTS[EFFECTS.len() - 1]);
    let mut buffer = [0.0; 2 * BLOCK];
    let mut blocks: Vec<_> = (0..20_000).map(|_| time(|| renderer.render(&mut buffer)) / DEADLINE_S * 100.0).collect();
    let [median, worst] = [0.5, 0.999].map(|share| percentile(&mut blocks, share));
    println!(
        "4 s stereo convolution: median block {median:.2}% of its deadline, 99.9th percentile {worst:.2}% (goal 10%)."
    );
    // Each figure covers six of the longest partitions, so that each holds the same work.
    let period = 6.0 * 8192.0 / 48_000.0;
    let mut costs = vec![load(&mut renderer, period)];
    engine.stop("noise").expect("an event");
    engine.commit();
    costs.extend((0..6).map(|_| load(&mut renderer, period)));
    let costs: Vec<_> = costs.iter().map(|cost| format!("{:.3}", cost * 100.0)).collect();
    println!("% of a core while it plays, and in each second after its input stops: {}.\n", costs.join(", "));
}
