//! Questions that need an answer before the work goes on.

mod batch;
pub mod confirm;
pub mod conflicts;
mod files;
pub mod frame;
pub mod naming;
mod palette;
pub mod replace;

use audiograph_schema::describe::Path;
use audiograph_schema::{Kind, Name};
pub use batch::Batch;
pub use confirm::Operation;
pub use files::{Chooser, Goal};
pub use naming::Naming;
pub use palette::Palette;

use super::saver::Leave;

pub enum Dialog {
    Message(String),
    Name { naming: Naming, text: String, is_new: bool },
    Confirm { operation: Operation, breaks: Vec<Path> },
    Unsaved(Leave),
    Files(Box<Chooser>),
    Palette(Palette),
    Batch(Box<Batch>),
}

impl Dialog {
    pub fn name(naming: Naming, text: String) -> Self {
        Dialog::Name { naming, text, is_new: true }
    }

    pub fn rename(kind: Kind, names: Vec<Name>) -> Self {
        let first = names.first().map_or("", Name::as_str);
        let mut folders = first.rmatch_indices('/').map(|(at, _)| &first[..=at]);
        let shared = folders.find(|folder| names.iter().all(|name| name.starts_with(folder)));
        let old = if names.len() == 1 { first } else { shared.unwrap_or_default() }.to_owned();
        Dialog::name(Naming::Rename { kind, names: names.clone(), old: old.clone() }, old.trim_end_matches('/').into())
    }
}
