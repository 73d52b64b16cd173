//! Which banks an engine has, and whether another fits with them.

use std::{
    collections::{BTreeSet, HashSet},
    sync::Arc,
};

use audiograph_schema::{
    AssetKey, Assets, Content, EventId, Kind, Name, Patch,
    bank::{MAIN, Manifest},
};

use super::{Bank, BankError};
use crate::media::{Cause, Homes, Update};

/// The loaded banks as they were built, main first. Live edits change the engine's assets, not these.
#[derive(Clone, Default)]
pub(crate) struct Registry {
    loaded: Vec<Manifest>,
    homes: Arc<Homes>,
    /// A bank is here once for each hold on it beyond its load.
    holds: Vec<Name>,
    /// A hash of the name of all that any bank has had. Only those of a new bank that are here can be in two.
    seen: HashSet<u64>,
}

impl Registry {
    pub fn names(&self) -> impl Iterator<Item = &Name> {
        self.loaded.iter().map(|manifest| &manifest.name)
    }

    /// Checks that `bank` fits, and has `apply` add it to the engine.
    pub fn load<T, E: From<BankError>>(
        &mut self,
        bank: Bank,
        apply: impl FnOnce(Update) -> Result<T, E>,
    ) -> Result<T, E> {
        let manifest = bank.manifest.clone();
        if self.names().any(|name| *name == manifest.name) {
            return Err(BankError::AlreadyLoaded(manifest.name).into());
        }
        let shared = self.seen_before(&manifest);
        if let Some(reason) = self.loaded.iter().find_map(|loaded| conflict(loaded, &manifest, &shared)) {
            return Err(BankError::Mismatch { bank: manifest.name, reason }.into());
        }
        let mut update = bank.into_update();
        if *manifest.name != *MAIN {
            update.homes = self.homes_with(&manifest);
        }
        let homes = update.homes.clone();
        let applied = apply(update)?;
        self.homes = homes.unwrap_or_else(|| self.homes.clone());
        self.loaded.push(manifest);
        Ok(applied)
    }

    pub fn hold(&mut self, name: &str) -> Result<(), BankError> {
        let name = self.names().find(|loaded| ***loaded == *name).ok_or_else(|| BankError::NotLoaded(name.into()))?;
        self.holds.push(name.clone());
        Ok(())
    }

    /// Lets go of one hold. After the last, has `apply` remove whatever only this bank has.
    pub fn unload<E: From<BankError>>(
        &mut self,
        name: &str,
        apply: impl FnOnce(Update) -> Result<(), E>,
    ) -> Result<(), E> {
        if let Some(hold) = self.holds.iter().position(|held| **held == *name) {
            self.holds.swap_remove(hold);
            return Ok(());
        }
        if name == MAIN {
            return Err(BankError::UnloadMain.into());
        }
        let index =
            self.names().position(|loaded| **loaded == *name).ok_or_else(|| BankError::NotLoaded(name.into()))?;
        let others = || self.loaded.iter().filter(|other| *other.name != *name);
        let is_shared = |key: &AssetKey| others().any(|other| other.content.contains(key.kind, &key.name));
        let removed = keys(&self.loaded[index].content).filter(|key| !is_shared(key)).collect();
        let patch = Patch { content: Content::default(), removed };
        apply(Update { patch, media: Vec::new(), cause: Cause::Unload(name.into()), homes: None })?;
        self.loaded.remove(index);
        Ok(())
    }

