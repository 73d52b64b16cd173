//! Keeps a game's loads and unloads working after a tool has edited what its banks were built against.

use std::collections::BTreeSet;

use audiograph_schema::{AssetKey, Content, Kind, Name, check};

use super::linker::Loaded;
use crate::media::{Cause, Update};

/// What kinds of update an engine has had.
#[derive(Clone, Default)]
pub(crate) struct Ledger {
    pub loaded: BTreeSet<Name>,
    /// How many loads and unloads there have been.
    pub bank_changes: u64,
    is_edited: bool,
}

impl Ledger {
    /// Takes out of a load the events and maps that name something edited away, which the tool then sends as they are now; and
    /// out of an unload the clips that an edit has given to another bank's events.
    pub(super) fn reconcile(&self, update: &mut Update, content: &Content) {
        if !self.is_edited || update.cause == Cause::Edit {
            return;
        }
        let (mut after, patch) = (content.clone(), &mut update.patch);
        after.apply(patch);
        let key = |name: &Name| AssetKey::new(Kind::Event, name.clone());
        patch
            .content
            .assets
            .events
            .retain(|name, event| check::asset(&key(name), &**event, &Loaded(&after)).is_empty());
        let key = |name: &Name| AssetKey::new(Kind::Map, name.clone());
        let Content { assets, bakes, .. } = &mut patch.content;
        assets.maps.retain(|name, map| check::asset(&key(name), &**map, &Loaded(&after)).is_empty());
        bakes.retain(|key, _| key.kind != Kind::Map || assets.maps.contains_key(&key.name));
        if !patch.removed.is_empty() {
            let uses = after.assets.iter().flat_map(|(key, asset)| check::uses(&key, asset));
            let used: BTreeSet<_> = uses.map(|used| used.target).filter(|key| key.kind == Kind::Clip).collect();
            patch.removed.retain(|key| !used.contains(key));
        }
    }

    /// Notes an update that has been applied. What an engine starts from is no edit.
    pub(super) fn enter(&mut self, cause: &Cause, is_first: bool) {
        match cause {
            Cause::Load(bank) => drop(self.loaded.insert(bank.clone())),
            Cause::Unload(bank) => drop(self.loaded.remove(bank)),
            Cause::Edit => self.is_edited |= !is_first,
        }
        self.bank_changes += u64::from(*cause != Cause::Edit);
    }
}
