//! What an engine, its senders and its remotes share.

use std::{
    any::Any,
    collections::HashSet,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, AtomicU32, Ordering::*},
    },
};

use audiograph_schema::{
    EventId, Name, ParameterId, Project, Speakers,
    command::{Command, Emitter, Instance, Place, PostCommand, Scope, SpaceCommand, Target, are_coordinates},
    telemetry::{Happening, Notification, Silence},
};

use super::{
    Consumed, Error, Key, Missed, Options, Post, Tap, Which,
    batch::Batch,
    directory::{ByEvent, Directory},
    error::{duration, finite},
    history::{History, Posted},
    linker::Linker,
    post::Value,
    slots::{RankedSlots, Slots},
    space::Audible,
    values::Values,
};
use crate::{
    boundary::{Asker, GameEnd, Parcel, Setting, Shared},
    journal::blocks::MAX_JOURNALS,
    render::BinauralBuffers,
};

/// How many names of events that were posted but do not exist are kept for tools.
const MAX_UNKNOWN_NAMES: usize = 1024;
/// How many emptied batches are kept for reuse.
const MAX_SPARE_BATCHES: usize = 16;
const MAX_FAULTS: usize = 16;

/// Something that the audio thread may still hold. It is dropped here, once nobody else does.
pub(super) type Retired = Arc<dyn Any + Send + Sync>;

pub(crate) struct Hub {
    pub shared: Arc<Shared>,
    pub seed: u64,
    /// The settings that the engine started with.
    pub project: Project,
    pub options: Options,
    locked: Mutex<Locked>,
    /// Held through a whole update, which is slow, so no game call takes it. Taken before `locked`.
    linker: Mutex<Linker>,
    /// The generation of the emitter in each slot, or zero.
    emitters: Box<[AtomicU32]>,
    /// Whether senders have left commands in `locked`.
    pub(super) has_sent: AtomicBool,
}

/// What lies behind the hub's lock, which is held only briefly, and never by the audio thread.
pub(super) struct Locked {
    pub end: GameEnd,
    pub directory: Directory,
    pub history: History,
    pub values: Values,
    /// What other threads have for the log.
    pub faults: Vec<String>,
    /// What senders have queued for the next commit.
    pub sent: Batch,
    retired: Vec<Retired>,
    pub taps: [Option<Tap>; MAX_JOURNALS],
    pub missed: Missed,
    /// What has been sent for binaural output since the engine started.
    pub binaural_bytes: usize,
    pub unknown_names: ByEvent<Name>,
    pub emitter_slots: Slots,
    /// By instance slot, for choosing rays.
    pub audible: Box<[Audible]>,
    pub instance_slots: RankedSlots,
    spare_batches: Vec<Vec<Command>>,
}

impl Hub {
    pub(super) fn new(
        project: Project,
        options: Options,
        seed: u64,
        shared: Arc<Shared>,
        end: GameEnd,
        linker: Linker,
    ) -> Self {
        let locked = Locked {
            end,
            directory: Directory::default(),
            history: History::new(shared.slots()),
            values: Values::new(project.emitters as usize, shared.slots()),
            faults: Vec::new(),
            sent: Batch::new(),
            retired: Vec::new(),
            taps: Default::default(),
            missed: Missed::default(),
            binaural_bytes: 0,
            unknown_names: ByEvent::default(),
            emitter_slots: Slots::new(project.emitters),
            audible: vec![Audible::default(); shared.slots()].into(),
            instance_slots: RankedSlots::new(project.instances),
            spare_batches: Vec::with_capacity(MAX_SPARE_BATCHES),
        };
        let emitters = (0..project.emitters).map(|_| AtomicU32::new(0)).collect();
        Self {
            shared,
            seed,
            project,
            options,
            locked: locked.into(),
            linker: linker.into(),
            emitters,
            has_sent: false.into(),
        }
    }

