//! Open ground, as heights on a coarse plan. Voxels would cut every slope into thousands of steps.

use std::array::from_fn;

use audiograph_acoustics::{
    baked::Bounds,
    point::{Point, along, sub, unit},
};

use crate::{
    scene::{extent, normal},
    tile::{SIDE, grow},
};

/// The voxels along the side of one square: 4 m.
const SQUARE: usize = 16;
const SQUARES: usize = SIDE / SQUARE;
/// Floors are multiples of this, a metre, so that neighbours share one.
const STEP: u16 = 4;
/// The least that a face of the ground points up or down: it may slope by 78 degrees.
const STEEPEST: f32 = 0.2;

/// The ground of one column of tiles. It is taken to be no higher than it is, so what is in sight stays so.
pub(crate) struct Ground {
    /// By Z and X, in voxels: where the air begins, and the highest that the ground gets.
    floors: [[u16; SQUARES]; SQUARES],
    peaks: [[u16; SQUARES]; SQUARES],
}

impl Ground {
    /// `None` unless the triangles, in the column's own voxels, are one sheet with no walls.
    pub fn new(triangles: impl Iterator<Item = [Point; 3]>) -> Option<Self> {
        let (mut heights, mut areas) = ([[(f32::INFINITY, 0.0_f32); SQUARES]; SQUARES], [[0.0; SQUARES]; SQUARES]);
        for corners in triangles {
            let [low, high] = extent(corners);
            let span = |axis: usize| (low[axis] as usize / SQUARE)..(high[axis] as usize / SQUARE + 1).min(SQUARES);
            for (z, x) in span(2).flat_map(|z| span(0).map(move |x| (z, x))) {
                let piece = [(0, x), (2, z)].into_iter().fold(corners.to_vec(), |piece, (axis, square)| {
                    clip(&clip(&piece, axis, (square * SQUARE) as f32, 1.0), axis, ((square + 1) * SQUARE) as f32, -1.0)
                });
                let [low, high] = extent(piece.iter().copied());
                heights[z][x] = (heights[z][x].0.min(low[1]), heights[z][x].1.max(high[1]));
                areas[z][x] += piece.windows(2).map(|it| 0.5 * normal([piece[0], it[0], it[1]])[1].abs()).sum::<f32>();
                let is_steep = !piece.is_empty() && unit(normal(corners))[1].abs() < STEEPEST;
                if is_steep || areas[z][x] > 1.05 * (SQUARE * SQUARE) as f32 {
                    return None;
                }
            }
        }
        Some(Self {
            floors: heights.map(|row| row.map(|(low, _)| if low.is_finite() { low as u16 / STEP * STEP } else { 0 })),
            peaks: heights.map(|row| row.map(|(_, high)| high.ceil() as u16)),
        })
    }

    /// Whether a box of the column is above the floor.
    pub fn is_under(&self, bounds: Bounds) -> bool {
        squares(bounds).all(|(z, x)| self.floors[z][x] <= bounds.low[1])
    }

    /// The highest that the real ground gets under a box of the column.
    pub fn peak(&self, bounds: Bounds) -> u16 {
        squares(bounds).map(|(z, x)| self.peaks[z][x]).max().unwrap_or(0)
    }

    /// The air of a column of this size.
    pub fn boxes(&self, size: [u16; 3]) -> Vec<Bounds> {
        let (mut boxes, mut is_taken) = (Vec::new(), [[false; SQUARES]; SQUARES]);
        for (z, x) in squares(Bounds { low: [0; 3], high: size }) {
            if !is_taken[z][x] {
                let (floor, low) = (self.floors[z][x], [x as u16, 0, z as u16]);
                let is_level = |slab: Bounds| {
                    [0, 2].iter().all(|&axis| slab.low[axis] * (SQUARE as u16) < size[axis])
                        && squares(in_voxels(slab)).all(|(z, x)| !is_taken[z][x] && self.floors[z][x] == floor)
                };
                let level = grow(
                    Bounds { low, high: low.map(|it| it + 1) },
                    from_fn(|face| face == 1 || face == 5),
                    |_, _, slab| is_level(slab),
                );
                let Bounds { low, high } = in_voxels(level);
                squares(Bounds { low, high }).for_each(|(z, x)| is_taken[z][x] = true);
                boxes.push(Bounds {
                    low: [low[0], floor, low[2]],
                    high: [high[0].min(size[0]), size[1], high[2].min(size[2])],
                });
            }
        }
        boxes
    }
}

fn in_voxels(squares: Bounds) -> Bounds {
    Bounds { low: squares.low.map(|it| it * SQUARE as u16), high: squares.high.map(|it| it * SQUARE as u16) }
}

fn squares(bounds: Bounds) -> impl Iterator<Item = (usize, usize)> {
    let span =
        move |axis: usize| usize::from(bounds.low[axis]) / SQUARE..usize::from(bounds.high[axis]).div_ceil(SQUARE);
    span(2).flat_map(move |z| span(0).map(move |x| (z, x)))
}

/// The part of a polygon that lies on the `side` of a plane.
fn clip(polygon: &[Point], axis: usize, plane: f32, side: f32) -> Vec<Point> {
    let mut kept = Vec::with_capacity(polygon.len() + 1);
    for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        let [a, b] = [from, to].map(|it| (it[axis] - plane) * side);
        kept.extend((a >= 0.0).then_some(from));
        kept.extend((a * b < 0.0).then(|| along(from, sub(to, from), a / (a - b))));
    }
    kept
}
