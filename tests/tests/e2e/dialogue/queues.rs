//! Who speaks when.

use audiograph_runtime::{Fate, Silence};
use audiograph_tests::assert_near;

use super::*;

const EVENTS: &str = r#"events: {
    "say": (play: Line()),
    "talk": (play: Line(conversation: "camp")),
    "urgent": (play: Line(conversation: "camp", priority: 80)),
    "shout": (play: Line(conversation: "camp", interrupts: true)),
    "brief": (play: Line(conversation: "camp", expire_ms: 400)),
    "bark": (play: Line(bark: true)),
    "patient_bark": (play: Line(bark: true, priority: 100, interrupts: true, expire_ms: 5000)),
    "once": (play: Line(no_repeat_s: 1)),
    "scene": (play: Sequence([Line(key: "a1", conversation: "camp", gap_ms: 0), Line(key: "b3", conversation: "camp")])),
}"#;

#[test]
fn a_speaker_says_one_line_at_a_time_but_two_speakers_overlap() {
    let mut rig = project(EVENTS).start();
    let [_, waiting, _] = ["a1", "a2", "b4"].map(|line| say(&mut rig, "say", line));
    let first = rig.run(0.08);
    assert_eq!(rig.engine.explain(waiting).unwrap().fate, Fate::Silent(Silence::Queued { by: "say".into() }));
    assert_eq!(stretches(&first.then(&rig.run(0.8))), [(1 + 4, 0, LINE), (2, LINE + GAP, LINE)]);
}

#[test]
fn one_name_on_two_emitters_is_two_speakers() {
    let mut rig = project(EVENTS).start();
    for line in ["a1", "a2"] {
        let emitter = rig.engine.add_emitter().unwrap();
        rig.engine.post(Post::new("say").line(line).on(emitter)).unwrap();
    }
    assert_eq!(order(&rig.run(0.8)), [1 + 2]);
}

#[test]
fn a_conversation_goes_by_priority_and_then_by_age() {
    let mut rig = project(EVENTS).start();
    say(&mut rig, "talk", "a1");
    let first = rig.run(0.04);
    for (event, line) in [("talk", "b3"), ("talk", "a2"), ("urgent", "b4")] {
        say(&mut rig, event, line);
    }
    let wanted: Vec<_> =
        [1, 4, 3, 2].into_iter().enumerate().map(|(turn, level)| (level, turn * (LINE + GAP), LINE)).collect();
    assert_eq!(stretches(&first.then(&rig.run(1.6))), wanted);
}

#[test]
fn the_lines_of_one_event_stay_together() {
    let mut rig = project(EVENTS).start();
    rig.engine.post("scene").unwrap();
    say(&mut rig, "talk", "b4");
    assert_eq!(stretches(&rig.run(0.8)), [(1, 0, LINE), (3, LINE, LINE), (4, 2 * LINE + GAP, LINE)]);
}

#[test]
fn an_interruption_fades_the_other_line_and_then_speaks() {
    let mut rig = project(EVENTS).start();
    let victim = say(&mut rig, "talk", "b4");
    rig.run(0.04);
    say(&mut rig, "shout", "a1");
    let audio = rig.run(0.4);
    let [(1, start, LINE)] = stretches(&audio)[..] else { panic!("{:?}", stretches(&audio)) };
    assert!((960..=960 + 128).contains(&start) && audio.slice(..start).largest_step() < 0.25 / 900.0);
    assert_eq!(ending(&mut rig, victim), Happening::Stolen(Silence::Interrupted { by: "shout".into() }));
}

#[test]
fn a_higher_priority_is_not_interrupted() {
    let mut rig = project(EVENTS).start();
    say(&mut rig, "urgent", "b4");
    let first = rig.run(0.04);
    say(&mut rig, "shout", "a1");
    assert_eq!(stretches(&first.then(&rig.run(0.8))), [(4, 0, LINE), (1, LINE + GAP, LINE)]);
}

#[test]
fn a_line_expires_if_its_turn_comes_too_late() {
    let mut rig = project(EVENTS).start();
    let [.., late] = [("talk", "a1"), ("brief", "b3"), ("brief", "a2")].map(|(event, line)| say(&mut rig, event, line));
    assert_eq!(order(&rig.run(1.6)), [1, 3]);
    assert_eq!(ending(&mut rig, late), Happening::Refused(Silence::Expired { by: "brief".into() }));
}

#[test]
fn a_bark_never_talks_over_a_story_line() {
    let mut rig = project(EVENTS).start();
    let [dropped, ..] =
        [("bark", "b3"), ("say", "a1"), ("patient_bark", "b4")].map(|(event, line)| say(&mut rig, event, line));
    assert_eq!(stretches(&rig.run(0.8)), [(1, 0, LINE), (4, LINE + GAP, LINE)]);
    assert_eq!(ending(&mut rig, dropped), Happening::Refused(Silence::Expired { by: "say".into() }));

    let cut = say(&mut rig, "bark", "b4");
    rig.run(0.04);
    say(&mut rig, "say", "a1");
    let audio = rig.run(0.4);
    assert!(matches!(stretches(&audio)[..], [(1, ..=1088, LINE)]) && audio.peak() <= 0.25);
    assert_eq!(ending(&mut rig, cut), Happening::Stolen(Silence::Interrupted { by: "say".into() }));
}

