//! What a game can ask: what the banks hold, what it has set, what is playing, and what is on a bus.

use std::sync::mpsc;

use audiograph_runtime::{
    Bank, Engine, Error, EventId, Fate, Happening, Name, Options, Post, Region, Severity, Silence, Speakers, Which,
    journal::JournalOptions,
};
use audiograph_tests::{
    Project, assert_near, db,
    signals::{dc, tone},
    wait_for,
};

const SOURCE: &str = r#"(
    project: (limiter: false),
    imports: [(files: "*.wav", codec: Float)],
    banks: {"cave": (events: ["cave/*"])},
    buses: {"sfx": (), "pad": (parent: "sfx", volume_db: -6)},
    parameters: {"rpm": Number(min: 800, max: 7000, default: 900), "depth": Number(), "wave": Lfo(),
        "floor": Label(of: ["wood", "grass"], default: "grass")},
    attenuations: {"near": (rolloff: Inverse)},
    zones: {"pit": (parameter: "depth")},
    locales: {"en": ()},
    dialogue: {"story": (file: "lines.csv")},
    events: {
        "motor": (play: Loop(Switch(parameter: "floor", cases: {"wood": Clip("dc.wav"), "grass": Clip("dc.wav")})),
            attenuation: "near", bus: "sfx", properties: {"heard_m": "30"},
            curves: [(parameter: "rpm", to: Gain, points: [(0, 1), (7000, 1)]), (parameter: "wave", to: Pan, points: [(-1, 0), (1, 0)])]),
        "tone": (play: Loop(Clip("tone.wav")), bus: "pad", pan: -1),
        "hit": (play: Clip("dc.wav"), effects: [Reverb()]),
        "rev": (play: Set(parameter: "rpm", value: 5000, on: Global)),
        "cave/drip": (play: Clip("dc.wav")),
    },
)"#;

fn project() -> Project {
    let project = Project::new().mono("dc.wav", &dc(0.5, 0.1)).mono("tone.wav", &tone(1000.0, 0.5, 1.0));
    project.file("lines.csv", "key,speaker,text\nhalt,Guard,Halt\nbye,Guard,Bye\n").source(SOURCE)
}

fn texts(names: impl IntoIterator<Item = Name>) -> Vec<String> {
    names.into_iter().map(|name| name.to_string()).collect()
}

