//! What each command does.

use audiograph_compiler::on_disk;
use audiograph_schema::describe::{Describe, Value};
use audiograph_schema::{AssetKey, Kind, Name, Project};
use eframe::egui::ViewportCommand;

use super::dialogs::{Batch, Chooser, Dialog, Goal, Naming, Operation, Palette};
use super::saver::{Leave, Then};
use super::workspace::Workspace;
use super::{Editor, outside};
use crate::command::Command;
use crate::context::Action;
use crate::document::{LineEdit, Outcome};
use crate::job::Job;
use crate::model::{Edit, Subject, nodes, words};
use crate::panels::browser;
use crate::parts::focused;
use crate::sound::Cue;
use crate::timeline::Request;
use crate::view::{Drawer, View};

const NO_TIMELINE: &str = "That needs the timeline of the Events or the Music view.";

impl Editor {
    /// Each command has its own arm, so that a new one does not compile until it does something.
    pub(super) fn run(&mut self, command: Command) -> Outcome {
        let near = self.workspace.as_ref().map(|workspace| workspace.document.root().to_owned());
        if let Some(workspace) = &mut self.workspace
            && !workspace.split(&mut Vec::new()).0.can(command)
        {
            return Ok(());
        }
        let mut choose =
            |goal, start| self.dialog = Some(Dialog::Files(Box::new(Chooser::new(goal, start, &self.wake))));
        match (command, &mut self.workspace) {
            (Command::NewProject, _) => {
                let beside =
                    near.or(self.settings.recent.first().cloned()).and_then(|root| root.parent().map(Into::into));
                choose(Goal::NewProject, beside.or_else(dirs::document_dir).or_else(dirs::home_dir));
            }
            (Command::OpenProject, _) => choose(Goal::OpenProject, near),
            (Command::Quit, _) => self.leave(Leave::Quit),
            (Command::ZoomIn, _) => self.zoom(self.settings.zoom + 0.1),
            (Command::ZoomOut, _) => self.zoom(self.settings.zoom - 0.1),
            (Command::ZoomReset, _) => self.zoom(1.0),
            (Command::Manual, _) => {
                self.dialog = outside::manual().and_then(|page| outside::open(&page, "")).err().map(Dialog::Message);
            }
            // The rest act on a project, and the welcome page offers none of them.
            (_, None) => {}

            (Command::Import, _) => choose(Goal::Import, self.settings.import_folder.clone().or(near)),
            (Command::OpenJournal, _) => choose(Goal::Journal, near),
            // The journal is taken now, since another game may come while a name is being chosen.
            (Command::SaveJournal, Some(workspace)) => {
                choose(Goal::SaveJournal(workspace.sound.journal()?.into()), near)
            }
            (Command::ChooseBankFolder, _) => choose(Goal::BankFolder, near),
            (Command::ChooseOutsideEditor, _) => {
                self.dialog = Some(Dialog::name(Naming::OutsideEditor, self.settings.outside_editor.clone()));
            }
            (Command::Save, _) => self.save(Then::Nothing),
            // Banks that differ from the saved sources could never be built again.
            (Command::BuildBanks, _) => self.save(Then::BuildBanks),
            (Command::Undo, Some(workspace)) => {
                workspace.say(format!("Undid {}.", workspace.document.undo_label().unwrap_or_default()));
                workspace.document.undo();
            }
            (Command::Redo, Some(workspace)) => {
                workspace.say(format!("Redid {}.", workspace.document.redo_label().unwrap_or_default()));
                workspace.document.redo();
            }

            (Command::New(kind), Some(workspace)) => {
                let folder = main_of(workspace, kind).and_then(|name| name.rsplit_once('/'));
                let start = folder.map_or(String::new(), |(folder, _)| format!("{folder}/"));
                self.dialog = Some(Dialog::name(Naming::New(kind), start));
            }
            (Command::NewLine, Some(workspace)) => {
                let table = main_of(workspace, Kind::LineTable).cloned();
                self.dialog = Some(Dialog::name(Naming::NewLine(table), String::new()));
            }
            (Command::Rename, Some(workspace)) => {
                self.dialog = match workspace.selection.line() {
                    Some(line) => Some(Dialog::name(Naming::RenameLine(line.clone()), line.to_string())),
                    None => renamable(workspace).map(|(kind, names)| Dialog::rename(kind, names)),
                };
            }
            (Command::BatchRename, Some(workspace)) => {
                self.dialog =
                    renamable(workspace).map(|(kind, names)| Dialog::Batch(Box::new(Batch::new(kind, names))));
            }
            (Command::MoveToFile, Some(workspace)) => {
                self.dialog = Some(Dialog::name(Naming::File(written(workspace)), String::new()));
            }
            (Command::Duplicate, Some(workspace)) => {
                let is_inside = has_pick(workspace) || focused::is_node(&workspace.split(&mut Vec::new()).0);
                if is_inside && request(workspace, Request::Duplicate) {
                    return Ok(());
                }
                let keys = written(workspace);
                let copies = keys.iter().map(|key| workspace.document.duplicate(key).map(Subject::Asset));
                let copies = copies.collect::<Outcome<_>>()?;
                if workspace.selection.is_in_table { workspace.pick(copies) } else { workspace.select(copies) }
            }
            (Command::Delete, Some(workspace)) => match workspace.selection.line().cloned() {
                Some(line) => workspace.edit_line(&line, LineEdit::Remove)?,
                None if has_pick(workspace) => ask_timeline(workspace, Request::Delete),
                None => {
                    let keys = workspace.selection.keys().cloned().collect();
                    let main = workspace.selection.main().cloned().unwrap_or(Subject::Project);
                    self.delete(keys, &main)?;
                }
            },
            (Command::Favourite, Some(Workspace { document, selection, .. })) => {
                let has_star =
                    selection.keys().all(|key| document.assets().note(key).is_some_and(|note| note.favourite));
                document.annotate(&document.changed_notes(selection.keys(), |note| note.favourite = !has_star))?;
            }
            (Command::SelectAll, Some(workspace)) => {
                let is_in_list = workspace.selection.is_in_table || workspace.views.browser.is_searching();
                if (has_pick(workspace) || !is_in_list) && request(workspace, Request::SelectAll) {
                    return Ok(());
                }
                let mut actions = Vec::new();
                let (cx, views) = workspace.split(&mut actions);
                let all = if cx.selection.is_in_table { views.table.all() } else { views.browser.all(&cx) };
                workspace.say(format!("Selected {}.", words::count(all.len(), "asset")));
                workspace.selection.set(all, None);
            }
            (Command::FindUses, Some(workspace)) => {
                workspace.views.uses.find(workspace.selection.keys().cloned().collect());
                workspace.views.open(Drawer::Uses);
            }
            (Command::ShowText, Some(workspace)) => {
                let place = workspace.selection.main().and_then(|main| workspace.document.line_of(&main.path()));
                place.into_iter().for_each(|(file, line)| self.perform(Action::OpenText(file, line)));
            }
            (Command::RevealFile, Some(workspace)) => {
                file_of(workspace).iter().filter_map(|file| file.parent()).try_for_each(|it| outside::open(it, ""))?;
            }
            (Command::OpenOutside, Some(workspace)) => {
                file_of(workspace).iter().try_for_each(|file| outside::open(file, &self.settings.outside_editor))?;
            }
            (Command::Cut, Some(workspace)) => ask_timeline(workspace, Request::Cut),
            (Command::Copy, Some(workspace)) => ask_timeline(workspace, Request::Copy),
            (Command::Paste, Some(workspace)) => ask_timeline(workspace, Request::Paste),
            (Command::Split, Some(workspace)) => ask_timeline(workspace, Request::Split),
            (Command::Bounce, Some(workspace)) => ask_timeline(workspace, Request::Bounce),
            (Command::Pause, Some(workspace)) => ask_timeline(workspace, Request::Pause),
            (Command::Loop, Some(workspace)) => ask_timeline(workspace, Request::Loop),
            (Command::Rewind, Some(workspace)) => ask_timeline(workspace, Request::Rewind),
            (Command::Snap, Some(workspace)) => match workspace.views.timeline() {
                Some(timeline) => timeline.switch_snapping(),
                None => workspace.say(NO_TIMELINE),
            },

            (Command::Audition, Some(workspace)) => {
                let cue = workspace.play_or_stop();
                self.perform(Action::Cue(cue));
            }
            (Command::Stop, _) => self.perform(Action::Cue(Cue::Stop)),
            (Command::HearSource, Some(workspace)) => {
                let cue = Cue::HearSource(!workspace.sound.desk.hears_source);
                self.perform(Action::Cue(cue));
            }
            (Command::Compare, Some(workspace)) => workspace.comparing ^= true,
            (Command::Attach, Some(workspace)) => workspace.sound.look_for_games(workspace.sound.status.is_none()),

            (Command::Palette, _) => self.dialog = Some(Dialog::Palette(Palette::default())),
            (Command::Search, _) => self.ctx.memory_mut(|m| m.request_focus(browser::search_id())),
            (Command::Show(view), Some(workspace)) => {
                workspace.views.turn(view);
                workspace.selection.is_in_table = view == View::Table;
            }
            (Command::List(kind), Some(workspace)) => {
                workspace.views.table.kind = kind;
                self.run(Command::Show(View::Table))?;
            }
            (Command::Beside(view), Some(workspace)) => workspace.views.put_beside(view),
            (Command::Unsplit, Some(workspace)) => workspace.views.beside = None,
            (Command::Open(drawer), Some(workspace)) => workspace.views.open(drawer),
        }
        Ok(())
    }

