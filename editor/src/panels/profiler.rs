//! A timeline of the live game or of a journal. Any stretch of it can be heard again, as it was or as it would be now.

use std::collections::HashMap;
use std::ops::Range;

use audiograph_schema::telemetry::Silence;
use audiograph_schema::{Kind, Name, Parameter};
use eframe::egui::{
    Align, Align2, Color32, Layout, Pos2, Rect, RichText, Role, ScrollArea, Sense, Ui, WidgetInfo, pos2, vec2,
};

use super::Panel;
use crate::command::Command;
use crate::context::{Action, Cx};
use crate::model::{starter, words};
use crate::sound::{Cue, Sound, Stretch, Trace, Track, silence_of};
use crate::theme;
use crate::widgets::controls::{caption, drop_down, fitted, latch, pick, primary, region, trailing};
use crate::widgets::lanes::{CLOCK, Lanes};
use crate::widgets::number::{clock, plain, round_to};
use crate::widgets::plot::fill_under;

const NAMES_WIDTH: f32 = 170.0;
const LIVE_S: f64 = 20.0;
/// How far back the live mix is played from, when nothing is marked.
const MOMENT_S: f64 = 10.0;
/// While the profiler is on show, the live mix is got ready to be heard each time that this much more has played.
const KEEP_UP_S: f64 = 15.0;

#[derive(Default)]
pub struct Profiler {
    /// What is on show. With none: the last seconds of the live mix, or all of a journal.
    view: Option<Range<f64>>,
    /// A stretch, or a moment if it is empty.
    marked: Option<Range<f64>>,
    through_edits: bool,
    /// The journal that the two spans belong to.
    of: Option<String>,
    kept_up_s: f64,
}

impl Panel for Profiler {
    fn show(&mut self, ui: &mut Ui, cx: &mut Cx) {
        let (trace, journal) = (cx.sound.trace(), cx.sound.review.journal().map(|(title, _)| title.to_owned()));
        if self.of != journal {
            *self = Profiler { of: journal, through_edits: self.through_edits, ..Profiler::default() };
        }
        if self.of.is_none() && (trace.span.end - self.kept_up_s).abs() > KEEP_UP_S {
            self.kept_up_s = trace.span.end;
            cx.cue(Cue::KeepUp);
        }
        self.toolbar(ui, cx);
        if let Some(why) = cx.sound.review.substitution().filter(|_| !self.through_edits) {
            let text = "Some of the recorded audio is gone, so this plays through the mix as it is now.";
            ui.colored_label(theme::WARNING, text).on_hover_text(why);
        }
        let whole =
            trace.span.start..trace.span.end.max(trace.span.start + if self.of.is_some() { 0.1 } else { LIVE_S });
        let view =
            self.view.clone().unwrap_or(if self.of.is_some() { whole.clone() } else { whole.end - LIVE_S..whole.end });
        let area = ui.available_rect_before_wrap();
        let ruler = &mut region(
            ui,
            area.with_min_x(area.left() + NAMES_WIDTH).with_max_x(area.right() - 8.0),
            "ruler",
            Layout::top_down(Align::Min),
        );
        let lanes = Lanes::show(ruler, "Recording", 1, area.height() - 18.0, view.clone(), CLOCK);
        self.view = lanes.zoomed(ui, whole, 0.2).or(self.view.take());
        self.mark(ui, cx, &lanes, &view);

        let rows = &mut region(ui, area.with_min_y(lanes.rect.top()), "rows", Layout::top_down(Align::Min));
        let moment = self.marked.as_ref().map_or(trace.span.end, |marked| marked.start);
        ScrollArea::vertical()
            .auto_shrink(false)
            .scroll_source(
                eframe::egui::scroll_area::ScrollSource::MOUSE_WHEEL
                    | eframe::egui::scroll_area::ScrollSource::SCROLL_BAR,
            )
            .show(rows, |ui| {
                ui.spacing_mut().item_spacing.y = 0.0;
                let mut heading = "Posts";
                ui.horizontal(|ui| {
                    caption(ui, heading);
                    legend(ui);
                });
                posts(ui, cx, trace, &lanes);
                for track in trace.tracks.keys() {
                    let group = match track {
                        Track::Bus(_) => "Buses",
                        Track::WindowTop(_) => "HDR windows",
                        Track::WindowFloor(_) => continue,
                        Track::Duck(_) => "Ducks",
                        Track::Parameter(_) => "Parameters",
                        _ => "Engine",
                    };
                    if std::mem::replace(&mut heading, group) != group {
                        ui.add_space(4.0);
                        caption(ui, group);
                    }
                    match track {
                        Track::WindowTop(bus) => window(ui, cx, trace, bus, &lanes, moment),
                        _ => series(ui, cx, trace, track, &lanes, moment),
                    }
                }
            });
        if let Some(marked) = &self.marked {
            lanes.painter.rect_filled(
                Rect::from_x_y_ranges(lanes.at(marked.start)..=lanes.at(marked.end), lanes.rect.y_range()),
                0,
                theme::wash(theme::ACCENT),
            );
            lanes.painter.vline(lanes.at(marked.start), lanes.rect.y_range(), theme::stroke(theme::ACCENT));
        }
        if let Some(at) = cx.sound.review.position_s() {
            lanes.painter.vline(lanes.at(at), lanes.rect.y_range(), theme::thick(theme::BRIGHT));
        }
    }

