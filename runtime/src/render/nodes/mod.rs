//! What each kind of node does: a small state machine that is sent [`Signal`]s, and acts through a [`Context`].
//!
//! No node sees a pause, a lost voice or a stop, and a seek is the same steps with no sound.

mod choice;
mod clip;
mod crossfade;
mod dialogue;
mod follow;
mod lap;
mod layer;
mod line;
mod looping;
mod music;
mod protocol;
mod repeat;
mod sequence;
mod sustain;
#[cfg(test)]
mod tests;
mod timeline;
mod track;
mod trim;
mod with;

use std::mem::discriminant;

pub(super) use choice::Picks;
pub(super) use dialogue::{Cut, Dialogue, Speaker};
pub(crate) use dialogue::{MAX_REMEMBERED, SavedTurn};
pub(super) use lap::FULL_LAP;
pub(super) use music::{Piece, Pulse, Score, Scores};
pub(super) use protocol::{
    Children, Context, Cue, Landing, Launch, Next, Order, Pace, Pass, Playback, Signal, Slot, Span,
};

use serde::{Deserialize, Serialize};

use super::{fade::Fade, time::RAMP_MS};
use crate::{
    boundary::Reason,
    linked::{Op, Tree},
};

/// What a node that has been started keeps between signals.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) enum State {
    /// For the kinds that keep nothing.
    Plain,
    With(with::With),
    Timeline(timeline::Timeline),
    Track(track::Track),
    Crossfade(crossfade::Crossfade),
    Loop(looping::Loop),
    Sequence(sequence::Sequence),
    Sustain(sustain::Sustain),
    Layer(layer::Layer),
    Follow(follow::Follow),
    Repeat(repeat::Repeat),
    Music(#[serde(skip)] music::Piece),
    Line(line::Line),
}

impl State {
    pub fn new(op: &Op) -> Self {
        match op {
            Op::With(_) => Self::With(Default::default()),
            Op::Timeline(_) => Self::Timeline(Default::default()),
            Op::Track(_) => Self::Track(Default::default()),
            Op::Crossfade(_) => Self::Crossfade(Default::default()),
            Op::Loop { steady: false } => Self::Loop(Default::default()),
            Op::Sequence => Self::Sequence(Default::default()),
            Op::Sustain(_) => Self::Sustain(Default::default()),
            Op::Layer | Op::Blend(_) => Self::Layer(Default::default()),
            Op::Switch(switch) if switch.fade_ms.is_some() => Self::Follow(Default::default()),
            Op::Repeat(_) => Self::Repeat(Default::default()),
            Op::Music(_) => Self::Music(Default::default()),
            Op::Line(_) => Self::Line(Default::default()),
            _ => Self::Plain,
        }
    }

    /// Whether one from a saved state is that of such a node, with numbers that the node could have come to.
    pub fn suits(&self, op: &Op) -> bool {
        discriminant(self) == discriminant(&Self::new(op))
            && match self {
                Self::With(it) => it.is_sound(),
                Self::Timeline(it) => it.is_sound(),
                Self::Track(it) => it.is_sound(),
                Self::Crossfade(it) => it.is_sound(),
                Self::Loop(it) => it.is_sound(),
                Self::Sustain(it) => it.is_sound(),
                Self::Layer(it) => it.is_sound(),
                Self::Repeat(it) => it.is_sound(),
                Self::Line(it) => it.is_sound(),
                Self::Plain | Self::Sequence(_) | Self::Follow(_) | Self::Music(_) => true,
            }
    }

    /// `node` is of the kind that the state was made for.
    #[inline]
    pub fn step(&mut self, tree: &Tree, node: u32, signal: Signal, cx: &mut impl Context) -> Next {
        match (self, &tree.node(node).op) {
            (Self::With(it), Op::With(with)) => it.step(with, || tree.has_loop_points(node), signal, cx),
            (Self::Timeline(it), Op::Timeline(timeline)) => it.step(timeline, signal, cx),
            (Self::Track(it), Op::Track(track)) => it.step(track, signal, cx),
            (Self::Crossfade(it), Op::Crossfade(crossfade)) => it.step(crossfade, signal, cx),
            (Self::Loop(it), _) => it.step(signal, cx),
            (Self::Sequence(it), _) => it.step(signal, cx),
            (Self::Sustain(it), Op::Sustain(sustain)) => it.step(sustain, signal, cx),
            (Self::Layer(it), _) => it.step(signal, cx),
            (Self::Follow(it), Op::Switch(switch)) => it.step(switch, signal, cx),
            (Self::Repeat(it), Op::Repeat(repeat)) => it.step(repeat, signal, cx),
            (Self::Music(it), Op::Music(music)) => it.step(music, node, signal, cx),
            (Self::Line(it), Op::Line(speech)) => it.step(speech, signal, cx),
            (_, op) => step_plain(op, signal, cx),
        }
    }

