//! The stems of a segment of music.

use audiograph_tests::assert_near;
use audiograph_tests::signals::tone;

use super::{FILE, assert_absent, assert_level, steps};
use crate::support::{Designer, Studio};
use crate::{TONE_DB, studio};

/// A bar lasts a second. The second section starts with a pickup of a beat.
const PIECE: &str = r#"(parameters: {"p": Label(of: ["a", "b"])}, events: {"score": (play: Music(
    bpm: 240,
    parameter: "p",
    sections: {
        "a": (segments: [(play: Layer([Clips("stem_*.wav")]))]),
        "b": (order: Random, segments: [(play: Clip("low.wav"), pickup_beats: 1), (play: Clip("steps.wav"))]),
    },
))})"#;

fn open() -> (Studio, Designer) {
    let studio = studio();
    studio.wav("project/stem_1.wav", &tone(200.0, 0.1, 1.0)).wav("project/stem_2.wav", &tone(300.0, 0.1, 1.0));
    let mut designer = studio.wav("project/steps.wav", &steps()).write(FILE, PIECE).open();
    designer.click("event score").view("Music");
    (studio, designer)
}

#[test]
fn each_file_of_a_pattern_is_a_stem_that_can_be_soloed() {
    let (_studio, mut designer) = open();
    let audio = designer.click("Solo track stem_2").play(0.5);
    assert_level(&audio, 0.1..0.5, 300.0, 0.0);
    assert_absent(&audio, 0.1..0.5, 200.0);
    designer.click("Solo track stem_2").hears(200.0, TONE_DB).sees("Saved");
}

#[test]
fn a_click_on_a_segments_ruler_seeks_to_that_beat_of_that_section() {
    let (_studio, mut designer) = open();
    let audio = designer.click("Segment b 2").record(0.7, |designer| designer.click_on("Ruler", 500.0));
    assert_level(&audio, 0.02..0.22, 1200.0, 0.0);
    assert_level(&audio, 0.3..0.46, 1600.0, 0.0);
    assert_level(&audio, 0.52..0.7, 500.0, 0.0);
}

#[test]
fn the_metronome_clicks_on_each_beat_and_louder_on_the_bar_line() {
    let (_studio, mut designer) = open();
    let audio = designer.click("Mute track stem_1").click("Mute track stem_2").click("Metronome").play(2.1).only(0);
    let onsets = audio.onsets(0.02, 4800);
    assert_eq!(onsets.len(), 9);
    onsets.iter().zip(0..).for_each(|(frame, beat)| assert_near(*frame as f64, 12_000.0 * f64::from(beat), 4.0));
    let has_accent =
        |beat: u32| audio.span(f64::from(beat) / 4.0..f64::from(beat) / 4.0 + 0.02).tone_db(2637.0) > -30.0;
    assert_eq!(Vec::from_iter((0..8).filter(|beat| has_accent(*beat))), [0, 4]);
    assert!(designer.click("Switch the metronome off").listen(1.0).is_silent());
    designer.sees("Saved");
}

#[test]
fn the_ruler_and_the_metronome_follow_the_events_pitch() {
    let (studio, mut designer) = open();
    studio.write(FILE, &PIECE.replace("(play: Music", "(pitch_st: -12, play: Music"));
    assert_eq!(designer.sees("changed on disk").settle().number("stem_1 region 1 end"), 2000.0);
    let audio = designer.click("Mute track stem_1").click("Mute track stem_2").click("Metronome").play(4.1).only(0);
    let onsets = audio.onsets(0.02, 4800);
    assert_eq!(onsets.len(), 9);
    onsets.iter().zip(0..).for_each(|(frame, beat)| assert_near(*frame as f64, 24_000.0 * f64::from(beat), 4.0));
}