    #[inline]
    pub(super) fn lock(&self) -> MutexGuard<'_, Locked> {
        self.locked.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn linker(&self) -> MutexGuard<'_, Linker> {
        self.linker.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Takes the lock, and then everything that the audio thread has sent.
    pub(super) fn pumped(&self) -> MutexGuard<'_, Locked> {
        let mut locked = self.lock();
        locked.pump();
        locked
    }

    /// Sends the renderer the buffers for binaural output, if `speakers` needs them. Call it before any command that
    /// may switch to `speakers`.
    pub(super) fn prepare_for(&self, speakers: Speakers, locked: &mut Locked) {
        // A replay that has gone back may have lost what it was sent.
        let is_needed = self.options.offline || locked.binaural_bytes == 0;
        if speakers == Speakers::Binaural
            && self.options.speakers.unwrap_or(self.project.speakers) != speakers
            && is_needed
        {
            let room = BinauralBuffers::new(self.project.voices as usize, self.project.sample_rate);
            locked.binaural_bytes = room.bytes();
            locked.end.send(Parcel::Binaural(Box::new(room)));
        }
    }

    /// The same for commands that did not come through the game's calls.
    pub(super) fn prepare_for_all(&self, commands: &[Command], locked: &mut Locked) {
        for command in commands {
            if let Command::Space(SpaceCommand::SetSpeakers(speakers)) = *command {
                self.prepare_for(speakers, locked);
            }
        }
    }

    /// Records that a post never reached the renderer.
    pub fn refuse(&self, post: &Post<'_>, why: Silence) {
        self.lock().refuse(self.clock(), post, why);
    }

    /// Leaves a fault for the log, which may never be asked for.
    pub fn report_fault(&self, fault: String) {
        let faults = &mut self.lock().faults;
        faults.extend((faults.len() < MAX_FAULTS).then_some(fault));
    }

    pub fn clock(&self) -> u64 {
        self.shared.clock.load(Acquire)
    }

    #[inline]
    pub fn check_emitter(&self, emitter: Emitter) -> Result<(), Error> {
        let current = self.emitters.get(emitter.slot as usize).map(|generation| generation.load(Acquire));
        if emitter.generation != 0 && current == Some(emitter.generation) { Ok(()) } else { Err(Error::Stale) }
    }

    #[inline]
    pub fn check_instance(&self, instance: Instance) -> Result<(), Error> {
        self.shared.is_open(instance).then_some(()).ok_or(Error::Stale)
    }

    pub(super) fn check_scope(&self, scope: Scope) -> Result<(), Error> {
        match scope {
            Scope::Emitter(emitter) => self.check_emitter(emitter),
            Scope::Instance(instance) => self.check_instance(instance),
            Scope::Global | Scope::NextPost => Ok(()),
        }
    }

    pub(super) fn open_emitter(&self) -> Result<Emitter, Error> {
        self.open_emitter_at(&mut self.lock())
    }

    pub(super) fn open_emitter_at(&self, locked: &mut Locked) -> Result<Emitter, Error> {
        let (slot, generation) = locked.emitter_slots.take().ok_or(Error::Full("emitters"))?;
        self.emitters[slot as usize].store(generation, Release);
        Ok(Emitter { slot, generation })
    }

    /// Makes the handle of every instance and emitter stale, and frees their slots.
    pub(super) fn close_all(&self, locked: &mut Locked) {
        self.emitters.iter().for_each(|generation| generation.store(0, Release));
        self.shared.close_all();
        locked.emitter_slots.give_back_all();
        locked.instance_slots.give_back_all();
    }

    /// Makes the handle stale. The caller gives its slot back, once the removal has been sent.
    pub(super) fn close_emitter(&self, emitter: Emitter) -> Result<(), Error> {
        self.check_emitter(emitter).map(|()| self.emitters[emitter.slot as usize].store(0, Release))
    }

    pub(super) fn target(&self, which: Which<'_>) -> Result<Target, Error> {
        match which {
            Which::All => Ok(Target::All),
            Which::Instance(instance) => self.check_instance(instance).map(|()| Target::Instance(instance)),
            Which::Emitter(emitter) => self.check_emitter(emitter).map(|()| Target::Emitter(emitter)),
            Which::Event(event) => self.lock().directory.program(event).map(|_| Target::Event(event.id)),
        }
    }

    pub(super) fn stop(&self, which: Which<'_>, fade_ms: Option<f32>) -> Result<Command, Error> {
        duration("fade_ms", fade_ms.unwrap_or(0.0).into())?;
        Ok(Command::Stop { target: self.target(which)?, fade_ms })
    }

    /// Checks a post, gives it a handle and adds it to `batch`.
    #[inline]
    pub(super) fn post(&self, locked: &mut Locked, post: &Post<'_>, batch: &mut Batch) -> Result<Instance, Error> {
        let before = batch.commands.len();
        self.try_post(locked, post, batch).inspect_err(|error| {
            batch.commands.truncate(before);
            if let Some(why) = error.as_silence() {
                locked.refuse(self.clock(), post, why);
            }
        })
    }

    #[inline]
    fn try_post(&self, locked: &mut Locked, post: &Post<'_>, batch: &mut Batch) -> Result<Instance, Error> {
        let command = post.command;
        let crate::linked::Program { attenuation, rank, .. } = *locked.directory.program(post.event)?;
        if let Some(line) = post.line {
            locked.directory.words(line)?;
        }
        finite("volume_db", command.volume_db)?;
        finite("pitch_st", command.pitch_st)?;
        match command.place {
            Place::At(position) if !are_coordinates(&position) => return Err(Error::BadNumber("position")),
            Place::On(emitter) => self.check_emitter(emitter)?,
            _ => {}
        }
        if post.overfull {
            return Err(Error::Full("parameters on one post"));
        }
        if batch.is_full() {
            return Err(Error::QueueFull);
        }
        let first = batch.commands.len();
        for &(parameter, value) in post.values.iter().map_while(Option::as_ref) {
            batch.commands.push(locked.directory.set(parameter, Scope::NextPost, value)?);
        }
        let instance = match self.open_instance(locked, &command, rank, attenuation) {
            Some(instance) => instance,
            None => {
                locked.pump();
                self.open_instance(locked, &command, rank, attenuation).ok_or(Error::Full("instances"))?
            }
        };
        locked.history.set_user_data(instance, post.user_data);
        for set in &batch.commands[first..] {
            if let Command::Set { parameter, value, .. } = *set {
                locked.values.set(Scope::Instance(instance), parameter, value, locked.end.next_number());
            }
        }
        batch.push(Command::Post(PostCommand { instance, ..command }));
        Ok(instance)
    }

    /// A handle for a post, if there is one to be had at its rank.
    #[inline]
    pub(super) fn open_instance(
        &self,
        locked: &mut Locked,
        post: &PostCommand,
        rank: u8,
        attenuation: Option<u32>,
    ) -> Option<Instance> {
        let instance = locked.instance_slots.take(rank).map(|(slot, generation)| Instance { slot, generation })?;
        self.shared.open(instance);
        locked.history.note_post(Posted { instance, event: post.event, place: post.place, user_data: 0 });
        if let (Place::On(emitter), Some(index)) = (post.place, attenuation) {
            let radius_m = locked.directory.mix.radii_m[index as usize];
            locked.audible[instance.slot as usize] = Audible { instance, emitter, radius_m };
        }
        Some(instance)
    }
}

