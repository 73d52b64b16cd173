//! Dialogue in scenes, journals and the command.

use std::process::{Command, Output};

use audiograph_runtime::journal::{Embed, JournalOptions};
use audiograph_runtime::{Bank, Engine, Options};
use audiograph_schema::bank::Region;
use audiograph_tools::replay::{Material, Player, Recording};

use super::locales::translated;
use super::*;

fn audiograph(command: &str, project: &Project) -> (bool, String) {
    let run = Command::new(env!("CARGO_BIN_EXE_command")).arg(command).arg(project.path()).output();
    let Output { status, stdout, stderr } = run.unwrap();
    (status.success(), String::from_utf8([stdout, stderr].concat()).unwrap())
}

#[test]
fn a_scene_can_expect_a_subtitle() {
    let scene = |text| {
        format!(
            r#"(duration_s: 1, steps: [(0, Locale("es")), (0.5, Post(event: "say", line: "a"))],
                expect: [Subtitle(line: "a", text: "{text}", from_s: 0.55)])"#
        )
    };
    let project = translated().file("scenes/talk.ron", scene("Uno"));
    assert!(audiograph("test", &project).0);
    project.write("scenes/talk.ron", scene("One"));
    let (passed, output) = audiograph("test", &project);
    assert!(!passed && output.contains(r#""a" said "Uno""#), "{output}");
}

#[test]
fn the_command_lists_each_lines_state() {
    let wanted = "\
key  speaker  en     es             es-MX
a    Ann      ready  ready          audio from es
b    Ann      ready  audio from en  text from es, audio from en
";
    let (passed, output) = audiograph("lines", &translated());
    assert!(passed && output.starts_with(wanted), "{output}");
}

#[test]
fn a_line_waits_whole_for_a_slow_disk_and_replays_on_the_same_frame() {
    let project = translated();
    let banks = project.build();
    let open = |name: &str| Bank::open(banks.join(format!("{name}.bank"))).unwrap();
    let (mut engine, mut renderer) = Engine::new(open("main"), Options::offline(1)).unwrap();
    let options = JournalOptions::default().embed(Embed::Everything).inputs(false);
    let journal = engine.record_with(Vec::new(), options).unwrap();
    engine.load(open("lines_es")).unwrap();
    engine.set_locale("es").unwrap();
    engine.post(Post::new("say").line("a")).unwrap();
    let mut samples = vec![0.0; 12_800];
    for (index, callback) in samples.chunks_mut(1280).enumerate() {
        engine.force_starvation(index < 2);
        engine.commit();
        renderer.render(callback);
    }
    engine.commit();
    assert_eq!(stretches(&Audio::from_interleaved(48_000, 1, &samples)), [(3, 2560, LINE)]);

    let recording = Recording::read(Region::new(journal.finish().unwrap())).unwrap();
    let mut player = Player::new(&recording, Material::Recorded(None), None).unwrap();
    let mut replayed = Vec::<f32>::new();
    while let Some(block) = player.advance().unwrap() {
        replayed.extend(block[0]);
    }
    assert!(replayed == samples);
}
