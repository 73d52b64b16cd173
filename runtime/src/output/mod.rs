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
mod priority;
mod rate;
mod stage;
mod status;
mod supervisor;
#[cfg(test)]
mod tests;

use std::{
    io,
    sync::{Arc, Mutex, PoisonError, Weak, atomic::Ordering::Relaxed, mpsc},
    thread,
    time::{Duration, Instant},
};

pub use discovery::devices;
pub use status::{Choice, Device, Format, OutputOptions, Status};

#[cfg(doc)]
use crate::Engine;
use crate::boundary::Shared;
use backend::Backend;
use stage::{Mix, Stage, Turn};
use status::Board;
use supervisor::{Request, Supervisor};

/// How long a game that is quitting waits for the last fade. A broken driver may never finish it.
const QUIT_WAIT: Duration = Duration::from_secs(1);

/// An engine's connection to the sound card. No method blocks, and all are harmless if the host pulls samples itself.
#[derive(Default)]
pub struct Output(Option<Running>);

struct Running {
    stage: Arc<Stage>,
    board: Arc<Board>,
    requests: mpsc::Sender<Request>,
    capture: Mutex<rtrb::Consumer<f32>>,
}

impl Output {
    fn start(
        mix: Box<dyn Mix>,
        shared: Arc<Shared>,
        options: OutputOptions,
        backend: impl Backend + 'static,
    ) -> io::Result<Self> {
        let (stage, capture) = Stage::new(mix, shared, options.capture_s);
        let (stage, board) = (Arc::new(stage), Arc::new(Board::default()));
        let (requests, inbox) = mpsc::channel();
        let clock = clock::spawn(Arc::downgrade(&stage))?;
        let (staged, shown) = (stage.clone(), board.clone());
        thread::Builder::new()
            .name("audiograph-devices".into())
            .spawn(move || Supervisor::new(backend, staged, shown, clock, options).run(&inbox))?;
        Ok(Self(Some(Running { stage, board, requests, capture: Mutex::new(capture) })))
    }

    /// Where the sound is going now.
    pub fn status(&self) -> Status {
        self.0.as_ref().map_or(Status::Closed, |running| running.board.current())
    }

    /// The next change of [`status`](Self::status) that the game has not seen.
    pub fn poll(&self) -> Option<Status> {
        self.0.as_ref()?.board.next_change()
    }

    /// Moves the sound to another device, with a fade.
    pub fn choose(&self, choice: Choice) {
        self.request(Request::Choose(choice));
    }

    /// Fades out, stops the audio clock and lets go of the device, as when the game is sent to the background.
    pub fn suspend(&self) {
        self.request(Request::Suspend(true));
    }

    /// Carries on from where [`suspend`](Self::suspend) stopped.
    pub fn resume(&self) {
        self.request(Request::Suspend(false));
    }

    /// The time from a frame being mixed to its being heard, as the driver reports it, with the limiter's look-ahead.
    pub fn latency(&self) -> Duration {
        self.0.as_ref().map_or(Duration::ZERO, |running| running.stage.latency())
    }

    /// When a frame of the audio clock is heard. Use it to show a beat or a subtitle in step with the sound.
    pub fn heard_at(&self, frame: u64) -> Option<Instant> {
        self.0.as_ref()?.stage.heard_at(frame)
    }

    /// Appends the interleaved samples mixed since the last call, if [`OutputOptions::capture_s`] asked for them.
    ///
    /// They have the project's rate and the layout that the output started with. Returns how many frames were lost
    /// because the calls were too far apart.
    pub fn read_capture(&self, samples: &mut Vec<f32>) -> u64 {
        let Some(running) = &self.0 else { return 0 };
        let mut capture = running.capture.lock().unwrap_or_else(PoisonError::into_inner);
        let ready = capture.slots();
        samples.extend(capture.read_chunk(ready).into_iter().flatten());
        running.stage.uncaptured_frames.swap(0, Relaxed)
    }

    pub(crate) fn waker(&self) -> Waker {
        Waker(self.0.as_ref().map_or_else(Weak::new, |running| Arc::downgrade(&running.stage)))
    }

    fn request(&self, request: Request) {
        if let Some(running) = &self.0 {
            // The supervisor lives until this output is dropped.
            let _ = running.requests.send(request);
        }
    }
}

/// Lets a call that needs the renderer's answer have one while time stands still.
pub(crate) struct Waker(Weak<Stage>);

impl Waker {
    pub fn wake(&self) {
        if let Some(mut performer) = self.0.upgrade().as_deref().and_then(|stage| stage.enter(Turn::NOBODY)) {
            performer.mix.receive();
        }
    }
}

impl Drop for Output {
    fn drop(&mut self) {
        let (done, wait) = mpsc::channel();
        self.request(Request::Quit(done));
        let _ = wait.recv_timeout(QUIT_WAIT);
    }
}
