//! Writes a tree as the RON that the `ron` crate takes, and remembers which node each part came from.
//!
//! Sources may spell a value in ways that `ron` does not know, such as `max: 2.0` or a bare `Compressor`. Those are
//! respelled here. What is simply wrong is written as it stands, for `ron` to refuse.

use std::collections::BTreeMap;
use std::fmt::Write;

use audiograph_schema::describe::{Field, Shape};

use super::wording::Mistake;
use crate::syntax::{Bracket, Item, Key, Kind, Node, Number, Span, inner_shape, push_quoted, required};

/// A value, and what is expected of it.
#[derive(Clone, Copy)]
pub(super) struct Part<'a> {
    pub node: &'a Node,
    pub key: Option<&'a Key>,
    pub shape: Option<Shape>,
    /// The field or variant that it belongs to.
    pub owner: &'a str,
    pub naming: Naming,
    /// Where the value before it in the same brackets ends.
    pub previous_end: Option<usize>,
}

/// What the brackets around a value want before it.
#[derive(Clone, Copy)]
pub(super) enum Naming {
    Unknown,
    Nothing,
    AnyName,
    OneOf(&'static [Field]),
}

impl Naming {
    fn inside(shape: Option<Shape>) -> Self {
        match shape.map(required) {
            Some(Shape::Record(record) | Shape::Shorthand(record)) => Self::OneOf(record.fields),
            Some(Shape::Map(..)) => Self::AnyName,
            Some(_) => Self::Nothing,
            None => Self::Unknown,
        }
    }
}

pub(super) struct Strict<'a> {
    pub text: String,
    /// Outer parts come before those inside them.
    parts: Vec<(Span, Part<'a>)>,
}

type Written<'a> = Result<(), Mistake<'a>>;

impl<'a> Strict<'a> {
    /// Fails for the two mistakes that `ron` lets through: a name given twice, and a number that is not finite.
    pub fn of(node: &'a Node, shape: Option<Shape>) -> Result<Self, Mistake<'a>> {
        let mut strict = Self { text: String::with_capacity(256), parts: Vec::with_capacity(16) };
        strict.part(Part { node, key: None, shape, owner: "", naming: Naming::Nothing, previous_end: None }, false)?;
        Ok(strict)
    }

    /// The parts that hold `offset`, from the root inwards.
    pub fn parts_at(&self, offset: usize) -> Vec<Part<'a>> {
        let holding = self.parts.iter().filter(|(span, _)| (span.start..=span.end).contains(&offset));
        holding.map(|(_, part)| *part).collect()
    }

