//! Whose turn it is to speak.

mod saving;

use std::{cmp::Reverse, sync::Arc};

use audiograph_dsp::BLOCK;
use audiograph_schema::{
    LineId, LocaleId,
    command::{Emitter, Instance},
    telemetry::Bearing,
};

pub(crate) use saving::SavedTurn;

use super::Span;
use crate::{
    boundary::{MAX_LINES, Reason, Spoken},
    linked::{Script, Speech, Words},
    render::{
        source::{Sources, Tape},
        time::Time,
    },
};

/// How many lines are remembered for `no_repeat_s`. Beyond that, the one that would be free soonest is forgotten.
pub(crate) const MAX_REMEMBERED: usize = 1024;

#[derive(Clone)]
pub(in crate::render) struct Dialogue {
    pub script: Arc<Script>,
    /// What the game chose, if it has.
    pub locale: Option<LocaleId>,
    /// In order of ticket.
    turns: Vec<Turn>,
    /// Lines that were spoken, each with the frame from which it may be again.
    spoken: Vec<(LineId, u64)>,
    tickets: u64,
    has_cuts: bool,
}

/// One line, from when its node starts until the pause after it is over.
#[derive(Clone)]
pub(super) struct Turn {
    ticket: u64,
    /// Its ticket, or that of the line of its instance which it follows, so that an event's lines stay together.
    place: u64,
    pub line: LineId,
    pub speech: Speech,
    speaker: Speaker,
    /// The id of the speaker's name in the dialogue table.
    name: Option<LineId>,
    state: TurnState,
    /// The time at which the run-up that the line is in ends, or infinity outside a run-up.
    lands_at: f64,
    /// Set when it has to stop.
    cut: Option<Cut>,
}

/// The instance that speaks a line.
#[derive(Clone, Copy)]
pub(in crate::render) struct Speaker {
    pub instance: Instance,
    pub event: u32,
    pub bus: u32,
    pub emitter: Option<Emitter>,
    pub bearing: Option<Bearing>,
    /// Whether it is paused, or held for want of a voice.
    pub is_frozen: bool,
}

#[derive(Clone, Copy)]
pub(in crate::render) enum Cut {
    /// By a line of this event.
    Interrupted(u32),
    Unloaded,
}

#[derive(Clone)]
enum TurnState {
    Waiting(Wait),
    Speaking(Spoken),
    /// The frames from which it is silent, and from which its pause is over.
    Over {
        quiet_at: i64,
        free_at: i64,
    },
}

#[derive(Clone, Default)]
pub(super) struct Wait {
    /// How long it has been kept waiting for.
    pub frames: f64,
    /// Whether nothing but a pause or its own loading is in its way.
    pub is_next: bool,
    /// Whether a line in its way is [held up](Turn::is_held_up).
    is_stuck: bool,
    /// Whether it has the floor in a run-up. It must ask again where that lands.
    pub is_skipping: bool,
    /// Whether it had the floor when its state was saved. It takes that back before any other.
    pub is_resuming: bool,
    pub tape: Tape,
}

/// What a waiting line should do.
#[derive(Clone, Copy)]
pub(super) enum Verdict {
    /// Wait for a line of this event.
    Behind(u32),
    /// Wait for the lines that it has cut off to be stopped.
    Clearing,
    /// Speak, from this frame on. If that has yet to come, it is the pause after a line of this event.
    From(i64, u32),
}

impl Turn {
    pub fn new(line: LineId, speech: Speech, speaker: Speaker, words: &Words) -> Self {
        let name = Some(words.speaker.line().speaker).filter(|name| !name.is_empty()).map(LineId::new);
        let state = TurnState::Waiting(Wait::default());
        Self { ticket: 0, place: 0, line, speech, speaker, name, state, lands_at: f64::INFINITY, cut: None }
    }

