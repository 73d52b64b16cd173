//! What keys and menus do on the timeline.

use audiograph_schema::describe::Describe;
use audiograph_schema::{Node, Region, Track};
use eframe::egui::Ui;

use super::canvas::Canvas;
use super::header::release_switches;
use super::picked::{Pick, Picked};
use super::row::{self, Row};
use crate::arrangement::{Placed, Regions, TrackId, plain};
use crate::command::Command;
use crate::context::{Action, Cx};
use crate::model::{typed, words};
use crate::parts::focused;
use crate::sound::{Bounce, Cue, Extent};
use crate::widgets::clipboard;

/// A command that has been handed to the timeline.
#[derive(Clone, Copy, PartialEq)]
pub enum Request {
    Cut,
    Copy,
    Paste,
    Duplicate,
    Delete,
    SelectAll,
    Split,
    Pause,
    Rewind,
    Loop,
    Bounce,
}

/// It outlasts the event that it was filled from, and all timelines share it.
#[derive(Clone, Default)]
pub enum Clipboard {
    #[default]
    Empty,
    /// Each with how many tracks it is below the first, and with its time counted from the earliest.
    Regions(Vec<(usize, Region)>),
    Track(Track),
}

pub fn run(
    request: Request,
    ui: &Ui,
    cx: &mut Cx,
    canvas: &Canvas,
    picked: &mut Picked,
    clipboard: &mut Clipboard,
    rows: &[Row],
) {
    let (arrangement, library) = (canvas.arrangement, canvas.library);
    match (request, picked.get().clone()) {
        (Request::Cut | Request::Copy, Pick::Nothing) if focused::is_node(cx) => {
            if let Some(node) = focused::copy(ui, cx, request == Request::Cut).as_ref().and_then(typed) {
                *clipboard = Clipboard::Regions(vec![(0, plain::region_of(node))]);
            }
        }
        (Request::Paste, Pick::Nothing) if focused::is_node(cx) => focused::paste(ui, cx),
        (Request::Duplicate, Pick::Nothing) if focused::is_node(cx) => focused::duplicate(cx),
        (Request::Copy, pick) => copy(ui, cx, canvas, &pick, clipboard, rows),
        (Request::Cut, pick) => {
            copy(ui, cx, canvas, &pick, clipboard, rows);
            delete(cx, canvas, picked);
        }
        (Request::Delete, _) => delete(cx, canvas, picked),
        (Request::Paste, _) => paste(cx, canvas, picked, clipboard),
        (Request::Duplicate, Pick::Regions(ids)) => {
            let spans = || ids.iter().map(|id| arrangement.span(*id, library));
            let length_ms =
                spans().map(|it| it.end).fold(0.0, f64::max) - spans().map(|it| it.start).fold(f64::MAX, f64::min);
            let mut copies = arrangement.copies(&ids, library);
            copies.iter_mut().for_each(|copy| copy.region.at_ms += length_ms);
            picked.set(Pick::Regions(canvas.change(cx, "duplicating regions", |it| it.put(copies, library))));
        }
        (Request::Duplicate, Pick::Track(id)) => {
            arrangement.track(id).into_iter().for_each(|it| add_track(cx, canvas, picked, it))
        }
        (Request::SelectAll, _) => picked.set(Pick::Regions(arrangement.regions().collect())),
        (Request::Split, _) => split(ui, cx, canvas, picked, rows),
        (Request::Pause, _) if cx.sound.is_playing(canvas.event) => cx.cue(Cue::Pause(canvas.playhead_ms)),
        (Request::Pause, _) if cx.sound.is_paused(canvas.event) => cx.command(Command::Audition),
        (Request::Rewind, _) => canvas.move_cursor(cx, |cursor| cursor.at_ms = None),
        (Request::Loop, _) => canvas.move_cursor(cx, |cursor| {
            cursor.is_looping = cursor.looped().is_none();
            cursor.stretch.get_or_insert(canvas.grid.cues().unwrap_or(0.0..arrangement.end_ms(library)));
        }),
        (Request::Bounce, _) => {
            let lead_ms = canvas.cursor.lead_ms;
            let extent = match canvas.cursor.stretch.clone().zip(lead_ms) {
                Some((stretch, lead_ms)) => Extent::Stretch((lead_ms + stretch.start).max(0.0)..lead_ms + stretch.end),
                None => Extent::Whole { held_ms: lead_ms.unwrap_or(0.0) + held_ms(canvas) },
            };
            cx.act(Action::Bounce(Bounce { event: canvas.event.clone(), extent }));
        }
        (Request::Duplicate, Pick::Nothing | Pick::Lane(_)) => {
            cx.act(Action::Say("Select a region or a track to duplicate.".into()));
        }
        (Request::Pause, _) => cx.act(Action::Say("Nothing is playing.".into())),
    }
}

/// How long an endless event plays in a bounce: to the end of its first loop, or else through all that is drawn.
fn held_ms(canvas: &Canvas) -> f64 {
    let folders = canvas.arrangement.folders.iter();
    let loops = folders
        .flat_map(|it| it.timeline.jumps.iter().filter(|jump| jump.until_stop).map(|jump| it.origin_ms + jump.at_ms));
    let arrangement = canvas.arrangement;
    let endless = arrangement.regions().filter(|id| arrangement.is_endless(*id, canvas.library));
    let passes = endless.map(|id| arrangement.span(id, canvas.library).end).reduce(f64::max);
    loops.reduce(f64::min).or(passes).unwrap_or(arrangement.end_ms(canvas.library))
}

