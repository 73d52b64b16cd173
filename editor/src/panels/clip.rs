//! An audio file's waveform, with its loop and markers to drag. Changes become an import rule for that file.

use std::collections::BTreeMap;
use std::ops::Range;

use audiograph_compiler::media::rule_for;
use audiograph_compiler::pack::Bytes;
use audiograph_schema::describe::Describe;
use audiograph_schema::{ImportRule, Kind, Name, SourceTime};
use eframe::egui::{Align2, Grid, Popup, PopupCloseBehavior, Rect, Response, RichText, Ui, pos2, vec2};

use super::audition;
use crate::app::Command;
use crate::context::{Action, Cx};
use crate::figures::effect;
use crate::model::{Edit, PathExt, Subject};
use crate::sound::Cue;
use crate::theme;
use crate::widgets::controls::{caption, committed_text, empty_state, latch, trailing};
use crate::widgets::lanes::Lanes;
use crate::widgets::waveform::Waveform;

pub fn show(ui: &mut Ui, cx: &mut Cx) {
    let impulse = cx
        .selection
        .keys()
        .last()
        .filter(|key| key.kind == Kind::Impulse)
        .and_then(|key| cx.assets().impulses.get_key_value(&key.name));
    if let Some((name, impulse)) = impulse {
        super::chooser(ui, cx, Kind::Impulse, name);
        caption(ui, "Energy left, after baking");
        effect::decay(ui, cx, name, ui.available_size() * vec2(1.0, 0.58));
        caption(ui, "The recording");
        if let Some(waveform) = cx.built.waveform(&impulse.file.as_str().into()) {
            channels(ui, &impulse.file, &waveform);
        }
        return;
    }
    let Some(file) = cx.current(Kind::Clip) else {
        if empty_state(ui, "No audio yet", "Drop files or folders on this window.", Some("Import audio")) {
            cx.command(Command::Import);
        }
        return;
    };
    let waveform = cx.built.waveform(&file);
    ui.horizontal(|ui| {
        audition::transport(ui, cx, Subject::asset(Kind::Clip, file.clone()));
        super::chooser(ui, cx, Kind::Clip, &file);
        let source = cx.sound.desk.hears_source;
        if latch(
            ui,
            74.0,
            if source { "Source" } else { "Encoded" },
            "Hear the source file (E)",
            source,
            theme::WARNING,
        )
        .clicked()
        {
            cx.cue(Cue::HearSource(!source));
        }
        waveform.iter().for_each(|waveform| trailing(ui, |ui| loop_button(ui, cx, &file, waveform)));
    });
    match (waveform, cx.built.waveform_error(&file)) {
        (Some(waveform), _) => editor(ui, cx, &file, &waveform),
        (_, Some(error)) => drop(empty_state(ui, "This file cannot be read", &error, None)),
        _ => drop(empty_state(ui, "Reading the file…", "", None)),
    }
}

fn length_s(waveform: &Waveform) -> f64 {
    waveform.frames() as f64 / f64::from(waveform.sample_rate)
}

fn channels(ui: &mut Ui, file: &str, waveform: &Waveform) -> Lanes {
    let (count, rate) = (waveform.channels(), f64::from(waveform.sample_rate));
    let height = ((ui.available_height() - 22.0) / count as f32).clamp(8.0, 320.0);
    let lanes =
        ui.push_id(file, |ui| Lanes::zoomable(ui, "Waveform", count, height, 0.0..length_s(waveform), "s")).inner;
    let span = lanes.x.min..lanes.x.max;
    for channel in 0..count {
        waveform.paint(
            &lanes.painter,
            lanes.span(channel, span.clone()),
            Some(channel),
            span.start * rate..span.end * rate,
            theme::ACCENT.gamma_multiply(0.8),
        );
    }
    lanes
}

/// The place of the rule that is for this file alone, and whether it exists.
fn own_rule(cx: &Cx, file: &str) -> (usize, bool) {
    let found = cx.assets().imports.iter().rposition(|rule| rule.files == file);
    (found.unwrap_or(cx.assets().imports.len()), found.is_some())
}

fn change_rule(cx: &mut Cx, file: &str, change: impl FnOnce(&mut ImportRule)) {
    let (index, exists) = own_rule(cx, file);
    let mut rule = cx.assets().imports.get(index).cloned().unwrap_or_else(|| ImportRule::new(file));
    change(&mut rule);
    let path = Subject::Imports.path().index(index);
    cx.edit(if exists { Edit::Set(path, rule.to_value()) } else { Edit::Insert(path, rule.to_value()) });
}

fn frame_of(time: SourceTime, waveform: &Waveform) -> u64 {
    match time {
        SourceTime::Frame(frame) => frame,
        SourceTime::Seconds(seconds) => (seconds * f64::from(waveform.sample_rate)).round() as u64,
    }
}

