//! The sample game's scripted tour.

use std::{
    collections::BTreeSet,
    fs,
    process::{Command, Stdio},
};

use audiograph_runtime::{Bank, Engine, Happening, Options};
use audiograph_sample_game::{Game, Tour};
use audiograph_tests::{Audio, Owned, Project, allocations, signals::*, wait_for};

#[test]
fn a_quick_load_goes_on_in_the_middle_of_the_rangers_line_and_of_the_music() {
    let project = Project::sample();
    let banks = project.build();
    let (mut engine, mut renderer) =
        Engine::new(Bank::open(banks.join("main.bank")).unwrap(), Options::offline(1)).unwrap();
    audiograph_sample_game::load_banks(&mut engine, &banks);
    let (mut game, mut tour) = (Game::new(engine).unwrap(), Tour::default());
    let mut play = |game: &mut Game, tour: &mut Tour, frames: usize| {
        let mut samples = vec![0.0; frames * 2 * 768];
        for frame in samples.chunks_mut(2 * 768) {
            tour.play(game, 0.016);
            allocations::forbid(|| renderer.render(frame));
        }
        Audio::from_interleaved(RATE, 2, &samples)
    };
    while !game.subtitles().iter().any(|line| line.starts_with("ranger")) {
        play(&mut game, &mut tour, 10);
    }
    game.quick_save();
    let (saved_tour, spoken) = (tour.clone(), game.subtitles());
    let expected = play(&mut game, &mut tour, 125).span(0.3..);
    play(&mut game, &mut tour, 300);
    game.quick_load();
    tour = saved_tour;
    let beginning = play(&mut game, &mut tour, 5);
    assert_eq!(game.subtitles(), spoken);
    let heard = beginning.then(&play(&mut game, &mut tour, 120)).span(0.3..);
    // Reverbs' tails are not saved.
    assert!(heard.difference(&expected) < expected.peak() / 10.0, "{} of {expected:?}", heard.difference(&expected));
}

#[test]
fn the_tour_plays_every_event_cleanly_with_nothing_allocated_on_the_audio_thread() {
    let project = Project::sample();
    let banks = project.build();
    let (mut engine, mut renderer) =
        Engine::new(Bank::open(banks.join("main.bank")).unwrap(), Options::offline(1)).unwrap();
    audiograph_sample_game::load_banks(&mut engine, &banks);
    let remote = engine.remote();
    let (mut game, mut tour) = (Game::new(engine).unwrap(), Tour::default());
    let (mut started, mut samples, mut frame) = (BTreeSet::new(), Vec::new(), [0.0; 2 * 800]);
    let mut subtitles = BTreeSet::new();
    while tour.play(&mut game, 1.0 / 60.0) {
        allocations::forbid(|| renderer.render(&mut frame));
        samples.extend(frame);
        subtitles.extend(game.subtitles());
        assert!(samples.len() < 2 * 120 * RATE as usize, "the tour is stuck");
        while let Some(notification) = game.engine().poll() {
            started.extend(remote.event_name(notification.event).filter(|_| notification.what == Happening::Started));
        }
    }
    let unplayed: Vec<_> = remote.content().assets.events.into_keys().filter(|name| !started.contains(name)).collect();
    assert!(unplayed.is_empty(), "{unplayed:?}");
    for line in
        ["[A target rings, north]", "ranger: Look out! Get behind the wall!", "player: ¿Hola? ¿Hay alguien aquí?"]
    {
        assert!(subtitles.contains(line), "{subtitles:?}");
    }
    assert_eq!(game.engine().hints(), []);

    let heard = Audio::from_interleaved(RATE, 2, &samples);
    assert!(heard.peak_db() < -1.1, "the limiter had to work: {heard:?}");
    for second in heard.span(1.0..).windows(1.0) {
        assert!((-45.0..-15.0).contains(&second.rms_db()), "{second:?}");
    }
}

/// Runs the game as a process while its streams starve and its files are edited, then replays its journal.
///
/// `device` holds any arguments that choose where it plays.
pub fn assert_replay_equals_what_the_game_played(device: &[&str]) {
    let project = Project::sample();
    project.build();
    let command = |program, arguments: &str| {
        let mut command = Command::new(program);
        command.args(arguments.split(' ')).current_dir(project.path());
        command.env("AUDIOGRAPH_LINK_DIR", project.path().join(".link")).stdout(Stdio::null()).stderr(Stdio::null());
        command
    };
    let arguments = "--scripted --seconds 600 --starve-at 0.5 --record game.journal --capture game.f32";
    let game = Owned(command(env!("CARGO_BIN_EXE_sample-game"), arguments).args(device).spawn().unwrap());
    let watch = Owned(command(env!("CARGO_BIN_EXE_command"), "watch .").spawn().unwrap());
    let captured = || {
        let bytes = fs::read(project.path().join("game.f32")).unwrap_or_default();
        let samples: Vec<f32> = bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
        Audio::from_interleaved(RATE, 2, &samples[..samples.len() / 2 * 2])
    };
    wait_for("two seconds of play", || captured().frames() > frames(2.0));
    project.replace("mix.audiograph", r#""master": ("#, r#""master": (volume_db: -70,"#);
    let is_turned_down = |audio: Audio| audio.slice(audio.frames() - frames(1.5)..).peak_db() < -70.0;
    wait_for("the edit", || is_turned_down(captured()));
    // The game is killed, as in a crash, so its journal ends wherever it had got to.
    drop((game, watch));

    let played = captured();
    for options in ["--buffer 37", "--buffer 4096 --simd scalar"] {
        let arguments = format!("replay game.journal --banks banks --keep-latency -o replay.wav {options}");
        assert!(command(env!("CARGO_BIN_EXE_command"), &arguments).status().unwrap().success());
        let replayed = Audio::read(project.path().join("replay.wav"));
        let both = played.frames().min(replayed.frames());
        assert!(replayed.slice(both - frames(0.1)..both).peak_db() < -70.0, "the journal ends before the edit");
        assert_eq!(replayed.slice(..both), played.slice(..both));
    }
    let mut stems = command(env!("CARGO_BIN_EXE_command"), "replay game.journal --banks banks --to 2 --stems stems");
    assert!(stems.status().unwrap().success());
    let music = Audio::read(project.path().join("stems/music.wav"));
    let mut from_first_sound = music.windows(0.1).map(|window| window.rms_db()).skip_while(|db| *db < -60.0);
    assert!(from_first_sound.any(|db| db < -100.0), "nothing starved");
}

#[test]
fn a_live_edit_and_starvation_replay_to_the_samples_that_the_game_played() {
    assert_replay_equals_what_the_game_played(&["--silent"]);
}
