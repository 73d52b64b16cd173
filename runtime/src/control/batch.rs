//! The commands of one game frame, or of many while the renderer is not taking them.

use std::collections::HashMap;

use audiograph_schema::{
    DoorId, ParameterId,
    command::{Command, Emitter, Instance, Scope, SpaceCommand, Target},
};

/// A batch is merged when it first grows this long, and again each time that it doubles.
const MERGE_AT: usize = 1 << 16;
/// Past this many commands that cannot be merged, posts are refused.
const REFUSE_AT: usize = 1 << 18;

pub(super) struct Batch {
    pub commands: Vec<Command>,
    merge_at: usize,
}

/// What a command sets. A later command with the same subject makes it pointless.
#[derive(PartialEq, Eq, Hash)]
enum Subject {
    Pose(Emitter),
    Walls(Emitter),
    Listener(u8),
    Door(DoorId),
    Volume(Instance),
    Pitch(Instance),
    Place(Instance),
    Position(Instance),
    Paused(Instance),
    Value(ParameterId, Option<Emitter>, Option<Instance>),
}

impl Batch {
    pub fn new() -> Self {
        Self { commands: Vec::new(), merge_at: MERGE_AT }
    }

    #[inline]
    pub fn push(&mut self, command: Command) {
        self.commands.push(command);
        if self.commands.len() >= self.merge_at {
            self.merge();
        }
    }

    pub fn is_full(&self) -> bool {
        self.commands.len() >= REFUSE_AT
    }

    /// Gives up the commands, and goes on in `empty`.
    pub fn take(&mut self, empty: Vec<Command>) -> Vec<Command> {
        self.merge_at = MERGE_AT;
        std::mem::replace(&mut self.commands, empty)
    }

    /// Drops what a later command supersedes, unless a post in between would read it.
    #[cold]
    pub fn merge(&mut self) {
        let mut latest = HashMap::new();
        let mut kept: Vec<Command> = Vec::with_capacity(self.commands.len());
        for command in self.commands.drain(..).rev() {
            if matches!(command, Command::Post(_)) {
                latest.clear();
            }
            match subject(&command).map(|subject| *latest.entry(subject).or_insert(kept.len())) {
                Some(later) if later < kept.len() => keep_teleport(command, &mut kept[later]),
                _ if matches!(command, Command::Stop { .. }) && kept.last() == Some(&command) => {}
                _ => kept.push(command),
            }
        }
        self.commands.extend(kept.into_iter().rev());
        self.merge_at = MERGE_AT.max(2 * self.commands.len());
    }
}

fn subject(command: &Command) -> Option<Subject> {
    Some(match *command {
        Command::Space(SpaceCommand::MoveEmitter { emitter, .. }) => Subject::Pose(emitter),
        Command::Space(SpaceCommand::Occlude { emitter, .. }) => Subject::Walls(emitter),
        Command::Space(SpaceCommand::MoveListener { listener, .. }) => Subject::Listener(listener),
        Command::Space(SpaceCommand::SetDoor { door, .. }) => Subject::Door(door),
        Command::SetVolume { instance, .. } => Subject::Volume(instance),
        Command::SetPitch { instance, .. } => Subject::Pitch(instance),
        Command::Move { instance, .. } => Subject::Place(instance),
        Command::Seek { instance, .. } => Subject::Position(instance),
        Command::Pause { target: Target::Instance(instance), .. } => Subject::Paused(instance),
        Command::Set { parameter, scope: Scope::Global, .. } => Subject::Value(parameter, None, None),
        Command::Set { parameter, scope: Scope::Emitter(on), .. } => Subject::Value(parameter, Some(on), None),
        Command::Set { parameter, scope: Scope::Instance(on), .. } => Subject::Value(parameter, None, Some(on)),
        _ => return None,
    })
}

fn keep_teleport(dropped: Command, later: &mut Command) {
    use SpaceCommand::{MoveEmitter, MoveListener};
    if let Command::Space(MoveEmitter { pose: jump, .. } | MoveListener { pose: jump, .. }) = dropped
        && let Command::Space(MoveEmitter { pose, .. } | MoveListener { pose, .. }) = later
    {
        pose.teleport |= jump.teleport;
    }
}

#[cfg(test)]
mod tests {
    use audiograph_schema::command::{ParameterValue, PostCommand};

    use super::*;

    #[test]
    fn merging_keeps_stops_and_the_value_that_a_post_reads() {
        let set = |value| Command::Set {
            parameter: "rpm".into(),
            scope: Scope::Global,
            value: ParameterValue::Number(value),
        };
        let (post, stop) =
            (Command::Post(PostCommand::default()), Command::Stop { target: Target::All, fade_ms: None });
        let mut batch = Batch::new();
        batch.commands.extend([set(1.0), set(2.0), post, set(3.0), stop, set(4.0)]);
        batch.merge();
        assert_eq!(batch.commands, [set(2.0), post, stop, set(4.0)]);
    }
}
