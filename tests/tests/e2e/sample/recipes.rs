//! Each recipe in `docs/recipes.md`, held to its promise on the sample's own assets.

use std::collections::BTreeSet;

use audiograph_runtime::Post;
use audiograph_tests::{Audio, Project, Rig, assert_near, db, signals::*};

/// How alike two sounds are, from -1 to 1, whatever their levels.
fn likeness(a: &[f32], b: &[f32]) -> f64 {
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(&a, &b)| f64::from(a * b)).sum::<f64>();
    dot(a, b) / (dot(a, a) * dot(b, b)).sqrt()
}

/// Which of the `takes` a sound is, and at what pitch in semitones, by trying each at every pitch.
fn identify<'a>(heard: &Audio, takes: &'a [(String, Audio)]) -> (&'a str, f64) {
    let heard = &heard.channel(0)[..400];
    let tries = takes.iter().flat_map(|take| (-80..=80).map(move |step| (take, f64::from(step) / 50.0)));
    let scored = tries.map(|((name, take), pitch_st)| {
        let speed = (pitch_st / 12.0).exp2();
        let pitched: Vec<f32> =
            (0..heard.len()).map(|at| take.channel(0)[(at as f64 * speed).round() as usize]).collect();
        (likeness(heard, &pitched), name, pitch_st)
    });
    let (score, name, pitch_st) = scored.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
    assert!(score > 0.9, "it is none of the takes: {name} is only {score} alike");
    (name, pitch_st)
}

/// Renders, with the limiter's delay taken out.
fn aligned(rig: &mut Rig, seconds: f64) -> Audio {
    rig.run(seconds).slice(rig.renderer.latency_frames()..)
}

#[test]
fn footsteps_follow_the_surface_and_vary_and_never_repeat() {
    let project = Project::sample();
    let takes = ["grass", "wood", "stone"].map(|surface| {
        let name = |take| format!("audio/steps/{surface}_{take}.wav");
        (surface, [1, 2, 3, 4].map(|take| (name(take), Audio::read(project.path().join(name(take))))))
    });
    let mut rig = project.start();
    for (surface, takes) in &takes {
        rig.engine.select("surface", *surface).unwrap();
        let (mut names, mut pitches, mut levels) = (Vec::new(), Vec::new(), Vec::new());
        for _ in 0..12 {
            rig.engine.post("player/step").unwrap();
            let step = aligned(&mut rig, 0.4);
            let (name, pitch_st) = identify(&step, takes);
            names.push(name);
            pitches.push(pitch_st);
            // Each take is 0.3 s at -27 dB, and a higher pitch is that much shorter.
            levels.push(step.span(..0.39).power_db() + 10.0 * (0.39 / 0.3 * (pitch_st / 12.0).exp2()).log10() + 27.0);
        }
        assert!(names.windows(2).all(|pair| pair[0] != pair[1]), "{names:?}");
        assert!(names.iter().collect::<BTreeSet<_>>().len() >= 3);
        for (mut values, least, most) in [(pitches, -1.5, 1.5), (levels, -6.0, -3.0)] {
            values.sort_by(f64::total_cmp);
            let (low, high) = (values[0], values[11]);
            assert!(low > least - 0.1 && high < most + 0.1 && high - low > 1.5, "{surface}: {values:?}");
        }
    }
}

#[test]
fn the_gun_fires_at_its_rate_and_its_tail_starts_on_the_next_beat() {
    // Clicks stand in for the recordings, whose overlap would hide the frame that each starts on.
    let shots = (1..=4).map(|take| format!("audio/gun/shot_{take}.wav"));
    let project = shots.fold(Project::sample(), |project, name| project.mono(&name, &click(0.5, 0.25)));
    let mut rig = project.mono("audio/gun/tail.wav", &click(-0.5, 0.5)).start();
    for (rate, shots) in [(300.0, 3), (480.0, 5), (1100.0, 10)] {
        rig.engine.set("rounds_per_minute", rate).unwrap();
        let gun = rig.engine.post("player/gun").unwrap();
        let held = aligned(&mut rig, 0.52);
        rig.engine.stop(gun).unwrap();
        let burst = held.then(&rig.run(1.0));
        let onsets = burst.onsets(0.01, 100);
        assert_eq!(onsets.len(), shots + 1, "at {rate} a minute");
        for (beat, &frame) in onsets.iter().enumerate() {
            assert_near(frame as f64, beat as f64 * 60.0 * 48_000.0 / f64::from(rate), 1.0);
            assert_eq!(burst.channel(0)[frame] < 0.0, beat == shots, "only the last is the tail");
        }
        assert!(!rig.engine.is_playing(gun));
    }
}

