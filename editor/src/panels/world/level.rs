//! The map that sound goes through, a floor at a time, with its rooms, its doors and the ways of the selected event.

use std::sync::Arc;

use audiograph_acoustics::{Flood, Map, Search};
use audiograph_schema::telemetry::Course;
use audiograph_schema::{AssetKey, Kind, MediaHash, Name};
use eframe::egui::{
    Align2, Color32, CursorIcon, Mesh, Pos2, Rect, Role, Sense, Shape, StrokeKind, Ui, WidgetInfo, vec2,
};

use super::canvas::{Canvas, flat};
use super::layout::{self, EAR_M, Slice};
use crate::context::Cx;
use crate::job::{Job, Wake};
use crate::sound::Cue;
use crate::theme;
use crate::widgets::controls::{Choice, caption, drop_down, pick};

const NO_MAP: &str = "No map";
const LISTENERS_FLOOR: &str = "The listener's";
const MOST_WAYS: usize = 16;
/// A room that rings for this long has the strongest tint.
const LONGEST_S: f32 = 4.0;

#[derive(Default)]
pub struct Level {
    /// The map that was last selected, so that a new selection can be heard.
    selected: Option<Name>,
    /// The bake that is shown, or is being read.
    wanted: Option<(Name, MediaHash)>,
    reading: Option<Job<Map>>,
    shown: Option<Shown>,
    /// The floor that is looked at. With none, the listener's.
    floor_m: Option<f32>,
}

struct Shown {
    name: Name,
    map: Map,
    floors: Vec<f32>,
    slice: Slice,
    flood: Flood,
    /// The listener and the doors' losses that the flood is for.
    flooded: Option<([f32; 3], Vec<f32>)>,
}

impl Level {
    /// Follows the selection and the mixer. Gives the extent of a map that is shown for the first time.
    pub fn follow(&mut self, ui: &Ui, cx: &mut Cx) -> Option<Rect> {
        let selected = cx.selection.keys().find(|key| key.kind == Kind::Map).map(|key| key.name.clone());
        if std::mem::replace(&mut self.selected, selected.clone()) != selected && selected.is_some() {
            cx.cue(Cue::Map(selected));
        }
        let bake = |name: Name| Some((name.clone(), *cx.built.content.bakes.get(&AssetKey::new(Kind::Map, name))?));
        let wanted = cx.sound.monitor.frame.space.map.clone().and_then(bake);
        if wanted != self.wanted {
            let (blobs, ctx) = (cx.built.blobs.clone(), ui.ctx().clone());
            let read = move |hash| Map::from_bytes(&blobs.read(hash).ok()?);
            let wake: Wake = Arc::new(move || ctx.request_repaint());
            self.reading =
                wanted.clone().map(|(_, hash)| Job::start(&wake, "", move |_| read(hash).ok_or_else(String::new)));
            self.shown.take_if(|shown| wanted.as_ref().is_none_or(|(name, _)| *name != shown.name));
            self.wanted = wanted;
        }
        let (map, (name, _)) = Job::finish(&mut self.reading)?.ok().zip(self.wanted.clone())?;
        let (is_new, extent) = (self.shown.is_none(), layout::extent(&map));
        if let Some(start) = layout::start(&map).filter(|_| is_new && !cx.sound.is_attached()) {
            cx.cue(Cue::Stand(start));
        }
        self.floor_m = self.floor_m.filter(|_| !is_new);
        let (floors, slice, flood) = (layout::floors(&map), Slice::new(&map, EAR_M), Flood::new(map.cells().len()));
        self.shown = Some(Shown { name, map, floors, slice, flood, flooded: None });
        is_new.then_some(extent)
    }

