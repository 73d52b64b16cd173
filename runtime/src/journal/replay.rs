//! What a replay needs of an engine, beyond the calls that a game makes.

use std::sync::atomic::Ordering::Relaxed;

use audiograph_schema::{
    journal::{Keyframe, Note},
    state::State,
};

use crate::{Engine, Error, Post};

impl Engine {
    /// Makes a new engine go on from a keyframe.
    #[doc(hidden)]
    pub fn replay_keyframe(&mut self, keyframe: &Keyframe) -> Result<(), Error> {
        self.replay_batch(keyframe.commands.clone());
        State::from_bytes(&keyframe.state).map(|state| self.replay_state(state)).map_err(Error::from)
    }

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
