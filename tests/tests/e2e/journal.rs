//! A journal gives the same samples again.

use std::{fs, io, sync::Arc};

use audiograph_dsp::Simd;
use audiograph_runtime::{
    Bank, Engine, Fate, Options, Post,
    journal::{Embed, Journal, JournalError, JournalOptions},
};
use audiograph_schema::{Speakers, bank::Region, telemetry::Silence};
use audiograph_tests::{
    Audio, Project, Rig, assert_near,
    signals::{noise, tone},
};
use audiograph_tools::{
    Origin, blobs_of,
    replay::{Material, Player, Recording},
};

const SOURCE: &str = r#"(
    imports: [(files: "music.wav", stream: true)],
    buses: {"music": (volume_db: -6), "room": (effects: [Reverb(decay_s: 0.5)])},
    attenuations: {"near": (doppler: 1)},
    banks: {"level": (events: ["bird"])},
    events: {
        "music": (play: Loop(Clip("music.wav")), bus: "music"),
        "step": (play: With(node: Clip("step.wav"), pitch_st: (-4, 4)), attenuation: "near", sends: {"room": -6}),
        "bird": (play: Loop(Clip("bird.wav")), attenuation: "near"),
        "chat": (play: Input),
    },
)"#;

fn project() -> Project {
    let project = Project::new().mono("music.wav", &noise(1, 0.2, 3.0)).mono("step.wav", &noise(2, 0.3, 0.05));
    project.mono("bird.wav", &tone(2000.0, 0.2, 0.1)).source(SOURCE)
}

fn record(engine: &Engine, embed: Embed, inputs: bool) -> Journal<Vec<u8>> {
    engine.record_with(Vec::new(), JournalOptions::default().embed(embed).inputs(inputs)).unwrap()
}

fn read(bytes: Vec<u8>) -> Recording {
    Recording::read(Region::new(bytes)).unwrap()
}

/// The first two channels of every block.
fn play(player: &mut Player) -> Audio {
    let mut channels = vec![Vec::new(); 2];
    while let Some(block) = player.advance().unwrap() {
        channels.iter_mut().zip(block).for_each(|(all, more)| all.extend(more));
    }
    Audio { rate: 48_000, channels }
}

fn exact(recording: &Recording) -> Player {
    Player::new(recording, Material::Recorded(None), Some(Simd::Scalar)).unwrap()
}

/// Sixty frames of a game, with `also` called before each.
fn session(rig: &mut Rig, mut also: impl FnMut(&mut Rig, usize)) -> Audio {
    rig.buffer = 441;
    let bird = rig.engine.add_emitter().unwrap();
    rig.engine.post("music").unwrap();
    rig.engine.post(Post::new("bird").on(bird)).unwrap();
    let frames = (0..60).map(|frame| {
        rig.engine.move_emitter(bird, [frame as f32 * 0.3 - 9.0, 1.0, -3.0]).unwrap();
        if frame % 7 == 0 {
            rig.engine.post(Post::new("step").at([frame as f32 * 0.1, 0.0, -1.0])).unwrap();
        }
        also(rig, frame);
        rig.run_frames(800)
    });
    frames.reduce(|all, next| all.then(&next)).unwrap()
}

#[test]
fn edits_starvation_and_inputs_replay_bit_for_bit() {
    let mut rig = project().start();
    let journal = record(&rig.engine, Embed::Everything, true);
    let (mut chat, voice) = (rig.engine.add_input(16_000, 1).unwrap(), noise(3, 0.2, 0.01));
    rig.engine.post(Post::new("chat").input(&chat)).unwrap();
    let heard = session(&mut rig, |rig, frame| match frame {
        10 => rig.edit(&SOURCE.replace("volume_db: -6", "volume_db: -1, effects: [LowPass(cutoff_hz: 900)]")),
        20 | 30 => rig.engine.force_starvation(frame == 20),
        40 => {
            Audio { rate: 48_000, channels: vec![tone(900.0, 0.2, 0.1)] }.write(rig.project.path().join("bird.wav"));
            rig.reload();
        }
        _ if frame % 16 < 6 => drop(chat.push(&voice)),
        _ => {}
    });
    assert!(rig.engine.counters().underruns >= 3);

    let mut player = exact(&read(journal.finish().unwrap()));
    assert!(play(&mut player).channels == heard.channels);
    assert_eq!((player.comparison().blocks, player.comparison().differing), (375, 0));
}

#[test]
fn a_switch_of_speakers_replays() {
    let mut rig = project().start();
    let journal = record(&rig.engine, Embed::Everything, true);
    session(&mut rig, |rig, frame| match frame {
        15 => rig.engine.set_speakers(Speakers::Surround51),
        35 => rig.engine.set_speakers(Speakers::Binaural),
        _ => {}
    });
    let mut player = exact(&read(journal.finish().unwrap()));
    play(&mut player);
    assert_eq!((player.comparison().blocks, player.comparison().differing), (375, 0));
    assert_eq!(player.renderer().speakers(), Speakers::Binaural);
}

