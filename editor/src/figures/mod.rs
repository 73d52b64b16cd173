//! Pictures of values, which can be edited by dragging.

pub mod effect;
mod labels;
pub mod points;

use audiograph_schema::describe::{Path, Step};
use audiograph_schema::{Curve, Effect};
use eframe::egui::{Ui, vec2};

use crate::context::Cx;
use crate::model::{Part, words};

/// Draws the picture that suits a part of `root`, if one does.
pub fn for_part(ui: &mut Ui, cx: &mut Cx, path: &Path, part: Part<'_>, root: Part<'_>) {
    let size = vec2(ui.available_width(), (ui.available_width() * 0.45).clamp(120.0, 220.0));
    match part.type_name() {
        Curve::TYPE => points::curve(ui, cx, &format!("{} curve", words::place(path)), path, root, size),
        Effect::TYPE => effect::show(ui, cx, path, part, size + vec2(0.0, 30.0)),
        // A curve's own picture has its points already.
        _ if points::is_points(part) && path.0.last() != Some(&Step::Field(Curve::POINTS)) => {
            points::plain(ui, cx, path, part, root, size);
        }
        _ => {}
    }
}
