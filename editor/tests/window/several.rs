//! Editing several assets at once.

use audiograph_tests::assert_near;
use eframe::egui::{Key, Modifiers, vec2};

use crate::studio;
use crate::support::{Designer, Studio};

const THREE: &str = r#"(events: {
    "a": (play: Clip("low.wav"), volume_db: -6, bus: "music", effects: [LowPass(cutoff_hz: 500)]),
    "b": (play: Clip("high.wav"), volume_db: -12, effects: [HighPass(cutoff_hz: 100)]),
    "c": (play: Clip("low.wav"), effects: [LowPass(cutoff_hz: 900)]),
})"#;

fn three() -> (Studio, Designer) {
    let studio = studio();
    let mut designer = studio.write("project/more.audiograph", THREE).open();
    designer.click("event a").also("event b").also("event c").sees("Changes also apply to 2 more");
    (studio, designer)
}

fn volumes(studio: &Studio) -> [f32; 3] {
    let events = studio.built().events;
    ["a", "b", "c"].map(|name| events[name].volume_db)
}

#[test]
fn a_drag_moves_each_value_by_as_much_even_by_way_of_the_end_of_its_range() {
    let (studio, mut designer) = three();
    let at = designer.find("Volume").center();
    designer.drag_along(&[at, at + vec2(-1250.0, 0.0), at + vec2(-70.0, 0.0)], Modifiers::NONE).save();
    let [a, b, c] = volumes(&studio);
    assert!((-9.0..-1.0).contains(&c), "{c}");
    assert_near(f64::from(a - c), -6.0, 1e-3);
    assert_near(f64::from(b - c), -12.0, 1e-3);
    designer.undo().save();
    assert_eq!(studio.read("project/more.audiograph"), THREE);
}

#[test]
fn values_that_differ_show_as_mixed_until_one_is_typed_for_all() {
    let (studio, mut designer) = three();
    let mixed = |designer: &Designer| designer.values().iter().filter(|value| *value == "Mixed").count();
    // The volume, the bus and the list of effects.
    assert_eq!(mixed(&designer), 3, "{:?}", designer.values());
    designer
        .click("Volume")
        .press(Modifiers::NONE, Key::Enter)
        .press(Modifiers::COMMAND, Key::S)
        .sees("Nothing to save");
    // The one on show has this value already.
    designer.set("Volume", "0").set("Bus", "cave").save();
    assert_eq!((volumes(&studio), mixed(&designer)), ([0.0; 3], 1));
}

#[test]
fn removing_an_effect_leaves_another_kind_in_its_place_alone() {
    let (studio, mut designer) = three();
    designer.click("Remove Effects 1").save();
    let events = studio.built().events;
    assert_eq!(["a", "b", "c"].map(|name| events[name].effects.len()), [0, 1, 0]);
}

#[test]
fn selected_faders_move_together() {
    let studio = studio();
    let mut designer = studio.open();
    designer.view("Mixer").click("music strip").also("cave strip").drag("cave fader", [0.0, 80.0]).save();
    let buses = studio.built().buses;
    assert!(buses["cave"].volume_db < -1.0 && buses["dialogue"].volume_db == 0.0);
    assert_near(f64::from(buses["music"].volume_db - buses["cave"].volume_db), -6.0, 1e-3);
    designer.drag("dialogue fader", [0.0, 80.0]).save();
    assert_eq!(studio.built().buses["music"], buses["music"]);
}
