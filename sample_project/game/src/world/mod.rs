//! The game's rules. Nothing here knows of sound.

pub mod map;
mod van;

use emath::{Pos2, Vec2};
pub use van::Van;

const WALK_M_PER_S: f32 = 4.0;
const STRIDE_M: f32 = 1.6;
const SHOT_EVERY_S: f32 = 0.125;
const GUN_REACH_M: f32 = 40.0;
pub const TARGET_RADIUS_M: f32 = 0.8;
pub const TARGET_HITS: u8 = 8;
/// The lodge's door opens for whoever is this near, and takes this long to swing.
const DOOR_REACH_M: f32 = 2.5;
const DOOR_SWING_S: f32 = 0.5;
const VICTORY_S: f32 = 8.0;
/// A fight that nobody keeps up is over after this long.
const TRUCE_S: f32 = 15.0;

/// Says whether a point is inside.
type Place = fn(Pos2) -> bool;

/// What the player is doing with the controls.
#[derive(Clone, Copy, Default)]
pub struct Controls {
    /// The direction to walk in, or zero.
    pub walk: Vec2,
    /// The place to aim at.
    pub aim: Pos2,
    /// Whether the trigger is held.
    pub fire: bool,
}

/// Something that happened during a frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Occurrence {
    Footstep { surface: &'static str },
    TriggerPulled,
    TriggerReleased,
    TargetHit(Pos2),
    TargetExploded(Pos2),
    TargetDown,
    PhaseChanged(Phase),
    MetRanger,
    EnteredCave,
    EnteredMarket,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Phase {
    Explore,
    Combat,
    Victory,
}

#[derive(Clone)]
pub struct World {
    pub player: Pos2,
    pub facing: Vec2,
    pub firing: bool,
    /// Where the last shot ended, while its trace still shows.
    pub trace: Option<Pos2>,
    /// The hits that each target can still take.
    pub targets: [u8; 3],
    pub phase: Phase,
    pub van: Van,
    pub hour: f32,
    /// How far the lodge's door is open, from 0 to 1.
    pub door: f32,
    stride_m: f32,
    reload_s: f32,
    /// The time since the last hit.
    quiet_s: f32,
}

impl World {
    pub fn new() -> Self {
        Self {
            player: map::START,
            facing: Vec2::UP,
            firing: false,
            trace: None,
            targets: [TARGET_HITS; 3],
            phase: Phase::Explore,
            van: Van::new(),
            hour: 9.0,
            door: 0.0,
            stride_m: 0.0,
            reload_s: 0.0,
            quiet_s: 0.0,
        }
    }

    /// Moves everything on by `dt` seconds.
    pub fn advance(&mut self, controls: Controls, dt: f32) -> Vec<Occurrence> {
        let mut occurred = Vec::new();
        // A day lasts four minutes.
        self.hour = (self.hour + dt / 10.0) % 24.0;
        self.van.drive(dt);
        self.walk(controls.walk.normalized() * WALK_M_PER_S * dt, &mut occurred);
        let swing = if self.player.distance(map::LODGE_DOOR.center()) < DOOR_REACH_M { dt } else { -dt };
        self.door = (self.door + swing / DOOR_SWING_S).clamp(0.0, 1.0);
        if controls.aim != self.player {
            self.facing = (controls.aim - self.player).normalized();
        }
        self.work_gun(controls.fire, dt, &mut occurred);
        self.follow_fight(dt, &mut occurred);
        occurred
    }

    /// How much is going on, from 0 to 1.
    pub fn intensity(&self) -> f32 {
        let hits: u8 = self.targets.iter().map(|left| TARGET_HITS - left).sum();
        match self.phase {
            Phase::Explore => (self.player.distance(map::START) / 16.0).min(1.0),
            Phase::Combat | Phase::Victory => (f32::from(hits) / f32::from(2 * TARGET_HITS)).min(1.0),
        }
    }

    fn walk(&mut self, step: Vec2, occurred: &mut Vec<Occurrence>) {
        let from = self.player;
        // Trying each axis alone slides the player along a wall.
        let tries = [step, step * Vec2::X, step * Vec2::Y].map(|step| from + step);
        self.player = tries.into_iter().find(|&to| map::is_open(to)).unwrap_or(from);
        self.stride_m += self.player.distance(from);
        if self.stride_m >= STRIDE_M {
            self.stride_m -= STRIDE_M;
            occurred.push(Occurrence::Footstep { surface: map::surface(self.player) });
        }
        let places: [(Place, _); 3] = [
            (|at| at.distance(map::RANGER) < 5.0, Occurrence::MetRanger),
            (|at| map::CAVE.shrink(2.0).contains(at), Occurrence::EnteredCave),
            (|at| map::MARKET.contains(at), Occurrence::EnteredMarket),
        ];
        occurred.extend(places.iter().filter(|(is_in, _)| is_in(self.player) && !is_in(from)).map(|place| place.1));
    }

    fn work_gun(&mut self, fire: bool, dt: f32, occurred: &mut Vec<Occurrence>) {
        if fire != self.firing {
            self.firing = fire;
            self.reload_s = 0.0;
            occurred.push(if fire { Occurrence::TriggerPulled } else { Occurrence::TriggerReleased });
        }
        self.trace = self.trace.filter(|_| self.reload_s > SHOT_EVERY_S / 2.0);
        if fire && self.reload_s <= 0.0 {
            self.reload_s += SHOT_EVERY_S;
            self.shoot(occurred);
        }
        self.reload_s -= dt;
    }

    fn shoot(&mut self, occurred: &mut Vec<Occurrence>) {
        let reach = map::ray(self.player, self.facing, GUN_REACH_M);
        self.trace = Some(self.player + self.facing * reach);
        let in_line = |at: Pos2| {
            let along = (at - self.player).dot(self.facing);
            (0.0..reach).contains(&along) && at.distance(self.player + self.facing * along) < TARGET_RADIUS_M
        };
        let mut standing = self.targets.iter_mut().zip(map::TARGETS).filter(|(left, _)| **left > 0);
        if let Some((left, at)) = standing.find(|(_, at)| in_line(*at)) {
            *left -= 1;
            self.trace = Some(at);
            self.quiet_s = 0.0;
            occurred.push(Occurrence::TargetHit(at));
            if *left == 0 {
                occurred.extend([Occurrence::TargetExploded(at), Occurrence::TargetDown]);
            }
        }
    }

    fn follow_fight(&mut self, dt: f32, occurred: &mut Vec<Occurrence>) {
        self.quiet_s += dt;
        if self.quiet_s > if self.phase == Phase::Victory { VICTORY_S } else { TRUCE_S } {
            self.targets = [TARGET_HITS; 3];
        }
        let phase = match self.targets {
            [0, 0, 0] => Phase::Victory,
            [TARGET_HITS, TARGET_HITS, TARGET_HITS] => Phase::Explore,
            _ => Phase::Combat,
        };
        if phase != self.phase {
            self.phase = phase;
            occurred.push(Occurrence::PhaseChanged(phase));
        }
    }
}
