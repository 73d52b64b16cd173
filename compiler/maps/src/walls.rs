//! What lies behind each face of a cell.

use std::array::from_fn;

use audiograph_acoustics::{
    baked::{Bounds, Cell, VOXEL_M, Wall},
    point::across,
};
use rayon::prelude::*;

use crate::{Surface, Tracer, grid::Grid};

/// How far behind a face its surface is looked for, in voxels.
const REACH: f32 = 2.0;
/// A face is sampled about every so many voxels.
const SPACING: u16 = 4;
const MOST_SAMPLES_A_SIDE: u16 = 8;

pub(crate) fn measure(cells: &mut [Cell], grid: &Grid, tracer: &Tracer<'_>) {
    cells.par_iter_mut().for_each(|cell| {
        let found: [_; 6] = from_fn(|face| probe(cell.bounds, face, grid, tracer));
        // The side of a step on a slope looks along the surface, and open ground is lower than its mesh.
        let nearby = found.iter().find_map(|it| it.1).or_else(|| ground_db(cell.bounds, grid, tracer));
        cell.walls = found.map(|(gap, loss_db)| Wall {
            loss: (2.0 * loss_db.or(nearby).unwrap_or(tracer.scene.fallback.loss_db)).round() as u8,
            gap: (gap * Wall::STEPS).round() as u8,
        });
    });
}

/// The mean distance to the surface in voxels, and the loss of the wall as a whole, windows and all.
fn probe(bounds: Bounds, face: usize, grid: &Grid, tracer: &Tracer<'_>) -> (f32, Option<f32>) {
    let (axis, [u, v], size) = (face / 2, across(face / 2), bounds.size());
    let (mut from, mut outward) = ([0.0; 3], [0.0; 3]);
    (from[axis], outward[axis]) =
        if face % 2 == 1 { (bounds.high[axis].into(), VOXEL_M) } else { (bounds.low[axis].into(), -VOXEL_M) };
    let samples = |axis: usize| {
        let count = size[axis].div_ceil(SPACING).min(MOST_SAMPLES_A_SIDE);
        (0..count).map(move |index| {
            f32::from(bounds.low[axis]) + (f32::from(index) + 0.49) * f32::from(size[axis]) / f32::from(count)
        })
    };
    let (mut hits, mut gaps, mut walls, mut passed) = (0.0_f32, 0.0, 0.0, 0.0);
    for (a, b) in samples(u).flat_map(|a| samples(v).map(move |b| (a, b))) {
        (from[u], from[v]) = (a, b);
        let Some(hit) = tracer.cast(grid.to_metres(from), outward, REACH, true) else { continue };
        hits += 1.0;
        gaps += hit.distance;
        if let Surface::Wall(material) = hit.surface {
            walls += 1.0;
            passed += libm::exp10f(-0.1 * material.loss_db);
        }
    }
    (gaps / hits.max(1.0), (walls > 0.0).then(|| -10.0 * libm::log10f(passed / walls)))
}

fn ground_db(bounds: Bounds, grid: &Grid, tracer: &Tracer<'_>) -> Option<f32> {
    let [x, _, z] = bounds.centre();
    let hit = tracer.cast(grid.to_metres([x, bounds.high[1].into(), z]), [0.0, -1.0, 0.0], f32::INFINITY, false)?;
    if let Surface::Wall(material) = hit.surface { Some(material.loss_db) } else { None }
}
