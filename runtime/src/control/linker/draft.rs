//! Checks an update, and links what it changes.

use std::{
    cell::Cell,
    collections::{BTreeMap, HashMap, HashSet},
    sync::Arc,
};

use audiograph_dsp::spatial::binaural::{BakedHead, Head, KEMAR};
use audiograph_schema::{
    AssetKey, Assets, Content, Effect, EventDefaults, EventId, Kind, MASTER, MediaHash, Name, Patch, Speakers,
    check::{self, World},
    limits::MAX_BUSES,
};

use super::{Linker, Reverbs};
use crate::{
    boundary::{EventSwap, NewNodes},
    control::stock::Stock,
    linked::{
        Generators, Geometry, IdTable, Library, Lowered, Map, Mix, Names, PoolPlan, Program, Script, Succession, Take,
        Tree, defaults_of, lower_mix,
    },
    media::{Media, Update},
    render::{
        ChainPool, Inserts,
        effects::{Chain, Context},
    },
};

/// The most that the effects of one load or edit may take, so that a slip in a `limit` is an error and not a crash.
const MOST_EFFECT_BYTES: usize = 2 << 30;

/// An update in the making. Nothing of the linker but its stock changes until all of it has succeeded.
pub(super) struct Draft<'a> {
    before: &'a Linker,
    patch: &'a Patch,
    stock: &'a mut Stock,
    added: HashMap<MediaHash, &'a Media>,
    names: Names,
    generators: Generators,
    /// Those that have changed.
    pools: BTreeMap<u32, Vec<PoolPlan>>,
    /// What its chains take so far.
    effect_bytes: Cell<usize>,
}

/// An update that has succeeded.
pub(super) struct Drafted {
    pub mix: Option<Arc<Mix>>,
    pub chains: Vec<(u32, Chain)>,
    pub events: Vec<EventSwap>,
    pub event_ids: Option<IdTable>,
    pub script: Option<Arc<Script>>,
    pub names: Names,
    pub generators: Generators,
    pub pools: BTreeMap<u32, Vec<PoolPlan>>,
    pub reverbs: Reverbs,
}

/// Content in which an event may name one that is in a bank not loaded.
pub(in crate::control) struct Loaded<'a>(pub &'a Content);

impl<'a> Draft<'a> {
    pub fn new(before: &'a Linker, stock: &'a mut Stock, update: &'a Update) -> Self {
        let added = update.media.iter().map(|(hash, media)| (*hash, media)).collect();
        let (names, generators) = (before.names.clone(), before.generators.clone());
        Self {
            before,
            patch: &update.patch,
            stock,
            added,
            names,
            generators,
            pools: BTreeMap::new(),
            effect_bytes: Cell::new(0),
        }
    }

    pub fn finish(mut self) -> Result<Drafted, String> {
        let before = self.before;
        let mix_changed = before.mix.buses.is_empty() || self.touches_mix();
        self.check(mix_changed)?;
        let edited = self.edited_events();
        let reverbs = self.reverbs(&edited);
        let is_remixed = mix_changed || reverbs != before.reverbs;
        let mix = is_remixed.then(|| self.mix(&reverbs)).transpose()?.map(Arc::new);
        let chains = mix.as_deref().map_or(Ok(Vec::new()), |mix| self.bus_chains(mix))?;
        self.takes()?;
        let events = self.events(edited, mix_changed)?;
        let script = self.script().map(Arc::new);
        let Self { names, generators, pools, .. } = self;
        let new = before.programs.len() as u32..names.count(Kind::Event) as u32;
        let event_ids = (!new.is_empty())
            .then(|| before.event_ids.with(new.map(|index| (EventId::new(&names.name(Kind::Event, index)).0, index))))
            .transpose()
            .map_err(|pair| names.collision(Kind::Event, pair))?;
        Ok(Drafted { mix, chains, events, event_ids, script, names, generators, pools, reverbs })
    }

    fn touches_mix(&self) -> bool {
        let Patch { content, removed } = self.patch;
        let is_mix = |kind: Kind| !matches!(kind, Kind::Event | Kind::Clip);
        content.assets.project.is_some()
            || !content.bakes.is_empty()
            || removed.iter().any(|key| is_mix(key.kind))
            || Kind::SECTIONS.iter().any(|&kind| is_mix(kind) && content.assets.names(kind).next().is_some())
    }

