//! Tracks and regions under a ruler, as a DAW has them. The Events view and the Music view both show one.

mod adding;
mod automation;
mod canvas;
mod commands;
mod drag;
mod editing;
mod grid;
mod header;
mod inside;
mod lane;
mod markers;
mod picked;
mod region;
mod row;
mod rows;
mod ruler;
mod slots;
mod sounding;
mod takes;
pub mod transport;
mod zoom;

use std::collections::VecDeque;

use audiograph_schema::Name;
use audiograph_schema::describe::Path;
use canvas::Canvas;
use commands::Clipboard;
pub use commands::Request;
use drag::Drags;
use editing::Editing;
use eframe::egui::scroll_area::ScrollSource;
use eframe::egui::{Align, Id, Layout, Rect, ScrollArea, Ui};
pub use grid::Bars;
use grid::Grid;
use zoom::Zoom;

use crate::arrangement::{Arrangement, Tempo};
use crate::context::{Action, Cx};
use crate::model::PathExt;
use crate::sound::{Cue, Cursor};
use crate::theme;
use crate::widgets::controls::{empty_state, latch, region};

const HEADER_WIDTH: f32 = 184.0;
/// The row of the scroll bar and the zoom buttons.
const FOOT: f32 = 20.0;

/// What a view wants shown.
pub struct Host<'a> {
    pub event: &'a Name,
    /// A node of that event.
    pub root: Path,
    /// How long the event plays before that node starts, if that is always the same.
    pub lead_ms: Option<f64>,
    /// A segment of music brings its own bars, and has neither markers nor jumps of a timeline's kind.
    pub bars: Option<Bars>,
    pub playhead_ms: Option<f64>,
}

#[derive(Default)]
pub struct Timeline {
    shown: Path,
    /// The node that is shown in place of the host's.
    nested: Option<Path>,
    editing: Editing,
    drags: Drags,
    zoom: Zoom,
    requests: VecDeque<Request>,
    /// Whether it has been drawn in this frame, and in the last.
    is_shown: bool,
    was_shown: bool,
    moves_freely: bool,
    counts_beats: bool,
}

impl Timeline {
    /// Whether it is on show, and a region, a track or a lane was the last thing to be picked.
    pub fn has_pick(&self) -> bool {
        self.was_shown && self.editing.picked.is_something()
    }

    /// Has a command carried out in the next frame. Returns false if it is not on show.
    pub fn request(&mut self, request: Request) -> bool {
        self.requests.extend(self.was_shown.then_some(request));
        self.was_shown
    }

    pub fn switch_snapping(&mut self) {
        self.moves_freely ^= true;
    }

    /// What was asked of it, or begun on it, must not wait for it to come back.
    pub fn end_frame(&mut self) {
        self.was_shown = std::mem::take(&mut self.is_shown);
        if !self.was_shown {
            self.requests.clear();
            self.drags.abandon();
        }
    }

