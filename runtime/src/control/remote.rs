use std::sync::{Arc, atomic::Ordering::Relaxed};

use audiograph_schema::{
    Content, EventId, Kind, MediaHash, Name, ParameterId, Project,
    command::{Command, Emitter, Instance},
    command::{ParameterValue, Scope},
};

use super::{Error, Observer, Post, batch::Batch, hub::Hub};
use crate::{
    boundary::Parcel,
    media::{Homes, Media, Update},
};

/// A tool's handle on a running engine. Its calls need no commit, and can come from any thread.
#[derive(Clone)]
pub struct Remote {
    pub(crate) hub: Arc<Hub>,
}

impl Remote {
    /// Checks and prepares a load, an unload or an edit on this thread, and has the renderer apply it at a block's start.
    pub fn apply(&self, update: Update) -> Result<(), Error> {
        let mut linker = self.hub.linker();
        let linked = linker.link(update).map_err(Error::Invalid)?;
        self.hub.shared.media_bytes.store(linker.media_bytes(), Relaxed);
        if let Some(mix) = &linked.swap.mix {
            self.hub.shared.report().make_room(mix);
        }
        let mut locked = self.hub.pumped();
        let (before, after) = (&locked.directory.mix, linked.swap.mix.as_ref());
        if let Some(mix) =
            after.filter(|mix| !before.buses.is_empty() && mix.project.speakers != before.project.speakers)
        {
            self.hub.prepare_for(mix.project.speakers, &mut locked);
        }
        linked.enter(&mut locked.directory);
        locked.retire(linked.retired);
        locked.end.send(Parcel::Swap(Box::new(linked.swap)));
        Ok(())
    }

    /// Everything that is loaded, with every edit so far.
    pub fn content(&self) -> Content {
        self.hub.linker().content.clone()
    }

    /// The same, with the banks that it comes from.
    #[cfg(feature = "live")]
    pub(crate) fn content_and_ledger(&self) -> (Content, super::ledger::Ledger) {
        let linker = self.hub.linker();
        (linker.content.clone(), linker.ledger.clone())
    }

    /// A loaded piece of media.
    pub fn media(&self, hash: MediaHash) -> Option<Media> {
        self.hub.linker().media.get(&hash).cloned()
    }

    /// Which bank each event of the build is in.
    pub fn homes(&self) -> Option<Arc<Homes>> {
        self.hub.lock().directory.homes.clone()
    }

    /// How many updates have been applied.
    pub fn revision(&self) -> u64 {
        self.hub.lock().directory.revision
    }

    /// The settings that the engine started with. Its rate and counts stay, whatever is edited.
    pub fn project(&self) -> &Project {
        &self.hub.project
    }

    /// See [`Engine::seed`](crate::Engine::seed).
    pub fn seed(&self) -> u64 {
        self.hub.seed
    }

    /// See [`Engine::clock`](crate::Engine::clock).
    pub fn clock(&self) -> u64 {
        self.hub.clock()
    }

    /// The name of an event that is loaded, or that the game tried to post by name.
    pub fn event_name(&self, event: EventId) -> Option<Name> {
        let locked = self.hub.lock();
        let loaded =
            locked.directory.events.get(&event).map(|(index, _)| locked.directory.names.name(Kind::Event, *index));
        loaded.or_else(|| {
            locked
                .unknown_names
                .get(&event)
                .or(locked.directory.homes.as_ref().and_then(|homes| homes.name_of(event)))
                .cloned()
        })
    }

    /// Starts an event, in a batch of its own.
    pub fn post<'a>(&self, post: impl Into<Post<'a>>) -> Result<Instance, Error> {
        let (mut locked, mut batch) = (self.hub.pumped(), Batch::new());
        self.hub.post(&mut locked, &post.into(), &mut batch).inspect(|_| locked.send(&mut batch))
    }

    /// Makes an emitter, at the origin.
    pub fn add_emitter(&self) -> Result<Emitter, Error> {
        self.hub.open_emitter().inspect(|&emitter| self.send(&[Command::AddEmitter(emitter)]))
    }

    /// Removes an emitter.
    pub fn remove_emitter(&self, emitter: Emitter) -> Result<(), Error> {
        self.hub.close_emitter(emitter)?;
        self.send(&[Command::RemoveEmitter(emitter)]);
        self.hub.lock().emitter_slots.give_back(emitter.slot, emitter.generation);
        Ok(())
    }

    /// Sets a parameter as the game would, in a batch of its own.
    pub fn set(&self, parameter: ParameterId, scope: Scope, value: ParameterValue) -> Result<(), Error> {
        let mut locked = self.hub.pumped();
        let command = locked.set(parameter.into(), scope, value.into())?;
        locked.end.send(Parcel::Batch(vec![command]));
        Ok(())
    }

    /// Sends commands as they are, handles included, as one batch. The renderer ignores those that are faulty.
    pub fn send(&self, commands: &[Command]) {
        let mut locked = self.hub.pumped();
        self.hub.prepare_for_all(commands, &mut locked);
        locked.end.send(Parcel::Batch(commands.to_vec()));
    }

    /// Starts watching the mixer.
    pub fn observe(&self) -> Observer {
        Observer::new(self.hub.clone())
    }

    /// Takes back what the renderer has finished with, as each commit does, and returns how many batches and updates it
    /// has yet to apply.
    pub fn pump(&self) -> usize {
        self.hub.pumped().end.outstanding()
    }
}