    /// Checks what changed, and after a removal or a change of preset everything that could have named that.
    fn check(&self, mix_changed: bool) -> Result<(), String> {
        let (world, assets) = (Loaded(&self.stock.content), &self.stock.content.assets);
        let mut faults = if mix_changed { check::mix(&world) } else { Vec::new() };
        let has_new_presets = !self.patch.content.assets.presets.is_empty();
        let may_break_any = has_new_presets || self.patch.removed.iter().any(|key| key.kind != Kind::Event);
        for &kind in Kind::SECTIONS {
            let all = may_break_any || (mix_changed && kind != Kind::Event);
            for (name, asset) in if all { assets } else { &self.patch.content.assets }.of_kind(kind) {
                if faults.is_empty() {
                    faults = check::asset(&AssetKey::new(kind, name.clone()), asset, &world);
                }
            }
        }
        faults.first().map_or(Ok(()), |fault| Err(fault.to_string()))
    }

    /// The events of the patch, and those that mean something else with its presets and labels.
    fn edited_events(&self) -> Vec<(Name, Lowered)> {
        let (assets, patched) = (&self.stock.content.assets, &self.patch.content.assets);
        let lower = |(name, event): (&Name, _)| (name.clone(), Lowered::new(name, event, assets));
        let mut edited: Vec<_> = patched.events.iter().map(lower).collect();
        if !(patched.presets.is_empty() && patched.parameters.is_empty()) {
            let others =
                assets.events.iter().filter(|it| !patched.events.contains_key(it.0) && !Lowered::is_plain(it.1));
            edited.extend(others.map(lower));
        }
        edited
    }

    fn reverbs(&self, edited: &[(Name, Lowered)]) -> Reverbs {
        let mut reverbs = self.before.reverbs.clone();
        reverbs.retain(|event, _| self.stock.content.assets.events.contains_key(event));
        for (event, lowered) in edited {
            match lowered.reverbs.is_empty() {
                true => drop(reverbs.remove(event)),
                false => drop(reverbs.insert(event.clone(), lowered.reverbs.clone())),
            }
        }
        reverbs
    }

    fn mix(&mut self, reverbs: &Reverbs) -> Result<Mix, String> {
        let maps = self.stock.content.assets.maps.iter().map(|(name, map)| Ok((name, map, self.geometry(name)?)));
        let maps = maps.collect::<Result<Vec<_>, String>>()?;
        let rooms = Vec::from_iter(maps.iter().flat_map(|(_, map, geometry)| Map::buses(map, &geometry.1)));
        let assets = lower_mix(&self.stock.content.assets, reverbs.values().flatten().chain(&rooms));
        if assets.buses.len() > MAX_BUSES {
            return Err(format!("with the reverbs of events, layers and maps, there are more than {MAX_BUSES} buses"));
        }
        let mut mix = self.before.mix.relink(&assets, &mut self.names)?;
        mix.maps =
            maps.into_iter().map(|(name, map, geometry)| Map::link(name, map, geometry, &self.names).into()).collect();
        let key = mix.project.hrtf.as_ref().map(|name| AssetKey::new(Kind::Hrtf, name.name.clone()));
        let bake = key.as_ref().map(|key| self.stock.content.bakes.get(key).copied().unwrap_or_default());
        if mix.head.as_ref().is_none_or(|(before, _)| *before != bake) {
            let baked = match bake.map(|hash| self.media(&hash)) {
                None => BakedHead::from_bytes(KEMAR),
                Some(Some(Media::Bake(bytes))) => BakedHead::from_bytes(bytes),
                Some(_) => None,
            };
            let baked = baked.ok_or("the bake of the project's HRTF is missing or damaged")?;
            mix.head = Some((bake, Arc::new(Head::new(&baked, self.before.sample_rate))));
        }
        Ok(mix)
    }

    fn geometry(&self, map: &Name) -> Result<Geometry, String> {
        let key = AssetKey::new(Kind::Map, map.clone());
        let hash = self.stock.content.bakes.get(&key).copied().unwrap_or_default();
        let known = self.before.mix.maps.iter().find(|map| map.bake == hash).map(|map| map.geometry.clone());
        let read = || match self.media(&hash)? {
            Media::Bake(bytes) => audiograph_acoustics::Map::from_bytes(bytes).map(Arc::new),
            Media::Sound(_) => None,
        };
        Ok((hash, known.or_else(read).ok_or_else(|| format!("the bake of {key} is missing or damaged"))?))
    }

