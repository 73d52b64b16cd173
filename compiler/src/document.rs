//! Any RON file, read with the same syntax and diagnostics as a source. Scenes are read this way.

use std::path::Path;

use audiograph_schema::check::Fault;
use audiograph_schema::describe::{Describe, Shape, Step};
use audiograph_schema::{Assets, Name};
use serde::de::DeserializeOwned;

use crate::diagnostic::{Diagnostic, Place, Problem, SourceText};
use crate::syntax::{self, Node};
use crate::text::{self, Encoding};

/// A parsed RON file.
#[derive(Debug)]
pub struct Document {
    source: SourceText,
    encoding: Encoding,
    tree: Node,
    problems: Vec<Problem>,
}

impl Document {
    /// Parses `text`. Diagnostics call it `name`.
    pub fn new(name: impl Into<Name>, text: &str) -> Self {
        let syntax::Parsed { node, problems } = syntax::parse_file(text);
        Self { source: SourceText::new(name, text), encoding: Encoding::Utf8, tree: node, problems }
    }

    /// Reads and parses a file, in any encoding that a source may have.
    pub fn read(path: &Path) -> Result<Self, Diagnostic> {
        let name = Name::from(path.display().to_string());
        let read = text::read(path).map_err(|error| error.in_file(&name))?;
        Ok(Self { encoding: read.encoding, ..Self::new(name, &read.text) })
    }

    /// The text.
    pub fn text(&self) -> &str {
        &self.source.text
    }

    /// How the file was stored, for [`text::write`].
    pub fn encoding(&self) -> Encoding {
        self.encoding
    }

    /// The value, or every independent mistake in it.
    pub fn load<T: DeserializeOwned + Describe>(&self) -> Result<T, Vec<Diagnostic>> {
        self.load_shaped(Some(T::shape()))
    }

    /// The same for any type. One with no `shape` has to be spelled as the `ron` crate expects.
    pub fn load_shaped<T: DeserializeOwned>(&self, shape: Option<Shape>) -> Result<T, Vec<Diagnostic>> {
        let mut problems = self.problems.clone();
        // What follows bad syntax may have been misread, so nothing is said about its meaning.
        let value =
            problems.is_empty().then(|| syntax::load_shaped(&mut self.tree.clone(), shape, &mut problems)).flatten();
        problems.sort_by_key(|problem| problem.span.start);
        match value {
            Some(value) if problems.is_empty() => Ok(value),
            _ => Err(problems.into_iter().map(|problem| problem.in_file(&self.source)).collect()),
        }
    }

    /// Where the value at `steps` is, or else the nearest one around it that is written.
    pub fn place(&self, steps: &[Step]) -> Place {
        self.source.place(self.tree.span_of(steps, false))
    }

    /// The diagnostic for a fault whose path starts at the top of this file. Suggestions come from `assets`.
    pub fn explain(&self, fault: &Fault, assets: &Assets) -> Diagnostic {
        Diagnostic::of_fault(fault, assets).at(self.source.place(self.tree.span_of(&fault.path.0, fault.in_key)))
    }
}
