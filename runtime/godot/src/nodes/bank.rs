use godot::{classes::notify::NodeNotification, prelude::*, register::info::PropertyInfo};

use super::in_game;
use crate::{files, inspector, session};

/// Keeps a bank loaded while it is in the tree.
///
/// Put one in each scene that needs the bank. It loads as the scene enters the tree, before any emitter plays, and is
/// unloaded once no node holds it. `main` needs none. To lose no frame, first call `Audiograph.load_bank_in_background`.
#[derive(GodotClass)]
#[class(base = Node, init, tool)]
struct AudiographBank {
    /// The bank's name, which is its file's without `.bank`.
    #[export]
    #[var(set = set_bank)]
    bank: StringName,
    is_held: bool,
    base: Base<Node>,
}

#[godot_api]
impl AudiographBank {
    /// Lets go of its bank, and holds this one.
    #[func]
    fn set_bank(&mut self, bank: StringName) {
        if bank != self.bank {
            self.release();
            self.bank = bank;
            self.hold();
        }
    }

    /// Whether it holds its bank. If not, the debugger has the reason.
    #[func]
    fn is_loaded(&self) -> bool {
        self.is_held
    }

    fn hold(&mut self) {
        self.is_held = !self.bank.is_empty() && in_game(&self.base(), |it| it.hold_bank(&self.bank.to_string()));
    }

    fn release(&mut self) {
        if std::mem::take(&mut self.is_held) {
            // A script may have unloaded it.
            session::if_running(|session| _ = session.engine.unload(&self.bank.to_string()));
        }
    }
}

#[godot_api]
impl INode for AudiographBank {
    fn on_notification(&mut self, what: NodeNotification) {
        match what {
            NodeNotification::ENTER_TREE => self.hold(),
            NodeNotification::EXIT_TREE => self.release(),
            _ => {}
        }
    }

    fn on_validate_property(&self, property: &mut PropertyInfo) {
        inspector::suggest(property, "bank", |_| files::names());
    }
}