#[test]
fn a_game_can_list_all_that_it_can_name() {
    let project = project();
    let open = |name: &str| Bank::open(project.build().join(name)).unwrap();
    let (mut engine, _renderer) = Engine::new(open("main.bank"), Options::offline(1)).unwrap();
    assert_eq!(texts(engine.events()), ["hit", "motor", "rev", "tone"]);
    let banks = |engine: &Engine| {
        Vec::from_iter(engine.bank_infos().into_iter().map(|it| (it.name, it.is_loaded, it.events.len())))
    };
    assert_eq!(banks(&engine), [("cave".into(), false, 1), ("main".into(), true, 4)]);
    ["cave.bank", "lines_en.bank"].into_iter().for_each(|name| engine.load(open(name)).unwrap());
    assert_eq!(banks(&engine), [("cave".into(), true, 1), ("lines_en".into(), true, 0), ("main".into(), true, 4)]);
    assert_eq!(texts(engine.lines()), ["bye", "halt"]);
    let buses = Vec::from_iter(engine.buses().into_iter().map(|bus| format!("{} in {:?}", bus.name, bus.parent)));
    assert_eq!(buses, ["master in None", r#"pad in Some("sfx")"#, r#"sfx in Some("master")"#]);
    let parameters =
        Vec::from_iter(engine.parameters().into_iter().map(|it| (it.min, it.max, it.default, it.labels.len())));
    assert_eq!(parameters, [(0.0, 1.0, 0.0, 0), (0.0, 1.0, 1.0, 2), (800.0, 7000.0, 900.0, 0)]);
    assert!(matches!(engine.parameter_info("wave"), Err(Error::WrongParameter { .. })));

    let (motor, hit) = (engine.event_info("motor").unwrap(), engine.event_info("hit").unwrap());
    assert_eq!([motor.is_positional, motor.loops, hit.is_positional, hit.loops], [true, true, false, false]);
    assert_eq!((&*motor.bus, &*hit.bus, &*motor.properties["heard_m"]), ("sfx", "master", "30"));
    assert_eq!(texts(motor.parameters), ["floor", "rpm"]);
    for name in ["cave/drip", "rpm", "wood", "pad", "pit", "halt", "en", "cave"] {
        assert_eq!(engine.name_of(EventId::new(name).0).as_deref(), Some(name));
    }
    assert_eq!(engine.name_of(1), None);
}

#[test]
fn a_value_comes_from_the_instance_its_emitter_or_the_world_as_soon_as_it_is_set() {
    let mut rig = project().start();
    let engine = &mut rig.engine;
    let emitter = engine.add_emitter().unwrap();
    let motor = engine.post(Post::new("motor").on(emitter).select("floor", "wood")).unwrap();
    let rpms = |engine: &Engine| {
        [engine.value_on(motor, "rpm"), engine.value_on(emitter, "rpm"), engine.value("rpm")].map(Result::unwrap)
    };
    assert_eq!(rpms(engine), [900.0; 3]);
    engine.set("rpm", 1e6).unwrap();
    engine.set_on(emitter, "rpm", 2000.0).unwrap();
    assert_eq!(rpms(engine), [2000.0, 2000.0, 7000.0]);
    engine.set_on(motor, "rpm", 3000.0).unwrap();
    assert_eq!(rpms(engine), [3000.0, 2000.0, 7000.0]);
    assert_eq!(texts([engine.label_on(motor, "floor").unwrap(), engine.label("floor").unwrap()]), ["wood", "grass"]);
    assert!(matches!(engine.value("floor"), Err(Error::WrongParameter { .. })));

    let state = rig.save();
    rig.engine.set("depth", 0.5).unwrap();
    let restored = rig.engine.restore_state(&state).unwrap();
    assert_eq!(rig.engine.value_on(motor, "rpm"), Err(Error::Stale));
    assert_eq!(
        [rig.engine.value_on(restored.instance(motor), "rpm"), rig.engine.value("depth")],
        [Ok(3000.0), Ok(0.0)]
    );
}

#[test]
fn what_nodes_and_zones_set_is_seen_and_the_later_of_two_settings_wins() {
    let mut rig = project().start();
    rig.engine.set("rpm", 1000.0).unwrap();
    rig.engine.post("rev").unwrap();
    rig.engine.add_area("pit", Region::sphere([0.0; 3], 50.0)).unwrap();
    rig.run(0.096);
    assert_eq!([rig.engine.value("rpm"), rig.engine.value("depth")], [Ok(5000.0), Ok(1.0)]);
    rig.engine.post("rev").unwrap();
    rig.engine.set("rpm", 2000.0).unwrap();
    rig.run(0.096);
    assert_eq!(rig.engine.value("rpm"), Ok(2000.0));
    // The node's word comes in only after the game's next call.
    rig.engine.post("rev").unwrap();
    rig.engine.commit();
    rig.renderer.render(&mut [0.0; 256]);
    rig.engine.set("rpm", 3000.0).unwrap();
    assert_eq!(rig.engine.value("rpm"), Ok(3000.0));
}

#[test]
fn instances_can_be_listed_numbered_and_moved() {
    let mut rig = project().start_with(Options::offline(1).speakers(Speakers::Mono));
    let emitter = rig.engine.add_emitter().unwrap();
    let placed = rig.engine.post(Post::new("motor").at([0.0, 0.0, -2.0]).user_data(7)).unwrap();
    let carried = rig.engine.post(Post::new("motor").on(emitter).volume_db(-200.0)).unwrap();
    let brief = rig.engine.post("rev").unwrap();
    rig.engine.set_user_data(brief, u64::MAX).unwrap();
    assert_eq!(rig.engine.instances(Which::All).unwrap(), [placed, carried, brief]);
    assert_near(rig.run(0.096).peak(), 0.25, 1e-5);
    assert_eq!(rig.engine.instances("motor").unwrap(), [placed, carried]);
    assert_eq!((rig.engine.instances(emitter).unwrap(), rig.engine.instances("rev").unwrap()), (vec![carried], vec![]));
    assert_eq!([placed, brief].map(|it| rig.engine.fate(it).unwrap()), [Fate::Playing, Fate::Finished]);
    assert_eq!(rig.engine.fate(carried), Ok(Fate::Silent(Silence::TooQuiet)));
    assert!(rig.notifications().iter().any(|it| (it.user_data, &it.what) == (u64::MAX, &Happening::Finished)));
    assert_eq!([placed, carried].map(|it| rig.engine.user_data(it).unwrap()), [7, 0]);

    rig.engine.move_instance(placed, [0.0, 0.0, -8.0]).unwrap();
    let out = rig.run(0.4);
    assert_near(out.span(0.3..).peak(), 0.0625, 1e-4);
    assert!(out.largest_step() < 0.001, "{}", out.largest_step());
    assert_eq!(rig.engine.move_instance(carried, [0.0; 3]), Err(Error::NoPosition));
    assert_eq!(rig.engine.move_instance(placed, [f32::NAN; 3]), Err(Error::BadNumber("position")));
}

#[test]
fn a_bus_gives_its_channels_levels_its_spectrum_and_its_samples() {
    let mut rig = project().start();
    let (mut tap, mut short) = (rig.engine.tap("pad", 1.0).unwrap(), rig.engine.tap("pad", 0.008).unwrap());
    rig.engine.start_meter("pad").unwrap();
    rig.engine.post("tone").unwrap();
    let out = rig.run(0.4);
    let levels = rig.engine.channel_levels("pad").unwrap();
    assert_near(levels[0].peak_db, db(0.5) - 6.0, 0.01);
    assert_near(levels[0].rms_db, db(0.5) - 6.0 - 3.01, 0.05);
    assert!(levels.len() == 2 && levels[1].peak_db < -100.0);
    let (hz, level) = rig
        .engine
        .spectrum("pad")
        .unwrap()
        .into_iter()
        .map(|band| (band.hz, band.db))
        .max_by(|a, b| a.1.total_cmp(&b.1))
        .unwrap();
    assert_near(hz, 1000.0, 30.0);
    assert_near(level, db(0.25) - 6.0 - 0.7, 0.8);
    assert_eq!(rig.engine.spectrum("sfx"), None);

    let mut samples = vec![0.0; 2 * 48_000];
    assert_eq!((tap.read(&mut samples), tap.channels(), tap.lost_frames()), (out.frames(), 2, 0));
    assert!(samples.iter().step_by(2).zip(out.channel(0)).all(|(tapped, heard)| tapped == heard));
    assert_eq!((short.read(&mut samples), short.lost_frames()), (384, out.frames() as u64 - 384));
    let more: Vec<_> = (0..7).map(|_| rig.engine.tap("sfx", 0.1)).collect();
    assert!(more[5].is_ok() && matches!(more[6], Err(Error::Full("taps"))));
    drop(short);
    assert!(rig.engine.tap("sfx", 0.1).is_ok());
    rig.run(0.008);
}

#[test]
fn the_log_is_told_of_a_hint_once_and_of_a_journal_that_fails() {
    let mut rig = project().start();
    let (send, lines) = mpsc::channel();
    rig.engine.set_log(move |severity, line| send.send((severity, line.to_owned())).unwrap());
    let journal = rig.engine.record_with(std::io::Cursor::new([0; 64]), JournalOptions::default()).unwrap();
    wait_for("the journal to fail", || !journal.is_recording());
    rig.engine.post(Post::new("motor").at([1.0; 3])).unwrap();
    rig.run(3.2);
    let lines: Vec<_> = lines.try_iter().collect();
    assert!(
        matches!(&lines[..], [(Severity::Error, first), (Severity::Warning, second)]
        if first.starts_with("cannot write the journal") && second.contains("listener was never moved")),
        "{lines:?}"
    );
}
