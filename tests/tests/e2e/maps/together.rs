//! A map with the other features at once.

use audiograph_runtime::journal::{Embed, JournalOptions};
use audiograph_schema::bank::Region;
use audiograph_tools::replay::{Material, Player, Recording};

use super::*;

const THRESHOLD_DB: f64 = -30.0;

fn source(door_db: f64, region_db: f64) -> String {
    format!(
        r#"(project: (limiter: false), imports: [(files: "*.wav", codec: Float)], attenuations: {{"a": ()}},
            buses: {{"world": (hdr: (threshold_db: {THRESHOLD_DB}, window_db: 60, release_ms: 50))}},
            materials: {{"stone": (transmission_db: -120)}},
            maps: {{"m": (file: "m.obj", material: "stone", doors: {{"gate": (transmission_db: {door_db})}})}},
            events: {{"e": (bus: "world", attenuation: "a", play: Timeline(tracks: [(regions: [
                (play: With(node: Loop(Clip("a.wav")), volume_db: {region_db}), length_ms: 12000),
                (play: With(node: Loop(Clip("a.wav")), volume_db: -20), at_ms: 12000, length_ms: 5000)])]))}})"#
    )
}

#[test]
fn a_timeline_in_a_map_under_hdr_is_saved_edited_restored_and_replayed() {
    let rig = LEVEL.project().source(&source(-20.0, 0.0)).start();
    let journal = rig.engine.record_with(Vec::new(), JournalOptions::default().embed(Embed::Everything)).unwrap();
    let mut heard = Heard::new(rig, ACROSS[0], ACROSS[1]);
    let in_sight_db = -db(8.0);
    let expect = |heard: &mut Heard, wanted_db: f64| assert_near(heard.settled().power_db(), wanted_db, 0.5);

    heard.rig.engine.set_door("gate", 1.0).unwrap();
    expect(&mut heard, THRESHOLD_DB);
    heard.rig.engine.set_door("gate", 0.0).unwrap();
    let shut_db = heard.settled().power_db();
    // The door takes 20 dB, and at 250 Hz its tilt takes little more.
    assert_near(shut_db, in_sight_db - 20.0, 1.0);
    let state = heard.rig.save();

    heard.rig.edit(&source(-20.0, -6.0));
    expect(&mut heard, shut_db - 6.0);
    heard.rig.engine.set_door("gate", 1.0).unwrap();
    expect(&mut heard, THRESHOLD_DB);

    // The save has the door shut, and the timeline 3.2 s in. The edits stay.
    heard.rig.engine.restore_state(&state).unwrap();
    expect(&mut heard, shut_db - 6.0);
    heard.rig.edit(&source(-10.0, -6.0));
    expect(&mut heard, in_sight_db - 10.0 - 6.0);
    heard.rig.engine.set_door("gate", 1.0).unwrap();
    assert_near(heard.rig.run(5.6).span(5.4..5.58).power_db(), THRESHOLD_DB, 0.5);
    expect(&mut heard, in_sight_db - 20.0);

    let recording = Recording::read(Region::new(journal.finish().unwrap())).unwrap();
    let mut player = Player::new(&recording, Material::Recorded(None), None).unwrap();
    while player.advance().unwrap().is_some() {}
    // 16.8 s, in blocks of 128 frames.
    assert_eq!((player.comparison().blocks, player.comparison().differing), (6300, 0));
}
