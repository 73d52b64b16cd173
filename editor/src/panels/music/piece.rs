//! What the parts of the Music view share.

use audiograph_schema::describe::Path;
use audiograph_schema::{Music, Name};

use crate::model::Part;

/// The piece on show.
pub struct Piece<'p> {
    pub event: &'p Name,
    pub path: &'p Path,
    pub part: Part<'p>,
    pub music: &'p Music,
    /// In the order of their parameter's labels.
    pub sections: Vec<Name>,
}
