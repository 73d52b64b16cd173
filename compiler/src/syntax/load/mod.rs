//! From a tree to an asset or a scene, going on after mistakes.
//!
//! The `ron` crate does the decoding. It is given the tree as strict RON, and where it stops is traced back to a node.

mod strict;
mod wording;

use audiograph_schema::describe::{Describe, Shape};
use audiograph_schema::{AssetKey, Assets};
use ron::extensions::Extensions;
use serde::de::DeserializeOwned;

use self::strict::Strict;
use self::wording::Mistake;
use super::Node;
use crate::diagnostic::Problem;

/// Each mistake costs one more attempt.
const MAX_ATTEMPTS: usize = 100;
/// Bytes of stack that decoding may take for each bracket that it enters. An unoptimised build takes about 22 kB.
const STACK_PER_BRACKET: usize = 48 << 10;

/// The dialect of sources and scenes.
pub(crate) fn ron_options() -> ron::Options {
    let extensions = Extensions::IMPLICIT_SOME | Extensions::UNWRAP_VARIANT_NEWTYPES;
    // The parser has bounded the nesting.
    ron::Options::default().with_default_extension(extensions).without_recursion_limit()
}

/// Makes a `T` of as much of `node` as fits. What does not fit is reported, marked as broken, and left out.
pub(crate) fn load<T: DeserializeOwned + Describe>(node: &mut Node, problems: &mut Vec<Problem>) -> Option<T> {
    load_shaped(node, Some(T::shape()), problems)
}

/// The same for any type. Without a `shape`, fewer spellings are taken and mistakes are in `ron`'s words.
pub(crate) fn load_shaped<T: DeserializeOwned>(
    node: &mut Node,
    shape: Option<Shape>,
    problems: &mut Vec<Problem>,
) -> Option<T> {
    attempt(node, shape, problems, |from| T::deserialize(from))
}

/// The same for an asset, which is added to `assets`. False if none of it could be used.
pub(crate) fn load_asset(node: &mut Node, problems: &mut Vec<Problem>, key: &AssetKey, assets: &mut Assets) -> bool {
    attempt(node, Some(key.kind.shape()), problems, |from| assets.deserialize_entry(key, from)).is_some()
}

fn attempt<T>(
    root: &mut Node,
    shape: Option<Shape>,
    problems: &mut Vec<Problem>,
    mut read: impl FnMut(&mut ron::Deserializer<'_>) -> ron::Result<T>,
) -> Option<T> {
    for _ in 0..MAX_ATTEMPTS {
        let (culprit, problem) = match decode(root, shape, &mut read) {
            Ok(value) => return Some(value),
            Err(Mistake { node, problem }) => (std::ptr::from_ref(node), problem),
        };
        problems.extend(problem);
        if std::ptr::eq(culprit, root) {
            break;
        }
        root.visit_mut(&mut |node| node.broken |= std::ptr::eq(culprit, node));
    }
    None
}

fn decode<'a, T>(
    root: &'a Node,
    shape: Option<Shape>,
    read: impl FnOnce(&mut ron::Deserializer<'_>) -> ron::Result<T>,
) -> Result<T, Mistake<'a>> {
    let strict = Strict::of(root, shape)?;
    let explain = |offset, error| wording::explain(strict.parts_at(offset), &error);
    let mut from = ron::Deserializer::from_str_with_options(&strict.text, &ron_options())
        .map_err(|error| explain(0, error.code))?;
    let stack = (nesting(root) + 1) * STACK_PER_BRACKET;
    let value = stacker::maybe_grow(stack, stack, || read(&mut from)).and_then(|value| from.end().map(|()| value));
    value.map_err(|error| explain(strict.text.len() - from.remainder().len(), error))
}

/// How deep the brackets of a node go.
fn nesting(node: &Node) -> usize {
    node.items().iter().map(|item| nesting(&item.value) + 1).max().unwrap_or(0)
}
