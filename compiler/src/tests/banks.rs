use std::collections::BTreeMap;
use std::fs;

use audiograph_schema::bank::{BankFile, Region};

use super::{Project, assert_reports};
use crate::{CACHE_FOLDER, Language};

const SOURCE: &str = r#"(
    banks: {"forest": (events: ["forest/**"]), "cave": (events: ["forest/cave/*", "forest/drip"])},
    events: {
        "click": (play: Clip("click.wav")),
        "forest/bird": (play: Layer([Clip("bird.wav"), Clip("wind.wav")])),
        "forest/cave/air": (play: Clip("wind.wav")),
        "forest/drip": (play: Clip("drip.wav")),
    },
)"#;
const CLIPS: [&str; 4] = ["click.wav", "bird.wav", "wind.wav", "drip.wav"];

fn files(project: &Project) -> BTreeMap<String, Vec<u8>> {
    let entries = fs::read_dir(project.out()).unwrap().map(Result::unwrap);
    entries.map(|entry| (entry.file_name().into_string().unwrap(), fs::read(entry.path()).unwrap())).collect()
}

fn build(project: &Project) -> usize {
    project.pack(None).write(&project.out()).unwrap()
}

#[test]
fn the_most_specific_entry_takes_an_event_and_shared_audio_is_stored_once() {
    let project = Project::new(SOURCE, &CLIPS);
    let packing = project.pack(None);
    assert_reports(&packing.diagnostics, &[]);
    packing.write(&project.out()).unwrap();
    let held = packing.banks.iter().map(|bank| {
        let path = project.out().join(bank.file_name());
        assert_eq!(bank.size, fs::metadata(&path).unwrap().len());
        let BankFile { manifest, media, .. } = BankFile::read(&Region::open(path).unwrap()).unwrap();
        assert_eq!(bank.memory, 9600 * media.len() as u64);
        format!("{} {:?} {:?}", manifest.name, manifest.content.assets.events.keys(), manifest.content.clips.keys())
    });
    let wanted = [
        r#"main ["click"] ["click.wav", "wind.wav"]"#,
        r#"cave ["forest/cave/air", "forest/drip"] ["drip.wav"]"#,
        r#"forest ["forest/bird"] ["bird.wav"]"#,
    ];
    assert_eq!(held.collect::<Vec<_>>(), wanted);
}

#[test]
fn banks_have_the_same_bytes_from_any_folder_and_any_layout() {
    let (one, other) = (Project::new(SOURCE, &CLIPS), Project::new(&SOURCE.replace('\n', " // x\r\n"), &CLIPS));
    assert_eq!((build(&one), build(&other)), (3, 3));
    assert_eq!(files(&one), files(&other));
}

#[test]
fn only_changed_or_damaged_banks_are_written_again() {
    let project = Project::new(SOURCE, &CLIPS);
    assert_eq!((build(&project), build(&project)), (3, 0));
    project.clip("drip.wav", 999);
    assert_eq!(build(&project), 1);
    let good = files(&project);
    fs::write(project.out().join("cave.bank"), "damaged").unwrap();
    assert_eq!((build(&project), files(&project)), (1, good.clone()));
    fs::remove_dir_all(project.root().join(CACHE_FOLDER)).unwrap();
    assert_eq!((build(&project), files(&project)), (3, good));
}

#[test]
fn a_damaged_cache_never_reaches_a_bank() {
    let project = Project::new(SOURCE, &CLIPS);
    let build = project.compile();
    let blob = build.blobs.get(build.content.clips["drip.wav"].media).unwrap();
    let mut bytes = blob.read().unwrap();
    bytes[100] ^= 1;
    fs::write(&blob.path, bytes).unwrap();
    assert_reports(&[project.pack(None).write(&project.out()).unwrap_err()], &["drip.wav was damaged"]);
    assert!(files(&project).is_empty());
    assert_eq!(self::build(&project), 3);
}

#[test]
fn obsolete_banks_go_and_other_files_stay() {
    let project = Project::new(SOURCE, &CLIPS);
    build(&project);
    fs::copy(project.out().join("cave.bank"), project.out().join("backup.bank")).unwrap();
    fs::write(project.out().join("other.bank"), "RIFF").unwrap();
    fs::write(project.out().join(".audiograph-staged-x"), "left by a kill").unwrap();
    project.write("main.audiograph", SOURCE.replace("\"cave\"", "\"grotto\""));
    build(&project);
    let names: Vec<_> = files(&project).into_keys().collect();
    assert_eq!(names, ["backup.bank", "forest.bank", "grotto.bank", "main.bank", "other.bank"]);
}

