//! Everything that instances play in, apart from the assets and each other. All of it is allocated when the engine starts.

use audiograph_schema::telemetry::Bearing;

use super::{
    Setup,
    alarms::Alarms,
    buses::Buses,
    events::EventState,
    groups::Groups,
    nodes::{Dialogue, Pulse, Scores},
    parameters::{Reader, Values},
    pool::PartId,
    source::Sources,
    space::World,
    tasks::Tasks,
    time::Time,
    voices::{Surroundings, Voices},
};
use crate::{boundary::AudioEnd, linked::Mix, macros::report};

#[derive(Clone)]
pub(super) struct Pools {
    pub time: Time,
    pub end: AudioEnd,
    /// By index.
    pub events: Vec<EventState>,
    pub alarms: Alarms,
    pub world: World,
    pub values: Values,
    pub buses: Buses,
    pub voices: Voices,
    pub groups: Groups,
    pub tasks: Tasks,
    pub dialogue: Dialogue,
    pub scores: Scores,
    /// The music's time in this block.
    pub pulse: Option<Pulse>,
}

impl Pools {
    pub fn new(setup: &Setup<'_>, instances: usize, sources: Sources, end: AudioEnd) -> Self {
        let (project, time) = (setup.project, Time::new(setup.project.sample_rate, setup.first_frame));
        let (emitters, clips) = (project.emitters as usize, Voices::capacity(project, instances));
        Self {
            time,
            end,
            events: Vec::new(),
            alarms: Alarms::new(instances),
            world: World::new(project.sample_rate, emitters),
            values: Values::new(emitters, Values::capacity(instances, emitters), setup.seed),
            buses: Buses::new(setup.speakers),
            voices: Voices::new(project, instances, setup.speakers, setup.kernels, sources),
            groups: Groups::new(clips + instances),
            tasks: Tasks::new(3 * clips + instances),
            dialogue: Dialogue::new(),
            scores: Scores::new(),
            pulse: None,
        }
    }

    /// Takes up the music's time as a block has left it.
    pub fn follow_pulse(&mut self, ended: u64) {
        self.pulse = self.scores.pulse(ended);
        self.values.beat = self.pulse.map(|pulse| pulse.beat);
    }

    /// Works out what the buses are heading for, unless that is known.
    pub fn steer_buses(&mut self, mix: &Mix) {
        self.buses.steer(mix, &Reader::global(mix, &self.values, &self.time));
    }

    /// The voices, with what they are heard in and the alarms that a change of pitch brings forward.
    #[inline]
    pub fn voices_in<'a>(&'a mut self, mix: &'a Mix) -> (&'a mut Voices, Surroundings<'a>, &'a mut Alarms) {
        let around = Surroundings { mix, time: &self.time, world: &self.world, buses: &self.buses };
        (&mut self.voices, around, &mut self.alarms)
    }

    pub fn bearing(&self, part: PartId) -> Option<Bearing> {
        let tracker = self.voices.part(part).tracker.as_ref()?;
        let direction = tracker.direction();
        let level = libm::hypotf(direction.x, direction.z);
        Some(report!(Bearing {
            azimuth_deg: if level > 1e-6 { libm::atan2f(direction.x, -direction.z).to_degrees() } else { 0.0 },
            elevation_deg: libm::atan2f(direction.y, level).to_degrees(),
            distance_m: tracker.distance_m(),
            in_range: tracker.gain() > 0.0 || tracker.send_gain() > 0.0,
        }))
    }
}
