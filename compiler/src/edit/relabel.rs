//! Renaming what is not an asset: a parameter's label, or a line's key.

use audiograph_schema::Parameter;

use super::EditError;
use super::rename::{rewrite, rewrite_scene};
use super::splice::Splices;
use crate::Source;
use crate::syntax::{Node, Span, quote};

/// Renames one of a parameter's labels, and every use of it in `sources`.
pub fn rename_label<'a>(
    sources: impl IntoIterator<Item = &'a mut Source>,
    parameter: &str,
    old: &str,
    new: &str,
) -> Result<(), EditError> {
    let sources: Vec<_> = sources.into_iter().collect();
    let defined = sources.iter().find_map(|source| source.assets().parameters.get(parameter).map(|found| &**found));
    match defined {
        Some(Parameter::Label(labels)) if labels.of.iter().any(|label| label.as_str() == old) => {
            if old != new && labels.of.iter().any(|label| label.as_str() == new) {
                return Err(EditError::Taken(new.into()));
            }
        }
        _ => return Err(EditError::NotThere),
    }
    rewrite(sources, &[old], |_, root| {
        let definition = root.item("parameters").and_then(|section| section.value.item(parameter));
        let definition = definition.map(|item| item.value.span.clone()).unwrap_or_default();
        replace(root, new, |node| match definition.contains(&node.span.start) && node.text() == Some(old) {
            true => vec![node.span.clone()],
            false => label_uses(node, parameter, old),
        })
    })
}

/// The text of a scene, with a label renamed. `pieces` are the events whose music follows the parameter.
pub fn rename_label_in_scene(
    text: &str,
    parameter: &str,
    pieces: &[&str],
    old: &str,
    new: &str,
) -> Result<String, EditError> {
    if !text.contains(old) {
        return Ok(text.into());
    }
    rewrite_scene(text, |root| {
        let mut ids = Vec::new();
        root.visit_mut(&mut |node| {
            let is_piece = pieces.iter().any(|piece| field(node, "event", piece).is_some());
            ids.extend(node.item("id").filter(|_| is_piece).and_then(|id| id.value.plain().text()).map(String::from));
        });
        replace(root, new, |node| {
            let selected = node.item("select").and_then(|labels| field(&labels.value, parameter, old));
            let section = field(node, "section", old).filter(|_| ids.iter().any(|id| field(node, "id", id).is_some()));
            label_uses(node, parameter, old).into_iter().chain(selected).chain(section).collect()
        })
    })
}

/// Renames a line's key wherever a node speaks it or a caption shows it.
pub fn rename_line<'a>(
    sources: impl IntoIterator<Item = &'a mut Source>,
    old: &str,
    new: &str,
) -> Result<(), EditError> {
    rewrite(sources.into_iter().collect(), &[old], |_, root| {
        replace(root, new, |node| {
            let spoken = field(node.wrapped().unwrap_or(node), "key", old).filter(|_| node.word() == Some("Line"));
            spoken.into_iter().chain(field(node, "caption", old)).collect()
        })
    })
}

/// The text of a scene, with a line's key renamed.
pub fn rename_line_in_scene(text: &str, old: &str, new: &str) -> Result<String, EditError> {
    if !text.contains(old) {
        return Ok(text.into());
    }
    rewrite_scene(text, |root| replace(root, new, |node| field(node, "line", old).into_iter().collect()))
}

/// Puts `new` in each place that `find` gives for any node.
fn replace(root: &mut Node, new: &str, find: impl Fn(&Node) -> Vec<Span>) -> Splices {
    let mut splices = Splices::new();
    root.visit_mut(&mut |node| splices.extend(find(node).into_iter().map(|span| (span, quote(new)))));
    splices
}

/// Where a node's field is, if it holds `text`.
fn field(node: &Node, name: &str, text: &str) -> Option<Span> {
    Some(node.item(name)?.value.plain()).filter(|value| value.text() == Some(text)).map(|value| value.span.clone())
}

/// The label in a node that names the parameter: as a selection, a condition, a case, a section, a curve's value, or an
/// end of a transition.
fn label_uses(node: &Node, parameter: &str, old: &str) -> Vec<Span> {
    if field(node, "parameter", parameter).is_none() {
        return Vec::new();
    }
    let key = |map: &str| Some(node.item(map)?.value.item(old)?.key.as_ref()?.span.clone());
    let rules = node.item("transitions").into_iter().flat_map(|list| list.value.items());
    let ends = rules.flat_map(|rule| ["from", "to"].map(|end| field(&rule.value, end, old)));
    [field(node, "label", old), key("cases"), key("sections"), key("labels")]
        .into_iter()
        .chain(ends)
        .flatten()
        .collect()
}
