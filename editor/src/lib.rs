//! Audiograph's editor, which authors a project and tunes the running game.
//!
//! The `document` holds the sources' text, the `builder` compiles it in the background, and `sound` hands each good
//! build to the game. `panels` read all three through a `context` and queue actions, which the `app` then carries out.
//! No panel knows the app or another panel; what they share is in `parts`, the `timeline` and the `inspector`.
//! An `arrangement` is any event as tracks and regions, and works out the edits for a gesture on those.
//!
//! This library is internal to Audiograph, and can change in any release. Games use `audiograph-runtime`.

mod app;
mod arrangement;
mod builder;
mod command;
mod context;
mod document;
mod figures;
mod import;
mod inspector;
mod job;
mod model;
mod panels;
mod parts;
mod search;
mod sound;
mod theme;
mod timeline;
mod view;
mod widgets;

pub use app::{Editor, Options};
pub use sound::Playback;
