//! The renderer, and the rule for who may run it.

use std::{
    sync::{
        Arc, Mutex, MutexGuard,
        atomic::{AtomicI64, AtomicU64, AtomicUsize, Ordering::*},
    },
    time::{Duration, Instant},
};

use audiograph_dsp::{BLOCK, Block, SILENCE};
use audiograph_schema::Speakers;

use super::channels::{ChannelMap, wav_order};
use crate::{boundary::Shared, render::ceiling::Limiting};

const MAX_CAPTURE_S: f32 = 60.0;
/// The share of a core is averaged over about this long.
const CPU_WINDOW_NS: f32 = 250e6;
const NANOS: i128 = 1_000_000_000;

/// The parts of the renderer that the output uses.
pub(super) trait Mix: Send {
    fn sample_rate(&self) -> u32;
    fn channels(&self) -> usize;
    fn latency_frames(&self) -> usize;
    fn limiting(&self) -> Limiting;
    /// The next block to be rendered.
    fn block(&self) -> u64;
    fn render_block(&mut self) -> &[Block];
    /// Takes in what has been committed, and renders nothing.
    fn receive(&mut self) {}
}

/// Whose turn it is to render.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Turn(pub u64);

impl Turn {
    /// Nobody's: time stands still.
    pub const NOBODY: Self = Self(0);
    /// Nobody's yet: time waits for a device to open, but not for ever.
    pub const OPENING: Self = Self(1);
    /// The clock thread's. Each stream has a higher number of its own.
    pub const CLOCK: Self = Self(2);
}

/// What the device's callback, the clock and the supervisor share.
pub(super) struct RendererSlot {
    /// Only ever tried, never waited for: it hands the renderer from one thread to the next.
    performer: Mutex<Performer>,
    turn: AtomicU64,
    epoch: Instant,
    /// When the next block is due, and when frame 0 was heard, in nanoseconds from the epoch.
    due: AtomicI64,
    origin: AtomicI64,
    device_delay_ns: AtomicU64,
    limiter_frames: u64,
    pub sample_rate: u32,
    /// How many channels the last block had.
    pub channels: AtomicUsize,
    pub uncaptured_frames: AtomicU64,
    /// The engine's counters.
    pub shared: Arc<Shared>,
}

pub(super) struct Performer {
    pub mix: Box<dyn Mix>,
    capture: rtrb::Producer<f32>,
    capture_map: ChannelMap,
}

impl RendererSlot {
    pub fn new(mix: Box<dyn Mix>, shared: Arc<Shared>, capture_s: f32) -> (Self, rtrb::Consumer<f32>) {
        let (sample_rate, channels) = (mix.sample_rate(), mix.channels());
        let blocks = (capture_s.clamp(0.0, MAX_CAPTURE_S) * sample_rate as f32 / BLOCK as f32).ceil() as usize;
        let (capture, captured) = rtrb::RingBuffer::new(blocks * BLOCK * channels);
        let slot = Self {
            turn: AtomicU64::new(Turn::OPENING.0),
            epoch: Instant::now(),
            due: AtomicI64::new(0),
            origin: AtomicI64::new(0),
            device_delay_ns: AtomicU64::new(0),
            limiter_frames: mix.latency_frames() as u64,
            sample_rate,
            channels: AtomicUsize::new(channels),
            shared,
            uncaptured_frames: AtomicU64::new(0),
            performer: Mutex::new(Performer {
                mix,
                capture,
                capture_map: ChannelMap::new(wav_order(channels), sample_rate),
            }),
        };
        // On some systems a mutex allocates when it is first used.
        drop(slot.performer.lock());
        (slot, captured)
    }

    pub fn turn(&self) -> Turn {
        Turn(self.turn.load(Acquire))
    }

    pub fn give_turn(&self, turn: Turn) {
        if self.turn() == Turn::NOBODY {
            self.due.store(self.now(), Relaxed);
        }
        self.turn.store(turn.0, Release);
        self.shared.no_device.store(turn == Turn::CLOCK, Relaxed);
    }

    /// Gives the clock its turn, unless a device has opened meanwhile.
    pub fn stop_waiting(&self) {
        if self.turn.compare_exchange(Turn::OPENING.0, Turn::CLOCK.0, AcqRel, Relaxed).is_ok() {
            self.shared.no_device.store(true, Relaxed);
        }
    }

    /// The renderer, if it is the turn of `who` and the last holder has let go.
    pub fn enter(&self, who: Turn) -> Option<MutexGuard<'_, Performer>> {
        (self.turn() == who).then(|| self.performer.try_lock().ok())?
    }

    /// Renders a block, and copies it to the capture.
    pub fn render<'a>(&self, performer: &'a mut Performer) -> &'a [Block] {
        let Performer { mix, capture, capture_map } = performer;
        let (began, limiting) = (self.now(), mix.limiting());
        let block = mix.render_block();
        self.count_cpu(self.now() - began);
        self.channels.store(block.len(), Relaxed);
        if capture.buffer().capacity() > 0 {
            let mut room = [SILENCE; Speakers::MAX_CHANNELS];
            let mapped = &mut room[..capture_map.channels()];
            capture_map.apply(block, limiting, mapped);
            match capture.write_chunk_uninit(BLOCK * mapped.len()) {
                Ok(chunk) => _ = chunk.fill_from_iter((0..BLOCK).flat_map(|at| mapped.iter().map(move |one| one[at]))),
                Err(_) => _ = self.uncaptured_frames.fetch_add(BLOCK as u64, Relaxed),
            }
        }
        block
    }

    fn count_cpu(&self, spent_ns: i64) {
        let cpu = f32::from_bits(self.shared.cpu.load(Relaxed));
        let change = (spent_ns as f32 - cpu * self.nanos(BLOCK as u64) as f32) / CPU_WINDOW_NS;
        self.shared.cpu.store((cpu + change).to_bits(), Relaxed);
    }

    /// Records that `frame` is due to be rendered at `due`, and is heard `delay` later.
    pub fn pace(&self, frame: u64, due: i64, delay: Duration) {
        self.due.store(due, Relaxed);
        self.device_delay_ns.store(delay.as_nanos() as u64, Relaxed);
        self.origin.store(due + delay.as_nanos() as i64 - self.nanos(frame), Relaxed);
    }

    pub fn due(&self) -> i64 {
        self.due.load(Relaxed)
    }

    pub fn now(&self) -> i64 {
        self.epoch.elapsed().as_nanos() as i64
    }

    /// How long `frames` last.
    pub fn nanos(&self, frames: u64) -> i64 {
        (i128::from(frames) * NANOS / i128::from(self.sample_rate)).try_into().unwrap_or(i64::MAX)
    }

    pub fn latency(&self) -> Duration {
        Duration::from_nanos(self.device_delay_ns.load(Relaxed) + self.nanos(self.limiter_frames) as u64)
    }

    pub fn heard_at(&self, frame: u64) -> Option<Instant> {
        let nanos = self.origin.load(Relaxed).checked_add(self.nanos(frame.checked_add(self.limiter_frames)?))?;
        let span = Duration::from_nanos(nanos.unsigned_abs());
        if nanos < 0 { self.epoch.checked_sub(span) } else { self.epoch.checked_add(span) }
    }
}
