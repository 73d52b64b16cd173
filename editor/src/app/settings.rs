//! What the editor remembers from one run to the next. None of it is kept in a project.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::view::View;

const FILE: &str = "editor.json";
const MOST_RECENT: usize = 8;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub recent: Vec<PathBuf>,
    pub window: [f32; 2],
    pub zoom: f32,
    pub browser_width: f32,
    pub inspector_width: f32,
    pub drawer_height: f32,
    pub is_drawer_folded: bool,
    /// The second view, and its width.
    pub beside: Option<View>,
    pub beside_width: f32,
    /// The id of the sound card that the editor plays on, unless that is the system's default.
    pub output_device: Option<String>,
    /// The program that opens audio files, unless the system chooses.
    pub outside_editor: String,
    /// Where each project's banks are built to.
    pub bank_folders: BTreeMap<String, PathBuf>,
    /// Where audio was last imported from.
    pub import_folder: Option<PathBuf>,
    /// Where the last bounce went.
    pub bounce_folder: Option<PathBuf>,
}

impl Default for Settings {
    fn default() -> Self {
        Settings {
            recent: Vec::new(),
            window: [1280.0, 720.0],
            zoom: 1.0,
            browser_width: 230.0,
            inspector_width: 310.0,
            drawer_height: 180.0,
            is_drawer_folded: false,
            beside: None,
            beside_width: 310.0,
            output_device: None,
            outside_editor: String::new(),
            bank_folders: BTreeMap::new(),
            import_folder: None,
            bounce_folder: None,
        }
    }
}

impl Settings {
    /// Settings that cannot be read are not worth a complaint: the defaults serve.
    pub fn load(home: Option<&Path>) -> Self {
        let read: Option<Self> =
            home.and_then(|home| serde_json::from_slice(&std::fs::read(home.join(FILE)).ok()?).ok());
        let read = read.unwrap_or_default();
        Settings { zoom: read.zoom.clamp(0.5, 3.0), window: read.window.map(|side| side.clamp(480.0, 8192.0)), ..read }
    }

    pub fn store(&self, home: Option<&Path>) {
        if let (Some(home), Ok(json)) = (home, serde_json::to_vec_pretty(self)) {
            _ = std::fs::create_dir_all(home)
                .and_then(|()| audiograph_compiler::atomic::write_if_changed(&home.join(FILE), &json));
        }
    }

    pub fn opened(&mut self, project: &Path) {
        self.recent.retain(|other| other != project);
        self.recent.insert(0, project.into());
        self.recent.truncate(MOST_RECENT);
    }

    pub fn bank_folder(&self, project: &Path) -> PathBuf {
        self.bank_folders.get(&*project.to_string_lossy()).cloned().unwrap_or_else(|| project.join("banks"))
    }
}
