//! Moving audio files and editing line tables, and the saves that carry that out.

use std::collections::BTreeMap;

use audiograph_compiler::edit::Renames;

use super::*;

const SOUNDS: &str = r#"(
    locales: {"en": (), "es": (fallback: "en")},
    dialogue: {"story": (file: "lines.csv", audio: "vo/{locale}/{key}")},
    imports: [(files: "steps/*", mono: true), (files: "hit.wav", mono: true)],
    events: {
        "step": (play: Random(of: [Clips("steps/grass_*.wav")])),
        "hit": (play: Sequence([Clip("./hit.wav"), Line(key: "hi")]), caption: "hi"),
    },
)"#;
const LINES: &str = "key;text;es\r\nhi;Hello;Hola\r\nbye;Bye;Adiós\r\n";
const AUDIO: [&str; 6] =
    ["hit.wav", "steps/grass_1.wav", "steps/grass_2.wav", "vo/en/bye.wav", "vo/en/hi.wav", "vo/es/hi.wav"];

/// Each audio file holds its own first name.
fn project() -> (TempDir, Document) {
    let folder = tempfile::tempdir().unwrap();
    for (file, text) in
        AUDIO.map(|file| (file, file)).into_iter().chain([("a.audiograph", SOUNDS), ("lines.csv", LINES)])
    {
        fs::create_dir_all(folder.path().join(file).parent().unwrap()).unwrap();
        fs::write(folder.path().join(file), text).unwrap();
    }
    let document = Document::open(folder.path().into());
    (folder, document)
}

/// Every file that is not hidden, with its bytes.
fn contents(folder: &std::path::Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let shown = entries.filter(|path| !path.file_name().unwrap().to_string_lossy().starts_with('.'));
    shown
        .flat_map(|path| if path.is_dir() { contents(&path) } else { [(path.clone(), fs::read(path).unwrap())].into() })
        .collect()
}

/// The audio files as the editor lists them.
fn audio(document: &Document) -> Vec<Name> {
    let name =
        |path: &PathBuf| Name::from(path.strip_prefix(document.root()).unwrap().to_string_lossy().replace('\\', "/"));
    let on_disk: Vec<_> = contents(document.root()).keys().map(name).filter(|file| file.ends_with(".wav")).collect();
    let staying = on_disk.iter().filter(|file| !document.moves().contains_key(*file));
    let all: BTreeSet<_> = staying.chain(document.moves().values()).filter(|file| !file.starts_with('.')).collect();
    all.into_iter().cloned().collect()
}

/// Returns the places that break.
fn shift(document: &mut Document, pairs: &[(&str, &str)]) -> Vec<String> {
    let renames: Renames = pairs.iter().map(|&(old, new)| (old.into(), new.into())).collect();
    let plan = document.plan_move(renames, &audio(document)).unwrap();
    let breaks = plan.breaks.iter().map(crate::panels::problems::describe).collect();
    document.move_files(plan).unwrap();
    document.end_step();
    breaks
}

fn text<'a>(document: &'a Document, file: &str) -> &'a str {
    document.text(file).unwrap()
}

#[test]
fn patterns_follow_a_folder_and_say_when_they_cannot() {
    let (_folder, mut document) = project();
    let all = [("steps/grass_1.wav", "feet/grass_1.wav"), ("steps/grass_2.wav", "feet/grass_2.wav")];
    assert_eq!(shift(&mut document, &all), [""; 0]);
    assert_eq!(text(&document, "a.audiograph"), SOUNDS.replace("steps/", "feet/"));
    document.undo();
    assert!(!document.is_dirty());
    assert_eq!(shift(&mut document, &all[..1]), ["Import rules: 1 Files", "Event \"step\": Play Of 1 1"]);
    assert_eq!(text(&document, "a.audiograph"), SOUNDS);
}

#[test]
fn lines_keep_their_recordings_when_those_move() {
    let (_folder, mut document) = project();
    let new = AUDIO.map(|file| file.replace("vo/", "voices/"));
    shift(&mut document, &[3, 4, 5].map(|index| (AUDIO[index], new[index].as_str())));
    assert_eq!(
        [text(&document, "a.audiograph"), text(&document, "lines.csv")],
        [&SOUNDS.replace("vo/", "voices/"), LINES]
    );
    document.undo();
    shift(&mut document, &[("vo/es/hi.wav", "hola.wav")]);
    assert_eq!(text(&document, "lines.csv"), LINES.replace(";es", ";es;file es").replace("Hola", "Hola;hola.wav"));
}

