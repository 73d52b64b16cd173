//! An audio file's waveform, with its trims, fades, loop and markers to drag. Changes become an import rule for that file.

mod pictures;

use std::collections::BTreeMap;
use std::ops::Range;

use audiograph_compiler::media::rule_for;
use audiograph_schema::{ImportRule, Kind, Name, SourceTime};
use eframe::egui::{Align2, Popup, PopupCloseBehavior, Rect, Response, RichText, Ui, pos2, vec2};

use super::Panel;
use crate::command::Command;
use crate::context::Cx;
use crate::figures::effect;
use crate::model::Subject;
use crate::parts::audition;
use crate::parts::rules::change_rule;
use crate::sound::Cue;
use crate::theme;
use crate::widgets::controls::{caption, committed_text, empty_state, latch, trailing};
use crate::widgets::lanes::Lanes;
use crate::widgets::waveform::Waveform;

#[derive(Default)]
pub struct Audio;

impl Panel for Audio {
    fn show(&mut self, ui: &mut Ui, cx: &mut Cx) {
        let impulse = cx
            .selection
            .keys()
            .last()
            .filter(|key| key.kind == Kind::Impulse)
            .and_then(|key| cx.assets().impulses.get_key_value(&key.name));
        if let Some((name, impulse)) = impulse {
            crate::parts::chooser(ui, cx, Kind::Impulse, name);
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
            crate::parts::chooser(ui, cx, Kind::Clip, &file);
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
            waveform.iter().for_each(|waveform| {
                trailing(ui, |ui| {
                    loop_button(ui, cx, &file, waveform);
                    pictures::switch(ui);
                })
            });
        });
        match (waveform, cx.built.waveform_error(&file)) {
            (Some(waveform), _) => editor(ui, cx, &file, &waveform),
            (_, Some(error)) => drop(empty_state(ui, "This file cannot be read", &error, None)),
            _ => drop(empty_state(ui, "Reading the file…", "", None)),
        }
    }

    fn home_of(&self) -> &'static [Kind] {
        &[Kind::Clip, Kind::Impulse]
    }
}

fn channels(ui: &mut Ui, file: &str, waveform: &Waveform) -> Lanes {
    let (count, rate) = (waveform.channels(), f64::from(waveform.sample_rate));
    let height = ((ui.available_height() - 22.0) / count as f32).clamp(8.0, 320.0);
    let lanes =
        ui.push_id(file, |ui| Lanes::zoomable(ui, "Waveform", count, height, 0.0..waveform.seconds(), "s")).inner;
    let span = lanes.x.min..lanes.x.max;
    for channel in 0..count {
        waveform.paint(
            &lanes.painter,
            lanes.span(channel, span.clone()),
            Some(channel),
            span.start * rate..span.end * rate,
            theme::ACCENT.gamma_multiply(0.8),
        );
        pictures::decibel_scale(&lanes, channel);
    }
    lanes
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
            "Click to play from there. Drag the grey handles to trim, and the yellow ones to fade. Double-click for a marker. Ctrl+scroll zooms.",
        )
        .small()
        .weak(),
    );
    let rate = f64::from(waveform.sample_rate);
    let lanes = if pictures::shows_spectrogram(ui) {
        pictures::spectrogram(ui, cx, file, waveform)
    } else {
        channels(ui, file, waveform)
    };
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
    let kept = first.unwrap_or(0)..last.unwrap_or(waveform.frames() as u64);
    let middle = lanes.rect.center().y;
    if let Some(frame) = flag("Trim start", kept.start, middle, theme::TEXT).1.filter(|&frame| frame < kept.end) {
        change_rule(cx, file, |rule| rule.start = Some(SourceTime::Frame(frame)));
    }
    if let Some(frame) = flag("Trim end", kept.end, middle, theme::TEXT).1.filter(|&frame| frame > kept.start) {
        change_rule(cx, file, |rule| rule.end = Some(SourceTime::Frame(frame)));
    }
    let (from_s, to_s) = (kept.start as f64 / rate, kept.end as f64 / rate);
    if let Some(ms) = pictures::fade(ui, &lanes, "Fade in handle", [from_s, to_s], rule.fade_in_ms) {
        change_rule(cx, file, |rule| rule.fade_in_ms = Some(ms));
    }
    if let Some(ms) = pictures::fade(ui, &lanes, "Fade out handle", [to_s, from_s], rule.fade_out_ms) {
        change_rule(cx, file, |rule| rule.fade_out_ms = Some(ms));
    }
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
