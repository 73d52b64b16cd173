//! Carries out the game's commands to instances. Journals and tools also supply commands, so none is trusted.

use audiograph_schema::command::{Command, Emitter, PostCommand, Target, are_coordinates};

use super::{
    Ending, Instance, Instances,
    controls::SharedCurves,
    life::Cover,
    posting::{Posted, pitch, volume},
};
use crate::{
    linked::Mix,
    render::{pool::LocalId, pools::Pools},
};

impl Instances {
    /// `values` are those that were set for it.
    pub fn post_for_game(&mut self, post: &PostCommand, values: Option<LocalId>, mix: &Mix, pools: &mut Pools) {
        pools.end.shared.open(post.instance);
        self.post(post, Posted { event: self.event_ids.find(post.event.0), values, is_bed: false }, mix, pools);
        self.carry_out_requests(mix, pools);
    }

    /// Does nothing for a command that is not to instances that exist.
    pub fn command(&mut self, command: &Command, mix: &Mix, pools: &mut Pools) {
        match *command {
            Command::Stop { target, fade_ms } => {
                let cover = match target {
                    Target::All | Target::Emitter(_) => Cover::ALL,
                    Target::Event(event) => Cover { event: self.event_ids.find(event.0), ..Cover::default() },
                    Target::Instance(_) => Cover::default(),
                };
                self.change_target(target, pools, |instance, pools, _| {
                    instance.cover.widen(cover);
                    instance.stop(fade_ms.filter(|ms| ms.is_finite()), Ending::Stopped, mix, pools);
                });
            }
            Command::Pause { target, paused } => {
                self.change_target(target, pools, |it, _, _| it.pause.ask(paused, None))
            }
            Command::Seek { instance, seconds } => {
                self.change_target(Target::Instance(instance), pools, |it, pools, shared| {
                    it.seek(seconds.max(0.0), mix, pools, shared)
                });
            }
            Command::SeekMusic { instance, position } => {
                self.change_target(Target::Instance(instance), pools, |it, pools, shared| {
                    it.restore_music(position, mix, pools, shared)
                });
            }
            Command::SetVolume { instance, volume_db } => {
                self.change_target(Target::Instance(instance), pools, |it, _, _| it.set_volume(volume(volume_db)));
            }
            Command::SetPitch { instance, pitch_st } => {
                self.change_target(Target::Instance(instance), pools, |it, _, _| it.set_pitch(pitch(pitch_st)));
            }
            Command::Move { instance, position } if are_coordinates(&position) => {
                self.change_target(Target::Instance(instance), pools, |it, pools, _| it.move_to(position, pools));
            }
            Command::RemoveEmitter(emitter) => self.remove_emitter(emitter, mix, pools),
            _ => {}
        }
        self.carry_out_requests(mix, pools);
    }

    /// The list of an instance's own values.
    pub fn values_of(&mut self, handle: audiograph_schema::command::Instance) -> Option<&mut Option<LocalId>> {
        self.roster.find(handle).map(|id| &mut self.roster.pool[id].performance.subject.locals)
    }

    fn change_target(
        &mut self,
        target: Target,
        pools: &mut Pools,
        change: impl FnMut(&mut Instance, &mut Pools, &mut SharedCurves),
    ) {
        match target {
            Target::Instance(handle) => self.roster.find(handle).map_or((), |id| self.change(id, pools, change)),
            Target::All => self.change_each(|_, _| true, pools, change),
            Target::Emitter(emitter) => self.change_each(|_, tag| tag.emitter == Some(emitter), pools, change),
            Target::Event(event) => {
                let event = self.event_ids.find(event.0);
                self.change_each(|_, tag| Some(tag.event) == event, pools, change);
            }
        }
    }

    /// What would last until stopped is stopped, and the rest finishes where the emitter was.
    fn remove_emitter(&mut self, emitter: Emitter, mix: &Mix, pools: &mut Pools) {
        if !pools.values.has_emitter(emitter) {
            return;
        }
        for position in 0..self.roster.order.len() {
            let id = self.roster.order[position];
            if self.roster.tags[id].emitter != Some(emitter) {
                continue;
            }
            self.change(id, pools, |instance, pools, _| {
                instance.leave_emitter(pools);
                let is_stopped = instance.is_endless(mix, pools) || instance.audibility.is_held;
                instance.cover.widen(Cover { all: is_stopped, loops: true, ..Cover::default() });
                if is_stopped {
                    instance.stop(None, Ending::Stopped, mix, pools);
                }
            });
            self.roster.retag(id);
        }
        pools.world.remove_emitter(emitter);
        pools.values.reset_emitter(Emitter { generation: 0, ..emitter });
    }
}
