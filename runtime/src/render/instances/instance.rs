//! One posted event, from its start to its end.

use std::sync::Arc;

use audiograph_dsp::BLOCK;
use audiograph_schema::{
    Parameter,
    command::{MusicPosition, ParameterValue, Place, Scope},
};

use super::{
    audibility::{Audibility, Verdict},
    controls::{Controls, SharedCurves},
    life::{Cover, Ending, Life},
    pause::Pause,
};
use crate::{
    boundary::{Captioned, Note, What},
    linked::{Input, Mix, Op, Program, Tree},
    render::{
        fade::Fade,
        parameters::Owner,
        pools::Pools,
        runner::{Performance, Runner},
        time::{Clock, RAMP_MS},
    },
};

#[derive(Clone)]
pub(in crate::render) struct Instance {
    pub(super) life: Life,
    /// Whether it has begun, and has yet to be placed and announced.
    pub(super) is_new: bool,
    /// Whether the instance has just been restored from a saved state, and has yet to be attended to.
    pub(super) is_restored: bool,
    pub(super) program: Arc<Program>,
    /// The nodes that the instance plays: its program's tree, or the old tree if an edit came while this one-shot
    /// played.
    pub(super) tree: Arc<Tree>,
    pub(super) performance: Performance,
    pub(super) controls: Controls,
    pub(super) pause: Pause,
    pub(super) audibility: Audibility,
    /// How it is to be reported, once it has been told to end.
    pub(super) ending: Option<Ending>,
    pub(super) cover: Cover,
    /// If a node posted it under a stop that covers it: that node's fade, on the audio clock.
    pub(super) joins_fade: Option<Fade>,
}

