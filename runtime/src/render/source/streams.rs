//! The pool of open streams, and what a playhead hears when its pages are late.

use std::{
    sync::{Arc, atomic::Ordering},
    time::Duration,
};

use audiograph_dsp::{BLOCK, Block, MAX_REACH, MAX_STEP, MAX_WINDOW, SILENCE};
use audiograph_schema::Project;

use super::{
    Cursor, Read, Timeline,
    facts::Misses,
    fade::Fade,
    slot::{Slot, Supply},
    window::{Request, Window},
};
use crate::{
    media::Sound,
    stream::{PAGES, StreamEnd, WorkerShared, Workers},
};

/// Workers are woken for orders that can wait no more often than this, since each wake is a system call.
const WAKE_BLOCKS: u64 = 16;
/// A slot that has not been used for this long is given to a stream that finds none free.
const IDLE_BLOCKS: u64 = 8;
/// The pages that must be in hand to return from an underrun, so that a slow disk does not flutter.
const RETURN_PAGES: u64 = 4;
/// Past this wait, a stream that has just been opened or moved counts as starved.
const PATIENCE_MS: u64 = 250;

/// What a playhead keeps between blocks. Give it to [`Sources::release`](super::Sources::release) when done.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tape {
    /// Its slot, and that slot's generation.
    slot: Option<(u16, u32)>,
    state: State,
    /// See [`Fade::apply`].
    depth: u8,
    /// The frame of its last read.
    frame: i64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum State {
    #[default]
    New,
    /// For so many blocks, its first pages have not come.
    Waiting(u16),
    Playing,
    Starved,
}

#[derive(Clone)]
pub(super) struct Streams {
    slots: Box<[Slot]>,
    stream_end: StreamEnd,
    fade: Fade,
    is_offline: bool,
    patience_blocks: u16,
    block: u64,
    /// The block by which the workers must be woken.
    wake_by: Option<u64>,
    is_forced_dry: bool,
    pub misses: Misses,
    pub open: u32,
    pub underruns: u64,
}

impl Streams {
    pub fn new(project: &Project, is_offline: bool, workers: &Workers) -> Self {
        let count = project.streams.min(u16::MAX.into()) as usize;
        Self {
            slots: (0..count).map(|_| Slot::default()).collect(),
            stream_end: StreamEnd::start(count, workers),
            fade: Fade::new(project.sample_rate),
            is_offline,
            patience_blocks: (u64::from(project.sample_rate) * PATIENCE_MS / 1000 / BLOCK as u64) as u16,
            block: 0,
            wake_by: None,
            is_forced_dry: false,
            misses: Misses::new(count),
            open: 0,
            underruns: 0,
        }
    }

    pub fn take_over(&mut self, old: &mut Self) {
        old.slots.iter_mut().enumerate().for_each(|(index, slot)| slot.close(index, &mut old.stream_end));
        std::mem::swap(&mut self.stream_end, &mut old.stream_end);
        self.slots.iter().enumerate().for_each(|(index, slot)| self.stream_end.cancel(index, slot.generation));
    }

    /// What the workers share, and whether there are any.
    pub fn worker_shared(&self) -> (Arc<WorkerShared>, bool) {
        (self.stream_end.worker_shared().clone(), self.stream_end.has_workers())
    }

    pub fn begin_block(&mut self, block: u64) {
        self.block = block;
        self.misses.begin_block();
        self.is_forced_dry = self.stream_end.worker_shared().forced_dry.load(Ordering::Relaxed);
        self.receive();
        if self.wake_by.take_if(|due| *due <= block).is_some() {
            self.stream_end.wake();
        }
    }

    pub fn prefetch(&mut self, tape: &mut Tape, sound: &Arc<Sound>, timeline: Timeline, frame: i64) -> Read {
        let Some(slot) = self.follow(tape, sound, timeline, frame) else { return Read::NoStream };
        let (from, to) = (frame.saturating_sub(MAX_REACH as i64), frame.saturating_add(sound.page_frames() as i64));
        if self.has(slot, timeline, from, to, self.is_forced_dry) {
            Read::Ready
        } else if tape.state == State::Playing {
            Read::Waiting
        } else {
            self.go_without(tape)
        }
    }

