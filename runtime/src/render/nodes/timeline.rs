//! `Timeline`: a cursor that starts regions, announces markers and takes jumps. Its children are its tracks.

use serde::{Deserialize, Serialize};

use super::{Children, Context, Cue, Landing, Next, Order, Pace, Signal, come_up_empty, lap::Lap, protocol::Timer};
use crate::{
    boundary::What,
    linked::{self, Condition, Jump, RUN_UP_S},
    render::time::is_time,
};

/// Places this close are one place: under half a frame. A region on a beat must not start a hair before a jump there.
pub(super) const SAME_S: f64 = 2e-6;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(in crate::render) struct Timeline {
    lap: Lap,
    /// It has done all that lies at or before this place. Once nothing lies ahead, the latest end so far, as a time.
    passed: f64,
    /// The tag of the last regions that it prepared.
    tag: u32,
    /// The jump that the regions with `tag` were prepared for, until it has been taken or passed.
    prepared: Option<u8>,
    phase: Phase,
    /// The jump whose passes `lap` times: the latest of those that it has gone back by.
    lap_jump: u8,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
enum Phase {
    #[default]
    Running,
    /// It no longer takes the jumps that hold it.
    Released,
    /// Nothing lies ahead, and it waits for its tracks.
    Closed,
    /// As `Closed`, but an edit cannot start the timeline again.
    Abandoned,
}

impl Timeline {
    pub fn is_sound(&self) -> bool {
        self.lap.is_sound() && is_time(self.passed)
    }

    pub fn step(&mut self, timeline: &linked::Timeline, signal: Signal, cx: &mut impl Context) -> Next {
        let is_closed = matches!(self.phase, Phase::Closed | Phase::Abandoned);
        match signal {
            Signal::Start(cue) => {
                if let Err(why) = cx.move_cursor(cue.at, 0.0) {
                    return come_up_empty(why, cue, cx);
                }
                (0..cx.children()).for_each(|slot| _ = cx.start(slot, Cue::at(cue.at).into()));
                self.passed = -RUN_UP_S - 1.0;
                self.visit(timeline, 0.0, cx)
            }
            Signal::Timer(_) => match self.next_place(timeline) {
                Some(seconds) => self.visit(timeline, seconds, cx),
                None => self.wait(timeline, cx),
            },
            Signal::ChildDone(_, end) if is_closed => {
                self.passed = self.passed.max(end.at);
                self.wait_for_tracks(cx)
            }
            Signal::Release if self.phase == Phase::Released => Next::Same,
            Signal::Release if timeline.jumps.iter().any(Jump::holds) => {
                cx.play_out(Children::All);
                if is_closed {
                    return Next::Same;
                }
                self.phase = Phase::Released;
                self.cancel(cx);
                self.catch_up(cx);
                self.wait(timeline, cx)
            }
            Signal::Release => {
                cx.release(Children::All);
                self.cancel(cx);
                self.close(Phase::Abandoned, cx.span().from, cx)
            }
            Signal::Edited if self.phase != Phase::Abandoned => self.follow_edit(timeline, cx),
            _ => Next::Same,
        }
    }

    /// Does all that lies from where it has been up to `seconds`.
    fn visit(&mut self, timeline: &linked::Timeline, mut seconds: f64, cx: &mut impl Context) -> Next {
        self.announce(timeline, seconds, cx);
        let due = self.jumps(timeline).filter_map(|(index, jump)| {
            Some((
                index,
                timeline.point_after(jump, self.passed.max(-SAME_S)).filter(|point| *point <= seconds + SAME_S)?,
            ))
        });
        let (mut taken, mut is_prepared_due) = (None, false);
        for (index, point) in due {
            is_prepared_due |= Some(index) == self.prepared;
            taken = taken.or_else(|| holds(&timeline.jumps[usize::from(index)], cx).then_some((index, point)));
        }
        if (is_prepared_due || taken.is_some()) && taken.map(|(index, _)| index) != self.prepared {
            self.cancel(cx);
        }
        if let Some((index, point)) = taken {
            seconds = self.jump(timeline, index, point, cx);
            self.announce(timeline, seconds, cx);
        }
        let cursor = cx.cursor();
        for entry in timeline.entries_after(self.passed).iter().take_while(|it| it.span.launch_s <= seconds + SAME_S) {
            cx.order(entry.track, Order::Enter(entry.slot, cursor.time_of(entry.span.at_s)));
        }
        self.passed = seconds + SAME_S;
        self.prepare(timeline, cx);
        self.wait(timeline, cx)
    }

    fn announce(&self, timeline: &linked::Timeline, seconds: f64, cx: &mut impl Context) {
        let markers = timeline.markers_after(self.passed).iter().take_while(|marker| marker.0 <= seconds + SAME_S);
        markers.for_each(|(at_s, name)| cx.notify(cx.cursor().time_of(*at_s), What::Marker(name.clone())));
    }

    /// Takes a jump from the place `point`, and returns where it lands.
    fn jump(&mut self, timeline: &linked::Timeline, index: u8, point: f64, cx: &mut impl Context) -> f64 {
        let (jump, mut at) = (&timeline.jumps[usize::from(index)], cx.cursor().time_of(point));
        let mut tag = self.prepared.take().map(|_| self.tag);
        if jump.to_s < point {
            let timed = timeline.jumps.get(usize::from(self.lap_jump)).filter(|timed| timed.to_s < timed.at_s);
            if timed.is_none_or(|timed| timed.at_s < jump.at_s) {
                self.lap = Lap::default();
                self.lap_jump = index;
            }
            if self.lap_jump == index {
                let leap = self.lap.pass(at, u64::MAX, cx.time().frames(jump.fade_ms), cx);
                at += leap.frames;
                tag = tag.filter(|_| leap.passes == 0);
            }
            cx.notify(at, What::Looped);
        }
        _ = cx.move_cursor(at, jump.to_s);
        tell_tracks(Order::Land(landing(jump, at, tag, cx)), cx);
        self.passed = jump.to_s - SAME_S;
        jump.to_s
    }

    /// Starts the streams that a jump lands in, if it is near and would be taken now.
    fn prepare(&mut self, timeline: &linked::Timeline, cx: &mut impl Context) {
        if self.prepared.is_some() {
            return;
        }
        let near = self.jumps(timeline).filter(|(_, jump)| jump.is_foreseen()).filter_map(|(index, jump)| {
            let point = timeline.point_after(jump, self.passed).filter(|point| point - RUN_UP_S <= self.passed)?;
            holds(jump, cx).then_some((index, jump, point))
        });
        if let Some((index, jump, point)) = near.min_by(|a, b| a.2.total_cmp(&b.2)) {
            self.prepared = Some(index);
            self.tag = self.tag.wrapping_add(1).max(1);
            tell_tracks(Order::Prepare(landing(jump, cx.cursor().time_of(point), Some(self.tag), cx)), cx);
        }
    }

    fn cancel(&mut self, cx: &mut impl Context) {
        if self.prepared.take().is_some() {
            tell_tracks(Order::Cancel(self.tag), cx);
        }
    }

    /// Those that it can still take, with their indices.
    fn jumps<'a>(&self, timeline: &'a linked::Timeline) -> impl Iterator<Item = (u8, &'a Jump)> + use<'a> {
        let is_released = self.phase == Phase::Released;
        (0..).zip(&timeline.jumps).filter(move |(_, jump)| !(is_released && jump.holds()))
    }

    /// The next place at which it has anything to do.
    fn next_place(&self, timeline: &linked::Timeline) -> Option<f64> {
        let jumps = self.jumps(timeline).filter_map(|(_, jump)| {
            let point = timeline.point_after(jump, self.passed)?;
            Some(if jump.is_foreseen() && point - RUN_UP_S > self.passed { point - RUN_UP_S } else { point })
        });
        let region = timeline.entries_after(self.passed).first().map(|entry| entry.span.launch_s);
        let marker = timeline.markers_after(self.passed).first().map(|marker| marker.0);
        jumps.chain(region).chain(marker).min_by(f64::total_cmp)
    }

    fn wait(&mut self, timeline: &linked::Timeline, cx: &mut impl Context) -> Next {
        match self.next_place(timeline) {
            Some(seconds) => Next::until(Timer { at: cx.cursor().time_of(seconds), pace: Pace::Bus }),
            None => self.close(Phase::Closed, cx.cursor().time_of(self.passed - SAME_S), cx),
        }
    }

    /// Nothing lies ahead, from the time `at` on.
    fn close(&mut self, phase: Phase, at: f64, cx: &mut impl Context) -> Next {
        let ends = (0..cx.children()).filter_map(|slot| cx.order(slot, Order::Expect(false)));
        self.phase = phase;
        self.passed = ends.fold(at, |latest, end| latest.max(end.at));
        self.wait_for_tracks(cx)
    }

    fn wait_for_tracks(&self, cx: &impl Context) -> Next {
        if cx.running() == 0 { Next::Done(Cue::at(self.passed)) } else { Next::WAIT }
    }

    /// Moves `passed` up to the cursor, so that nothing that has since come to lie behind the cursor is started.
    fn catch_up(&mut self, cx: &impl Context) {
        self.passed = self.passed.max(cx.cursor().seconds_at(cx.span().from - 0.5));
    }

    /// Its tracks have taken in their own changes. One that is new, or that had finished, starts where the cursor is.
    fn follow_edit(&mut self, timeline: &linked::Timeline, cx: &mut impl Context) -> Next {
        self.cancel(cx);
        let landing = Landing::after_edit(cx);
        for slot in 0..cx.children() {
            if !cx.is_running(slot) && cx.start(slot, Cue::at(landing.at).into()).is_ok() {
                cx.order(slot, Order::Land(landing));
            }
            cx.order(slot, Order::Expect(true));
        }
        match self.phase {
            Phase::Closed => {
                self.phase = Phase::Running;
                self.passed = landing.seconds - SAME_S;
            }
            _ => self.catch_up(cx),
        }
        self.lap = Lap::default();
        self.prepare(timeline, cx);
        self.wait(timeline, cx)
    }
}

fn holds(jump: &Jump, cx: &mut impl Context) -> bool {
    jump.when.is_none_or(|when| match when {
        Condition::Between { input, from, to } => (from..=to).contains(&cx.read(input)),
        Condition::Label { parameter, label } => cx.label(parameter) == Some(label),
    })
}

fn landing(jump: &Jump, at: f64, tag: Option<u32>, cx: &impl Context) -> Landing {
    Landing { at, seconds: jump.to_s, fade: cx.fade_from(at, jump.fade_ms, jump.fade_shape, Pace::Bus), tag }
}

fn tell_tracks(order: Order, cx: &mut impl Context) {
    (0..cx.children()).for_each(|slot| _ = cx.order(slot, order));
}
