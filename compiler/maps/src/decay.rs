//! How each room rings, from diffuse rays against the real surfaces, and the few reverbs that the rooms share.

use std::{array::from_fn, f32::consts::PI};

use audiograph_acoustics::{
    baked::{Bounds, Cell, MAX_REVERBS, Reverb, Room},
    point::{Point, along, dot, unit},
};
use fastrand::Rng;
use rayon::prelude::*;

use crate::{Surface, Tracer, grid::Grid};

const SPEED_OF_SOUND_MPS: f32 = 343.0;
/// What the air takes in each band, in decibels a metre. It matters only for high notes.
const AIR_DB: [f32; 3] = [0.0, 0.0, 0.03];
/// A room has a ray for each cubic metre, within these bounds.
const RAYS: (f32, f32) = (32.0, 1024.0);
const MAX_REFLECTIONS: usize = 64;
const DECAYS_S: (f32, f32) = (0.1, 20.0);
/// A room that loses less than the first share of its sound to the sky is indoors, and more than the second outdoors.
const SKY: (f32, f32) = (0.25, 0.6);
/// A real room is wetter than a game's mix can bear, so the send is half of what theory says, and at most this.
const WETTEST: f32 = 0.5;
/// Rooms whose decays are within this ratio are heard as the same.
const LEAST_RATIO: f32 = 1.12;

/// A room's cells, each with the volume of those up to and including it.
type Members = Vec<(u64, Bounds)>;

/// What a room's rays add up to.
#[derive(Default)]
struct Tally {
    /// In each band: the power that has met a surface or the sky, and the power that was lost there.
    met: [f32; 3],
    lost: [f32; 3],
    /// In the middle band: what went to the sky, what travelled between two surfaces, and that times how far.
    escaped: f32,
    travelled: f32,
    distance_m: f32,
}

/// Rooms that share a reverb.
struct Group {
    weight: f32,
    /// The weighted means of the logarithms of its three decays and its free path.
    logs: [f32; 4],
}

pub(crate) fn measure(rooms: &mut [Room], cells: &[Cell], grid: &Grid, tracer: &Tracer<'_>) -> Vec<Reverb> {
    let mut members = vec![Members::new(); rooms.len()];
    for cell in cells {
        let own = &mut members[cell.room as usize];
        own.push((own.last().map_or(0, |last| last.0) + cell.bounds.volume(), cell.bounds));
    }
    let ring = |(index, (room, cells)): (usize, (&mut Room, &Members))| {
        let (mut random, mut tally) = (Rng::with_seed(index as u64), Tally::default());
        for _ in 0..room.volume_m3.clamp(RAYS.0, RAYS.1) as usize {
            let drawn = random.u64(..cells[cells.len() - 1].0);
            let bounds = cells[cells.partition_point(|it| it.0 <= drawn)].1;
            let start = from_fn(|axis| f32::from(bounds.low[axis]) + random.f32() * f32::from(bounds.size()[axis]));
            tally.trace(grid.to_metres(start), tracer, &mut random);
        }
        let reverb = tally.reverb();
        room.decay_s = reverb.decay_s[1];
        room.send = tally.send(reverb.free_path_m);
        reverb
    };
    let own: Vec<Reverb> = rooms.par_iter_mut().zip(&members).enumerate().map(ring).collect();
    let shared = share(rooms.iter().zip(own).filter(|(room, _)| room.send > 0.0));
    for room in rooms {
        let ratio = |index: &usize| libm::logf(shared[*index].decay_s[1] / room.decay_s).abs();
        room.reverb = (0..shared.len()).min_by(|a, b| ratio(a).total_cmp(&ratio(b))).unwrap_or(0) as u8;
    }
    shared
}