fn loop_of(rule: &ImportRule, waveform: &Waveform) -> Option<Range<u64>> {
    let own = waveform.looped.clone().filter(|_| rule.ignore_loop != Some(true));
    let [start, end] = [rule.loop_start, rule.loop_end].map(|time| time.map(|time| frame_of(time, waveform)));
    let usual = own.clone().unwrap_or(0..waveform.frames() as u64);
    (own.is_some() || start.or(end).is_some()).then(|| start.unwrap_or(usual.start)..end.unwrap_or(usual.end))
}

fn loop_button(ui: &mut Ui, cx: &mut Cx, file: &Name, waveform: &Waveform) {
    let is_looped = loop_of(&rule_for(file, &cx.assets().imports), waveform).is_some();
    if ui.button(if is_looped { "Remove loop" } else { "Add loop" }).clicked() {
        change_rule(cx, file, |rule| {
            rule.ignore_loop = (is_looped && waveform.looped.is_some()).then_some(true);
            let whole = [0, waveform.frames() as u64]
                .map(|frame| (!is_looped && waveform.looped.is_none()).then_some(SourceTime::Frame(frame)));
            [rule.loop_start, rule.loop_end] = whole;
        });
    }
}

fn editor(ui: &mut Ui, cx: &mut Cx, file: &Name, waveform: &Waveform) {
    ui.label(
        RichText::new(
            "Click to play from there. Double-click to add a marker, and right-click one to name it. Ctrl+scroll zooms, and Shift+scroll moves.",
        )
        .small()
        .weak(),
    );
    let (rate, lanes) = (f64::from(waveform.sample_rate), channels(ui, file, waveform));
    let rule = rule_for(file, &cx.assets().imports);
    let (x_of, frame_at) = (|frame: u64| lanes.at(frame as f64 / rate), |seconds: f64| (seconds * rate).round() as u64);
    let [first, last] = [rule.start, rule.end].map(|time| time.map(|time| frame_of(time, waveform)));
    for cut in
        [first.map(|frame| lanes.rect.with_max_x(x_of(frame))), last.map(|frame| lanes.rect.with_min_x(x_of(frame)))]
            .into_iter()
            .flatten()
    {
        lanes.painter.rect_filled(cut, 0, theme::WELL.gamma_multiply(0.75));
    }
    let flag = |name: &str, frame: u64, y: f32, colour| {
        lanes.painter.vline(x_of(frame), lanes.rect.y_range(), theme::stroke(colour));
        let rect = Rect::from_center_size(pos2(x_of(frame), y), vec2(14.0, 18.0));
        let is_in_view = lanes.rect.expand(1.0).contains(rect.center());
        let (response, moved) = is_in_view.then(|| lanes.handle(ui, name, rect, frame as f64 / rate, colour)).unzip();
        (response, moved.flatten().map(frame_at))
    };
    if let Some(looped) = loop_of(&rule, waveform) {
        lanes.painter.rect_filled(
            Rect::from_x_y_ranges(x_of(looped.start)..=x_of(looped.end), lanes.rect.y_range()),
            0,
            theme::SIGNAL.gamma_multiply(0.07),
        );
        if let Some(frame) = flag("Loop start", looped.start, lanes.rect.bottom() - 10.0, theme::SIGNAL)
            .1
            .filter(|&frame| frame < looped.end)
        {
            change_rule(cx, file, |rule| rule.loop_start = Some(SourceTime::Frame(frame)));
        }
        if let Some(frame) = flag("Loop end", looped.end, lanes.rect.bottom() - 10.0, theme::SIGNAL)
            .1
            .filter(|&frame| frame > looped.start)
        {
            change_rule(cx, file, |rule| rule.loop_end = Some(SourceTime::Frame(frame)));
        }
    }
    let own =
        || waveform.markers.iter().map(|(name, frame)| (name.as_str().into(), SourceTime::Frame(*frame))).collect();
    let markers: BTreeMap<Name, SourceTime> = rule.markers.clone().unwrap_or_else(own);
    let mut moved = None;
    for (name, &time) in &markers {
        let frame = frame_of(time, waveform);
        lanes.painter.text(
            pos2(x_of(frame) + 9.0, lanes.rect.top() + 10.0),
            Align2::LEFT_CENTER,
            name,
            theme::small(),
            theme::WARNING,
        );
        let (response, to) = flag(&format!("Marker {name}"), frame, lanes.rect.top() + 10.0, theme::WARNING);
        moved = to.map(|frame| (name.clone(), frame)).or(moved);
        response.into_iter().for_each(|response| marker_menu(cx, &response, file, &markers, name));
    }
    match lanes.response.interact_pointer_pos().map(|at| lanes.time(at.x).max(0.0)) {
        Some(at) if lanes.response.double_clicked() => {
            moved = (1..)
                .map(|number| Name::from(format!("marker {number}")))
                .find(|name| !markers.contains_key(name))
                .map(|name| (name, frame_at(at)));
            cx.cue(Cue::Stop);
        }
        Some(at) if lanes.response.clicked() => {
            cx.cue(Cue::PlayFile(file.clone(), (at - first.unwrap_or(0) as f64 / rate).max(0.0)))
        }
        _ => {}
    }
    if let Some((name, frame)) = moved {
        change_rule(cx, file, |rule| _ = rule.markers.insert(markers).insert(name, SourceTime::Frame(frame)));
    }
    let own_rate = cx.built.content.clips.get(file).map_or(rate, |clip| clip.sample_rate.into());
    let voices =
        cx.sound.monitor.frame.instances.iter().flat_map(|instance| &instance.clips).filter(|clip| clip.clip == *file);
    let alone = cx.sound.file_position().filter(|(playing, _)| *playing == file).map(|(_, seconds)| seconds);
    for seconds in voices.map(|clip| clip.frame as f64 / own_rate).chain(alone) {
        lanes.painter.vline(
            lanes.at(seconds + first.unwrap_or(0) as f64 / rate),
            lanes.rect.y_range(),
            theme::thick(theme::BRIGHT),
        );
    }
}

