//! Notes, and searching.

use eframe::egui::{Key, Modifiers};

use crate::support::Designer;
use crate::{MIX, studio};

fn found(designer: &mut Designer, terms: &str) -> Vec<String> {
    designer.write("Search assets", terms).settle();
    let is_asset = |label: &String| ["event ", "bus ", "audio file "].iter().any(|noun| label.starts_with(noun));
    designer.browser().into_iter().filter(is_asset).collect()
}

#[test]
fn every_part_of_a_note_is_saved_as_text_and_found_and_leaves_no_trace_when_cleared() {
    let studio = studio();
    let mut designer = studio.open();
    designer.click("event voice").click("Favourite").set("Its colour", "Teal").set("Tags", "todo");
    designer.set("Note", r#"Retake "x"), // é"#).command("low.wav").set("Tags", "todo, loud").save();
    studio.assert_saved(&[r#""clips/low.wav": (tags: ["todo", "loud"])"#, r#"text: "Retake \"x\"), // é""#]);
    assert_eq!(studio.read("project/mix.audiograph"), MIX);
    assert!(studio.built().notes.is_empty());
    for terms in ["is:favourite", "colour:teal", "note:retake", "RETAKE", "tag:todo is:event", "bus:dial"] {
        assert_eq!(found(&mut designer, terms), ["event voice"], "{terms}");
    }
    assert_eq!(found(&mut designer, "tag:todo"), ["event voice", "audio file low.wav"]);
    assert_eq!(found(&mut designer, "volume:<-3"), ["bus music"]);
    designer.command("low.wav").click("Tags").press(Modifiers::COMMAND, Key::A).press(Modifiers::NONE, Key::Delete);
    designer.press(Modifiers::NONE, Key::Enter).save();
    assert!(!studio.sources().contains("clips/"));
}

#[test]
fn a_tag_that_is_added_to_several_leaves_each_its_own() {
    let studio = studio();
    let mut designer = studio.open();
    designer.click("event voice").set("Tags", "own").also("event theme").set("Tags", "both").save();
    studio.assert_saved(&[r#""events/theme": (tags: ["both"])"#, r#""events/voice": (tags: ["own", "both"])"#]);
}

#[test]
fn a_name_that_starts_with_the_words_comes_before_one_that_only_holds_them() {
    let studio = studio();
    for name in ["female_war_cover", "female_war_cover_me", "male_war_cover_me", "male_war_cover"] {
        studio.wav(&format!("project/voices/{name}.wav"), &[0.1; 100]);
    }
    let mut designer = studio.open();
    let best = ["audio file voices/male_war_cover.wav", "audio file voices/male_war_cover_me.wav"];
    assert_eq!(found(&mut designer, "male_war_cover")[..2], best);
    designer.create("event", "shout").click("Add track").enter("male_war_cover").save();
    studio.assert_saved(&[r#"Clip("voices/male_war_cover.wav")"#]);
}
