//! What the slots for effects share, on a bus's strip and on a track's header.

use audiograph_schema::describe::{Describe, Path, Shape, Value};
use audiograph_schema::{AssetKey, Effect, Kind, Name, PresetUse, Ref};
use eframe::egui::{Align2, Color32, Rect, Response, Role, Sense, Ui, WidgetInfo, vec2};

use crate::context::{Action, Cx};
use crate::model::{Edit, PathExt, starter, words};
use crate::theme;
use crate::widgets::clipboard::copy_item;
use crate::widgets::controls::{Choice, fitted, focus_ring, pick};

pub fn slot(ui: &Ui, rect: Rect, name: &str, text: &str, colour: Color32, selected: bool) -> Response {
    let response = ui.interact(rect, ui.make_persistent_id(name), Sense::click_and_drag());
    response.widget_info(|| WidgetInfo::selected(Role::Button, true, selected, name));
    let fill = if selected {
        theme::SELECTED
    } else if response.hovered() {
        theme::HOVER
    } else {
        theme::CONTROL
    };
    ui.painter().rect_filled(rect, theme::RADIUS, fill);
    fitted(ui.painter(), rect.shrink2(vec2(4.0, 0.0)), Align2::LEFT_CENTER, text, theme::small(), colour);
    focus_ring(ui, &response);
    response
}

/// Its own name, or its preset's, or else its kind.
pub fn title(effect: &Effect) -> String {
    match (effect.name(), effect) {
        (Some(name), _) => name.to_string(),
        (None, Effect::Preset(used)) => used.of.name.to_string(),
        (None, _) => words::summary(&effect.to_value()),
    }
}

fn use_of(preset: Name, name: Option<Name>) -> Value {
    Effect::Preset(PresetUse { of: Ref::new(preset), name, settings: Default::default(), bypass: false }).to_value()
}

/// Offers each kind of effect and each of the project's presets under `button`.
pub fn pick_effect(cx: &Cx, button: &Response) -> Option<Value> {
    let Shape::Choice(choice) = Effect::shape() else { return None };
    let kinds = || choice.variants.iter().filter(|variant| variant.name != Effect::PRESET);
    let presets = || cx.assets().presets.keys().map(|name| (format!("Preset {name}"), name));
    let picked = pick(button, false, || {
        let kinds = kinds().map(|variant| Choice { name: words::variant(variant.name), about: variant.doc });
        kinds.chain(presets().map(|(title, _)| title.into())).collect()
    })?;
    match presets().find(|(title, _)| *title == picked) {
        Some((_, preset)) => Some(use_of(preset.clone(), None)),
        None => kinds()
            .find(|it| words::variant(it.name) == picked)
            .map(|it| starter::variant(choice, it.name, cx.assets())),
    }
}

pub fn menu(ui: &mut Ui, cx: &mut Cx, path: &Path, effect: &Effect) {
    let is_bypassed = effect.common().bypass;
    if ui.button(if is_bypassed { "Switch on" } else { "Bypass" }).clicked() {
        cx.edit(Edit::Set(path.field(PresetUse::BYPASS), Value::Bool(!is_bypassed)));
    }
    copy_item(ui, "Effect", &effect.to_value());
    if let Effect::Preset(used) = effect {
        if ui.button("Go to its preset").clicked() {
            cx.select(Kind::Preset, used.of.name.clone());
        }
        if ui.button("Detach from its preset").clicked() {
            cx.gesture(Edit::Set(path.clone(), effect.expanded(cx.assets()).to_value()));
        }
    } else if ui.button("Make it a preset").clicked() {
        let key = AssetKey::new(Kind::Preset, cx.document.free_name(Kind::Preset, &title(effect).to_lowercase()));
        // Curves and snapshots reach it by the name that it has where it is used.
        let mut preset = effect.to_value();
        starter::put(&mut preset, PresetUse::NAME, Value::Unset);
        cx.act(Action::Create(key.clone(), preset));
        cx.gesture(Edit::Set(path.clone(), use_of(key.name.clone(), effect.name().cloned())));
        cx.select(key.kind, key.name);
    }
    if ui.button("Remove").clicked() {
        cx.gesture(Edit::Remove(path.clone()));
    }
}
