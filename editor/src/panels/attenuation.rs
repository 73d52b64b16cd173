//! An attenuation's curves, with the voices that use it as dots on them.

use audiograph_runtime::tools::distance_gains;
use audiograph_schema::describe::{Describe, Path};
use audiograph_schema::telemetry::Silence;
use audiograph_schema::{Attenuation, Ease, Kind, Name, Rolloff};
use eframe::egui::{RichText, ScrollArea, Ui, vec2};

use super::Panel;
use crate::command::Command;
use crate::context::Cx;
use crate::figures::points;
use crate::model::{Edit, Part, PathExt, Subject, typed, words};
use crate::parts::audition;
use crate::sound::attenuation_of;
use crate::theme;
use crate::widgets::controls::{caption, empty_state, trailing};
use crate::widgets::meter::to_db;
use crate::widgets::plot::{Axis, Plot};

const FLOOR_DB: f64 = -60.0;
/// The room that a dot's name needs, in points. Names that would hide each other are left out.
const NAME_WIDTH: f32 = 110.0;

#[derive(Default)]
pub struct Attenuations;

impl Panel for Attenuations {
    fn show(&mut self, ui: &mut Ui, cx: &mut Cx) {
        let Some(name) = cx.current(Kind::Attenuation) else {
            let advice =
                "An attenuation says how a sound changes with distance. An event needs one to have a position.";
            if empty_state(ui, "No attenuations yet", advice, Some("Add an attenuation")) {
                cx.command(Command::New(Kind::Attenuation));
            }
            return;
        };
        let (attenuation, path) =
            (&cx.assets().attenuations[&name], Subject::asset(Kind::Attenuation, name.clone()).path());
        let is_heard_through =
            |event: &&Name| attenuation_of(cx.assets(), event).is_some_and(|own| std::ptr::eq(own, &**attenuation));
        let tried = cx.selection.last(Kind::Event).filter(is_heard_through);
        ui.horizontal(|ui| {
            crate::parts::chooser(ui, cx, Kind::Attenuation, &name);
            if !matches!(attenuation.rolloff, Rolloff::Curve(_))
                && ui.button("Draw by hand").on_hover_text("Turns the rolloff into points").clicked()
            {
                cx.edit(Edit::Set(path.field(Attenuation::ROLLOFF), as_points(attenuation).to_value()));
            }
            trailing(ui, |ui| {
                for (text, colour) in
                    [("playing now", theme::SIGNAL), ("sends", theme::WEAK), ("direct", theme::ACCENT)]
                {
                    ui.label(RichText::new(format!("— {text}")).small().color(colour));
                }
            });
        });
        if let Some(event) = tried {
            ui.horizontal(|ui| {
                audition::transport(ui, cx, Subject::asset(Kind::Event, event.clone()));
                ui.label(event.as_str());
                audition::sliders(ui, cx, event, None);
            });
        }
        let height = (ui.available_height() * 0.62).max(200.0);
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            level(ui, cx, &name, attenuation, &path, height);
            others(ui, cx, &name, attenuation, &path);
        });
    }

    fn home_of(&self) -> &'static [Kind] {
        &[Kind::Attenuation]
    }
}

fn voices<'a>(cx: &Cx<'a>, name: &Name) -> Vec<(f32, &'a Name)> {
    let using = cx.sound.monitor.frame.instances.iter().filter(|voice| voice.attenuation.as_ref() == Some(name));
    // A crowd's folded members would bury the curve.
    using
        .filter(|voice| voice.silence != Some(Silence::InCrowd))
        .map(|voice| (voice.distance_m, &voice.event))
        .collect()
}

