//! Plays a case.

use std::collections::BTreeMap;

use audiograph_runtime::{Emitter, Input, Instance, Options, Post, Which};

use super::{
    case::{Call, Case, TICK_S, swell},
    tree::Tree,
};
use crate::{Audio, Rig, signals::RATE};

/// A fresh engine that has posted "a" on an emitter.
pub struct Game<'a> {
    pub rig: &'a mut Rig,
    pub emitter: Emitter,
    /// Every instance of "a", oldest first.
    pub posts: Vec<Instance>,
    /// All that has been rendered.
    pub heard: Audio,
    case: &'a Case,
    toggled: BTreeMap<&'static str, Instance>,
    inputs: Vec<Input>,
}

impl<'a> Game<'a> {
    pub fn new(rig: &'a mut Rig, case: &'a Case) -> Self {
        Self::with_nodes(rig, case, &case.a)
    }

    /// With `a` as the nodes of "a".
    pub fn with_nodes(rig: &'a mut Rig, case: &'a Case, a: &Tree) -> Self {
        rig.restart(&case.source_with(a, ""), Options::offline(case.seed));
        let emitter = rig.engine.add_emitter().expect("an emitter");
        let (heard, toggled) = (rig.run(0.0), BTreeMap::new());
        let mut game = Self { rig, emitter, posts: Vec::new(), heard, case, toggled, inputs: Vec::new() };
        game.call(&Call::Move(2.0));
        game.call(&Call::Post);
        game
    }

    pub fn newest(&self) -> Instance {
        self.posts[self.posts.len() - 1]
    }

    /// Renders so many ticks, and returns them.
    pub fn run(&mut self, ticks: u32) -> Audio {
        let audio = self.rig.run(f64::from(ticks) * TICK_S);
        self.heard.channels.iter_mut().zip(&audio.channels).for_each(|(heard, more)| heard.extend(more));
        audio
    }

    /// Makes the case's calls, from its first span of ticks on.
    pub fn play_script(&mut self) {
        self.run(self.case.ticks[0]);
        for (call, ticks) in &self.case.script {
            self.call(call);
            self.run(*ticks);
        }
    }

    /// An instance may have ended by the time that it is called on.
    pub fn call(&mut self, call: &Call) {
        let (engine, newest) = (&mut self.rig.engine, self.posts.last().copied());
        _ = match (call, newest) {
            (Call::Post, _) => {
                let mut post = Post::new("a").on(self.emitter);
                if self.case.to_string().contains("Input") {
                    let mut input = engine.add_input(RATE, 1).expect("an input");
                    input.push(&swell(RATE, 0.2));
                    post = post.input(&input);
                    self.inputs.push(input);
                }
                engine.post(post).map(|instance| self.posts.push(instance))
            }
            (Call::Stop, Some(instance)) => engine.stop(instance),
            (Call::StopOver(ms), Some(instance)) => engine.stop_over(instance, *ms),
            (Call::Pause, Some(instance)) => engine.pause(instance),
            (Call::Resume, _) => engine.resume(Which::All),
            (Call::Seek(seconds), Some(instance)) => engine.seek(instance, *seconds),
            (Call::Pitch(semitones), Some(instance)) => engine.set_pitch_st(instance, *semitones),
            (Call::Set(value), _) => engine.set("x", *value),
            (Call::Select(label), _) => engine.select("l", *label),
            (Call::Move(metres), _) => engine.move_emitter(self.emitter, [0.5, 0.0, -metres]),
            (Call::Occlude(amount), _) => engine.set_occlusion(self.emitter, *amount, 0.0),
            (Call::Toggle(event), _) => match self.toggled.remove(event) {
                Some(instance) => engine.stop(instance),
                None => engine.post(*event).map(|instance| _ = self.toggled.insert(event, instance)),
            },
            (Call::Edit(tree), _) => return self.rig.edit(&self.case.source_with(tree, "")),
            (_, None) => Ok(()),
        };
    }

    /// Ends what would keep a stopped sound waiting: pauses, and a blend that stands still.
    pub fn let_go(&mut self) {
        std::mem::take(&mut self.toggled).into_values().for_each(|instance| _ = self.rig.engine.stop(instance));
        self.call(&Call::Resume);
        self.call(&Call::Set(0.5));
    }
}