    fn shares_floor_with(&self, other: &Self) -> bool {
        // Ten guards on ten emitters are ten speakers.
        let same_place = self.speaker.emitter.zip(other.speaker.emitter).is_none_or(|(a, b)| a == b);
        let hushes = |story: &Self, bark: &Self| bark.speech.is_bark && !story.speech.is_bark && !story.is_held_up();
        // A run-up is in the past, where only the lines that it has started itself are in the way.
        let is_own = self.speaker.instance == other.speaker.instance && other.lands_at == self.lands_at;
        self.ticket != other.ticket
            && (self.lands_at == f64::INFINITY || is_own)
            && (hushes(self, other)
                || hushes(other, self)
                || self.speech.conversation.is_some_and(|it| Some(it) == other.speech.conversation)
                || self.name.is_some_and(|it| Some(it) == other.name && same_place))
    }

    /// Whether its clock has stopped, or that of a line that it waits for. That can last for any time.
    fn is_held_up(&self) -> bool {
        self.speaker.is_frozen || matches!(&self.state, TurnState::Waiting(wait) if wait.is_stuck)
    }

    fn must_wait_for(&self, other: &Self) -> bool {
        match other.state {
            _ if other.has_floor() => !self.may_cut(other),
            TurnState::Waiting(_) => other.rank() > self.rank(),
            _ => false,
        }
    }

    fn rank(&self) -> impl Ord {
        let Speech { is_bark, priority, interrupts, .. } = self.speech;
        (
            matches!(self.state, TurnState::Waiting(Wait { is_resuming: true, .. })),
            !is_bark,
            priority,
            interrupts,
            Reverse((self.place, self.ticket)),
        )
    }

    fn may_cut(&self, other: &Self) -> bool {
        if self.speech.is_bark != other.speech.is_bark {
            return other.speech.is_bark;
        }
        self.speech.interrupts && self.speech.priority >= other.speech.priority
    }

    /// The frame from which it may speak after `other`, if that is over.
    fn follows(&self, other: &Self) -> Option<i64> {
        let TurnState::Over { quiet_at, free_at } = other.state else { return None };
        Some(if self.may_cut(other) { quiet_at } else { free_at })
    }

    fn end(&mut self, quiet_at: i64, time: &Time, sources: &mut Sources) {
        if let TurnState::Waiting(wait) = &mut self.state {
            sources.release(&mut wait.tape);
        }
        self.state = TurnState::Over { quiet_at, free_at: quiet_at + i64::from(time.whole_frames(self.speech.gap_ms)) };
    }

    /// Whether the pause after it is over on the frame `now`.
    fn is_forgotten(&self, now: i64) -> bool {
        self.cut.is_none() && matches!(self.state, TurnState::Over { free_at, .. } if free_at <= now)
    }

    fn note(&mut self, span: Span) {
        self.lands_at = if span.is_run_up() { span.lands_at } else { f64::INFINITY };
    }

    fn has_floor(&self) -> bool {
        match &self.state {
            TurnState::Waiting(wait) => wait.is_skipping || wait.is_resuming,
            state => matches!(state, TurnState::Speaking(_)),
        }
    }
}

impl Dialogue {
    pub fn new() -> Self {
        let (turns, spoken) = (Vec::with_capacity(MAX_LINES), Vec::with_capacity(MAX_REMEMBERED));
        Self { script: Arc::default(), locale: None, turns, spoken, tickets: 0, has_cuts: false }
    }

    pub(super) fn words(&self, line: LineId) -> Result<Words, Reason> {
        self.script.find(line, self.locale).map_err(|absent| absent.map_or(Reason::UnknownLine, Reason::LinesNotLoaded))
    }

    /// Joins the queue in a span, which begins on the frame `now`. Returns the ticket.
    pub(super) fn enter(&mut self, mut turn: Turn, span: Span, now: i64) -> Option<u64> {
        turn.note(span);
        let is_own = |other: &Turn| other.speaker.instance == turn.speaker.instance;
        let place = self.turns.iter().find(|other| is_own(other)).map(|own| own.place);
        // A run-up can pass any number of lines within one block.
        self.turns.retain(|other| !(is_own(other) && other.is_forgotten(now)));
        (self.turns.len() < MAX_LINES).then(|| {
            self.tickets += 1;
            self.turns.push(Turn { ticket: self.tickets, place: place.unwrap_or(self.tickets), ..turn });
            self.tickets
        })
    }

