//! Writing, translating and hearing lines.

use eframe::egui::{Key, Modifiers};

use crate::support::Designer;
use crate::{TONE_DB, studio};

const LOCALES: &str = r#"(dialogue: {"all": (file: "lines.csv")}, locales: {"en": (), "ru": (fallback: "en")})"#;

fn hears_line(designer: &mut Designer, hz: f64) -> &mut Designer {
    designer.until("the line", |_, audio| (audio.unwrap().only(0).tone_db(hz) - TONE_DB).abs() < 0.5)
}

#[test]
fn lines_are_listed_with_their_state_in_each_locale_and_can_be_heard() {
    let studio = studio();
    studio.write("project/lines.csv", "key,speaker,text,file,text ru\nhello,Ann,Hello,high.wav,Привет\n");
    let mut designer = studio.write("project/more.audiograph", LOCALES).open();
    designer.view("Dialogue").click("hello, Ann, Hello, ready, audio from en");
    hears_line(&mut designer, 2000.0).set("Locale", "ru").sees("hello, Ann, Привет");
}

#[test]
fn a_line_is_written_from_nothing_and_heard_before_it_is_saved() {
    let studio = studio();
    let mut designer = studio.open();
    designer.view("Dialogue").click("Add a line").enter("halt").set("Text", "Stop, thief!").set("Speaker", "Guard");
    designer.set("Recording", "high").click("Add an event that speaks").sees("halt, Guard, Stop, thief!, ready");
    hears_line(designer.click("Hear it"), 2000.0).sees("say, 0:");
    designer.until("the line's voice to be listed", |designer, _| {
        designer.rows().iter().any(|row| row.starts_with("say, ") && row.ends_with("dialogue, halt"))
    });
    assert!(!studio.path("project/dialogue").exists());
    designer.save();
    assert_eq!(
        studio.read("project/dialogue/lines.csv"),
        "\u{feff}key,speaker,text,file\nhalt,Guard,\"Stop, thief!\",high.wav\n"
    );
    studio.assert_saved(&[r#""lines": (file: "dialogue/lines.csv")"#, r#""say": (play: Line(), bus: "dialogue")"#]);
}

#[test]
fn a_translation_gets_its_own_columns_and_each_locale_can_be_heard() {
    let (studio, table) = (studio(), "key\ttext\tfile\tnotes\r\nhello\tHello\thigh.wav\twarm\r\nbye\tBye\t\t\r\n");
    let mut designer = studio.write("project/lines.csv", table).write("project/more.audiograph", LOCALES).open();
    designer.view("Dialogue").click("hello, Hello*").set("Text ru", "Привет").set("Recording ru", "low");
    hears_line(designer.click("Hear it in ru"), 500.0);
    hears_line(designer.click("Hear it in en"), 2000.0);
    designer.press(Modifiers::NONE, Key::ArrowDown).press(Modifiers::NONE, Key::Delete).save();
    assert_eq!(
        studio.read("project/lines.csv"),
        "key\ttext\tfile\tnotes\ttext ru\tfile ru\r\nhello\tHello\thigh.wav\twarm\tПривет\tlow.wav\r\n"
    );
    (0..3).for_each(|_| _ = designer.press(Modifiers::COMMAND, Key::Z));
    designer.save();
    assert_eq!(studio.read("project/lines.csv"), table);
}

#[test]
fn a_writers_save_is_merged_and_a_renamed_key_reaches_events_and_scenes() {
    let (studio, table) = (studio(), "key,text\nhello,Hello\nbye,Bye\n");
    let scene =
        r#"(duration_s: 1, steps: [(0, Post(event: "say", line: "hello"))], expect: [Subtitle(line: "hello")])"#;
    studio.write("project/lines.csv", table).write("project/scenes/talk.ron", scene);
    studio.write(
        "project/more.audiograph",
        r#"(dialogue: {"all": (file: "lines.csv")}, events: {"say": (play: Line(key: "hello"))})"#,
    );
    let mut designer = studio.open();
    designer.view("Dialogue").click("hello, Hello*").press(Modifiers::NONE, Key::F2).enter("greet");
    studio.write("project/lines.csv", &table.replace("Bye", "Farewell"));
    designer.sees("bye, Farewell").save();
    assert_eq!(studio.read("project/lines.csv"), "key,text\ngreet,Hello\nbye,Farewell\n");
    assert_eq!(studio.read("project/scenes/talk.ron"), scene.replace("hello", "greet"));
    studio.assert_saved(&[r#"Line(key: "greet")"#]);
}
