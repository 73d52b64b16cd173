use audiograph_schema::describe::{Describe, Step, Value};
use audiograph_schema::{AssetKey, Assets, Kind};

use super::path;
use crate::Source;
use crate::edit::{self, Edit, EditError};

const TEXT: &str = r#"// The mix.
(
    buses: {
        // Under the voices.
        "music": (volume_db: -6.0 /* was -3 */, sends: {"hall": -12}),
        "hall": (), // Big.
    },
    parameters: {"floor": Label(of: ["wood", "grass"], default: "wood")},
    events: {
        "hit": (
            play: Layer([
                // The body.
                Clip("a.wav"),
                With(node: Stop, pitch_st: 1), // Quiet.
                Switch(parameter: "floor", cases: {"wood": Input})
            ]),
            bus: Some("music"),
            curves: [
                (parameter: "@level:music", to: Gain, points: [(0, 1), (1, 0)]),
                (parameter: "floor", to: PitchSt, labels: {"wood": 2}),
            ],
        ),
    },
    banks: {"music": (events: ["hit", "hit*"])},
)
"#;

fn number(steps: &'static str, number: f64) -> Edit {
    Edit::Set(path(steps), Value::Number(number))
}

fn text(steps: &'static str, text: &str) -> Edit {
    Edit::SetText(path(steps), text.into())
}

