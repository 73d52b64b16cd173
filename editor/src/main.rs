//! The `audiograph-editor` command.

#![cfg_attr(not(test), windows_subsystem = "windows")]

mod system;

use std::path::PathBuf;
use std::process::ExitCode;

use audiograph_editor::{Editor, Options, Playback};
use audiograph_tools::link::Search;
use clap::Parser;
use eframe::egui::ViewportBuilder;

/// Authors an Audiograph project, and tunes the running game.
#[derive(Parser)]
#[command(name = "audiograph-editor", version)]
struct Args {
    /// The project's folder.
    #[arg(value_name = "DIR")]
    project: Option<PathBuf>,
    /// Attaches to the game at this address, instead of one on this machine.
    #[arg(long, value_name = "HOST:PORT")]
    address: Option<String>,
    /// What the game at that address asks for.
    #[arg(long, requires = "address")]
    token: Option<String>,
    /// Opens a journal in the profiler.
    #[arg(long, value_name = "FILE", requires = "project")]
    journal: Option<PathBuf>,
    /// Opens no sound card.
    #[arg(long)]
    silent: bool,
}

fn main() -> ExitCode {
    let args = match Args::try_parse() {
        Ok(args) => args,
        Err(answer) if answer.use_stderr() => {
            system::complain(&answer.to_string());
            return ExitCode::from(2);
        }
        Err(answer) => {
            system::inform(&answer.to_string());
            return ExitCode::SUCCESS;
        }
    };
    // A graphics driver's fault can be a panic.
    let outcome = std::panic::catch_unwind(|| run(args)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(format!("the editor has stopped: {}", text.unwrap_or("it met a fault of its own")))
    });
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(why) => {
            system::complain(&format!("error: {why}\n"));
            ExitCode::FAILURE
        }
    }
}

fn run(Args { project, address, token, journal, silent }: Args) -> Result<(), String> {
    if let Some(missing) = project.iter().find(|project| !project.exists()) {
        return Err(format!("there is no folder {}", missing.display()));
    }
    let options = Options {
        project,
        journal,
        home: std::env::var_os("AUDIOGRAPH_EDITOR_HOME")
            .map(PathBuf::from)
            .or(dirs::data_local_dir().map(|dir| dir.join("audiograph"))),
        search: Search { address, token, directory: None },
        playback: if silent { Playback::Silent } else { Playback::Device },
    };
    let viewport = ViewportBuilder::default()
        .with_app_id("audiograph-editor")
        .with_inner_size(options.window_size())
        .with_min_inner_size([960.0, 560.0]);
    let native = eframe::NativeOptions { viewport, event_loop_builder: system::event_loop(), ..Default::default() };
    eframe::run_native(
        "Audiograph",
        native,
        Box::new(|creation| Ok(Box::new(Editor::new(&creation.egui_ctx, options)))),
    )
    .map_err(|error| format!("cannot open a window: {error}\nhint: `audiograph watch DIR` tunes a game without one"))
}
