//! Opens, watches and closes devices, on a thread that is free to block.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{
        Arc,
        atomic::Ordering::Relaxed,
        mpsc::{self, RecvTimeoutError},
    },
    thread::{self, Thread},
    time::{Duration, Instant},
};

use super::{
    Choice, Device, Format, OutputOptions, Status,
    backend::{Backend, Health, Preferred, Stream},
    feed::DeviceWriter,
    slot::{RendererSlot, Turn},
    status::Board,
};
use crate::threads::Threads;

const TICK: Duration = Duration::from_millis(20);
/// How often it looks for a missing device, or a new default.
const LOOK_EVERY: Duration = Duration::from_millis(500);
/// A stream with no callbacks is lost after this long if it reports errors meanwhile.
const FAILING: Duration = Duration::from_millis(250);
/// The same with no errors. It is long because a sleeping sound server or wireless headset takes seconds to wake.
const STALLED: Duration = Duration::from_millis(2500);
/// The longest wait for a fade, or for a driver to let go.
const CLOSE_WAIT: Duration = Duration::from_millis(250);
/// Some drivers take any size, and the callbacks of a huge buffer would be so rare as to look like a stall.
const BUFFER_FRAMES: (u32, u32) = (32, 8192);

pub(super) enum Request {
    Choose(Choice),
    Suspend(bool),
}

pub(super) struct Supervisor<B> {
    backend: B,
    slot: Arc<RendererSlot>,
    board: Arc<Board>,
    clock: Thread,
    options: OutputOptions,
    suspended: bool,
    next_look: Instant,
    last_turn: Turn,
    playing: Option<Playing>,
}

struct Playing {
    device: Device,
    stream: Stream,
    health: Arc<Health>,
    turn: Turn,
    /// How many channels the mix had when the stream was opened.
    mix_channels: usize,
    /// The counts when callbacks were last seen to advance, and the time.
    callbacks: u64,
    errors: u64,
    alive_at: Instant,
}

impl<B: Backend> Supervisor<B> {
    pub fn new(backend: B, slot: Arc<RendererSlot>, board: Arc<Board>, clock: Thread, options: OutputOptions) -> Self {
        let (next_look, last_turn) = (Instant::now(), Turn::CLOCK);
        Self { backend, slot, board, clock, options, suspended: false, next_look, last_turn, playing: None }
    }

    /// Runs until nobody can send requests any more.
    pub fn run(mut self, requests: &mpsc::Receiver<Request>) {
        loop {
            self.watch();
            if !self.suspended && Instant::now() >= self.next_look {
                self.look();
                self.next_look = Instant::now() + LOOK_EVERY;
            }
            let request =
                if self.suspended { requests.recv().map_err(Into::into) } else { requests.recv_timeout(TICK) };
            match request {
                Ok(Request::Choose(choice)) => self.options.device = choice,
                Ok(Request::Suspend(suspend)) => self.suspend(suspend),
                Err(RecvTimeoutError::Disconnected) => break,
                Err(RecvTimeoutError::Timeout) => continue,
            }
            self.next_look = Instant::now();
        }
        self.close(|| Turn::NOBODY);
        let clock = self.clock.clone();
        drop(self);
        clock.unpark();
    }

    fn suspend(&mut self, suspend: bool) {
        if suspend {
            self.close(|| Turn::NOBODY);
            self.board.post(Status::Suspended);
        } else if self.suspended {
            self.slot.give_turn(Turn::OPENING);
            self.board.post(Status::Opening);
        }
        self.suspended = suspend;
    }

    /// Announces a stream once it takes sound, and gives up on one that has stopped taking it.
    fn watch(&mut self) {
        let Some(playing) = &mut self.playing else { return };
        if let Some(fault) = playing.fault() {
            let reason = format!("{} {fault}", playing.device.name);
            playing.health.gone.store(true, Relaxed);
            self.go_without(reason);
        } else if playing.callbacks > 0 {
            self.slot.give_turn(playing.turn);
            self.board.post(Status::Playing(playing.device.clone(), playing.stream.format));
        }
    }

