//! Commands as the items of a menu.

use eframe::egui::{Button, Ui};

use crate::command::Command::{self, Attach, HearSource, Redo, Undo};
use crate::context::Cx;

pub fn menu_items(ui: &mut Ui, cx: &mut Cx, commands: &[Command]) {
    ui.set_min_width(190.0);
    for &command in commands {
        let title = match command {
            Undo => format!("Undo {}", cx.document.undo_label().unwrap_or_default()),
            Redo => format!("Redo {}", cx.document.redo_label().unwrap_or_default()),
            Attach if cx.sound.status.is_some() => "Detach from games".into(),
            HearSource if cx.sound.desk.hears_source => "Hear the encoded file".into(),
            _ => command.title(),
        };
        let button = Button::new(title.trim()).shortcut_text(command.shortcut_text(ui));
        if ui.add_enabled(cx.can(command), button).clicked() {
            cx.command(command);
        }
    }
}
