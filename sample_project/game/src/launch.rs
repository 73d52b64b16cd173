//! The command line, the engine's start, and the modes with no window.

use std::{
    error::Error,
    fs::File,
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
    sync::mpsc::{self, TryRecvError},
    thread,
    time::{Duration, Instant},
};

use audiograph_runtime::{
    Bank, Engine, Options,
    output::{Choice, OutputOptions},
};
use clap::Parser;

use crate::{Game, Tour, load_banks, log_once};

type Outcome = Result<(), Box<dyn Error>>;

const FRAME: Duration = Duration::from_micros(16_667);

/// A small top-down game that shows how to integrate Audiograph
#[derive(Parser)]
struct Args {
    /// The folder that `audiograph build` wrote
    #[arg(long, default_value = "banks", value_name = "FOLDER")]
    banks: PathBuf,
    /// Open no window, and play a scripted tour of the map
    #[arg(long, group = "windowless")]
    scripted: bool,
    /// Open no window and no map: post each event named on standard input, until that closes
    #[arg(long, group = "windowless")]
    console: bool,
    /// End after this long
    #[arg(long, requires = "windowless")]
    seconds: Option<f32>,
    /// Write the samples handed to the output, as raw 32-bit floats
    #[arg(long, value_name = "FILE", requires = "windowless")]
    capture: Option<PathBuf>,
    /// Starve every stream for half a second from this time on, as a stalled disk would
    #[arg(long, value_name = "SECONDS", requires = "windowless")]
    starve_at: Option<f32>,
    /// Write a journal for `audiograph replay`
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Mix in real time, but open no sound card
    #[arg(long)]
    silent: bool,
    /// Make the same random choices on every run
    #[arg(long)]
    seed: Option<u64>,
}

/// Runs the game as the process's arguments say.
pub fn main() -> ExitCode {
    match run(&Args::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(args: &Args) -> Outcome {
    let main = Bank::open(args.banks.join("main.bank"));
    let main = main.map_err(|error| format!("{error}\nBuild it with: audiograph build sample_project -o banks"))?;
    let mut options = Options::default();
    options.seed = args.seed;
    let (mut engine, renderer) = Engine::new(main, options)?;
    let _journal = args.record.as_ref().map(|path| engine.record(path)).transpose()?;
    load_banks(&mut engine, &args.banks);
    let _link = engine.listen().inspect_err(|error| eprintln!("the editor cannot connect: {error}"));
    let device = if args.silent { Choice::Silent } else { Choice::Default };
    let capture_s = if args.capture.is_some() { 10.0 } else { 0.0 };
    engine.start_output(renderer, OutputOptions::default().device(device).capture_s(capture_s))?;

    if args.console {
        console(engine, Pacer::new(args)?)
    } else if args.scripted {
        scripted(Game::new(engine)?, Pacer::new(args)?)
    } else {
        windowed(Game::new(engine)?)
    }
}

#[cfg(feature = "window")]
fn windowed(mut game: Game) -> Outcome {
    crate::window::run(&mut game).map_err(|error| format!("no window: {error}\nTry --scripted.").into())
}

#[cfg(not(feature = "window"))]
fn windowed(_: Game) -> Outcome {
    Err("this build has no window; give --scripted or --console".into())
}

fn scripted(mut game: Game, mut pacer: Pacer) -> Outcome {
    let (mut tour, mut shown) = (Tour::default(), Vec::new());
    while (tour.play(&mut game, FRAME.as_secs_f32()) || pacer.seconds.is_some()) && pacer.wait(game.engine())? {
        let subtitles = game.subtitles();
        subtitles.iter().filter(|line| !shown.contains(*line)).try_for_each(|line| writeln!(io::stdout(), "{line}"))?;
        shown = subtitles;
    }
    Ok(())
}

fn console(mut engine: Engine, mut pacer: Pacer) -> Outcome {
    let (sender, lines) = mpsc::channel();
    thread::spawn(move || io::stdin().lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
    while pacer.wait(&mut engine)? {
        match lines.try_recv() {
            Ok(event) => _ = engine.post(event.trim()).inspect_err(|error| log_once(format!("audio: {error}"))),
            Err(TryRecvError::Disconnected) if pacer.seconds.is_none() => break,
            Err(_) => {}
        }
        engine.commit();
    }
    Ok(())
}

/// Does a window's job of keeping 60 frames a second, and writes the capture.
struct Pacer {
    began: Instant,
    frames: u32,
    seconds: Option<f32>,
    starve_at: Option<f32>,
    /// When the starving really began, which is later if a frame was slow.
    starved_at: Option<f32>,
    capture: Option<File>,
}

impl Pacer {
    fn new(args: &Args) -> Result<Self, String> {
        let create = |path| File::create(path).map_err(|error| format!("cannot write {path:?}: {error}"));
        let capture = args.capture.as_ref().map(create).transpose()?;
        Ok(Self {
            began: Instant::now(),
            frames: 0,
            seconds: args.seconds,
            starve_at: args.starve_at,
            starved_at: None,
            capture,
        })
    }

    /// Waits for the next frame, and says whether there is time for it.
    fn wait(&mut self, engine: &mut Engine) -> Result<bool, Box<dyn Error>> {
        self.frames += 1;
        thread::sleep((FRAME * self.frames).saturating_sub(self.began.elapsed()));
        let heard_s = engine.clock() as f32 / engine.sample_rate() as f32;
        self.starved_at = self.starved_at.or(self.starve_at.filter(|at| heard_s >= *at).and(Some(heard_s)));
        engine.force_starvation(self.starved_at.is_some_and(|at| heard_s < at + 0.5));
        while let Some(status) = engine.output().poll() {
            eprintln!("audio: {status}");
        }
        if let Some(file) = &mut self.capture {
            let mut samples = Vec::new();
            if engine.output().read_capture(&mut samples) > 0 {
                return Err("the capture fell behind".into());
            }
            file.write_all(&samples.into_iter().flat_map(f32::to_le_bytes).collect::<Vec<_>>())?;
        }
        Ok(self.seconds.is_none_or(|seconds| heard_s < seconds))
    }
}
