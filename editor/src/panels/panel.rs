//! What the window asks of a view.

use audiograph_schema::Kind;
use eframe::egui::Ui;

use crate::context::Cx;
use crate::sound::Cue;
use crate::timeline::Timeline;

pub trait Panel {
    /// Fills `ui`.
    fn show(&mut self, ui: &mut Ui, cx: &mut Cx);

    /// The kinds of asset whose selection brings it on show.
    fn home_of(&self) -> &'static [Kind] {
        &[]
    }

    /// Other kinds that it has a use for, so that it stays on show when one is selected.
    fn stays_for(&self) -> &'static [Kind] {
        &[]
    }

    /// What Space does here, unless that is to play or stop the selection.
    fn play_or_stop(&mut self, _: &Cx) -> Option<Cue> {
        None
    }

    fn timeline(&mut self) -> Option<&mut Timeline> {
        None
    }
}