    fn play_or_stop(&mut self, cx: &Cx) -> Option<Cue> {
        (!cx.sound.review.is_active()).then(|| self.cue(cx.sound))
    }
}

impl Profiler {
    /// What Play asks for.
    fn cue(&self, sound: &Sound) -> Cue {
        let whole = &sound.trace().span;
        let usual = if self.of.is_some() { whole.start } else { (whole.end - MOMENT_S).max(whole.start) };
        let marked = self.marked.clone().unwrap_or(usual..usual);
        let span = if marked.is_empty() { marked.start..whole.end } else { marked.clone() };
        Cue::Review(Stretch {
            span: span.start..span.end.min(whole.end),
            looped: !marked.is_empty(),
            through_edits: self.through_edits,
        })
    }

    /// A click marks a moment and a drag a stretch. Either holds a live view still.
    fn mark(&mut self, ui: &Ui, cx: &mut Cx, lanes: &Lanes, view: &Range<f64>) {
        let (response, whole) = (&lanes.response, &cx.sound.trace().span);
        let time = |at: Pos2| lanes.time(at.x).clamp(whole.start, whole.end);
        let Some(to) = response.interact_pointer_pos().map(time) else { return };
        if response.clicked() || response.dragged() {
            let from = ui.input(|i| i.pointer.press_origin()).filter(|_| response.dragged()).map_or(to, time);
            self.marked = Some(from.min(to)..from.max(to));
            self.view = Some(view.clone());
        }
        if (response.clicked() || response.drag_stopped()) && cx.sound.review.is_active() || response.double_clicked() {
            cx.cue(self.cue(cx.sound));
        }
    }

