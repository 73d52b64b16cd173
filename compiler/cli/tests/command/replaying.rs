//! `replay`, `explain` and `diff`.

use audiograph_schema::{
    bank::{ReadAt, Region},
    journal::{Entry, Note, Reader, Writer},
};

use crate::{run, stage::Stage, succeed};

const STEPS: &str = r#"(0, Post(event: "music", id: "m")), (0, Listener(position: (0, 0, 1), forward: (1, 0, -1))),
    (0, Move(name: "car", path: [(-9, 0, -2), (9, 0, -2)], over_s: 0.7)), (0.01, Post(event: "hum", on: "car")),
    (0.104, Post(event: "step")), (0.2, Post(event: "step", select: {"ground": "wood"}, volume_db: -3)),
    (0.3, Set(parameter: "level", value: -10, over_s: 0.2)), (0.3, Emitter(name: "car", occlusion: 0.5)),
    (0.4, Post(event: "line")), (0.5, Post(event: "bird", volume_db: -9)), (0.6, Adjust(id: "m", pitch_st: 2)),
    (0.7, Unload("level")), (0.8, RemoveEmitter("car")), (0.9, Stop(id: "m", fade_ms: 50))"#;

fn recorded() -> Stage {
    let stage = Stage::new();
    stage.scene(1.0, STEPS, &[]);
    succeed(stage.path(), "render audio audio/scenes/s.ron -o heard.wav --record j");
    stage
}

#[test]
fn a_rendered_journal_needs_nothing_else_to_give_the_same_file() {
    let stage = recorded();
    std::fs::remove_dir_all(stage.path().join("audio")).unwrap();
    for flags in ["", "--buffer 77 --simd scalar"] {
        succeed(stage.path(), &format!("replay j -o again.wav {flags}"));
        assert!(stage.read("again.wav") == stage.read("heard.wav"));
    }
}

#[test]
fn a_range_is_that_part_of_the_whole_and_its_stems_add_up_to_it() {
    let stage = recorded();
    succeed(stage.path(), "replay j -o part.wav --from 0.01 --to 0.19 --stems stems");
    let part = stage.samples("part.wav");
    assert!(part == stage.samples("heard.wav")[960..18_240]);
    let [music, sfx, master] = ["music", "sfx", "master"].map(|bus| stage.samples(&format!("stems/{bus}.wav")));
    assert!(master == part && sfx.iter().any(|sample| *sample > 0.01));
    assert!(music.iter().zip(&sfx).zip(&part).all(|((music, sfx), whole)| (music + sfx - whole).abs() < 1e-6));
    assert_eq!(run(stage.path(), "replay j -o part.wav --from 2").code, Some(1));
    assert_eq!(run(stage.path(), "replay j -o part.wav --from 0.5 --to 0.2").code, Some(2));
}

#[test]
fn an_exported_scene_renders_to_the_same_file() {
    let stage = recorded();
    succeed(stage.path(), "replay j --export-scene exported.ron");
    succeed(stage.path(), "render audio exported.ron -o again.wav");
    assert!(stage.read("again.wav") == stage.read("heard.wav"));
}

#[test]
fn an_export_never_replaces_another_scene() {
    let stage = recorded();
    let before = stage.read("audio/scenes/s.ron");
    let refused = run(stage.path(), "replay j --export-scene audio/scenes/s.ron");
    assert!(refused.code == Some(1) && refused.errors.contains("exists already"), "{}", refused.errors);
    assert!(stage.read("audio/scenes/s.ron") == before);
    for _ in 0..2 {
        succeed(stage.path(), "replay j --export-scene exported.ron");
    }
}

#[test]
fn a_replay_that_differs_fails_and_names_the_first_block() {
    let (stage, mut writer) = (recorded(), Writer::new(Vec::new()).unwrap());
    for entry in Reader::new(Region::new(stage.read("j"))).unwrap() {
        match entry.unwrap() {
            // The line is posted on frame 19,200.
            Entry::Batch(150, _) => Ok(()),
            Entry::Batch(block, commands) => writer.batch(block, &commands),
            Entry::Note(block, note) => writer.note(block, &note),
            Entry::Hashes(first, hashes) => writer.hashes(first, &hashes),
            Entry::Energy(first, energy) => writer.energy(first, energy),
            Entry::Media(hash, bytes) => writer.media(hash, &bytes.read_range(0, bytes.size()).unwrap()),
            other => panic!("{other:?}"),
        }
        .unwrap();
    }
    std::fs::write(stage.path().join("j"), writer.into_inner()).unwrap();
    let ran = run(stage.path(), "replay j");
    assert!(ran.code == Some(1) && ran.errors.contains("first in block 150, at 0.400 s"), "{}", ran.errors);
}

