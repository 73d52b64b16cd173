//! The way to one source: the cells that a flood gives, and a string pulled tight through their portals.

use std::ops::Range;

use crate::{
    Flood, Map, Passage, Spot,
    baked::VOXEL_M,
    gate::Gate,
    point::{Point, along, distance, dot, sub, unit},
};

/// The most portals of a way that are looked at: those nearest to its ends.
const MAX_PORTALS: usize = 256;
/// How far back a listener that has moved on is traced towards where the flood began.
const MAX_ANCESTORS: usize = 16;
const MAX_BENDS: usize = 14;
/// How far inside an opening a string stays while lines of sight are tried from its bends, in voxels.
const CLEARANCE: f32 = 0.02;
/// A real edge lies somewhere within the voxel that it fills. The last pull goes this far into that voxel.
const SINKING: f32 = 0.8;
/// A way's direction is that of its point this far along, so that an edge beside the ear does not swing it: half a metre.
const LEAST_LEG: f32 = 2.0;
/// Bends nearer to each other than this, a metre, are one corner.
const CORNER: f32 = 4.0;

/// What a flood knows of a source.
#[derive(Clone, Copy, Debug)]
#[expect(clippy::large_enum_variant, reason = "the audio thread cannot box")]
pub enum Search {
    /// There is a way.
    Found(Way),
    /// There is none, however long.
    Sealed,
    /// The flood has not reached both ends, because of its range or because it is still spreading.
    Unreached,
}

/// The shortest way from a listener to a source.
#[derive(Clone, Copy, Debug)]
pub struct Way {
    /// Its doors and openings.
    pub passage: Passage,
    /// In voxels: the listener, the bends, and the source.
    points: [Point; MAX_BENDS + 2],
    /// The link that each bend lies on.
    links: [u32; MAX_BENDS + 2],
    count: usize,
}

/// The links between two places, in order.
struct Corridor {
    links: [u32; MAX_PORTALS],
    range: Range<usize>,
}

impl Flood {
    /// The way from a listener, who need no longer be where the flood began. `doors_db` is what each door takes now.
    pub fn way(&self, map: &Map, listener: &Spot, source: &Spot, doors_db: &[f32]) -> Search {
        if map.island(listener.cell) != map.island(source.cell) {
            return Search::Sealed;
        }
        let Some(corridor) = self.corridor(map, listener, source) else { return Search::Unreached };
        let links = &corridor.links[corridor.range];
        let mut way = Way { passage: Passage::OPEN, points: [listener.point; _], links: [0; _], count: 1 };
        way.pull(map, links, source.point, MAX_BENDS);
        way.push(source.point, 0);
        way.tighten(map, -CLEARANCE);
        way.cut_corners(map, doors_db);
        way.tighten(map, SINKING);
        way.tighten(map, SINKING);
        way.go_through(map, listener, links, doors_db);
        Search::Found(way)
    }

    fn corridor(&self, map: &Map, listener: &Spot, source: &Spot) -> Option<Corridor> {
        let (mut ancestors, mut known) = ([0; MAX_ANCESTORS], 0);
        let mut place = self.find(map.cell(listener.cell).hub).filter(|(_, label)| label.is_settled)?.0;
        while place != 0 {
            *ancestors.get_mut(known)? = place;
            (known, place) = (known + 1, self.label(place).parent);
        }
        let mut corridor = Corridor { links: [0; _], range: MAX_PORTALS..MAX_PORTALS };
        let (last, mut place) = self.approach(map, source)?;
        last.into_iter().for_each(|link| corridor.prepend(link));
        let shared = loop {
            match ancestors[..known].iter().position(|&it| it == place) {
                Some(shared) => break shared,
                None if place == 0 => break known,
                None => corridor.prepend(self.label(place).link),
            }
            place = self.label(place).parent;
        };
        for &place in ancestors[..shared].iter().rev() {
            let (label, before) = (self.label(place), self.label(self.label(place).parent));
            corridor.prepend(map.links_of(label.cell, 0..6).find(|(_, link)| link.to == before.cell)?.0);
        }
        Some(corridor)
    }

    /// The best last link to the source itself, and the label before it. The flood chose for the middle of its cell.
    fn approach(&self, map: &Map, source: &Spot) -> Option<(Option<u32>, u16)> {
        let cell = map.cell(source.cell).hub;
        let (own, label) = self.find(cell).filter(|(_, label)| label.is_settled)?;
        if own == 0 {
            return Some((None, 0));
        }
        let mut best = (f32::INFINITY, label.cell, label.parent);
        for (_, link) in map.links_of(cell, 0..6).filter(|(_, link)| link.leads_to_hub) {
            let Some((place, before)) = self.find(link.to).filter(|(_, it)| it.is_settled && it.parent != own) else {
                continue;
            };
            let bend = link.seam().touch(before.bend, source.point);
            let cost = before.length + before.toll + distance(before.bend, bend) + distance(bend, source.point);
            best = if cost < best.0 { (cost, link.to, place) } else { best };
        }
        let link = map.links_of(best.1, 0..6).find(|(_, link)| link.to == cell).map_or(label.link, |(index, _)| index);
        Some((Some(link), best.2))
    }
}

