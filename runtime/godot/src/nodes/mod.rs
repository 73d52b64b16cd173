//! The nodes. They are tools, for the sake of the inspector, but in the editor they make no call of the engine.

mod bank;
mod emitters;
mod listeners;
mod map;
mod source;
mod zones;

use godot::prelude::*;

use crate::{
    error::Outcome,
    session::{self, Session},
};

/// Works for a node that is in a running game's tree, and reports a failure under its name.
fn in_game(node: &Gd<Node>, work: impl FnOnce(&mut Session) -> Outcome) -> bool {
    let is_live = node.is_inside_tree() && !session::is_editor();
    is_live && session::with(work).inspect_err(|failure| _ = failure.clone().of(node).report()).is_ok()
}

fn leave_world(node: &Gd<Node>) {
    session::if_running(|session| session.world.remove(node.instance_id(), &mut session.engine));
}
