//! Loads and checks assets, and does so again only for those that a change can reach.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};

use audiograph_schema::check::{self, World};
use audiograph_schema::{AssetKey, Assets, Kind, Name};

use super::resolve::{Reads, Resolved, is_glob, stem_of};
use super::sources::Sources;
use crate::diagnostic::Problem;
use crate::files::Files;
use crate::syntax;

/// What is remembered about one asset in a source.
#[derive(Default)]
pub(crate) struct Unit {
    /// The assets that it gave: itself, or a glob's events, in order.
    pub names: Vec<Name>,
    /// Everything that they refer to, in order.
    pub uses: Vec<AssetKey>,
    /// The audio that its patterns pass over.
    pub skipped: Vec<Name>,
    likes: Vec<Name>,
    reads: Reads,
    /// Whether its checks looked inside other assets. If not, a fader's move cannot affect it, though it names the bus.
    reads_others: bool,
}

#[derive(Default)]
pub(super) struct Units {
    pub units: BTreeMap<AssetKey, Unit>,
    pub assets: Assets,
    /// Those with mistakes. They are looked at again each time, since a fix can come from anywhere.
    pub faulty: BTreeSet<AssetKey>,
    /// Those that could not be loaded whole. Naming one is no further mistake.
    unloaded: BTreeSet<AssetKey>,
    /// Events with no `play`, which exist only for others to be `like`.
    templates: BTreeSet<AssetKey>,
    /// How many units name each audio file.
    pub clips: BTreeMap<Name, usize>,
    /// Set when `clips` gains or loses a name.
    pub clips_changed: bool,
    /// Set when an event is added, changed or removed.
    pub events_changed: bool,
}

/// The project as checks see it. It notes what they ask.
pub(super) struct View<'a> {
    units: &'a Units,
    files: &'a Files,
    uses: RefCell<Vec<AssetKey>>,
    has_read: Cell<bool>,
}

impl World for View<'_> {
    fn assets(&self) -> &Assets {
        self.has_read.set(true);
        &self.units.assets
    }

    fn contains(&self, kind: Kind, name: &str) -> bool {
        let key = AssetKey::new(kind, name);
        let Units { assets, unloaded, .. } = self.units;
        let found = match kind {
            Kind::Clip => self.files.contains(name),
            _ if assets.get(kind, name).is_some() || unloaded.contains(&key) => true,
            Kind::Event => unloaded.iter().any(|glob| is_glob(glob) && stem_of(&glob.name, name).is_some()),
            _ => false,
        };
        self.uses.borrow_mut().push(key);
        found
    }
}

/// One unit's assets, loaded as far as they can be.
pub(super) struct Loaded<'a> {
    pub resolved: Resolved<'a>,
    pub assets: Assets,
    pub is_whole: bool,
}

impl<'a> Loaded<'a> {
    pub fn new(key: &AssetKey, sources: &'a Sources, files: &Files) -> Option<Self> {
        let (mut resolved, mut assets) = (Resolved::new(key, sources, files)?, Assets::default());
        let mut problems = Vec::new();
        let is_read = syntax::load_asset(&mut resolved.tree.node, &mut problems, key, &mut assets);
        let is_sound = problems.is_empty() && resolved.problems.is_empty() && !resolved.tree.node.is_damaged();
        let is_whole = is_read && is_sound && !resolved.is_incomplete && !resolved.tree.has_bad_syntax;
        // What follows bad syntax may have been misread.
        if !resolved.tree.has_bad_syntax {
            resolved.problems.append(&mut problems);
        }
        if let Some(names) = &resolved.generated {
            assets.remove(key);
            let keys = names.iter().map(|name| AssetKey::new(key.kind, name.clone()));
            for event in keys.filter(|event| is_read && !sources.defines(event)) {
                let mut node = resolved.instance(key, &event.name);
                syntax::load_asset(&mut node, &mut Vec::<Problem>::new(), &event, &mut assets);
            }
        }
        Some(Self { resolved, assets, is_whole })
    }
}

impl Units {
    pub fn view<'a>(&'a self, files: &'a Files) -> View<'a> {
        View { units: self, files, uses: RefCell::default(), has_read: Cell::new(false) }
    }

    /// The unit that gave an asset.
    pub fn origin(&self, key: &AssetKey, sources: &Sources) -> AssetKey {
        let has_it =
            |glob: &&AssetKey| self.units.get(glob).is_some_and(|unit| unit.names.binary_search(&key.name).is_ok());
        let glob = sources.globs().filter(|_| key.kind == Kind::Event && !sources.defines(key)).find(has_it);
        glob.unwrap_or(key).clone()
    }

