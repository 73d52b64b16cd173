//! `audiograph watch`

use std::{path::PathBuf, sync::mpsc};

use audiograph_compiler::{Changes, Options, Session, Watcher};
use audiograph_schema::Content;
use audiograph_tools::{
    Outcome, blobs_of, diff,
    link::{Link, Search, Status},
    output::progress_bar,
    print, report,
};

const EXAMPLES: &str = "\
The game needs the runtime's `live` feature, and a call to `engine.listen()`.

Examples:
  audiograph watch audio
  AUDIOGRAPH_TOKEN=... audiograph watch audio --connect devkit:7400 --platform mobile";

/// The most changes of one save that are listed.
const MOST_LINES: usize = 12;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The project: a folder with .audiograph files in it
    #[arg(value_name = "DIR", default_value = ".", value_hint = clap::ValueHint::DirPath)]
    folder: PathBuf,
    /// The game's address, if it is not on this machine
    #[arg(long, value_name = "HOST:PORT")]
    connect: Option<String>,
    /// What the game at that address asks for
    #[arg(long, env = "AUDIOGRAPH_TOKEN", hide_env_values = true)]
    token: Option<String>,
    /// Apply one of the project's `platforms`, as the game's banks did
    #[arg(long, value_name = "NAME")]
    platform: Option<String>,
}

enum Wake {
    Disk(Changes),
    Link,
}

pub fn run(args: Args) -> Outcome {
    let options = Options { platform: args.platform, progress: progress_bar(), ..Options::default() };
    let mut session = Session::open(&args.folder, options)?;
    let (wake, woken) = mpsc::channel();
    let [on_disk, on_link] = [wake.clone(), wake.clone()];
    let watcher = Watcher::new(&args.folder, move |changes| drop(on_disk.send(Wake::Disk(changes))))
        .map_err(|error| format!("cannot watch {}: {error}", args.folder.display()))?;
    let search = Search { address: args.connect, token: args.token, directory: None };
    let link = Link::to_games(search, move || drop(on_link.send(Wake::Link)));

    let (mut good, mut diagnostics, mut was_ok, mut shown) = (None::<Content>, Vec::new(), true, None);
    let _ = wake.send(Wake::Disk(Changes::anywhere()));
    while let Ok(first) = woken.recv() {
        let mut is_changed = false;
        for wake in std::iter::once(first).chain(woken.try_iter()) {
            if let Wake::Disk(changes) = wake {
                session.catch_up(&changes);
                is_changed = true;
            }
        }
        if is_changed {
            let build = session.compile();
            watcher.follow(&session);
            if build.ok {
                link.sync(build.content.clone(), blobs_of(&build));
            }
            if build.diagnostics != diagnostics {
                report(&build.diagnostics, &args.folder);
            }
            match (std::mem::replace(&mut was_ok, build.ok), build.ok) {
                (true, false) => print("the project has errors; the game keeps its last good mix"),
                (false, true) => print("the errors are fixed"),
                _ => {}
            }
            if build.ok
                && good.replace(build.content.clone()).is_some_and(|before| list_changes(&before, &build.content))
            {
                shown = None;
            }
            diagnostics = build.diagnostics;
        }
        link.frames();
        let status = link.status();
        if !matches!(status, Status::Connected { synced: false, .. })
            && shown.replace(status.clone()).as_ref() != Some(&status)
        {
            print(status);
        }
    }
    Ok(())
}

/// Says whether there are any.
fn list_changes(before: &Content, after: &Content) -> bool {
    let differences = diff::differences(before, after);
    if !differences.is_empty() {
        print(diff::to_text(&differences[..differences.len().min(MOST_LINES)], &[]).trim_end());
    }
    if differences.len() > MOST_LINES {
        print(format!("and {} more", differences.len() - MOST_LINES));
    }
    !differences.is_empty()
}