#[test]
fn mistakes_in_banks_are_placed() {
    let project = Project::new(SOURCE, &CLIPS);
    for (old, new, wanted) in [
        ("\"cave\"", "\"../cave\"", r#":2 "../cave": .. cannot be a file's name"#),
        ("\"cave\"", "\"Main\"", "differ only in letter case"),
        ("forest/cave/*", "forest/**", "is in both the banks"),
        ("forest/drip\"]", "forest/drop\"]", r#":2 "forest/drop": .. did you mean "forest/drip""#),
        ("forest/cave/*", "sea/*", "no event matches"),
        (
            "**\"]",
            "**\"], budget: (memory_mb: 0.009)",
            ":2 0.009: .. 9.6 kB in memory, 600 B over .. bird.wav (9.6 kB)",
        ),
        ("**\"]", "**\"], budget: (size_mb: 0.0096)", "on disk"),
    ] {
        project.write("main.audiograph", SOURCE.replacen(old, new, 1));
        assert_reports(&project.pack(None).diagnostics, &[wanted]);
    }
}

#[test]
fn a_platform_changes_rates_codecs_and_budgets() {
    let project = Project::new(SOURCE, &CLIPS);
    let mobile = r#"(sample_rate: 24000, voices: 32, imports: [(files: "c*", codec: Adpcm)], budgets: {"cave": (size_mb: 0.001)})"#;
    project.write("platforms.audiograph", format!(r#"(platforms: {{"mobile": {mobile}}})"#));
    assert_reports(&project.pack(None).diagnostics, &[]);
    assert_reports(&project.pack(Some("mobil")).diagnostics, &["did you mean `mobile`"]);
    let packing = project.pack(Some("mobile"));
    assert_reports(&packing.diagnostics, &[r#"platforms.audiograph:1 0.001: the bank "cave""#]);
    let main = &packing.banks[0];
    assert_eq!((main.manifest.sample_rate, main.manifest.content.clips["click.wav"].frames), (24_000, 2400));
    assert_eq!(main.manifest.content.assets.project.as_ref().unwrap().voices, 32);
    assert_eq!(main.parts.iter().map(|part| part.format()).collect::<Vec<_>>(), ["Adpcm", "Pcm16"]);
}

#[test]
fn unused_and_duplicate_audio_and_idle_rules_are_warnings() {
    let project = Project::new(SOURCE, &["click.wav", "bird.wav", "wind.wav", "spare.wav", "takes/1.wav"]);
    project.clip("drip.wav", 200);
    project.write("more.audiograph", r#"(project: (ignore: ["takes/**"]), imports: [(files: "*.ogg", stream: true)])"#);
    let packing = project.pack(None);
    let wanted = [
        r#":7 "drip.wav": duplicate audio: "bird.wav""#,
        r#"no file matches "*.ogg""#,
        r#"spare.wav:1 : unused audio: "spare.wav" ("#,
    ];
    assert_reports(&packing.diagnostics, &wanted);
    assert!(packing.ok);
    assert_eq!(packing.banks.iter().map(|bank| bank.parts.len()).collect::<Vec<_>>(), [3, 0, 0]);
}

#[test]
fn constants_take_any_name_as_text_and_refuse_to_collide() {
    let constants = |names: [&str; 2], language| {
        let events = names.map(|name| format!("{name:?}: (play: Input),")).concat();
        let project = Project::new(&format!("(events: {{{events}}})"), &[]);
        let mut session = project.open();
        let build = session.compile();
        session.constants(&build.content.assets, language)
    };
    let rust = constants(["3d/hit", "é\"); }"], Language::Rust).unwrap();
    assert!(rust.contains(r#"pub const _3D_HIT: EventId = EventId::new("3d/hit");"#), "{rust}");
    assert!(rust.contains(r#"pub const U00E9: EventId = EventId::new("é\"); }");"#), "{rust}");
    // The published FNV-1a hash of "foobar".
    let c = constants(["foobar", "b"], Language::C).unwrap();
    assert!(c.contains("#define AUDIO_EVENT_FOOBAR UINT64_C(0x85944171f73967e8)"), "{c}");
    assert_reports(&constants(["a/b", "a_b"], Language::C).unwrap_err(), &["both be the constant A_B"]);
    for (language, lines) in [
        (Language::GdScript, [r#"const PI_: StringName = &"pi""#, r#"const U00E9: StringName = &"\u00e9\"); }""#]),
        (Language::TypeScript, [r#"  PI: "pi","#, r#"  U00E9: "\u00e9\"); }","#]),
        (Language::CSharp, [r#"EventId Pi = "pi";"#, r#"EventId U00e9 = "\u00e9\"); }";"#]),
    ] {
        let text = constants(["pi", "é\"); }"], language).unwrap();
        assert!(lines.iter().all(|line| text.contains(line)), "{text}");
    }
    let csharp = constants(["events", "step_1/12"], Language::CSharp).unwrap();
    assert!(csharp.contains("EventId Events_ =") && csharp.contains("EventId Step1_12 ="), "{csharp}");
    assert_reports(&constants(["a1", "a_1"], Language::CSharp).unwrap_err(), &["both be the constant A1"]);
}

#[test]
fn a_build_script_writes_banks_and_constants_and_nothing_into_the_project() {
    let project = Project::new(SOURCE, &CLIPS);
    assert_reports(&crate::build_script::build(&project.root(), &project.out()).unwrap(), &[]);
    assert!(project.out().join("banks/cave.bank").is_file());
    assert!(fs::read_to_string(project.out().join("audiograph.rs")).unwrap().contains("const FOREST_CAVE_AIR:"));
    assert_eq!(fs::read_dir(project.root()).unwrap().count(), CLIPS.len() + 1);
}
