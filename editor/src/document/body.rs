//! What one of the document's files holds.

use std::sync::{Arc, LazyLock};

use audiograph_compiler::{SOURCE_EXTENSION, Source};
use audiograph_schema::Assets;
use audiograph_schema::describe::Path;

use super::Outcome;

/// The files that the document holds, told apart by their names.
#[derive(Clone, Copy, PartialEq)]
pub enum FileKind {
    Source,
    /// A scene. The document holds scenes only so that a rename reaches them.
    Scene,
    Table,
}

impl FileKind {
    pub fn of(file: &str) -> Self {
        match file.rsplit('.').next().unwrap_or_default() {
            extension if extension.eq_ignore_ascii_case(SOURCE_EXTENSION) => Self::Source,
            "ron" => Self::Scene,
            _ => Self::Table,
        }
    }
}

/// Only a source is parsed as it changes.
#[derive(Clone)]
pub enum Body {
    Parsed(Box<Source>),
    Plain(Arc<str>),
}

impl Body {
    pub fn new(file: &str, text: &str) -> Self {
        match FileKind::of(file) {
            FileKind::Source => Self::Parsed(Box::new(Source::new(text))),
            _ => Self::Plain(text.into()),
        }
    }

    pub fn text(&self) -> &Arc<str> {
        match self {
            Self::Parsed(source) => source.text(),
            Self::Plain(text) => text,
        }
    }

    pub fn set_text(&mut self, new: impl Into<Arc<str>>) {
        match self {
            Self::Parsed(source) => drop(source.set_text(new)),
            Self::Plain(text) => *text = new.into(),
        }
    }

    pub fn assets(&self) -> &Assets {
        static NONE: LazyLock<Assets> = LazyLock::new(Assets::default);
        if let Self::Parsed(source) = self { source.assets() } else { &NONE }
    }

    pub fn text_at(&self, path: &Path) -> Option<&str> {
        if let Self::Parsed(source) = self { source.text_at(path) } else { None }
    }

    pub fn parsed(&mut self) -> Outcome<&mut Source> {
        if let Self::Parsed(source) = self { Ok(source) } else { Err("That file holds no assets.".into()) }
    }
}
