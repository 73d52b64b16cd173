//! Hands each good build to every engine that is listening.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, Instant};

use audiograph_compiler::Build;
use audiograph_schema::telemetry::Frame;
use audiograph_schema::{AssetKey, Content, Event, Kind, Name, Section, check};
use audiograph_tools::link::{Link, Status};

use super::listening::{Listening, Originals};

/// How long the window waits for a game to take back what was only for listening.
const PATIENCE: Duration = Duration::from_secs(2);

#[derive(Default)]
struct State {
    build: Option<Arc<Build>>,
    /// Events that no file has, through which a snapshot or a line can be tried.
    helpers: Section<Event>,
    listening: Listening,
    originals: Originals,
    links: Vec<Weak<Link>>,
}

/// Shared between the window and the builder's thread.
#[derive(Clone, Default)]
pub struct Supply(Arc<Mutex<State>>);

impl Supply {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn publish(&self, build: Arc<Build>) {
        let mut state = self.lock();
        // Freeing a large build takes a moment, which the edit need not wait for.
        let _old = state.build.replace(build);
        state.send();
    }

    pub fn add(&self, link: &Arc<Link>) {
        let mut state = self.lock();
        state.links.retain(|link| link.strong_count() > 0);
        state.links.insert(0, Arc::downgrade(link));
        state.send();
    }

    pub(super) fn set_listening(&self, listening: Listening) {
        let mut state = self.lock();
        if state.listening != listening {
            state.listening = listening;
            state.send();
        }
    }

    /// Takes out of the mixer's reports what was added only for listening.
    pub(super) fn restore(&self, mut frames: Vec<Frame>) -> Vec<Frame> {
        let state = self.lock();
        frames.iter_mut().for_each(|frame| state.originals.restore(frame));
        frames
    }

    /// Stops feeding a game. Edits outlast the link and a mute travels as one, so the game is first given the mix without.
    pub fn release(&self, link: &Arc<Link>) {
        let mut state = self.lock();
        state.links.retain(|other| other.as_ptr() != Arc::as_ptr(link));
        let Some(content) = state.content().filter(|_| state.listening != Listening::default()) else { return };
        state.send_to(link, content.into());
        drop(state);
        let began = Instant::now();
        while matches!(link.status(), Status::Connected { synced: false, .. }) && began.elapsed() < PATIENCE {
            std::thread::sleep(Duration::from_millis(2));
        }
    }

    pub fn set_helper(&self, name: Name, event: Event) {
        let mut state = self.lock();
        state.helpers.insert(name, Arc::new(event));
        state.send();
    }
}

impl State {
    fn send(&mut self) {
        let Some(mut content) = self.content() else { return };
        self.originals = self.listening.apply(&mut content);
        let content = Arc::new(content);
        self.links.iter().filter_map(Weak::upgrade).for_each(|link| self.send_to(&link, content.clone()));
    }

    /// The latest build, with the helpers.
    fn content(&self) -> Option<Content> {
        let mut content = self.build.as_ref()?.content.clone();
        for (name, event) in &self.helpers {
            // What it plays may have been renamed or deleted since.
            if check::asset(&AssetKey::new(Kind::Event, name.clone()), &**event, &content).is_empty() {
                content.assets.events.insert(name.clone(), event.clone());
            }
        }
        Some(content)
    }

    fn send_to(&self, link: &Link, content: Arc<Content>) {
        let blobs = self.build.as_ref().map(|build| build.blobs.clone()).unwrap_or_default();
        link.sync(content, Arc::new(move |hash| blobs.read(hash)));
    }
}
