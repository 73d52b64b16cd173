//! A small project with every feature, and the repository's own files as seeds.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::LazyLock,
};

use audiograph_compiler::{Build, Options, Session, Source};
use audiograph_runtime::tools::Update;
use audiograph_schema::{AssetKey, Kind, bank::Region};
use tempfile::TempDir;

pub const CLIPS: [&str; 8] = [
    "pcm.wav",
    "float.wav",
    "adpcm.wav",
    "vorbis.wav",
    "pcm_stream.wav",
    "float_stream.wav",
    "adpcm_stream.wav",
    "vorbis_stream.wav",
];
/// A room with a door.
pub const OBJ: &str = "o room\nv 0 0 0\nv 6 0 0\nv 6 0 4\nv 0 0 4\nv 0 3 0\nv 6 3 0\nv 6 3 4\nv 0 3 4\nusemtl stone\n\
    f 1 2 3 4\nf 5 6 7 8\nf 1 2 6 5\nf 4/1 3/1 7/1 8/1\ng side\nf 1//1 4//1 8//1 5//1\no door\nf -7 -6 -2 -3\n";
const SOURCE: &str = "main.audiograph";

pub const EVERYTHING: &str = include_str!("../seeds/everything.audiograph");

/// Its build.
pub static BUILD: LazyLock<Build> = LazyLock::new(|| {
    let build = session(EVERYTHING).compile();
    assert!(build.ok, "{:#?}", build.diagnostics);
    build
});

/// The files that [`EVERYTHING`] names. `run` sets `TMPDIR`, and empties it.
pub static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = TempDir::new().unwrap().keep();
    let write = |name: &str, bytes: &[u8]| fs::write(folder.join(name), bytes).unwrap();
    for (index, name) in CLIPS.into_iter().chain(["room.wav", "line.wav"]).enumerate() {
        // Long enough for two chunks, and for a stream to go on past its head.
        let frames = if name.contains("stream") { 4500 } else { 500 + index };
        write(name, &wav(if name.starts_with("float.") { 2 } else { 1 }, frames, &[]));
    }
    for table in ["en.csv", "es.csv"] {
        write(table, b"key,speaker,text,file\nhello,ann,Hello.,line.wav\nbye,bob,Goodbye.,line.wav\n");
    }
    write("hut.obj", OBJ.as_bytes());
    write(SOURCE, b"()");
    folder
});

fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// The contents of each file in a folder of the repository whose name ends in one of `endings`.
pub fn files(folder: &str, endings: &[&str]) -> Vec<Vec<u8>> {
    let paths = fs::read_dir(repository(folder)).unwrap().map(|entry| entry.unwrap().path());
    let wanted = paths.filter(|path| endings.iter().any(|ending| path.to_string_lossy().ends_with(ending)));
    wanted.map(|path| fs::read(path).unwrap()).collect()
}

/// Opens [`FOLDER`] with this as its source.
pub fn session(text: &str) -> Session {
    let mut session = Session::open(&*FOLDER, Options::default()).unwrap();
    session.set_source(SOURCE, Some(text.into()));
    session
}

pub fn update(build: &Build) -> Update {
    Update::new(build.content.clone(), |hash| build.blobs.read(hash).map(Region::new)).unwrap()
}

/// [`EVERYTHING`], and for each of its events the least of it that builds.
pub fn sources() -> Vec<String> {
    let whole = Source::new(EVERYTHING);
    let keys: Vec<AssetKey> = whole.keys().cloned().collect();
    let least = |event: &AssetKey| {
        let mut source = whole.clone();
        // Twice, since an asset can go only after those that use it.
        for key in keys.iter().rev().chain(&keys).filter(|key| *key != event) {
            let mut smaller = source.clone();
            let is_mapped = &*event.name == "timeline" && key.kind == Kind::Map;
            let is_spoken = &*event.name == "say" && matches!(key.kind, Kind::LineTable | Kind::Locale);
            if !is_spoken && !is_mapped && smaller.cut(key).is_ok() && session(smaller.text()).compile().ok {
                source = smaller;
            }
        }
        source.text().to_string()
    };
    keys.iter().filter(|key| key.kind == Kind::Event).map(least).chain([EVERYTHING.into()]).collect()
}

/// The banks of a source that builds, main first.
pub fn banks(text: &str) -> Vec<Vec<u8>> {
    let mut session = session(text);
    let build = session.compile();
    let packing = session.pack(&build);
    let mut banks = Vec::from_iter(&packing.banks);
    banks.sort_by_key(|bank| &**bank.name() != "main");
    banks.into_iter().map(|bank| packing.bytes(bank).unwrap()).collect()
}

pub fn words(values: &[u32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

pub fn chunk(id: &[u8], body: &[u8]) -> Vec<u8> {
    [id, &words(&[body.len() as u32]), body, &vec![0; body.len() % 2]].concat()
}

/// A sawtooth of 16 bits at 8 kHz, with any further chunks.
pub fn wav(channels: u32, frames: usize, more: &[u8]) -> Vec<u8> {
    let format = words(&[1 | channels << 16, 8000, 16_000 * channels, (2 * channels) | 16 << 16]);
    let data: Vec<u8> = (0..frames * channels as usize).flat_map(|at| (at as i16 % 20 * 900).to_le_bytes()).collect();
    chunk(b"RIFF", &[b"WAVE", &chunk(b"fmt ", &format)[..], &chunk(b"data", &data), more].concat())
}
