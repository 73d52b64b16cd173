//! `audiograph replay`

use std::{
    fs,
    path::{Path, PathBuf},
};

use audiograph_compiler::{Diagnostic, atomic, text::MAX_FILE_BYTES};
use audiograph_tools::{
    Origin, Outcome,
    output::note,
    replay::Recording,
    report,
    take::{Take, cannot_write},
};

use crate::args::{MaterialArgs, OutputArgs};

const EXAMPLES: &str = "\
With no file to write, it only checks the replay against the journal's hashes.

Examples:
  audiograph replay bug.journal --banks banks -o bug.wav
  audiograph replay bug.journal --banks banks --from 62 --to 70 --stems stems
  audiograph replay fight.journal --against audio -o remixed.wav
  audiograph replay bug.journal --export-scene audio/scenes/bug.ron";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A journal, from a game or from `render --record`
    #[arg(value_hint = clap::ValueHint::FilePath)]
    journal: PathBuf,
    #[command(flatten)]
    material: MaterialArgs,
    #[command(flatten)]
    outputs: OutputArgs,
    /// Write the journal's calls as a scene, which needs no banks
    #[arg(long, value_name = "OUT.ron", value_hint = clap::ValueHint::FilePath)]
    export_scene: Option<PathBuf>,
}

pub fn run(args: Args) -> Outcome {
    let recording = Recording::open_and_warn(&args.journal)?;
    let origin = args.material.open()?;
    let inputs = origin.iter().flat_map(Origin::used_files).chain([args.journal.clone()]);
    let mut buses = recording.buses();
    buses.extend(origin.iter().flat_map(|origin| origin.content().assets.buses.into_keys()));
    let outputs = args.outputs.files();
    outputs.spare(inputs, args.export_scene.as_deref(), &buses)?;
    if let Some(path) = &args.export_scene {
        export(&recording, path)?;
        if outputs.is_empty() {
            return Ok(());
        }
    }
    let mut player = args.material.player(origin, &recording, Some(args.outputs.simd))?;
    let span = args.outputs.span.of(player.frames(outputs.keeps_latency), player.parts().1.sample_rate())?;
    let buses = if player.is_exact() {
        recording.buses()
    } else {
        player.remote().content().assets.buses.into_keys().collect()
    };
    outputs.write(&mut player, span, &buses)?;
    match recording.judge(&player) {
        Some(difference) if difference.is_error() => return Err(difference.into()),
        Some(expected) => report(&[expected], "".as_ref()),
        None => recording.agreement(&player).into_iter().for_each(note),
    }
    Ok(())
}

fn export(recording: &Recording, path: &Path) -> Outcome {
    let (text, left_out) = recording.to_scene();
    if text.len() as u64 > MAX_FILE_BYTES {
        return Err(
            format!("the scene would take {} MB, and the limit is {}", text.len() >> 20, MAX_FILE_BYTES >> 20).into()
        );
    }
    // Unlike a render, a scene is a source: people add expectations to it.
    if fs::read(path).is_ok_and(|old| !old.is_empty() && old != text.as_bytes()) {
        let error = Diagnostic::error(format!("{} exists already", path.display()));
        return Err(error.hint("choose another name, or remove it first".to_owned()).into());
    }
    atomic::write_if_changed(path, text.as_bytes()).map_err(|error| cannot_write(path, error))?;
    if !left_out.is_empty() {
        let message = format!("a scene cannot hold the journal's {}", Vec::from_iter(left_out).join(" or "));
        report(&[Diagnostic::warning(message)], "".as_ref());
    }
    Ok(())
}
