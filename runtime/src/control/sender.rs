use std::sync::{Arc, atomic::Ordering::Release};

use audiograph_schema::command::Instance;

use super::{Error, Post, Which, batch::Batch, hub::Hub};

/// Posts and stops from any thread. Its calls join the engine's next commit.
#[derive(Clone)]
pub struct Sender {
    pub(super) hub: Arc<Hub>,
}

impl Sender {
    /// See [`Engine::post`](crate::Engine::post).
    pub fn post<'a>(&self, post: impl Into<Post<'a>>) -> Result<Instance, Error> {
        let mut locked = self.hub.lock();
        let mut sent = std::mem::replace(&mut locked.sent, Batch::new());
        let mut post = post.into();
        post.convert(&self.hub.options.coordinates);
        let posted = self.hub.post(&mut locked, &post, &mut sent);
        self.hub.has_sent.store(!sent.commands.is_empty(), Release);
        locked.sent = sent;
        posted
    }

    /// See [`Engine::stop`](crate::Engine::stop).
    pub fn stop<'a>(&self, which: impl Into<Which<'a>>) -> Result<(), Error> {
        self.queue_stop(which.into(), None)
    }

    /// See [`Engine::stop_over`](crate::Engine::stop_over).
    pub fn stop_over<'a>(&self, which: impl Into<Which<'a>>, fade_ms: f32) -> Result<(), Error> {
        self.queue_stop(which.into(), Some(fade_ms))
    }

    /// See [`Engine::is_playing`](crate::Engine::is_playing).
    pub fn is_playing(&self, instance: Instance) -> bool {
        self.hub.check_instance(instance).is_ok()
    }

    fn queue_stop(&self, which: Which<'_>, fade_ms: Option<f32>) -> Result<(), Error> {
        let stop = self.hub.stop(which, fade_ms)?;
        let mut locked = self.hub.lock();
        locked.sent.push(stop);
        self.hub.has_sent.store(true, Release);
        Ok(())
    }
}
