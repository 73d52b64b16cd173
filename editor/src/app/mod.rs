//! The window: its layout, menus and dialogs, around one open project.

mod answers;
mod bars;
mod dialogs;
mod layout;
mod options;
mod outside;
mod perform;
mod run;
mod saver;
mod saving;
mod settings;
mod views;
mod workspace;

use std::path::PathBuf;
use std::sync::Arc;

use dialogs::Dialog;
use eframe::egui::{Context, Event, Key, Ui, ViewportCommand};
pub use options::Options;
use saver::{Leave, Saver};
use settings::Settings;
use workspace::Workspace;

use crate::command::Command;
use crate::context::Action;
use crate::import::Purpose;
use crate::job::{Job, Wake};
use crate::theme;

/// The editor's window.
pub struct Editor {
    options: Options,
    settings: Settings,
    ctx: Context,
    wake: Wake,
    workspace: Option<Workspace>,
    /// Looks for the folder that is to be opened, or makes it.
    finding: Option<Job<PathBuf>>,
    opening: Option<Job<Workspace>>,
    saver: Saver,
    dialog: Option<Dialog>,
    /// Keys that came while a dialog was opening, before its field could take them.
    typed_ahead: Vec<Event>,
    title: String,
    is_closing: bool,
}

impl Editor {
    /// Sets up the window's look, and starts to open the project.
    pub fn new(ctx: &Context, options: Options) -> Self {
        let settings = Settings::load(options.home.as_deref());
        theme::install(ctx);
        ctx.options_mut(|options| options.zoom_with_keyboard = false);
        ctx.set_zoom_factor(settings.zoom);
        let repaint = ctx.clone();
        let wake: Wake = Arc::new(move || repaint.request_repaint());
        let mut editor = Editor {
            options,
            settings,
            ctx: ctx.clone(),
            wake,
            workspace: None,
            finding: None,
            opening: None,
            saver: Saver::default(),
            dialog: None,
            typed_ahead: Vec::new(),
            title: String::new(),
            is_closing: false,
        };
        if let Some(project) = editor.options.project.take() {
            editor.open(project);
        }
        editor
    }

    /// Whether all background work is done, and every edit so far can be heard.
    pub fn is_settled(&self) -> bool {
        let is_working = self.is_opening() || self.saver.progress().is_some();
        !is_working && self.workspace.as_ref().is_none_or(Workspace::is_settled)
    }

    fn is_opening(&self) -> bool {
        self.finding.is_some() || self.opening.is_some()
    }

    /// Draws one frame, and carries out what the designer did in it.
    pub fn show(&mut self, ui: &mut Ui) {
        self.update();
        let mut actions = Vec::new();
        let is_free = self.dialog.is_none() && !ui.memory(|m| m.top_modal_layer().is_some());
        let mut pressed = if is_free { Command::pressed(ui) } else { Vec::new() };
        if pressed.contains(&Command::Palette) {
            pressed = vec![Command::Palette];
        }
        self.type_ahead(pressed == [Command::Palette]);
        // A number that is being typed counts as entered before a shortcut, such as Save, takes effect.
        if let Some(focus) = ui.memory(|m| m.focused()).filter(|_| !pressed.is_empty() && ui.ctx().text_edit_focused())
        {
            ui.memory_mut(|m| m.surrender_focus(focus));
        }
        let (is_opening, saving) = (self.is_opening(), self.saver.progress());
        match &mut self.workspace {
            Some(workspace) => layout::project(ui, workspace, &mut self.settings, saving, &mut actions),
            None => layout::welcome(ui, &self.settings, is_opening, &mut actions),
        }
        self.dialogs(ui, &mut actions);
        actions.extend(pressed.into_iter().map(Action::Command));
        if !actions.is_empty() {
            ui.request_repaint();
        }
        let is_drag = ui.ctx().dragged_id().or(ui.ctx().drag_stopped_id()).is_some();
        for action in actions {
            self.perform(match action {
                Action::Edit(edits) if is_drag => Action::Gesture(edits),
                other => other,
            });
        }
        self.take_dropped_files();
        if let Some(workspace) = &mut self.workspace {
            if ui.ctx().dragged_id().is_none() && !workspace.views.text.is_typing() {
                workspace.document.end_step();
            }
            workspace.compile();
            workspace.selection.is_in_table &= workspace.views.shows(crate::view::View::Table);
            if workspace.is_moving() {
                ui.request_repaint_after_secs(0.033);
            }
        }
        self.keep_window();
    }

