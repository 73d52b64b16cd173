//! A whole game on the sample project's recordings, at their default import settings.

use audiograph_runtime::Post;
use audiograph_runtime::effects::BLOCK;

use crate::budgets::{DEADLINE_S, load, populate};
use crate::clock::{best_of, percentile, process_s, time};
use crate::project::{Project, entries};

/// A game's frame, in blocks: about 60 a second.
const FRAME: usize = 6;
/// The frames in which everything starts, and those that are then timed: half a minute.
const FRAMES: (usize, usize) = (60, 1900);

/// What the loops choose from.
const TAKES: [&str; 8] = [
    "steps/grass_*",
    "steps/stone_*",
    "steps/wood_*",
    "forest/bird_*",
    "forest/owl_*",
    "crowd/murmur_*",
    "cave/drip_*",
    "engine/*",
];
const BEDS: [&str; 4] = ["leaves", "river", "crickets", "leaves"];
const STEMS: [&str; 4] = ["combat_drums", "combat_horns", "combat_strings", "explore_pad"];

fn source(voices: usize) -> String {
    let leaves = entries(14, |bus| format!(r#""b{bus}": (parent: "group{}", volume_db: -2)"#, bus % 4));
    let groups = entries(4, |bus| format!(r#""group{bus}": (effects: [HighPass(cutoff_hz: 40)], volume_db: -9)"#));
    let loops = entries(32, |i| {
        let curve = [r#"(parameter: "tension", to: VolumeDb, points: [(0, -3), (1, 0)])"#, ""][i / 8 % 2];
        format!(
            r#""e{i}": (play: Loop(With(node: Random(of: [Clips("audio/{}")]), volume_db: (-2, 0))), bus: "b{}",
                attenuation: "a", sends: {{"hall": -24}}, curves: [{curve}])"#,
            TAKES[i % 8],
            i % 14
        )
    });
    let beds = entries(4, |i| format!(r#"With(node: Loop(Clip("audio/forest/{}.ogg")), offset_ms: {i}000)"#, BEDS[i]));
    let stems = entries(4, |i| format!(r#"Clip("audio/music/{}.ogg")"#, STEMS[i]));
    format!(
        r#"(project: (voices: {voices}, ignore: ["audio/**"]), parameters: {{"tension": Number()}},
        impulses: {{"cave": (file: "audio/cave/response.wav")}},
        buses: {{ {leaves} {groups} "music": (volume_db: -6), "ambience": (volume_db: -6), "dialogue": (),
            "master": (effects: [Compressor(threshold_db: -18, ratio: 2)]),
            "hall": (effects: [Reverb(preset: Hall)]), "cave": (effects: [Convolution(impulse: "cave")]) }},
        ducks: {{"talk": (trigger: "dialogue", targets: ["music", "ambience", "group1"])}},
        zones: {{"cave": (areas: [Box(position: (20, 0, 0), size_m: (30, 10, 30))], room: "cave")}},
        attenuations: {{"a": (rolloff: Inverse, doppler: 1, low_pass_hz: [(0, 20000), (100, 2000)])}},
        events: {{ {loops}
            "beds": (play: Layer([{beds}]), bus: "ambience", priority: 90),
            "music": (bus: "music", priority: 90,
                play: Music(bpm: 120, sections: {{"only": (segments: [(play: Layer([{stems}]))])}})),
            "line": (play: Random(of: [Clips("audio/lines/en/*")]), bus: "dialogue", priority: 100),
            "shot": (play: With(node: Random(of: [Clips("audio/gun/shot_*")]), pitch_st: (-2, 2)), bus: "b0",
                attenuation: "a", sends: {{"hall": -24}}) }})"#
    )
}

pub fn report() {
    let project = Project::with_sample_audio();
    println!(
        "| A whole game | % of a core, all threads | on the audio thread | 99.9th-percentile block, % of deadline |"
    );
    println!("|---|--:|--:|--:|");
    let silence = best_of(5, || load(&mut project.start(&source(256)).1, 4.0));
    println!("| Silence | {0:.3} | {0:.3} | |", silence * 100.0);
    for (voices, sounds) in [(256, 2000), (64, 500)] {
        let [all, mean, worst] = play(&project, voices, sounds);
        println!("| {voices} voices of {sounds} sounds | {all:.2} | {mean:.2} | {worst:.1} |");
    }
    println!();
}

/// In per cent: the load of all threads, that of the audio thread, and the 99.9th-percentile block.
fn play(project: &Project, voices: usize, sounds: usize) -> [f64; 3] {
    let (mut engine, mut renderer) = project.start(&source(voices));
    for event in ["beds", "music"] {
        engine.post(event).expect("an instance");
    }
    let sounds = populate(&mut engine, sounds, 32);
    let (mut blocks, mut buffer) = (Vec::with_capacity(1 << 14), [0.0; 2 * BLOCK]);
    let (mut start, mut placing) = (0.0, 0.0);
    for frame in 0..FRAMES.0 + FRAMES.1 {
        if frame == FRAMES.0 {
            blocks.clear();
            (start, placing) = (process_s(), 0.0);
        }
        let (seconds, mut positions) = ((frame * FRAME) as f32 * DEADLINE_S as f32, Vec::new());
        // At up to 30 m/s.
        placing += time(|| positions = sounds.iter().map(|(_, sound)| sound.position(seconds / 8.0)).collect());
        for (&(emitter, _), &position) in sounds.iter().zip(&positions) {
            engine.move_emitter(emitter, position).expect("a position");
        }
        engine.set("tension", 0.5 + 0.5 * seconds.sin()).expect("a parameter");
        if frame % 2 == 0 {
            engine.post(Post::new("shot").at(positions[frame % positions.len()])).expect("an instance");
        }
        if frame % 250 == 0 {
            engine.post("line").expect("an instance");
        }
        engine.commit();
        while engine.poll().is_some() {}
        blocks.extend((0..FRAME).map(|_| time(|| renderer.render(&mut buffer)) / DEADLINE_S * 100.0));
    }
    let (count, counters) = (blocks.len() as f64, engine.counters());
    let all = (process_s() - start - placing) / (count * DEADLINE_S) * 100.0;
    assert!(counters.voices as usize >= voices * 9 / 10, "only {} voices are mixed", counters.voices);
    assert!(counters.streams >= 6, "only {} streams play", counters.streams);
    [all, blocks.iter().sum::<f64>() / count, percentile(&mut blocks, 0.999)]
}
