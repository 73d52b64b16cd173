use std::sync::{Arc, Mutex, Weak, atomic::Ordering::*};

use audiograph_dsp::Kernels;
use audiograph_schema::{
    LabelId, ParameterId, check,
    command::{Command, Emitter, Instance, Place, PostCommand, Scope, are_coordinates},
};

use super::{
    Error, Holder, Key, Options, Post, Remote, Sender, Which,
    batch::Batch,
    error::{duration, finite},
    hints::CallStats,
    hub::{Hub, Locked},
    linker::Linker,
    log::Log,
    post::Value,
    space::Surroundings,
};
use crate::{
    banks::Registry,
    boundary::{self, MAX_TAPS, Shared},
    media::Update,
    render::{
        Renderer, Setup,
        source::{Sources, SourcesControl},
    },
    threads::Threads,
};

/// The game's side of the mixer.
///
/// Calls gather in a batch, and [`commit`](Self::commit) hands the batch over, once a frame. The renderer applies it
/// whole, at the start of a block.
pub struct Engine {
    pub(crate) hub: Arc<Hub>,
    pub(crate) sources: SourcesControl,
    pub(crate) banks: Arc<Mutex<Registry>>,
    #[cfg(feature = "device")]
    pub(crate) output: crate::output::Output,
    pub(crate) loaders: Threads,
    pub(super) log: Log,
    /// By slot: alive while the game has a tap there.
    pub(super) taps: [Weak<()>; MAX_TAPS],
    pub(super) batch: Batch,
    pub(super) call_stats: CallStats,
    pub(super) surroundings: Surroundings,
    /// How far [`poll`](Self::poll) has read.
    pub(super) cursor: u64,
    /// Emitters whose removal is in `batch`.
    removed: Vec<Emitter>,
    /// Those of the renderer, which never grow.
    pub(super) pool_bytes: usize,
}

impl Engine {
    /// Starts from compiled content, as a tool does. A game starts from its main bank.
    #[doc(hidden)]
    pub fn from_update(first: Update, options: Options) -> Result<(Self, Renderer), Error> {
        if let Some(fault) = check::mix(&first.patch.content).first() {
            return Err(Error::Invalid(fault.to_string()));
        }
        let project = first.patch.content.assets.project.clone().unwrap_or_default();
        let kernels = options.simd.map_or(Ok(Kernels::detect()), |simd| {
            Kernels::new(simd).ok_or_else(|| Error::Invalid(format!("this CPU cannot run {}", simd.name())))
        })?;
        let output_rate = options.output_rate.unwrap_or(project.sample_rate);
        if !(8000..=384_000).contains(&output_rate) {
            return Err(Error::BadNumber("output_rate"));
        }
        let shared = Arc::new(Shared::new(project.instances + boundary::RESERVED_SLOTS));
        let (game_end, audio_end) = boundary::ends(shared.clone());
        let (sources, sources_control) = Sources::new(&project, kernels, options.offline, &options.workers);
        let setup = Setup {
            project: &project,
            kernels,
            seed: options.seed_or_fresh()?,
            speakers: options.speakers.unwrap_or(project.speakers),
            first_frame: options.first_frame,
            output_rate,
        };
        let renderer = Renderer::new(&setup, sources, audio_end);
        let linker = Linker::new(kernels, &project, setup.speakers, options.effects.clone(), shared.clone());
        let call_stats = CallStats::new(shared.slots());
        let engine = Self {
            #[cfg(feature = "device")]
            output: crate::output::Output::closed(shared.clone()),
            hub: Arc::new(Hub::new(project.clone(), options, setup.seed, shared, game_end, linker)),
            sources: sources_control,
            banks: Arc::default(),
            loaders: Threads::default(),
            log: Log::default(),
            taps: Default::default(),
            batch: Batch::new(),
            call_stats,
            surroundings: Surroundings::new(project.emitters),
            cursor: 0,
            removed: Vec::new(),
            pool_bytes: renderer.pool_bytes(),
        };
        engine.remote().apply(first)?;
        Ok((engine, renderer))
    }

