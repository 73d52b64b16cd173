//! The controls for trying an event: play, stop, and a slider for each thing that it reads.

use std::collections::BTreeSet;

use audiograph_schema::{AssetKey, Kind, Name, Parameter, check};
use eframe::egui::{Slider, Ui};

use crate::context::Cx;
use crate::model::Subject;
use crate::sound::{Cue, Sweep, Swept, attenuation_of};
use crate::theme;
use crate::widgets::controls::{Choice, drop_down, latch, pick, primary};
use crate::widgets::icon::Icon;

const SLIDER_WIDTH: f32 = 130.0;

pub fn transport(ui: &mut Ui, cx: &mut Cx, subject: Subject) {
    if primary(ui, "Play").on_hover_text("Space").clicked() {
        cx.cue(Cue::Play(subject));
    }
    if ui
        .add_enabled(cx.sound.is_auditioning(), eframe::egui::Button::new("Stop"))
        .on_hover_text("Shift+Space")
        .clicked()
    {
        cx.cue(Cue::Stop);
    }
}

/// The sliders for an event, except for a parameter that the view has its own control for.
pub fn sliders(ui: &mut Ui, cx: &mut Cx, event: &Name, except: Option<&str>) {
    let key = AssetKey::new(Kind::Event, event.clone());
    let assets = &cx.built.content.assets;
    let (mut seen, mut next) = (BTreeSet::from([key.clone()]), vec![key.clone()]);
    while let Some(key) = next.pop() {
        let uses = assets.get(key.kind, &key.name).map(|asset| check::uses(&key, asset)).unwrap_or_default();
        let followed = uses
            .into_iter()
            .map(|used| used.target)
            .filter(|target| matches!(target.kind, Kind::Parameter | Kind::Event));
        next.extend(followed.filter(|target| seen.insert(target.clone())));
    }
    let reach = attenuation_of(assets, event).map(|found| found.audible_radius_m());
    let parameters: Vec<_> =
        seen.into_iter().filter(|key| key.kind == Kind::Parameter && except != Some(&key.name)).collect();
    if parameters.is_empty() && reach.is_none() {
        return;
    }
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().slider_width = SLIDER_WIDTH;
        for key in parameters {
            parameter(ui, cx, &key.name, false);
        }
        if let Some(reach) = reach {
            let mut distance = cx.sound.desk.distance_m();
            labelled(ui, "distance");
            let slider = Slider::new(&mut distance, 0.0..=reach * 1.1)
                .suffix(" m")
                .max_decimals(1)
                .clamping(eframe::egui::SliderClamping::Edits);
            let is_moved = ui.add(slider).accessible_name("Audition distance").changed();
            sweep_button(ui, cx, "distance", Sweep::new(Swept::Distance, 0.0..=reach, distance), is_moved);
            if is_moved {
                cx.cue(Cue::Distance(distance));
            }
        }
    });
}

/// Starts a sweep or ends it. Moving its slider by hand ends it too.
fn sweep_button(ui: &mut Ui, cx: &mut Cx, name: &str, sweep: Sweep, is_moved: bool) {
    let is_on = cx.sound.desk.sweep.as_ref().is_some_and(|running| running.of == sweep.of);
    let button = latch(ui, 22.0, "", &format!("Sweep {name}"), is_on, theme::ACCENT);
    Icon::Sweep.paint(ui.painter(), button.rect.center(), if is_on { theme::WELL } else { theme::WEAK });
    if button.clicked() || is_on && is_moved {
        cx.cue(Cue::Sweep((!is_on).then_some(sweep)));
    }
}

/// Starts a new row if the label and its slider would not both fit on this one.
fn labelled(ui: &mut Ui, label: &str) {
    if ui.available_size_before_wrap().x < SLIDER_WIDTH + 160.0 && ui.layout().main_wrap {
        ui.end_row();
    }
    ui.weak(label);
}

pub fn parameter(ui: &mut Ui, cx: &mut Cx, name: &Name, global: bool) {
    let Some(parameter) = cx.assets().parameters.get(name) else { return };
    let Some(mut value) = cx.sound.value_of(name, global, cx.assets()) else { return };
    let spoken = format!("{} {name}", if global { "Global" } else { "Audition" });
    if !global {
        labelled(ui, name);
    }
    let changed = match &**parameter {
        Parameter::Number(number) => {
            let slider = Slider::new(&mut value, number.min..=number.max).clamping(eframe::egui::SliderClamping::Edits);
            let is_moved = ui.add(slider).accessible_name(spoken).changed();
            if !global {
                sweep_button(
                    ui,
                    cx,
                    name,
                    Sweep::new(Swept::Parameter(name.clone()), number.min..=number.max, value),
                    is_moved,
                );
            }
            is_moved
        }
        Parameter::Label(labels) => {
            let button =
                drop_down(ui, &spoken, labels.of.get(value as usize).map_or("", |label| label), theme::TEXT, 120.0);
            let picked = pick(&button, false, || labels.of.iter().map(|label| Choice::from(label.as_str())).collect());
            let position = picked.and_then(|picked| labels.of.iter().position(|label| label.as_str() == picked));
            position.inspect(|&position| value = position as f32).is_some()
        }
        _ => false,
    };
    ui.add_space(theme::GAP);
    if changed {
        cx.cue(Cue::Value { parameter: name.clone(), value, global });
    }
}
