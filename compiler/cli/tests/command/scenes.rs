//! `render` and `test`.

use crate::{run, stage::Stage, succeed};

/// The music's peak is 0.25, centred, on a bus at -6 dB: -21.05 dB. The line is at -15.05 dB.
const TALK: &str = r#"(0, Post(event: "music")), (1, Post(event: "line")), (1, Post(event: "hum", at: (0, 0, -30)))"#;

const HOLD: [&str; 13] = [
    r#"Played(event: "line", times: 1)"#,
    r#"NotPlayed(event: "line", to_s: 1)"#,
    r#"Audible(event: "line", above_db: -15.2)"#,
    r#"Silent(event: "hum", because: "out of range")"#,
    r#"Peak(to_s: 0.9, db: (-21.1, -21))"#,
    r#"Rms(bus: "music", from_s: 1.1, to_s: 1.4, db: (-36.1, -36))"#,
    r#"Loudness(bus: "talk", from_s: 1, to_s: 1.5, lufs: (-15.2, -14.9))"#,
    r#"Duck(duck: "talk", db: -12)"#,
    r#"Duck(duck: "talk", from_s: 1.6, db: 0)"#,
    "NoClipping",
    "NoClicks()",
    "NoUnderruns",
    "Voices(max: 2)",
];

fn failing_lines(stage: &Stage) -> Vec<usize> {
    let ran = run(stage.path(), "test audio");
    assert_eq!((ran.code, ran.out.lines().count()), (Some(1), 1), "{}{}", ran.out, ran.errors);
    ran.errors.split("s.ron:").skip(1).map(|rest| rest.split(':').next().unwrap().parse().unwrap()).collect()
}

#[test]
fn expectations_that_follow_from_arithmetic_hold() {
    let stage = Stage::new();
    stage.scene(2.0, TALK, &HOLD);
    let out = succeed(stage.path(), "test audio").out;
    assert!(out.starts_with("ok") && out.ends_with("s.ron: 13 expectations\n") && out.lines().count() == 1, "{out}");
}

