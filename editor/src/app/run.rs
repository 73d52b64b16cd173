//! What each command does.

use audiograph_schema::describe::{Describe, Value};
use audiograph_schema::{AssetKey, Kind, Project};
use eframe::egui::ViewportCommand;

use super::dialogs::{Chooser, Deed, Dialog, Goal, Leave, Naming, Palette};
use super::saving::Then;
use super::views::{Drawer, View};
use super::{Command, Editor};
use crate::context::Action;
use crate::document::{LineEdit, Outcome};
use crate::job::Job;
use crate::model::{Edit, Subject, nodes};
use crate::panels::browser;
use crate::panels::event::focused;
use crate::sound::Cue;

impl Editor {
    pub(super) fn run(&mut self, command: Command) -> Outcome {
        let near = self.workspace.as_ref().map(|workspace| workspace.document.root().to_owned());
        let mut choose =
            |goal, start| self.dialog = Some(Dialog::Files(Box::new(Chooser::new(goal, start, &self.wake))));
        match command {
            Command::NewProject => {
                let beside =
                    near.or(self.settings.recent.first().cloned()).and_then(|root| root.parent().map(Into::into));
                choose(Goal::NewProject, beside.or_else(dirs::document_dir).or_else(dirs::home_dir));
            }
            Command::OpenProject => choose(Goal::OpenProject, near),
            Command::Import => choose(Goal::Import, self.settings.import_folder.clone().or(near)),
            Command::OpenJournal => choose(Goal::Journal, near),
            // The journal is taken now, since another game may come while a name is being chosen.
            Command::SaveJournal
                if let Some(workspace) = self.workspace.as_ref().filter(|it| !it.sound.review.has_file()) =>
            {
                choose(Goal::SaveJournal(workspace.sound.journal()?.into()), near);
            }
            Command::ChooseBankFolder => choose(Goal::BankFolder, near),
            Command::Quit => self.leave(Leave::Quit),
            Command::Save => self.save(Then::Nothing),
            // Banks that differ from the saved sources could never be built again.
            Command::BuildBanks => self.save(Then::BuildBanks),
            Command::ZoomIn => self.zoom(self.settings.zoom + 0.1),
            Command::ZoomOut => self.zoom(self.settings.zoom - 0.1),
            Command::ZoomReset => self.zoom(1.0),
            _ => return self.run_in_project(command),
        }
        Ok(())
    }

    fn run_in_project(&mut self, command: Command) -> Outcome {
        let Some(workspace) = &mut self.workspace else { return Ok(()) };
        if !command.is_enabled(&workspace.split(&mut Vec::new()).0) {
            return Ok(());
        }
        let is_inside = match command {
            Command::Delete => workspace.views.timeline.has_pick(),
            Command::Duplicate => {
                workspace.views.timeline.has_pick() || focused::is_node(&workspace.split(&mut Vec::new()).0)
            }
            _ => command.needs_timeline(),
        };
        if is_inside && workspace.views.timeline.request(command) {
            return Ok(());
        }
        let keys: Vec<AssetKey> = workspace.selection.keys().cloned().collect();
        let written = || keys.iter().filter(|key| workspace.document.contains(key)).cloned().collect::<Vec<_>>();
        let (written, line) = (written(), workspace.selection.line().cloned());
        let main = workspace.selection.main().cloned().unwrap_or(Subject::Project);
        let mut cue = None;
        match (command, main.key()) {
            (Command::Undo, _) => {
                workspace.say(format!("Undid {}.", workspace.document.undo_label().unwrap_or_default()));
                workspace.document.undo();
            }
            (Command::Redo, _) => {
                workspace.say(format!("Redid {}.", workspace.document.redo_label().unwrap_or_default()));
                workspace.document.redo();
            }
            (Command::New(kind), key) => {
                let folder = key.filter(|key| key.kind == kind).and_then(|key| key.name.rsplit_once('/'));
                self.dialog = Some(Dialog::name(
                    Naming::New(kind),
                    folder.map_or(String::new(), |(folder, _)| format!("{folder}/")),
                ));
            }
            (Command::NewLine, key) => {
                let table = key.filter(|key| key.kind == Kind::LineTable).map(|key| key.name.clone());
                self.dialog = Some(Dialog::name(Naming::NewLine(table), String::new()));
            }
            (Command::Rename, _) if let Some(line) = line.clone() => {
                self.dialog = Some(Dialog::name(Naming::RenameLine(line.clone()), line.to_string()));
            }
            (Command::Delete, _) if let Some(line) = line => workspace.edit_line(&line, LineEdit::Remove)?,
            (Command::Rename, Some(main)) => {
                let all = if main.kind == Kind::Clip { keys } else { written };
                let names = all.into_iter().filter(|key| key.kind == main.kind).map(|key| key.name).collect();
                self.dialog = Some(Dialog::rename(main.kind, names));
            }
            (Command::MoveToFile, _) => self.dialog = Some(Dialog::name(Naming::File(written), String::new())),
            (Command::Duplicate, _) => {
                let copies = written
                    .iter()
                    .map(|key| workspace.document.duplicate(key).map(Subject::Asset))
                    .collect::<Outcome<_>>()?;
                workspace.select(copies);
            }
            (Command::Delete, _) => self.delete(keys, &main)?,
            (Command::FindUses, _) => {
                workspace.views.uses.find(keys);
                workspace.views.open(Drawer::Uses);
            }
            (Command::ShowText, _) => {
                if let Some((file, line)) = workspace.document.line_of(&main.path()) {
                    workspace.perform(Action::OpenText(file, line))?;
                }
            }
            (Command::Audition, _) => cue = Some(workspace.play_or_stop()),
            (Command::Stop, _) => cue = Some(Cue::Stop),
            (Command::HearSource, _) => cue = Some(Cue::HearSource(!workspace.sound.desk.hears_source)),
            (Command::Compare, _) => workspace.comparing ^= true,
            (Command::Attach, _) => workspace.sound.look_for_games(workspace.sound.status.is_none()),
            (Command::Palette, _) => self.dialog = Some(Dialog::Palette(Palette::default())),
            (Command::Search, _) => self.ctx.memory_mut(|m| m.request_focus(browser::search_id())),
            (Command::Show(view), _) => workspace.views.view = view,
            (Command::Open(drawer), _) => workspace.views.open(drawer),
            _ if command.needs_timeline() => workspace.say("That needs the timeline of the Events or the Music view."),
            _ => {}
        }
        cue.into_iter().for_each(|cue| self.perform(Action::Cue(cue)));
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
            workspace.perform(Action::Gesture(vec![edit]))?;
            workspace.selection.set(vec![main.clone()], None);
            return Ok(());
        }
        let keys: Vec<_> =
            keys.into_iter().filter(|key| key.kind == Kind::Clip || workspace.document.contains(key)).collect();
        let audio = if keys.iter().any(|key| key.kind == Kind::Clip) { workspace.audio_files()? } else { &[] };
        let breaks = workspace.document.breaks_without(&keys, audio);
        self.dialog = Some(Dialog::Confirm { deed: Deed::Delete(keys), breaks });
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
                    path.canonicalize().map_err(|error| format!("Cannot open {}: {error}", path.display()))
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
        self.workspace.iter_mut().for_each(|workspace| workspace.views.view = View::Profiler);
        self.perform(Action::Cue(Cue::Journal(Some(path))));
    }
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