    pub(super) fn find(&self, ticket: u64) -> Option<usize> {
        self.turns.binary_search_by_key(&ticket, |turn| turn.ticket).ok()
    }

    pub(super) fn turn(&self, index: usize) -> &Turn {
        &self.turns[index]
    }

    pub(super) fn waiting(&mut self, index: usize) -> Option<&mut Wait> {
        if let TurnState::Waiting(wait) = &mut self.turns[index].state { Some(wait) } else { None }
    }

    pub(super) fn spoken(&mut self, ticket: u64) -> Option<&mut Spoken> {
        let index = self.find(ticket)?;
        if let TurnState::Speaking(spoken) = &mut self.turns[index].state { Some(spoken) } else { None }
    }

    /// Decides about the waiting line at `index`, and cuts off the lines that give way to it.
    pub(super) fn judge(&mut self, index: usize, span: Span) -> Verdict {
        self.turns[index].note(span);
        let asker = &self.turns[index];
        let others = self.turns.iter().filter(|other| asker.shares_floor_with(other));
        let mut ahead = others.clone().filter(|other| asker.must_wait_for(other)).peekable();
        let verdict = match ahead.peek() {
            Some(first) => Verdict::Behind(first.speaker.event),
            None if others.clone().any(Turn::has_floor) => Verdict::Clearing,
            None => {
                let pauses = others.filter_map(|other| Some((asker.follows(other)?, other.speaker.event)));
                let (frame, event) = pauses.max().unwrap_or((i64::MIN, 0));
                Verdict::From(frame, event)
            }
        };
        let is_stuck = ahead.any(Turn::is_held_up);
        self.waiting(index).into_iter().for_each(|wait| wait.is_stuck = is_stuck);
        if matches!(verdict, Verdict::Clearing) {
            self.clear_for(index);
        }
        verdict
    }

    /// Cuts off the lines that are in the way of the one at `index`.
    fn clear_for(&mut self, index: usize) {
        for other in 0..self.turns.len() {
            let (asker, turn) = (&self.turns[index], &self.turns[other]);
            if turn.has_floor() && asker.shares_floor_with(turn) && asker.may_cut(turn) {
                self.turns[other].cut = Some(Cut::Interrupted(asker.speaker.event));
                self.has_cuts = true;
            }
        }
    }

    pub(super) fn speak(&mut self, index: usize, spoken: Spoken, time: &Time) {
        let (turn, now) = (&mut self.turns[index], spoken.start);
        let (line, no_repeat_s) = (turn.line, turn.speech.no_repeat_s);
        turn.state = TurnState::Speaking(spoken);
        if no_repeat_s > 0.0 {
            let entry = (line, now + time.frames(1000.0 * f64::from(no_repeat_s)) as u64);
            self.spoken.retain(|&(_, until)| now < until);
            if self.spoken.len() < MAX_REMEMBERED {
                self.spoken.push(entry);
            } else if let Some(soonest) = self.spoken.iter_mut().min_by_key(|(_, until)| *until) {
                *soonest = entry;
            }
        }
    }

    pub(super) fn is_too_soon(&self, line: LineId, now: u64) -> bool {
        self.spoken.iter().any(|&(spoken, until)| spoken == line && now < until)
    }

    /// Takes a line out of the queue, or off the floor from the frame `quiet_at`. True if it was being spoken.
    pub(super) fn leave(&mut self, ticket: u64, quiet_at: i64, time: &Time, sources: &mut Sources) -> bool {
        let Some(index) = self.find(ticket) else { return false };
        let was_speaking = matches!(self.turns[index].state, TurnState::Speaking(_));
        match &mut self.turns[index].state {
            TurnState::Waiting(Wait { is_skipping: false, is_resuming: false, tape, .. }) => {
                sources.release(tape);
                self.turns.remove(index);
            }
            TurnState::Waiting(_) | TurnState::Speaking(_) => self.turns[index].end(quiet_at, time, sources),
            TurnState::Over { .. } => {}
        }
        was_speaking
    }

