use audiograph_schema::Event;

use super::{Project, assert_reports};
use crate::Document;

const GOOD: &str = r#"(
    buses: {"music": (), "sfx": (volume_db: -3)},
    events: {
        "a": (play: Clip("a.wav"), bus: "music"),
        "b": (play: Post("a"), sends: {"sfx": -6}),
    },
)"#;

#[test]
fn each_mistake_is_reported_once_at_its_place_with_its_fix() {
    let project = Project::new(GOOD, &["a.wav"]);
    let mut session = project.open();
    let bus = r#"bus: "music""#;
    for (old, new, wanted) in [
        (bus, r#"bus: "musik""#, r#":4 "musik": there is no bus .. did you mean "music""#),
        (bus, r#"bus: "b""#, "is in `events`"),
        (bus, "bus: music", r#":4 music: `bus` takes a string .. write "music""#),
        (bus, "volum_db: -3", ":4 volum_db: .. did you mean `volume_db`"),
        (bus, "volume_db: NaN", ":4 NaN: `volume_db` must be a finite number"),
        (bus, "volume_db: -inf", ":4 -inf: `volume_db` must be a finite number"),
        (bus, "volume_db: 1e39", ":4 1e39: `volume_db` must be from -120 to 24 dB"),
        (bus, "volume_db: 25", ":4 25: `volume_db` must be from -120 to 24 dB, not 25"),
        (bus, "volume_db: -3dB", ":4 -3dB: .. the unit is in the field's name"),
        (bus, r#"volume_db: "-3""#, "remove the quotes"),
        (bus, "volume_db: -6,5", ":4 5: .. decimals follow a `.`"),
        (bus, "pitch_st: (-2, 2)", "for a range, write `With("),
        (bus, "effects: [LowPass(800)]", ":4 800: .. write `(cutoff_hz: ..)`"),
        (bus, "priority: 300", ":4 300: .. From 0 to 100"),
        (bus, "priority: 1.5", "takes a whole number"),
        (bus, "pan: 0, pan: 1", ":4 pan: `pan` is given twice"),
        (bus, "limit: (when_full: Refuse)", "the field `max` is missing"),
        (bus, "limit: (maks: 1)", ":4 maks: there is no field"),
        (bus, r#"when_virtual: "Pause""#, "write `Pause`, with no quotes"),
        (r#"Clip("a.wav")"#, r#""a.wav""#, r#"write `Clip("a.wav")`"#),
        (r#"Clip("a.wav")"#, r#"Clop("a.wav")"#, ":4 Clop: .. did you mean `Clip`"),
        (r#"Clip("a.wav")"#, r#"Clips("*.wav")"#, "only in a list"),
        (r#"Clip("a.wav")"#, r#"Random(of: [Clips("*.WAV")])"#, "no audio file matches .. letter case"),
        (r#"Clip("a.wav")"#, r#"Layer(Clip("a.wav"))"#, "square brackets"),
        (r#"Post("a")"#, r#"Layer([Post(event: "a")])"#, r#":5 Post(event: "a"): .. (write `Post("a")`)"#),
        (r#"Post("a")"#, "Layer([Loop])", ":5 Loop: `Loop` needs a value (write `Loop(..)`)"),
        (r#"Post("a")"#, "Layer(Input, Input)", "several values go in a list"),
        (r#"Post("a")"#, "Layer([first: Input])", ":5 first: values here have no names"),
        (r#"Post("a")"#, "Input(1)", "`Input` takes no values"),
        (r#"Post("a")"#, "With(node: Input, pitch_st: (1, 2, 3))", ":5 (1, 2, 3): a range has two numbers"),
        (r#"Post("a")"#, "With(node: Input, pitch_st: Up(1, 2))", ":5 Up(1, 2): `pitch_st` takes a number, or a pair"),
        (r#""sfx": -6"#, r#""sfx": Loud"#, ":5 Loud: `sfx` takes a number, or fields"),
        (r#""sfx": -6"#, r#""sfx": (dB: -6)"#, ":5 dB: .. did you mean `db`"),
        (r#""sfx": -6"#, r#""sfx": -6, "sfx": 0"#, r#":5 "sfx": `sfx` is given twice"#),
        (r#"Post("a")"#, "With((nod: Input))", ":5 nod: there is no field"),
        (bus, "priority: 60u7", "`60u7` is not a number"),
        (bus, "priority: -1", ":4 -1: -1 is out of range for `priority`"),
        (bus, "größe: 1", ":4 größe: there is no field `größe`"),
        (bus, "bus: Some()", "`Some` needs a value"),
        (r#"play: Clip("a.wav"), "#, "", r#":4 "a": this event has no `play`"#),
        ("a.wav", "A.wav", r#"letter case .. write "a.wav""#),
        ("a.wav", "a.flac", r#"did you mean "a.wav""#),
        ("a.wav", r"C:\\audio\\a.wav", "absolute path"),
        ("a.wav", r"audio\step.wav", "unknown escape .. separate folders with `/`"),
        ("events", "evnts", ":3 evnts: .. did you mean `events`"),
        ("buses", "busses", ":2 busses: .. did you mean `buses`"),
        (r#""music": ()"#, r#""music": (), "music": ()"#, "defined twice"),
        (r#""music": ()"#, r#""music": -6"#, ":2 -6: .. fields in round brackets"),
        (r#""a.wav"),"#, r#""a.wav")"#, ":4 .. a comma is missing"),
        (r#""music"),"#, r#""music","#, ":4 (: this `(` is never closed"),
        (r#""music"),"#, r#""music")),"#, ":4 ): unexpected `)`"),
        (r#""a.wav""#, r#""a.wav"#, ":4 "),
        ("    events", "<<<<<<< HEAD\n=======\n>>>>>>> other\n    events", ":3 <<<<<<<: .. merge conflict"),
    ] {
        session.set_source("main.audiograph", Some(GOOD.replacen(old, new, 1).into()));
        let mut build = session.compile();
        // A quote too few turns the rest of its line inside out.
        build.diagnostics.truncate(if new == r#""a.wav"# { 1 } else { usize::MAX });
        assert_reports(&build.diagnostics, &[wanted]);
        assert!(!build.ok);
    }
}

#[test]
fn independent_mistakes_in_one_event_come_in_one_run() {
    let event = r#"(play: Layer([Clop(1), Clip("gone.wav")]), volum: 1, pan: 2, bus: "nowhere")"#;
    let project = Project::new(&format!(r#"(events: {{"e": {event}}})"#), &[]);
    let wanted = ["Clop: ", r#""gone.wav": there is no audio file"#, "volum: ", "2: `pan`", r#""nowhere": "#];
    assert_reports(&project.compile().diagnostics, &wanted);
}

#[test]
fn a_duplicate_shows_both_places_and_a_cycle_its_whole_path() {
    let project = Project::new(r#"(buses: {"a": (parent: "b"), "twice": ()})"#, &[]);
    project
        .write("other.audiograph", "(buses: {\n\"twice\": (),\n\"b\": (sends: {\"c\": 0}),\n\"c\": (parent: \"a\")})");
    let found = project.compile().diagnostics;
    assert_reports(&found, &[r#""a" -> "b" -> "c" -> "a""#, r#"other.audiograph:2 "twice": "#]);
    assert_eq!(found[0].also.iter().map(|place| place.line).collect::<Vec<_>>(), [3, 4]);
    let text = found[1].render("game/audio", false);
    assert!(
        text.contains("game/audio/other.audiograph:2:1") && text.contains("game/audio/main.audiograph:1:30"),
        "{text}"
    );
}

#[test]
fn unreadable_audio_is_reported_where_it_is_used() {
    let project = Project::new(GOOD, &[]);
    project.write("a.wav", "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n");
    assert_reports(&project.compile().diagnostics, &[r#"main.audiograph:4 "a.wav": a.wav: .. LFS"#]);
}

#[test]
fn a_file_that_a_save_left_empty_is_an_error_and_one_of_comments_is_not() {
    assert_reports(&Project::new("", &[]).compile().diagnostics, &["main.audiograph:1 : this file is empty"]);
    assert_reports(&Project::new("// Later.", &[]).compile().diagnostics, &[]);
}

#[test]
fn absurd_nesting_gets_one_short_error() {
    let deep = "Layer([".repeat(50_000) + &"])".repeat(50_000);
    let found = Project::new(&GOOD.replace(r#"Clip("a.wav")"#, &deep), &[]).compile().diagnostics;
    assert_reports(&found, &["nest more than 100 deep"]);
    assert!(found[0].to_string().len() < 1000);
}

#[test]
fn the_deepest_nesting_that_parses_fits_a_threads_stack() {
    let deep = "With(node: ".repeat(96) + "Input" + &")".repeat(96);
    let found = Project::new(&GOOD.replace(r#"Clip("a.wav")"#, &deep), &[]).compile().diagnostics;
    assert_reports(&found, &["nodes nest 97 deep, and the limit is 24"]);
}

#[test]
fn when_many_references_break_each_is_reported_and_the_first_get_suggestions() {
    let events: String = (0..200).map(|index| format!("\"{index:03}\": (like: \"rifel\"),")).collect();
    let found = Project::new(&format!("(events: {{{events} \"rifle\": (play: Input)}})"), &[]).compile().diagnostics;
    assert_eq!((found.len(), found.iter().take_while(|found| found.hint.is_some()).count()), (200, 25));
}

#[test]
fn all_that_ron_allows_is_read() {
    let plain = r#"(buses: {"m": ()}, events: {"e": (play: Random(of: [Clip("x/a.wav")]), bus: "m", volume_db: -6)})"#;
    let formal = r##"#![enable(implicit_some)]
        Assets(buses: {r#"m"#: Bus(),}, /* a /* nested */ comment */ events: {"\u{65}": Event(
            play: Some(Random((of: [Clip(".\\x\\a.wav")]))), bus: Some("m"), volume_db: -0.6e1, like: None)},)"##;
    assert_eq!(Project::new(formal, &["x/a.wav"]).content(), Project::new(plain, &["x/a.wav"]).content());
}

#[test]
fn other_spellings_mean_what_ron_reads_from_the_plain_one() {
    for (other, plain) in [
        ("volume_db: -6.0f32, pan: 1e-1f64, priority: 60u8", "volume_db: -6, pan: 0.1, priority: 60"),
        ("priority: 0x1fu8, low_pass_hz: 0x1f32", "priority: 31, low_pass_hz: 7986"),
        ("r#bus: \"caf\\xC3\\xA9\", play: r#Input", "bus: \"café\", play: Input"),
        ("limit: (max: 2.0), priority: 1e1", "limit: (max: 2), priority: 10"),
        ("effects: [Compressor, Delay(()), Gate(Gate())]", "effects: [Compressor(), Delay(), Gate()]"),
        ("play: Input(), \"pan\": 1", "play: Input, pan: 1"),
        ("limit: Some((max: 2))", "limit: (max: 2)"),
        ("play: With(node: Input, pitch_st: [-1, 0.1])", "play: With(node: Input, pitch_st: (-1, 0.1))"),
        ("sends: {1: {\"db\": -3}, \"b\": SendSettings(db: 1)}", "sends: {\"1\": -3, \"b\": 1}"),
        (
            r#"curves: [(parameter: "p", to: Gain, points: [[0, 1]])]"#,
            r#"curves: [(parameter: "p", to: Gain, points: [(0, 1)])]"#,
        ),
    ] {
        let wanted: Event = crate::syntax::ron_options().from_str(&format!("({plain})")).unwrap();
        assert_eq!(Document::new("", &format!("({other})")).load::<Event>().unwrap(), wanted, "{other}");
    }
}

#[test]
fn a_legacy_code_page_may_stand_in_comments_alone() {
    let project = Project::new("", &[]);
    project.write("main.audiograph", b"// caf\xE9\n()");
    assert_reports(&project.compile().diagnostics, &[]);
    project.write("main.audiograph", b"(\nbuses: {\"caf\xE9\": ()})");
    assert_reports(&project.compile().diagnostics, &[":2 .. save it as UTF-8"]);
}

#[test]
fn users_text_cannot_become_a_workflow_command_or_a_control_code() {
    let project = Project::new(r#"(buses: {"a": (parent: "%0A\n::stop-commands::\u{1b}[2J")})"#, &[]);
    let found = &project.compile().diagnostics[0];
    let annotation = found.to_github("a,b");
    assert!(annotation.starts_with("::error file=a%2Cb/main.audiograph,line=1,col=24,"), "{annotation}");
    assert!(annotation.contains("%250A") && !annotation.contains(char::is_control), "{annotation}");
    let json: serde_json::Value = serde_json::from_str(&found.to_json("")).unwrap();
    assert_eq!((json["line"].as_u64(), json["severity"].as_str()), (Some(1), Some("error")));
}

#[test]
fn no_cut_or_missing_character_makes_the_compiler_panic() {
    let text = include_str!("../scaffold/events.ron").replace("Any", "É");
    let project = Project::new("", &[]);
    let mut session = project.open();
    for (at, letter) in text.char_indices() {
        for damaged in [text[..at].to_owned(), [&text[..at], &text[at + letter.len_utf8()..]].concat()] {
            session.set_source("main.audiograph", Some(damaged.into()));
            assert!(session.compile().diagnostics.iter().all(|found| found.to_string().contains("main.audiograph:")));
        }
    }
}