impl Tally {
    fn trace(&mut self, mut from: Point, tracer: &Tracer<'_>, random: &mut Rng) {
        let (mut direction, mut power) = (on_sphere(random), [1.0_f32; 3]);
        for reflection in 0..MAX_REFLECTIONS {
            let hit = tracer.cast(from, direction, f32::INFINITY, false);
            let absorption = match hit.map(|hit| hit.surface) {
                Some(Surface::Wall(material)) => material.absorption,
                _ => [1.0; 3],
            };
            match hit {
                None => self.escaped += power[1],
                // The first leg begins in the air, and is shorter than one between two surfaces.
                Some(hit) if reflection > 0 => {
                    self.travelled += power[1];
                    self.distance_m += power[1] * hit.distance;
                }
                Some(_) => {}
            }
            for band in 0..3 {
                self.met[band] += power[band];
                self.lost[band] += power[band] * absorption[band];
                power[band] *= 1.0 - absorption[band];
            }
            let Some(hit) = hit.filter(|_| power.iter().any(|it| *it > 1e-3)) else { return };
            from = along(along(from, direction, hit.distance), hit.normal, 2e-3);
            // Lambert's law: a point on a sphere that rests on the surface.
            direction = unit(along(on_sphere(random), hit.normal, 1.001));
        }
    }

    /// Eyring's formula, with the free path and the absorption that the rays have met.
    fn reverb(&self) -> Reverb {
        let free_path_m = if self.travelled > 0.0 { (self.distance_m / self.travelled).max(0.25) } else { 100.0 };
        let decay_s = from_fn(|band| {
            let reflection_db = -10.0 * libm::log10f((1.0 - self.lost[band] / self.met[band]).clamp(1e-6, 1.0));
            let rate = (reflection_db.abs() / free_path_m + AIR_DB[band]) * SPEED_OF_SOUND_MPS;
            (60.0 / rate).clamp(DECAYS_S.0, DECAYS_S.1)
        });
        Reverb { decay_s, free_path_m }
    }

    /// The reverberant field against the direct sound at a metre, in a cube with this free path.
    fn send(&self, free_path_m: f32) -> f32 {
        let (reflected, surface_m2) =
            ((self.met[1] - self.lost[1]).max(0.0) / self.lost[1].max(1e-6), 13.5 * free_path_m * free_path_m);
        let indoors = ((SKY.1 - self.escaped / self.lost[1].max(1e-6)) / (SKY.1 - SKY.0)).clamp(0.0, 1.0);
        (0.5 * (16.0 * PI * reflected / surface_m2).sqrt()).min(WETTEST) * indoors
    }
}

fn on_sphere(random: &mut Rng) -> Point {
    loop {
        let point = from_fn(|_| 2.0 * random.f32() - 1.0);
        if (0.01..1.0).contains(&dot(point, point)) {
            return unit(point);
        }
    }
}

/// Ward's clustering by the middle decay. A large, wet room counts for more.
fn share<'a>(rooms: impl Iterator<Item = (&'a Room, Reverb)>) -> Vec<Reverb> {
    let group = |(room, Reverb { decay_s: [low, mid, high], free_path_m }): (&Room, Reverb)| Group {
        weight: room.send * room.volume_m3.sqrt(),
        logs: [low, mid, high, free_path_m].map(libm::logf),
    };
    let mut groups: Vec<Group> = rooms.map(group).collect();
    groups.sort_by(|a, b| a.logs[1].total_cmp(&b.logs[1]));
    let gap = |pair: &[Group]| pair[1].logs[1] - pair[0].logs[1];
    groups.dedup_by(|next, group| {
        (next.logs[1] - group.logs[1] < libm::logf(LEAST_RATIO)).then(|| group.absorb(next)).is_some()
    });
    while groups.len() > MAX_REVERBS {
        let cost = |pair: &[Group]| gap(pair) * gap(pair) / (1.0 / pair[0].weight + 1.0 / pair[1].weight);
        let cheapest = groups.windows(2).map(cost).enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |it| it.0);
        let next = groups.remove(cheapest + 1);
        groups[cheapest].absorb(&next);
    }
    let reverb = |[low, mid, high, free_path_m]: [f32; 4]| Reverb { decay_s: [low, mid, high], free_path_m };
    groups.iter().map(|group| reverb(group.logs.map(libm::expf))).collect()
}

impl Group {
    fn absorb(&mut self, other: &Self) {
        self.weight += other.weight;
        self.logs = from_fn(|i| self.logs[i] + (other.logs[i] - self.logs[i]) * other.weight / self.weight);
    }
}
