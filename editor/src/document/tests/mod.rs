mod files;

use std::fs;

use audiograph_compiler::Source;
use audiograph_schema::describe::Shape;
use tempfile::TempDir;

use super::*;
use crate::model::{Edit, Part, nodes};

const MIX: &str = r#"// The mix.
(
    buses: {
        "music": (volume_db: -6), // Under the talk.
        "sfx": (),
        // A big room.
        "cave": (effects: [LowPass(cutoff_hz: 8000), Reverb(decay_s: 2.50)]),
    },
    ducks: {"talk": (trigger: "sfx", targets: ["music"])},
    attenuations: {"near": (max_m: 40)},
    imports: [(files: "a/*.wav", mono: true)],
)
"#;
const EVENTS: &str = "(\r\n\tparameters: {\"surface\": Label(of: [\"grass\", \"wood\"]), \"rpm\": Number(max: 8000)},\r\n\tevents: {\r\n\t\t// Schritte über Gras\r\n\t\t\"step\": (play: Random(of: [Clip(\"a.wav\"), Clip(\"b.wav\")]), bus: \"sfx\", sends: {\"cave\": -6}, volume_db: -3),\r\n\t\t\"soft\": (like: \"step\"),\r\n\t},\r\n\timports: [(files: \"b/*.wav\")]\r\n)";

fn open() -> (TempDir, Document) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("mix.audiograph"), MIX).unwrap();
    fs::write(folder.path().join("sounds.audiograph"), EVENTS).unwrap();
    let document = Document::open(folder.path().into());
    (folder, document)
}

impl Document {
    fn edit(&mut self, edits: &[Edit]) -> Outcome {
        self.edit_as(&edits.first().map(Edit::label).unwrap_or_default(), edits)
    }

    fn save(&mut self) -> Outcome<usize> {
        let saved = self.begin_save().run();
        self.finish_save(saved)?.map_or_else(|| self.save(), Ok)
    }

    fn rename_one(&mut self, key: &AssetKey, name: &Name) -> Outcome {
        self.rename(key.kind, &[(key.name.clone(), name.clone())].into())
    }
}

fn on_disk(folder: &TempDir, file: &str) -> String {
    fs::read_to_string(folder.path().join(file)).unwrap()
}

fn path(kind: Kind, name: &str) -> Path {
    Subject::asset(kind, name).path()
}

fn set_music(document: &mut Document, db: f64) {
    document.edit(&[Edit::number(path(Kind::Bus, "music").field("volume_db"), db)]).unwrap();
}

fn mix(document: &Document) -> &str {
    document.text("mix.audiograph").unwrap()
}

fn change_outside(folder: &TempDir, document: &mut Document, text: &str) {
    fs::write(folder.path().join("mix.audiograph"), text).unwrap();
    document.follow(Scan::of(folder.path()));
}

#[test]
fn saving_changes_one_number_in_one_file() {
    let (folder, mut document) = open();
    let date = || fs::metadata(folder.path().join("sounds.audiograph")).unwrap().modified().unwrap();
    let before = date();
    assert_eq!(document.save(), Ok(0));
    set_music(&mut document, -9.5);
    assert_eq!(document.save(), Ok(1));
    assert_eq!(on_disk(&folder, "mix.audiograph"), MIX.replace("-6", "-9.5"));
    assert_eq!(date(), before);
}

#[test]
fn a_file_is_saved_in_the_encoding_that_it_had() {
    let (folder, _) = open();
    let wide = |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    fs::write(folder.path().join("mix.audiograph"), wide(MIX)).unwrap();
    let mut document = Document::open(folder.path().into());
    set_music(&mut document, -9.0);
    document.save().unwrap();
    assert_eq!(fs::read(folder.path().join("mix.audiograph")).unwrap(), wide(&MIX.replace("-6", "-9")));
}

#[test]
fn a_drag_is_one_step() {
    let (_folder, mut document) = open();
    [-7.0, -10.5, -12.0].into_iter().for_each(|db| set_music(&mut document, db));
    document.end_step();
    set_music(&mut document, -1.0);
    document.undo();
    assert_eq!(mix(&document), MIX.replace("-6", "-12"));
    document.undo();
    assert!(mix(&document) == MIX && !document.is_dirty() && document.undo_label().is_none());
    document.redo();
    assert_eq!(mix(&document), MIX.replace("-6", "-12"));
}

