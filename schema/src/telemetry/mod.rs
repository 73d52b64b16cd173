//! What a running mixer tells games and tools about itself.

mod fate;
mod meters;
mod music;
mod space;
mod speech;

pub use fate::{Happening, Notification, Silence};
pub use meters::{EffectFault, Loudness, MeterReport};
pub use music::{Beat, MusicReport};
use serde::{Deserialize, Serialize};
pub use space::{Course, EmitterReport, ListenerReport, SpaceReport, WayReport, ZoneReport};
pub use speech::{Bearing, Caption, Subtitle};

use crate::{
    Name, Speakers,
    command::{Emitter, Instance},
};

/// The mixer's state at one moment.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Frame {
    /// The audio clock, in frames.
    pub clock: u64,
    /// Frames a second.
    pub sample_rate: u32,
    /// The layout being mixed.
    pub speakers: Speakers,
    /// Every bus.
    pub buses: Vec<BusReport>,
    /// The buses whose loudness is being measured.
    pub meters: Vec<MeterReport>,
    /// Every duck.
    pub ducks: Vec<DuckReport>,
    /// The snapshots that apply, with their strength from 0 to 1.
    pub snapshots: Vec<(Name, f32)>,
    /// The global value of each number and label; a label as its position in the list.
    pub parameters: Vec<(Name, f32)>,
    /// The instances, those with a voice first. A long list is cut short.
    pub instances: Vec<InstanceReport>,
    /// The pieces of music that are playing.
    pub music: Vec<MusicReport>,
    /// What has happened since this observer last looked.
    pub notifications: Vec<Notification>,
    /// Listeners, emitters and zones.
    pub space: SpaceReport,
    /// The names of the events in `notifications`, as far as they are known.
    pub event_names: Vec<Name>,
    /// Totals.
    pub counters: Counters,
}

/// One bus, after its fader.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct BusReport {
    /// The bus.
    pub name: Name,
    /// Each channel's highest sample since the last report.
    pub peak: Vec<f32>,
    /// Each channel's RMS since the last report.
    pub rms: Vec<f32>,
    /// The fader with curves and snapshots, but without ducks.
    pub volume_db: f32,
    /// What ducks take off: 0 or less.
    pub duck_db: f32,
    /// Its HDR window, if it has one.
    pub hdr: Option<HdrReport>,
    /// What each effect takes off, for those that compress: 0 or less.
    pub reductions_db: Vec<f32>,
    /// The effects that are not doing their jobs, by their places in the list.
    pub faults: Vec<(u8, EffectFault)>,
    /// The share of one core that its effects and the voices on and below it take, by the wall clock.
    pub cpu: f32,
    /// The share that each effect takes.
    pub effects_cpu: Vec<f32>,
    /// Whether it is muted, by itself, a snapshot or a solo elsewhere.
    pub muted: bool,
    /// Whether a snapshot pauses it or a bus above it.
    pub paused: bool,
    /// How many voices are mixed on and below it.
    pub voices: u32,
}

/// Where a bus's HDR window is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct HdrReport {
    /// The loudness of its top.
    pub top_db: f32,
    /// The loudness under which a sound is virtual.
    pub floor_db: f32,
    /// What it takes off every sound: 0 or less.
    pub gain_db: f32,
}

/// One duck.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct DuckReport {
    /// The duck.
    pub name: Name,
    /// Whether its trigger sounds.
    pub triggered: bool,
    /// What it takes off: 0 or less.
    pub gain_db: f32,
}

/// One posted event.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct InstanceReport {
    /// Its handle.
    pub instance: Instance,
    /// Its event.
    pub event: Name,
    /// Its bus.
    pub bus: Name,
    /// Its emitter.
    pub emitter: Option<Emitter>,
    /// Its attenuation, if it has a position.
    pub attenuation: Option<Name>,
    /// Where it is, in metres, with +Y up and -Z forward.
    pub position: Option<[f32; 3]>,
    /// How far it is from the listener.
    pub distance_m: f32,
    /// How it gets through the map, if there is one.
    pub way: Option<WayReport>,
    /// How long it has played.
    pub age_s: f32,
    /// Where the cursor of its outermost timeline is, once one has begun.
    pub cursor_s: Option<f32>,
    /// The parameters that it or its emitter has its own value of, and those that its event's curves read; a label as
    /// its position in the list. A long list is cut short.
    pub parameters: Vec<(Name, f32)>,
    /// Its clips.
    pub clips: Vec<ClipReport>,
    /// Every gain from its loudest clip to the output, in order. They sum to `gain_db`.
    pub gains: Vec<Gain>,
    /// What its loudest clip is multiplied by on the way to the output, effects aside.
    pub gain_db: f32,
    /// That clip's RMS level with `gain_db` added.
    pub level_db: f32,
    /// Why it cannot be heard, if it cannot.
    pub silence: Option<Silence>,
}

impl InstanceReport {
    /// Its gains as text, one to a line, their sum, and its way through the map.
    pub fn chain(&self) -> String {
        // Adding zero turns -0 into 0.
        let line = |db: f32, what: &str| format!("{:>8.1} dB  {what}", (db * 10.0).round() / 10.0 + 0.0);
        let lines = self.gains.iter().map(|gain| line(gain.db, &gain.stage) + "\n");
        let sum = line(self.gain_db, &format!("in all, for a level of {:.1} dB", self.level_db));
        lines.chain([sum]).chain(self.way.iter().map(|way| format!("\n{way}"))).collect()
    }
}

/// One clip of an instance.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ClipReport {
    /// Its path.
    pub clip: Name,
    /// Its node, numbered as [`crate::Node::children`] says.
    pub node: u32,
    /// The frame of the clip that it has reached.
    pub frame: u64,
    /// What its nodes multiply it by: their volumes, curves and fades.
    pub gain_db: f32,
    /// Whether it has a voice.
    pub mixed: bool,
}

/// One step in a sound's chain of gains.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Gain {
    /// What applies it, in a designer's words.
    pub stage: String,
    /// The asset responsible, if one is.
    pub asset: Option<crate::AssetKey>,
    /// The gain.
    pub db: f32,
}

/// Totals that a game can log.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Counters {
    /// Instances that exist.
    pub instances: u32,
    /// Clips being mixed.
    pub voices: u32,
    /// Clips running without a voice.
    pub virtual_voices: u32,
    /// Streams that are open.
    pub streams: u32,
    /// Times that a stream or an `Input` has run dry.
    pub underruns: u64,
    /// Callbacks that took longer than the sound they made.
    pub late_callbacks: u64,
    /// The share of one core that rendering takes.
    pub cpu: f32,
    /// Bytes of loaded media.
    pub media_bytes: u64,
    /// Times that a custom effect has been muted for giving a sample that is not finite.
    pub muted_effects: u32,
    /// Notifications lost because nobody read them in time.
    pub dropped_notifications: u64,
}