    /// The choice of map and floor. A project with no maps has neither.
    pub fn controls(&mut self, ui: &mut Ui, cx: &mut Cx) {
        let (maps, heard) = (&cx.built.content.assets.maps, cx.sound.monitor.frame.space.map.as_deref());
        if maps.is_empty() {
            return;
        }
        ui.horizontal(|ui| {
            caption(ui, "Map");
            let button = ui.add_enabled_ui(!cx.sound.is_attached(), |ui| {
                drop_down(ui, "Map to hear", heard.unwrap_or(NO_MAP), theme::TEXT, 150.0)
            });
            let names = || [NO_MAP].into_iter().chain(maps.keys().map(Name::as_str)).map(Choice::from).collect();
            if let Some(name) = pick(&button.inner.on_disabled_hover_text("The game chooses its map"), false, names) {
                cx.cue(Cue::Map(maps.get_key_value(name.as_str()).map(|(name, _)| name.clone())));
            }
            let Some(shown) = &self.shown else { return };
            caption(ui, "Floor");
            let title = |floor: Option<f32>| floor.map_or(LISTENERS_FLOOR.into(), |height| format!("At {height} m"));
            let floors = || [None].into_iter().chain(shown.floors.iter().rev().copied().map(Some));
            let button = drop_down(ui, "Floor", &title(self.floor_m), theme::TEXT, 120.0);
            if let Some(chosen) = pick(&button, false, || floors().map(title).map(Choice::from).collect()) {
                self.floor_m = floors().find(|floor| title(*floor) == chosen).flatten();
                // The editor's own listener goes there, and the view with it.
                if let Some(floor) = self.floor_m.take_if(|_| !cx.sound.is_attached()) {
                    let [x, _, z] = cx.sound.listener_position();
                    cx.cue(Cue::Stand([x, floor + EAR_M, z]));
                }
            }
            let advice = if cx.sound.is_attached() {
                "The game moves the listener and the doors."
            } else {
                "Drag the listener, or click a door."
            };
            ui.add(eframe::egui::Label::new(theme::hint(advice)).truncate());
        });
    }

    /// Draws the walls and the rooms.
    pub fn ground(&mut self, cx: &Cx, canvas: &Canvas) {
        let Some(Shown { map, floors, slice, .. }) = &mut self.shown else { return };
        // A game's listener may be at its feet.
        let ear_m = cx.sound.listener_position()[1];
        let is_under = |floor: &f32| (-0.3..EAR_M).contains(&(ear_m - floor));
        let height_m = self.floor_m.or(floors.iter().copied().rfind(is_under)).map_or(ear_m, |floor| floor + EAR_M);
        if (slice.height_m - height_m).abs() > 0.1 {
            *slice = Slice::new(map, height_m);
        }
        let mut mesh = Mesh::default();
        mesh.add_colored_rect(canvas.area(layout::extent(map)), theme::FAINT);
        for &(area, room) in slice.air.iter().filter(|(area, _)| canvas.response.rect.intersects(canvas.area(*area))) {
            let room = &map.rooms()[room as usize];
            let tint = if room.send > 0.0 { 0.15 + 0.4 * (room.decay_s / LONGEST_S).min(1.0) } else { 0.0 };
            mesh.add_colored_rect(canvas.area(area), theme::CANVAS.lerp_to_gamma(theme::LOOP, tint));
        }
        canvas.painter.add(mesh);
    }

    /// Draws the doors, and each room's decay. Returns the places that they take.
    pub fn labels(&self, ui: &Ui, cx: &mut Cx, canvas: &Canvas) -> Vec<Rect> {
        let Some(Shown { map, slice, .. }) = &self.shown else { return Vec::new() };
        let mut taken = Vec::new();
        for (&door, &area) in &slice.doors {
            let name = map.doors()[usize::from(door)].name.as_str();
            taken.push(show_door(ui, cx, canvas, name, canvas.area(area)));
        }
        for (room, area) in slice.rooms.iter().map(|(&room, &area)| (&map.rooms()[room as usize], canvas.area(area))) {
            let galley = canvas.painter.layout_no_wrap(format!("{:.1} s", room.decay_s), theme::small(), theme::TEXT);
            let label = Align2::LEFT_TOP.anchor_size(area.min + vec2(4.0, 3.0), galley.size());
            if room.send > 0.0 && area.contains_rect(label) {
                let response = ui.interact(
                    label.intersect(canvas.response.rect),
                    canvas.response.id.with(taken.len()),
                    Sense::hover(),
                );
                response.widget_info(|| WidgetInfo::labeled(Role::Label, true, format!("Room of {}", galley.text())));
                response.on_hover_text(format!("This room of {:.0} m³ takes so long to fall by 60 dB", room.volume_m3));
                canvas.painter.galley(label.min, galley, theme::TEXT);
                taken.push(label);
            }
        }
        taken
    }

