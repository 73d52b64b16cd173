//! A line table: decoded, read, compiled, packed and spoken.

use std::fs;

use audiograph_compiler::text::{Encoding, encode};

pub use crate::mutate::text::change as mutate;
use crate::project;

/// An input's length picks one.
const OPTIONS: [&str; 5] = [
    "",
    r#"locale: "en""#,
    r#"encoding: "shift_jis""#,
    r#"audio: "{speaker}{locale}/../{key}.wav""#,
    r#"columns: {"text": "file", "speaker": "key"}"#,
];

pub fn seeds() -> Vec<Vec<u8>> {
    let tables = [
        "key,speaker,text,file\nhello,ann,\"Well, \"\"hello\"\".\",line.wav\n# Act two\nbye,Ann,Adiós,line.wav\n",
        "Title\r\nID;Character;EN;ES;File en;File es\r\nhello;ann;\"Two\r\nlines\";¿Qué?;line.wav;room.wav\r\n",
        "key\ttext\nline\tNo file\nroom\t字幕\n",
    ];
    let mut seeds = project::files("sample_project/dialogue", &[".csv"]);
    for table in tables {
        seeds.extend((0..OPTIONS.len()).map(|padding| [table, &"\n".repeat(padding)].concat().into_bytes()));
        seeds.push(table.chars().map(|letter| letter as u8).collect());
        seeds.push(encode(table, Encoding::Utf16 { big_endian: false }));
    }
    seeds
}

pub fn run(bytes: &[u8]) {
    fs::write(project::FOLDER.join("table.csv"), bytes).unwrap();
    let mut session = project::session(&format!(
        r#"(project: (sample_rate: 8000, voices: 2, instances: 2, emitters: 1, streams: 2, ignore: ["*"]),
            imports: [(files: "*", codec: Pcm16)], locales: {{"en": (), "es": (fallback: "en")}},
            dialogue: {{"table": (file: "table.csv", {})}}, events: {{"say": (play: Line())}})"#,
        OPTIONS[bytes.len() % OPTIONS.len()]
    ));
    let build = session.compile();
    super::source::pack_and_play(&session, &build);
}
