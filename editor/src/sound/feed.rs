//! Hands each good build to every engine that is listening.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, Instant};

use audiograph_compiler::Build;
use audiograph_schema::{Bus, Event, MASTER, Name, Section};
use audiograph_tools::link::{Link, Status};

/// How long the window waits for a game to take its mutes back.
const PATIENCE: Duration = Duration::from_secs(2);

#[derive(Default)]
struct State {
    build: Option<Arc<Build>>,
    /// Events that no file has, through which a snapshot or a line can be tried.
    helpers: Section<Event>,
    /// The buses that are muted for listening.
    mutes: BTreeSet<Name>,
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

    pub fn set_mutes(&self, mutes: &BTreeSet<Name>) {
        let mut state = self.lock();
        state.mutes.clone_from(mutes);
        state.send();
    }

    /// Stops feeding a game. Edits outlast the link and a mute travels as one, so the game is first given the mix without.
    pub fn release(&self, link: &Arc<Link>) {
        let mut state = self.lock();
        state.links.retain(|other| other.as_ptr() != Arc::as_ptr(link));
        if state.mutes.is_empty() {
            return;
        }
        state.send_to(link, &BTreeSet::new());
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
    fn send(&self) {
        self.links.iter().filter_map(Weak::upgrade).for_each(|link| self.send_to(&link, &self.mutes));
    }

    fn send_to(&self, link: &Link, mutes: &BTreeSet<Name>) {
        let Some(Build { content, blobs, .. }) = self.build.as_deref() else { return };
        let (mut content, blobs) = (content.clone(), blobs.clone());
        for (name, event) in &self.helpers {
            let key = audiograph_schema::AssetKey::new(audiograph_schema::Kind::Event, name.clone());
            // What it plays may have been renamed or deleted since.
            if audiograph_schema::check::asset(&key, &**event, &content).is_empty() {
                content.assets.events.insert(name.clone(), event.clone());
            }
        }
        for name in mutes {
            let buses = &mut content.assets.buses;
            if let Some(bus) = buses.get(name).cloned().or((name.as_str() == MASTER).then(Arc::default)) {
                buses.insert(name.clone(), Arc::new(Bus { mute: true, ..Bus::clone(&bus) }));
            }
        }
        link.sync(content, Arc::new(move |hash| blobs.read(hash)));
    }
}