/// Makes the journal `j` look as if every block had come out with other bits, and `louder_db` louder.
fn disturb(stage: &Stage, is_foreign: bool, louder_db: f32) {
    let mut writer = Writer::new(Vec::new()).unwrap();
    for entry in Reader::new(Region::new(stage.read("j"))).unwrap() {
        match entry.unwrap() {
            Entry::Note(block, Note::Start(mut start)) => {
                start.vorbis_rounding = start.vorbis_rounding.map(|ours| ours ^ u32::from(is_foreign));
                writer.note(block, &Note::Start(start))
            }
            Entry::Note(block, note) => writer.note(block, &note),
            Entry::Batch(block, commands) => writer.batch(block, &commands),
            Entry::Hashes(first, hashes) => writer.hashes(first, &Vec::from_iter(hashes.iter().map(|hash| !hash))),
            Entry::Energy(first, energy) => writer.energy(first, energy * 10_f32.powf(louder_db / 10.0)),
            Entry::Media(hash, bytes) => writer.media(hash, &bytes.read_range(0, bytes.size()).unwrap()),
            other => panic!("{other:?}"),
        }
        .unwrap();
    }
    std::fs::write(stage.path().join("other"), writer.into_inner()).unwrap();
}

#[test]
fn only_vorbis_from_another_system_is_checked_by_level_and_a_tenth_of_a_decibel_still_fails() {
    let stage = recorded();
    disturb(&stage, true, 0.0);
    assert!(run(stage.path(), "replay other").errors.contains("error: the replay differs"), "it has no Vorbis");

    stage
        .write("audio/rules.audiograph", r#"(imports: [(files: "low.wav", codec: Vorbis(quality: 5), stream: true)])"#);
    // The tone's level is -15 dBFS, and its bus takes 6 dB.
    for volume_db in [0, -50] {
        stage.scene(0.4, &format!(r#"(0, Post(event: "music", volume_db: {volume_db}))"#), &[]);
        succeed(stage.path(), "render audio audio/scenes/s.ron -o heard.wav --record j");
        for (is_foreign, louder_db, code, said) in [
            (true, 0.0, 0, "checked by level"),
            (true, 0.1, 1, "level differs"),
            (true, -0.1, 1, "level differs"),
            (false, 0.0, 1, "the replay differs"),
        ] {
            disturb(&stage, is_foreign, louder_db);
            let ran = run(stage.path(), "replay other");
            assert!(ran.code == Some(code) && ran.errors.contains(said), "{volume_db} dB: {}", ran.errors);
        }
    }
}

#[test]
fn changed_assets_sound_as_the_scene_does_with_them() {
    let stage = recorded();
    stage.change("audio/project.audiograph", "volume_db: -6", "volume_db: -9");
    succeed(stage.path(), "replay j --against audio -o remixed.wav --to 0.69");
    succeed(stage.path(), "render audio audio/scenes/s.ron -o fresh.wav --to 0.69");
    assert!(stage.read("remixed.wav") == stage.read("fresh.wav"));
    let warnings = succeed(stage.path(), "replay j --banks audio -o again.wav").errors;
    assert!(warnings.contains(r#"the bank "main" in audio is not the one recorded"#) && !warnings.contains("level"));
    assert!(stage.read("again.wav") == stage.read("heard.wav"));
}

#[test]
fn an_input_is_never_overwritten() {
    let stage = recorded();
    succeed(stage.path(), "build audio -o banks");
    for call in [
        "replay j -o ./j",
        "replay j --export-scene j",
        "render audio audio/scenes/s.ron --record audio/scenes/s.ron",
        "render audio audio/scenes/s.ron -o audio/low.wav",
        "render audio audio/scenes/s.ron --plot audio/project.audiograph",
        "render banks audio/scenes/s.ron -o banks/main.bank",
        "render audio audio/scenes/s.ron -o twice --record ./twice",
        "render audio audio/scenes/s.ron -o stems/master.wav --stems stems",
        "test audio --junit audio/scenes/s.ron",
        "replay j --against audio -o audio/low.wav",
        "replay j --banks audio -o audio/low.wav",
        "render audio audio/scenes/s.ron -o audio/../new/master.wav --stems new",
        "build audio -o banks --rust audio/low.wav",
        "build audio -o new --rust new/main.bank",
        "build audio -o banks --rust twice --c-header twice",
    ] {
        assert_eq!(run(stage.path(), call).code, Some(2), "{call}");
    }
    // A bus often has the name of a clip.
    std::fs::write(stage.path().join("audio/more.audiograph"), r#"(buses: {"low": ()})"#).unwrap();
    let ran = run(stage.path(), "render audio audio/scenes/s.ron --stems audio");
    assert!(ran.code == Some(2) && ran.errors.contains("low.wav is an input"), "{}", ran.errors);
    assert_eq!(run(stage.path(), "replay j --against audio --stems audio").code, Some(2));
    succeed(stage.path(), "render audio audio/scenes/s.ron -o new/mix.wav --stems new --to 0.1");
    // An earlier render is no input, even inside the project.
    (0..2).for_each(|_| _ = succeed(stage.path(), "render audio audio/scenes/s.ron -o audio/take.wav --to 0.1"));
    succeed(stage.path(), "replay j");
}

#[test]
fn dialogue_and_a_scenes_input_are_never_overwritten() {
    let stage = Stage::with_a_line();
    stage.write("audio/more.audiograph", r#"(events: {"mic": (play: Input)})"#);
    stage.scene(0.1, r#"(0, Post(event: "mic", input: "mic.wav"))"#, &[]);
    stage.tone("audio/scenes/mic.wav", 500.0, 0.25);
    for file in ["audio/lines.csv", "audio/hi.wav", "audio/scenes/mic.wav"] {
        for call in ["render audio audio/scenes/s.ron -o", "test audio --junit"] {
            let ran = run(stage.path(), &format!("{call} {file}"));
            assert!(ran.code == Some(2) && ran.errors.contains("is an input"), "{call} {file}: {}", ran.errors);
        }
    }
    // A scene that is not run, and could not be.
    stage.write("audio/scenes/other.ron", r#"(steps: [(0, Post(event: "mic", input: "../far.wav"))])"#);
    stage.tone("audio/far.wav", 500.0, 0.25);
    for file in ["audio/scenes/other.ron", "audio/far.wav"] {
        assert_eq!(run(stage.path(), &format!("test audio s.ron --junit {file}")).code, Some(2), "{file}");
    }
}

#[test]
fn a_file_that_is_no_journal_is_named() {
    let stage = recorded();
    let ran = run(stage.path(), "replay heard.wav -o out.wav");
    assert!(ran.code == Some(1) && ran.errors.contains("heard.wav: this is not an Audiograph journal"));
}

#[test]
fn explain_gives_each_posts_fate_and_the_gains_at_the_time_asked_about() {
    let stage = recorded();
    let silent = succeed(stage.path(), "explain j --silent").out;
    let expected = "    0.104 s  \"step\" never played: a Switch has no case for the label of \"ground\"\n6 posts: 5 heard, 1 not\n";
    assert_eq!(silent, expected);
    let ducked = succeed(stage.path(), "explain j --event music --from 0.55 --to 0.6").out;
    for line in ["-10.0 dB  curves", "-6.0 dB  bus \"music\"", "-12.0 dB  duck \"talk\"", "-28.0 dB  in all"] {
        assert!(ducked.contains(line), "{line} in {ducked}");
    }
    stage.scene(0.1, r#"(0, Post(event: "stepp"))"#, &[]);
    assert!(succeed(stage.path(), "explain audio audio/scenes/s.ron").out.contains("did you mean \"step\"?"));
}

#[test]
fn diff_speaks_a_designers_words_and_measures_each_bus() {
    let stage = Stage::new();
    stage.scene(1.0, r#"(0, Post(event: "music"))"#, &[]);
    succeed(stage.path(), "build audio -o old");
    assert_eq!(succeed(stage.path(), "diff old audio --exit-code").out, "no differences\n");
    for (old, new) in [
        ("volume_db: -6", "volume_db: -9"),
        ("release_ms: 10", "release_ms: 800"),
        (r#""sfx": ()"#, r#""sfx": (effects: [LowPass(cutoff_hz: 900)])"#),
        (r#""chat": (play: Input),"#, ""),
        (r#"["bird"]"#, r#"["bird", "hum"]"#),
    ] {
        stage.change("audio/project.audiograph", old, new);
    }
    stage.tone("audio/bird.wav", 2000.0, 0.125);
    let expected = "\
bus music: -6 dB -> -9 dB
bus sfx, effects 1: added, LowPass(cutoff_hz: 900)
duck talk, release: 10 ms -> 800 ms
event chat: removed
audio file bird.wav, level: -15.1 dB -> -21.1 dB
event hum, bank: main -> level
";
    assert_eq!(succeed(stage.path(), "diff old audio").out, expected);
    assert_eq!(run(stage.path(), "diff old audio --exit-code").code, Some(1));
    let markdown = succeed(stage.path(), "diff old audio --markdown --scene audio/scenes/s.ron").out;
    assert!(markdown.contains("| `bus music` | `-6 dB` | `-9 dB` |"), "{markdown}");
    assert_eq!(markdown.matches("| -3.0 LU |").count(), 2, "{markdown}");
}

#[test]
fn diff_names_the_lines_of_dialogue_that_changed() {
    let stage = Stage::with_a_line();
    succeed(stage.path(), "build audio -o old");
    stage.change("audio/lines.csv", "Hello", "Good day");
    let ran = run(stage.path(), "diff old audio --exit-code");
    assert_eq!((ran.code, &*ran.out), (Some(1), "line hi, text: \"Hello\" -> \"Good day\"\n"));
    stage.change("audio/lines.csv", "hi.wav\n", "hi.wav\nbye,Ann,Farewell,\n");
    stage.tone("audio/hi.wav", 500.0, 0.125);
    let out = succeed(stage.path(), "diff old audio").out;
    for words in ["line bye: added, \"Farewell\"", "line hi, audio: 0.500 s at -15.1 dB -> 0.500 s at -21.1 dB"] {
        assert!(out.contains(words), "{words} in {out}");
    }
}
