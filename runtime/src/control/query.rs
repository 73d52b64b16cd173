//! What a game can ask.

use std::fmt;

use audiograph_dsp::math::{gain_to_db, semitones_to_ratio};
use audiograph_schema::{
    BusId, EventId, Kind, Name,
    command::Instance,
    telemetry::{Counters, InstanceReport, Notification, Silence},
};

use super::{
    Engine, Error, Fate, Key,
    frame::{Namer, with_clips},
};

/// What an event is like, before it is posted.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct EventInfo {
    /// The longest that it can last at its own pitch; `None` if it can last until stopped, or if it speaks a line,
    /// whose length [`Engine::line_info`] gives.
    pub length_s: Option<f64>,
    /// The distance in metres beyond which it is silent; `None` if it has no attenuation.
    pub audible_radius_m: Option<f32>,
    /// Its words for players who cannot hear it.
    pub caption: Option<String>,
}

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

    /// An event's length and reach.
    pub fn event_info<'a>(&self, event: impl Into<Key<'a, EventId>>) -> Result<EventInfo, Error> {
        let desk = self.hub.desk();
        let program = desk.directory.program(event.into())?;
        let ratio = semitones_to_ratio(program.source.pitch_st).into();
        Ok(EventInfo {
            length_s: (!program.tree.node(0).endless && !program.tree.speaks())
                .then(|| program.tree.length_s(0, ratio)),
            audible_radius_m: program.attenuation.map(|index| desk.directory.mix.radii_m[index as usize]),
            caption: program.source.caption.clone(),
        })
    }

    /// How loud a bus is.
    pub fn bus_level<'a>(&self, bus: impl Into<Key<'a, BusId>>) -> Result<BusLevel, Error> {
        let (bus, desk) = (bus.into(), self.hub.desk());
        let index = desk.directory.mix.bus_ids.find(bus.id.0).ok_or_else(|| Error::UnknownBus(bus.to_string()))?;
        let [peak, mean_square] = desk.directory.mix.buses[index as usize].meter.get();
        Ok(BusLevel { peak_db: gain_to_db(peak), rms_db: gain_to_db(mean_square.sqrt()) })
    }

    /// Totals for a log or an overlay.
    pub fn counters(&self) -> Counters {
        self.hub.shared.counters()
    }

    /// The next thing that happened to an instance. A game that has no use for them need not ask.
    pub fn poll(&mut self) -> Option<Notification> {
        let desk = self.hub.pumped();
        self.hub.shared.count_dropped(desk.history.skip_lost(&mut self.cursor));
        desk.history.read(&mut self.cursor)
    }

    /// What became of a post. The answer outlasts the instance, until thousands of later posts have taken its place.
    pub fn explain(&self, instance: Instance) -> Result<Explanation, Error> {
        let (namer, event, mut fate) = {
            let desk = self.hub.pumped();
            let (event, fate) = desk.history.fate(instance).ok_or(Error::Stale)?;
            let names = desk.directory.names.all(Kind::Event);
            let name = match desk.directory.events.get(&event) {
                Some((index, _)) => names.get(*index as usize),
                None => names.iter().find(|name| EventId::new(name) == event),
            };
            (Namer::new(&self.hub, &desk), name.cloned().unwrap_or_default(), fate)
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
