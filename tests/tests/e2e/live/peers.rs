//! Peers that are slow, dead or wrong.

use std::{
    io::{Read, Write},
    net::{Ipv4Addr, TcpListener, TcpStream},
    sync::Arc,
};

use audiograph_runtime::live::LinkError;
use audiograph_schema::{
    Bus, MediaHash, Patch, Ref,
    live::{Audition, MAX_FRAME_BYTES, Tag, ToGame, ToTool, encode, greet, read_frame, read_greeting},
};
use audiograph_tests::assert_near;

use super::*;

/// A game that plays its drone, and listens unannounced.
fn game(options: LinkOptions) -> (Rig, Server) {
    let mut rig = project(0.0).start();
    let server = rig.engine.listen_with(options.directory(None)).unwrap();
    rig.engine.post("drone").unwrap();
    rig.run(0.04);
    (rig, server)
}

fn connect(server: &Server) -> TcpStream {
    let socket = TcpStream::connect(server.address()).unwrap();
    socket.set_read_timeout(Some(PATIENCE)).unwrap();
    socket
}

fn enter(server: &Server) -> TcpStream {
    let mut socket = connect(server);
    socket.write_all(&greet()).unwrap();
    send(&mut socket, &ToGame::Hello { token: String::new() });
    read_greeting(&mut socket).unwrap();
    socket
}

fn send(socket: &mut TcpStream, request: &ToGame) {
    socket.write_all(&encode(request).unwrap()).unwrap();
}

fn await_reply<T>(socket: &mut TcpStream, pick: impl Fn(ToTool) -> Option<T>) -> T {
    std::iter::repeat_with(|| read_frame(socket, MAX_FRAME_BYTES).unwrap()).find_map(pick).unwrap()
}

#[track_caller]
fn assert_dropped(mut socket: TcpStream) {
    let ending = socket.read_to_end(&mut Vec::new()).err().map(|error| error.kind());
    assert!(!matches!(ending, Some(std::io::ErrorKind::WouldBlock | std::io::ErrorKind::TimedOut)), "it is still open");
}

/// The drone is untouched, and a real tool can still get in and change it.
#[track_caller]
fn assert_unharmed(rig: &mut Rig, server: &Server) {
    assert!(rig.run(0.04).channel(0).iter().all(|sample| *sample == 0.5));
    let link = Link::to_games(Search { address: Some(server.address().to_string()), ..Search::default() }, || ());
    sync(&link, &project(-3.0));
    assert_eq!(wait_for_sync(&link), None);
    assert_near(gain_db(rig), -3.0, 0.01);
}

#[test]
fn only_loopback_is_listened_on_without_both_an_opt_in_and_a_token() {
    let (rig, address) = (project(0.0).start(), (Ipv4Addr::UNSPECIFIED, 0).into());
    assert!(LinkOptions::default().address.ip().is_loopback());
    for (allow_remote, token) in [(false, None), (true, None), (true, Some("")), (false, Some("word"))] {
        let mut options = LinkOptions::default().address(address).allow_remote(allow_remote).directory(None);
        options.token = token.map(Into::into);
        assert!(matches!(rig.engine.listen_with(options), Err(LinkError::Exposed(_))));
    }
}

#[test]
fn the_default_link_lets_in_only_those_who_can_read_its_announcement() {
    let tool = project(0.0);
    let rigs = [project(0.0).start(), project(0.0).start()];
    let servers = rigs.each_ref().map(|rig| listen(rig, &tool));
    let mut stranger = enter(&servers[0]);
    let reply: ToTool = read_frame(&mut stranger, 1 << 16).unwrap();
    assert_eq!(reply, ToTool::Refused("the game asks for a token".into()));
    assert_eq!(wait_for_sync(&attach(&tool)), None);

    let games = audiograph_schema::live::find_games(&games_folder(&tool));
    assert!(games[0].1.len() == 32 && games[0].1 != games[1].1);
    #[cfg(unix)]
    for file in std::fs::read_dir(games_folder(&tool)).unwrap() {
        use std::os::unix::fs::PermissionsExt;
        assert_eq!(file.unwrap().metadata().unwrap().permissions().mode() & 0o077, 0);
    }
}

#[test]
fn a_fixed_loopback_address_needs_no_token() {
    let tool = project(0.0);
    let rig = project(0.0).start();
    // Another test may take a free port before this one does.
    let listen = |_| {
        let address = std::net::TcpListener::bind("127.0.0.1:0").ok()?.local_addr().ok()?;
        rig.engine.listen_with(LinkOptions::default().address(address).directory(Some(games_folder(&tool)))).ok()
    };
    let server = (0..10).find_map(listen).unwrap();
    assert!(matches!(read_frame(&mut enter(&server), 1 << 16).unwrap(), ToTool::Welcome(_)));
}

#[test]
fn a_tool_without_the_token_is_told_so_and_changes_nothing() {
    let (mut rig, server) = game(LinkOptions::default().token("word".into()));
    let attach = |token: Option<&str>| {
        let search =
            Search { address: Some(server.address().to_string()), token: token.map(Into::into), directory: None };
        let link = Link::to_games(search, || ());
        sync(&link, &project(-9.0));
        wait_until("the game answers", || link.status() != Status::Searching);
        link
    };
    assert_eq!(attach(None).status(), Status::Refused("the game asks for a token".into()));
    assert_eq!(attach(Some("ward")).status(), Status::Refused("the token is wrong".into()));
    assert_near(gain_db(&mut rig), 0.0, 0.01);
    wait_for_sync(&attach(Some("word")));
    assert_near(gain_db(&mut rig), -9.0, 0.01);
}

