//! A map, arranged for its queries.

use std::{array::from_fn, ops::Range};

use crate::{
    baked::{Baked, Cell, Door, Reverb, Room, VOXEL_M},
    gate::Gate,
    locate::Columns,
    point::{Point, across, along, sub},
};

/// A loaded map.
#[derive(Debug)]
pub struct Map {
    origin: Point,
    pub(crate) size: Point,
    pub(crate) nodes: Box<[Node]>,
    pub(crate) links: Box<[Link]>,
    pub(crate) columns: Columns,
    rooms: Box<[Room]>,
    reverbs: Box<[Reverb]>,
    doors: Box<[Door]>,
}

#[derive(Debug)]
pub(crate) struct Node {
    pub cell: Cell,
    /// Where the links of each face begin, and where the last end.
    starts: [u32; 7],
}

/// A portal, seen from one of its cells.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Link {
    pub to: u32,
    /// What the cells share, along each axis of the plane.
    pub low: [u16; 2],
    pub high: [u16; 2],
    pub plane: u16,
    pub face: u8,
    pub leads_to_hub: bool,
    widening: [u8; 4],
}

impl Map {
    /// Reads a bake. `None` if it is damaged.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let Baked { origin, size, cells, portals, rooms, reverbs, doors } = Baked::from_bytes(bytes)?;
        let mut links = Vec::with_capacity(2 * portals.len());
        for portal in portals {
            let [below, above] = portal.cells;
            let (axis, shared) = cells[below as usize].bounds.contact(&cells[above as usize].bounds)?;
            let (low, high) = (across(axis).map(|it| shared.low[it]), across(axis).map(|it| shared.high[it]));
            for (from, to, side) in [(below, above, 1), (above, below, 0)] {
                let (face, leads_to_hub) = ((2 * axis + side) as u8, cells[to as usize].hub == to);
                let (plane, widening) = (shared.low[axis], portal.widening);
                links.push((from, Link { to, low, high, plane, face, leads_to_hub, widening }));
            }
        }
        // A line most often leaves a face by its largest portal.
        let area = |link: &Link| u32::from(link.high[0] - link.low[0]) * u32::from(link.high[1] - link.low[1]);
        links.sort_by_key(|(from, link)| (*from, link.face, std::cmp::Reverse(area(link))));
        let mut next = 0;
        let node = |(cell, index): (&Cell, u32)| {
            let starts = from_fn(|face| {
                next +=
                    links[next..].iter().take_while(|(from, link)| (*from, link.face) < (index, face as u8)).count();
                next as u32
            });
            Node { cell: *cell, starts }
        };
        Some(Self {
            origin,
            size: size.map(f32::from),
            nodes: cells.iter().zip(0..).map(node).collect(),
            links: links.iter().map(|(_, link)| *link).collect(),
            columns: Columns::new(size, &cells),
            rooms: rooms.into(),
            reverbs: reverbs.into(),
            doors: doors.into(),
        })
    }

    /// Every box of air.
    pub fn cells(&self) -> impl ExactSizeIterator<Item = &Cell> {
        self.nodes.iter().map(|node| &node.cell)
    }

    /// Every room.
    pub fn rooms(&self) -> &[Room] {
        &self.rooms
    }

    /// The reverbs that the rooms share.
    pub fn reverbs(&self) -> &[Reverb] {
        &self.reverbs
    }

    /// Every door.
    pub fn doors(&self) -> &[Door] {
        &self.doors
    }

    /// Its least and its greatest corner, in metres.
    pub fn extent(&self) -> [Point; 2] {
        [self.origin, self.to_metres(self.size)]
    }

    /// A point of the world, from its voxels.
    #[inline]
    pub fn to_metres(&self, voxels: Point) -> Point {
        along(self.origin, voxels, VOXEL_M)
    }

    /// The memory that it takes.
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.nodes) + size_of_val(&*self.links) + size_of_val(&*self.rooms) + self.columns.bytes()
    }

    #[inline]
    pub(crate) fn to_voxels(&self, metres: Point) -> Point {
        sub(metres, self.origin).map(|it| it / VOXEL_M)
    }

    #[inline(always)]
    pub(crate) fn cell(&self, index: u32) -> &Cell {
        &self.nodes[index as usize].cell
    }

    #[inline]
    pub(crate) fn island(&self, cell: u32) -> u32 {
        self.rooms[self.cell(cell).room as usize].island
    }

    /// The links of some of a cell's faces, each with its index.
    #[inline(always)]
    pub(crate) fn links_of(&self, cell: u32, faces: Range<usize>) -> impl Iterator<Item = (u32, &Link)> {
        let starts = &self.nodes[cell as usize].starts;
        (starts[faces.start]..).zip(&self.links[starts[faces.start] as usize..starts[faces.end] as usize])
    }
}

impl Link {
    /// What the two cells share.
    #[inline(always)]
    pub fn seam(&self) -> Gate {
        let (axis, plane) = (usize::from(self.face / 2), self.plane.into());
        Gate { axis, plane, low: self.low.map(f32::from), high: self.high.map(f32::from) }
    }

    /// The whole opening.
    #[inline(always)]
    pub fn opening(&self) -> Gate {
        let (seam, widening) = (self.seam(), self.widening.map(f32::from));
        let (low, high) = (from_fn(|i| seam.low[i] - widening[2 * i]), from_fn(|i| seam.high[i] + widening[2 * i + 1]));
        Gate { low, high, ..seam }
    }
}
