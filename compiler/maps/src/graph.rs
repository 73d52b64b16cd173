//! What the cells are to each other: which are joined at all, and which a flood can pass by.

use audiograph_acoustics::{
    baked::{Cell, Portal},
    point::across,
};

/// Sealed air is a room if twice its volume over its surface is at least so many voxels: a cube of 1.5 m, or a gap
/// of half a metre. Anything thinner is the inside of a wall or a prop.
const THINNEST_ROOM: u64 = 2;
/// A cell is a sliver if it is at most this thick, or holds at most so many voxels (4 m³).
const SLIVER_SIDE: u16 = 2;
const SLIVER_VOLUME: u64 = 256;

/// Sets that can be joined.
pub(crate) struct Sets(Vec<u32>);

impl Sets {
    pub fn new(count: usize) -> Self {
        Self((0..count as u32).collect())
    }

    /// The cells that have a way between them.
    pub fn islands(cells: &[Cell], portals: &[Portal]) -> Self {
        let mut sets = Self::new(cells.len());
        portals.iter().for_each(|portal| sets.join(portal.cells[0], portal.cells[1]));
        sets
    }

    /// The member that stands for a set.
    pub fn find(&mut self, mut member: u32) -> u32 {
        while self.0[member as usize] != member {
            self.0[member as usize] = self.0[self.0[member as usize] as usize];
            member = self.0[member as usize];
        }
        member
    }

    /// What stood for `into` stands for both.
    pub fn join(&mut self, member: u32, into: u32) {
        let (member, into) = (self.find(member), self.find(into));
        self.0[member as usize] = into;
    }
}

/// In voxels.
pub(crate) fn area(portal: &Portal, cells: &[Cell]) -> u64 {
    let [below, above] = portal.cells.map(|cell| cells[cell as usize].bounds);
    below
        .contact(&above)
        .map_or(0, |(axis, shared)| across(axis).map(|it| u64::from(shared.size()[it])).iter().product())
}

/// Removes the air inside walls and props.
pub(crate) fn fill_hollows(cells: &mut Vec<Cell>, portals: &mut Vec<Portal>) {
    let mut islands = Sets::islands(cells, portals);
    let (mut volumes, mut surfaces) = (vec![0; cells.len()], vec![0; cells.len()]);
    for (cell, index) in cells.iter().zip(0..) {
        let (island, [x, y, z]) = (islands.find(index) as usize, cell.bounds.size().map(u64::from));
        volumes[island] += x * y * z;
        surfaces[island] += 2 * (x * y + y * z + z * x);
    }
    portals.iter().for_each(|portal| surfaces[islands.find(portal.cells[0]) as usize] -= 2 * area(portal, cells));
    let (mut places, mut count) = (Vec::with_capacity(cells.len()), 0);
    cells.retain(|_| {
        let island = islands.find(places.len() as u32) as usize;
        let is_kept = 2 * volumes[island] >= THINNEST_ROOM * surfaces[island];
        places.push(is_kept.then_some(count));
        count += u32::from(is_kept);
        is_kept
    });
    portals.retain_mut(|portal| match portal.cells.map(|cell| places[cell as usize]) {
        [Some(below), Some(above)] => {
            portal.cells = [below, above];
            true
        }
        _ => false,
    });
}

/// Takes slivers out of the floods, smallest first, wherever their neighbours are joined without them. So a slope's
/// thousand steps go, and a window stays.
pub(crate) fn choose_hubs(cells: &mut [Cell], portals: &[Portal]) {
    let mut neighbours = vec![Vec::new(); cells.len()];
    for &Portal { cells: [below, above], .. } in portals {
        neighbours[below as usize].push(above);
        neighbours[above as usize].push(below);
    }
    let volume = |cell: u32| cells[cell as usize].bounds.volume();
    let is_plain = |cell: u32| cells[cell as usize].door.is_none();
    let is_sliver = |&cell: &u32| {
        volume(cell) <= SLIVER_VOLUME || cells[cell as usize].bounds.size().iter().any(|side| *side <= SLIVER_SIDE)
    };
    let mut slivers: Vec<u32> = (0..cells.len() as u32).filter(is_sliver).filter(|&cell| is_plain(cell)).collect();
    slivers.sort_by_key(|&cell| volume(cell));
    let (mut hubs, mut before) = (Sets::new(cells.len()), usize::MAX);
    while std::mem::replace(&mut before, slivers.len()) > slivers.len() {
        slivers.retain(|&cell| {
            let own = &neighbours[cell as usize];
            let largest = own.iter().copied().filter(|&it| is_plain(it)).max_by_key(|&it| volume(it));
            let Some(hub) = largest.filter(|&hub| are_joined(hub, own, &neighbours, is_plain)) else { return true };
            for other in std::mem::take(&mut neighbours[cell as usize]) {
                neighbours[other as usize].retain(|&it| it != cell);
            }
            hubs.join(cell, hub);
            false
        });
    }
    cells.iter_mut().zip(0..).for_each(|(cell, index)| cell.hub = hubs.find(index));
}

/// Whether all of `group` can be reached from `first` within the group, passing only through cells that `is_open`.
fn are_joined(first: u32, group: &[u32], neighbours: &[Vec<u32>], is_open: impl Fn(u32) -> bool) -> bool {
    let (mut reached, mut next) = (vec![first], 0);
    while let Some(&from) = reached.get(next).filter(|_| reached.len() < group.len()) {
        next += 1;
        for &other in neighbours[from as usize].iter().filter(|_| is_open(from)) {
            if group.contains(&other) && !reached.contains(&other) {
                reached.push(other);
            }
        }
    }
    reached.len() == group.len()
}
