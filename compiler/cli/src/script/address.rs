//! How a script names an asset, and a value in it.

use audiograph_compiler::suggest;
use audiograph_schema::describe::{Path, Shape, Step, Value};
use audiograph_schema::{AssetKey, Kind, addressee};

use super::Answer;

#[derive(Clone)]
pub enum Address {
    Project,
    Imports,
    Asset(AssetKey),
}

impl Address {
    pub fn parse(text: &str) -> Answer<Self> {
        match (text, addressee(text)) {
            ("project", _) => Ok(Self::Project),
            ("imports", _) => Ok(Self::Imports),
            (_, Some(key)) if key.kind == Kind::Clip => {
                Err(format!("an audio file has no fields; change `imports`, or notes/{text}"))
            }
            (_, Some(key)) => Ok(Self::Asset(key)),
            (_, None) => {
                Err(format!("{text:?} is not `project`, `imports`, or a section and a name as in events/sfx/hit"))
            }
        }
    }
}

pub struct Found {
    pub path: Path,
    /// `Unset` if there is nothing there yet.
    pub value: Value,
    /// Never `Optional`.
    pub shape: Shape,
}

/// Follows the dotted `field` into `value`, which stands at `path`.
pub fn follow(path: Path, value: Value, shape: Shape, field: &str) -> Answer<Found> {
    let (mut found, mut rest) = (Found { path, value, shape }, field);
    while !rest.is_empty() {
        let (step, shape, length) = next_step(&found, rest)?;
        let value = found.value.child(&step).cloned().unwrap_or(Value::Unset);
        found = Found { path: found.path.then(step), value, shape: required(shape) };
        rest = rest.get(length + 1..).unwrap_or_default();
    }
    Ok(found)
}

fn required(shape: Shape) -> Shape {
    if let Shape::Optional(inner) = shape { required(inner()) } else { shape }
}

/// The first step of `rest`, the shape that it leads to, and how many bytes spell it.
fn next_step(Found { path, value, shape }: &Found, rest: &str) -> Answer<(Step, Shape, usize)> {
    let word = rest.split('.').next().unwrap_or_default();
    let index = |count: usize, item: Shape| match word.parse() {
        Ok(index) if index < count => Ok((Step::Index(index), item, word.len())),
        _ => Err(format!("{path} has {count} items, numbered from 0, and none is {word:?}")),
    };
    let payload = match (shape, value) {
        (Shape::Choice(choice), Value::Variant(name, _)) => {
            let variant = choice.variants.iter().find(|variant| variant.name == *name);
            variant.and_then(|variant| variant.payload.as_ref()).map(|payload| (payload.shape)())
        }
        _ => None,
    };
    match (payload.unwrap_or(*shape), value) {
        (Shape::Record(record) | Shape::Shorthand(record), _) => {
            let field = record.fields.iter().find(|field| field.name == word).ok_or_else(|| {
                let hint = suggest::hint(word, record.fields.iter().map(|field| field.name));
                format!("{path} has no field {word:?}{}", hint.map(|hint| format!("; {hint}")).unwrap_or_default())
            })?;
            Ok((Step::Field(field.name), (field.shape)(), word.len()))
        }
        (inner, _) if payload.is_some() => index(1, inner),
        (Shape::List(item) | Shape::Tuple(_, item), Value::List(items) | Value::Tuple(items)) => {
            index(items.len(), item())
        }
        (Shape::Map(_, item), _) => {
            // A key that exists may have dots of its own.
            let ends = rest.match_indices('.').map(|(at, _)| at).chain([rest.len()]);
            let known = ends.map(|end| &rest[..end]).rfind(|key| value.child(&Step::Key((*key).into())).is_some());
            let key = known.unwrap_or(word);
            Ok((Step::Key(key.into()), item(), key.len()))
        }
        _ => Err(format!("{path} has nothing inside it called {word:?}")),
    }
}
