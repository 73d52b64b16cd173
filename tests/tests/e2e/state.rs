//! Saved games.

use std::time::Duration;

use audiograph_runtime::{
    Bank, Engine, Error, Fate, Happening, Loss, Options, Post, Region, Silence, StateError, Which,
    journal::{Embed, JournalOptions},
    output::{Choice, OutputOptions, Status},
};
use audiograph_schema::state::State;
use audiograph_tests::{
    Project, Rig, assert_near, db, mutation,
    signals::{RATE, dc, frames, noise},
    wait_for,
};
use audiograph_tools::replay::{Material, Player, Recording};
use fastrand::Rng;

const SOURCE: &str = r#"(
    project: (speakers: Mono, limiter: false),
    imports: [(files: "streamed.wav", codec: Pcm16, stream: true), (files: "vo/*", codec: Pcm16)],
    buses: {"b": (), "talk": ()},
    parameters: {"x": Number(default: 1), "slow": Number(rise_ms: 1000), "l": Label(of: ["p", "q"]), "wave": Lfo(shared: true),
        "slider": Number(default: 1, rise_ms: 500, fall_ms: 500, preference: true), "mode": Label(of: ["day", "night"], preference: true)},
    attenuations: {"near": (rolloff: Inverse)},
    snapshots: {"quiet": (fade_ms: 1000, buses: {"b": (volume_db: -20)})},
    ducks: {"under": (trigger: "talk", targets: ["b"], amount_db: -6, release_ms: 1000)},
    zones: {"cave": (snapshot: "quiet", ambience: "hiss")},
    dialogue: {"story": (file: "lines.csv", audio: "vo/{key}")},
    events: {
        "hiss": (play: Loop(Clip("hiss.wav"))),
        "stream": (play: Clip("streamed.wav")),
        "dc": (play: Loop(Clip("dc.wav")), bus: "b", curves: [(parameter: "x", to: Gain, points: [(0, 0), (1, 1)])]),
        "menu": (play: Loop(Switch(parameter: "mode", cases: {"day": Silence(ms: 10), "night": Clip("dc.wav")})), curves: [
            (parameter: "slider", to: Gain, points: [(0, 0), (1, 1)]), (parameter: "x", to: Gain, points: [(0, 0), (1, 1)])]),
        "rising": (play: Loop(Clip("dc.wav")), curves: [(parameter: "slow", to: Gain, points: [(0, 0), (1, 1)])]),
        "waving": (play: Loop(Clip("dc.wav")), curves: [(parameter: "wave", to: Gain, points: [(-1, 0), (1, 1)])]),
        "placed": (play: Loop(Clip("dc.wav")), attenuation: "near"),
        "step": (play: With(node: Shuffle([Clips("step_?.wav")]), volume_db: (-12, 0))),
        "rare": (play: Clip("dc.wav"), cooldown_ms: 5000),
        "quiet": (play: Snapshot("quiet")),
        "say": (play: Line(conversation: "talk"), bus: "talk"),
        "chat": (play: Input),
        "music": (play: Music(bpm: 240, parameter: "l", sections: {
            "p": (segments: [(play: Clip("hiss.wav"), bars: 1)]), "q": (segments: [(play: Clip("dc.wav"), bars: 1)])})),
        "on_beat": (play: Clip("step_0.wav"), quantise: Bar),
        "shaped": (play: Timeline(tracks: [(regions: [(play: Repeat(node: Random(of: [Clips("step_?.wav")]), every_ms: 40), length_ms: 900)])],
            jumps: [(at_ms: 800, to_ms: 100, until_stop: true)])),
    },
)"#;

fn project() -> Project {
    let project = Project::new().mono("dc.wav", &dc(0.5, 1.0)).mono("hiss.wav", &noise(1, 0.2, 1.0));
    let project = (0..4).fold(project, |it, n| it.mono(&format!("step_{n}.wav"), &noise(n, 0.2, 0.05)));
    (project.mono("streamed.wav", &noise(5, 0.2, 4.0)).mono("vo/one.wav", &noise(6, 0.2, 0.6)))
        .mono("vo/two.wav", &noise(7, 0.2, 0.6))
        .file("lines.csv", "key,speaker,text\none,Guard,Halt\ntwo,Thief,No\n")
        .source(SOURCE)
}

/// Saves, makes the calls of `go_on` and renders 2 s. That must sound the same after a restore into a fresh engine with
/// another seed, once it has faded in and its moving gains have caught up.
#[track_caller]
fn assert_goes_on(rig: &mut Rig, go_on: impl Fn(&mut Engine)) {
    let state = rig.save();
    go_on(&mut rig.engine);
    let expected = rig.run(2.0).span(0.048..);
    rig.restart(SOURCE, Options::offline(99));
    assert_eq!(rig.engine.restore_state(&state).unwrap().losses(), []);
    go_on(&mut rig.engine);
    assert!(expected.peak() > 0.01);
    assert_near(rig.run(2.0).span(0.048..).difference(&expected), 0.0, 1e-5);
}

