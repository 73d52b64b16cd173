//! What each action does. Whatever a panel, a menu or a key asks for comes through here.

use audiograph_schema::Kind;

use super::Editor;
use super::dialogs::{Chooser, Dialog, Goal, Operation};
use super::saver::Leave;
use crate::context::Action;
use crate::document::{Document, Outcome};
use crate::view::{Drawer, View};

impl Editor {
    /// A failure goes to the status bar.
    pub(super) fn perform(&mut self, action: Action) {
        let outcome = self.carry_out(action);
        self.workspace.iter_mut().for_each(|workspace| workspace.report(outcome.clone()));
    }

    /// Each action has its own arm, so that a new one does not compile until it does something.
    fn carry_out(&mut self, action: Action) -> Outcome {
        match (action, &mut self.workspace) {
            (Action::Command(command), _) => self.run(command)?,
            (Action::OpenProject(path), _) => self.leave(Leave::Open(path)),
            (Action::OutsideEditor(program), _) => self.settings.outside_editor = program,
            // The rest come from a project's panels.
            (_, None) => {}

            (Action::Edit(edits), Some(workspace)) => workspace.change(|it, audio| it.fill_in(&edits, audio))?,
            (Action::Gesture(edits), Some(workspace)) => workspace.gesture(&edits)?,
            (Action::Arrange { label, edits, drag }, Some(workspace)) => workspace.change(|document, audio| {
                let write = |document: &mut Document| document.gesture_as(&label, &edits, audio);
                match drag {
                    Some(drag) => document.redraft(drag, write),
                    None => write(document),
                }
            })?,
            (Action::SetRules { label, fields }, Some(workspace)) => {
                workspace.change(|document, _| document.set_rules(&label, &fields))?;
            }
            (Action::Annotate(notes), Some(workspace)) => workspace.document.annotate(&notes)?,
            (Action::SetText(file, text), Some(workspace)) => workspace.document.set_text(&file, &text)?,
            (Action::Create(key, value), Some(workspace)) => workspace.document.create(&key, value)?,
            (Action::Rename(Kind::Clip, renames), Some(workspace)) => match workspace.plan_move(renames.clone())? {
                plan if plan.breaks.is_empty() => workspace.move_files(plan)?,
                plan => {
                    self.dialog = Some(Dialog::Confirm { operation: Operation::Move(renames), breaks: plan.breaks })
                }
            },
            (Action::Rename(kind, renames), Some(workspace)) => workspace.rename(kind, renames)?,
            (Action::RenameLabel { parameter, old, new }, Some(workspace)) => {
                workspace.document.rename_label(&parameter, &old, &new)?;
            }
            (Action::Line(key, edit), Some(workspace)) => workspace.edit_line(&key, edit)?,
            (Action::EventsFrom(files), Some(workspace)) => workspace.make_events(&files)?,
            (Action::Merge(file), Some(workspace)) => drop(workspace.deferred.remove(&file)),

            (Action::Select(subjects), Some(workspace)) => workspace.select(subjects),
            (Action::Pick(subjects), Some(workspace)) => workspace.pick(subjects),
            (Action::Inspect(path), Some(workspace)) => workspace.inspect(path),
            (Action::Reveal(path), Some(workspace)) => workspace.reveal(path),
            (Action::OpenText(file, line), Some(workspace)) => {
                workspace.views.text.open(file, line);
                workspace.views.turn(View::Text);
            }
            (Action::Explain(post), Some(workspace)) => {
                workspace.selection.explained = post;
                workspace.views.open(Drawer::Voices);
            }
            (Action::Say(text), Some(workspace)) => {
                if !workspace.notice.is_error {
                    workspace.say(text);
                }
            }

            (Action::Cue(cue), Some(workspace)) => workspace.cue(cue)?,
            (Action::Speak(line, locale), Some(workspace)) => {
                let cue = workspace.views.dialogue.cue(line, locale, &workspace.sound);
                workspace.cue(cue)?;
            }
            (Action::OutputDevice(id), Some(workspace)) => {
                workspace.sound.choose_device(id.clone());
                self.settings.output_device = id;
            }
            (Action::Measure(platform), Some(workspace)) => workspace.pack(platform, None),
            (Action::Bounce(bounce), Some(workspace)) => {
                let beside = workspace.document.root().parent().map(Into::into);
                let folder = self.settings.bounce_folder.clone().or(beside);
                self.dialog = Some(Dialog::Files(Box::new(Chooser::new(Goal::Bounce(bounce), folder, &self.wake))));
            }
        }
        Ok(())
    }
}
