//! An effect's picture: a filter's response, a compressor's curve, or a room's decay.

use std::sync::Arc;

use audiograph_dsp::convolution::{Decay, Response};
use audiograph_runtime::tools::{compressor_output_db, response_db};
use audiograph_schema::describe::{Describe, Path, Step};
use audiograph_schema::{
    AssetKey, Assets, Band, BandKind, Compressor, Effect, Equaliser, Filter, Kind, MASTER, MediaHash, Name, PresetUse,
};
use eframe::egui::{Align2, Id, Ui, Vec2, vec2};

use crate::context::{Action, Cx};
use crate::job::{Job, Wake};
use crate::model::{Edit, Part, PathExt, Subject, typed};
use crate::theme;
use crate::widgets::number::round_to;
use crate::widgets::plot::{Axis, Plot, fill_under};

/// How far below full scale a live spectrum is drawn.
const SPECTRUM_DB: f32 = 96.0;

pub fn show(ui: &mut Ui, cx: &mut Cx, path: &Path, part: Part<'_>, size: Vec2) {
    let Some(effect) = typed::<Effect>(part.value) else { return };
    let (expanded, first) = (effect.expanded(cx.assets()), cx.actions.len());
    match &*expanded {
        Effect::Compressor(settings) => compressor(ui, cx, path, settings, size),
        Effect::Convolution(room) => decay(ui, cx, &room.impulse.name, size),
        Effect::Eq(_) => response(ui, cx, path, &expanded, size),
        _ if expanded.bands().next().is_some() => response(ui, cx, path, &expanded, size),
        _ => {}
    }
    for action in cx.actions[first..].iter_mut().filter(|_| matches!(effect, Effect::Preset(_))) {
        if let Action::Edit(edits) = action {
            *action = overrides(path, &expanded, edits)
                .map_or(Action::Say("Bands are added and removed in the preset itself.".into()), Action::Edit);
        }
    }
}

/// Edits of the effect that a preset's use stands for, as settings of that use. `None` if they add or remove any.
fn overrides(path: &Path, expanded: &Effect, edits: &[Edit]) -> Option<Vec<Edit>> {
    let mut changed = expanded.to_value();
    edits.iter().try_for_each(|edit| edit.apply(&mut changed, path.0.len()))?;
    let (old, new) = (expanded.settings(), typed::<Effect>(&changed)?.settings());
    let moved = old.iter().zip(&new).filter(|(old, new)| old.value != new.value);
    let edits =
        moved.map(|(_, new)| Edit::number(path.field(PresetUse::SETTINGS).key(new.name.clone()), new.value.into()));
    (old.len() == new.len()).then(|| edits.collect())
}

