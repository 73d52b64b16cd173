//! What a panel is given: everything to read, and a queue for what it wants done.

use std::collections::{BTreeMap, HashSet};

use audiograph_compiler::edit::Renames;
use audiograph_schema::describe::{Path, Step, Value};
use audiograph_schema::{AssetKey, Assets, Event, Kind, Name, Note};

use crate::builder::Built;
use crate::command::Command;
use crate::document::{Document, LineEdit};
use crate::model::{Edit, Subject};
use crate::sound::{Bounce, Cue, Sound};

pub struct Cx<'a> {
    pub document: &'a Document,
    pub built: &'a Built,
    pub sound: &'a Sound,
    pub selection: &'a Selection,
    pub actions: &'a mut Vec<Action>,
}

pub enum Action {
    /// What is typed or picked. It may leave a form half filled in, which Problems then says.
    Edit(Vec<Edit>),
    /// What is dragged, or done to a node. It is refused if the project would no longer build.
    Gesture(Vec<Edit>),
    /// A gesture on a timeline. Those of one drag each take the place of the one before.
    Arrange {
        /// What follows "Undo" in the menu.
        label: String,
        edits: Vec<Edit>,
        drag: Option<u64>,
    },
    /// Asks where to write an event as a WAV file.
    Bounce(Bounce),
    /// Offers again to join the two sides of a Git conflict in this file.
    Merge(Name),
    SetText(Name, String),
    /// Makes an asset without asking or selecting it, because a field is about to name it.
    Create(AssetKey, Value),
    /// Renames assets, or moves audio files. If that would break something, the designer is asked first.
    Rename(Kind, Renames),
    /// Changes the line of dialogue that has this key.
    Line(Name, LineEdit),
    RenameLabel {
        parameter: Name,
        old: String,
        new: String,
    },
    /// Makes events of audio files that are in the project.
    EventsFrom(Vec<Name>),
    /// Selects these, and shows the last in the view that suits it.
    Select(Vec<Subject>),
    /// Selects these in the table, which stays on show and takes the arrow keys.
    Pick(Vec<Subject>),
    /// Gives each asset or file this note.
    Annotate(Vec<(AssetKey, Note)>),
    /// Sets fields in each file's own import rule.
    SetRules {
        /// What follows "Undo" in the menu.
        label: String,
        fields: Vec<(Name, &'static str, Value)>,
    },
    /// With none, the system's default.
    OutputDevice(Option<String>),
    /// The program that opens audio files. With an empty name, the system chooses.
    OutsideEditor(String),
    /// Shows a value in the inspector, and leaves the view alone.
    Inspect(Path),
    /// Shows a value in the inspector and in the view that suits it.
    Reveal(Path),
    /// Shows a line of a source file.
    OpenText(Name, usize),
    /// Shows what became of a posted event.
    Explain(Option<usize>),
    /// Works out the sizes of a platform's banks.
    Measure(Option<Name>),
    OpenProject(std::path::PathBuf),
    /// Speaks a line as the Dialogue view is set to, or in this locale.
    Speak(Name, Option<Name>),
    Cue(Cue),
    /// Puts a word in the status bar, unless that shows an error.
    Say(String),
    Command(Command),
}

impl<'a> Cx<'a> {
    pub fn assets(&self) -> &'a Assets {
        self.document.assets()
    }

    /// Whether a command has anything to act on.
    pub fn can(&self, command: Command) -> bool {
        use Command::*;
        let main = self.selection.main();
        let is_written = main.is_some_and(|subject| self.document.locate(&subject.path()).is_some());
        let is_asset = main.and_then(Subject::key).is_some();
        match command {
            Undo => self.document.undo_label().is_some(),
            Redo => self.document.redo_label().is_some(),
            Rename | BatchRename | Delete | RevealFile | OpenOutside
                if main.and_then(Subject::kind) == Some(Kind::Clip) =>
            {
                true
            }
            BatchRename | Duplicate | MoveToFile | FindUses | Favourite if self.selection.line().is_some() => false,
            Rename | BatchRename | Duplicate | MoveToFile | Delete => is_asset && is_written,
            OpenOutside => false,
            FindUses | Favourite => is_asset,
            ShowText | RevealFile => is_written,
            SaveJournal => !self.sound.review.has_file(),
            Compare => self.document.is_dirty(),
            _ => true,
        }
    }

