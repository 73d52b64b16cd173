use std::fs;
use std::sync::mpsc;
use std::time::Duration;

use super::Project;
use crate::text::{self, Encoding};
use crate::{Build, Watcher};

#[test]
fn the_watcher_outlives_atomic_saves_and_renamed_or_replaced_folders() {
    let project = Project::new("()", &[]);
    let (changed, changes) = mpsc::channel();
    let _watcher = Watcher::new(project.root(), move |seen| changed.send(seen).unwrap_or(())).unwrap();
    let mut session = project.open();
    let mut save_and_wait = |file: &str, bus: &str| {
        text::write(&project.root().join(file), &format!("(buses: {{{bus:?}: ()}})"), Encoding::Utf8).unwrap();
        while !session.compile().content.assets.buses.contains_key(bus) {
            session.catch_up(&changes.recv_timeout(Duration::from_secs(30)).expect(bus));
        }
    };
    save_and_wait("main.audiograph", "first");
    save_and_wait("main.audiograph", "second");
    fs::create_dir(project.root().join("old")).unwrap();
    save_and_wait("old/a.audiograph", "in a new folder");
    fs::rename(project.root().join("old"), project.root().join("new")).unwrap();
    save_and_wait("new/a.audiograph", "in a renamed folder");
    fs::rename(project.root(), project.out()).and_then(|()| fs::create_dir(project.root())).unwrap();
    save_and_wait("main.audiograph", "in a replaced project");
    save_and_wait("main.audiograph", "again");
}

#[test]
fn the_watcher_notices_audio_that_is_exported_again_in_parts() {
    let project = Project::new(r#"(events: {"a": (play: Clip("a.wav"))})"#, &["a.wav"]);
    let (changed, changes) = mpsc::channel();
    let _watcher = Watcher::new(project.root(), move |seen| changed.send(seen).unwrap_or(())).unwrap();
    let mut session = project.open();
    let before = session.compile().content.clips["a.wav"].media;
    let mut wait_for = |is_there: &dyn Fn(Build) -> bool| {
        while !is_there(session.compile()) {
            session.catch_up(&changes.recv_timeout(Duration::from_secs(30)).unwrap());
        }
    };
    project.write("a.wav", &fs::read(project.root().join("a.wav")).unwrap()[..30]);
    wait_for(&|build| !build.ok);
    project.clip("a.wav", 777);
    wait_for(&|build| build.ok && build.content.clips["a.wav"].media != before);
}

#[test]
fn files_outside_the_project_are_watched_even_before_their_folder_exists() {
    let source = r#"(dialogue: {"t": (file: "../text/lines.csv")},
        events: {"a": (play: Clip("../common/a.wav")), "b/*": (play: Clip("../takes/**.wav"))})"#;
    let project = Project::new(source, &["../common/a.wav"]);
    project.write("../text/lines.csv", "key,text\nhi,One\n");
    let (changed, changes) = mpsc::channel();
    let watcher = Watcher::new(project.root(), move |seen| changed.send(seen).unwrap_or(())).unwrap();
    let mut session = project.open();
    let before = session.compile().content.clips["../common/a.wav"].media;
    let mut wait_for = |is_there: &dyn Fn(Build) -> bool| {
        while !is_there(session.compile()) {
            watcher.follow(&session);
            session.catch_up(&changes.recv_timeout(Duration::from_secs(30)).unwrap());
        }
    };
    for take in ["1", "2", "deep/3", "deep/4"] {
        project.clip(&format!("../takes/{take}.wav"), 200);
        wait_for(&|build| build.ok && build.content.assets.events.contains_key(&*format!("b/{take}")));
    }
    project.clip("../common/a.wav", 777);
    wait_for(&|build| build.ok && build.content.clips["../common/a.wav"].media != before);
    project.write("../text/lines.csv", "key,text\nbye,Two\n");
    wait_for(&|build| audiograph_schema::Script::new(&build.content).keys().contains("bye"));
}
