//! An audio file: its chunks, tags and markers read, and its beginning decoded and shaped.

use std::{fs, path::PathBuf, sync::LazyLock};

use audiograph_media::{Error, Prepared, Recipe, Signal, Source, Tracker, encode};
use fastrand::Rng;

use crate::{
    mutate,
    project::{self, chunk, wav, words},
};

/// A small file can rightly hold hours of sound, so decoding stops here.
const MOST_SAMPLES: usize = 30_000;

static PATH: LazyLock<PathBuf> = LazyLock::new(|| tempfile::TempDir::new().unwrap().keep().join("input"));

pub fn seeds() -> Vec<Vec<u8>> {
    let mut seeds = project::files("compiler/media/tests/files", audiograph_media::EXTENSIONS);
    seeds.extend(project::files("sample_project/audio/forest", &["bird_1.ogg"]));
    let sampler = chunk(b"smpl", &words(&[0, 0, 0, 60, 0, 0, 0, 1, 0, 0, 0, 2, 29, 0, 0]));
    let names = chunk(b"LIST", &[b"adtl".to_vec(), chunk(b"labl", b"\x07\0\0\0name\0")].concat());
    seeds.push(wav(2, 40, &[sampler, chunk(b"cue ", &words(&[1, 7, 0, 0, 0, 0, 30])), names].concat()));
    let extensible = chunk(b"fmt ", &words(&[0x4_fffe, 8000, 64_000, 0x10_0008, 0x10_0016, 0x33, 1, 0x10_0000, 0, 0]));
    let ds64 = chunk(b"ds64", &words(&[0, 0, 32, 0, 4, 0, 0]));
    seeds.push([b"RF64\xff\xff\xff\xffWAVE", &ds64[..], &extensible, b"data\xff\xff\xff\xff", &[9; 32]].concat());
    seeds.extend([aiff(), caf()]);
    let files = |name| project::files("compiler/media/tests/files", &[name]).concat();
    seeds.extend([files("mp3"), tagged(&files("stereo.flac")), tagged(&files("mono.mp3"))]);
    seeds
}

/// Between an ID3v2 tag, and an APE and an ID3v1 tag.
fn tagged(file: &[u8]) -> Vec<u8> {
    let id3 = b"ID3\x04\0\0\0\0\0\x16TXXX\0\0\0\x0c\0\0\x03LOOPSTART\x009";
    let ape = [&words(&[2, 0])[..], b"LOOPEND\x0099APETAGEX", &words(&[2000, 50, 1, 0, 0, 0])].concat();
    [id3, file, &ape, b"TAG", &[0; 125]].concat()
}

fn aiff() -> Vec<u8> {
    let chunk = |id: &[u8], body: &[u8]| [id, &(body.len() as u32).to_be_bytes(), body].concat();
    let chunks = [
        chunk(b"COMM", b"\0\x01\0\0\0\x08\0\x10\x40\x0b\xfa\0\0\0\0\0\0\0sowt\0\0"),
        chunk(b"MARK", b"\0\x02\0\x01\0\0\0\x01\x02in\0\0\x02\0\0\0\x03\x03out"),
        chunk(b"INST", &[60, 0, 0, 127, 1, 127, 0, 0, 0, 1, 0, 1, 0, 2, 0, 0, 0, 0, 0, 0]),
        chunk(b"SSND", &[&[0; 8][..], &[9; 16]].concat()),
    ];
    chunk(b"FORM", &[b"AIFC".to_vec(), chunks.concat()].concat())
}

fn caf() -> Vec<u8> {
    let chunk = |id: &[u8], body: &[u8]| [id, &(body.len() as u64).to_be_bytes(), body].concat();
    let numbers = |values: &[u32]| values.iter().flat_map(|value| value.to_be_bytes()).collect::<Vec<_>>();
    let marker = |kind: &[u8], frame: f64| [kind, &frame.to_be_bytes(), &numbers(&[1, 0, 0, 0])].concat();
    let markers = [numbers(&[2]), marker(b"slbg", 1.0), marker(b"slen", 5.0)].concat();
    let chunks = [
        chunk(b"desc", &[&8000_f64.to_be_bytes()[..], b"lpcm", &numbers(&[0, 3, 1, 3, 8])].concat()),
        chunk(b"chan", &numbers(&[114 << 16 | 3, 0, 0])),
        chunk(b"strg", &[&numbers(&[1, 1, 0, 0])[..], b"name\0"].concat()),
        chunk(b"mark", &[numbers(&[0]), markers.clone()].concat()),
        chunk(b"regn", &[numbers(&[0, 1, 1, 1]), markers].concat()),
        chunk(b"data", &[9; 28]),
    ];
    [b"caff\0\x01\0\0".to_vec(), chunks.concat()].concat()
}

pub fn run(bytes: &[u8]) {
    import(bytes, Tracker::default());
}

pub fn import(bytes: &[u8], tracker: Tracker) {
    fs::write(&*PATH, bytes).unwrap();
    let decode = || {
        let (source, mut samples) = (Source::open_with(&PATH, tracker)?, 0);
        source.play(&mut |run| {
            samples += run.len();
            if samples > MOST_SAMPLES { Err(Error::new("enough")) } else { Ok(()) }
        })?;
        let shaped = Recipe { sample_rate: Some(8000), loop_crossfade_ms: 1.0, mono: true, ..Recipe::default() };
        let clip = Prepared::new(source, &if bytes.len() % 4 == 1 { shaped } else { Recipe::default() })?;
        let frames = clip.levels.frames;
        assert!(clip.cues.looped.as_ref().is_none_or(|looped| looped.start < looped.end && looped.end <= frames));
        assert!(clip.cues.markers.iter().all(|marker| marker.frame <= frames));
        let samples = clip.to_vec()?;
        assert!(samples.len() as u64 == frames * clip.channels() as u64 && samples.iter().all(|it| it.is_finite()));
        encode::Vorbis::kept(&clip).map_or(Ok(()), |kept| kept.packets(&mut |_, _| Ok(())))
    };
    _ = decode();
}

pub fn mutate(bytes: &mut Vec<u8>, random: &mut Rng) {
    // Headers come first, and in MP4 and CAF also last.
    let (length, reach) = (bytes.len(), bytes.len().min(64 << random.u32(..5)));
    match random.u8(..6) {
        0 | 1 => mutate::bytes(bytes),
        2 => mutate::in_place(&mut bytes[length - reach..], random),
        3 => mutate::in_place(bytes, random),
        _ => mutate::in_place(&mut bytes[..reach], random),
    }
    let mut rest = &mut bytes[..];
    while let Some(size) = ogg_page_size(rest) {
        let page;
        (page, rest) = rest.split_at_mut(size);
        page[22..26].fill(0);
        let shift = |sum: u32, _| sum << 1 ^ if sum >> 31 == 1 { 0x04c1_1db7 } else { 0 };
        let checksum = page.iter().fold(0, |sum, byte| (0..8).fold(sum ^ u32::from(*byte) << 24, shift));
        page[22..26].copy_from_slice(&checksum.to_le_bytes());
    }
}

fn ogg_page_size(bytes: &[u8]) -> Option<usize> {
    let segments = bytes.get(27..27 + usize::from(*bytes.get(26)?))?;
    let size = 27 + segments.len() + segments.iter().map(|size| usize::from(*size)).sum::<usize>();
    Some(size).filter(|size| bytes.starts_with(b"OggS") && *size <= bytes.len())
}