    /// Fills `ui`. Returns whether a place on the ruler was clicked or dragged over.
    pub fn show(&mut self, ui: &mut Ui, cx: &mut Cx, host: Host<'_>) -> bool {
        let Some(arrangement) = self.arrangement(ui, cx, &host) else { return false };
        self.is_shown = true;
        let (is_nested, library) = (arrangement.root != host.root, cx.built);
        let cursor = Cursor {
            event: host.event.clone(),
            root: arrangement.root.clone(),
            lead_ms: host.lead_ms.filter(|_| !is_nested),
            ..Some(&cx.sound.desk.cursor).filter(|it| it.root == arrangement.root).cloned().unwrap_or_default()
        };
        cx.actions.extend((cursor != cx.sound.desk.cursor).then(|| Action::Cue(Cue::Cursor(cursor.clone()))));
        self.editing.picked.follow(cx, &arrangement);

        let (_, area) = ui.allocate_space(ui.available_size());
        let bars = host.bars.filter(|_| !is_nested);
        let has_markers = bars.is_none();
        let (top, rest) =
            area.split_top_bottom_at_y(area.top() + ruler::SCALE + if has_markers { markers::HEIGHT } else { 0.0 });
        let (body, foot) = rest.split_top_bottom_at_y((rest.bottom() - FOOT).max(rest.top()));
        let lanes = body.with_min_x((body.left() + HEADER_WIDTH).min(body.right() - 1.0));
        let end_ms = arrangement.end_ms(library).max(bars.as_ref().and_then(|it| it.exit_ms).unwrap_or(0.0));
        let playhead_ms = host.playhead_ms.filter(|_| !is_nested);
        let scale = self.zoom.scale(ui, lanes.with_min_y(top.top()), end_ms, playhead_ms);
        self.editing.renamed.take_if(|id| arrangement.track(*id).is_none());
        let folder = &arrangement.folders[self.editing.picked.folder()];
        let own_bars = || Bars {
            tempo: Tempo::steady(folder.timeline.bpm, folder.timeline.beats_per_bar),
            entry_ms: folder.origin_ms,
            exit_ms: None,
        };
        let canvas = Canvas {
            event: host.event,
            arrangement: &arrangement,
            library,
            scale,
            grid: Grid::new(bars.or_else(|| self.counts_beats.then(own_bars))),
            snaps: !self.moves_freely && !ui.input(|i| i.modifiers.shift),
            cursor,
            playhead_ms,
        };

        ui.painter().rect_filled(area, 0, theme::PANEL);
        ui.painter().rect_filled(lanes, 0, theme::WELL);
        canvas.grid.paint(&ui.painter_at(lanes), &scale, lanes);
        self.corner(ui, cx, &canvas, top.with_max_x(lanes.left()), has_markers);
        let (marks, ticks) = top.with_min_x(lanes.left()).split_top_bottom_at_y(top.bottom() - ruler::SCALE);
        let is_sought = ruler::show(ui, cx, &canvas, &mut self.drags, ticks);
        if has_markers {
            markers::show(ui, cx, &canvas, &mut self.drags, self.editing.picked.folder(), marks);
        }
        let tracks = &mut region(ui, body, "tracks", Layout::top_down(Align::Min));
        let scrolled = ScrollArea::vertical().id_salt(&arrangement.root).auto_shrink(false);
        let rows = scrolled
            .scroll_source(ScrollSource::MOUSE_WHEEL | ScrollSource::SCROLL_BAR)
            .show(tracks, |ui| rows::show(ui, cx, &canvas, &mut self.editing, &mut self.drags, body.height()))
            .inner;
        if arrangement.regions().next().is_none() && arrangement.tracks().count() <= 1 {
            let advice = "Drag audio here from the browser, or press + Track.";
            empty_state(
                &mut region(ui, lanes, "advice", Layout::top_down(Align::Min)),
                "Nothing plays yet",
                advice,
                None,
            );
        }
        ruler::overlay(&ui.painter_at(lanes.with_min_y(ticks.top())), &canvas, ticks, lanes);
        self.zoom.controls(ui, foot.with_max_x(lanes.left()), foot.with_min_x(lanes.left()));
        self.drags.advance(ui, cx, &canvas, &mut self.editing.picked, &rows, lanes);
        if let Some(request) = self.requests.pop_front().filter(|_| !self.drags.is_active()) {
            let id = Id::unique("copied from a timeline");
            let mut clipboard: Clipboard = ui.data(|d| d.get_temp(id)).unwrap_or_default();
            commands::run(request, ui, cx, &canvas, &mut self.editing.picked, &mut clipboard, &rows);
            ui.data_mut(|d| d.insert_temp(id, clipboard));
        }
        let Editing { entered, renamed, picked, .. } = &self.editing;
        if !self.requests.is_empty() || entered.is_some() || renamed.is_some() || picked.is_unannounced() {
            ui.request_repaint();
        }
        is_sought
    }

    /// That of the node on show. Another node than last time starts with nothing picked.
    fn arrangement(&mut self, ui: &mut Ui, cx: &Cx, host: &Host<'_>) -> Option<Arrangement> {
        let play = cx.document.play(host.event)?;
        let pitch_st = cx.built.content.assets.events.get(host.event).map_or(0.0, |event| event.pitch_st);
        let of = |root: &Path| Arrangement::of(play, root, pitch_st, cx.built);
        self.nested = self.editing.entered.take().or(self.nested.take()).filter(|inner| inner.is_within(&host.root));
        let nested = self.nested.as_ref().and_then(of);
        if nested.is_none() || ui.link(format!("‹ Back to all of {}", host.event)).clicked() {
            self.nested = None;
        }
        let arrangement = nested.or_else(|| of(&host.root))?;
        if self.shown != arrangement.root {
            self.shown.clone_from(&arrangement.root);
            self.editing = Editing::default();
            self.zoom = Zoom::default();
            self.drags.abandon();
        }
        Some(arrangement)
    }

    fn corner(&mut self, ui: &mut Ui, cx: &mut Cx, canvas: &Canvas, rect: Rect, has_own_tempo: bool) {
        let ui = &mut region(ui, rect.shrink2([4.0, 0.0].into()), "corner", Layout::left_to_right(Align::Center));
        ui.spacing_mut().item_spacing.x = 3.0;
        adding::track_button(ui, cx, canvas, &mut self.editing.picked);
        let about = "Snap to the grid, markers and edges (N). Hold Shift to move freely";
        self.moves_freely ^= latch(ui, 48.0, "Snap", about, !self.moves_freely, theme::ACCENT).clicked();
        if has_own_tempo {
            let beats = latch(ui, 50.0, "Beats", "Count in bars and beats", self.counts_beats, theme::ACCENT);
            self.counts_beats ^= beats.clicked();
        }
    }
}
