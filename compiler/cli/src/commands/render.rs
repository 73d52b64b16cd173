//! `audiograph render`

use std::path::PathBuf;

use audiograph_compiler::atomic::Staged;
use audiograph_runtime::journal::{Embed, JournalOptions};
use audiograph_tools::{
    Failure, Origin, Outcome, report,
    scene::{self, Performance, SceneFile},
    take::{Take, cannot_write},
};

use crate::args::OutputArgs;

const EXAMPLES: &str = "\
Examples:
  audiograph render audio audio/scenes/fight.ron -o fight.wav
  audiograph render banks fight.ron -o fight.wav --plot fight.png --stems stems
  audiograph render audio fight.ron -o fight.wav --record fight.journal";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A project, a folder of banks or one bank
    #[arg(value_name = "FROM", value_hint = clap::ValueHint::AnyPath)]
    origin: PathBuf,
    /// A timed list of the calls that a game would make
    #[arg(value_hint = clap::ValueHint::FilePath)]
    scene: PathBuf,
    #[command(flatten)]
    outputs: OutputArgs,
    /// Also write a journal, with the banks embedded, for `audiograph replay`
    #[arg(long, value_name = "JOURNAL", conflicts_with_all = ["from_s", "keep_latency"])]
    record: Option<PathBuf>,
    /// Apply one of the project's `platforms`
    #[arg(long, value_name = "NAME")]
    platform: Option<String>,
}

pub fn run(args: Args) -> Outcome {
    let outputs = args.outputs.files();
    if outputs.is_empty() && args.record.is_none() {
        return Err(Failure::Usage("there is nothing to write; give `-o OUT.wav`".into()));
    }
    let origin = Origin::open(&args.origin, args.platform.as_deref())?;
    let scene = SceneFile::open(&args.scene, &origin)?;
    let inputs = origin.used_files().chain(scene::inputs(&args.scene)).chain([args.origin.clone(), args.scene.clone()]);
    let buses = origin.content().assets.buses.into_keys().collect();
    outputs.spare(inputs, args.record.as_deref(), &buses)?;
    let mut performance = Performance::new(&scene, &origin, Some(args.outputs.simd))?;
    let engine = performance.parts().0;
    let span = args.outputs.span.of(scene.frames(engine.sample_rate()), engine.sample_rate())?;

    let record = |path| {
        let file = Staged::new(path).map_err(|error| cannot_write(path, error))?;
        // A scene's inputs are files of its own, and nobody's voice.
        let options = JournalOptions::default().embed(Embed::Everything).inputs(true);
        let journal = engine.record_with(file, options).map_err(|error| error.to_string())?;
        Ok::<_, Failure>((path, journal))
    };
    let recording = args.record.as_deref().map(record).transpose()?;
    outputs.write(&mut performance, span.clone(), &buses)?;
    report(&performance.warnings, "".as_ref());
    recording.map_or(Ok(()), |(path, journal)| {
        let file = journal.finish_at(span.end).map_err(|error| format!("{}: {error}", path.display()))?;
        file.commit().map_err(|error| cannot_write(path, error))
    })
}
