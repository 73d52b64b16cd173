//! A drag on the timeline. Each of its frames starts again from the arrangement as it was at the press, so the regions
//! that it passes over keep nothing of it, and it may change track or become a `Timeline` on the way.

use audiograph_schema::Name;
use eframe::egui::{Align2, Key, Pos2, Rangef, Rect, Response, StrokeKind, Ui, vec2};

use super::canvas::Canvas;
use super::picked::{Pick, Picked};
use super::row::Row;
use crate::arrangement::{Arrangement, RegionId, Regions, Stroke, TrackId, tidy};
use crate::context::{Action, Cx};
use crate::model::Edit;
use crate::model::starter::jump;
use crate::theme;
use crate::widgets::number::plain;
use crate::widgets::plot::Axis;

/// What has been taken hold of.
pub enum Grip {
    Regions {
        ids: Regions,
        held: RegionId,
        stroke: Stroke,
        copies: bool,
    },
    Point {
        track: TrackId,
        curve: usize,
        index: usize,
        axis: Axis,
        height: Rangef,
    },
    Marker {
        folder: usize,
        name: Name,
    },
    Jump {
        folder: usize,
        index: usize,
        moves_at: bool,
        moves_to: bool,
    },
    NewLoop {
        folder: usize,
    },
    /// The stretch of the ruler that is looped and bounced.
    Stretch,
    /// A rectangle that selects the regions which it touches.
    Band,
}

struct Drag {
    grip: Grip,
    from_ms: f64,
    from_y: f32,
    before: Arrangement,
    sent: Vec<Edit>,
}

#[derive(Default)]
pub struct Drags {
    current: Option<Drag>,
    count: u64,
    /// The stretch that is being dragged over. It is given to the transport when it is let go.
    stretch: Option<std::ops::Range<f64>>,
}

impl Drags {
    /// Begins a drag if one has just started on the control.
    pub fn offer(&mut self, ui: &Ui, canvas: &Canvas, response: &Response, grip: impl FnOnce() -> Grip) {
        let is_started = response.drag_started_by(eframe::egui::PointerButton::Primary);
        let Some(from) = ui.input(|i| i.pointer.press_origin()).filter(|_| is_started) else { return };
        let before = canvas.arrangement.clone();
        self.current =
            Some(Drag { grip: grip(), from_ms: canvas.scale.ms(from.x), from_y: from.y, before, sent: Vec::new() });
        self.count += 1;
    }

    pub fn is_active(&self) -> bool {
        self.current.is_some()
    }

    pub fn abandon(&mut self) {
        self.current = None;
        self.stretch = None;
    }

    pub fn stretch(&self) -> Option<std::ops::Range<f64>> {
        self.stretch.clone()
    }

    /// Follows the pointer. Escape takes the whole drag back.
    pub fn advance(&mut self, ui: &Ui, cx: &mut Cx, canvas: &Canvas, picked: &mut Picked, rows: &[Row], lanes: Rect) {
        let Some(drag) = &mut self.current else { return };
        let (is_down, is_released, is_cancelled) =
            ui.input(|i| (i.pointer.primary_down(), i.pointer.primary_released(), i.key_pressed(Key::Escape)));
        let pointer = ui.input(|i| i.pointer.latest_pos()).filter(|_| (is_down || is_released) && !is_cancelled);
        let mut changed = drag.before.clone();
        match (&drag.grip, pointer) {
            (Grip::Stretch, Some(to)) => {
                self.stretch = Some(drag.stretch(canvas, to)).filter(|it| it.end >= it.start + 1.0)
            }
            (Grip::Band, Some(to)) => picked.set(Pick::Regions(drag.band(ui, canvas, rows, lanes, to))),
            (_, Some(to)) => {
                let readout = drag.change(&mut changed, canvas, picked, rows, to);
                say(ui, lanes, to, &readout);
            }
            (_, None) => {}
        }
        let edits = changed.edits(canvas.library);
        if edits != drag.sent && (pointer.is_some() || is_cancelled) {
            drag.sent.clone_from(&edits);
            let label = format!("{} in {}", drag.grip.deed(), canvas.event);
            cx.act(Action::Arrange { label, edits, drag: Some(self.count) });
        }
        if !is_down || is_cancelled {
            if let Some(stretch) = self.stretch.take().filter(|_| !is_cancelled) {
                canvas.move_cursor(cx, |cursor| {
                    cursor.at_ms = Some(stretch.start);
                    cursor.stretch = Some(stretch);
                    cursor.is_looping = true;
                });
            }
            self.current = None;
        }
    }
}

