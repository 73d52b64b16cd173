//! The editor, driven through its window with no display.

mod authoring;
mod dialogue;
mod files;
mod gestures;
mod importing;
mod inspector;
mod jobs;
mod maps;
mod merging;
mod mixing;
mod notes;
mod pictures;
mod profiling;
mod safety;
mod several;
mod shaping;
mod structure;
#[path = "../support/mod.rs"]
mod support;
mod tables;
mod timeline;
mod workspace;

use audiograph_tests::signals::tone;
use support::{CENTRED_DB, Studio};

/// The peak level of each test tone in one channel, with every gain at 0 dB.
const TONE_DB: f64 = -20.0 + CENTRED_DB;

const MIX: &str = r#"// The mix.
(
    buses: {
        "music": (volume_db: -6), // Under the talk.
        "dialogue": (),
        "cave": (),
    },
    ducks: {
        "talk": (trigger: "dialogue", targets: ["music"], amount_db: -12, release_ms: 50),
    },
    attenuations: {
        "near": (rolloff: Inverse, min_m: 1, max_m: 50),
    },
    snapshots: {"paused": ()},
    events: {
        "theme": (play: Loop(Clip("low.wav")), bus: "music"),
        "voice": (play: Loop(Clip("high.wav")), bus: "dialogue"),
        "world/hum": (play: Loop(Clip("low.wav")), attenuation: "near"),
    },
)
"#;

/// A small project whose music is a tone of 500 Hz, and whose dialogue is one of 2000 Hz.
fn studio() -> Studio {
    let studio = Studio::new();
    studio.wav("project/low.wav", &tone(500.0, 0.1, 1.0)).wav("project/high.wav", &tone(2000.0, 0.1, 1.0));
    studio.write("project/mix.audiograph", MIX);
    studio
}