#[test]
fn an_explosion_shakes_on_its_frame_and_its_thump_falls_by_fourteen_semitones() {
    let project = Project::sample();
    for others in ["crack", "rumble", "debris"] {
        project.replace(
            "explosion.audiograph",
            &format!(r#"(name: "{others}","#),
            &format!(r#"(name: "{others}", bus: "cave","#),
        );
    }
    project.replace("mix.audiograph", r#""cave": (parent: "world","#, r#""cave": (parent: "world", mute: true,"#);
    let mut rig = project.start();
    rig.engine.post("sfx/explosion").unwrap();
    let thump = aligned(&mut rig, 1.0).only(0);
    assert_near(thump.span(0.41..0.55).frequency(), 90.0 * (-14.0_f64 / 12.0).exp2(), 0.5);
    assert!(thump.span(0.61..).is_silent());
    let shake = audiograph_runtime::Happening::Marker("shake".into());
    assert!(rig.notifications().iter().any(|it| it.what == shake && it.frame == 1440));
}

#[test]
fn a_near_explosion_turns_the_van_down_by_nine_db_and_a_far_one_leaves_it_alone() {
    let heard = |events: &[(&str, f32)]| {
        let mut rig = Project::sample().start();
        events.iter().for_each(|&(event, metres)| _ = rig.engine.post(Post::new(event).at([0.0, 0.0, -metres])));
        rig.run(4.0).channels.remove(0)
    };
    let van = heard(&[("vehicle/engine", 4.0)]);
    for (metres, lowest_db) in [(5.0, -9.0), (100.0, 0.0)] {
        let (both, alone) =
            (heard(&[("vehicle/engine", 4.0), ("sfx/explosion", metres)]), heard(&[("sfx/explosion", metres)]));
        let share_db = |from_s: f64| {
            let power = |sample: &dyn Fn(usize) -> f32| {
                (frames(from_s)..frames(from_s + 0.01)).map(|at| sample(at).powi(2)).sum::<f32>()
            };
            db(f64::from(power(&|at| both[at] - alone[at]) / power(&|at| van[at])).sqrt())
        };
        let lowest = (1..50).map(|step| share_db(f64::from(step) / 100.0)).fold(0.0, f64::min);
        assert_near(lowest, lowest_db, 0.1);
        assert_near(share_db(3.9), 0.0, 0.01);
    }
}

/// The firing rate near `hz` that best explains the first harmonics.
fn firing_hz(audio: &Audio, hz: f64) -> f64 {
    let power = |hz: f64| (1..=4).map(|n| 10f64.powf(audio.tone_db(hz * f64::from(n)) / 10.0)).sum::<f64>();
    let tries = (-12..=12).map(|step| hz * (1.0 + f64::from(step) / 400.0));
    tries.map(|hz| (power(hz), hz)).max_by(|a, b| a.0.total_cmp(&b.0)).unwrap().1
}

#[test]
fn the_engines_pitch_follows_rpm_with_no_dip_at_the_crossfades() {
    let mut rig = Project::sample().start();
    let mut rpm = 900.0;
    rig.engine.set("rpm", rpm).unwrap();
    rig.engine.set("load", 1.0).unwrap();
    rig.engine.post("vehicle/engine").unwrap();
    rig.run(0.4);
    while rpm < 6800.0 {
        // It climbs by 0.2% every 8 ms, and is measured over 32 such steps.
        let mut steps = (0..32).map(|_| {
            rpm *= 1.002;
            rig.engine.set("rpm", rpm).unwrap();
            rig.run(0.008)
        });
        let window = steps.next().map(|first| steps.fold(first, |all, next| all.then(&next))).unwrap();
        let expected_hz = f64::from(rpm) / 1.002f64.powf(15.5) / 30.0;
        assert_near(firing_hz(&window, expected_hz) / expected_hz, 1.0, 0.01);
        // Every recording is at -18 dB.
        assert!((window.power_db() + 18.0).abs() < 1.0, "{} dB at {rpm} rpm", window.power_db());
    }
    rig.engine.set("load", 0.0).unwrap();
    assert!(rig.run(0.8).span(0.4..).power_db() < -24.0);
}

#[test]
fn the_forest_has_birds_all_around_by_day_and_crickets_and_owls_by_night() {
    // A tone stands in for each kind of recording, so that each can be measured within the mix.
    let (leaves, crickets, birds, owls) = (200.0, 4000.0, 2000.0, 600.0);
    let mut project = Project::sample();
    let stand_in = |pattern: &str, file: &str, new: String| {
        project.replace("forest.audiograph", &format!("{pattern}(\"audio/forest/{file}\")"), &new)
    };
    for (node, file, name) in [
        ("Clip", "leaves.ogg", "l"),
        ("Clip", "crickets.ogg", "c"),
        ("Clips", "bird_*.ogg", "b"),
        ("Clips", "owl_*.ogg", "o"),
    ] {
        stand_in(node, file, format!("Clip(\"{name}.wav\")"));
    }
    project.replace("forest.audiograph", "pitch_st: (-2, 2)", "pitch_st: 0");
    for (name, hz) in [("l", leaves), ("c", crickets), ("b", birds), ("o", owls)] {
        project = project.mono(&format!("{name}.wav"), &tone(hz, 0.5, 0.3));
    }
    let mut rig = project.start();
    rig.engine.post("ambience/forest").unwrap();
    let mut listen = |hour| {
        rig.engine.set("hour", hour).unwrap();
        rig.run(21.0).span(1.0..).windows(0.1).collect::<Vec<_>>()
    };
    let heard = |windows: &[Audio], hz| windows.iter().filter(|window| window.tone_db(hz) > -55.0).count();
    let (dawn, noon, night) = (listen(6.0), listen(12.0), listen(23.0));

    assert_eq!([&dawn, &noon, &night].map(|windows| heard(windows, leaves)), [200; 3]);
    assert_eq!([heard(&noon, crickets), heard(&noon, owls), heard(&night, birds)], [0; 3]);
    assert_eq!(heard(&night, crickets), 200);
    assert!(heard(&night, owls) > 0 && heard(&noon, birds) > 0 && heard(&dawn, birds) > 2 * heard(&noon, birds));
    let singing = dawn.iter().filter(|window| window.tone_db(birds).max(window.only(1).tone_db(birds)) > -45.0);
    let pans: Vec<f64> = singing.map(|window| window.only(1).tone_db(birds) - window.tone_db(birds)).collect();
    assert!(pans.iter().any(|&pan| pan < -6.0) && pans.iter().any(|&pan| pan > 6.0), "{pans:?}");
}

/// The sample, with steady tones to play on its buses: a chord on music, and one each on sfx and dialogue.
fn with_tones() -> Rig {
    let chord: Vec<f32> =
        tone(100.0, 0.1, 1.0).iter().zip(tone(4000.0, 0.1, 1.0)).map(|(low, high)| low + high).collect();
    let events = r#"(events: {
        "chord": (bus: "music", play: Loop(Clip("chord.wav"))),
        "hum": (bus: "sfx", play: Loop(Clip("hum.wav"))),
        "ramp": (bus: "sfx", play: Clip("ramp.wav")),
    })"#;
    let ramp: Vec<f32> = (0..frames(2.0)).map(|frame| frame as f32 / frames(4.0) as f32).collect();
    let project = Project::sample().mono("chord.wav", &chord).mono("hum.wav", &tone(700.0, 0.1, 1.0));
    // These tests turn the hum up to try other parts of the mix, so the HDR window must not turn it down again.
    project.replace("mix.audiograph", "hdr: (threshold_db: 3,", "hdr: (threshold_db: 20,");
    project.mono("ramp.wav", &ramp).source(events).start()
}

#[test]
fn the_pause_menu_muffles_the_music_and_silences_the_world_but_not_itself() {
    let mut rig = with_tones();
    rig.engine.post("chord").unwrap();
    rig.engine.post("hum").unwrap();
    let before = rig.run(0.4).span(0.2..);
    rig.engine.post("ui/pause").unwrap();
    let paused = rig.run(0.8).span(0.6..);
    assert!(paused.tone_db(700.0) < -120.0);
    assert_near(paused.tone_db(100.0) - before.tone_db(100.0), -4.0, 0.1);
    // Three octaves above a 12 dB an octave filter, and the bilinear transform's 0.4 dB.
    assert_near(paused.tone_db(4000.0) - before.tone_db(4000.0), -4.0 - 36.1 - 0.4, 0.2);

    rig.engine.post("ui/click").unwrap();
    assert!(rig.run(0.2).span(..0.02).tone_db(1568.0) > -30.0);
    rig.engine.post("ui/resume").unwrap();
    let after = rig.run(0.8).span(0.6..);
    for hz in [100.0, 700.0, 4000.0] {
        assert_near(after.tone_db(hz), before.tone_db(hz), 0.01);
    }
}

#[test]
fn the_world_carries_on_from_where_the_pause_menu_froze_it() {
    let mut rig = with_tones();
    rig.engine.post("ramp").unwrap();
    rig.run(0.4);
    rig.engine.post("ui/pause").unwrap();
    rig.run(3.0);
    rig.engine.post("ui/resume").unwrap();
    // The ramp rises by a quarter each second, so its height says how long it has played.
    let played_s = rig.run(0.8).span(0.79..).peak() * 4.0 * 2f64.sqrt();
    assert_near(played_s, 1.2, 0.02);
}

#[test]
fn each_slider_turns_down_only_its_own_sounds() {
    let mut rig = with_tones();
    rig.engine.post("chord").unwrap();
    rig.engine.post("hum").unwrap();
    let full = rig.run(0.4).span(0.2..);
    rig.engine.set("volume/music", 0.5).unwrap();
    let half = rig.run(0.4).span(0.2..);
    assert_near(half.tone_db(100.0) - full.tone_db(100.0), db(0.25), 0.01);
    assert_near(half.tone_db(700.0), full.tone_db(700.0), 0.01);

    // In the cave, where a slider that missed the sends would leave the reverb.
    for slider in ["volume/music", "volume/effects", "volume/dialogue"] {
        rig.engine.set(slider, 0.0).unwrap();
    }
    rig.engine.move_listener([15.0, 0.0, -10.0]).unwrap();
    rig.run(0.2);
    rig.engine.post(Post::new("sfx/hit").at([16.0, 0.0, -10.0])).unwrap();
    assert!(rig.run(1.0).peak_db() < -120.0);
}

#[test]
fn night_mode_narrows_the_range_between_loud_and_quiet() {
    let mut rig = with_tones();
    let hum = rig.engine.post("hum").unwrap();
    let levels = |rig: &mut Rig| {
        [-20.0, 15.0].map(|volume_db| {
            rig.engine.set_volume_db(hum, volume_db).unwrap();
            rig.run(1.5).span(1.3..).peak_db()
        })
    };
    let [quiet, loud] = levels(&mut rig);
    assert_near(quiet, -43.01, 0.01);
    assert_near(loud, -8.01, 0.01);
    rig.engine.post("mix/night").unwrap();
    let [night_quiet, night_loud] = levels(&mut rig);
    assert_near(night_quiet, quiet + 7.0, 0.1);
    assert_near(night_loud, -30.0 + (loud + 30.0) / 4.0 + 7.0, 1.0);
}

#[test]
fn the_music_reaches_combat_over_a_bridge_and_victory_on_its_pickup() {
    let project = Project::sample().mono("click.wav", &click(0.5, 0.1)).mono("rest.wav", &dc(0.0, 0.1));
    let clicks = ["explore_pad", "bridge", "combat_drums", "stinger", "victory"].map(|file| (file, "click.wav"));
    let rests = ["explore_harp", "explore_flute", "combat_strings", "combat_horns"].map(|file| (file, "rest.wav"));
    for (file, stand_in) in clicks.into_iter().chain(rests) {
        project.replace("music.audiograph", &format!("audio/music/{file}.ogg"), stand_in);
    }
    let mut rig = project.start();
    rig.engine.post("music/score").unwrap();
    let mut heard = aligned(&mut rig, 1.0);
    rig.engine.select("music", "combat").unwrap();
    heard = heard.then(&rig.run(2.4));
    rig.engine.post("music/stinger").unwrap();
    heard = heard.then(&rig.run(0.6));
    rig.engine.select("music", "victory").unwrap();
    heard = heard.then(&rig.run(1.5));
    // A beat lasts 0.6 s while exploring and in the fanfare, and 0.48 s in the bridge and in combat.
    let (bridge, combat) = (2.0 * 0.6, 2.0 * 0.6 + 4.0 * 0.48);
    assert_eq!(heard.onsets(0.02, 100), [0.0, bridge, combat, combat + 0.48, combat + 4.0 * 0.48 - 0.6].map(frames));
}

/// Walks into a square of five hundred people while the player speaks, in the sample with some edits.
///
/// Gives the sound, and the most voices that were used. A high tone stands in for the line.
fn walk_into_crowd(edits: &[(&str, &str, &str)]) -> (Audio, u32) {
    let project = Project::sample().mono("line.wav", &tone(LINE_HZ, 0.01, 8.0));
    project.replace("dialogue/en.csv", "audio/lines/en/busy.ogg", "line.wav");
    edits.iter().for_each(|(file, old, new)| project.replace(file, old, new));
    let mut rig = project.start();
    rig.engine.post(Post::new("dialogue/player").line("busy")).unwrap();
    for person in 0..500 {
        let [x, z] = [0.754_877_7, 0.569_840_3].map(|step| (person as f32 * step).fract() * 30.0 - 15.0);
        rig.engine.post(Post::new("crowd/person").at([x - 100.0, 0.0, z])).unwrap();
    }
    rig.engine.move_listener([-120.0, 0.0, 0.0]).unwrap();
    let (mut heard, mut voices) = (rig.run(0.5).slice(..0), 0);
    for step in 0..100 {
        rig.engine.move_listener([-120.0 + step as f32 / 5.0, 0.0, 0.0]).unwrap();
        heard = heard.then(&rig.run(0.05));
        voices = voices.max(rig.engine.counters().voices);
    }
    (heard, voices)
}

fn without_line_db(audio: &Audio) -> f64 {
    10.0 * (10f64.powf(audio.power_db() / 10.0) - 0.01 * 0.01 / 2.0).log10()
}

const LINE_HZ: f64 = 15_000.0;
const NO_CROWD: (&str, &str, &str) = ("crowd.audiograph", r#"crowd: "market","#, "priority: 100,");

#[test]
fn a_crowd_of_500_on_24_voices_and_a_bed_is_as_loud_as_mixing_them_all() {
    let (all, all_voices) = walk_into_crowd(&[NO_CROWD, ("mix.audiograph", "voices: 64", "voices: 512")]);
    let (folded, voices) = walk_into_crowd(&[]);
    // Besides the 24, the bed and the line, whoever has just lost a voice keeps it for a short fade.
    assert!(all_voices > 500 && (26..=30).contains(&voices), "{all_voices} and {voices} voices");
    for (folded, all) in folded.windows(1.0).zip(all.windows(1.0)) {
        assert_near(without_line_db(&folded), without_line_db(&all), 1.5);
    }
}

#[test]
fn the_players_line_is_never_cut_even_by_a_crowd_that_outranks_it() {
    for edits in [&[][..], &[NO_CROWD]] {
        walk_into_crowd(edits).0.windows(0.02).for_each(|window| assert_near(window.tone_db(LINE_HZ), -43.01, 0.5));
    }
}
