//! A designer's everyday jobs, each from an empty folder, with the mouse and the keyboard alone.

use audiograph_tests::assert_near;
use audiograph_tests::signals::{click, tone};
use eframe::egui::{Key, Modifiers};

use crate::TONE_DB;
use crate::support::{Designer, Studio, pull};

/// Makes a new project, and imports what the studio has recorded.
pub fn begin(studio: &Studio) -> Designer {
    let mut designer = studio.start(None);
    designer.click("New project…").enter(studio.path("project").to_str().unwrap()).settle().sees("No events yet");
    designer.click("Import audio").enter(studio.path("sounds").to_str().unwrap()).settle().sees("Imported");
    designer
}

#[test]
fn footsteps_vary_and_follow_the_surface() {
    let studio = Studio::new();
    for (file, hz) in [("grass_01", 400.0), ("grass_02", 500.0), ("wood_01", 1000.0), ("wood_02", 1100.0)] {
        studio.wav(&format!("sounds/{file}.wav"), &tone(hz, 0.1, 0.1));
    }
    let mut designer = begin(&studio);
    designer.create("event", "step").set("Bus", "sfx").set("Add to Empty", "Switch").set("Parameter", "surface");
    designer.set("Add to Cases", "grass").set("Add to Cases", "wood");
    designer.set("Add to grass Empty", "grass").set("Add to wood Empty", "wood").save();
    studio.assert_saved(&[
        r#""sounds/grass": (play: Random(of: [Clips("audio/sounds/grass_*.wav")]))"#,
        r#""surface": Label(of: ["grass", "wood"])"#,
        r#""wood": Random(of: [Clips("audio/sounds/wood_*.wav")])"#,
    ]);
    let two_steps = |designer: &mut Designer| {
        let mut heard = [(); 2].map(|()| (designer.play(0.2).span(..0.09).frequency() / 100.0).round() as u32);
        heard.sort();
        heard
    };
    assert_eq!(two_steps(&mut designer), [4, 5]);
    assert_eq!(two_steps(designer.set("Audition surface", "wood")), [10, 11]);
}

#[test]
fn an_engine_blends_its_layers_and_rises_with_its_rpm() {
    let studio = Studio::new();
    studio.wav("sounds/idle.wav", &tone(200.0, 0.1, 1.0)).wav("sounds/roar.wav", &tone(1000.0, 0.1, 1.0));
    let mut designer = begin(&studio);
    designer.create("parameter", "rpm").set("Max", "8000").create("event", "engine").set("Add to Empty", "Blend");
    designer
        .set("Add to Blend rpm", "Loop")
        .set("Add to Empty", "idle")
        .set("Add to Blend rpm", "Loop")
        .set("Add to Empty", "roar");
    designer.sees("Layer 2 from").click("Add a curve").set("Curves 1 To", "Pitch").save();
    studio.assert_saved(&[
        r#"(node: Loop(Clip("audio/sounds/idle.wav")), from: 0, to: 4000)"#,
        r#"(node: Loop(Clip("audio/sounds/roar.wav")), from: 2400, to: 8000)"#,
        r#"(parameter: "rpm", to: PitchSt, points: [(0, -12), (8000, 12)])"#,
    ]);
    assert_near(designer.play(0.3).frequency(), 100.0, 0.5);
    designer.set("Audition rpm", "8000").hears(2000.0, TONE_DB);
}

