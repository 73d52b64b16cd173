//! Carries out the game's commands and the actions of nodes. Journals and tools also supply commands, so none is trusted.

use audiograph_dsp::{BLOCK, math::semitones_to_ratio};
use audiograph_schema::{
    EventId,
    command::{Command, Emitter, Instance, Place, PostCommand, Scope, SpaceCommand, Target, are_coordinates},
};

use super::{
    mixer::Mixer,
    parameters::Owner,
    player::{Act, Ending, Part, Phase, Player, State},
    pool::Id,
    roster::Tag,
};
use crate::{
    boundary::{Note, Reason, What},
    linked::{Action, Mix, gain_of},
};

/// How many actions are carried out in one block, so that events which post each other cannot hang the mixer.
pub(super) const ACTIONS_A_BLOCK: u32 = 1024;

fn volume(db: f32) -> f32 {
    gain_of(db.min(96.0))
}

fn pitch(semitones: f32) -> f32 {
    if semitones.is_nan() { 1.0 } else { semitones_to_ratio(semitones.clamp(-120.0, 120.0)) }
}

impl Mixer {
    pub fn apply(&mut self, mut commands: &[Command]) {
        // The values for the next post.
        let mut values = None;
        while let [command, later @ ..] = self.stage.world.take_moves(commands) {
            commands = later;
            match *command {
                Command::Space(SpaceCommand::SetSpeakers(speakers)) => self.stage.switch.wanted = speakers,
                Command::Space(ref command) => self.stage.world.apply(command),
                Command::Post(ref post) => {
                    self.stage.end.shared.open(post.instance);
                    self.post(post, self.event_ids.find(post.event.0), &mut values, None);
                    self.stage.values.clear(&mut values);
                    self.run_actions();
                }
                Command::Stop { target, fade_ms } => {
                    self.change_target(target, |act| act.stop(fade_ms.filter(|ms| ms.is_finite()), Ending::Stopped));
                }
                Command::Pause { target, paused } => self.change_target(target, |act| act.me.is_paused = paused),
                Command::Seek { instance, seconds } => {
                    self.change_target(Target::Instance(instance), |act| act.seek(seconds.max(0.0)));
                    self.run_actions();
                }
                Command::SeekMusic { instance, position } => {
                    self.change_target(Target::Instance(instance), |act| act.seek_music(position));
                }
                Command::SetVolume { instance, volume_db } => {
                    self.change_target(Target::Instance(instance), |act| act.me.volume = volume(volume_db));
                }
                Command::SetPitch { instance, pitch_st } => {
                    self.change_target(Target::Instance(instance), |act| act.me.pitch = pitch(pitch_st));
                }
                Command::Set { parameter, scope, value } => {
                    let Some(index) = self.mix.parameter_ids.find(parameter.0) else { continue };
                    let owner = match scope {
                        Scope::Global => Owner::Global,
                        Scope::Emitter(emitter) => Owner::Emitter(emitter),
                        Scope::NextPost => Owner::List(&mut values),
                        Scope::Instance(instance) => match self.roster.find(instance) {
                            Some(id) => Owner::List(&mut self.roster.players[id].state.locals),
                            None => continue,
                        },
                    };
                    self.stage.values.set(owner, index, value, &self.mix, &self.stage.time);
                    self.stage.buses.is_steered &= scope != Scope::Global;
                }
                Command::AddEmitter(emitter) => {
                    self.stage.world.add_emitter(emitter);
                    self.stage.values.reset_emitter(emitter);
                }
                Command::RemoveEmitter(emitter) => self.remove_emitter(emitter),
                Command::Meter { bus, on } => {
                    if let Some(index) = self.mix.bus_ids.find(bus.0) {
                        self.meters.set(index, on, self.stage.buses.speakers);
                    }
                }
                Command::Locale(locale) => self.stage.dialogue.locale = Some(locale),
                Command::Solo { bus, solo } => {
                    if let Some(index) = self.mix.bus_ids.find(bus.0) {
                        self.stage.buses.strips[index as usize].is_soloed = solo;
                    }
                }
            }
        }
        self.stage.values.clear(&mut values);
    }

    /// Makes a player, which takes `values`, and begins it unless its frame is in a later block.
    pub fn post(&mut self, post: &PostCommand, event: Option<u32>, values: &mut Option<Id>, bed_of: Option<u32>) {
        let program = event.and_then(|event| Some((event, self.stage.events[event as usize].program.clone()?)));
        let Some((event, program)) = program else {
            return self.refuse(post.instance, post.event, Reason::UnknownEvent);
        };
        let part = self.roster.players.vacancy().and_then(|_| self.stage.parts.add(Part::PLAIN));
        let Some(part) = part else { return self.refuse(post.instance, program.id, Reason::PoolFull) };
        let place = match post.place {
            Place::On(emitter) if !self.stage.values.has_emitter(emitter) => Place::Flat,
            Place::At(position) if !are_coordinates(&position) => Place::Flat,
            place => place,
        };
        let state = State {
            place,
            line: post.line,
            input: post.input,
            volume: volume(post.volume_db),
            pitch: pitch(post.pitch_st),
            locals: values.take(),
            bed_of,
            ..State::new(post.instance, event, part, post.frame)
        };
        if let Some(id) = self.roster.add(Player { tree: program.tree.clone(), program, state }) {
            self.begin_if_due(id);
        }
    }

    fn refuse(&mut self, instance: Instance, event: EventId, why: Reason) {
        self.stage.end.notify(Note { frame: self.stage.time.frame(), instance, event, what: What::Refused(why) });
        self.stage.end.release(instance);
    }

