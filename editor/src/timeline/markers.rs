//! The row above the ruler: markers, loops and jumps.

use audiograph_schema::{Condition, Jump, Name, Timeline};
use eframe::egui::{
    Align2, CursorIcon, Popup, PopupCloseBehavior, Rect, Response, Role, Sense, Shape, Stroke, Ui, WidgetInfo, pos2,
    vec2,
};

use super::canvas::Canvas;
use super::drag::{Drags, Grip};
use super::picked::is_inspected;
use crate::arrangement::tidy;
use crate::context::{Action, Cx};
use crate::model::starter::jump;
use crate::model::{Edit, PathExt};
use crate::theme;
use crate::widgets::controls::{committed_text, fitted};

pub const HEIGHT: f32 = 20.0;

/// New ones go into `folder`.
pub fn show(ui: &mut Ui, cx: &mut Cx, canvas: &Canvas, drags: &mut Drags, folder: usize, rect: Rect) {
    let ui = &mut crate::widgets::controls::region(ui, rect, "markers", *ui.layout());
    let response = ui.interact(rect, ui.make_persistent_id("row"), Sense::CLICK | Sense::DRAG);
    response.widget_info(|| WidgetInfo::labeled(Role::Figure, true, "Markers and loops"));
    ui.painter().rect_filled(rect, 0, theme::CANVAS);
    if canvas.arrangement.landmarks().next().is_none() && response.hovered() {
        let advice = "Drag for a loop, double-click for a marker, right-click for a jump";
        fitted(ui.painter(), rect.shrink2(vec2(8.0, 0.0)), Align2::LEFT_CENTER, advice, theme::small(), theme::FAINT);
    }
    drags.offer(ui, canvas, &response, || Grip::NewLoop { folder });
    add(ui, cx, canvas, &response, folder);
    for (folder, it) in canvas.arrangement.folders.iter().enumerate() {
        (0..it.timeline.jumps.len()).for_each(|index| show_jump(ui, cx, canvas, drags, (folder, index), rect));
        it.timeline.markers_ms.keys().for_each(|name| show_marker(ui, cx, canvas, drags, (folder, name), rect));
    }
}

fn add(ui: &Ui, cx: &mut Cx, canvas: &Canvas, row: &Response, folder: usize) {
    let home = &canvas.arrangement.folders[folder];
    if let Some(at) = row.interact_pointer_pos() {
        ui.data_mut(|d| d.insert_temp(row.id, tidy(canvas.place(at.x) - home.origin_ms).max(0.0)));
    }
    let ms: f64 = ui.data(|d| d.get_temp(row.id)).unwrap_or_default();
    let mut adds_marker = row.double_clicked();
    row.context_menu(|ui| {
        adds_marker |= ui.button("Add a marker").clicked();
        let length_ms = crate::widgets::number::round_to(100.0 * canvas.scale.ms_per_point(), 1.0).max(1.0);
        for (title, new) in [("Add a loop", jump(ms + length_ms, ms)), ("Add a jump", jump(ms, ms + length_ms))] {
            if ui.button(title).clicked() {
                canvas.change(cx, "adding a jump", |it| it.folders[folder].timeline.jumps.push(new));
                cx.act(Action::Inspect(home.path.field(Timeline::JUMPS).index(home.timeline.jumps.len())));
            }
        }
        if ui.add_enabled(home.is_timeline(), eframe::egui::Button::new("Tempo…")).clicked() {
            cx.act(Action::Inspect(home.path.field(Timeline::BPM)));
        }
    });
    if adds_marker {
        canvas.change(cx, "adding a marker", |it| {
            let timeline = &mut it.folders[folder].timeline;
            timeline.markers_ms.insert(free_name(timeline), ms);
        });
    }
}

fn free_name(timeline: &Timeline) -> Name {
    let mut names = (1..).map(|number| Name::from(format!("marker {number}")));
    names.find(|name| !timeline.markers_ms.contains_key(name)).unwrap_or_default()
}

fn show_marker(ui: &Ui, cx: &mut Cx, canvas: &Canvas, drags: &mut Drags, (folder, name): (usize, &Name), row: Rect) {
    let home = &canvas.arrangement.folders[folder];
    let (ms, path) = (home.timeline.markers_ms[name], home.path.field(Timeline::MARKERS_MS).key(name.clone()));
    let label = ui.painter().layout_no_wrap(name.to_string(), theme::small(), theme::WELL);
    let flag =
        Rect::from_min_size(pos2(canvas.scale.x(home.origin_ms + ms), row.top() + 3.0), label.size() + vec2(8.0, 1.0));
    let response = ui.interact(flag.intersect(row), ui.make_persistent_id(&path), Sense::CLICK | Sense::DRAG);
    response.widget_info(|| WidgetInfo::slider(true, ms, format!("Marker {name}")));
    let colour = if response.hovered() || is_inspected(cx, Some(&path)) { theme::BRIGHT } else { theme::WARNING };
    ui.painter().rect_filled(flag, eframe::egui::CornerRadius { ne: 3, se: 3, nw: 0, sw: 0 }, colour);
    ui.painter().vline(flag.left(), flag.top()..=row.bottom(), theme::stroke(colour));
    ui.painter().galley(flag.min + vec2(4.0, 0.0), label, theme::WELL);
    drags.offer(ui, canvas, &response, || Grip::Marker { folder, name: name.clone() });
    cx.actions.extend(response.clicked().then(|| Action::Inspect(path.clone())));
    let response = response.on_hover_cursor(CursorIcon::Grab);
    Popup::context_menu(&response).close_behavior(PopupCloseBehavior::CloseOnClickOutside).show(|ui| {
        let typed = committed_text(ui, "Marker's name", name, "", 160.0).map(|typed| typed.trim().to_owned());
        if let Some(new) = typed.filter(|new| !new.is_empty() && !home.timeline.markers_ms.contains_key(new.as_str())) {
            cx.gesture(Edit::Rekey(path.clone(), new.into()));
            ui.close();
        }
        if ui.button("Remove").clicked() {
            canvas.change(cx, "removing a marker", |it| it.folders[folder].timeline.markers_ms.remove(name));
            ui.close();
        }
    });
}

