//! Cut, Copy, Paste and Duplicate for a node that has been clicked in the tree or among a region's takes.

use audiograph_schema::describe::{Path, Value};
use audiograph_schema::{Kind, Node};
use eframe::egui::Ui;

use crate::context::{Action, Cx};
use crate::model::{Edit, Part, PathExt, Subject, nodes};
use crate::widgets::clipboard;

/// The selected event with its value, and the path of the node in it that is selected.
fn node<'a>(cx: &Cx<'a>) -> Option<(Subject, Value, &'a Path)> {
    let path = cx.selection.focus.as_ref()?;
    let (event, steps) = Subject::of(path).filter(|(subject, _)| subject.kind() == Some(Kind::Event))?;
    let value = cx.document.value(&event)?;
    Part::new(&value, event.shape(), None).at(steps)?.is_node().then_some((event, value, path))
}

pub fn is_node(cx: &Cx) -> bool {
    node(cx).is_some()
}

/// Returns what has been copied.
pub fn copy(ui: &Ui, cx: &mut Cx, removes: bool) -> Option<Value> {
    let (event, value, path) = node(cx)?;
    let (root, depth) = (Part::new(&value, event.shape(), None), event.path().0.len());
    let node = root.at(&path.0[depth..])?;
    let alone = nodes::standing_alone(root, path, node, cx.assets());
    clipboard::copy(ui, Node::TYPE, &alone);
    ui.ctx().copy_text(alone.pruned(node.shape).to_string());
    if removes {
        cx.gesture(nodes::removal(root, depth, path));
        cx.act(Action::Inspect(event.path()));
    }
    Some(alone)
}

pub fn paste(ui: &Ui, cx: &mut Cx) {
    let edit = clipboard::copied(ui, Node::TYPE).and_then(|new| addition(cx, Some(new)));
    edit.into_iter().for_each(|edit| cx.gesture(edit));
}

pub fn duplicate(cx: &mut Cx) {
    addition(cx, None).into_iter().for_each(|edit| cx.gesture(edit));
}

/// Puts `new` inside the node if that has room. Otherwise it goes, as a copy of the node does, next in its list or
/// into a layer with it.
fn addition(cx: &Cx, new: Option<Value>) -> Option<Edit> {
    let (event, value, path) = node(cx)?;
    let root = Part::new(&value, event.shape(), None);
    let node = root.at(&path.0[event.path().0.len()..])?;
    if let Some(inside) = new.clone().and_then(|new| nodes::add_to(node, path, new, cx.assets())) {
        return Some(inside);
    }
    let new = new.unwrap_or(node.value.clone());
    Some(match path.last_index().filter(|_| nodes::list_holder(root, path).is_some()) {
        Some(index) => Edit::Insert(path.parent().index(index + 1), new),
        None => Edit::Set(path.clone(), nodes::container(Node::LAYER, vec![node.value.clone(), new], cx.assets())?),
    })
}
