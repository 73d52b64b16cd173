//! Each reason for silence is caused, and read back from the game's API and from a replay of its journal.

use audiograph_runtime::{
    Bank, Engine, Error, Fate, Instance, Options, Post, Silence,
    journal::{Embed, Journal, JournalOptions},
    output::{Choice, OutputOptions},
    timeline::{Ear, PostRecord},
};
use audiograph_schema::{AssetKey, Kind, bank::Region};
use audiograph_tests::{Project, Rig, assert_near, signals::tone};
use audiograph_tools::replay::{Material, Player, Recording};

const LOOP: &str = r#"play: Loop(Clip("tone.wav"))"#;

struct Game {
    rig: Rig,
    journal: Journal<Vec<u8>>,
}

fn project(settings: &str, sections: &str) -> Project {
    let source = format!("(project: (limiter: false, {settings}), {})", sections.replace("LOOP", LOOP));
    Project::new().mono("tone.wav", &tone(1000.0, 0.5, 1.0)).source(&source)
}

fn record(engine: &Engine) -> Journal<Vec<u8>> {
    engine.record_with(Vec::new(), JournalOptions::default().embed(Embed::Everything)).unwrap()
}

fn last_post(journal: Journal<Vec<u8>>, event: &str) -> PostRecord {
    posts(journal).into_iter().rfind(|post| *post.event == *event).unwrap()
}

fn posts(journal: Journal<Vec<u8>>) -> Vec<PostRecord> {
    let recording = Recording::read(Region::new(journal.finish().unwrap())).unwrap();
    Player::new(&recording, Material::Recorded(None), None).unwrap().timeline(|| false).unwrap().posts
}

impl Game {
    fn new(settings: &str, sections: &str) -> Self {
        let rig = project(settings, sections).start();
        Self { journal: record(&rig.engine), rig }
    }

    fn post<'a>(&mut self, post: impl Into<Post<'a>>) -> Instance {
        let instance = self.rig.engine.post(post).unwrap();
        self.rig.run(0.064);
        instance
    }

    #[track_caller]
    fn assert_fate(mut self, instance: Instance, fate: Fate) {
        self.rig.run(0.128);
        assert_eq!(self.rig.engine.explain(instance).unwrap().fate, fate);
        let post = posts(self.journal).into_iter().find(|post| post.instance == instance).unwrap();
        let (Fate::Silent(why) | Fate::Stolen(why) | Fate::Refused(why)) = fate else {
            panic!("{fate:?} has no reason")
        };
        assert!(post.to_string().ends_with(&why.to_string()), "{post}");
    }
}

/// The fate of the one post of `"e"`.
#[track_caller]
fn assert_fate_of(post: Post<'_>, sections: &str, fate: Fate) {
    let mut game = Game::new("", sections);
    let instance = game.post(post);
    assert!(game.rig.run(0.064).is_silent());
    game.assert_fate(instance, fate);
}

