//! The lists and sliders that Godot's inspector shows, from what the banks hold.

use std::ops::Deref;

use audiograph_runtime::{Engine, ParameterInfo};
use godot::{
    prelude::*,
    register::info::{PropertyHint, PropertyHintInfo, PropertyInfo, PropertyUsageFlags},
};

use crate::session;

/// An emitter's own values are its properties under this prefix.
pub const PARAMETERS: &str = "parameters/";

/// Asks the editor's engine. A game needs no lists, and with no banks there are none.
pub fn ask<T: Default>(question: impl FnOnce(&Engine) -> T) -> T {
    let answer = session::is_editor().then(|| session::engine(|engine| Ok(question(engine))));
    answer.and_then(Result::ok).unwrap_or_default()
}

/// Offers names for the property `name`. Any other can still be typed, so that a scene outlives a missing bank.
pub fn suggest<T: Deref<Target = str>>(property: &mut PropertyInfo, name: &str, names: impl FnOnce(&Engine) -> Vec<T>) {
    if property.property_name == name {
        property.hint_info = hint(PropertyHint::ENUM_SUGGESTION, &choices(&ask(names)));
    }
}

/// The parameters that an event reads.
pub fn parameters_of(event: &StringName) -> Vec<ParameterInfo> {
    ask(|engine| {
        let names = engine.event_info(&event.to_string()).map(|info| info.parameters).unwrap_or_default();
        names.iter().filter_map(|name| engine.parameter_info(name.as_str()).ok()).collect()
    })
}

/// A parameter's property, with a box that is ticked if the node has a value of its own. Only then is it saved.
pub fn checkable(parameter: &ParameterInfo, is_own: bool) -> PropertyInfo {
    let shown = PropertyUsageFlags::EDITOR | PropertyUsageFlags::CHECKABLE;
    let usage = if is_own { shown | PropertyUsageFlags::CHECKED | PropertyUsageFlags::STORAGE } else { shown };
    PropertyInfo { usage, ..property_for(parameter) }
}

fn property_for(parameter: &ParameterInfo) -> PropertyInfo {
    let name = format!("{PARAMETERS}{}", parameter.name);
    if parameter.labels.is_empty() {
        let step = if parameter.max - parameter.min >= 100.0 { 1.0 } else { 0.01 };
        let range = format!("{},{},{step}", parameter.min, parameter.max);
        PropertyInfo::new_export::<f32>(&name).with_hint_info(hint(PropertyHint::RANGE, &range))
    } else {
        PropertyInfo::new_export::<GString>(&name).with_hint_info(hint(PropertyHint::ENUM, &choices(&parameter.labels)))
    }
}

/// A parameter's default. Nothing outside the editor.
pub fn default_of(parameter: &str) -> Option<Variant> {
    let info = ask(|engine| engine.parameter_info(parameter).ok())?;
    let label = info.labels.get(info.default as usize).map(|label| label.as_str().to_variant());
    Some(label.unwrap_or_else(|| info.default.to_variant()))
}

/// Godot splits the list at commas, so a name with one has to be typed.
fn choices<T: Deref<Target = str>>(names: &[T]) -> String {
    names.iter().map(Deref::deref).filter(|name| !name.contains(',')).collect::<Vec<_>>().join(",")
}

fn hint(hint: PropertyHint, text: &str) -> PropertyHintInfo {
    PropertyHintInfo { hint, hint_string: text.into() }
}
