//! Files that cannot be imported say why.

use audiograph_media::{Recipe, Signal, Source};

use crate::modules::Module;
use crate::support::*;

fn samples() -> Vec<(String, Vec<u8>)> {
    let names = [
        "stereo.mp3",
        "stereo.flac",
        "stereo.ogg",
        "stereo.opus",
        "aac.m4a",
        "surround_aac.m4a",
        "alac.caf",
        "ima.wav",
        "ima.aifc",
    ];
    let mut files: Vec<_> = names.map(|name| (name.to_owned(), fixture_bytes(name))).into();
    files.push(("float.wav".into(), wav(8000, &[noise(1, 500)], &[])));
    files.push(("song.mod".into(), Module::new(4).note(0, 0, 428, 1).effect(1, 0, 0xd00).bytes()));
    files
}

#[test]
fn a_truncated_file_is_called_truncated() {
    for (name, bytes) in samples() {
        for percent in [50, 70, 95] {
            let message = match import_with(&bytes[..bytes.len() * percent / 100], &Recipe::default()) {
                Ok(found) => found.clip.warnings.first().map_or("accepted".into(), |warning| warning.message.clone()),
                Err(error) => error.message,
            };
            assert!(message.contains("truncated"), "{name} at {percent}%: {message}");
        }
    }
}

#[test]
fn what_is_not_audio_is_named() {
    let cases: [(&[u8], &str); 7] = [
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n", "Git LFS pointer"),
        (b"", "empty"),
        (b"<!DOCTYPE html><title>404</title>", "text"),
        (b"MThd\0\0\0\x06", "MIDI"),
        (&[0; 4000], "not in a known audio format"),
        (&wav(8000, &[vec![0.0, f32::NAN]], &[]), "NaN"),
        (&wav(8000, &vec![vec![0.0]; 17], &[]), "17 channels"),
    ];
    for (bytes, cause) in cases {
        let error = refusal(bytes, &Recipe::default());
        assert!(error.message.contains(cause) && error.hint.is_some(), "{error}");
    }
}

#[test]
fn a_vorbis_codebook_that_asks_for_terabytes_is_refused() {
    let mut reader = ogg::PacketReader::new(std::fs::File::open(fixture("stereo.ogg")).unwrap());
    let mut writer = ogg::PacketWriter::new(Vec::new());
    for _ in 0..3 {
        let mut header = reader.read_packet_expected().unwrap().data;
        if header.starts_with(b"\x05vorbis") {
            // The first codebook's dimensions and entries.
            header[11..16].fill(0xff);
        }
        writer.write_packet(header, 1, ogg::PacketWriteEndInfo::EndPage, 0).unwrap();
    }
    let error = refusal(&writer.into_inner(), &Recipe::default());
    assert!(error.message.contains("codebooks"), "{error}");
}

#[test]
fn no_change_to_a_header_panics() {
    let rounds = std::env::var("AUDIOGRAPH_ROUNDS").map_or(60, |rounds| rounds.parse().unwrap());
    for (name, bytes) in samples().into_iter().filter(|(name, _)| name != "song.mod") {
        for seed in 0..rounds {
            let mut bytes = bytes.clone();
            let random: Vec<usize> = noise(seed + 1, 8).iter().map(|x| (x.abs() * 8e6) as usize).collect();
            // An MP4 file's header comes last.
            let place = if name.ends_with("m4a") { bytes.len() - 1 - random[4] % 800 } else { random[4] % 200 };
            bytes[place] = random[5] as u8;
            bytes.truncate(if seed % 4 == 0 { random[6] % 120 } else { usize::MAX });
            match import_with(&bytes, &Recipe::default()) {
                Ok(found) => assert!(found.channels.iter().flatten().all(|x| x.is_finite()), "{name}, seed {seed}"),
                Err(error) => assert!(!error.message.contains("gave up"), "{name}, seed {seed}"),
            }
        }
    }
}

#[test]
#[cfg(debug_assertions)]
fn a_panic_in_a_decoder_is_an_error() {
    // Each nibble triples the step of Microsoft ADPCM, until symphonia's arithmetic overflows.
    let block = [&[0, 0xff, 0x7f, 0, 0, 0, 0][..], &[0x88; 57]].concat();
    let file = file(&riff(&[chunk(b"fmt ", &words(&[2 | 1 << 16, 8000, 0, 64 | 4 << 16])), chunk(b"data", &block)]));
    assert!(Source::open(file.path()).unwrap().to_vec().unwrap_err().message.contains("its decoder gave up"));
}