    fn toolbar(&mut self, ui: &mut Ui, cx: &mut Cx) {
        ui.horizontal(|ui| {
            let (is_playing, loops) =
                (cx.sound.review.is_active(), self.marked.as_ref().is_some_and(|marked| !marked.is_empty()));
            if primary(
                ui,
                if is_playing {
                    "Stop"
                } else if loops {
                    "Loop"
                } else {
                    "Hear again"
                },
            )
            .on_hover_text("Space")
            .clicked()
            {
                cx.cue(if is_playing { Cue::Stop } else { self.cue(cx.sound) });
            }
            if latch(
                ui,
                110.0,
                "Through edits",
                "Play it through the mix as it is being edited",
                self.through_edits,
                theme::ACCENT,
            )
            .clicked()
            {
                self.through_edits ^= true;
                cx.actions.extend(is_playing.then(|| Action::Cue(self.cue(cx.sound))));
            }
            trailing(ui, |ui| {
                cx.actions.extend(ui.button("Open journal").clicked().then_some(Action::Command(Command::OpenJournal)));
                if cx.can(Command::SaveJournal) && ui.button("Save journal").clicked() {
                    cx.command(Command::SaveJournal);
                }
                if cx.sound.sessions.iter().next().is_some() {
                    let shown = self.of.as_deref().filter(|_| cx.sound.review.kept().is_some());
                    let button = drop_down(ui, "Earlier runs", shown.unwrap_or("Earlier runs"), theme::TEXT, 130.0);
                    let titles = || cx.sound.sessions.iter().map(|session| session.title.as_str().into()).collect();
                    cx.actions.extend(pick(&button, false, titles).map(|title| Action::Cue(Cue::Session(title))));
                }
                if ui.selectable_label(self.of.is_none() && self.view.is_none(), "Live").clicked() {
                    self.view = None;
                    self.marked = None;
                    cx.actions.extend(self.of.is_some().then_some(Action::Cue(Cue::Journal(None))));
                }
                let marked = self.marked.as_ref().map(|marked| {
                    if loops {
                        format!("{} to {}", clock(marked.start), clock(marked.end))
                    } else {
                        clock(marked.start)
                    }
                });
                let file = self.of.as_deref().filter(|_| cx.sound.review.has_file());
                let text = marked.unwrap_or("Click a moment, or drag over a stretch".into());
                ui.add(
                    eframe::egui::Label::new(RichText::new(format!("{} {text}", file.unwrap_or_default())).weak())
                        .truncate(),
                );
            });
        });
    }
}

/// Takes a row, and returns the part of it that lies under the ruler, if it is in view. A click on its name selects.
fn row(
    ui: &mut Ui,
    cx: &mut Cx,
    lanes: &Lanes,
    height: f32,
    (kind, name): (Option<Kind>, &Name),
    value: &str,
) -> Option<Rect> {
    let (id, rect) = ui.allocate_space(vec2(ui.available_width(), height));
    let title = rect.with_max_x(lanes.rect.left() - 6.0);
    ui.is_rect_visible(rect).then(|| {
        let response = ui.interact(title, id, Sense::CLICK);
        response.widget_info(|| WidgetInfo::labeled(Role::RowHeader, true, format!("{name} track")));
        let used = fitted(ui.painter(), title, Align2::RIGHT_CENTER, value, theme::small(), theme::FAINT);
        let colour = if response.hovered() && kind.is_some() { theme::ACCENT } else { theme::TEXT };
        fitted(
            ui.painter(),
            title.with_max_x(title.right() - used - 4.0),
            Align2::LEFT_CENTER,
            name,
            theme::small(),
            colour,
        );
        ui.painter().hline(rect.left()..=lanes.rect.right(), rect.bottom(), theme::stroke(theme::GRID));
        let inspect = |kind| Action::Inspect(crate::model::Subject::asset(kind, name.clone()).path());
        cx.actions.extend(kind.filter(|_| response.clicked()).map(inspect));
        Rect::from_x_y_ranges(lanes.rect.x_range(), rect.y_range().shrink(2.0))
    })
}

/// What can become of a post, in the order in which they are drawn.
const OUTCOMES: [(&str, Color32); 3] =
    [("heard", theme::SIGNAL), ("silent by a rule", theme::WEAK), ("something is wrong", theme::ERROR)];

fn colour_of(silence: Option<&Silence>) -> Color32 {
    use Silence::*;
    match silence {
        None => theme::SIGNAL,
        Some(
            UnknownEvent | BankNotLoaded(_) | NoSwitchCase(_) | NoAudio | UnknownLine | NoLineGiven | Starved
            | PoolFull,
        ) => theme::ERROR,
        Some(_) => theme::WEAK,
    }
}

