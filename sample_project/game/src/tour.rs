//! A scripted walk past everything that makes a sound.

use emath::{Pos2, Vec2, pos2};

use crate::{
    Game,
    settings::Settings,
    world::{Controls, map},
};

#[derive(Clone, Copy)]
enum Step {
    Walk(Pos2),
    Wait(f32),
    /// Fires at a target until it falls.
    Shoot(usize),
    Change(fn(&mut Settings)),
}

use Step::*;

const ACTS: &[Step] = &[
    Change(|settings| settings.captions = true),
    Wait(1.0),
    Walk(pos2(-14.0, 3.0)),
    Wait(3.0),
    // Behind the wall, while the ranger is still talking.
    Walk(pos2(-17.5, -2.5)),
    Walk(pos2(-13.0, -5.0)),
    Shoot(0),
    Wait(5.0),
    Shoot(1),
    Wait(4.0),
    Shoot(2),
    Wait(6.0),
    Change(|settings| settings.paused = true),
    Wait(1.0),
    Change(|settings| (settings.headphones, settings.locale) = (true, "es")),
    Wait(1.0),
    Change(|settings| settings.paused = false),
    Walk(pos2(-6.0, -4.0)),
    // Into the lodge, round to the generator, and out again.
    Walk(pos2(-6.0, 3.0)),
    Walk(pos2(-9.75, 4.0)),
    Walk(pos2(-9.75, 7.0)),
    Walk(pos2(-8.0, 10.75)),
    Walk(pos2(-5.5, 10.75)),
    Wait(1.0),
    Walk(pos2(-8.0, 10.75)),
    Walk(pos2(-9.75, 7.0)),
    Walk(pos2(-9.75, 4.0)),
    Walk(pos2(-4.0, 1.5)),
    Walk(pos2(12.0, 1.5)),
    Walk(pos2(12.0, -9.0)),
    Wait(4.0),
    Walk(pos2(12.0, 0.0)),
    Change(|settings| settings.night_mode = true),
    Walk(pos2(16.0, 9.0)),
    Wait(5.0),
];

/// Plays the game in the player's place.
#[derive(Clone, Default)]
pub struct Tour {
    act: usize,
    waited_s: f32,
}

impl Tour {
    /// Plays one frame of `dt` seconds, and says whether there is more to come. After the end, the player stands still.
    pub fn play(&mut self, game: &mut Game, dt: f32) -> bool {
        let world = &game.world;
        let mut controls = Controls { walk: Vec2::ZERO, aim: world.player + world.facing, fire: false };
        self.waited_s += dt;
        let is_done = ACTS.get(self.act).is_some_and(|&act| match act {
            Walk(to) => {
                controls.walk = to - world.player;
                controls.aim = to;
                world.player.distance(to) < 0.3
            }
            Wait(seconds) => self.waited_s >= seconds,
            Shoot(target) => {
                controls.aim = map::TARGETS[target];
                controls.fire = world.targets[target] > 0;
                !controls.fire
            }
            Change(change) => {
                change(&mut game.settings);
                true
            }
        });
        if is_done {
            self.act += 1;
            self.waited_s = 0.0;
        }
        game.frame(controls, dt);
        self.act < ACTS.len()
    }
}
