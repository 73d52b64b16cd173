//! The mixer, ducks, attenuation, routing and effects.

use audiograph_tests::assert_near;
use eframe::egui::{Key, Modifiers, PointerButton, vec2};

use crate::{MIX, TONE_DB, studio};

#[test]
fn a_typed_level_is_heard_at_once_and_saved_as_a_one_line_diff() {
    let studio = studio();
    let mut designer = studio.open();
    designer.view("Mixer").click("event theme").play(0.1);
    designer.view("Mixer").set("music volume", "-14,5 dB").hears(500.0, TONE_DB - 14.5);
    assert_eq!(studio.read("project/mix.audiograph"), MIX);
    designer.press(Modifiers::NONE, Key::B).hears(500.0, TONE_DB - 6.0);
    designer.press(Modifiers::NONE, Key::B).hears(500.0, TONE_DB - 14.5).save();
    assert_eq!(studio.read("project/mix.audiograph"), MIX.replace("-6", "-14.5"));
}

#[test]
fn a_fader_drag_is_one_undo_step() {
    let studio = studio();
    let mut designer = studio.open();
    designer.click("event theme").play(0.1);
    designer.view("Mixer").drag("music fader", [0.0, 120.0]).save();
    let db: f64 = studio.sources().split("volume_db: ").nth(1).unwrap().split(')').next().unwrap().parse().unwrap();
    assert!(db < -9.0, "{db}");
    designer.hears(500.0, TONE_DB + db).press(Modifiers::COMMAND, Key::Z).hears(500.0, TONE_DB - 6.0).save();
    assert_eq!(studio.read("project/mix.audiograph"), MIX);
}

#[test]
fn solo_and_mute_are_heard_and_never_reach_the_files() {
    let studio = studio();
    let mut designer = studio.open();
    designer.click("event theme").play(0.1);
    designer.view("Mixer").click("Solo cave").until("silence", |_, audio| audio.unwrap().is_silent());
    designer.click("Clear all solos").hears(500.0, TONE_DB - 6.0);
    for mute in ["Mute music", "Mute master"] {
        assert!(designer.click(mute).listen(0.1).is_silent());
        designer.press(Modifiers::COMMAND, Key::S).sees("Nothing to save");
        designer.click("Clear all mutes").hears(500.0, TONE_DB - 6.0);
    }
    assert!(designer.click("Mute music").set("music volume", "-9").save().listen(0.1).is_silent());
    assert_eq!(studio.read("project/mix.audiograph"), MIX.replace("-6", "-9"));
}

#[test]
fn the_inspectors_mute_is_saved_and_shows_on_the_strip() {
    let studio = studio();
    studio.open().click("bus music").click("Mute").sees("music is saved as muted").save();
    studio.assert_saved(&["(volume_db: -6, mute: true)"]);
}

#[test]
fn a_meter_holds_a_clip_until_it_is_clicked() {
    let studio = studio();
    let mut designer = studio.open();
    designer.click("event theme").set("Volume", "12").play(0.1);
    designer.view("Mixer").set("music volume", "20").sees("music meter, clipped");
    designer.set("music volume", "-20").listen(0.2);
    designer.sees("music meter, clipped").until("the lamp to go out", |designer, _| {
        designer.click("music meter*").labels().contains(&"music meter".into())
    });
}

#[test]
fn a_duck_shows_on_its_fader_and_follows_its_settings() {
    let studio = studio();
    let mut designer = studio.open();
    designer.click("event theme").play(0.1);
    designer.click("event voice").press(Modifiers::NONE, Key::Space).hears(500.0, TONE_DB - 18.0);
    designer.view("Mixer").sees("music ducked by 12.0 dB");
    designer.view("Ducks").sees("talk trace").set("talk Amount", "-20").hears(500.0, TONE_DB - 26.0).save();
    assert_eq!(studio.read("project/mix.audiograph"), MIX.replace("-12", "-20"));
}

