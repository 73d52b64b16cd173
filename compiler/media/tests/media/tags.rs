//! Tags around a file, and the text in them.

use audiograph_media::{Recipe, Time};

use crate::modules::Module;
use crate::support::*;

fn ape(key: &str, value: &str, has_header: bool) -> Vec<u8> {
    let item = [words(&[value.len() as u32, 0]), format!("{key}\0{value}").into()].concat();
    let mark = |flags| [b"APETAGEX".to_vec(), words(&[2000, item.len() as u32 + 32, 1, flags, 0, 0])].concat();
    if has_header {
        [mark(0xa000_0000), item.clone(), mark(0x8000_0000)].concat()
    } else {
        [item.clone(), mark(0)].concat()
    }
}

fn with_footer(mut tag: Vec<u8>) -> Vec<u8> {
    tag[5] = 0x10;
    [&tag, b"3DI".as_slice(), &tag[3..10]].concat()
}

#[test]
fn tags_before_and_after_any_container_change_no_sample() {
    let names =
        ["ima.wav", "ima.aifc", "alac.caf", "stereo.flac", "stereo.ogg", "stereo.opus", "aac.m4a", "stereo.mp3"];
    let mut files: Vec<_> = names.map(|name| (name, fixture_bytes(name))).into();
    files.push(("a module", Module::new(4).note(0, 0, 428, 1).effect(0, 1, 0xd00).bytes()));
    let open_ended = [b"data".to_vec(), words(&[u32::MAX, 1, 2])].concat();
    files.push(("a piped WAV", riff(&[chunk(b"fmt ", &format(1, 1, 8000, 16)), open_ended])));

    let tag = id3(&[("mood", "calm")]);
    let lyrics = b"LYRICSBEGININD0000211000021LYRICS200".to_vec();
    let forms = [
        (tag.clone(), id3_v1()),
        ([tag.clone(), with_footer(tag.clone())].concat(), with_footer(tag.clone())),
        ([tag.clone(), vec![0; 777]].concat(), tag),
        (ape("Mood", "calm", true), [ape("Mood", "calm", true), lyrics, id3_v1()].concat()),
        (Vec::new(), [ape("Mood", "calm", false), b"TAG+".to_vec(), vec![0; 223], id3_v1()].concat()),
    ];
    for (name, bytes) in files {
        let plain = import(&bytes);
        for (index, (before, after)) in forms.iter().enumerate() {
            if name == "a module" && index == 2 {
                // Zeros could as well be its title.
                continue;
            }
            let found = import_with(&[&before[..], &bytes, after].concat(), &Recipe::default());
            let found = found.unwrap_or_else(|error| panic!("{name}, form {index}: {error}"));
            assert!(found.channels == plain.channels && found.clip.cues == plain.clip.cues, "{name}, form {index}");
            assert_eq!(found.clip.warnings, [], "{name}, form {index}");
        }
    }
}

#[test]
fn a_label_that_ends_a_wav_is_not_taken_for_a_tag() {
    let name = format!("STAG{}", "E".repeat(124));
    let found = import(&labelled(format!("{name}\0").as_bytes()));
    assert_eq!(found.markers(), [(name.as_str(), 3)]);
}

#[test]
fn an_outer_tag_gives_a_loop_in_any_spelling_unless_the_file_has_its_own() {
    let opus = fixture_bytes("stereo.opus");
    for start in ["LOOP_BEGIN", "LoopBegin", "loop-start", "LOOPPOINT"] {
        let tag = id3(&[("LOOP_END", "3000"), (start, "200")]);
        assert_eq!(import(&[&tag[..], &opus].concat()).clip.cues.looped, Some(200..3000), "{start}");
        assert_eq!(import(&[tag, fixture_bytes("stereo.ogg")].concat()).clip.cues.looped, Some(1000..4801));
    }
    assert_eq!(import(&[opus, ape("LoopStart", "70", false)].concat()).clip.cues.looped, Some(70..4801));
}

#[test]
fn a_foreign_format_is_named_behind_a_tag() {
    let file = [id3(&[]), b"Extended Module: ".to_vec(), vec![0; 300]].concat();
    assert_eq!(refusal(&file, &Recipe::default()).message, "the XM tracker format is not supported");
}

/// A WAV file that ends with the name of its one marker.
fn labelled(name: &[u8]) -> Vec<u8> {
    let label = chunk(b"labl", &[&words(&[1]), name].concat());
    let names = chunk(b"LIST", &[b"adtl".to_vec(), label].concat());
    wav(8000, &[vec![0.0; 10]], &[chunk(b"cue ", &words(&[1, 1, 0, 0, 0, 0, 3])), names])
}

#[test]
fn a_label_is_utf8_unless_it_has_a_byte_order_mark() {
    let utf16: Vec<u8> = "\u{feff}Début\0".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for name in ["Début\0".as_bytes(), "\u{feff}Début".as_bytes(), &utf16] {
        let found = import(&labelled(name));
        assert_eq!((found.markers(), found.clip.warnings.len()), (vec![("Début", 3)], 0));
    }
}

#[test]
fn a_label_in_a_code_page_is_not_guessed_at() {
    let file = labelled(b"D\xe9but\0");
    let found = import(&file);
    assert_eq!(found.markers(), [("D\u{fffd}but", 3)]);
    assert!(found.clip.warnings[0].message.contains("UTF-8"));
    let renamed = Recipe { markers: Some(vec![("Début".into(), Time::Frame(3))]), ..Recipe::default() };
    assert_eq!(import_with(&file, &renamed).unwrap().clip.warnings, []);
}
