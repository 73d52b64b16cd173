//! Draws a region: its title above its waveform, with its fades.

use std::ops::Range;

use audiograph_schema::{FadeShape, Name, Node, Region};
use eframe::egui::{Align2, Color32, CornerRadius, Mesh, Painter, Rect, StrokeKind, Ui, pos2, vec2};

use super::canvas::Canvas;
use super::inside;
use super::sounding::Voice;
use crate::arrangement::pieces::{Material, Piece, Pieces};
use crate::arrangement::{RegionId, titles};
use crate::context::Cx;
use crate::theme;
use crate::widgets::controls::fitted;
use crate::widgets::number::plain;
use crate::widgets::plot::fill_under;

pub const TITLE: f32 = 15.0;
/// A quiet file is drawn larger, by up to this much, so that its shape can be seen.
const MOST_MAGNIFIED: f32 = 8.0;

pub struct Look<'a> {
    pub rect: Rect,
    pub colour: Color32,
    pub is_picked: bool,
    /// Where the next region begins, which is as far as its title, and the passes of an endless one, are drawn.
    pub next_x: f32,
    pub voices: &'a [Voice],
}

pub fn paint(ui: &Ui, cx: &Cx, canvas: &Canvas, id: RegionId, look: &Look) {
    let (Some(region), painter) = (canvas.arrangement.region(id), ui.painter()) else { return };
    let (&Look { rect, colour, is_picked, .. }, span) = (look, canvas.arrangement.span(id, canvas.library));
    let is_endless = canvas.arrangement.is_endless(id, canvas.library);
    if !is_endless && !rect.intersects(ui.clip_rect()) {
        return;
    }
    let (bar, wave) = rect.split_top_bottom_at_y(rect.top() + TITLE);
    let preferred =
        Vec::from_iter(look.voices.iter().map(|it| it.file.clone()).chain(inside::inspected(cx, canvas, id)));
    let pieces = |window: Range<f64>| pieces(canvas, id, &region.play, &preferred, window);
    if is_endless && !canvas.arrangement.is_held(id, canvas.library) && look.next_x > rect.right() {
        let again = Rect::from_x_y_ranges(rect.right()..=look.next_x, wave.y_range());
        painter.rect_filled(again, 0, colour.gamma_multiply(0.05));
        let faint = colour.gamma_multiply(0.25);
        waveform(painter, canvas, &pieces(span.end..canvas.scale.ms(look.next_x)), again, faint, |_| 1.0);
    }
    painter.rect_filled(rect, theme::RADIUS, colour.gamma_multiply(if is_picked { 0.3 } else { 0.17 }));
    let fade_in = span.start..span.start + f64::from(region.fade_in_ms);
    let fade_out = span.end - f64::from(region.fade_out_ms.unwrap_or(0.0))..span.end;
    let rising = |ms: f64| gain(region.fade_in_shape, ms - fade_in.start, &fade_in);
    let falling = |ms: f64| gain(region.fade_out_shape, fade_out.end - ms, &fade_out);
    let own = pieces(span.clone());
    waveform(painter, canvas, &own, wave, colour, |ms| rising(ms) * falling(ms));
    fade(painter, canvas, wave, fade_in.start..fade_in.end.min(span.end), rising);
    fade(painter, canvas, wave, fade_out.start.max(span.start)..fade_out.end, falling);

    let top = CornerRadius { nw: 3, ne: 3, sw: 0, se: 0 };
    painter.rect_filled(bar, top, if is_picked { colour } else { colour.lerp_to_gamma(theme::WELL, 0.5) });
    let indent = if inside::can_open(canvas, id) { TITLE + 1.0 } else { 5.0 };
    let text = bar.intersect(ui.clip_rect());
    let text =
        Rect::from_min_max(text.min + vec2(indent, 0.0), pos2(text.right().min(look.next_x) - 3.0, bar.bottom()));
    if text.width() > 10.0 && text.top() == bar.top() {
        let ink = if is_picked { theme::WELL } else { theme::BRIGHT };
        fitted(painter, text, Align2::LEFT_CENTER, &title(canvas, region), theme::small(), ink);
    }
    let outline = if is_picked { theme::BRIGHT } else { colour.gamma_multiply(0.6) };
    painter.rect_stroke(rect, theme::RADIUS, theme::stroke(outline), StrokeKind::Inside);
    // The playhead runs on past a loop, so each voice shows where it is in its own file.
    for voice in look.voices.iter().filter(|_| is_endless || canvas.arrangement.folders.len() > 1) {
        let of_file = own.iter().filter(|piece| piece.material == Material::File(voice.file.clone()));
        let mut places = of_file.map(|it| (it.origin_ms + voice.ms / it.speed, &it.span_ms));
        if let Some((ms, _)) = places.find(|(ms, span)| span.contains(ms)) {
            painter.vline(canvas.scale.x(ms), wave.y_range(), theme::thick(theme::SIGNAL));
        }
    }
}

