//! Split views, the inspector's sections, the pictures of effects and files, and what new things start as.

use audiograph_schema::SourceTime;
use audiograph_tests::assert_near;
use eframe::egui::{Modifiers, PointerButton};

use crate::support::Designer;
use crate::{MIX, studio};

fn has(designer: &Designer, name: &str) -> bool {
    designer.labels().iter().any(|label| label == name)
}

/// The number in the label that starts with these words.
fn figure(designer: &mut Designer, start: &str) -> f64 {
    let labels = designer.sees(start).labels();
    labels.iter().find_map(|label| label.strip_prefix(start)?.split(' ').next()?.parse().ok()).unwrap()
}

#[test]
fn the_mixer_stays_beside_an_event_and_is_there_at_the_next_start() {
    let studio = studio();
    let mut designer = studio.open();
    designer.click("event theme").command("Put Mixer beside").click("bus cave").click("event voice");
    assert!(designer.find("Choose event").right() < designer.find("master fader").left());
    drop(designer);
    let mut designer = studio.open();
    assert!(designer.find("Choose event").right() < designer.find("master fader").left());
    assert!(!has(designer.command("Close the second view"), "master fader"));
}

#[test]
fn a_rare_section_starts_folded_unless_something_in_it_is_set() {
    let studio = studio();
    let mut designer =
        studio.write("project/more.audiograph", r#"(events: {"a": (play: Input, cooldown_ms: 9)})"#).open();
    assert!(has(designer.click("event theme"), "Volume row") && !has(&designer, "Cooldown row"));
    assert!(has(designer.click("event a"), "Cooldown row") && !has(&designer, "Pan row"));
}

#[test]
fn a_value_and_a_section_are_pasted_into_all_that_are_selected() {
    let studio = studio();
    let model =
        r#"(events: {"a": (play: Input, volume_db: -4, effects: [LowPass(cutoff_hz: 900)], sends: {"cave": -9})})"#;
    let mut designer = studio.write("project/more.audiograph", model).open();
    designer.click("event a").right_click("Volume row").click("Copy value");
    designer.right_click("Effects, sends and curves section").click("Copy section");
    designer.click("event theme").also("event voice").right_click("Volume row").click("Paste value");
    designer.right_click("Effects, sends and curves section").click("Paste section").save();
    let events = studio.built().events;
    for event in [&events["theme"], &events["voice"]] {
        assert_eq!((event.volume_db, &event.effects, &event.sends), (-4.0, &events["a"].effects, &events["a"].sends));
    }
    designer.undo().undo().save();
    assert_eq!(studio.read("project/mix.audiograph"), MIX);
}

#[test]
fn an_equaliser_opens_large_over_the_spectrum_of_its_bus() {
    let studio = studio();
    let mut designer = studio.write("project/mix.audiograph", &MIX.replace("volume_db: -6", "effects: [Eq()]")).open();
    designer.click("event voice").play(0.1);
    designer.click("event theme").play(0.1);
    let slot = designer.view("Mixer").find("music effect 1*").center();
    designer.click_at(slot, PointerButton::Primary, Modifiers::NONE, 2).sees("music: EQ");
    assert!(designer.find("Frequency response").width() > 700.0);
    // The bands are a semitone apart.
    designer
        .until("the music's tone", |it, _| (470.0..530.0).contains(&figure(it, "Spectrum of music, strongest at ")));
}

#[test]
fn wet_and_dry_are_typed_as_percentages() {
    let studio = studio();
    let source = MIX.replace(r#""cave": ()"#, r#""cave": (effects: [Reverb()])"#);
    let mut designer = studio.write("project/mix.audiograph", &source).open();
    designer.view("Mixer").click("cave effect 1*").set("Wet", "35 %").set("Dry", "50").save();
    studio.assert_saved(&["wet: 0.35", "dry: 0.5"]);
}

#[test]
fn a_file_is_trimmed_and_faded_by_its_handles_and_has_a_spectrogram() {
    let studio = studio();
    let mut designer = studio.open();
    let width = designer.command("high.wav").find("Trim end").center().x - designer.find("Trim start").center().x;
    designer.drag("Trim end", [-width / 2.0, 0.0]).drag("Fade in handle", [width / 10.0, 0.0]).save();
    let rule = audiograph_compiler::Source::new(studio.read("project/mix.audiograph")).assets().imports[0].clone();
    let Some(SourceTime::Frame(end)) = rule.end else { panic!("{rule:?}") };
    assert_near(end as f64, 24_000.0, 200.0);
    assert_near(rule.fade_in_ms.unwrap(), 100.0, 4.0);
    assert_near(figure(designer.click("Show a spectrogram"), "Spectrogram, strongest at "), 2000.0, 100.0);
}

#[test]
fn new_things_start_as_one_would_pick_them_and_build() {
    let studio = studio();
    let more = r#"(buses: {"a_hall": (effects: [Reverb()])}, events: {"birds": (play: Clip("low.wav"), attenuation: "near")})"#;
    let mut designer = studio.write("project/more.audiograph", more).open();
    designer.create("duck", "fresh").view("Music").click("Add a piece").create("line", "hello");
    designer.click("event birds").click("Add to Curves").click("Node Clip*").set("Kind", "Scatter").save();
    let assets = studio.built();
    assert_eq!(assets.ducks["fresh"].trigger.name.as_str(), "dialogue");
    let points = &assets.events["birds"].curves[0].points;
    assert!(points[0].1 > points[1].1, "{points:?}");
    assert!(
        matches!(&assets.events["birds"].play, Some(audiograph_schema::Node::Scatter(it)) if !it.every_ms.is_fixed())
    );
    designer.undo().sees("Undid changing what birds plays");
}

#[cfg(unix)]
#[test]
fn a_file_goes_to_the_outside_editor_as_one_argument() {
    use std::os::unix::fs::PermissionsExt;

    use eframe::egui::Key;

    let studio = studio();
    let (program, file) = (studio.path("wave editor"), "a; b $(c).wav");
    studio
        .wav(&format!("project/{file}"), &[0.1; 100])
        .write("wave editor", "#!/bin/sh\necho \"$#:$1\" > \"$0.log\"\n");
    std::fs::set_permissions(&program, std::fs::Permissions::from_mode(0o755)).unwrap();
    let mut designer = studio.open();
    designer.command("Choose the outside editor").enter("/no/such/program").command(file);
    designer.command("Open in the outside editor").sees("Cannot open");
    designer
        .command("Choose the outside editor")
        .enter(program.to_str().unwrap())
        .command("Open in the outside editor");
    let wanted = format!("1:{}\n", studio.path("project").join(file).display());
    designer.until("the program to run", |_, _| {
        std::fs::read_to_string(studio.path("wave editor.log")).is_ok_and(|log| log == wanted)
    });
    designer.press(Modifiers::COMMAND, Key::S).sees("Nothing to save");
}
