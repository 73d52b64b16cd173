//! The world as the commands that would build it.

use audiograph_schema::command::{Emitter, Placement, Shape, SpaceCommand};

use super::{Acoustics, Heading, Listener, MAX_LISTENERS, World};

impl World {
    /// The most commands that [`save`](Self::save) gives for one emitter.
    pub const COMMANDS_OF_EMITTER: usize = 4;

    /// The most that it gives for the map.
    pub const COMMANDS_OF_MAP: usize = Acoustics::COMMANDS;

    /// Gives what would put the listeners, areas, doors and emitters where they are.
    pub fn save(&self, mut give: impl FnMut(SpaceCommand)) {
        for (listener, it) in (0..).zip(&self.listeners) {
            let (position, forward) = (it.position.into(), (-it.basis.back).into());
            let pose = Placement { position, forward, velocity: it.motion.given(), teleport: true };
            let (up, attenuation_point) = (it.basis.up.into(), Some(it.attenuation_point.into()));
            if it.position != Listener::AT_ORIGIN.position || it.active {
                give(SpaceCommand::MoveListener { listener, pose, up, attenuation_point });
            }
            if !it.active {
                give(SpaceCommand::RemoveListener(listener));
            }
        }
        self.areas.commands().chain(self.acoustics.commands()).for_each(&mut give);
        for (slot, it) in (0..).zip(&self.emitters).filter(|(_, it)| it.exists) {
            let (emitter, body) = (Emitter { slot, generation: it.generation }, &it.body);
            if body.relative_to.is_some() {
                give(SpaceCommand::AttachEmitter { emitter, listener: body.relative_to });
            }
            if body.shape != Shape::Point {
                give(SpaceCommand::ShapeEmitter { emitter, shape: body.shape });
            }
            if body.blocked != [0.0; 2] {
                let [occlusion, obstruction] = body.blocked;
                give(SpaceCommand::Occlude { emitter, occlusion, obstruction });
            }
            let velocity = it.has_motion.then(|| self.motions[slot as usize].given()).flatten();
            let pose =
                Placement { position: body.position.into(), forward: body.forward.into(), velocity, teleport: true };
            give(SpaceCommand::MoveEmitter { emitter, pose });
        }
    }

    /// Replaces all that is in it.
    pub fn restore(&mut self, emitters: impl Iterator<Item = Emitter>, commands: &[SpaceCommand]) {
        self.emitters.iter_mut().for_each(|slot| (slot.exists, slot.has_motion) = (false, false));
        self.areas.clear();
        self.acoustics.reset();
        self.listeners = [Listener::AT_ORIGIN; MAX_LISTENERS];
        self.listeners[0].active = true;
        emitters.for_each(|emitter| self.add_emitter(emitter));
        commands.iter().for_each(|command| self.apply(command));
        self.listeners_changed();
        self.heading = Heading::new(&self.first_listener().basis);
        self.turn.take();
        self.invalidate();
    }
}
