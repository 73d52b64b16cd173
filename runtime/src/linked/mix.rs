use std::sync::{
    Arc,
    atomic::{AtomicU32, Ordering::Relaxed},
};

use audiograph_dsp::spatial::binaural::Head;
use audiograph_schema::{
    self as schema, Assets, BusId, Kind, LabelId, Limit, MapId, Name, ParameterId, Project, Section,
};

use super::{Curve, Dial, IdTable, Map, Names, Send};
use crate::render::space::{Falloff, Zones};

/// The index of the master bus.
pub(crate) const MASTER: u32 = 0;

/// Everything but the events. Each list is indexed by [`Names`].
///
/// A removed bus, parameter or attenuation keeps its last definition, for the sounds that are finishing on it.
#[derive(Clone, Default)]
pub(crate) struct Mix {
    pub project: Project,
    pub buses: Vec<Bus>,
    pub bus_ids: IdTable,
    /// The buses that have an HDR window.
    pub windows: Vec<u32>,
    pub parameters: Vec<Parameter>,
    pub parameter_ids: IdTable,
    pub falloffs: Vec<Falloff>,
    /// How far each attenuation reaches.
    pub radii_m: Vec<f32>,
    pub ducks: Vec<Option<Duck>>,
    pub snapshots: Vec<Option<Snapshot>>,
    pub groups: Vec<Option<Limit>>,
    pub crowds: Vec<Option<Crowd>>,
    pub zones: Zones,
    /// Those that are loaded, in no order.
    pub maps: Vec<Arc<Map>>,
    /// The head for binaural output, and the bake that it comes from unless it is the built-in one.
    pub head: Option<(Option<schema::MediaHash>, Arc<Head>)>,
}

#[derive(Clone)]
pub(crate) struct Bus {
    pub source: Arc<schema::Bus>,
    pub removed: bool,
    pub parent: Option<u32>,
    /// How many buses lie above it.
    pub depth: u32,
    /// The bus whose HDR window it is in, which may be itself.
    pub window: Option<u32>,
    pub sends: Box<[Send]>,
    pub curves: Box<[Curve]>,
    pub dials: Vec<Dial>,
    /// What each snapshot does to it, in rising order of priority.
    pub changes: Vec<Change>,
    pub meter: Arc<BusMeter>,
}

/// A bus's peak and RMS, smoothed for a game that reads them once a frame.
#[derive(Default)]
pub(crate) struct BusMeter([AtomicU32; 2]);

#[derive(Clone)]
pub(crate) struct Change {
    pub snapshot: u32,
    pub volume_db: f32,
    pub pitch_st: f32,
    pub mute: bool,
    pub pause: bool,
    /// Decibels, by target bus.
    pub sends: Box<[(u32, f32)]>,
    /// Values, by index of dial.
    pub dials: Box<[(usize, f32)]>,
}

#[derive(Clone)]
pub(crate) struct Parameter {
    pub id: ParameterId,
    pub source: Arc<schema::Parameter>,
    pub removed: bool,
    pub labels: Box<[LabelId]>,
    pub initial: f32,
}

#[derive(Clone)]
pub(crate) struct Duck {
    pub source: Arc<schema::Duck>,
    pub trigger: u32,
    pub targets: Box<[u32]>,
}

#[derive(Clone)]
pub(crate) struct Snapshot {
    pub source: Arc<schema::Snapshot>,
    pub curves: Box<[Curve]>,
}

#[derive(Clone, Copy)]
pub(crate) struct Crowd {
    pub voices: u32,
    pub bed: u32,
}

