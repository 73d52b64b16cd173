//! Maps in the World view.

use audiograph_tests::assert_near;
use audiograph_tests::meshes::{GATE, TWO_ROOMS, obj};
use eframe::egui::{Modifiers, vec2};

use crate::studio;

#[test]
fn a_designer_drops_in_a_mesh_and_hears_a_door_shut_and_a_way_round_a_corner() {
    let studio = studio();
    studio.write("outside/keep.obj", &obj(&[("walls", TWO_ROOMS), ("gate", &[GATE])]));
    let mut designer = studio.open();
    designer.drop_files(studio.path("outside/keep.obj")).settle().save();
    let sources = studio.sources();
    assert!(sources.contains("maps:") && sources.contains("keep.obj"), "{sources}");
    drop(designer);

    let studio = crate::studio();
    studio.write("project/keep.obj", &obj(&[("walls", TWO_ROOMS), ("gate", &[GATE])]));
    studio.write(
        "project/keep.audiograph",
        r#"(maps: {"keep": (file: "keep.obj", doors: {"gate": (transmission_db: -20)})})"#,
    );
    let mut designer = studio.open();
    // By Eyring's formula, a room of 8 by 3 by 6.15 m that absorbs a fifth rings for 0.58 s.
    designer.command("keep map").sees("Door gate, open").sees("Room of 0.6 s").click("event world/hum");
    // The view is centred on the map, and the door is at z = 1.57 in a map whose middle is at z = 0.
    let (door, middle) = (designer.find("Door gate, open").center(), designer.find("The world from above").center());
    let metre = (door.y - middle.y) / 1.6;
    let audition = designer.find("Audition position").center();
    let listener = designer.find("Listener position").center();
    let side = (listener.x - door.x).signum();
    designer.drag_between(audition, door - vec2(4.0 * side * metre, 0.0), Modifiers::NONE);
    designer.drag_between(listener, door + vec2(4.0 * side * metre, 0.0), Modifiers::NONE).play(0.5);
    let open = designer.sees("world/hum: in sight, 8 m: 0 dB").listen(0.2).power_db();
    assert_near(open, -23.0 - 18.06, 0.7);

    designer.click("Door gate, open").sees("world/hum: straight, 8 m, through the shut door gate: -20 dB").listen(0.5);
    // The tone is at 500 Hz, which loses a quarter of the door's 15 dB of tilt, and a little more.
    assert_near(designer.listen(0.2).power_db(), open - 20.0 - 4.5, 1.0);

    let listener = designer.find("Listener position").center();
    designer.click("Door gate, shut").drag_between(listener, listener - vec2(0.0, 3.5 * metre), Modifiers::NONE);
    designer.sees("world/hum: round 1 corner");
}
