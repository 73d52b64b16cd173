//! Each frozen file opens, and means what it did.

use std::{io::Write, net::TcpStream, time::Duration};

use audiograph_runtime::{Options, live::LinkOptions};
use audiograph_schema::live::{ToGame, ToTool, greet};
use audiograph_tests::{Audio, Project, allocations, assert_near};
use audiograph_tools::{
    Origin,
    replay::{Material, Player, Recording},
};

use super::*;

#[test]
fn the_sources_build_and_their_scenes_pass() {
    for set in Set::all() {
        succeed(&[&"test", &set.path("project")]);
    }
}

#[test]
fn the_banks_pass_the_same_scenes() {
    for set in Set::all() {
        let copy = Project::new();
        let parts = [("banks", "bank", ""), ("project/scenes", "ron", "scenes/"), ("project/audio", "wav", "audio/")];
        for (folder, extension, to) in parts {
            for path in set.files(folder, extension) {
                copy.write(&format!("{to}{}", path.file_name().unwrap().display()), fs::read(&path).unwrap());
            }
        }
        succeed(&[&"test", &copy.path()]);
    }
}

#[test]
fn every_codec_of_the_first_banks_loops_its_tone_in_memory_and_streamed() {
    let origin = Origin::open(&Set::named("formats_1").path("banks"), None).unwrap();
    for (codec, hz) in [("pcm", 200.0), ("float", 300.0), ("adpcm", 400.0), ("vorbis", 500.0)] {
        for (kind, hz) in [("clip", hz), ("stream", hz + 50.0)] {
            let (mut engine, mut renderer) = origin.start(Options::offline(1), None).unwrap();
            engine.post(format!("{kind}/{codec}").as_str()).unwrap();
            engine.commit();
            let mut samples = vec![0.0; 16_000];
            allocations::forbid(|| renderer.render(&mut samples));
            let audio = Audio::from_interleaved(8000, 1, &samples);
            assert_near(audio.tone_db(hz), -6.02, 0.3);
            assert_near(audio.rms_db(), -9.03, 0.3);
        }
    }
}

fn player(set: &Set) -> Player {
    let (recording, banks) = (Recording::open(&set.path("scene.journal")).unwrap(), set.path("banks"));
    assert_eq!(recording.cut(), None);
    Player::new(&recording, Material::Recorded(Some(Origin::open(&banks, None).unwrap().into())), None).unwrap()
}

#[test]
fn the_journals_replay_and_within_one_revision_to_the_same_bytes() {
    for set in Set::all() {
        let mut player = player(&set);
        let posts = player.timeline(|| false).unwrap().posts;
        assert!(posts.iter().any(|post| post.was_heard()));
        let Note::Start(start) = &set.records("scene.journal").notes[0] else {
            panic!("a journal begins with `Start`")
        };
        assert!(
            player.comparison().differing == 0 || start.dsp_revision != audiograph_dsp::REVISION,
            "the output's bytes have changed, so raise `audiograph_dsp::REVISION`"
        );
    }
}

#[test]
fn the_first_journal_has_its_posts_on_their_frames() {
    let posts = player(&Set::named("formats_1")).timeline(|| false).unwrap().posts;
    let of = |event: &str| {
        Vec::from_iter(posts.iter().filter(|it| *it.event == *event).map(|it| (it.frame, it.was_heard())))
    };
    // At first the stream's bank is not loaded.
    assert_eq!(of("stream/pcm"), [(0, false), (4800, true)]);
    assert_eq!([of("old"), of("say"), of("chat")], [[(3200, true)], [(5600, true)], [(6400, true)]]);
}

#[test]
fn rare_records_and_every_message_read_as_they_were_written() {
    for set in Set::all() {
        assert_eq!(set.records("records.journal"), load(&set.path("records.ron")));
        let [.., Entry::Starved(9, reads), Entry::Input(9, a), Entry::Input(9, b), Entry::Input(9, c)] =
            &set.entries("records.journal")[..]
        else {
            panic!("the journal's last records are not those that were written")
        };
        assert_eq!((&reads[..], [a, b, c]), (&freeze::STARVED_READS[..], freeze::inputs().each_ref()));
        assert_eq!(set.messages::<ToGame>("to_game.link"), load::<Vec<_>>(&set.path("to_game.ron")));
        assert_eq!(set.messages::<ToTool>("to_tool.link"), load::<Vec<_>>(&set.path("to_tool.ron")));
    }
}

#[test]
fn a_game_lets_in_a_tool_that_sends_the_frozen_bytes() {
    let sent = Set::all().into_iter().map(|set| (fs::read(set.path("to_game.link")).unwrap(), set));
    let current: Vec<_> = sent.filter(|(bytes, _)| bytes.starts_with(&greet())).collect();
    assert!(!current.is_empty(), "no set has this version of the link; see docs/versions.md");
    for (bytes, set) in current {
        let (engine, _renderer) = audiograph_tools::load(&set.path("banks"), Options::offline(1)).unwrap();
        let server = engine.listen_with(LinkOptions::default().token("word".into()).directory(None)).unwrap();
        let mut socket = TcpStream::connect(server.address()).unwrap();
        socket.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        socket.write_all(&bytes).unwrap();
        read_greeting(&mut socket).unwrap();
        let welcome = read_frame(&mut socket, MAX_FRAME_BYTES).unwrap();
        assert!(matches!(&welcome, ToTool::Welcome(game) if game.project == set.banks()[0].manifest.project));
    }
}

#[test]
fn a_saved_state_goes_on_with_its_sets_banks() {
    let set = Set::named("formats_2");
    let bytes = fs::read(set.path("game.state")).unwrap();
    assert_eq!(audiograph_schema::state::State::from_bytes(&bytes).ok().map(Box::new), freeze::restored_in(&set));
    let (mut engine, mut renderer) =
        Origin::open(&set.path("banks"), None).unwrap().start(Options::offline(1), None).unwrap();
    // Once the layout of details has been raised, its instances are `Changed`.
    assert_eq!(engine.restore_state(&bytes).unwrap().losses(), []);
    let mut samples = [0.0; 800];
    renderer.render(&mut samples);
    let kept = engine.instances("kept").unwrap()[0];
    assert!((engine.position_s(kept).unwrap() - 0.224).abs() < 1e-6 && samples[799] != 0.0);
}