    pub fn read(
        &mut self,
        tape: &mut Tape,
        sound: &Arc<Sound>,
        timeline: Timeline,
        cursor: Cursor,
        window: &mut Window,
        out: &mut [Block],
    ) -> Read {
        let Some(slot) = self.follow(tape, sound, timeline, cursor.frame) else {
            out.fill(SILENCE);
            tape.state = State::Waiting(0);
            tape.depth = self.fade.blocks;
            return Read::NoStream;
        };
        let moved = cursor.frame.wrapping_sub(std::mem::replace(&mut tape.frame, cursor.frame));
        if tape.state == State::Playing && !(0..=MAX_WINDOW as i64).contains(&moved) {
            tape.state = State::New;
        }

        // A stream counts as dry while it still has enough to fade out with.
        let mut spare = (cursor.step.min(MAX_STEP) * BLOCK as u64 * u64::from(self.fade.blocks)) >> 32;
        if tape.state == State::Starved {
            spare = spare.max(RETURN_PAGES * sound.page_frames());
        }
        let spare = spare.min(PAGES as u64 / 2 * sound.page_frames());
        let (from, count) = cursor.window();
        let to = from.saturating_add(count as i64);
        let is_ready = self.has(slot, timeline, from, to.saturating_add(spare as i64), self.is_forced_dry);
        let can_fade = tape.state != State::New && tape.depth < self.fade.blocks;
        if is_ready || (can_fade && self.has(slot, timeline, from, to, false)) {
            window.pieces(Request { sound, timeline, cursor }, |frame| self.slots[slot].piece(frame), out);
            self.fade.apply(window.kernels, &mut tape.depth, is_ready, out);
        } else {
            out.fill(SILENCE);
            tape.depth = self.fade.blocks;
        }
        if is_ready {
            tape.state = State::Playing;
            Read::Ready
        } else {
            self.go_without(tape)
        }
    }

    pub fn release(&mut self, tape: &mut Tape) {
        if let Some(slot) = self.slot_of(tape) {
            self.close(slot);
        }
        *tape = Tape::default();
    }

    /// The one answer that depends on the disk's timing, and so the one that a journal records.
    fn has(&mut self, slot: usize, timeline: Timeline, from: i64, to: i64, is_forced_dry: bool) -> bool {
        let mut supply = self.slots[slot].supply(timeline, from, to);
        while self.is_offline && supply == Supply::Coming {
            self.wait_for_workers();
            self.slots[slot].replan();
            self.slots[slot].plan(slot, timeline, from, self.block, &mut self.stream_end);
            supply = self.slots[slot].supply(timeline, from, to);
        }
        self.misses.answer(supply == Supply::Here && !is_forced_dry)
    }

    fn go_without(&mut self, tape: &mut Tape) -> Read {
        tape.state = match tape.state {
            State::New => State::Waiting(0),
            State::Waiting(blocks) if blocks < self.patience_blocks => State::Waiting(blocks + 1),
            State::Starved => State::Starved,
            State::Waiting(_) | State::Playing => {
                self.underruns += 1;
                State::Starved
            }
        };
        if tape.state == State::Starved { Read::Starved } else { Read::Waiting }
    }

    /// Finds or opens the tape's slot, and orders what follows `frame`.
    fn follow(&mut self, tape: &mut Tape, sound: &Arc<Sound>, timeline: Timeline, frame: i64) -> Option<usize> {
        let holds_sound = |slot: &usize| self.slots[*slot].sound.as_ref().is_some_and(|held| Arc::ptr_eq(held, sound));
        let index = self.slot_of(tape).filter(holds_sound).or_else(|| self.open(tape, sound))?;
        let slot = &mut self.slots[index];
        slot.used = self.block;
        match slot.plan(index, timeline, frame.saturating_sub(MAX_REACH as i64), self.block, &mut self.stream_end) {
            Some(pages_away) if pages_away < PAGES / 2 => self.stream_end.wake(),
            Some(_) => self.wake_soon(),
            None => {}
        }
        Some(index)
    }

    /// Which slot a stream gets never depends on the workers, so a replay runs out of them exactly as the game did.
    fn open(&mut self, tape: &mut Tape, sound: &Arc<Sound>) -> Option<usize> {
        if tape.slot.is_some() {
            self.release(tape);
        }
        let free = self.slots.iter().position(|slot| slot.sound.is_none());
        let index = free.or_else(|| self.slots.iter().position(|slot| slot.used + IDLE_BLOCKS < self.block))?;
        if free.is_none() {
            self.close(index);
        }
        self.slots[index].sound = Some(sound.clone());
        tape.slot = Some((index as u16, self.slots[index].generation));
        self.open += 1;
        Some(index)
    }

    fn close(&mut self, slot: usize) {
        self.slots[slot].close(slot, &mut self.stream_end);
        self.open -= 1;
        self.wake_soon();
    }

    fn slot_of(&self, tape: &Tape) -> Option<usize> {
        let (index, generation) = tape.slot?;
        (self.slots.get(usize::from(index))?.generation == generation).then_some(index.into())
    }

    fn receive(&mut self) {
        // Bounded, though workers go on replying meanwhile.
        for _ in 0..self.slots.len() * PAGES {
            let Some(reply) = self.stream_end.reply() else { break };
            self.slots[reply.ticket.slot].receive(reply, self.block, &mut self.stream_end);
            self.wake_soon();
        }
    }

    fn wake_soon(&mut self) {
        self.wake_by.get_or_insert(self.block + WAKE_BLOCKS);
    }

    fn wait_for_workers(&mut self) {
        if self.stream_end.has_workers() {
            self.stream_end.wake();
            std::thread::sleep(Duration::from_micros(100));
        } else {
            self.stream_end.worker_shared().serve();
        }
        self.receive();
    }
}