#[test]
fn a_renamed_line_keeps_its_recordings_and_its_uses() {
    let (_folder, mut document) = project();
    document.edit_line("hi", LineEdit::Rename("greet".into()), &audio(&document)).unwrap();
    assert_eq!(text(&document, "a.audiograph"), SOUNDS.replace("\"hi\"", "\"greet\""));
    let files: Vec<_> = document.script().recordings(&audio(&document)).into_iter().map(|it| it.file).collect();
    assert_eq!(files, ["vo/en/hi.wav", "vo/es/hi.wav", "vo/en/bye.wav"].map(Name::from));
    assert!(document.edit_line("greet", LineEdit::Rename("bye".into()), &[]).is_err());
}

#[test]
fn a_table_in_a_code_page_is_saved_as_unicode() {
    let (folder, _) = project();
    fs::write(folder.path().join("lines.csv"), b"key;text;es\r\nbye;Bye;Adi\xf3s, se\xf1or\r\n").unwrap();
    fs::write(folder.path().join("a.audiograph"), SOUNDS.replace("audio:", r#"encoding: "latin1", audio:"#)).unwrap();
    let mut document = Document::open(folder.path().into());
    document.edit_line("bye", LineEdit::Text("en".into(), "さようなら".into()), &[]).unwrap();
    document.save().unwrap();
    assert_eq!(on_disk(&folder, "lines.csv"), "\u{feff}key;text;es\r\nbye;さようなら;Adiós, señor\r\n");
}

#[test]
fn a_workbook_is_shown_and_never_changed() {
    let (folder, _) = project();
    let workbook = include_bytes!("../../../../compiler/tests/workbooks/lines.xlsx");
    fs::write(folder.path().join("lines.xlsx"), workbook).unwrap();
    fs::write(folder.path().join("a.audiograph"), SOUNDS.replace("lines.csv", "lines.xlsx")).unwrap();
    let mut document = Document::open(folder.path().into());
    assert_eq!(document.script().keys, ["1001", "bye"].map(Name::from));
    for edit in [LineEdit::Text("en".into(), "New".into()), LineEdit::Remove] {
        assert!(document.edit_line("1001", edit, &[]).unwrap_err().contains("is a workbook"));
    }
    assert_eq!(document.save(), Ok(0));
    assert_eq!(fs::read(folder.path().join("lines.xlsx")).unwrap(), workbook);
}

#[test]
fn a_read_only_file_stops_the_whole_save_and_the_edit_is_kept() {
    let (folder, mut document) = project();
    let (before, table) = (contents(folder.path()), folder.path().join("lines.csv"));
    let writable = fs::metadata(&table).unwrap().permissions();
    let mut read_only = writable.clone();
    read_only.set_readonly(true);
    fs::set_permissions(&table, read_only).unwrap();
    document.edit_line("hi", LineEdit::Rename("hello".into()), &audio(&document)).unwrap();
    assert!(document.save().unwrap_err().contains("lines.csv was not saved: it is read-only"));
    assert_eq!(contents(folder.path()), before);
    fs::set_permissions(&table, writable).unwrap();
    document.save().unwrap();
    assert!(on_disk(&folder, "lines.csv").contains("hello;Hello"));
}

#[test]
fn a_move_never_replaces_a_file_and_a_failed_one_changes_nothing() {
    let (folder, mut document) = project();
    let taken = [("hit.wav".into(), "Steps/Grass_1.wav".into())].into();
    assert!(document.plan_move(taken, &audio(&document)).is_err());
    assert!(document.plan_move([("hit.wav".into(), "../hit.wav".into())].into(), &[]).is_err());
    shift(&mut document, &[("hit.wav", "a/hit.wav"), ("vo/en/bye.wav", "late.wav")]);
    fs::write(folder.path().join("late.wav"), "from another program").unwrap();
    let before = contents(folder.path());
    assert!(document.save().unwrap_err().contains("another file is there"));
    assert_eq!(contents(folder.path()), before);
    fs::remove_file(folder.path().join("late.wav")).unwrap();
    document.save().unwrap();
    assert_eq!([on_disk(&folder, "a/hit.wav"), on_disk(&folder, "late.wav")], ["hit.wav", "vo/en/bye.wav"]);
}

#[test]
fn edits_made_during_a_save_stay_unsaved() {
    let (folder, mut document) = project();
    let before = contents(folder.path());
    shift(&mut document, &[("hit.wav", "thud.wav")]);
    let saving = document.begin_save();
    document.undo();
    let saved = saving.run();
    assert!(document.follow(Scan::of(folder.path())).is_empty());
    assert_eq!(document.finish_save(saved), Ok(Some(2)));
    assert!(document.is_dirty() && on_disk(&folder, "a.audiograph").contains("thud.wav"));
    document.save().unwrap();
    assert_eq!(contents(folder.path()), before);
}

#[test]
fn unsaved_moves_and_lines_are_recovered_after_a_crash() {
    let ((folder, mut document), home) = (project(), tempfile::tempdir().unwrap());
    let mut recovery = Recovery::start(home.path(), &mut document).unwrap();
    shift(&mut document, &[("hit.wav", "thud.wav")]);
    document.edit_line("bye", LineEdit::Remove, &[]).unwrap();
    recovery.note(&document);
    drop(recovery);
    let mut document = Document::open(folder.path().into());
    Recovery::start(home.path(), &mut document).unwrap();
    assert_eq!(document.save(), Ok(3));
    assert_eq!(
        [on_disk(&folder, "thud.wav"), on_disk(&folder, "lines.csv")],
        ["hit.wav", "key;text;es\r\nhi;Hello;Hola\r\n"]
    );
}

#[test]
fn random_moves_deletions_lines_and_saves_undo_to_the_original_files() {
    for seed in 0..8 {
        let ((folder, mut document), mut random) = (project(), fastrand::Rng::with_seed(seed));
        let before = contents(folder.path());
        for _ in 0..40 {
            let (files, key) = (audio(&document), random.choice(["hi", "bye", "new"]).unwrap());
            let (one, other) = (random.choice(&files).unwrap().as_str(), random.choice(&files).unwrap().as_str());
            let fresh = format!("{}/{}.wav", random.choice(["a", "steps", "a/b"]).unwrap(), random.u32(..));
            let lines = [
                LineEdit::Text(random.choice(["en", "es"]).unwrap().into(), "a; \"b\"\nc".into()),
                LineEdit::Recording("es".into(), one.into()),
                LineEdit::Remove,
                LineEdit::Add(None),
            ];
            match random.u8(..9) {
                0 | 1 => _ = shift(&mut document, &[(one, &fresh)]),
                2 if one != other => _ = shift(&mut document, &[(one, other), (other, one)]),
                3 if files.len() > 2 => document.delete(&[AssetKey::new(Kind::Clip, one)]).unwrap(),
                4 => _ = document.save().unwrap(),
                // A line that is missing, or is there already, is refused.
                _ => _ = document.edit_line(key, random.choice(lines).unwrap(), &files),
            }
            document.end_step();
        }
        document.save().unwrap();
        while document.undo_label().is_some() {
            document.undo();
        }
        document.save().unwrap();
        assert_eq!(contents(folder.path()), before, "seed {seed}");
    }
}

#[test]
fn a_folder_changes_its_letter_case_on_disk_and_only_as_a_whole() {
    let (folder, mut document) = project();
    let all = [("steps/grass_1.wav", "Steps/grass_1.wav"), ("steps/grass_2.wav", "Steps/grass_2.wav")];
    let half = document.plan_move([(all[0].0.into(), all[0].1.into())].into(), &audio(&document));
    assert!(half.err().unwrap().contains("Move \"steps/grass_2.wav\" as well"));

    let before = contents(folder.path());
    shift(&mut document, &all);
    document.save().unwrap();
    assert_eq!(audio(&document)[..2], all.map(|(_, new)| Name::from(new)));
    assert_eq!(text(&document, "a.audiograph"), SOUNDS.replace("steps/", "Steps/"));
    document.undo();
    document.save().unwrap();
    assert_eq!(contents(folder.path()), before);
}
