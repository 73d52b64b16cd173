use std::fs;

use unicode_normalization::UnicodeNormalization;

use super::{Project, assert_reports};

#[test]
fn the_banks_are_the_same_however_names_encode_their_accents() {
    let source = r#"(events: {
        "all": (play: Sequence([Clips("é/*"), Clips("../ü/*.wav")])),
        "one": (play: Clip("é/épée.wav")),
        "each/*": (play: Clip("é/*.wav")),
    }, dialogue: {"t": (file: "répliques.csv", audio: "vo/{key}")})"#;
    let banks = |in_source: fn(&str) -> String, on_disk: fn(&str) -> String| {
        let clips = ["é/épée.wav", "é/fin.wav", "../ü/à.wav", "../ü/b.wav", "vo/été.wav"].map(on_disk);
        let project = Project::new(&in_source(source), &clips.each_ref().map(String::as_str));
        project.write(&on_disk("répliques.csv"), "key,text\nété,Summer\n");
        // Sources merge in order of name too, and the later rule wins.
        project.write(&on_disk("é.audiograph"), r#"(imports: [(files: "**", codec: Pcm16)])"#);
        project.write("f.audiograph", r#"(imports: [(files: "**", codec: Adpcm)])"#);
        let packing = project.pack(None);
        assert_reports(&packing.diagnostics, &[]);
        packing.bytes(&packing.banks[0]).unwrap()
    };
    let same: fn(&str) -> String = str::to_owned;
    let decomposed: fn(&str) -> String = |text| text.nfd().collect();
    let wanted = banks(same, same);
    assert!(banks(same, decomposed) == wanted && banks(decomposed, same) == wanted);
    assert!(banks(same, |name| name.replace("pé", "pe\u{301}")) == wanted);
}

#[cfg(target_os = "linux")]
#[test]
fn two_files_that_a_mac_takes_for_one_are_refused() {
    let project = Project::new(r#"(events: {"e": (play: Random(of: [Clips("*")]))})"#, &["é.wav", "e\u{301}.wav"]);
    assert_reports(&project.compile().diagnostics, &["two files are called .. rename one"]);
}

#[test]
fn a_pattern_names_the_audio_that_it_cannot_import() {
    let project = Project::new("", &["m/a.wav"]);
    ["m/song.xm", "m/b.WMA", "m/a.wav.reapeaks", "m/notes.txt"].iter().for_each(|path| project.write(path, "x"));
    let both = r#""m/*": this pattern passes over audio that it cannot import: "m/b.WMA", "m/song.xm" ("#;
    for (source, wanted) in [
        (r#"events: {"e/*": (play: Clip("m/*"))}"#, &[both][..]),
        (r#"events: {"e": (play: Random(of: [Clips("m/*")]))}"#, &[both]),
        (r#"events: {"e/*": (play: Clip("m/s*"))}"#, &[r#"no audio file matches .. "m/song.xm""#]),
        (r#"events: {"e/*": (play: Clip("m/*"))}, project: (ignore: ["**.xm", "m/b*"])"#, &[]),
    ] {
        project.write("main.audiograph", format!("({source})"));
        assert_reports(&project.compile().diagnostics, wanted);
    }
}

#[test]
fn a_read_only_bank_is_neither_replaced_nor_removed_and_the_others_stay_as_they_were() {
    let source = |bank: &str, db: i32| {
        let events = format!(r#""a": (play: Input, volume_db: {db}), "b": (play: Input, volume_db: {db})"#);
        format!(r#"(events: {{{events}}}, banks: {{"{bank}": (events: ["a"])}})"#)
    };
    let project = Project::new(&source("cave", 0), &[]);
    project.pack(None).write(&project.out()).unwrap();
    let cave = project.out().join("cave.bank");
    let mut permissions = fs::metadata(&cave).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&cave, permissions).unwrap();
    let read = || ["main.bank", "cave.bank"].map(|name| fs::read(project.out().join(name)).unwrap());
    let before = read();
    for bank in ["cave", "mine"] {
        project.write("main.audiograph", source(bank, -6));
        assert_reports(&[project.pack(None).write(&project.out()).unwrap_err()], &["cave.bank: it is read-only"]);
        assert!(read() == before);
    }
}