#[test]
fn inputs_are_left_out_unless_asked_for_and_their_blocks_are_named() {
    let mut rig = project().start();
    let usual = JournalOptions::default().embed(Embed::Everything);
    let journals = [usual.inputs(true), usual].map(|options| rig.engine.record_with(Vec::new(), options).unwrap());
    let before = rig.run(0.16);
    let mut chat = rig.engine.add_input(48_000, 1).unwrap();
    chat.push(&noise(3, 0.2, 0.2));
    rig.engine.post(Post::new("chat").input(&chat)).unwrap();
    let heard = before.then(&rig.run(0.64));
    let [open, private] = journals.map(|journal| read(journal.finish().unwrap()));
    let (mut asked, mut unasked) = (exact(&open), exact(&private));
    assert!(play(&mut asked).channels == heard.channels && open.judge(&asked).is_none());
    assert!(play(&mut unasked).is_silent());

    let sounding = |(block, samples): (u64, &[f32])| samples.iter().any(|&sample| sample != 0.0).then_some(block);
    let blocks: Vec<_> = (0..).zip(heard.channel(0).chunks(128)).filter_map(sounding).collect();
    let said = private.judge(&unasked).unwrap();
    let named = format!("blocks {} to {} (", blocks[0], blocks[blocks.len() - 1]);
    assert!(!said.is_error() && said.message.contains(&named), "{named} in {said}");
    assert!(said.message.starts_with(&format!("{} of 300 blocks cannot be checked", blocks.len())), "{said}");
}