#[test]
fn music_changes_on_the_beat_that_its_transition_names() {
    let studio = Studio::new();
    studio.wav("sounds/calm.wav", &tone(500.0, 0.1, 8.0)).wav("sounds/fight.wav", &tone(1000.0, 0.1, 8.0));
    let mut designer = begin(&studio);
    designer.view("Music").click("Add a piece").set("BPM", "30");
    designer
        .set("Add section", "explore")
        .set("Segment explore 1", "calm")
        .set("Add section", "combat")
        .set("Segment combat 1", "fight");
    designer.click("From explore to combat").set("Leave", "Beat").save();
    studio.assert_saved(&[
        r#""music": Label(of: ["explore", "combat"])"#,
        r#""combat": (segments: [(play: Clip("audio/sounds/fight.wav"))])"#,
        r#"transitions: [(from: "explore", to: "combat", leave: Beat)]"#,
    ]);
    let mut audio = designer.play(0.1);
    designer.click("Go to combat").until("the pending transition", |designer, more| {
        audio = audio.clone().then(&more.unwrap());
        designer.labels().iter().any(|label| label.starts_with("→ combat in"))
    });
    let audio = audio.then(&pull(designer.mix.as_mut().unwrap(), 2.1)).only(0);
    // At 30 BPM a beat is two seconds, and a bar would be eight.
    let has_changed = |beat: &f64| audio.span(beat + 0.002..beat + 0.052).tone_db(1000.0) > -60.0;
    let beat = [2.0, 4.0, 6.0].into_iter().find(has_changed).unwrap();
    assert_near(audio.span(beat - 0.15..beat - 0.05).tone_db(500.0), TONE_DB, 0.1);
    assert_near(audio.span(beat + 0.002..beat + 0.052).tone_db(1000.0), TONE_DB, 0.1);
}

#[test]
fn dialogue_ducks_the_music() {
    let studio = Studio::new();
    studio.wav("sounds/theme.wav", &tone(500.0, 0.1, 1.0)).wav("sounds/talk.wav", &tone(2000.0, 0.1, 9.0));
    let mut designer = begin(&studio);
    designer.click("event sounds/talk").set("Bus", "dialogue");
    designer.click("event sounds/theme").set("Bus", "music").click("Node Clip theme.wav").set("Kind", "Loop");
    designer
        .view("Ducks")
        .click("Add a duck")
        .enter("talk")
        .set("talk Trigger", "dialogue")
        .set("Add to talk Targets", "music");
    designer.set("talk Amount", "-9").save();
    studio.assert_saved(&[r#""talk": (trigger: "dialogue", targets: ["music"], amount_db: -9)"#]);
    designer.click("event sounds/theme").play(0.1);
    designer.hears(500.0, TONE_DB);
    designer.click("event sounds/talk").press(Modifiers::NONE, Key::Space).hears(500.0, TONE_DB - 9.0);
}

#[test]
fn a_cave_gives_the_sounds_in_it_an_echo() {
    let studio = Studio::new();
    let echo = [vec![0.0; 12_000], click(0.5, 0.1)].concat();
    studio.wav("sounds/drip.wav", &tone(1000.0, 0.1, 0.1)).wav("rooms/cave.wav", &echo);
    let mut designer = begin(&studio);
    designer
        .press(Modifiers::COMMAND, Key::I)
        .click("room responses")
        .set("Path", studio.path("rooms").to_str().unwrap())
        .settle();
    designer.sees("Decay").click("Raw").create("bus", "cave").set("Add effect to cave", "Convolution");
    designer.create("zone", "cave").set("Add to Areas", "Sphere").sees("Area 1 centre").set("Room", "cave");
    designer.click("event sounds/drip").set("Attenuation", "near").save();
    studio.assert_saved(&[
        r#""cave": (file: "audio/rooms/cave.wav", raw: true)"#,
        r#""cave": (effects: [Convolution(impulse: "cave")])"#,
        r#""cave": (areas: [Sphere()], room: "cave")"#,
        r#"attenuation: "near""#,
    ]);
    let audio = designer.play(0.5);
    assert_near(audio.span(0.01..0.09).peak_db(), TONE_DB, 0.1);
    assert!(audio.span(0.12..0.24).peak_db() < -90.0);
    assert_near(audio.span(0.26..0.34).peak_db(), TONE_DB - 6.02, 0.1);
}

#[test]
fn the_reason_for_a_silence_leads_to_its_cure() {
    let studio = Studio::new();
    studio.wav("sounds/shot.wav", &tone(1000.0, 0.1, 5.0));
    let mut designer = begin(&studio);
    designer
        .set("Bus", "sfx")
        .click("bus sfx")
        .click("Mute")
        .click("event sounds/shot")
        .settle()
        .press(Modifiers::NONE, Key::Space);
    designer.click("sounds/shot, 0:*").click("Silent because bus \"sfx\" is muted or all the way down").click("Mute");
    designer.hears(1000.0, TONE_DB).save();
    studio.assert_saved(&[r#""sfx": ()"#, r#"bus: "sfx""#]);
}
