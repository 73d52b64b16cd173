//! Delays, modulation, distortion, and the game's own effects.

use std::collections::BTreeMap;

use crate::{
    Name,
    describe::{Step, Walker, asset},
};

/// How many settings a custom effect may have.
pub const MAX_CUSTOM_SETTINGS: usize = 32;

effect! {
    /// Echoes. The first is at unity.
    #[asset]
    pub struct Delay(wet = 1.0, dry = 0.0) {
        /// The time between echoes.
        #[field(default = 250.0, range = 0..=10_000)]
        pub time_ms: f32,
        /// The gain from each echo to the next.
        #[field(range = 0..=0.99)]
        pub feedback: f32,
        /// Each echo loses more of what lies above this. The highest takes nothing.
        #[field(default = 96_000.0, range = 100..=96_000)]
        pub damping_hz: f32,
        /// While music with a tempo plays, the time in beats. At 0, `time_ms` always holds.
        #[field(range = 0..=16)]
        pub beats: f32,
        /// Makes the echoes alternate between left and right.
        pub ping_pong: bool,
        /// The longest time that curves, snapshots and tempo may ask for, which decides the memory taken.
        #[field(default = 1000, range = 0..=10_000)]
        pub max_time_ms: u32,
    }
}

impl Delay {
    /// The longest time that it can take on: enough for its own time, and for its beats at 40 a minute.
    pub fn longest_ms(&self) -> f32 {
        self.time_ms.max(self.max_time_ms as f32).max(self.beats * 1500.0)
    }
}

effect! {
    /// Thickens sound with copies whose delays sway.
    #[asset]
    pub struct Chorus(wet = 0.7, dry = 0.7) {
        /// The shortest delay.
        #[field(default = 15.0, range = 1..=50)]
        pub delay_ms: f32,
        /// How much longer it gets.
        #[field(default = 4.0, range = 0..=20)]
        pub depth_ms: f32,
        /// How often it sways.
        #[field(default = 0.8, range = 0.01..=20)]
        pub rate_hz: f32,
        /// How far the right side lags behind the left.
        #[field(default = 90.0, range = 0..=180)]
        pub spread_deg: f32,
        /// How many copies there are.
        #[field(default = 3, range = 1..=4)]
        pub voices: u8,
    }
}

effect! {
    /// Sweeps a comb of notches.
    #[asset]
    pub struct Flanger(wet = 0.5, dry = 0.5) {
        /// The shortest delay.
        #[field(default = 1.0, range = 0.1..=20)]
        pub delay_ms: f32,
        /// How much longer it gets.
        #[field(default = 3.0, range = 0..=20)]
        pub depth_ms: f32,
        /// How often it sweeps.
        #[field(default = 0.25, range = 0.01..=20)]
        pub rate_hz: f32,
        /// Sharpens the comb. Below zero it sounds hollow.
        #[field(default = 0.5, range = -0.95..=0.95)]
        pub feedback: f32,
        /// How far the right side lags behind the left.
        #[field(range = 0..=180)]
        pub spread_deg: f32,
    }
}

effect! {
    /// Makes the volume pulse.
    #[asset]
    pub struct Tremolo(wet = 1.0, dry = 0.0) {
        /// How often it dips.
        #[field(default = 5.0, range = 0.01..=1000)]
        pub rate_hz: f32,
        /// How far it dips, where 1 reaches silence.
        #[field(default = 0.5, range = 0..=1)]
        pub depth: f32,
        /// While music with a tempo plays, the beats from dip to dip. At 0, `rate_hz` always holds.
        #[field(range = 0..=16)]
        pub beats: f32,
        /// How far the right side lags behind the left. At 180 the sound swings between them.
        #[field(range = 0..=180)]
        pub spread_deg: f32,
    }
}

effect! {
    /// Overdrives, at four times the rate so that little aliases. It delays the sound by 32 frames.
    #[asset]
    pub struct Distortion(wet = 1.0, dry = 0.0) {
        /// The curve.
        pub shape: Waveshape,
        /// The gain into the curve, which levels off at full scale.
        #[field(default = 12.0, range = -12..=60)]
        pub drive_db: f32,
        /// The gain afterwards.
        #[field(range = -60..=12)]
        pub output_db: f32,
    }
}

/// The curve of a distortion.
#[asset]
#[derive(Copy, Default, Eq)]
pub enum Waveshape {
    /// Rounds peaks off.
    #[default]
    Soft,
    /// Cuts them flat.
    Hard,
    /// Folds them back.
    Fold,
}

effect! {
    /// Lowers the resolution and the sample rate.
    #[asset]
    pub struct BitCrusher(wet = 1.0, dry = 0.0) {
        /// The resolution of full scale.
        #[field(default = 8.0, range = 1..=24)]
        pub bits: f32,
        /// How often a new sample is taken. At the project's rate or above, every one is.
        #[field(default = 192_000.0, range = 100..=192_000)]
        pub rate_hz: f32,
    }
}

effect! {
    /// Changes the pitch, and keeps the speed, by repeating or skipping short stretches where they match. The sound
    /// comes out up to `window_ms` late.
    #[asset]
    pub struct PitchShift(wet = 1.0, dry = 0.0) {
        /// Added to the pitch.
        #[field(range = -24..=24)]
        pub pitch_st: f32,
        /// The longest stretch. A long one suits low notes and chords, and a short one keeps attacks single.
        #[field(default = 50.0, range = 20..=100)]
        pub window_ms: f32,
    }
}

effect! {
    /// An effect that the game registers. Where none has that name, as in the tools, sound goes past it.
    #[asset(check)]
    pub struct Custom(wet = 1.0, dry = 0.0) {
        /// The name that the game registers it under.
        #[field(required)]
        pub effect: Name,
        /// Numbers for the effect, which curves and snapshots can drive by their names.
        #[field(range = -1e9..=1e9)]
        pub settings: BTreeMap<Name, f32>,
    }
}

impl Custom {
    fn check(&self, walker: &mut Walker<'_>) {
        walker.at_most("settings", self.settings.len(), MAX_CUSTOM_SETTINGS);
        for name in self.settings.keys().filter(|name| ["wet", "dry", "bypass"].contains(&name.as_str())) {
            let steps = [Step::Field("settings"), Step::Key(name.clone())];
            walker.fault(&steps, format!("every effect already has a setting named {name:?}"), "choose another name");
        }
    }
}
