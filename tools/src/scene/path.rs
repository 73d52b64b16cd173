//! Even motion along straight lines.

use super::format::MoveCall;

type Vector = [f32; 3];

/// Where a moving thing is, and the velocity of the leg that it is on or has last finished.
pub(super) fn along(call: &MoveCall, fraction: f64) -> (Vector, Vector) {
    let legs = call.path.windows(2).filter_map(|ends| {
        let step: [f64; 3] = std::array::from_fn(|axis| f64::from(ends[1][axis]) - f64::from(ends[0][axis]));
        let length = step.iter().map(|part| part * part).sum::<f64>().sqrt();
        (length > 0.0).then_some((ends[0], step, length))
    });
    let total: f64 = legs.clone().map(|(.., length)| length).sum();
    let (mut left, mut found) = (total * fraction, (call.path.first().copied().unwrap_or_default(), [0.0; 3]));
    for (start, step, length) in legs {
        let (part, pace) = ((left / length).min(1.0), total / call.over_s / length);
        let position = std::array::from_fn(|axis| (f64::from(start[axis]) + step[axis] * part) as f32);
        found = (position, step.map(|metres| (metres * pace).clamp(-1e9, 1e9) as f32));
        left -= length;
        if left < 0.0 {
            break;
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn speed_is_even_over_legs_of_any_length() {
        let path = vec![[0.0; 3], [2.0, 0.0, 0.0], [2.0, 0.0, 0.0], [2.0, 0.0, -6.0]];
        let call = MoveCall { name: None, path, over_s: 2.0 };
        assert_eq!(along(&call, 0.125), ([1.0, 0.0, 0.0], [4.0, 0.0, 0.0]));
        assert_eq!(along(&call, 0.5), ([2.0, 0.0, -2.0], [0.0, 0.0, -4.0]));
        assert_eq!(along(&call, 1.0).0, [2.0, 0.0, -6.0]);
    }
}
