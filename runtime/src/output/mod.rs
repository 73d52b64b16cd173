//! Plays the mix on a sound card, and keeps time when there is none.
//!
//! [`Engine::start`] is all that most games need. An options menu, or a game that loses focus, uses [`Output`]:
//!
//! ```no_run
//! use audiograph_runtime::{Bank, Engine, output::{self, Choice}};
//!
//! let engine = Engine::start(Bank::open("banks/main.bank")?)?;
//! if let Some(headset) = output::devices().into_iter().find(|device| device.name.contains("Headset")) {
//!     engine.output().choose(Choice::Id(headset.id));
//! }
//! // Once a frame:
//! while let Some(status) = engine.output().poll() {
//!     println!("audio: {status}");
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Three threads share the work. The device's callback renders. A supervisor opens, watches and closes devices, any of
//! which can block for seconds. A clock renders in the callback's place while no device does.

mod backend;
mod channels;
mod clock;
mod discovery;
mod engine;
mod feed;
mod host;
mod slot;
mod status;
mod supervisor;
mod system;
#[cfg(test)]
mod tests;

use std::{
    io,
    sync::{Arc, Mutex, PoisonError, Weak, atomic::Ordering::Relaxed, mpsc},
    time::{Duration, Instant},
};

pub use discovery::devices;
pub use status::{Choice, Device, Format, OutputOptions, Status};

#[cfg(doc)]
use crate::Engine;
use crate::{boundary::Shared, threads::Threads};
use backend::Backend;
use slot::{Mix, RendererSlot, Turn};
use status::Board;
use supervisor::{Request, Supervisor};

/// How long a game that is quitting waits for the last fade. A broken driver may never finish it.
const QUIT_WAIT: Duration = Duration::from_secs(1);

/// An engine's connection to the sound card. No method blocks, and all are harmless if the host pulls samples itself.
#[derive(Default)]
pub struct Output {
    running: Option<Running>,
    shared: Arc<Shared>,
}

struct Running {
    slot: Arc<RendererSlot>,
    board: Arc<Board>,
    requests: mpsc::Sender<Request>,
    capture: Mutex<rtrb::Consumer<f32>>,
    supervisor: Threads,
    clock: Threads,
}

impl Output {
    pub(crate) fn closed(shared: Arc<Shared>) -> Self {
        Self { running: None, shared }
    }

    fn start(
        mix: Box<dyn Mix>,
        shared: Arc<Shared>,
        options: OutputOptions,
        backend: impl Backend + 'static,
    ) -> io::Result<Self> {
        let (slot, capture) = RendererSlot::new(mix, shared.clone(), options.capture_s);
        let (slot, board) = (Arc::new(slot), Arc::new(Board::default()));
        let (requests, inbox) = mpsc::channel();
        let (mut clock, mut supervisor) = (Threads::default(), Threads::default());
        let (weak, staged, shown) = (Arc::downgrade(&slot), slot.clone(), board.clone());
        let ticker = clock.spawn("audiograph-clock", move || clock::run(&weak))?.clone();
        supervisor.spawn("audiograph-devices", move || {
            Supervisor::new(backend, staged, shown, ticker, options).run(&inbox)
        })?;
        let running = Running { slot, board, requests, capture: Mutex::new(capture), supervisor, clock };
        let output = Self { running: Some(running), shared };
        if output.shared.is_suspended.load(Relaxed) {
            output.suspend();
        }
        Ok(output)
    }

    /// Where the sound is going now.
    pub fn status(&self) -> Status {
        self.running.as_ref().map_or(Status::Closed, |running| running.board.current())
    }

    /// The next change of [`status`](Self::status) that the game has not seen.
    pub fn poll(&self) -> Option<Status> {
        self.running.as_ref()?.board.next_change()
    }

    /// Moves the sound to another device, with a fade.
    pub fn choose(&self, choice: Choice) {
        self.request(Request::Choose(choice));
    }

    /// Fades out, stops the audio clock and lets go of the device, as when the game is sent to the background.
    pub fn suspend(&self) {
        self.set_suspended(true);
    }

    /// Carries on from where [`suspend`](Self::suspend) stopped.
    pub fn resume(&self) {
        self.set_suspended(false);
    }

    pub(crate) fn set_suspended(&self, is_suspended: bool) {
        self.shared.is_suspended.store(is_suspended, Relaxed);
        self.request(Request::Suspend(is_suspended));
    }

    /// The time from a frame being mixed to its being heard, as the driver reports it, with the limiter's look-ahead.
    pub fn latency(&self) -> Duration {
        self.running.as_ref().map_or(Duration::ZERO, |running| running.slot.latency())
    }

    /// When a frame of the audio clock is heard. Use it to show a beat or a subtitle in step with the sound.
    pub fn heard_at(&self, frame: u64) -> Option<Instant> {
        self.running.as_ref()?.slot.heard_at(frame)
    }

    /// Appends the interleaved samples mixed since the last call, if [`OutputOptions::capture_s`] asked for them.
    ///
    /// They have the project's rate and the layout that the output started with. Returns how many frames were lost
    /// because the calls were too far apart.
    pub fn read_capture(&self, samples: &mut Vec<f32>) -> u64 {
        let Some(running) = &self.running else { return 0 };
        let mut capture = running.capture.lock().unwrap_or_else(PoisonError::into_inner);
        let ready = capture.slots();
        samples.extend(capture.read_chunk(ready).into_iter().flatten());
        running.slot.uncaptured_frames.swap(0, Relaxed)
    }

    pub(crate) fn waker(&self) -> Waker {
        Waker(self.running.as_ref().map_or_else(Weak::new, |running| Arc::downgrade(&running.slot)))
    }

    fn request(&self, request: Request) {
        if let Some(running) = &self.running {
            // The supervisor lives until this output is dropped.
            let _ = running.requests.send(request);
        }
    }
}

/// Lets a call that needs the renderer's answer have one while time stands still.
pub(crate) struct Waker(Weak<RendererSlot>);

impl Waker {
    pub fn wake(&self) {
        if let Some(mut performer) = self.0.upgrade().as_deref().and_then(|slot| slot.enter(Turn::NOBODY)) {
            performer.mix.receive();
        }
    }
}

impl Drop for Output {
    fn drop(&mut self) {
        let Some(Running { slot, requests, mut supervisor, mut clock, .. }) = self.running.take() else { return };
        drop(requests);
        supervisor.join(QUIT_WAIT);
        let is_stuck = Arc::into_inner(slot).is_none();
        clock.unpark();
        // The clock ends with the slot, which a supervisor that is stuck in a driver still holds.
        clock.join(if is_stuck { Duration::from_millis(50) } else { QUIT_WAIT });
    }
}
