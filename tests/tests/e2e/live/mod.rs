//! The live link, over loopback sockets. Each test's games announce themselves in a folder of its own.

mod peers;
mod random_edits;
mod tuning;

use std::{
    path::PathBuf,
    thread,
    time::{Duration, Instant},
};

use audiograph_runtime::live::{LinkOptions, Server};
use audiograph_tests::{Project, Rig, signals::dc};
use audiograph_tools::{
    blobs_of,
    link::{Link, Search, Status},
};

/// Far longer than anything takes, even on a loaded machine.
const PATIENCE: Duration = Duration::from_secs(60);

fn source(music_db: f32) -> String {
    format!(
        r#"(project: (name: "quest", limiter: false), buses: {{"music": (volume_db: {music_db})}},
            events: {{"drone": (play: Loop(Clip("drone.wav")), bus: "music")}})"#
    )
}

/// A project whose drone comes out at exactly the gain of its buses, less 6.02 dB.
fn project(music_db: f32) -> Project {
    let half = dc(0.5, 0.1);
    Project::new().wav("drone.wav", 48_000, &[&half, &half]).source(&source(music_db))
}

fn games_folder(project: &Project) -> PathBuf {
    project.path().join(".games")
}

fn listen(rig: &Rig, tool: &Project) -> Server {
    let options = LinkOptions::default().directory(Some(games_folder(tool)));
    rig.engine.listen_with(options).unwrap()
}

fn attach(tool: &Project) -> Link {
    let link = Link::to_games(Search { directory: Some(games_folder(tool)), ..Search::default() }, || ());
    sync(&link, tool);
    link
}

fn sync(link: &Link, tool: &Project) {
    let build = tool.session().compile();
    assert!(build.ok, "{:?}", build.diagnostics);
    link.sync(build.content.clone(), blobs_of(&build));
}

#[track_caller]
fn wait_until(what: &str, mut is_so: impl FnMut() -> bool) {
    let began = Instant::now();
    while !is_so() {
        assert!(began.elapsed() < PATIENCE, "gave up waiting until {what}");
        thread::sleep(Duration::from_millis(5));
    }
}

/// Returns the link's problem, if it has one.
#[track_caller]
fn wait_for_sync(link: &Link) -> Option<String> {
    wait_until("the game is in sync", || matches!(link.status(), Status::Connected { synced: true, .. }));
    if let Status::Connected { problem, .. } = link.status() { problem } else { None }
}

/// The drone's gain, once any ramp is over.
fn gain_db(rig: &mut Rig) -> f64 {
    rig.run(0.08).span(0.07..).peak_db() + 6.0206
}