fn marker_menu(cx: &mut Cx, flag: &Response, file: &Name, markers: &BTreeMap<Name, SourceTime>, name: &Name) {
    Popup::context_menu(flag).close_behavior(PopupCloseBehavior::CloseOnClickOutside).show(|ui| {
        let typed = committed_text(ui, "Marker's name", name, "", 140.0).map(|typed| Name::from(typed.trim()));
        let new = typed.filter(|new| !new.is_empty() && !markers.contains_key(new));
        if ui.button("Remove").clicked() || new.is_some() {
            let mut markers = markers.clone();
            let time = markers.remove(name);
            markers.extend(new.zip(time));
            change_rule(cx, file, |rule| rule.markers = Some(markers));
            ui.close();
        }
    });
}

/// Whether a line has this recording. Looking through every line is too slow to do on each frame.
fn is_spoken(ui: &Ui, cx: &Cx, file: &Name) -> bool {
    let (id, asked) = (ui.make_persistent_id("is spoken"), (file.clone(), cx.document.revision()));
    let known = ui.data(|d| d.get_temp::<((Name, u64), bool)>(id)).filter(|(old, _)| *old == asked);
    let find = || !cx.document.script().recordings(std::slice::from_ref(file)).is_empty();
    let answer = known.map_or_else(find, |(_, answer)| answer);
    ui.data_mut(|d| d.insert_temp(id, (asked, answer)));
    answer
}

/// What the inspector shows for an audio file.
pub fn facts(ui: &mut Ui, cx: &mut Cx, file: &Name) {
    let (waveform, clip) = (cx.built.waveform(file), cx.built.content.clips.get(file));
    let mut banks = cx.built.packing.iter().flat_map(|packing| &packing.banks);
    let part = clip
        .and_then(|clip| banks.find_map(|bank| Some((bank, bank.parts.iter().find(|part| part.hash == clip.media)?))));
    let mut facts = Vec::new();
    if let Some(waveform) = waveform {
        facts.push(("Length", format!("{:.3} s", length_s(&waveform))));
        facts.push(("Source", format!("{} Hz, {} ch", waveform.sample_rate, waveform.channels())));
    }
    match (clip, part) {
        (Some(clip), Some((bank, part))) => facts.extend([
            ("Encoded", format!("{} Hz, {} ch, {}", clip.sample_rate, clip.channels, part.format())),
            ("Bank", bank.name().to_string()),
            ("On disk", Bytes(part.size).to_string()),
            ("In memory", Bytes(part.memory).to_string()),
        ]),
        (None, _) if is_spoken(ui, cx, file) => {
            facts.push(("Bank", "With its locale's lines".into()));
        }
        (None, _) => facts.push(("Bank", "None: nothing built plays it".into())),
        _ => {}
    }
    Grid::new("facts").spacing([16.0, 4.0]).show(ui, |ui| {
        for (name, fact) in facts {
            ui.weak(name);
            ui.label(fact);
            ui.end_row();
        }
    });
    ui.add_space(theme::GAP);
    ui.horizontal_wrapped(|ui| {
        let (index, exists) = own_rule(cx, file);
        if ui
            .button(if exists { "Its import rule" } else { "Add an import rule" })
            .on_hover_text("Codec, trimming, level, loop and markers")
            .clicked()
        {
            change_rule(cx, file, |_| {});
            cx.act(Action::Inspect(Subject::Imports.path().index(index).field("files")));
        }
        if ui.button("Make an event").clicked() {
            cx.act(Action::EventsFrom(
                cx.selection.keys().filter(|key| key.kind == Kind::Clip).map(|key| key.name.clone()).collect(),
            ));
        }
        for command in [Command::FindUses, Command::Rename, Command::Delete] {
            if ui.button(command.title()).on_hover_text(command.shortcut_text(ui)).clicked() {
                cx.command(command);
            }
        }
    });
}
