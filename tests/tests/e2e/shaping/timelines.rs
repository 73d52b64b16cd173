//! Regions, automation, markers and edits.

use audiograph_runtime::{Happening, Post};
use audiograph_tests::{assert_near, signals::frames};

use super::{assert_hiss, assert_levels, played, playing, project, source};

#[test]
fn regions_start_on_their_frames_and_the_timeline_ends_with_the_last() {
    let play = r#"Sequence([Timeline(tracks: [(regions: [(at_ms: 700.5, play: Clip("short.wav")), (at_ms: 100, play: Clip("short.wav"))]),
        (regions: [(at_ms: 301, play: Clip("short.wav"), volume_db: -6.0206)], volume_db: -6.0206)]), Clip("hiss.wav")])"#;
    let out = played(play, 1.2);
    let level = |frame: usize| out.channel(0)[frame];
    for (frame, before, after) in [(4800, 0.0, 0.5), (14_448, 0.5, 0.625), (16_800, 0.625, 0.125), (33_624, 0.0, 0.5)] {
        assert_near(level(frame - 1), before, 1e-5);
        assert_near(level(frame), after, 1e-5);
    }
    assert_hiss(&out, (0.9505, 1.2), 0.0);
}

#[test]
fn markers_are_told_on_their_frames_but_not_those_that_a_seek_passes() {
    let (mut rig, instance) =
        playing("", r#"Timeline(markers_ms: {"go": 0, "flash": 100.5, "skipped": 400, "end": 900})"#);
    rig.run(0.2);
    rig.engine.seek(instance, 0.5).unwrap();
    rig.run(0.6);
    let told: Vec<_> = rig.notifications().into_iter().map(|it| (it.frame, it.what)).collect();
    let marker = |frame, name: &str| (frame, Happening::Marker(name.into()));
    let markers: Vec<_> = told.iter().filter(|it| matches!(it.1, Happening::Marker(_))).cloned().collect();
    assert_eq!(markers, [marker(0, "go"), marker(4824, "flash"), marker(28_800, "end")]);
    assert_eq!(told.last(), Some(&(28_800, Happening::Finished)));
}

#[test]
fn automation_has_a_shape_for_each_segment_and_reads_the_nearest_cursor() {
    let curve =
        r#"(parameter: "@time", to: Gain, points: [(0, 0), (0.2, 1), (0.4, 0.5), (0.8, 0)], eases: [In, Hold])"#;
    let inner = format!(r#"Timeline(tracks: [(regions: [(play: Clip("dc.wav"))], curves: [{curve}])])"#);
    let out = played(&format!("Timeline(tracks: [(regions: [(at_ms: 200, play: {inner})])])"), 1.2);
    // A gain arrives 5 ms after it is read.
    assert_levels(&out, &[(0.305, 0.125), (0.5, 0.5), (0.805, 0.125), (1.1, 0.0)], 0.004);
}

#[test]
fn an_events_own_curves_read_its_timeline_and_the_report_has_the_cursor() {
    let play = r#"Timeline(tracks: [(regions: [(play: Clip("dc.wav"))])], jumps: [(at_ms: 800, to_ms: 400)]),
        curves: [(parameter: "@time", to: Gain, points: [(0, 0), (1, 1)])]"#;
    let (mut rig, instance) = playing("", play);
    assert_levels(&rig.run(1.024), &[(0.605, 0.3), (1.005, 0.3)], 0.002);
    assert_near(rig.engine.explain(instance).unwrap().report.unwrap().cursor_s.unwrap(), 0.624, 1e-4);
}

#[test]
fn the_cursor_moves_with_its_buss_speed_and_not_with_its_instances_pitch() {
    let play = r#"Timeline(tracks: [(regions: [(at_ms: 400, play: Clip("short.wav"))])])"#;
    let mut rig = project("", play).start();
    rig.engine.post(Post::new("e").pitch_st(12.0)).unwrap();
    assert_eq!(rig.run(0.8).first_sound(), Some(frames(0.4)));
    rig.engine.post("e").unwrap();
    rig.run(0.2);
    rig.edit(&source(r#"buses: {"master": (pitch_st: -12)},"#, play));
    assert_eq!(rig.run(0.8).first_sound(), Some(frames(0.4)));
}

#[test]
fn edits_are_heard_where_the_cursor_is_and_what_they_leave_alone_plays_on() {
    let timeline = |first: &str, second: &str| format!("Timeline(tracks: [({first}), {second}])");
    let hiss = |at_ms: u32| format!(r#"regions: [(at_ms: {at_ms}, play: Clip("hiss.wav"))]"#);
    let (mut rig, _) = playing("", &timeline(&hiss(0), ""));
    rig.run(0.2);
    rig.edit(&source(
        "",
        &timeline(&hiss(0), r#"(regions: [(at_ms: 300, play: Clip("short.wav"), volume_db: -120)])"#),
    ));
    assert_hiss(&rig.run(0.2), (0.0, 0.2), 0.2);

    rig.edit(&source("", &timeline(&hiss(100), "")));
    assert_hiss(&rig.run(0.2), (0.02, 0.2), 0.32);

    let late = r#"regions: [(at_ms: 500, play: Clip("dc.wav")), (at_ms: 700, play: Clip("short.wav"))]"#;
    rig.edit(&source("", &timeline(late, "")));
    assert_levels(&rig.run(0.2), &[(0.03, 0.5), (0.099, 0.5), (0.1, 1.0)], 1e-5);

    rig.edit(&source("", &timeline(&format!("{late}, volume_db: -6.0206, effects: [LowPass(cutoff_hz: 5000)]"), "")));
    let out = rig.run(0.8);
    assert_levels(&out, &[(0.1, 0.5), (0.3, 0.25), (0.75, 0.0)], 1e-4);
    assert_eq!(rig.happenings().last(), Some(&Happening::Finished));
}

#[test]
fn reports_number_a_regions_nodes_as_the_source_does_and_give_their_gains() {
    let play = r#"Timeline(tracks: [(regions: [(play: Clip("dc.wav"), loop_ms: (0, 900))]),
        (regions: [(play: Random(of: [Clip("hiss.wav")]), volume_db: -3)], volume_db: -6, effects: [LowPass(cutoff_hz: 9000)])])"#;
    let (mut rig, instance) = playing("", play);
    rig.run(0.128);
    let mut clips = rig.engine.explain(instance).unwrap().report.unwrap().clips;
    clips.sort_by_key(|clip| clip.node);
    assert_eq!(Vec::from_iter(clips.iter().map(|clip| (clip.node, clip.gain_db.round()))), [(1, 0.0), (3, -9.0)]);
}

#[test]
fn after_any_small_edit_it_sounds_as_if_it_had_always_been_so_and_no_edit_clicks() {
    /// Each track's routing and volume, and each of its regions' place, offset, length and fade in.
    type Design = Vec<(usize, i32, Vec<[u32; 4]>)>;
    let text = |design: &Design| {
        let routings = ["", "effects: [LowPass(cutoff_hz: 4000)]", r#"sends: {"b": -6}"#, r#"bus: "b""#];
        let region = |[at, offset, length, fade]: &[u32; 4]| {
            format!(
                r#"(play: Clip("200.wav"), at_ms: {at}, offset_ms: {offset}, length_ms: {length}, fade_in_ms: {fade}),"#
            )
        };
        let track = |(routing, db, regions): &(usize, i32, Vec<_>)| {
            format!(
                "(volume_db: {db}, regions: [{}], {}),",
                String::from_iter(regions.iter().map(region)),
                routings[*routing]
            )
        };
        let tracks = String::from_iter(design.iter().map(track));
        source(
            r#"buses: {"b": (volume_db: -3)},"#,
            &format!("Timeline(tracks: [{tracks}], jumps: [(at_ms: 704, to_ms: 96)])"),
        )
    };
    let random = &mut fastrand::Rng::with_seed(1);
    let region =
        |random: &mut fastrand::Rng| [random.u32(..600), random.u32(1..90), random.u32(50..600), random.u32(5..50)];
    let mut design: Design = vec![(0, -12, vec![region(random), region(random)]), (1, -12, vec![region(random)])];
    let (mut live, mut fresh) = (project("", "Layer([])").start(), project("", "Layer([])").start());
    live.edit(&text(&design));
    live.engine.post("e").unwrap();
    let mut heard = live.run(0.008);
    for round in 0..60 {
        let track = random.usize(..design.len());
        let (count, regions) = (design.len(), design[track].2.len());
        match random.u32(..8) {
            0 => design[track].0 = random.usize(..4),
            1 => design[track].1 = random.i32(-20..-10),
            2 if count < 4 => design.insert(track, (random.usize(..4), -12, vec![region(random)])),
            3 if count > 1 => drop(design.remove(track)),
            4 if regions > 1 => drop(design[track].2.remove(random.usize(..regions))),
            5 if regions < 4 => design[track].2.insert(random.usize(..=regions), region(random)),
            _ => {
                let field = random.usize(..4);
                design[track].2[random.usize(..regions)][field] = region(random)[field];
            }
        }
        live.edit(&text(&design));
        let (from, audio) = (heard.frames(), live.run(0.16));
        fresh.restart(&text(&design), audiograph_runtime::Options::offline(1));
        let instance = fresh.engine.post("e").unwrap();
        fresh.engine.seek(instance, from as f64 / 48_000.0).unwrap();
        let difference = fresh.run(0.16).span(0.04..).difference(&audio.span(0.04..));
        assert!(difference < 1e-4, "in round {round} it differs by {difference}: {design:?}");
        heard = heard.then(&audio);
    }
    // A tone of 200 Hz moves by 2.6% of its peak in a frame.
    assert!(heard.largest_step() < 0.035 * heard.peak(), "{} of {}", heard.largest_step(), heard.peak());
}
