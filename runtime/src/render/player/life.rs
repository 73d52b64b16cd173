//! What starts, stops and moves an instance.

use audiograph_dsp::BLOCK;
use audiograph_schema::{
    Parameter,
    command::{MusicPosition, ParameterValue},
};

use super::{Act, Ending, Phase, Restart};
use crate::{
    boundary::{Note, What},
    linked::{Input, Op},
    render::{
        fade::Fade,
        logic::Cue,
        parameters::Owner,
        time::{CROSSFADE_MS, RAMP_MS},
    },
};

impl Act<'_> {
    /// Starts its nodes, `at` frames into the block.
    pub fn begin(&mut self, at: u64) {
        let (me, stage) = (&mut *self.me, &mut *self.stage);
        let event = &mut stage.events[me.event as usize];
        me.seed = stage.random.fork(self.program.id.0).fork(event.posts);
        (event.posts, event.last_start) = (event.posts + 1, Some(stage.time.frame() + at));
        (me.phase, me.random, me.clock) = (Phase::New, me.seed, -(at as i64));
        (me.caught_up, me.served) = (stage.time.block, stage.time.block);
        if self.program.source.fade_in_ms > 0.0 {
            me.window.enter = Fade::straight(0, stage.time.whole_frames(self.program.source.fade_in_ms));
        }
        let skip_s = me.position / f64::from(stage.time.sample_rate);
        self.start_tree(Cue { skip_s, ..Cue::at(at as f64) });
    }

    /// With no fade given, it takes its event's own, after any release.
    pub fn stop(&mut self, fade_ms: Option<f32>, ending: Ending) {
        self.catch_up();
        let is_unheard = self.me.phase == Phase::New && ending != Ending::Stopped;
        if is_unheard || matches!(self.me.phase, Phase::Scheduled(_) | Phase::Over) {
            return self.cut(ending);
        }
        let is_gentle = fade_ms.is_none() && ending == Ending::Stopped;
        if is_gentle && self.me.ending.is_some() {
            return;
        }
        let now = self.me.clock.max(0);
        self.me.ending.get_or_insert(ending);
        self.me.stopped_at.get_or_insert(now);
        let time = &self.stage.time;
        let delay = if is_gentle { time.whole_frames(self.longest_release_ms()) } else { 0 };
        let frames = time.whole_frames(fade_ms.map_or(self.program.source.fade_out_ms, |ms| ms.max(RAMP_MS)));
        let fade = Fade::straight(now + i64::from(delay), frames);
        if is_gentle && self.tree.node(0).releases {
            (self.me.is_released, self.me.stop_fade) = (true, fade);
        } else {
            self.me.window.leave_by(fade);
        }
    }

    fn longest_release_ms(&self) -> f32 {
        let release_ms = |input| match input {
            Input::Parameter(index) => match &*self.mix.parameters[index as usize].source {
                Parameter::Envelope(envelope) => envelope.release_ms,
                _ => 0.0,
            },
            _ => 0.0,
        };
        self.program.curves.iter().chain(self.tree.curves()).map(|curve| release_ms(curve.input)).fold(0.0, f32::max)
    }

    /// Ends its tasks and clips with no fade. Its effects may still ring.
    pub fn cut(&mut self, ending: Ending) {
        self.me.ending.get_or_insert(ending);
        self.me.cruise = None;
        self.drop_tasks();
        self.stage.playheads.retain(&mut self.me.playheads, |_, playhead| {
            self.stage.sources.release(&mut playhead.tape);
            false
        });
        if self.me.lanes.is_none() {
            self.finish();
        }
    }

    /// Reports its end, and gives back all that it holds. It has no tasks, playheads or lanes.
    pub fn finish(&mut self) {
        if self.me.phase == Phase::Over {
            return;
        }
        let (me, stage) = (&mut *self.me, &mut *self.stage);
        let (frame, what) = match (me.ending, me.void.filter(|_| !me.has_acted)) {
            (Some(Ending::Stopped), _) => (stage.time.frame(), What::Stopped),
            (Some(Ending::Stolen(why)), _) => (stage.time.frame(), What::Stolen(why)),
            (Some(Ending::Refused(why)), _) | (None, Some(why)) => (stage.time.frame(), What::Refused(why)),
            (None, None) => (me.last_frame, What::Finished),
        };
        stage.end.notify(Note { frame, instance: me.handle, event: self.program.id, what });
        stage.end.release(me.handle);
        stage.values.clear(&mut me.locals);
        stage.parts.retain(&mut me.parts, |_, _| false);
        stage.parts.remove(me.root_part);
        me.phase = Phase::Over;
        self.give_share(None);
    }

    pub fn seek(&mut self, seconds: f64) {
        self.catch_up();
        self.me.position = seconds.min(1e9) * f64::from(self.stage.time.sample_rate);
        self.restart(Restart::Seek);
    }

    /// Moves its music, and selects the label of the section that it moves to.
    pub fn seek_music(&mut self, position: MusicPosition) {
        for node in &self.tree.nodes {
            if let Op::Music(music) = &node.op
                && let Some(parameter) = music.parameter
            {
                let label = ParameterValue::Label(position.section);
                self.stage.values.set(Owner::Global, parameter, label, self.mix, &self.stage.time);
            }
        }
        self.me.music_from = Some(position).filter(|position| position.beat.is_finite());
        self.restart(Restart::Seek);
    }

    /// Fades out what is playing, and starts its nodes again from its position, with the same random draws.
    pub fn restart(&mut self, why: Restart) {
        if self.me.ending.is_some() || !matches!(self.me.phase, Phase::New | Phase::Playing) {
            return;
        }
        let (clock, time) = (self.me.clock, self.stage.time);
        let fade = Fade::straight(clock, time.whole_frames(if why == Restart::Edit { CROSSFADE_MS } else { RAMP_MS }));
        // Dropped music leaves its own position, which only an edit goes back to.
        let music_from = self.me.music_from;
        self.drop_tasks();
        self.me.music_from = if why == Restart::Edit { self.me.music_from } else { music_from };
        self.stage.playheads.for_each(self.me.playheads, |_, playhead| {
            let is_silent = why == Restart::Seek && !playhead.is_sounding();
            playhead.window.leave_by(if is_silent { Fade::straight(clock, 0) } else { fade });
        });
        let is_new = self.me.phase == Phase::New;
        (self.me.random, self.me.restart) = (self.me.seed, (!is_new).then_some(why));
        let skip_s = self.me.position / f64::from(time.sample_rate);
        self.start_tree(Cue { skip_s, ..Cue::at((-clock).max(0) as f64) });
    }

    /// Moves it on through the blocks that it slept through.
    #[inline]
    pub fn catch_up(&mut self) {
        let blocks = self.stage.time.block.saturating_sub(self.me.caught_up);
        if blocks > 0 && self.me.is_running && self.me.phase == Phase::Playing {
            let frames = blocks * BLOCK as u64;
            self.me.unrun_frames += frames as f64;
            self.advance(frames, -(frames as f64));
        }
        self.me.caught_up = self.me.caught_up.max(self.stage.time.block);
    }

    /// Moves its clock and its playheads on by `frames`, from `at` frames into the block.
    #[inline(always)]
    pub(super) fn advance(&mut self, frames: u64, at: f64) {
        let (me, stage) = (&mut *self.me, &mut *self.stage);
        me.run_on(frames, &stage.end.shared);
        stage.playheads.retain(&mut me.playheads, |_, playhead| {
            playhead.advance(frames, |after, what| {
                let frame = stage.time.frame_at(at + after);
                stage.end.notify(Note { frame, instance: me.handle, event: self.program.id, what });
            });
            playhead.has_begun = playhead.start < me.clock;
            let is_spent = playhead.is_spent(me.clock);
            if is_spent {
                stage.sources.release(&mut playhead.tape);
            }
            !is_spent
        });
    }
}
