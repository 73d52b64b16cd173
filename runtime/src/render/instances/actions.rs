//! Carries out what nodes ask for of other instances.

use audiograph_schema::command::PostCommand;

use super::{Ending, Instances, Tag, life::Cover, posting::Posted};
use crate::{
    boundary::Reason,
    linked::{Action, Mix, Selection},
    render::{
        fade::Fade,
        nodes::Cut,
        pool::InstanceId,
        pools::Pools,
        tasks::Request,
        time::{CROSSFADE_MS, nearest},
    },
};

impl Instances {
    /// Carries out the actions that have been asked for, and those that these ask for in turn. Stops the instances
    /// whose lines have been cut off.
    #[inline]
    pub(super) fn carry_out_requests(&mut self, mix: &Mix, pools: &mut Pools) {
        while let Some(request) = pools.tasks.requests.pop_front() {
            if self.actions_left > 0 && self.roster.alive(request.by).is_some() {
                self.actions_left -= 1;
                self.carry_out(request, mix, pools);
            }
        }
        if pools.dialogue.has_cuts() {
            self.cut_lines(mix, pools);
        }
    }

    fn carry_out(&mut self, request: Request, mix: &Mix, pools: &mut Pools) {
        let emitter = self.roster.tags[request.by].emitter;
        let matches = |which: Selection| {
            move |id: InstanceId, tag: &Tag| {
                id != request.by
                    && which.event.is_none_or(|event| event == tag.event)
                    && which.bus.is_none_or(|bus| mix.is_within(tag.bus, bus))
                    && (!which.same_emitter || tag.emitter == emitter)
            }
        };
        match request.action {
            Action::Post(event) => self.post_for_node(event, request, mix, pools),
            Action::Pause(which, is_paused) => {
                self.change_each(matches(which), pools, |instance, _, _| instance.pause.ask(is_paused, which.fade_ms));
            }
            Action::Stop(which) => {
                let (event, bus) = (which.event, which.bus.filter(|_| which.event.is_none()));
                let cover = Cover { all: event.is_none() && bus.is_none(), event, bus, ..Cover::default() };
                self.change_each(matches(which), pools, |instance, pools, _| {
                    instance.cover.widen(cover);
                    instance.stop(which.fade_ms, Ending::Stopped, mix, pools);
                });
            }
        }
    }

    /// If a stop covers the new instance, it fades with the node that posts it. Under a release, which has no fade, it
    /// plays whole if it has an end, and otherwise not at all.
    fn post_for_node(&mut self, event: u32, request: Request, mix: &Mix, pools: &mut Pools) {
        let Some(program) = &pools.events[event as usize].program else {
            let post = PostCommand { instance: self.roster.own_handle(), ..PostCommand::default() };
            self.add(&post, Posted::default(), pools);
            return;
        };
        let actor = &self.roster.pool[request.by];
        let (performance, mut cover) = (&actor.performance, actor.cover);
        let frame = actor.clock().frame_of(request.at, &pools.time).max(0);
        let is_named = cover.names(event, program.bus, mix);
        let fade = Some(request.leave).filter(|fade| is_named && *fade != Fade::NEVER);
        if fade.is_none() && (is_named || cover.loops) {
            let Some(handed_on) = cover.handed_on().filter(|_| !program.tree.node(0).endless) else { return };
            cover = handed_on;
        }
        let (instance, place, line, input) =
            (self.roster.own_handle(), performance.subject.place, performance.line, performance.input);
        let post = PostCommand {
            instance,
            event: program.id,
            place,
            frame: frame as u64,
            line,
            input,
            ..PostCommand::default()
        };
        let Some(id) = self.add(&post, Posted { event: Some(event), ..Posted::default() }, pools) else { return };
        let posted = &mut self.roster.pool[id];
        posted.cover = cover;
        posted.joins_fade = fade.map(|fade| Fade { start: fade.start - nearest(request.at) + frame, ..fade });
        self.begin_if_due(id, mix, pools);
    }

    fn cut_lines(&mut self, mix: &Mix, pools: &mut Pools) {
        let quiet_at = pools.time.frame() + u64::from(pools.time.whole_frames(CROSSFADE_MS));
        while let Some((handle, cut)) = pools.dialogue.take_cut(quiet_at as i64, &pools.time, &mut pools.voices.sources)
        {
            let Some(id) = self.roster.find(handle) else { continue };
            let ending = if let Cut::Interrupted(by) = cut {
                Ending::Stolen(Reason::Interrupted { by })
            } else {
                Ending::Stopped
            };
            self.roster.pool[id].notify(quiet_at, crate::boundary::What::SubtitleEnded, pools);
            self.stop(id, Some(CROSSFADE_MS), ending, mix, pools);
        }
    }
}