fn response(ui: &mut Ui, cx: &mut Cx, path: &Path, effect: &Effect, size: Vec2) {
    let rate = cx.assets().project.as_ref().map_or(48_000, |project| project.sample_rate);
    let plot = Plot::show(ui, "Frequency response", size, Axis::HEARING, Axis::linear(-24.0, 24.0, "dB"));
    spectrum(ui, cx, &plot, path);
    plot.function(|hz| response_db(effect, hz as f32, rate).into(), theme::ACCENT, Some(0.0));
    let is_equaliser = matches!(effect, Effect::Eq(_));
    for (index, band) in effect.bands().enumerate() {
        let place = if is_equaliser { path.field(Equaliser::BANDS).index(index) } else { path.clone() };
        let is_pass = matches!(band.kind, BandKind::LowPass | BandKind::HighPass);
        let has_gain = matches!(band.kind, BandKind::Peak | BandKind::LowShelf | BandKind::HighShelf);
        let height = if is_pass {
            20.0 * band.q.log10()
        } else if has_gain {
            band.gain_db
        } else {
            0.0
        };
        let (handle, moved) = plot.handle(ui, &format!("Band {}", index + 1), band.frequency_hz.into(), height.into());
        if let Some((hz, db)) = moved {
            let mut edits = vec![Edit::number(
                place.field(if is_pass && !is_equaliser { Filter::CUTOFF_HZ } else { Band::FREQUENCY_HZ }),
                hz,
            )];
            edits.extend(has_gain.then(|| Edit::number(place.field(Band::GAIN_DB), db)));
            cx.act(Action::Edit(edits));
        }
        let wheel = if handle.hovered() { ui.input_mut(|i| std::mem::take(&mut i.smooth_scroll_delta.y)) } else { 0.0 };
        if wheel != 0.0 {
            cx.edit(Edit::number(
                place.field(Band::Q),
                round_to(f64::from(band.q * (wheel / 200.0).exp()), 0.01).clamp(0.1, 20.0),
            ));
        }
        if handle.secondary_clicked() && is_equaliser {
            cx.edit(Edit::Remove(place));
        }
    }
    if let Some(at) = plot.response.interact_pointer_pos().filter(|_| is_equaliser && plot.response.double_clicked()) {
        let (hz, db) = plot.pointed(at);
        let band = Band { frequency_hz: hz as f32, gain_db: db as f32, ..Band::default() };
        cx.edit(Edit::Insert(path.field(Equaliser::BANDS).index(effect.bands().count()), band.to_value()));
    }
    let advice = if is_equaliser {
        "Double-click to add a band. Scroll on one for its Q."
    } else {
        "Drag the point. Scroll on it for its Q."
    };
    ui.label(eframe::egui::RichText::new(advice).small().color(theme::FAINT));
}

/// What the effect's bus now gives out, with [`SPECTRUM_DB`] over the plot's height.
fn spectrum(ui: &Ui, cx: &Cx, plot: &Plot, path: &Path) {
    let bus = match Subject::of(path) {
        Some((Subject::Asset(key), _)) if key.kind == Kind::Bus => Some(key.name),
        Some((Subject::Asset(key), _)) if key.kind == Kind::Event => {
            cx.event(&key.name).and_then(|event| Some(event.bus.as_ref()?.name.clone()))
        }
        _ => None,
    };
    let bus = bus.unwrap_or(MASTER.into());
    let levels = cx.sound.spectrum(&bus);
    let strongest = levels.iter().filter(|(_, db)| *db > -SPECTRUM_DB).max_by(|a, b| a.1.total_cmp(&b.1));
    let Some((peak_hz, _)) = strongest else { return };
    let place = |&(hz, db): &(f32, f32)| plot.inside(hz.into(), plot.y.value(1.0 + db / SPECTRUM_DB));
    let points: Vec<_> = levels.iter().map(place).collect();
    fill_under(&plot.painter, &points, plot.rect.bottom(), theme::wash(theme::SIGNAL));
    plot.painter.line(points, theme::stroke(theme::SIGNAL.gamma_multiply(0.5)));
    let (corner, text) = (plot.rect.right_top() + vec2(-6.0, 4.0), format!("{bus} now, -{SPECTRUM_DB} to 0 dB"));
    let label = plot.painter.text(corner, Align2::RIGHT_TOP, text, theme::small(), theme::SIGNAL);
    ui.interact(label, plot.response.id.with("spectrum"), eframe::egui::Sense::hover())
        .accessible_name(format!("Spectrum of {bus}, strongest at {peak_hz:.0} Hz"));
}