    /// Deletes the selected node or effect if there is one, and otherwise the selected assets.
    fn delete(&mut self, keys: Vec<AssetKey>, main: &Subject) -> Outcome {
        let Some(workspace) = &mut self.workspace else { return Ok(()) };
        let (value, depth) = (workspace.document.value(main).unwrap_or(Value::Unset), main.path().0.len());
        let root = crate::model::Part::new(&value, main.shape(), None);
        if let Some(path) = workspace.selection.focus.clone().filter(|focus| focus.0.len() > depth) {
            let edit = match root.at(&path.0[depth..]) {
                Some(part) if part.is_node() => nodes::removal(root, depth, &path),
                _ => Edit::Remove(path),
            };
            workspace.gesture(&[edit])?;
            workspace.selection.set(vec![main.clone()], None);
            return Ok(());
        }
        let keys: Vec<_> =
            keys.into_iter().filter(|key| key.kind == Kind::Clip || workspace.document.contains(key)).collect();
        let audio = if keys.iter().any(|key| key.kind == Kind::Clip) { workspace.audio_files()? } else { &[] };
        let breaks = workspace.document.breaks_without(&keys, audio);
        self.dialog = Some(Dialog::Confirm { operation: Operation::Delete(keys), breaks });
        Ok(())
    }

