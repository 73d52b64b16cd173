//! Which cell a point is in.

use std::array::from_fn;

use crate::{
    Map,
    baked::{Bounds, Cell, Room, Wall},
    point::{Point, dot, limit, sub},
};

/// How far from a point in a wall air is looked for, in voxels: nearby at first, since most are on a floor.
const SEARCHES: [f32; 2] = [2.5, 8.0];
/// A point on a floor belongs above it, even if the game's physics has let it sink a little: 10 cm.
const LIFT: f32 = 0.4;
/// How far inside its cell a point is kept, so that rounding cannot take it out.
const INSET: f32 = 0.01;

/// A place in a map.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spot {
    /// In voxels. It lies in the cell, unless it is outside the map.
    pub(crate) point: Point,
    pub(crate) cell: u32,
    /// Whether it is beyond the map's edges, in which case its cell is the nearest at the edge.
    pub is_outside: bool,
}

/// The cells that reach into each square of the map's plan, largest first.
#[derive(Debug)]
pub(crate) struct Columns {
    /// A square's side is two to this power.
    shift: u32,
    width: usize,
    depth: usize,
    starts: Box<[u32]>,
    entries: Box<[(Bounds, u32)]>,
}

impl Columns {
    pub fn new(size: [u16; 3], cells: &[Cell]) -> Self {
        let squares = |shift: u32| [0, 2].map(|axis| (usize::from(size[axis]) >> shift) + 1);
        let shift = (3..6).find(|&shift| squares(shift).iter().product::<usize>() <= cells.len()).unwrap_or(6);
        let [width, depth] = squares(shift);
        let mut entries = Vec::new();
        for (cell, index) in cells.iter().zip(0..) {
            let span = |axis: usize| {
                usize::from(cell.bounds.low[axis]) >> shift..=usize::from(cell.bounds.high[axis] - 1) >> shift
            };
            entries.extend(span(2).flat_map(|z| span(0).map(move |x| ((z * width + x) as u32, cell.bounds, index))));
        }
        entries.sort_by_key(|(square, bounds, _)| (*square, std::cmp::Reverse(bounds.volume())));
        let starts =
            (0..=(width * depth) as u32).map(|square| entries.partition_point(|it| it.0 < square) as u32).collect();
        Self {
            shift,
            width,
            depth,
            starts,
            entries: entries.iter().map(|&(_, bounds, index)| (bounds, index)).collect(),
        }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.starts) + size_of_val(&*self.entries)
    }

    #[inline(always)]
    fn square(&self, point: Point) -> [usize; 2] {
        [(point[0] as usize >> self.shift).min(self.width - 1), (point[2] as usize >> self.shift).min(self.depth - 1)]
    }

    #[inline(always)]
    fn at(&self, [x, z]: [usize; 2]) -> &[(Bounds, u32)] {
        let square = z * self.width + x;
        &self.entries[self.starts[square] as usize..self.starts[square + 1] as usize]
    }
}

impl Map {
    /// Where a point of the world is. One in a wall's voxel is moved out, to its own side of the surface. `None` if
    /// there is no air within two metres.
    pub fn locate(&self, metres: Point) -> Option<Spot> {
        let point = self.to_voxels(metres);
        let inside: Point = from_fn(|axis| limit(point[axis], INSET, self.size[axis] - INSET));
        // A door's voxels count as a wall's, so that one who leans on it stays on one side.
        let cell = self.cell_at(inside).filter(|&cell| self.cell(cell).door.is_none());
        let cell = cell.or_else(|| SEARCHES.iter().find_map(|&reach| self.nearest_cell(inside, reach)))?;
        let is_outside = (0..3).any(|axis| {
            (point[axis] - inside[axis]).abs() > if point[1] < 0.0 && axis == 1 { SEARCHES[1] } else { INSET }
        });
        let Bounds { low, high } = self.cell(cell).bounds;
        let kept = from_fn(|axis| limit(point[axis], f32::from(low[axis]) + INSET, f32::from(high[axis]) - INSET));
        // Only the ground lies under a map, so what is beside it and lower is heard at its level.
        Some(Spot {
            point: if is_outside { [point[0], point[1].max(kept[1]), point[2]] } else { kept },
            cell,
            is_outside,
        })
    }

    /// The room that a place is in, and its index.
    pub fn room(&self, spot: &Spot) -> (u32, &Room) {
        let index = self.cell(spot.cell).room;
        (index, &self.rooms()[index as usize])
    }

    #[inline]
    pub(crate) fn cell_at(&self, point: Point) -> Option<u32> {
        let voxel = point.map(|it| it as u16);
        let holds = |it: &Bounds| {
            (0..3).fold(true, |all, axis| all & (it.low[axis] <= voxel[axis]) & (voxel[axis] < it.high[axis]))
        };
        self.columns.at(self.columns.square(point)).iter().find(|(bounds, _)| holds(bounds)).map(|(_, cell)| *cell)
    }

    /// The cell whose air, out to the real surfaces around it, is nearest.
    fn nearest_cell(&self, point: Point, reach: f32) -> Option<u32> {
        let squared = |point: Point, low: Point, high: Point| {
            let off = sub(point, from_fn(|axis| limit(point[axis], low[axis], high[axis])));
            dot(off, off)
        };
        let [first, last] = [-reach, reach].map(|by| self.columns.square(point.map(|it| it + by)));
        let (lifted, mut best) = ([point[0], point[1] + LIFT, point[2]], (f32::INFINITY, None));
        for square in (first[1]..=last[1]).flat_map(|z| (first[0]..=last[0]).map(move |x| [x, z])) {
            for &(bounds, index) in self.columns.at(square) {
                let (low, high) = (bounds.low.map(f32::from), bounds.high.map(f32::from));
                let to_box = squared(point, low, high);
                if to_box <= reach * reach && self.cell(index).door.is_none() {
                    let gap = |face: usize| f32::from(self.cell(index).walls[face].gap) / Wall::STEPS;
                    let (low, high) =
                        (from_fn(|axis| low[axis] - gap(2 * axis)), from_fn(|axis| high[axis] + gap(2 * axis + 1)));
                    let score = squared(lifted, low, high).sqrt() + 0.01 * to_box.sqrt();
                    best = if score < best.0 { (score, Some(index)) } else { best };
                }
            }
        }
        best.1
    }
}