fn legend(ui: &mut Ui) {
    ui.add_space(NAMES_WIDTH - 50.0);
    for (meaning, colour) in OUTCOMES {
        crate::widgets::icon::Icon::Dot.show(ui, colour);
        ui.label(RichText::new(meaning).small().weak());
    }
}

fn posts(ui: &mut Ui, cx: &mut Cx, trace: &Trace, lanes: &Lanes) {
    let span = |index: usize| {
        trace.seconds(trace.posts()[index].frame)
            ..trace.posts()[index].end.map_or(trace.span.end, |end| trace.seconds(end))
    };
    // In order of first post, and whether or not any is in view, so that no row moves as time passes.
    let (mut events, mut places) = (Vec::<(&Name, Vec<usize>)>::new(), HashMap::new());
    for (index, post) in trace.posts().iter().enumerate() {
        let place = *places.entry(&post.event).or_insert(events.len());
        events.extend((place == events.len()).then(|| (&post.event, Vec::new())));
        events[place].1.extend((span(index).start <= lanes.x.max && span(index).end >= lanes.x.min).then_some(index));
    }
    for (event, indices) in events {
        let Some(rect) = row(ui, cx, lanes, 17.0, (Some(Kind::Event), event), &format!("×{}", indices.len())) else {
            continue;
        };
        let (painter, mut covered) = (ui.painter_at(rect.intersect(ui.clip_rect())), f32::MIN);
        // Silenced posts go on top, since they are the ones that are looked for.
        for (_, colour) in OUTCOMES {
            let alike = indices.iter().copied().filter(|&index| colour_of(silence_of(&trace.posts()[index])) == colour);
            for (count, index) in alike.enumerate() {
                let (left, post) = (lanes.at(span(index).start), &trace.posts()[index]);
                if count > 0 && left < covered + 2.0 {
                    continue;
                }
                covered = left;
                let bar = Rect::from_x_y_ranges(left..=lanes.at(span(index).end).max(left + 4.0), rect.y_range());
                let response = ui.interact(bar.intersect(rect), lanes.response.id.with(index), Sense::CLICK);
                let colour =
                    if cx.selection.explained == Some(index) || response.hovered() { theme::BRIGHT } else { colour };
                painter.rect_filled(bar, 2, colour.gamma_multiply(0.35));
                painter.rect_filled(bar.with_max_x(left + 2.0), 0, colour);
                response.widget_info(|| {
                    WidgetInfo::labeled(Role::Button, true, format!("{event} at {}", clock(span(index).start)))
                });
                if response.on_hover_ui(|ui| drop(ui.label(post.to_string()))).clicked() {
                    cx.act(Action::Explain(Some(index)));
                }
            }
        }
    }
}

/// A bus's HDR window, as a band from its floor to its top.
fn window(ui: &mut Ui, cx: &mut Cx, trace: &Trace, bus: &Name, lanes: &Lanes, moment: f64) {
    let edges = [Track::WindowFloor(bus.clone()), Track::WindowTop(bus.clone())];
    let [floor_db, top_db] = edges.each_ref().map(|edge| plain(round_to(trace.value_at(edge, moment).into(), 0.1)));
    let Some(rect) = row(ui, cx, lanes, 44.0, (Some(Kind::Bus), bus), &format!("{floor_db} to {top_db} dB")) else {
        return;
    };
    let ground = ui.interact(rect, lanes.response.id.with(bus), Sense::hover());
    ground.widget_info(|| WidgetInfo::labeled(Role::Figure, true, format!("{bus} window, {floor_db} to {top_db} dB")));
    let values = || edges.iter().filter_map(|edge| trace.tracks.get(edge)).flatten().map(|(_, db)| *db);
    let (min, max) = (values().fold(f32::MAX, f32::min), values().fold(f32::MIN, f32::max));
    let [floor, top] = edges.each_ref().map(|edge| {
        let columns = trace.columns(edge, lanes.x.min..lanes.x.max, rect.width() as usize / 2);
        let point = |(time, db): (f64, f32)| {
            pos2(lanes.at(time).min(rect.right()), rect.bottom() - rect.height() * (db - min) / (max - min).max(1.0))
        };
        Vec::from_iter(columns.filter(|(time, _)| *time <= trace.span.end && trace.has_begun(edge, *time)).map(point))
    });
    for (low, high) in floor.iter().zip(&top) {
        ui.painter().rect_filled(Rect::from_two_pos(*low - vec2(2.0, 0.0), *high), 0, theme::wash(theme::ACCENT));
    }
    ui.painter().line(floor, theme::stroke(theme::ACCENT.gamma_multiply(0.6)));
    ui.painter().line(top, theme::stroke(theme::WARNING));
}

