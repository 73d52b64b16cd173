//! Interactive music, on click tracks. Each beat's click has a level of its own, which says what played it.

use audiograph_runtime::{Happening, Instance, MusicPosition, Post};
use audiograph_tests::{Audio, Project, Rig, assert_near};

use crate::mix::{project, source};

/// A beat at 600 BPM.
const BEAT: usize = 4800;

/// So many beats of clicks, numbered up from `first`, in 256ths.
fn clicks(first: u16, beats: usize) -> Vec<f32> {
    let mut samples = vec![0.0; beats * BEAT];
    samples.iter_mut().step_by(BEAT).zip(first..).for_each(|(sample, number)| *sample = f32::from(number) / 256.0);
    samples
}

/// The number that sounds on each beat, with 0 for none. Fails on any sound between beats.
#[track_caller]
fn beats(out: &Audio) -> Vec<u16> {
    let stray = out.channel(0).iter().enumerate().find(|(frame, sample)| frame % BEAT != 0 && **sample != 0.0);
    assert_eq!(stray, None);
    out.channel(0).iter().step_by(BEAT).map(|sample| (sample * 256.0).round() as u16).collect()
}

/// Section "a" is two bars, numbered from 1, with a tail of one beat. "b" is numbered from 21 and "c" from 41.
fn sections(b: &str, rules: &str) -> String {
    format!(
        r#"parameters: {{"m": Label(of: ["a", "b", "c", "none"]), "x": Number()}}, events: {{
            "sting": (play: Clip("100.wav"), quantise: Bar),
            "music": (play: Music(bpm: 600, parameter: "m", transitions: [{rules}], sections: {{
                "a": (segments: [(play: Clip("a.wav"), bars: 2, markers: {{"mid": 6}})]),
                "b": {b},
                "c": (segments: [(play: Clip("c.wav"))]),
            }}))}}"#
    )
}

const B: &str = r#"(segments: [(play: Clip("b.wav"), markers: {"in": 5})])"#;

fn piece(b: &str, rules: &str) -> Project {
    let tracks = [("a", 1, 9), ("b", 21, 8), ("c", 41, 4), ("bridge", 61, 2), ("100", 100, 1)];
    tracks.iter().fold(project(&sections(b, rules)), |it, (name, first, beats)| {
        it.mono(&format!("{name}.wav"), &clicks(*first, *beats))
    })
}

/// Plays for twelve beats, selecting each label just before the middle of its beat.
fn perform(project: Project, labels: &[(usize, &str)]) -> Audio {
    let (mut rig, _) = start(project);
    let mut out = rig.run_frames(0);
    for &(beat, label) in labels {
        out = out.clone().then(&rig.run_frames((beat * BEAT + BEAT / 2) / 128 * 128 - out.frames()));
        rig.engine.select("m", label).unwrap();
    }
    out.clone().then(&rig.run_frames(12 * BEAT - out.frames()))
}

fn start(project: Project) -> (Rig, Instance) {
    let mut rig = project.start();
    let handle = rig.engine.post("music").unwrap();
    (rig, handle)
}

