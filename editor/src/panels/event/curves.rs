//! The pane beneath the timeline: an event's blends, and its curves of anything but time.

use audiograph_schema::describe::{Path, Step};
use audiograph_schema::{Curve, Event, Name, Node, Timeline, Track};
use eframe::egui::{Align, Layout, ScrollArea, Ui, vec2};

use super::blend;
use crate::context::{Action, Cx};
use crate::figures::points;
use crate::model::{Edit, Part, PathExt, starter};
use crate::theme;
use crate::widgets::controls::{caption, region, trailing};

pub const HEIGHT: f32 = 178.0;
const NARROWEST: f32 = 200.0;

/// The blends first. A track's automation is left out, since it is drawn over that track.
pub fn gather<'a>(root: Part<'a>, path: &Path) -> Vec<(Path, Part<'a>)> {
    let mut found = Vec::new();
    root.walk(path, &mut |path, part| {
        let is_on_track = matches!(path.0[..], [.., Step::Field(Timeline::TRACKS), _, _, _]);
        let is_automation = || is_on_track && part.get(Curve::PARAMETER).is_some_and(|it| it.text() == "@time");
        if is_blend(part) || part.type_name() == Curve::TYPE && !is_automation() {
            found.push((path.clone(), part));
        }
    });
    found.sort_by_key(|(_, part)| !is_blend(*part));
    found
}

pub fn is_blend(part: Part<'_>) -> bool {
    part.is_node() && part.variant() == Node::BLEND
}

pub fn show(ui: &mut Ui, cx: &mut Cx, event: &Name, root: Part<'_>, path: &Path, all: &[(Path, Part<'_>)]) {
    ui.horizontal(|ui| {
        caption(ui, "Blends and curves");
        trailing(ui, |ui| add_button(ui, cx, root, path));
    });
    if all.is_empty() {
        ui.weak("A curve lets a parameter drive the event's volume, pitch or filters.");
        return;
    }
    // A blend is twice as wide as a curve.
    let blends = all.iter().filter(|(_, part)| is_blend(*part)).count();
    let width = (ui.available_width() / (all.len() + blends) as f32 - theme::GAP).max(NARROWEST);
    let height = ui.available_height() - 6.0;
    ScrollArea::horizontal().id_salt(event).auto_shrink(false).show(ui, |ui| {
        ui.horizontal(|ui| {
            for (index, (place, part)) in all.iter().enumerate() {
                let (_, rect) = ui.allocate_space(vec2(if index < blends { 2.0 * width } else { width }, height));
                let ui = &mut region(ui, rect, place, Layout::top_down(Align::Min));
                ui.spacing_mut().item_spacing.y = 0.0;
                let parameter = part.get(Curve::PARAMETER).map_or("", |name| name.text());
                let title =
                    if index < blends { format!("Blend along {parameter}") } else { points::curve_title(*part) };
                if ui.link(owner(root, path, place) + &title).clicked() {
                    cx.act(Action::Inspect(place.field(Curve::PARAMETER)));
                }
                match index.checked_sub(blends) {
                    Some(count) => {
                        points::curve(ui, cx, &format!("Curve {}", count + 1), place, root, ui.available_size())
                    }
                    None => blend::show(ui, cx, event, place, *part),
                }
            }
        });
    });
}

/// The name of the track that something at `place` is on, ready to go before its title.
fn owner(root: Part<'_>, home: &Path, place: &Path) -> String {
    let steps = &place.0[home.0.len()..];
    let mut holders = (0..steps.len()).rev().filter_map(|length| root.at(&steps[..length]));
    let name = holders
        .find(|it| it.type_name() == Track::TYPE)
        .and_then(|track| track.get(Track::NAME))
        .map_or("", |it| it.text());
    if name.is_empty() { String::new() } else { format!("{name}: ") }
}

fn add_button(ui: &mut Ui, cx: &mut Cx, root: Part<'_>, path: &Path) {
    let Some((count, shape)) =
        root.get(Event::CURVES).and_then(|list| Some((list.children().len(), list.item_shape()?)))
    else {
        return;
    };
    if ui.button("Add a curve").on_hover_text("Lets a parameter drive volume, pitch or a filter").clicked() {
        let place = path.field(Event::CURVES).index(count);
        cx.edit(Edit::Insert(place.clone(), starter::value(shape, None, cx.assets())));
        cx.act(Action::Inspect(place.field(Curve::PARAMETER)));
    }
}