#[test]
fn an_edit_changes_only_its_own_text_with_either_line_ending() {
    let (body, quiet) = ("// The body.\n                Clip(\"a.wav\"),", "With(node: Stop, pitch_st: 1), // Quiet.");
    let (in_order, swapped) = (format!("{body}\n                {quiet}"), format!("{quiet}\n                {body}"));
    let moved = |list, from, to| Edit::Move { list: path(list), from, to };
    for (edit, old, new) in [
        (number("buses 'music volume_db", -9.5), "-6.0", "-9.5"),
        (number("buses 'music volume_db", -6.0), "-6.0", "-6.0"),
        (number("buses 'hall volume_db", 1.0), r#""hall": ()"#, r#""hall": (volume_db: 1)"#),
        (number("buses 'music pitch_st", 1.0), "-12})", "-12}, pitch_st: 1)"),
        (number("buses 'music sends 'hall db", -1.0), "-12", "-1"),
        (text("buses 'music sends 'hall pre_fader", "true"), "-12", "(db: -12, pre_fader: true)"),
        (number("buses 'master volume_db", 2.0), "// Big.\n", "// Big.\n        \"master\": (volume_db: 2),\n"),
        (number("project voices", 8.0), "])},\n)", "])},\n    project: (voices: 8),\n)"),
        (text("zones 'z", "()"), "])},\n)", "])},\n    zones: {\n        \"z\": (),\n    },\n)"),
        (number("events 'hit pan", 1.0), "}),\n            ],\n", "}),\n            ],\n            pan: 1,\n"),
        (number("events 'hit play 0 1 pitch_st 1", 2.0), "pitch_st: 1", "pitch_st: (1, 2)"),
        (text("events 'hit play 0 1 node bus", "\"hall\""), "node: Stop", "node: Stop(bus: \"hall\")"),
        (
            Edit::InsertText(path("events 'hit play 0 0"), "Input".into()),
            "// The body",
            "Input,\n                // The body",
        ),
        (
            Edit::InsertText(path("events 'hit play 0 3"), "Input".into()),
            "Input})\n",
            "Input}),\n                Input\n",
        ),
        (Edit::InsertText(path("events 'hit curves 0 points 1"), "(0.5, 1)".into()), "(1, 0)", "(0.5, 1), (1, 0)"),
        (Edit::InsertText(path("buses 'hall effects 0"), "Delay()".into()), "l\": ()", "l\": (effects: [Delay()])"),
        (Edit::Remove(path("buses 'hall")), "        \"hall\": (), // Big.\n", ""),
        (Edit::Remove(path("buses 'music sends")), ", sends: {\"hall\": -12}", " "),
        (Edit::Remove(path("events 'hit curves 0 points 0")), "(0, 1), ", ""),
        (Edit::Remove(path("events 'hit curves 0 points 1")), ", (1, 0)", ""),
        (moved("events 'hit curves 0 points", 0, 1), "(0, 1), (1, 0)", "(1, 0), (0, 1)"),
        (moved("events 'hit play 0", 0, 1), &in_order, &swapped),
        (Edit::RenameKey(path("buses 'music sends 'hall"), "a\"b".into()), "{\"hall\"", "{\"a\\\"b\""),
    ] {
        for newline in ["\n", "\r\n"] {
            let mut source = Source::new(TEXT.replace('\n', newline));
            source.edit(edit.clone()).unwrap_or_else(|error| panic!("{edit:?}: {error}"));
            assert_eq!(**source.text(), TEXT.replacen(old, new, 1).replace('\n', newline), "{edit:?}");
        }
    }
}

#[test]
fn setting_a_whole_asset_keeps_the_text_of_what_is_the_same() {
    let mut source = Source::new(TEXT);
    let mut event = (*source.assets().events["hit"]).clone();
    event.curves[0].points[1].1 = 0.5;
    source.edit(Edit::Set(path("events 'hit"), event.to_value().pruned(Kind::Event.shape()))).unwrap();
    assert_eq!(**source.text(), TEXT.replace("(1, 0)", "(1, 0.5)").replace("node: Stop", "node: Stop()"));
}

#[test]
fn an_empty_file_gains_its_brackets_and_a_long_value_its_lines() {
    let mut source = Source::new("// New.");
    let clip = Value::Variant("Clip", Some(Box::new(Value::Text("a".repeat(40)))));
    source
        .edit(Edit::Set(path("events 'e play"), Value::Variant("Layer", Some(Box::new(Value::List(vec![clip; 2]))))))
        .unwrap();
    let clip = format!("                Clip(\"{}\"),\n", "a".repeat(40));
    let event = format!("        \"e\": (\n            play: Layer([\n{clip}{clip}            ]),\n        ),\n");
    assert_eq!(**source.text(), format!("// New.\n(\n    events: {{\n{event}    }},\n)\n"));
}

#[test]
fn a_refused_edit_changes_nothing() {
    let mut source = Source::new(TEXT);
    for edit in [
        text("buses 'new volume_db", "1), \"x\": ("),
        number("buses 'new effects 3 mix", 1.0),
        Edit::Remove(path("events 'hit curves 0 points 0 1")),
        Edit::Move { list: path("events 'hit play 0"), from: 0, to: 9 },
        Edit::RenameKey(path("buses 'hall"), "music".into()),
    ] {
        assert!(source.edit(edit.clone()).is_err(), "{edit:?}");
        assert_eq!(&**source.text(), TEXT);
    }
    assert_eq!(Source::new("(buses: {").edit(text("buses 'a", "()")), Err(EditError::BadSyntax));
}

#[test]
fn renaming_reaches_every_reference_and_nothing_that_only_shares_the_name() {
    let renamed = |kind, old: &str| {
        let mut source = Source::new(TEXT);
        edit::rename([&mut source], &AssetKey::new(kind, old), "new").map(|()| source.text().to_string())
    };
    assert_eq!(renamed(Kind::Bus, "music").unwrap(), TEXT.replacen("music\"", "new\"", 3));
    assert_eq!(renamed(Kind::Bus, "hall").unwrap(), TEXT.replace("hall", "new"));
    assert_eq!(renamed(Kind::Event, "hit").unwrap(), TEXT.replace("\"hit\"", "\"new\""));
    assert_eq!(renamed(Kind::Bank, "music").unwrap(), TEXT.replace("{\"music", "{\"new"));
    assert_eq!(renamed(Kind::Clip, "a.wav").unwrap(), TEXT.replace("a.wav", "new"));
    let mut source = Source::new(TEXT);
    edit::rename_label([&mut source], "floor", "wood", "new").unwrap();
    assert_eq!(**source.text(), TEXT.replace("wood", "new"));
}

#[test]
fn an_asset_moves_between_files_with_its_comments() {
    let (mut from, mut to) = (Source::new(TEXT), Source::new("(\n\tbuses: {},\n)"));
    for name in ["music", "hall"] {
        to.paste(Kind::Bus, &from.cut(&AssetKey::new(Kind::Bus, name)).unwrap()).unwrap();
    }
    let (start, end) = (TEXT.find("        // Under").unwrap(), TEXT.find("    },").unwrap());
    let (music, hall) = TEXT[start..end].split_at(TEXT[start..].find("        \"hall\"").unwrap());
    assert_eq!(**to.text(), format!("(\n\tbuses: {{\n{}\t}},\n)", [hall, music].concat().replace("    ", "\t")));
    assert_eq!(**from.text(), TEXT.replace(&TEXT[start..end], ""));
}

#[test]
fn after_any_edit_the_text_means_what_was_asked() {
    let mut random = fastrand::Rng::with_seed(3);
    let list = path("events 'hit play 0");
    let nodes = |assets: &Assets| match assets.to_value().at(&list.0) {
        Some(Value::List(nodes)) => nodes.clone(),
        other => panic!("{other:?}"),
    };
    let flat: String = TEXT.lines().map(|line| line.split("//").next().unwrap().trim()).collect();
    for start in [TEXT, &flat, &TEXT.replace("[\n                //", "[ //").replace("\n            ])", "])")] {
        let mut source = Source::new(start);
        let mut wanted = nodes(source.assets());
        for step in 0..200 {
            let (at, to) = (random.usize(..wanted.len()), random.usize(..wanted.len()));
            let clip = Value::Variant("Clip", Some(Box::new(Value::Text("é//".repeat(step % 40)))));
            let edit = match random.usize(..4) {
                0 if wanted.len() > 1 => {
                    wanted.remove(at);
                    Edit::Remove(list.then(Step::Index(at)))
                }
                1 => {
                    wanted[at] = clip.clone();
                    Edit::Set(list.then(Step::Index(at)), clip)
                }
                2 if wanted.len() < 6 => {
                    wanted.insert(at + 1, clip.clone());
                    Edit::Insert(list.then(Step::Index(at + 1)), clip)
                }
                _ => {
                    let item = wanted.remove(at);
                    wanted.insert(to, item);
                    Edit::Move { list: list.clone(), from: at, to }
                }
            };
            source.edit(edit.clone()).unwrap_or_else(|error| panic!("{edit:?}: {error}\n{}", source.text()));
            assert_eq!(nodes(source.assets()), wanted, "{}", source.text());
            assert_eq!(source.assets(), Source::new(source.text().clone()).assets());
        }
        assert_eq!(source.text().contains("The body."), start.contains("The body."));
    }
}