    /// Draws the way of each instance of a positional event, or that of its audition, and says what the first one is.
    pub fn ways(&mut self, ui: &Ui, cx: &Cx, canvas: &Canvas, event: Option<&Name>) {
        let Some((shown, event)) = self.shown.as_mut().zip(event) else { return };
        let instances = cx.sound.monitor.frame.instances.iter().filter(|instance| instance.event == *event);
        let heard = Vec::from_iter(instances.filter_map(|it| it.position.zip(it.way.as_ref())).take(MOST_WAYS));
        let planned = heard.is_empty().then(|| (cx.sound.audition_position(), None));
        for (source, course) in heard.iter().map(|(source, way)| (*source, Some(way.course))).chain(planned) {
            let ends = [cx.sound.listener_position(), source].map(|end| canvas.at(flat(end)));
            let colour = if course.is_some() { theme::SIGNAL } else { theme::WEAK };
            let is_round = matches!(course, None | Some(Course::Straight | Course::Round));
            match shown.way(cx, source, course == Some(Course::Round)).filter(|_| is_round) {
                Some(points) => {
                    let points: Vec<Pos2> = points.into_iter().map(|point| canvas.at(flat(point))).collect();
                    canvas.painter.add(Shape::line(points, theme::thick(colour)));
                }
                None => {
                    let ends = ends.map(|end| canvas.response.rect.expand(500.0).clamp(end));
                    canvas.painter.extend(Shape::dashed_line(&ends, theme::stroke(theme::WARNING), 4.0, 4.0));
                }
            }
        }
        if let Some((_, way)) = heard.first() {
            let (text, at) = (format!("{event}: {way}"), canvas.response.rect.right_top() + vec2(-8.0, 22.0));
            let label = canvas.painter.text(at, Align2::RIGHT_TOP, &text, theme::body(), theme::SIGNAL);
            let response = ui.interact(label, canvas.response.id.with("way"), Sense::hover());
            response.widget_info(|| WidgetInfo::labeled(Role::Label, true, &text));
        }
    }
}

impl Shown {
    /// The points from the listener to a source, if there is a way. It is the straight line if that meets no wall,
    /// unless the sound `goes_round`.
    fn way(&mut self, cx: &Cx, source: [f32; 3], goes_round: bool) -> Option<Vec<[f32; 3]>> {
        let listener = cx.sound.listener_position();
        let (ear, spot) = self.map.locate(listener).zip(self.map.locate(source))?;
        let settings = cx.built.content.assets.maps.get(&self.name)?;
        let loss_db = |(name, open): &(Name, f32)| settings.doors.get(name).map_or(0.0, |door| door.loss_db(*open));
        let state = (listener, Vec::from_iter(cx.sound.monitor.frame.space.doors.iter().map(loss_db)));
        if !goes_round && self.map.sight(&ear, &spot, &state.1, 1.0).walls == 0 {
            return Some(vec![listener, source]);
        }
        if self.flooded.as_ref() != Some(&state) {
            self.flood.start(&self.map, &ear, f32::INFINITY);
            self.flood.spread(&self.map, &state.1, usize::MAX);
        }
        let found = self.flood.way(&self.map, &ear, &spot, &self.flooded.insert(state).1);
        if let Search::Found(way) = found { Some(way.points(&self.map).collect()) } else { None }
    }
}

/// A click shuts an open door, and opens any other.
fn show_door(ui: &Ui, cx: &mut Cx, canvas: &Canvas, name: &str, area: Rect) -> Rect {
    let open =
        cx.sound.monitor.frame.space.doors.iter().find(|door| door.0.as_str() == name).map_or(1.0, |door| door.1);
    let state = match open {
        0.0 => "shut".into(),
        1.0 => "open".into(),
        _ => format!("{:.0}% open", open * 100.0),
    };
    let (target, text) = (area.expand(5.0), format!("Door {name}, {state}"));
    let sense = if cx.sound.is_attached() { Sense::hover() } else { Sense::CLICK };
    let response = ui.interact(target.intersect(canvas.response.rect), canvas.response.id.with(("door", name)), sense);
    response.widget_info(|| WidgetInfo::labeled(Role::Button, true, &text));
    let edge = if response.hovered() { theme::BRIGHT } else { theme::WARNING };
    let fill = Color32::TRANSPARENT.lerp_to_gamma(theme::WARNING, 1.0 - open);
    canvas.painter.rect(area, 0, fill, theme::stroke(edge), StrokeKind::Outside);
    if response.on_hover_cursor(CursorIcon::PointingHand).on_hover_text(text).clicked() {
        cx.cue(Cue::Door(name.into(), if open == 1.0 { 0.0 } else { 1.0 }));
    }
    target
}
