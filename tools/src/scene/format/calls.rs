use std::collections::BTreeMap;

use audiograph_schema::{Event, Map, Name, Parameter, Ref, Speakers, describe::asset};

use super::{AreaCall, EmitterCall, ListenerCall, MAX_SECONDS, MoveCall};

/// One call that a game can make.
#[asset]
pub enum Call {
    /// Places a listener.
    Listener(ListenerCall),
    /// Stops a listener listening.
    #[field(range = 0..=3)]
    RemoveListener(u8),
    /// Creates an emitter, or changes it.
    Emitter(EmitterCall),
    /// Moves an emitter or a listener along a path, at an even speed.
    Move(MoveCall),
    /// Removes an emitter. Its loops stop, and its one-shots finish.
    RemoveEmitter(Name),
    /// Adds an area to a zone, or moves it.
    Area(AreaCall),
    /// Removes an area.
    RemoveArea(Name),
    /// Makes a map the world's geometry, with its doors open. `None` leaves the world with none.
    Map(Option<Ref<Map>>),
    /// Opens or shuts a door of that map.
    Door(DoorCall),
    /// Starts an event on exactly this frame.
    Post(PostCall),
    /// Stops one instance, an event, an emitter's sounds, or everything.
    Stop(TargetCall),
    /// Pauses the same.
    Pause(TargetCall),
    /// Resumes the same.
    Resume(TargetCall),
    /// Moves an instance to a time from its beginning.
    Seek(SeekCall),
    /// Moves an instance's music to a saved position.
    RestoreMusic(MusicCall),
    /// Replaces the volume, the pitch or the position that an instance was posted with.
    Adjust(AdjustCall),
    /// Sets a number, at once or gradually.
    Set(SetCall),
    /// Selects a label.
    Select(SelectCall),
    /// Switches the layout.
    Speakers(Speakers),
    /// Loads a bank.
    Load(Name),
    /// Unloads a bank.
    Unload(Name),
    /// Switches the language of dialogue.
    Locale(Name),
    /// Takes the state that a game would put in a saved game, and keeps it under a name.
    SaveState(Name),
    /// Fades out what is playing, and goes on from a saved state.
    RestoreState(Name),
}

/// Opens or shuts a door.
#[asset]
pub struct DoorCall {
    /// Its name in the mesh, or an entry of the map's `doors` for all that it matches.
    #[field(required)]
    pub name: Name,
    /// From 0, where it passes its `transmission_db`, to 1, where it is not there.
    #[field(required, range = 0..=1)]
    pub open: f32,
}

/// Starts an event.
#[asset(check)]
pub struct PostCall {
    /// The event.
    #[field(required)]
    pub event: Ref<Event>,
    /// What later steps call this instance.
    pub id: Option<Name>,
    /// The emitter that it follows.
    pub on: Option<Name>,
    /// A fixed position.
    pub at: Option<[f32; 3]>,
    /// Added to the event's volume.
    pub volume_db: f32,
    /// Added to the event's pitch.
    pub pitch_st: f32,
    /// The key of the dialogue line for its `Line` node.
    pub line: Option<Name>,
    /// An audio file, from the scene's folder, whose samples are pushed to its `Input` node.
    #[field(file)]
    pub input: Option<String>,
    /// Numbers that the instance starts with.
    pub set: BTreeMap<Ref<Parameter>, f32>,
    /// Labels that the instance starts with.
    pub select: BTreeMap<Ref<Parameter>, Name>,
}

/// Chooses instances by one of `id`, `event` and `on`. With none of them, it means every instance.
#[asset(check)]
pub struct TargetCall {
    /// One instance.
    pub id: Option<Name>,
    /// Every instance of an event.
    pub event: Option<Ref<Event>>,
    /// Everything on an emitter.
    pub on: Option<Name>,
    /// How long a stop takes, in place of the event's own fade and release.
    #[field(range = 0..=600_000)]
    pub fade_ms: Option<f32>,
}

/// Moves an instance's music.
#[asset]
pub struct MusicCall {
    /// The instance.
    #[field(required)]
    pub id: Name,
    /// The section's label.
    #[field(required)]
    pub section: Name,
    /// Which of its segments, from 0.
    pub segment: u32,
    /// The beats since that segment's entry cue.
    #[field(range = 0..=1e9)]
    pub beat: f64,
}

/// Moves an instance in time.
#[asset]
pub struct SeekCall {
    /// The instance.
    #[field(required)]
    pub id: Name,
    /// The time from its beginning.
    #[field(required, range = 0..=MAX_SECONDS)]
    pub to_s: f64,
}

/// Changes an instance.
#[asset]
pub struct AdjustCall {
    /// The instance.
    #[field(required)]
    pub id: Name,
    /// Added to the event's volume.
    pub volume_db: Option<f32>,
    /// Added to the event's pitch.
    pub pitch_st: Option<f32>,
    /// A new position, for one that was posted with `at`.
    pub at: Option<[f32; 3]>,
}

/// Sets a number: globally, on an emitter, or on an instance.
#[asset(check)]
pub struct SetCall {
    /// The parameter.
    #[field(required)]
    pub parameter: Ref<Parameter>,
    /// Its value.
    #[field(required)]
    pub value: f32,
    /// The emitter that has the value.
    pub on: Option<Name>,
    /// The instance that has the value.
    pub id: Option<Name>,
    /// How long it takes to get there, in a straight line.
    #[field(range = 0..=MAX_SECONDS)]
    pub over_s: f64,
    /// Where that line starts. If left out, at the last value set there, or else the global one.
    pub from: Option<f32>,
}

/// Selects a label: globally, on an emitter, or on an instance.
#[asset(check)]
pub struct SelectCall {
    /// The parameter.
    #[field(required)]
    pub parameter: Ref<Parameter>,
    /// Its label.
    #[field(required)]
    pub label: Name,
    /// The emitter that has the label.
    pub on: Option<Name>,
    /// The instance that has the label.
    pub id: Option<Name>,
}
