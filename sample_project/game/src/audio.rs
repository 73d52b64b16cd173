//! All of the game's audio code. It names events and parameters; what they sound like is the designer's business.

use std::path::Path;

use audiograph_runtime::{Bank, Blocked, Emitter, Engine, Error, Pose, Post, Saving, Shape, Speakers};
use emath::{Pos2, Vec2, pos2};

use crate::{
    settings::Settings,
    world::{Occurrence, Phase, World, map},
};

/// Occlusion rays that the game can afford in a frame.
const RAYS: usize = 8;

/// Loads the lodge's bank, and every language's. Lines are streamed, so one that is not in use costs almost nothing.
pub fn load_banks(engine: &mut Engine, banks: &Path) {
    let locales = engine.locales();
    let lines = locales.iter().filter(|locale| !locale.is_empty()).map(|locale| format!("lines_{locale}"));
    for name in lines.chain(["lodge".into()]) {
        let bank = Bank::open(banks.join(format!("{name}.bank")));
        warn(bank.map_err(Error::from).and_then(|bank| engine.load(bank)));
    }
}

pub struct Audio {
    pub engine: Engine,
    player: Emitter,
    ranger: Emitter,
    van: Emitter,
    applied: Settings,
}

/// The audio's part of a saved game.
pub struct SavedAudio {
    state: Saving,
    emitters: [Emitter; 3],
    settings: Settings,
}

impl Audio {
    /// Places what makes sound, and starts what never stops.
    pub fn new(mut engine: Engine) -> Result<Self, Error> {
        let [player, ranger, van, river] = [(); 4].map(|()| engine.add_emitter());
        let (player, ranger, van, river) = (player?, ranger?, van?, river?);
        let (from, to) = (place(map::RIVER.center_top()), place(map::RIVER.center_bottom()));
        engine.set_shape(river, Shape::Line { from, to })?;

        warn(engine.set_map("lodge"));
        warn(engine.post(Post::new("lodge/generator").at(place(map::GENERATOR))));
        warn(engine.post("music/score"));
        warn(engine.post("ambience/forest"));
        warn(engine.post(Post::new("ambience/river").on(river)));
        warn(engine.post(Post::new("vehicle/engine").on(van)));
        for person in map::market_people() {
            warn(engine.post(Post::new("crowd/person").at(place(person))));
        }
        Ok(Self { engine, player, ranger, van, applied: Settings::default() })
    }

    /// Called once a frame.
    pub fn update(&mut self, world: &World, occurred: &[Occurrence], settings: Settings) {
        warn(self.follow(world));
        occurred.iter().for_each(|&occurrence| warn(self.announce(occurrence)));
        warn(self.apply(settings));
        self.engine.commit();
    }

    /// Asks for the state. The renderer gives it within a few milliseconds, and the game need not wait.
    pub fn save(&mut self) -> SavedAudio {
        SavedAudio {
            state: self.engine.save_state(),
            emitters: [self.player, self.ranger, self.van],
            settings: self.applied,
        }
    }

    /// False if the state has not come yet. A game with files would have stored its bytes, and the three handles.
    pub fn load(&mut self, saved: &mut SavedAudio) -> Result<bool, Error> {
        let Some(bytes) = saved.state.try_bytes() else { return Ok(false) };
        let restored = self.engine.restore_state(bytes)?;
        restored.losses().iter().for_each(|loss| crate::log_once(format!("audio: {loss}")));
        [self.player, self.ranger, self.van] = saved.emitters.map(|emitter| restored.emitter(emitter));
        // The pause and the night mode are events, so they are as they were. The next frame brings them up to date.
        self.applied.paused = saved.settings.paused;
        self.applied.night_mode = saved.settings.night_mode;
        Ok(true)
    }

    /// What to show for whoever is speaking, and for other sounds if the player wants captions.
    pub fn subtitles(&self) -> Vec<String> {
        let lines = self.engine.subtitles().into_iter().map(|line| format!("{}: {}", line.speaker, line.text));
        let captions = self.engine.captions().into_iter().filter(|_| self.applied.captions).map(|caption| {
            let quarter = caption.bearing.map(|bearing| (bearing.azimuth_deg / 90.0).round().rem_euclid(4.0) as usize);
            format!(
                "[{}{}]",
                caption.text,
                quarter.map_or("", |quarter| [", north", ", east", ", south", ", west"][quarter])
            )
        });
        let mut shown: Vec<String> = captions.chain(lines).collect();
        shown.dedup();
        shown
    }