fn title(canvas: &Canvas, region: &Region) -> String {
    let amount = |range: audiograph_schema::Range, unit| match range {
        _ if range == Default::default() => None,
        _ if range.is_fixed() => Some(format!("{} {unit}", plain(range.min))),
        _ => Some(format!("{} to {} {unit}", plain(range.min), plain(range.max))),
    };
    let effects = region.effects.iter().map(crate::parts::effects::title);
    let parts = [
        Some(titles::node(&region.play, canvas.library)),
        amount(region.volume_db, "dB"),
        amount(region.pitch_st, "st"),
    ];
    parts.into_iter().flatten().chain(effects).collect::<Vec<_>>().join("  ·  ")
}

/// What can be seen of `node` within `window`, if the region played it.
pub fn pieces(canvas: &Canvas, id: RegionId, node: &Node, preferred: &[Name], window: Range<f64>) -> Vec<Piece> {
    let (arrangement, visible) = (canvas.arrangement, canvas.scale.visible());
    let Some(region) = arrangement.region(id) else { return Vec::new() };
    let window = window.start.max(visible.start)..window.end.min(visible.end);
    let start_ms = arrangement.span(id, canvas.library).start;
    Pieces::new(canvas.library, preferred).of(node, region, start_ms, arrangement.speed(id.track), window)
}

fn gain(shape: FadeShape, in_ms: f64, fade: &Range<f64>) -> f32 {
    if fade.is_empty() { 1.0 } else { shape.gain((in_ms / (fade.end - fade.start)).clamp(0.0, 1.0) as f32) }
}

pub fn waveform(
    painter: &Painter,
    canvas: &Canvas,
    pieces: &[Piece],
    rect: Rect,
    colour: Color32,
    gain: impl Fn(f64) -> f32,
) {
    let (mut mesh, middle, reach) = (Mesh::default(), rect.center().y, rect.height() / 2.0 - 2.0);
    for piece in pieces {
        let outline = if let Material::File(file) = &piece.material { canvas.library.waveform(file) } else { None };
        let size = outline.as_ref().map_or(1.0, |it| (1.0 / it.peak()).clamp(1.0, MOST_MAGNIFIED)) * reach;
        let [left, right] = [piece.span_ms.start, piece.span_ms.end].map(|ms| canvas.scale.x(ms).round() as i32);
        for x in (left..right).map(|x| x as f32) {
            let [from, to] = [x, x + 1.0].map(|x| canvas.scale.ms(x));
            let (low, high) = match (&outline, &piece.material) {
                (Some(outline), _) => {
                    outline.extremes((from - piece.origin_ms) * piece.speed..(to - piece.origin_ms) * piece.speed)
                }
                (None, Material::File(_)) => (0.0, 0.0),
                (None, Material::Tone) => (-0.7, 0.7),
                (None, Material::Noise) => {
                    let column = x - canvas.scale.x(piece.origin_ms).round();
                    (-0.4 - 0.5 * jitter(column), 0.4 + 0.5 * jitter(column + 0.5))
                }
            };
            let [top, bottom] = [high, low].map(|sample| middle - sample * gain(from) * size);
            mesh.add_colored_rect(Rect::from_min_max(pos2(x, top - 0.5), pos2(x + 1.0, bottom + 0.5)), colour);
        }
    }
    painter.add(mesh);
}

/// A share that looks random, and is the same on every frame.
fn jitter(seed: f32) -> f32 {
    ((seed * 12.9898).sin() * 43_758.547).rem_euclid(1.0)
}

/// Draws a fade's curve, and shades what it takes away.
fn fade(painter: &Painter, canvas: &Canvas, wave: Rect, span: Range<f64>, gain: impl Fn(f64) -> f32) {
    if span.is_empty() {
        return;
    }
    let times = (0..=32).map(|step| span.start + (span.end - span.start) * f64::from(step) / 32.0);
    let points: Vec<_> = times.map(|ms| pos2(canvas.scale.x(ms), wave.bottom() - gain(ms) * wave.height())).collect();
    fill_under(painter, &points, wave.top(), theme::WELL.gamma_multiply(0.3));
    painter.line(points, theme::stroke(theme::TEXT));
}
