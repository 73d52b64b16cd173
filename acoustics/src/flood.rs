//! The shortest ways from one listener, as a tree of cells. It grows a few cells at a time.

use std::{cmp::Reverse, collections::BinaryHeap};

use crate::{
    Map, Spot,
    baked::VOXEL_M,
    passage::loss_db,
    point::{Point, distance},
};

/// The most cells that one flood reaches. The nearest come first.
const MAX_REACHED: usize = 16_384;
/// What a decibel of a door's loss counts as, when a way through it is compared with a way round: half a metre.
const VOXELS_A_DB: f32 = 2.0;

/// Dijkstra's search over a map's cells.
#[derive(Clone, Debug, Default)]
pub struct Flood {
    /// By cell, where its label is, if that label is the cell's. So nothing is cleared between floods.
    places: Box<[u16]>,
    labels: Vec<Label>,
    /// The bits of a cost, and a place. A label that is bettered stays here, and is passed over.
    queue: BinaryHeap<Reverse<(u32, u16)>>,
    range: f32,
}

/// How a cell is reached.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Label {
    pub cell: u32,
    /// The place of the label before it. The first has its own.
    pub parent: u16,
    pub is_settled: bool,
    /// The link from the parent label's cell.
    pub link: u32,
    /// Where the way last bends, and its length up to there.
    pub bend: Point,
    pub length: f32,
    /// What its doors count as.
    pub toll: f32,
    /// The bits of the length and the toll to the middle of the cell.
    cost: u32,
}

impl Flood {
    /// One for maps of up to so many cells.
    pub fn new(cells: usize) -> Self {
        let most = cells.min(MAX_REACHED);
        let (labels, queue) = (Vec::with_capacity(most), BinaryHeap::with_capacity(2 * most));
        Self { places: vec![0; cells].into(), labels, queue, range: 0.0 }
    }

    /// The memory that one for so many cells takes.
    pub fn bytes(cells: usize) -> usize {
        cells * size_of::<u16>() + cells.min(MAX_REACHED) * (size_of::<Label>() + 2 * size_of::<(u32, u16)>())
    }

    /// Forgets every way.
    pub fn clear(&mut self) {
        self.labels.clear();
        self.queue.clear();
    }

    /// Begins again from a listener, for ways of up to `range_m`.
    pub fn start(&mut self, map: &Map, listener: &Spot, range_m: f32) {
        self.clear();
        self.range = range_m / VOXEL_M;
        let (cell, bend) = (map.cell(listener.cell).hub, listener.point);
        self.offer(Label { cell, parent: 0, is_settled: false, link: 0, bend, length: 0.0, toll: 0.0, cost: 0 });
    }

    /// Whether it has reached all that it will.
    pub fn is_done(&self) -> bool {
        self.queue.is_empty()
    }

    /// Settles up to `cells` more. `doors_db` is what each door takes now.
    pub fn spread(&mut self, map: &Map, doors_db: &[f32], cells: usize) {
        for _ in 0..cells {
            let Some(place) = self.settle_nearest() else { return };
            let from = self.labels[usize::from(place)];
            for (index, link) in map.links_of(from.cell, 0..6).filter(|(_, link)| link.leads_to_hub) {
                if self.find(link.to).is_some_and(|(_, known)| known.is_settled) {
                    continue;
                }
                let cell = map.cell(link.to);
                let centre = cell.bounds.centre();
                let bend = link.seam().touch(from.bend, centre);
                let length = from.length + distance(from.bend, bend);
                let door = cell.door.filter(|_| cell.door != map.cell(from.cell).door);
                let toll = from.toll + VOXELS_A_DB * loss_db(door, doors_db);
                // The ways of a flood wander, and are longer than they will be once they are pulled tight.
                if length <= 1.5 * self.range {
                    let cost = (length + toll + distance(bend, centre)).to_bits();
                    self.offer(Label {
                        cell: link.to,
                        parent: place,
                        is_settled: false,
                        link: index,
                        bend,
                        length,
                        toll,
                        cost,
                    });
                }
            }
        }
    }

    #[inline(always)]
    pub(crate) fn find(&self, cell: u32) -> Option<(u16, &Label)> {
        let place = *self.places.get(cell as usize)?;
        self.labels.get(usize::from(place)).filter(|label| label.cell == cell).map(|label| (place, label))
    }

    #[inline(always)]
    pub(crate) fn label(&self, place: u16) -> &Label {
        &self.labels[usize::from(place)]
    }

    #[inline(always)]
    fn settle_nearest(&mut self) -> Option<u16> {
        loop {
            let Reverse((_, place)) = self.queue.pop()?;
            if !std::mem::replace(&mut self.labels[usize::from(place)].is_settled, true) {
                return Some(place);
            }
        }
    }

    #[inline(always)]
    fn offer(&mut self, label: Label) {
        let (most, next) = (self.places.len().min(MAX_REACHED), self.labels.len());
        let place = match self.find(label.cell) {
            _ if self.queue.len() >= 2 * most => return,
            Some((place, known)) if label.cost < known.cost => {
                self.labels[usize::from(place)] = label;
                place
            }
            None if next < most && (label.cell as usize) < self.places.len() => {
                self.places[label.cell as usize] = next as u16;
                self.labels.push(label);
                next as u16
            }
            _ => return,
        };
        self.queue.push(Reverse((label.cost, place)));
    }
}
