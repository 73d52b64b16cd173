//! Work is never lost, and a mistake never stops the sound.

use eframe::egui::{Event, Key, Modifiers, ViewportCommand, ViewportEvent, ViewportId};

use crate::support::Designer;
use crate::{MIX, TONE_DB, studio};

#[test]
fn a_broken_save_from_outside_leaves_the_last_good_mix_playing() {
    let studio = studio();
    let mut designer = studio.open();
    designer.click("event theme").play(0.1);
    studio.write("project/mix.audiograph", &MIX.replace("-6)", "-9"));
    designer.sees("The last good mix is playing").hears(500.0, TONE_DB - 6.0).click("Problems (*");
    let problem = designer.labels().into_iter().find(|label| label.contains("mix.audiograph:")).unwrap();
    designer.click(&problem).sees("Source text");
    studio.write("project/mix.audiograph", "");
    designer.sees("empty").hears(500.0, TONE_DB - 6.0);
    studio.write("project/mix.audiograph", &MIX.replace("-6", "-9"));
    designer.sees("No problems").hears(500.0, TONE_DB - 9.0);
}

#[test]
fn a_click_on_a_problem_goes_to_its_field() {
    let studio = studio();
    studio.write("project/mix.audiograph", &MIX.replace(r#"bus: "music""#, r#"bus: "musik""#));
    let mut designer = studio.open();
    designer.click("Problems (1)").click("there is no bus*").set("Bus", "music").sees("No problems").save();
    assert_eq!(studio.read("project/mix.audiograph"), MIX);
}

#[test]
fn audio_exported_again_is_heard() {
    let studio = studio();
    let mut designer = studio.open();
    designer.click("event theme").play(0.1);
    studio.wav("project/low.wav", &audiograph_tests::signals::tone(700.0, 0.1, 1.0));
    designer.hears(700.0, TONE_DB - 6.0);
}

#[test]
fn a_conflict_with_the_disk_is_asked_about() {
    let studio = studio();
    let mut designer = studio.open();
    designer.set("music volume", "-9");
    studio.write("project/mix.audiograph", &MIX.replace("-6", "-20").replace("-12", "-3"));
    designer.sees("mix.audiograph changed on disk").click("Take the disk's");
    designer.click("event theme").play(0.1);
    designer.hears(500.0, TONE_DB - 20.0);
}

/// Asks the window to close, and returns whether it refused.
fn refuses_to_close(designer: &mut Designer) -> bool {
    designer.window.input_mut().viewports.entry(ViewportId::ROOT).or_default().events.push(ViewportEvent::Close);
    designer.window.step();
    designer.window.output().viewport_output[&ViewportId::ROOT].commands.contains(&ViewportCommand::CancelClose)
}

#[test]
fn closing_asks_and_a_crash_loses_nothing() {
    let studio = studio();
    assert!(!refuses_to_close(&mut studio.open()));
    let mut designer = studio.open();
    assert!(refuses_to_close(designer.set("music volume", "-9")));
    designer.sees("Save your changes?").click("Cancel");
    drop(designer);

    let mut designer = studio.open();
    assert!(refuses_to_close(designer.sees("Recovered the work")));
    designer.click("Save changes").settle();
    assert_eq!(studio.read("project/mix.audiograph"), MIX.replace("-6", "-9"));
}

#[test]
fn discarded_changes_are_not_recovered() {
    let studio = studio();
    studio.open().set("music volume", "-9").press(Modifiers::COMMAND, Key::Q).click("Discard changes");
    studio.open().press(Modifiers::COMMAND, Key::S).sees("Nothing to save");
}

#[test]
fn the_window_asks_for_no_frames_while_nothing_happens() {
    let studio = studio();
    let mut designer = studio.open();
    let mut quiet = 0;
    designer.until("300 frames in a row that ask for no other", |designer, _| {
        quiet = if designer.window.ctx.has_requested_repaint() { 0 } else { quiet + 1 };
        quiet == 300
    });
}

#[test]
fn a_path_can_be_typed_a_letter_at_a_time() {
    let studio = studio();
    let mut designer = studio.start(None);
    designer.click("Open project…");
    for letter in studio.path("project").to_str().unwrap().chars() {
        designer.window.event(Event::Text(letter.into()));
    }
    designer.until("the path", |designer, _| designer.values().iter().any(|typed| studio.path("project") == **typed));
    designer.press(Modifiers::NONE, Key::Enter).sees("music fader");
}

#[test]
fn typing_that_outruns_the_window_still_reaches_the_palette() {
    let key = |key, modifiers| Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers };
    let studio = studio();
    let mut designer = studio.open();
    let burst = [key(Key::P, Modifiers::COMMAND), Event::Text("talk duck".into()), key(Key::Enter, Modifiers::NONE)];
    designer.window.input_mut().events.extend(burst);
    designer.sees("talk trace");
}

#[test]
fn recent_projects_and_the_interface_size_are_remembered() {
    let studio = studio();
    studio.open().press(Modifiers::COMMAND, Key::Plus);
    let mut designer = studio.start(None);
    designer.sees(&studio.path("project").display().to_string());
    assert_eq!(designer.window.ctx.zoom_factor(), 1.1);
}

#[test]
fn a_read_only_file_stops_the_whole_save_and_the_edits_stay() {
    let studio = studio();
    let more = r#"(events: {"more": (play: Input, bus: "music")})"#;
    let mut designer = studio.write("project/more.audiograph", more).open();
    let path = studio.path("project/more.audiograph");
    let writable = path.metadata().unwrap().permissions();
    let mut locked = writable.clone();
    locked.set_readonly(true);
    std::fs::set_permissions(&path, locked).unwrap();
    designer.click("bus music").press(Modifiers::NONE, Key::F2).enter("soundtrack").press(Modifiers::COMMAND, Key::S);
    designer.sees("more.audiograph was not saved: it is read-only").sees("Your edits are still here").click("OK");
    assert_eq!([studio.read("project/mix.audiograph"), studio.read("project/more.audiograph")], [MIX, more]);
    std::fs::set_permissions(&path, writable).unwrap();
    designer.save();
    assert_eq!(studio.read("project/more.audiograph"), more.replace("music", "soundtrack"));
}

#[test]
fn a_scenes_input_follows_its_file() {
    let studio = studio();
    let scene = r#"(duration_s: 1, steps: [(0, Post(event: "theme", id: "../low.wav", input: "./../low.wav"))])"#;
    let mut designer = studio.write("project/scenes/s.ron", scene).open();
    for (name, from_scene) in [("takes/deep.wav", "../takes/deep.wav"), ("scenes/deep.wav", "deep.wav")] {
        let old = if name.starts_with("takes") { "low.wav" } else { "takes/deep.wav" };
        designer.command(old).press(Modifiers::NONE, Key::F2).enter(name).save();
        assert_eq!(studio.read("project/scenes/s.ron"), scene.replace("./../low.wav", from_scene));
    }
}