#[test]
fn a_weakened_duck_a_silent_clip_and_a_louder_master_each_fail_on_their_lines() {
    let broken = |break_it: &dyn Fn(&Stage)| {
        let stage = Stage::new();
        stage.scene(2.0, TALK, &HOLD);
        break_it(&stage);
        failing_lines(&stage)
    };
    let edit =
        |old: &'static str, new: &'static str| move |stage: &Stage| stage.change("audio/project.audiograph", old, new);
    assert_eq!(broken(&edit("amount_db: -12", "amount_db: -9")), [7, 9]);
    assert_eq!(broken(&edit("buses: {", r#"buses: {"master": (volume_db: 3.5), "#)), [6]);
    assert!(broken(&|stage| stage.tone("audio/high.wav", 1000.0, 0.0)).starts_with(&[4]));
}

#[test]
fn each_kind_of_expectation_can_fail_and_says_what_it_measured() {
    let stage = Stage::new();
    // A quarter of a cycle too many ends the clip at its peak.
    stage.tone("audio/high.wav", 1000.5, 2.0);
    stage.change("audio/project.audiograph", r#"name: "quest""#, "limiter: false");
    let wrong = [
        r#"Played(event: "line", times: (2, 3))"#,
        r#"NotPlayed(event: "line")"#,
        r#"Audible(event: "hum")"#,
        r#"Silent(event: "hum", because: "cooldown")"#,
        r#"Silent(event: "music", from_s: 1.6)"#,
        r#"Loudness(bus: "sfx", lufs: (-30, -20))"#,
        "NoClipping",
        "NoClicks(from_s: 1.2)",
        "Voices(max: 1)",
        "Hash()",
    ];
    stage.scene(2.0, TALK, &wrong);
    assert_eq!(failing_lines(&stage), Vec::from_iter(2..12));
    let errors = run(stage.path(), "test audio --junit results.xml").errors;
    for words in
        ["to play 2 to 3 times; it played 1 time", "it was silent: it is out of range", "at 1.500 s", "there were 2"]
    {
        assert!(errors.contains(words), "{words} in {errors}");
    }
    let xml = String::from_utf8(stage.read("results.xml")).unwrap();
    assert!(
        xml.contains(r#"<testsuites tests="11" skipped="0" failures="10" errors="0""#)
            && xml.contains("&quot;line&quot;"),
        "{xml}"
    );
}

#[test]
fn a_blessed_hash_holds_until_the_sound_changes_and_only_its_line_is_rewritten() {
    let stage = Stage::new();
    stage.scene(0.5, TALK.split(", (1").next().unwrap(), &["// exact\nHash()", "NoClipping"]);
    let before = String::from_utf8(stage.read("audio/scenes/s.ron")).unwrap();
    succeed(stage.path(), "test audio --bless");
    let after = String::from_utf8(stage.read("audio/scenes/s.ron")).unwrap();
    assert_eq!(before.lines().zip(after.lines()).filter(|(old, new)| old != new).count(), 1);
    succeed(stage.path(), "test audio");
    stage.change("audio/project.audiograph", "volume_db: -6", "volume_db: -6.001");
    assert_eq!(failing_lines(&stage), [3]);
}

/// Blesses the scene as a machine whose encoder rounds otherwise would have.
fn bless_elsewhere(stage: &Stage) {
    succeed(stage.path(), "test audio --bless");
    stage.change("audio/scenes/s.ron", "output: \"", "output: \"f");
    stage.change("audio/scenes/s.ron", "media: \"", "media: \"f");
}

#[test]
fn another_lossy_encode_is_a_warning_but_another_quality_sound_or_mix_is_not() {
    let stage = Stage::new();
    stage.change(
        "audio/project.audiograph",
        "buses:",
        r#"imports: [(files: "low.wav", codec: Vorbis(quality: 5))], buses:"#,
    );
    stage.scene(0.5, r#"(0, Post(event: "music"))"#, &["Hash()"]);
    bless_elsewhere(&stage);
    stage.change("audio/project.audiograph", r#"(play: Input)"#, "(play: Input, volume_db: -1)");
    assert!(succeed(stage.path(), "test audio").errors.contains("warning: media differs"));

    stage.change("audio/project.audiograph", "quality: 5", "quality: 4");
    assert_eq!(failing_lines(&stage), [2]);
    stage.change("audio/project.audiograph", "quality: 4", "quality: 5");
    stage.change("audio/project.audiograph", "volume_db: -6", "volume_db: -7");
    assert_eq!(failing_lines(&stage), [2]);
    stage.change("audio/project.audiograph", "volume_db: -7", "volume_db: -6");
    stage.tone("audio/low.wav", 250.0, 0.0);
    assert_eq!(failing_lines(&stage), [2]);
}

#[test]
fn paths_sweeps_banks_and_inputs_do_what_a_game_would() {
    let stage = Stage::new();
    let steps = r#"(0, Move(name: "car", path: [(0, 0, -2), (0, 0, -10)], over_s: 1)), (0, Post(event: "hum", on: "car")),
        (0, Post(event: "music", id: "m")), (0, Set(parameter: "level", value: -24, over_s: 1, id: "m")),
        (0.1, Post(event: "bird")), (1.5, Stop()), (1.6, Load("level")), (1.6, Post(event: "bird")), (1.8, Unload("level")),
        (2, Post(event: "chat", input: "../high.wav"))"#;
    let expect = [
        // 6 m, and then 10 m.
        r#"Peak(bus: "sfx", from_s: 0.5, to_s: 0.51, db: (-30.8, -30.1))"#,
        r#"Peak(bus: "sfx", from_s: 1.3, to_s: 1.4, db: (-35.1, -35))"#,
        r#"Peak(bus: "music", from_s: 0.5, to_s: 0.51, db: (-33.3, -32.4))"#,
        r#"Peak(bus: "music", from_s: 1.3, to_s: 1.4, db: (-45.1, -45))"#,
        r#"NotPlayed(event: "bird", from_s: 0.1, to_s: 1, because: "not loaded")"#,
        "Peak(from_s: 1.65, to_s: 1.75, db: (-15.1, -15))",
        "Peak(from_s: 1.9, to_s: 2, db: -120)",
        "Rms(from_s: 2.1, to_s: 2.4, db: (-18.1, -18))",
    ];
    stage.scene(2.5, steps, &expect);
    stage.change("audio/scenes/s.ron", "seed: 3", "banks: []");
    succeed(stage.path(), "test audio");
}

#[test]
fn every_mistake_in_a_scene_is_reported_at_once_and_nothing_is_written() {
    let stage = Stage::new();
    let steps = [
        r#"(0, Post(event: "musik"))"#,
        r#"(0, Stop(id: "later"))"#,
        r#"(-1, Post(event: "hum", id: "x"))"#,
        r#"(1, Post(event: "hum", on: "car", id: "later"))"#,
        r#"(1, Select(parameter: "ground", label: "wod"))"#,
        r#"(1, Set(parameter: "ground", value: 1))"#,
        r#"(1, Load("levle"))"#,
    ];
    stage.write("bad.ron", &format!("(duration_s: 2, steps: [\n{}])", steps.join(",\n")));
    let ran = run(stage.path(), "render audio bad.ron -o out.wav");
    assert_eq!(ran.code, Some(1));
    assert!((2..9).all(|line| ran.errors.contains(&format!("bad.ron:{line}:"))), "{}", ran.errors);
    assert!(["\"music\"?", "`wood`?", "`level`?"].iter().all(|hint| ran.errors.contains(hint)), "{}", ran.errors);
    assert!(!stage.path().join("out.wav").exists());
}

#[test]
fn a_project_with_no_scenes_does_not_pass() {
    assert_eq!(run(Stage::new().path(), "test audio").code, Some(1));
}

#[test]
fn the_origin_the_buffer_and_the_kernels_never_change_a_byte() {
    let stage = Stage::new();
    let steps = r#"(0, Post(event: "bird")), (0, Move(name: "car", path: [(-9, 0, -2), (9, 0, -2)], over_s: 0.4)),
        (0.01, Post(event: "hum", on: "car", pitch_st: 1)), (0.123, Stop(event: "bird"))"#;
    stage.scene(0.5001, steps, &[]);
    succeed(stage.path(), "build audio -o banks");
    assert!(succeed(stage.path(), "render audio audio/scenes/s.ron -o first.wav").out.contains(" LUFS"));
    assert_eq!(stage.samples("first.wav").len(), 2 * 24_005);
    for (from, flags) in
        [("banks", "--buffer 1"), ("banks/level.bank", "--buffer 100000"), ("audio", "--simd scalar --plot p.png")]
    {
        succeed(stage.path(), &format!("render {from} audio/scenes/s.ron -o next.wav {flags}"));
        assert!(stage.read("next.wav") == stage.read("first.wav"), "{from} {flags}");
    }
}

#[test]
fn the_plot_shows_a_duck_where_it_happens() {
    let stage = Stage::new();
    stage.scene(2.0, TALK, &[]);
    succeed(stage.path(), "render audio audio/scenes/s.ron --plot p.png");
    let mut reader = png::Decoder::new(std::io::Cursor::new(stage.read("p.png"))).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let width = reader.next_frame(&mut pixels).unwrap().width as usize;
    let amber =
        pixels.chunks(3).enumerate().filter(|(_, pixel)| *pixel == [229, 178, 93]).map(|(index, _)| index % width);
    // The lanes run from column 220 to 1380.
    let [first, last] = [amber.clone().min(), amber.max()].map(|x| (x.unwrap() - 220) as f64 / 580.0);
    assert!((first - 1.0).abs() < 0.02 && (last - 1.5).abs() < 0.03, "{first} to {last}");
}

#[test]
fn another_encode_of_a_spoken_line_is_a_warning_but_another_quality_or_recording_is_not() {
    let stage = Stage::with_a_line();
    stage.scene(0.5, r#"(0, Post(event: "say"))"#, &["Hash()"]);
    bless_elsewhere(&stage);
    assert!(succeed(stage.path(), "test audio").errors.contains("warning: media differs"));
    stage.change("audio/talk.audiograph", "quality: 5", "quality: 4");
    assert_eq!(failing_lines(&stage), [2]);
    stage.change("audio/talk.audiograph", "quality: 4", "quality: 5");
    stage.tone("audio/hi.wav", 500.0, 0.125);
    assert_eq!(failing_lines(&stage), [2]);
}

#[test]
fn an_expectation_that_holds_gives_no_reasons_for_silence() {
    let stage = Stage::new();
    let steps = r#"(0, Post(event: "hum", at: (0, 0, -30))), (0, Post(event: "hum", at: (0, 0, -1)))"#;
    stage.scene(0.2, steps, &[r#"Audible(event: "hum")"#, r#"Played(event: "hum")"#]);
    let out = succeed(stage.path(), "test audio --verbose").out;
    assert!(out.contains("it reached -") && !out.contains("out of range"), "{out}");
}
