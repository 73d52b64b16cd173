//! Assets in the form that the renderer reads: immutable, with names replaced by indices.
//!
//! A name keeps its index for the engine's life, so one asset can be swapped without linking the others again.

mod curve;
mod generators;
mod length;
mod lowering;
mod map;
mod mix;
mod music;
mod names;
mod op;
mod outline;
mod program;
mod routing;
mod script;
mod succession;
mod take;
mod tempo;
mod timeline;
mod tree;

use audiograph_dsp::math::db_to_gain;
use audiograph_schema::limits::SILENCE_DB;
pub(crate) use curve::{Curve, Dial, Drive, Input, Output};
pub(crate) use generators::Generators;
pub(crate) use lowering::{Lowered, lower_mix};
pub(crate) use map::{Geometry, Map};
pub(crate) use mix::{Bus, Duck, MASTER, Mix, Parameter};
pub(crate) use music::{Music, Section, Segment};
pub(crate) use names::{IdTable, Names};
pub(crate) use op::{
    Action, Blend, Choice, Clip, Crossfade, NewValue, Op, Repeat, Rule, Selection, Setting, Sustain, Switch, Track,
    With,
};
pub(crate) use program::{MAX_CHAINS, PROTECTED, PoolPlan, Program, Send, defaults_of};
pub(crate) use routing::Routing;
pub(crate) use script::{Row, Script, Speech, Words};
pub(crate) use succession::{Fate, Succession};
pub(crate) use take::{Take, Takes};
pub(crate) use timeline::{Condition, Jump, RUN_UP_S, Region, Timeline};
pub(crate) use tree::{Library, SPEECH_RMS, Tree};

/// Decibels as a gain that is exactly zero at the bottom of a fader.
#[inline]
pub(crate) fn gain_of(db: f32) -> f32 {
    if db > SILENCE_DB { db_to_gain(db) } else { 0.0 }
}