fn series(ui: &mut Ui, cx: &mut Cx, trace: &Trace, track: &Track, lanes: &Lanes, moment: f64) {
    let total = Name::from(if *track == Track::Cpu { "CPU".into() } else { words::variant(&format!("{track:?}")) });
    let (owner, unit, colour, range): (_, _, Color32, _) = match track {
        Track::Bus(name) => ((Some(Kind::Bus), name), " dB", theme::SIGNAL, Some((-60.0, 0.0))),
        Track::Duck(name) => ((Some(Kind::Duck), name), " dB", theme::WARNING, Some((-24.0, 0.0))),
        Track::Parameter(name) => {
            let (min, max, _) = starter::span(name, cx.assets());
            ((Some(Kind::Parameter), name), "", theme::ACCENT, Some((min as f32, max as f32)))
        }
        Track::Underruns if trace.last_change(track).is_some() => ((None, &total), "", theme::ERROR, None),
        _ => ((None, &total), if *track == Track::Cpu { "%" } else { "" }, theme::WEAK, None),
    };
    let now = trace.value_at(track, moment);
    let parameter = cx.assets().parameters.get(owner.1).filter(|_| owner.0 == Some(Kind::Parameter));
    let value = if let Some(Parameter::Label(labels)) = parameter.map(|found| &**found) {
        labels.of.get(now as usize).map_or(String::new(), Name::to_string)
    } else if now <= -119.0 && !unit.is_empty() {
        "silent".into()
    } else {
        format!("{}{unit}", plain(round_to(now.into(), if unit.is_empty() { 0.01 } else { 0.1 })))
    };
    let Some(rect) = row(ui, cx, lanes, 28.0, owner, &value) else { return };
    let values: Vec<_> = trace
        .columns(track, lanes.x.min..lanes.x.max, rect.width() as usize / 2)
        .filter(|(time, _)| *time <= trace.span.end)
        .collect();
    let (min, max) = range.unwrap_or((0.0, values.iter().map(|(_, value)| *value).fold(1.0, f32::max)));
    let y = |value: f32| rect.bottom() - rect.height() * ((value - min) / (max - min)).clamp(0.0, 1.0);
    let points: Vec<_> =
        values.into_iter().map(|(time, value)| pos2(lanes.at(time).min(rect.right()), y(value))).collect();
    fill_under(
        ui.painter(),
        &points,
        if matches!(track, Track::Duck(_)) { rect.top() } else { rect.bottom() },
        colour.gamma_multiply(0.25),
    );
    ui.painter().line(points, theme::stroke(colour.gamma_multiply(0.8)));
    if !matches!(parameter.map(|found| &**found), Some(Parameter::Label(_))) {
        for (end, corner) in [(max, Align2::LEFT_TOP), (min, Align2::LEFT_BOTTOM)] {
            let text = format!("{}{unit}", plain(round_to(end.into(), 0.1)));
            fitted(ui.painter(), rect.expand2(vec2(-3.0, 1.0)), corner, &text, theme::scale(), theme::WEAK);
        }
    }
}
