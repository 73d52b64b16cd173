//! Asset types and file formats shared by Audiograph's compiler and runtime.
//!
//! One type per asset serves the RON source, the bank and the live link. [`describe`] makes each type's fields,
//! units and ranges available as data, which drives [`check`], the editor's inspector and the format reference.
//!
//! This library is internal to Audiograph, and can change in any release. Games use `audiograph-runtime`.

#![warn(missing_docs)]

extern crate self as audiograph_schema;

mod assets;
pub mod bank;
pub mod check;
pub mod command;
mod content;
pub mod describe;
mod ids;
pub mod journal;
pub mod limits;
pub mod live;
mod name;
mod script;
mod sharing;
mod speakers;
pub mod state;
pub mod telemetry;

pub use assets::*;
pub use content::{Content, MediaHash, Patch};
pub use ids::{BusId, DoorId, EventId, LabelId, LineId, LocaleId, MapId, ParameterId, ZoneId};
pub use name::{Asset, AssetKey, Name, Ref};
pub use script::{LineState, Script};
pub use speakers::{Layout, Speakers};
