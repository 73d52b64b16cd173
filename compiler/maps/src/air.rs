//! The air of a whole map. It is worked out a column of tiles at a time, so memory goes by surface and not by volume.

use std::{
    array::from_fn,
    collections::BTreeMap,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};

use audiograph_acoustics::{
    baked::{Bounds, Cell, MAX_CELLS},
    point::{Point, sub},
};
use rayon::prelude::*;

use crate::{
    Error, Progress, Scene, Surface, Triangle,
    grid::Grid,
    ground::Ground,
    scene::extent,
    tile::{Overlap, SIDE, Tile},
};

/// A map with more columns than this, 256 m square, has its open ground as heights.
const MOST_FINE_COLUMNS: usize = 256;
/// The most tiles that hold a surface. Each takes 32 kB.
const MAX_TILES: usize = 8192;
/// The most pairs of a triangle and a column that it crosses.
const MAX_PIECES: usize = 20_000_000;

pub(crate) struct Air {
    size: [u16; 3],
    width: usize,
    columns: Vec<Column>,
}

struct Column {
    shape: Shape,
    /// In the map's voxels, each with its door.
    boxes: Vec<(Bounds, Option<u16>)>,
}

enum Shape {
    Ground(Ground),
    /// The air of each tile that holds a surface, by its level.
    Tiles(BTreeMap<usize, Tile>),
}

/// One column, before it is filled.
struct Site<'a> {
    bounds: Bounds,
    ground: Option<Ground>,
    /// By level.
    triangles: BTreeMap<usize, Vec<&'a Triangle>>,
}

impl Air {
    pub fn fill(grid: &Grid, scene: &Scene, progress: Progress<'_>) -> Result<Self, Error> {
        let [width, _, depth] = grid.size.map(|side| usize::from(side).div_ceil(SIDE));
        let survey = |(index, triangles): (usize, Vec<_>)| {
            let low = [index % width * SIDE, 0, index / width * SIDE].map(|it| it as u16);
            let high =
                from_fn(|axis| if axis == 1 { grid.size[1] } else { grid.size[axis].min(low[axis] + SIDE as u16) });
            Site::new(Bounds { low, high }, &triangles, width * depth > MOST_FINE_COLUMNS, grid, scene)
        };
        let sites: Vec<_> = by_column(grid, scene, width, depth)?.into_par_iter().enumerate().map(survey).collect();
        let tiles: usize = sites.iter().map(|site| site.triangles.len()).sum();
        if tiles > MAX_TILES {
            return Err(Error::too_much(format!(
                "it has walls in {tiles} cubes of 16 m, and the limit is {MAX_TILES}"
            )));
        }
        let (cells, done) = (AtomicUsize::new(0), AtomicUsize::new(0));
        let fill = |site: Site<'_>| {
            let work = site.triangles.len();
            let column = site.fill(grid, scene);
            progress((done.fetch_add(work, Relaxed) + work) as f32 / tiles.max(1) as f32);
            (cells.fetch_add(column.boxes.len(), Relaxed) + column.boxes.len() <= MAX_CELLS).then_some(column)
        };
        let columns = sites.into_par_iter().map(fill).collect::<Option<_>>();
        let columns = columns.ok_or_else(|| Error::too_much(format!("its air takes more than {MAX_CELLS} boxes")))?;
        Ok(Self { size: grid.size, width, columns })
    }

    pub fn boxes(&self) -> impl Iterator<Item = &(Bounds, Option<u16>)> {
        self.columns.iter().flat_map(|column| &column.boxes)
    }

    pub fn cells(&self) -> Vec<Cell> {
        self.boxes().map(|&(bounds, door)| Cell { bounds, door, ..Cell::default() }).collect()
    }

    /// Whether all of a box is air.
    pub fn holds(&self, bounds: Bounds) -> bool {
        (0..3).all(|axis| bounds.high[axis] <= self.size[axis])
            && self.columns_of(bounds).all(|(shape, part)| match shape {
                Shape::Ground(ground) => ground.is_under(part),
                Shape::Tiles(tiles) => {
                    pieces(part, 1).all(|(level, part)| tiles.get(&level).is_none_or(|it| it.holds(part)))
                }
            })
    }

    /// The highest that the real ground gets under a box, if that lies over open ground.
    pub fn peak(&self, bounds: Bounds) -> Option<u16> {
        self.columns_of(bounds)
            .find_map(|(shape, part)| if let Shape::Ground(it) = shape { Some(it.peak(part)) } else { None })
    }

    fn columns_of(&self, bounds: Bounds) -> impl Iterator<Item = (&Shape, Bounds)> {
        pieces(bounds, 2).flat_map(move |(z, row)| {
            pieces(row, 0).map(move |(x, part)| (&self.columns[z * self.width + x].shape, part))
        })
    }
}

