//! Between them, the sets use everything that each format can hold.

use std::collections::{BTreeMap, BTreeSet};

use audiograph_schema::{
    Assets,
    bank::{Codec, Storage},
    describe::{Describe, Shape},
    live::{ToGame, ToTool},
};
use audiograph_tools::scene::format::Scene;

use super::{
    described::{features, note_uses, promises},
    spy::Log,
    *,
};

/// A file can only state these as their default, until there is a second format.
const STATED_AS_DEFAULT: [&str; 2] = ["Assets.format_version", "Scene.format_version"];

/// What a build consumes, so that no bank holds it.
const ONLY_IN_SOURCES: [&str; 8] = [
    "Assets.format_version",
    "Assets.imports",
    "Assets.banks",
    "Assets.platforms",
    "Assets.notes",
    "Project.ignore",
    "Event.like",
    "Node::Clips",
];

#[track_caller]
fn assert_covers(format: &str, offered: impl IntoIterator<Item = String>, used: &BTreeSet<String>) {
    let unused: Vec<_> = offered.into_iter().filter(|feature| !used.contains(feature)).collect();
    assert!(
        unused.is_empty(),
        "no frozen {format} uses {unused:#?}\nAdd a set to tests/fixtures, as docs/versions.md says. Never change an old one."
    );
}

#[test]
fn the_sources_and_scenes_use_every_field_and_choice() {
    let mut used = BTreeSet::new();
    for set in Set::all() {
        for path in set.files("project", "audiograph") {
            note_uses(&load::<Assets>(&path).to_value(), Assets::shape(), &mut used);
        }
        let pinned = Some(set.path("project/pinned.ron")).filter(|path| path.is_file());
        for path in set.files("project/scenes", "ron").into_iter().chain(pinned) {
            note_uses(&load::<Scene>(&path).to_value(), Scene::shape(), &mut used);
        }
    }
    let offered = |shape: Shape| features(shape, &STATED_AS_DEFAULT).into_keys();
    assert_covers("source or scene", offered(Assets::shape()).chain(offered(Scene::shape())), &used);
}

#[test]
fn the_banks_journals_and_links_use_every_field_and_choice() {
    let (log, mut described) = (Log::default(), BTreeSet::new());
    for set in Set::all() {
        for bank in set.banks() {
            log.watch(&bank.manifest);
            note_uses(&bank.manifest.content.assets.to_value(), Assets::shape(), &mut described);
        }
        for records in ["scene.journal", "records.journal"].map(|name| set.records(name)) {
            log.watch(&records.notes);
            log.watch(&records.commands);
        }
        log.watch(&set.messages::<ToGame>("to_game.link"));
        log.watch(&set.messages::<ToTool>("to_tool.link"));
    }
    // The description knows better: to serde, a field at its default is absent, and one that is set to zero looks unset.
    let (mut offered, mut used) = (log.offered.take(), log.used.take());
    let of_assets = features(Assets::shape(), &[]);
    offered.retain(|feature| !of_assets.contains_key(feature));
    offered.extend(features(Assets::shape(), &ONLY_IN_SOURCES).into_keys());
    used.extend(described);
    assert_covers("bank, journal or link", offered, &used);
}

#[test]
fn the_banks_have_every_codec_both_in_memory_and_streamed() {
    let media = Set::all().into_iter().flat_map(|set| set.banks()).flat_map(|bank| bank.media);
    let kinds: Vec<_> = media.filter_map(|entry| entry.blob).map(|blob| (blob.codec, blob.storage)).collect();
    for codec in [Codec::Pcm16, Codec::Float, Codec::Adpcm, Codec::Vorbis] {
        assert!(kinds.contains(&(codec, Storage::Memory)) && kinds.contains(&(codec, Storage::Stream)), "{codec:?}");
    }
    assert!(kinds.contains(&(Codec::Vorbis, Storage::StreamWithoutHead)));
}

/// Files leave out what is at its default, so a new default would change their sound.
#[test]
fn no_default_has_changed_and_no_range_has_narrowed() {
    let (now, mut promised) = (promises(), BTreeSet::new());
    for set in Set::all() {
        let then: BTreeMap<_, _> = freeze::read_promises(&set);
        for (name, then) in &then {
            let now = now.get(name).unwrap_or_else(|| panic!("{name} is gone"));
            let keeps_default = then.default == "required" || then.default == now.default;
            let keeps_range = now.range.0 <= then.range.0 && now.range.1 >= then.range.1;
            assert!(keeps_default && keeps_range, "{name} was {then:?}, and is now {now:?}");
        }
        promised.extend(then.into_keys());
    }
    assert_covers("list of defaults", now.into_keys(), &promised);
}
