//! The rig for end-to-end tests: sources in, rendered sound out.
//!
//! ```no_run
//! use audiograph_tests::{Project, assert_near, signals::tone};
//!
//! let mut rig = Project::new()
//!     .mono("tone.wav", &tone(1000.0, 0.5, 1.0))
//!     .source(r#"(events: {"tone": (play: Loop(Clip("tone.wav")), volume_db: -6)})"#)
//!     .start();
//! rig.engine.post("tone").unwrap();
//! assert_near(rig.run(0.2).span(0.1..).peak_db(), -6.02 - 6.0 - 3.01, 0.01);
//! ```

pub mod allocations;
mod audio;
pub mod meshes;
pub mod mutation;
mod process;
mod project;
pub mod properties;
pub mod random;
mod rig;
pub mod signals;
pub mod soak;

pub use audio::{Audio, assert_near, db, gain};
pub use process::{Owned, wait_for};
pub use project::Project;
pub use rig::Rig;
