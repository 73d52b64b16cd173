//! The calls of one frame.

use audiograph_runtime::{Bank, Emitter, Engine, Input, Instance, Post, Saving, Speakers, Which, tools::Observer};

use crate::{random::Dice, signals::noise};

const EVENTS: [&str; 16] = [
    "e0",
    "e1",
    "e2",
    "e3",
    "e4",
    "e5",
    "e6",
    "e7",
    "tone",
    "key",
    "say",
    "chat",
    "music",
    "level/river",
    "level/hit",
    "missing",
];

/// What a game did.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// Posts that were accepted.
    pub posts: u64,
    /// Hot swaps to another build.
    pub edits: u64,
    /// Banks loaded.
    pub loads: u64,
    /// Banks unloaded.
    pub unloads: u64,
    /// Saved states that it went back to.
    pub restores: u64,
    /// The times that a stream or an input ran dry.
    pub underruns: u64,
    /// The game's frames in which some sound was virtual.
    pub virtual_frames: u64,
}

pub(super) struct Game<'a> {
    pub engine: Engine,
    builds: &'a [Vec<Bank>],
    build: usize,
    dice: Dice,
    /// Many are stale.
    instances: [Instance; 24],
    emitters: [Emitter; 3],
    saving: Option<Saving>,
    saved_emitters: [Emitter; 3],
    voice: Option<Input>,
    speech: Vec<f32>,
    observer: Option<Observer>,
    tally: Tally,
}

impl<'a> Game<'a> {
    pub fn new(engine: Engine, builds: &'a [Vec<Bank>], seed: u64) -> Self {
        let (instances, emitters, saving, saved_emitters, voice, observer, tally) = Default::default();
        let (dice, speech) = (Dice(seed), noise(7, 0.1, 0.02));
        Self {
            engine,
            builds,
            build: 0,
            dice,
            instances,
            emitters,
            saving,
            saved_emitters,
            voice,
            speech,
            observer,
            tally,
        }
    }

    pub fn frame(&mut self) {
        let (emitter, place) = (self.emitters[self.dice.roll(3)], self.place());
        _ = self.engine.move_emitter(emitter, place);
        match self.dice.roll(12) {
            0 => self.post(emitter),
            1 | 2 => {
                let instance = self.instances[self.dice.roll(self.instances.len())];
                self.dice.call(&mut self.engine, instance);
            }
            3 => self.change_something(emitter),
            _ => {}
        }
        while self.engine.poll().is_some() {}
        self.tally.virtual_frames += u64::from(self.engine.counters().virtual_voices > 0);
    }

    /// Ends what would start sounds by itself.
    pub fn leave_level(&mut self) {
        self.engine.force_starvation(false);
        self.engine.move_listener([100.0; 3]).expect("a sound position");
    }

    /// Goes back to a build's main bank, and lets go of what the game was holding.
    pub fn load_menu(&mut self, build: usize) {
        self.saving = None;
        self.voice = None;
        self.observer = None;
        for bank in &self.builds[0][1..] {
            if self.is_loaded(bank) {
                self.engine.unload(bank.name()).expect("a loaded bank");
            }
        }
        self.build = build;
        self.engine.reload([self.builds[build][0].clone()]).expect("a sound bank");
    }

    pub fn finish(mut self) -> (Engine, Tally) {
        self.tally.underruns = self.engine.counters().underruns;
        (self.engine, self.tally)
    }

    fn place(&mut self) -> [f32; 3] {
        [(); 3].map(|()| self.dice.roll(100) as f32 / 10.0 - 5.0)
    }