    /// Has `apply` change loaded banks into newer builds of them, all at once.
    pub fn reload<E: From<BankError>>(
        &mut self,
        banks: impl IntoIterator<Item = Bank>,
        apply: impl FnOnce(Update) -> Result<(), E>,
    ) -> Result<(), E> {
        let (mut next, mut media) = (self.clone(), Vec::new());
        for bank in banks {
            let (manifest, name) = (bank.manifest.clone(), bank.manifest.name.clone());
            let index = self.names().position(|it| *it == name).ok_or_else(|| BankError::NotLoaded(name.clone()))?;
            if manifest.sample_rate != self.loaded[index].sample_rate {
                return Err(BankError::Mismatch { bank: name, reason: "its sample rate needs a restart".into() }.into());
            }
            let update = bank.into_update();
            next.loaded[index] = manifest;
            next.homes = update.homes.unwrap_or(next.homes);
            media.extend(update.media);
        }
        next.seen.clear();
        for (index, bank) in next.loaded.clone().iter().enumerate() {
            let shared = next.seen_before(bank);
            if let Some(reason) = next.loaded[..index].iter().find_map(|earlier| conflict(earlier, bank, &shared)) {
                return Err(BankError::Mismatch { bank: bank.name.clone(), reason }.into());
            }
        }
        let patch = self.content().diff(&next.content());
        let Content { clips, bakes, .. } = &patch.content;
        let changed: BTreeSet<_> = clips.values().map(|clip| clip.media).chain(bakes.values().copied()).collect();
        media.retain(|(hash, _)| changed.contains(hash));
        apply(Update { patch, media, cause: Cause::Edit, homes: Some(next.homes.clone()) })?;
        *self = next;
        Ok(())
    }

    /// Notes what a bank has, and returns those of its assets and clips that another may have too.
    fn seen_before(&mut self, bank: &Manifest) -> Vec<AssetKey> {
        self.seen.reserve(bank.content.assets.events.len());
        keys(&bank.content).filter(|key| !self.seen.insert(EventId::new(&key.name).0 ^ key.kind as u64)).collect()
    }

    fn content(&self) -> Content {
        let mut all = Content::default();
        self.loaded.iter().for_each(|bank| all.apply(&Patch { content: bank.content.clone(), removed: Vec::new() }));
        all
    }

    /// New homes, if the bank has events that the main bank did not expect there, as one added after release does.
    fn homes_with(&self, bank: &Manifest) -> Option<Arc<Homes>> {
        let events = bank.content.assets.events.keys();
        let mut unexpected =
            events.filter(|event| self.homes.bank_of(EventId::new(event)) != Some(&bank.name)).peekable();
        unexpected.peek()?;
        let mut homes = Homes::clone(&self.homes);
        unexpected.for_each(|event| homes.insert(event, &bank.name));
        Some(Arc::new(homes))
    }
}

fn keys(content: &Content) -> impl Iterator<Item = AssetKey> {
    let clips = content.clips.keys().map(|name| AssetKey::new(Kind::Clip, name.clone()));
    content.assets.iter().map(|(key, _)| key).chain(clips)
}

/// Why `new` cannot be loaded beside `loaded`. References that do not resolve are found when the update is applied.
/// `shared` has all that both may have.
fn conflict(loaded: &Manifest, new: &Manifest, shared: &[AssetKey]) -> Option<String> {
    let other = &loaded.name;
    let platform = |bank: &Manifest| bank.platform.as_ref().map_or("no platform".into(), |name| format!("{name:?}"));
    if new.project != loaded.project {
        Some(format!("it is from project {:?}, and {other:?} from {:?}", new.project, loaded.project))
    } else if new.platform != loaded.platform {
        Some(format!("it was built for {}, and {other:?} for {}", platform(new), platform(loaded)))
    } else if new.sample_rate != loaded.sample_rate {
        Some(format!("it was built for {} Hz, and {other:?} for {} Hz", new.sample_rate, loaded.sample_rate))
    } else if new.content.assets.project.is_some() {
        Some(format!("it has project settings, which belong in {MAIN:?}"))
    } else {
        let twice = shared
            .iter()
            .find(|key| loaded.content.contains(key.kind, &key.name) && differ(&loaded.content, &new.content, key))?;
        Some(format!("it and {other:?} each have their own {twice}"))
    }
}

fn differ(a: &Content, b: &Content, key: &AssetKey) -> bool {
    let only = |content: &Content| {
        let mut assets = Assets::default();
        assets.copy(key, &content.assets);
        assets
    };
    if key.kind == Kind::Clip { a.clips.get(&key.name) != b.clips.get(&key.name) } else { only(a) != only(b) }
}
