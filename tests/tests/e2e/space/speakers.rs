use audiograph_schema::Speakers;
use audiograph_tests::assert_near;

use super::*;

const HALF: f64 = std::f64::consts::FRAC_1_SQRT_2;

#[track_caller]
fn assert_gains(audio: &Audio, wanted: &[f64]) {
    assert_eq!(audio.channels.len(), wanted.len());
    for (channel, wanted) in audio.channels.iter().zip(wanted) {
        assert_near(channel[channel.len() - 1], *wanted, 1e-3);
    }
}

fn constant_at(stage: Stage, degrees: Option<f64>) -> Audio {
    let mut rig = Stage { attenuation: LEVEL, ..stage }.with(&[&signals::dc(1.0, 0.1)]);
    let post = Post::new("e");
    rig.engine.post(degrees.map_or(post, |degrees| post.at(bearing(degrees, 5.0)))).unwrap();
    rig.run(0.008)
}

#[test]
fn a_source_at_a_speaker_plays_from_it_alone() {
    let layouts: [(_, &[_]); 3] = [
        ("Quad", &[(0, -45.0), (1, 45.0), (2, -135.0), (3, 135.0)]),
        ("Surround51", &[(0, -30.0), (2, 0.0), (4, -110.0), (5, 110.0)]),
        ("Surround71", &[(1, 30.0), (4, -150.0), (5, 150.0), (6, -90.0), (7, 90.0)]),
    ];
    for (speakers, places) in layouts {
        for &(channel, degrees) in places {
            let heard = constant_at(Stage { speakers, ..STAGE }, Some(degrees));
            assert_near(heard.only(channel).power_db(), 0.0, 0.001);
            assert_near(heard.power_db(), 0.0, 0.001);
        }
    }
}

#[test]
fn an_event_chooses_its_centre_and_lfe() {
    let surround = |event| Stage { speakers: "Surround51", event, ..STAGE };
    assert_gains(&constant_at(surround(""), None), &[HALF, HALF, 0.0, 0.0, 0.0, 0.0]);
    assert_gains(&constant_at(surround("panning: (centre: 1, lfe_db: -20)"), None), &[0.0, 0.0, 1.0, 0.1, 0.0, 0.0]);
    assert_gains(&constant_at(surround("panning: (centre: 0)"), Some(0.0)), &[HALF, HALF, 0.0, 0.0, 0.0, 0.0]);
}

#[test]
fn a_surround_clip_folds_down_as_itu_r_bs_775_says() {
    let [left, right, centre, lfe, left_back, right_back] = [0.01, 0.02, 0.04, 0.5, 0.08, 0.16];
    let stereo = [left + HALF * (centre + left_back), right + HALF * (centre + right_back)];
    let channels = [left, right, centre, lfe, left_back, right_back].map(|level| signals::dc(level as f32, 0.1));
    for (speakers, wanted) in [
        ("Mono", &[HALF * (stereo[0] + stereo[1])][..]),
        ("Stereo", &stereo),
        ("Quad", &[left + HALF * centre, right + HALF * centre, left_back, right_back]),
        ("Surround71", &[left, right, centre, lfe, 0.0, 0.0, left_back, right_back]),
    ] {
        let mut rig = Stage { speakers, ..STAGE }.with(&channels.each_ref().map(Vec::as_slice));
        rig.engine.post("e").unwrap();
        assert_gains(&rig.run(0.008), wanted);
    }
}

#[test]
fn switching_between_any_layouts_while_playing_has_no_click() {
    use Speakers::*;
    let (mut rig, _) = Stage { speakers: "Surround71", attenuation: LEVEL, ..STAGE }.tone_at(bearing(90.0, 5.0));
    let mut heard = rig.run(0.08);
    for (speakers, loudest) in [(Stereo, 1), (Quad, 1), (Mono, 2), (Binaural, 1), (Surround51, 7), (Surround71, 7)] {
        rig.engine.set_speakers(speakers);
        heard = heard.then(&rig.run(0.04));
        let after = rig.run(0.04);
        assert_eq!(rig.renderer.speakers(), speakers);
        assert_near(after.power_db(), 0.0, if speakers == Binaural { 2.5 } else { 0.01 });
        assert!(after.only(loudest).power_db() > -3.1, "{speakers:?}");
        heard = heard.then(&after);
    }
    // A steady tone of this peak moves by 0.185 a frame.
    assert!(heard.largest_step() < 0.25 && roughness(&heard).peak_db() < -20.0, "{}", roughness(&heard).peak_db());
}

#[test]
fn the_ceiling_holds_after_a_fold_down_for_the_host() {
    let tone = signals::tone(250.0, 0.8, 0.1);
    let project = Project::new().wav("a.wav", signals::RATE, &[&tone[..]; 6]);
    let mut rig = project.source(r#"(events: {"e": (play: Loop(Clip("a.wav")))})"#).start();
    rig.engine.set_speakers(Speakers::Surround51);
    rig.run(0.04);
    rig.engine.post("e").unwrap();
    let out = rig.run(0.6);
    // It is turned down, and not clipped.
    assert_eq!(out.channels.len(), 2);
    assert!(out.peak_db() < -0.999);
    assert_near(out.span(0.4..).tone_db(250.0), -1.0, 0.1);
}