#[test]
fn a_restore_leaves_the_players_preferences_as_they_are_now() {
    let mut rig = project().start();
    rig.engine.set("x", 0.5).unwrap();
    rig.engine.select("mode", "day").unwrap();
    rig.engine.post("menu").unwrap();
    rig.run(0.1);
    let state = rig.save();
    rig.engine.set("x", 1.0).unwrap();
    rig.engine.set("slider", 0.25).unwrap();
    rig.engine.select("mode", "night").unwrap();
    rig.run(1.0);

    rig.engine.restore_state(&state).unwrap();
    // The clip's level, the saved `x` and the present slider, which does not glide there from the saved one.
    let heard = rig.run(0.5).span(0.03..);
    assert_near(heard.peak(), 0.5 * 0.5 * 0.25, 1e-4);
    assert_near(heard.rms_db(), db(0.5 * 0.5 * 0.25), 0.01);
    assert_eq!(rig.engine.value("slider").unwrap(), 0.25);

    // A player who has never moved it has its default, whatever the save has.
    let state = rig.save();
    rig.restart(SOURCE, Options::offline(1));
    rig.engine.select("mode", "night").unwrap();
    rig.engine.restore_state(&state).unwrap();
    assert_near(rig.run(0.3).span(0.03..).rms_db(), db(0.5 * 0.5), 0.01);
}

#[test]
fn loops_streams_slews_waves_and_timelines_go_on_where_they_were() {
    let mut rig = project().start();
    rig.run(0.096);
    rig.engine.set("slow", 1.0).unwrap();
    for event in ["stream", "rising", "waving", "shaped"] {
        rig.engine.post(event).unwrap();
    }
    rig.engine.post(Post::new("hiss").pitch_st(3.0).volume_db(-3.0)).unwrap();
    rig.engine.post(Post::new("dc").set("x", 0.25).at_frame(u64::from(RATE))).unwrap();
    rig.run(0.4);
    assert_goes_on(&mut rig, |_| ());
}

#[test]
fn later_choices_and_cooldowns_are_those_that_would_have_been() {
    let mut rig = project().start();
    for event in ["step", "step", "rare"] {
        rig.engine.post(event).unwrap();
    }
    rig.run(1.2);
    assert_goes_on(&mut rig, |engine| {
        engine.post("rare").unwrap();
        (1..9).for_each(|n| _ = engine.post(Post::new("step").at_frame(engine.clock() + n * 4800)).unwrap());
    });
}

#[test]
fn a_transition_that_was_asked_for_and_a_post_that_waits_for_the_bar_keep_their_time() {
    let mut rig = project().start();
    rig.engine.post("music").unwrap();
    rig.run(0.4);
    rig.engine.select("l", "q").unwrap();
    rig.engine.post("on_beat").unwrap();
    rig.run(0.2);
    assert_goes_on(&mut rig, |_| ());
}

#[test]
fn a_line_goes_on_with_its_subtitle_and_its_duck_and_the_next_waits_for_it() {
    let mut rig = project().start();
    rig.engine.post("dc").unwrap();
    ["one", "two"].iter().for_each(|line| _ = rig.engine.post(Post::new("say").line(*line)).unwrap());
    rig.run(0.4);
    assert_goes_on(&mut rig, |_| ());
    let subtitle = |what| if let Happening::Subtitle(it) = what { Some(it.text.to_string()) } else { None };
    assert_eq!(rig.happenings().into_iter().filter_map(subtitle).collect::<Vec<_>>(), ["Halt", "No"]);
}

#[test]
fn a_snapshot_goes_on_fading_and_a_zone_keeps_its_one_ambience() {
    for is_zone in [false, true] {
        let mut rig = project().start();
        rig.engine.post("dc").unwrap();
        match is_zone {
            true => _ = rig.engine.add_area("cave", Region::sphere([0.0; 3], 50.0)).unwrap(),
            false => _ = rig.engine.post("quiet").unwrap(),
        }
        rig.run(0.4);
        assert_goes_on(&mut rig, |_| ());
        assert_eq!(rig.engine.counters().instances, 2);
    }
}