    /// Holds typing back while a dialog opens, and hands it over once the dialog's field has the keyboard.
    fn type_ahead(&mut self, is_opening: bool) {
        let takes_text =
            matches!(self.dialog, Some(Dialog::Name { .. } | Dialog::Files(_) | Dialog::Palette(_) | Dialog::Batch(_)));
        let is_typing = |event: &mut Event| matches!(event, Event::Text(_) | Event::Key { key: Key::Enter, .. });
        if is_opening || takes_text && self.ctx.memory(|m| m.focused().is_none()) {
            self.ctx.input_mut(|i| self.typed_ahead.extend(i.events.extract_if(.., is_typing)));
        } else {
            let held = self.typed_ahead.drain(..).filter(|_| takes_text);
            self.ctx.input_mut(|i| drop(i.events.splice(0..0, held)));
        }
    }

    /// Follows other threads. It also runs while the window is hidden, so that saved files still reach the game.
    fn update(&mut self) {
        self.follow_save();
        match Job::finish(&mut self.finding) {
            Some(Ok(path)) => self.open(path),
            Some(Err(error)) => self.dialog = Some(Dialog::Message(error)),
            None => {}
        }
        match Job::finish(&mut self.opening) {
            Some(Ok(mut workspace)) => {
                self.settings.beside.into_iter().for_each(|view| workspace.views.put_beside(view));
                workspace.views.is_folded = self.settings.is_drawer_folded;
                workspace.sound.choose_device(self.settings.output_device.clone());
                self.settings.opened(workspace.document.root());
                self.workspace = Some(workspace);
            }
            Some(Err(error)) => self.dialog = Some(Dialog::Message(error)),
            None => {}
        }
        let Some(workspace) = &mut self.workspace else { return };
        workspace.update();
        if let Some(journal) = self.options.journal.take_if(|_| !workspace.builder.is_busy()) {
            self.show_journal(journal);
        }
    }

    fn open(&mut self, path: PathBuf) {
        let (options, wake, old) = (self.options.clone(), self.wake.clone(), self.workspace.take());
        let mut settings = self.settings.clone();
        self.opening = Some(Job::start(&self.wake, "Opening", move |_| {
            old.into_iter().for_each(|mut old| old.discard_unsaved());
            let workspace = Workspace::open(&path, &options, &wake)?;
            settings.opened(workspace.document.root());
            settings.store(options.home.as_deref());
            Ok(workspace)
        }));
    }

    fn take_dropped_files(&mut self) {
        let paths: Vec<PathBuf> =
            self.ctx.input(|i| i.raw.dropped_files.iter().map(|file| file.path().to_owned()).collect());
        let Some(first) = paths.first().cloned() else { return };
        match (&mut self.workspace, first.extension().and_then(|extension| extension.to_str())) {
            (None, _) | (_, Some("audiograph")) => self.leave(Leave::Open(first)),
            (Some(_), Some("journal")) => self.show_journal(first),
            (Some(workspace), _) => {
                let started = workspace.import(paths, Purpose::Events);
                workspace.report(started);
            }
        }
    }

    /// Keeps the title current, remembers the size, and asks before closing on unsaved work.
    fn keep_window(&mut self) {
        let title = self.workspace.as_ref().map_or("Audiograph".into(), |workspace| {
            let name = workspace.document.root().file_name().unwrap_or_default().to_string_lossy();
            format!("{}{name} - Audiograph", if workspace.document.is_dirty() { "*" } else { "" })
        });
        if title != self.title {
            self.ctx.send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
        self.settings.window = (self.ctx.viewport_rect().size() * self.ctx.zoom_factor()).into();
        if self.ctx.input(|i| i.viewport().close_requested()) && !self.is_closing {
            self.leave(Leave::Quit);
            if !self.is_closing {
                self.ctx.send_viewport_cmd(ViewportCommand::CancelClose);
            }
        }
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        self.settings.store(self.options.home.as_deref());
    }
}

impl eframe::App for Editor {
    fn logic(&mut self, ctx: &Context, _: &mut eframe::Frame) {
        if ctx.input(|i| i.viewport().visible() == Some(false)) {
            self.update();
            self.keep_window();
        }
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        self.show(ui);
    }
}
