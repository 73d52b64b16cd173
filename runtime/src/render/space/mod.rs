//! Where sounds are, and what that does to them.
//!
//! The [`World`] holds listeners, emitters and areas as the game last gave them. Each positional sound has a [`Tracker`],
//! which hears its source through a [`Falloff`] whenever something moves, and glides to the result. The [`Panner`] turns
//! the tracker's [`Aim`] into gains on speakers, and [`Headphones`] into a sound field. [`Zones`] choose each sound's
//! [`Rooms`]. In a map, each tracker also has its `Ways`, which it finds through the floods of the listeners' ears.

mod acoustics;
mod body;
mod classic;
mod doors;
mod ear;
mod falloff;
mod headphones;
mod hearing;
mod listener;
mod look;
mod motion;
mod pace;
mod panner;
mod report;
mod rooms;
mod switch;
mod tracker;
mod volume;
mod ways;
mod world;
mod zones;

pub(crate) use acoustics::MapBuffers;
pub(crate) use body::Body;
pub(crate) use falloff::Falloff;
pub(super) use falloff::OPEN_HZ;
pub(super) use headphones::Headphones;
pub(super) use pace::Glide;
pub(super) use panner::{Aim, Channel, Panner};
pub(super) use report::refill;
pub(super) use rooms::{ROOMS, Rooms};
pub(super) use switch::{Switch, refold};
pub(super) use tracker::Tracker;
pub(super) use ways::MAP_ROOMS;
pub(super) use world::World;
pub(super) use zones::MAX_OVERLAP;
pub(crate) use zones::Zones;
