//! Exact copies of an offline engine, from which a replay goes on.

use std::sync::{Arc, mpsc};

use audiograph_schema::journal::Keyframe;

use super::{Engine, directory::Directory, linker::Linker};
use crate::{Renderer, boundary::Asker, render::RendererCopy};

/// An engine between two blocks, with the tails of its effects. A game's own effects lose theirs.
pub struct Checkpoint {
    renderer: RendererCopy,
    assets: Arc<Assets>,
}

/// Takes the checkpoints of one engine, and goes back to them.
#[derive(Default)]
pub struct Rewinder {
    /// Those of the last checkpoint that was taken or gone to, which the next shares if nothing has been loaded since.
    assets: Option<Arc<Assets>>,
}

struct Assets {
    linker: Linker,
    directory: Directory,
}

impl Checkpoint {
    /// About what it takes, without the assets and media that checkpoints share.
    pub fn bytes(&self) -> usize {
        self.renderer.bytes()
    }
}

impl Rewinder {
    /// Copies the engine as it stands.
    pub fn take(&mut self, engine: &Engine, renderer: &mut Renderer) -> Checkpoint {
        let assets = self.current(engine).unwrap_or_else(|| {
            let linker = engine.hub.linker().clone();
            Arc::new(Assets { linker, directory: engine.hub.lock().directory.clone() })
        });
        Checkpoint { renderer: renderer.copy(), assets: self.assets.insert(assets).clone() }
    }

    /// Makes the engine what it was at one of its own checkpoints.
    pub fn rewind(&mut self, engine: &Engine, renderer: &mut Renderer, to: &Checkpoint) {
        renderer.rewind(&to.renderer);
        if !self.current(engine).is_some_and(|current| Arc::ptr_eq(&current, &to.assets)) {
            *engine.hub.linker() = to.assets.linker.clone();
            engine.hub.pumped().directory = to.assets.directory.clone();
            engine.hub.shared.report().make_room(&to.assets.directory.mix);
        }
        self.assets = Some(to.assets.clone());
    }

    fn current(&self, engine: &Engine) -> Option<Arc<Assets>> {
        self.assets.clone().filter(|assets| assets.directory.revision == engine.remote().revision())
    }
}

impl Engine {
    /// What another engine, with other assets, needs to go on from where this one's renderer stands.
    #[doc(hidden)]
    pub fn keyframe(&self, renderer: &mut Renderer) -> Keyframe {
        let (send, capture) = mpsc::channel();
        self.hub.ask_for_state(&mut self.hub.pumped(), Asker::Game(send));
        renderer.render(&mut []);
        drop(self.hub.pumped());
        capture.try_recv().map(|capture| self.hub.keyframe(&capture)).unwrap_or_default()
    }
}
