//! What a saved game costs.

use crate::budgets::{load, populate};
use crate::clock::time;
use crate::project::{Project, entries};
use crate::scene::{CLIP_RATE, noise};

const INSTANCES: usize = 1000;
const EVENTS: usize = 100;

pub fn costs() {
    let project = Project::with_clips(&[noise(1, CLIP_RATE as usize), noise(2, CLIP_RATE as usize)]);
    let play = r#"Loop(With(node: Random(of: [Clips("clip?.wav")]), volume_db: (-6, 0), pitch_st: (-1, 1)))"#;
    let events = entries(EVENTS, |index| format!(r#""e{index}": (play: {play}, attenuation: "a")"#));
    let (mut engine, mut renderer) = project.start(&format!(r#"(attenuations: {{"a": ()}}, events: {{ {events} }})"#));
    populate(&mut engine, INSTANCES, EVENTS);
    let (mut best, mut size) = ([f64::INFINITY; 4], 0);
    for _ in 0..40 {
        load(&mut renderer, 0.5);
        let (mut saving, mut state) = (None, Vec::new());
        let asking = time(|| saving = Some(engine.save_state()));
        let saved = time(|| renderer.render(&mut []));
        let packing = time(|| state = saving.as_mut().and_then(|it| it.try_bytes()).expect("a state").to_vec());
        let unpacking = time(|| assert_eq!(engine.restore_state(&state).expect("a state").losses(), []));
        let restored = time(|| renderer.render(&mut []));
        best.iter_mut().zip([saved, asking + packing, restored, unpacking]).for_each(|(best, it)| *best = best.min(it));
        size = state.len();
    }
    let [saved, packing, restored, unpacking] = best.map(|seconds| seconds * 1e3);
    println!(
        "| 1,000 instances | ms on the audio thread (goal 1) | on the game's | kB (goal 200) |\n|---|--:|--:|--:|"
    );
    println!("| Saving | {saved:.2} | {packing:.1} | {:.0} |", size as f64 / 1e3);
    println!("| Restoring, in place of 1,000 others | {restored:.2} | {unpacking:.1} | |\n");
}