#[test]
fn an_unknown_name() {
    let mut game = Game::new("", r#"events: {"gun": (LOOP)}"#);
    assert_eq!(game.rig.engine.post("gnu"), Err(Error::UnknownEvent("\"gnu\"".into())));
    game.rig.run(0.008);
    assert_eq!(last_post(game.journal, "gnu").fate, Fate::Refused(Silence::UnknownEvent));
}

#[test]
fn a_bank_that_is_not_loaded() {
    let project = project("", r#"banks: {"level": (events: ["e"])}, events: {"e": (LOOP)}"#);
    let (mut engine, mut renderer) =
        Engine::new(Bank::open(project.build().join("main.bank")).unwrap(), Options::offline(1)).unwrap();
    let journal = record(&engine);
    assert!(matches!(engine.post(audiograph_runtime::EventId::new("e")), Err(Error::BankNotLoaded { .. })));
    renderer.render_block();
    assert_eq!(last_post(journal, "e").fate, Fate::Refused(Silence::BankNotLoaded("level".into())));
}

#[test]
fn a_line_that_no_table_has() {
    let project = project("", r#"dialogue: {"story": (file: "lines.csv")}, events: {"say": (play: Line())}"#);
    let mut rig = project.file("lines.csv", "key,text\nhello,Hello\n").start();
    let journal = record(&rig.engine);
    assert!(matches!(rig.engine.post(Post::new("say").line("goodbye")), Err(Error::UnknownLine(_))));
    rig.run(0.008);
    assert_eq!(last_post(journal, "say").fate, Fate::Refused(Silence::UnknownLine));
}

#[test]
fn a_full_pool() {
    let mut game = Game::new("instances: 1", r#"events: {"e": (LOOP)}"#);
    game.post("e");
    assert_eq!(game.rig.engine.post("e"), Err(Error::Full("instances")));
    game.rig.run(0.008);
    assert_eq!(last_post(game.journal, "e").fate, Fate::Refused(Silence::PoolFull));
}

#[test]
fn a_cooldown() {
    let mut game = Game::new("", r#"events: {"e": (LOOP, cooldown_ms: 500)}"#);
    let [_, second] = [game.post("e"), game.post("e")];
    game.assert_fate(second, Fate::Refused(Silence::Cooldown));
}

#[test]
fn a_limit_names_who_held_it() {
    let mut game = Game::new(
        "",
        r#"groups: {"g": (max: 1, when_full: Refuse)}, events: {"a": (LOOP, group: "g"), "b": (LOOP, group: "g")}"#,
    );
    let [first, second] = [game.post("a"), game.post("b")];
    game.assert_fate(
        second,
        Fate::Refused(Silence::Limit { of: AssetKey::new(Kind::Group, "g"), by: first, event: "a".into() }),
    );
}

#[test]
fn a_stolen_sound_names_the_thief() {
    let mut game = Game::new("", r#"buses: {"master": (limit: (max: 1))}, events: {"a": (LOOP), "b": (LOOP)}"#);
    let [first, second] = [game.post("a"), game.post("b")];
    game.assert_fate(
        first,
        Fate::Stolen(Silence::Limit { of: AssetKey::new(Kind::Bus, "master"), by: second, event: "b".into() }),
    );
}

#[test]
fn a_virtual_sound_names_what_kept_its_voice() {
    let mut game = Game::new("voices: 1", r#"events: {"a": (LOOP, priority: 10), "b": (LOOP, priority: 90)}"#);
    let [first, _] = [game.post("a"), game.post("b")];
    game.assert_fate(first, Fate::Silent(Silence::OverBudget { by: "b".into() }));
}

#[test]
fn a_member_of_a_crowd() {
    let mut game =
        Game::new("", r#"crowds: {"c": (voices: 1, bed: "bed")}, events: {"bed": (LOOP), "e": (LOOP, crowd: "c")}"#);
    let [_, quieter] = [game.post("e"), game.post(Post::new("e").volume_db(-12.0))];
    game.assert_fate(quieter, Fate::Silent(Silence::InCrowd));
}

#[test]
fn under_an_hdr_window() {
    let sections = r#"buses: {"b": (hdr: (window_db: 20))}, events: {"e": (LOOP, bus: "b", volume_db: -21)}"#;
    assert_fate_of(Post::new("e"), sections, Fate::Silent(Silence::UnderWindow("b".into())));
}

#[test]
fn out_of_range() {
    let sections = r#"attenuations: {"near": (max_m: 20)}, events: {"e": (LOOP, attenuation: "near")}"#;
    assert_fate_of(Post::new("e").at([0.0, 0.0, -21.0]), sections, Fate::Silent(Silence::OutOfRange));
}

#[test]
fn gains_that_leave_nothing() {
    assert_fate_of(
        Post::new("e").volume_db(-60.0),
        r#"events: {"e": (LOOP, volume_db: -60)}"#,
        Fate::Silent(Silence::TooQuiet),
    );
}

#[test]
fn no_switch_case() {
    let sections = r#"parameters: {"ground": Label(of: ["ice", "wood"])},
        events: {"e": (play: Switch(parameter: "ground", cases: {"wood": Clip("tone.wav")}))}"#;
    assert_fate_of(Post::new("e"), sections, Fate::Refused(Silence::NoSwitchCase("ground".into())));
}

#[test]
fn a_chance_that_came_up_empty() {
    let sections = r#"events: {"e": (play: Chance(node: Clip("tone.wav"), percent: 0))}"#;
    assert_fate_of(Post::new("e"), sections, Fate::Refused(Silence::Chance));
}

#[test]
fn a_muted_bus_further_up() {
    let sections = r#"buses: {"sfx": (mute: true), "guns": (parent: "sfx")}, events: {"e": (LOOP, bus: "guns")}"#;
    assert_fate_of(Post::new("e"), sections, Fate::Silent(Silence::Muted("sfx".into())));
}

#[test]
fn a_players_slider_at_zero() {
    let sections = r#"parameters: {"volume": Number(min: 0, max: 1)}, events: {"e": (LOOP, bus: "sfx")},
        buses: {"sfx": (curves: [(parameter: "volume", to: Gain, points: [(0, 0), (1, 1)])])}"#;
    assert_fate_of(Post::new("e"), sections, Fate::Silent(Silence::Muted("sfx".into())));
}

#[test]
fn a_delay() {
    let sections = r#"events: {"e": (play: With(node: Clip("tone.wav"), delay_ms: 5000))}"#;
    assert_fate_of(Post::new("e"), sections, Fate::Silent(Silence::Waiting));
}

#[test]
fn a_pause() {
    let mut game = Game::new("", r#"events: {"e": (LOOP)}"#);
    let instance = game.post("e");
    game.rig.engine.pause(instance).unwrap();
    game.assert_fate(instance, Fate::Silent(Silence::Paused));
}

#[test]
fn a_starved_stream() {
    let mut game = Game::new("", r#"imports: [(files: "*.wav", stream: true)], events: {"e": (LOOP)}"#);
    let instance = game.post("e");
    game.rig.engine.force_starvation(true);
    game.assert_fate(instance, Fate::Silent(Silence::Starved));
}

#[test]
fn no_device() {
    let Game { rig: Rig { mut engine, renderer, .. }, journal } = Game::new("", r#"events: {"e": (LOOP)}"#);
    let instance = engine.post("e").unwrap();
    engine.start_output(renderer, OutputOptions::default().device(Choice::Silent)).unwrap();
    engine.commit();
    while engine.position_s(instance).unwrap() < 0.1 {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    assert_eq!(engine.explain(instance).unwrap().fate, Fate::Silent(Silence::NoDevice));
    assert!(last_post(journal, "e").reasons(&(0..u64::MAX)).contains(&Silence::NoDevice));
}

#[test]
fn the_gains_of_a_sound_that_plays_sum_to_its_measured_level() {
    let mut game = Game::new(
        "",
        r#"buses: {"master": (volume_db: -1), "sfx": (volume_db: -2), "guns": (parent: "sfx", volume_db: 3), "talk": (volume_db: -50)},
        ducks: {"d": (trigger: "talk", targets: ["sfx"], amount_db: -4, attack_ms: 10)},
        snapshots: {"s": (buses: {"guns": (volume_db: -5)}, fade_ms: 10)},
        parameters: {"p": Number(min: 0, max: 1, default: 0.5)}, attenuations: {"near": ()},
        events: {"talk": (LOOP, bus: "talk", volume_db: -10), "s": (play: Snapshot("s")),
            "e": (play: With(node: Loop(Clip("tone.wav")), volume_db: -0.5), bus: "guns", volume_db: 6, attenuation: "near",
                curves: [(parameter: "p", to: VolumeDb, points: [(0, 0), (1, -3)])])}"#,
    );
    let [_, _, instance] =
        [game.post("talk"), game.post("s"), game.post(Post::new("e").at([2.0, 0.0, 0.0]).volume_db(-7.0))];
    let measured = game.rig.run(0.128).power_db();
    let report = game.rig.engine.explain(instance).unwrap().report.unwrap();
    let mut gains: Vec<_> = report.gains.iter().map(|gain| (gain.db * 10.0).round() / 10.0).collect();
    gains.sort_by(f32::total_cmp);
    assert_eq!(gains, [-7.0, -6.0, -5.0, -4.0, -2.0, -1.5, -1.0, -0.5, 3.0, 6.0]);
    // The clip's own RMS is -9.03 dB.
    assert_near(report.gain_db, measured + 9.03, 0.1);
    assert_near(report.level_db, measured, 0.1);
    assert_near(last_post(game.journal, "e").loudest.unwrap().level_db, measured, 0.1);
}

fn ear() -> (Engine, Ear) {
    let sections = r#"attenuations: {"near": (max_m: 20)},
        events: {"shot": (play: Clip("tone.wav"), attenuation: "near"), "tick": (play: Clip("tick.wav"))}"#;
    let Rig { engine, renderer, .. } = project("", sections).mono("tick.wav", &[0.5; 20]).start();
    let ear = Ear::new(&engine, renderer);
    (engine, ear)
}

#[test]
fn a_games_own_test_hears_even_the_shortest_sound() {
    let (mut engine, mut ear) = ear();
    engine.post("tick").unwrap();
    engine.post(Post::new("shot").at([0.0, 0.0, -2.0])).unwrap();
    ear.listen(0.1).assert_silent("shot");
    engine.commit();
    ear.listen(0.1).assert_heard("tick");
    assert_near(ear.take().level_db("shot", &(0..u64::MAX)).unwrap(), -9.03 - 6.02, 0.05);

    let later = ear.listen(0.1);
    assert!(later.was_heard("shot") && !later.was_heard("tick"));
}

#[test]
#[should_panic(expected = "\"shot\" was not heard: it is out of range")]
fn a_games_own_test_fails_with_the_reason() {
    let (mut engine, mut ear) = ear();
    engine.post(Post::new("shot").at([0.0, 0.0, -30.0])).unwrap();
    engine.commit();
    ear.listen(0.1).assert_heard("shot");
}
