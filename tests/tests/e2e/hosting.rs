//! What a host decides: its rate, its threads, when time stands still, and who holds a bank.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

use audiograph_runtime::{Bank, BankError, Engine, Error, Options, Workers};
use audiograph_tests::{
    Audio, Project, allocations, assert_near, db,
    signals::{dc, noise, tone},
    wait_for,
};

fn project() -> Project {
    let project = Project::new().mono("dc.wav", &dc(0.5, 6.0)).mono("tone.wav", &tone(1000.0, 0.5, 1.0));
    project.mono("hiss.wav", &noise(1, 0.2, 1.0)).source(
        r#"(project: (speakers: Mono, limiter: false), banks: {"cave": (events: ["cave/*"])},
        imports: [(files: "*.wav", codec: Float), (files: "dc.wav", stream: true)],
        events: {"stream": (play: Clip("dc.wav")), "tone": (play: Loop(Clip("tone.wav"))), "cave/hiss": (play: Clip("hiss.wav"))})"#,
    )
}

#[test]
fn a_host_pulls_at_its_own_rate_in_buffers_of_any_size() {
    let pull = |buffer: usize| {
        let mut rig = project().start_with(Options::offline(1).output_rate(44_100));
        rig.engine.post("tone").unwrap();
        rig.engine.commit();
        let mut samples = vec![0.0; 44_100];
        samples.chunks_mut(buffer).for_each(|out| allocations::forbid(|| rig.renderer.render(out)));
        assert_eq!((rig.renderer.sample_rate(), rig.engine.sample_rate()), (44_100, 48_000));
        assert_near(rig.engine.clock() as f64, 48_000.0, 512.0);
        Audio::from_interleaved(44_100, 1, &samples)
    };
    let out = pull(441);
    assert_near(out.span(0.1..).frequency(), 1000.0, 0.01);
    assert_near(out.span(0.1..).rms_db(), db(0.5) - 3.01, 0.01);
    assert_eq!(pull(37).difference(&out), 0.0);
    let main = Bank::open(project().build().join("main.bank")).unwrap();
    assert_eq!(Engine::new(main, Options::default().output_rate(0)).err(), Some(Error::BadNumber("output_rate")));
}

#[test]
fn suspending_fades_what_a_host_pulls_and_stops_the_clock() {
    let mut rig = project().start();
    let stream = rig.engine.post("stream").unwrap();
    rig.run(0.096);
    rig.engine.output().suspend();
    let out = rig.run(0.4);
    assert_near(out.channel(0)[239], 0.25, 1e-4);
    assert!(out.span(0.011..).is_silent());
    assert_near(rig.engine.position_s(stream).unwrap(), 0.106, 0.003);
    assert!(rig.engine.save_state().try_bytes().is_none() && !rig.save().is_empty());
    rig.engine.set_suspended(false);
    let out = rig.run(0.096);
    assert_near(out.channel(0)[239], 0.25, 1e-4);
    assert_eq!(out.channel(0)[1000], 0.5);
}

#[test]
fn each_worker_starts_with_the_hosts_call_and_has_ended_once_the_renderer_is_dropped() {
    let started = Arc::new(AtomicUsize::new(0));
    let counter = started.clone();
    let workers = Workers::new(3).on_start(move || _ = counter.fetch_add(1, Relaxed));
    let rig = project().start_with(Options::offline(1).workers(workers));
    wait_for("the workers", || started.load(Relaxed) == 3);
    drop(rig);
    assert_eq!(Arc::strong_count(&started), 1);
}

#[test]
fn with_no_workers_streams_play_on_commits_or_on_the_hosts_jobs_and_on_nothing_else() {
    let project = project();
    let level_after = |takes_jobs: bool, runs_jobs: bool| {
        let main = Bank::open(project.build().join("main.bank")).unwrap();
        let (mut engine, mut renderer) = Engine::new(main, Options::default().workers(Workers::new(0))).unwrap();
        let (jobs, mut out) = (takes_jobs.then(|| engine.take_jobs()), [0.0; 800]);
        engine.post("stream").unwrap();
        for _ in 0..240 {
            engine.commit();
            while jobs.as_ref().is_some_and(|jobs| runs_jobs && jobs.run()) {}
            allocations::forbid(|| renderer.render(&mut out));
        }
        (out[799], engine.counters().underruns)
    };
    assert_eq!(
        [level_after(false, false), level_after(true, true), level_after(true, false)],
        [(0.5, 0), (0.5, 0), (0.0, 1)]
    );
}

#[test]
fn a_bank_stays_until_all_who_hold_it_have_let_go() {
    let banks = project();
    let open = |name| Bank::open(banks.build().join(name)).unwrap();
    let (mut engine, _renderer) = Engine::new(open("main.bank"), Options::offline(1)).unwrap();
    assert_eq!(engine.hold_bank("cave"), Err(BankError::NotLoaded("cave".into()).into()));
    engine.load(open("cave.bank")).unwrap();
    engine.hold_bank("cave").unwrap();
    engine.reload([open("cave.bank")]).unwrap();
    engine.unload("cave").unwrap();
    assert!(engine.post("cave/hiss").is_ok());
    engine.unload("cave").unwrap();
    assert!(matches!(engine.post("cave/hiss"), Err(Error::BankNotLoaded { .. })));
}

#[test]
fn an_engine_accounts_for_its_memory_which_follows_the_projects_counts() {
    let events: String = (0..2000)
        .map(|index| format!(r#""e{index}": (play: Loop(Random(of: [Clip("a.wav"), Clip("a.wav")]))),"#))
        .collect();
    let many = Project::new()
        .mono("a.wav", &dc(0.5, 0.1))
        .source(&format!("(project: (instances: 16, voices: 8), events: {{ {events} }})"));
    let plain = Project::new().mono("a.wav", &dc(0.5, 0.1)).source("()");
    for (project, most) in [(Project::sample(), 10e6), (many, 10e6), (plain, 30e6)] {
        let path = project.build().join("main.bank");
        // With no workers, it is all on this thread. The first engine also makes tables that all later ones share.
        let start = || {
            let (mut engine, mut renderer) =
                Engine::new(Bank::open(&path).unwrap(), Options::offline(1).workers(Workers::new(0))).unwrap();
            renderer.render_block();
            engine.commit();
            (engine, renderer)
        };
        drop(start());
        let ((engine, _renderer), usage) = allocations::count(start);
        let memory = engine.memory();
        let (taken, counted) = (usage.net_bytes as f64 - memory.media as f64, (memory.total() - memory.media) as f64);
        println!("{taken} {memory:?}");
        assert!(taken < most && (0.8..=1.0).contains(&(counted / taken)), "{taken} bytes, and {memory:?}");
    }
}
