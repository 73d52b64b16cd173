//! The straight line between two places.

use std::array::from_fn;

use crate::{
    Map, Passage, Spot,
    map::Link,
    passage::loss_db,
    point::{Point, across, along, distance, limit, sub},
};

/// Air that leads nowhere and is crossed within so many voxels, 2.5 m, is the inside of a wall with two faces.
const THICKEST_WALL: f32 = 10.0;
/// The most cells and steps through walls on one line.
const MAX_STEPS: usize = 512;
/// The steps through a solid, in voxels: the first, and what each is longer than the last.
const FIRST_STEP: f32 = 1.05;
const STEP_GROWTH: f32 = 1.2;

/// A line in voxels, with a position on it from 0 to 1.
struct Line {
    from: Point,
    span: Point,
    per_span: Point,
    /// The part that lies within the map.
    start: f32,
    end: f32,
}

/// How a line leaves a cell.
enum Exit<'a> {
    Ends,
    Portal(f32, &'a Link),
    Wall(f32, usize),
}

impl Line {
    #[inline(always)]
    fn new(from: Point, to: Point) -> Self {
        let span = sub(to, from).map(|it| if it.abs() < 1e-12 { 1e-12 } else { it });
        Self { from, span, per_span: span.map(|it| 1.0 / it), start: 0.0, end: 1.0 }
    }

    #[inline(always)]
    fn within(mut self, size: Point) -> Self {
        for (axis, side) in size.into_iter().enumerate() {
            let [low, high] = [0.0, side].map(|plane| (plane - self.from[axis]) * self.per_span[axis]);
            self.start = self.start.max(low.min(high));
            self.end = self.end.min(low.max(high));
        }
        self
    }

    #[inline(always)]
    fn at(&self, position: f32) -> Point {
        along(self.from, self.span, position)
    }
}

impl Map {
    /// What the straight line from a listener to a source goes through. It gives up once `most_db` is lost.
    /// `doors_db` is what each door takes now.
    pub fn sight(&self, listener: &Spot, source: &Spot, doors_db: &[f32], most_db: f32) -> Passage {
        let line = Line::new(listener.point, source.point).within(self.size);
        let (mut passage, length) = (Passage::OPEN, distance(listener.point, source.point));
        if line.start >= line.end {
            return passage;
        }
        let mut cell = if listener.is_outside { self.entry(&line) } else { Some(listener.cell) };
        let (mut position, mut step, mut wall_db) = (line.start, FIRST_STEP, self.wall_db(listener.cell, 2));
        // Where it came out of a wall into air that is neither end's.
        let mut hollow = None;
        for _ in 0..MAX_STEPS {
            let Some(here) = cell else {
                position += step / length;
                step *= STEP_GROWTH;
                if position >= line.end {
                    break;
                }
                cell = self.cell_at(line.at(position));
                let is_foreign =
                    |&cell: &u32| ![listener, source].iter().any(|end| self.island(end.cell) == self.island(cell));
                hollow = cell.filter(is_foreign).map(|_| position);
                continue;
            };
            passage.add_door(self.cell(here).door, doors_db);
            match self.exit(here, &line) {
                Exit::Ends => return passage,
                Exit::Portal(at, link) => {
                    if self.cell(link.to).room != self.cell(here).room {
                        passage.add_opening(link.opening().area(), at * length);
                    }
                    cell = Some(link.to);
                }
                Exit::Wall(at, face) => {
                    cell = None;
                    position = at.max(position);
                    step = FIRST_STEP;
                    wall_db = self.wall_db(here, face);
                    if hollow.is_none_or(|entered| (at - entered) * length > THICKEST_WALL) {
                        passage.add_wall(wall_db);
                    }
                    if passage.loss_db >= most_db {
                        break;
                    }
                }
            }
        }
        if passage.walls == 0 && cell.is_none() {
            passage.add_wall(wall_db);
        }
        passage
    }

    /// Whether the line between two points in voxels meets no wall, and no door that takes anything.
    pub(crate) fn is_clear(&self, from: Point, to: Point, doors_db: &[f32]) -> bool {
        let line = Line::new(from, to).within(self.size);
        if line.start >= line.end {
            return true;
        }
        let mut cell = self.entry(&line);
        for _ in 0..MAX_STEPS {
            match cell.filter(|&cell| loss_db(self.cell(cell).door, doors_db) == 0.0).map(|cell| self.exit(cell, &line))
            {
                Some(Exit::Ends) => return true,
                Some(Exit::Portal(_, link)) => cell = Some(link.to),
                _ => break,
            }
        }
        false
    }

    #[inline(always)]
    fn entry(&self, line: &Line) -> Option<u32> {
        let point = line.at(line.start);
        self.cell_at(from_fn(|axis| limit(point[axis], 0.0, self.size[axis] - 0.01)))
    }

    #[inline(always)]
    fn wall_db(&self, cell: u32, face: usize) -> f32 {
        0.5 * f32::from(self.cell(cell).walls[face].loss)
    }

    #[inline(always)]
    fn exit(&self, cell: u32, line: &Line) -> Exit<'_> {
        let bounds = &self.cell(cell).bounds;
        let leaves: Point = from_fn(|axis| {
            let plane = if line.span[axis] > 0.0 { bounds.high[axis] } else { bounds.low[axis] };
            (f32::from(plane) - line.from[axis]) * line.per_span[axis]
        });
        let axis = usize::from(leaves[1] < leaves[0]);
        let axis = if leaves[2] < leaves[axis] { 2 } else { axis };
        if leaves[axis] >= line.end {
            return Exit::Ends;
        }
        let (face, point) = (2 * axis + usize::from(line.span[axis] > 0.0), line.at(leaves[axis]));
        let [u, v] = across(axis).map(|it| (point[it] as u16).max(bounds.low[it]).min(bounds.high[it] - 1));
        let holds = |link: &Link| (link.low[0] <= u) & (u < link.high[0]) & (link.low[1] <= v) & (v < link.high[1]);
        match self.links_of(cell, face..face + 1).find(|(_, link)| holds(link)) {
            Some((_, link)) => Exit::Portal(leaves[axis], link),
            None => Exit::Wall(leaves[axis], face),
        }
    }
}
