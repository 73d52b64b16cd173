//! Journals that begin in mid-game, the flight recorder, and going to any moment of a recording.

use std::{fs, path::Path, process::Command, time::Duration};

use audiograph_runtime::{
    BLOCK, Bank, Engine, Options, Post, Speakers,
    journal::{Embed, JournalOptions},
};
use audiograph_schema::bank::Region;
use audiograph_tests::{
    Audio, Project, Rig, assert_near,
    signals::{dc, noise, tone},
};
use audiograph_tools::{
    blobs_of,
    replay::{Material, Player, Recording, Remix, Shuttle},
    take::Take,
};

const SOURCE: &str = r#"(
    imports: [(files: "music.wav", stream: true)],
    buses: {"music": (volume_db: -6, effects: [Chorus()]), "room": (effects: [Reverb(decay_s: 1.5)]), "dry": ()},
    attenuations: {"near": (doppler: 1)},
    banks: {"level": (events: ["bird"])},
    events: {
        "music": (play: Loop(Clip("music.wav")), bus: "music"),
        "step": (play: With(node: Clip("step.wav"), pitch_st: (-4, 4), volume_db: (-9, 0)), effects: [Delay()], sends: {"room": 0}),
        "tick": (play: With(node: Clip("step.wav"), volume_db: (-20, 0)), bus: "dry"),
        "bird": (play: Loop(Clip("bird.wav")), attenuation: "near"),
        "hum": (play: Loop(Clip("hum.wav")), bus: "dry"),
    },
)"#;

fn project() -> Project {
    let project = Project::new().mono("music.wav", &noise(1, 0.1, 3.0)).mono("step.wav", &noise(2, 0.3, 0.05));
    project.mono("bird.wav", &tone(2000.0, 0.1, 0.1)).mono("hum.wav", &dc(0.25, 0.1)).source(SOURCE)
}

fn read(bytes: Vec<u8>) -> Recording {
    Recording::read(Region::new(bytes)).unwrap()
}

fn whole() -> JournalOptions {
    JournalOptions::default().embed(Embed::Everything)
}

fn remembered(rig: &Rig) -> Material {
    Material::Remembered(blobs_of(&rig.project.session().compile()))
}

/// Posts `event` every 0.4 s.
fn beat(rig: &mut Rig, event: &str, times: usize) -> Audio {
    let each = (0..times).map(|_| {
        rig.engine.post(event).unwrap();
        rig.run(0.4)
    });
    each.reduce(|all, next| all.then(&next)).unwrap()
}

fn play(player: &mut Player, blocks: usize) -> Audio {
    let mut channels = vec![Vec::new(); player.renderer().channels()];
    for _ in 0..blocks {
        let Some(block) = player.advance().unwrap() else { break };
        channels.iter_mut().zip(block).for_each(|(all, more)| all.extend(more));
    }
    Audio { rate: 48_000, channels }
}

fn command(arguments: &[&str], folder: &Path) -> (Option<i32>, String) {
    let output = Command::new(env!("CARGO_BIN_EXE_command")).args(arguments).current_dir(folder).output().unwrap();
    (output.status.code(), String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into())
}

#[test]
fn a_journal_from_mid_game_is_exact_once_a_dry_mix_has_faded_in() {
    let mut rig = project().start();
    rig.engine.post("hum").unwrap();
    beat(&mut rig, "tick", 3);
    let journal = rig.engine.record_with(Vec::new(), whole()).unwrap();
    let heard = beat(&mut rig, "tick", 6);
    let recording = read(journal.finish().unwrap());
    assert_eq!((recording.is_mid_game(), recording.first_frame()), (true, 57_600));
    let mut player = Player::new(&recording, Material::Recorded(None), None).unwrap();
    assert!(play(&mut player, usize::MAX).span(0.02..).channels == heard.span(0.02..).channels);
    assert!(recording.judge(&player).is_none());
    assert!(recording.agreement(&player).unwrap().contains("every block is as recorded"));
}

#[test]
fn it_keeps_the_speakers_and_the_banks_of_the_moment() {
    let project = project();
    let banks = project.build();
    let open = |name: &str| Bank::open(banks.join(name)).unwrap();
    let (mut engine, mut renderer) = Engine::new(open("main.bank"), Options::offline(1)).unwrap();
    engine.load(open("level.bank")).unwrap();
    engine.set_speakers(Speakers::Quad);
    engine.post(Post::new("bird").at([0.0, 0.0, 1.0])).unwrap();
    engine.commit();
    (0..100).for_each(|_| _ = renderer.render_block());
    let journal = engine.record_to_file(project.path().join("late.journal"), JournalOptions::default()).unwrap();
    (0..900).for_each(|_| _ = renderer.render_block());
    journal.finish().unwrap();

    let (code, said) = command(&["replay", "late.journal", "--banks", "banks"], project.path());
    assert!(code == Some(0) && said.contains("begins in mid-game") && said.contains("within 0.0"), "{said}");
    let recording = Recording::open(&project.path().join("late.journal")).unwrap();
    let mut player =
        Player::new(&recording, Material::Remembered(blobs_of(&project.session().compile())), None).unwrap();
    play(&mut player, usize::MAX);
    assert!(player.renderer().output() == renderer.output() && renderer.output().len() == 4);
}