#[test]
fn babble_before_or_after_the_handshake_drops_only_the_babbler() {
    let (mut rig, server) = game(LinkOptions::default());
    let mut random = fastrand::Rng::with_seed(3);
    let noise: Vec<u8> = (0..4096).map(|_| random.u8(..)).collect();
    let (framed, huge) = ([&4096_u32.to_le_bytes()[..], &noise].concat(), u32::MAX.to_le_bytes());
    let nested = [&4096_u32.to_le_bytes()[..], b"\xa1\x64Edit\xa1\x61x", &[0x81; 4087]].concat();
    for babble in [&b"GET / HTTP/1.1\r\n\r\n"[..], &noise, &framed, &[&huge[..], &noise].concat(), &nested] {
        for mut socket in [connect(&server), enter(&server)] {
            let _ = socket.write_all(babble);
            assert_dropped(socket);
        }
    }
    assert_unharmed(&mut rig, &server);
}

#[test]
fn an_edit_is_checked_as_a_bank_is() {
    let (mut rig, server) = game(LinkOptions::default());
    let (mut socket, drone) = (enter(&server), rig.engine.remote().content().clips["drone.wav"].clone());
    let mut refusal = |media: &[u8], patch: Patch| {
        send(&mut socket, &ToGame::Media { hash: MediaHash::of(media), bytes: media.to_vec() });
        send(&mut socket, &ToGame::Edit(Box::new(patch)));
        await_reply(&mut socket, |reply| if let ToTool::Applied(refusal) = reply { Some(refusal) } else { None })
            .unwrap()
    };
    let with_bus = |bus: Bus| {
        let mut patch = Patch::default();
        patch.content.assets.buses.insert("music".into(), Arc::new(bus));
        patch
    };
    assert!(refusal(b"", with_bus(Bus { volume_db: f32::NAN, ..Bus::default() })).contains("volume_db"));
    assert!(refusal(b"", with_bus(Bus { parent: Some(Ref::new("music")), ..Bus::default() })).contains("cycle"));

    let mut patch = Patch::default();
    let clip = audiograph_schema::Clip { media: MediaHash::of(b"not audio"), ..(*drone).clone() };
    patch.content.clips.insert("drone.wav".into(), Arc::new(clip));
    assert!(refusal(b"", patch.clone()).contains("was not sent"));
    assert!(refusal(b"not audio", patch).contains("damaged"));
    assert_unharmed(&mut rig, &server);
}

#[test]
fn idle_connections_do_not_keep_a_tool_out() {
    let (mut rig, server) = game(LinkOptions::default());
    let _idlers: Vec<_> = (0..12).map(|_| connect(&server)).collect();
    assert_unharmed(&mut rig, &server);
}

#[test]
fn a_peer_that_goes_quiet_is_dropped_and_its_sounds_stop() {
    let (mut rig, server) = game(LinkOptions::default().patience(Duration::from_secs(2)));
    let (silent, mut socket) = (connect(&server), enter(&server));
    send(&mut socket, &ToGame::Play(Tag(1), Audition { event: "drone".into(), ..Audition::default() }));
    await_reply(&mut socket, |reply| matches!(reply, ToTool::Playing(_, Ok(_))).then_some(()));
    assert_dropped(silent);
    assert_dropped(socket);
    assert_near(gain_db(&mut rig), 0.0, 0.01);
}

#[test]
fn a_game_quits_without_waiting_for_a_frozen_tool() {
    let (_rig, server) = game(LinkOptions::default());
    let mut frozen = enter(&server);
    await_reply(&mut frozen, |reply| matches!(reply, ToTool::Frame(_)).then_some(()));
    let began = Instant::now();
    drop(server);
    // A tool is otherwise given 10 s to speak.
    assert!(began.elapsed() < Duration::from_secs(5), "it took {:?}", began.elapsed());
}

#[test]
fn a_peer_that_asks_and_never_reads_holds_up_only_itself() {
    let (mut rig, server) = game(LinkOptions::default());
    let mut socket = enter(&server);
    // Each refusal quotes the name, so the game's replies soon fill the socket, and then its reads stop.
    let request =
        encode(&ToGame::Play(Tag(1), Audition { event: "x".repeat(1 << 18).into(), ..Audition::default() })).unwrap();
    socket.set_write_timeout(Some(Duration::from_millis(300))).unwrap();
    for _ in (0..400).take_while(|_| socket.write_all(&request).is_ok()) {
        assert!(rig.run(0.008).channel(0).iter().all(|sample| *sample == 0.5));
    }
    assert_unharmed(&mut rig, &server);
}

#[test]
fn a_flood_of_auditions_takes_few_of_the_games_instances() {
    let (mut rig, server) = game(LinkOptions::default());
    let mut socket = enter(&server);
    for tag in 0..200 {
        send(&mut socket, &ToGame::Play(Tag(tag), Audition { event: "drone".into(), ..Audition::default() }));
    }
    await_reply(&mut socket, |reply| matches!(reply, ToTool::Playing(Tag(199), _)).then_some(()));
    rig.run(0.2);
    assert_eq!(rig.engine.counters().instances, 1 + 32);
}

#[test]
fn a_game_of_another_version_is_named_and_gets_no_token() {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let address = Some(listener.local_addr().unwrap().to_string());
    let link = Link::to_games(Search { address, token: Some("word".into()), directory: None }, || ());
    sync(&link, &project(0.0));
    let (mut socket, mut heard) = (listener.accept().unwrap().0, Vec::new());
    socket.write_all(b"AGRAPHLK\x63\0\0\0").unwrap();
    socket.read_to_end(&mut heard).unwrap();
    wait_until("the link says why", || link.status().to_string().contains("version 99"));
    assert!(heard.is_empty());
}
