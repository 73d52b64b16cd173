//! Playing journals again: exactly as they were, or through changed assets.
//!
//! ```no_run
//! use audiograph_tools::{Origin, replay::{Material, Player, Recording}};
//!
//! let recording = Recording::open("session.journal".as_ref())?;
//! let banks = Origin::open("banks".as_ref(), None)?;
//! let mut player = Player::new(&recording, Material::Recorded(Some(banks.into())), None)?;
//! for post in player.timeline(|| false)?.posts {
//!     println!("{post}");
//! }
//! # Ok::<(), audiograph_tools::Failure>(())
//! ```

mod cursor;
mod drift;
mod export;
mod judge;
mod likeness;
mod material;
mod player;
mod recording;
mod shuttle;

pub use audiograph_runtime::timeline::{PostRecord, Timeline};
pub use likeness::Likeness;
pub use material::Material;
pub use player::{Comparison, Player};
pub use recording::Recording;
pub use shuttle::{Remix, Shuttle};