#[test]
fn a_line_is_not_repeated_within_its_time() {
    let mut rig = project(EVENTS).start();
    let [_, twin, _] = ["a1", "a1", "a2"].map(|line| say(&mut rig, "once", line));
    assert_eq!(order(&rig.run(0.96)), [1, 2]);
    assert_eq!(ending(&mut rig, twin), Happening::Refused(Silence::Repeated));
    for wanted in [vec![], vec![1]] {
        say(&mut rig, "once", "a1");
        assert_eq!(order(&rig.run(0.2)), wanted);
    }
}

#[test]
fn stopping_a_line_frees_its_place() {
    let mut rig = project(EVENTS).start();
    let [speaking, waiting, _] = ["a1", "b3", "b4"].map(|line| say(&mut rig, "talk", line));
    rig.run(0.04);
    rig.engine.stop(speaking).and(rig.engine.stop(waiting)).unwrap();
    assert_eq!(order(&rig.run(0.8)), [4]);
    assert_eq!((rig.engine.counters().instances, rig.engine.counters().streams), (0, 0));
}

#[test]
fn a_flood_of_lines_is_refused_without_harm() {
    let mut rig = project(EVENTS).start();
    let posts: Vec<_> = (0..300).map(|_| say(&mut rig, "talk", "a1")).collect();
    assert_eq!(order(&rig.run(0.48)), [1, 1]);
    assert_eq!(ending(&mut rig, posts[299]), Happening::Refused(Silence::PoolFull));
}

#[test]
fn the_duck_holds_across_the_gaps_of_a_conversation() {
    let sections = r#"
        buses: {"voice": (), "music": ()},
        ducks: {"talk": (trigger: "voice", targets: ["music"], amount_db: -20, attack_ms: 10, release_ms: 10)},
        events: {
            "music": (play: Loop(Clip("music.wav")), bus: "music"),
            "talk": (play: Line(conversation: "camp"), bus: "voice"),
            "say": (play: Line(), bus: "voice"),
        }"#;
    let mut rig = project(sections).mono("music.wav", &dc(0.5, 0.1)).start();
    rig.engine.post("music").unwrap();
    say(&mut rig, "talk", "a1");
    // The game posts the answer only once the first line is over.
    let first = rig.run(0.2);
    say(&mut rig, "talk", "b3");
    let audio = first.then(&rig.run(0.8));
    assert_near(audio.span(0.101..0.349).peak(), 0.05, 1e-6);
    assert_near(audio.span(0.75..).peak(), 0.5, 1e-6);

    say(&mut rig, "say", "a1");
    assert_near(rig.run(0.2).span(0.14..0.15).peak(), 0.5, 1e-6);
}

#[test]
fn a_loud_line_steals_from_a_quiet_one_and_has_no_length_before_its_post() {
    let mut rig = project(r#"events: {"say": (play: Line(), limit: (max: 1, when_full: StealQuietest))}"#).start();
    assert_eq!(rig.engine.event_info("say").unwrap().length_s, None);
    let quiet = rig.engine.post(Post::new("say").line("a1").volume_db(-30.0)).unwrap();
    rig.run(0.016);
    say(&mut rig, "say", "b4");
    assert_near(rig.run(0.08).span(0.02..).peak(), 4.0 / 16.0, 1e-6);
    assert!(matches!(rig.engine.explain(quiet).unwrap().fate, Fate::Stolen(_)));
}

#[test]
fn a_line_keeps_its_turn_through_a_seek() {
    let mut rig = project(r#"events: {"say": (play: Line(conversation: "c"))}"#).start();
    let first = say(&mut rig, "say", "a1");
    say(&mut rig, "say", "b3");
    rig.run(0.024);
    rig.engine.seek(first, 0.05).unwrap();
    assert_eq!(order(&rig.run(0.8)), [1, 3]);
}

#[test]
fn a_line_that_waits_out_of_range_does_not_start_again_and_again_and_goes_with_its_emitter() {
    let sections = r#"attenuations: {"a": (max_m: 30)}, events: {"say": (play: Line(conversation: "c")),
        "far": (like: "say", attenuation: "a", when_virtual: Restart)}"#;
    let mut rig = project(sections).start();
    let emitter = rig.engine.add_emitter().unwrap();
    rig.engine.move_emitter(emitter, [0.0, 0.0, -90.0]).unwrap();
    rig.engine.post(Post::new("far").line("a1").on(emitter)).unwrap();
    say(&mut rig, "say", "b3");
    rig.run(0.08);
    rig.happenings();
    assert!(rig.run(0.8).is_silent());
    assert_eq!(rig.happenings(), []);
    rig.engine.remove_emitter(emitter).unwrap();
    assert_eq!(order(&rig.run(0.8)), [3]);
}

#[test]
fn a_paused_line_holds_up_its_own_speaker_and_no_bark_of_another() {
    let mut rig = project(r#"events: {"say": (play: Line()), "bark": (play: Line(bark: true))}"#).start();
    let paused = say(&mut rig, "say", "a1");
    rig.run(0.04);
    rig.engine.pause(paused).unwrap();
    rig.run(0.04);
    say(&mut rig, "say", "a2");
    say(&mut rig, "bark", "b3");
    assert_eq!(stretches(&rig.run(0.4)), [(3, 0, LINE)]);
    rig.engine.resume(paused).unwrap();
    assert_eq!(order(&rig.run(0.8)), [1, 2]);
}
