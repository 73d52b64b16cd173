//! One track's regions, and the handles that move, trim and fade them.

use audiograph_schema::describe::Describe;
use audiograph_schema::{FadeShape, Node, Region};
use eframe::egui::{CursorIcon, Pos2, Rect, Response, Role, Sense, Ui, WidgetInfo, pos2, vec2};

use super::canvas::Canvas;
use super::drag::{Drags, Grip};
use super::editing::Editing;
use super::picked::{Pick, Picked, is_inspected, region_path};
use super::region::{self, Look, TITLE};
use super::row::cell;
use super::sounding::Sounding;
use super::{adding, automation, takes};
use crate::arrangement::{RegionId, Regions, Stroke, TrackId, tidy};
use crate::command::Command;
use crate::context::Cx;
use crate::model::words;
use crate::parts::menus::menu_items;
use crate::theme;

const EDGE: f32 = 7.0;
const KNOB: f32 = 12.0;
const SHAPES: [FadeShape; 5] =
    [FadeShape::Linear, FadeShape::EqualPower, FadeShape::Smooth, FadeShape::Slow, FadeShape::Fast];

pub fn show(
    ui: &mut Ui,
    cx: &mut Cx,
    canvas: &Canvas,
    editing: &mut Editing,
    drags: &mut Drags,
    sounding: &Sounding,
    (track, rect): (TrackId, Rect),
) {
    let (ui, title) = (&mut cell(ui, rect.shrink2(vec2(1.0, 0.0)), ("lane", track)), canvas.title(track));
    let ground = ui.interact(rect, ui.make_persistent_id("ground"), Sense::CLICK | Sense::DRAG);
    ground.widget_info(|| WidgetInfo::labeled(Role::Figure, true, format!("{title} lane")));
    if editing.picked.track() == Some(track) {
        ui.painter().rect_filled(rect, 0, theme::BRIGHT.gamma_multiply(0.02));
    }
    drags.offer(ui, canvas, &ground, || Grip::Band);
    let is_automated =
        canvas.arrangement.track(track).is_some_and(|it| automation::active(editing, track, it).is_some());
    if let Some(at) = ground.interact_pointer_pos().filter(|_| ground.clicked() || ground.secondary_clicked()) {
        editing.picked.set(Pick::Lane(track));
        // The first half of a double click that adds a point must not leave Play starting there.
        let is_point = is_automated && ground.double_clicked();
        let before = ui.data_mut(|d| std::mem::replace(d.get_temp_mut_or_default(ground.id), canvas.cursor.at_ms));
        canvas.move_cursor(cx, |cursor| cursor.at_ms = if is_point { before } else { Some(canvas.place(at.x)) });
    }
    ground.context_menu(|ui| menu_items(ui, cx, &[Command::Paste]));

    let is_silenced = cx.sound.desk.tracks.silenced(canvas.arrangement).contains(&track);
    let colour = if is_silenced { theme::FAINT } else { canvas.colour(track) };
    let place = |id| (id, canvas.rect(&canvas.arrangement.span(id, canvas.library), rect.y_range().shrink(2.0)));
    let mut regions: Vec<_> = canvas.arrangement.regions_of(track).map(place).collect();
    regions.sort_by(|a, b| a.1.left().total_cmp(&b.1.left()));
    for (index, &(id, body)) in regions.iter().enumerate() {
        let is_picked = editing.picked.has(id)
            || !editing.picked.is_something() && is_inspected(cx, region_path(canvas.arrangement, id));
        let next_x = regions.get(index + 1).map_or(rect.right(), |next| next.1.left());
        region::paint(ui, cx, canvas, id, &Look { rect: body, colour, is_picked, next_x, voices: sounding.voices(id) });
        if !body.intersects(rect) {
            continue;
        }
        let response = ui.interact(body.intersect(rect), ui.make_persistent_id(id), Sense::CLICK | Sense::DRAG);
        let name = format!("{title} region {}", id.index + 1);
        response.widget_info(|| WidgetInfo::selected(Role::Button, true, is_picked, &name));
        self::body(ui, cx, canvas, editing, drags, id, &response);
        let is_for_curve = |at: Pos2| is_automated && at.y > body.top() + TITLE;
        if response.double_clicked() && !response.interact_pointer_pos().is_some_and(is_for_curve) {
            takes::open(canvas, editing, id);
        }
        takes::toggle(ui, canvas, editing, id, body.intersect(rect), &name);
    }
    // Where two overlap, the handles of both lie over the bodies of both.
    for &(id, body) in regions.iter().filter(|(_, body)| body.intersects(rect)) {
        handles(ui, canvas, &mut editing.picked, drags, (id, body), &format!("{title} region {}", id.index + 1));
    }
    automation::show(ui, cx, canvas, editing, drags, (track, rect.with_min_y(rect.top() + TITLE + 2.0)));
    adding::take_drop(ui, cx, canvas, &mut editing.picked, &ground, Some(track));
}

