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

mod export;
mod judge;
mod material;
mod player;
mod recording;

pub use audiograph_runtime::timeline::{PostRecord, Timeline};
pub use material::Material;
pub use player::{Comparison, Player};
pub use recording::Recording;
