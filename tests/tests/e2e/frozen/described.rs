//! The features of sources and scenes, from the schema's own description of them.

use std::collections::{BTreeMap, BTreeSet};

use audiograph_schema::{
    Assets,
    describe::{Describe, Field, Shape, Value},
};
use audiograph_tools::scene::format::Scene;

/// Every field, as `Type.field`, and variant, as `Type::Variant`, that `shape` leads to, except by way of `skipped`.
pub fn features(shape: Shape, skipped: &[&str]) -> BTreeMap<String, Option<&'static Field>> {
    let (mut found, mut waiting) = (BTreeMap::new(), vec![shape]);
    while let Some(shape) = waiting.pop() {
        let mut offer = |name: String, field: Option<&'static Field>| {
            let is_new = !skipped.contains(&&*name) && found.insert(name, field).is_none();
            field.filter(|_| is_new).map(|field| (field.shape)())
        };
        match shape {
            Shape::Optional(inner) | Shape::List(inner) | Shape::Tuple(_, inner) | Shape::Map(_, inner) => {
                waiting.push(inner());
            }
            Shape::Record(record) | Shape::Shorthand(record) => waiting
                .extend(record.fields.iter().filter_map(|it| offer(format!("{}.{}", record.name, it.name), Some(it)))),
            Shape::Choice(choice) => waiting.extend(
                choice
                    .variants
                    .iter()
                    .filter_map(|it| offer(format!("{}::{}", choice.name, it.name), it.payload.as_ref())),
            ),
            _ => {}
        }
    }
    found
}

/// Adds the variants in `value`, and the fields that are not at their defaults.
pub fn note_uses(value: &Value, shape: Shape, used: &mut BTreeSet<String>) {
    match (value, shape) {
        (_, Shape::Optional(inner)) => note_uses(value, inner(), used),
        (Value::List(items) | Value::Tuple(items), Shape::List(inner) | Shape::Tuple(_, inner)) => {
            items.iter().for_each(|item| note_uses(item, inner(), used));
        }
        (Value::Map(entries), Shape::Map(_, inner)) => entries.iter().for_each(|(_, it)| note_uses(it, inner(), used)),
        (Value::Record(values), Shape::Record(record) | Shape::Shorthand(record)) => {
            for field in record.fields {
                let default = field.default.map(|default| default());
                // A scene's steps leave out the fields that are at their defaults.
                let given = values.iter().find(|(name, _)| *name == field.name).map(|(_, value)| value);
                let Some(value) = given.or(default.as_ref()) else { continue };
                used.extend((Some(value) != default.as_ref()).then(|| format!("{}.{}", record.name, field.name)));
                note_uses(value, (field.shape)(), used);
            }
        }
        (Value::Variant(name, payload), Shape::Choice(choice)) => {
            used.insert(format!("{}::{name}", choice.name));
            let field = choice.variants.iter().find(|variant| variant.name == *name).and_then(|it| it.payload.as_ref());
            payload.iter().zip(field).for_each(|(value, field)| note_uses(value, (field.shape)(), used));
        }
        _ => {}
    }
}

/// What a file that leaves a field out means by that, and which numbers it may hold.
#[derive(Debug)]
pub struct Promise {
    pub default: String,
    pub range: (f64, f64),
}

/// The promise of each field and variant of sources and scenes.
pub fn promises() -> BTreeMap<String, Promise> {
    let promise = |field: &Field| Promise {
        default: field.default.map_or("required".into(), |default| default().pruned((field.shape)()).to_string()),
        range: field.range.unwrap_or((f64::NEG_INFINITY, f64::INFINITY)),
    };
    let all = [Assets::shape(), Scene::shape()].into_iter().flat_map(|shape| features(shape, &[]));
    all.filter_map(|(name, field)| Some((name, promise(field?)))).collect()
}