    fn media(&self, hash: &MediaHash) -> Option<&Media> {
        self.before.media.get(hash).or(self.added.get(hash).copied())
    }

    fn chain(&self, effects: &[Effect], channels: usize) -> Result<Chain, String> {
        let bake = |key: &AssetKey| {
            let hash = self.stock.content.bakes.get(key)?;
            if let Media::Bake(bytes) = self.media(hash)? { Some((*hash, bytes)) } else { None }
        };
        let bus_index = |name: &str| self.names.find(Kind::Bus, name).map(|index| index as usize);
        let Linker { kernels, sample_rate, speakers, ref custom, ref shared, .. } = *self.before;
        let (bake, bus_index) = (&bake, &bus_index);
        let chain = Chain::new(
            effects,
            &Context { kernels, sample_rate, channels, speakers, bake, bus_index, custom, shared },
        )?;
        self.effect_bytes.update(|bytes| bytes + chain.bytes());
        if self.effect_bytes.get() > MOST_EFFECT_BYTES {
            let most = MOST_EFFECT_BYTES >> 30;
            return Err(format!(
                "effects would take more than {most} GiB; lower a `limit` or a `max_time_ms`, or move effects to a bus"
            ));
        }
        Ok(chain)
    }

    fn bus_chains(&self, mix: &Mix) -> Result<Vec<(u32, Chain)>, String> {
        let mut chains = Vec::new();
        for (bus, index) in mix.buses.iter().zip(0..).filter(|(bus, _)| !bus.removed) {
            let (effects, old) = (&bus.source.effects, self.before.mix.buses.get(index as usize));
            // A bus that comes back has missed the bakes that changed while it was gone.
            let has_new_bakes = self.patch.content.bakes.keys().any(|key| key.kind == Kind::Impulse)
                || old.is_some_and(|old| old.removed);
            let rebaked = has_new_bakes && effects.iter().any(Effect::is_reverb);
            if rebaked
                || old.map_or(!effects.is_empty(), |old| old.source.effects != *effects || old.dials != bus.dials)
            {
                let chain = self.chain(effects, Speakers::MAX_CHANNELS);
                let name = self.names.name(Kind::Bus, index);
                chains.push((index, chain.map_err(|error| format!("bus {name:?}: {error}"))?));
            }
        }
        Ok(chains)
    }

    /// Brings the stock's takes up to date with its clips.
    fn takes(&mut self) -> Result<(), String> {
        for key in self.patch.removed.iter().filter(|key| key.kind == Kind::Clip) {
            self.stock.replace_take(&key.name, None);
        }
        for (name, clip) in &self.patch.content.clips {
            if self.stock.takes.get(name).is_some_and(|take| take.clip == *clip) {
                continue;
            }
            let Some(Media::Sound(sound)) = self.media(&clip.media).cloned() else {
                return Err(format!("the audio of {name:?} is missing"));
            };
            sound.check_against(clip).map_err(|error| format!("{name:?}: {error}"))?;
            let take = Take::new(self.names.intern(Kind::Clip, name), clip.clone(), sound);
            self.stock.replace_take(name, Some(Arc::new(take)));
        }
        Ok(())
    }

    /// The loaded lines, if they or the locales changed.
    fn script(&mut self) -> Option<Script> {
        let (before, now) = (&self.before.content.assets, &self.stock.content.assets);
        let changed = self.patch.content.clips.values().any(|clip| clip.reel.is_some())
            || self.stock.old_takes.values().flatten().any(|take| take.clip.reel.is_some())
            || before.locales != now.locales
            || before.first_locale() != now.first_locale();
        changed.then(|| Script::link(now, &self.stock.takes, &mut self.names))
    }

