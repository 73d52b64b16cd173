//! New tracks and regions, from a list or from the browser.

use audiograph_schema::{Kind, Name, Node, NoiseSource, Oscillator, Region, Track};
use eframe::egui::{Rect, Response, StrokeKind, Ui};

use super::canvas::Canvas;
use super::picked::{Pick, Picked};
use crate::arrangement::{Length, Placed, TrackId, plain};
use crate::context::Cx;
use crate::import::variations;
use crate::model::{Subject, typed};
use crate::parts::audio::{audio_choices, audio_node};
use crate::parts::drops::Dragged;
use crate::theme;
use crate::widgets::controls::{Choice, pick};
use crate::widgets::icon::Icon;

const EMPTY_TRACK: &str = "Empty track";
/// A generator has no end of its own, so a new one is cut here.
const GENERATOR_MS: f64 = 1000.0;

fn generators() -> [(&'static str, Node); 2] {
    [("Tone", Node::Tone(Oscillator::default())), ("Noise", Node::Noise(NoiseSource::default()))]
}

fn choices(cx: &Cx) -> Vec<Choice> {
    audio_choices(cx).into_iter().chain(generators().map(|(name, _)| name.into())).collect()
}

fn chosen(choice: &str) -> Option<Region> {
    match generators().into_iter().find(|(name, _)| *name == choice) {
        Some((_, node)) => Some(Region { length_ms: Some(GENERATOR_MS), ..plain::region(node) }),
        None => typed(&audio_node(choice)).map(plain::region),
    }
}

/// Adds a track, with a region at the cursor or with none.
pub fn track_button(ui: &mut Ui, cx: &mut Cx, canvas: &Canvas, picked: &mut Picked) {
    let button = ui.button("+ Track").accessible_name("Add track");
    let Some(choice) = pick(&button, false, || [EMPTY_TRACK.into()].into_iter().chain(choices(cx)).collect()) else {
        return;
    };
    let id = canvas.arrangement.next_track(picked.folder());
    if choice == EMPTY_TRACK {
        let track = Track { name: format!("track {}", id.index + 1), ..Track::default() };
        picked.set(Pick::Track(canvas.change(cx, "adding a track", |it| it.insert_track(id, track))));
    } else {
        at_cursor(cx, canvas, picked, id, &choice);
    }
}

/// Adds a region to a track, at the cursor.
pub fn region_button(ui: &mut Ui, cx: &mut Cx, canvas: &Canvas, picked: &mut Picked, id: TrackId) {
    let button = Icon::Add.button(ui, &format!("Add audio to track {}", canvas.title(id)));
    if let Some(choice) = pick(&button, false, || choices(cx)) {
        at_cursor(cx, canvas, picked, id, &choice);
    }
}

fn at_cursor(cx: &mut Cx, canvas: &Canvas, picked: &mut Picked, track: TrackId, choice: &str) {
    let at_ms = canvas.cursor.at_ms.unwrap_or(0.0);
    let placed = chosen(choice).map(|region| Placed { track, region: Region { at_ms, ..region } });
    picked
        .set(Pick::Regions(canvas.change(cx, "adding a region", |it| it.put(Vec::from_iter(placed), canvas.library))));
}

/// The nodes that play what is held over a control. Numbered takes of one sound become one `Random`.
pub fn held_nodes(cx: &Cx, response: &Response) -> Vec<Node> {
    let Some(dragged) = response.dnd_hover_payload::<Dragged>() else { return Vec::new() };
    let names = |kind| -> Vec<Name> {
        dragged.0.iter().filter_map(Subject::key).filter(|key| key.kind == kind).map(|key| key.name.clone()).collect()
    };
    let sets = variations::sets(&names(Kind::Clip), &cx.built.audio_files);
    let posts = names(Kind::Event).into_iter().map(|event| Node::Post(event.as_str().into()));
    sets.iter().filter_map(|set| typed(&set.node())).chain(posts).collect()
}

/// What is dropped on a track goes there, one after another. Beneath the tracks, each gets a new one.
pub fn take_drop(
    ui: &Ui,
    cx: &mut Cx,
    canvas: &Canvas,
    picked: &mut Picked,
    ground: &Response,
    track: Option<TrackId>,
) {
    let (nodes, Some(pointer)) = (held_nodes(cx, ground), ui.ctx().pointer_latest_pos()) else { return };
    if nodes.is_empty() {
        return;
    }
    let first = track.unwrap_or(canvas.arrangement.next_track(canvas.arrangement.folders.len() - 1));
    let (mut at_ms, mut placed) = (canvas.place(pointer.x), Vec::new());
    let ghost = Rect::from_x_y_ranges(
        ground.rect.x_range(),
        ground.rect.top()..=ground.rect.bottom().min(ground.rect.top() + 170.0),
    );
    for (count, node) in nodes.into_iter().enumerate() {
        let length_ms = Length::of(&node, canvas.library).ms;
        let rect = canvas.rect(&(at_ms..at_ms + length_ms), ghost.y_range()).shrink(1.0);
        ui.painter().rect(
            rect,
            theme::RADIUS,
            theme::wash(theme::ACCENT),
            theme::stroke(theme::ACCENT),
            StrokeKind::Inside,
        );
        let own = TrackId { index: first.index + if track.is_some() { 0 } else { count }, ..first };
        placed.push(Placed { track: own, region: Region { at_ms, ..plain::region(node) } });
        at_ms += if track.is_some() { length_ms } else { 0.0 };
    }
    if ground.dnd_release_payload::<Dragged>().is_some() {
        picked.set(Pick::Regions(canvas.change(cx, "adding regions", |it| it.put(placed, canvas.library))));
    }
}
