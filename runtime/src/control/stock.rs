//! What is loaded, while an update is tried on it.
//!
//! Events and clips can be tens of thousands, so they are changed in place, and changed back if the update fails.

use std::{collections::HashMap, mem, sync::Arc};

use audiograph_schema::{Clip, Content, Event, Kind, Name, Patch, Section};

use crate::linked::{Take, Takes};

pub(super) struct Stock {
    pub content: Content,
    pub takes: Takes,
    /// What each take that has changed was before.
    pub old_takes: HashMap<Name, Option<Arc<Take>>>,
    /// Those that the patch has replaced or removed.
    old_events: Section<Event>,
    old_clips: Section<Clip>,
}

impl Stock {
    /// Applies `patch` to the content. The events and clips are moved out of `before`, and the rest is copied.
    pub fn patched(before: &mut Content, takes: &mut Takes, patch: &Patch) -> Self {
        let (events, clips) = (mem::take(&mut before.assets.events), mem::take(&mut before.clips));
        let old_events = overwritten(&events, &patch.content.assets.events, patch, Kind::Event);
        let old_clips = overwritten(&clips, &patch.content.clips, patch, Kind::Clip);
        let mut content = before.clone();
        content.assets.events = events;
        content.clips = clips;
        content.apply(patch);
        Self { content, takes: mem::take(takes), old_takes: HashMap::new(), old_events, old_clips }
    }

    pub fn replace_take(&mut self, name: &Name, take: Option<Arc<Take>>) {
        let old = match take {
            Some(take) => self.takes.insert(name.clone(), take),
            None => self.takes.remove(name),
        };
        self.old_takes.entry(name.clone()).or_insert(old);
    }

    /// Whether some media may no longer be named.
    pub fn may_free_media(&self, patch: &Patch) -> bool {
        let is_replaced =
            |(name, old): (&Name, &Arc<Clip>)| self.content.clips.get(name).is_none_or(|new| new.media != old.media);
        self.old_clips.iter().any(is_replaced) || !patch.content.bakes.is_empty() || !patch.removed.is_empty()
    }

    /// Gives back what [`patched`](Self::patched) took, as it was.
    pub fn undo(mut self, patch: &Patch, before: &mut Content, takes: &mut Takes) {
        for (name, old) in mem::take(&mut self.old_takes) {
            self.replace_take(&name, old);
        }
        *takes = self.takes;
        before.assets.events = reverted(self.content.assets.events, &patch.content.assets.events, self.old_events);
        before.clips = reverted(self.content.clips, &patch.content.clips, self.old_clips);
    }
}

fn overwritten<T>(section: &Section<T>, new: &Section<T>, patch: &Patch, kind: Kind) -> Section<T> {
    let removed = patch.removed.iter().filter(|key| key.kind == kind).map(|key| &key.name);
    new.keys().chain(removed).filter_map(|name| Some((name.clone(), section.get(name)?.clone()))).collect()
}

fn reverted<T>(mut section: Section<T>, new: &Section<T>, old: Section<T>) -> Section<T> {
    new.keys().for_each(|name| drop(section.remove(name)));
    section.extend(old);
    section
}
