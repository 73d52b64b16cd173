//! Two people who work on one project.

use crate::{MIX, studio};

const VOICE: &str = "        \"voice\":";

fn event(name: &str) -> String {
    format!("        \"{name}\": (\n            play: Input,\n        ),\n")
}

#[test]
fn new_assets_go_in_order_of_name_so_that_two_additions_lie_apart() {
    let studio = studio();
    let mut designer = studio.wav("uke.wav", &[0.1; 100]).open();
    designer.create("event", "alarm").drop_files(studio.path("uke.wav")).save();
    let text = studio.read("project/mix.audiograph");
    let places =
        ["alarm", "theme", "uke", "voice", "world/hum"].map(|name| text.find(&format!("\"{name}\":")).unwrap());
    assert!(places.is_sorted(), "{text}");
}

#[test]
fn both_sides_of_a_git_conflict_are_kept() {
    let studio = studio();
    let mut designer = studio.open();
    // Git leaves the lines that both events end with outside its marks.
    let ours = "<<<<<<< HEAD\n        \"up\": (\n=======\n";
    let marked = format!("{ours}{}{VOICE}", event("under").replacen('\n', "\n>>>>>>> theirs\n", 1));
    studio.write("project/mix.audiograph", &MIX.replace(VOICE, &marked));
    designer.sees("Only their side has the event \"under\"").click("Cancel");
    designer.click("Problems (*").click("Keep both sides of mix.audiograph…").click("Keep both").save();
    let both = [event("under"), event("up"), VOICE.into()].concat();
    assert_eq!(studio.read("project/mix.audiograph"), MIX.replace(VOICE, &both));
}

#[test]
fn an_asset_that_only_the_disk_has_survives_a_conflict_with_unsaved_edits() {
    let studio = studio();
    let mut designer = studio.open();
    designer.set("music volume", "-9");
    let theirs = MIX.replace(VOICE, &(event("up") + VOICE));
    studio.write("project/mix.audiograph", &theirs.replace("-6", "-20"));
    designer.sees("They differ in music, where mine wins").click("Keep both").save();
    assert_eq!(studio.read("project/mix.audiograph"), theirs.replace("-6", "-9"));
}
