//! Effects and meters in a running mix. Their formulas are tested beside the kernels.

mod changes;
mod custom;
mod meters;
mod rooms;
mod routing;
mod sweep;
mod tails;

use audiograph_tests::{Project, Rig};

/// One of each kind, every one named "fx".
const EVERY_EFFECT: [&str; 20] = [
    r#"LowPass(name: "fx", cutoff_hz: 300, slope_db_per_octave: 42)"#,
    r#"HighPass(name: "fx", cutoff_hz: 300, slope_db_per_octave: 24)"#,
    r#"BandPass(name: "fx", frequency_hz: 300)"#,
    r#"Notch(name: "fx", frequency_hz: 300)"#,
    r#"Peak(name: "fx", frequency_hz: 200, gain_db: 6)"#,
    r#"LowShelf(name: "fx", frequency_hz: 300, gain_db: -9)"#,
    r#"HighShelf(name: "fx", frequency_hz: 100, gain_db: -9, slope_db_per_octave: 24)"#,
    r#"Eq(name: "fx", bands: [(kind: HighPass, frequency_hz: 80), (frequency_hz: 250, gain_db: -6)])"#,
    r#"Compressor(name: "fx", threshold_db: -30, makeup_db: 6)"#,
    r#"Gate(name: "fx", attack_ms: 10)"#,
    r#"Limiter(name: "fx", ceiling_db: -18, true_peak: true)"#,
    r#"Loudness(name: "fx", speed_db_per_s: 12)"#,
    r#"Delay(name: "fx", time_ms: 33, feedback: 0.3, ping_pong: true)"#,
    r#"Chorus(name: "fx")"#,
    r#"Flanger(name: "fx")"#,
    r#"Tremolo(name: "fx", spread_deg: 180)"#,
    r#"Distortion(name: "fx", drive_db: 6, output_db: -6)"#,
    r#"BitCrusher(name: "fx", bits: 14)"#,
    r#"Reverb(name: "fx", preset: Room)"#,
    r#"Convolution(name: "fx", impulse: "room")"#,
];

/// A project whose event "e" loops `a.wav` on a bus "b" with these fields.
fn source(project: &str, bus: &str, sections: &str) -> String {
    format!(
        r#"(project: (limiter: false, {project}), buses: {{"b": ({bus})}}, {sections}
            impulses: {{"room": (file: "room.wav", raw: true)}}, events: {{"e": (play: Loop(Clip("a.wav")), bus: "b")}})"#
    )
}

/// The files that [`source`] names: this sound on both sides, and a room of two reflections.
fn files(sound: &[f32]) -> Project {
    let mut room = vec![0.0; 20_000];
    (room[100], room[19_999]) = (0.5, 0.25);
    Project::new().wav("a.wav", 48_000, &[sound, sound]).mono("room.wav", &room)
}

fn playing(project: Project, source: &str) -> Rig {
    let mut rig = project.source(source).start();
    rig.engine.post("e").unwrap();
    rig
}

fn with_effects(effects: &str) -> String {
    source("", &format!("effects: [{effects}]"), "")
}
