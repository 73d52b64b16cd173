//! Compressed files from another encoder, and our own Vorbis. `tests/files/make.sh` says what the files hold.

use audiograph_media::encode::{self, Vorbis};
use audiograph_media::{Levels, Prepared, Recipe, Source, speaker, waveform};

use crate::support::*;

const FRAMES: usize = 4801;

fn read(name: &str) -> Imported {
    import(&fixture_bytes(name))
}

/// A shift of even one frame would leave a 600 Hz sine only 22 dB clean.
fn assert_holds_the_sines(name: &str, found: &Imported, least_db: f64) {
    for (channel, hz) in found.channels.iter().zip([300.0, 600.0, 900.0, 60.0, 1500.0, 1800.0]) {
        let clean = clean_db(&channel[1000..4000], &sine(hz, 0.25, 48_000, FRAMES)[1000..4000]);
        assert!(clean > if hz == 60.0 { 10.0 } else { least_db }, "{name} is {clean:.1} dB clean at {hz} Hz");
    }
}

#[test]
fn encoder_delay_and_padding_are_removed() {
    let lossy = ["stereo.mp3", "stereo.ogg", "stereo.opus", "aac.m4a", "opus.mp4"].map(|name| (name, 24.0));
    for (name, least_db) in lossy.into_iter().chain([("stereo.flac", 80.0), ("flac.oga", 80.0), ("alac.caf", 80.0)]) {
        let found = read(name);
        assert_eq!((found.channels.len(), found.channels[0].len()), (2, FRAMES), "{name}");
        assert_holds_the_sines(name, &found, least_db);
    }
}

#[test]
fn adpcm_sources_decode() {
    for name in ["ima.wav", "ms.wav", "ima.aifc"] {
        assert_holds_the_sines(name, &read(name), 35.0);
    }
}

#[test]
fn quiet_ima4_is_as_clean_as_loud() {
    let mut found = read("quiet.aifc");
    found.channels.iter_mut().flatten().for_each(|sample| *sample /= 0.04);
    assert_holds_the_sines("quiet.aifc", &found, 40.0);
}

#[test]
fn surround_channels_reach_their_speakers() {
    for name in ["surround.ogg", "surround.opus", "surround.m4a", "surround_aac.m4a"] {
        let found = read(name);
        assert_eq!((found.channels.len(), found.channels[0].len()), (6, FRAMES), "{name}");
        assert_eq!(found.clip.layout.mask().map(|mask| mask & 15), Some(speaker::SURROUND_51 & 15), "{name}");
        assert_holds_the_sines(name, &found, 12.0);
    }
}

#[test]
fn loop_tags_are_read_however_they_are_spelled() {
    let to_the_end = [("stereo.ogg", 1000..4801), ("flac.oga", 1000..4801)];
    for (name, looped) in [("stereo.mp3", 100..4100), ("stereo.flac", 480..4000)].into_iter().chain(to_the_end) {
        assert_eq!(read(name).clip.cues.looped, Some(looped), "{name}");
    }
}

#[test]
fn ogg_packets_are_kept_only_while_the_samples_are_unchanged() {
    let kept = |name, recipe| Vorbis::kept(&Prepared::new(Source::open(&fixture(name)).unwrap(), &recipe).unwrap());
    assert_eq!(kept("surround.ogg", Recipe::default()).unwrap().order, [0, 2, 1, 5, 3, 4]);
    assert!(kept("stereo.ogg", Recipe { ignore_loop: true, sample_rate: Some(48_000), ..Recipe::default() }).is_some());
    assert!(kept("stereo.ogg", Recipe { gain_db: -1.0, ..Recipe::default() }).is_none());
    assert!(kept("stereo.ogg", Recipe { mono: true, ..Recipe::default() }).is_none());
    assert!(kept("stereo.opus", Recipe::default()).is_none());
}

#[test]
fn vorbis_keeps_the_length_of_any_clip() {
    let scratch = tempfile::tempdir().unwrap();
    for (rate, channels, frames) in
        [(48_000, 1, 1), (8000, 2, 127), (44_100, 3, 2049), (192_000, 2, 9000), (1000, 1, 50)]
    {
        let clip = import(&wav(rate, &vec![sine(100.0, 0.5, rate, frames); channels], &[])).clip;
        let vorbis = Vorbis::encode(&clip, 0.0, scratch.path()).unwrap();
        assert_eq!(vorbis.levels.frames, frames as u64);
    }
}

#[test]
fn the_step_is_the_smallest_power_of_two_that_does_not_clip() {
    let step = |min, max| {
        let mut levels = Levels::default();
        (levels.min, levels.max) = (min, max);
        encode::step(&levels) * 32_768.0
    };
    assert_eq!(step(-1.0, 32_767.0 / 32_768.0), 1.0);
    assert_eq!(step(0.0, 1.7), 2.0);
    assert_eq!(step(-0.5, 0.5), 1.0);
    assert_eq!(step(-0.001, 0.0), 1.0 / 512.0);
}

#[test]
fn a_waveform_keeps_each_peak_in_its_bucket() {
    let mut samples = vec![0.0; 10_000];
    (samples[5000], samples[9999]) = (0.5, -0.25);
    let outline = waveform(file(&wav(8000, &[samples], &[])).path(), 100).unwrap();
    assert_eq!((outline.frames, outline.bucket_frames, outline.channels[0].len()), (10_000, 128, 79));
    assert_eq!(
        [outline.channels[0][39], outline.channels[0][40], outline.channels[0][78]],
        [(0.0, 0.5), (0.0, 0.0), (-0.25, 0.0)]
    );
}
