//! Maps with banks, edits, saved states and journals.

use audiograph_runtime::{
    Bank, Engine, Error, Loss, Options, Simd,
    journal::{Embed, JournalOptions},
};
use audiograph_tools::replay::{Material, Player, Recording};

use super::*;

const WET: Level = Level { map: r#"reverb: "wet", doors: {"g*": (transmission_db: -20)}"#, ..LEVEL };

fn walk(heard: &mut Heard) -> Audio {
    (0..60).fold(heard.rig.run(0.0), |all, frame| {
        heard.rig.engine.move_listener([-4.0 + 0.1 * frame as f32, EAR_M, 1.4]).unwrap();
        heard.rig.engine.set_door("gate", (frame % 30) as f32 / 30.0).unwrap();
        all.then(&heard.rig.run(0.016))
    })
}

#[test]
fn a_walk_is_the_same_at_any_buffer_size_and_replays_exactly() {
    let rig = WET.project().start();
    let file = rig.project.path().join("walk.journal");
    let options = JournalOptions::default().embed(Embed::Everything);
    let journal = rig.engine.record_with(std::fs::File::create(&file).unwrap(), options).unwrap();
    let mut heard = Heard::new(rig, WEST, EAST);
    let played = walk(&mut heard);
    journal.finish().unwrap();
    let recording = Recording::open(&file).unwrap();
    let mut player = Player::new(&recording, Material::Recorded(None), None).unwrap();
    while player.advance().unwrap().is_some() {}
    assert_eq!((player.comparison().blocks, player.comparison().differing), (360, 0));
    assert!(recording.to_scene().0.contains(r#"Door(name: "gate", open: 0.5)"#));

    let mut options = Options::default();
    options.simd = Some(Simd::Scalar);
    let mut other = Heard::new(WET.project().start_with(options), WEST, EAST);
    other.rig.buffer = 37;
    assert_eq!(walk(&mut other), played);
}

#[test]
fn a_saved_state_has_the_map_and_its_doors() {
    let mut heard = LEVEL.hear(WEST, EAST);
    heard.rig.engine.set_door("gate", 0.25).unwrap();
    heard.settled();
    let (state, expected) = (heard.rig.save(), heard.rig.run(0.2).span(0.05..));
    let mut fresh = LEVEL.project().start();
    assert_eq!(fresh.engine.restore_state(&state).unwrap().losses(), []);
    assert!(fresh.run(0.2).span(0.05..).difference(&expected) < 1e-3 * expected.peak());
    fresh.engine.set_door("gate", 1.0).unwrap();

    let empty = LEVEL.project().start().save();
    fresh.engine.restore_state(&empty).unwrap();
    assert_eq!(fresh.engine.set_door("gate", 1.0), Err(Error::UnknownDoor("\"gate\"".into())));
    fresh.edit(&LEVEL.source().replace(r#"maps: {"m""#, r#"maps: {"other""#));
    assert_eq!(fresh.engine.restore_state(&state).unwrap().losses(), [Loss::Map]);
}

#[test]
fn exporting_the_mesh_again_changes_the_running_game_and_keeps_its_doors() {
    let mut heard = LEVEL.hear(WEST, EAST);
    heard.rig.engine.set_door("gate", 0.0).unwrap();
    let mut all = heard.settled();
    let (shut_db, wide) = (all.power_db(), [[-0.04, 0.0, -3.05], [0.04, 3.0, 3.1]]);
    heard.rig.project.write("m.obj", obj(&[("gate", &[wide]), ("walls", &TWO_ROOMS[..1])]));
    heard.rig.reload();
    all = all.then(&heard.rig.run(1.0));
    assert_near(all.span(1.0..).power_db(), -db(8.0) - 20.0, 0.05);
    assert!(shut_db < -55.0 && largest_step_db(&all) < 1.3, "{}", largest_step_db(&all));
    heard.rig.edit(&LEVEL.source().replace("transmission_db: -20", "transmission_db: -6"));
    assert_near(heard.settled().power_db(), -db(8.0) - 6.0, 0.05);
}

#[test]
fn a_map_is_loaded_and_unloaded_with_its_bank() {
    let project = Level { more: r#"banks: {"keep": (maps: ["m"])}"#, ..LEVEL }.project();
    let banks = project.build();
    let (mut engine, mut renderer) =
        Engine::new(Bank::open(banks.join("main.bank")).unwrap(), Options::offline(1)).unwrap();
    let mut level_db = |engine: &mut Engine| {
        let mut samples = vec![0.0; 2 * 48_000];
        engine.commit();
        audiograph_tests::allocations::forbid(|| renderer.render(&mut samples));
        engine.commit();
        Audio::from_interleaved(48_000, 2, &samples).span(0.8..).power_db()
    };
    assert_eq!(engine.set_map("m"), Err(Error::UnknownMap("\"m\"".into())));
    let before = engine.memory();
    engine.load(Bank::open(banks.join("keep.bank")).unwrap()).unwrap();
    assert_eq!(
        Vec::from_iter(engine.maps().into_iter().map(|map| (map.name, map.doors))),
        [("m".into(), vec!["gate".into()])]
    );
    engine.set_map("m").unwrap();
    assert_eq!(engine.set_door("hatch", 0.0), Err(Error::UnknownDoor("\"hatch\"".into())));
    assert_eq!(engine.set_door("gate", f32::NAN), Err(Error::BadNumber("open")));
    engine.move_listener(WEST).unwrap();
    engine.post(Post::new("e").at(EAST)).unwrap();
    assert_near(level_db(&mut engine), round_db(8.0, way_m(), 250.0), 1.0);
    assert!(engine.memory().total() > before.total());
    engine.unload("keep").unwrap();
    assert_near(level_db(&mut engine), -db(8.0), 0.01);
    // The first map adds a shadow to each sound of the pools, for good. All else goes with its bank.
    let mut after = before;
    after.pools = engine.memory().pools;
    assert_eq!(engine.memory(), after);
    engine.load(Bank::open(banks.join("keep.bank")).unwrap()).unwrap();
    assert_near(level_db(&mut engine), round_db(8.0, way_m(), 250.0), 1.0);
    engine.unload("keep").unwrap();
    level_db(&mut engine);
    assert_eq!(engine.memory(), after);
}
