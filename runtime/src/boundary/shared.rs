use std::sync::{
    Mutex, MutexGuard, TryLockError,
    atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering::*},
};

use audiograph_schema::{command::Instance, telemetry::Counters};

use super::{Report, Tally};
use crate::macros::report;

/// What either side can read at any time, without waiting.
#[derive(Default)]
pub(crate) struct Shared {
    /// The first frame of the next block.
    pub clock: AtomicU64,
    statuses: Box<[Status]>,
    report: Mutex<Report>,
    /// How many observers there are. With none, the report is short and seldom written.
    pub observers: AtomicU32,
    /// Whether the game has asked what a bus costs.
    pub is_cpu_wanted: AtomicBool,
    pub instances: AtomicU32,
    pub voices: AtomicU32,
    pub virtual_voices: AtomicU32,
    pub streams: AtomicU32,
    pub underruns: AtomicU64,
    pub media_bytes: AtomicU64,
    pub effect_bytes: Tally,
    pub journal_bytes: Tally,
    pub muted_effects: AtomicU32,
    dropped: AtomicU64,
    /// Kept by the device output, as are the two below.
    pub late_callbacks: AtomicU64,
    /// The bits of an `f32`.
    pub cpu: AtomicU32,
    pub no_device: AtomicBool,
    /// Whether a host that pulls samples is to get silence, and time to stand still.
    pub is_suspended: AtomicBool,
}

#[derive(Default)]
struct Status {
    /// That of the handle which holds the slot, or zero.
    generation: AtomicU32,
    /// Odd while the three below are being written.
    version: AtomicU32,
    /// Its position in frames on the frame `since` of the audio clock, and the speed that it has had from then on.
    /// The first and the last are the bits of floats.
    position: AtomicU64,
    since: AtomicU64,
    speed: AtomicU32,
}

impl Shared {
    pub fn new(slots: u32) -> Self {
        Self { statuses: (0..slots).map(|_| Status::default()).collect(), ..Self::default() }
    }

    /// Whether anybody reads what buses and effects cost.
    pub fn is_timed(&self) -> bool {
        self.observers.load(Relaxed) > 0 || self.is_cpu_wanted.load(Relaxed)
    }

    pub fn slots(&self) -> usize {
        self.statuses.len()
    }

    #[inline]
    fn status(&self, handle: Instance) -> Option<&Status> {
        let status = self.statuses.get(handle.slot as usize)?;
        (handle.generation != 0 && status.generation.load(Acquire) == handle.generation).then_some(status)
    }

    #[inline]
    pub fn open(&self, handle: Instance) {
        if let Some(status) = self.statuses.get(handle.slot as usize) {
            status.position.store(0, Relaxed);
            status.speed.store(0, Relaxed);
            status.generation.store(handle.generation, Release);
        }
    }

    /// False if the handle was not open.
    pub fn close(&self, handle: Instance) -> bool {
        self.status(handle).inspect(|status| status.generation.store(0, Release)).is_some()
    }

    pub fn close_all(&self) {
        self.statuses.iter().for_each(|status| status.generation.store(0, Release));
    }

    pub fn is_open(&self, handle: Instance) -> bool {
        self.status(handle).is_some()
    }

    /// In frames. `None` for a stale handle.
    pub fn position(&self, handle: Instance) -> Option<f64> {
        loop {
            let status = self.status(handle)?;
            let version = status.version.load(Acquire);
            let elapsed = self.clock.load(Acquire).saturating_sub(status.since.load(Acquire));
            let (position, speed) = (status.position.load(Acquire), status.speed.load(Acquire));
            if version % 2 == 0 && status.version.load(Acquire) == version {
                return Some(f64::from_bits(position) + elapsed as f64 * f64::from(f32::from_bits(speed)));
            }
            std::thread::yield_now();
        }
    }

    /// The game works out the position from these, so they are written only when the speed changes.
    pub fn set_position(&self, handle: Instance, frames: f64, since: u64, speed: f32) {
        if let Some(status) = self.status(handle) {
            let version = status.version.load(Relaxed);
            status.version.store(version.wrapping_add(1), Release);
            status.position.store(frames.to_bits(), Release);
            status.since.store(since, Release);
            status.speed.store(speed.to_bits(), Release);
            status.version.store(version.wrapping_add(2), Release);
        }
    }

    /// The report, unless the other side has it. Nobody ever blocks on it, so letting go wakes no thread.
    pub fn try_report(&self) -> Option<MutexGuard<'_, Report>> {
        match self.report.try_lock() {
            Ok(report) => Some(report),
            Err(TryLockError::Poisoned(poisoned)) => Some(poisoned.into_inner()),
            Err(TryLockError::WouldBlock) => None,
        }
    }

    /// For the game's side. The audio thread holds the report for microseconds.
    pub fn report(&self) -> MutexGuard<'_, Report> {
        loop {
            match self.try_report() {
                Some(report) => return report,
                None => std::thread::yield_now(),
            }
        }
    }

    pub fn count_dropped(&self, notifications: u64) {
        self.dropped.fetch_add(notifications, Relaxed);
    }

    pub fn counters(&self) -> Counters {
        report!(Counters {
            instances: self.instances.load(Relaxed),
            voices: self.voices.load(Relaxed),
            virtual_voices: self.virtual_voices.load(Relaxed),
            streams: self.streams.load(Relaxed),
            underruns: self.underruns.load(Relaxed),
            late_callbacks: self.late_callbacks.load(Relaxed),
            cpu: f32::from_bits(self.cpu.load(Relaxed)),
            media_bytes: self.media_bytes.load(Relaxed),
            muted_effects: self.muted_effects.load(Relaxed),
            dropped_notifications: self.dropped.load(Relaxed),
        })
    }
}