#[test]
fn each_way_of_leaving_and_entering_lands_on_its_frame() {
    for (rule, wanted) in [
        ("", [1, 2, 3, 4, 21, 22, 23, 24, 25, 26, 27, 28]),
        ("(leave: Beat)", [1, 2, 21, 22, 23, 24, 25, 26, 27, 28, 21, 22]),
        ("(leave: Marker)", [1, 2, 3, 4, 5, 6, 21, 22, 23, 24, 25, 26]),
        ("(leave: Exit)", [1, 2, 3, 4, 5, 6, 7, 8, 9 + 21, 22, 23, 24]),
        ("(leave: Exit, fade_out_ms: 0)", [1, 2, 3, 4, 5, 6, 7, 8, 21, 22, 23, 24]),
        ("(leave: Beat, enter: SamePosition)", [1, 2, 23, 24, 25, 26, 27, 28, 21, 22, 23, 24]),
        ("(leave: Now, enter: SamePosition)", [1, 2, 23, 24, 25, 26, 27, 28, 21, 22, 23, 24]),
        (r#"(to: "b", enter: Marker("in"))"#, [1, 2, 3, 4, 26, 27, 28, 21, 22, 23, 24, 25]),
        (r#"(bridge: (play: Clip("bridge.wav")))"#, [1, 2, 3, 4, 61, 62, 21, 22, 23, 24, 25, 26]),
        (r#"(stinger: "sting")"#, [1, 2, 3, 4, 121, 22, 23, 24, 25, 26, 27, 28]),
        (
            r#"(from: "a", to: "b", leave: Marker), (to: "b", leave: Beat), (from: "c", to: "b")"#,
            [1, 2, 3, 4, 5, 6, 21, 22, 23, 24, 25, 26],
        ),
    ] {
        assert_eq!(beats(&perform(piece(B, rule), &[(1, "b")])), wanted, "{rule}");
    }
    let at_once = perform(piece(B, "(leave: Now)"), &[(1, "b")]);
    assert_eq!(at_once.onsets(0.001, 1)[..4], [0, BEAT, 7168, 7168 + BEAT]);
}

#[test]
fn a_crossfade_is_equal_power_from_the_point_of_leaving() {
    let out = perform(piece(B, "(fade_out_ms: 200, fade_in_ms: 200)"), &[(1, "b")]);
    assert_near(out.channel(0)[5 * BEAT] * 256.0, (6.0 + 22.0) * 0.5_f64.sqrt(), 1e-3);
    assert_eq!([4, 6].map(|beat| out.channel(0)[beat * BEAT] * 256.0), [5.0, 23.0]);
}

#[test]
fn a_pickup_comes_before_the_entry_and_the_last_request_wins() {
    let pickup = r#"(segments: [(play: Clip("b.wav"), pickup_beats: 2, bars: 1)])"#;
    assert_eq!(
        beats(&perform(piece(pickup, ""), &[(0, "b")]))[..9],
        [1, 2, 3 + 21, 4 + 22, 23, 24, 25 + 21, 26 + 22, 27 + 23]
    );
    assert_eq!(beats(&perform(piece(pickup, ""), &[(0, "b"), (2, "c")]))[..6], [1, 2, 3 + 21, 4, 41, 42]);
    assert_eq!(beats(&perform(piece(pickup, ""), &[(0, "b"), (1, "a")]))[..10], [1, 2, 3, 4, 5, 6, 7, 8, 9 + 1, 2]);
    let bridged = piece(B, r#"(bridge: (play: Clip("bridge.wav")))"#);
    assert_eq!(beats(&perform(bridged, &[(0, "b"), (4, "c")]))[3..8], [4, 61, 62, 41, 42]);
}

#[test]
fn a_section_is_entered_where_it_was_left_and_a_label_with_none_is_silence() {
    let out = perform(
        piece(B, r#"(leave: Beat), (to: "a", leave: Beat, enter: WhereLeft)"#),
        &[(2, "b"), (4, "a"), (7, "none")],
    );
    assert_eq!(beats(&out), [1, 2, 3, 21, 22, 4, 5, 6, 0, 0, 0, 0]);
}

#[test]
fn segments_go_in_order_round_or_at_random() {
    let heard = |order: &str| {
        let segments =
            r#"(play: Clip("100.wav")), (play: Clip("bridge.wav"), bars: 0.25), (play: Clip("c.wav"), bars: 0.25)"#;
        let short = piece(&format!("(order: {order}, segments: [{segments}])"), "");
        let mut rig = short.mono("bridge.wav", &clicks(61, 1)).mono("c.wav", &clicks(41, 1)).start();
        rig.engine.post(Post::new("music").select("m", "b")).unwrap();
        beats(&rig.run_frames(24 * BEAT))
    };
    assert_eq!(heard("Loop")[..5], [100, 61, 41, 100, 61]);
    assert_eq!(heard("Once")[..5], [100, 61, 41, 0, 0]);
    assert_eq!(heard("RepeatLast")[..5], [100, 61, 41, 41, 41]);
    let random = heard("Random");
    assert!(
        random.windows(2).all(|pair| pair[0] != pair[1] && pair[1] != 0) && random.windows(3).any(|it| it[0] == it[2])
    );
}

#[test]
fn beats_and_markers_are_announced_ahead_through_changes_of_tempo_and_metre() {
    let changing = r#"(segments: [(play: Clip("b.wav"), beats_per_bar: 2, bars: 2, changes: [(bar: 2, bpm: 400, beats_per_bar: 3)], markers: {"hit": 2.5})])"#;
    let mut rig = piece(changing, "").start();
    rig.engine.post(Post::new("music").select("m", "b").at_frame(77)).unwrap();
    rig.run_frames(32_000 - 9600);
    let told = rig.notifications().into_iter().filter_map(|it| match it.what {
        Happening::Beat(beat) => Some((it.frame - 77, format!("{}.{} at {}", beat.bar, beat.beat, beat.bpm))),
        Happening::Marker(name) => Some((it.frame - 77, name.to_string())),
        _ => None,
    });
    let wanted = [
        (0, "1.1 at 600"),
        (4800, "1.2 at 600"),
        (9600, "2.1 at 400"),
        (13_200, "hit"),
        (16_800, "2.2 at 400"),
        (24_000, "2.3 at 400"),
        (31_200, "1.1 at 600"),
    ];
    assert_eq!(told.collect::<Vec<_>>(), wanted.map(|(frame, text)| (frame, text.to_owned())));
}

#[test]
fn an_event_waits_for_the_bar_and_a_stem_comes_in_on_it() {
    let stems = r#"(segments: [(play: Layer([Clip("b.wav"),
        With(node: Clip("a.wav"), quantise: Bar, curves: [(parameter: "x", to: Gain, points: [(0, 0), (1, 1)])])]), bars: 2)])"#;
    let mut rig = piece(stems, "").start();
    rig.engine.post(Post::new("music").select("m", "b")).unwrap();
    let before = rig.run_frames(1280);
    rig.engine.set("x", 1.0).unwrap();
    rig.engine.post("sting").unwrap();
    assert_eq!(beats(&before.then(&rig.run_frames(6 * BEAT))), [21, 22, 23, 24, 25 + 5 + 100, 26 + 6, 27 + 7]);
}

