use audiograph_runtime::{Fate, Post, Silence};
use audiograph_tests::{Rig, assert_near, db, signals::*};

use crate::mix::{grain, playing, project, settled_db};

const SURFACE: &str = r#"parameters: {"surface": Label(of: ["grass", "wood", "ice"]), "x": Number(max: 100)}"#;

pub(super) fn event(play: &str) -> Rig {
    project(&format!(r#"{SURFACE}, events: {{"e": (play: {play})}}"#)).start()
}

/// Which of the numbered clips each of so many posts plays; 0 for none.
fn picks(rig: &mut Rig, posts: usize) -> Vec<u8> {
    let mut pick = || {
        rig.engine.post("e").unwrap();
        (rig.run(0.008).channel(0)[100] * 8.0).round() as u8
    };
    (0..posts).map(|_| pick()).collect()
}

fn count(picks: &[u8], wanted: u8) -> f64 {
    picks.iter().filter(|pick| **pick == wanted).count() as f64
}

#[test]
fn random_avoids_its_last_picks_and_honours_weights() {
    let avoiding = picks(&mut event(r#"Random(of: [Clips("?.wav")], avoid_last: 2)"#), 200);
    assert!(avoiding.windows(3).all(|it| it[0] != it[1] && it[1] != it[2] && it[0] != it[2]));
    (1..=4).for_each(|clip| assert_near(count(&avoiding, clip), 50.0, 12.0));

    let weighted = r#"Random(of: [With(node: Clip("1.wav"), weight: 3), Clip("2.wav"), With(node: Clip("3.wav"), weight: 0)], avoid_last: 0)"#;
    let weighted = picks(&mut event(weighted), 400);
    assert_near(count(&weighted, 1), 300.0, 30.0);
    assert_eq!(count(&weighted, 3), 0.0);
}

#[test]
fn shuffle_deals_each_once_and_step_goes_round() {
    let dealt = picks(&mut event(r#"Shuffle([Clips("?.wav")])"#), 80);
    assert!(dealt.chunks(4).all(|round| (1..=4).all(|clip| round.contains(&clip))));
    assert!(dealt.windows(2).all(|pair| pair[0] != pair[1]) && dealt.chunks(4).any(|round| *round != dealt[..4]));
    assert_eq!(picks(&mut event(r#"Step([Clips("?.wav")])"#), 6), [1, 2, 3, 4, 1, 2]);
}

#[test]
fn chance_plays_its_share_and_explains_the_rest() {
    assert_near(count(&picks(&mut event(r#"Chance(node: Clip("1.wav"), percent: 25)"#), 400), 1), 100.0, 25.0);
    let mut rig = event(r#"Chance(node: Clip("1.wav"), percent: 0)"#);
    let handle = rig.engine.post("e").unwrap();
    rig.run(0.008);
    assert_eq!(rig.engine.explain(handle).unwrap().fate, Fate::Refused(Silence::Chance));
}

#[test]
fn a_switch_reads_the_instance_then_the_emitter_then_the_global_in_the_order_of_the_calls() {
    let mut rig = event(
        r#"Switch(parameter: "surface", cases: {"grass": Clip("1.wav"), "wood": Clip("2.wav")}, default: Clip("4.wav"))"#,
    );
    let emitter = rig.engine.add_emitter().unwrap();
    rig.engine.post(Post::new("e").on(emitter)).unwrap();
    rig.engine.select("surface", "ice").unwrap();
    rig.engine.post(Post::new("e").on(emitter)).unwrap();
    assert_eq!(rig.run(0.008).channel(0)[0] * 8.0, 1.0 + 4.0);
    rig.engine.select_on(emitter, "surface", "wood").unwrap();
    rig.engine.post(Post::new("e").on(emitter)).unwrap();
    rig.engine.post(Post::new("e").on(emitter).select("surface", "grass")).unwrap();
    assert_eq!(rig.run(0.008).channel(0)[0] * 8.0, 2.0 + 1.0);
}

#[test]
fn a_following_switch_crossfades_at_equal_power() {
    let mut rig = event(
        r#"Switch(parameter: "surface", cases: {"grass": Loop(Clip("1.wav")), "wood": Loop(Clip("2.wav"))}, follow: true, fade_ms: 100)"#,
    );
    rig.engine.post("e").unwrap();
    rig.run(0.08);
    rig.engine.select("surface", "wood").unwrap();
    let out = rig.run(0.16);
    assert_near(out.channel(0)[2400], 0.375 * 0.5_f64.sqrt(), 1e-5);
    assert_eq!(out.channel(0)[4800], 0.25);
    rig.engine.select("surface", "ice").unwrap();
    assert_eq!(rig.run(0.16).last_sound(), Some(4799));
}

#[test]
fn a_blend_crossfades_at_equal_power_and_pitches_from_where_it_was_recorded() {
    let project = project(&format!(
        r#"{SURFACE}, events: {{"e": (play: Blend(parameter: "x", layers: [
            (node: Loop(Clip("low.wav")), from: 0, to: 60, recorded_at: 25),
            (node: Loop(Clip("high.wav")), from: 40, to: 100, recorded_at: 100)]))}}"#
    ));
    let mut rig =
        playing(project.mono("low.wav", &tone(500.0, 0.5, 0.1)).mono("high.wav", &tone(3000.0, 0.5, 0.1)), &["e"]);
    for (x, low, high) in [(20.0, 1.0, 0.0), (50.0, 0.5_f64.sqrt(), 0.5_f64.sqrt()), (80.0, 0.0, 1.0)] {
        rig.engine.set("x", x).unwrap();
        let out = rig.run(0.24).span(0.04..);
        assert_near(out.rms_db(), db(0.5) - 3.01, 0.05);
        for (hz, share) in [(20.0 * x, low), (30.0 * x, high)].into_iter().filter(|it| it.1 > 0.0) {
            assert_near(out.tone_db(hz.into()), db(0.5 * share), 0.05);
        }
    }
}

#[test]
fn with_delays_and_offsets_to_the_frame() {
    let clip = grain(1, 4800);
    let project = project(r#"events: {"e": (play: With(node: Clip("a.wav"), delay_ms: 10.5, offset_ms: 50))}"#);
    let out = playing(project.mono("a.wav", &clip), &["e"]).run(0.1);
    assert_near(out.channel(0)[504 + 120], f64::from(clip[2400 + 120]) / 2.0, 1e-7);
    assert_eq!((out.channel(0)[..505].iter().sum::<f32>(), &out.channel(0)[744..2904]), (0.0, &clip[2640..]));
}

#[test]
fn a_loop_plays_its_intro_once_whatever_lies_between_it_and_the_clip() {
    let clip = grain(1, 3000);
    let unrolled: Vec<f32> = clip[..1000].iter().chain(clip[1000..2001].iter().cycle()).copied().take(9000).collect();
    for (play, skipped) in [
        (r#"Loop(Random(of: [Clip("a.wav")]))"#, 0),
        (r#"Loop(With(node: Clip("a.wav"), offset_ms: 10))"#, 480),
        (r#"Loop(With(node: Clip("a.wav"), offset_ms: 70))"#, 3360),
        (r#"With(node: Loop(Clip("a.wav")), offset_ms: 70)"#, 3360),
    ] {
        let sections = format!(
            r#"imports: [(files: "a.wav", loop_start: Frame(1000), loop_end: Frame(2001))], events: {{"e": (play: {play})}}"#
        );
        let out = playing(project(&sections).mono("a.wav", &clip), &["e"]).run(0.1);
        assert_eq!(out.channel(0)[240..], unrolled[skipped..][240..4800], "{play}");
    }
}

#[test]
fn a_repeat_does_not_drift_and_follows_its_rate() {
    let mut rig = event(r#"Repeat(node: Clip("1.wav"), every_ms: 85.7142857, times: 141)"#);
    rig.engine.post("e").unwrap();
    let wanted: Vec<_> = (0..141).map(|shot| (f64::from(shot) * 48_000.0 * 60.0 / 700.0).round() as usize).collect();
    assert_eq!(rig.run(12.5).onsets(0.1, 10), wanted);

    let mut rig = event(
        r#"With(node: Repeat(node: Clip("1.wav"), every_ms: 100), curves: [(parameter: "x", to: Rate, points: [(0, 1), (100, 4)])])"#,
    );
    rig.engine.post(Post::new("e").set("x", 100.0)).unwrap();
    assert_eq!(rig.run(0.1).onsets(0.1, 10), [0, 1200, 2400, 3600]);
}

#[test]
fn a_scatter_starts_at_random_times_and_distances_all_round() {
    let project = project(
        r#"project: (limiter: false), attenuations: {"a": (rolloff: Inverse)},
        events: {"e": (play: Scatter(node: Clip("4.wav"), every_ms: (20, 60), radius_m: (5, 10)), attenuation: "a")}"#,
    );
    let out = playing(project, &["e"]).run(4.0);
    let (left, right) = (out.channel(0), out.channel(1));
    let starts: Vec<_> =
        (1..left.len()).filter(|&at| left[at - 1] + right[at - 1] == 0.0 && left[at] + right[at] > 0.0).collect();
    assert_near(starts.len() as f64, 100.0, 10.0);
    assert!(starts.windows(2).all(|pair| (959..=2881).contains(&(pair[1] - pair[0]))));
    assert!(starts.iter().all(|&at| (0.0499..=0.1001).contains(&left[at].hypot(right[at]))));
    assert_near(starts.iter().filter(|&&at| left[at] > right[at]).count() as f64, 50.0, 15.0);
}

#[test]
fn actions_post_stop_pause_and_set() {
    let project = project(&format!(
        r#"{SURFACE}, buses: {{"world": ()}}, events: {{
            "bed": (play: Loop(Clip("dc.wav")), bus: "world", curves: [(parameter: "x", to: VolumeDb, points: [(0, 0), (100, -20)])]),
            "start": (play: Sequence([Silence(ms: 12.5), Post("bed")])), "lower": (play: Set(parameter: "x", value: 50)),
            "pause": (play: Pause(bus: "world")), "resume": (play: Resume(bus: "world")), "end": (play: Stop(event: "bed"))}}"#
    ));
    let mut rig = playing(project, &["start"]);
    assert_eq!(rig.run(0.08).first_sound(), Some(600));
    for (event, wanted_db) in [("lower", Some(-10.0)), ("pause", None), ("resume", Some(-10.0)), ("end", None)] {
        rig.engine.post(event).unwrap();
        match wanted_db {
            Some(db) => assert_near(settled_db(&mut rig), db, 1e-3),
            None => assert!(rig.run(0.08).span(0.006..).is_silent()),
        }
    }
    assert_eq!(rig.engine.counters().instances, 0);
}

#[test]
fn an_unrelated_event_changes_no_choice() {
    let heard = |other_too: bool| {
        let mut rig = project(
            r#"events: {"e": (play: Random(of: [Clips("?.wav")])), "other": (play: Random(of: [Clips("?.wav")]), volume_db: -120)}"#,
        )
        .start();
        let mut pick = || {
            other_too.then(|| rig.engine.post("other").unwrap());
            picks(&mut rig, 1)[0]
        };
        (0..40).map(|_| pick()).collect::<Vec<_>>()
    };
    assert_eq!(heard(true), heard(false));
}

#[test]
fn a_seek_into_a_repeat_picks_up_its_sounds_and_one_past_it_lands_on_what_follows() {
    let play = r#"Sequence([Repeat(node: Clip("dc.wav"), every_ms: 600, times: 3), Clip("dc.wav")])"#;
    // The starts last from 0, 0.6 and 1.2 s for a second each, and the last clip from 2.2 to 3.2 s.
    for (seek_s, sounding) in [(0.3, 1.0), (0.6, 2.0), (0.9, 2.0), (1.1, 1.0), (1.9, 1.0), (2.7, 1.0)] {
        let mut rig = event(play);
        let handle = rig.engine.post("e").unwrap();
        rig.run(0.08);
        rig.engine.seek(handle, seek_s).unwrap();
        let out = rig.run(3.2);
        assert_eq!(out.channel(0)[2400], 0.25 * sounding, "{seek_s}");
        assert_near(out.last_sound().unwrap() as f64, (3.2 - seek_s) * 48_000.0, 1.5);
    }
}

#[test]
fn a_seek_into_a_repeat_never_multiplies_its_latest_choice() {
    let mut rig =
        event(r#"Repeat(node: Step([Clip("1.wav"), Clip("1.wav"), Clip("dc.wav")]), every_ms: 100, times: 3)"#);
    let handle = rig.engine.post("e").unwrap();
    rig.run(0.24);
    rig.engine.seek(handle, 0.24).unwrap();
    assert_eq!(rig.run(0.08).span(0.02..).peak(), 0.25);
}