    fn part(&mut self, mut part: Part<'a>, is_entry: bool) -> Written<'a> {
        if matches!(part.shape, Some(Shape::Optional(_))) {
            part.node =
                part.node.wrapped().filter(|it| part.node.word() == Some("Some") && !it.broken).unwrap_or(part.node);
        }
        let index = self.parts.len();
        self.parts.push((self.text.len()..0, part));
        if let Some(key) = part.key {
            if is_entry {
                push_quoted(&mut self.text, &key.text)
            } else {
                self.word(&key.text)
            }
            self.text.push(':');
        }
        self.value(part)?;
        self.parts[index].0.end = self.text.len();
        Ok(())
    }

    fn value(&mut self, part: Part<'a>) -> Written<'a> {
        let (node, shape) = (part.node, part.shape.map(required));
        let bracket = node.group().map(|group| group.bracket);
        match (&node.kind, node.word(), shape) {
            (Kind::Number(number), ..) if !number.value.is_finite() => return Err(Mistake::not_finite(part, *number)),
            (Kind::Number(number), ..) => self.number(*number, shape),
            (Kind::Text(text), ..) => push_quoted(&mut self.text, text),
            (_, Some("None"), _) if matches!(part.shape, Some(Shape::Optional(_))) => self.text += "None",
            (_, Some(word), Some(Shape::Choice(choice))) => {
                let variant = choice.variants.iter().find(|variant| variant.name == word);
                self.word(word);
                match variant.map(|variant| variant.payload.as_ref()) {
                    Some(Some(payload)) => self.payload(part, word, (payload.shape)())?,
                    _ if node.items().is_empty() => {}
                    _ => self.text += "()",
                }
            }
            (_, Some(word), Some(Shape::Record(record) | Shape::Shorthand(record)))
                if word == record.name && bracket.is_some() =>
            {
                self.items(node, Bracket::Round, shape, part.owner)?;
            }
            // These take whatever form comes, and for them `ron` would drop a word unread.
            (_, Some(_), Some(Shape::Range | Shape::Shorthand(_))) => self.text += "None",
            (Kind::Word(word), ..) => self.word(word),
            (Kind::Group(group), word, _) => {
                word.inspect(|word| self.word(word));
                let bracket = match (group.bracket, shape) {
                    (Bracket::Square, Some(Shape::Tuple(..))) | (Bracket::Curly, Some(Shape::Shorthand(_))) => {
                        Bracket::Round
                    }
                    (own, _) => own,
                };
                let has_fields =
                    |inner: &&Node| inner.word().is_none() && inner.items().iter().any(|it| it.key.is_some());
                let record = own_brackets(node).filter(has_fields).filter(|_| shape.is_none());
                self.items(record.unwrap_or(node), bracket, shape, part.owner)?;
            }
        }
        Ok(())
    }

    /// The brackets of the variant `name`. A record's fields go straight in them, and a bare word stands for `()`.
    fn payload(&mut self, part: Part<'a>, name: &'a str, shape: Shape) -> Written<'a> {
        let is_own = |inner: &&Node| match shape {
            Shape::Record(record) => inner.word().is_none_or(|word| word == record.name),
            _ => inner.word().is_none(),
        };
        if matches!(shape, Shape::Record(_) | Shape::Tuple(..)) {
            let body = own_brackets(part.node).filter(is_own).unwrap_or(part.node);
            return self.items(body, Bracket::Round, Some(shape), name);
        }
        // Anything but one value is left to fail as a bare word.
        if let Some(node) = part.node.wrapped().filter(|inner| !inner.broken) {
            self.text += "( ";
            let (shape, naming) = (Some(shape), Naming::Nothing);
            self.part(Part { node, key: None, shape, owner: name, naming, previous_end: None }, false)?;
            self.text += ",)";
        }
        Ok(())
    }

    /// The space and the last comma keep an offset in the brackets themselves out of every item.
    fn items(&mut self, node: &'a Node, bracket: Bracket, shape: Option<Shape>, owner: &'a str) -> Written<'a> {
        let (open, close) = bracket.pair();
        self.text.extend([open, ' ']);
        let (naming, mut previous_end, mut seen) = (Naming::inside(shape), None, BTreeMap::new());
        for Item { key, value, .. } in node.items().iter().filter(|item| !item.value.broken) {
            let (key, name) = (key.as_ref(), key.as_ref().map(|key| key.text.as_str()));
            if let Some((key, first)) = key.and_then(|key| Some((key, seen.insert(&key.text, key)?))) {
                return Err(Mistake::twice(value, key, first));
            }
            let shape = shape.and_then(|shape| inner_shape(shape, None, name)).map(|(shape, _)| shape);
            let part = Part { node: value, key, shape, owner: name.unwrap_or(owner), naming, previous_end };
            self.part(part, bracket == Bracket::Curly)?;
            self.text.push(',');
            previous_end = Some(value.span.end);
        }
        self.text.push(close);
        Ok(())
    }

    fn number(&mut self, Number { value, whole }: Number, shape: Option<Shape>) {
        let is_exact = |whole: &i128| !matches!(shape, Some(Shape::Number)) || *whole != 0 || value.is_sign_positive();
        // Writing to a string cannot fail.
        _ = match whole.filter(|whole| whole.unsigned_abs() <= u64::MAX.into()).filter(is_exact) {
            Some(whole) => write!(self.text, "{whole}"),
            None => write!(self.text, "{value:?}"),
        };
    }

    /// One that is no identifier is replaced by one that no type has.
    fn word(&mut self, word: &str) {
        let is_plain = word.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        self.text += if is_plain && word.starts_with(char::is_alphabetic) { word } else { "_" };
    }
}

/// `(..)`, for `Word((..))`.
pub(super) fn own_brackets(node: &Node) -> Option<&Node> {
    node.wrapped().filter(|inner| !inner.broken && inner.group().is_some_and(|group| group.bracket == Bracket::Round))
}