fn copy(ui: &Ui, cx: &mut Cx, canvas: &Canvas, pick: &Pick, clipboard: &mut Clipboard, rows: &[Row]) {
    match pick {
        Pick::Regions(ids) => {
            let copies = canvas.arrangement.copies(ids, canvas.library);
            let row = |it: &Placed| rows.iter().position(|row| row.track == it.track).unwrap_or(0);
            let first_ms = copies.iter().map(|it| it.region.at_ms).fold(f64::MAX, f64::min);
            let top = copies.iter().map(row).min().unwrap_or(0);
            let relative =
                |it: &Placed| (row(it) - top, Region { at_ms: it.region.at_ms - first_ms, ..it.region.clone() });
            *clipboard = Clipboard::Regions(copies.iter().map(relative).collect());
            let nodes = copies.iter().map(|it| plain::node_of(it.region.clone()).to_value());
            nodes.take(1).for_each(|node| clipboard::copy(ui, Node::TYPE, &node));
            let regions = Vec::from_iter(copies.into_iter().map(|it| it.region));
            clipboard::offer_text(ui, &regions);
            cx.act(Action::Say(format!("Copied {}.", words::count(regions.len(), "region"))));
        }
        Pick::Track(id) => {
            let Some(track) = canvas.arrangement.track(*id) else { return };
            clipboard::offer_text(ui, track);
            *clipboard = Clipboard::Track(track.clone());
            cx.act(Action::Say(format!("Copied the track {}.", canvas.title(*id))));
        }
        Pick::Nothing | Pick::Lane(_) => {}
    }
}

/// Regions go to the cursor, on the picked track and those below it, or else on new tracks.
fn paste(cx: &mut Cx, canvas: &Canvas, picked: &mut Picked, clipboard: &Clipboard) {
    match clipboard {
        Clipboard::Regions(regions) => {
            let first = picked.track().unwrap_or(canvas.arrangement.next_track(0));
            let place = |(down, region): &(usize, Region)| Placed {
                track: TrackId { index: first.index + down, ..first },
                region: Region { at_ms: canvas.cursor.at_ms.unwrap_or(0.0) + region.at_ms, ..region.clone() },
            };
            let placed = regions.iter().map(place).collect();
            picked.set(Pick::Regions(canvas.change(cx, "pasting regions", |it| it.put(placed, canvas.library))));
        }
        Clipboard::Track(track) => add_track(cx, canvas, picked, track),
        Clipboard::Empty => cx.act(Action::Say("Nothing has been copied.".into())),
    }
}

/// Beneath the picked one, or else the last.
fn add_track(cx: &mut Cx, canvas: &Canvas, picked: &mut Picked, track: &Track) {
    let place = picked.track().map_or(canvas.arrangement.next_track(0), |id| TrackId { index: id.index + 1, ..id });
    picked.set(Pick::Track(canvas.change(cx, "adding a track", |it| it.insert_track(place, track.clone()))));
    release_switches(cx, canvas);
}

fn delete(cx: &mut Cx, canvas: &Canvas, picked: &mut Picked) {
    let tracks = canvas.arrangement.tracks().count();
    let left = match picked.get() {
        Pick::Regions(ids) => canvas.change(cx, "deleting regions", |it| {
            it.delete(ids, canvas.library);
            it.tracks().count()
        }),
        Pick::Track(id) => canvas.change(cx, "deleting a track", |it| {
            it.remove_track(*id);
            it.tracks().count()
        }),
        Pick::Nothing | Pick::Lane(_) => return,
    };
    if left < tracks {
        release_switches(cx, canvas);
    }
    // Something stays picked, so that one more press of Delete does not reach the event itself.
    let track = picked.track().unwrap_or(TrackId { folder: 0, index: 0 });
    picked.set(Pick::Lane(if left < tracks {
        TrackId { index: track.index.saturating_sub(1), ..track }
    } else {
        track
    }));
}

/// At the pointer if that is over a region. Otherwise at the cursor: the picked regions, or those of the picked track, or all.
fn split(ui: &Ui, cx: &mut Cx, canvas: &Canvas, picked: &mut Picked, rows: &[Row]) {
    let arrangement = canvas.arrangement;
    let pointed = ui.ctx().pointer_hover_pos().filter(|at| at.x > canvas.scale.left() && ui.clip_rect().contains(*at));
    let under = pointed.and_then(|at| {
        let is_under = |id: &_| arrangement.span(*id, canvas.library).contains(&canvas.scale.ms(at.x));
        let id = arrangement.regions_of(row::under(rows, at.y)?).filter(is_under).last()?;
        Some((if picked.has(id) { picked.regions() } else { [id].into() }, canvas.place(at.x)))
    });
    let at_cursor = || match picked.get() {
        Pick::Regions(ids) => ids.clone(),
        Pick::Track(id) | Pick::Lane(id) => arrangement.regions_of(*id).collect(),
        Pick::Nothing => arrangement.regions().collect::<Regions>(),
    };
    let (ids, ms) = under.unwrap_or_else(|| (at_cursor(), canvas.cursor.at_ms.unwrap_or(0.0)));
    match canvas.change(cx, "splitting regions", |it| it.split(&ids, ms, canvas.library)) {
        halves if halves.is_empty() => {
            cx.act(Action::Say("Point at a region to split it, or put the cursor in one.".into()))
        }
        halves => picked.set(Pick::Regions(halves)),
    }
}
