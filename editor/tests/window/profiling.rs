//! Looking back at what played.

use audiograph_runtime::live::{LinkOptions, Server};
use audiograph_runtime::{Engine, Options, Post, Renderer};
use audiograph_tests::assert_near;
use eframe::egui::{Key, Modifiers, vec2};

use crate::support::{Designer, Studio, pull};
use crate::{MIX, TONE_DB, studio};

/// Two seconds of a game: the theme throughout, and a hum from too far away.
fn record(studio: &Studio) {
    record_for(studio, 20);
}

fn record_for(studio: &Studio, tenths: usize) {
    let (mut engine, mut renderer) = audiograph_tools::load(&studio.path("project"), Options::offline(1)).unwrap();
    let journal = engine.record(studio.path("fight.journal")).unwrap();
    engine.post("theme").unwrap();
    for step in 0..tenths {
        if step == 10 {
            engine.post(Post::new("world/hum").at([0.0, 0.0, -80.0])).unwrap();
        }
        engine.commit();
        pull(&mut renderer, 0.1);
    }
    engine.commit();
    drop(journal);
}

fn replayed_db(designer: &mut Designer) -> f64 {
    designer.until("the recording", |designer, _| designer.deck.is_some()).settle();
    pull(&mut designer.deck.take().unwrap(), 0.2).span(0.05..0.15).only(0).tone_db(500.0)
}

#[test]
fn a_journal_explains_its_sounds_and_loops_through_the_edited_mix() {
    let studio = studio();
    record(&studio);
    studio.write("project/mix.audiograph", &MIX.replace("-6", "-9"));
    let mut designer = studio.open();
    designer.drop_files(studio.path("fight.journal")).sees("music track").sees("talk track").sees("CPU track");
    designer.click("world/hum at 0:01.0").click("Silent because it is out of range").sees("Max distance row");
    designer.view("Profiler").click("theme at 0:00.0").sees("music, -6.0 dB");

    let lanes = designer.find("Recording");
    let at = |share: f32| lanes.left_bottom() + vec2(lanes.width() * share, -8.0);
    designer.drag_between(at(0.25), at(0.75), Modifiers::NONE).click("Loop");
    assert_near(replayed_db(&mut designer), TONE_DB - 6.0, 0.1);
    assert_near(replayed_db(designer.click("Play it through the mix as it is being edited")), TONE_DB - 9.0, 0.1);
    assert_near(replayed_db(designer.click("music track").set("Volume", "-15")), TONE_DB - 15.0, 0.1);
}

/// Plays the opened journal from its beginning, and returns the engine that does.
fn from_the_start(designer: &mut Designer) -> Renderer {
    designer.sees("theme track").click("Hear again").until("the recording", |designer, _| designer.deck.is_some());
    designer.settle().deck.take().unwrap()
}

#[test]
fn a_recording_plays_on_to_its_end_with_no_seam_between_its_pages() {
    let studio = studio();
    record_for(&studio, 160);
    let mut designer = studio.open();
    let mut deck = from_the_start(designer.drop_files(studio.path("fight.journal")));
    let mut audio = pull(&mut deck, 3.0);
    // Only about ten seconds are scheduled at first.
    for _ in 0..4 {
        designer.settle();
        audio = audio.then(&pull(&mut deck, 3.0));
    }
    let left = audio.only(0).span(0.1..);
    assert_near(left.span(14.0..).tone_db(500.0), TONE_DB - 6.0, 0.05);
    // Each sample of a pure tone follows from the two before it.
    let factor = 2.0 * (std::f32::consts::TAU * 500.0 / 48_000.0).cos();
    assert!(left.channel(0).windows(3).all(|three| (three[0] + three[2] - factor * three[1]).abs() < 1e-3));
    pull(&mut deck, 2.0);
    designer.sees("Hear again");
}

#[test]
fn audio_that_has_changed_since_is_found_in_the_cache_or_else_said_to_be_gone() {
    let studio = studio();
    record(&studio);
    studio.wav("project/low.wav", &audiograph_tests::signals::tone(700.0, 0.1, 1.0));
    let heard = |designer: &mut Designer| {
        pull(&mut from_the_start(designer.drop_files(studio.path("fight.journal"))), 0.5).span(0.1..).frequency()
    };
    assert_near(heard(&mut studio.open()), 500.0, 1.0);
    std::fs::remove_dir_all(studio.path("project/.audiograph-cache")).unwrap();
    let mut designer = studio.open();
    assert_near(heard(&mut designer), 700.0, 1.0);
    designer.sees("Some of the recorded audio is gone");
}