#[test]
fn what_was_playing_fades_over_five_milliseconds_and_its_handles_and_values_go() {
    let mut rig = project().start();
    let nothing = rig.save();
    let (emitter, before) = (rig.engine.add_emitter().unwrap(), rig.engine.post("dc").unwrap());
    rig.run(0.096);
    rig.engine.restore_state(&nothing).unwrap();
    assert_eq!((rig.engine.stop(before), rig.engine.remove_emitter(emitter)), (Err(Error::Stale), Err(Error::Stale)));
    let out = rig.run(0.096);
    assert_near(out.channel(0)[120], 0.25, 1e-3);
    assert_eq!(out.last_sound(), Some(239));
    assert_eq!(rig.happenings(), [Happening::Started, Happening::Stopped]);

    rig.engine.set("x", 0.1).unwrap();
    rig.engine.restore_state(&nothing).unwrap();
    rig.engine.post("dc").unwrap();
    assert_near(rig.run(0.096).peak(), 0.5, 1e-6);
}

#[test]
fn the_game_finds_its_handles_and_its_numbers_again() {
    let mut rig = project().start();
    let emitter = rig.engine.add_emitter().unwrap();
    rig.engine.move_listener([0.0, 0.0, 2.0]).unwrap();
    rig.engine.move_emitter(emitter, [0.0, 0.0, -2.0]).unwrap();
    let area = rig.engine.add_area("cave", Region::sphere([900.0; 3], 1.0)).unwrap();
    let (placed, ended) = (rig.engine.post(Post::new("placed").on(emitter).user_data(77)), rig.engine.post("step"));
    let paused = rig.engine.post("dc").unwrap();
    rig.engine.pause(paused).unwrap();
    rig.run(0.096);
    let state = rig.save();

    rig.restart(SOURCE, Options::offline(1));
    rig.engine.post("hiss").unwrap();
    let restored = rig.engine.restore_state(&state).unwrap();
    let placed = restored.instance(placed.unwrap());
    assert!(!rig.engine.is_playing(restored.instance(ended.unwrap())));
    assert_near(rig.run(0.096).span(0.05..).peak(), 0.125, 1e-4);
    assert_near(rig.engine.position_s(placed).unwrap(), 0.192, 1e-6);
    assert_eq!(rig.engine.explain(restored.instance(paused)).unwrap().fate, Fate::Silent(Silence::Paused));
    assert!(
        rig.notifications().iter().any(|it| (it.instance, it.user_data, &it.what) == (placed, 77, &Happening::Started))
    );
    rig.engine.move_emitter(restored.emitter(emitter), [0.0; 3]).unwrap();
    assert_near(rig.run(0.4).span(0.3..).peak(), 0.25, 1e-4);
    rig.engine.move_area(restored.area(area), Region::sphere([0.0; 3], 50.0)).unwrap();
    rig.run(0.096);
    assert_eq!(rig.engine.counters().instances, 3);
}

#[test]
fn a_full_pool_is_restored_over_a_full_pool_again_and_again() {
    let source = SOURCE.replace("limiter: false", "limiter: false, instances: 600, emitters: 600, voices: 32");
    let mut rig = project().source(&source).start();
    for _ in 0..600 {
        let emitter = rig.engine.add_emitter().unwrap();
        rig.engine.post(Post::new("placed").on(emitter).volume_db(-40.0)).unwrap();
    }
    rig.run(0.096);
    let state = rig.save();
    for _ in 0..3 {
        assert_eq!(rig.engine.restore_state(&state).unwrap().losses(), []);
        assert_near(rig.run(0.096).span(0.05..).peak(), 32.0 * 0.005, 1e-4);
        assert_eq!(rig.engine.counters().instances, 600);
    }
    rig.engine.stop(Which::All).unwrap();
    rig.run(0.096);
    assert!((0..600).all(|_| rig.engine.post("dc").is_ok()));
}