/// The regions that a gesture on one of them acts on.
fn held(picked: &Picked, id: RegionId) -> Regions {
    if picked.has(id) { picked.regions() } else { [id].into() }
}

fn body(
    ui: &Ui,
    cx: &mut Cx,
    canvas: &Canvas,
    editing: &mut Editing,
    drags: &mut Drags,
    id: RegionId,
    response: &Response,
) {
    let (keys, picked) = (ui.input(|i| i.modifiers), &mut editing.picked);
    drags.offer(ui, canvas, response, || {
        let stroke = if keys.alt { Stroke::Slip } else { Stroke::Move };
        Grip::Regions { ids: held(picked, id), held: id, stroke, copies: keys.command && !keys.alt }
    });
    if response.clicked() {
        let mut ids = if keys.command || keys.shift { picked.regions() } else { Regions::new() };
        if !ids.remove(&id) {
            ids.insert(id);
        }
        picked.set(Pick::Regions(ids));
    }
    if let Some(at) = response.interact_pointer_pos().filter(|_| response.secondary_clicked()) {
        picked.set(Pick::Regions(held(picked, id)));
        ui.data_mut(|d| d.insert_temp(response.id, canvas.place(at.x)));
    }
    let clicked_ms = ui.data(|d| d.get_temp(response.id)).unwrap_or_default();
    response.context_menu(|ui| menu(ui, cx, canvas, picked, id, clicked_ms));
}

fn handles(ui: &Ui, canvas: &Canvas, picked: &mut Picked, drags: &mut Drags, (id, body): (RegionId, Rect), name: &str) {
    let (wave, lane) = (body.with_min_y(body.top() + TITLE), ui.clip_rect());
    let is_lit = picked.has(id) || ui.rect_contains_pointer(body);
    let edge = EDGE.min(body.width() / 3.0);
    let knob = |stroke| {
        let x = canvas.scale.x(canvas.arrangement.handle_ms(id, stroke, canvas.library));
        let x = x.min(body.right() - KNOB / 2.0).max(body.left() + KNOB / 2.0);
        Rect::from_center_size(pos2(x, wave.top() + KNOB / 2.0), vec2(KNOB, KNOB))
    };
    let mut all = vec![
        (Stroke::TrimStart, "start", wave.with_max_x(body.left() + edge)),
        (Stroke::TrimEnd, "end", wave.with_min_x(body.right() - edge)),
    ];
    if body.width() > 2.5 * KNOB {
        all.extend([(Stroke::FadeIn, "fade in"), (Stroke::FadeOut, "fade out")].map(|(it, part)| (it, part, knob(it))));
    }
    for (stroke, part, rect) in all.into_iter().filter(|(.., rect)| rect.intersects(lane)) {
        let response = ui.interact(rect, ui.make_persistent_id((id, part)), Sense::DRAG);
        let ms = canvas.arrangement.handle_ms(id, stroke, canvas.library);
        response.widget_info(|| WidgetInfo::slider(true, ms, format!("{name} {part}")));
        drags.offer(ui, canvas, &response, || Grip::Regions { ids: held(picked, id), held: id, stroke, copies: false });
        let is_fade = matches!(stroke, Stroke::FadeIn | Stroke::FadeOut);
        if is_fade && is_lit {
            let size = if response.hovered() { 8.0 } else { 6.0 };
            ui.painter().rect_filled(Rect::from_center_size(rect.center(), vec2(size, size)), 1, theme::BRIGHT);
        } else if response.hovered() {
            ui.painter().rect_filled(rect, 0, theme::BRIGHT.gamma_multiply(0.3));
        }
        response.on_hover_cursor(if is_fade { CursorIcon::Crosshair } else { CursorIcon::ResizeHorizontal });
    }
}

