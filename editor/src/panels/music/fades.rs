//! The selected transition on a timeline: the old music fading out above, and the new fading in beneath.

use audiograph_schema::describe::Path;
use audiograph_schema::{ANY_LABEL, Music, Name, Transition};
use eframe::egui::{Align2, Rect, Shape, Stroke, Ui, vec2};

use super::piece::Piece;
use crate::context::Cx;
use crate::model::{Edit, PathExt};
use crate::theme;
use crate::widgets::controls::caption;
use crate::widgets::lanes::Lanes;
use crate::widgets::number::round_to;

const HEIGHT: f32 = 40.0;
/// A dragged fade that ends this near a beat, in points, ends on it.
const SNAP: f32 = 4.0;

pub fn show(ui: &mut Ui, cx: &mut Cx, piece: &Piece) {
    let list = piece.path.field(Music::TRANSITIONS);
    let is_selected =
        |index: &usize| cx.selection.focus.as_ref().is_some_and(|focus| focus.is_within(&list.index(*index)));
    let Some(index) = (0..piece.music.transitions.len()).find(is_selected) else {
        return drop(ui.weak("Click a transition to set when it leaves, and to drag its fades."));
    };
    let (rule, path) = (&piece.music.transitions[index], list.index(index));
    let title = |label: &Name| if label.as_str() == ANY_LABEL { "any section".to_owned() } else { label.to_string() };
    let (out_s, in_s) = (rule.fade_out_ms.map(|ms| f64::from(ms) / 1000.0), f64::from(rule.fade_in_ms) / 1000.0);
    let beat_s = 60.0 / piece.music.bpm.max(1.0);
    let end_s = (2.0 * beat_s * f64::from(piece.music.beats_per_bar)).max(1.5 * in_s.max(out_s.unwrap_or(0.0)));
    caption(ui, "Fades, from the point of leaving");
    let lanes = Lanes::show(ui, "Fades", 2, HEIGHT, -end_s / 5.0..end_s, "s");
    if crate::parts::is_news(ui, cx) {
        lanes.response.scroll_to_me(None);
    }
    let old = lanes.span(0, lanes.x.min..out_s.unwrap_or(0.0));
    let new = lanes.span(1, 0.0..lanes.x.max);
    let (full_until, full_from) = (lanes.at(0.0), lanes.at(in_s));
    let shapes = [
        vec![old.left_top(), (full_until, old.top()).into(), old.right_bottom(), old.left_bottom()],
        vec![new.left_bottom(), (full_from, new.top()).into(), new.right_top(), new.right_bottom()],
    ];
    for corners in shapes {
        lanes.painter.add(Shape::convex_polygon(corners, theme::SELECTED, Stroke::new(1.0, theme::ACCENT)));
    }
    let coming = if rule.bridge.is_some() { "the bridge".to_owned() } else { title(&rule.to) };
    for (at, align, text) in [
        (old.left_center() + vec2(6.0, 0.0), Align2::LEFT_CENTER, title(&rule.from)),
        (new.right_center() - vec2(6.0, 0.0), Align2::RIGHT_CENTER, coming),
    ] {
        lanes.painter.text(at, align, text, theme::small(), theme::BRIGHT);
    }
    let mut grip = |name: &str, field: Path, seconds: f64, y: f32| {
        let rect = Rect::from_center_size((lanes.at(seconds), y).into(), vec2(14.0, 14.0));
        if let Some(to_s) = lanes.grip(ui, name, rect, seconds, theme::WARNING) {
            let beat = (to_s / beat_s).round() * beat_s;
            let to_s = if (lanes.at(beat) - lanes.at(to_s)).abs() < SNAP { beat } else { round_to(to_s, 0.01) };
            cx.edit(Edit::number(field, (to_s.max(0.0) * 1000.0).round()));
        }
    };
    grip("Fade out until", path.field(Transition::FADE_OUT_MS), out_s.unwrap_or(0.0), old.bottom() - 6.0);
    grip("Fade in until", path.field(Transition::FADE_IN_MS), in_s, new.top() + 6.0);
}
