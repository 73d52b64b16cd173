//! One listener in a map, and the floods that give its ways.

use audiograph_acoustics::{Flood, Map, Search, Spot};
use audiograph_dsp::spatial::Vec3;

/// Whatever moves this far at once has jumped, and is heard afresh.
pub(super) const JUMP_M: f32 = 4.0;
/// A listener that has walked this far from where its flood began gets a new one.
const STRAY_M: f32 = 1.5;
/// A listener that has stood still for this many blocks, away from where its flood began, also gets a new flood. Its
/// ways then depend only on where it is.
const REST_BLOCKS: u64 = 64;
/// The cells that a flood takes in a block: while it has no older one to stand in for it, and otherwise.
const FIRST_PACE: usize = 1024;
const PACE: usize = 6;
/// A flood takes one more cell a block for each metre that the listener is from the older flood's origin, up to this
/// many.
const MOST_HASTE: f32 = 18.0;

#[derive(Clone, Default)]
pub(super) struct Ear {
    /// `None` while it does not listen.
    pub point: Option<Vec3>,
    /// `None` also while it is deep inside a solid.
    pub spot: Option<Spot>,
    is_placed: bool,
    /// The latest, which may still be spreading, and the one before it, with where each began.
    pub floods: [Flood; 2],
    origins: [Vec3; 2],
    /// Whether a flood has been finished since it last jumped.
    pub is_ready: bool,
    /// Whether doors or ranges have changed since the latest began.
    pub is_outdated: bool,
    /// The blocks in which it last moved, was first heard from after a jump, and had a flood spread.
    moved: u64,
    pub jumped: u64,
    spread: Option<u64>,
}

/// What a flood needs of the world.
pub(super) struct Setting<'a> {
    pub map: &'a Map,
    pub doors_db: &'a [f32],
    pub range_m: f32,
    pub now: u64,
}

impl Ear {
    /// For a listener that no longer listens.
    pub fn leave(&mut self) {
        self.point = None;
        self.forget();
    }

    /// Forgets its ways, as it must in another map.
    pub fn forget(&mut self) {
        self.spot = None;
        self.is_placed = false;
        self.is_ready = false;
        self.floods.iter_mut().for_each(Flood::clear);
    }

    /// Goes to where its listener is, and spreads its flood once in a block. True if any way may have changed.
    pub fn follow(&mut self, point: Vec3, setting: &Setting<'_>) -> bool {
        let has_moved = self.point != Some(point) || !self.is_placed;
        if has_moved {
            self.move_to(point, setting);
        }
        let Some(spot) = self.spot else { return has_moved };
        let strayed_m = self.origins.map(|origin| (point - origin).length());
        let has_settled = strayed_m[0] > 0.0 && setting.now >= self.moved + REST_BLOCKS;
        if self.floods[0].is_done() && (!self.is_ready || self.is_outdated || has_settled || strayed_m[0] > STRAY_M) {
            self.floods.swap(0, 1);
            self.floods[0].start(setting.map, &spot, setting.range_m);
            self.origins = [point, self.origins[0]];
            self.is_outdated = false;
        }
        if self.floods[0].is_done() || self.spread.replace(setting.now) == Some(setting.now) {
            return has_moved;
        }
        let pace = if self.is_ready { PACE + strayed_m[1].min(MOST_HASTE) as usize } else { FIRST_PACE };
        self.floods[0].spread(setting.map, setting.doors_db, pace);
        self.is_ready |= self.floods[0].is_done();
        has_moved || self.floods[0].is_done()
    }

    fn move_to(&mut self, point: Vec3, Setting { map, now, .. }: &Setting<'_>) {
        let (spot, island) = (map.locate(point.into()), |spot: Option<Spot>| spot.map(|spot| map.room(&spot).1.island));
        let has_jumped = self.point.is_some_and(|before| (point - before).length() > JUMP_M);
        if has_jumped || island(spot) != island(self.spot) {
            self.forget();
        }
        self.jumped = if has_jumped { *now + 1 } else { self.jumped };
        self.point = Some(point);
        self.spot = spot;
        self.is_placed = true;
        self.moved = *now;
    }

    /// The way to a source, by the latest flood that has reached it.
    pub fn way(&self, map: &Map, listener: &Spot, source: &Spot, doors_db: &[f32]) -> Search {
        match self.floods[0].way(map, listener, source, doors_db) {
            Search::Unreached if !self.floods[0].is_done() => self.floods[1].way(map, listener, source, doors_db),
            found => found,
        }
    }
}