    fn zoom(&mut self, zoom: f32) {
        self.settings.zoom = ((zoom * 10.0).round() / 10.0).clamp(0.5, 3.0);
        self.ctx.set_zoom_factor(self.settings.zoom);
    }

    pub(super) fn go(&mut self, to: Leave) {
        match to {
            Leave::Quit => {
                self.workspace.iter_mut().for_each(|workspace| workspace.discard_unsaved());
                self.is_closing = true;
                self.ctx.send_viewport_cmd(ViewportCommand::Close);
            }
            // The open project stays until the other is known to be there.
            Leave::Open(path) => {
                self.finding = Some(Job::start(&self.wake, "Opening", move |_| {
                    audiograph_compiler::real_path(&path)
                        .map_err(|error| format!("Cannot open {}: {error}", path.display()))
                }));
            }
            Leave::Create(path) => {
                self.finding = Some(Job::start(&self.wake, "Making the project", move |_| {
                    create_project(&path)
                        .map_err(|error| format!("Cannot make a project in {}: {error}", path.display()))?;
                    Ok(path)
                }));
            }
        }
    }

    pub(super) fn show_journal(&mut self, path: std::path::PathBuf) {
        self.workspace.iter_mut().for_each(|workspace| workspace.views.turn(View::Profiler));
        self.perform(Action::Cue(Cue::Journal(Some(path))));
    }
}

/// Whether a command is meant for what is picked on a timeline, and not for the selected asset.
fn has_pick(workspace: &mut Workspace) -> bool {
    !workspace.selection.is_in_table && workspace.views.timeline().is_some_and(|timeline| timeline.has_pick())
}

/// Returns whether a timeline is on show to take it.
fn request(workspace: &mut Workspace, request: Request) -> bool {
    workspace.views.timeline().is_some_and(|timeline| timeline.request(request))
}

fn ask_timeline(workspace: &mut Workspace, wish: Request) {
    if !request(workspace, wish) {
        workspace.say(NO_TIMELINE);
    }
}

/// The name of the main selection, if that is of this kind.
fn main_of(workspace: &Workspace, kind: Kind) -> Option<&Name> {
    workspace.selection.main()?.key().filter(|key| key.kind == kind).map(|key| &key.name)
}

/// The selected assets that some file spells out.
fn written(workspace: &Workspace) -> Vec<AssetKey> {
    workspace.selection.keys().filter(|key| workspace.document.contains(key)).cloned().collect()
}

/// The selected assets or files of the main one's kind.
fn renamable(workspace: &Workspace) -> Option<(Kind, Vec<Name>)> {
    let kind = workspace.selection.main()?.kind()?;
    let keys = if kind == Kind::Clip { workspace.selection.keys().cloned().collect() } else { written(workspace) };
    Some((kind, keys.into_iter().filter(|key| key.kind == kind).map(|key| key.name).collect()))
}

/// Where the selected audio file is now, or the source of the selected asset.
fn file_of(workspace: &Workspace) -> Option<std::path::PathBuf> {
    let document = &workspace.document;
    let file = match main_of(workspace, Kind::Clip) {
        Some(file) => document.origin(file).clone(),
        None => document.locate(&workspace.selection.main()?.path())?.0,
    };
    Some(on_disk(document.root(), &file))
}

/// Starts a project with a name and the usual three buses. A folder that is a project already is left as it is.
fn create_project(folder: &std::path::Path) -> std::io::Result<()> {
    std::fs::create_dir_all(folder)?;
    if !audiograph_compiler::source_files(folder).is_empty() {
        return Ok(());
    }
    let project =
        Project { name: folder.file_name().unwrap_or_default().to_string_lossy().into(), ..Project::default() };
    let settings = format!("(\n    project: {},\n)\n", project.to_value().pruned(Project::shape()));
    let mix = "(\n    buses: {\n        \"dialogue\": (),\n        \"music\": (),\n        \"sfx\": (),\n    },\n)\n";
    std::fs::write(folder.join("project.audiograph"), settings)?;
    std::fs::write(folder.join("mix.audiograph"), mix)
}