#[test]
fn tails_are_excused_and_a_later_difference_is_not() {
    let mut rig = project().start();
    beat(&mut rig, "step", 5);
    let journal = rig.engine.record_with(Vec::new(), whole()).unwrap();
    rig.run(2.0);
    rig.engine.post("music").unwrap();
    beat(&mut rig, "step", 30);
    let recording = read(journal.finish().unwrap());
    let mut player = Player::new(&recording, Material::Recorded(None), None).unwrap();
    play(&mut player, 300);
    assert!(recording.judge(&player).is_some_and(|it| !it.is_error() && it.message.contains("nothing can be checked")));
    play(&mut player, usize::MAX);
    assert!(recording.judge(&player).is_none());
    assert!((1.0..2.2).contains(&recording.seconds_at(player.likeness().settled.unwrap())));

    // The same replay, with something heard from 11 s on that the game did not play.
    let mut player = Player::new(&recording, Material::Recorded(None), None).unwrap();
    play(&mut player, 11 * 375);
    player.remote().post("hum").unwrap();
    play(&mut player, usize::MAX);
    assert!(recording.judge(&player).is_some_and(|it| it.is_error() && it.message.contains("level differs")));
}

#[test]
fn each_of_the_samples_scenes_can_be_joined_in_the_middle() {
    let project = Project::sample();
    for scene in fs::read_dir(project.path().join("scenes")).unwrap() {
        let scene = scene.unwrap().path();
        let (code, said) =
            command(&["render", ".", scene.to_str().unwrap(), "--record", "whole.journal"], project.path());
        assert_eq!(code, Some(0), "{said}");
        let recording = Recording::open(&project.path().join("whole.journal")).unwrap();
        let mut game = Player::new(&recording, Material::Recorded(None), None).unwrap();
        play(&mut game, recording.frames() as usize / BLOCK / 5);
        let journal = game.parts().0.record_with(Vec::new(), whole()).unwrap();
        play(&mut game, usize::MAX);
        let late = read(journal.finish().unwrap());
        let mut player = Player::new(&late, Material::Recorded(None), None).unwrap();
        play(&mut player, usize::MAX);
        println!("{}: {:?}", scene.display(), late.agreement(&player));
        assert!(late.judge(&player).is_none(), "{}: {:?}", scene.display(), player.likeness());
        assert!(player.likeness().settled.is_none_or(|block| late.seconds_at(block) < 3.5), "{}", scene.display());
    }
}

/// The flight recorder's thread asks for keyframes as it catches up, which this makes it do every second.
fn fly(rig: &mut Rig, recorder: &audiograph_runtime::journal::FlightRecorder, seconds: usize) -> Audio {
    let each = (0..seconds).map(|_| {
        rig.engine.post("tick").unwrap();
        let heard = rig.run(1.0);
        _ = recorder.journal();
        heard
    });
    each.reduce(|all, next| all.then(&next)).unwrap()
}

