//! The tables of events and of files, and what is done to many rows at once.

use audiograph_tests::assert_near;
use audiograph_tests::signals::tone;
use eframe::egui::{Key, Modifiers};

use crate::support::{Designer, Studio, pull};
use crate::{MIX, studio};

/// The names of the rows on show, from the top. The drawer is turned from the voices, which are rows too.
fn rows(designer: &mut Designer) -> Vec<String> {
    let rows = designer.command("Show Uses").settle().rows();
    rows.iter().map(|row| row.split(", ").next().unwrap().to_owned()).collect()
}

/// Tones of 1 kHz. By BS.1770, one of a single channel reads 3.01 LU under its peak level.
fn tones() -> (Studio, Designer) {
    let studio = Studio::new();
    for (name, peak) in [("a", 0.1), ("b", 0.5), ("c", 0.01), ("hush", 0.0)] {
        studio.wav(&format!("project/{name}.wav"), &tone(1000.0, peak, 1.0));
    }
    let mut designer = studio.write("project/all.audiograph", r#"(events: {"c": (play: Clip("c.wav"))})"#).open();
    designer.command("Table of audio files").sees("a.wav, 1.00 s, 1, 48.0, PCM 16, ").sees("-23.0, -20.0");
    (studio, designer)
}

#[test]
fn files_are_sorted_and_filtered_by_their_figures() {
    let (_studio, mut designer) = tones();
    assert_eq!(rows(designer.click("Sort by LUFS")), ["hush.wav", "c.wav", "a.wav", "b.wav"]);
    assert_eq!(rows(designer.click("Sort by LUFS")), ["b.wav", "a.wav", "c.wav", "hush.wav"]);
    assert_eq!(rows(designer.set("Filter the table", "loudness:>-30 channels:1")), ["b.wav", "a.wav"]);
}

#[test]
fn matched_files_play_at_one_loudness_and_one_undo_takes_it_back() {
    let (studio, mut designer) = tones();
    let (source, audio) = (studio.read("project/all.audiograph"), std::fs::read(studio.path("project/c.wav")).unwrap());
    designer.press(Modifiers::COMMAND, Key::A).set("Loudness to match", "-18").click("Match to");
    designer.sees("Matched 3 files to -18 LUFS").save();
    designer
        .until("three matched rows", |it, _| it.rows().iter().filter(|row| row.contains("-18.0, -15.0")).count() == 3);
    let heard = designer.command("c event").play(0.3).only(0).span(0.1..0.3).tone_db(1000.0);
    assert_near(heard, -18.0 + 3.01 + crate::CENTRED_DB, 0.1);
    assert_eq!(std::fs::read(studio.path("project/c.wav")).unwrap(), audio);
    designer.undo().save();
    assert_eq!(studio.read("project/all.audiograph"), source);
}

#[test]
fn the_arrows_play_each_file_in_turn() {
    let (_studio, mut designer) = tones();
    for peak in [0.1, 0.5, 0.01] {
        designer.deck = None;
        designer.press(Modifiers::NONE, Key::ArrowDown).until("the file to play", |it, _| it.deck.is_some());
        let heard = pull(designer.deck.as_mut().unwrap(), 0.3).only(0).span(0.1..0.3).tone_db(1000.0);
        assert_near(heard, audiograph_tests::db(peak) + crate::CENTRED_DB, 0.1);
    }
}

#[test]
fn a_cell_changes_every_row_that_the_filter_leaves() {
    let studio = studio();
    let mut designer =
        studio.write("project/more.audiograph", r#"(events: {"tune": (like: "theme", volume_db: -6)})"#).open();
    designer.command("Table of events").set("Filter the table", "bus:music").press(Modifiers::COMMAND, Key::A);
    assert_eq!(rows(&mut designer), ["theme", "tune"]);
    designer.drag("theme Volume", [-50.0, 0.0]).click("Set theme Priority").set("theme Priority", "80").save();
    let events = studio.built().events;
    assert!(events["theme"].volume_db < -1.0);
    assert_near(events["tune"].volume_db - events["theme"].volume_db, -6.0, 1e-3);
    assert_eq!(["theme", "tune", "voice"].map(|name| events[name].priority), [Some(80), Some(80), None]);
}

#[test]
fn fifty_events_are_tagged_and_renamed_by_a_rule_with_their_notes_and_references() {
    let studio = studio();
    let events: String = (10..60).map(|it| format!("    \"old/take{it}\": (play: Clip(\"low.wav\")),\n")).collect();
    let source = format!("(events: {{\n{events}    \"all\": (play: Post(\"old/take59\")),\n}})\n");
    let mut designer = studio.write("project/more.audiograph", &source).open();
    designer.command("Table of events").set("Filter the table", "old/").press(Modifiers::COMMAND, Key::A);
    designer.set("Tags", "todo, foley").press(Modifiers::SHIFT, Key::F2);
    designer.write("Find", "old/take").write("Replace with", "new/").write("Suffix", "_###");
    designer.sees("old/take10, new/10_001").click("Rename").save();
    studio.assert_saved(&[r#"Post("new/59_050")"#, r#""events/new/59_050": (tags: ["todo", "foley"])"#]);
    assert!(!studio.sources().contains("old/"));
    assert_eq!(rows(designer.set("Filter the table", "tag:foley _05")), ["new/59_050"]);
    designer.undo().undo().save();
    assert_eq!(studio.read("project/more.audiograph"), source);
}

#[test]
fn a_rule_that_gives_a_name_twice_or_one_that_is_taken_is_refused() {
    let studio = studio();
    let mut designer = studio.open();
    designer
        .click("event theme")
        .press(Modifiers::SHIFT, Key::F2)
        .write("Find", "theme")
        .write("Replace with", "voice");
    designer.sees("already").press(Modifiers::NONE, Key::Enter).click("Cancel");
    designer.press(Modifiers::COMMAND, Key::S).sees("Nothing to save");
    assert_eq!(studio.read("project/mix.audiograph"), MIX);
}
