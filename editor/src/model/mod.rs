//! Assets as trees of described values, which is all that most of the editor knows about them.

pub mod curves;
pub mod diff;
mod edit;
pub mod nodes;
mod part;
pub mod starter;
mod subject;
pub mod words;

pub use edit::Edit;
pub use part::{Part, PathExt, typed};
pub use subject::{Subject, kinds};