#[test]
fn a_flight_recorder_keeps_the_last_stretch_with_the_edits_before_it() {
    let mut rig = project().start();
    let recorder = rig.engine.flight_recorder(Duration::from_secs(10), 1 << 20).unwrap();
    rig.engine.post("hum").unwrap();
    let early = fly(&mut rig, &recorder, 2);
    let recording = read(recorder.journal().unwrap());
    assert!(!recording.is_mid_game() && recording.cut().is_none());
    assert!(play(&mut Player::new(&recording, remembered(&rig), None).unwrap(), usize::MAX).channels == early.channels);

    rig.edit(&SOURCE.replace(r#""dry": ()"#, r#""dry": (volume_db: -10)"#));
    let heard = early.then(&fly(&mut rig, &recorder, 60));
    let path = rig.project.path().join("bug.journal");
    recorder.save(&path).unwrap();
    let recording = Recording::open(&path).unwrap();
    assert_eq!(recording.first_frame() + recording.frames(), 62 * 48_000);
    assert!((10 * 48_000..=32 * 48_000).contains(&recording.frames()), "{}", recording.frames());
    let replayed = play(&mut Player::new(&recording, remembered(&rig), None).unwrap(), usize::MAX);
    assert!(replayed.span(0.02..).channels == heard.slice(recording.first_frame() as usize..).span(0.02..).channels);
}

#[test]
fn a_flight_recorder_stays_within_its_bytes() {
    let mut rig = project().start();
    let idle = rig.engine.memory().journals;
    let recorder = rig.engine.flight_recorder(Duration::MAX, 20_000).unwrap();
    rig.engine.post("hum").unwrap();
    let heard = fly(&mut rig, &recorder, 40);
    assert_eq!((idle, rig.engine.memory().journals), (0, (2 << 20) + 20_000));
    let recording = read(recorder.journal().unwrap());
    // Hashes alone take 1,500 bytes a second.
    assert!((3 * 48_000..14 * 48_000).contains(&recording.frames()), "{}", recording.frames());
    let replayed = play(&mut Player::new(&recording, remembered(&rig), None).unwrap(), usize::MAX);
    assert!(replayed.span(0.02..).channels == heard.slice(recording.first_frame() as usize..).span(0.02..).channels);

    let tiny = rig.engine.flight_recorder(Duration::MAX, 100).unwrap();
    fly(&mut rig, &tiny, 3);
    assert!(tiny.journal().unwrap_err().to_string().contains("too few bytes"));
}

/// Twelve seconds with streams, starvation, tails, Doppler, a change of speakers and an edit.
fn eventful() -> (Rig, Recording, Audio) {
    let mut rig = project().start();
    let journal = rig.engine.record_with(Vec::new(), whole()).unwrap();
    let bird = rig.engine.add_emitter().unwrap();
    rig.engine.post("music").unwrap();
    rig.engine.post(Post::new("bird").on(bird)).unwrap();
    let each = (0..30).map(|turn| {
        rig.engine.move_emitter(bird, [turn as f32 - 15.0, 0.0, -3.0]).unwrap();
        rig.engine.force_starvation(turn == 8);
        match turn {
            12 => rig.edit(&SOURCE.replace("decay_s: 1.5", "decay_s: 3").replace("(-4, 4)", "(-2, 2)")),
            20 => rig.engine.set_speakers(Speakers::Binaural),
            _ => {}
        }
        beat(&mut rig, "step", 1)
    });
    let heard = each.reduce(|all, next| all.then(&next)).unwrap();
    (rig, read(journal.finish().unwrap()), heard)
}

#[test]
fn any_moment_is_heard_again_with_the_same_samples() {
    let (_rig, recording, heard) = eventful();
    let one = Shuttle::new(&recording, Material::Recorded(None)).unwrap().bytes();
    for most_bytes in [usize::MAX, 5 * one] {
        let mut shuttle = Shuttle::new(&recording, Material::Recorded(None)).unwrap().most_bytes(most_bytes);
        for block in [4300, 1250, 3100, 700, 1790, 1251, 4300, 2990, 0, 3100] {
            shuttle.seek((block * BLOCK) as u64 + 5, |_| true).unwrap();
            for frame in (block..block + 150).map(|block| block * BLOCK) {
                assert!(shuttle.advance().unwrap());
                let output = shuttle.player().renderer().output();
                assert!(
                    output.iter().zip(&heard.channels).all(|(now, then)| now[..] == then[frame..frame + BLOCK]),
                    "{frame}"
                );
            }
            assert!(shuttle.bytes() <= most_bytes);
        }
    }
}

#[test]
fn going_back_to_a_moment_renders_nothing_before_it() {
    let (_rig, recording, _) = eventful();
    let mut shuttle = Shuttle::new(&recording, Material::Recorded(None)).unwrap();
    [480_000, 0].into_iter().for_each(|frame| shuttle.seek(frame, |_| true).unwrap());
    shuttle.seek(480_000, |_| panic!("it rendered")).unwrap();
    assert_eq!(shuttle.player().frame(), 480_000);
}

#[test]
fn a_remix_from_the_middle_has_the_new_mix_and_its_tails() {
    let mut rig = project().start();
    let journal = rig.engine.record_with(Vec::new(), whole()).unwrap();
    rig.engine.post("hum").unwrap();
    beat(&mut rig, "step", 30);
    let recording = read(journal.finish().unwrap());
    let edited = SOURCE
        .replace("Reverb(decay_s: 1.5)", "Delay(time_ms: 250)")
        .replace(r#""dry": ()"#, r#""dry": (volume_db: -12)"#);
    rig.project.write("main.audiograph", edited);
    let build = rig.project.session().compile();
    let material = Material::Changed(build.content.clone(), blobs_of(&build));
    let from_the_start = play(&mut Player::new(&recording, material.clone(), None).unwrap(), usize::MAX);

    let (mut shuttle, mut remix) = (Shuttle::new(&recording, Material::Recorded(None)).unwrap(), Remix::new(material));
    for frame in [480_000, 480_000, 240_000, 12_800] {
        let heard = play(remix.seek(&mut shuttle, frame as u64, |_| true).unwrap(), 375);
        let expected = from_the_start.slice(frame..frame + 48_000);
        assert_near(heard.rms_db(), expected.rms_db(), 0.01);
        assert!(heard.difference(&expected) < 1e-3, "{frame}: {}", heard.difference(&expected));
    }
}
