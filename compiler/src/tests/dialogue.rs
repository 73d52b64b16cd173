use audiograph_schema::{Script, mouth_at};

use super::*;

const ONE_TABLE: &str = r#"(dialogue: {"story": (file: "lines.csv")})"#;
const TWO_LOCALES: &str = r#"(
    locales: {"en": (), "es": (fallback: "en")},
    dialogue: {"story": (file: "lines.csv", audio: "vo/{locale}/{key}")},
)"#;

pub(super) fn with_table(source: &str, table: impl AsRef<[u8]>, clips: &[&str]) -> Project {
    let project = Project::new(source, clips);
    project.write("lines.csv", table);
    project
}

/// Each line as `key|speaker|text|state`.
pub(super) fn script(content: &Content, locale: &str) -> Vec<String> {
    let (script, locale) = (Script::new(content), locale.into());
    let line = |key| {
        let state = script.state(key, &locale);
        format!("{key}|{}|{}|{}", state.speaker, state.text, state.summary(&locale))
    };
    script.keys().into_iter().map(line).collect()
}

fn problems(source: &str, table: impl AsRef<[u8]>) -> Vec<String> {
    lines(&with_table(source, table, &["vo/a.wav"]).compile().diagnostics)
}

#[test]
fn a_table_reads_the_same_however_a_spreadsheet_saved_it() {
    let plain = "key,speaker,text\nhi,Zoë,\"Well, \"\"hi\"\";\nthere\"\nno,Al,No\n";
    let utf16 = |bytes: fn(u16) -> [u8; 2], text: &str| text.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
    let forms: Vec<Vec<u8>> = vec![
        plain.into(),
        plain.replace("Well", "We\0ll").into(),
        format!("\u{feff}{}", plain.replace('\n', "\r\n")).into(),
        plain.replace('\n', "\r").replace('ë', "e\u{308}").into(),
        utf16(u16::to_le_bytes, &format!("\u{feff}{plain}")),
        utf16(u16::to_be_bytes, &format!("\u{feff}{plain}")),
        "sep=;\nAct one, draft 3;;\n;;\nLine ID ;Character;Subtitle;\nhi; Zoë ;\"Well, \"\"hi\"\";\nthere\";\n;;\nScene 2;;\nno;Al;No".into(),
        "Notes\tTEXT\tKey\tWho\nloud\t \"Well, \"\"hi\"\";\nthere\" \thi\tZoë\n\n\tNo\tno\tAl\nNotes\tTEXT\tKey\tWho\n".into(),
    ];
    for (index, form) in forms.into_iter().enumerate() {
        let content = with_table(ONE_TABLE, form, &[]).content();
        assert_eq!(script(&content, ""), ["hi|Zoë|Well, \"hi\";\nthere|no audio", "no|Al|No|no audio"], "form {index}");
    }
}

#[test]
fn a_code_page_is_stated_and_never_guessed() {
    let stated = r#"(dialogue: {"a": (file: "lines.csv", encoding: "cp1251")})"#;
    let text = "key;text\r\nhi;Привет, путник.\r\n";
    let table = encoding_rs::WINDOWS_1251.encode(text).0;
    let wanted = r#"lines.csv:2 .. row 2, column B: this is not valid UTF-8 .. `encoding: "windows-1252"`"#;
    assert_reports(&with_table(ONE_TABLE, &table, &[]).compile().diagnostics, &[wanted]);
    // A byte-order mark overrules what is stated.
    for table in [table.to_vec(), format!("\u{feff}{text}").into()] {
        assert_eq!(script(&with_table(stated, table, &[]).content(), ""), ["hi||Привет, путник.|no audio"]);
    }
    let commented = with_table(ONE_TABLE, b"key,text\n# caf\xE9\nhi,Hello\n", &[]).content();
    assert_eq!(script(&commented, ""), ["hi||Hello|no audio"]);
}

#[test]
fn a_mistake_names_its_row_and_column() {
    let table = "Title\nkey,text,file\na,\"two\nlines\",vo/a.wav\n,lost,\nb,Well, hi,vo/a.wav\na,again,vo/a.wav\nc,x,VO/a.wav\nd,\"open,\n";
    let wanted = [
        "lines.csv:5 : row 4, column A: this line has no key",
        "lines.csv:6 vo/a.wav: row 5, column D: the row has 4 cells, and the headings have 3",
        "lines.csv:7 a: row 6, column A: the key \"a\" is used twice",
        "lines.csv:8 VO/a.wav: row 7, column C: \"VO/a.wav\" differs in letter case",
        "lines.csv:9 \"open,: row 8, column B: this quote is not closed",
    ];
    let found = problems(ONE_TABLE, table);
    assert!(
        found.len() == wanted.len() && found.iter().zip(wanted).all(|(it, start)| it.starts_with(start)),
        "{found:#?}"
    );
}

