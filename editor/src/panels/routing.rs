//! How sound and control flow between the buses: parents, sends, sidechains and ducks.

use std::collections::BTreeMap;

use audiograph_schema::describe::{Describe, Path};
use audiograph_schema::{AuxSend, Bus, Compressor, Effect, Kind, MASTER, Name};
use eframe::egui::epaint::CubicBezierShape;
use eframe::egui::{
    Align2, Color32, Pos2, Rect, Response, RichText, Role, ScrollArea, Sense, Shape, StrokeKind, Ui, Vec2, WidgetInfo,
    pos2, vec2,
};

use super::Panel;
use crate::context::{Action, Cx};
use crate::model::{Edit, Part, PathExt, Subject};
use crate::parts::buses;
use crate::theme;
use crate::widgets::controls::{fitted, focus_ring};
use crate::widgets::meter::level_bar;

const NODE: Vec2 = vec2(112.0, 40.0);

#[derive(Clone, Copy, PartialEq)]
enum Flow {
    Parent,
    Send,
    Sidechain,
    Duck,
}

impl Flow {
    fn colour(self) -> Color32 {
        match self {
            Flow::Parent => theme::WEAK,
            Flow::Send => theme::ACCENT,
            Flow::Sidechain => theme::SIGNAL,
            Flow::Duck => theme::WARNING,
        }
    }
}

struct Wire {
    from: Name,
    to: Name,
    flow: Flow,
    label: String,
    path: Path,
}

/// The bus that a wire is being drawn from.
struct Drawn(Name);

#[derive(Default)]
pub struct Routing;

impl Panel for Routing {
    fn show(&mut self, ui: &mut Ui, cx: &mut Cx) {
        ui.horizontal(|ui| {
            for (text, flow) in
                [("parent", Flow::Parent), ("send", Flow::Send), ("sidechain", Flow::Sidechain), ("duck", Flow::Duck)]
            {
                ui.label(RichText::new(format!("— {text}")).small().color(flow.colour()));
            }
            ui.add(
                eframe::egui::Label::new(
                    RichText::new("Drag one bus onto another to feed it; with Shift, to send to it.").small().weak(),
                )
                .truncate(),
            );
        });
        let (cells, extent) = cells(&buses::tree(cx));
        let room = ui.available_size() - vec2(110.0, 24.0) - NODE;
        let pitch = (room / (extent - Vec2::splat(1.0)).max(Vec2::splat(1.0)))
            .clamp(vec2(NODE.x + 44.0, NODE.y + 10.0), vec2(330.0, 96.0));
        ScrollArea::both().auto_shrink(false).show(ui, |ui| {
            let (_, canvas) = ui.allocate_space((extent - Vec2::splat(1.0)) * pitch + NODE + vec2(100.0, 12.0));
            let place = |cell: Vec2| {
                Rect::from_min_size(canvas.min + vec2(90.0, 6.0) + vec2(extent.x - 1.0 - cell.x, cell.y) * pitch, NODE)
            };
            let rects: BTreeMap<_, _> = cells.into_iter().map(|(name, cell)| (name, place(cell))).collect();
            let wires = wires(cx);
            let labels: Vec<_> = wires
                .iter()
                .filter_map(|wire| Some((wire, draw(ui, cx, wire, *rects.get(&wire.from)?, *rects.get(&wire.to)?))))
                .collect();
            rects.iter().for_each(|(name, &rect)| node(ui, cx, name, rect));
            let mut taken: Vec<Rect> = rects.values().copied().collect();
            for (wire, curve) in labels.into_iter().filter(|(wire, _)| wire.flow != Flow::Parent) {
                let galley = ui.painter().layout_no_wrap(wire.label.clone(), theme::small(), wire.flow.colour());
                let spots = [0.5, 0.35, 0.65, 0.2, 0.8]
                    .map(|along| Rect::from_center_size(curve.sample(along), galley.size() + vec2(8.0, 2.0)));
                let rect = spots
                    .into_iter()
                    .find(|spot| taken.iter().all(|other| !other.intersects(*spot)))
                    .unwrap_or(spots[0]);
                taken.push(rect);
                let name = format!("{} to {}: {}", wire.from, wire.to, wire.label);
                let response =
                    ui.interact(rect, ui.make_persistent_id((&name, &wire.path)), Sense::click()).on_hover_text(&name);
                response.widget_info(|| WidgetInfo::labeled(Role::Button, true, &name));
                ui.painter().rect_filled(
                    rect,
                    theme::RADIUS,
                    if response.hovered() { theme::HOVER } else { theme::PANEL },
                );
                ui.painter().galley(rect.min + vec2(4.0, 1.0), galley, theme::TEXT);
                cx.actions.extend(response.clicked().then(|| Action::Inspect(wire.path.clone())));
            }
        });
    }