impl Mix {
    /// The mix that follows this one. `assets` have been checked.
    pub fn relink(&self, assets: &Assets, names: &mut Names) -> Result<Self, String> {
        let mut buses = assets.buses.clone();
        buses.entry(schema::MASTER.into()).or_default();
        names.intern(Kind::Bus, &schema::MASTER.into());
        for &kind in Kind::SECTIONS.iter().filter(|kind| **kind != Kind::Event) {
            assets.names(kind).for_each(|name| _ = names.intern(kind, name));
        }
        assets.crowds.values().for_each(|crowd| _ = names.intern(Kind::Event, &crowd.bed.name));
        let names = &*names;
        let bus_index = |name: &str| names.find(Kind::Bus, name).unwrap_or(MASTER);

        let mut mix = Self {
            project: assets.project.clone().unwrap_or_default(),
            zones: Zones::link(assets, names)?,
            maps: Vec::new(),
            head: self.head.clone(),
            windows: Vec::new(),
            buses: by_index(Kind::Bus, &buses, names, |index, bus| Bus::link(index, bus, self, names))
                .zip(0..)
                .filter_map(|(bus, index)| bus.or_else(|| self.buses.get(index).map(Bus::retired)))
                .collect(),
            bus_ids: id_table(Kind::Bus, &buses, names, |name| BusId::new(name).0)?,
            parameters: by_index(Kind::Parameter, &assets.parameters, names, |index, it| {
                Parameter::link(&names.name(Kind::Parameter, index), it)
            })
            .zip(0..)
            .filter_map(|(new, index)| {
                new.or_else(|| Some(Parameter { removed: true, ..self.parameters.get(index).cloned()? }))
            })
            .collect(),
            parameter_ids: id_table(Kind::Parameter, &assets.parameters, names, |name| ParameterId::new(name).0)?,
            falloffs: by_index(Kind::Attenuation, &assets.attenuations, names, |_, it| Falloff::new(it))
                .zip(0..)
                .filter_map(|(new, index)| new.or_else(|| self.falloffs.get(index).cloned()))
                .collect(),
            radii_m: by_index(Kind::Attenuation, &assets.attenuations, names, |_, it| it.audible_radius_m())
                .map(Option::unwrap_or_default)
                .collect(),
            ducks: by_index(Kind::Duck, &assets.ducks, names, |_, duck| Duck {
                source: duck.clone(),
                trigger: bus_index(&duck.trigger),
                targets: duck.targets.iter().map(|target| bus_index(target)).collect(),
            })
            .collect(),
            snapshots: by_index(Kind::Snapshot, &assets.snapshots, names, |_, snapshot| Snapshot {
                source: snapshot.clone(),
                curves: Curve::link(&snapshot.curves, &[], &mut Vec::new(), names),
            })
            .collect(),
            groups: by_index(Kind::Group, &assets.groups, names, |_, limit| **limit).collect(),
            crowds: by_index(Kind::Crowd, &assets.crowds, names, |_, crowd| {
                Some(Crowd { voices: crowd.voices, bed: names.find(Kind::Event, &crowd.bed)? })
            })
            .map(Option::flatten)
            .collect(),
        };
        for index in 0..mix.buses.len() {
            mix.buses[index].depth = mix.lineage(index as u32).count() as u32 - 1;
            let window = mix.lineage(index as u32).filter(|&bus| mix.buses[bus as usize].source.hdr.is_some()).last();
            mix.buses[index].window = window;
            mix.windows.extend(window.filter(|&bus| bus == index as u32));
        }
        mix.link_changes(&assets.snapshots, names);
        Ok(mix)
    }

    fn link_changes(&mut self, snapshots: &Section<schema::Snapshot>, names: &Names) {
        let mut ranked: Vec<_> = snapshots.iter().collect();
        ranked.sort_by_key(|(_, snapshot)| snapshot.priority);
        for (name, snapshot) in ranked {
            for (bus, change) in &snapshot.buses {
                let (Some(snapshot), Some(bus)) = (names.find(Kind::Snapshot, name), names.find(Kind::Bus, bus)) else {
                    continue;
                };
                let Bus { source, dials, changes, .. } = &mut self.buses[bus as usize];
                let sends =
                    change.sends.iter().filter_map(|(to, db)| Some((names.find(Kind::Bus, to)?, *db))).collect();
                let settings = change.effects.iter().flat_map(|(name, it)| it.iter().map(move |entry| (name, entry)));
                let dials = settings
                    .filter_map(|(name, (setting, value))| {
                        Some((Dial::find_or_add(dials, &source.effects, name, setting)?, *value))
                    })
                    .collect();
                let schema::BusChange { volume_db, pitch_st, mute, pause, .. } = *change;
                changes.push(Change { snapshot, volume_db, pitch_st, mute, pause, sends, dials });
            }
        }
    }

