//! What the `audiograph` command and the editor share: the tools' end of the live link, replays, scenes and their verdicts.
//!
//! This library is internal to Audiograph, and can change in any release. Games use `audiograph-runtime`.

pub mod diff;
mod failure;
pub mod link;
mod origin;
pub mod output;
pub mod overwriting;
pub mod replay;
pub mod scene;
pub mod take;
pub mod verdict;

use audiograph_schema::{Assets, describe::Describe};
pub use failure::{Failure, Outcome};
pub use origin::{Blobs, Origin, blobs_of, compile, load};
pub use output::{print, report};

/// The reference of sources and scenes, in Markdown.
pub fn reference() -> String {
    audiograph_compiler::reference(&[Assets::shape(), scene::format::Scene::shape()])
}