    /// Gives back what it shares with other instances. It is done at the time `at`, or is being dropped.
    #[inline]
    pub fn end(&mut self, at: f64, cx: &mut impl Context) {
        match self {
            Self::Music(it) => it.end(cx),
            Self::Line(it) => it.end(at, cx),
            _ => {}
        }
    }

    /// The latest that it can end, as far as it alone knows.
    pub fn latest_end(&self) -> f64 {
        match self {
            Self::With(it) => it.cut(),
            Self::Line(it) => it.skipped_end().unwrap_or(f64::INFINITY),
            _ => f64::INFINITY,
        }
    }

    /// Where a piece of music could be picked up again.
    pub fn music_position(&self, scores: &Scores) -> Option<audiograph_schema::command::MusicPosition> {
        if let Self::Music(it) = self { it.position(scores) } else { None }
    }
}

#[inline]
fn step_plain(op: &Op, signal: Signal, cx: &mut impl Context) -> Next {
    match (op, signal) {
        (Op::Clip(clip), _) => clip::step(clip, signal, cx),
        (Op::Generator { take, is_noise }, _) => clip::step_generator(take, *is_noise, signal, cx),
        (Op::Input, _) => clip::step_input(signal, cx),
        (Op::Choice(_), Signal::Start(cue)) => cx.choose().map_or(Next::Done(cue), |slot| start_only(slot, cue, cx)),
        (Op::Switch(switch), Signal::Start(cue)) => match switch.case(cx.label(switch.parameter), cx.children()) {
            Some(slot) => start_only(slot, cue, cx),
            None => come_up_empty(Reason::NoSwitchCase(switch.parameter), cue, cx),
        },
        (Op::Chance { percent }, Signal::Start(cue)) => match cx.draw() * 100.0 < f64::from(*percent) {
            true => start_only(0, cue, cx),
            false => come_up_empty(Reason::Chance, cue, cx),
        },
        // Its one playhead goes round.
        (Op::Loop { .. }, Signal::Start(cue)) => start_only(0, cue.in_pass(Pass::Endless), cx),
        (Op::Silence(ms), Signal::Start(cue)) => match cx.draw_from(**ms) {
            ms if ms > 0.0 => cx.after(cue.at, ms, Pace::Bus),
            _ => Next::Done(cue),
        },
        (Op::Silence(_), Signal::Timer(at)) => Next::Done(Cue::at(at)),
        (Op::Snapshot(_), Signal::Start(cue)) if cx.is_leaving() => Next::Done(cue),
        (Op::Snapshot(snapshot), Signal::Start(cue)) => {
            cx.hold(*snapshot).map_or_else(|why| come_up_empty(why, cue, cx), |()| Next::WAIT)
        }
        (Op::Snapshot(_), Signal::Release | Signal::Fade) => done_now(cx),
        (Op::Set(setting), Signal::Start(cue)) => {
            cx.set(setting, cue.at);
            Next::Done(cue)
        }
        (Op::Action(action), Signal::Start(cue)) => {
            cx.act(**action, cue.at);
            Next::Done(cue)
        }
        (_, Signal::Start(cue)) => Next::Done(cue),
        (_, signal) => pass_on(signal, cx),
    }
}

fn start_only(slot: Slot, cue: Cue, cx: &mut impl Context) -> Next {
    Next::awaiting(cx.start(slot, cue.into()))
}

/// What a node with one running child does: it hands a release down, and ends with the child.
fn pass_on(signal: Signal, cx: &mut impl Context) -> Next {
    match signal {
        Signal::ChildDone(_, cue) => return Next::Done(cue),
        Signal::Release => cx.release(Children::All),
        _ => {}
    }
    Next::Same
}

fn come_up_empty(why: Reason, cue: Cue, cx: &mut impl Context) -> Next {
    cx.set_silent_reason(Some(why));
    Next::Done(cue)
}

fn done_now(cx: &impl Context) -> Next {
    Next::Done(Cue::at(cx.span().from))
}

/// The shortest fade that does not click, from the start of the span.
fn quick_fade(cx: &impl Context) -> Fade {
    Fade::straight(cx.span().now(), cx.time().whole_frames(RAMP_MS))
}
