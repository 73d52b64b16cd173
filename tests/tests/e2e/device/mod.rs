//! Sound through cpal and ALSA. Each test gives ALSA a configuration of its own, so none reaches a real sound card.

#![cfg(target_os = "linux")]

mod heap;
mod isolation;
mod paced;
mod pulse;

use std::{
    fs,
    process::{Command, Output},
    time::Instant,
};

use audiograph_tests::{Audio, Project, assert_near, db, signals::*};

/// A project whose "sfx/hit" is half a second of noise, with its banks built.
fn hit() -> Project {
    let project = Project::new()
        .wav("hit.wav", RATE, &[&noise(1, 0.5, 0.5), &noise(2, 0.5, 0.5)])
        .source(r#"(events: {"sfx/hit": (play: Clip("hit.wav"), volume_db: -3)})"#);
    project.build();
    project
}

fn rendered_offline() -> Audio {
    let mut rig = hit().start();
    rig.engine.post("sfx/hit").unwrap();
    trimmed(&rig.run(1.0))
}

fn trimmed(audio: &Audio) -> Audio {
    audio.slice(audio.first_sound().expect("some sound")..=audio.last_sound().unwrap())
}

/// Runs a program in a project's folder, with no devices but those in `alsa_config`.
fn run(program: &str, project: &Project, alsa_config: &str, arguments: &[&str]) -> Output {
    project.write("alsa.conf", alsa_config);
    let mut command = Command::new(program);
    command.args(arguments).current_dir(project.path()).env("ALSA_CONFIG_PATH", project.path().join("alsa.conf"));
    command.output().unwrap()
}

/// Runs the ten-line game, and returns what it printed as errors.
fn ten_line_game(project: &Project, alsa_config: &str) -> String {
    let ran = run(env!("CARGO_BIN_EXE_ten-lines"), project, alsa_config, &[]);
    let errors = String::from_utf8_lossy(&ran.stderr).into_owned();
    assert!(ran.status.success(), "{errors}");
    errors
}

/// What the game plays into ALSA's file plugin, through `device`, whose slave is "disk".
fn played_to_disk(project: &Project, device: &str, decode: fn([u8; 4]) -> f32) -> Audio {
    let disk = r#"pcm.disk { type file slave.pcm { type null } file "out.raw" format raw }"#;
    ten_line_game(project, &format!("{disk}\npcm.!default {device}"));
    let bytes = fs::read(project.path().join("out.raw")).unwrap();
    let samples: Vec<f32> = bytes.as_chunks().0.iter().copied().map(decode).collect();
    trimmed(&Audio::from_interleaved(RATE, 2, &samples))
}

#[test]
fn the_ten_line_game_gives_the_device_exactly_the_offline_render() {
    assert_eq!(played_to_disk(&hit(), "disk", f32::from_le_bytes), rendered_offline());
}

#[test]
fn a_device_that_takes_only_integers_gets_24_bits() {
    let device = "{ type linear slave { pcm disk format S32_LE } }";
    let played = played_to_disk(&hit(), device, |bytes| i32::from_le_bytes(bytes) as f32 / 2f32.powi(31));
    assert!(played.difference(&rendered_offline()) <= 0.5f64.powi(24));
}

#[test]
fn a_stereo_card_behind_alsas_plug_keeps_the_centre_of_a_surround_mix() {
    let (centre, silence) = (dc(0.5, 0.5), dc(0.0, 0.5));
    let project = Project::new()
        .wav("hit.wav", RATE, &[&silence, &silence, &centre, &silence, &silence, &silence])
        .source(r#"(project: (speakers: Surround51), events: {"sfx/hit": (play: Clip("hit.wav"))})"#);
    project.build();
    let played = played_to_disk(&project, "{ type plug slave { pcm disk channels 2 } }", f32::from_le_bytes);
    assert_near(played.span(0.1..0.4).rms_db(), db(0.5 * 0.5f64.sqrt()), 0.01);
}

#[test]
fn with_no_device_the_game_runs_in_real_time_and_prints_nothing() {
    let (project, began) = (hit(), Instant::now());
    assert_eq!(ten_line_game(&project, ""), "");
    assert!(began.elapsed().as_secs_f64() >= 0.49);
}

#[test]
fn a_mistake_in_alsas_configuration_is_only_a_missing_device() {
    let (project, broken) = (hit(), "pcm.!default { type");
    assert_eq!(ten_line_game(&project, broken), "");
    let (code, errors) = play(&project, broken, &["sfx/hit"]);
    assert!(code == Some(1) && errors.contains("ALSA's configuration"), "{errors}");
    let listed = run(env!("CARGO_BIN_EXE_command"), &project, broken, &["play", "--list-devices"]);
    assert!(listed.status.success() && listed.stdout.is_empty(), "{listed:?}");
}

/// Runs `audiograph play` on a project. Gives its exit code and what it printed as errors.
fn play(project: &Project, alsa_config: &str, arguments: &[&str]) -> (Option<i32>, String) {
    let ran = run(env!("CARGO_BIN_EXE_command"), project, alsa_config, &[&["play", "."], arguments].concat());
    (ran.status.code(), String::from_utf8_lossy(&ran.stderr).into_owned())
}

#[test]
fn play_says_why_there_is_nothing_to_hear() {
    let project = hit();
    for (arguments, code, words) in [
        (&["sfx/hit"][..], 1, "no device"),
        (&["sfx/hot"], 1, "sfx/hit"),
        (&["sfx/hit", "--set", "rpm=3"], 1, "there is no parameter"),
        (&["sfx/hit", "--device", "none such"], 1, "--list-devices"),
        (&["sfx/hit", "--at", "1,2"], 2, "three numbers"),
    ] {
        let outcome = play(&project, "", arguments);
        assert!(outcome.0 == Some(code) && outcome.1.contains(words), "{outcome:?}");
    }
}