impl Instance {
    #[inline]
    pub fn runner<'a>(&'a mut self, mix: &'a Mix, pools: &'a mut Pools) -> Runner<'a> {
        Runner::new(mix, pools, &self.program, &self.tree, &mut self.performance)
    }

    #[inline]
    pub fn clock(&self) -> Clock {
        self.performance.subject.clock
    }

    pub fn has_begun(&self) -> bool {
        !matches!(self.life, Life::Scheduled(_))
    }

    pub fn is_paused(&self, pools: &Pools) -> bool {
        self.pause.is_asked || pools.buses.strips[self.program.bus as usize].is_paused()
    }

    pub fn notify(&self, frame: u64, what: What, pools: &mut Pools) {
        pools.end.notify(Note { frame, instance: self.performance.handle, event: self.program.id, what });
    }

    /// Starts its nodes, on a frame of this block.
    pub fn begin(&mut self, frame: u64, mix: &Mix, pools: &mut Pools, shared: &mut SharedCurves) {
        let performance = &mut self.performance;
        let event = &mut pools.events[performance.subject.event as usize];
        performance.subject.seed = pools.values.random.fork(self.program.id.0).fork(event.posts);
        event.posts += 1;
        event.last_start = Some(frame as i64);
        self.start_nodes(frame, mix, pools, shared);
    }

    /// Starts the instance's nodes at `frame`, with the seed that it already has.
    pub fn start_nodes(&mut self, frame: u64, mix: &Mix, pools: &mut Pools, shared: &mut SharedCurves) {
        let performance = &mut self.performance;
        performance.subject.clock = Clock::starting_at(frame);
        pools.voices.set_clock(performance.family.parts, performance.subject.clock, false);
        if self.program.source.fade_in_ms > 0.0 {
            let frames = pools.time.whole_frames(self.program.source.fade_in_ms);
            pools.groups[performance.family.root].fades.enter = Fade::straight(0, frames);
        }
        self.life = Life::Running;
        self.is_new = true;
        if let Some(fade) = self.joins_fade {
            self.life = Life::Fading;
            self.ending = Some(Ending::Stopped);
            self.runner(mix, pools).fade_out(Fade { start: fade.start - frame as i64, ..fade });
        }
        let skip_s = self.controls.position(0) / f64::from(pools.time.sample_rate);
        if skip_s > 0.0 || self.tree.has_timeline {
            self.steer(mix, pools, shared);
        }
        // A jump at the very beginning lands in its regions at the pitch that they will have.
        if self.tree.has_timeline {
            self.refresh(mix, pools);
        }
        self.runner(mix, pools).begin(skip_s);
    }

    /// Reads its curves, and passes on what they come to.
    #[inline]
    pub fn steer(&mut self, mix: &Mix, pools: &mut Pools, shared: &mut SharedCurves) {
        let assets = (mix, &*self.program, &*self.tree);
        if self.controls.steer(&mut self.performance, assets, self.is_new, pools, shared) {
            self.runner(mix, pools).retime();
            pools.alarms.bring_forward(self.performance.id, pools.time.block);
        }
    }

    /// Brings it up to date with whatever woke it, runs its nodes through the block, and sets its next alarm.
    pub fn attend(&mut self, mix: &Mix, pools: &mut Pools, shared: &mut SharedCurves) {
        if (self.is_new || self.is_restored) && self.life != Life::Ringing {
            self.announce(mix, pools);
        }
        match self.audibility.verdict.take() {
            Some(Verdict::End(ending)) => self.stop(Some(0.0), ending, mix, pools),
            Some(Verdict::Rewind) => self.seek(0.0, mix, pools, shared),
            None => {}
        }
        if self.life == Life::Over {
            return;
        }
        let mut due = self.keep_time(mix, pools);
        if self.performance.progress.is_stale {
            self.steer(mix, pools, shared);
            self.refresh(mix, pools);
        }
        self.is_new = false;
        self.is_restored = false;
        let leave = pools.groups[self.performance.family.root].fades.leave();
        if leave.end() <= self.clock().now(&pools.time) {
            self.runner(mix, pools).cut();
        } else if self.clock().is_running() {
            due = due.min(self.runner(mix, pools).run_block()).min((leave.end() + BLOCK as i64 - 1) as f64);
        }
        if self.performance.progress.is_stale {
            self.steer(mix, pools, shared);
        }
        pools.alarms.set(self.performance.id, self.clock().block_of(due).max(pools.time.block + 1));
        self.refresh(mix, pools);
    }

    /// Has its voices bid again.
    #[inline]
    pub fn refresh(&self, mix: &Mix, pools: &mut Pools) {
        let (voices, around, alarms) = pools.voices_in(mix);
        voices.refresh(self.performance.family.parts, &around, alarms);
    }

    /// Starts following its parts from where they are now. False if it is a `Classic` sound too far away to start.
    pub fn locate(&self, mix: &Mix, pools: &mut Pools) -> bool {
        let ((voices, around, _), performance) = (pools.voices_in(mix), &self.performance);
        let (mut current, mut starts) = (performance.family.parts, true);
        while let Some(part) = current {
            starts &= voices.locate(part, performance.subject.place, performance.volume, &around);
            current = voices.part(part).next();
        }
        starts
    }

    pub fn is_classic(&self, mix: &Mix) -> bool {
        self.program.attenuation.is_some_and(|index| mix.falloffs[index as usize].is_classic())
    }

    /// Its first block. It is placed only now, so that it starts where the whole batch left its emitter.
    fn announce(&mut self, mix: &Mix, pools: &mut Pools) {
        if !self.is_classic(mix) {
            self.locate(mix, pools);
        }
        self.performance.progress.is_stale = true;
        let began = self.clock().frame_of(0.0, &pools.time);
        let (performance, frame) = (&self.performance, began.max(pools.time.frame() as i64) as u64);
        if performance.progress.running > 0
            || performance.progress.has_acted
            || performance.progress.silent_reason.is_none()
        {
            self.notify(frame, What::Started, pools);
            let bearing = self.program.source.caption.as_ref().map(|_| pools.bearing(performance.family.root_part));
            if let Some(bearing) = bearing.filter(|bearing| bearing.is_none_or(|bearing| bearing.in_range)) {
                self.notify(frame, What::Caption(Captioned { program: self.program.clone(), bearing }), pools);
            }
        }
        let scatters =
            || self.tree.nodes.iter().any(|node| matches!(&node.op, Op::Repeat(it) if it.scatter_m.is_some()));
        if self.program.attenuation.is_some()
            && !self.controls.is_bed()
            && performance.subject.place == Place::Flat
            && !scatters()
        {
            self.notify(frame, What::PlaysFlat, pools);
        }
    }

    /// Stops or starts its clock, for a pause or for want of a voice. Returns the time at which to look again.
    fn keep_time(&mut self, mix: &Mix, pools: &mut Pools) -> f64 {
        let (is_paused, clock, parts) = (self.is_paused(pools), self.clock(), self.performance.family.parts);
        if !is_paused && !self.audibility.is_held && clock.is_running() && !self.pause.is_dipped() {
            return f64::INFINITY;
        }
        let now = clock.now(&pools.time);
        let is_sounding = self.is_restored && self.audibility.is_mixed
            || pools.voices.of(parts).any(|(_, voice, _)| voice.is_heard());
        if let Some((is_falling, frames)) = self.pause.turn(is_paused, is_sounding, &pools.time) {
            self.pause.silent_from = self.runner(mix, pools).dip(is_falling, frames);
        }
        let is_silenced = is_paused && now >= self.pause.silent_from;
        let is_running = !is_silenced && (!self.audibility.is_held || is_sounding);
        let performance = &mut self.performance;
        performance.subject.clock.set_running(is_running, &pools.time);
        pools.voices.set_clock(parts, performance.subject.clock, is_silenced);
        if is_running != clock.is_running() {
            pools.dialogue.update_speaker(performance.handle, self.program.bus, !is_running);
            self.controls.publish(performance, pools);
            performance.progress.is_stale = true;
        }
        if is_silenced && self.pause.ends_it {
            self.runner(mix, pools).cut();
        }
        match (self.audibility.is_held, is_paused) {
            (true, _) => now as f64,
            (_, true) => (self.pause.silent_from + BLOCK as i64 - 1) as f64,
            _ => f64::INFINITY,
        }
    }

    /// With no fade given, a plain stop takes its event's own, after any release.
    pub fn stop(&mut self, fade_ms: Option<f32>, ending: Ending, mix: &Mix, pools: &mut Pools) {
        let was_stopped = self.ending.is_some();
        self.ending.get_or_insert(ending);
        let (now, is_paused) = (self.clock().now(&pools.time).max(0), self.is_paused(pools));
        let is_unheard =
            self.is_new && (ending != Ending::Stopped || is_paused) || matches!(ending, Ending::Refused(_));
        if is_unheard || !self.clock().is_running() {
            self.runner(mix, pools).cut();
            return self.ring_out(pools);
        }
        let fade_ms = if is_paused { Some(0.0) } else { fade_ms };
        let is_plain = fade_ms.is_none() && ending == Ending::Stopped;
        if is_plain && was_stopped || self.life == Life::Ringing {
            return;
        }
        self.pause.ends_it = is_paused;
        self.audibility.is_held = false;
        self.performance.subject.stopped_at.get_or_insert(now);
        self.performance.progress.is_stale = true;
        let delay = if is_plain { pools.time.whole_frames(self.longest_release_ms(mix)) } else { 0 };
        let frames = pools.time.whole_frames(fade_ms.map_or(self.program.source.fade_out_ms, |ms| ms.max(RAMP_MS)));
        let (fade, mut runner) = (Fade::straight(now + i64::from(delay), frames), self.runner(mix, pools));
        if is_plain && runner.release(fade) {
            self.life = Life::Releasing;
        } else {
            runner.fade_out(fade);
            self.life = Life::Fading;
        }
    }

    /// Gives it the place and the values that it has from its emitter, if it has one, as its own.
    pub fn leave_emitter(&mut self, pools: &mut Pools) {
        let performance = &mut self.performance;
        if let Some(emitter) = performance.subject.emitter() {
            pools.values.inherit(emitter, &mut performance.subject.locals);
            performance.subject.place = Place::At(pools.world.position_of(emitter));
            pools.voices.keep_bodies(performance.family.parts, &pools.world);
        }
    }

    /// Whether it could last until stopped.
    pub fn is_endless(&mut self, mix: &Mix, pools: &mut Pools) -> bool {
        if self.has_begun() { self.runner(mix, pools).is_endless() } else { self.tree.node(0).endless }
    }

    pub fn set_volume(&mut self, volume: f32) {
        self.performance.volume = volume;
        self.performance.progress.is_stale = true;
    }

    pub fn move_to(&mut self, position: [f32; 3], pools: &mut Pools) {
        if let Place::At(own) = &mut self.performance.subject.place {
            *own = position;
            pools.voices.move_bodies(self.performance.family.parts, position);
        }
    }

    pub fn set_pitch(&mut self, pitch: f32) {
        self.controls.pitch = pitch;
        self.performance.progress.is_stale = true;
    }

    fn longest_release_ms(&self, mix: &Mix) -> f32 {
        let release_ms = |input| match input {
            Input::Parameter(index) => match &*mix.parameters[index as usize].source {
                Parameter::Envelope(envelope) => envelope.release_ms,
                _ => 0.0,
            },
            _ => 0.0,
        };
        self.program.curves.iter().chain(self.tree.curves()).map(|curve| release_ms(curve.input)).fold(0.0, f32::max)
    }

    pub fn seek(&mut self, seconds: f64, mix: &Mix, pools: &mut Pools, shared: &mut SharedCurves) {
        if self.ending.is_some() {
            return;
        }
        let (seconds, now) = (seconds.min(1e9), self.clock().now(&pools.time).max(0));
        self.controls.set_position(seconds * f64::from(pools.time.sample_rate), now);
        self.controls.publish(&self.performance, pools);
        if self.has_begun() {
            self.steer(mix, pools, shared);
            self.runner(mix, pools).seek(seconds);
            self.life = Life::Running;
        }
    }

    /// Moves its music, now or when that starts, and selects the label of the section that it moves to.
    pub fn restore_music(&mut self, position: MusicPosition, mix: &Mix, pools: &mut Pools, shared: &mut SharedCurves) {
        let (label, subject) = (ParameterValue::Label(position.section), &mut self.performance.subject);
        for parameter in
            self.tree.nodes.iter().filter_map(|node| if let Op::Music(it) = &node.op { it.parameter } else { None })
        {
            let id = mix.parameters[parameter as usize].id;
            pools.values.set(Owner::Global, parameter, label, mix, &pools.time);
            pools.end.report_setting(Scope::Global, id, label);
            if pools.values.own(parameter, subject).is_some() {
                pools.values.set(Owner::List(&mut subject.locals), parameter, label, mix, &pools.time);
                pools.end.report_setting(Scope::Instance(self.performance.handle), id, label);
            }
        }
        pools.buses.is_steered = false;
        if !position.beat.is_finite() || self.ending.is_some() {
            return;
        }
        // One that has not been heard starts afresh, and so makes no draw for a beginning that it does not play.
        if self.is_new || !self.runner(mix, pools).restore_music(position) {
            self.performance.music_from = Some(position);
        }
        if self.is_new {
            self.seek(self.controls.position(0) / f64::from(pools.time.sample_rate), mix, pools, shared);
        }
    }

    /// Closes its block, after the mix: frees what is spent, and says why if it is silent. True if it needs that again
    /// in the next block.
    pub fn review(&mut self, mix: &Mix, pools: &mut Pools) -> bool {
        let (parts, clock) = (self.performance.family.parts, self.clock());
        let mut goes_on = pools.voices.close_block(parts, &pools.time);
        let is_paused = self.is_paused(pools) && self.pause.is_nearly_silent(clock.now(&pools.time), &pools.time);
        let assets = (mix, &*self.program, &*self.tree);
        goes_on |= self.audibility.review(
            &self.performance,
            &self.controls,
            assets,
            (is_paused, self.ending.is_some()),
            pools,
        );
        if pools.voices.of(parts).any(|(_, voice, _)| voice.is_leaving()) {
            let end = clock.now(&pools.time) + if clock.is_running() { BLOCK as i64 } else { 0 };
            self.runner(mix, pools).prune(end);
            goes_on |= clock.is_running() && pools.voices.of(parts).any(|(_, voice, _)| voice.is_leaving());
        }
        self.ring_out(pools);
        goes_on && self.life != Life::Over
    }

    /// Moves it on to the last stages of its life, if it has no tasks left.
    pub fn ring_out(&mut self, pools: &mut Pools) {
        let performance = &mut self.performance;
        pools.voices.sweep_parts(&mut performance.family.parts);
        if pools.tasks[performance.root].is_empty() {
            self.life = Life::Ringing;
            if !pools.voices.parts(performance.family.parts).any(|(_, part)| part.has_lanes()) {
                self.finish(pools);
            }
        }
    }

    /// The frame on which its last node was done.
    pub fn last_frame(&self, pools: &Pools) -> u64 {
        self.clock().frame_of(self.performance.progress.last_end, &pools.time).max(0) as u64
    }

    /// Reports its end, and gives back all that it holds.
    fn finish(&mut self, pools: &mut Pools) {
        let progress = &self.performance.progress;
        let (frame, what) = match (self.ending, progress.silent_reason.filter(|_| !progress.has_acted)) {
            (Some(Ending::Stopped), _) => (pools.time.frame(), What::Stopped),
            (Some(Ending::Stolen(why)), _) => (pools.time.frame(), What::Stolen(why)),
            (Some(Ending::Refused(why)), _) | (None, Some(why)) => (pools.time.frame(), What::Refused(why)),
            (None, None) => (self.last_frame(pools), What::Finished),
        };
        self.notify(frame, what, pools);
        let performance = &mut self.performance;
        pools.end.release(performance.handle);
        pools.dialogue.update_speaker(performance.handle, self.program.bus, false);
        pools.values.clear(&mut performance.subject.locals);
        pools.voices.set_group_of_part(performance.family.root_part, None);
        pools.voices.sweep_parts(&mut performance.family.parts);
        pools.tasks.pool.remove(performance.root);
        pools.groups.remove(performance.family.root, &mut performance.family);
        pools.alarms.set(performance.id, u64::MAX);
        self.life = Life::Over;
    }
}
