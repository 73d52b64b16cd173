//! What a replay needs of an engine, beyond the calls that a game makes.

use std::sync::atomic::Ordering::Relaxed;

use audiograph_schema::journal::Note;

use crate::{Engine, Post};

impl Engine {
    /// Restores a state, or makes observers see a refusal or the loss or return of the device. Other notes do nothing.
    #[doc(hidden)]
    pub fn replay_note(&mut self, note: &Note) {
        match note {
            Note::Refused(refusal) => {
                let post = refusal.name.as_deref().map_or(Post::new(refusal.event), Post::new);
                self.hub.refuse(&post, refusal.why.clone());
            }
            Note::Restore(state) => self.replay_state((**state).clone()),
            Note::Device(is_there) => self.hub.shared.no_device.store(!is_there, Relaxed),
            _ => {}
        }
    }
}