impl Locked {
    /// The command that sets a parameter, if the value suits it.
    pub fn set(&mut self, key: Key<'_, ParameterId>, scope: Scope, value: Value<'_>) -> Result<Command, Error> {
        let command = self.directory.set(key, scope, value)?;
        if let Command::Set { parameter, value, .. } = command {
            self.values.set(scope, parameter, value, self.end.next_number());
        }
        Ok(command)
    }

    /// Sends a batch's commands, and leaves it empty.
    pub fn send(&mut self, batch: &mut Batch) {
        let empty = self.spare_batches.pop().unwrap_or_else(|| Vec::with_capacity(batch.commands.len()));
        self.end.send(Parcel::Batch(batch.take(empty)));
    }

    pub fn retire(&mut self, retired: Vec<Retired>) {
        // A sound that was unloaded, loaded and unloaded again would otherwise keep itself alive.
        let address = |it: &Retired| Arc::as_ptr(it).addr();
        let known: HashSet<_> = self.retired.iter().map(address).collect();
        self.retired.extend(retired.into_iter().filter(|it| !known.contains(&address(it))));
    }

    pub fn pump(&mut self) {
        while let Some((block, parcel)) = self.end.take_back() {
            let (consumed, missed) = match &parcel {
                Parcel::Batch(commands) => (Consumed::Batch(commands), &mut self.missed.batches),
                Parcel::Swap(swap) => (Consumed::Update(&swap.update), &mut self.missed.updates),
                Parcel::Restore(_, state) => (Consumed::Restore(state), &mut self.missed.batches),
                Parcel::Tap(..) | Parcel::Log(..) | Parcel::Binaural(_) => continue,
                Parcel::Save(..) => {
                    self.deliver(block, parcel);
                    continue;
                }
            };
            *missed = true;
            self.taps.iter_mut().flatten().for_each(|tap| tap(block, consumed));
            if let Parcel::Batch(mut commands) = parcel
                && self.spare_batches.len() < MAX_SPARE_BATCHES
            {
                commands.clear();
                self.spare_batches.push(commands);
            }
        }
        while let Ok(Setting { scope, parameter, value, parcel }) = self.end.settings.pop() {
            self.values.set(scope, parameter, value, parcel);
        }
        // Counted first, so that an instance's last note is recorded before its slot can be used again.
        let ended = self.end.ended.slots();
        while let Ok(note) = self.end.notes.pop() {
            let mut notification = note.named(&self.directory.names);
            if let Happening::Refused(why @ Silence::UnknownEvent) = &mut notification.what
                && let Some(bank) = self.directory.bank_of(notification.event)
            {
                *why = Silence::BankNotLoaded(bank);
            }
            if let Happening::Caption(caption) = &mut notification.what {
                self.directory.translate(caption);
            }
            notification.user_data = self.history.posted(notification.instance).map_or(0, |posted| posted.user_data);
            self.history.record(notification);
        }
        for handle in self.end.ended.read_chunk(ended).into_iter().flatten() {
            self.instance_slots.give_back(handle.slot, handle.generation);
            self.values.release(handle);
        }
        // Holders come before what they hold, so one pass frees a whole chain.
        self.retired.retain(|retired| Arc::strong_count(retired) > 1);
    }

    /// Whoever asked for the state may have gone.
    fn deliver(&mut self, block: u64, parcel: Parcel) {
        match parcel {
            Parcel::Save(capture, Asker::Game(saving)) => _ = saving.send(capture),
            Parcel::Save(capture, Asker::Journal(number)) => {
                if let Some(tap) = number.upgrade().and_then(|number| self.taps[*number].as_mut()) {
                    tap(block, Consumed::Keyframe(&capture.into()));
                }
            }
            _ => {}
        }
    }

    #[cold]
    fn refuse(&mut self, frame: u64, post: &Post<'_>, why: Silence) {
        let (event, name): (EventId, _) = (post.event.id, post.event.name);
        if let Some(name) = name.filter(|_| self.unknown_names.len() < MAX_UNKNOWN_NAMES) {
            self.unknown_names.entry(event).or_insert_with(|| name.into());
        }
        self.pump();
        for tap in self.taps.iter_mut().flatten() {
            tap(frame / audiograph_dsp::BLOCK as u64, Consumed::Refused { event, name, why: &why });
        }
        let mut notification = Notification::new(frame, Instance::default(), event, Happening::Refused(why));
        notification.user_data = post.user_data;
        self.history.record(notification);
    }
}
