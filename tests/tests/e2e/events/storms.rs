//! Seeded abuse. The rig fails any of these if the renderer allocates.

use std::collections::HashMap;

use audiograph_runtime::{Error, Happening, Post, Which};
use audiograph_tests::{Audio, Project, Rig, random::Dice, soak::Soak};

use crate::mix::project;

fn source(dice: &mut Dice) -> String {
    let (sections, events) = (Dice::SECTIONS, dice.events());
    format!(r#"(project: (voices: 12, instances: 200), buses: {{"b": ()}}, {sections}, events: {{{events}}})"#)
}

fn play_at_random(seed: u64, buffer: usize) -> Audio {
    let dice = &mut Dice(seed);
    let mut rig = Dice::audio(Project::new()).source(&source(dice)).start();
    rig.buffer = buffer;
    let (mut out, mut handles) = (rig.run(0.008), Vec::new());
    for step in 0..60 {
        let event = format!("e{}", dice.roll(8));
        handles.extend(rig.engine.post(Post::new(&event).at([dice.roll(9) as f32, 0.0, -1.0])));
        let handle = handles[dice.roll(handles.len())];
        dice.call(&mut rig.engine, handle);
        if step % 20 == 19 {
            rig.edit(&source(dice));
        }
        out = out.then(&rig.run(0.016));
    }
    rig.engine.stop(Which::All).unwrap();
    // Releases play out, at as little as an eighth of their speed.
    for _ in 0..40 {
        if rig.engine.counters().instances > 0 {
            rig.engine.set("x", 0.5).unwrap();
            out = out.then(&rig.run(0.2));
        }
    }
    assert_at_rest(&mut rig);
    out
}

#[track_caller]
fn assert_at_rest(rig: &mut Rig) {
    assert!(rig.run(0.008).is_silent());
    let counters = rig.engine.counters();
    assert_eq!((counters.instances, counters.voices, counters.virtual_voices), (0, 0, 0));
}

#[test]
fn random_trees_calls_and_edits_give_the_same_bytes_at_any_buffer_size() {
    let seeds = std::env::var("AUDIOGRAPH_SEEDS").map_or(12, |count| count.parse().unwrap());
    for seed in 0..seeds {
        let out = play_at_random(seed, 512);
        assert!(out.peak() > 0.01 && out.peak() < 0.9, "seed {seed}");
        assert_eq!(play_at_random(seed, 37).difference(&out), 0.0, "seed {seed}");
    }
}

#[test]
fn a_storm_loses_no_stop_and_leaks_no_slot() {
    let mut rig = project(
        r#"project: (voices: 32, instances: 1000), events: {"e0": (play: Loop(Clip("dc.wav"))), "e1": (play: Clip("1.wav")),
            "e2": (play: Repeat(node: Clip("2.wav"), every_ms: 7), limit: (max: 9))}"#,
    )
    .start();
    let (dice, mut handles, mut ends) = (&mut Dice(7), Vec::new(), HashMap::new());
    let mut count_ends = |rig: &mut Rig| {
        use Happening::*;
        let all = rig.notifications().into_iter();
        all.filter(|it| matches!(it.what, Finished | Stopped | Stolen(_) | Refused(_)))
            .for_each(|it| *ends.entry(it.instance).or_insert(0) += 1);
    };
    while handles.len() < 100_000 {
        let first = handles.len();
        handles.extend((0..200).map(|_| rig.engine.post(["e0", "e1", "e2"][dice.roll(3)]).unwrap()));
        // Each is stopped by its own handle, once: the newer half at once, and the rest a round later.
        for &handle in
            handles[first.saturating_sub(200)..first.saturating_sub(100)].iter().chain(&handles[first + 100..])
        {
            assert!(matches!(rig.engine.stop(handle), Ok(()) | Err(Error::Stale)));
        }
        if first > 2000 {
            assert_eq!(rig.engine.pause(handles[dice.roll(first - 2000)]), Err(Error::Stale));
        }
        assert!(rig.run_frames(256).peak() < 0.9);
        count_ends(&mut rig);
    }
    handles[handles.len() - 200..].iter().for_each(|handle| _ = rig.engine.stop(*handle));
    rig.run(0.08);
    count_ends(&mut rig);
    assert_at_rest(&mut rig);
    assert!(handles.iter().all(|handle| ends[handle] == 1));
    assert_eq!((0..1001).filter(|_| rig.engine.post("e0").is_ok()).count(), 1000);
}

#[test]
fn a_short_soak_replays_exactly_and_sounds_the_same_thirty_days_in() {
    let soak = Soak::new(3, 3);
    let [fresh, old] = [0, Soak::THIRTY_DAYS].map(|first_frame| soak.play(2, 7.5, first_frame));
    assert!(
        fresh.peak > 0.01 && fresh.tally.edits > 0 && fresh.tally.unloads > 0 && fresh.tally.underruns > 0,
        "{fresh:?}"
    );
    assert_eq!((old.hash, &old.tally), (fresh.hash, &fresh.tally));
    assert_eq!(old.replay().differing, 0);
}