fn level(ui: &mut Ui, cx: &mut Cx, name: &Name, attenuation: &Attenuation, path: &Path, height: f32) {
    let x = Axis::linear(0.0, f64::from(attenuation.audible_radius_m()) * 1.15, "m");
    let plot = Plot::show(
        ui,
        "Level against distance",
        vec2(ui.available_width() - 8.0, height),
        x,
        Axis::linear(FLOOR_DB, 6.0, "dB"),
    );
    let metres: Vec<f32> = (0..=400).map(|step| plot.x.value(step as f32 / 400.0) as f32).collect();
    let gains = distance_gains(attenuation, &metres);
    let line = |pick: fn(&(f32, f32)) -> f32| {
        metres.iter().zip(&gains).map(move |(&x, gain)| (x.into(), to_db(pick(gain)).into()))
    };
    plot.line(line(|gain| gain.1), theme::FAINT, None);
    plot.line(line(|gain| gain.0), theme::ACCENT, Some(FLOOR_DB));
    let mut named = Vec::new();
    for (distance, event) in voices(cx, name) {
        let db = to_db(distance_gains(attenuation, &[distance])[0].0);
        let x = plot.inside(distance.into(), 0.0).x;
        let has_room = named.iter().all(|&(other, at): &(&Name, f32)| other != event && (at - x).abs() > NAME_WIDTH);
        named.extend(has_room.then_some((event, x)));
        plot.live_dot(distance.into(), db.into(), if has_room { event } else { "" });
    }
    let (min, max) = (f64::from(attenuation.min_m), f64::from(attenuation.max_m));
    match &attenuation.rolloff {
        Rolloff::Classic => return,
        Rolloff::Curve(curve) => {
            points::handles(ui, cx, &plot, "Rolloff", &path.field(Attenuation::ROLLOFF).index(0), curve)
        }
        _ => {
            if let (_, Some((x, _))) = plot.handle(ui, "Full level inside", min, 0.0) {
                cx.edit(Edit::number(path.field(Attenuation::MIN_M), x.clamp(0.1, (max * 0.99).max(0.1))));
            }
        }
    }
    if let (_, Some((x, _))) = plot.handle(ui, "Silent beyond", max, FLOOR_DB) {
        cx.edit(Edit::number(path.field(Attenuation::MAX_M), x.max(min + 0.1)));
    }
}

/// The curves beside the level: air, spread, sends, occlusion and obstruction.
fn others(ui: &mut Ui, cx: &mut Cx, name: &Name, attenuation: &Attenuation, path: &Path) {
    let value = attenuation.to_value();
    let root = Part::new(&value, Attenuation::shape(), None);
    let curves: Vec<_> = root.children().into_iter().filter(|(_, part)| points::is_points(*part)).collect();
    for row in curves.chunks(3) {
        ui.columns(3, |columns| {
            for (ui, (step, list)) in columns.iter_mut().zip(row) {
                let (path, curve) = (path.then(step.clone()), typed::<Vec<(f32, f32)>>(list.value).unwrap_or_default());
                ui.horizontal(|ui| {
                    caption(ui, &words::step(step))
                        .on_hover_text(words::plain(list.field.map_or("", |field| field.doc)));
                    if curve.is_empty()
                        && ui.small_button("Add").accessible_name(format!("Add {} curve", words::step(step))).clicked()
                    {
                        cx.edit(points::one_more(&path, *list, root));
                    }
                });
                let plot = points::plain(ui, cx, &path, *list, root, vec2(ui.available_width() - 8.0, 116.0));
                for (distance, _) in voices(cx, name).into_iter().filter(|_| plot.x.unit == "m" && !curve.is_empty()) {
                    plot.live_dot(distance.into(), points::through(&curve, Ease::Linear, plot.y, distance.into()), "");
                }
            }
        });
    }
}

fn as_points(attenuation: &Attenuation) -> Rolloff {
    let metres =
        [0.0, 0.03, 0.1, 0.25, 0.5, 0.9].map(|share| (attenuation.audible_radius_m() * share * 10.0).round() / 10.0);
    let levels =
        distance_gains(attenuation, &metres).into_iter().map(|(gain, _)| to_db(gain).round().max(FLOOR_DB as f32));
    Rolloff::Curve(metres.into_iter().zip(levels).collect())
}
