//! A baked map, and the ways that sound takes through it.
//!
//! The air of a map is cut into boxes, the *cells*. The rectangle that two of them share is a *portal*. [`Map::sight`]
//! follows a straight line through them. A [`Flood`] spreads from a listener, and then gives the [`Way`] to any source.
//! Nothing here allocates once a map and a flood exist, and the work of each call is bounded.
//!
//! This library is internal to Audiograph, and can change in any release. Games use `audiograph-runtime`.

#![warn(missing_docs)]

pub mod baked;
mod flood;
mod gate;
mod locate;
mod map;
mod passage;
pub mod point;
mod sight;
mod way;

pub use flood::Flood;
pub use locate::Spot;
pub use map::Map;
pub use passage::Passage;
pub use way::{Search, Way};