#[test]
fn an_event_that_is_built_up_node_by_node_does_not_become_one_long_line() {
    let (_folder, mut document) = open();
    let list = path(Kind::Event, "step").field("play").field("of");
    for take in 0..12 {
        document.edit(&[Edit::Insert(list.index(0), nodes::clip(&format!("audio/steps/gravel_{take}.wav")))]).unwrap();
    }
    let text = document.text("sounds.audiograph").unwrap();
    assert!(text.lines().all(|line| line.len() <= 120) && text.contains("// Schritte"), "{text}");
    assert_eq!(document.assets().events["step"].play.as_ref().unwrap().size().0, 15);
}

#[test]
fn muting_and_unmuting_leaves_no_trace() {
    let (_folder, mut document) = open();
    for mute in [true, false] {
        document.edit(&[Edit::Set(path(Kind::Bus, "music").field("mute"), Value::Bool(mute))]).unwrap();
        assert_eq!(document.is_dirty(), mute, "{}", mix(&document));
    }
}

#[test]
fn an_event_shows_what_it_inherits_and_can_override_it_with_a_default() {
    let (_folder, mut document) = open();
    let soft = Subject::asset(Kind::Event, "soft");
    let volume = |document: &Document| document.value(&soft).unwrap().child(&Step::Field("volume_db")).cloned();
    assert_eq!(volume(&document), Some(Value::Number(-3.0)));
    let second = soft.path().field("play").field("of").index(1);
    document.edit(&[Edit::number(soft.path().field("volume_db"), 0.0), Edit::Remove(second)]).unwrap();
    assert_eq!(volume(&document), Some(Value::Number(0.0)));
    let sizes = ["step", "soft"].map(|name| document.assets().events[name].play.as_ref().unwrap().size().0);
    assert_eq!(sizes, [3, 2]);
}

#[test]
fn edits_that_fail_part_way_change_nothing() {
    let (_folder, mut document) = open();
    let edits = [
        Edit::number(path(Kind::Bus, "music").field("volume_db"), -1.0),
        Edit::Remove(path(Kind::Bus, "cave").field("effects").index(7)),
    ];
    assert!(document.edit(&edits).is_err());
    assert!(mix(&document) == MIX && document.bus("music").volume_db == -6.0 && document.undo_label().is_none());
}

#[test]
fn a_rename_reaches_every_file_and_is_one_step() {
    let (folder, mut document) = open();
    let scene = r#"(duration_s: 1, steps: [(0.0, Post(event: "step"))])"#;
    fs::create_dir(folder.path().join("scenes")).unwrap();
    fs::write(folder.path().join("scenes/walk.ron"), scene).unwrap();
    document.follow(Scan::of(folder.path()));
    document.rename_one(&AssetKey::new(Kind::Event, "step"), &"stride".into()).unwrap();
    assert_eq!(**document.text("scenes/walk.ron").unwrap(), scene.replace("\"step\"", "\"stride\""));
    assert_eq!(document.assets().events["soft"].like.as_deref(), Some("stride"));
    document.undo();

    let key = AssetKey::new(Kind::Bus, "sfx");
    assert_eq!(document.uses(std::slice::from_ref(&key), &[]).len(), 2);
    document.rename_one(&key, &"効果音".into()).unwrap();
    assert_eq!(mix(&document), MIX.replace("sfx", "効果音"));
    assert_eq!(**document.text("sounds.audiograph").unwrap(), EVENTS.replace("sfx", "効果音"));
    document.undo();
    assert!(!document.is_dirty());
    assert!(document.rename_one(&key, &"music".into()).is_err());
}

#[test]
fn a_change_on_disk_is_merged_with_unsaved_edits() {
    let (folder, mut document) = open();
    set_music(&mut document, -9.0);
    change_outside(&folder, &mut document, &MIX.replace("8000", "4000"));
    assert_eq!(mix(&document), MIX.replace("-6", "-9").replace("8000", "4000"));
    assert!(document.conflict().is_none());
}

