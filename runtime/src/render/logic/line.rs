//! The `Line` node: it waits for its turn and for its audio, and then plays its stretch of a reel.

use audiograph_schema::LineId;

use super::{Cue, Job, Pass, Scope, Started};
use crate::{
    boundary::{Reason, Spoken, What},
    linked::{Row, Speech, Words},
    render::{
        dialogue::{Cut, Owner, Turn, TurnState, Verdict},
        fade::Fade,
        player::{Act, Ending},
        playhead::{Feed, Playhead},
        pool::Id,
        source::{Read, Tape, Timeline},
        time::{CROSSFADE_MS, RAMP_MS, nearest},
    },
};

fn timeline(audio: &Row) -> Timeline {
    let line = audio.line();
    Timeline { looped: None, start: line.start as i64, end: line.start as i64 + i64::from(line.frames) }
}

/// The frame of the reel that is `skip_s` into the line.
fn first_frame(audio: &Row, skip_s: f64) -> i64 {
    audio.line().start as i64 + nearest(skip_s * f64::from(audio.take.clip.sample_rate))
}

impl Act<'_> {
    pub(super) fn start_line(&mut self, node: u32, speech: &Speech, cue: Cue) -> Started {
        let (now, instance) = (self.stage.time.frame(), self.me.handle);
        let line = speech.key.or(self.me.line).ok_or_else(|| self.come_up_empty(Reason::NoLineGiven, cue))?;
        let words = self.stage.dialogue.words(line).map_err(|why| self.come_up_empty(why, cue))?;
        if cue.skip_s >= words.length_s() {
            return Err(Cue { skip_s: cue.skip_s - words.length_s(), ..cue });
        }
        let mut speech = *speech;
        if self.me.restart.is_some() {
            // After a seek it goes on at once: it neither repeats itself nor waits for itself.
            speech.no_repeat_s = 0.0;
        } else if speech.no_repeat_s > 0.0 && self.stage.dialogue.is_too_soon(line, now) {
            return Err(self.come_up_empty(Reason::Repeated, cue));
        }
        let owner = Owner {
            instance,
            event: self.me.event,
            bus: self.program.bus,
            emitter: self.me.emitter(),
            speaker: Some(words.speaker.line().speaker).filter(|name| !name.is_empty()).map(LineId::new),
            is_paused: false,
        };
        let ticket = self.stage.dialogue.enter(line, speech, owner, cue);
        if self.me.restart.is_some() {
            // Only now, since the new turn has taken its place in the queue from these.
            let is_own_pause = |it: &Turn| it.owner.instance == instance && matches!(it.state, TurnState::Over { .. });
            self.stage.dialogue.turns.retain(|turn| !is_own_pause(turn));
        }
        let ticket = ticket.ok_or_else(|| self.come_up_empty(Reason::PoolFull, cue))?;
        self.add_task(node, cue, Job::Line { ticket }).inspect_err(|_| self.drop_line(ticket))
    }

    pub(super) fn run_line(&mut self, id: Id, ticket: u64, from: f64, scope: &Scope) -> Option<Cue> {
        let Some(index) = self.stage.dialogue.find(ticket) else { return Some(Cue::at(0.0)) };
        let (is_paused, bearing) = (self.is_paused(), self.stage.bearing(scope.part));
        let turn = &mut self.stage.dialogue.turns[index];
        (turn.owner.bus, turn.owner.is_paused) = (self.program.bus, is_paused);
        let end = match turn.state {
            TurnState::Waiting { cue, .. } => self.await_turn(id, index, Cue { at: from, ..cue }, scope),
            _ => self.go_on_speaking(index, from, scope),
        };
        if let TurnState::Speaking { spoken, .. } = &mut self.stage.dialogue.turns[index].state {
            spoken.bearing = bearing;
        }
        // Other lines wait on it, so it never sleeps.
        self.calm = 0.0;
        end
    }

    fn await_turn(&mut self, id: Id, index: usize, cue: Cue, scope: &Scope) -> Option<Cue> {
        if self.me.ending.is_some() && !scope.is_sustained || scope.window.is_leaving() {
            return Some(Cue::at(cue.at));
        }
        if self.span == 0.0 {
            return None;
        }
        let (verdict, now) = (self.stage.dialogue.judge(index), self.stage.time.frame());
        let (line, speech) = (self.stage.dialogue.turns[index].line, self.stage.dialogue.turns[index].speech);
        // Looked up again and again, so that a line which waits is spoken in the locale of the moment.
        let words = match self.stage.dialogue.words(line) {
            Ok(words) => words,
            Err(why) => return Some(self.come_up_empty(why, Cue::at(cue.at))),
        };
        let (at, behind) = match verdict {
            Verdict::Behind(event) => (f64::INFINITY, Some(event)),
            Verdict::Clearing => (f64::INFINITY, None),
            Verdict::From(frame, event) => {
                let at = frame as f64 - now as f64;
                (at.max(cue.at), Some(event).filter(|_| at > cue.at))
            }
        };
        let stage = &mut *self.stage;
        let TurnState::Waiting { waited, is_next, tape, .. } = &mut stage.dialogue.turns[index].state else {
            return None;
        };
        *is_next = !matches!(verdict, Verdict::Behind(_));
        let is_loading = match words.audio.as_ref().filter(|_| *is_next) {
            Some(audio) => {
                stage.sources.prefetch(tape, &audio.take.sound, timeline(audio), first_frame(audio, cue.skip_s))
                    == Read::Waiting
            }
            None => {
                stage.sources.release(tape);
                false
            }
        };
        if let Some(by) = behind {
            *waited += (at.min(self.span) - cue.at).max(0.0);
            if *waited > stage.time.frames(speech.expire_ms) {
                return Some(self.come_up_empty(Reason::Expired { by }, Cue::at(cue.at)));
            }
        }
        if at >= self.span - 0.5 || is_loading {
            self.me.void = behind.map(|by| Reason::Queued { by }).or(self.me.void);
            return None;
        }
        if speech.no_repeat_s > 0.0 && stage.dialogue.is_too_soon(line, now) {
            return Some(self.come_up_empty(Reason::Repeated, Cue::at(at)));
        }
        self.speak(id, index, words, Cue { at, ..cue }, scope)
    }

    fn speak(&mut self, id: Id, index: usize, words: Words, cue: Cue, scope: &Scope) -> Option<Cue> {
        let (time, at) = (self.stage.time, nearest(cue.at) as f64);
        let TurnState::Waiting { tape, .. } = &mut self.stage.dialogue.turns[index].state else { return None };
        let mut tape = std::mem::take(tape);
        let voice = words.audio.as_ref().map(|audio| self.give_voice(id, audio, &mut tape, Cue { at, ..cue }, scope));
        self.stage.sources.release(&mut tape);
        if voice == Some(None) {
            return Some(self.come_up_empty(Reason::PoolFull, Cue::at(at)));
        }
        let (voice, left) =
            (voice.flatten().map(|it| (it, cue.at - at)), time.frames(1000.0 * (words.length_s() - cue.skip_s)));
        (self.me.has_acted, self.me.void) = (true, voice.is_none().then_some(Reason::NoAudio));
        let (start, bearing) = (time.frame_at(at), self.stage.bearing(scope.part));
        let speed = voice.map_or(1.0, |_| f64::from(scope.drive.ratio * self.ratio_of(scope.part)));
        let spoken =
            Spoken { words, start, end: time.frame_at(at + left / speed), elapsed_s: cue.skip_s as f32, bearing };
        self.notify(at, What::Subtitle(spoken.clone()));
        let turn = &mut self.stage.dialogue.turns[index];
        turn.state = TurnState::Speaking { spoken, voice, left };
        let (line, no_repeat_s) = (turn.line, turn.speech.no_repeat_s);
        if no_repeat_s > 0.0 {
            self.stage.dialogue.remember(line, start, start + time.frames(1000.0 * f64::from(no_repeat_s)) as u64);
        }
        self.go_on_speaking(index, at, scope)
    }

    /// Makes the playhead, which takes over the stream that was opened while the line waited.
    fn give_voice(&mut self, id: Id, audio: &Row, tape: &mut Tape, cue: Cue, scope: &Scope) -> Option<Id> {
        let (feed, node, time) = (Feed::Take(audio.take.clone()), self.stage.tasks[id].node, self.stage.time);
        let mut new = Playhead::new(feed, node, scope.part, timeline(audio), self.program.quality, time.sample_rate);
        (new.ratio, new.rms, new.start) = (scope.drive.ratio, audio.line().rms, self.me.clock + nearest(cue.at));
        new.tune(self.ratio_of(scope.part));
        new.place(first_frame(audio, cue.skip_s), cue.at);
        new.entry = Fade::straight(new.start, if cue.skip_s > 0.0 { time.whole_frames(RAMP_MS) } else { 0 });
        let playhead = self.stage.playheads.add(new)?;
        self.stage.playheads[playhead].tape = std::mem::take(tape);
        self.stage.playheads.push(&mut self.me.playheads, playhead);
        Some(playhead)
    }

    fn go_on_speaking(&mut self, index: usize, from: f64, scope: &Scope) -> Option<Cue> {
        let (time, turn) = (self.stage.time, &self.stage.dialogue.turns[index]);
        let TurnState::Speaking { voice, mut left, .. } = turn.state else { return None };
        if let Some(cut) = turn.cut {
            let ending = if let Cut::Interrupted(by) = cut {
                Ending::Stolen(Reason::Interrupted { by })
            } else {
                Ending::Stopped
            };
            self.stop(Some(CROSSFADE_MS), ending);
            self.end_line(index, time.frames(CROSSFADE_MS));
            return Some(Cue::at(0.0));
        }
        let (end, frames_left, left_s) = match voice {
            Some((playhead, skew)) => {
                let end = self.run_playing(playhead, skew, scope);
                let playhead = &self.stage.playheads[playhead];
                let rate = playhead.take().map_or(1.0, |take| f64::from(take.clip.sample_rate));
                (
                    end,
                    playhead.time_of(playhead.timeline.end),
                    (playhead.timeline.end - playhead.cursor.frame) as f64 / rate,
                )
            }
            None => (self.wait(&mut left, from, 1.0).map(Cue::at), left + self.span, 0.0),
        };
        if let TurnState::Speaking { spoken, left: kept, .. } = &mut self.stage.dialogue.turns[index].state {
            (spoken.end, spoken.elapsed_s, *kept) =
                (time.frame_at(frames_left), (spoken.words.length_s() - left_s) as f32, left);
        }
        end.map(|end| {
            self.end_line(index, end.at);
            Cue { is_joined: false, pass: Pass::Whole, ..end }
        })
    }

    /// Gives up the floor. The line is silent from `at` frames into the block.
    fn end_line(&mut self, index: usize, at: f64) {
        let (time, turn) = (self.stage.time, &mut self.stage.dialogue.turns[index]);
        let quiet_at = time.frame_at(at);
        let over = TurnState::Over { quiet_at, free_at: quiet_at + u64::from(time.whole_frames(turn.speech.gap_ms)) };
        if let TurnState::Speaking { voice, .. } = std::mem::replace(&mut turn.state, over) {
            voice.into_iter().for_each(|(playhead, _)| self.stage.playheads[playhead].is_orphan = true);
            self.notify(at, What::SubtitleEnded);
        }
    }

    /// Leaves the queue or the floor, since the line's task has ended.
    pub(super) fn drop_line(&mut self, ticket: u64) {
        let Some(index) = self.stage.dialogue.find(ticket) else { return };
        match &mut self.stage.dialogue.turns[index].state {
            TurnState::Waiting { tape, .. } => {
                self.stage.sources.release(tape);
                self.stage.dialogue.turns.remove(index);
            }
            TurnState::Speaking { .. } => self.end_line(index, 0.0),
            TurnState::Over { .. } => {}
        }
    }
}
