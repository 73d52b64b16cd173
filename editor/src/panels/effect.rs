//! The selected effect's picture, as large as the view. Its numbers are in the inspector.

use audiograph_schema::Effect;
use audiograph_schema::describe::{Path, Value};
use eframe::egui::{Ui, vec2};

use super::Panel;
use crate::context::Cx;
use crate::figures;
use crate::model::{Part, Subject, words};
use crate::widgets::controls::empty_state;

#[derive(Default)]
pub struct LargeEffect;

impl Panel for LargeEffect {
    fn show(&mut self, ui: &mut Ui, cx: &mut Cx) {
        let subject = cx.selection.main().cloned().unwrap_or(Subject::Project);
        let (value, depth) = (cx.document.value(&subject).unwrap_or(Value::Unset), subject.path().0.len());
        let (root, focus) =
            (Part::new(&value, subject.shape(), None), cx.selection.focus.clone().unwrap_or(subject.path()));
        let effect = (depth..=focus.0.len()).rev().find_map(|end| {
            let part = root.at(&focus.0[depth..end]).filter(|part| part.type_name() == Effect::TYPE)?;
            Some((Path(focus.0[..end].to_vec()), part))
        });
        let Some((path, part)) = effect else {
            empty_state(ui, "No effect is selected", "Click one on a strip or a track.", None);
            return;
        };
        ui.heading(format!("{subject}: {}", words::variant(part.variant())));
        let before = ui.cursor().top();
        figures::effect::show(ui, cx, &path, part, ui.available_size() - vec2(0.0, 22.0));
        if ui.cursor().top() == before {
            empty_state(ui, "This effect has no picture", "Its settings are in the inspector.", None);
        }
    }
}
