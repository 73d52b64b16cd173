//! `audiograph play`

// Without the feature the arguments are still parsed, so that the command can say how to get it.
#![cfg_attr(not(feature = "device"), allow(dead_code))]

use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  audiograph play audio sfx/hit
  audiograph play audio sfx/engine --set rpm=3000 --at 4,0,-2 --seconds 5
  audiograph play --list-devices

This command needs a build with `--features device`.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A project, a folder of banks or one bank
    #[arg(value_name = "FROM", value_hint = clap::ValueHint::AnyPath, required_unless_present = "list_devices")]
    origin: Option<PathBuf>,
    /// The event. One that loops plays until Ctrl-C
    #[arg(required_unless_present = "list_devices")]
    event: Option<String>,
    /// Give a parameter a number or a label first
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    set: Vec<(String, String)>,
    /// Play it at this place, in metres. The listener is at the origin, facing -Z
    #[arg(long, value_name = "X,Y,Z", value_parser = position, allow_hyphen_values = true)]
    at: Option<[f32; 3]>,
    /// The key of the dialogue line to speak
    #[arg(long, value_name = "KEY")]
    line: Option<String>,
    /// Stop the event after this long
    #[arg(long)]
    seconds: Option<f32>,
    /// Play on this device, and not the default
    #[arg(long, value_name = "ID")]
    device: Option<String>,
    /// Print each device's id and name
    #[arg(long, exclusive = true)]
    list_devices: bool,
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    text.rsplit_once('=').map(|(name, value)| (name.into(), value.into())).ok_or("write it as in rpm=3000")
}

fn position(text: &str) -> Result<[f32; 3], &'static str> {
    let numbers: Option<Vec<f32>> = text.split(',').map(|number| number.trim().parse().ok()).collect();
    numbers.and_then(|numbers| numbers.try_into().ok()).ok_or("write three numbers, as in 4,0,-2")
}

#[cfg(not(feature = "device"))]
pub fn run(_: Args) -> audiograph_tools::Outcome {
    Err(audiograph_tools::Failure::Usage(
        "this build cannot reach a sound card; build it with `--features device`".into(),
    ))
}

#[cfg(feature = "device")]
pub use with_device::run;

#[cfg(feature = "device")]
mod with_device {
    use std::{
        thread,
        time::{Duration, Instant},
    };

    use audiograph_compiler::{Diagnostic, suggest};
    use audiograph_runtime::{
        Engine, Error, Fate, Instance, Options, Post,
        output::{self, Choice, OutputOptions, Status},
    };

    use super::Args;
    use audiograph_tools::{Failure, Outcome, load, output::note, print};

    /// After the event, reverb and echoes may ring until they have been under this level for `QUIET`.
    const QUIET_DB: f32 = -70.0;
    const QUIET: Duration = Duration::from_millis(500);
    const LONGEST_TAIL: Duration = Duration::from_secs(20);

    pub fn run(args: Args) -> Outcome {
        let (Some(origin), Some(event)) = (&args.origin, &args.event) else {
            output::devices().iter().for_each(|device| print(format!("{}\t{}", device.id, device.name)));
            return Ok(());
        };
        if let Some(id) = args.device.as_ref().filter(|id| output::devices().iter().all(|device| device.id != **id)) {
            return Err(format!("there is no device {id:?}; `audiograph play --list-devices` names them").into());
        }
        let (mut engine, renderer) = load(origin, Options::default())?;
        let instance = post(&mut engine, event, &args).map_err(|error| diagnose(&error, event, &engine))?;
        let device = args.device.map_or(Choice::Default, Choice::Id);
        let options = OutputOptions::default().device(device);
        engine.start_output(renderer, options).map_err(|error| error.to_string())?;

        let (mut stop_at_s, mut told) = (args.seconds, Fate::Pending);
        loop {
            frame(&mut engine)?;
            if stop_at_s.take_if(|at| engine.clock() as f32 >= *at * engine.sample_rate() as f32).is_some() {
                // It may have ended by itself just now.
                let _ = engine.stop(instance);
            }
            let Ok(mut explanation) = engine.explain(instance) else { break };
            explanation.report = None;
            match explanation.fate {
                Fate::Finished | Fate::Stopped => break,
                Fate::Refused(_) | Fate::Stolen(_) => return Err(explanation.to_string().into()),
                Fate::Silent(_) if explanation.fate != told => note(explanation.to_string()),
                _ => {}
            }
            told = explanation.fate;
        }
        ring_out(&mut engine)
    }

    fn post(engine: &mut Engine, event: &str, args: &Args) -> Result<Instance, Error> {
        for (name, value) in &args.set {
            // A label may look like a number.
            match (engine.select(name.as_str(), value.as_str()), value.parse()) {
                (Err(Error::WrongParameter { .. }), Ok(number)) => engine.set(name.as_str(), number)?,
                (outcome, _) => outcome?,
            }
        }
        let post = args.at.into_iter().fold(Post::new(event), Post::at);
        let instance = engine.post(args.line.as_deref().into_iter().fold(post, Post::line))?;
        engine.commit();
        Ok(instance)
    }

    fn diagnose(error: &Error, event: &str, engine: &Engine) -> Diagnostic {
        let events = engine.remote().content().assets.events;
        let hint = suggest::hint(event, events.keys().map(|name| name.as_str()));
        Diagnostic::error(error.to_string()).hint(hint.filter(|_| matches!(error, Error::UnknownEvent(_))))
    }

    /// Waits for a game's frame, and fails if nothing can be heard.
    fn frame(engine: &mut Engine) -> Result<(), Failure> {
        engine.commit();
        thread::sleep(Duration::from_millis(16));
        match engine.output().poll() {
            Some(status @ Status::NoDevice(_)) => return Err(status.to_string().into()),
            Some(status) => note(status.to_string()),
            None => {}
        }
        Ok(())
    }

    fn ring_out(engine: &mut Engine) -> Outcome {
        let (ended, mut heard) = (Instant::now(), Instant::now());
        while heard.elapsed() < QUIET && ended.elapsed() < LONGEST_TAIL {
            frame(engine)?;
            if engine.bus_level("master").is_ok_and(|level| level.peak_db > QUIET_DB) {
                heard = Instant::now();
            }
        }
        Ok(())
    }
}