impl Grip {
    fn deed(&self) -> &'static str {
        match self {
            Grip::Regions { copies: true, .. } => "copying regions",
            Grip::Regions { stroke: Stroke::Move, .. } => "moving regions",
            Grip::Regions { stroke: Stroke::Slip, .. } => "slipping regions",
            Grip::Regions { stroke: Stroke::TrimStart | Stroke::TrimEnd, .. } => "trimming regions",
            Grip::Regions { stroke: Stroke::FadeIn | Stroke::FadeOut, .. } => "fading regions",
            Grip::Point { .. } => "moving a point",
            Grip::Marker { .. } => "moving a marker",
            Grip::Jump { .. } => "moving a jump",
            Grip::NewLoop { .. } => "adding a loop",
            Grip::Stretch | Grip::Band => "selecting",
        }
    }
}

impl Drag {
    /// How far `edges` go with the pointer at `to`. Where they were is a magnet too.
    fn travel(&self, canvas: &Canvas, edges: &[f64], moving: &Regions, to: Pos2) -> f64 {
        let mut magnets = canvas.magnets(&self.before, moving);
        magnets.push(edges[0]);
        canvas.snapped(edges, canvas.scale.ms(to.x) - self.from_ms, &magnets)
    }

    fn stretch(&self, canvas: &Canvas, to: Pos2) -> std::ops::Range<f64> {
        let magnets = canvas.magnets(&self.before, &Regions::new());
        let [from, to] =
            [self.from_ms, canvas.scale.ms(to.x)].map(|ms| tidy(canvas.snapped(&[0.0], ms, &magnets)).max(0.0));
        from.min(to)..from.max(to)
    }

    fn band(&self, ui: &Ui, canvas: &Canvas, rows: &[Row], lanes: Rect, to: Pos2) -> Regions {
        let band = Rect::from_two_pos(Pos2::new(canvas.scale.x(self.from_ms), self.from_y), to);
        ui.painter_at(lanes).rect(
            band,
            0,
            theme::wash(theme::ACCENT),
            theme::stroke(theme::ACCENT),
            StrokeKind::Inside,
        );
        let touched = |row: &Row| {
            let is_touched =
                |id: &RegionId| canvas.rect(&self.before.span(*id, canvas.library), row.lane).intersects(band);
            Vec::from_iter(self.before.regions_of(row.track).filter(is_touched))
        };
        rows.iter().flat_map(touched).collect()
    }

