//! Which zones a point is in.

use audiograph_dsp::spatial::Vec3;
use audiograph_schema::{Area, Assets, EventId, Kind, ZoneId, command::SpaceCommand, limits::MAX_AREAS};

use super::volume::Volume;
use crate::linked::{IdTable, Names, gain_of};

/// How many zones count at one point. Of more, those of the lowest priority are left out.
pub(in crate::render) const MAX_OVERLAP: usize = 8;

/// The project's zones. Built on the game's side.
#[derive(Clone, Default)]
pub(crate) struct Zones {
    /// By index; `None` where the asset is gone.
    zones: Vec<Option<Zone>>,
    ids: IdTable,
    /// The assets' own areas, each with its zone.
    volumes: Vec<(u32, Volume)>,
    has_rooms: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Zone {
    blend_m: f32,
    priority: u8,
    /// A bus, and the gain of the send to it.
    pub room: Option<(u32, f32)>,
    pub snapshot: Option<u32>,
    pub parameter: Option<u32>,
    pub ambience: Option<EventId>,
}

/// The areas that the game has added, by slot. Its memory is fixed.
#[derive(Clone)]
pub(super) struct AddedAreas(Vec<Option<(ZoneId, Area, Volume)>>);

/// The zones at one point.
#[derive(Clone, Copy, Default)]
pub(super) struct Presence {
    /// Each zone's index, priority and weight.
    zones: [(u32, u8, f32); MAX_OVERLAP],
    count: usize,
    /// How far the point can move with no change.
    pub slack_m: f32,
}

impl Zones {
    /// `assets` have been checked, and their names interned.
    pub fn link(assets: &Assets, names: &Names) -> Result<Self, String> {
        let (mut zones, mut volumes, mut ids) = (Vec::new(), Vec::new(), Vec::new());
        for (name, index) in names.all(Kind::Zone).zip(0..) {
            zones.push(assets.zones.get(name).map(|zone| {
                volumes.extend(zone.areas.iter().map(|area| (index, Volume::new(area))));
                ids.push((ZoneId::new(name).0, index));
                let find = |kind, name: Option<&str>| names.find(kind, name?);
                Zone {
                    blend_m: zone.blend_m.max(1e-3),
                    priority: zone.priority,
                    room: find(Kind::Bus, zone.room.as_deref()).map(|bus| (bus, gain_of(zone.send_db))),
                    snapshot: find(Kind::Snapshot, zone.snapshot.as_deref()),
                    parameter: find(Kind::Parameter, zone.parameter.as_deref()),
                    ambience: zone.ambience.as_deref().map(EventId::new),
                }
            }));
        }
        let ids = IdTable::new(ids.into_iter()).map_err(|pair| names.collision(Kind::Zone, pair))?;
        Ok(Self { has_rooms: zones.iter().flatten().any(|zone| zone.room.is_some()), zones, ids, volumes })
    }

    pub fn contains(&self, id: ZoneId) -> bool {
        self.index(id).is_some()
    }

    fn index(&self, id: ZoneId) -> Option<u32> {
        self.ids.find(id.0)
    }

    pub fn get(&self, index: u32) -> Option<&Zone> {
        self.zones.get(index as usize)?.as_ref()
    }

    #[inline]
    pub fn has_rooms(&self) -> bool {
        self.has_rooms
    }

    /// The zones at `point`, with what those of higher priority leave of each.
    pub(super) fn at(&self, point: Vec3, added: &AddedAreas) -> Presence {
        let mut presence = Presence { slack_m: f32::MAX, ..Presence::default() };
        let added = added.0.iter().flatten().filter_map(|(id, _, volume)| Some((self.index(*id)?, volume)));
        for (index, volume) in self.volumes.iter().map(|(index, volume)| (*index, volume)).chain(added) {
            let Some(zone) = self.get(index) else { continue };
            let distance_m = volume.distance_m(point);
            presence.slack_m = presence.slack_m.min((-distance_m).max(distance_m - zone.blend_m).max(0.0));
            if distance_m < zone.blend_m {
                presence.add(index, zone.priority, (1.0 - distance_m / zone.blend_m).min(1.0));
            }
        }
        let whole = presence;
        for (_, priority, weight) in &mut presence.zones[..whole.count] {
            let above = whole.zones[..whole.count].iter().filter(|other| other.1 > *priority);
            *weight *= 1.0 - above.fold(0.0, |most, other| other.2.max(most));
        }
        presence
    }
}

impl Presence {
    /// Each zone's index and weight.
    pub fn zones(self) -> impl Iterator<Item = (u32, f32)> {
        self.zones.into_iter().take(self.count).map(|(index, _, weight)| (index, weight)).filter(|it| it.1 > 0.0)
    }

    fn add(&mut self, index: u32, priority: u8, weight: f32) {
        let rank = |it: &(u32, u8, f32)| f32::from(it.1) + 0.5 * it.2;
        let new = (index, priority, weight);
        if let Some(known) = self.zones[..self.count].iter_mut().find(|known| known.0 == index) {
            known.2 = known.2.max(weight);
        } else if self.count < MAX_OVERLAP {
            self.zones[self.count] = new;
            self.count += 1;
        } else if let Some(weakest) = self.zones.iter_mut().min_by(|a, b| rank(a).total_cmp(&rank(b)))
            && rank(weakest) < rank(&new)
        {
            *weakest = new;
        }
    }
}

impl AddedAreas {
    pub fn new() -> Self {
        Self(Vec::with_capacity(MAX_AREAS))
    }

    /// `slot` is under [`MAX_AREAS`].
    pub fn set(&mut self, slot: u16, area: Option<(ZoneId, Area)>) {
        let slot = usize::from(slot);
        self.0.resize(self.0.len().max(slot + 1), None);
        self.0[slot] = area.map(|(zone, area)| (zone, area, Volume::new(&area)));
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// The commands that would add them all.
    pub fn commands(&self) -> impl Iterator<Item = SpaceCommand> {
        (0..).zip(&self.0).filter_map(|(slot, it)| it.map(|(zone, area, _)| SpaceCommand::SetArea { slot, zone, area }))
    }

    pub fn iter(&self) -> impl Iterator<Item = (ZoneId, Area)> {
        self.0.iter().flatten().map(|&(zone, area, _)| (zone, area))
    }
}