#[test]
fn hearing_the_live_mix_again_goes_on_into_what_has_played_since() {
    let studio = studio();
    let mut designer = studio.open();
    for (event, hz, db) in [("event theme", 500.0, TONE_DB - 6.0), ("event voice", 2000.0, TONE_DB)] {
        designer.click(event).play(1.0);
        designer.press(Modifiers::SHIFT, Key::Space).until("silence", |_, audio| audio.unwrap().is_silent());
        designer.view("Profiler").until("the sound to come again", |designer, _| {
            designer.click("Hear again").settle();
            let audio = designer.deck.take().map(|mut deck| pull(&mut deck, 10.0).only(0));
            designer.press(Modifiers::SHIFT, Key::Space);
            let mut starts = (0..40).map(|quarter| f64::from(quarter) / 4.0);
            audio.is_some_and(|audio| starts.any(|at| (audio.span(at..at + 0.2).tone_db(hz) - db).abs() < 0.1))
        });
    }
}

/// A game in this process, which the editor finds as it does any other.
struct Game {
    _link: Server,
    engine: Engine,
    renderer: Renderer,
}

impl Game {
    fn playing(studio: &Studio, event: &str) -> Self {
        let (mut engine, renderer) = audiograph_tools::load(&studio.path("project"), Options::offline(1)).unwrap();
        let _link = engine.listen_with(LinkOptions::default().directory(Some(studio.path("games")))).unwrap();
        engine.post(event).unwrap();
        Game { _link, engine, renderer }
    }

    /// Plays on for a moment, and gives the level of the music.
    fn run(&mut self) -> f64 {
        self.engine.commit();
        pull(&mut self.renderer, 0.02).only(0).tone_db(500.0)
    }

    fn until_shown(&mut self, designer: &mut Designer, label: &str) {
        designer.until(label, |designer, _| {
            self.run();
            designer.labels().iter().any(|shown| shown.contains(label))
        });
    }
}

#[test]
fn a_game_that_has_gone_stays_in_the_profiler_and_is_saved_as_a_journal() {
    let studio = studio();
    let mut designer = studio.open();
    let mut game = Game::playing(&studio, "theme");
    game.until_shown(designer.view("Profiler"), "theme track");
    // The profiler shows it from its first report on, and the journal reaches the editor a moment after the sound.
    let shown = game.engine.clock();
    let (path, mut tries) = (|name: &str| studio.path(&format!("{name}.journal")), 0..);
    designer.until("a second of the journal", |designer, _| {
        (0..10).for_each(|_| _ = game.run());
        let live = path(&tries.next().unwrap().to_string());
        if designer.click("Save journal").labels().contains(&"Save as a journal".into()) {
            designer.enter(live.to_str().unwrap()).sees("Saved the journal");
        }
        audiograph_tools::replay::Recording::open(&live).is_ok_and(|recording| recording.frames() > shown + 48_000)
    });
    // Reports come by the wall clock, and this game outruns that. What can be heard again ends with the last of them.
    game.engine.post("world/hum").unwrap();
    game.until_shown(&mut designer, "world/hum track");
    drop(game);
    designer.sees("No game").sees("theme track");

    let mut game = Game::playing(&studio, "voice");
    game.until_shown(&mut designer, "voice track");
    assert!(!designer.labels().contains(&"theme track".into()));
    drop(game);
    designer.sees("No game").sees("voice track").click("Earlier runs");
    // The game goes by this program's name, which may have any digit in it.
    let first = designer.labels().into_iter().find(|label| label.ends_with("run 1")).unwrap();
    designer.click(&first);
    assert_near(
        pull(&mut from_the_start(&mut designer), 2.0).span(0.7..0.9).only(0).tone_db(500.0),
        TONE_DB - 6.0,
        0.1,
    );

    designer.click("Save journal").enter(studio.path("project/low.wav").to_str().unwrap()).sees("exists already");
    designer.click("Save journal").enter(path("crash").to_str().unwrap()).sees("crash.journal.");
    studio.open().drop_files(path("crash")).sees("theme track");
}

#[test]
fn a_mute_for_listening_ends_when_the_editor_leaves_the_game() {
    let studio = studio();
    let (mut designer, mut game) = (studio.open(), Game::playing(&studio, "theme"));
    game.until_shown(&mut designer, "Live: ");
    designer.view("Mixer").click("Mute music").until("silence", |_, _| game.run() < -100.0);
    drop(designer);
    studio.start(None).until("the music", |_, _| (game.run() - (TONE_DB - 6.0)).abs() < 0.1);
}
