use std::{
    collections::BTreeSet,
    sync::{Arc, atomic::Ordering::Relaxed},
};

use audiograph_schema::telemetry::{Frame, Notification};

use super::{Remote, frame::Namer, hub::Hub};
use crate::Renderer;

/// Watches a running mixer. While one exists, the renderer reports every instance, about a hundred times a second.
pub struct Observer {
    hub: Arc<Hub>,
    cursor: u64,
}

impl Observer {
    pub(super) fn new(hub: Arc<Hub>) -> Self {
        hub.shared.observers.fetch_add(1, Relaxed);
        let cursor = hub.pumped().history.end();
        Self { hub, cursor }
    }

    /// The mixer's latest state, with what has happened since the last call.
    pub fn frame(&mut self) -> Frame {
        let report = {
            let mut report = self.hub.shared.report();
            report.seen = true;
            report.clone()
        };
        let music = report.music.iter().filter_map(|state| self.hub.lock().directory.music(state)).collect();
        let (namer, notifications): (_, Vec<Notification>) = {
            let locked = self.hub.pumped();
            self.hub.shared.count_dropped(locked.history.skip_lost(&mut self.cursor));
            (Namer::new(&self.hub, &locked), std::iter::from_fn(|| locked.history.read(&mut self.cursor)).collect())
        };
        let (remote, events) =
            (Remote { hub: self.hub.clone() }, BTreeSet::from_iter(notifications.iter().map(|it| it.event)));
        let event_names = events.into_iter().filter_map(|event| remote.event_name(event)).collect();
        Frame { music, notifications, event_names, counters: self.hub.shared.counters(), ..namer.frame(&report) }
    }

    /// For a tool that renders on its own thread, and calls this after each block: a frame whenever one is due or
    /// anything has happened, so that even a short sound is seen.
    pub fn follow(&mut self, renderer: &mut Renderer) -> Option<Frame> {
        if self.hub.shared.report().clock != self.hub.clock() {
            if self.hub.pumped().history.end() == self.cursor {
                return None;
            }
            renderer.report();
        }
        Some(self.frame())
    }
}

impl Drop for Observer {
    fn drop(&mut self) {
        self.hub.shared.observers.fetch_sub(1, Relaxed);
    }
}