    /// Moves to the best device that opens, unless it is already playing there.
    fn look(&mut self) {
        let outcome = match self.options.device.clone() {
            Choice::Silent => return self.go_without("none was asked for".into()),
            Choice::Default => self.move_to(None),
            Choice::Id(id) if self.is_settled_on(&id) => Ok(()),
            Choice::Id(id) => self.move_to(Some(&id)).or_else(|_| self.move_to(None)),
        };
        // Only the first reason is announced, or each failed retry would be news.
        if let Err(reason) = outcome
            && self.playing.is_none()
            && !matches!(self.board.current(), Status::NoDevice(_))
        {
            self.go_without(reason);
        }
    }

    fn is_settled_on(&self, id: &str) -> bool {
        let channels = self.slot.channels.load(Relaxed);
        self.playing.as_ref().is_some_and(|playing| playing.device.id == id && playing.mix_channels == channels)
    }

    fn move_to(&mut self, id: Option<&str>) -> Result<(), String> {
        let device = contained(|| self.backend.find(id))?;
        if self.is_settled_on(&device.id) {
            return Ok(());
        }
        if self.playing.as_ref().is_some_and(|playing| playing.device.id == device.id) {
            // The layout changed, and a device may not open twice.
            self.close(|| Turn::CLOCK);
        }
        // The old stream plays on until the new one is known to open.
        let playing = self.open(device)?;
        // Once time is running, a stream gets its turn only when it is seen to work.
        let is_awaited = self.slot.turn() == Turn::OPENING;
        self.close(
            || if is_awaited || playing.health.callbacks.load(Relaxed) > 0 { playing.turn } else { Turn::CLOCK },
        );
        self.playing = Some(playing);
        Ok(())
    }

    fn open(&mut self, device: Device) -> Result<Playing, String> {
        self.last_turn.0 += 1;
        let (turn, health) = (self.last_turn, Arc::<Health>::default());
        let mix_channels = self.slot.channels.load(Relaxed);
        let format = Format { sample_rate: self.slot.sample_rate, channels: mix_channels };
        let preferred =
            Preferred { format, buffer_frames: self.options.buffer_frames.clamp(BUFFER_FRAMES.0, BUFFER_FRAMES.1) };
        let feed = |format, wiring: &_| DeviceWriter::new(self.slot.clone(), health.clone(), turn, format, wiring);
        let stream = contained(|| self.backend.open(preferred, health.clone(), &feed))?;
        Ok(Playing { device, stream, health, turn, mix_channels, callbacks: 0, errors: 0, alive_at: Instant::now() })
    }

    fn go_without(&mut self, reason: String) {
        self.close(|| Turn::CLOCK);
        self.board.post(Status::NoDevice(reason));
    }

    /// Fades out the stream, if there is one, hands the renderer to `next`, and closes the stream.
    fn close(&mut self, next: impl FnOnce() -> Turn) {
        let playing = self.playing.take();
        if let Some(Playing { health, .. }) = &playing {
            health.closing.store(true, Relaxed);
            let deadline = Instant::now() + CLOSE_WAIT;
            while !health.faded.load(Relaxed) && !health.gone.load(Relaxed) && Instant::now() < deadline {
                thread::sleep(Duration::from_millis(1));
            }
        }
        // The end of the fade is still in the device's buffer.
        let drain = self.slot.latency().saturating_mul(2).min(CLOSE_WAIT);
        self.slot.give_turn(next());
        self.clock.unpark();
        if let Some(playing) = playing {
            release(playing.stream.handle, drain);
        }
    }
}

impl Playing {
    fn fault(&mut self) -> Option<&'static str> {
        let (callbacks, errors) = (self.health.callbacks.load(Relaxed), self.health.errors.load(Relaxed));
        if callbacks != self.callbacks {
            self.callbacks = callbacks;
            self.errors = errors;
            self.alive_at = Instant::now();
        }
        let patience = if errors == self.errors { STALLED } else { FAILING };
        if self.health.gone.load(Relaxed) {
            Some("was disconnected")
        } else {
            (self.alive_at.elapsed() > patience).then_some("stopped taking sound")
        }
    }
}

/// cpal panics at some faults of a driver, as when a device goes while its name is being read.
fn contained<T>(call: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(|_| Err("the system's audio driver failed".into()))
}

/// Drops a stream after `drain`, on a thread of its own, since some drivers never return once their device has gone.
fn release(handle: Box<dyn Send>, drain: Duration) {
    let mut closer = Threads::default();
    _ = closer.spawn("audiograph-close", move || {
        thread::sleep(drain);
        drop(handle);
    });
    closer.join(drain + CLOSE_WAIT);
}
