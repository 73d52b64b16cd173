//! `Line`: it waits for its turn and for its audio, and then plays its stretch of a reel.

use audiograph_schema::LineId;
use serde::{Deserialize, Serialize};

use super::{
    Context, Cue, Next, Pace, Playback, Signal, come_up_empty,
    dialogue::{Turn, Verdict},
    done_now,
};
use crate::{
    boundary::{Reason, Spoken, What},
    linked::{Row, Speech, Words},
    render::{
        source::{Read, Timeline},
        time::{LOOKAHEAD, floor, is_time, nearest},
        voices::{Material, Playhead},
    },
};

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(in crate::render) struct Line {
    phase: Phase,
    ticket: Option<u64>,
    /// How far into the line it is when its timer runs out.
    at_s: f64,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
enum Phase {
    #[default]
    Waiting,
    /// It was being spoken when its state was saved, and goes on as soon as its audio is there.
    Resuming,
    Speaking,
    /// Speaking in a run-up, with no voice. It would end at the time `end`, and does if the run-up lasts that long.
    Skipping {
        end: f64,
        is_whole: bool,
    },
}

fn timeline(audio: &Row) -> Timeline {
    let line = audio.line();
    Timeline { looped: None, start: line.start as i64, end: line.start as i64 + i64::from(line.frames) }
}

/// The frames of the reel in `seconds`.
fn reel_frames(audio: &Row, seconds: f64) -> i64 {
    nearest(seconds * f64::from(audio.take.clip.sample_rate))
}

impl Line {
    pub fn step(&mut self, speech: &Speech, signal: Signal, cx: &mut impl Context) -> Next {
        let at = match (signal, self.phase) {
            (Signal::Start(cue), _) => {
                return self.start(speech, cue.at, cx).unwrap_or_else(|why| come_up_empty(why, cue, cx));
            }
            (Signal::Timer(at), _) => at,
            (Signal::Played(cue), _) => return Next::Done(Cue::at(cue.at)),
            (Signal::Release | Signal::Fade, Phase::Waiting) => return done_now(cx),
            _ => return Next::Same,
        };
        let next = match self.phase {
            Phase::Skipping { end, is_whole: true } => Ok(Next::Done(Cue::at(end))),
            Phase::Skipping { .. } | Phase::Waiting | Phase::Resuming => self.await_turn(at, cx),
            Phase::Speaking => Ok(self.go_on_speaking(at, cx)),
        };
        next.unwrap_or_else(|why| come_up_empty(why, Cue::at(at), cx))
    }

    pub fn is_sound(&self) -> bool {
        (0.0..1e9).contains(&self.at_s)
            && match self.phase {
                Phase::Skipping { end, .. } => is_time(end),
                _ => true,
            }
    }

    pub fn ticket(&self) -> Option<u64> {
        self.ticket
    }

    /// What a saved state has of it, which leaves out its voice. That is `head`, and `clock` is the time.
    pub fn saved(self, head: Option<&Playhead>, clock: i64) -> Self {
        let spoken_s = head.and_then(|head| {
            let frames = (clock as f64 - head.time_of(head.timeline().start)) * head.speed();
            Some(frames.max(0.0) / f64::from(head.take()?.clip.sample_rate))
        });
        let phase = if self.phase == Phase::Speaking { Phase::Resuming } else { self.phase };
        Self { phase, at_s: spoken_s.unwrap_or(self.at_s), ..self }
    }

    /// When it will end, if it is being spoken with no voice to say so.
    pub fn skipped_end(&self) -> Option<f64> {
        if let Phase::Skipping { end, .. } = self.phase { Some(end) } else { None }
    }

    /// Leaves the queue, or gives up the floor from the time `at`.
    pub fn end(&self, at: f64, cx: &mut impl Context) {
        let (frame, time) = (cx.frame_of(at), *cx.time());
        let (dialogue, sources) = cx.dialogue();
        if self.ticket.is_some_and(|ticket| dialogue.leave(ticket, frame, &time, sources)) {
            cx.notify(at, What::SubtitleEnded);
        }
    }

    fn start(&mut self, speech: &Speech, at: f64, cx: &mut impl Context) -> Result<Next, Reason> {
        let (line, words) = look_up(speech, cx)?;
        let (span, now) = (cx.span(), cx.time().frame());
        // After a seek it does not count as repeating itself.
        let speech = Speech { no_repeat_s: if span.is_replay { 0.0 } else { speech.no_repeat_s }, ..*speech };
        if speech.no_repeat_s > 0.0 && cx.dialogue().0.is_too_soon(line, now) {
            return Err(Reason::Repeated);
        }
        if cx.is_leaving() {
            return Ok(Next::Done(Cue::at(at)));
        }
        let (turn, frame) = (Turn::new(line, speech, cx.speaker(), &words), cx.frame_of(span.from));
        self.ticket = Some(cx.dialogue().0.enter(turn, span, frame).ok_or(Reason::PoolFull)?);
        Ok(Next::at(at))
    }

    /// Passes over as much of the line as lies in the run-up.
    fn skip(&mut self, index: usize, words: &Words, at: f64, cx: &mut impl Context) -> Next {
        // A clip would say that it is over ahead of time.
        let (pace, lead) = if words.audio.is_some() { (Pace::Pitch, LOOKAHEAD) } else { (Pace::Bus, 0.0) };
        let (frame_s, lands_at) = (cx.speed(pace) / f64::from(cx.time().sample_rate), cx.span().lands_at);
        let end = at + (words.length_s() - self.at_s) / frame_s;
        let is_whole = end <= lands_at + lead;
        cx.dialogue().0.waiting(index).into_iter().for_each(|wait| (wait.is_skipping, wait.frames) = (true, 0.0));
        self.phase = Phase::Skipping { end, is_whole };
        self.at_s += (lands_at - at) * frame_s;
        Next::at(if is_whole { end - lead } else { lands_at })
    }

    fn await_turn(&mut self, from: f64, cx: &mut impl Context) -> Result<Next, Reason> {
        let (span, time, frame) = (cx.span(), *cx.time(), cx.frame_of(from));
        let (dialogue, sources) = cx.dialogue();
        let Some(index) = self.ticket.and_then(|ticket| dialogue.find(ticket)) else { return Ok(done_now(cx)) };
        let verdict = dialogue.judge(index, span);
        // Looked up again and again, so that a line which waits is spoken in the locale of the moment.
        let (line, speech) = (dialogue.turn(index).line, dialogue.turn(index).speech);
        let words = dialogue.words(line)?;
        let (at, behind) = match verdict {
            Verdict::Behind(event) => (f64::INFINITY, Some(event)),
            Verdict::Clearing => (f64::INFINITY, None),
            Verdict::From(free, event) if free > frame => {
                (nearest(from).saturating_add(free - frame) as f64, Some(event))
            }
            Verdict::From(..) => (from, None),
        };
        let is_too_soon = speech.no_repeat_s > 0.0 && dialogue.is_too_soon(line, time.frame());
        let Some(wait) = dialogue.waiting(index) else { return Ok(Next::Same) };
        self.phase = if wait.is_resuming { Phase::Resuming } else { Phase::Waiting };
        wait.is_skipping = false;
        wait.is_next = !matches!(verdict, Verdict::Behind(_));
        let is_loading = match words.audio.as_ref().filter(|_| wait.is_next && !span.is_run_up()) {
            Some(audio) => {
                let (timeline, skipped) = (timeline(audio), reel_frames(audio, self.at_s));
                sources.prefetch(&mut wait.tape, &audio.take.sound, timeline, timeline.start + skipped) == Read::Waiting
            }
            None => {
                sources.release(&mut wait.tape);
                false
            }
        };
        if let Some(by) = behind {
            wait.frames += (at.min(span.until) - from).max(0.0);
            if wait.frames > time.frames(speech.expire_ms) + 0.5 {
                return Err(Reason::Expired { by });
            }
        }
        if at >= span.until - 0.5 || is_loading {
            behind.into_iter().for_each(|by| cx.set_silent_reason(Some(Reason::Queued { by })));
            return Ok(Next::at(span.until));
        }
        match (is_too_soon, span.is_run_up()) {
            (true, _) => Err(Reason::Repeated),
            (false, true) => Ok(self.skip(index, &words, at, cx)),
            (false, false) => self.speak(index, words, at, cx),
        }
    }

    fn speak(&mut self, index: usize, words: Words, at: f64, cx: &mut impl Context) -> Result<Next, Reason> {
        if let Some(audio) = &words.audio {
            // The voice takes over the stream that was opened while the line waited.
            let tape = cx.dialogue().0.waiting(index).map(|wait| std::mem::take(&mut wait.tape)).unwrap_or_default();
            let (material, skipped) = (Material::Take(audio.take.clone()), reel_frames(audio, self.at_s));
            // It starts on a whole frame of the reel, and still ends when it would have.
            let ahead_s = skipped as f64 / f64::from(audio.take.clip.sample_rate) - self.at_s;
            let at = at + cx.time().frames(1000.0 * ahead_s) / cx.speed(Pace::Pitch).max(1.0);
            cx.play(Playback {
                material,
                timeline: timeline(audio),
                rms: audio.line().rms,
                skipped,
                cue: Cue::at(at),
                tape,
            })?;
        }
        cx.set_silent_reason(None);
        if words.audio.is_none() {
            cx.set_silent_reason(Some(Reason::NoAudio));
        }
        let (start, end) = (cx.frame_of(at).max(0) as u64, self.end_time(&words, at, cx));
        let (end, bearing, time) = (cx.frame_of(end).max(0) as u64, cx.speaker().bearing, *cx.time());
        let spoken = Spoken { words, start, end, elapsed_s: self.at_s as f32, bearing };
        cx.notify(at, What::Subtitle(spoken.clone()));
        cx.dialogue().0.speak(index, spoken, &time);
        self.phase = Phase::Speaking;
        Ok(self.go_on_speaking(at, cx))
    }

    /// When the line ends, at the speed that it has at the time `at`.
    fn end_time(&self, words: &Words, at: f64, cx: &mut impl Context) -> f64 {
        let unspoken = || cx.time().frames(1000.0 * (words.length_s() - self.at_s)) / cx.speed(Pace::Bus);
        let unspoken = unspoken();
        cx.playhead().map_or(at + unspoken, |head| head.end_time())
    }

    /// Keeps its subtitle up to date. One that has no audio also counts its own time.
    fn go_on_speaking(&mut self, at: f64, cx: &mut impl Context) -> Next {
        let (until, speaker) = (cx.span().until, cx.speaker());
        let spoken = self.ticket.and_then(|ticket| cx.dialogue().0.spoken(ticket));
        // Another line has cut it off, and its instance is fading.
        let Some(words) = spoken.map(|spoken| spoken.words.clone()) else { return Next::WAIT };
        let (end, rate) = (self.end_time(&words, at, cx), f64::from(cx.time().sample_rate));
        let left_s = cx.playhead().zip(words.audio.as_ref()).map(|(head, audio)| {
            (head.timeline().end - head.frame_at(floor(at))) as f64 / f64::from(audio.take.clip.sample_rate)
        });
        if left_s.is_none() && end < until - 0.5 {
            return Next::Done(Cue::at(end));
        }
        self.at_s += (until - at) * cx.speed(Pace::Bus) / rate;
        let end = cx.frame_of(end).max(0) as u64;
        if let Some(spoken) = self.ticket.and_then(|ticket| cx.dialogue().0.spoken(ticket)) {
            spoken.end = end;
            spoken.bearing = speaker.bearing;
            spoken.elapsed_s = (words.length_s() - left_s.unwrap_or(0.0)) as f32;
        }
        Next::at(until)
    }
}

fn look_up(speech: &Speech, cx: &mut impl Context) -> Result<(LineId, Words), Reason> {
    let line = speech.key.or(cx.posted_line()).ok_or(Reason::NoLineGiven)?;
    Ok((line, cx.dialogue().0.words(line)?))
}
