//! Any edit, under a steady tone.

use audiograph_runtime::tools::Update;
use audiograph_schema::bank::Region;
use audiograph_tests::{Audio, Project, allocations, assert_near, random::Design};
use fastrand::Rng;

fn source(design: &Design) -> String {
    format!("(project: (limiter: false, instances: 16, emitters: 1, voices: 16), {})", design.sections("", ""))
}

/// Sources that each differ from the last by one to three edits.
fn sources(seed: u64, count: usize) -> Vec<String> {
    let (mut random, mut design) = (Rng::with_seed(seed), Design::chain());
    let next = |_| {
        (0..random.u32(1..=3)).for_each(|_| design.edit(&mut random));
        source(&design)
    };
    (0..count).map(next).collect()
}

fn start(source: &str) -> audiograph_tests::Rig {
    let mut rig = Design::audio(Project::new()).source(source).start();
    rig.engine.post("key").unwrap();
    rig.engine.post("tone").unwrap();
    rig
}

/// The sharpest bend in the waveform, as a share of its peak. The tones have 0.001, and the corner of a 5 ms fade adds
/// 0.004; a gain that jumps by a quarter of a decibel has up to 0.03.
fn roughness(audio: &Audio) -> f64 {
    let bends = audio.channel(0).windows(3).map(|three| f64::from(three[0] - 2.0 * three[1] + three[2]).abs());
    bends.fold(0.0, f64::max) / audio.peak().max(0.05)
}

#[test]
fn random_edits_never_click_and_settle_at_the_levels_of_a_fresh_load() {
    let seeds = std::env::var("AUDIOGRAPH_SEEDS").map_or(4, |count| count.parse().unwrap());
    for seed in 0..seeds {
        let (sources, mut random) = (sources(seed, 41), Rng::with_seed(seed));
        let mut rig = start(&sources[0]);
        let mut before = rig.run(0.2).span(0.19..);
        for (step, pair) in sources.windows(2).enumerate() {
            let story = || format!("seed {seed}, step {step}, from\n{}\nto\n{}", pair[0], pair[1]);
            rig.edit(&pair[1]);
            // Some edits come before the last has faded.
            let settles = step % 4 == 3;
            let audio = rig.run(if settles { 0.4 } else { 0.008 * f64::from(random.u32(1..8)) });
            let joined = before.then(&audio);
            assert!(roughness(&joined) < 0.02, "a click of {:.3} at {}", roughness(&joined), story());
            if settles {
                let (live, fresh) = (audio.span(0.3..).rms_db(), start(&pair[1]).run(0.4).span(0.3..).rms_db());
                assert!((live - fresh).abs() < 0.05, "{live:.2} dB against {fresh:.2} dB at {}", story());
            }
            before = joined.slice(joined.frames().saturating_sub(960)..);
        }
    }
}

#[test]
fn a_bus_that_comes_back_uses_the_impulse_that_changed_while_it_was_gone() {
    let mut rig = start(&source(&Design::room(true, 0)));
    for (exists, impulse) in [(false, 0), (false, 1), (true, 1)] {
        rig.run(0.08);
        rig.edit(&source(&Design::room(exists, impulse)));
    }
    // The tone, centred, and two equal echoes that are a twelfth of its cycle apart.
    assert_near(rig.run(0.2).span(0.1..).rms_db(), -16.99 - 3.01 - 0.30, 0.02);
}

#[test]
fn going_round_the_same_edits_again_takes_no_more_memory() {
    let sources = sources(9, 30);
    let mut rig = start(&sources[29]);
    let (mut session, remote) = (rig.project.session(), rig.engine.remote());
    let compile = |source: &String| {
        session.set_source("main.audiograph", Some(source.as_str().into()));
        session.compile()
    };
    let builds: Vec<_> = sources.iter().map(compile).collect();
    // The log of notifications grows up to a fixed size, so it is filled first.
    (0..2000).for_each(|_| assert!(rig.engine.post("nothing").is_err()));
    let mut go_round = |rounds: usize| {
        for build in builds.iter().cycle().take(rounds * builds.len()) {
            let (patch, has) = (remote.content().diff(&build.content), |hash| remote.media(hash).is_some());
            remote.apply(Update::edit(patch, has, |hash| build.blobs.read(hash).map(Region::new)).unwrap()).unwrap();
            rig.run(0.024);
        }
        rig.run(0.4).rms_db()
    };
    let level = go_round(2);
    let (again, usage) = allocations::count(|| go_round(6));
    assert_near(again, level, 0.05);
    assert!(usage.net_bytes < 4096, "180 edits left {} bytes behind", usage.net_bytes);
}

#[test]
fn effects_that_an_event_loses_while_it_is_not_playing_are_freed() {
    let source = |effects| format!(r#"(events: {{"e": (play: Clip("tone0.wav"), effects: [{effects}])}})"#);
    let mut rig = Design::audio(Project::new()).source(&source("")).start();
    let mut add_and_remove = || {
        for effects in ["Delay()", ""] {
            rig.edit(&source(effects));
            rig.run(0.008);
        }
    };
    add_and_remove();
    let ((), usage) = allocations::count(|| (0..3).for_each(|_| add_and_remove()));
    // One delay line alone is over a megabyte.
    assert!(usage.net_bytes < 100_000, "{} bytes were left behind", usage.net_bytes);
}

#[test]
fn an_edit_after_a_seek_makes_no_pick_of_the_old_nodes_again() {
    let source =
        |play: &str| format!(r#"(project: (speakers: Mono, limiter: false), events: {{"e": (play: {play})}})"#);
    let old = source(r#"Loop(Step([Clip("a.wav"), Clip("a.wav"), Clip("a.wav")]))"#);
    let mut rig =
        audiograph_tests::Project::new().mono("a.wav", &audiograph_tests::signals::dc(0.5, 0.1)).source(&old).start();
    let instance = rig.engine.post("e").unwrap();
    rig.run(0.4);
    rig.engine.seek(instance, 0.12).unwrap();
    rig.run(0.016);
    rig.edit(&source(r#"Repeat(node: Step([Clip("a.wav")]), every_ms: 100)"#));
    audiograph_tests::assert_near(rig.run(0.2).span(0.1..).rms_db(), -6.02, 0.05);
}
