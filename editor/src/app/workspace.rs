//! One open project: its document, its build, its sound and the work under way on it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use audiograph_compiler::edit::Renames;
use audiograph_compiler::{atomic, on_disk, real_path};
use audiograph_schema::{AssetKey, Kind, Name, describe};
use audiograph_tools::overwriting;

use super::options::Options;
use super::views::Views;
use crate::builder::{self, Builder};
use crate::context::{Action, Cx, Selection};
use crate::document::{Document, LineEdit, Outcome, Plan, Recovery};
use crate::import::{self, Copied, Purpose, Shelf, Survey};
use crate::job::{Job, Wake};
use crate::model::{Edit, Subject, words};
use crate::sound::{Bounce, Cue, Sound};
use crate::view::View;

/// How long Play waits for the project's build before the event is built by itself: while audio is being encoded, and
/// otherwise.
const PATIENCE: [Duration; 2] = [Duration::from_millis(300), Duration::from_secs(2)];

/// What the status bar says.
#[derive(Clone, Debug, Default)]
pub struct Notice {
    pub text: String,
    pub is_error: bool,
}

pub struct Workspace {
    pub document: Document,
    pub builder: Builder,
    pub sound: Sound,
    pub selection: Selection,
    pub views: Views,
    pub notice: Notice,
    /// Whether the saved files play in place of the edited ones.
    pub comparing: bool,
    recovery: Option<Recovery>,
    /// The document's revision and `comparing`, as last given to the builder.
    compiled: Option<(u64, bool)>,
    /// What is to be played once the edits before it are built, and since when.
    waiting: Option<(Cue, Instant)>,
    surveying: Option<Job<(Survey, Purpose)>>,
    /// An import that waits to be told whether it replaces the files that have changed.
    pub surveyed: Option<(Survey, Purpose)>,
    importing: Option<Job<(Copied, Purpose)>>,
    /// The files whose Git conflict the designer has put off.
    pub deferred: BTreeSet<Name>,
    saving_journal: Option<Job<PathBuf>>,
    bouncing: Option<Job<PathBuf>>,
    wake: Wake,
}

impl Workspace {
    /// Reads the project. This is slow for a large one, and is done on another thread.
    pub fn open(path: &Path, options: &Options, wake: &Wake) -> Outcome<Self> {
        let found = real_path(path).map_err(|error| format!("Cannot open {}: {error}", path.display()))?;
        let root = if found.is_file() { found.parent().unwrap_or(&found).to_owned() } else { found };
        let sound = Sound::new(options.playback.clone(), options.search.clone(), wake);
        let feed = sound.feed.clone();
        // The watcher starts first, so that no change falls between the reading and the watching.
        let (builder, complaint) = Builder::start(&root, wake, move |build| feed.publish(build));
        let mut document = Document::open(root);
        let recovery =
            options.home.as_ref().map(|home| Recovery::start(&home.join("unsaved"), &mut document)).transpose();
        let mut workspace = Workspace {
            document,
            builder,
            sound,
            selection: Selection::default(),
            views: Views::default(),
            notice: Notice::default(),
            comparing: false,
            recovery: None,
            compiled: None,
            waiting: None,
            surveying: None,
            surveyed: None,
            importing: None,
            deferred: BTreeSet::new(),
            saving_journal: None,
            bouncing: None,
            wake: wake.clone(),
        };
        if workspace.document.is_dirty() {
            workspace.say("Recovered the work that was unsaved when the editor last stopped. Undo discards it.");
        }
        if workspace.document.assets().events.is_empty() {
            workspace.views.view = View::Events;
        }
        let kept = recovery.map(|recovery| workspace.recovery = recovery);
        workspace.report(kept.map_err(|error| format!("Unsaved work would not survive a crash: {error}")));
        workspace.report(complaint.map_or(Ok(()), Err));
        workspace.compile();
        Ok(workspace)
    }