#[test]
fn other_mistakes_name_their_cause() {
    let table = |settings: &str| format!(r#"(dialogue: {{"a": (file: "lines.csv", {settings})}})"#);
    let good = "key,text\nhello,Hi\n";
    let cases = [
        (table(""), "", "the table is empty"),
        (table(""), "key,text\n", "no lines under these headings"),
        (table(""), "cue,words\na,b", "no row has a column headed `key`"),
        (table(""), "key,words\na,b", "no column of text"),
        (table(""), "k\0e\0y\0\n\0", "no byte-order mark has (save it again as UTF-8)"),
        (table(r#"encoding: "cp1252""#), "key,text\na,é", "is valid UTF-8, but its `encoding` says windows-1252"),
        (table(r#"columns: {"es": "text"}"#), good, "neither a column nor a locale"),
        (table(""), "PK\x03\x04", "is a workbook"),
        (table(""), "key,text,file\na,b,lines.csv", "row 2, column C: lines.csv: it is text, not audio"),
        (table(""), "key,who,text\na,Guard,x\nb,guard,y", "\"guard\" is also spelled \"Guard\""),
        (table(r#"columns: {"text": "Words"}"#), good, "no column is headed `Words`"),
        (table(r#"columns: {"txt": "Words"}"#), good, "did you mean `text`?"),
        (table(r#"audio: "vo/{id}.wav""#), good, "does not give each line a path"),
        (table(r#"encoding: "ansi""#), good, "there is no encoding"),
        (r#"(locales: {"a": (fallback: "b"), "b": (fallback: "a")})"#.into(), good, "a -> b -> a"),
        (r#"(events: {"e": (play: Line())})"#.into(), good, "there are no lines"),
        (table("").replace("})", r#"}, events: {"e": (play: Line(key: "helo"))})"#), good, "did you mean \"hello\"?"),
    ];
    for (source, table, cause) in cases {
        let found = problems(&source, table);
        assert!(found.len() == 1 && found[0].contains(cause), "{cause}: {found:#?}");
    }
}

#[test]
fn each_locale_reports_what_it_lacks_and_falls_back() {
    let table = "key,speaker,text,Text (es)\na,Al,One,Uno\nb,Al,Two,Dos\nc,Al,Three,\nd,Al,Four,Cuatro\n";
    let project = with_table(TWO_LOCALES, table, &["vo/en/a.wav", "vo/en/b.wav", "vo/en/c.wav", "vo/es/a.wav"]);
    let build = project.compile();
    let wanted = ["a|Al|Uno|ready", "b|Al|Dos|audio from en", "c|Al|Three|from en", "d|Al|Cuatro|no audio"];
    assert_eq!(script(&build.content, "es"), wanted);
    let found = lines(&project.pack(None).diagnostics).join("\n");
    for wanted in
        [r#"no audio yet for 1 line in "en": "d""#, r#"2 lines in "es": "b", "d""#, r#""es" lacks 1 of 4 lines: "c""#]
    {
        assert!(build.ok && found.contains(wanted) && !found.contains("unused"), "{found}");
    }
}

#[test]
fn each_locale_has_a_bank_that_holds_only_its_lines() {
    let packing = with_table(TWO_LOCALES, "key,en,es\na,One,Uno\n", &["vo/en/a.wav", "vo/es/a.wav"]).pack(None);
    let banks = packing.banks.iter().map(|bank| {
        let reels = bank.manifest.content.clips.values().filter_map(|clip| clip.reel.as_ref());
        (bank.file_name(), reels.flat_map(|reel| reel.lines()).map(|line| line.text).collect::<String>())
    });
    let wanted = [("main.bank", ""), ("lines_en.bank", "One"), ("lines_es.bank", "Uno")];
    assert_eq!(banks.collect::<Vec<_>>(), wanted.map(|(bank, text)| (bank.to_owned(), text.to_owned())));
}

#[test]
fn changing_one_line_changes_one_small_clip() {
    let table = |changed| {
        (0..1000).fold("key,text\n".to_owned(), |table, row| table + &format!("line{row},{}\n", row == changed))
    };
    let project = with_table(ONE_TABLE, table(1000), &[]);
    let mut session = project.open();
    let before = session.compile().content;
    project.write("lines.csv", table(7));
    session.refresh();
    let patch = before.diff(&session.compile().content);
    let sizes: Vec<_> = patch.content.clips.values().map(|clip| clip.reel.as_ref().unwrap().lines().count()).collect();
    assert!(matches!(sizes[..], [1..=100]) && patch.removed.is_empty(), "{sizes:?}");
}

#[test]
fn the_mouth_follows_vowels_and_not_hiss() {
    let project = with_table(ONE_TABLE, "key,text,file\na,Ah,a.wav\n", &[]);
    // 200 ms each of a vowel, silence, the vowel 15 dB down, and a hiss.
    let parts = [(800.0, 0.5), (800.0, 0.0), (800.0, 0.0889), (9000.0, 0.5)];
    let sound = |time: f64| {
        parts.get((time * 5.0) as usize).map_or(0.0, |(hz, level)| level * (std::f64::consts::TAU * hz * time).sin())
    };
    project.write("a.wav", wav(0.8, sound));
    let content = project.content();
    let line = content.clips.values().next().unwrap().reel.as_ref().unwrap().line(0).unwrap();
    for (seconds, wanted) in [(-0.1, 0.0), (0.1, 1.0), (0.3, 0.0), (0.5, 0.5), (0.7, 0.0), (9.0, 0.0)] {
        assert!((mouth_at(line.mouth, seconds) - wanted).abs() < 0.02, "at {seconds} s: {:?}", line.mouth);
    }
}
