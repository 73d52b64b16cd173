//! The trackers that wrote MOD files, and how each kept time.

use audiograph_media::{Recipe, Source, Timing, Tracker};

use crate::modules::Module;
use crate::support::*;

const SIGNATURE: std::ops::Range<usize> = 1080..1084;

fn signed(module: &Module, signature: &[u8]) -> Vec<u8> {
    let mut bytes = module.bytes();
    // Digital Tracker follows it with the rows to a pattern.
    let more: &[u8] = if signature.starts_with(b"FA") { &[0, 64, 0, 0] } else { &[] };
    bytes.splice(SIGNATURE, [signature, more].concat());
    bytes
}

/// Two rows of a note on the first channel.
fn note(channels: usize) -> Module {
    Module::new(channels).note(0, 0, 428, 1).effect(1, 0, 0xd00)
}

fn seconds(bytes: &[u8], timing: Timing) -> f64 {
    let source = Source::open_with(file(bytes).path(), Tracker { sample_rate: 1000, timing, ..Tracker::default() });
    source.unwrap().cues.looped.unwrap().end as f64 / 1000.0
}

#[test]
fn each_signature_gives_its_channels() {
    let four = ["M!K!", "PATT", "NSMS", "LARD", "M&K!", "FEST", "N.T.", "FLT4", "EXO4", "FA04", "4CHN"];
    let others = [("TDZ1", 1), ("TDZ3", 3), ("CD61", 6), ("FA06", 6), ("FA08", 8), ("OCTA", 8), ("WARD", 8)];
    for (signature, channels) in four.map(|signature| (signature, 4)).into_iter().chain(others) {
        let found = import(&signed(&note(channels), signature.as_bytes()));
        assert!(found.channels == import(&note(channels).bytes()).channels, "{signature}");
    }
    for (signature, channels) in [("16CN", 16), ("32CH", 32), ("64CH", 64)] {
        let found = import(&signed(&note(channels), signature.as_bytes())).channels.remove(0);
        assert_eq!(found.len(), 2 * 5760);
        assert_near(peak(&found) * 32_768.0, 19_200.0 / (channels / 2 + 1) as f64, 0.01);
    }
}

#[test]
fn eight_channels_under_the_signature_for_four_are_told_by_their_size() {
    let mut module = note(8);
    module.restart = 0;
    assert!(import(&signed(&module, b"M.K.")).channels == import(&module.bytes()).channels);
}

#[test]
fn a_title_may_start_like_another_format() {
    for title in ["FORMULA ONE", "MAC THE KNIFE", "riff raff", "ID3 song"] {
        let mut bytes = note(4).bytes();
        bytes[..title.len()].copy_from_slice(title.as_bytes());
        assert_eq!(import(&bytes).channels[0].len(), 2 * 5760, "{title}");
    }
}

#[test]
fn a_sample_that_modplug_packed_plays_the_same() {
    let mut bytes = note(4).bytes();
    // The square wave rises by 100 from zero, and wraps round by 56 to reach -100.
    let packed = [b"ADPCM".as_slice(), &[0, 100, 56], &[0; 13], &[1], &[0; 7], &[2], &[0; 7]].concat();
    bytes.splice(SIGNATURE.end + 1024..SIGNATURE.end + 1024 + 32, packed);
    assert!(import(&bytes).channels == import(&note(4).bytes()).channels);
}

#[test]
fn a_song_that_cannot_be_played_is_refused_by_name() {
    let padded = |start: &[u8]| [start, &[0; 300]].concat();
    let cases = [
        (signed(&note(4), b"ABCD"), "the signature `ABCD`"),
        (padded(b"Extended Module: "), "XM"),
        (padded(b"IMPM"), "IT"),
        (padded(&[&[0; 44][..], b"SCRM"].concat()), "S3M"),
        (padded(b"MMD1"), "MED"),
        (padded(b"PP20"), "PowerPacker"),
        (padded(b"FORM\0\0\0\0MODLVERS"), "ProTracker 3.6"),
    ];
    for (bytes, name) in cases {
        let error = refusal(&bytes, &Recipe::default());
        assert!(error.message.contains(name) && error.hint.as_ref().unwrap().contains("render it"), "{error}");
    }
}

/// So many orders, whose first row has `first` and whose second goes back to six ticks.
fn song(first: u16, orders: usize) -> Module {
    Module::new(4).orders(&[vec![0], vec![1; orders - 1]].concat()).effect(0, 1, first).effect(1, 1, 0xf06)
}

fn at_screen_rate(first_ticks: usize, orders: usize) -> f64 {
    (orders * 64 * 6 - 6 + first_ticks) as f64 / 50.0
}

fn at_tempo(bpm: usize, orders: usize) -> f64 {
    (orders * 64 * 6) as f64 * 2.5 / bpm as f64
}

#[test]
fn only_a_song_that_a_slow_tempo_stretches_past_eight_minutes_is_timed_by_the_screen() {
    let cases = [
        (song(0xf21, 17).bytes(), at_screen_rate(33, 17)),
        (song(0xf21, 16).bytes(), at_tempo(33, 16)),
        (song(0xf64, 60).bytes(), at_tempo(100, 60)),
        // A speed beside a tempo, a later tracker's signature, and a song that long rows would stretch further.
        (song(0xf21, 17).effect(0, 2, 0xf06).bytes(), at_tempo(33, 17)),
        (signed(&song(0xf21, 17), b"M!K!"), at_tempo(33, 17)),
        (song(0xf21, 17).effect(1, 1, 0).bytes(), at_tempo(33, 17)),
    ];
    cases.into_iter().for_each(|(bytes, wanted)| assert_near(seconds(&bytes, Timing::Auto), wanted, 0.001));
}

#[test]
fn trackers_from_before_tempos_read_every_speed_as_ticks() {
    let mut old = song(0xf24, 1);
    old.soundtracker = true;
    let cases = [(signed(&song(0xf24, 1), b"N.T."), 36), (signed(&song(0xf24, 1), b"FLT4"), 31), (old.bytes(), 4)];
    for (bytes, ticks) in cases {
        assert_near(seconds(&bytes, Timing::Auto), at_screen_rate(ticks, 1), 0.001);
    }
}

#[test]
fn soundtracker_takes_its_tempo_from_its_header() {
    let mut old = Module::new(4);
    old.soundtracker = true;
    let mut bytes = old.bytes();
    bytes[471] = 180;
    assert_near(seconds(&bytes, Timing::Auto), 64.0 * 6.0 * 60.0 * 122.0 / 709_379.0, 0.001);
}

#[test]
fn a_stated_timing_overrules_the_guess() {
    assert_near(seconds(&song(0xf21, 17).bytes(), Timing::Cia), at_tempo(33, 17), 0.001);
    assert_near(seconds(&signed(&song(0xf21, 1), b"N.T."), Timing::Cia), at_tempo(33, 1), 0.001);
    assert_near(seconds(&song(0xf21, 1).bytes(), Timing::VerticalBlank), at_screen_rate(33, 1), 0.001);
}
