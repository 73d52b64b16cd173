//! Compiles a folder of `.audiograph` sources and audio into banks.
//!
//! A game's `build.rs` calls [`build_script`]; other pipelines run the `audiograph` command. The rest of this crate
//! serves that command and the editor, is hidden from the documentation, and can change in any release.

// A diagnostic is large, and is made once for each mistake.
#![allow(clippy::result_large_err)]

#[doc(hidden)]
pub mod atomic;
mod build_script;
mod constants;
mod diagnostic;
mod dialogue;
mod document;
#[doc(hidden)]
pub mod edit;
mod files;
#[doc(hidden)]
pub mod glob;
#[doc(hidden)]
pub mod media;
mod overlay;
#[doc(hidden)]
pub mod pack;
mod reference;
#[doc(hidden)]
pub mod scaffold;
mod session;
mod source;
#[doc(hidden)]
pub mod suggest;
mod syntax;
#[cfg(test)]
mod tests;
#[doc(hidden)]
pub mod text;
mod watch;

pub use build_script::build_script;
#[doc(hidden)]
pub use constants::Language;
#[doc(hidden)]
pub use diagnostic::{Diagnostic, Place, Severity, SourceText};
#[doc(hidden)]
pub use document::Document;
#[doc(hidden)]
pub use files::{SOURCE_EXTENSION, on_disk, real_path, source_files, spelling_on_disk};
#[doc(hidden)]
pub use overlay::Overlay;
#[doc(hidden)]
pub use pack::Packing;
#[doc(hidden)]
pub use reference::reference;
#[doc(hidden)]
pub use session::{Blobs, Build, CACHE_FOLDER, MAX_LIKE_DEPTH, OnProgress, Options, Session};
#[doc(hidden)]
pub use source::Source;
#[doc(hidden)]
pub use syntax::{Class, MAX_NESTING, classify};
#[doc(hidden)]
pub use watch::{Changes, Watcher};