    #[inline]
    pub fn begin_if_due(&mut self, id: Id) {
        let (Phase::Scheduled(frame), now) = (self.roster.players[id].state.phase, self.stage.time.frame()) else {
            return;
        };
        let point = self.roster.players[id].program.source.quantise.zip(self.stage.pulse);
        let due = point.and_then(|(point, pulse)| pulse.next(point)).unwrap_or(frame);
        let at = due.saturating_sub(now);
        if at >= BLOCK as u64 || due < frame {
            // The music may change its mind, so one that waits for it asks in every block from its own frame on.
            self.roster.wake_at[id as usize] = frame / BLOCK as u64;
            return;
        }
        match self.admit(id, now + at) {
            Ok(()) => {
                self.change(id, |act| act.begin(at));
                self.keep_within_pool(id);
            }
            Err(why) => self.change(id, |act| act.cut(Ending::Refused(why))),
        }
    }

    fn admit(&mut self, id: Id, frame: u64) -> Result<(), Reason> {
        let Player { program, state, .. } = &self.roster.players[id];
        let cooldown = self.stage.time.whole_frames(program.source.cooldown_ms);
        let last_start = self.stage.events[state.event as usize].last_start;
        if last_start.is_some_and(|last| frame.abs_diff(last) < cooldown.into()) {
            return Err(Reason::Cooldown);
        }
        // A `Classic` sound is fixed by the pose and the gains at its post.
        if program.attenuation.is_some_and(|index| self.mix.falloffs[index as usize].is_classic()) {
            self.steer_buses();
            let mut act = self.roster.players[id].act(&self.mix, &mut self.stage);
            if !act.locate(act.me.root_part) {
                return Err(Reason::OutOfRange);
            }
        }
        self.make_room(id, frame)
    }

    /// Wakes a player, and does something to it.
    pub fn change(&mut self, id: Id, change: impl FnOnce(&mut Act<'_>)) {
        let mut act = self.roster.players[id].act(&self.mix, &mut self.stage);
        if act.me.phase != Phase::Over {
            act.catch_up();
            change(&mut act);
            act.me.cruise = None;
            self.roster.wake_at[id as usize] = 0;
            self.take_note_of(id);
        }
    }

    /// Changes each player whose tag `matches`.
    pub fn change_each(&mut self, matches: impl Fn(Id, &Tag, &Mix) -> bool, mut change: impl FnMut(&mut Act<'_>)) {
        for position in 0..self.roster.order.len() {
            let id = self.roster.order[position];
            if matches(id, &self.roster.tags[id as usize], &self.mix) {
                self.change(id, &mut change);
            }
        }
    }

    fn change_target(&mut self, target: Target, change: impl FnMut(&mut Act<'_>)) {
        match target {
            Target::Instance(instance) => self.roster.find(instance).map_or((), |id| self.change(id, change)),
            Target::All => self.change_each(|_, _, _| true, change),
            Target::Emitter(emitter) => self.change_each(|_, tag, _| tag.emitter == Some(emitter), change),
            Target::Event(event) => {
                let event = self.event_ids.find(event.0);
                self.change_each(|_, tag, _| Some(tag.event) == event, change);
            }
        }
    }

    fn remove_emitter(&mut self, emitter: Emitter) {
        if !self.stage.values.has_emitter(emitter) {
            return;
        }
        self.change_target(Target::Emitter(emitter), |act| {
            let has_begun = !matches!(act.me.phase, Phase::Scheduled(_));
            act.stage.values.inherit(emitter, &mut act.me.locals);
            act.me.place = Place::At(act.stage.world.position_of(emitter));
            act.for_each_part(|act, part| {
                act.stage.parts[part].tracker.iter_mut().for_each(|tracker| tracker.keep_body(&act.stage.world));
            });
            let is_loop = if has_begun { act.is_endless() } else { act.tree.node(0).endless };
            // One that waits for a voice could wait for ever, where nothing can move it any more.
            if is_loop || act.me.is_held {
                act.stop(None, Ending::Stopped);
            }
        });
        self.stage.world.remove_emitter(emitter);
        self.stage.values.reset_emitter(Emitter { generation: 0, ..emitter });
    }

    /// Carries out the actions that nodes have asked for, and those that these ask for in turn.
    #[inline]
    pub fn run_actions(&mut self) {
        let mut done = 0;
        while let Some(&(by, action, frame)) = self.stage.actions.get(done).filter(|_| self.actions_left > 0) {
            (done, self.actions_left) = (done + 1, self.actions_left - 1);
            self.run_action(by, action, frame);
        }
        self.stage.actions.clear();
    }

    fn run_action(&mut self, by: Instance, action: Action, frame: u64) {
        let Some(actor) = self.roster.find(by) else { return };
        let State { place, line, input, .. } = self.roster.players[actor].state;
        let (which, paused) = match action {
            Action::Post(event) => {
                let instance = self.roster.own_handle();
                let post = PostCommand { instance, place, frame, line, input, ..PostCommand::default() };
                return self.post(&post, Some(event), &mut None, None);
            }
            Action::Stop(which) => (which, None),
            Action::Pause(which, paused) => (which, Some(paused)),
        };
        let emitter = self.roster.tags[actor as usize].emitter;
        let matches = |id: Id, tag: &Tag, mix: &Mix| {
            id != actor
                && which.event.is_none_or(|event| event == tag.event)
                && which.bus.is_none_or(|bus| mix.is_within(tag.bus, bus))
                && (!which.same_emitter || tag.emitter == emitter)
        };
        self.change_each(matches, |act| match paused {
            Some(paused) => act.me.is_paused = paused,
            None => act.stop(which.fade_ms, Ending::Stopped),
        });
    }
}
