//! The `audiograph-editor` command.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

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
    let Args { project, address, token, journal, silent } = Args::parse();
    if let Some(missing) = project.iter().find(|project| !project.exists()) {
        eprintln!("error: there is no folder {}", missing.display());
        return ExitCode::FAILURE;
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
    let native = eframe::NativeOptions { viewport, ..Default::default() };
    match eframe::run_native(
        "Audiograph",
        native,
        Box::new(|creation| Ok(Box::new(Editor::new(&creation.egui_ctx, options)))),
    ) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: cannot open a window: {error}\nhint: `audiograph watch DIR` tunes a game without one");
            ExitCode::FAILURE
        }
    }
}
