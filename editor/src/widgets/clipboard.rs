//! Copy and Paste. Each type of value has a clipboard of its own, which lasts as long as the window.

use audiograph_schema::describe::Describe;
use eframe::egui::{Button, Id, Ui};

pub fn copy<T: Clone + Send + Sync + 'static>(ui: &Ui, kind: &str, value: &T) {
    ui.data_mut(|d| d.insert_temp(Id::unique(("copied", kind)), value.clone()));
}

pub fn copied<T: Clone + Send + Sync + 'static>(ui: &Ui, kind: &str) -> Option<T> {
    ui.data(|d| d.get_temp(Id::unique(("copied", kind))))
}

/// Puts a value on the system's clipboard as a source has it. While that is empty, the window is not told of Ctrl+V.
pub fn offer_text<T: Describe>(ui: &Ui, value: &T) {
    ui.ctx().copy_text(value.to_value().pruned(T::shape()).to_string());
}

pub fn copy_item<T: Clone + Send + Sync + 'static>(ui: &mut Ui, kind: &str, value: &T) {
    if ui.button("Copy").clicked() {
        copy(ui, kind, value);
    }
}

/// Gives what was last copied, when it is clicked.
pub fn paste_item<T: Clone + Send + Sync + 'static>(ui: &mut Ui, kind: &str, title: &str) -> Option<T> {
    let copied = copied(ui, kind);
    let is_clicked = ui.add_enabled(copied.is_some(), Button::new(title)).clicked();
    copied.filter(|_| is_clicked)
}
