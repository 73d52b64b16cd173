//! A line table: decoded, read, compiled, packed and spoken. An input that begins with `<` is an ODS file's content.

use std::{fs, io::Write};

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

const ODS: &str = r#"<office:spreadsheet><table:table table:name="One"><table:table-row>
<table:table-cell office:value-type="string"><text:p>key</text:p></table:table-cell><table:table-cell table:number-columns-repeated="2"/>
<table:table-cell office:value-type="string"><text:p>text</text:p></table:table-cell></table:table-row>
<table:table-row table:number-rows-repeated="1"><table:table-cell office:value="1" table:number-columns-repeated="3"/>
<table:table-cell office:value-type="string"><text:p>a<text:s text:c="2"/>b</text:p></table:table-cell></table:table-row>
</table:table></office:spreadsheet>"#;

pub fn seeds() -> Vec<Vec<u8>> {
    let tables = [
        "key,speaker,text,file\nhello,ann,\"Well, \"\"hello\"\".\",line.wav\n# Act two\nbye,Ann,Adiós,line.wav\n",
        "Title\r\nID;Character;EN;ES;File en;File es\r\nhello;ann;\"Two\r\nlines\";¿Qué?;line.wav;room.wav\r\n",
        "key\ttext\nline\tNo file\nroom\t字幕\n",
    ];
    let mut seeds = project::files("sample_project/dialogue", &[".csv"]);
    seeds.push(ODS.into());
    for table in tables {
        seeds.extend((0..OPTIONS.len()).map(|padding| [table, &"\n".repeat(padding)].concat().into_bytes()));
        seeds.push(table.chars().map(|letter| letter as u8).collect());
        seeds.push(encode(table, Encoding::Utf16 { big_endian: false }));
    }
    seeds
}

pub fn run(bytes: &[u8]) {
    let file = if bytes.starts_with(b"<") { "table.ods" } else { "table.csv" };
    fs::write(project::FOLDER.join(file), if bytes.starts_with(b"<") { workbook(bytes) } else { bytes.into() })
        .unwrap();
    let mut session = project::session(&format!(
        r#"(project: (sample_rate: 8000, voices: 2, instances: 2, emitters: 1, streams: 2, ignore: ["*"]),
            imports: [(files: "*", codec: Pcm16)], locales: {{"en": (), "es": (fallback: "en")}},
            dialogue: {{"table": (file: "{file}", {})}}, events: {{"say": (play: Line())}})"#,
        OPTIONS[bytes.len() % OPTIONS.len()]
    ));
    let build = session.compile();
    super::source::pack_and_play(&session, &build);
}

fn workbook(content: &[u8]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    let mimetype = b"application/vnd.oasis.opendocument.spreadsheet";
    for (name, bytes) in [("mimetype", &mimetype[..]), ("META-INF/manifest.xml", b""), ("content.xml", content)] {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}
