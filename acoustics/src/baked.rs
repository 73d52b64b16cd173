//! A map as a bank stores it. Coordinates count voxels from the map's origin.

use serde::{Deserialize, Serialize};

use crate::point::{Point, across};

/// The side of a voxel.
pub const VOXEL_M: f32 = 0.25;
/// The most voxels along any axis.
pub const MAX_SIDE: u16 = 8448;
/// The most voxels that a cell spans along X or Z.
pub const MAX_CELL_SIDE: u16 = 64;
/// The most cells of a map.
pub const MAX_CELLS: usize = 500_000;
/// The most doors of a map.
pub const MAX_DOORS: usize = 1024;
/// The most reverbs that the rooms of a map share.
pub const MAX_REVERBS: usize = 4;

const MAGIC: &[u8; 4] = b"AGm1";

/// All that the runtime knows of a mesh.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Baked {
    /// Where voxel zero begins, in metres.
    pub origin: Point,
    /// The voxels along each axis.
    pub size: [u16; 3],
    /// The air.
    pub cells: Vec<Cell>,
    /// Where cells meet.
    pub portals: Vec<Portal>,
    /// Cells that ring together.
    pub rooms: Vec<Room>,
    /// What the rooms share, shortest first.
    pub reverbs: Vec<Reverb>,
    /// The openings that a game can shut.
    pub doors: Vec<Door>,
}

/// The voxels from `low` up to, but not including, `high`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bounds {
    /// The least corner.
    pub low: [u16; 3],
    /// The greatest corner.
    pub high: [u16; 3],
}

/// A box of air.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cell {
    /// Where it is.
    pub bounds: Bounds,
    /// The room that it is part of.
    pub room: u32,
    /// Itself, unless it is a sliver along a wall. Floods pass slivers by, and this is the cell that stands for it.
    pub hub: u32,
    /// The door that fills it when shut.
    pub door: Option<u16>,
    /// What lies behind each face: the low one of X, the high one of X, and so on.
    pub walls: [Wall; 6],
}

/// The surface behind a cell's face.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Wall {
    /// What a sound loses in going through, in half decibels.
    pub loss: u8,
    /// How far the surface is from the face, in [`Wall::STEPS`] to a voxel.
    pub gap: u8,
}

/// Where two cells meet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Portal {
    /// The one below the plane, and the one above it.
    pub cells: [u32; 2],
    /// How far the opening goes on beyond what they share: down and up each axis of the plane. Ways bend at these
    /// edges, which are walls, and not at the seams between cells.
    pub widening: [u8; 4],
}

/// A part of the air that is joined to the rest by small openings, or by none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Room {
    /// Equal for rooms that have a way between them.
    pub island: u32,
    /// Its size.
    pub volume_m3: f32,
    /// The time in which it falls by 60 dB, at middle frequencies.
    pub decay_s: f32,
    /// The gain at which its sounds feed their reverb. Zero outdoors.
    pub send: f32,
    /// The reverb whose decay is nearest to its own.
    pub reverb: u8,
}

/// The settings of one shared reverb.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reverb {
    /// Its decay at low, middle and high frequencies.
    pub decay_s: [f32; 3],
    /// The mean distance between two reflections.
    pub free_path_m: f32,
}

/// An object of the mesh that a game opens and shuts.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Door {
    /// Its name in the mesh.
    pub name: String,
    /// The entry of the map's `doors` that chose it.
    pub entry: String,
}

impl Wall {
    /// The steps of `gap` in one voxel.
    pub const STEPS: f32 = 64.0;
}

impl Bounds {
    /// The voxels along each axis.
    #[inline]
    pub fn size(&self) -> [u16; 3] {
        std::array::from_fn(|axis| self.high[axis] - self.low[axis])
    }

    /// How many voxels it holds.
    pub fn volume(&self) -> u64 {
        self.size().into_iter().map(u64::from).product()
    }

    /// Its middle.
    #[inline]
    pub fn centre(&self) -> Point {
        std::array::from_fn(|axis| 0.5 * (f32::from(self.low[axis]) + f32::from(self.high[axis])))
    }

    /// If `above` lies against a high face of this: that face's axis, and the flat rectangle that they share.
    pub fn contact(&self, above: &Self) -> Option<(usize, Self)> {
        let low = std::array::from_fn(|axis| self.low[axis].max(above.low[axis]));
        let high = std::array::from_fn(|axis| self.high[axis].min(above.high[axis]));
        let meets =
            |&axis: &usize| self.high[axis] == above.low[axis] && across(axis).iter().all(|&it| low[it] < high[it]);
        (0..3).find(meets).map(|axis| (axis, Self { low, high }))
    }
}

impl Baked {
    /// The bytes for a bank.
    pub fn to_bytes(&self) -> Vec<u8> {
        postcard::to_extend(self, MAGIC.to_vec()).expect("plain data")
    }

    /// Reads and checks a bank's bytes. `None` if they are damaged.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        postcard::from_bytes(bytes.strip_prefix(MAGIC)?).ok().filter(Self::is_sound)
    }

    fn is_sound(&self) -> bool {
        let is_inside =
            |it: &Bounds| (0..3).all(|axis| it.low[axis] < it.high[axis] && it.high[axis] <= self.size[axis]);
        let is_cell = |cell: &Cell| {
            is_inside(&cell.bounds)
                && cell.bounds.size()[0].max(cell.bounds.size()[2]) <= MAX_CELL_SIDE
                && (cell.room as usize) < self.rooms.len()
                && self.cells.get(cell.hub as usize).is_some_and(|hub| hub.hub == cell.hub)
                && cell.door.is_none_or(|door| usize::from(door) < self.doors.len())
        };
        let is_portal = |portal: &Portal| match portal.cells.map(|cell| self.cells.get(cell as usize)) {
            [Some(below), Some(above)] => below.bounds.contact(&above.bounds).is_some(),
            _ => false,
        };
        let is_size = |number: f32| (0.0..=1e12).contains(&number);
        let is_room = |room: &Room| {
            (room.send == 0.0 || (0.0..=1.0).contains(&room.send) && usize::from(room.reverb) < self.reverbs.len())
                && is_size(room.decay_s)
                && is_size(room.volume_m3)
        };
        self.origin.iter().all(|it| it.abs() <= 1e6)
            && self.size.iter().all(|side| (1..=MAX_SIDE).contains(side))
            && self.cells.len() <= MAX_CELLS
            && self.doors.len() <= MAX_DOORS
            && self.reverbs.len() <= MAX_REVERBS
            && self.cells.iter().all(is_cell)
            && self.portals.iter().all(is_portal)
            && self.rooms.iter().all(is_room)
            && self.reverbs.iter().all(|it| it.decay_s.into_iter().chain([it.free_path_m]).all(is_size))
    }
}