impl Corridor {
    /// Once it is full, the links in the middle make room for those near the listener.
    #[inline(always)]
    fn prepend(&mut self, link: u32) {
        if self.range.start == 0 {
            self.links.copy_within(..MAX_PORTALS / 2, 1);
            self.range.start = 1;
        }
        self.range.start -= 1;
        self.links[self.range.start] = link;
    }
}

impl Way {
    /// Its ends and its bends in metres, from the listener's end.
    pub fn points<'a>(&'a self, map: &'a Map) -> impl Iterator<Item = Point> + 'a {
        self.points[..self.count].iter().map(|&point| map.to_metres(point))
    }

    /// How much longer it is than the straight line.
    pub fn detour_m(&self) -> f32 {
        let points = &self.points[..self.count];
        let length: f32 = points.windows(2).map(|leg| distance(leg[0], leg[1])).sum();
        (length - distance(points[0], points[self.count - 1])).max(0.0) * VOXEL_M
    }

    /// What to add to the unit vector towards the source, to have that towards where it is heard from.
    pub fn swerve(&self) -> Point {
        let (listener, mut left) = (self.points[0], LEAST_LEG);
        let straight = unit(sub(self.points[self.count - 1], listener));
        for leg in self.points[..self.count].windows(2) {
            let length = distance(leg[0], leg[1]);
            if length > left {
                return sub(unit(sub(along(leg[0], sub(leg[1], leg[0]), left / length), listener)), straight);
            }
            left -= length;
        }
        [0.0; 3]
    }

    /// How many corners it goes round.
    pub fn corners(&self) -> u8 {
        let bends = self.points[..self.count].windows(3).enumerate();
        let is_corner = |&(index, it): &(usize, &[Point])| {
            index == 0
                || distance(it[0], it[1]) > CORNER && dot(unit(sub(it[1], it[0])), unit(sub(it[2], it[1]))) < 0.98
        };
        bends.filter(is_corner).count() as u8
    }

    fn push(&mut self, point: Point, link: u32) {
        (self.points[self.count], self.links[self.count]) = (point, link);
        self.count += 1;
    }

    fn remove(&mut self, index: usize) {
        self.points.copy_within(index + 1..self.count, index);
        self.links.copy_within(index + 1..self.count, index);
        self.count -= 1;
    }

    /// Adds up to `room` bends between its last point and `to`: one in the opening that the line misses by most, and
    /// then the same on either side of that.
    fn pull(&mut self, map: &Map, links: &[u32], to: Point, room: usize) {
        let (from, before) = (self.points[self.count - 1], self.count);
        let mut worst = (CLEARANCE, None);
        for (index, &link) in links.iter().enumerate() {
            let miss = opening(map, link).miss(from, to);
            worst = if miss > worst.0 { (miss, Some(index)) } else { worst };
        }
        let Some(index) = worst.1.filter(|_| room > 0) else { return };
        let bend = opening(map, links[index]).touch(from, to);
        self.pull(map, &links[..index], bend, (room - 1).min(room * 3 / 4));
        self.push(bend, links[index]);
        self.pull(map, &links[index + 1..], to, room - (self.count - before));
    }

    /// Slides each bend to the best place between its neighbours, with `margin` more room, and drops any that goes slack.
    fn tighten(&mut self, map: &Map, margin: f32) {
        let mut index = 1;
        while index + 1 < self.count {
            let (from, to) = (self.points[index - 1], self.points[index + 1]);
            let gate = opening(map, self.links[index]).eased(margin, from, to);
            if gate.miss(from, to) == 0.0 {
                self.remove(index);
            } else {
                self.points[index] = gate.touch(from, to);
                index += 1;
            }
        }
    }

    /// Drops the bends that only the flood's choice of cells has made.
    fn cut_corners(&mut self, map: &Map, doors_db: &[f32]) {
        let mut index = 1;
        // With one bend left, the line is the straight one, which is known to be blocked.
        while index + 1 < self.count && self.count > 3 {
            if map.is_clear(self.points[index - 1], self.points[index + 1], doors_db) {
                self.remove(index);
            } else {
                index += 1;
            }
        }
    }

    fn go_through(&mut self, map: &Map, listener: &Spot, links: &[u32], doors_db: &[f32]) {
        let mut room = map.cell(listener.cell).room;
        for link in links.iter().map(|&link| &map.links[link as usize]) {
            let cell = map.cell(link.to);
            self.passage.add_door(cell.door, doors_db);
            if std::mem::replace(&mut room, cell.room) != cell.room {
                let gate = link.opening();
                self.passage
                    .add_opening(gate.area(), distance(listener.point, gate.touch(listener.point, listener.point)));
            }
        }
    }
}

#[inline(always)]
fn opening(map: &Map, link: u32) -> Gate {
    map.links[link as usize].opening()
}
