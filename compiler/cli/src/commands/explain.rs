//! `audiograph explain`

use std::{ops::Range, path::PathBuf};

use audiograph_compiler::{Severity, glob::Glob, pack::count, suggest};
use audiograph_dsp::BLOCK;
use audiograph_runtime::{
    Fate,
    timeline::{PostRecord, Timeline},
};
use audiograph_schema::telemetry::Silence;
use audiograph_tools::{
    Failure, Origin, Outcome, print,
    replay::Recording,
    report,
    scene::{Performance, SceneFile},
    take::{Pass, Take, TimelineRecorder},
};

use crate::args::{MaterialArgs, SpanArgs};

const EXAMPLES: &str = "\
Examples:
  audiograph explain bug.journal --banks banks --silent
  audiograph explain bug.journal --banks banks --event sfx/gun --from 62 --to 70
  audiograph explain audio audio/scenes/fight.ron --event 'sfx/**'";

/// The most silences of one post that are listed.
const MOST_SILENCES: usize = 12;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A journal; or, with a scene, a project, a folder of banks or one bank
    #[arg(value_name = "JOURNAL|FROM", value_hint = clap::ValueHint::AnyPath)]
    input: PathBuf,
    /// The scene to play
    #[arg(value_hint = clap::ValueHint::FilePath)]
    scene: Option<PathBuf>,
    #[command(flatten)]
    material: MaterialArgs,
    /// Only this event, or those that match this glob, each with every gain from its clip to the output
    #[arg(long, value_name = "NAME")]
    event: Option<String>,
    /// Only posts that were refused, cut short or never heard
    #[arg(long)]
    silent: bool,
    #[command(flatten)]
    span: SpanArgs,
}

pub fn run(args: Args) -> Outcome {
    match &args.scene {
        Some(_) if args.material.is_given() => Err(Failure::Usage("--banks and --against are for journals".into())),
        Some(scene) => {
            let origin = Origin::open(&args.input, None)?;
            let scene = SceneFile::open_calls(scene, &origin)?;
            let mut performance = Performance::new(&scene, &origin, None)?;
            let frames = scene.frames(performance.parts().0.sample_rate());
            explain(&args, &mut performance, frames)
        }
        None if args.input.is_dir() || args.input.extension().is_some_and(|extension| extension == "bank") => {
            Err(Failure::Usage("give a journal, or else a scene after the project or banks".into()))
        }
        None => {
            let recording = Recording::open_and_warn(&args.input)?;
            let mut player = args.material.player(args.material.open()?, &recording, None)?;
            let frames = player.frames(false);
            explain(&args, &mut player, frames)?;
            player.parts().0.hints().iter().for_each(|hint| print(format!("hint: {hint}")));
            let mut difference = recording.judge(&player);
            difference.iter_mut().for_each(|difference| difference.severity = Severity::Warning);
            report(difference.as_slice(), "".as_ref());
            Ok(())
        }
    }
}

fn explain(args: &Args, take: &mut dyn Take, frames: u64) -> Outcome {
    let renderer = take.parts().1;
    let (rate, first) = (renderer.sample_rate(), renderer.block() * BLOCK as u64);
    let span = args.span.of(frames, rate)?;
    let mut recorder = TimelineRecorder::new(take, Timeline::focused(first + span.start, frames));
    Pass::whole(span.end).run(take, &mut [&mut recorder])?;
    let (mut timeline, engine) = (recorder.finish(), take.parts().0);
    timeline.posts.sort_by_key(|post| post.frame);

    let (span, events) = (first + span.start..first + span.end, engine.remote().content().assets.events);
    let time = |frame: u64| format!("{:9.3} s", frame.saturating_sub(first) as f64 / f64::from(rate));
    let glob = args.event.as_deref().map(Glob::new);
    let is_chosen = |post: &&PostRecord| post.overlaps(&span) && glob.as_ref().is_none_or(|it| it.matches(&post.event));
    let chosen: Vec<_> = timeline.posts.iter().filter(is_chosen).collect();
    let is_silent = |post: &PostRecord| !post.was_heard() || matches!(post.fate, Fate::Stolen(_));
    for post in chosen.iter().filter(|post| !args.silent || is_silent(post)) {
        print(format!("{}  {post}", time(post.frame)));
        if post.fate == Fate::Refused(Silence::UnknownEvent) {
            let near = suggest::nearest(&post.event, events.keys().map(|name| &**name));
            near.into_iter().for_each(|near| print(format!("{:13}did you mean {near:?}?", "")));
        }
        details(post, &span, glob.is_some(), time)
            .iter()
            .flat_map(|text| text.lines())
            .for_each(|line| print(format!("{:13}{line}", "")));
    }
    let is_named = |post: &PostRecord| glob.as_ref().is_some_and(|it| it.matches(&post.event));
    print(match args.event.as_ref().filter(|_| chosen.is_empty()) {
        Some(event) if timeline.posts.iter().any(is_named) => {
            format!("every post of {event:?} had ended before --from")
        }
        Some(event) => {
            let near = suggest::nearest(event, timeline.posts.iter().map(|post| &*post.event));
            format!(
                "nothing posted {event:?}{}{}",
                if span.end < first + frames { " before --to" } else { "" },
                near.filter(|near| near != event).map(|near| format!("; did you mean {near:?}?")).unwrap_or_default()
            )
        }
        None => {
            let heard = chosen.iter().filter(|post| post.was_heard()).count();
            format!("{}: {heard} heard, {} not", count(chosen.len(), "post"), chosen.len() - heard)
        }
    });
    Ok(())
}

fn details(post: &PostRecord, span: &Range<u64>, in_full: bool, time: impl Fn(u64) -> String) -> Vec<String> {
    let mut lines =
        Vec::from_iter(post.plays_flat.then(|| "it has an attenuation but no position, so it plays flat".into()));
    if in_full {
        let before = post.silences.partition_point(|(frame, _)| *frame <= span.start).saturating_sub(1);
        let silences = post.silences[before..].iter().take(MOST_SILENCES).map(|(frame, why)| {
            let what = why.as_ref().map_or("mixed again".into(), |why| format!("silent: {why}"));
            format!("at {}, {what}", time(*frame).trim_start())
        });
        lines.extend(silences.filter(|_| post.was_heard()).chain(post.loudest.as_ref().map(|report| report.chain())));
    }
    lines
}
