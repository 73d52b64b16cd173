//! Importing what has been imported before.

use std::fs;
use std::path::Path;

use audiograph_tests::assert_near;
use audiograph_tests::signals::tone;
use eframe::egui::{Key, Modifiers};

use crate::studio;
use crate::support::{Designer, Studio};

fn take(studio: &Studio, file: &str, hz: f64) {
    studio.wav(&format!("guns/{file}.wav"), &tone(hz, 0.1, 0.1));
}

/// Two takes of a gun and one reload, imported and saved.
fn imported() -> (Studio, Designer) {
    let studio = studio();
    [("gun_01", 400.0), ("gun_02", 600.0), ("reload", 3000.0)].into_iter().for_each(|(it, hz)| take(&studio, it, hz));
    let mut designer = studio.open();
    designer.drop_files(studio.path("guns")).sees("Imported 3 files").save();
    (studio, designer)
}

/// The pitches of two shots, in hundreds of hertz.
fn two_shots(designer: &mut Designer) -> [u32; 2] {
    designer.click("event guns/gun");
    let mut heard = [(); 2].map(|()| (designer.play(0.2).span(..0.09).frequency() / 100.0).round() as u32);
    heard.sort();
    heard
}

#[test]
fn a_changed_file_replaces_the_old_one_as_one_undo_step() {
    let (studio, mut designer) = imported();
    let (sources, own) = (studio.sources(), studio.path("project/audio/guns/gun_02.wav"));
    let old = fs::read(&own).unwrap();
    take(&studio, "gun_02", 900.0);
    designer.drop_files(studio.path("guns")).sees("Replace 1 file?").click("Replace");
    designer.sees("Replaced 1 file. The project had 2 files already.");
    assert_eq!(two_shots(&mut designer), [4, 9]);
    assert_eq!(fs::read(&own).unwrap(), old);
    designer.save();
    assert_eq!(fs::read(&own).unwrap(), fs::read(studio.path("guns/gun_02.wav")).unwrap());
    assert_eq!((studio.sources(), fs::read_dir(studio.path("project/audio/guns")).unwrap().count()), (sources, 3));
    assert_eq!(two_shots(designer.undo()), [4, 6]);
    designer.save();
    assert_eq!(fs::read(&own).unwrap(), old);
}

#[test]
fn a_changed_file_can_be_skipped_or_the_import_called_off() {
    let (studio, mut designer) = imported();
    take(&studio, "gun_02", 900.0);
    take(&studio, "empty", 1200.0);
    designer.drop_files(studio.path("guns")).click("Cancel").settle();
    assert!(!studio.path("project/audio/guns/empty.wav").exists());
    designer.drop_files(studio.path("guns")).click("Skip");
    designer.sees("Imported 1 file, and made 1 event. Skipped 1 file that changed. The project had 2 files already.");
    assert_eq!(two_shots(&mut designer), [4, 6]);
}

#[test]
fn one_file_of_a_folder_goes_where_the_folder_went_however_often_it_changes() {
    let (studio, mut designer) = imported();
    for hz in [2000.0, 1500.0] {
        take(&studio, "reload", hz);
        designer.drop_files(studio.path("guns/reload.wav")).click("Replace").settle();
        assert_near(designer.play(0.2).span(..0.09).frequency(), hz, 2.0);
    }
    designer.save();
    assert!(!studio.path("project/audio/reload.wav").exists());
}

#[test]
fn files_that_an_event_plays_make_no_new_one_though_it_was_renamed() {
    let (studio, mut designer) = imported();
    designer.click("event guns/gun").press(Modifiers::NONE, Key::F2).enter("shot").save();
    let sources = studio.sources();
    take(&studio, "gun_03", 800.0);
    designer.drop_files(studio.path("guns")).sees("Imported 1 file. The project had 3 files already.");
    designer.press(Modifiers::COMMAND, Key::S).sees("Nothing to save");
    assert_eq!(studio.sources(), sources);
    studio.write("notes/credits.csv", "");
    designer.drop_files(studio.path("notes")).sees("There is no audio");
}

#[test]
fn a_changed_line_table_replaces_the_old_one() {
    let studio = studio();
    let mut designer = studio.write("lines.csv", "key,text\nhello,Hi\n").open();
    designer.drop_files(studio.path("lines.csv")).save();
    studio.write("lines.csv", "key,text\nhello,Good day\n");
    designer.drop_files(studio.path("lines.csv")).click("Replace").settle().view("Dialogue").sees("Good day").save();
    assert_eq!(studio.read("project/lines.csv"), studio.read("lines.csv"));
    assert_eq!(studio.built().dialogue.len(), 1);
}

#[test]
fn a_changed_workbook_replaces_the_old_one_as_one_undo_step() {
    let (studio, workbooks) = (studio(), Path::new(env!("CARGO_MANIFEST_DIR")).join("../compiler/tests/workbooks"));
    let [old, new] = ["lines.xlsx", "revised.xlsx"].map(|name| fs::read(workbooks.join(name)).unwrap());
    let (outside, own) = (studio.path("lines.xlsx"), studio.path("project/lines.xlsx"));
    let mut designer = studio.open();
    fs::write(&outside, &old).unwrap();
    designer.drop_files(outside.clone()).save();
    fs::write(&outside, &new).unwrap();
    designer.drop_files(outside).click("Replace").sees("Replaced 1 file.");
    // Only the compiler knows that a line has no audio, so it has read the new workbook too.
    designer.view("Dialogue").sees("Good day, no audio");
    assert_eq!(fs::read(&own).unwrap(), old);
    designer.save();
    assert_eq!(fs::read(&own).unwrap(), new);
    designer.undo().sees("Two lines").save();
    assert_eq!(fs::read(&own).unwrap(), old);
}

#[test]
fn an_import_takes_the_letter_case_of_the_folders_that_are_there() {
    let studio = studio();
    studio.wav("project/Audio/old.wav", &tone(200.0, 0.1, 0.1));
    fs::create_dir(studio.path("project/Audio/GUNS")).unwrap();
    take(&studio, "reload", 3000.0);
    let mut designer = studio.open();
    designer.drop_files(studio.path("guns")).sees("Imported 1 file").save();
    studio.assert_saved(&[r#""GUNS/reload""#, r#"Clip("Audio/GUNS/reload.wav")"#]);
    assert!(studio.built().events.contains_key("GUNS/reload"));
}
