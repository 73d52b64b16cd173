//! Hands each good build to every engine that is listening.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use audiograph_compiler::Build;
use audiograph_schema::{Event, Name, Section};
use audiograph_tools::link::Link;

#[derive(Default)]
struct State {
    build: Option<Arc<Build>>,
    /// Events that no file has, through which a snapshot or a line can be tried.
    helpers: Section<Event>,
    links: Vec<Weak<Link>>,
}

/// Shared between the window and the builder's thread.
#[derive(Clone, Default)]
pub struct Feed(Arc<Mutex<State>>);

impl Feed {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn publish(&self, build: Arc<Build>) {
        let mut state = self.lock();
        state.build = Some(build);
        state.send();
    }

    pub fn add(&self, link: &Arc<Link>) {
        let mut state = self.lock();
        state.links.retain(|link| link.strong_count() > 0);
        state.links.insert(0, Arc::downgrade(link));
        state.send();
    }

    pub fn set_helper(&self, name: Name, event: Event) {
        let mut state = self.lock();
        state.helpers.insert(name, Arc::new(event));
        state.send();
    }
}

impl State {
    fn send(&self) {
        let Some(Build { content, blobs, .. }) = self.build.as_deref() else { return };
        for link in self.links.iter().filter_map(Weak::upgrade) {
            let (mut content, blobs) = (content.clone(), blobs.clone());
            for (name, event) in &self.helpers {
                let key = audiograph_schema::AssetKey::new(audiograph_schema::Kind::Event, name.clone());
                // What it plays may have been renamed or deleted since.
                if audiograph_schema::check::asset(&key, &**event, &content).is_empty() {
                    content.assets.events.insert(name.clone(), event.clone());
                }
            }
            link.sync(content, Arc::new(move |hash| blobs.read(hash)));
        }
    }
}
