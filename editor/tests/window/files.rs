//! Moving, renaming and deleting audio files.

use audiograph_tests::assert_near;
use audiograph_tests::signals::tone;
use eframe::egui::{Key, Modifiers};

use crate::support::{Studio, pull};
use crate::{MIX, TONE_DB, studio};

const STEPS: &str = r#"(events: {"step": (play: Random(of: [Clips("steps/grass_*.wav")]))})"#;

fn with_steps() -> Studio {
    let studio = studio();
    studio
        .wav("project/steps/grass_1.wav", &tone(800.0, 0.1, 0.3))
        .wav("project/steps/grass_2.wav", &tone(800.0, 0.1, 0.2));
    studio.write("project/steps.audiograph", STEPS);
    studio
}

#[test]
fn a_renamed_file_plays_on_and_moves_on_disk_only_with_the_save() {
    let studio = studio();
    let mut designer = studio.open();
    designer.click("event theme").play(0.1);
    designer.command("low.wav").press(Modifiers::COMMAND, Key::U).sees("2 uses");
    designer
        .press(Modifiers::NONE, Key::F2)
        .enter("high")
        .sees("There is a file \"high.wav\" already")
        .enter("music/drone");
    designer
        .sees("audio file music/drone.wav")
        .hears(500.0, TONE_DB - 6.0)
        .sees("Waveform")
        .sees("2 uses of the audio file \"music/");
    assert!(studio.path("project/low.wav").exists() && !studio.path("project/music").exists());

    designer.press(Modifiers::NONE, Key::B).settle().command("low.wav").press(Modifiers::NONE, Key::F2).enter("again");
    designer.sees("The browser shows the saved files").press(Modifiers::NONE, Key::B);

    designer.save().hears(500.0, TONE_DB - 6.0);
    assert_eq!(studio.read("project/mix.audiograph"), MIX.replace("low.wav", "music/drone.wav"));
    assert!(studio.path("project/music/drone.wav").exists() && !studio.path("project/low.wav").exists());

    designer.press(Modifiers::COMMAND, Key::Z).save().hears(500.0, TONE_DB - 6.0);
    assert_eq!(studio.read("project/mix.audiograph"), MIX);
    assert!(studio.path("project/low.wav").exists() && !studio.path("project/music").exists());
}

#[test]
fn a_renamed_folder_takes_its_patterns_along() {
    let studio = with_steps();
    let mut designer = studio.open();
    // The menu's item, since the inspector's button of that name moves down once the file has been read.
    designer
        .click("Audio files")
        .right_click("audio file folder steps/")
        .click("Rename or move… F2")
        .enter("foley/feet");
    assert_near(designer.click("event step").play(0.15).frequency(), 800.0, 1.0);
    designer.save();
    assert_eq!(studio.read("project/steps.audiograph"), STEPS.replace("steps/", "foley/feet/"));
    assert!(studio.path("project/foley/feet/grass_2.wav").exists());
}

#[test]
fn a_file_dragged_out_of_its_pattern_is_asked_about() {
    let studio = with_steps();
    let mut designer = studio.open();
    designer.click("Audio files").drag_onto("audio file steps/grass_1.wav", "Audio files");
    designer.sees("1 reference cannot follow").sees("Event \"step\"").click("Move anyway").save();
    assert!(studio.path("project/grass_1.wav").exists());
}

#[test]
fn a_deleted_file_says_what_breaks_and_comes_back_from_the_trash() {
    let studio = with_steps();
    let bytes = std::fs::read(studio.path("project/high.wav")).unwrap();
    let mut designer = studio.open();
    designer
        .command("grass_1")
        .press(Modifiers::NONE, Key::Delete)
        .sees("Nothing would be left without audio")
        .click("Cancel");
    designer
        .command("high.wav")
        .press(Modifiers::NONE, Key::Delete)
        .sees("Event \"voice\": Play")
        .click("Delete anyway");
    designer.sees("1 error").save();
    let binned = std::fs::read_dir(studio.path("project/.audiograph-trash")).unwrap().flatten();
    let binned: Vec<_> = binned.filter_map(|entry| std::fs::read(entry.path().join("high.wav")).ok()).collect();
    assert!(binned == [bytes.clone()] && !studio.path("project/high.wav").exists());

    designer.press(Modifiers::COMMAND, Key::Z).click("event voice").play(0.1);
    designer.hears(2000.0, TONE_DB).save();
    assert!(std::fs::read(studio.path("project/high.wav")).unwrap() == bytes);
}

#[test]
fn an_event_plays_by_itself_while_the_project_cannot_be_built() {
    let studio = studio();
    studio
        .write("project/bad.wav", "not audio")
        .write("project/more.audiograph", r#"(events: {"bad": (play: Clip("bad.wav"))})"#);
    let mut designer = studio.open();
    designer.sees("Nothing can play yet").click("event theme").press(Modifiers::NONE, Key::Space);
    designer.until("the event's own engine", |designer, _| designer.mix.is_some());
    assert_near(pull(designer.mix.as_mut().unwrap(), 0.3).span(0.1..).only(0).tone_db(500.0), TONE_DB - 6.0, 0.1);
    designer.click("event bad").press(Modifiers::NONE, Key::Space).sees("bad cannot play: bad.wav");
}
