//! `audiograph edit`, and notes.

use std::fs;
use std::path::Path;

use crate::{Ran, run, succeed};

const SOURCE: &str = r#"(
    buses: {
        "hall": (),
        "sfx": (volume_db: -3), // Everything.
    },
    events: {
        "far": (like: "sfx/hit"),
        "sfx/hit": (play: Silence(ms: 10), bus: "sfx", sends: {"hall": -6}),
    },
)
"#;

fn project() -> tempfile::TempDir {
    let scratch = tempfile::tempdir().unwrap();
    fs::write(scratch.path().join("all.audiograph"), SOURCE).unwrap();
    scratch
}

fn read(root: &Path, file: &str) -> String {
    fs::read_to_string(root.join(file)).unwrap()
}

fn batch(root: &Path, lines: &str) -> Ran {
    fs::write(root.join("script.jsonl"), lines).unwrap();
    run(root, "edit . batch script.jsonl")
}

#[test]
fn a_value_is_read_and_changed_with_nothing_else_touched() {
    let project = project();
    let root = project.path();
    succeed(root, "edit . set buses/sfx volume_db -9.5");
    succeed(root, "edit . set events/sfx/hit play.ms 20 --dry-run");
    assert_eq!(read(root, "all.audiograph"), SOURCE.replace("-3", "-9.5"));
    for (asked, answer) in [
        ("buses/sfx volume_db", "-9.5"),
        ("events/far bus", "sfx"),
        ("events/far sends.hall", "-6"),
        ("events/far fade_out_ms", "5"),
        ("project sample_rate", "48000"),
        ("buses", "hall\nsfx"),
    ] {
        assert_eq!(succeed(root, &format!("edit . get {asked}")).out.trim_end(), answer);
    }
}

#[test]
fn a_batch_adds_renames_and_removes_and_its_texts_stay_text() {
    let project = project();
    let root = project.path();
    fs::create_dir(root.join("scenes")).unwrap();
    fs::write(root.join("scenes/a.ron"), r#"(duration_s: 1, steps: [(0, Post(event: "sfx/hit"))])"#).unwrap();
    let ran = batch(
        root,
        r#"{"op": "add", "asset": "events/door", "value": "(play: Silence(ms: 5))", "file": "doors"}
{"op": "set", "asset": "events/door", "field": "caption", "value": "\"), mute: true // é"}
{"op": "add", "asset": "buses/hall", "field": "effects", "value": "Reverb()"}
{"op": "set", "asset": "notes/events/sfx/hit", "field": "tags", "value": ["todo", "a\"b"]}
{"op": "set", "asset": "notes/events/far", "field": "favourite", "value": true}
{"op": "add", "asset": "imports", "value": "(files: \"**\")"}
{"op": "set", "asset": "imports", "field": "0.gain_db", "value": -2}

{"op": "rename", "asset": "events/sfx/hit", "name": "punch"}
{"op": "remove", "asset": "events/far"}
{"op": "remove", "asset": "events/punch", "field": "sends"}
{"op": "get", "asset": "events/door", "field": "caption"}
{"op": "get", "asset": "notes"}"#,
    );
    assert_eq!(ran.out, "\"\\\"), mute: true // é\"\n\"events/punch\"\n", "{}", ran.errors);
    let all = read(root, "all.audiograph");
    for part in
        [r#""punch": (play: Silence(ms: 10), bus: "sfx"),"#, "(effects: [Reverb()])", "gain_db: -2", "// Everything."]
    {
        assert!(all.contains(part), "no {part} in {all}");
    }
    assert!(read(root, "notes.audiograph").contains(r#""events/punch": (tags: ["todo", "a\"b"])"#));
    assert!(read(root, "doors.audiograph").contains("door") && read(root, "scenes/a.ron").contains("punch"));
    succeed(root, "check .");
}

#[test]
fn one_bad_line_leaves_every_file_as_it_was_and_is_named() {
    let project = project();
    let root = project.path();
    for (line, cause) in [
        (r#"{"op": "set", "asset": "buses/sfx", "field": "volume", "value": 1}"#, "volume_db"),
        (r#"{"op": "set", "asset": "buses/sfx", "field": "volume_db", "value": 900}"#, "must be from"),
        (r#"{"op": "set", "asset": "buses/sfx", "field": "volume_db", "value": "1, mute: true"}"#, "line 2"),
        (r#"{"op": "set", "asset": "events/far", "field": "sends.sfx", "value": 0}"#, "comes from `like`"),
        (r#"{"op": "remove", "asset": "buses/sfx"}"#, r#"there is no bus "sfx""#),
        (r#"{"op": "remove", "asset": "events/far", "feild": "bus"}"#, "feild"),
        (r#"{"op": "add", "asset": "buses/sfx", "value": "()"}"#, "already"),
        (r#"{"op": "add", "asset": "buses/x", "value": "()", "file": "../out"}"#, "inside the project"),
        (r#"{"op": "rename", "asset": "buses/sfx", "name": "hall"}"#, "exists already"),
        (r#"{"op": "get", "asset": "events/sfx/hat"}"#, r#"did you mean "sfx/hit""#),
        ("set x", "not JSON"),
    ] {
        let good = r#"{"op": "set", "asset": "notes/buses/hall", "field": "text", "value": "x"}"#;
        let ran = batch(root, &format!("{good}\n{line}"));
        assert!(ran.code == Some(1) && ran.errors.contains(cause), "{line}: {}", ran.errors);
        assert!(read(root, "all.audiograph") == SOURCE && !root.join("notes.audiograph").exists());
    }
}

#[test]
fn notes_change_no_byte_of_a_bank_and_a_stray_one_is_warned_of() {
    let project = project();
    let root = project.path();
    succeed(root, "build . -o .before");
    succeed(root, "edit . set notes/events/far text secret");
    assert!(!succeed(root, "build . -o .after").errors.contains("warning"));
    assert_eq!(fs::read(root.join(".before/main.bank")).unwrap(), fs::read(root.join(".after/main.bank")).unwrap());
    fs::write(root.join("all.audiograph"), SOURCE.replace("far", "near")).unwrap();
    assert!(succeed(root, "check .").errors.contains(r#"the note "events/far" is about nothing"#));
}