    pub fn map(&self, id: MapId) -> Option<&Arc<Map>> {
        self.maps.iter().find(|map| map.id == id)
    }

    /// How many cells the largest of its maps has.
    pub fn most_cells(&self) -> usize {
        self.maps.iter().map(|map| map.geometry.cells().len()).max().unwrap_or(0)
    }

    /// The bus, and then each bus above it.
    #[inline]
    pub fn lineage(&self, bus: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(bus), |&bus| self.buses[bus as usize].parent)
    }

    pub fn is_within(&self, bus: u32, ancestor: u32) -> bool {
        self.lineage(bus).any(|above| above == ancestor)
    }

    /// The buses whose gain a send from `from` takes: those up to the first that `to` feeds as well.
    #[inline]
    pub fn send_path(&self, from: u32, to: u32) -> impl Iterator<Item = u32> {
        let depth = |bus: u32| self.buses[bus as usize].depth;
        let mut other = to;
        self.lineage(from).take_while(move |&bus| {
            other = self.lineage(other).find(|&other| depth(other) <= depth(bus)).unwrap_or(MASTER);
            other != bus
        })
    }
}

impl Bus {
    fn link(index: u32, bus: &Arc<schema::Bus>, before: &Mix, names: &Names) -> Self {
        let mut dials = Vec::new();
        Self {
            source: bus.clone(),
            removed: false,
            parent: (index != MASTER).then(|| names.find(Kind::Bus, bus.parent_name()).unwrap_or(MASTER)),
            depth: 0,
            window: None,
            sends: Send::link(&bus.sends, names),
            curves: Curve::link(&bus.curves, &bus.effects, &mut dials, names),
            dials,
            changes: Vec::new(),
            meter: before.buses.get(index as usize).map(|bus| bus.meter.clone()).unwrap_or_default(),
        }
    }

    /// Nothing that exists feeds a removed bus, so keeping its outputs cannot close a cycle.
    fn retired(&self) -> Self {
        Self { removed: true, ..self.clone() }
    }
}

impl BusMeter {
    pub fn set(&self, levels: [f32; 2]) {
        self.0.iter().zip(levels).for_each(|(cell, level)| cell.store(level.to_bits(), Relaxed));
    }

    pub fn get(&self) -> [f32; 2] {
        self.0.each_ref().map(|cell| f32::from_bits(cell.load(Relaxed)))
    }
}

impl Parameter {
    fn link(name: &str, source: &Arc<schema::Parameter>) -> Self {
        let (labels, initial) = match &**source {
            schema::Parameter::Number(number) => (Box::default(), number.initial()),
            schema::Parameter::Label(label) => {
                let default = label.of.iter().position(|it| Some(it) == label.default.as_ref()).unwrap_or(0);
                (label.of.iter().map(|it| LabelId::new(it)).collect(), default as f32)
            }
            _ => (Box::default(), 0.0),
        };
        Self { id: ParameterId::new(name), source: source.clone(), removed: false, labels, initial }
    }
}

/// One entry for each name of the kind ever seen; `None` where the asset is gone.
fn by_index<T, L>(
    kind: Kind,
    section: &Section<T>,
    names: &Names,
    link: impl Fn(u32, &Arc<T>) -> L,
) -> impl Iterator<Item = Option<L>> {
    names.all(kind).zip(0..).map(move |(name, index)| section.get(name).map(|asset| link(index, asset)))
}

fn id_table<T>(kind: Kind, section: &Section<T>, names: &Names, id: impl Fn(&Name) -> u64) -> Result<IdTable, String> {
    let present = names.all(kind).zip(0..).filter(|(name, _)| section.contains_key(*name));
    IdTable::new(present.map(|(name, index)| (id(name), index))).map_err(|pair| names.collision(kind, pair))
}
