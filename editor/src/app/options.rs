//! What the command line, or a test, tells the editor.

use std::path::PathBuf;

use audiograph_tools::link::Search;

use super::settings::Settings;
use crate::sound::Playback;

/// How the editor starts.
#[derive(Clone, Default)]
pub struct Options {
    /// The project to open.
    pub project: Option<PathBuf>,
    /// A journal to show in the profiler.
    pub journal: Option<PathBuf>,
    /// Where settings and unsaved work are kept. With none, neither outlasts the window.
    pub home: Option<PathBuf>,
    /// Where to look for the game.
    pub search: Search,
    /// Where the editor's own sound goes.
    pub playback: Playback,
}

impl Options {
    /// The size that the window last had.
    pub fn window_size(&self) -> [f32; 2] {
        Settings::load(self.home.as_deref()).window
    }
}