    /// The context for panels, and the views that use it.
    pub fn split<'a>(&'a mut self, actions: &'a mut Vec<Action>) -> (Cx<'a>, &'a mut Views) {
        let cx = Cx {
            document: &self.document,
            built: &self.builder.built,
            sound: &self.sound,
            selection: &self.selection,
            actions,
        };
        (cx, &mut self.views)
    }

    /// Makes sure that the next start does not recover what the designer chose to lose.
    pub fn discard_unsaved(&mut self) {
        self.recovery.take().into_iter().for_each(Recovery::discard);
    }

    pub fn say(&mut self, text: impl Into<String>) {
        self.notice = Notice { text: text.into(), is_error: false };
    }

    pub fn report(&mut self, outcome: Outcome) {
        if let Err(text) = outcome {
            self.notice = Notice { text, is_error: true };
        }
    }

    /// Takes in what other threads have finished.
    pub fn update(&mut self) {
        let changed: Vec<_> = self.builder.poll().into_iter().flat_map(|scan| self.document.follow(scan)).collect();
        if !changed.is_empty() {
            self.deferred.retain(|file| !changed.contains(file));
            self.say(format!("{} changed on disk.", changed.join(", ")));
        }
        let heard = self.sound.update(&self.builder.built);
        self.report(heard);
        let played = self.play_waiting();
        self.report(played);
        if let Some(surveyed) = Job::finish(&mut self.surveying) {
            let outcome = surveyed.map(|surveyed| self.surveyed = Some(surveyed));
            self.report(outcome);
            if self.surveyed.as_ref().is_some_and(|(survey, _)| survey.changed().next().is_none()) {
                self.copy_surveyed(false);
            }
        }
        if let Some(copied) = Job::finish(&mut self.importing) {
            self.document.end_step();
            self.builder.refresh();
            let made = copied.and_then(|(copied, purpose)| self.take_in(&copied, purpose));
            self.report(made);
            self.document.end_step();
        }
        if let Some(saved) = Job::finish(&mut self.saving_journal) {
            let outcome = saved.map(|path| self.say(format!("Saved the journal as {}.", path.display())));
            self.report(outcome);
        }
        if let Some(bounced) = Job::finish(&mut self.bouncing) {
            let outcome = bounced.map(|path| self.say(format!("Bounced to {}.", path.display())));
            self.report(outcome);
        }
        match self.views.banks.finish() {
            Some(Ok(Some(folder))) => self.say(format!("Built the banks into {}.", folder.display())),
            Some(outcome) => self.report(outcome.map(drop)),
            None => {}
        }
        self.compile();
    }

    fn play_waiting(&mut self) -> Outcome {
        let is_busy = self.builder.is_busy();
        let patience = PATIENCE[usize::from(self.builder.progress.get().is_none())];
        let Some((cue, _)) = self.waiting.take_if(|(_, since)| !is_busy || since.elapsed() > patience) else {
            return Ok(());
        };
        let built = &self.builder.built;
        match cue {
            Cue::Play(Subject::Asset(AssetKey { kind: Kind::Event, name }))
                if is_busy || !built.ok && !built.content.assets.events.contains_key(&name) =>
            {
                self.sound.prepare_preview(name, &self.document);
                self.notice = Notice::default();
                Ok(())
            }
            cue => self.sound.cue(cue, &self.document, built),
        }
    }

    /// Whether the window has to keep drawing by itself.
    pub fn is_moving(&self) -> bool {
        self.waiting.is_some() || self.sound.is_moving()
    }

    /// Hands the texts to the builder and to crash recovery, if they have changed.
    pub fn compile(&mut self) {
        let revision = self.document.revision();
        // An edit that could not be heard would be baffling.
        self.comparing &= self.compiled.is_some_and(|(last, _)| last == revision);
        if self.compiled.replace((revision, self.comparing)) != self.compiled {
            self.builder.compile(self.document.version(self.comparing));
        }
        if !self.comparing {
            self.builder.overtake(self.document.assets());
        }
        let built = &mut self.builder.built;
        built.measures.follow(&self.document, &built.audio_files);
        let failure = self.recovery.as_mut().and_then(|recovery| recovery.note(&self.document));
        self.report(failure.map_or(Ok(()), Err));
    }

    pub fn progress(&self) -> Option<(f32, String)> {
        let importing =
            self.importing.as_ref().and_then(Job::progress).or(self.surveying.as_ref().and_then(Job::progress));
        let working = importing.or(self.saving_journal.as_ref().and_then(Job::progress));
        let working = working.or(self.bouncing.as_ref().and_then(Job::progress));
        let working = working.or(self.views.banks.progress()).or(self.builder.progress.get());
        working.or(self.sound.progress()).or(self.builder.built.measures.progress())
    }

    /// Whether everything that was asked for has been compiled and can be heard.
    pub fn is_settled(&self) -> bool {
        let is_heard = self.sound.is_synced() || self.builder.built.revision == 0;
        !self.builder.is_busy()
            && self.waiting.is_none()
            && self.progress().is_none()
            && is_heard
            && !self.sound.review.is_behind()
    }

    pub fn select(&mut self, subjects: Vec<Subject>) {
        subjects.last().inspect(|subject| self.views.turn_to(subject));
        self.selection.set(subjects, None);
        self.selection.is_in_table = false;
    }

    /// Selects these in the table.
    pub fn pick(&mut self, subjects: Vec<Subject>) {
        self.selection.set(subjects, None);
        self.selection.is_in_table = true;
    }

    pub fn inspect(&mut self, path: describe::Path) {
        self.selection.set(Subject::of(&path).map(|found| found.0).into_iter().collect(), Some(path));
    }

    pub fn reveal(&mut self, path: describe::Path) {
        Subject::of(&path).inspect(|(subject, _)| self.views.turn_to(subject));
        self.inspect(path);
    }

    /// Makes a change that may ask which audio files there are. What the status bar said is then out of date.
    pub fn change(&mut self, change: impl FnOnce(&mut Document, &[Name]) -> Outcome) -> Outcome {
        self.notice = Notice::default();
        change(&mut self.document, &self.builder.built.audio_files)
    }

    pub fn gesture(&mut self, edits: &[Edit]) -> Outcome {
        self.change(|document, audio| document.gesture(edits, audio))
    }

    pub fn make_events(&mut self, files: &[Name]) -> Outcome {
        let keys = import::make_assets(&mut self.document, files, &self.builder.built.audio_files, Purpose::Events)?;
        self.say(format!("Made {}.", words::count(keys.len(), "event")));
        self.select(keys.into_iter().take(1).map(Subject::Asset).collect());
        Ok(())
    }

    pub fn cue(&mut self, cue: Cue) -> Outcome {
        // A post that overtook the edit before it would play the old sound, or none.
        if let Cue::Play(Subject::Asset(AssetKey { kind: Kind::Event, .. })) | Cue::Speak { .. } = cue {
            self.compile();
            self.waiting = Some((cue, Instant::now()));
            return self.play_waiting();
        }
        self.waiting.take_if(|_| matches!(cue, Cue::Stop));
        self.sound.cue(cue, &self.document, &self.builder.built)
    }

    pub fn rename(&mut self, kind: Kind, renames: Renames) -> Outcome {
        self.document.rename(kind, &renames)?;
        self.follow_renames(kind, &renames);
        if matches!(kind, Kind::Event | Kind::Parameter) {
            self.say(format!(
                "Renamed. A game that uses {} needs the new name too.",
                words::some(renames.keys(), kind.noun())
            ));
        }
        Ok(())
    }

    /// The audio files, unless their list lags behind the document. A move that went by such a list could lose references.
    pub fn audio_files(&self) -> Outcome<&[Name]> {
        match &self.builder.built {
            built if built.listed_moves == *self.document.moves() => Ok(&built.audio_files),
            _ if self.comparing => {
                Err("The browser shows the saved files. Press B to go back to the edited ones.".into())
            }
            _ => Err("The last move has yet to be built. Try again in a moment.".into()),
        }
    }

    pub fn plan_move(&self, files: Renames) -> Outcome<Plan> {
        self.document.plan_move(files, self.audio_files()?)
    }

    pub fn move_files(&mut self, plan: Plan) -> Outcome {
        let files = plan.files.clone();
        self.document.move_files(plan)?;
        self.follow_renames(Kind::Clip, &files);
        self.say(format!("Saving will move {} on disk.", words::count(files.len(), "file")));
        Ok(())
    }

    fn follow_renames(&mut self, kind: Kind, renames: &Renames) {
        self.views.uses.follow(kind, renames);
        let renamed = |subject: &Subject| {
            let new = subject.key().filter(|key| key.kind == kind).and_then(|key| renames.get(&key.name));
            new.map_or(subject.clone(), |name| Subject::asset(kind, name.clone()))
        };
        self.selection.set(self.selection.subjects.iter().map(renamed).collect(), None);
    }

    pub fn delete(&mut self, keys: &[AssetKey]) -> Outcome {
        self.document.delete(keys)?;
        self.selection.set(Vec::new(), None);
        self.say(format!("Deleted {}. Undo brings it back.", words::some(keys.iter().map(|key| &key.name), "asset")));
        Ok(())
    }

    pub fn edit_line(&mut self, key: &str, edit: LineEdit) -> Outcome {
        self.notice = Notice::default();
        self.document.edit_line(key, edit.clone(), &self.builder.built.audio_files)?;
        let path = match &edit {
            LineEdit::Add(_) => self.document.script().path(key),
            LineEdit::Rename(new) => self.document.script().path(new),
            LineEdit::Remove => self.selection.main().map(Subject::path),
            _ => None,
        };
        path.into_iter().for_each(|path| self.reveal(path));
        Ok(())
    }

    pub fn import(&mut self, paths: Vec<PathBuf>, purpose: Purpose) -> Outcome {
        if self.surveying.is_some() || self.surveyed.is_some() || self.importing.is_some() {
            return Err("Another import is under way.".into());
        }
        let built = &self.builder.built;
        let shelf = Shelf::new(
            self.document.root(),
            self.document.moves(),
            built.audio_files.iter().chain(&*built.other_files),
        );
        self.surveying = Some(Job::start(&self.wake, "Importing", move |progress| {
            Ok((Survey::of(&paths, shelf, progress)?, purpose))
        }));
        Ok(())
    }

    pub fn copy_surveyed(&mut self, replace: bool) {
        self.importing = self.surveyed.take().map(|(survey, purpose)| {
            Job::start(&self.wake, "Importing", move |progress| Ok((survey.copy(replace, progress)?, purpose)))
        });
    }

    /// Ends an import, as one undo step.
    fn take_in(&mut self, copied: &Copied, purpose: Purpose) -> Outcome {
        self.document.bring_in("importing", &copied.waiting)?;
        let files = [&copied.added[..], &copied.replaced, &copied.same].concat();
        let (unused, user) = import::unused(&self.document, &files, purpose);
        let keys = import::make_assets(&mut self.document, &unused, &self.builder.built.audio_files, purpose)?;
        let noun =
            |key: &AssetKey| if keys.iter().all(|other| other.kind == key.kind) { key.kind.noun() } else { "asset" };
        self.say(copied.summary(keys.first().map(|key| words::count(keys.len(), noun(key)))));
        let first =
            keys.first().cloned().or(user).or(files.first().map(|file| AssetKey::new(Kind::Clip, file.clone())));
        self.select(first.map(Subject::Asset).into_iter().collect());
        Ok(())
    }

    pub fn save_journal(&mut self, bytes: Arc<[u8]>, path: PathBuf, may_replace: bool) {
        self.saving_journal = Some(Job::start(&self.wake, "Saving the journal", move |_| {
            if !may_replace && path.exists() {
                return Err(format!("The journal was not saved: {} exists already.", path.display()));
            }
            let written = atomic::make_parent(&path).and_then(|()| atomic::write_if_changed(&path, &bytes));
            written.map_err(|error| format!("The journal was not saved: {}: {error}", path.display()))?;
            Ok(path)
        }));
    }

    /// No file of the project is ever replaced, and another only if the system's chooser has asked.
    pub fn bounce(&mut self, bounce: Bounce, mut path: PathBuf, may_replace: bool) -> Outcome {
        let is_named = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("wav"));
        if !is_named {
            path.add_extension("wav");
        }
        if self.bouncing.is_some() {
            return Err("Another bounce is under way.".into());
        }
        let own = self.builder.built.audio_files.iter().chain(self.document.moves().keys());
        if overwriting::check([Some(path.as_path())], own.map(|file| on_disk(self.document.root(), file))).is_err() {
            return Err(format!("Nothing was bounced: {} is one of the project's own files.", path.display()));
        }
        if path.exists() && !(may_replace && is_named) {
            return Err(format!("Nothing was bounced: {} exists already.", path.display()));
        }
        self.notice = Notice::default();
        self.bouncing = Some(bounce.start(&self.wake, &self.document, &self.sound.desk, path));
        Ok(())
    }

    pub fn pack(&mut self, platform: Option<Name>, out: Option<PathBuf>) {
        let (root, version) = (self.document.root().to_owned(), self.document.version(false));
        self.views.banks.job = Some(builder::pack(&self.wake, root, version, platform, out));
    }

    /// Space: stops a loop or a file that is being tried, and otherwise plays what is selected.
    pub fn play_or_stop(&mut self) -> Cue {
        let mut actions = Vec::new();
        let (cx, views) = self.split(&mut actions);
        if let Some(cue) = views.panel(views.view).play_or_stop(&cx) {
            return cue;
        }
        let last = |kind| self.selection.last(kind).map(|name| Subject::asset(kind, name.clone()));
        let is_playable = |subject: &&Subject| matches!(subject.kind(), Some(Kind::Event | Kind::Clip));
        let subject = self.selection.main().filter(is_playable).cloned().or(last(Kind::Event));
        subject.filter(|subject| !self.sound.would_stop(subject, &self.builder.built)).map_or(Cue::Stop, Cue::Play)
    }
}
