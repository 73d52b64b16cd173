//! What a sound goes through.

/// The least share of a room's sound that gets through one of its openings, since the next room takes it up.
const LEAST_COUPLING: f32 = 0.05;

/// What lies along a straight line or a way.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Passage {
    /// How many walls it goes through.
    pub walls: u8,
    /// What those and its doors take, at 250 Hz.
    pub loss_db: f32,
    /// The door that takes most, if any takes anything.
    pub door: Option<u16>,
    /// The share of the power of the source's room that comes through the openings between it and the listener's.
    pub coupling: f32,
    /// A door can fill several cells, and counts once.
    last_door: Option<u16>,
}

impl Passage {
    /// With nothing in the way.
    pub const OPEN: Self = Self { walls: 0, loss_db: 0.0, door: None, coupling: 1.0, last_door: None };

    #[inline(always)]
    pub(crate) fn add_wall(&mut self, loss_db: f32) {
        self.walls = self.walls.saturating_add(1);
        self.loss_db += loss_db;
    }

    /// `doors_db` is what each door takes now.
    #[inline(always)]
    pub(crate) fn add_door(&mut self, door: Option<u16>, doors_db: &[f32]) {
        if door.is_some() && door != self.last_door {
            self.last_door = door;
            self.loss_db += loss_db(door, doors_db);
            if loss_db(door, doors_db) > loss_db(self.door, doors_db) {
                self.door = door;
            }
        }
    }

    /// An opening between rooms passes about the share of the listener's view that it fills.
    #[inline(always)]
    pub(crate) fn add_opening(&mut self, area: f32, distance: f32) {
        self.coupling *= (area / (area + 2.0 * distance * distance)).max(LEAST_COUPLING);
    }
}

#[inline(always)]
pub(crate) fn loss_db(door: Option<u16>, doors_db: &[f32]) -> f32 {
    door.and_then(|door| doors_db.get(usize::from(door))).copied().unwrap_or(0.0)
}