    fn follow(&mut self, world: &World) -> Result<(), Error> {
        let engine = &mut self.engine;
        // The listener faces up the screen whichever way the player aims, so that left is always left.
        engine.move_listener(place(world.player))?;
        engine.move_emitter(self.player, place(world.player))?;
        engine.move_emitter(self.ranger, Pose::at(place(map::RANGER)).facing(direction(map::RANGER_FACES)))?;
        engine.move_emitter(self.van, place(world.van.position))?;
        engine.cast_rays(RAYS, |ray| {
            let (occlusion, obstruction) = map::blockage(pos2(ray.from[0], ray.from[2]), pos2(ray.to[0], ray.to[2]));
            Blocked { occlusion, obstruction }
        })?;
        warn(engine.set_door("door", world.door));
        engine.set_on(self.van, "rpm", world.van.rpm())?;
        engine.set_on(self.van, "load", world.van.throttle)?;
        engine.set("hour", world.hour)?;
        engine.set("intensity", world.intensity())
    }

    fn announce(&mut self, occurrence: Occurrence) -> Result<(), Error> {
        let post = match occurrence {
            Occurrence::Footstep { surface } => Post::new("player/step").on(self.player).select("surface", surface),
            Occurrence::TriggerPulled => Post::new("player/gun").on(self.player),
            Occurrence::TriggerReleased => return self.engine.stop("player/gun"),
            Occurrence::TargetHit(at) => Post::new("sfx/hit").at(place(at)),
            Occurrence::TargetExploded(at) => Post::new("sfx/explosion").at(place(at)),
            Occurrence::TargetDown => Post::new("music/stinger"),
            Occurrence::PhaseChanged(Phase::Explore) => return self.engine.select("music", "explore"),
            Occurrence::PhaseChanged(Phase::Combat) => {
                self.engine.select("music", "combat")?;
                Post::new("dialogue/urgent").line("warning").on(self.ranger)
            }
            Occurrence::PhaseChanged(Phase::Victory) => {
                self.engine.select("music", "victory")?;
                Post::new("dialogue/bark").line("praise").on(self.ranger)
            }
            Occurrence::MetRanger => {
                self.engine.post(Post::new("dialogue/story").line("greeting").on(self.ranger))?;
                self.engine.post(Post::new("dialogue/story").line("story").on(self.ranger))?;
                Post::new("dialogue/story").line("thanks").on(self.player)
            }
            Occurrence::EnteredCave => Post::new("dialogue/player").line("echo").on(self.player),
            Occurrence::EnteredMarket => Post::new("dialogue/player").line("busy").on(self.player),
        };
        self.engine.post(post).map(drop)
    }

    fn apply(&mut self, new: Settings) -> Result<(), Error> {
        let (engine, old) = (&mut self.engine, std::mem::replace(&mut self.applied, new));
        if new.paused != old.paused {
            engine.post(if new.paused { "ui/pause" } else { "ui/resume" })?;
        } else if new != old {
            engine.post("ui/click")?;
        }
        if new.headphones != old.headphones {
            engine.set_speakers(if new.headphones { Speakers::Binaural } else { Speakers::Stereo });
        }
        if new.locale != old.locale {
            engine.set_locale(new.locale)?;
        }
        match (old.night_mode, new.night_mode) {
            (false, true) => drop(engine.post("mix/night")?),
            (true, false) => engine.stop("mix/night")?,
            _ => {}
        }
        engine.set("volume/music", new.music)?;
        engine.set("volume/effects", new.effects)?;
        engine.set("volume/dialogue", new.dialogue)
    }
}

/// The map lies flat, with its south along +Z.
fn place(at: Pos2) -> [f32; 3] {
    direction(at.to_vec2())
}

fn direction(towards: Vec2) -> [f32; 3] {
    [towards.x, 0.0, towards.y]
}

/// A designer may rename or remove anything while the game runs, so a refused call is worth a line and no more.
fn warn<T>(result: Result<T, Error>) {
    if let Err(error) = result {
        crate::log_once(format!("audio: {error}"));
    }
}
