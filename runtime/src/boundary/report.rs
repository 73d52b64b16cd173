//! The mixer's state as the audio thread writes it: plain values, in lists that the game's side has sized.

use audiograph_dsp::{loudness::Reading, spectrum};
use audiograph_schema::{
    Area, EventId, LabelId, MapId, Speakers, ZoneId,
    command::{Emitter, Instance, MusicPosition},
    limits::{MAX_AREAS, MAX_EFFECTS, MAX_LISTENERS, MAX_METERS},
    telemetry::{Beat, Course, EffectFault, EmitterReport, ListenerReport},
};
use serde::{Deserialize, Serialize};

use super::{Captioned, MAX_CAPTIONS, MAX_LINES, Reason, Spoken, most_instances};
use crate::linked::Mix;

const MAX_INSTANCES: usize = 1024;
const MAX_CLIPS: usize = 2048;
/// How many pieces of music can play at once.
pub(crate) const MAX_SCORES: usize = 32;
const MAX_EMITTERS: usize = 1024;

/// Lists of assets are by index.
#[derive(Clone, Default)]
pub(crate) struct Report {
    pub clock: u64,
    pub speakers: Speakers,
    /// Set by an observer, so that the meters start afresh.
    pub seen: bool,
    pub buses: Vec<BusState>,
    pub meters: Vec<MeterState>,
    /// The seconds that a block's instances and voices take.
    pub voices_s: f32,
    /// Whether each is triggered, and its gain in decibels.
    pub ducks: Vec<(bool, f32)>,
    pub snapshots: Vec<f32>,
    pub parameters: Vec<f32>,
    pub space: SpaceState,
    pub music: Vec<MusicState>,
    pub instances: Vec<InstanceState>,
    /// Those of each instance in turn.
    pub clips: Vec<ClipState>,
    /// Written on every block while anybody speaks.
    pub lines: Vec<(Instance, Spoken)>,
    pub captions: Vec<(Instance, Captioned)>,
}

/// Written only while there is an observer.
#[derive(Clone, Default)]
pub(crate) struct SpaceState {
    pub listeners: Vec<ListenerReport>,
    pub emitters: Vec<EmitterReport>,
    /// The areas that the game has added.
    pub areas: Vec<(ZoneId, Area)>,
    /// The zones that a listener is in, and how far.
    pub visits: Vec<(u32, f32)>,
    pub map: Option<MapId>,
    /// How far each of its doors is open.
    pub doors: Vec<f32>,
}

/// See [`WayReport`](audiograph_schema::telemetry::WayReport).
#[derive(Clone, Copy)]
pub(crate) struct WayState {
    pub map: MapId,
    pub course: Course,
    pub count: u8,
    pub door: Option<(u16, f32)>,
    pub gain: f32,
    pub listener_is_outside: bool,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct BusState {
    pub peak: [f32; Speakers::MAX_CHANNELS],
    /// Sums of squares, over `frames`.
    pub energy: [f32; Speakers::MAX_CHANNELS],
    pub frames: u64,
    pub curves_db: f32,
    pub snapshots_db: f32,
    pub duck_db: f32,
    /// The duck that `duck_db` comes from.
    pub duck: Option<u32>,
    /// How far the top of its HDR window is over the threshold.
    pub over_db: f32,
    pub effects: [EffectState; MAX_EFFECTS],
    pub muted: bool,
    pub paused: bool,
    pub voices: u32,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct EffectState {
    pub reduction_db: f32,
    /// The seconds that a block takes it.
    pub cost_s: f32,
    pub fault: Option<EffectFault>,
}

#[derive(Clone)]
pub(crate) struct MeterState {
    pub bus: u32,
    pub reading: Reading,
    /// The mean of its channels.
    pub recent: [f32; spectrum::FRAMES],
}

#[derive(Clone, Copy)]
pub(crate) struct InstanceState {
    pub handle: Instance,
    pub event: u32,
    pub bus: u32,
    /// The bus that its loudest clip is mixed on.
    pub output: u32,
    pub emitter: Option<Emitter>,
    pub attenuation: Option<u32>,
    pub position: Option<[f32; 3]>,
    pub distance_m: f32,
    pub way: Option<WayState>,
    pub age_s: f32,
    pub cursor_s: Option<f32>,
    pub clips: u32,
    /// Written only while there is an observer.
    pub parameters: [Option<(u32, f32)>; 6],
    /// Of its loudest clip, as are the gains.
    pub rms: f32,
    /// The gains that the event owns, and then those that its attenuation does.
    pub own_gains: [f32; 5],
    pub place_gains: Option<[f32; 3]>,
    pub silence: Option<Reason>,
}

impl InstanceState {
    pub const OWN_STAGES: [&str; 5] = ["nodes", "event volume", "post volume", "curves", "fade"];
    pub const PLACE_STAGES: [&str; 3] = ["distance", "cone", "occlusion"];
}

#[derive(Clone, Copy)]
pub(crate) struct ClipState {
    pub clip: Option<u32>,
    pub node: u32,
    pub frame: u64,
    pub gain: f32,
    pub mixed: bool,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct MusicState {
    pub handle: Instance,
    pub event: EventId,
    pub node: u32,
    pub label: LabelId,
    pub position: Option<MusicPosition>,
    pub is_in_segment: bool,
    pub in_bridge: bool,
    pub beat: Beat,
    pub beat_fraction: f32,
    /// How far into its segment it is, and that segment's length.
    pub span_s: [f64; 2],
    pub pending: Option<(LabelId, f64)>,
}

impl Report {
    /// What its longer lists take.
    pub fn bytes(&self) -> usize {
        self.instances.capacity() * size_of::<InstanceState>()
            + self.clips.capacity() * size_of::<ClipState>()
            + self.space.emitters.capacity() * size_of::<EmitterReport>()
    }

    /// Grows the lists to hold `mix`. The audio thread writes only what fits.
    pub fn make_room(&mut self, mix: &Mix) {
        self.buses.resize(mix.buses.len(), BusState::default());
        self.ducks.resize(mix.ducks.len(), (false, 0.0));
        self.snapshots.resize(mix.snapshots.len(), 0.0);
        self.parameters.extend(mix.parameters.iter().skip(self.parameters.len()).map(|it| it.initial));
        self.meters.reserve_exact(MAX_METERS - self.meters.len());
        self.music.reserve_exact(MAX_SCORES - self.music.len());
        let instances = most_instances(&mix.project);
        self.instances.reserve_exact(MAX_INSTANCES.min(instances).saturating_sub(self.instances.len()));
        self.clips.reserve_exact(MAX_CLIPS - self.clips.len());
        self.lines.reserve_exact(MAX_LINES - self.lines.len());
        self.captions.reserve_exact(MAX_CAPTIONS - self.captions.len());
        let SpaceState { listeners, emitters, areas, visits, doors, .. } = &mut self.space;
        let most_doors = mix.maps.iter().map(|map| map.doors.len()).max().unwrap_or(0);
        doors.reserve_exact(most_doors.saturating_sub(doors.len()));
        listeners.reserve_exact(MAX_LISTENERS.saturating_sub(listeners.len()));
        emitters.reserve_exact(MAX_EMITTERS.min(mix.project.emitters as usize).saturating_sub(emitters.len()));
        areas.reserve_exact(MAX_AREAS.saturating_sub(areas.len()));
        visits.reserve_exact(MAX_AREAS.saturating_sub(visits.len()));
    }

    pub fn has_room_for(&self, clips: usize) -> bool {
        self.instances.len() < MAX_INSTANCES.min(self.instances.capacity()) && self.clips.len() + clips <= MAX_CLIPS
    }
}