    fn stays_for(&self) -> &'static [Kind] {
        &[Kind::Bus, Kind::Duck]
    }
}

/// Each bus's column and row, and how many of each there are. A bus sits midway between those that feed it.
fn cells(tree: &[(Name, usize)]) -> (Vec<(Name, Vec2)>, Vec2) {
    let is_leaf = |index: usize| tree.get(index + 1).is_none_or(|next| next.1 <= tree[index].1);
    let leaves = |range: std::ops::Range<usize>| range.filter(|&index| is_leaf(index)).count() as f32;
    let cell = |(index, (name, depth)): (usize, &(Name, usize))| {
        let end = index + 1 + tree[index + 1..].iter().take_while(|other| other.1 > *depth).count();
        (name.clone(), vec2(*depth as f32, leaves(0..index) + (leaves(index..end) - 1.0) / 2.0))
    };
    let deepest = tree.iter().map(|(_, depth)| *depth).max().unwrap_or(0);
    (tree.iter().enumerate().map(cell).collect(), vec2(deepest as f32 + 1.0, leaves(0..tree.len())))
}

fn wires(cx: &Cx) -> Vec<Wire> {
    let mut wires = Vec::new();
    let mut add = |from: &str, to: &str, flow, label, path| {
        wires.push(Wire { from: from.into(), to: to.into(), flow, label, path })
    };
    for (name, bus) in &cx.assets().buses {
        let path = Subject::asset(Kind::Bus, name.clone()).path();
        if name.as_str() != MASTER {
            add(name, bus.parent_name(), Flow::Parent, String::new(), path.field(Bus::PARENT));
        }
        for (to, send) in &bus.sends {
            add(name, to, Flow::Send, format!("{} dB", send.db), path.field(Bus::SENDS).key(to.name.clone()));
        }
        for (index, effect) in bus.effects.iter().map(Effect::to_value).enumerate() {
            let effect = Part::new(&effect, Effect::shape(), None);
            if let Some(key) = effect.get(Compressor::SIDECHAIN).filter(|key| !key.text().is_empty()) {
                add(
                    key.text(),
                    name,
                    Flow::Sidechain,
                    effect.variant().to_lowercase(),
                    path.field(Bus::EFFECTS).index(index),
                );
            }
        }
    }
    for (name, duck) in &cx.assets().ducks {
        for target in &duck.targets {
            add(
                &duck.trigger,
                target,
                Flow::Duck,
                format!("{} dB", duck.amount_db),
                Subject::asset(Kind::Duck, name.clone()).path(),
            );
        }
    }
    wires
}

