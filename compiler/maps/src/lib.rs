//! Bakes a level's mesh into what the runtime hears: boxes of air, the portals between them, and rooms that ring.
//!
//! The same mesh gives the same bytes on every system, with any number of threads.
//!
//! This library is internal to Audiograph, and can change in any release. Games use `audiograph-runtime`.

#![warn(missing_docs)]

mod air;
mod decay;
mod error;
mod graph;
mod grid;
mod ground;
mod mesh;
mod portals;
mod rooms;
mod scene;
mod tile;
mod tracer;
mod walls;

use air::Air;
use audiograph_acoustics::baked::{Baked, Door};
pub use error::Error;
use grid::Grid;
pub use grid::MAX_SIDE_M;
pub use mesh::{EXTENSIONS, MAX_TRIANGLES, Mesh, Object, Triangle};
pub use scene::{Material, Scene, Surface};
pub use tracer::{Hit, Tracer};

/// How far a bake has come, from 0 to 1. It is called from any thread.
pub type Progress<'a> = &'a (dyn Fn(f32) + Sync);

/// Bakes a scene whose surfaces name `doors` by their indices.
pub fn bake(scene: &Scene, doors: Vec<Door>, progress: Progress<'_>) -> Result<Baked, Error> {
    let grid = Grid::around(scene)?;
    let air = Air::fill(&grid, scene, &|done| progress(0.4 * done))?;
    let (mut cells, mut portals) = (air.cells(), portals::between(&air));
    graph::fill_hollows(&mut cells, &mut portals);
    portals::widen(&mut portals, &cells, &air);
    drop(air);
    progress(0.55);
    graph::choose_hubs(&mut cells, &portals);
    let mut rooms = rooms::divide(&mut cells, &portals);
    progress(0.65);
    let tracer = Tracer::new(scene);
    walls::measure(&mut cells, &grid, &tracer);
    progress(0.85);
    let reverbs = decay::measure(&mut rooms, &cells, &grid, &tracer);
    progress(1.0);
    Ok(Baked { origin: grid.origin, size: grid.size, cells, portals, rooms, reverbs, doors })
}