#[test]
fn a_delay_and_an_lfo_follow_the_tempo() {
    let project = piece(B, "").file(
        "more.audiograph",
        r#"(parameters: {"gate": Lfo(rate_hz: 0.1, beats: 2, wave: Square)},
            buses: {"echo": (effects: [Delay(time_ms: 30, beats: 1.5, feedback: 0)])},
            events: {"echoed": (play: Clip("100.wav"), bus: "echo"),
                "gated": (play: Loop(Clip("dc.wav")), curves: [(parameter: "gate", to: Gain, points: [(-1, 0), (1, 1)])])})"#,
    );
    let (mut rig, handle) = start(project);
    rig.engine.set_volume_db(handle, -120.0).unwrap();
    rig.run_frames(4 * BEAT);
    rig.engine.post("echoed").unwrap();
    assert_eq!(rig.run_frames(4 * BEAT).onsets(0.1, 10), [BEAT * 3 / 2]);
    rig.engine.post("gated").unwrap();
    let out = rig.run_frames(4 * BEAT);
    assert_eq!([0, 1, 2, 3].map(|beat| out.channel(0)[beat * BEAT + BEAT / 2]), [0.25, 0.0, 0.25, 0.0]);
}

#[test]
fn a_pause_shifts_the_music_and_what_waits_for_it_by_whole_blocks() {
    let (mut rig, handle) = start(piece(B, ""));
    rig.run_frames(6400);
    rig.engine.select("m", "b").unwrap();
    rig.engine.post("sting").unwrap();
    rig.engine.pause(handle).unwrap();
    assert!(rig.run(1.0 - 0.008).is_silent());
    rig.engine.resume(handle).unwrap();
    // It ran on for the two blocks of its fade.
    assert_eq!(beats(&rig.run_frames(5 * BEAT).slice(2 * BEAT - 6656..)), [3, 4, 121, 22, 23]);
}

#[test]
fn a_position_is_saved_restored_and_kept_through_an_edit() {
    let (mut rig, handle) = start(piece(B, ""));
    rig.engine.select("m", "b").unwrap();
    let mut observer = rig.engine.remote().observe();
    let before = rig.run_frames(4 * BEAT + 6400);
    rig.engine.select("m", "c").unwrap();
    rig.run_frames(1024);
    let (saved, report) = (rig.engine.music_position(handle).unwrap().unwrap(), observer.frame().music.remove(0));
    assert_eq!((before.frames(), saved.section, report.beat.bar, report.beat.beat), (25_600, "b".into(), 2, 2));
    assert_near(saved.beat, 26_624.0 / 4800.0, 1e-9);
    assert_near(report.pending.unwrap().1, 0.8 - 26_624.0 / 48_000.0, 1e-9);

    let (mut rig, handle) = start(piece(B, ""));
    rig.engine.restore_music(handle, MusicPosition { beat: 5.2, ..saved }).unwrap();
    let before = rig.run_frames(3840 + 1280);
    rig.edit(&source(&sections(B, "(leave: Beat)")));
    assert_eq!(beats(&before.then(&rig.run_frames(3 * BEAT)).slice(3840..)), [27, 28, 21, 22]);
}

/// The place of a click that has been resampled, to a fraction of a frame.
fn centre(samples: &[f32]) -> f64 {
    let (moment, sum) = samples
        .iter()
        .zip(0..)
        .fold((0.0, 0.0), |(moment, sum), (x, at)| (moment + f64::from(*x) * f64::from(at), sum + f64::from(*x)));
    moment / sum
}

