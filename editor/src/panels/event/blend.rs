//! A blend's regions along its parameter. Where two overlap, they crossfade.

use std::f64::consts::FRAC_PI_2;

use audiograph_schema::describe::Path;
use audiograph_schema::{Blend, BlendLayer, Name, Node};
use eframe::egui::{Align2, Rect, Ui};

use crate::context::Cx;
use crate::model::{Edit, Part, PathExt, nodes, starter, typed};
use crate::theme;
use crate::widgets::controls::{fitted, shortened};
use crate::widgets::plot::{Axis, Plot};

pub fn show(ui: &mut Ui, cx: &mut Cx, event: &Name, path: &Path, part: Part<'_>) {
    let Some(Node::Blend(blend)) = typed(part.value) else { return };
    let regions: Vec<(f64, f64)> = blend.layers.iter().map(|layer| (layer.from.into(), layer.to.into())).collect();
    let (min, max, unit) = starter::span(&blend.parameter, cx.assets());
    let x = Axis::linear(min, max, unit).including(regions.iter().flat_map(|region| [region.0, region.1]));
    let plot = Plot::show(ui, "Blend", ui.available_size(), x, Axis::linear(0.0, 1.35, ""));
    let layers = nodes::children(part, path);
    for (index, &(from, to)) in regions.iter().enumerate() {
        plot.function(|x| gain(&blend, index, x), theme::ACCENT, Some(0.0));
        // Each name has the stretch up to the next one's.
        let start =
            |index: usize| regions[index].0.max(index.checked_sub(1).map_or(f64::MIN, |before| regions[before].1));
        let end = if index + 1 < regions.len() { start(index + 1) } else { plot.x.max };
        let room =
            Rect::from_two_pos(plot.inside(start(index), 1.05), plot.inside(end, 1.35)).shrink2([3.0, 0.0].into());
        let name = shortened(&plot.painter, &title(layers[index].1), &theme::small(), room.width());
        fitted(&plot.painter, room, Align2::LEFT_BOTTOM, &name, theme::small(), theme::TEXT);
        // Neighbours bound each end, so that the regions stay in order and only two ever overlap.
        let at = |offset: isize| index.checked_add_signed(offset).and_then(|index| regions.get(index));
        let least_from = at(-1).map_or(f64::MIN, |r| r.0).max(at(-2).map_or(f64::MIN, |r| r.1));
        let most_to = at(1).map_or(f64::MAX, |r| r.1).min(at(2).map_or(f64::MAX, |r| r.0));
        let from_fits = |x: f64| x >= least_from && x < to && at(1).is_none_or(|next| x <= next.0);
        let to_fits = |x: f64| x <= most_to && x > from && at(-1).is_none_or(|before| x >= before.1);
        for (field, value, fits) in
            [(BlendLayer::FROM, from, &from_fits as &dyn Fn(f64) -> bool), (BlendLayer::TO, to, &to_fits)]
        {
            let (_, moved) = plot.handle(
                ui,
                &format!("Layer {} {field}", index + 1),
                value,
                if index % 2 == 0 { 0.0 } else { 0.12 },
            );
            if let Some((x, _)) = moved.filter(|&(x, _)| fits(x)) {
                cx.edit(Edit::number(path.field(Blend::LAYERS).index(index).field(field), x));
            }
        }
    }
    for value in cx.sound.values_of(&blend.parameter, Some(event), cx.assets()) {
        plot.painter.vline(plot.inside(value.into(), 0.0).x, plot.rect.y_range(), theme::thick(theme::SIGNAL));
    }
}

/// The first clip that a layer plays.
fn title(node: Part<'_>) -> String {
    nodes::children(node, &Path::default()).first().map_or_else(|| nodes::detail(node), |(_, inner)| title(*inner))
}

fn gain(blend: &Blend, index: usize, x: f64) -> f64 {
    let across = |from: f32, to: f32| {
        let (from, to) = (f64::from(from), f64::from(to));
        if to > from { ((x - from) / (to - from)).clamp(0.0, 1.0) } else { f64::from(u8::from(x >= from)) }
    };
    let layer = &blend.layers[index];
    let rise = index.checked_sub(1).map_or(1.0, |before| across(layer.from, blend.layers[before].to));
    let fall = blend.layers.get(index + 1).map_or(0.0, |next| across(next.from.min(layer.to), layer.to));
    (rise * FRAC_PI_2).sin() * (fall * FRAC_PI_2).cos()
}
