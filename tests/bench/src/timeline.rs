//! What a timeline and an HDR window cost, against the same voices without them.

use crate::budgets::{load, populate};
use crate::project::{Project, entries};
use crate::scene::{CLIP_RATE, noise};

const REGIONS: usize = 10;
const INSTANCES: usize = 24;

/// Ten clips of a second that start 30 ms apart, again and again. Each has the fields `more`.
fn layer(more: &str) -> String {
    let clip = |index| format!(r#"With(node: Clip("clip0.wav"), delay_ms: {}, {more})"#, 30 * index);
    format!("Loop(Layer([{}]))", entries(REGIONS, clip))
}

/// The same, with a track for each.
fn timeline(more: &str) -> String {
    let track = |index| format!(r#"(regions: [(play: Clip("clip0.wav"), at_ms: {}, {more})])"#, 30 * index);
    format!("Timeline(tracks: [{}])", entries(REGIONS, track))
}

pub fn costs() {
    let project = Project::with_clips(&[noise(1, CLIP_RATE as usize)]);
    let start = |(play, bus): (String, &str)| {
        let (mut engine, renderer) = project.start(&format!(
            r#"(imports: [(files: "*", resampler: Medium)], attenuations: {{"a": ()}}, buses: {{"b": (volume_db: -20, {bus})}},
                events: {{"e0": (play: {play}, bus: "b", attenuation: "a")}})"#
        ));
        populate(&mut engine, INSTANCES, 1);
        (engine, renderer)
    };
    let curve = |input: &str| format!(r#"curves: [(parameter: "{input}", to: Gain, points: [(0, 1), (1000, 0.5)])]"#);
    let (fades, looped) = ("fade_in_ms: 50, fade_out_ms: 200", |more: &str| format!("Loop({})", timeline(more)));
    println!(
        "| {INSTANCES} instances of ten voices | % of a core in a `Layer` | with it | Times the cost |\n|---|--:|--:|--:|"
    );
    for (name, plain, other) in [
        ("A timeline (goal 1.1)", layer(""), (looped(""), "")),
        ("A timeline, with fades on both", layer(fades), (looped(fades), "")),
        ("A timeline, with a moving curve on each voice of both", layer(&curve("@age")), (looped(&curve("@time")), "")),
        ("An HDR window that keeps moving", layer(""), (layer(""), "hdr: (threshold_db: -40, window_db: 120)")),
    ] {
        // They take turns, so that both meet the same machine.
        let (mut both, mut costs) = ([(plain, ""), other].map(start), [f64::INFINITY; 2]);
        for turn in 0..24 {
            costs[turn % 2] = costs[turn % 2].min(load(&mut both[turn % 2].1, 5.0));
        }
        let [before, after] = costs;
        println!("| {name} | {:.2} | {:.2} | {:.2} |", before * 100.0, after * 100.0, after / before);
    }
    println!();
}
