use std::fs;
use std::sync::Arc;

use super::{Project, assert_reports, lines};
use crate::Source;

#[test]
fn a_changed_value_leaves_all_other_assets_shared() {
    let source = r#"(buses: {"m": (volume_db: -1)}, events: {"a": (play: Clip("a.wav"), bus: "m"), "b": (like: "a")})"#;
    let project = Project::new(source, &["a.wav"]);
    let mut session = project.open();
    let before = session.compile().content;
    session.set_source("main.audiograph", Some(source.replace("-1", "-12.5").into()));
    let after = session.compile().content;
    assert_eq!(after.assets.buses["m"].volume_db, -12.5);
    assert!(["a", "b"].iter().all(|name| Arc::ptr_eq(&before.assets.events[*name], &after.assets.events[*name])));
    assert!(Arc::ptr_eq(&before.clips["a.wav"], &after.clips["a.wav"]));
    session.set_source("main.audiograph", None);
    assert_eq!(session.compile().content, before);
}

#[test]
fn audio_that_changes_goes_or_returns_is_noticed_on_refresh() {
    let project = Project::new(r#"(events: {"a": (play: Clip("a.wav"))})"#, &["a.wav"]);
    let mut session = project.open();
    let before = session.compile().content.clips["a.wav"].media;
    fs::remove_file(project.root().join("a.wav")).unwrap();
    session.refresh();
    assert_reports(&session.compile().diagnostics, &["there is no audio file"]);
    project.clip("a.wav", 777);
    session.refresh();
    assert_ne!(session.compile().content.clips["a.wav"].media, before);
}

#[test]
fn unsaved_changes_of_settings_and_lines_end_where_a_fresh_compile_does() {
    let parts: [&[&str]; 4] = [
        &["", "project: (voices: 8),", "project: (voices: 9),", "project: (voicez: 9),"],
        &["", r#"imports: [(files: "a.wav", gain_db: -3)],"#, r#"imports: [(files: "a.wav" gain_db: -6)],"#],
        &["", r#"dialogue: {"all": (file: "lines.csv")},"#],
        &[
            r#"events: {"a": (play: Clip("a.wav"))}"#,
            r#"events: {"a": (play: Line(key: "hi"))}"#,
            r#"events: {"a": (play: Line(key: "ho"))}"#,
        ],
    ];
    let (project, mut random) = (Project::new("()", &["a.wav"]), fastrand::Rng::with_seed(3));
    project.write("lines.csv", "key,text,file\nhi,Hi,a.wav\n");
    let (mut session, mut source, mut chosen) = (project.open(), Source::new("()"), parts.map(|forms| forms[0]));
    for _ in 0..150 {
        let part = random.usize(..parts.len());
        chosen[part] = parts[part][random.usize(..parts[part].len())];
        let text = format!("({})", chosen.join("\n"));
        session.set_source("main.audiograph", Some(text.as_str().into()));
        project.write("main.audiograph", &text);
        let (kept, fresh) = (session.compile(), project.compile());
        assert_eq!(lines(&kept.diagnostics), lines(&fresh.diagnostics), "{text}");
        assert!(!fresh.ok || kept.content == fresh.content, "{text}");
        source.set_text(text.as_str());
        assert_eq!(source.assets(), Source::new(text.as_str()).assets(), "{text}");
    }
}

/// For each section, its possible entries. Most refer to others.
const ENTRIES: [(&str, &[&[&str]]); 3] = [
    (
        "buses",
        &[
            &[r#""m": ()"#, r#""m": (volume_db: -3)"#, r#""m": (parent: "n")"#],
            &[r#""n": ()"#, r#""n": (parent: "m")"#],
        ],
    ),
    ("parameters", &[&[r#""p": Label(of: ["x", "y"])"#, r#""p": Label(of: ["x"])"#, r#""p": Number()"#]]),
    (
        "events",
        &[
            &[r#""a": (play: Clip("1.wav"))"#, r#""a": (bus: "m")"#, r#""a": (play: Clip("2.wav"), bus: "n")"#],
            &[
                r#""b": (like: "a")"#,
                r#""b": (like: "a", play: Input)"#,
                r#""b": (like: "g/2")"#,
                r#""b": (play: Input pan: 1)"#,
            ],
            &[r#""c": (like: "b", pan: 1)"#, r#""c": (play: Post("g/2"))"#, r#""c": (play: Post("a"))"#],
            &[r#""d": (play: Switch(parameter: "p", cases: {"y": Input}))"#, r#""d": (play: Layer([Clips("*.wav")]))"#],
            &[r#""g/*": (play: Clip("*.wav"))"#, r#""g/*": (like: "a", play: Clip("*.wav"))"#],
            &[r#""g/2": (like: "g/*", pan: 1)"#, r#""g/2": (play: Input)"#],
        ],
    ),
];

#[test]
fn any_series_of_changes_ends_where_a_fresh_compile_does() {
    let (mut random, mut sound_builds) = (fastrand::Rng::with_seed(7), 0);
    let project = Project::new("", &["1.wav", "2.wav"]);
    let mut session = project.open();
    // For each entry: which form it has, and which file, if any.
    let entries: Vec<_> =
        ENTRIES.iter().flat_map(|(section, all)| all.iter().map(move |forms| (*section, *forms))).collect();
    let mut state = vec![(0, 0); entries.len()];
    for _ in 0..400 {
        let index = random.usize(..entries.len());
        state[index] = (random.usize(..entries[index].1.len()), random.usize(..7) / 3);
        if random.usize(..12) == 0 {
            state.fill((0, 0));
        }
        for (file, name) in ["main.audiograph", "other.audiograph"].into_iter().enumerate() {
            let section = |(section, _): &(&str, _)| {
                let here = entries.iter().zip(&state).filter(|(entry, state)| entry.0 == *section && state.1 == file);
                format!(
                    "{section}: {{\n{}}},\n",
                    here.map(|(entry, state)| format!("  {},\n", entry.1[state.0])).collect::<String>()
                )
            };
            project.write(name, format!("({})", ENTRIES.iter().map(section).collect::<String>()));
        }
        match random.usize(..12) {
            0 => drop(fs::remove_file(project.root().join("2.wav"))),
            1..=3 => project.clip("2.wav", 200),
            _ => {}
        }
        session.refresh();
        let (kept, fresh) = (session.compile(), project.compile());
        assert_eq!(lines(&kept.diagnostics), lines(&fresh.diagnostics), "{state:?}");
        assert_eq!(kept.content, fresh.content, "{state:?}");
        sound_builds += usize::from(fresh.ok);
    }
    assert!((80..320).contains(&sound_builds), "{sound_builds}");
}

#[test]
fn any_change_of_text_leaves_the_outline_that_a_fresh_parse_gives() {
    let start = r#"(buses: {"a": (), "b": (mute: true), // é
        "c": (), "d": () }, project: (voices: 1), ducks: {}, events: {"e": (pan: 1),
        "f": (), "g": (),})"#;
    let pieces =
        ["", " ", "\n", "//", "/*", "*/", ",", "\"", "è", "\"n\": (),", ", \"a\": ()", "}, zones: {", "}", "(", "1"];
    let (mut random, mut source) = (fastrand::Rng::with_seed(1), Source::new(start));
    for _ in 0..5000 {
        let text = if source.is_well_formed() && random.usize(..8) > 0 { source.text().clone() } else { start.into() };
        source.set_text(text.clone());
        let from = text.floor_char_boundary(random.usize(..text.len()));
        let to = text.floor_char_boundary(from + [0, 0, 1, 9, 22][random.usize(..5)]);
        source.set_text([&text[..from], pieces[random.usize(..pieces.len())], &text[to..]].concat());
        let fresh = Source::new(source.text().clone());
        assert_eq!(source.outline, fresh.outline, "from {text} to {}", source.text());
        assert_eq!(source.assets(), fresh.assets(), "from {text} to {}", source.text());
    }
}