#[test]
fn saving_never_overwrites_a_change_that_the_watcher_has_not_reported() {
    let (folder, mut document) = open();
    set_music(&mut document, -9.0);
    fs::write(folder.path().join("mix.audiograph"), MIX.replace("-6", "-20")).unwrap();
    assert!(document.save().unwrap_err().contains("changed on disk"));
    assert_eq!(on_disk(&folder, "mix.audiograph"), MIX.replace("-6", "-20"));

    document.resolve(&"mix.audiograph".into(), Keep::Theirs);
    assert_eq!(document.bus("music").volume_db, -20.0);
    document.undo();
    assert_eq!(document.save(), Ok(1));
    assert_eq!(on_disk(&folder, "mix.audiograph"), MIX.replace("-6", "-9"));
}

#[test]
fn a_file_deleted_under_unsaved_edits_is_asked_about() {
    let (folder, mut document) = open();
    set_music(&mut document, -9.0);
    fs::remove_file(folder.path().join("mix.audiograph")).unwrap();
    document.follow(Scan::of(folder.path()));
    assert!(document.conflict().is_some());
    document.resolve(&"mix.audiograph".into(), Keep::Mine);
    document.save().unwrap();
    assert_eq!(on_disk(&folder, "mix.audiograph"), MIX.replace("-6", "-9"));
}

#[test]
fn a_scan_from_before_a_save_does_not_revert_it() {
    let (folder, mut document) = open();
    let stale = Scan::of(folder.path());
    set_music(&mut document, -9.0);
    document.save().unwrap();
    document.follow(stale);
    assert_eq!(document.bus("music").volume_db, -9.0);
}

#[test]
fn a_save_that_fails_keeps_the_edits() {
    let (folder, mut document) = open();
    document.move_to_file(&AssetKey::new(Kind::Bus, "cave"), "rooms/cave").unwrap();
    fs::write(folder.path().join("rooms"), "in the way").unwrap();
    assert!(document.save().unwrap_err().starts_with("rooms/cave.audiograph was not saved"));
    assert!(document.text("rooms/cave.audiograph").unwrap().contains("A big room"));
    assert!(on_disk(&folder, "mix.audiograph").contains("Reverb"), "the asset must stay in one file on disk");
    assert!(document.move_to_file(&AssetKey::new(Kind::Bus, "sfx"), "../outside").is_err());
}

#[test]
fn unsaved_work_is_recovered_after_a_crash_but_not_from_a_window_that_lives() {
    let ((folder, mut document), home) = (open(), tempfile::tempdir().unwrap());
    let reopen = || {
        let mut document = Document::open(folder.path().into());
        (Recovery::start(home.path(), &mut document).unwrap(), document)
    };
    let mut recovery = Recovery::start(home.path(), &mut document).unwrap();
    set_music(&mut document, -9.0);
    recovery.note(&document);
    assert!(!reopen().1.is_dirty());
    drop(recovery);

    fs::write(folder.path().join("mix.audiograph"), MIX.replace("8000", "4000")).unwrap();
    let (recovery, recovered) = reopen();
    assert_eq!(mix(&recovered), MIX.replace("-6", "-9").replace("8000", "4000"));
    recovery.discard();
    assert!(!reopen().1.is_dirty());
}