    /// Catches up with the `changed` assets, and with a change on disk that reaches those that read at least `stale`.
    pub fn update(&mut self, changed: BTreeSet<AssetKey>, stale: Option<Reads>, sources: &Sources, files: &Files) {
        let dirty = self.reached_by(changed, stale, sources);
        let mut touched = BTreeSet::new();
        for key in &dirty {
            for name in self.units.get_mut(key).map(|unit| std::mem::take(&mut unit.names)).unwrap_or_default() {
                let asset = AssetKey::new(key.kind, name);
                self.assets.remove(&asset);
                touched.insert(asset);
            }
        }
        touched.extend(std::mem::take(&mut self.unloaded));
        self.faulty.clear();
        self.templates.clear();
        dirty.iter().for_each(|key| self.load(key, sources, files));
        self.sort_out_templates();

        let mut gone: BTreeSet<_> =
            touched.iter().filter(|key| self.assets.get(key.kind, &key.name).is_none()).cloned().collect();
        if stale.is_some() {
            let missing = self.clips.keys().filter(|path| !files.contains(path));
            gone.extend(missing.map(|path| AssetKey::new(Kind::Clip, path.clone())));
        }
        touched.extend(dirty.iter().cloned());
        self.events_changed |= touched.iter().any(|key| key.kind == Kind::Event);
        let uses_any =
            |unit: &Unit, keys: &BTreeSet<AssetKey>| !keys.is_empty() && unit.uses.iter().any(|key| keys.contains(key));
        let is_affected = |unit: &Unit| uses_any(unit, &gone) || unit.reads_others && uses_any(unit, &touched);
        let mut unchecked = dirty;
        unchecked.extend(self.units.iter().filter(|(_, unit)| is_affected(unit)).map(|(key, _)| key.clone()));
        unchecked.iter().for_each(|key| self.check(key, files));
    }

    fn reached_by(&self, mut dirty: BTreeSet<AssetKey>, stale: Option<Reads>, sources: &Sources) -> BTreeSet<AssetKey> {
        let events: BTreeSet<Name> =
            dirty.iter().filter(|key| key.kind == Kind::Event).map(|key| key.name.clone()).collect();
        // An event written out takes the place of a glob's.
        let is_new_or_gone = |key: &&AssetKey| self.units.contains_key(key) != sources.defines(key);
        let renamed: Vec<_> =
            dirty.iter().filter(|key| key.kind == Kind::Event).filter(is_new_or_gone).cloned().collect();
        dirty.extend(
            sources.globs().filter(|glob| renamed.iter().any(|key| stem_of(&glob.name, &key.name).is_some())).cloned(),
        );
        let is_reached = |unit: &Unit| {
            stale.is_some_and(|stale| unit.reads >= stale) || unit.likes.iter().any(|name| events.contains(name))
        };
        dirty.extend(self.units.iter().filter(|(_, unit)| is_reached(unit)).map(|(key, _)| key.clone()));
        dirty.extend(self.faulty.iter().chain(&self.templates).cloned());
        dirty
    }

    fn load(&mut self, key: &AssetKey, sources: &Sources, files: &Files) {
        let Some(Loaded { resolved, assets, mut is_whole }) = Loaded::new(key, sources, files) else {
            self.set_uses(key, Vec::new());
            self.units.remove(key);
            return;
        };
        let names: Vec<Name> = assets.names(key.kind).cloned().collect();
        is_whole &= !is_glob(key) || names.iter().all(|name| !self.assets.events.contains_key(name));
        let unit = self.units.entry(key.clone()).or_default();
        unit.skipped = resolved.skipped.into_iter().flat_map(|(_, paths)| paths).collect();
        unit.likes = resolved.likes;
        unit.reads = resolved.reads;
        if is_whole && assets.events.get(&key.name).is_some_and(|event| event.play.is_none()) {
            self.templates.insert(key.clone());
        } else if is_whole {
            unit.names = names;
            self.assets.extend(&assets);
        } else {
            self.unloaded.insert(key.clone());
            self.faulty.insert(key.clone());
        }
    }

    /// An event with no `play` that nothing is like is a mistake.
    fn sort_out_templates(&mut self) {
        if !self.templates.is_empty() {
            let liked: BTreeSet<&Name> = self.units.values().flat_map(|unit| &unit.likes).collect();
            for key in self.templates.extract_if(.., |key| !liked.contains(&key.name)) {
                self.unloaded.insert(key.clone());
                self.faulty.insert(key);
            }
        }
    }

    fn check(&mut self, key: &AssetKey, files: &Files) {
        let (Some(unit), view) = (self.units.get(key), self.view(files)) else { return };
        let mut is_faulty = false;
        for name in &unit.names {
            let asset = self.assets.get(key.kind, name);
            let faults = asset.map(|asset| check::asset(&AssetKey::new(key.kind, name.clone()), asset, &view));
            is_faulty |= faults.is_some_and(|faults| !faults.is_empty());
        }
        let (reads_others, mut uses) = (view.has_read.get(), view.uses.take());
        uses.sort();
        uses.dedup();
        self.set_uses(key, uses);
        self.units.entry(key.clone()).and_modify(|unit| unit.reads_others = reads_others);
        self.faulty.extend(is_faulty.then(|| key.clone()));
    }

    fn set_uses(&mut self, key: &AssetKey, uses: Vec<AssetKey>) {
        let Some(unit) = self.units.get_mut(key).filter(|unit| unit.uses != uses) else { return };
        let is_clip = |key: &&AssetKey| key.kind == Kind::Clip;
        for clip in uses.iter().filter(is_clip) {
            let users = self.clips.entry(clip.name.clone()).or_default();
            *users += 1;
            self.clips_changed |= *users == 1;
        }
        for clip in std::mem::replace(&mut unit.uses, uses).iter().filter(is_clip) {
            self.clips.entry(clip.name.clone()).and_modify(|users| *users -= 1);
            if self.clips.get(&clip.name) == Some(&0) {
                self.clips.remove(&clip.name);
                self.clips_changed = true;
            }
        }
    }
}
