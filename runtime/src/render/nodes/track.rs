//! A track of a timeline. It has no time of its own, and starts its regions when the timeline says.

use audiograph_schema::FadeShape;
use serde::{Deserialize, Serialize};

use super::{
    Children, Context, Cue, Landing, Launch, Next, Order, Pace, Signal, Slot, come_up_empty, timeline::SAME_S,
    with::Draws,
};
use crate::{
    linked::{self, Region},
    render::{
        fade::Fade,
        time::{CROSSFADE_MS, is_time},
    },
};

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(in crate::render) struct Track {
    draws: Draws,
    /// The latest end of a region so far.
    last: f64,
    expects_more: bool,
}

impl Track {
    pub fn is_sound(&self) -> bool {
        self.draws.is_sound() && is_time(self.last)
    }

    pub fn step(&mut self, track: &linked::Track, signal: Signal, cx: &mut impl Context) -> Next {
        match signal {
            Signal::Start(cue) => {
                *self = Self { draws: Draws::draw(cx), last: cue.at, expects_more: true };
                if let Err(why) = self.draws.shape(&track.with, cx) {
                    return come_up_empty(why, cue, cx);
                }
            }
            Signal::Order(order) => self.obey(track, order, cx),
            Signal::ChildDone(_, end) => self.last = self.last.max(end.at),
            Signal::Release => cx.release(Children::All),
            Signal::Edited => _ = self.draws.shape(&track.with, cx),
            Signal::Added(slot, _) => land(slot, &track.regions[slot as usize], Landing::after_edit(cx), cx),
            _ => {}
        }
        if self.expects_more || cx.running() > 0 { Next::WAIT } else { Next::Done(Cue::at(self.last)) }
    }

    fn obey(&mut self, track: &linked::Track, order: Order, cx: &mut impl Context) {
        let regions = (0..).zip(&track.regions);
        match order {
            Order::Enter(slot, at) => {
                let started = cx.start(slot, Cue::at(at).into());
                self.last = self.last.max(started.err().map_or(at, |end| end.at));
            }
            Order::Prepare(landing) => {
                regions.filter(|(_, region)| region.streams).for_each(|(slot, region)| land(slot, region, landing, cx));
            }
            Order::Cancel(tag) => cx.fade(Children::Tagged(tag), Fade::straight(cx.span().now(), 0)),
            Order::Land(landing) => {
                cx.fade(Children::AllBut(landing.tag), landing.fade);
                let unprepared = regions.filter(|(_, region)| !region.streams || landing.tag.is_none());
                unprepared.for_each(|(slot, region)| land(slot, region, landing, cx));
            }
            Order::Expect(more) => self.expects_more = more,
        }
    }
}

impl Landing {
    /// Where the cursor is. All that was due half a frame ago has been started.
    pub(super) fn after_edit(cx: &impl Context) -> Self {
        let (cursor, at) = (cx.cursor(), cx.span().from.max(cx.cursor().at));
        let fade = cx.fade_from(at, CROSSFADE_MS, FadeShape::Linear, Pace::Fixed);
        Self { at, seconds: cursor.seconds_at(at), fade, tag: None }
    }
}

/// Starts a region that would have been started before the place of a landing, unless it would be over by then.
fn land(slot: Slot, region: &Region, landing: Landing, cx: &mut impl Context) {
    let late_s = landing.seconds - region.at_s;
    if region.launch_s >= landing.seconds - SAME_S || late_s >= cx.longest_s(slot) {
        return;
    }
    let tag = landing.tag.unwrap_or(0);
    let launch = match late_s > SAME_S {
        true => Launch { skip_s: late_s, is_late: true, fade_in: Some(landing.fade), ..Cue::at(landing.at).into() },
        false => Cue::at(landing.at - late_s / cx.cursor().frame_s).into(),
    };
    _ = cx.start(slot, Launch { tag, ..launch });
}
