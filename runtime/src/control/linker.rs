//! Turns an update into a swap: what changed, linked, with all the memory that the renderer will need.

mod draft;

use std::{
    collections::{BTreeMap, HashMap, HashSet, hash_map::Entry},
    sync::Arc,
};

use audiograph_dsp::Kernels;
use audiograph_schema::{Bus, Content, EventId, Kind, MediaHash, Name, Project, Speakers};
pub(super) use draft::Loaded;
use draft::{Draft, Drafted};

use super::{directory::Directory, hub::Retired, ledger::Ledger, stock::Stock};
use crate::{
    boundary::{EventSwap, Shared, Swap},
    linked::{Generators, IdTable, Mix, Names, PoolPlan, Program, Takes},
    media::{Media, Update},
    render::{Buffers, Needs, effects::CustomEffects, most_parts, space::Falloff},
};

/// What the renderer will hold once it has applied every swap made so far.
#[derive(Clone)]
pub(super) struct Linker {
    pub content: Content,
    pub media: HashMap<MediaHash, Media>,
    media_bytes: u64,
    pub ledger: Ledger,
    kernels: Kernels,
    sample_rate: u32,
    /// How many the mixer has room for.
    parts: usize,
    /// How many the mixer holds: none before its first map, and one for each part from then on.
    pub shadows: usize,
    /// The channels of the layout that the engine started with.
    speakers: usize,
    custom: CustomEffects,
    shared: Arc<Shared>,
    names: Names,
    event_ids: IdTable,
    /// How many events the renderer has room for.
    event_room: usize,
    mix: Arc<Mix>,
    takes: Takes,
    pub generators: Generators,
    /// By index.
    programs: Vec<Option<Arc<Program>>>,
    /// The inserts of each event that has had any, by its index.
    pools: BTreeMap<u32, Vec<PoolPlan>>,
    reverbs: Reverbs,
}

/// The buses that each event has for its reverbs.
type Reverbs = BTreeMap<Name, Vec<(Name, Arc<Bus>)>>;

pub(super) struct Linked {
    pub swap: Swap,
    pub retired: Vec<Retired>,
    names: Names,
}

impl Linker {
    pub fn new(
        kernels: Kernels,
        project: &Project,
        speakers: Speakers,
        custom: CustomEffects,
        shared: Arc<Shared>,
    ) -> Self {
        Self {
            content: Content::default(),
            media: HashMap::new(),
            media_bytes: 0,
            ledger: Ledger::default(),
            kernels,
            sample_rate: project.sample_rate,
            parts: most_parts(project),
            shadows: 0,
            speakers: speakers.channels(),
            custom,
            shared,
            names: Names::default(),
            event_ids: IdTable::default(),
            event_room: 0,
            mix: Arc::default(),
            takes: Takes::new(),
            generators: Generators::new(project.sample_rate),
            programs: Vec::new(),
            pools: BTreeMap::new(),
            reverbs: Reverbs::new(),
        }
    }

    pub fn media_bytes(&self) -> u64 {
        self.media_bytes
    }

    pub fn link(&mut self, mut update: Update) -> Result<Linked, String> {
        self.ledger.reconcile(&mut update, &self.content);
        let mut stock = Stock::patched(&mut self.content, &mut self.takes, &update.patch);
        let drafted = Draft::new(self, &mut stock, &update).finish();
        match drafted {
            Ok(drafted) => Ok(self.enter(drafted, stock, update)),
            Err(fault) => {
                stock.undo(&update.patch, &mut self.content, &mut self.takes);
                Err(fault)
            }
        }
    }