/// An edit such as the inspector could make to `part`.
fn random_edit(random: &mut fastrand::Rng, path: &Path, part: Part<'_>, assets: &Assets) -> Option<Edit> {
    let count = part.children().len();
    let fresh = |shape| starter::value(shape, part.field, assets);
    Some(match (part.shape, part.value) {
        (shape, Value::Unset) => Edit::Set(path.clone(), fresh(shape)),
        _ if part.optional && random.u8(..4) == 0 => Edit::Set(path.clone(), Value::Unset),
        (Shape::Bool, _) => Edit::Set(path.clone(), Value::Bool(random.bool())),
        (Shape::Integer, _) => Edit::number(path.clone(), random.u8(..100).into()),
        (Shape::Number | Shape::Range, _) => Edit::number(path.clone(), f64::from(random.i16(-200..200)) / 10.0),
        (Shape::Text | Shape::Ref(_), _) => {
            Edit::text(path.clone(), random.choice(["sfx", "a \"b\" \\ //", "é\n雨", ""])?)
        }
        (Shape::List(_), _) if count > 1 && random.bool() => {
            Edit::Move(path.index(random.usize(..count)), random.usize(..count))
        }
        (Shape::List(item), _) if count == 0 || random.bool() => {
            Edit::Insert(path.index(random.usize(..=count)), fresh(item()))
        }
        (Shape::Map(_, item), _) if count == 0 || random.bool() => {
            Edit::Set(path.key(format!("key {}", random.u8(..4))), fresh(item()))
        }
        (Shape::List(_) | Shape::Map(..), _) => Edit::Remove(path.then(random.choice(part.children())?.0)),
        (Shape::Choice(choice), _) => {
            let convert = if part.is_node() { nodes::converted } else { starter::converted };
            Edit::Set(path.clone(), convert(part, random.choice(choice.variants)?.name, assets))
        }
        _ => return None,
    })
}

fn random_change(random: &mut fastrand::Rng, document: &mut Document) {
    let keys: Vec<_> = document.assets().iter().map(|(key, _)| key).filter(|key| key.name.as_str() != MASTER).collect();
    let (key, name) = (random.choice(keys).unwrap(), format!("new {}", random.u32(..)));
    let subject = match random.u8(..24) {
        0 => return document.rename_one(&key, &name.into()).unwrap(),
        1 => return drop(document.duplicate(&key).unwrap()),
        2 => return document.move_to_file(&key, random.choice(["mix", "sounds", "more/new"]).unwrap()).unwrap(),
        3 if document.assets().iter().count() > 8 => {
            return document.edit(&[Edit::Remove(check::path_of(&key))]).unwrap();
        }
        4 | 5 => {
            let kind = *random.choice(Kind::SECTIONS).unwrap();
            return document.create(&AssetKey::new(kind, name), starter::asset(kind, document.assets())).unwrap();
        }
        6 => random.choice([Subject::Project, Subject::asset(Kind::Bus, MASTER)]).unwrap(),
        7 | 8 => Subject::Imports,
        _ => Subject::Asset(key),
    };
    let (mut expected, mut edits) = (document.value(&subject).unwrap(), Vec::new());
    Part::new(&expected, subject.shape(), None).walk(&subject.path(), &mut |path, part| {
        // A new `like` changes what every other field shows.
        edits.extend(
            random_edit(random, path, part, document.assets()).filter(|_| path.0.last() != Some(&Step::Field("like"))),
        );
    });
    let Some(edit) = random.choice(edits) else { return };
    edit.apply(&mut expected, subject.path().0.len()).unwrap();
    document.edit(std::slice::from_ref(&edit)).unwrap_or_else(|error| panic!("{edit:?}: {error}"));
    assert_eq!(document.value(&subject).unwrap().to_string(), expected.to_string(), "{edit:?}");
}

#[test]
fn random_edits_always_parse_to_what_is_shown_and_undo_to_the_original_bytes() {
    for seed in 0..12 {
        let ((folder, mut document), mut random) = (open(), fastrand::Rng::with_seed(seed));
        for _ in 0..120 {
            random_change(&mut random, &mut document);
            document.end_step();
            let mut parsed = Assets::default();
            for text in document.texts(false).into_values() {
                let source = Source::new(text);
                assert!(source.text().is_empty() || source.is_well_formed(), "seed {seed}: {}", source.text());
                parsed.extend(source.assets());
                parsed.imports.extend(source.assets().imports.iter().cloned());
            }
            assert!(parsed == *document.assets(), "seed {seed}");
        }
        document.save().unwrap();
        let edited = document.texts(false);
        while document.undo_label().is_some() {
            document.undo();
        }
        document.save().unwrap();
        assert_eq!([on_disk(&folder, "mix.audiograph"), on_disk(&folder, "sounds.audiograph")], [MIX, EVENTS]);
        assert_eq!(audiograph_compiler::source_files(folder.path()).len(), 2);
        while document.redo_label().is_some() {
            document.redo();
        }
        assert_eq!(document.texts(false), edited);
    }
}