#[test]
fn a_games_journal_takes_its_audio_from_the_banks_and_names_a_wrong_one() {
    let project = project();
    let banks = project.build();
    let open = |name: &str| Bank::open(banks.join(name)).unwrap();
    let (mut engine, mut renderer) = Engine::new(open("main.bank"), Options::offline(5)).unwrap();
    // As under a device, the renderer has been running for a while.
    renderer.render(&mut [0.0; 2560]);
    let journal = record(&engine, Embed::Edits, true);
    let mut heard = vec![0.0; 2560];
    for step in 0..4 {
        match step {
            1 => engine.load(open("level.bank")).unwrap(),
            3 => engine.unload("level").unwrap(),
            _ => {}
        }
        assert_eq!(engine.post("bird").is_ok(), matches!(step, 1 | 2));
        engine.commit();
        let mut samples = [0.0; 5120];
        renderer.render(&mut samples);
        heard.extend(samples);
    }
    let bytes = journal.finish().unwrap();
    assert!(bytes.len() < 4096, "{} bytes", bytes.len());

    let recording = read(bytes);
    let player =
        || Player::new(&recording, Material::Recorded(Some(Arc::new(Origin::open(&banks, None).unwrap()))), None);
    assert!(play(&mut player().unwrap()).channels == Audio::from_interleaved(48_000, 2, &heard).channels);
    let refused = &player().unwrap().timeline(|| false).unwrap().posts[0];
    assert_eq!((&*refused.event, &refused.fate), ("bird", &Fate::Refused(Silence::BankNotLoaded("level".into()))));

    let project = project.mono("bird.wav", &tone(900.0, 0.2, 0.1));
    project.build();
    let error = player().err().unwrap().to_string();
    assert!(
        error.contains(r#"the bank "level" in"#) && error.contains(r#""bird.wav""#) && !error.contains("\"main\""),
        "{error}"
    );
    fs::remove_file(banks.join("level.bank")).unwrap();
    assert!(player().err().unwrap().to_string().contains(r#"the bank "level" is missing"#));
}

#[test]
fn a_journal_cut_anywhere_replays_up_to_its_last_whole_record() {
    let mut rig = project().start();
    let journal = record(&rig.engine, Embed::Nothing, true);
    let heard = session(&mut rig, |_, _| ());
    let (bytes, banks) = (journal.finish().unwrap(), Arc::new(Origin::open(rig.project.path(), None).unwrap()));
    let lengths = [1, 2, 3, 4, 5].map(|fifth| {
        let Ok(recording) = Recording::read(Region::new(bytes[..bytes.len() * fifth / 5 - 3].to_vec())) else {
            return 0;
        };
        let replayed = play(&mut Player::new(&recording, Material::Recorded(Some(banks.clone())), None).unwrap());
        assert!(recording.cut().is_some() && replayed.channels == heard.slice(..replayed.frames()).channels);
        replayed.frames()
    });
    assert!(lengths.is_sorted() && lengths[2] > heard.frames() / 4 && lengths[4] == heard.frames(), "{lengths:?}");
}

#[test]
fn a_journal_with_true_checksums_and_wrong_contents_is_refused_or_plays_safely() {
    let mut rig = project().mono("music.wav", &noise(1, 0.2, 0.1)).start();
    let journal = record(&rig.engine, Embed::Everything, true);
    let mut chat = rig.engine.add_input(48_000, 1).unwrap();
    chat.push(&noise(3, 0.2, 0.03));
    let posts =
        [Post::new("music"), Post::new("chat").input(&chat), Post::new("step").on(rig.engine.add_emitter().unwrap())];
    for (index, post) in posts.into_iter().enumerate() {
        let instance = rig.engine.post(post).unwrap();
        rig.engine.move_listener([index as f32, 0.0, 1.0]).unwrap();
        rig.engine.seek(instance, 0.01).unwrap();
        rig.engine.force_starvation(index == 1);
        rig.run(0.016);
    }
    let (bytes, mut records, mut at) = (journal.finish().unwrap(), Vec::new(), 12);
    while at < bytes.len() {
        let end = at + 5 + u32::from_le_bytes(bytes[at + 1..at + 5].try_into().unwrap()) as usize;
        records.push(at..end);
        at = end + 4;
    }
    let (mut random, mut played) = (fastrand::Rng::with_seed(1), 0);
    let rounds = std::env::var("AUDIOGRAPH_SEEDS").map_or(100, |count| count.parse().unwrap());
    for _ in 0..rounds {
        let (mut bytes, record) = (bytes.clone(), random.choice(&records).unwrap());
        for _ in 0..random.usize(1..3) {
            bytes[random.usize(record.start + 5..record.end)] = [0, 0x7f, 0xff, random.u8(..)][random.usize(..4)];
        }
        let checksum = crc32fast::hash(&bytes[record.clone()]);
        bytes[record.end..][..4].copy_from_slice(&checksum.to_le_bytes());
        let Ok(recording) = Recording::read(Region::new(bytes)) else { continue };
        recording.to_scene();
        let Ok(mut player) = Player::new(&recording, Material::Recorded(None), None) else { continue };
        for _ in 0..40 {
            let Ok(Some(block)) = player.advance() else { break };
            assert!(block.as_flattened().iter().all(|sample| sample.is_finite()));
        }
        played += 1;
    }
    assert!(played > rounds / 10);
}

#[test]
fn changed_assets_mix_the_same_calls_anew() {
    let mut rig = project().start();
    let journal = record(&rig.engine, Embed::Nothing, true);
    let heard = session(&mut rig, |_, _| ());
    rig.project.replace("main.audiograph", "buses: {", r#"buses: {"master": (volume_db: -7), "#);
    let build = rig.project.session().compile();
    let material = Material::Changed(build.content.clone(), blobs_of(&build));
    let mut player = Player::new(&read(journal.finish().unwrap()), material, None).unwrap();
    let remixed = play(&mut player);
    assert_near(remixed.rms_db(), heard.rms_db() - 7.0, 0.01);
}

#[test]
fn a_journal_too_many_is_refused_and_replaces_no_file() {
    let rig = project().file("old.journal", "precious").start();
    let _others = [(); 3].map(|()| record(&rig.engine, Embed::Nothing, false));
    let path = rig.project.path().join("old.journal");
    assert!(matches!(rig.engine.record(&path), Err(JournalError::TooMany)));
    assert_eq!(fs::read(path).unwrap(), b"precious");
}

#[test]
fn a_journal_is_refused_once_the_renderer_is_gone_and_replaces_no_file() {
    let Rig { engine, renderer, project, .. } = project().file("old.journal", "precious").start();
    drop(renderer);
    let path = project.path().join("old.journal");
    assert!(matches!(engine.record(&path), Err(JournalError::TooLate)));
    assert_eq!(fs::read(path).unwrap(), b"precious");
}

#[test]
fn a_full_disk_ends_the_journal_and_not_the_sound() {
    let (mut plain, mut rig) = (project().start(), project().start());
    let journal = rig.engine.record_with(io::Cursor::new([0; 1500]), JournalOptions::default()).unwrap();
    assert!(session(&mut rig, |_, _| ()).channels == session(&mut plain, |_, _| ()).channels);
    assert!(matches!(journal.finish(), Err(JournalError::Io(_))));
}

#[test]
fn a_journal_whose_writer_stalls_says_where_it_overflowed() {
    /// Takes one write for each message, and all of them once its sender is dropped.
    struct Stalled(std::sync::mpsc::Receiver<()>, fs::File);
    impl io::Write for Stalled {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            let _ = self.0.recv();
            self.1.write(bytes)
        }
        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let project = project();
    let (mut engine, mut renderer) =
        Engine::new(Bank::open(project.build().join("main.bank")).unwrap(), Options::default()).unwrap();
    let ((release, stall), path) = (std::sync::mpsc::channel(), project.path().join("late.journal"));
    // The header is written on this thread.
    (0..2).for_each(|_| release.send(()).unwrap());
    let journal = engine.record_with(Stalled(stall, fs::File::create(&path).unwrap()), JournalOptions::default());
    let mut chat = engine.add_input(48_000, 8).unwrap();
    chat.push(&vec![0.1; 8 * 96_000]);
    engine.post(Post::new("chat").input(&chat)).unwrap();
    engine.commit();
    (0..600).for_each(|_| _ = renderer.render_block());
    drop(release);
    let journal = journal.unwrap();
    while journal.is_recording() {
        renderer.render_block();
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    let Err(JournalError::Overflow(block)) = journal.finish() else { panic!("it did not overflow") };
    let recording = Recording::open(&path).unwrap();
    assert_eq!(
        (recording.frames(), recording.cut().unwrap()),
        (block * 128, &*format!("the recorder overflowed at block {block}"))
    );
}