/// Sound runs from right edges to left ones. Control arcs round on the left, out of its way.
fn draw(ui: &Ui, cx: &Cx, wire: &Wire, from: Rect, to: Rect) -> CubicBezierShape {
    let shift = vec2(
        0.0,
        match wire.flow {
            Flow::Parent => 0.0,
            Flow::Send => 9.0,
            _ => -9.0,
        },
    );
    let bow = (30.0 + (to.top() - from.top()).abs() * 0.22).min(105.0);
    let points: [Pos2; 4] = match wire.flow {
        Flow::Parent | Flow::Send if to.left() > from.right() => {
            let (start, end) = (from.right_center() + shift, to.left_center() + shift);
            [start, pos2((start.x + end.x) / 2.0, start.y), pos2((start.x + end.x) / 2.0, end.y), end]
        }
        Flow::Parent | Flow::Send => {
            let (start, end) = (from.right_center() + shift, to.right_center() - shift);
            [start, start + vec2(bow, 0.0), pos2(start.x + bow, end.y), end]
        }
        _ => {
            let (start, end) = (from.left_center() - shift, to.left_center() + shift);
            [start, start - vec2(bow, 0.0), end - vec2(bow, 0.0), end]
        }
    };
    let is_active = match Subject::of(&wire.path) {
        Some((Subject::Asset(key), _)) if wire.flow == Flow::Duck => cx.sound.monitor.is_sounding(&key),
        _ => cx.sound.monitor.needles(&wire.from).iter().any(|needle| needle.peak_db > -70.0),
    };
    let stroke = if is_active {
        theme::thick(wire.flow.colour())
    } else {
        theme::stroke(wire.flow.colour().gamma_multiply(0.6))
    };
    let curve = CubicBezierShape::from_points_stroke(points, false, Color32::TRANSPARENT, stroke);
    let back = (points[2] - points[3]).normalized() * 7.0;
    ui.painter().add(curve.clone());
    ui.painter().add(Shape::convex_polygon(
        vec![points[3], points[3] + back + back.rot90() * 0.5, points[3] + back - back.rot90() * 0.5],
        stroke.color,
        eframe::egui::Stroke::NONE,
    ));
    curve
}

fn node(ui: &Ui, cx: &mut Cx, name: &Name, rect: Rect) {
    let response = ui.interact(rect, ui.make_persistent_id(name), Sense::click_and_drag());
    let selected = cx.selection.has(Kind::Bus, name);
    response.widget_info(|| WidgetInfo::selected(Role::Button, true, selected, format!("{name} node")));
    let outline = theme::stroke(if response.contains_pointer() { theme::ACCENT } else { theme::HOVER });
    ui.painter().rect(rect, 4, if selected { theme::SELECTED } else { theme::CARD }, outline, StrokeKind::Inside);
    let (title, meter) = rect.shrink2(vec2(8.0, 3.0)).split_top_bottom_at_fraction(0.68);
    let effects = cx.document.bus(name).effects.len();
    let used = if effects > 0 {
        fitted(ui.painter(), title, Align2::RIGHT_CENTER, &format!("{effects} fx"), theme::small(), theme::FAINT)
    } else {
        0.0
    };
    fitted(
        ui.painter(),
        title.with_max_x(title.right() - used - 4.0),
        Align2::LEFT_CENTER,
        name,
        theme::body(),
        theme::BRIGHT,
    );
    level_bar(
        ui.painter(),
        meter,
        cx.sound.monitor.needles(name).iter().map(|needle| needle.peak_db).fold(f32::MIN, f32::max),
    );
    focus_ring(ui, &response);
    if response.clicked() {
        cx.select(Kind::Bus, name.clone());
    }
    rewire(ui, cx, name, &response);
}

fn rewire(ui: &Ui, cx: &mut Cx, name: &Name, response: &Response) {
    let sends = ui.input(|i| i.modifiers.shift);
    if name.as_str() != MASTER {
        response.dnd_set_drag_payload(Drawn(name.clone()));
    }
    if let Some(pointer) = response.interact_pointer_pos().filter(|_| response.dragged()) {
        ui.painter().line_segment(
            [response.rect.right_center(), pointer],
            theme::thick(if sends { Flow::Send } else { Flow::Parent }.colour()),
        );
    }
    match response.dnd_release_payload::<Drawn>().filter(|from| from.0 != *name) {
        Some(from) if !sends => cx.edit(buses::reparent(&from.0, name)),
        Some(from) if !cx.document.bus(&from.0).sends.contains_key(name.as_str()) => {
            cx.edit(Edit::Set(
                Subject::asset(Kind::Bus, from.0.clone()).path().field(Bus::SENDS).key(name.clone()),
                AuxSend::default().to_value(),
            ));
        }
        _ => {}
    }
}