    /// Makes the drag's change in `changed`, and returns the figure to show by the pointer.
    fn change(
        &self,
        changed: &mut Arrangement,
        canvas: &Canvas,
        picked: &mut Picked,
        rows: &[Row],
        to: Pos2,
    ) -> String {
        let shifted =
            |origin_ms: f64, ms: f64| tidy(ms + self.travel(canvas, &[origin_ms + ms], &Regions::new(), to)).max(0.0);
        match self.grip {
            Grip::Regions { ref ids, held, stroke, copies } => {
                let library = canvas.library;
                let (span, handle) = (self.before.span(held, library), self.before.handle_ms(held, stroke, library));
                let by_ms = match stroke {
                    Stroke::Move => self.travel(canvas, &[span.start, span.end], ids, to),
                    Stroke::Slip => (canvas.scale.ms(to.x) - self.from_ms).round(),
                    _ => self.travel(canvas, &[handle], ids, to),
                };
                let down = if stroke == Stroke::Move { rows_down(rows, ids, held, to.y) } else { 0 };
                let moved = if down == 0 && !copies {
                    changed.stroke(ids, stroke, by_ms, library);
                    ids.clone()
                } else {
                    let mut placed = if copies { changed.copies(ids, library) } else { changed.take(ids, library) };
                    let by_ms = placed.iter().map(|it| -it.region.at_ms).fold(by_ms, f64::max);
                    for it in &mut placed {
                        let row = row_of(rows, it.track).and_then(|row| rows.get(row.checked_add_signed(down)?));
                        it.track = row.map_or(it.track, |row| row.track);
                        it.region.at_ms += by_ms;
                    }
                    changed.put(placed, library)
                };
                let shown = if moved.contains(&held) { Some(held) } else { moved.first().copied() };
                if picked.regions() != moved {
                    picked.set(Pick::Regions(moved));
                }
                shown.map(|id| readout(changed, id, stroke, canvas)).unwrap_or_default()
            }
            Grip::Point { track, curve, index, axis, height } => {
                let origin_ms = changed.folders[track.folder].origin_ms;
                let Some(curve) = changed.track_mut(track).and_then(|it| it.curves.get_mut(curve)) else {
                    return String::new();
                };
                let (seconds, value) = curve.points[index];
                let earliest = index.checked_sub(1).map_or(f32::MIN, |before| curve.points[before].0);
                let latest = curve.points.get(index + 1).map_or(f32::MAX, |next| next.0);
                let seconds =
                    ((shifted(origin_ms, f64::from(seconds) * 1000.0) / 1000.0) as f32).max(earliest).min(latest);
                let risen = (self.from_y - to.y) / height.span();
                let value = if risen == 0.0 { value } else { axis.pointed(axis.fraction(value.into()) + risen) as f32 };
                curve.points[index] = (seconds, value);
                format!("{} s, {}", plain(seconds.into()), axis.show(value.into()))
            }
            Grip::Marker { folder, ref name } => {
                let folder = &mut changed.folders[folder];
                let Some(ms) = folder.timeline.markers_ms.get_mut(name) else { return String::new() };
                *ms = shifted(folder.origin_ms, *ms);
                milliseconds(*ms)
            }
            Grip::Jump { folder, index, moves_at, moves_to } => {
                let folder = &mut changed.folders[folder];
                let jump = &mut folder.timeline.jumps[index];
                let first = if moves_at && (!moves_to || jump.at_ms < jump.to_ms) { jump.at_ms } else { jump.to_ms };
                let by_ms = shifted(folder.origin_ms, first) - first;
                if moves_at {
                    jump.at_ms = tidy(jump.at_ms + by_ms);
                    jump.earliest_ms = jump.earliest_ms.min(jump.at_ms);
                }
                if moves_to {
                    jump.to_ms = tidy(jump.to_ms + by_ms);
                }
                format!("from {} to {}", milliseconds(jump.at_ms), milliseconds(jump.to_ms))
            }
            Grip::NewLoop { folder } => {
                let (stretch, folder) = (self.stretch(canvas, to), &mut changed.folders[folder]);
                let [to_ms, at_ms] = [stretch.start, stretch.end].map(|ms| tidy(ms - folder.origin_ms).max(0.0));
                folder.timeline.jumps.extend((at_ms >= to_ms + 1.0).then(|| jump(at_ms, to_ms)));
                milliseconds(at_ms - to_ms)
            }
            Grip::Stretch | Grip::Band => String::new(),
        }
    }
}

fn row_of(rows: &[Row], track: TrackId) -> Option<usize> {
    rows.iter().position(|row| row.track == track)
}

/// How many tracks down the held region has been taken, as far as all the others can follow.
fn rows_down(rows: &[Row], ids: &Regions, held: RegionId, y: f32) -> isize {
    let row = |id: Option<&RegionId>| id.and_then(|id| row_of(rows, id.track)).unwrap_or(0) as isize;
    let under = rows.iter().rposition(|row| row.lane.min <= y).unwrap_or(0) as isize;
    (under - row(Some(&held))).min(rows.len() as isize - 1 - row(ids.last())).max(-row(ids.first()))
}

fn readout(arrangement: &Arrangement, id: RegionId, stroke: Stroke, canvas: &Canvas) -> String {
    let (span, Some(region)) = (arrangement.span(id, canvas.library), arrangement.region(id)) else {
        return String::new();
    };
    let (what, ms) = match stroke {
        Stroke::Move | Stroke::TrimStart => ("at", span.start),
        Stroke::Slip => ("offset", region.offset_ms.min),
        Stroke::TrimEnd => ("length", span.end - span.start),
        Stroke::FadeIn => ("fade in", region.fade_in_ms.into()),
        Stroke::FadeOut => ("fade out", region.fade_out_ms.unwrap_or(0.0).into()),
    };
    format!("{what} {}", milliseconds(ms))
}

fn milliseconds(ms: f64) -> String {
    format!("{} ms", plain((ms * 10.0).round() / 10.0))
}

/// Shows a figure beside the pointer.
fn say(ui: &Ui, lanes: Rect, pointer: Pos2, text: &str) {
    let galley = ui.painter().layout_no_wrap(text.to_owned(), theme::figures(), theme::BRIGHT);
    let align = if pointer.x + galley.size().x + 24.0 < lanes.right() { Align2::LEFT_TOP } else { Align2::RIGHT_TOP };
    let rect = align.anchor_size(lanes.shrink(6.0).clamp(pointer + vec2(14.0, 16.0)), galley.size());
    ui.painter().rect_filled(rect.expand(3.0), theme::RADIUS, theme::CONTROL);
    ui.painter().galley(rect.min, galley, theme::BRIGHT);
}
