use audiograph_schema::describe::{Field, Path, Shape, Step, Value};
use audiograph_schema::{Name, Node};
use serde::de::DeserializeOwned;
use serde_json::Value as Json;

/// A value together with what the schema says about it.
#[derive(Clone, Copy)]
pub struct Part<'a> {
    pub value: &'a Value,
    /// Never `Optional`.
    pub shape: Shape,
    pub optional: bool,
    /// The nearest field around it, which gives its numbers their unit and range.
    pub field: Option<&'static Field>,
}

impl<'a> Part<'a> {
    pub fn new(value: &'a Value, shape: Shape, field: Option<&'static Field>) -> Self {
        match shape {
            Shape::Optional(inner) => Part { optional: true, ..Part::new(value, inner(), field) },
            _ => Part { value, shape, optional: false, field },
        }
    }

    /// The name of its type, if it is a record or a choice.
    pub fn type_name(&self) -> &'static str {
        match self.shape {
            Shape::Record(record) | Shape::Shorthand(record) => record.name,
            Shape::Choice(choice) => choice.name,
            _ => "",
        }
    }

    pub fn is_node(&self) -> bool {
        self.type_name() == Node::TYPE
    }

    pub fn variant(&self) -> &'static str {
        if let Value::Variant(name, _) = self.value { name } else { "" }
    }

    pub fn text(&self) -> &'a str {
        if let Value::Text(text) = self.value { text } else { "" }
    }

    /// The shape of a list's items or a map's values.
    pub fn item_shape(&self) -> Option<Shape> {
        match self.shape {
            Shape::List(item) | Shape::Map(_, item) | Shape::Tuple(_, item) => Some(item()),
            Shape::Range => Some(Shape::Number),
            _ => None,
        }
    }

    /// What lies one step inside, in the order of the schema.
    pub fn children(&self) -> Vec<(Step, Part<'a>)> {
        let item = |value| Some(Part::new(value, self.item_shape()?, self.field));
        match (self.value, self.shape) {
            (Value::List(items) | Value::Tuple(items), _) => {
                items.iter().enumerate().filter_map(|(index, value)| Some((Step::Index(index), item(value)?))).collect()
            }
            (Value::Map(entries), _) => {
                entries.iter().filter_map(|(key, value)| Some((Step::Key(key.as_str().into()), item(value)?))).collect()
            }
            (Value::Record(_), Shape::Record(record) | Shape::Shorthand(record)) => {
                let child = |field: &'static Field| {
                    let step = Step::Field(field.name);
                    let part = Part::new(self.value.child(&step)?, (field.shape)(), Some(field));
                    Some((step, part))
                };
                record.fields.iter().filter_map(child).collect()
            }
            (Value::Variant(name, Some(payload)), Shape::Choice(choice)) => {
                let variant = choice.variants.iter().find(|variant| variant.name == *name);
                let Some(field) = variant.and_then(|variant| variant.payload.as_ref()) else { return Vec::new() };
                let part = Part::new(payload, (field.shape)(), Some(field));
                if matches!(part.shape, Shape::Record(_)) { part.children() } else { vec![(Step::Index(0), part)] }
            }
            _ => Vec::new(),
        }
    }

    pub fn child(&self, step: &Step) -> Option<Part<'a>> {
        self.children().into_iter().find(|(found, _)| found == step).map(|(_, part)| part)
    }

    pub fn get(&self, field: &'static str) -> Option<Part<'a>> {
        self.child(&Step::Field(field))
    }

    pub fn at(&self, steps: &[Step]) -> Option<Part<'a>> {
        steps.iter().try_fold(*self, |part, step| part.child(step))
    }

    /// Calls `visit` on this part and everything inside it, parents first.
    pub fn walk(&self, path: &Path, visit: &mut impl FnMut(&Path, Part<'a>)) {
        visit(path, *self);
        for (step, child) in self.children() {
            child.walk(&path.then(step), visit);
        }
    }
}

/// Shorter ways to spell a path.
pub trait PathExt {
    fn field(&self, name: &'static str) -> Path;
    fn key(&self, name: impl Into<Name>) -> Path;
    fn index(&self, index: usize) -> Path;
    fn parent(&self) -> Path;
    fn join(&self, steps: &[Step]) -> Path;
    fn is_within(&self, outer: &Path) -> bool;
    fn last_index(&self) -> Option<usize>;
}

impl PathExt for Path {
    fn field(&self, name: &'static str) -> Path {
        self.then(Step::Field(name))
    }

    fn key(&self, name: impl Into<Name>) -> Path {
        self.then(Step::Key(name.into()))
    }

    fn index(&self, index: usize) -> Path {
        self.then(Step::Index(index))
    }

    fn parent(&self) -> Path {
        Path(self.0[..self.0.len().saturating_sub(1)].to_vec())
    }

    fn join(&self, steps: &[Step]) -> Path {
        Path([&self.0, steps].concat())
    }

    fn is_within(&self, outer: &Path) -> bool {
        self.0.starts_with(&outer.0)
    }

    fn last_index(&self) -> Option<usize> {
        if let Some(Step::Index(index)) = self.0.last() { Some(*index) } else { None }
    }
}

/// The value as the schema's own type, for figures that use that type's arithmetic.
pub fn typed<T: DeserializeOwned>(value: &Value) -> Option<T> {
    serde_json::from_value(json(value)).ok()
}

fn json(value: &Value) -> Json {
    match value {
        Value::Unset => Json::Null,
        Value::Bool(flag) => (*flag).into(),
        Value::Number(number) if number.fract() == 0.0 && number.abs() < 1e15 => (*number as i64).into(),
        Value::Number(number) => (*number).into(),
        Value::Text(text) => text.as_str().into(),
        Value::List(items) | Value::Tuple(items) => items.iter().map(json).collect(),
        Value::Map(entries) => entries.iter().map(|(key, value)| (key.as_str(), json(value))).collect(),
        Value::Record(fields) => fields.iter().map(|(name, value)| (*name, json(value))).collect(),
        Value::Variant(name, None) => (*name).into(),
        Value::Variant(name, Some(payload)) => [(*name, json(payload))].into_iter().collect(),
    }
}