    /// Starts an event, given by name, by id, or as a [`Post`].
    pub fn post<'a>(&mut self, post: impl Into<Post<'a>>) -> Result<Instance, Error> {
        let mut locked = self.hub.lock();
        take_sent(&self.hub, &mut locked, &mut self.batch, &mut self.call_stats);
        self.call_stats.note_call(&self.batch, &self.hub);
        let mut post = post.into();
        post.convert(&self.hub.options.coordinates);
        let instance = self.hub.post(&mut locked, &post, &mut self.batch)?;
        self.batch.commands.last().into_iter().for_each(|post| self.call_stats.note(post));
        Ok(instance)
    }

    /// Stops instances as their events say: with their own fades and releases.
    pub fn stop<'a>(&mut self, which: impl Into<Which<'a>>) -> Result<(), Error> {
        self.hub.stop(which.into(), None).map(|stop| self.push(stop))
    }

    /// Fades instances out over this time, with no release.
    pub fn stop_over<'a>(&mut self, which: impl Into<Which<'a>>, fade_ms: f32) -> Result<(), Error> {
        self.hub.stop(which.into(), Some(fade_ms)).map(|stop| self.push(stop))
    }

    /// Freezes instances, which gives up their voices.
    pub fn pause<'a>(&mut self, which: impl Into<Which<'a>>) -> Result<(), Error> {
        self.hub.target(which.into()).map(|target| self.push(Command::Pause { target, paused: true }))
    }

    /// Lets paused instances go on.
    pub fn resume<'a>(&mut self, which: impl Into<Which<'a>>) -> Result<(), Error> {
        self.hub.target(which.into()).map(|target| self.push(Command::Pause { target, paused: false }))
    }

    /// Moves an instance to a time from its beginning.
    pub fn seek(&mut self, instance: Instance, seconds: f64) -> Result<(), Error> {
        duration("seconds", seconds)?;
        self.push_for(instance, Command::Seek { instance, seconds })
    }

    /// Replaces the volume that an instance was posted with.
    pub fn set_volume_db(&mut self, instance: Instance, db: f32) -> Result<(), Error> {
        self.push_for(instance, Command::SetVolume { instance, volume_db: finite("db", db)? })
    }

    /// Replaces the pitch that an instance was posted with.
    pub fn set_pitch_st(&mut self, instance: Instance, semitones: f32) -> Result<(), Error> {
        self.push_for(instance, Command::SetPitch { instance, pitch_st: finite("semitones", semitones)? })
    }

    /// Moves an instance that was posted [`at`](Post::at) a position. It follows over about 30 ms, with no Doppler.
    pub fn move_instance(&mut self, instance: Instance, position: impl Into<mint::Vector3<f32>>) -> Result<(), Error> {
        self.hub.check_instance(instance)?;
        let position = self.hub.options.coordinates.metres(position.into().into());
        if !are_coordinates(&position) {
            return Err(Error::BadNumber("position"));
        }
        let place = self.hub.lock().history.posted(instance).map(|posted| posted.place);
        matches!(place, Some(Place::At(_)))
            .then(|| self.push(Command::Move { instance, position }))
            .ok_or(Error::NoPosition)
    }

    /// Replaces the [user data](Post::user_data) that an instance was posted with.
    pub fn set_user_data(&mut self, instance: Instance, user_data: u64) -> Result<(), Error> {
        self.hub.check_instance(instance).map(|()| self.hub.lock().history.set_user_data(instance, user_data))
    }

    /// Fades out and stops the audio clock, as when the game is sent to the background, or carries on from there. A device
    /// is let go of, and a host that pulls samples gets silence.
    pub fn set_suspended(&self, is_suspended: bool) {
        #[cfg(feature = "device")]
        self.output.set_suspended(is_suspended);
        #[cfg(not(feature = "device"))]
        self.hub.shared.is_suspended.store(is_suspended, Relaxed);
    }

    /// Sets a number's global value.
    pub fn set<'a>(&mut self, parameter: impl Into<Key<'a, ParameterId>>, value: f32) -> Result<(), Error> {
        self.push_value(Scope::Global, parameter.into(), Value::Number(value))
    }

    /// Sets a number on one emitter or instance.
    pub fn set_on<'a>(
        &mut self,
        holder: impl Into<Holder>,
        parameter: impl Into<Key<'a, ParameterId>>,
        value: f32,
    ) -> Result<(), Error> {
        self.push_value(holder.into().0, parameter.into(), Value::Number(value))
    }

    /// Selects a parameter's global label.
    pub fn select<'a>(
        &mut self,
        parameter: impl Into<Key<'a, ParameterId>>,
        label: impl Into<Key<'a, LabelId>>,
    ) -> Result<(), Error> {
        self.push_value(Scope::Global, parameter.into(), Value::Label(label.into()))
    }

    /// Selects a label on one emitter or instance.
    pub fn select_on<'a>(
        &mut self,
        holder: impl Into<Holder>,
        parameter: impl Into<Key<'a, ParameterId>>,
        label: impl Into<Key<'a, LabelId>>,
    ) -> Result<(), Error> {
        self.push_value(holder.into().0, parameter.into(), Value::Label(label.into()))
    }

    /// Makes an emitter, at the origin.
    pub fn add_emitter(&mut self) -> Result<Emitter, Error> {
        self.hub.open_emitter().inspect(|&emitter| self.push(Command::AddEmitter(emitter)))
    }

    /// Removes an emitter. Its loops stop, and its one-shots finish where it was.
    pub fn remove_emitter(&mut self, emitter: Emitter) -> Result<(), Error> {
        self.hub.close_emitter(emitter)?;
        self.push(Command::RemoveEmitter(emitter));
        self.removed.push(emitter);
        Ok(())
    }

    /// Hands over the calls made since the last commit. If the renderer is far behind, they wait for a later one.
    pub fn commit(&mut self) {
        self.hand_over(false);
        self.write_log();
    }

    /// With `is_urgent` the calls go ahead of whatever is sent next, however far behind the renderer is.
    pub(super) fn hand_over(&mut self, is_urgent: bool) {
        self.sources.pump();
        let mut locked = self.hub.pumped();
        take_sent(&self.hub, &mut locked, &mut self.batch, &mut self.call_stats);
        let must_wait = locked.end.is_backed_up() && !is_urgent;
        if !must_wait && !self.batch.commands.is_empty() {
            if self.call_stats.is_behind {
                self.batch.merge();
            }
            self.call_stats.note_commit(&self.surroundings);
            locked.send(&mut self.batch);
            self.removed.drain(..).for_each(|gone| locked.emitter_slots.give_back(gone.slot, gone.generation));
        }
        self.call_stats.is_behind = must_wait;
    }

    /// Hands over a journal's batch as it is, and lets [`hints`](Self::hints) judge it.
    #[doc(hidden)]
    pub fn replay_batch(&mut self, commands: Vec<Command>) {
        let mut batch = Batch::new();
        batch.commands = commands;
        let pools = &self.hub.project;
        // Hints keep a place for each slot, and a journal may name any.
        let is_in_pools = batch.commands.iter().all(|command| match *command {
            Command::Post(PostCommand { instance, .. })
            | Command::SetVolume { instance, .. }
            | Command::SetPitch { instance, .. } => instance.slot < pools.instances,
            _ => true,
        });
        if is_in_pools {
            for command in &batch.commands {
                self.surroundings.note(command);
                self.call_stats.note(command);
            }
            self.call_stats.note_commit(&self.surroundings);
        }
        let mut locked = self.hub.pumped();
        self.hub.prepare_for_all(&batch.commands, &mut locked);
        locked.send(&mut batch);
    }

    /// A handle with which other threads post and stop.
    pub fn sender(&self) -> Sender {
        Sender { hub: self.hub.clone() }
    }

    /// A handle for tools: hot swaps, auditions and telemetry.
    #[doc(hidden)]
    pub fn remote(&self) -> Remote {
        Remote { hub: self.hub.clone() }
    }

    /// Adds a checked command to the batch.
    #[inline(always)]
    pub(crate) fn push(&mut self, command: Command) {
        // What senders queued goes first, so that a stop never overtakes the post of its handle.
        if self.hub.has_sent.load(Acquire) {
            self.take_sent();
        }
        self.call_stats.note_call(&self.batch, &self.hub);
        self.surroundings.note(&command);
        self.call_stats.note(&command);
        self.batch.push(command);
    }

    #[cold]
    fn take_sent(&mut self) {
        take_sent(&self.hub, &mut self.hub.lock(), &mut self.batch, &mut self.call_stats);
    }

    fn push_for(&mut self, instance: Instance, command: Command) -> Result<(), Error> {
        self.hub.check_instance(instance).map(|()| self.push(command))
    }

    fn push_value(&mut self, scope: Scope, parameter: Key<'_, ParameterId>, value: Value<'_>) -> Result<(), Error> {
        self.hub.check_scope(scope)?;
        let command = self.hub.lock().set(parameter, scope, value)?;
        self.push(command);
        Ok(())
    }
}

#[inline]
fn take_sent(hub: &Hub, locked: &mut Locked, batch: &mut Batch, call_stats: &mut CallStats) {
    if !locked.sent.commands.is_empty() {
        locked.sent.commands.iter().for_each(|command| call_stats.note(command));
        batch.commands.append(&mut locked.sent.commands);
        hub.has_sent.store(false, Release);
    }
}
