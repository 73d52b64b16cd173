//! Audiograph's real-time runtime: loads banks, and mixes the events that a game posts.
//!
//! An [`Engine`] is the game's side and a [`Renderer`] the audio thread's. The game makes its calls, commits them once a
//! frame, and names only events and parameters; everything about how they sound is in the banks.
//!
//! ```
//! # std::env::set_current_dir("examples").unwrap();
//! use audiograph_runtime::{Bank, Engine, Options, Post};
//!
//! let (mut engine, mut renderer) = Engine::new(Bank::open("banks/main.bank")?, Options::default())?;
//! engine.post(Post::new("sfx/hit").at([3.0, 0.0, -4.0]))?;
//! engine.commit();
//!
//! // In the host's audio callback. With the `device` feature, `Engine::start` plays to a sound card instead.
//! let mut samples = vec![0.0; 512 * renderer.channels()];
//! renderer.render(&mut samples);
//! # assert!(samples.iter().any(|sample| *sample != 0.0));
//! # Ok::<(), audiograph_runtime::Error>(())
//! ```

#![warn(missing_docs)]

mod banks;
mod boundary;
mod control;
pub mod effects;
pub mod journal;
mod linked;
#[cfg(feature = "live")]
pub mod live;
mod macros;
mod media;
#[cfg(feature = "device")]
pub mod output;
mod render;
mod stream;
mod threads;
pub mod timeline;
#[doc(hidden)]
pub mod tools;

pub use audiograph_dsp::{BLOCK, Block, Simd};
pub use audiograph_schema::{
    AssetKey, BusId, DoorId, EventId, LabelId, LineId, LocaleId, MOUTH_RATE, MapId, Name, ParameterId, Speakers,
    ZoneId,
    command::{Emitter, Instance, MusicPosition, Shape},
    state::StateError,
    telemetry::{
        Bearing, Beat, Caption, ClipReport, Counters, Course, Gain, Happening, InstanceReport, Loudness, Notification,
        Silence, Subtitle, WayReport,
    },
};
pub use banks::{Bank, BankError, Loading};
pub use control::{
    Area, Axis, BankInfo, Blocked, BusCpu, BusInfo, BusLevel, BusTap, Coordinates, Engine, Error, EventInfo,
    Explanation, Fate, Hint, Holder, Key, LineInfo, Loss, MapInfo, Memory, Options, ParameterInfo, Pose, Post, Ray,
    Region, Restored, Saving, Sender, Severity, SpectrumBand, Which,
};
pub use render::Renderer;
pub use stream::{Input, InputId, Jobs, Workers};
