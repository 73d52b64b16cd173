//! Tunes the sample game, running as a process of its own, and finds each change in the samples that it outputs.
//!
//! Cargo gives a test no other package's program, so this program is also the game, when a variable says so.

mod support;

use std::fs;
use std::io::Write;
use std::process::{Child, Command, ExitCode, Stdio};

use audiograph_compiler::Session;
use audiograph_tests::Audio;
use audiograph_tests::signals::tone;
use eframe::egui::{Modifiers, vec2};
use support::{CENTRED_DB, Designer, RATE, Studio};

const AS_GAME: &str = "AUDIOGRAPH_TEST_AS_GAME";
const NAME: &str = "edits_reach_a_running_game";
const MIX: &str = r#"(
    project: (name: "tuned"),
    buses: {
        "music": (volume_db: -6),
        "dialogue": (),
    },
    ducks: {"talk": (trigger: "dialogue", targets: ["music"], amount_db: -12)},
    events: {
        "theme": (play: Loop(Clip("low.wav")), bus: "music"),
        "voice": (play: Loop(Clip("high.wav")), bus: "dialogue"),
        "steps": (play: Clip("steps.wav")),
    },
)
"#;

fn main() -> ExitCode {
    if std::env::var_os(AS_GAME).is_some() {
        return audiograph_sample_game::main();
    }
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let mut filters = arguments.iter().filter(|argument| !argument.starts_with('-')).peekable();
    let has = |flag: &str| arguments.iter().any(|argument| argument == flag);
    let is_wanted =
        !has("--ignored") && (filters.peek().is_none() || filters.any(|filter| NAME.contains(filter.as_str())));
    if is_wanted && has("--list") {
        println!("{NAME}: test");
    } else if is_wanted {
        edits_reach_a_running_game();
        println!("test {NAME} ... ok");
    }
    ExitCode::SUCCESS
}

struct Game<'a>(Child, &'a Studio);

impl<'a> Game<'a> {
    fn start(studio: &'a Studio) -> Self {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.env(AS_GAME, "1").env("AUDIOGRAPH_LINK_DIR", studio.path("games")).stdin(Stdio::piped());
        command
            .args(["--console", "--silent", "--banks"])
            .arg(studio.path("banks"))
            .arg("--capture")
            .arg(studio.path("heard.f32"));
        _ = fs::remove_file(studio.path("heard.f32"));
        Game(command.spawn().unwrap(), studio)
    }

    fn post(&mut self, event: &str) {
        writeln!(self.0.stdin.as_ref().unwrap(), "{event}").unwrap();
    }

    /// A tone's level in the game's own output, against that of its file.
    fn level(&self, hz: f64) -> f64 {
        let bytes = fs::read(self.1.path("heard.f32")).unwrap_or_default();
        let frames = bytes.as_chunks::<8>().0;
        let left = frames
            .iter()
            .skip(frames.len().saturating_sub(4800))
            .map(|frame| f32::from_le_bytes(frame.as_chunks().0[0]));
        Audio::from_interleaved(RATE, 1, &left.collect::<Vec<_>>()).tone_db(hz) - (-20.0 + CENTRED_DB)
    }

    /// Waits until the music stands this far below its file.
    #[track_caller]
    fn plays_music_at(&self, designer: &mut Designer, db: f64) {
        designer.until(&format!("the music at {db} dB"), |_, _| (self.level(500.0) - db).abs() < 0.02);
    }
}

impl Drop for Game<'_> {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

fn edits_reach_a_running_game() {
    let studio = Studio::new();
    studio.wav("project/low.wav", &tone(500.0, 0.1, 1.0)).wav("project/high.wav", &tone(2000.0, 0.1, 1.0));
    studio.wav("project/steps.wav", &[tone(3000.0, 0.1, 10.0), tone(4000.0, 0.1, 10.0)].concat());
    studio.write("project/mix.audiograph", MIX);
    let mut session = Session::open(studio.path("project"), Default::default()).unwrap();
    let build = session.compile();
    session.pack(&build).write(&studio.path("banks")).unwrap();

    let mut game = Game::start(&studio);
    game.post("theme");
    game.plays_music_at(&mut studio.start(None), -6.0);
    // The theme began before the editor came, and is in the profiler all the same.
    let mut designer = studio.open();
    designer.sees("Live: ").view("Profiler").sees("theme track").view("Mixer");
    game.plays_music_at(designer.set("music volume", "-10"), -10.0);
    game.post("voice");
    game.plays_music_at(designer.sees("music ducked by 12.0 dB"), -22.0);
    game.plays_music_at(designer.view("Ducks").set("talk Amount", "-5"), -15.0);

    // A text editor's save is merged with the two unsaved edits.
    studio.write("project/mix.audiograph", &MIX.replace(r#"bus: "music""#, r#"bus: "music", volume_db: -3"#));
    game.plays_music_at(&mut designer, -18.0);

    // The game starts again on its old banks, and is brought up to date.
    drop(game);
    designer.sees("No game");
    let mut game = Game::start(&studio);
    game.post("theme");
    game.plays_music_at(&mut designer, -13.0);

    // An audition from the ruler goes round a loop of its own, which the game's instances of that event do not take.
    let ruler = designer.click("event steps").find("Ruler");
    let [from, to] = [0.45, 0.7].map(|share| ruler.lerp_inside(vec2(share, 0.5)));
    designer.drag_between(from, to, Modifiers::NONE).click("Play");
    designer.until("the second half", |_, _| game.level(4000.0).abs() < 0.2 && game.level(3000.0) < -60.0);
    designer.sees("steps, 0:").click("Pause").until("the pause", |_, _| game.level(4000.0) < -60.0);
    game.post("steps");
    designer.until("the first half", |_, _| game.level(3000.0).abs() < 0.2);

    // A track's mute reaches the game, and goes with the editor.
    designer.click("event theme").click("Mute track low").until("the mute", |_, _| game.level(500.0) < -90.0);
    drop(designer);
    game.plays_music_at(&mut studio.start(None), -13.0);
    studio.write("other/mix.audiograph", r#"(project: (name: "other"))"#);
    studio.start(Some(studio.path("other"))).sees("belongs to another project");
}
