//! `watch`, as a process, against a game in this one.

use std::{
    fs,
    process::{Child, Stdio},
    thread,
    time::{Duration, Instant},
};

use audiograph_runtime::{Options, live::LinkOptions};

use crate::{
    command,
    stage::{SOURCE, Stage},
    succeed,
};

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

#[track_caller]
fn wait_until(mut is_so: impl FnMut() -> bool) {
    let began = Instant::now();
    while !is_so() {
        assert!(began.elapsed() < Duration::from_secs(60));
        thread::sleep(Duration::from_millis(10));
    }
}

#[test]
fn every_way_of_changing_files_reaches_the_game_and_a_broken_save_does_not() {
    let stage = Stage::new();
    let (path, games) = (|name: &str| stage.path().join(name), stage.path().join("games"));
    succeed(stage.path(), "build audio -o banks");
    let (mut engine, mut renderer) = audiograph_tools::load(&path("banks"), Options::offline(1)).unwrap();
    let _server = engine.listen_with(LinkOptions::default().directory(Some(games.clone()))).unwrap();
    engine.post("music").unwrap();
    let mut is_at = |db: f32| {
        let mut samples = [0.0_f32; 9600];
        engine.commit();
        renderer.render(&mut samples);
        // The clip's peak is 0.25, centred.
        (20.0 * samples[4800..].iter().copied().fold(0.0, f32::max).log10() + 15.05 - db).abs() < 0.05
    };
    let log = fs::File::create(path("log")).unwrap();
    let mut watch = command(stage.path(), "watch audio");
    watch.env("AUDIOGRAPH_LINK_DIR", games).stdin(Stdio::null()).stdout(log.try_clone().unwrap()).stderr(log);
    let _watch = Running(watch.spawn().unwrap());
    let said = |words: &str| String::from_utf8_lossy(&stage.read("log")).matches(words).count();
    wait_until(|| said("is up to date") > 0);

    // An atomic save.
    stage.write("audio/.new", &SOURCE.replace("volume_db: -6", "volume_db: -9"));
    fs::rename(path("audio/.new"), path("audio/project.audiograph")).unwrap();
    wait_until(|| is_at(-9.0) && said("bus music: -6 dB -> -9 dB") == 1);

    // A broken save.
    stage.change("audio/project.audiograph", "volume_db: -9", "volume_db: -3, parent: \"nowhere\"");
    wait_until(|| said("project.audiograph:3:") > 0 && said("keeps its last good mix") > 0);
    assert!(is_at(-9.0));
    stage.change("audio/project.audiograph", ", parent: \"nowhere\"", "");
    wait_until(|| is_at(-3.0));

    // An export that takes its time.
    stage.tone("export.wav", 250.0, 0.125);
    let (export, failures) = (stage.read("export.wav"), said("keeps its last good mix"));
    fs::write(path("audio/low.wav"), &export[..30]).unwrap();
    wait_until(|| said("keeps its last good mix") > failures);
    assert!(is_at(-3.0));
    fs::write(path("audio/low.wav"), export).unwrap();
    wait_until(|| is_at(-9.02));

    // A checkout that replaces the whole folder.
    let other = Stage::new();
    fs::rename(path("audio"), path("before")).unwrap();
    fs::rename(other.path().join("audio"), path("audio")).unwrap();
    wait_until(|| is_at(-6.0));
}
