//! Writing an event to a WAV file.

use audiograph_tests::{Audio, assert_near};

use super::{TWO_TRACKS, assert_absent, assert_level, open};
use crate::support::{Designer, Studio};

fn bounce(studio: &Studio, designer: &mut Designer, file: &str) -> Audio {
    designer.click("Bounce").enter(studio.path(file).to_str().unwrap()).sees("Bounced to");
    Audio::read(studio.path(file))
}

#[test]
fn a_bounce_has_the_unsaved_edits_and_is_what_an_audition_plays() {
    let (studio, mut designer) = open(TWO_TRACKS);
    let audio = bounce(&studio, designer.set("b track volume", "-6"), "out/shot.wav");
    assert_near(audio.frames() as f64, 48_000.0, 2.0);
    assert_level(&audio, 0.1..0.9, 2000.0, -6.0);
    let (start, heard) = (audio.first_sound().unwrap(), designer.play(1.0));
    assert!(audio.slice(start..start + 47_000).difference(&heard.slice(..47_000)) < 1e-6);
}

#[test]
fn a_stretch_is_bounced_to_the_frame_without_the_tracks_that_are_muted() {
    let (studio, mut designer) = open(TWO_TRACKS);
    let audio = bounce(&studio, designer.click("Mute track b").drag_over("Ruler", 300.0..700.0), "part.wav");
    assert_eq!(audio.frames(), 19_200);
    assert_level(&audio, 0.02..0.18, 800.0, 0.0);
    assert_level(&audio, 0.22..0.38, 1200.0, 0.0);
    assert_absent(&audio, 0.0..0.4, 2000.0);
}

#[test]
fn a_loop_that_lasts_until_the_stop_is_bounced_once_with_its_tail() {
    let (studio, mut designer) =
        open(&TWO_TRACKS.replace("        ],\n", "], jumps: [(at_ms: 500, to_ms: 0, until_stop: true)],\n"));
    let audio = bounce(&studio, &mut designer, "gun.wav");
    assert_near(audio.frames() as f64, 48_000.0, 2.0);
    assert_level(&audio, 0.77..0.97, 1600.0, 0.0);
}

#[test]
fn a_bounce_replaces_no_file() {
    let (studio, mut designer) = open(TWO_TRACKS);
    let own = std::fs::read(studio.path("project/low.wav")).unwrap();
    studio.write("mine.wav", "precious");
    designer
        .click("Bounce")
        .enter(studio.path("project/low.wav").to_str().unwrap())
        .sees("one of the project's own files");
    designer.click("Bounce").enter(studio.path("mine").to_str().unwrap()).sees("mine.wav exists already").settle();
    assert!(std::fs::read(studio.path("project/low.wav")).unwrap() == own && studio.read("mine.wav") == "precious");
}
