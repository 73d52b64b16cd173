//! What became of one posted event: every gain on its way to the output, or the reason that it was silent.

use audiograph_schema::describe::Path;
use audiograph_schema::telemetry::{InstanceReport, Silence};
use audiograph_schema::{AssetKey, Attenuation, Bus, Event, Hdr, Kind, Limit, Name, Project};
use eframe::egui::{Label, RichText, Sense, Ui};

use crate::context::{Action, Cx};
use crate::model::{PathExt, Subject, words};
use crate::sound::{Track, silence_of};
use crate::theme;
use crate::widgets::controls::trailing;
use crate::widgets::icon::Icon;
use crate::widgets::number::{clock, decibels};
use crate::widgets::table::{Column, table};

/// By this long after a post, a report has shown what it did.
const REPORT_S: f64 = 0.05;

pub fn show(ui: &mut Ui, cx: &mut Cx, post: usize) {
    let trace = cx.sound.trace();
    let post = &trace.posts()[post];
    let live = cx
        .sound
        .monitor
        .frame
        .instances
        .iter()
        .find(|report| report.instance == post.instance && cx.sound.review.journal().is_none());
    let (report, silence) =
        (live.or(post.loudest.as_ref()), live.map_or(silence_of(post), |live| live.silence.as_ref()));
    ui.horizontal(|ui| {
        trailing(ui, |ui| {
            if Icon::Remove.button(ui, "Close the explanation").clicked() {
                cx.act(Action::Explain(None));
            }
            ui.weak(if live.is_some() { "now".into() } else { format!("at {}", clock(trace.seconds(post.frame))) })
                .on_hover_ui(|ui| drop(ui.label(post.to_string())));
            ui.with_layout(eframe::egui::Layout::left_to_right(eframe::egui::Align::Center), |ui| {
                link(
                    ui,
                    cx,
                    RichText::new(post.event.as_str()).color(theme::ACCENT),
                    Subject::asset(Kind::Event, post.event.clone()).path(),
                );
            });
        });
    });
    if let Some(why) = silence {
        let path = responsible(cx, &post.event, why, report);
        let text = RichText::new(format!("Silent because {why}")).color(theme::WARNING).underline();
        if ui.add(Label::new(text).wrap().sense(Sense::click())).on_hover_text("Go to what is responsible").clicked() {
            cx.act(Action::Reveal(path));
        }
    }
    windows(
        ui,
        cx,
        live.map(|live| &live.bus).or(post.loudest.as_ref().map(|it| &it.bus)),
        live.is_none().then(|| trace.seconds(post.frame)),
    );
    let Some(report) = report.filter(|report| !report.gains.is_empty()) else { return };
    if let Some(way) = &report.way {
        ui.add(Label::new(words::capitalised(&way.to_string())).wrap());
    }
    let own = ("the clip's own level", None, report.level_db - report.gain_db);
    // The reverb of an event plays on a bus that no asset has.
    let is_written = |key: &&AssetKey| !key.name.starts_with('@');
    let gains = report.gains.iter().map(|gain| (gain.stage.as_str(), gain.asset.as_ref().filter(is_written), gain.db));
    let rows: Vec<_> = [own]
        .into_iter()
        .filter(|_| report.gain_db > -119.0)
        .chain(gains)
        .chain([("at the output", None, report.level_db)])
        .collect();
    table(
        ui,
        "gains",
        &[Column::Text("Stage", 1.0), Column::Text("Set in", 1.0), Column::Figure("Gain", 76.0)],
        rows.len(),
        |index, row| {
            let (stage, asset, db) = rows[index];
            let colour = if index + 1 == rows.len() {
                theme::BRIGHT
            } else if db.abs() < 0.05 {
                theme::WEAK
            } else {
                theme::TEXT
            };
            row.text(&words::capitalised(stage), colour);
            row.text(asset.map_or("", |key| &key.name), theme::ACCENT);
            row.text(&decibels(db), colour);
            if let Some(key) = asset.filter(|_| row.response().clicked()) {
                cx.select(key.kind, key.name.clone());
            }
        },
    );
}