/// A box cut where tiles end along one axis: each tile's index, and the piece with that axis in the tile's own voxels.
fn pieces(bounds: Bounds, axis: usize) -> impl Iterator<Item = (usize, Bounds)> {
    (usize::from(bounds.low[axis]) / SIDE..usize::from(bounds.high[axis]).div_ceil(SIDE)).map(move |index| {
        let (start, mut piece) = ((index * SIDE) as u16, bounds);
        piece.low[axis] = bounds.low[axis].saturating_sub(start);
        piece.high[axis] = (bounds.high[axis] - start).min(SIDE as u16);
        (index, piece)
    })
}

fn tiles_along([low, high]: [Point; 2], axis: usize, count: usize) -> std::ops::Range<usize> {
    low[axis] as usize / SIDE..(high[axis] as usize / SIDE + 1).min(count)
}

fn by_column<'a>(grid: &Grid, scene: &'a Scene, width: usize, depth: usize) -> Result<Vec<Vec<&'a Triangle>>, Error> {
    let (mut columns, mut pieces) = (vec![Vec::new(); width * depth], 0);
    for triangle in &scene.triangles {
        let extent = extent(triangle.corners.map(|it| grid.to_voxels(it)));
        let (along_x, along_z) = (tiles_along(extent, 0, width), tiles_along(extent, 2, depth));
        pieces += along_x.len() * along_z.len();
        if pieces > MAX_PIECES {
            return Err(Error::too_much("it has too many large faces"));
        }
        along_z.for_each(|z| along_x.clone().for_each(|x| columns[z * width + x].push(triangle)));
    }
    Ok(columns)
}

/// A triangle's corners in voxels from `origin`.
fn local(triangle: &Triangle, origin: [u16; 3], grid: &Grid) -> [Point; 3] {
    triangle.corners.map(|corner| sub(grid.to_voxels(corner), origin.map(f32::from)))
}

impl<'a> Site<'a> {
    fn new(bounds: Bounds, triangles: &[&'a Triangle], is_large: bool, grid: &Grid, scene: &Scene) -> Self {
        let may_be_ground = is_large && triangles.iter().all(|it| matches!(scene.surface(it), Surface::Wall(_)));
        let ground =
            may_be_ground.then(|| Ground::new(triangles.iter().map(|it| local(it, bounds.low, grid)))).flatten();
        let mut levels = BTreeMap::<_, Vec<_>>::new();
        for &triangle in triangles.iter().filter(|_| ground.is_none()) {
            let corners = local(triangle, bounds.low, grid);
            let overlap = Overlap::new(corners, SIDE as f32);
            for level in tiles_along(extent(corners), 1, usize::from(bounds.high[1]).div_ceil(SIDE)) {
                if overlap.touches([0.0, (level * SIDE) as f32, 0.0]) {
                    levels.entry(level).or_default().push(triangle);
                }
            }
        }
        Self { bounds, ground, triangles: levels }
    }

    fn fill(self, grid: &Grid, scene: &Scene) -> Column {
        let moved = |it: Bounds, by: [u16; 3]| Bounds {
            low: from_fn(|i| it.low[i] + by[i]),
            high: from_fn(|i| it.high[i] + by[i]),
        };
        if let Some(ground) = self.ground {
            let boxes =
                ground.boxes(self.bounds.size()).into_iter().map(|it| (moved(it, self.bounds.low), None)).collect();
            return Column { shape: Shape::Ground(ground), boxes };
        }
        let (mut tiles, mut boxes) = (BTreeMap::new(), Vec::new());
        for (level, piece) in pieces(self.bounds, 1) {
            let (origin, size) =
                ([piece.low[0], (level * SIDE) as u16, piece.low[2]], Bounds { low: [0; 3], high: piece.size() });
            let Some(triangles) = self.triangles.get(&level) else {
                boxes.push((moved(size, origin), None));
                continue;
            };
            let mut drawn = BTreeMap::<Option<u16>, Tile>::new();
            for triangle in triangles {
                let door = if let Surface::Door(door) = scene.surface(triangle) { Some(door) } else { None };
                drawn.entry(door).or_insert_with(Tile::empty).draw(local(triangle, origin, grid));
            }
            let mut air = Tile::empty();
            air.set(size, true);
            drawn.remove(&None).iter().for_each(|walls| air.combine(walls, |air, walls| air & !walls));
            let mut left = air.clone();
            for (door, mut filled) in drawn {
                filled.combine(&left, |door, air| door & air);
                left.combine(&filled, |air, door| air & !door);
                boxes.extend(filled.into_boxes().into_iter().map(|it| (moved(it, origin), door)));
            }
            boxes.extend(left.into_boxes().into_iter().map(|it| (moved(it, origin), None)));
            tiles.insert(level, air);
        }
        Column { shape: Shape::Tiles(tiles), boxes }
    }
}
