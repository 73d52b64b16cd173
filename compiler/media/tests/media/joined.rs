//! Files that were joined byte for byte, and MP3 headers that miscount.

use audiograph_media::Recipe;

use crate::support::*;

const FRAMES: usize = 4801;
/// `stereo.mp3` and `mono.mp3` have six packets of 1,152 frames, and 1,105 of those are delay.
const DECODED: usize = 6 * 1152;
const DELAY: usize = 1105;

fn info_at(mp3: &[u8]) -> usize {
    mp3.windows(4).position(|word| word == b"Info").unwrap()
}

fn with_count(count: u32) -> Vec<u8> {
    let mut mp3 = fixture_bytes("stereo.mp3");
    let at = info_at(&mp3) + 8;
    mp3[at..at + 4].copy_from_slice(&count.to_be_bytes());
    mp3
}

/// The packets of `stereo.mp3`, which are of 384 bytes, with no tag or header.
fn bare() -> Vec<u8> {
    let mp3 = fixture_bytes("stereo.mp3");
    mp3[mp3.len() - 6 * 384..].to_vec()
}

#[test]
fn each_part_of_a_joined_mp3_is_as_it_is_alone() {
    let (stereo, mono) = (fixture_bytes("stereo.mp3"), fixture_bytes("mono.mp3"));
    let itunes = [id3(&[("iTunSMPB", " 00000000 00000240 000005FF 00000000000012C1")]), bare()].concat();
    let tagged = [stereo.clone(), id3_v1()].concat();
    let cases = [
        (vec![stereo.clone(); 3], 3 * FRAMES),
        (vec![mono.clone(), stereo.clone(), mono.clone()], 3 * FRAMES),
        (vec![tagged.clone(), tagged], 2 * FRAMES),
        (vec![itunes.clone(), itunes], 2 * FRAMES),
        (vec![mono.clone(), bare(), stereo], 2 * FRAMES + DECODED),
        (vec![bare(), mono], DECODED + FRAMES),
    ];
    for (index, (parts, frames)) in cases.into_iter().enumerate() {
        let found = import(&parts.concat());
        assert_eq!((found.channels.len(), found.channels[0].len()), (2, frames), "case {index}");
        for (side, channel) in found.channels.iter().enumerate() {
            let alone = parts.iter().map(|part| import(part).channels);
            let wanted: Vec<_> = alone.flat_map(|channels| channels[side % channels.len()].clone()).collect();
            assert!(*channel == wanted, "case {index}");
        }
    }
}

#[test]
fn a_part_at_a_lower_rate_keeps_its_pitch() {
    let found = import(&[fixture_bytes("half_rate.mp3"), fixture_bytes("mono.mp3")].concat());
    assert_eq!((found.clip.sample_rate, found.channels[0].len()), (48_000, 2 * 2401 + FRAMES));
    for start in [0, 2 * 2401] {
        let clean = clean_db(&found.channels[0][start..][1000..4000], &sine(300.0, 0.25, 48_000, FRAMES)[1000..4000]);
        assert!(clean > 24.0, "{clean} dB from frame {start}");
    }
}

#[test]
fn a_part_that_follows_half_a_packet_is_whole() {
    let mono = fixture_bytes("mono.mp3");
    let found = import(&[&bare()[..4 * 384 + 200], &mono].concat());
    assert!(found.channels[0][4 * 1152..] == import(&mono).channels[0]);
}

#[test]
fn an_mp3_whose_header_counts_too_few_packets_is_whole() {
    let whole = import(&fixture_bytes("stereo.mp3")).channels;
    assert_eq!(import(&with_count(0)).channels, whole);
    let found = import(&with_count(3)).channels;
    assert_eq!((found[0].len(), &found[0][..FRAMES]), (DECODED - DELAY, &whole[0][..]));
}

#[test]
fn a_header_may_count_the_parts_after_its_own() {
    let found = import(&[with_count(12), fixture_bytes("stereo.mp3")].concat());
    assert_eq!(found.channels[0].len(), DECODED - DELAY + FRAMES);
}

#[test]
fn junk_around_an_mp3_is_passed_over() {
    let junk: Vec<u8> = noise(1, 20_000).iter().map(|sample| (sample * 128.0) as i8 as u8).collect();
    assert_eq!(import(&[junk.clone(), bare(), junk].concat()).channels, import(&bare()).channels);
}

#[test]
fn headerless_pcm_is_not_taken_for_mpeg() {
    // Quiet samples are full of the bytes that start a packet.
    let pcm: Vec<u8> = noise(2, 50_000).iter().flat_map(|sample| ((sample * 40.0) as i16).to_le_bytes()).collect();
    let error = refusal(&pcm, &Recipe::default());
    assert!(error.message.contains("not in a known audio format"), "{error}");
}

#[test]
fn other_formats_are_refused_when_joined_and_not_cut_short() {
    for name in ["ima.wav", "ima.aifc", "alac.caf", "stereo.flac", "stereo.ogg", "stereo.opus", "flac.oga", "aac.m4a"] {
        let error = refusal(&fixture_bytes(name).repeat(2), &Recipe::default());
        assert!(error.message.contains("joined"), "{name}: {error}");
    }
}