/// The HDR windows on the way from a bus to the output, as they are now, or as they were just after a time.
fn windows(ui: &mut Ui, cx: &mut Cx, bus: Option<&Name>, then_s: Option<f64>) {
    let trace = cx.sound.trace();
    for (name, bus) in bus.into_iter().flat_map(|bus| cx.document.assets().lineage(bus)) {
        let Some(hdr) = &bus.hdr else { continue };
        let top = Track::WindowTop(name.into());
        let top_db = trace
            .tracks
            .contains_key(&top)
            .then(|| trace.value_at(&top, then_s.map_or(trace.span.end, |it| it + REPORT_S)));
        let text = window_in_words(name, hdr, top_db.map_or(0.0, |db| db - hdr.threshold_db));
        link(ui, cx, RichText::new(text).color(theme::ACCENT), Subject::asset(Kind::Bus, name).path().field(Bus::HDR));
    }
}

/// `over_db` is how far the window's top is above its threshold.
pub fn window_in_words(bus: &str, hdr: &Hdr, over_db: f32) -> String {
    let top_db = hdr.threshold_db + over_db;
    let cut = if over_db > 0.05 { format!(", taking off {}", decibels(over_db)) } else { String::new() };
    format!("HDR window of {bus}: {} to {}{cut}", decibels(top_db - hdr.window_db), decibels(top_db))
}

fn link(ui: &mut Ui, cx: &mut Cx, text: RichText, path: Path) {
    if ui
        .add(Label::new(text).truncate().sense(Sense::click()))
        .on_hover_cursor(eframe::egui::CursorIcon::PointingHand)
        .clicked()
    {
        cx.act(Action::Reveal(path));
    }
}

/// The field that a designer would change for the sound to be heard.
fn responsible(cx: &Cx, event: &Name, why: &Silence, report: Option<&InstanceReport>) -> Path {
    let path = |kind, name: &Name| Subject::asset(kind, name.clone()).path();
    let own = path(Kind::Event, event);
    let weakest = report.and_then(|report| report.gains.iter().min_by(|a, b| a.db.total_cmp(&b.db))?.asset.as_ref());
    match why {
        Silence::Cooldown => own.field(Event::COOLDOWN_MS),
        Silence::Limit { of, .. } if of.kind == Kind::Group => path(of.kind, &of.name).field(Limit::MAX),
        Silence::Limit { of, .. } => path(of.kind, &of.name).field(Event::LIMIT),
        Silence::OverBudget { .. } => own.field(Event::PRIORITY),
        Silence::UnderWindow(bus) => path(Kind::Bus, bus).field(Bus::HDR).field(Hdr::WINDOW_DB),
        Silence::EffectsInUse => own.field(Event::LIMIT),
        Silence::InCrowd => own.field(Event::CROWD),
        Silence::NoSwitchCase(_) | Silence::Chance => own.field(Event::PLAY),
        Silence::BankNotLoaded(bank) => path(Kind::Bank, bank),
        Silence::Muted(bus) => {
            path(Kind::Bus, bus).field(if cx.document.bus(bus).mute { Bus::MUTE } else { Bus::VOLUME_DB })
        }
        Silence::PoolFull | Silence::Starved => Subject::Project.path().field(Project::STREAMS),
        Silence::OutOfRange => match report.and_then(|report| report.attenuation.as_ref()) {
            Some(attenuation) => path(Kind::Attenuation, attenuation).field(Attenuation::MAX_M),
            None => own.field(Event::ATTENUATION),
        },
        Silence::TooQuiet | Silence::NoWay => weakest.map_or(own, |key| path(key.kind, &key.name)),
        _ => own,
    }
}

/// Says, beside the Play button, why the last audition of `event` was not heard.
pub fn last_audition(ui: &mut Ui, cx: &mut Cx, event: &Name) {
    match cx.sound.last_audition(event) {
        Some(Err(refusal)) => {
            drop(ui.add(Label::new(RichText::new(words::capitalised(&refusal)).color(theme::WARNING)).truncate()))
        }
        Some(Ok(instance)) => {
            let live = cx.sound.monitor.frame.instances.iter().find(|report| report.instance == instance);
            let post = cx.sound.monitor.trace.find(instance).map(|post| &cx.sound.monitor.trace.posts()[post]);
            let why = live.map_or(post.and_then(silence_of), |live| live.silence.as_ref());
            if let Some(why) = why.filter(|why| **why != Silence::Waiting) {
                let path = responsible(cx, event, why, live.or(post.and_then(|post| post.loudest.as_ref())));
                link(ui, cx, RichText::new(format!("Not heard: {why}")).color(theme::WARNING).underline(), path);
            }
        }
        None => {}
    }
}
