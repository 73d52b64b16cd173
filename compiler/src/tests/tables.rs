//! Line tables as other programs and their users write them.

use audiograph_schema::Script;

use super::dialogue::{script, with_table};
use super::{Project, assert_reports};
use crate::Source;
use crate::edit::{CellEdit, Role, Sheet};

/// A source with one table. Its first locale is the others' fallback.
fn source(locales: &[&str], table: &str) -> String {
    let fallback = |at| if at == 0 { String::new() } else { format!("fallback: {:?}, ", locales[0]) };
    let locales = locales.iter().enumerate().map(|(at, name)| format!("{name:?}: ({}partial: true),", fallback(at)));
    format!(r#"(locales: {{{}}}, dialogue: {{"t": ({table})}})"#, String::from_iter(locales))
}

/// The text of the line `hi` in each locale.
fn texts(locales: &[&str], settings: &str, table: &str) -> String {
    let content = with_table(&source(locales, &format!(r#"file: "lines.csv", {settings}"#)), table, &[]).content();
    let (script, names) = (Script::new(&content), if locales.is_empty() { &[""] } else { locales });
    Vec::from_iter(names.iter().map(|name| script.state("hi", &(*name).into()).text)).join("|")
}

#[test]
fn the_tables_of_godot_and_unity_need_no_settings() {
    for table in [
        "keys,en,pt_BR,id\nhi,Hello,Oi,Halo\n",
        ";en;_notes;pt_BR;id;\r\nhi;Hello;warm;Oi;Halo;\r\n",
        "Key,Id,Shared Comments,English(en),English(en) Comments,Portuguese (Brazil)(pt-BR),Indonesian(id)\n\
         hi,123,,Hello,warm,Oi,Halo\n",
        "Key,Notes (en),English (en),Portuguese (pt-BR),Indonesian (id)\nhi,warm,Hello,Oi,Halo\n",
    ] {
        assert_eq!(texts(&["en", "pt-BR", "id"], "", table), "Hello|Oi|Halo", "{table}");
        assert_eq!(texts(&[], "", table), "Hello", "{table}");
    }
    assert_eq!(texts(&["en"], "", "key,text,Reviewer (en)\nhi,Hello,Ann\n"), "Hello");
}

#[test]
fn columns_can_name_a_locales_own() {
    let columns = r#"columns: {"en": "English", "es": "Castellano", "file es": "Toma"}"#;
    let table = "key,English,Castellano,Toma\nhi,Hello,Hola,a.wav\n";
    let project = with_table(&source(&["en", "es"], &format!(r#"file: "lines.csv", {columns}"#)), table, &["a.wav"]);
    assert_eq!(script(&project.content(), "es"), ["hi||Hola|ready"]);
    assert_eq!(script(&project.content(), "en"), ["hi||Hello|no audio"]);
    project.write("lines.csv", table.replace("Toma", "Take"));
    assert_reports(&project.compile().diagnostics, &["no column is headed `Toma`"]);
}

#[test]
fn a_column_of_numbers_is_neither_norwegian_nor_indonesian() {
    for heading in ["No.", "No", "NO", "Line No", "Line No.", "File No", "ID", "Line ID", "Text ID"] {
        let table = format!("{heading},Key,Text\n1,hi,Hello\n2,bye,Bye\n");
        assert_eq!(texts(&["en", "no", "id"], "", &table), "Hello|Hello|Hello", "{heading}");
    }
    assert_eq!(texts(&["en", "id"], "", "Line ID,Text\nhi,Hello\n"), "Hello|Hello");
    assert_eq!(texts(&["en", "no", "id"], "", "No.,Key,EN,NO,ID\n1,hi,Hello,Hei,Halo\n"), "Hello|Hei|Halo");
}

#[test]
fn yarn_spinners_tables_give_their_language_and_find_their_recordings() {
    let row = |language: &str, text: &str| {
        format!(
            "language,id,text,file,node,lineNumber,lock,comment\n{language},line:hi,{text},Intro.yarn,Start,3,0a,\n"
        )
    };
    let source = r#"(locales: {"en": (), "de": (fallback: "en")}, dialogue: {
        "en": (file: "lines.csv", audio: "{locale}/{key}"), "de": (file: "de.csv", audio: "{locale}/{key}")})"#;
    let project = with_table(source, row("en", "Hello"), &["en/hi.wav", "de/hi.wav"]);
    project.write("de.csv", row("de", "Hallo"));
    project.write("Intro.yarn", "title: Start");
    let content = project.content();
    assert_eq!([script(&content, "en"), script(&content, "de")], [["line:hi||Hello|ready"], ["line:hi||Hallo|ready"]]);

    let sheet = Sheet::new(row("en", "Hello").into(), &content.assets.dialogue["en"], &content.assets).unwrap();
    let text = sheet.set(&[CellEdit { row: 0, locale: "en".into(), role: Role::File, value: "b.wav".into() }]);
    let sheet = Sheet::new(text.as_str().into(), &content.assets.dialogue["en"], &content.assets).unwrap();
    assert!(text.contains("Intro.yarn") && sheet.cell(0, "en", Role::File) == "b.wav", "{text}");
}

#[test]
fn a_row_with_only_a_key_is_a_line_if_it_is_recorded() {
    for audio in ["vo/{key}.wav", "vo/{key}", "../vo/{key}"] {
        let clips = ["grunt", "hi"].map(|key| audio.replace(".wav", "").replace("{key}", key) + ".wav");
        let source = source(&[], &format!(r#"file: "lines.csv", audio: "{audio}""#));
        let table = "key,speaker,text\nScene 2,,\nGrunt\ngrunt,,\nhi\nhi,Al,Hello\n";
        let content = with_table(&source, table, &clips.each_ref().map(String::as_str)).content();
        assert_eq!(script(&content, ""), ["grunt|||no text", "hi|Al|Hello|ready"]);
    }
}

#[test]
fn quotes_are_read_as_they_were_meant_or_reported() {
    for (cell, wanted) in [
        (r#""Who is ""he""?""#, r#"Who is "he"?"#),
        (r#"Who is "he"?"#, r#"Who is "he"?"#),
        (r#""Run," he said"#, r#""Run," he said"#),
        (r#""Run" or "hide""#, r#""Run" or "hide""#),
        (r#"  "a, b"  "#, "a, b"),
        (r#"A 5" nail"#, r#"A 5" nail"#),
    ] {
        for ending in ["", "\r\n", "\nbye,Next"] {
            assert_eq!(texts(&[], "", &format!("key,text\nhi,{cell}{ending}")), wanted);
        }
    }
    let source = source(&[], r#"file: "lines.csv""#);
    for cell in [
        r#""Who is \"he\"?""#,
        r#""Who is "he"?""#,
        r#""A 5" nail""#,
        r#""So \"a, b\"""#,
        r#""Open"#,
        r#"""Hi" there""#,
    ] {
        let found = with_table(&source, format!("key,text\n\nhi,{cell}\nbye,\"Next\"\n"), &[]).compile().diagnostics;
        assert_reports(&found, &["row 3, column B: .. double each quote"]);
    }
    let found = with_table(&source, "key,text\n# Cut,\"Open\nhi,Hello\n", &[]).compile().diagnostics;
    assert_reports(&found, &["row 2, column B: this quote is not closed"]);
}

/// `tests/workbooks/make.py` says what they hold.
const WORKBOOKS: [(&str, &[u8]); 2] = [
    ("lines.xlsx", include_bytes!("../../tests/workbooks/lines.xlsx")),
    ("lines.ods", include_bytes!("../../tests/workbooks/lines.ods")),
];

#[test]
fn a_workbook_gives_the_lines_of_every_sheet_that_has_any() {
    for (file, bytes) in WORKBOOKS {
        let source = source(&[], &format!("file: {file:?}"));
        let project = Project::new(&source, &[]);
        project.write(file, bytes);
        let wanted = ["1001|Zoë|Two\nlines, \"one\" cell|no audio", "bye|Al|0.3|no audio"];
        assert_eq!(script(&project.content(), ""), wanted, "{file}");

        let (text, assets) = (Sheet::read(&project.root().join(file), None).unwrap().text, Source::new(source));
        let sheet = Sheet::new(text.into(), &assets.assets().dialogue["t"], assets.assets()).unwrap();
        assert_eq!(Vec::from_iter(sheet.keys()), ["1001", "bye"]);
        assert_eq!(sheet.cell(1, "", Role::Speaker), "Al");
    }
}

#[test]
fn a_small_workbook_that_repeats_a_cell_a_hundred_million_times_is_refused() {
    use std::io::Write;

    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    archive.start_file("content.xml", zip::write::SimpleFileOptions::default()).unwrap();
    let sheet = r#"<table:table><table:table-row table:number-rows-repeated="97000">
        <table:table-cell table:number-columns-repeated="1024" office:value="1"/></table:table-row></table:table>"#;
    archive.write_all(sheet.as_bytes()).unwrap();
    let project = Project::new(&source(&[], r#"file: "lines.ods""#), &[]);
    project.write("lines.ods", archive.finish().unwrap().into_inner());
    assert_reports(&project.compile().diagnostics, &["its cells would take more than 1 GiB"]);
}

#[test]
fn a_workbooks_mistakes_name_their_sheet_and_cell() {
    for (file, bytes) in WORKBOOKS {
        let project = Project::new(&source(&[], &format!(r#"file: {file:?}, columns: {{"speaker": "Due"}}"#)), &[]);
        project.write(file, bytes);
        assert_reports(&project.compile().diagnostics, &[r#"sheet "One", row 4, column E: this cell is a date"#]);
        project.write(file, &bytes[..bytes.len() / 2]);
        assert_reports(&project.compile().diagnostics, &["main.audiograph:1 .. cannot be read as a workbook"]);
    }
}