#[test]
fn a_snapshot_is_edited_and_heard_on_the_strips() {
    let studio = studio();
    let mut designer = studio.open();
    designer.click("event theme").play(0.1);
    designer.view("Mixer").set("Mix being edited", "paused").set("music volume", "-10").hears(500.0, TONE_DB - 6.0);
    designer.click("Hold this snapshot").hears(500.0, TONE_DB - 16.0);
    designer.set("Mix being edited", "Base").hears(500.0, TONE_DB - 6.0).save();
    studio.assert_saved(&[r#""music": (volume_db: -6)"#, r#""paused": (buses: {"music": (volume_db: -10)})"#]);
}

#[test]
fn effects_are_added_shaped_and_reordered_on_a_strip() {
    let studio = studio();
    let mut designer = studio.open();
    designer.click("event theme").play(0.1);
    // A Butterworth filter is 3.01 dB down at its cutoff.
    designer.view("Mixer").set("Add effect to music", "Low pass").set("Cutoff", "500").hears(500.0, TONE_DB - 9.01);
    let plot = designer.set("Add effect to music", "EQ").find("Frequency response");
    designer.click_at(plot.center(), PointerButton::Primary, Modifiers::NONE, 2).drag("Band 1", [0.0, -30.0]);
    designer.drag_onto("music effect 2: EQ", "music effect 1: Low pass").save();
    studio.assert_saved(&["effects: [Eq(bands: [(frequency_hz: ", "gain_db: ", "LowPass(cutoff_hz: 500)]"]);
}

#[test]
fn a_compressor_shows_its_curve_and_takes_its_threshold_from_it() {
    let studio = studio();
    let mut designer = studio.open();
    designer.view("Mixer").set("Add effect to music", "Compressor").drag("Threshold handle", [-500.0, 0.0]).save();
    studio.assert_saved(&["Compressor(threshold_db: -60)"]);
}

#[test]
fn the_routing_view_reroutes_and_sends_by_dragging() {
    let studio = studio();
    let mut designer = studio.open();
    designer.click("event world/hum").click("event voice").play(0.1);
    designer.view("Routing").sees("dialogue to music: -12 dB").drag_onto("cave node", "music node");
    let (from, to) = (designer.find("dialogue node").center(), designer.find("cave node").center());
    // The send arrives through the music bus, 6 dB down and ducked by 12.
    let both = 20.0 * (1.0 + 10f64.powf(-18.0 / 20.0)).log10();
    designer.drag_between(from, to, Modifiers::SHIFT).save();
    studio.assert_saved(&[r#""cave": (parent: "music")"#, r#""dialogue": (sends: {"cave": 0})"#]);
    designer.hears(2000.0, TONE_DB + both);
}

#[test]
fn an_attenuation_is_dragged_while_its_voice_plays() {
    let studio = studio();
    let mut designer = studio.open();
    designer.click("event world/hum").set("Audition distance", "10").play(0.1);
    designer.hears(500.0, TONE_DB - 20.0).sees("world/hum, 0:").sees("10.0 m");
    designer.view("Attenuation").drag("Full level inside", [150.0, 0.0]).hears(500.0, TONE_DB);
    designer.click("Draw by hand").drag("Rolloff point 1", [0.0, 60.0]).save();
    studio.assert_saved(&["rolloff: Curve([(0, -"]);
}

#[test]
fn an_audition_is_dragged_round_the_listener_in_the_world() {
    let studio = studio();
    let mut designer = studio.open();
    designer.view("World").click("event world/hum").play(0.1);
    let (from, middle) = (designer.find("Audition position").center(), designer.find("The world from above").center());
    designer.drag_between(from, middle + vec2(70.0, 0.0), Modifiers::NONE).sees("world/hum at 10.0 m");
    let audio = designer.listen(0.2);
    assert_near(audio.only(1).peak_db(), -40.0, 0.1);
    assert!(audio.only(0).peak_db() < -80.0);
}

#[test]
fn the_loudness_of_a_tone_is_shown() {
    let studio = studio();
    studio.wav("project/low.wav", &audiograph_tests::signals::tone(1000.0, 0.1, 1.0));
    let mut designer = studio.open();
    designer.view("Loudness").click("event theme").play(1.0);
    // BS.1770 gives a 1 kHz sine at full scale in one channel -3.01 LUFS.
    designer.sees("Momentary -29.0 LUFS");
}
