//! Asks for a path, which is typed or picked in the system's own file chooser.

use std::path::PathBuf;
use std::sync::Arc;

use eframe::egui::Ui;
use rfd::FileDialog;

use crate::import::Purpose;
use crate::job::{Job, Wake};
use crate::model::words;
use crate::sound::{Bounce, Extent};

#[derive(Clone, PartialEq)]
pub enum Goal {
    NewProject,
    OpenProject,
    Import,
    Journal,
    SaveJournal(Arc<[u8]>),
    Bounce(Bounce),
    BankFolder,
}

/// A button's title, and the system's chooser that it opens.
type Browse = (&'static str, fn(FileDialog) -> Option<Vec<PathBuf>>);

const FOLDER: Browse = ("Browse…", |dialog| Some(vec![dialog.pick_folder()?]));

/// How a goal is asked for.
struct Question {
    title: &'static str,
    verb: &'static str,
    advice: &'static str,
    /// The name that is suggested for something new.
    name: String,
    browse: &'static [Browse],
}

impl Goal {
    fn question(&self) -> Question {
        match self {
            Self::NewProject => Question {
                title: "New project",
                verb: "Create it",
                advice: "Choose an empty folder, or type the name of a new one.",
                name: "game_audio".into(),
                browse: &[FOLDER],
            },
            Self::OpenProject => Question {
                title: "Open a project's folder",
                verb: "Open",
                advice: "A project is a folder that holds .audiograph files.",
                name: String::new(),
                browse: &[FOLDER],
            },
            Self::Import => Question {
                title: "Import files or folders",
                verb: "Import",
                advice: "Files from outside the project are copied into its audio folder.",
                name: String::new(),
                // Only macOS has a chooser that takes both.
                browse: &[("Choose files…", FileDialog::pick_files), ("Choose folders…", FileDialog::pick_folders)],
            },
            Self::Journal => Question {
                title: "Open a journal",
                verb: "Open",
                advice: "A game or `audiograph render --record` writes journals.",
                name: String::new(),
                browse: &[("Browse…", |dialog| Some(vec![dialog.pick_file()?]))],
            },
            Self::SaveJournal(_) => Question {
                title: "Save as a journal",
                verb: "Save it",
                advice: "It holds the game's calls, and names its audio by hash.",
                name: "session.journal".into(),
                browse: &[("Browse…", |dialog| Some(vec![dialog.save_file()?]))],
            },
            Self::Bounce(Bounce { event, extent }) => Question {
                title: if matches!(extent, Extent::Stretch(_)) { "Bounce the stretch" } else { "Bounce the event" },
                verb: "Bounce it",
                advice: "It goes through its buses, with the sliders, mutes and solos as they are.",
                name: format!("{}.wav", words::file_name(event)),
                browse: &[("Browse…", |dialog| Some(vec![dialog.save_file()?]))],
            },
            Self::BankFolder => Question {
                title: "Build banks into",
                verb: "Choose",
                advice: "The folder that the game loads its banks from.",
                name: String::new(),
                browse: &[FOLDER],
            },
        }
    }
}

pub struct Chooser {
    pub goal: Goal,
    pub purpose: Purpose,
    /// Whether the path came from the system's chooser, which asks before it gives one that exists for saving to.
    pub may_replace: bool,
    typed: String,
    /// The folder that a typed path starts from, unless it is absolute.
    base: PathBuf,
    /// The system's chooser blocks its thread, and the window has to go on feeding the game.
    browsing: Option<Job<Vec<PathBuf>>>,
    is_new: bool,
    wake: Wake,
}

impl Chooser {
    pub fn new(goal: Goal, start: Option<PathBuf>, wake: &Wake) -> Self {
        let base = start.or(std::env::current_dir().ok()).unwrap_or_default();
        Chooser {
            typed: base.join(goal.question().name).display().to_string(),
            goal,
            purpose: Purpose::default(),
            may_replace: false,
            base,
            browsing: None,
            is_new: true,
            wake: wake.clone(),
        }
    }

    pub fn title(&self) -> &'static str {
        self.goal.question().title
    }

    fn typed_path(&self) -> PathBuf {
        let home = self.typed.trim().strip_prefix("~/").and_then(|rest| Some(dirs::home_dir()?.join(rest)));
        home.unwrap_or_else(|| self.base.join(self.typed.trim()))
    }

    /// Gives the paths, of which there is at least one, once they are chosen.
    pub fn show(&mut self, ui: &mut Ui) -> Option<Vec<PathBuf>> {
        if let Some(Ok(picked)) = Job::finish(&mut self.browsing)
            && !picked.is_empty()
        {
            self.may_replace = true;
            ui.close();
            return Some(picked);
        }
        let Question { title, verb, advice, name, browse } = self.goal.question();
        let length = self.typed.chars().count();
        let from = if name.is_empty() { 0 } else { length.saturating_sub(name.chars().count()) };
        super::frame::field(ui, "Path", &mut self.typed, "", std::mem::take(&mut self.is_new).then_some(from..length));
        ui.horizontal(|ui| {
            for &(button, pick) in browse {
                if ui.add_enabled(self.browsing.is_none(), eframe::egui::Button::new(button)).clicked() {
                    let (base, name) = (self.base.clone(), name.clone());
                    self.browsing = Some(Job::start(&self.wake, "", move |_| {
                        // A chooser may not open at all in a folder that has gone.
                        let start = base.ancestors().find(|folder| folder.is_dir());
                        let dialog =
                            start.into_iter().fold(FileDialog::new().set_title(title), FileDialog::set_directory);
                        Ok(pick(if name.contains('.') { dialog.set_file_name(name) } else { dialog })
                            .unwrap_or_default())
                    }));
                }
            }
            ui.weak(advice);
        });
        if self.goal == Goal::Import {
            ui.horizontal(|ui| {
                ui.label("Make");
                ui.radio_value(&mut self.purpose, Purpose::Events, "events");
                ui.radio_value(&mut self.purpose, Purpose::Impulses, "room responses");
                ui.radio_value(&mut self.purpose, Purpose::FilesOnly, "nothing yet");
            });
        }
        super::frame::buttons(ui, verb, !self.typed.trim().is_empty(), |_| {}).then(|| vec![self.typed_path()])
    }
}
