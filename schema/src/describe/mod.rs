//! Fields, units, ranges and docs as data.
//!
//! [`asset`] derives [`Describe`] for a type. Its [`Shape`] drives the inspector and the format reference, its
//! [`Value`] is what the inspector shows, and a [`Walker`] visits it to check ranges and references.

mod builtin;
mod path;
mod value;
mod walker;

pub use audiograph_derive::asset;
pub use path::{Path, Step};
pub use value::Value;
pub use walker::Walker;

use crate::Kind;

/// A type whose fields are known at run time.
pub trait Describe {
    /// Whether its shape is a [`Shape::Record`].
    #[doc(hidden)]
    const IS_RECORD: bool = false;

    /// What values of the type look like.
    fn shape() -> Shape;
    /// The value as a tree, with every field present.
    fn to_value(&self) -> Value;
    /// Shows `walker` every number and reference inside.
    fn walk(&self, walker: &mut Walker<'_>);
}

/// [`Describe`] behind a pointer.
pub trait Described: Send + Sync {
    /// See [`Describe::to_value`].
    fn value(&self) -> Value;
    /// See [`Describe::walk`].
    fn visit(&self, walker: &mut Walker<'_>);
}

impl<T: Describe + Send + Sync> Described for T {
    fn value(&self) -> Value {
        self.to_value()
    }

    fn visit(&self, walker: &mut Walker<'_>) {
        self.walk(walker);
    }
}

/// What values of a type look like. Inner shapes are functions because nodes contain nodes.
#[derive(Clone, Copy, Debug)]
pub enum Shape {
    /// `true` or `false`.
    Bool,
    /// A whole number, not negative.
    Integer,
    /// Any finite number.
    Number,
    /// A number, or a pair to draw from: a [`Value::Number`] or a [`Value::Tuple`] of two.
    Range,
    /// A string.
    Text,
    /// A string that names an asset.
    Ref(Kind),
    /// The inner value, or [`Value::Unset`].
    Optional(fn() -> Shape),
    /// `[a, b]`.
    List(fn() -> Shape),
    /// So many values of one shape, as in `(1, 2)`.
    Tuple(usize, fn() -> Shape),
    /// `{"key": value}`: the shapes of the keys, which are strings, and of the values.
    Map(fn() -> Shape, fn() -> Shape),
    /// `(field: value)`.
    Record(&'static Record),
    /// A record that a source may shorten to the value of its first field, as with a send.
    Shorthand(&'static Record),
    /// `Variant` or `Variant(..)`.
    Choice(&'static Choice),
}

impl Shape {
    /// A record's [shorthand](Self::Shorthand).
    pub(crate) fn shortened(self) -> Self {
        if let Self::Record(record) = self { Self::Shorthand(record) } else { self }
    }
}

/// A struct.
#[derive(Debug)]
pub struct Record {
    /// The type's name.
    pub name: &'static str,
    /// What it is for.
    pub doc: &'static str,
    /// Its fields, in order.
    pub fields: &'static [Field],
}

/// A struct's field, or a variant's payload.
#[derive(Debug)]
pub struct Field {
    /// The name in sources.
    pub name: &'static str,
    /// What it means.
    pub doc: &'static str,
    /// The unit of its numbers, or nothing.
    pub unit: &'static str,
    /// The inclusive bounds of every number inside it, down to the next record.
    pub range: Option<(f64, f64)>,
    /// Whether its text is a path or a glob within the project.
    pub is_file: bool,
    /// Its value when left out. A field without one is required.
    pub default: Option<fn() -> Value>,
    /// Its type.
    pub shape: fn() -> Shape,
}

/// An enum.
#[derive(Debug)]
pub struct Choice {
    /// The type's name.
    pub name: &'static str,
    /// What it is for.
    pub doc: &'static str,
    /// Its variants, in order.
    pub variants: &'static [Variant],
}

/// One variant of a [`Choice`].
#[derive(Debug)]
pub struct Variant {
    /// The name in sources.
    pub name: &'static str,
    /// What it means.
    pub doc: &'static str,
    /// What it holds. A record's fields are written straight inside the variant's brackets.
    pub payload: Option<Field>,
}
