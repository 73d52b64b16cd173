//! Cut, Copy, Paste and Duplicate for a node that has been clicked in the tree or among a region's takes.

use audiograph_schema::Kind;
use audiograph_schema::describe::{Path, Value};
use eframe::egui::Ui;

use crate::app::Command;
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

/// Returns what has been copied, if anything has.
pub fn run(command: Command, ui: &Ui, cx: &mut Cx) -> Option<Value> {
    let (event, value, path) = node(cx)?;
    let (root, depth, assets) = (Part::new(&value, event.shape(), None), event.path().0.len(), cx.assets());
    let node = root.at(&path.0[depth..])?;
    let alone = nodes::standing_alone(root, path, node, assets);
    // Next in its list, or else together with it.
    let beside = |new: Value| match path.last_index().filter(|_| nodes::list_holder(root, path).is_some()) {
        Some(index) => Some(Edit::Insert(path.parent().index(index + 1), new)),
        None => Some(Edit::Set(path.clone(), nodes::container("Layer", vec![node.value.clone(), new], assets)?)),
    };
    match command {
        Command::Duplicate => cx.gesture(beside(node.value.clone())?),
        Command::Paste => {
            let new: Value = clipboard::copied(ui, "Node")?;
            cx.gesture(nodes::add_to(node, path, new.clone(), assets).or_else(|| beside(new))?);
        }
        _ => {
            clipboard::copy(ui, "Node", &alone);
            ui.ctx().copy_text(alone.pruned(node.shape).to_string());
            if command == Command::Cut {
                cx.gesture(nodes::removal(root, depth, path));
                cx.act(Action::Inspect(event.path()));
            }
            return Some(alone);
        }
    }
    None
}