/// Loops a bar of 44.1 kHz stems at 133.7 BPM, unheard but for the last, and checks that bar's place.
fn assert_no_drift(bars: u32) {
    let (bar_s, mut stem) = (4.0 * 60.0 / 133.7, vec![0.0; 44_100]);
    stem[441] = 0.5;
    let project = project(
        r#"imports: [(files: "stream.wav", stream: true)], events: {"music": (play: Music(bpm: 133.7, sections: {"a": (segments: [
            (play: Layer([Clip("stem.wav"), With(node: Clip("stream.wav"), volume_db: -6.0206)]), bars: 1)])}))}"#,
    );
    let (mut rig, handle) = start(project.wav("stem.wav", 44_100, &[&stem]).wav("stream.wav", 44_100, &[&stem]));
    rig.engine.set_volume_db(handle, -120.0).unwrap();
    rig.engine.commit();
    let click = (f64::from(bars) * bar_s + 0.01) * 48_000.0;
    let first_block = click as u64 / 128 - 40;
    (0..first_block).for_each(|_| _ = rig.renderer.render_block());
    rig.engine.set_volume_db(handle, 0.0).unwrap();
    let out = rig.run_frames(80 * 128);
    assert_near(centre(out.channel(0)) + first_block as f64 * 128.0, click, 0.02);
    assert_near(out.channel(0).iter().sum::<f32>(), 0.75 * 48_000.0 / 44_100.0, 0.005);
}

#[test]
fn stems_at_another_rate_have_not_drifted_after_an_hour() {
    assert_no_drift(1);
    assert_no_drift(2006);
}

#[test]
fn a_stream_that_starves_returns_in_time_for_the_transition() {
    let project = piece(B, "(leave: Exit, fade_out_ms: 0)")
        .file("streams.audiograph", r#"(imports: [(files: "*.wav", stream: true)])"#);
    let (mut rig, _) = start(project);
    let before = rig.run_frames(2 * BEAT + 3200);
    rig.engine.select("m", "b").unwrap();
    rig.engine.force_starvation(true);
    let starved = rig.run_frames(9600);
    rig.engine.force_starvation(false);
    let out = before.then(&starved).then(&rig.run_frames(6 * BEAT));
    assert_eq!(beats(&out), [1, 2, 3, 0, 0, 6, 7, 8, 21, 22, 23]);
    assert_eq!(rig.engine.counters().underruns, 1);
}

#[test]
fn a_sustain_releases_at_the_exit_cue_of_its_music_under_the_tail() {
    let stopped = |label: &str, beat: usize| {
        let project = piece(B, "(leave: Exit)");
        project.replace("main.audiograph", "play: Music(", r#"play: Sustain(release: Clip("100.wav"), hold: Music("#);
        project.replace("main.audiograph", "\n            }))}", "\n            })))}");
        let (mut rig, handle) = start(project);
        let before = rig.run_frames(BEAT / 128 * 128);
        rig.engine.select("m", label).unwrap();
        let before = before.clone().then(&rig.run_frames((beat * BEAT + BEAT / 2) / 128 * 128 - before.frames()));
        rig.engine.stop(handle).unwrap();
        let out = before.clone().then(&rig.run_frames(14 * BEAT - before.frames()));
        rig.engine.commit();
        assert!(!rig.engine.is_playing(handle));
        beats(&out)
    };
    assert_eq!(stopped("a", 2), [1, 2, 3, 4, 5, 6, 7, 8, 9 + 100, 0, 0, 0, 0, 0]);
    // A transition that is still to come is called off.
    assert_eq!(stopped("c", 2), [1, 2, 3, 4, 5, 6, 7, 8, 9 + 100, 0, 0, 0, 0, 0]);
    assert_eq!(stopped("c", 9), [1, 2, 3, 4, 5, 6, 7, 8, 9 + 41, 42, 43, 44, 100, 0]);
}

#[test]
fn a_position_is_restored_behind_an_intro_and_over_a_label_of_the_instances_own() {
    let music = r#"Music(bpm: 600, parameter: "m", sections: {
        "a": (segments: [(play: Clip("a.wav"), bars: 2)]), "b": (segments: [(play: Clip("b.wav"))])})"#;
    for play in [format!("Sequence([Silence(ms: 200), {music}])"), format!("With(node: {music}, delay_ms: 200)")] {
        let sections = format!(r#"parameters: {{"m": Label(of: ["a", "b"])}}, events: {{"music": (play: {play})}}"#);
        let (mut rig, handle) = start(piece(B, "").source(&source(&sections)));
        rig.engine.select_on(handle, "m", "a").unwrap();
        rig.engine.restore_music(handle, MusicPosition { section: "b".into(), segment: 0, beat: 1.5 }).unwrap();
        assert_eq!(beats(&rig.run_frames(10 * BEAT).slice(5 * BEAT / 2..)), [23, 24, 25, 26, 27, 28, 21, 22]);
    }
}
