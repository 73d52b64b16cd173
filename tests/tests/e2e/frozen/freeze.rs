//! Makes the generated files of a new set from those that were written for it.

use std::collections::BTreeMap;

use audiograph_schema::{
    journal::{Input, InputState, Writer},
    live::{ToGame, ToTool, encode, greet},
    state::State,
};
use serde::Serialize;

use super::{
    described::{Promise, promises},
    *,
};

const GENERATED: [&str; 6] =
    ["banks/main.bank", "scene.journal", "records.journal", "to_game.link", "to_tool.link", "defaults.tsv"];

/// What `records.journal` ends with, on block 9.
pub const STARVED_READS: [u32; 2] = [0, 3];

pub fn inputs() -> [Input; 3] {
    let input = |state, samples: &[f32]| Input { feed: 258, channels: 2, state, samples: samples.into() };
    [input(InputState::Ready, &[0.5, -0.25]), input(InputState::Waiting, &[]), input(InputState::Starved, &[])]
}

fn journal(records: Records) -> Vec<u8> {
    let mut writer = Writer::new(Vec::new()).unwrap();
    records.notes.iter().for_each(|note| writer.note(0, note).unwrap());
    writer.batch(0, &records.commands).unwrap();
    writer.starved(9, &STARVED_READS).unwrap();
    inputs().iter().for_each(|input| writer.input(9, input).unwrap());
    writer.into_inner()
}

/// Leaves the large media to the banks, which halves the set, and has a journal name media in both ways.
fn without_large_media(journal: &[u8]) -> Vec<u8> {
    const MEDIA: u8 = 2;
    let (header, mut rest) = journal.split_at(12);
    let mut kept = header.to_vec();
    while let Some(&[kind, ref length @ ..]) = rest.first_chunk::<5>() {
        let record = rest.split_off(..5 + u32::from_le_bytes(*length) as usize + 4).unwrap();
        kept.extend(if kind == MEDIA && record.len() > 4096 { &[] } else { record });
    }
    kept
}

fn link<T: Serialize>(messages: Vec<T>) -> Vec<u8> {
    greet().into_iter().chain(messages.iter().flat_map(|message| encode(message).unwrap())).collect()
}

fn defaults() -> String {
    let row = |(name, Promise { default, range })| format!("{name}\t{default}\t{}\t{}\n", range.0, range.1);
    promises().into_iter().map(row).collect()
}

pub fn read_promises(set: &Set) -> BTreeMap<String, Promise> {
    let row = |line: &str| {
        let [name, default, min, max] = line.split('\t').collect::<Vec<_>>().try_into().unwrap();
        (name.into(), Promise { default: default.into(), range: (min.parse().unwrap(), max.parse().unwrap()) })
    };
    fs::read_to_string(set.path("defaults.tsv")).unwrap().lines().map(row).collect()
}

/// The state that a set's scene restores, if it does.
pub fn restored_in(set: &Set) -> Option<Box<State>> {
    let restored = |note| if let Note::Restore(state) = note { Some(state) } else { None };
    set.records("scene.journal").notes.into_iter().find_map(restored)
}

fn generate(set: &Set) {
    let (banks, scene) = (set.path("banks"), set.path("project/scenes/calls.ron"));
    succeed(&[&"build", &set.path("project"), &"-o", &banks, &"--platform", &"frozen"]);
    succeed(&[&"render", &banks, &scene, &"--record", &set.path("scene.journal")]);
    let write = |name, bytes: Vec<u8>| fs::write(set.path(name), bytes).unwrap();
    write("scene.journal", without_large_media(&fs::read(set.path("scene.journal")).unwrap()));
    restored_in(set).into_iter().for_each(|state| write("game.state", state.to_bytes()));
    write("records.journal", journal(load(&set.path("records.ron"))));
    write("to_game.link", link::<ToGame>(load(&set.path("to_game.ron"))));
    write("to_tool.link", link::<ToTool>(load(&set.path("to_tool.ron"))));
    write("defaults.tsv", defaults().into());
}

/// `AUDIOGRAPH_FREEZE=NAME` first writes those of one set, which must not have been released.
#[test]
fn every_set_has_its_generated_files() {
    if let Some(name) = std::env::var_os("AUDIOGRAPH_FREEZE") {
        generate(&Set::named(name));
    }
    for path in Set::all().iter().flat_map(|set| GENERATED.map(|name| set.path(name))) {
        assert!(path.is_file(), "{} is missing; see docs/versions.md", path.display());
    }
}