fn show_jump(ui: &Ui, cx: &mut Cx, canvas: &Canvas, drags: &mut Drags, (folder, index): (usize, usize), row: Rect) {
    let home = &canvas.arrangement.folders[folder];
    let (jump, path) = (&home.timeline.jumps[index], home.path.field(Timeline::JUMPS).index(index));
    let [at, to] = [jump.at_ms, jump.to_ms].map(|ms| canvas.scale.x(home.origin_ms + ms));
    let bar = Rect::from_x_y_ranges(at.min(to)..=at.max(to), row.y_range().shrink(2.0));
    let name = format!("{} {}", if jump.goes_back() { "Loop" } else { "Jump" }, index + 1);
    let response = ui.interact(bar.intersect(row), ui.make_persistent_id(&path), Sense::CLICK | Sense::DRAG);
    response.widget_info(|| WidgetInfo::slider(true, jump.at_ms, &name));
    let colour = if jump.goes_back() { theme::LOOP } else { theme::SIGNAL };
    let is_lit = response.hovered() || is_inspected(cx, Some(&path));
    let painter = ui.painter();
    painter.rect_filled(bar, 2, colour.gamma_multiply(if is_lit { 0.55 } else { 0.32 }));
    painter.vline(at, bar.y_range(), theme::thick(colour));
    // The arrow's head is where the cursor lands.
    let back = to + 7.0 * (at - to).signum();
    let head = vec![pos2(to, bar.center().y), pos2(back, bar.top() + 2.0), pos2(back, bar.bottom() - 2.0)];
    painter.add(Shape::convex_polygon(head, colour, Stroke::NONE));
    // A short one has its words beside it.
    let (label, within) = (painter.layout_no_wrap(summary(jump), theme::small(), theme::BRIGHT), bar.intersect(row));
    let left = if label.size().x + 18.0 < within.width() { within.left() + 11.0 } else { bar.right() + 5.0 };
    painter.galley(pos2(left, bar.center().y - label.size().y / 2.0), label, theme::BRIGHT);
    drags.offer(ui, canvas, &response, || Grip::Jump { folder, index, moves_at: true, moves_to: true });
    for (x, end, moves_at) in [(to, "landing", false), (at, "exit", true)] {
        let rect = Rect::from_x_y_ranges(x - 5.0..=x + 5.0, row.y_range()).intersect(row);
        let handle =
            ui.interact(rect, response.id.with(end), Sense::DRAG).on_hover_cursor(CursorIcon::ResizeHorizontal);
        handle.widget_info(|| {
            WidgetInfo::slider(true, if moves_at { jump.at_ms } else { jump.to_ms }, format!("{name} {end}"))
        });
        drags.offer(ui, canvas, &handle, || Grip::Jump { folder, index, moves_at, moves_to: !moves_at });
    }
    cx.actions.extend(response.clicked().then(|| Action::Inspect(path.clone())));
    response.context_menu(|ui| {
        let mut until_stop = jump.until_stop;
        let about = "A stop lets the timeline run on to its end, which is how a tail is played";
        if ui.checkbox(&mut until_stop, "Until the stop").on_hover_text(about).changed() {
            canvas.change(cx, "changing a jump", |it| it.folders[folder].timeline.jumps[index].until_stop = until_stop);
        }
        if ui.button("Remove").clicked() {
            canvas.change(cx, "removing a jump", |it| it.folders[folder].timeline.jumps.remove(index));
        }
    });
}

fn summary(jump: &Jump) -> String {
    let condition = |Condition { parameter, from, to, label }: &Condition| match (label, from, to) {
        (Some(label), ..) => format!("if {} is {label}", parameter.name),
        (None, Some(from), Some(to)) => format!("if {} is {from} to {to}", parameter.name),
        (None, Some(from), None) => format!("if {} ≥ {from}", parameter.name),
        (None, None, Some(to)) => format!("if {} ≤ {to}", parameter.name),
        (None, None, None) => String::new(),
    };
    let mut words = vec![if jump.goes_back() { "Loop" } else { "Jump" }.to_owned()];
    words.extend(jump.when.as_ref().map(condition));
    words.extend(jump.until_stop.then(|| "until the stop".to_owned()));
    words.extend(jump.quantise.map(|point| format!("({point:?})").to_lowercase()));
    words.join(" ")
}