    /// Ends the pauses after an instance's lines. They keep its place in the queue for the rest of the block.
    pub fn end_pauses(&mut self, instance: Instance) {
        for turn in self.turns.iter_mut().filter(|turn| turn.speaker.instance == instance) {
            if let TurnState::Over { quiet_at, free_at } = &mut turn.state {
                *quiet_at = i64::MIN;
                *free_at = i64::MIN;
            }
        }
    }

    /// Hands the lines of a run-up that has landed to the span around it.
    pub fn land(&mut self, instance: Instance, lands_at: f64, outer: Span) {
        let own = self.turns.iter_mut().filter(|turn| turn.speaker.instance == instance && turn.lands_at == lands_at);
        own.for_each(|turn| turn.note(outer));
    }

    /// Notes that an instance has been frozen or has gone on, or that an edit has moved it to another bus.
    pub fn update_speaker(&mut self, instance: Instance, bus: u32, is_frozen: bool) {
        for index in 0..self.turns.len() {
            let turn = &mut self.turns[index];
            if turn.speaker.instance == instance {
                let goes_on = std::mem::replace(&mut turn.speaker.is_frozen, is_frozen) && !is_frozen;
                turn.speaker.bus = bus;
                // Barks may have begun meanwhile.
                if goes_on && turn.has_floor() {
                    self.clear_for(index);
                }
            }
        }
    }

    /// After an unload, stops the lines whose audio was in that bank.
    pub fn cut_unloaded(&mut self) {
        for turn in &mut self.turns {
            if let TurnState::Speaking(spoken) = &turn.state
                && spoken.words.audio.as_ref().is_some_and(|audio| !self.script.is_loaded(audio))
            {
                turn.cut = Some(Cut::Unloaded);
                self.has_cuts = true;
            }
        }
    }

    #[inline]
    pub fn has_cuts(&self) -> bool {
        self.has_cuts
    }

    /// The next line that has to stop, which is taken off the floor from the frame `quiet_at`.
    pub fn take_cut(&mut self, quiet_at: i64, time: &Time, sources: &mut Sources) -> Option<(Instance, Cut)> {
        let turn = self.turns.iter_mut().find(|turn| turn.cut.is_some());
        self.has_cuts = turn.is_some();
        let turn = turn?;
        if turn.has_floor() {
            turn.end(quiet_at, time, sources);
        }
        Some((turn.speaker.instance, turn.cut.take()?))
    }

    pub fn is_empty(&self) -> bool {
        self.turns.is_empty()
    }

    /// The lines that are being spoken.
    pub fn speaking(&self) -> impl Iterator<Item = (Instance, &Spoken)> {
        self.turns.iter().filter_map(|turn| match &turn.state {
            TurnState::Speaking(spoken) => Some((turn.speaker.instance, spoken)),
            _ => None,
        })
    }

    /// Puts off the ends of the lines and pauses that stood still in the block at `now`, and forgets those that are over.
    pub fn close_block(&mut self, now: u64) {
        self.turns.retain(|turn| !turn.is_forgotten(now as i64));
        for turn in self.turns.iter_mut().filter(|turn| turn.speaker.is_frozen) {
            match &mut turn.state {
                TurnState::Speaking(spoken) => spoken.end = spoken.end.saturating_add(BLOCK as u64),
                TurnState::Over { quiet_at, free_at } => {
                    *quiet_at += BLOCK as i64;
                    *free_at += BLOCK as i64;
                }
                TurnState::Waiting(_) => {}
            }
        }
    }

    /// The buses on which talk is about to go on, so that ducks must hold.
    pub fn holding_ducks(&self) -> impl Iterator<Item = u32> {
        let holds = |turn: &&Turn| match &turn.state {
            _ if turn.speaker.is_frozen => false,
            TurnState::Waiting(wait) => wait.is_next,
            TurnState::Speaking(spoken) => spoken.words.audio.is_none(),
            // The game may post the next line only when it hears that this one has ended.
            TurnState::Over { .. } => turn.speech.conversation.is_some(),
        };
        self.turns.iter().filter(holds).map(|turn| turn.speaker.bus)
    }
}