    fn events(&mut self, mut changed: Vec<(Name, Lowered)>, mix_changed: bool) -> Result<Vec<EventSwap>, String> {
        let (before, patch) = (self.before, self.patch);
        let replaced = self.stock.old_takes.iter().filter(|(name, _)| self.stock.takes.contains_key(*name));
        let stale_takes: HashSet<u32> = replaced.filter_map(|(_, old)| Some(old.as_ref()?.index)).collect();
        let plays_stale =
            |tree: &Tree| !stale_takes.is_empty() && tree.takes().any(|it| stale_takes.contains(&it.index));
        let assets = &self.stock.content.assets;
        let lends_otherwise = |bus: &Name| defaults_of(bus, assets) != defaults_of(bus, &before.content.assets);
        let stale_buses: Vec<bool> =
            before.names.all(Kind::Bus).map(|bus| mix_changed && lends_otherwise(bus)).collect();

        if !stale_takes.is_empty() || stale_buses.contains(&true) {
            let edited: HashSet<_> = changed.iter().map(|(name, _)| name.clone()).collect();
            for (name, program) in before.names.all(Kind::Event).zip(&before.programs) {
                let stale = program.as_ref().filter(|it| stale_buses[it.bus as usize] || plays_stale(&it.tree));
                if stale.is_some() && !edited.contains(name) {
                    changed
                        .extend(assets.events.get(name).map(|event| (name.clone(), Lowered::new(name, event, assets))));
                }
            }
        }
        let gone = patch.removed.iter().filter(|key| key.kind == Kind::Event && !assets.events.contains_key(&key.name));
        let gone: Vec<_> = gone.filter_map(|key| before.names.find(Kind::Event, &key.name)).collect();
        let mut swaps = Vec::new();
        for index in gone {
            swaps.push(EventSwap { index, program: None, inserts: self.inserts(index, None)?, nodes: None });
        }

        let mut defaults: HashMap<&str, EventDefaults> = HashMap::new();
        swaps.reserve_exact(changed.len());
        self.names.reserve(Kind::Event, self.stock.content.assets.events.len());
        for (name, lowered) in &changed {
            let (index, event) = (self.names.intern(Kind::Event, name), &lowered.event);
            let old = before.programs.get(index as usize).and_then(Option::as_deref);
            let (tree, nodes) = match old.filter(|old| old.source.play == event.play && !plays_stale(&old.tree)) {
                Some(old) => (old.tree.clone(), None),
                None => {
                    let mut library = Library { takes: &self.stock.takes, generators: &mut self.generators };
                    let mut tree = Tree::link(event.play.as_ref(), &mut library, &mut self.names);
                    let new = (&tree, event.play.as_ref());
                    let succession =
                        old.map(|old| Box::new(Succession::new((&old.tree, old.source.play.as_ref()), new)));
                    tree.number_pools(old.map(|old| &*old.tree).zip(succession.as_deref()));
                    let nodes = NewNodes { memory: tree.new_memory(), succession };
                    (Arc::new(tree), Some(nodes))
                }
            };
            let bus = event.bus.as_deref().unwrap_or(MASTER);
            let lent = defaults.entry(bus).or_insert_with(|| defaults_of(bus, &self.stock.content.assets));
            let program = Program::link(name, lowered, tree, lent, &self.names);
            let inserts = self.inserts(index, Some(&program)).map_err(|error| format!("event {name:?}: {error}"))?;
            swaps.push(EventSwap { index, program: Some(Arc::new(program)), inserts, nodes });
        }
        Ok(swaps)
    }

    /// New chains for those of an event's pools that must change, if any must.
    fn inserts(&mut self, index: u32, program: Option<&Program>) -> Result<Option<Inserts>, String> {
        let before = self.before.pools.get(&index).map_or(&[][..], Vec::as_slice);
        let plans = program.map_or_else(|| PoolPlan::retired(before), |program| program.pools(before));
        if plans == before {
            return Ok(None);
        }
        let pool = |(place, plan): (usize, &PoolPlan)| {
            let count = match before.get(place) {
                Some(old) if old == plan => 0,
                // Effects that an edit has taken away ring out in empty chains.
                Some(old) if plan.effects.is_empty() && !old.effects.is_empty() => plan.places,
                _ => plan.chains,
            };
            let chains: Result<_, String> = (0..count).map(|_| self.chain(&plan.effects, plan.channels)).collect();
            Ok(ChainPool::new(plan, chains?))
        };
        let inserts = plans.iter().enumerate().map(pool).collect::<Result<Inserts, String>>()?;
        self.pools.insert(index, plans);
        Ok(Some(inserts))
    }
}

impl World for Loaded<'_> {
    fn assets(&self) -> &Assets {
        &self.0.assets
    }

    fn contains(&self, kind: Kind, name: &str) -> bool {
        kind == Kind::Event || self.0.contains(kind, name)
    }
}
