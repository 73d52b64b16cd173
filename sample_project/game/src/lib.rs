//! A small top-down game that shows how to integrate Audiograph. Start reading at `audio.rs`.

// The window is the only reader of some of the world.
#![cfg_attr(not(feature = "window"), allow(dead_code))]

mod audio;
mod launch;
mod settings;
mod tour;
#[cfg(feature = "window")]
mod window;
mod world;

use std::{collections::BTreeSet, sync::Mutex};

pub use audio::load_banks;
use audio::{Audio, SavedAudio};
use audiograph_runtime::{Engine, Error};
pub use launch::main;
use settings::Settings;
pub use tour::Tour;
use world::{Controls, World};

/// The whole game, less its window.
pub struct Game {
    world: World,
    settings: Settings,
    audio: Audio,
    saved: Option<(World, SavedAudio)>,
}

impl Game {
    /// Starts a game whose sound goes to `engine`.
    pub fn new(engine: Engine) -> Result<Self, Error> {
        Ok(Self { world: World::new(), settings: Settings::default(), audio: Audio::new(engine)?, saved: None })
    }

    /// The engine that it plays through.
    pub fn engine(&mut self) -> &mut Engine {
        &mut self.audio.engine
    }

    /// The lines being spoken.
    pub fn subtitles(&self) -> Vec<String> {
        self.audio.subtitles()
    }

    /// Keeps the game as it is now, in memory.
    pub fn quick_save(&mut self) {
        self.saved = Some((self.world.clone(), self.audio.save()));
    }

    /// Goes back to the last quick save, if there is one.
    pub fn quick_load(&mut self) {
        let Some((world, audio)) = &mut self.saved else { return };
        match self.audio.load(audio) {
            Ok(true) => self.world = world.clone(),
            Ok(false) => {}
            Err(error) => log_once(format!("audio: {error}")),
        }
    }

    fn frame(&mut self, controls: Controls, dt: f32) {
        let occurred = if self.settings.paused { Vec::new() } else { self.world.advance(controls, dt) };
        self.audio.update(&self.world, &occurred, self.settings);
    }
}

/// Prints a problem, unless it has been printed before: many recur on every frame.
fn log_once(problem: String) {
    static SEEN: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    if SEEN.lock().is_ok_and(|mut seen| seen.insert(problem.clone())) {
        eprintln!("{problem}");
    }
}