    /// An event with what it takes from others, whether a file spells it out or a pattern makes it.
    pub fn event(&self, name: &str) -> Option<&'a Event> {
        let written = self.assets().events.get(name);
        let own = written.filter(|event| event.like.is_none());
        own.or_else(|| self.built.content.assets.events.get(name)).or(written).map(|event| &**event)
    }

    pub fn edit(&mut self, edit: Edit) {
        self.actions.push(Action::Edit(vec![edit]));
    }

    pub fn gesture(&mut self, edit: Edit) {
        self.actions.push(Action::Gesture(vec![edit]));
    }

    pub fn act(&mut self, action: Action) {
        self.actions.push(action);
    }

    pub fn cue(&mut self, cue: Cue) {
        self.act(Action::Cue(cue));
    }

    pub fn command(&mut self, command: Command) {
        self.act(Action::Command(command));
    }

    pub fn select(&mut self, kind: Kind, name: impl Into<Name>) {
        self.act(Action::Select(vec![Subject::asset(kind, name)]));
    }

    /// The asset that a view of this kind shows: the one last selected, or else the first.
    pub fn current(&self, kind: Kind) -> Option<Name> {
        let last = self.selection.last.get(&kind);
        let last =
            last.filter(|&name| kind == Kind::Clip || self.document.contains(&AssetKey::new(kind, name.clone())));
        let first =
            || if kind == Kind::Clip { self.built.audio_files.first() } else { self.assets().names(kind).next() };
        last.or_else(first).cloned()
    }
}

#[derive(Default)]
pub struct Selection {
    /// The inspector shows the last of these, and edits all that are of its kind.
    pub subjects: Vec<Subject>,
    /// A value inside that one, such as a node.
    pub focus: Option<Path>,
    /// The sound that is being explained, by its place among the posts.
    pub explained: Option<usize>,
    /// Rises with each change, so that lists know when to scroll.
    pub revision: u64,
    /// Whether the arrow keys and Select all are the table's, and not the browser's.
    pub is_in_table: bool,
    last: BTreeMap<Kind, Name>,
    members: HashSet<Subject>,
}

impl Selection {
    pub fn set(&mut self, subjects: Vec<Subject>, focus: Option<Path>) {
        self.last.extend(subjects.last().and_then(Subject::key).map(|key| (key.kind, key.name.clone())));
        self.members = subjects.iter().cloned().collect();
        self.subjects = subjects;
        self.focus = focus;
        self.revision += 1;
    }

    pub fn main(&self) -> Option<&Subject> {
        self.subjects.last()
    }

    pub fn keys(&self) -> impl Iterator<Item = &AssetKey> {
        self.subjects.iter().filter_map(Subject::key)
    }

    /// The key of the line of dialogue, if that is what is selected.
    pub fn line(&self) -> Option<&Name> {
        if let [Step::Field(Assets::DIALOGUE), _, Step::Key(key)] = &self.focus.as_ref()?.0[..] {
            Some(key)
        } else {
            None
        }
    }

    pub fn has(&self, kind: Kind, name: &str) -> bool {
        self.contains(&Subject::asset(kind, name))
    }

    pub fn contains(&self, subject: &Subject) -> bool {
        self.members.contains(subject)
    }

    /// What a click on `subject` leaves selected. With Ctrl it comes or goes, and `range` is what Shift takes in.
    pub fn after_click(&self, subject: &Subject, toggles: bool, range: Option<Vec<Subject>>) -> Vec<Subject> {
        let mut subjects = range.unwrap_or_else(|| if toggles { self.subjects.clone() } else { Vec::new() });
        subjects.retain(|other| other != subject);
        subjects.extend((!(toggles && self.contains(subject))).then(|| subject.clone()));
        subjects
    }

    pub fn last(&self, kind: Kind) -> Option<&Name> {
        self.last.get(&kind)
    }
}
