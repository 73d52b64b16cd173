//! Changes one value in CBOR, with no regard for what is allowed there. The fuzzer builds this file too.

use ciborium::Value;
use fastrand::Rng;

const FLOATS: [f64; 16] = [
    0.0,
    -0.0,
    1e-44,
    1e-30,
    1e-6,
    -1.0,
    1.0,
    48.0,
    1000.0,
    86_400_000.0,
    1e9,
    3e38,
    -3e38,
    1e300,
    f64::INFINITY,
    f64::NAN,
];

/// Visits every value inside `value`, itself included.
fn visit(value: &mut Value, each: &mut impl FnMut(&mut Value)) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| visit(item, each)),
        Value::Map(entries) => entries.iter_mut().for_each(|(_, value)| visit(value, each)),
        _ => {}
    }
    each(value);
}

/// Does `action` to the value that is visited after `index` others.
fn at(tree: &mut Value, index: usize, mut action: impl FnMut(&mut Value)) {
    let mut seen = 0;
    visit(tree, &mut |value| {
        if seen == index {
            action(value);
        }
        seen += 1;
    });
}

/// Changes one value of `tree`. A string of bytes is left to `change_bytes`.
pub fn change(tree: &mut Value, random: &mut Rng, change_bytes: fn(&mut Vec<u8>)) {
    let mut kinds = Vec::new();
    visit(tree, &mut |value| kinds.push(std::mem::discriminant(value)));
    let chosen = random.usize(..kinds.len());
    // Another value of the same type makes dangling names, cycles and misplaced nodes.
    let (alike, mut other) = (Vec::from_iter((0..kinds.len()).filter(|&at| kinds[at] == kinds[chosen])), Value::Null);
    at(tree, pick(&alike, random), |value| other = value.clone());
    at(tree, chosen, |value| match value {
        Value::Null => *value = pick(&[Value::Float(1.0), 0.into(), "".into()], random),
        _ if random.u8(..4) == 0 => *value = other.clone(),
        Value::Float(number) => *number = pick(&FLOATS, random),
        Value::Integer(number) => {
            let old = u64::try_from(*number).unwrap_or(0);
            let power = 1_u64 << random.u32(..64);
            let edge = u64::MAX >> pick(&[0, 1, 32, 48, 56], random);
            *number = pick(&[0, 1, old.wrapping_add(1), old.wrapping_sub(1), power, power - 1, edge], random).into();
        }
        Value::Bool(flag) => *flag = !*flag,
        Value::Bytes(bytes) => change_bytes(bytes),
        Value::Text(text) => *text = pick(&["", "master", "main", "*", "é\n", &text.repeat(40)], random).into(),
        Value::Array(items) if random.u8(..4) == 0 => {
            *items = items.iter().cycle().take(random.usize(..80)).cloned().collect();
        }
        Value::Array(items) => rearrange(items, random),
        Value::Map(entries) => rearrange(entries, random),
        _ => {}
    });
}

/// Any one of `items`.
pub fn pick<T: Clone>(items: &[T], random: &mut Rng) -> T {
    items[random.usize(..items.len())].clone()
}

/// Removes, repeats or moves one item.
pub fn rearrange<T: Clone>(items: &mut Vec<T>, random: &mut Rng) {
    if items.is_empty() {
        return;
    }
    let (from, to) = (random.usize(..items.len()), random.usize(..items.len()));
    match random.u8(..3) {
        0 => drop(items.remove(from)),
        1 => items.insert(to, items[from].clone()),
        _ => items.swap(from, to),
    }
}
