//! What all dialogs are made of.

use std::ops::Range;

use eframe::egui::{Id, Key, Modal, Modifiers, RichText, TextEdit, Ui, text::CCursor, text::CCursorRange};

use crate::theme;
use crate::widgets::controls::{primary, trailing};

/// Shows a dialog. Escape closes it, as does `ui.close()`; it returns whether it is still open.
pub fn modal(ui: &Ui, title: &str, width: f32, contents: impl FnOnce(&mut Ui)) -> bool {
    let frame = theme::card_frame().inner_margin(16).stroke(theme::stroke(theme::HOVER));
    let id = Id::unique(("dialog", title));
    // Held by its top edge, a dialog does not jump as its contents grow.
    let area = Modal::default_area(id)
        .anchor(eframe::egui::Align2::CENTER_TOP, [0.0, ui.ctx().content_rect().height() * 0.14]);
    let shown = Modal::new(id).area(area).frame(frame).show(ui.ctx(), |ui| {
        ui.set_width(width);
        if !title.is_empty() {
            ui.label(RichText::new(title).heading().color(theme::BRIGHT));
            ui.add_space(theme::GAP);
        }
        contents(ui);
    });
    !shown.should_close()
}

/// The row of buttons that ends a dialog. Returns whether the main one was pressed, which Enter does too.
pub fn buttons(ui: &mut Ui, main: &str, enabled: bool, others: impl FnOnce(&mut Ui)) -> bool {
    ui.add_space(theme::GAP * 2.0);
    let row = ui.horizontal(|ui| {
        trailing(ui, |ui| {
            let pressed = ui.add_enabled_ui(enabled, |ui| primary(ui, main)).inner.clicked();
            if ui.button("Cancel").clicked() {
                ui.close();
            }
            others(ui);
            pressed
        })
    });
    let is_on_button = ui.memory(|m| m.focused().is_some()) && !ui.ctx().text_edit_focused();
    let is_pressed =
        row.inner || enabled && !is_on_button && ui.input_mut(|i| i.consume_key(Modifiers::NONE, Key::Enter));
    if is_pressed {
        ui.close();
    }
    is_pressed
}

/// A text field that keeps the keyboard while nothing else has it.
pub fn field(
    ui: &mut Ui,
    name: &str,
    text: &mut String,
    hint: &str,
    selected: Option<Range<usize>>,
) -> eframe::egui::Response {
    let mut output =
        TextEdit::singleline(text).hint_text(theme::hint(hint)).desired_width(f32::INFINITY).return_key(None).show(ui);
    let response = output.response.response.accessible_name(name);
    if let Some(range) = &selected {
        output.state.cursor.set_char_range(Some(CCursorRange::two(CCursor::new(range.start), CCursor::new(range.end))));
        output.state.store(ui.ctx(), response.id);
    }
    if selected.is_some() || ui.memory(|m| m.focused().is_none()) {
        response.request_focus();
    }
    response
}
