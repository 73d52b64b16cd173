//! The game's calls: handles, mistakes, threads and back-pressure.

use audiograph_runtime::{Error, EventId, Fate, Happening, Hint, Options, Post, Silence, Which};
use audiograph_tests::{Project, allocations, assert_near, db, signals::*};

use crate::mix::{grain, playing, project, settled_db};

const EVENTS: &str = r#"
    parameters: {"rpm": Number(max: 8000), "surface": Label(of: ["grass", "wood"])},
    attenuations: {"near": (max_m: 40)}, buses: {"sfx": (volume_db: -6)},
    events: {"loop": (play: Loop(Clip("dc.wav"))), "shot": (play: Clip("dc.wav"), bus: "sfx"),
             "placed": (play: Sequence([Clip("dc.wav"), Silence(ms: 500)]), attenuation: "near", pitch_st: 12)}"#;

#[test]
fn mistakes_are_typed_and_leave_the_mix_alone() {
    let mut rig = project(EVENTS).start();
    let handle = rig.engine.post("loop").unwrap();
    let (ended, gone) = (rig.engine.post("shot").unwrap(), rig.engine.add_emitter().unwrap());
    rig.engine.stop(ended).unwrap();
    rig.engine.remove_emitter(gone).unwrap();
    rig.run(0.08);
    let audio = &mut rig.engine;
    assert_eq!(audio.post("lop").unwrap_err().to_string(), r#"there is no event "lop""#);
    assert_eq!(audio.post(Post::new("loop").volume_db(f32::NAN)), Err(Error::BadNumber("volume_db")));
    assert_eq!(audio.post(Post::new("loop").at([f32::INFINITY, 0.0, 0.0])), Err(Error::BadNumber("position")));
    assert_eq!(audio.post(Post::new("loop").on(gone)), Err(Error::Stale));
    assert_eq!(audio.set_pitch_st(handle, f32::INFINITY), Err(Error::BadNumber("semitones")));
    assert_eq!(audio.seek(handle, -1.0), Err(Error::BadNumber("seconds")));
    assert_eq!(audio.stop(ended), Err(Error::Stale));
    assert!(matches!(audio.set("rmp", 1.0), Err(Error::UnknownParameter(_))));
    assert!(matches!(audio.set("surface", 1.0), Err(Error::WrongParameter { .. })));
    assert!(matches!(
        audio.post(Post::new("loop").set("rpm", 1.0).select("surface", "ice")),
        Err(Error::UnknownLabel { .. })
    ));
    assert_eq!(rig.run(0.08).channel(0), dc(0.25, 0.08));
}

#[test]
fn pause_resume_and_seek_keep_the_exact_place() {
    let clip = grain(1, 48_000);
    let mut rig = project(r#"events: {"e": (play: Random(of: [Clip("a.wav"), Clip("b.wav")]))}"#)
        .mono("a.wav", &clip)
        .mono("b.wav", &clip.iter().map(|sample| -sample).collect::<Vec<_>>())
        .start();
    let handle = rig.engine.post(const { EventId::new("e") }).unwrap();
    let sign = rig.run(0.08).channel(0)[0] / clip[0];
    let from = |frame: usize| clip[frame..][..1000].iter().map(|sample| sample * sign).collect::<Vec<_>>();
    rig.engine.pause(handle).unwrap();
    assert_eq!(rig.run(0.4).last_sound(), Some(255));
    assert_eq!(rig.engine.position_s(handle), Ok(4096.0 / 48_000.0));
    rig.engine.resume(handle).unwrap();
    assert_eq!(rig.run(0.08).channel(0)[256..1256], from(4096 + 256));
    rig.engine.seek(handle, 0.5).unwrap();
    assert_eq!(rig.run(0.08).channel(0)[256..1256], from(24_000 + 256));
    assert_near(rig.engine.position_s(handle).unwrap(), 0.58, 1e-9);
}

#[test]
fn stops_reach_an_event_an_emitter_or_everything() {
    let mut rig = playing(project(EVENTS), &["loop", "shot", "shot"]);
    let emitter = rig.engine.add_emitter().unwrap();
    rig.engine.post(Post::new("loop").on(emitter)).unwrap();
    rig.engine.stop("shot").unwrap();
    assert_near(settled_db(&mut rig), db(2.0), 1e-4);
    rig.engine.stop(emitter).unwrap();
    assert_near(settled_db(&mut rig), 0.0, 1e-4);
    rig.engine.stop_over(Which::All, 100.0).unwrap();
    assert_eq!(rig.run(0.2).last_sound(), Some(4799));
}

#[test]
fn removing_an_emitter_stops_its_loops_and_lets_its_one_shots_finish() {
    let mut rig = project(EVENTS).start();
    let emitter = rig.engine.add_emitter().unwrap();
    let [looping, shot] = ["loop", "shot"].map(|event| rig.engine.post(Post::new(event).on(emitter)).unwrap());
    rig.run(0.08);
    rig.engine.remove_emitter(emitter).unwrap();
    assert_near(settled_db(&mut rig), -6.0, 1e-4);
    assert_eq!(rig.run(1.0).last_sound(), Some(frames(1.0 - 0.32) - 1));
    assert_eq!([looping, shot].map(|it| rig.engine.explain(it).unwrap().fate), [Fate::Stopped, Fate::Finished]);
}

#[test]
fn a_game_can_ask_about_events_buses_and_the_seed() {
    let mut rig = playing(project(EVENTS), &["shot"]);
    let info = rig.engine.event_info("placed").unwrap();
    assert_eq!((info.length_s, info.audible_radius_m), (Some(1.0), Some(40.0)));
    assert_eq!(rig.engine.event_info("loop").unwrap().length_s, None);
    rig.run(0.4);
    let level = rig.engine.bus_level("sfx").unwrap();
    assert_near(level.peak_db, db(0.25) - 6.0, 0.01);
    assert_near(level.rms_db, db(0.25) - 6.0, 0.01);
    assert_eq!((rig.engine.seed(), rig.engine.counters().voices), (1, 1));

    let fresh = || audiograph_runtime::Engine::from_update(Default::default(), Options::default()).unwrap().0.seed();
    assert_ne!(fresh(), fresh());
}

#[test]
fn notifications_carry_their_frames() {
    let mut rig = project(
        r#"events: {"e": (play: Sequence([Clip("1.wav"), Loop(Clip("dc.wav"))])), "shot": (play: Clip("1.wav"))}"#,
    )
    .start();
    rig.engine.post(Post::new("e").at_frame(1000)).unwrap();
    rig.engine.post(Post::new("shot").at_frame(5000)).unwrap();
    rig.run(2.1);
    let seen: Vec<_> = rig.notifications().into_iter().map(|it| (it.frame, it.what)).collect();
    use Happening::*;
    assert_eq!(seen, [(1000, Started), (5000, Started), (5240, Finished), (49_240, Looped), (97_240, Looped)]);
}

#[test]
fn markers_are_reported_on_each_pass_at_the_frame_where_they_are_heard() {
    let project = project(
        r#"imports: [(files: "dc.wav", markers: {"top": Frame(0), "late": Frame(30000)})],
        events: {"e": (play: Loop(Clip("dc.wav")), pitch_st: 12)}"#,
    );
    let mut rig = playing(project, &["e"]);
    rig.run(0.9);
    let markers = rig.notifications().into_iter().filter_map(|it| match it.what {
        Happening::Marker(name) => Some(format!("{name} {}", it.frame)),
        _ => None,
    });
    assert_eq!(markers.collect::<Vec<_>>(), ["top 0", "late 15000", "top 24000", "late 39000"]);
}

#[test]
fn worker_threads_post_and_the_game_stops_their_handles() {
    fn is_send<T: Send>(it: T) -> T {
        it
    }
    let mut rig = is_send(project(EVENTS).start());
    let workers =
        [(); 4].map(|()| rig.engine.sender()).map(|sender| std::thread::spawn(move || sender.post("loop").unwrap()));
    let handles = workers.map(|worker| worker.join().unwrap());
    rig.engine.stop(handles[0]).unwrap();
    assert_near(settled_db(&mut rig), db(3.0), 1e-4);
}

#[test]
fn a_stalled_renderer_loses_no_stop_and_refuses_posts_with_a_reason() {
    let mut rig = project(&format!("project: (limiter: false, speakers: Mono, instances: 8), {EVENTS}")).start();
    let handles = [(); 8].map(|()| rig.engine.post("loop").unwrap());
    for frame in 0..2000 {
        rig.engine.set_volume_db(handles[0], -(frame as f32) / 1999.0 * 20.0).unwrap();
        rig.engine.commit();
    }
    assert_eq!(rig.engine.post("loop"), Err(Error::Full("instances")));
    handles[1..].iter().for_each(|handle| rig.engine.stop(*handle).unwrap());
    assert_near(settled_db(&mut rig), -20.0, 1e-3);
    assert!(rig.happenings().contains(&Happening::Refused(Silence::PoolFull)));
}

#[test]
fn a_warm_frame_allocates_nothing_on_the_games_side() {
    let mut rig = project(&format!("project: (instances: 16), {EVENTS}")).start();
    let mut frame = || {
        let handle = rig.engine.post(Post::new("loop").set("rpm", 900.0)).unwrap();
        rig.engine.select("surface", "wood").unwrap();
        rig.engine.stop(handle).unwrap();
        rig.engine.commit();
        rig.renderer.render(&mut [0.0; 1024]);
        while rig.engine.poll().is_some() {}
    };
    (0..40).for_each(|_| frame());
    allocations::forbid(|| (0..1000).for_each(|_| frame()));
}

#[test]
fn the_usual_mistakes_get_hints() {
    let mut rig = project(EVENTS).start();
    assert_eq!(rig.engine.hints(), []);
    (0..4).for_each(|_| _ = rig.engine.post("loop").unwrap());
    (0..8).for_each(|_| _ = rig.engine.post(Post::new("placed").at([0.0, 0.0, 1500.0])).unwrap());
    rig.run(0.008);
    rig.engine.set("rpm", 1.0).unwrap();
    rig.renderer.render(&mut vec![0.0; 50_000]);
    let abandoned = Hint::AbandonedLoop { event: "loop".into(), instances: 4 };
    assert_eq!(
        rig.engine.hints(),
        [Hint::NeverCommitted, Hint::ListenerNeverSet, Hint::WrongUnits { typical_m: 1500.0 }, abandoned]
    );
}

#[test]
fn once_asked_a_bus_says_which_of_its_effects_take_time() {
    let source = r#"(buses: {"wet": (effects: [Reverb(), Tremolo()]), "idle": (effects: [Reverb()])},
        events: {"e": (play: Loop(Clip("a.wav")), bus: "wet")})"#;
    let mut rig = Project::new().mono("a.wav", &[0.25; 4800]).source(source).start();
    rig.engine.post("e").unwrap();
    rig.run(0.2);
    assert_eq!(rig.engine.bus_cpu("wet").unwrap().effects, [0.0; 2]);
    rig.run(0.2);
    let [wet, idle] = ["wet", "idle"].map(|bus| rig.engine.bus_cpu(bus).unwrap());
    assert!(wet.effects.iter().all(|share| *share > 0.0) && wet.total > wet.effects.iter().sum::<f32>());
    assert_eq!((idle.total, idle.effects), (0.0, vec![0.0]));
    assert_eq!(rig.engine.bus_cpu("nowhere"), Err(Error::UnknownBus(r#""nowhere""#.into())));
}