    fn enter(&mut self, drafted: Drafted, stock: Stock, update: Update) -> Linked {
        let Drafted { mix, chains, events, event_ids, script, names, generators, pools, reverbs } = drafted;
        self.ledger.enter(&update.cause, self.mix.buses.is_empty());
        self.pools.extend(pools);
        let (new_mix, event_count) = (mix.as_ref().unwrap_or(&self.mix).clone(), names.count(Kind::Event));
        let needs = self.grow(&new_mix, event_count);
        let buffers = Buffers::new(&self.mix, &new_mix, needs);
        self.programs.resize(event_count, None);
        self.reverbs = reverbs;
        self.generators = generators;
        self.generators.sweep();
        let mut retired = self.replace_programs(&events);
        let frees_media = stock.may_free_media(&update.patch);
        retired.extend(stock.old_takes.into_values().flatten().map(|take| take as Retired));
        self.content = stock.content;
        self.takes = stock.takes;
        self.names = names.clone();
        self.event_ids = event_ids.clone().unwrap_or(self.event_ids.clone());
        self.mix = new_mix;
        self.replace_media(&update, frees_media, &mut retired);
        let reads_velocities = self.mix.falloffs.iter().any(Falloff::has_doppler)
            || events.iter().filter_map(|event| event.program.as_deref()).any(Program::reads_speed);
        Linked {
            swap: Swap { mix, chains, events, event_ids, script, buffers, reads_velocities, update },
            retired,
            names,
        }
    }

    /// Notes how large the renderer's lists will be after a swap to `mix` with so many events.
    fn grow(&mut self, mix: &Mix, events: usize) -> Needs {
        // They grow by half at least, so that many small banks do not each have them moved.
        let events = if events > self.event_room { events.max(self.event_room + self.event_room / 2) } else { 0 };
        self.event_room = self.event_room.max(events);
        let shadows = if mix.maps.is_empty() { 0 } else { self.parts - self.shadows };
        self.shadows += shadows;
        let spare_pools = self.pools.values().flatten().filter(|plan| plan.chains == 0 && plan.places > 0).count();
        Needs { events, spare_pools, shadows }
    }

    fn replace_programs(&mut self, events: &[EventSwap]) -> Vec<Retired> {
        let mut retired = Vec::new();
        for EventSwap { index, program, .. } in events {
            let Some(old) = std::mem::replace(&mut self.programs[*index as usize], program.clone()) else { continue };
            let tree = program.as_ref().is_none_or(|new| !Arc::ptr_eq(&new.tree, &old.tree)).then(|| old.tree.clone());
            retired.push(old as Retired);
            retired.extend(tree.map(|tree| tree as Retired));
        }
        retired
    }

    fn replace_media(&mut self, update: &Update, frees_media: bool, retired: &mut Vec<Retired>) {
        let named: HashSet<_> = update.patch.content.media().collect();
        for (hash, media) in update.media.iter().filter(|(hash, _)| named.contains(hash)) {
            if let Entry::Vacant(place) = self.media.entry(*hash) {
                self.media_bytes += place.insert(media.clone()).bytes();
            }
        }
        if frees_media {
            let used: HashSet<_> = self.content.media().collect();
            for (_, media) in self.media.extract_if(|hash, _| !used.contains(hash)) {
                self.media_bytes -= media.bytes();
                if let Media::Sound(sound) = media {
                    retired.push(sound);
                }
            }
        }
    }
}

impl Linked {
    /// Makes the game's calls see what the swap brings.
    pub fn enter(&self, directory: &mut Directory) {
        directory.events.reserve(self.swap.events.len().saturating_sub(directory.events.len()));
        for EventSwap { index, program, .. } in &self.swap.events {
            match program {
                Some(program) => directory.events.insert(program.id, (*index, program.clone())),
                None => directory.events.remove(&EventId::new(&self.names.name(Kind::Event, *index))),
            };
        }
        directory.names = self.names.clone();
        directory.mix = self.swap.mix.clone().unwrap_or(directory.mix.clone());
        directory.homes = self.swap.update.homes.clone().or(directory.homes.take());
        directory.script = self.swap.script.clone().unwrap_or(directory.script.clone());
        directory.revision += 1;
    }
}