    fn post(&mut self, emitter: Emitter) {
        let event = EVENTS[self.dice.roll(EVENTS.len())];
        let post = match (event, &self.voice, self.dice.roll(4)) {
            ("say", ..) => Post::new(event).line("hello"),
            ("chat", Some(voice), _) => Post::new(event).input(voice),
            (.., 0) => Post::new(event).on(emitter).set("x", 0.2),
            (.., 1) => Post::new(event).at_frame(self.engine.clock() + self.dice.roll(9000) as u64),
            _ => Post::new(event).at(self.place()),
        };
        if let Ok(instance) = self.engine.post(post) {
            self.instances[self.dice.roll(self.instances.len())] = instance;
            self.tally.posts += 1;
        }
    }

    fn change_something(&mut self, emitter: Emitter) {
        let (place, coin) = (self.place(), self.dice.roll(2) == 0);
        let Self { engine, dice, .. } = self;
        match dice.roll(20) {
            0 => self.edit(),
            1..=3 => self.load_or_unload(),
            4 | 5 => engine.force_starvation(dice.roll(3) == 0),
            6 => {
                _ = engine.remove_emitter(emitter);
                let slot = self.emitters.iter().position(|it| *it == emitter).expect("one of ours");
                self.emitters[slot] = engine.add_emitter().expect("no emitter leaks");
            }
            7 => _ = engine.set_occlusion(emitter, dice.roll(3) as f32 / 2.0, 0.0),
            8 => _ = engine.move_listener(place),
            9 => _ = engine.set_locale(if coin { "en" } else { "es" }),
            10 if dice.roll(4) == 0 => {
                let rare = [Speakers::Mono, Speakers::Binaural, Speakers::Surround51];
                engine.set_speakers(rare.get(dice.roll(12)).copied().unwrap_or(Speakers::Stereo));
            }
            11 if self.voice.is_none() || dice.roll(4) == 0 => self.voice = engine.add_input(16_000, 1).ok(),
            11 => self.voice.iter_mut().for_each(|voice| _ = voice.push(&self.speech)),
            12 => {
                self.observer.iter_mut().for_each(|observer| drop(observer.frame()));
                self.observer = (dice.roll(4) == 0).then(|| engine.remote().observe());
            }
            13 => _ = if dice.roll(4) == 0 { engine.start_meter("b") } else { engine.stop_meter("b") },
            15 => _ = if dice.roll(4) > 0 { engine.set_map("keep") } else { engine.clear_map() },
            16 => _ = engine.set_door("gate", dice.roll(3) as f32 / 2.0),
            17 if dice.roll(4) == 0 => self.save_or_restore(),
            // A crowd, so that most sounds have no voice.
            18 if dice.roll(4) == 0 => (0..40).for_each(|_| self.post(emitter)),
            14 if coin => _ = engine.stop(Which::All),
            _ => _ = engine.stop(emitter),
        }
    }

    fn save_or_restore(&mut self) {
        let Some(state) = self.saving.take().and_then(|mut saving| Some(saving.try_bytes()?.to_vec())) else {
            (self.saving, self.saved_emitters) = (Some(self.engine.save_state()), self.emitters);
            return;
        };
        let restored = self.engine.restore_state(&state).expect("a sound state");
        self.emitters = self.saved_emitters.map(|emitter| restored.emitter(emitter));
        self.tally.restores += 1;
    }

    fn is_loaded(&self, bank: &Bank) -> bool {
        self.engine.banks().iter().any(|name| **name == *bank.name())
    }

    fn edit(&mut self) {
        self.build = self.dice.roll(self.builds.len());
        let loaded = Vec::from_iter(self.builds[self.build].iter().filter(|bank| self.is_loaded(bank)).cloned());
        self.engine.reload(loaded).expect("the banks of one build");
        self.tally.edits += 1;
    }

    fn load_or_unload(&mut self) {
        let others = &self.builds[self.build][1..];
        let bank = &others[self.dice.roll(others.len())];
        if self.is_loaded(bank) {
            self.engine.unload(bank.name()).expect("a loaded bank");
            self.tally.unloads += 1;
        } else {
            self.engine.load(bank.clone()).expect("a bank of the same build");
            self.tally.loads += 1;
        }
    }
}