#[test]
fn later_banks_take_what_they_can_and_the_rest_is_reported() {
    let mut rig = project().start();
    let input = rig.engine.add_input(RATE, 1).unwrap();
    rig.engine.set("slow", 0.5).unwrap();
    let [hiss, gone, chat] = [Post::new("hiss"), Post::new("quiet"), Post::new("chat").input(&input)]
        .map(|post| rig.engine.post(post).unwrap());
    rig.run(0.4);
    let state = rig.save();
    let later = (SOURCE.replace(r#""quiet": (play: Snapshot("quiet")),"#, "").replace(r#""slow""#, r#""fast""#))
        .replace(r#"(play: Loop(Clip("hiss.wav")))"#, r#"(play: Loop(With(node: Clip("hiss.wav"), volume_db: -20)))"#);
    rig.restart(&later, Options::offline(1));
    let restored = rig.engine.restore_state(&state).unwrap();
    let losses = [
        Loss::Value("slow".into()),
        Loss::EventChanged { instance: hiss, event: "hiss".into() },
        Loss::Dropped { instance: gone, event: "quiet".into(), why: Silence::UnknownEvent },
        Loss::Input { instance: chat, event: "chat".into() },
    ];
    assert_eq!(restored.losses(), losses);
    let (out, clip) = (rig.run(0.4), noise(1, 0.2, 1.0));
    assert_near(out.channel(0)[frames(0.1)], 0.1 * f64::from(clip[frames(0.5)]), 1e-4);
}

#[test]
fn bytes_that_are_no_state_are_named_and_change_nothing() {
    let mut rig = project().start();
    let playing = rig.engine.post("dc").unwrap();
    let state = rig.save();
    let mut restore = |bytes: &[u8]| rig.engine.restore_state(bytes).unwrap_err();
    assert_eq!(restore(b"RIFF"), StateError::NotAState.into());
    assert_eq!(restore(&[&state[..8], &[9], &state[9..]].concat()), StateError::TooNew(9).into());
    for end in 8..state.len() {
        assert!(matches!(restore(&state[..end]), Error::State(StateError::Damaged(_))));
    }
    assert!(rig.engine.is_playing(playing));
    assert_near(rig.run(0.096).peak(), 0.5, 1e-6);
}

/// Its checksum holds, so only the checks of its contents stand between it and the audio thread.
#[test]
fn no_change_to_a_state_upsets_the_mixer() {
    let mut rig = project().start();
    let emitter = rig.engine.add_emitter().unwrap();
    rig.engine.add_area("cave", Region::sphere([0.0; 3], 50.0)).unwrap();
    for event in ["stream", "shaped", "music", "on_beat", "say", "say", "placed", "quiet", "waving"] {
        rig.engine.post(Post::new(event).on(emitter).line("one").set("x", 0.5)).unwrap();
    }
    rig.run(0.2);
    let whole = ciborium::Value::serialized(&State::from_bytes(&rig.save()).unwrap()).unwrap();
    let rounds = std::env::var("AUDIOGRAPH_STATES").map_or(400, |rounds| rounds.parse().unwrap());
    let mut heard = 0;
    for seed in 0..rounds {
        let (mut changed, random) = (whole.clone(), &mut Rng::with_seed(seed));
        mutation::change(&mut changed, random, Vec::clear);
        let Ok(mut state) = changed.deserialized::<State>() else { continue };
        let details = state.instances.iter_mut().map(|it| &mut it.detail).chain([&mut state.detail]);
        for detail in details.filter(|detail| !detail.is_empty()) {
            let at = random.usize(..detail.len());
            detail[at] = mutation::pick(&[0, 1, 0x7f, 0xff, detail[at] ^ 1 << random.u8(..8)], random);
        }
        rig.engine.restore_state(&state.to_bytes()).unwrap();
        rig.engine.select("l", "q").unwrap();
        let out = rig.run(0.04);
        assert!(out.channel(0).iter().all(|sample| sample.is_finite()), "seed {seed}");
        heard += u64::from(!out.is_silent());
        rig.engine.stop(Which::All).unwrap();
        rig.run(0.008);
    }
    assert!(heard > rounds / 2, "{heard}");
}

#[test]
fn a_journal_replays_a_restore_exactly_and_a_save_leaves_no_trace() {
    let mut rig = project().start();
    let journal = rig.engine.record_with(Vec::new(), JournalOptions::default().embed(Embed::Everything)).unwrap();
    let [shaped, _] = ["shaped", "music"].map(|event| rig.engine.post(event).unwrap());
    rig.run(0.2);
    let state = rig.save();
    rig.run(0.2);
    let restored = rig.engine.restore_state(&state).unwrap();
    rig.engine.set_volume_db(restored.instance(shaped), -6.0).unwrap();
    rig.run(0.4);
    let recording = Recording::read(audiograph_schema::bank::Region::new(journal.finish().unwrap())).unwrap();
    let mut player = Player::new(&recording, Material::Recorded(None), None).unwrap();
    while player.advance().unwrap().is_some() {}
    assert_eq!((player.comparison().blocks, player.comparison().differing), (300, 0));
}

#[test]
fn a_game_can_save_while_its_output_runs_and_while_it_is_suspended() {
    let project = project();
    let main = Bank::open(project.build().join("main.bank")).unwrap();
    let (mut engine, renderer) = Engine::new(main, Options::default()).unwrap();
    engine.start_output(renderer, OutputOptions::default().device(Choice::Silent)).unwrap();
    let count = |engine: &mut Engine| {
        engine.post("dc").unwrap();
        State::from_bytes(engine.save_state().wait(Duration::from_secs(60)).unwrap()).unwrap().instances.len()
    };
    assert_eq!(count(&mut engine), 1);
    engine.output().suspend();
    wait_for("the output to be suspended", || engine.output().status() == Status::Suspended);
    let clock = engine.clock();
    assert_eq!((count(&mut engine), engine.clock()), (2, clock));
}
