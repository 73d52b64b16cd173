//! What one tool plays, solos and meters in the game. All of it ends with the tool's link.

use std::collections::{BTreeSet, VecDeque};

use audiograph_schema::{
    BusId, ParameterId,
    command::{Command, Emitter, Instance, ParameterValue, Placement, Scope, SpaceCommand, Target},
    limits::MAX_BUSES,
    live::{Audition, Tag, Toggle},
};

use crate::{Post, control::Remote};

/// One more stops the oldest, so that a tool can never take much of the game's pools.
const MAX_AUDITIONS: usize = 32;
const MAX_VALUES: usize = 64;

struct Playing {
    tag: Tag,
    instance: Instance,
    emitter: Option<Emitter>,
}

pub(super) struct Auditions<'a> {
    remote: &'a Remote,
    playing: VecDeque<Playing>,
    toggles: BTreeSet<(Toggle, BusId)>,
}

impl<'a> Auditions<'a> {
    pub fn new(remote: &'a Remote) -> Self {
        Self { remote, playing: VecDeque::new(), toggles: BTreeSet::new() }
    }

    pub fn play(&mut self, tag: Tag, audition: &Audition) -> Result<Instance, String> {
        self.stop(tag);
        if self.playing.len() == MAX_AUDITIONS {
            self.stop(self.playing[0].tag);
        }
        let emitter = audition.position.map(|_| self.remote.add_emitter()).transpose().map_err(|e| e.to_string())?;
        let mut post = Post::new(audition.event.as_str());
        if let (Some(emitter), Some(position)) = (emitter, audition.position) {
            self.move_emitter(emitter, position);
            post = post.on(emitter);
        }
        if let Some(line) = &audition.line {
            post = post.line(line.as_str());
        }
        for &(parameter, value) in audition.values.iter().take(MAX_VALUES) {
            post = match value {
                ParameterValue::Number(number) => post.set(parameter, number),
                ParameterValue::Label(label) => post.select(parameter, label),
            };
        }
        let posted = self.remote.post(post).map_err(|error| error.to_string());
        self.playing.push_back(Playing { tag, instance: posted.clone().unwrap_or_default(), emitter });
        posted
    }

    pub fn place(&mut self, tag: Tag, position: [f32; 3]) {
        if let Some(emitter) = self.find(tag).and_then(|playing| playing.emitter) {
            self.move_emitter(emitter, position);
        }
    }

    pub fn set(&mut self, tag: Option<Tag>, parameter: ParameterId, value: ParameterValue) {
        let on_audition = |tag| self.find(tag).map(|playing| Scope::Instance(playing.instance));
        if let Some(scope) = tag.map_or(Some(Scope::Global), on_audition) {
            // A tool may know of a parameter before the game has been sent it.
            _ = self.remote.set(parameter, scope, value);
        }
    }

    pub fn stop(&mut self, tag: Tag) {
        let Some(at) = self.playing.iter().position(|playing| playing.tag == tag) else { return };
        let Playing { instance, emitter, .. } = self.playing[at];
        self.playing.remove(at);
        self.send(Command::Stop { target: Target::Instance(instance), fade_ms: None });
        if let Some(emitter) = emitter {
            let _ = self.remote.remove_emitter(emitter);
        }
    }

    pub fn toggle(&mut self, toggle: Toggle, bus: BusId, on: bool) {
        let was_on = self.toggles.remove(&(toggle, bus));
        if on && self.toggles.len() < 2 * MAX_BUSES {
            self.toggles.insert((toggle, bus));
        } else if !was_on {
            return;
        }
        self.send(match toggle {
            Toggle::Solo => Command::Solo { bus, solo: on },
            Toggle::Meter => Command::Meter { bus, on },
        });
    }

    fn find(&self, tag: Tag) -> Option<&Playing> {
        self.playing.iter().find(|playing| playing.tag == tag)
    }

    fn move_emitter(&self, emitter: Emitter, position: [f32; 3]) {
        // A drag is not motion, and should not bend the pitch.
        let pose = Placement { position, velocity: Some([0.0; 3]), ..Placement::default() };
        self.send(Command::Space(SpaceCommand::MoveEmitter { emitter, pose }));
    }

    fn send(&self, command: Command) {
        self.remote.send(&[command]);
    }
}

impl Drop for Auditions<'_> {
    fn drop(&mut self) {
        while let Some(oldest) = self.playing.front() {
            self.stop(oldest.tag);
        }
        while let Some(&(toggle, bus)) = self.toggles.first() {
            self.toggle(toggle, bus, false);
        }
    }
}
