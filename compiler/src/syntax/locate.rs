//! Following a field path, or a type's shape, through a tree.

use audiograph_schema::describe::{Field, Shape, Step};

use super::{Bracket, Item, Node, Span};

/// How far a path leads.
pub(crate) struct Found<'a> {
    /// The last value on the path that is written.
    pub node: &'a Node,
    /// The brackets that hold it, and its index in them, unless it is the root.
    pub parent: Option<(&'a Node, usize)>,
    /// How many steps led there.
    pub depth: usize,
}

impl<'a> Found<'a> {
    pub fn item(&self) -> Option<&'a Item> {
        self.parent.map(|(parent, index)| &parent.items()[index])
    }
}

impl Node {
    /// The value without any `Some(..)` around it.
    pub(crate) fn plain(&self) -> &Node {
        self.wrapped().filter(|_| self.word() == Some("Some")).map_or(self, Node::plain)
    }

    /// The brackets in which `step` is taken, past any that stand for no step: `Some(..)`, and a record's own inside
    /// a variant's.
    pub(crate) fn body(&self, step: &Step) -> &Node {
        let is_record = |node: &Node| node.group().is_some_and(|group| group.bracket == Bracket::Round);
        let node = self.plain();
        node.wrapped().filter(|inner| matches!(step, Step::Field(_)) && is_record(inner)).unwrap_or(node)
    }

    /// Follows `steps` as far as they are written. Broken items do not count, since loading leaves them out.
    pub(crate) fn find(&self, steps: &[Step]) -> Found<'_> {
        let mut found = Found { node: self, parent: None, depth: 0 };
        for step in steps {
            let body = found.node.body(step);
            let mut items = body.items().iter().enumerate().filter(|(_, item)| !item.value.broken);
            let next = match step {
                Step::Field(name) => items.find(|(_, item)| item.name() == Some(name)),
                Step::Key(name) => items.find(|(_, item)| item.name() == Some(name)),
                Step::Index(index) => items.nth(*index),
            };
            let Some((index, item)) = next else { break };
            found = Found { node: &item.value, parent: Some((body, index)), depth: found.depth + 1 };
        }
        found
    }

    /// What to underline for a mistake at `steps`, or in the key there.
    pub(crate) fn span_of(&self, steps: &[Step], in_key: bool) -> Span {
        let found = self.find(steps);
        match found.item().and_then(|item| item.key.as_ref()) {
            Some(key) if in_key && found.depth == steps.len() => key.span.clone(),
            _ => found.node.head(),
        }
    }

    /// Calls `visit` on this node and then on all inside it that fit `shape`, each with its shape and its field.
    pub(crate) fn visit_shaped(
        &mut self,
        shape: Shape,
        field: Option<&'static Field>,
        visit: &mut dyn FnMut(&mut Node, Shape, Option<&'static Field>),
    ) {
        let shape = required(shape);
        visit(self, shape, field);
        let Some(group) = self.group_mut() else { return };
        let word = group.name.as_deref();
        for item in &mut group.items {
            let name = item.key.as_ref().map(|key| key.text.as_str());
            let inner = if word == Some("Some") { Some((shape, None)) } else { inner_shape(shape, word, name) };
            if let Some((shape, own)) = inner {
                item.value.visit_shaped(shape, own.or(field), visit);
            }
        }
    }
}

/// `shape` without its `Optional`.
pub(crate) fn required(shape: Shape) -> Shape {
    if let Shape::Optional(inner) = shape { required(inner()) } else { shape }
}

/// The shape and field of the item called `name` in a value of `shape` that starts with `word`.
pub(crate) fn inner_shape(
    shape: Shape,
    word: Option<&str>,
    name: Option<&str>,
) -> Option<(Shape, Option<&'static Field>)> {
    match required(shape) {
        Shape::List(inner) | Shape::Tuple(_, inner) | Shape::Map(_, inner) => Some((inner(), None)),
        Shape::Range => Some((Shape::Number, None)),
        Shape::Record(record) | Shape::Shorthand(record) => {
            let field = record.fields.iter().find(|field| Some(field.name) == name)?;
            Some(((field.shape)(), Some(field)))
        }
        Shape::Choice(choice) => {
            let payload = choice.variants.iter().find(|variant| Some(variant.name) == word)?.payload.as_ref()?;
            let shape = (payload.shape)();
            if name.is_some() { inner_shape(shape, None, name) } else { Some((shape, Some(payload))) }
        }
        _ => None,
    }
}
