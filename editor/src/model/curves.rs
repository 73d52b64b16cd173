//! Changes to a curve that keep each segment's shape with its points.

use audiograph_schema::describe::Describe;
use audiograph_schema::{Curve, Ease, Property};

use super::words;

pub fn new(parameter: &str, to: Property, points: Vec<(f32, f32)>) -> Curve {
    Curve { parameter: parameter.into(), to, points, ease: Ease::Linear, eases: Vec::new(), labels: Default::default() }
}

pub fn title(property: &Property) -> String {
    match property {
        Property::SendDb(bus) => format!("Send to {}", bus.name),
        Property::Effect(it) => {
            format!("{}: {}", words::capitalised(&it.name), words::field(&it.setting).to_lowercase())
        }
        other => words::summary(&other.to_value()),
    }
}

/// The shape of the segment that follows a point.
pub fn ease(curve: &Curve, segment: usize) -> Ease {
    curve.eases.get(segment).copied().unwrap_or(curve.ease)
}

pub fn set_ease(curve: &mut Curve, segment: usize, ease: Ease) {
    curve.eases.resize(curve.eases.len().max(segment + 1), curve.ease);
    curve.eases[segment] = ease;
    trim(curve);
}

/// Both halves of a segment that a point divides have its shape.
pub fn insert(curve: &mut Curve, index: usize, point: (f32, f32)) {
    let shape = index.checked_sub(1).map_or(curve.ease, |divided| ease(curve, divided));
    curve.points.insert(index, point);
    if index <= curve.eases.len() {
        curve.eases.insert(index, shape);
    }
    trim(curve);
}

pub fn remove(curve: &mut Curve, index: usize) {
    curve.points.remove(index);
    if index < curve.eases.len() {
        curve.eases.remove(index);
    }
    trim(curve);
}

/// Leaves out the last shapes if they have no segment, or say nothing new.
fn trim(curve: &mut Curve) {
    curve.eases.truncate(curve.points.len().saturating_sub(1));
    while curve.eases.pop_if(|last| *last == curve.ease).is_some() {}
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_segment_keeps_its_shape_while_points_come_and_go_around_it() {
        let mut curve = new("@time", Property::Gain, vec![(1.0, 0.0), (2.0, 0.0), (3.0, 1.0)]);
        set_ease(&mut curve, 1, Ease::Hold);
        insert(&mut curve, 0, (0.0, 0.0));
        insert(&mut curve, 3, (2.5, 0.5));
        assert_eq!(curve.eases, [Ease::Linear, Ease::Linear, Ease::Hold, Ease::Hold]);
        remove(&mut curve, 4);
        remove(&mut curve, 1);
        assert_eq!(curve.eases, [Ease::Linear, Ease::Hold]);
    }
}
