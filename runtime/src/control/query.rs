//! What a game can ask.

use std::fmt;

use audiograph_dsp::math::gain_to_db;
use audiograph_schema::{
    BusId, EventId, Kind, Name,
    command::{Instance, Place, Target},
    telemetry::{Counters, InstanceReport, Notification, Silence},
};

use super::{
    Engine, Error, Fate, Key, Which,
    frame::{Namer, with_clips},
    history::Posted,
};

/// A bus's level after its fader, over about the last 50 ms.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BusLevel {
    /// The highest sample of any channel.
    pub peak_db: f32,
    /// The mean over the channels.
    pub rms_db: f32,
}

/// What became of a post, and why. It prints as a few lines for a log.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Explanation {
    /// The event.
    pub event: Name,
    /// What became of it.
    pub fate: Fate,
    /// While it has a voice, its place, clips and every gain to the output, as of at most 50 ms ago.
    pub report: Option<InstanceReport>,
}

impl Engine {
    /// The first frame that has not been rendered. A post [`at_frame`](crate::Post::at_frame) counts from the same zero.
    pub fn clock(&self) -> u64 {
        self.hub.clock()
    }

    /// The audio clock's frames a second.
    pub fn sample_rate(&self) -> u32 {
        self.hub.project.sample_rate
    }

    /// The seed of every random choice.
    pub fn seed(&self) -> u64 {
        self.hub.seed
    }

    /// Whether the instance exists: from its post until it has ended, audible or not.
    pub fn is_playing(&self, instance: Instance) -> bool {
        self.hub.check_instance(instance).is_ok()
    }

    /// How far into its event an instance is. Pitch makes it run faster, and loops do not wind it back.
    pub fn position_s(&self, instance: Instance) -> Result<f64, Error> {
        let frames = self.hub.shared.position(instance).ok_or(Error::Stale)?;
        Ok(frames / f64::from(self.sample_rate()))
    }

    /// What has become of a post, as [`explain`](Self::explain) says it.
    pub fn fate(&self, instance: Instance) -> Result<Fate, Error> {
        self.explain(instance).map(|explanation| explanation.fate)
    }

    /// The game's own [user data](crate::Post::user_data) for an instance. The answer outlasts it, as its fate does.
    pub fn user_data(&self, instance: Instance) -> Result<u64, Error> {
        self.hub.lock().history.posted(instance).map(|posted| posted.user_data).ok_or(Error::Stale)
    }

    /// The instances that the game has posted and that still exist: all of them, or those of an event or an emitter.
    pub fn instances<'a>(&self, which: impl Into<Which<'a>>) -> Result<Vec<Instance>, Error> {
        let target = self.hub.target(which.into())?;
        let is_meant = |posted: &&Posted| match target {
            Target::All => true,
            Target::Instance(instance) => posted.instance == instance,
            Target::Event(event) => posted.event == event,
            Target::Emitter(emitter) => posted.place == Place::On(emitter),
        };
        let locked = self.hub.lock();
        let meant = locked.history.posts().iter().filter(is_meant).map(|posted| posted.instance);
        Ok(meant.filter(|instance| self.is_playing(*instance)).collect())
    }

    /// How loud a bus is.
    pub fn bus_level<'a>(&self, bus: impl Into<Key<'a, BusId>>) -> Result<BusLevel, Error> {
        let (bus, locked) = (bus.into(), self.hub.lock());
        let index = locked.directory.mix.bus_ids.find(bus.id.0).ok_or_else(|| Error::UnknownBus(bus.to_string()))?;
        let [peak, mean_square] = locked.directory.mix.buses[index as usize].meter.get();
        Ok(BusLevel { peak_db: gain_to_db(peak), rms_db: gain_to_db(mean_square.sqrt()) })
    }

    /// Totals for a log or an overlay.
    pub fn counters(&self) -> Counters {
        self.hub.shared.counters()
    }

    /// The next thing that happened to an instance. A game that has no use for them need not ask.
    pub fn poll(&mut self) -> Option<Notification> {
        let locked = self.hub.pumped();
        self.hub.shared.count_dropped(locked.history.skip_lost(&mut self.cursor));
        locked.history.read(&mut self.cursor)
    }

    /// What became of a post. The answer outlasts the instance, until thousands of later posts have taken its place.
    pub fn explain(&self, instance: Instance) -> Result<Explanation, Error> {
        let (namer, event, mut fate) = {
            let locked = self.hub.pumped();
            let (event, fate) = locked.history.fate(instance).ok_or(Error::Stale)?;
            let names = &locked.directory.names;
            let name = match locked.directory.events.get(&event) {
                Some((index, _)) => Some(names.name(Kind::Event, *index)),
                None => names.all(Kind::Event).find(|name| EventId::new(name) == event).cloned(),
            };
            (Namer::new(&self.hub, &locked), name.unwrap_or_default(), fate)
        };
        let report = self.hub.shared.report();
        let found = with_clips(&report).find(|(state, _)| state.handle == instance && self.is_playing(instance));
        let report = found.map(|(state, clips)| namer.instance(state, clips, &report.buses));
        if fate == Fate::Playing {
            let waiting = report.as_ref().and_then(|it| it.silence.clone()).filter(|why| *why == Silence::Waiting);
            fate = waiting.or(namer.no_device.then_some(Silence::NoDevice)).map_or(fate, Fate::Silent);
        }
        Ok(Explanation { event, fate, report })
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} ", self.event)?;
        match &self.fate {
            Fate::Pending => write!(f, "has not started: it awaits a commit, or its frame"),
            Fate::Playing => write!(f, "is playing"),
            Fate::Silent(why) => write!(f, "is silent: {why}"),
            Fate::Finished => write!(f, "played to its end"),
            Fate::Stopped => write!(f, "was stopped"),
            Fate::Stolen(why) => write!(f, "was cut short: {why}"),
            Fate::Refused(why) => write!(f, "never played: {why}"),
        }?;
        self.report.as_ref().map_or(Ok(()), |report| write!(f, "\n{}", report.chain()))
    }
}
