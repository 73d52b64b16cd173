//! What edits write is RON as the `ron` crate itself reads it, with no help from the tree.

use audiograph_schema::check::path_of;
use audiograph_schema::describe::{Describe, Path, Shape, Step, Value};
use audiograph_schema::{AssetKey, Assets, Kind};
use fastrand::Rng;

use crate::Source;
use crate::edit::Edit;
use crate::syntax::{required, ron_options};

const TEXTS: [&str; 8] = ["a", "sfx/hit", "", "\"q\" \\ //", "two\nlines\r\t", "é雨🎵", "\u{1b}\0'", "/* r#\"x"];
/// Each comes back from an `f32` as it is.
const NUMBERS: [f64; 8] = [0.0, 1.0, -6.0, 0.1, -0.25, 1e-7, 48_000.0, 1e20];

/// A value with every field, which stays small once `depth` runs out.
fn any_value(shape: Shape, depth: usize, random: &mut Rng) -> Value {
    let count = random.usize(..=depth.min(2));
    let mut inner = |shape: fn() -> Shape| any_value(shape(), depth.saturating_sub(1), &mut random.fork());
    match shape {
        Shape::Optional(_) if count == 0 => Value::Unset,
        Shape::Optional(shape) => inner(shape),
        Shape::List(shape) => Value::List((0..count).map(|_| inner(shape)).collect()),
        Shape::Tuple(length, shape) => Value::Tuple((0..length).map(|_| inner(shape)).collect()),
        Shape::Map(_, shape) => {
            Value::Map([TEXTS[3], TEXTS[5]][..count].iter().map(|it| ((*it).into(), inner(shape))).collect())
        }
        Shape::Record(record) | Shape::Shorthand(record) => {
            Value::Record(record.fields.iter().map(|field| (field.name, inner(field.shape))).collect())
        }
        Shape::Bool => Value::Bool(random.bool()),
        Shape::Integer => Value::Number(random.u8(..).into()),
        Shape::Range if random.bool() => Value::Tuple(vec![Value::Number(-0.1), Value::Number(2.0)]),
        Shape::Number | Shape::Range => Value::Number(NUMBERS[random.usize(..NUMBERS.len())]),
        Shape::Text | Shape::Ref(_) => Value::Text(TEXTS[random.usize(..TEXTS.len())].into()),
        Shape::Choice(choice) => {
            // The first variant of a choice does not hold that choice again.
            let variant = &choice.variants[if depth == 0 { 0 } else { random.usize(..choice.variants.len()) }];
            let payload =
                variant.payload.as_ref().map(|field| any_value((field.shape)(), depth.saturating_sub(1), random));
            Value::Variant(variant.name, payload.map(Box::new))
        }
    }
}

/// One step into `value`, as the inspector would take it.
fn any_step(value: &Value, shape: Shape, random: &mut Rng) -> Option<(Step, Shape)> {
    match (value, required(shape)) {
        (Value::Record(_), Shape::Record(record) | Shape::Shorthand(record)) => {
            random.choice(record.fields).map(|field| (Step::Field(field.name), (field.shape)()))
        }
        (Value::List(items), Shape::List(inner)) => Some((Step::Index(random.choice(0..items.len())?), inner())),
        (Value::Map(entries), Shape::Map(_, inner)) => {
            Some((Step::Key(random.choice(entries)?.0.as_str().into()), inner()))
        }
        (Value::Variant(name, Some(payload)), Shape::Choice(choice)) => {
            let shape = (choice.variants.iter().find(|variant| variant.name == *name)?.payload.as_ref()?.shape)();
            if matches!(shape, Shape::Record(_)) {
                any_step(payload, shape, random)
            } else {
                Some((Step::Index(0), shape))
            }
        }
        _ => None,
    }
}

#[test]
fn the_ron_crate_reads_every_edit_as_it_was_meant() {
    let (mut random, mut made) = (Rng::with_seed(17), [0; 4]);
    for round in 0..6 * Kind::SECTIONS.len() {
        let kind = Kind::SECTIONS[round % Kind::SECTIONS.len()];
        let kind = if random.bool() { kind } else { [Kind::Event, Kind::Bus][round % 2] };
        let mut source = Source::new(["()", "// Notes.\r\n(\r\n\t/* none */\r\n)\r\n"][random.usize(..2)]);
        let mut meant = Assets::default().to_value();
        let top = path_of(&AssetKey::new(kind, TEXTS[random.usize(..TEXTS.len())]));
        for _ in 0..20 {
            let (mut path, mut shape): (Path, _) = (top.clone(), kind.shape());
            while let Some((step, inner)) = meant.at(&path.0).and_then(|value| any_step(value, shape, &mut random)) {
                (path, shape) = (path.then(step), inner);
                if random.u8(..3) == 0 {
                    break;
                }
            }
            let (is_written, old) = (source.text_at(&path).is_some(), meant.at(&path.0).cloned());
            let (edit, wanted, sort) = match (old, shape, random.usize(..4)) {
                (Some(Value::List(mut items)), Shape::List(inner), 1) if is_written => {
                    let (at, item) = (random.usize(..=items.len()), any_value(inner(), 3, &mut random));
                    items.insert(at, item.clone());
                    (Edit::Insert(path.then(Step::Index(at)), item.pruned(inner())), Value::List(items), 1)
                }
                (Some(Value::List(mut items)), _, 2) if is_written && !items.is_empty() => {
                    items.remove(0);
                    (Edit::Remove(path.then(Step::Index(0))), Value::List(items), 2)
                }
                (Some(Value::List(mut items)), _, 3) if is_written && items.len() > 1 => {
                    items.swap(0, 1);
                    (Edit::Move { list: path.clone(), from: 0, to: 1 }, Value::List(items), 3)
                }
                _ => {
                    let value = any_value(shape, 4, &mut random);
                    (Edit::Set(path.clone(), value.pruned(shape)), value, 0)
                }
            };
            // An edit inside a default that is not written out may be refused, and then changes nothing.
            if source.edit(edit.clone()).is_err() {
                assert!(!is_written, "{edit:?} in {}", source.text());
                continue;
            }
            let context = || format!("{edit:?} gave {}", source.text());
            let read: Assets =
                ron_options().from_str(source.text()).unwrap_or_else(|why| panic!("{why}: {}", context()));
            assert!(read == *source.assets(), "{}", context());
            meant = read.to_value();
            assert!(meant.at(&path.0) == Some(&wanted), "{}", context());
            made[sort] += 1;
        }
    }
    assert!(made.iter().all(|count| *count > 0), "{made:?}");
}
