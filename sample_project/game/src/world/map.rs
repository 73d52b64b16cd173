//! Where things stand, in metres. X runs east and Y south.

use emath::{Pos2, Rect, Vec2, pos2};

const fn rect(west: f32, north: f32, east: f32, south: f32) -> Rect {
    Rect { min: pos2(west, north), max: pos2(east, south) }
}

pub const BOUNDS: Rect = rect(-26.0, -18.0, 26.0, 18.0);
pub const RIVER: Rect = rect(-1.5, -18.0, 1.5, 18.0);
pub const BRIDGE: Rect = rect(-3.0, 0.0, 3.0, 3.0);
pub const ROAD: Rect = rect(-26.0, 14.0, 26.0, 17.5);
pub const MARKET: Rect = rect(11.0, 5.0, 24.0, 12.0);
/// The cave's floor. The sound designer draws the matching zone in `space.audiograph`.
pub const CAVE: Rect = rect(8.0, -16.0, 22.0, -4.0);

/// A wall to hide behind, then the sides of the cave, whose mouth faces south.
pub const WALLS: [Rect; 6] = [
    rect(-16.0, -3.0, -8.0, -2.3),
    rect(7.0, -17.0, 23.0, -16.0),
    rect(7.0, -16.0, 8.0, -3.0),
    rect(22.0, -16.0, 23.0, -3.0),
    rect(8.0, -4.0, 10.0, -3.0),
    rect(14.0, -4.0, 22.0, -3.0),
];

/// The lodge. The mesh that the sound goes by, `maps/lodge.obj`, has the same walls.
pub const LODGE: Rect = rect(-12.0, 5.5, -3.0, 12.5);
pub const LODGE_DOOR: Rect = rect(-10.5, 5.5, -9.0, 5.8);
pub const LODGE_WALLS: [Rect; 7] = [
    rect(-12.0, 5.5, -10.5, 5.8),
    rect(-9.0, 5.5, -3.0, 5.8),
    rect(-12.0, 12.2, -3.0, 12.5),
    rect(-12.0, 5.5, -11.7, 12.5),
    rect(-3.3, 5.5, -3.0, 12.5),
    rect(-6.8, 5.5, -6.5, 10.0),
    rect(-6.8, 11.5, -6.5, 12.5),
];
pub const GENERATOR: Pos2 = pos2(-4.5, 7.0);

pub const START: Pos2 = pos2(-22.0, 7.0);
pub const RANGER: Pos2 = pos2(-12.0, 1.0);
pub const RANGER_FACES: Vec2 = Vec2::DOWN;
pub const TARGETS: [Pos2; 3] = [pos2(-20.0, -13.0), pos2(-14.0, -15.0), pos2(-8.0, -13.0)];

/// What is underfoot.
pub fn surface(at: Pos2) -> &'static str {
    if BRIDGE.contains(at) || LODGE.contains(at) {
        "wood"
    } else if CAVE.contains(at) || ROAD.contains(at) || MARKET.contains(at) {
        "stone"
    } else {
        "grass"
    }
}

/// Whether a person can stand here.
pub fn is_open(at: Pos2) -> bool {
    const BODY: f32 = 0.4;
    let in_water = RIVER.contains(at) && !BRIDGE.contains(at) && !ROAD.contains(at);
    BOUNDS.shrink(BODY).contains(at)
        && !in_water
        && !WALLS.iter().chain(&LODGE_WALLS).any(|wall| wall.expand(BODY).contains(at))
}

/// How far a ray goes before it meets a wall, up to `reach`.
pub fn ray(from: Pos2, direction: Vec2, reach: f32) -> f32 {
    ray_among(&LODGE_WALLS, from, direction, ray_among(&WALLS, from, direction, reach))
}

fn ray_among(walls: &[Rect], from: Pos2, direction: Vec2, reach: f32) -> f32 {
    let entry = |wall: &Rect| {
        let (a, b) = ((wall.min - from) / direction, (wall.max - from) / direction);
        let (enters, leaves) = (a.min(b).max_elem(), a.max(b).min_elem());
        (enters <= leaves && leaves >= 0.0).then_some(enters.max(0.0))
    };
    walls.iter().filter_map(entry).fold(reach, f32::min)
}

/// Occlusion and obstruction between two places. Rock shuts in the reverb too, while sound goes round a lone wall.
/// The lodge needs none of this, since it is in the map.
pub fn blockage(from: Pos2, to: Pos2) -> (f32, f32) {
    let distance = from.distance(to);
    if distance == 0.0 || ray_among(&WALLS, from, (to - from) / distance, distance) >= distance {
        (0.0, 0.0)
    } else if CAVE.contains(from) != CAVE.contains(to) {
        (1.0, 0.0)
    } else {
        (0.0, 1.0)
    }
}

/// Where each person in the market stands: the fractions of squares times an irrational look random.
pub fn market_people() -> impl Iterator<Item = Pos2> {
    (0..150)
        .map(|n| MARKET.shrink(0.3).lerp_inside([0.754_877_7, 0.569_840_3].map(|step| ((n * n) as f32 * step).fract())))
}
