//! Starting a node in the middle. It is started in the past, and run up to the present with no sound.
//!
//! A seek, an offset and an entry into the middle of a segment are all this, so each lands where playing would have.

use audiograph_dsp::BLOCK;
use audiograph_schema::command::MusicPosition;

use super::{FUEL, Runner};
use crate::{
    linked::Op,
    render::{
        fade::Fade,
        nodes::{Cue, FULL_LAP, Launch, Pace, Signal, Span},
        pool::{GroupId, TaskId},
        time::{CROSSFADE_MS, RAMP_MS, floor, nearest},
    },
};

/// The steps that all run-ups together can take in a block, beyond the few that each is sure of. One that has used half
/// of what there was leaps over the remaining passes of its loops.
pub(in crate::render) const RUN_UP_FUEL: u32 = 1 << 17;

impl Runner<'_> {
    /// Fades out what is playing, and starts the nodes again `skip_s` from their beginning, with the same choices.
    pub fn seek(&mut self, skip_s: f64) {
        let fade = Fade::straight(self.span.now(), self.pools.time.whole_frames(RAMP_MS));
        self.for_each_under(self.performance.root, &mut |runner, id| runner.dismiss(id, fade));
        self.prune(self.span.now());
        self.pools.dialogue.end_pauses(self.performance.handle);
        let (mut picks, tree, serial) = (self.performance.progress.picks, self.tree, self.performance.serial);
        picks.rewind(tree, self.memory(), serial);
        self.performance.progress.picks = picks;
        // What has yet to be heard is not being played again.
        self.span.is_replay = self.span.from > 0.0;
        self.begin(skip_s);
    }

    /// Moves each piece of music that is playing. False if there is none.
    pub fn restore_music(&mut self, position: MusicPosition) -> bool {
        let mut is_restored = false;
        self.for_each_under(self.performance.root, &mut |runner, id| {
            let task = &runner.pools.tasks[id];
            if task.is_running && matches!(runner.tree.node(task.node).op, Op::Music(_)) {
                runner.signal(id, Signal::Restore(position));
                is_restored = true;
            }
        });
        self.regroup();
        is_restored
    }

    /// Starts a task `launch.skip_s` ago, at the pitch that it has below the group `floor_group`, and runs it until its
    /// cue. Returns the cue for what follows if it is done by then.
    pub(super) fn run_up(&mut self, id: TaskId, floor_group: GroupId, launch: Launch) -> Option<Cue> {
        let (lands_at, outer) = (launch.cue.at, (self.span, self.floor, self.run_up_ratio, self.due));
        let bus = self.speed(id, Pace::Bus);
        (self.floor, self.run_up_ratio) = match launch.is_late {
            true => (self.floor, self.part_ratio(floor_group) / bus as f32),
            false => (Some(floor_group), 1.0),
        };
        let began = lands_at - self.pools.time.frames(1000.0 * launch.skip_s);
        let own_fuel = (!self.span.is_run_up()).then(|| self.refuel());
        self.span = Span { lands_at, heard_from: lands_at.max(self.span.heard_from), ..self.span };
        self.pools.tasks[id].started = began;

        self.enter_block_of(began);
        let mut done = self.step(id, Signal::Start(Cue { at: began, strand: None, ..launch.cue }));
        loop {
            self.due = f64::INFINITY;
            done = self.run(id).or(done);
            let visited = self.performance.progress.running / 4 + 1;
            self.fuel = self.fuel.saturating_sub(visited);
            if self.due >= lands_at || self.span.until >= lands_at || self.fuel == 0 {
                break;
            }
            self.enter_block_of(self.due.max(self.span.until));
        }

        (self.span, self.floor, self.run_up_ratio, self.due) = outer;
        self.pools.dialogue.land(self.performance.handle, lands_at, self.span);
        if let Some(own_fuel) = own_fuel {
            self.pools.tasks.run_up_fuel = std::mem::replace(&mut self.fuel, own_fuel).saturating_sub(FUEL);
        }
        // A fade of the launch's own already brings in what has begun.
        let is_faded = launch.fade_in.is_some_and(|fade| fade.start >= nearest(lands_at));
        let frames = if is_faded {
            0
        } else {
            self.pools.time.whole_frames(if self.span.is_edit { CROSSFADE_MS } else { RAMP_MS })
        };
        self.for_each_under(id, &mut |runner, id| runner.land(id, lands_at, frames));
        let speed = if launch.is_late { bus } else { self.pitch_of(floor_group) };
        self.pools.tasks[id].news.is_fresh = true;
        done.map(|cue| match cue.at > lands_at {
            true => Cue { at: lands_at + (cue.at - lands_at) / speed, ..cue },
            false => Cue::at(lands_at).in_pass(launch.cue.pass),
        })
    }

    /// Takes the fuel that run-ups share, and returns the instance's own.
    fn refuel(&mut self) -> u32 {
        let fuel = FUEL + self.pools.tasks.run_up_fuel;
        self.low_fuel = fuel / 2;
        std::mem::replace(&mut self.fuel, fuel)
    }

    /// Block by block, random draws come in the order that playing gives them. If there are none, or no time for
    /// that, one span takes in all the rest.
    fn enter_block_of(&mut self, at: f64) {
        let (edge, block) = (self.span.from, BLOCK as f64);
        self.span.from = edge + block * floor((at - edge) / block) as f64;
        let is_at_once = self.tree.is_periodic || self.fuel < self.low_fuel;
        self.span.until = if is_at_once { self.span.lands_at } else { self.span.lands_at.min(self.span.from + block) };
    }

    pub(super) fn may_leap(&self, passes: u32) -> bool {
        let is_hurried = self.fuel < self.low_fuel && passes == FULL_LAP;
        self.tree.is_periodic || is_hurried || self.fuel < self.low_fuel / 2
    }

    /// Gives a task the speeds that it has from the end of its run-up on. A voice that has begun fades in over `frames`.
    fn land(&mut self, id: TaskId, at: f64, frames: u32) {
        let task = &mut self.pools.tasks[id];
        task.news.is_fresh = true;
        // Only a run-up that was cut short leaves a timer behind.
        if task.due < at - 0.5 {
            task.due = at;
        }
        let (voice, group) = (task.voice, task.group);
        self.retime_task(id, at);
        if let Some(voice) = voice {
            let (inherited, ratio) = (self.pools.groups.inherited(group, self.floor), self.part_ratio(group));
            self.pools.voices.land(voice, inherited, ratio, at, frames);
        }
    }
}
