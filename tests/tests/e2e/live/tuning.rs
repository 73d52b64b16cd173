//! What a tool can do to a game.

use audiograph_runtime::{Bank, Engine, Options};
use audiograph_tests::assert_near;
use audiograph_tools::{
    link::Audition,
    replay::{Material, Player},
};

use super::*;

#[test]
fn a_game_with_stale_banks_is_found_and_brought_up_to_date() {
    let (mut rig, tool) = (project(0.0).start(), project(-9.0));
    let _server = listen(&rig, &tool);
    rig.engine.post("drone").unwrap();
    assert_near(gain_db(&mut rig), 0.0, 0.01);
    let link = attach(&tool);
    assert_eq!(wait_for_sync(&link), None);
    assert_near(gain_db(&mut rig), -9.0, 0.01);
}

#[test]
fn a_game_can_ask_for_a_value_that_a_tool_has_set() {
    let mut rig = Project::new().source(r#"(parameters: {"rain": Number()})"#).start();
    let _server = listen(&rig, &rig.project);
    let link = attach(&rig.project);
    wait_for_sync(&link);
    link.set(
        None,
        audiograph_runtime::ParameterId::new("rain"),
        audiograph_schema::command::ParameterValue::Number(0.25),
    );
    wait_until("the game has the value", || {
        rig.run(0.008);
        rig.engine.value("rain").unwrap() == 0.25
    });
}

#[test]
fn of_many_quick_edits_the_last_one_stands() {
    let (mut rig, tool) = (project(0.0).start(), project(0.0));
    let (_server, link) = (listen(&rig, &tool), attach(&tool));
    rig.engine.post("drone").unwrap();
    let mut session = tool.session();
    for step in 1..=40 {
        session.set_source("main.audiograph", Some(source(step as f32 / -4.0).into()));
        let build = session.compile();
        link.sync(build.content.clone(), blobs_of(&build));
        rig.run(0.008);
    }
    wait_for_sync(&link);
    assert_near(gain_db(&mut rig), -10.0, 0.01);
}

#[test]
fn replaced_audio_larger_than_one_message_reaches_the_game() {
    let (mut rig, quarter) = (project(0.0).start(), dc(0.25, 4.0));
    let tool = project(0.0).wav("drone.wav", 48_000, &[&quarter, &quarter]);
    rig.engine.post("drone").unwrap();
    rig.run(0.04);
    let (_server, link) = (listen(&rig, &tool), attach(&tool));
    assert_eq!(wait_for_sync(&link), None);
    assert_near(gain_db(&mut rig), -6.02, 0.01);
}

#[test]
fn a_game_that_restarts_is_tuned_again() {
    let tool = project(-9.0);
    let link = attach(&tool);
    for _ in 0..2 {
        let mut rig = project(0.0).start();
        let server = listen(&rig, &tool);
        wait_for_sync(&link);
        rig.engine.post("drone").unwrap();
        assert_near(gain_db(&mut rig), -9.0, 0.01);
        drop(server);
        wait_until("the link notices", || link.status() == Status::Searching);
    }
}

#[test]
fn a_game_of_another_project_is_named_and_left_alone() {
    let (mut rig, tool) = (project(0.0).start(), project(-9.0));
    tool.replace("main.audiograph", "quest", "racer");
    let (_server, link) = (listen(&rig, &tool), attach(&tool));
    wait_until("it is found", || matches!(link.status(), Status::Foreign(_)));
    assert!(link.status().to_string().ends_with(r#"belongs to another project, "quest""#));
    rig.engine.post("drone").unwrap();
    assert_near(gain_db(&mut rig), 0.0, 0.01);
}

#[test]
fn a_new_pool_size_asks_for_a_restart_and_the_rest_still_applies() {
    let (mut rig, tool) = (project(0.0).start(), project(-9.0));
    tool.replace("main.audiograph", "limiter", "voices: 8, limiter");
    let (_server, link) = (listen(&rig, &tool), attach(&tool));
    assert_eq!(wait_for_sync(&link).unwrap(), "a change to `voices` needs new banks and a restart");
    rig.engine.post("drone").unwrap();
    assert_near(gain_db(&mut rig), -9.0, 0.01);
}

/// A game that has only its main bank, and whose drone is in the bank "level".
struct Banked {
    tool: Project,
    engine: Engine,
    level: Bank,
    link: Link,
    _server: Server,
}

impl Banked {
    fn new() -> Self {
        let tool = project(0.0);
        tool.replace("main.audiograph", "buses:", r#"banks: {"level": (events: ["drone"])}, buses:"#);
        let banks = tool.build();
        let [main, level] = ["main.bank", "level.bank"].map(|name| Bank::open(banks.join(name)).unwrap());
        let (engine, _) = Engine::new(main, Options::default()).unwrap();
        let options = LinkOptions::default().directory(Some(games_folder(&tool)));
        Self { _server: engine.listen_with(options).unwrap(), link: attach(&tool), tool, engine, level }
    }

    fn edit(&self, changes: &[(&str, &str)]) {
        changes.iter().for_each(|(old, new)| self.tool.replace("main.audiograph", old, new));
        sync(&self.link, &self.tool);
        assert_eq!(wait_for_sync(&self.link), None);
    }

    fn drone_db(&self) -> Option<f32> {
        self.engine.remote().content().assets.events.get("drone").map(|event| event.volume_db)
    }
}

#[test]
fn a_bank_stays_unloaded_and_is_brought_up_to_date_each_time_the_game_loads_it() {
    let mut game = Banked::new();
    game.edit(&[(r#"bus: "music""#, r#"bus: "music", volume_db: -5"#)]);
    assert!(game.drone_db().is_none() && game.engine.remote().content().clips.is_empty());
    game.engine.load(game.level.clone()).unwrap();
    wait_until("the event is edited", || game.drone_db() == Some(-5.0));

    game.engine.unload("level").unwrap();
    game.engine.load(game.level.clone()).unwrap();
    wait_until("it is edited again", || game.drone_db() == Some(-5.0));
}

#[test]
fn a_stale_bank_still_loads_after_its_bus_is_renamed() {
    let mut game = Banked::new();
    game.edit(&[(r#"{"music""#, r#"{"score""#), (r#"bus: "music""#, r#"bus: "score""#)]);
    game.engine.load(game.level.clone()).unwrap();
    wait_until("the event has come", || game.drone_db().is_some());
}

#[test]
fn a_bank_still_unloads_after_a_new_event_has_taken_its_clip() {
    let mut game = Banked::new();
    game.engine.load(game.level.clone()).unwrap();
    game.edit(&[(r#"{"drone""#, r#"{"hum": (play: Clip("drone.wav")), "drone""#)]);
    game.engine.unload("level").unwrap();
    assert!(game.engine.post("hum").is_ok() && game.engine.post("drone").is_err());
}

#[test]
fn an_event_that_is_deleted_from_a_loaded_bank_can_be_put_back() {
    let mut game = Banked::new();
    game.engine.load(game.level.clone()).unwrap();
    game.edit(&[(r#"["drone"]"#, r#"["hum"]"#), (r#""drone":"#, r#""hum":"#)]);
    wait_until("it is gone", || game.drone_db().is_none());
    game.edit(&[(r#"["hum"]"#, r#"["drone"]"#), (r#""hum":"#, r#""drone":"#)]);
    assert!(game.drone_db().is_some());
}

#[test]
fn an_audition_shows_in_the_telemetry_and_ends_with_its_link_as_does_a_solo() {
    let tool = project(0.0);
    tool.replace("main.audiograph", r#"{"music""#, r#"{"other": (), "music""#);
    let mut rig = tool.start();
    let link = Link::to_engine(rig.engine.remote(), || ()).unwrap();
    sync(&link, &rig.project);
    wait_for_sync(&link);
    let (tag, typo) = (Audition { event: "drone".into(), ..Audition::default() }, Audition::default());
    let (tag, typo) = (link.play(tag), link.play(typo));
    wait_until("both are answered", || link.refusal(typo).is_some());
    assert_near(gain_db(&mut rig), 0.0, 0.01);
    let is_shown = |frame: &audiograph_schema::telemetry::Frame| {
        frame.instances.iter().any(|it| Some(it.instance) == link.instance(tag))
    };
    wait_until("it is reported", || link.frames().iter().any(is_shown));

    rig.engine.post("drone").unwrap();
    link.solo("other", true);
    wait_until("the solo silences both drones", || gain_db(&mut rig) < -100.0);
    drop(link);
    assert_near(gain_db(&mut rig), 0.0, 0.01);
}

#[test]
fn a_tool_that_attaches_late_can_replay_the_game_from_its_start() {
    let (mut rig, tool) = (project(0.0).start(), project(-6.0));
    let _server = listen(&rig, &tool);
    rig.run(0.08);
    rig.engine.post("drone").unwrap();
    rig.run(0.16);
    let link = attach(&tool);
    wait_until("the journal has come", || link.recording().is_some_and(|recording| recording.frames() == 11_520));

    let build = tool.session().compile();
    let material = Material::Changed(build.content.clone(), blobs_of(&build));
    let timeline = Player::new(&link.recording().unwrap(), material, None).unwrap().timeline(|| false).unwrap();
    assert_eq!((timeline.posts.len(), timeline.posts[0].frame), (1, 3840));
    assert_near(timeline.posts[0].loudest.as_ref().unwrap().gain_db, -6.0, 0.01);
}

#[test]
fn a_tool_that_attaches_after_the_games_journal_has_filled_profiles_from_then_on() {
    let (mut rig, tool) = (project(0.0).start(), project(0.0));
    rig.engine.post("drone").unwrap();
    rig.run(1.0);
    let options = LinkOptions::default().directory(Some(games_folder(&tool))).journal_bytes(40_000);
    let _server = rig.engine.listen_with(options).unwrap();
    // The journal's thread catches up between the seconds, as it would with a game that runs in real time.
    let play = |rig: &mut Rig, seconds| {
        for _ in 0..seconds {
            rig.run(1.0);
            std::thread::sleep(std::time::Duration::from_millis(40));
        }
    };
    play(&mut rig, 40);
    let link = attach(&tool);
    wait_until("the journal begins to come", || rig.run(0.008).frames() > 0 && link.recording().is_some());
    rig.engine.post("drone").unwrap();
    play(&mut rig, 3);
    let end = rig.engine.clock();
    wait_until("it has come", || link.recording().is_some_and(|it| it.first_frame() + it.frames() == end));

    let recording = link.recording().unwrap();
    assert!(recording.is_mid_game() && recording.first_frame() > 10 * 48_000);
    let mut player = Player::new(&recording, Material::Remembered(blobs_of(&tool.session().compile())), None).unwrap();
    assert_eq!(player.timeline(|| false).unwrap().posts.len(), 2);
    assert_eq!(player.renderer().output()[0], [1.0; 128]);
    assert!(recording.judge(&player).is_none());
}
