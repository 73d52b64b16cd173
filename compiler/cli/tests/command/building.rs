use std::fs;
use std::process::Stdio;
use std::time::Instant;

use audiograph_runtime::{Bank, Engine, Options};
use serde_json::Value;

use super::{command, new_project, run, succeed};

#[test]
fn a_new_project_builds_with_no_warning_and_can_be_inspected() {
    let scratch = new_project();
    let here = scratch.path();
    assert_eq!(
        succeed(here, "build audio -o banks --deny-warnings --quiet --rust src/ids.rs --c-header ids.h").errors,
        ""
    );
    assert!(fs::read_to_string(here.join("src/ids.rs")).unwrap().contains("pub const UI_COIN: EventId"));
    assert!(fs::read_to_string(here.join("ids.h")).unwrap().contains("#define AUDIO_EVENT_UI_COIN "));
    let bank: Value = serde_json::from_str(&succeed(here, "inspect banks/main.bank --json").out).unwrap();
    assert_eq!((&bank["clips"][4]["name"], &bank["clips"][4]["frames"]), (&"audio/theme.wav".into(), &96_000.into()));
    assert!(succeed(here, "check audio --report").out.contains("192.0 kB  audio/theme.wav (Pcm16)"));
}

#[test]
fn a_new_project_passes_its_scene() {
    assert!(succeed(new_project().path(), "test audio").out.contains("demo"));
}

#[test]
fn a_fault_in_the_input_exits_with_1_and_a_wrong_call_with_2() {
    let scratch = new_project();
    for (arguments, code, words) in [
        ("check nowhere", 1, "cannot open the project nowhere"),
        ("check audio/audio", 1, "there is no .audiograph file"),
        ("check audio/events.audiograph", 1, "a project is a folder"),
        ("check audio --platform toaster", 1, "there is no platform \"toaster\""),
        ("build audio -o audio/events.audiograph", 1, "is a file"),
        ("inspect audio/audio/coin.wav", 1, "not an Audiograph bank"),
        ("new audio", 1, "is not empty"),
        ("build audio", 2, "--out"),
        ("biuld", 2, "build"),
    ] {
        let ran = run(scratch.path(), arguments);
        assert!(ran.code == Some(code) && ran.errors.contains(words), "{arguments}: {}", ran.errors);
    }
}

#[test]
fn denied_warnings_fail_the_build_in_every_format_and_write_nothing() {
    let scratch = new_project();
    let here = scratch.path();
    fs::write(here.join("audio/more.audiograph"), "(\nimports: [(files: \"*.ogg\")])").unwrap();
    assert!(
        succeed(here, "check audio --message-format github")
            .out
            .starts_with("::warning file=audio/more.audiograph,line=2,")
    );
    let ran = run(here, "build audio -o banks --deny-warnings --message-format json");
    let lines: Vec<Value> = ran.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(
        (&lines[0]["severity"], &lines[0]["line"], &lines[1]["kind"]),
        (&"error".into(), &2.into(), &"bank".into())
    );
    assert!(ran.code == Some(1) && ran.errors.contains("audio/more.audiograph:2:19") && !here.join("banks").exists());
}

#[test]
fn completions_know_the_commands_and_their_options() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(succeed(".".as_ref(), &format!("completions {shell}")).out.contains("deny-warnings"));
    }
}

#[test]
fn a_build_killed_at_any_moment_leaves_banks_that_load() {
    const KILLS: u32 = 24;
    let scratch = new_project();
    let here = scratch.path();
    let banks = r#"banks: {"music": (events: ["music/*"]), "sfx": (events: ["sfx/*"])}"#;
    // Each round changes every clip, so that there is always encoding and writing to interrupt.
    let change = |round: u32| {
        let rule = format!(r#"(files: "**", codec: Float, sample_rate: {})"#, 48_000 - 1000 * round);
        fs::write(here.join("audio/banks.audiograph"), format!("({banks}, imports: [{rule}])")).unwrap();
    };
    change(1);
    let start = Instant::now();
    succeed(here, "build audio -o banks");
    let whole_build = start.elapsed();
    for round in 0..KILLS {
        change(round + 2);
        let mut build = command(here, "build audio -o banks").stderr(Stdio::null()).spawn().unwrap();
        std::thread::sleep(whole_build * (round + 1) / KILLS);
        build.kill().and_then(|()| build.wait()).unwrap();
        let open = |name: &str| Bank::open(here.join("banks").join(name)).unwrap();
        let (mut engine, _renderer) = Engine::new(open("main.bank"), Options::default()).unwrap();
        engine.load(open("music.bank")).unwrap();
        engine.load(open("sfx.bank")).unwrap();
    }
    succeed(here, "build audio -o banks");
    succeed(here, "build audio -o fresh --cache fresh-cache");
    for name in ["main.bank", "music.bank", "sfx.bank"] {
        assert!(fs::read(here.join("banks").join(name)).unwrap() == fs::read(here.join("fresh").join(name)).unwrap());
    }
}

#[test]
fn a_new_project_tells_git_what_is_text_unless_it_has_been_told() {
    let scratch = new_project();
    let rules = |folder: &str| std::fs::read_to_string(scratch.path().join(folder).join(".gitattributes")).unwrap();
    assert!(["*.audiograph text eol=lf", "*.wav binary", "*.bank binary"].iter().all(|it| rules("audio").contains(it)));
    std::fs::create_dir(scratch.path().join("own")).unwrap();
    std::fs::write(scratch.path().join("own/.gitattributes"), "*.wav filter=lfs").unwrap();
    succeed(scratch.path(), "new own");
    assert_eq!(rules("own"), "*.wav filter=lfs");
}
