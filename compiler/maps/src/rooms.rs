//! Divides the air into rooms, at its narrows.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BinaryHeap},
};

use audiograph_acoustics::baked::{Cell, Portal, Room, VOXEL_M};

use crate::graph::{Sets, area};

/// A region joins a neighbour if they share this much of the side of a cube of its volume. So a corridor is a room
/// of its own once it is about three times as long as it is wide.
const LEAST_OPENING: f64 = 0.5;

struct Region {
    volume: u64,
    /// The area that it shares with each neighbour.
    openings: BTreeMap<u32, u64>,
}

/// Gives each cell its room. How the rooms ring is left for later.
pub(crate) fn divide(cells: &mut [Cell], portals: &[Portal]) -> Vec<Room> {
    let mut regions =
        Vec::from_iter(cells.iter().map(|cell| Region { volume: cell.bounds.volume(), openings: BTreeMap::new() }));
    for portal in portals {
        let ([below, above], area) = (portal.cells, area(portal, cells));
        regions[below as usize].openings.insert(above, area);
        regions[above as usize].openings.insert(below, area);
    }
    let mut sets = Sets::new(cells.len());
    while join_some(&mut regions, &mut sets) {}

    let (mut islands, mut places, mut rooms) = (Sets::islands(cells, portals), BTreeMap::new(), Vec::new());
    for (cell, index) in cells.iter_mut().zip(0..) {
        let region = sets.find(index);
        cell.room = *places.entry(region).or_insert_with(|| {
            let volume_m3 = regions[region as usize].volume as f32 * VOXEL_M * VOXEL_M * VOXEL_M;
            rooms.push(Room { island: islands.find(index), volume_m3, ..Room::default() });
            rooms.len() as u32 - 1
        });
    }
    rooms
}

/// Has each region, smallest first, join the neighbour that it is most open to. False if none did.
fn join_some(regions: &mut [Region], sets: &mut Sets) -> bool {
    let mut queue = BinaryHeap::from_iter(regions.iter().zip(0..).map(|(it, index)| Reverse((it.volume, index))));
    let mut has_joined = false;
    while let Some(Reverse((volume, index))) = queue.pop() {
        if regions[index as usize].volume != volume {
            continue;
        }
        let side = libm::cbrt(volume as f64);
        let wide = regions[index as usize].openings.iter().filter(|it| *it.1 as f64 >= LEAST_OPENING * side * side);
        // Of two like openings the smaller neighbour's wins, or a hall would swallow its corridors piece by piece.
        let appeal =
            |(other, area): &(&u32, &u64)| **area as f64 / libm::cbrt(regions[**other as usize].volume as f64).sqrt();
        let Some((&into, _)) = wide.max_by(|a, b| appeal(a).total_cmp(&appeal(b))) else { continue };
        for (other, area) in std::mem::take(&mut regions[index as usize].openings) {
            regions[other as usize].openings.remove(&index);
            if other != into {
                *regions[other as usize].openings.entry(into).or_default() += area;
                *regions[into as usize].openings.entry(other).or_default() += area;
            }
        }
        regions[into as usize].volume += volume;
        queue.push(Reverse((regions[into as usize].volume, into)));
        sets.join(index, into);
        has_joined = true;
    }
    has_joined
}
