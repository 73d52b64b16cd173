//! Gives any node the volume, trims and effects of a `With`, which is written only while it changes something.

use audiograph_schema::describe::Path;
use audiograph_schema::{Assets, Node, Region, With};
use eframe::egui::Ui;

use super::form::Form;
use crate::arrangement::plain;
use crate::context::{Action, Cx};
use crate::model::{Edit, Part, PathExt, nodes, typed};
use crate::theme;
use crate::widgets::controls::caption;

const FIELDS: [&str; 12] = [
    With::VOLUME_DB,
    With::PITCH_ST,
    With::DELAY_MS,
    With::OFFSET_MS,
    With::LENGTH_MS,
    With::FADE_IN_MS,
    With::FADE_OUT_MS,
    With::LOOP_MS,
    With::EFFECTS,
    With::SENDS,
    With::BUS,
    With::CURVES,
];

/// The rows that the node at `page` would have inside a `With`. `root` stands `depth` steps along that path.
pub fn show(ui: &mut Ui, cx: &mut Cx, root: Part<'_>, depth: usize, page: &Path) {
    let at = |path: &Path| root.at(path.0.get(depth..)?);
    let is_treated =
        at(&page.parent()).is_some_and(|holder| holder.variant() == Node::WITH || holder.type_name() == Region::TYPE);
    let Some(node) = at(page).filter(|node| node.is_node() && !is_treated && typed(node.value).is_some_and(sounds))
    else {
        return;
    };
    let Some(with) = nodes::container(Node::WITH, vec![node.value.clone()], &Assets::default()) else { return };
    let (wrapping, mut wrapped, first) = (Edit::Set(page.clone(), with), root.value.clone(), cx.actions.len());
    wrapping.apply(&mut wrapped, depth);
    ui.add_space(theme::GAP);
    caption(ui, "How it plays here");
    Form::new(ui, cx, Part { value: &wrapped, ..root }, depth, page).rows(ui, &FIELDS);
    for action in &mut cx.actions[first..] {
        if let Action::Edit(edits) = action {
            edits.insert(0, wrapping.clone());
        }
    }
}

fn sounds(node: Node) -> bool {
    let is_other = matches!(node, Node::With(_) | Node::Clips(_) | Node::Music(_));
    !is_other && (crate::arrangement::tree::is_source(&node) || node.children().next().is_some())
}

/// If edits of a `With`'s own fields leave it changing nothing, the edit that takes it away.
pub fn unwrapping(with: Part<'_>, path: &Path, edits: &[Edit]) -> Option<Edit> {
    let is_own = |edit: &Edit| {
        edit.path() != path && edit.path().is_within(path) && !edit.path().is_within(&path.field(With::NODE))
    };
    let mut changed = (with.variant() == Node::WITH && edits.iter().all(is_own)).then(|| with.value.clone())?;
    edits.iter().try_for_each(|edit| edit.apply(&mut changed, path.0.len()))?;
    let is_bare = !matches!(plain::node_of(plain::region_of(typed(&changed)?)), Node::With(_));
    Some(Edit::Set(path.clone(), with.get(With::NODE).filter(|_| is_bare)?.value.clone()))
}
