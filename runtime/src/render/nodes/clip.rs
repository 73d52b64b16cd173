//! The leaves that sound: clips and inputs.
//!
//! A clip says that it is over a little ahead of time, so that the next can start under its last frames. The
//! resampler's ringing from the two then sums to what one unbroken clip would give.

use std::sync::Arc;

use super::{Context, Cue, Next, Pass, Playback, Signal, come_up_empty, done_now};
use crate::{
    boundary::Reason,
    linked::{SPEECH_RMS, Take},
    render::{
        source::{Read, Tape, Timeline},
        time::floor,
        voices::Material,
    },
};

/// The stretch of a clip that a pass plays.
fn timeline(take: &Take, pass: Pass) -> Timeline {
    let (start, end) = take.clip.looped.unwrap_or((0, take.clip.frames));
    let goes_round = pass == Pass::Endless || pass == Pass::Offset && take.clip.looped.is_some();
    match pass {
        _ if goes_round && start < end => Timeline { looped: Some((start, end)), start: 0, end: i64::MAX },
        Pass::First => Timeline { looped: None, start: 0, end: end as i64 },
        Pass::Again => Timeline { looped: None, start: start as i64, end: end as i64 },
        _ => Timeline { looped: None, start: 0, end: take.clip.frames as i64 },
    }
}

#[inline]
pub(super) fn step(take: &Arc<Take>, signal: Signal, cx: &mut impl Context) -> Next {
    match signal {
        Signal::Start(cue) => {
            let timeline = timeline(take, cue.pass);
            if timeline.start >= timeline.end {
                return Next::Done(cue);
            }
            let next = play(Material::Take(take.clone()), timeline, take.clip.rms, cue, cx);
            if cue.pass == Pass::Offset {
                finish_pass(cx.span().lands_at.max(cue.at), cx);
            }
            next
        }
        Signal::Played(cue) => Next::Done(cue),
        Signal::Release => {
            finish_pass(cx.span().from, cx);
            Next::Same
        }
        _ => Next::Same,
    }
}

/// It looks in every block for the end of what the game pushes.
pub(super) fn step_input(signal: Signal, cx: &mut impl Context) -> Next {
    match signal {
        Signal::Start(cue) => {
            let Some(material) = cx.input() else { return come_up_empty(Reason::Starved, cue, cx) };
            let timeline = Timeline { looped: None, start: 0, end: i64::MAX };
            match play(material, timeline, SPEECH_RMS, Cue::at(cue.at), cx) {
                Next::Done(cue) => Next::Done(cue),
                _ => Next::at(cx.span().until.max(cx.span().lands_at)),
            }
        }
        Signal::Timer(_) if cx.playhead().is_some_and(|head| head.read != Read::Ended) => {
            Next::at(cx.span().until.max(cx.span().lands_at))
        }
        Signal::Timer(_) | Signal::Release => {
            cx.cut();
            done_now(cx)
        }
        _ => Next::Same,
    }
}

#[inline]
fn play(material: Material, timeline: Timeline, rms: f32, cue: Cue, cx: &mut impl Context) -> Next {
    match cx.play(Playback { material, timeline, rms, skipped: 0, cue, tape: Tape::default() }) {
        Ok(()) => Next::WAIT,
        Err(why) => come_up_empty(why, cue, cx),
    }
}

fn finish_pass(at: f64, cx: &mut impl Context) {
    cx.playhead().into_iter().for_each(|head| head.finish_pass(floor(at)));
}
