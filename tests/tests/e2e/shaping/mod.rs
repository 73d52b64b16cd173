//! Trims, fades, timelines, layers with routings of their own, generators, presets and HDR.

mod generators;
mod hdr;
mod jumps;
mod layers;
mod presets;
mod timelines;
mod trims;

use audiograph_runtime::Instance;
use audiograph_tests::{
    Audio, Project, Rig,
    signals::{RATE, dc, frames, noise, tone},
};

/// The RMS level of each tone, on one side.
const TONE_DB: f64 = -12.041 - 3.010;

fn hiss() -> Vec<f32> {
    noise(7, 0.25, 2.0)
}

/// A project with `sections`, in which the event "e" plays `play`.
fn source(sections: &str, play: &str) -> String {
    format!(
        r#"(project: (limiter: false), parameters: {{"x": Number(default: 1), "l": Label(of: ["p", "q", "r"])}},
        imports: [(files: "*.wav", codec: Float), (files: "streamed.wav", stream: true)], {sections} events: {{"e": (play: {play})}})"#
    )
}

/// Its clips are the same on both sides, so each side of the mix is what the gains make of them.
fn project(sections: &str, play: &str) -> Project {
    let tones = [200, 1000, 5000].map(|hz| (format!("{hz}.wav"), tone(hz.into(), 0.25, 2.0)));
    let others =
        [("dc.wav", dc(0.5, 1.0)), ("short.wav", dc(0.5, 0.25)), ("hiss.wav", hiss()), ("streamed.wav", hiss())];
    let clips = others.into_iter().map(|(name, samples)| (name.to_owned(), samples)).chain(tones);
    let text = source(sections, play);
    clips.fold(Project::new().source(&text), |project, (name, samples)| project.wav(&name, RATE, &[&samples, &samples]))
}

fn playing(sections: &str, play: &str) -> (Rig, Instance) {
    let mut rig = project(sections, play).start();
    let instance = rig.engine.post("e").unwrap();
    (rig, instance)
}

fn played(play: &str, seconds: f64) -> Audio {
    playing("", play).0.run(seconds).only(0)
}

/// The RMS level of one tone on the left, against that of its clip.
fn gain_db(audio: &Audio, hz: f64) -> f64 {
    audio.only(0).tone_db(hz) - 3.010 - TONE_DB
}

#[track_caller]
fn assert_levels(audio: &Audio, expected: &[(f64, f64)], tolerance: f64) {
    for &(at_s, level) in expected {
        let found = f64::from(audio.channel(0)[frames(at_s)]);
        assert!((found - level).abs() <= tolerance, "at {at_s} s it is {found}, and not {level}");
    }
}

/// That from `from_s` to `to_s` it is the hiss, from `clip_s` into that.
#[track_caller]
fn assert_hiss(audio: &Audio, (from_s, to_s): (f64, f64), clip_s: f64) {
    let (found, hiss) = (&audio.channel(0)[frames(from_s)..frames(to_s)], hiss());
    let wrong = found.iter().zip(&hiss[frames(clip_s)..]).position(|(found, wanted)| (found - wanted).abs() > 1e-6);
    assert_eq!(wrong, None, "from {from_s} s it is not the hiss from {clip_s} s");
}

/// The messages of a project's errors and warnings.
fn complaints(sections: &str, play: &str) -> Vec<String> {
    let project = project(sections, play);
    let mut session = project.session();
    let build = session.compile();
    let diagnostics = session.pack(&build).diagnostics.into_iter();
    diagnostics.map(|it| it.message).filter(|message| !message.contains(" audio: ")).collect()
}
