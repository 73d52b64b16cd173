//! Bounds that keep the audio thread's work and memory fixed. They are checked at build and again at load.

/// How deep an event's nodes may nest.
pub const MAX_NODE_DEPTH: usize = 24;
/// How many nodes one event may have.
pub const MAX_NODES: usize = 4096;
/// How many children of a `Layer` or `Blend` may play together.
pub const MAX_LAYERS: usize = 64;
/// How many buses a project may have, master included.
pub const MAX_BUSES: usize = 1024;
/// How many ducks, snapshots, groups, crowds, zones or maps a project may have, each.
pub const MAX_MIX_ASSETS: usize = 1024;
/// How many parameters a project may have.
pub const MAX_PARAMETERS: usize = 4096;
/// How many sends an event or a bus may have.
pub const MAX_SENDS: usize = 8;
/// How many effects an event or a bus may have.
pub const MAX_EFFECTS: usize = 16;
/// How many buses' loudness can be measured at once.
pub const MAX_METERS: usize = 4;
/// How many curves one asset or node may have.
pub const MAX_CURVES: usize = 32;
/// How many points a curve may have.
pub const MAX_POINTS: usize = 256;
/// How many channels a clip may have.
pub const MAX_CLIP_CHANNELS: usize = 16;
/// How long a name may be, in bytes.
pub const MAX_NAME_BYTES: usize = 512;
/// At and below this level a gain is exactly zero.
pub const SILENCE_DB: f32 = -120.0;
/// The level under which a sound does not count as heard.
pub const AUDIBLE_DB: f32 = -60.0;
/// The longest time that any `_ms` field accepts: one day.
pub const MAX_MS: f64 = 86_400_000.0;
/// How many listeners there may be.
pub const MAX_LISTENERS: usize = 4;
/// How many areas one zone may list, and how many the game may add to all zones together.
pub const MAX_AREAS: usize = 256;
/// How large a coordinate may be, in metres or metres a second.
pub const MAX_COORDINATE: f32 = 1e9;
