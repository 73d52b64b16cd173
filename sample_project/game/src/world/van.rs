//! A van that drives up and down the road, turning far out of sight.

use emath::{Pos2, pos2};

use super::map::ROAD;

const TURN_AT_M: f32 = 70.0;
const TOP_M_PER_S: f32 = 18.0;
/// Each gear as its top speed, and engine turns a minute for each metre a second.
const GEARS: [(f32, f32); 3] = [(7.0, 750.0), (13.0, 400.0), (f32::INFINITY, 260.0)];

#[derive(Clone)]
pub struct Van {
    pub position: Pos2,
    /// 1 eastwards, -1 westwards.
    pub heading: f32,
    pub throttle: f32,
    speed: f32,
}

impl Van {
    pub fn new() -> Self {
        Self { position: pos2(-TURN_AT_M, ROAD.center().y), heading: 1.0, throttle: 0.0, speed: 0.0 }
    }

    pub fn drive(&mut self, dt: f32) {
        let to_go = TURN_AT_M - self.position.x * self.heading;
        if to_go <= 0.0 {
            self.heading = -self.heading;
        }
        let limit = (2.0 + to_go / 3.0).min(TOP_M_PER_S);
        self.throttle = (limit - self.speed + 0.3).clamp(0.0, 1.0);
        self.speed = (self.speed + 1.5 * dt).min(limit);
        self.position.x += self.heading * self.speed * dt;
    }

    pub fn rpm(&self) -> f32 {
        let ratio = GEARS.iter().find(|(top, _)| self.speed < *top).map_or(0.0, |gear| gear.1);
        (self.speed * ratio).max(900.0)
    }
}
