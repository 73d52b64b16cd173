//! Against a sound server that plays in real time. With `--nocapture` these print the figures in `docs/devices.md`.

use std::time::Instant;

use audiograph_runtime::{Bank, Engine, output::Status};
use audiograph_tests::{Project, assert_near, signals::*, wait_for};

use super::{
    hit, play,
    pulse::{Server, with_server},
    rendered_offline, ten_line_game, trimmed,
};

fn start(project: &Project) -> Engine {
    let engine = Engine::start(Bank::open(project.build().join("main.bank")).unwrap()).unwrap();
    wait_for("the device", || matches!(engine.output().status(), Status::Playing(..)));
    engine
}

#[test]
#[ignore = "needs pulseaudio, pulseaudio-utils and libasound2-plugins"]
fn the_sink_plays_exactly_the_offline_render() {
    with_server(|server| {
        let (project, expected, recording) = (hit(), rendered_offline(), server.record());
        // Without real-time priority, a busy machine can put a gap into any one take.
        let is_exact = (0..5).any(|_| {
            ten_line_game(&project, &server.alsa_config());
            trimmed(&recording.take(0.3)) == expected
        });
        assert!(is_exact);
    });
}

/// Plays a tone, and takes the device away and gives it back.
fn survives(lose: fn(&mut Server), restore: fn(&mut Server)) {
    with_server(|server| {
        let project = Project::new()
            .mono("tone.wav", &tone(1000.0, 0.5, 1.0))
            .source(r#"(events: {"tone": (play: Loop(Clip("tone.wav")))})"#);
        let mut engine = start(&project);
        let tone = engine.post("tone").unwrap();
        engine.commit();
        server.record().next_sound();

        // The machine may stall at any point, so each bound is taken from the side on which that does no harm.
        let before = (Instant::now(), engine.clock());
        lose(server);
        let (lost_frame, lost_at) = (engine.clock(), Instant::now());
        let noticed = wait_for("the loss", || matches!(engine.output().status(), Status::NoDevice(_)));
        let reason = engine.output().status();
        wait_for("the clock", || engine.clock() > lost_frame + 4 * u64::from(RATE));
        let lead_s = |(at, frame): (Instant, u64)| {
            (engine.clock() - frame) as f64 / f64::from(RATE) - at.elapsed().as_secs_f64()
        };
        assert!(lead_s(before) < 0.1);
        wait_for("the clock to make up the time that it missed", || lead_s((lost_at, lost_frame)) > -0.1);

        restore(server);
        let returned = wait_for("the device", || matches!(engine.output().status(), Status::Playing(..)));
        let recording = server.record();
        recording.next_sound();
        let loudest = recording.take(1.0).windows(0.01).map(|window| window.tone_db(1000.0)).fold(f64::MIN, f64::max);
        assert_near(loudest, -9.03, 0.05);
        assert!(engine.is_playing(tone));
        println!("told {reason:?} after {noticed:.0?}; playing again {returned:.0?} after the device returned");
    });
}

#[test]
#[ignore = "needs pulseaudio, pulseaudio-utils and libasound2-plugins"]
fn time_runs_on_and_sound_returns_when_the_sink_is_removed_and_restored() {
    survives(|server| server.remove_sink(), |server| server.add_sink());
}

#[test]
#[ignore = "needs pulseaudio, pulseaudio-utils and libasound2-plugins"]
fn time_runs_on_and_sound_returns_when_the_server_dies_and_restarts() {
    survives(Server::kill, Server::restart);
}

#[test]
#[ignore = "needs pulseaudio, pulseaudio-utils and libasound2-plugins"]
fn a_commit_is_heard_within_10_ms_and_the_devices_buffer() {
    with_server(|server| {
        let project = Project::new()
            .mono("click.wav", &click(0.5, 0.01))
            .source(r#"(events: {"click": (play: Clip("click.wav"))})"#);
        let (recording, mut engine) = (server.record(), start(&project));
        let mut delays_ms: Vec<f64> = (0..41)
            .map(|take| {
                // Uneven pauses, so that commits fall all over the device's period.
                recording.take(0.1 + 0.0013 * f64::from(take));
                engine.post("click").unwrap();
                let committed = Instant::now();
                engine.commit();
                (recording.next_sound() - committed).as_secs_f64() * 1000.0
            })
            .collect();
        delays_ms.sort_by(f64::total_cmp);
        let (least, median, most) = (delays_ms[0], delays_ms[20], delays_ms[40]);
        // ALSA holds two callbacks of 512 frames.
        let buffer_ms = 2.0 * 512.0 / 48.0;
        println!("commit to recording: {least:.1} / {median:.1} / {most:.1} ms; the buffer is {buffer_ms:.1} ms");
        assert!(median < 10.0 + buffer_ms);
    });
}

#[test]
#[ignore = "needs pulseaudio, pulseaudio-utils and libasound2-plugins"]
fn play_sets_parameters_places_the_event_and_stops_it_in_time() {
    with_server(|server| {
        let project = Project::new().mono("tone.wav", &tone(1000.0, 0.5, 1.0)).source(
            r#"(parameters: {"pitch": Number(max: 12)}, attenuations: {"a": ()}, events: {"tone": (attenuation: "a",
                play: Loop(Clip("tone.wav")), curves: [(parameter: "pitch", to: PitchSt, points: [(0, 0), (12, 12)])])})"#,
        );
        let (recording, arguments) =
            (server.record(), ["tone", "--set", "pitch=12", "--at", "-2,0,0", "--seconds", "1"]);
        assert_eq!(play(&project, &server.alsa_config(), &arguments).0, Some(0));
        let heard = trimmed(&recording.take(0.2));
        // A busy machine can put gaps into the take, which do not count.
        let sounding = heard.windows(0.001).filter(|window| window.peak_db() > -90.0).count();
        assert_near(sounding as f64 * 0.001, 1.2, 0.2);
        assert_near(heard.windows(0.01).map(|window| window.tone_db(2000.0)).fold(f64::MIN, f64::max), -12.04, 0.5);
    });
}

#[test]
#[ignore = "needs pulseaudio, pulseaudio-utils and libasound2-plugins"]
fn the_sample_game_on_a_paced_device_replays_to_the_samples_that_it_played() {
    with_server(|server| {
        let recording = server.record();
        crate::sample::game::assert_replay_equals_what_the_game_played(&[]);
        assert!(recording.take(0.1).peak_db() > -40.0, "the game never reached the sink");
    });
}
