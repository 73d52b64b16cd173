//! What is drawn of a baked map: its floors, and a slice through one.

use std::collections::BTreeMap;

use audiograph_acoustics::Map;
use audiograph_acoustics::baked::{Bounds, Cell, VOXEL_M, Wall};
use eframe::egui::{Rect, Vec2};

use super::canvas::flat;

/// Where ears are, over a floor.
pub const EAR_M: f32 = 1.5;
/// Floors nearer to each other than this are one, and a floor has at least this share of the largest one's area.
const STOREY_M: f32 = 2.2;
const LEAST_FLOOR: f32 = 0.02;
const MOST_FLOORS: usize = 12;

/// The air at one height.
pub struct Slice {
    pub height_m: f32,
    /// In metres, each with its room.
    pub air: Vec<(Rect, u32)>,
    /// Where each room is labelled: the middle of its largest part.
    pub rooms: BTreeMap<u32, Rect>,
    pub doors: BTreeMap<u16, Rect>,
}

pub fn extent(map: &Map) -> Rect {
    let [low, high] = map.extent().map(|corner| flat(corner).to_pos2());
    Rect::from_min_max(low, high)
}

fn plan(map: &Map, Bounds { low, high }: Bounds) -> Rect {
    let [low, high] = [low, high].map(|corner| flat(map.to_metres(corner.map(f32::from))).to_pos2());
    Rect::from_min_max(low, high)
}

/// The height of the surface under a cell, if it has one and is high enough to stand in.
fn floor_of(map: &Map, cell: &Cell) -> Option<f32> {
    let (gap, is_high) =
        (f32::from(cell.walls[2].gap) / Wall::STEPS, f32::from(cell.bounds.size()[1]) * VOXEL_M >= EAR_M);
    (gap > 0.0 && is_high).then(|| map.to_metres([0.0, f32::from(cell.bounds.low[1]) - gap, 0.0])[1])
}

/// The heights that most can be stood on, lowest first.
pub fn floors(map: &Map) -> Vec<f32> {
    let mut areas = BTreeMap::<i32, f32>::new();
    for (cell, floor) in map.cells().filter_map(|cell| Some((cell, floor_of(map, cell)?))) {
        *areas.entry((floor / VOXEL_M).round() as i32).or_default() += plan(map, cell.bounds).area();
    }
    let mut largest = Vec::from_iter(areas.into_iter().map(|(steps, area)| (steps as f32 * VOXEL_M, area)));
    largest.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut floors: Vec<f32> = Vec::new();
    for &(height, _) in largest.iter().take_while(|it| it.1 >= LEAST_FLOOR * largest[0].1) {
        if floors.len() < MOST_FLOORS && floors.iter().all(|other| (other - height).abs() >= STOREY_M) {
            floors.push(height);
        }
    }
    floors.sort_by(f32::total_cmp);
    floors
}

/// A place for a listener: on the largest floor that is indoors, or else on any.
pub fn start(map: &Map) -> Option<[f32; 3]> {
    let appeal = |cell: &Cell| (map.rooms()[cell.room as usize].send > 0.0, plan(map, cell.bounds).area() as u32);
    let standing = map.cells().filter_map(|cell| Some((cell, floor_of(map, cell)?)));
    let (cell, floor) = standing.max_by_key(|(cell, _)| appeal(cell))?;
    let Vec2 { x, y: z } = plan(map, cell.bounds).center().to_vec2();
    Some([x, floor + EAR_M, z])
}

impl Slice {
    pub fn new(map: &Map, height_m: f32) -> Self {
        let mut slice = Self { height_m, air: Vec::new(), rooms: BTreeMap::new(), doors: BTreeMap::new() };
        let [low, high] = map.extent().map(|corner| corner[1]);
        let voxel = ((height_m.min(high - VOXEL_M) - low) / VOXEL_M) as u16;
        for cell in map.cells().filter(|cell| (cell.bounds.low[1]..cell.bounds.high[1]).contains(&voxel)) {
            let area = plan(map, cell.bounds);
            slice.air.push((area, cell.room));
            let largest = slice.rooms.entry(cell.room).or_insert(area);
            *largest = if area.area() > largest.area() { area } else { *largest };
            if let Some(door) = cell.door {
                slice.doors.entry(door).and_modify(|whole| *whole |= area).or_insert(area);
            }
        }
        slice
    }
}