fn menu(ui: &mut Ui, cx: &mut Cx, canvas: &Canvas, picked: &mut Picked, id: RegionId, clicked_ms: f64) {
    let (Some(region), ids) = (canvas.arrangement.region(id), held(picked, id)) else { return };
    let mut each = |label: &str, change: &dyn Fn(&mut Region)| {
        canvas.change(cx, label, |it| ids.iter().for_each(|id| it.region_mut(*id).into_iter().for_each(change)));
    };
    let mut is_looped = matches!(region.play, Node::Loop(_)) || region.loop_ms.is_some();
    if ui.checkbox(&mut is_looped, "Looped").on_hover_text("Drag its end to say for how long").changed() {
        each("looping regions", &|region| set_looped(region, is_looped));
    }
    let span = canvas.arrangement.span(id, canvas.library);
    if let Some(stretch) = canvas.cursor.stretch.clone().filter(|it| it.start >= span.start && it.end <= span.end)
        && ui.button("Go round the stretch").on_hover_text("Makes the ruler's stretch its loop points").clicked()
    {
        let speed = canvas.arrangement.speed(id.track) * crate::arrangement::ratio(region.pitch_st.at(0.5));
        let own = |ms: f64| tidy(region.offset_ms.min + (ms - span.start) * speed);
        each("a loop's points", &|it| it.loop_ms = Some((own(stretch.start), own(stretch.end))));
    }
    if region.length_ms.is_some() && ui.button("Play to its end").clicked() {
        each("trimming regions", &|region| region.length_ms = None);
    }
    if let Some(shape) = shape_menu(ui, "Fade in shape", region.fade_in_shape) {
        each("a fade's shape", &|region| region.fade_in_shape = shape);
    }
    if let Some(shape) = shape_menu(ui, "Fade out shape", region.fade_out_shape) {
        each("a fade's shape", &|region| region.fade_out_shape = shape);
    }
    ui.separator();
    if ui.add(eframe::egui::Button::new("Split here").shortcut_text(Command::Split.shortcut_text(ui))).clicked() {
        picked.set(Pick::Regions(
            canvas.change(cx, "splitting regions", |it| it.split(&ids, clicked_ms, canvas.library)),
        ));
    }
    menu_items(ui, cx, &[Command::Cut, Command::Copy, Command::Duplicate, Command::Delete]);
}

fn set_looped(region: &mut Region, is_looped: bool) {
    match (&region.play, is_looped) {
        (Node::Loop(inner), false) => region.play = Node::clone(inner),
        (Node::Loop(_), true) | (_, false) => {}
        (once, true) => region.play = Node::Loop(Box::new(once.clone())),
    }
    if !is_looped && !matches!(region.play, Node::Sequence(_)) {
        region.crossfade_ms = 0.0;
    }
    region.loop_ms.take_if(|_| !is_looped);
}

fn shape_menu(ui: &mut Ui, title: &str, current: FadeShape) -> Option<FadeShape> {
    let items = |ui: &mut Ui| {
        let is_clicked = |shape: &FadeShape| ui.radio(*shape == current, words::summary(&shape.to_value())).clicked();
        SHAPES.into_iter().filter(is_clicked).last()
    };
    ui.menu_button(title, items).inner.flatten()
}
