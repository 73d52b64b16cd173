//! `audiograph check`

use audiograph_compiler::pack::count;
use audiograph_tools::Outcome;
use audiograph_tools::output::note;

use crate::args::ProjectArgs;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    project: ProjectArgs,
}

pub fn run(args: Args) -> Outcome {
    let (_, build, mut packing) = args.project.pack()?;
    args.project.conclude(&mut packing)?;
    if !args.project.quiet {
        let (events, clips) = (build.content.assets.events.len(), build.content.clips.len());
        note(format!(
            "ok: {}, {}, {}",
            count(events, "event"),
            count(clips, "clip"),
            count(packing.banks.len(), "bank")
        ));
    }
    Ok(())
}
