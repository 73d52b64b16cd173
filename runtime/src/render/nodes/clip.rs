//! The leaves that sound: clips, tones, noises and inputs.
//!
//! A clip says that it is over a little ahead of time, so that the next can start under its last frames. The
//! resampler's ringing from the two then sums to what one unbroken clip would give.

use std::sync::Arc;

use super::{Context, Cue, Next, Pass, Playback, Signal, come_up_empty, done_now};
use crate::{
    boundary::Reason,
    linked::{Clip, SPEECH_RMS, Take},
    render::{
        source::{Read, Tape, Timeline},
        time::floor,
        voices::Material,
    },
};

/// The stretch of a clip that a pass plays.
fn timeline(clip: &Clip, pass: Pass) -> Timeline {
    let (take, looped) = (&clip.take, clip.looped());
    let (start, end) = looped.unwrap_or((0, take.clip.frames));
    let goes_round = pass == Pass::Endless || pass == Pass::Offset && looped.is_some();
    match pass {
        _ if goes_round && start < end => Timeline { looped: Some((start, end)), start: 0, end: i64::MAX },
        Pass::First => Timeline { looped: None, start: 0, end: end as i64 },
        Pass::Again => Timeline { looped: None, start: start as i64, end: end as i64 },
        _ => Timeline { looped: None, start: 0, end: take.clip.frames as i64 },
    }
}

#[inline]
pub(super) fn step(clip: &Clip, signal: Signal, cx: &mut impl Context) -> Next {
    match signal {
        Signal::Start(cue) => {
            let (take, timeline) = (&clip.take, timeline(clip, cue.pass));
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

/// It has no pass to finish, so a release ends it.
pub(super) fn step_generator(take: &Arc<Take>, is_noise: bool, signal: Signal, cx: &mut impl Context) -> Next {
    match signal {
        Signal::Start(cue) => {
            let start = if is_noise { (cx.draw() * take.clip.frames as f64) as i64 } else { 0 };
            let timeline = Timeline { looped: take.clip.looped, start, end: i64::MAX };
            play(Material::Take(take.clone()), timeline, take.clip.rms, Cue::at(cue.at), cx)
        }
        Signal::Release => {
            cx.cut();
            done_now(cx)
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
