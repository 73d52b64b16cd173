//! A cube of voxels, as rows of bits along X, and the boxes that its air is cut into.

use std::array::from_fn;

use audiograph_acoustics::{
    baked::{Bounds, MAX_CELL_SIDE},
    point::{Point, across, dot, sub},
};

use crate::scene::{extent, normal};

/// The voxels along a side: 16 m.
pub(crate) const SIDE: usize = MAX_CELL_SIDE as usize;
/// The longest side of a box that is grown here. A flood is less exact through larger ones.
const LONGEST: u16 = 32;

/// A set of voxels. Its coordinates are its own.
#[derive(Clone)]
pub(crate) struct Tile(Box<[[u64; SIDE]; SIDE]>);

/// Tells which cubes a triangle touches, by the planes and edges that could lie between them.
pub(crate) struct Overlap {
    /// Each is an axis, and the least that its product with a cube's low corner can be.
    limits: [(Point, f32); 11],
}

impl Overlap {
    /// For cubes with this side.
    pub fn new(corners: [Point; 3], side: f32) -> Self {
        // A hair more, so that rounding opens no crack between two faces.
        let limit = |axis: Point, through: Point| {
            (axis, dot(axis, through) - axis.iter().map(|it| side * it.max(0.0) + 2e-3 * it.abs()).sum::<f32>())
        };
        let normal = normal(corners);
        Self {
            limits: from_fn(|index| match index {
                9 => limit(normal, corners[0]),
                10 => limit(normal.map(|it| -it), corners[0]),
                _ => {
                    let (facing, corner) = (index / 3, index % 3);
                    let ([u, v], edge) = (across(facing), sub(corners[(corner + 1) % 3], corners[corner]));
                    let (mut inward, sign) = ([0.0; 3], 1.0_f32.copysign(normal[facing]));
                    (inward[u], inward[v]) = (-edge[v] * sign, edge[u] * sign);
                    limit(inward, corners[corner])
                }
            }),
        }
    }

    /// `low` is the least corner of a cube within the triangle's extent.
    pub fn touches(&self, low: Point) -> bool {
        self.limits.iter().all(|&(axis, least)| dot(axis, low) >= least)
    }
}

impl Tile {
    pub fn empty() -> Self {
        Self(Box::new([[0; SIDE]; SIDE]))
    }

    /// Adds every voxel that a triangle touches.
    pub fn draw(&mut self, corners: [Point; 3]) {
        let (overlap, normal, [low, high]) = (Overlap::new(corners, 1.0), normal(corners), extent(corners));
        let span =
            |low: f32, high: f32| (low.floor().max(0.0) as usize)..((high.floor() + 1.0).max(0.0) as usize).min(SIDE);
        let facing = (0..3).max_by(|&a, &b| normal[a].abs().total_cmp(&normal[b].abs())).unwrap_or(0);
        let [u, v] = across(facing);
        let mut voxel = [0; 3];
        for (a, b) in span(low[u], high[u]).flat_map(|a| span(low[v], high[v]).map(move |b| (a, b))) {
            (voxel[u], voxel[v]) = (a, b);
            let off = sub(voxel.map(|it| it as f32 + 0.5), corners[0]);
            let depth = corners[0][facing] - (normal[u] * off[u] + normal[v] * off[v]) / normal[facing];
            for c in span((depth - 1.01).max(low[facing]), (depth + 1.01).min(high[facing])) {
                voxel[facing] = c;
                self.0[voxel[2]][voxel[1]] |= u64::from(overlap.touches(voxel.map(|it| it as f32))) << voxel[0];
            }
        }
    }

    pub fn combine(&mut self, other: &Self, how: impl Fn(u64, u64) -> u64) {
        self.0
            .as_flattened_mut()
            .iter_mut()
            .zip(other.0.as_flattened())
            .for_each(|(own, other)| *own = how(*own, *other));
    }

    pub fn set(&mut self, bounds: Bounds, is_in: bool) {
        let mask = mask(&bounds);
        for layer in &mut self.0[bounds.low[2].into()..bounds.high[2].into()] {
            for row in &mut layer[bounds.low[1].into()..bounds.high[1].into()] {
                *row = if is_in { *row | mask } else { *row & !mask };
            }
        }
    }

    pub fn holds(&self, bounds: Bounds) -> bool {
        let (mask, rows) = (mask(&bounds), usize::from(bounds.low[1])..usize::from(bounds.high[1]));
        let layers = &self.0[bounds.low[2].into()..bounds.high[2].into()];
        layers.iter().all(|layer| layer[rows.clone()].iter().all(|row| row & mask == mask))
    }

    /// Cuts it into boxes. Those furthest from the walls grow first, and so are the largest.
    pub fn into_boxes(mut self) -> Vec<Bounds> {
        let shrunk = std::iter::successors(Some(self.clone()), |tile| Some(tile.eroded()).filter(|it| !it.is_empty()));
        let mut boxes = Vec::new();
        for seeds in Vec::from_iter(shrunk.take(usize::from(LONGEST / 2))).iter().rev() {
            for (z, y) in (0..SIDE).flat_map(|z| (0..SIDE).map(move |y| (z, y))) {
                while seeds.0[z][y] & self.0[z][y] != 0 {
                    let seed = [(seeds.0[z][y] & self.0[z][y]).trailing_zeros() as u16, y as u16, z as u16];
                    let grown = self.grow(Bounds { low: seed, high: seed.map(|it| it + 1) });
                    self.set(grown, false);
                    boxes.push(grown);
                }
            }
        }
        boxes
    }

    fn is_empty(&self) -> bool {
        self.0.as_flattened().iter().all(|row| *row == 0)
    }

    /// Without the voxels that touch one outside it. Its own sides count as outside.
    fn eroded(&self) -> Self {
        let mut eroded = Self::empty();
        for (z, y) in (1..SIDE - 1).flat_map(|z| (1..SIDE - 1).map(move |y| (z, y))) {
            let all = self.0[z - 1..=z + 1]
                .iter()
                .flat_map(|layer| &layer[y - 1..=y + 1])
                .fold(u64::MAX, |all, row| all & row);
            eroded.0[z][y] = all & all << 1 & all >> 1;
        }
        eroded
    }

    fn grow(&self, bounds: Bounds) -> Bounds {
        grow(bounds, [true; 6], |bounds, face, slab| {
            bounds.size()[face / 2] < LONGEST && slab.high[face / 2] <= SIDE as u16 && self.holds(slab)
        })
    }
}

/// Moves the faces that `are_free` outwards in turn, a voxel at a time, for as long as `can_take` allows each its next slab.
pub(crate) fn grow(
    mut bounds: Bounds,
    mut are_free: [bool; 6],
    can_take: impl Fn(Bounds, usize, Bounds) -> bool,
) -> Bounds {
    while are_free.contains(&true) {
        for (face, is_free) in are_free.iter_mut().enumerate().filter(|(_, is_free)| **is_free) {
            let (axis, mut slab) = (face / 2, bounds);
            let Some(layer) = (if face % 2 == 1 { Some(bounds.high[axis]) } else { bounds.low[axis].checked_sub(1) })
            else {
                *is_free = false;
                continue;
            };
            slab.low[axis] = layer;
            slab.high[axis] = layer + 1;
            *is_free = can_take(bounds, face, slab);
            if *is_free {
                bounds.low[axis] = bounds.low[axis].min(layer);
                bounds.high[axis] = bounds.high[axis].max(layer + 1);
            }
        }
    }
    bounds
}

fn mask(bounds: &Bounds) -> u64 {
    u64::MAX >> (SIDE as u16 - bounds.size()[0]) << bounds.low[0]
}