fn compressor(ui: &mut Ui, cx: &mut Cx, path: &Path, settings: &Compressor, size: Vec2) {
    let axis = Axis::linear(-60.0, 0.0, "dB").including([settings.threshold_db.into()]);
    let plot = Plot::show(ui, "Output against input", size, axis, axis);
    let output = |db: f64| f64::from(compressor_output_db(settings, db as f32));
    plot.painter.line_segment([plot.rect.left_bottom(), plot.rect.right_top()], theme::stroke(theme::LINE));
    plot.function(output, theme::ACCENT, Some(axis.min));
    let (threshold, makeup) = (f64::from(settings.threshold_db), f64::from(settings.makeup_db));
    if let (_, Some((db, _))) = plot.handle(ui, "Threshold handle", threshold, output(threshold)) {
        cx.edit(Edit::number(path.field(Compressor::THRESHOLD_DB), db));
    }
    if let (_, Some((_, db))) = plot.handle(ui, "Ratio handle", 0.0, output(0.0)) {
        let ratio = -threshold / (db - makeup - threshold).max(1e-3);
        cx.edit(Edit::number(path.field(Compressor::RATIO), round_to(ratio, 0.1).clamp(1.0, 100.0)));
    }
    let [Step::Field(Assets::BUSES), Step::Key(bus), _, Step::Index(index)] = &path.0[..] else { return };
    let cut = f64::from(
        cx.sound.monitor.bus(bus).and_then(|report| report.reductions_db.get(*index).copied()).unwrap_or(0.0),
    );
    let bar = eframe::egui::Rect::from_two_pos(plot.rect.left_top(), plot.inside(axis.min, cut) + vec2(6.0, 0.0));
    plot.painter.rect_filled(bar, 1, theme::WARNING);
    plot.painter.text(
        plot.rect.left_top() + vec2(10.0, 3.0),
        Align2::LEFT_TOP,
        format!("reduction {:.1} dB", cut.abs()),
        theme::small(),
        theme::WARNING,
    );
    // The input that the curve takes this much from.
    if let Some(input) =
        (0..=160).map(|step| f64::from(step) / 2.0 - 80.0).find(|&db| cut < -0.1 && output(db) - makeup - db <= cut)
    {
        plot.live_dot(input, output(input), "");
    }
}

/// The measuring of one baked response.
struct Measured {
    hash: MediaHash,
    job: Option<Job<Decay>>,
    decay: Option<Decay>,
}

/// How the baked impulse dies away.
pub fn decay(ui: &mut Ui, cx: &Cx, impulse: &Name, size: Vec2) {
    let Some(&hash) = cx.built.content.bakes.get(&AssetKey::new(Kind::Impulse, impulse.clone())) else { return };
    let slot = ui.data_mut(|d| {
        d.get_temp_mut_or_default::<Arc<std::sync::Mutex<Option<Measured>>>>(Id::unique(("decay", impulse))).clone()
    });
    let Ok(mut slot) = slot.lock() else { return };
    if slot.as_ref().is_none_or(|measured| measured.hash != hash) {
        let (blobs, ctx) = (cx.built.blobs.clone(), ui.ctx().clone());
        let job = Job::start(&(Arc::new(move || ctx.request_repaint()) as Wake), "", move |_| {
            let response = Response::load(blobs.read(hash).map_err(|error| error.to_string())?.into())
                .map_err(|error| error.to_string())?;
            Ok(Decay::of(&response.samples(0), response.sample_rate()))
        });
        *slot = Some(Measured { hash, job: Some(job), decay: slot.take().and_then(|old| old.decay) });
    }
    let Some(measured) = slot.as_mut() else { return };
    measured.decay = Job::finish(&mut measured.job).and_then(Result::ok).or(measured.decay.take());
    let length_s = measured.decay.as_ref().map_or(1.0, |decay| decay.curve_db.len() as f32 * decay.step_s);
    let plot = Plot::show(ui, "Decay", size, Axis::linear(0.0, length_s.into(), "s"), Axis::linear(-72.0, 0.0, "dB"));
    if let Some(decay) = &measured.decay {
        plot.function(
            |at| decay.curve_db.get((at as f32 / decay.step_s) as usize).map_or(-120.0, |&db| db.into()),
            theme::ACCENT,
            Some(-72.0),
        );
        let text = decay.rt60_s.map_or("too short for an RT60".into(), |seconds| format!("RT60 {seconds:.2} s"));
        let label = plot.painter.text(
            plot.rect.right_top() + vec2(-6.0, 4.0),
            Align2::RIGHT_TOP,
            &text,
            theme::body(),
            theme::TEXT,
        );
        ui.interact(label, plot.response.id.with("rt60"), eframe::egui::Sense::hover()).accessible_name(text);
    }
}
