//! A journal whose checksums hold: read, exported as a scene, and replayed.

use std::collections::BTreeSet;

use audiograph_runtime::{
    Bank, Engine, Options,
    journal::{Embed, JournalOptions},
};
use audiograph_schema::{
    bank::{ReadAt, Region},
    command::Command,
    journal::{Entry, Note, Reader, Writer},
};
use audiograph_tools::replay::{Material, Player, Recording};
use fastrand::Rng;

use crate::{
    mutate::{self, cbor, pick, rearrange, shape},
    play, project,
};

const HEADER_BYTES: usize = 12;
const MOST_BLOCKS: usize = 64;

pub fn seeds() -> Vec<Vec<u8>> {
    let record = |source: &String| {
        let mut banks = project::banks(source).into_iter().map(|bytes| Bank::from_bytes(bytes).unwrap());
        let (mut engine, mut renderer) = Engine::new(banks.next().unwrap(), Options::offline(1)).unwrap();
        let options = JournalOptions::default().embed(Embed::Everything).inputs(true);
        let journal = engine.record_with(Vec::new(), options).unwrap();
        banks.for_each(|bank| engine.load(bank).unwrap());
        play::everything(&mut engine, &mut renderer);
        let (whole, late) = (journal.finish().unwrap(), engine.record_with(Vec::new(), options).unwrap());
        play::everything(&mut engine, &mut renderer);
        [whole, late.finish().unwrap()]
    };
    let mut seeds = project::files("tests/fixtures/formats_1", &[".journal"]);
    // One of each kind, known by its text up to its first field.
    let mut every_call = Vec::from_iter(seeds.iter().flat_map(|seed| batches(&entries(seed))).flatten());
    let mut kinds = BTreeSet::new();
    every_call.retain(|call| kinds.insert(format!("{call:?}").split(['{', ' ']).next().map(String::from)));
    for journal in project::sources().iter().flat_map(record) {
        let mut entries = entries(&journal);
        let last = entries.iter().rposition(|entry| matches!(entry, Entry::Batch(..))).unwrap();
        entries.insert(last, Entry::Batch(8, every_call.clone()));
        seeds.extend([journal, written(&entries)]);
    }
    seeds
}

pub fn run(bytes: &[u8]) {
    let Ok(recording) = Recording::read(Region::new(bytes.to_vec())) else { return };
    recording.to_scene();
    let Ok(mut player) = Player::new(&recording, Material::Recorded(None), None) else { return };
    if bytes.len().is_multiple_of(4) {
        let blocks = std::cell::Cell::new(0);
        let timeline = player.timeline(|| blocks.replace(blocks.get() + 1) == MOST_BLOCKS);
        timeline.into_iter().flat_map(|timeline| timeline.posts).for_each(|post| drop(post.to_string()));
        return;
    }
    for _ in 0..MOST_BLOCKS {
        let Ok(Some(block)) = player.advance() else { return };
        play::assert_finite(block);
    }
    recording.judge(&player);
}

pub fn mutate(bytes: &mut Vec<u8>, random: &mut Rng) {
    let mut entries = entries(bytes);
    if entries.is_empty() || random.u8(..4) == 0 {
        return change_record(bytes, random);
    }
    let (at, commands) = (random.usize(..entries.len()), batches(&entries).concat());
    match &mut entries[at] {
        _ if random.u8(..8) == 0 => rearrange(&mut entries, random),
        Entry::Note(_, Note::Change(change)) if random.bool() => {
            let world = change.patch.content.assets.clone();
            shape::assets(&mut change.patch.content.assets, &world, random);
        }
        Entry::Note(block, _) | Entry::Batch(block, _) | Entry::Hashes(block, _) if random.u8(..8) == 0 => {
            cbor::typed(block, random);
        }
        Entry::Note(_, note) => cbor::typed(note, random),
        Entry::Batch(_, batch) if !batch.is_empty() => {
            let at = random.usize(..batch.len());
            cbor::typed(&mut batch[at], random);
        }
        _ if commands.is_empty() || random.u8(..8) == 0 => {
            entries.insert(at, Entry::Starved(random.u64(..20), vec![0, random.u32(..4)]));
        }
        _ => {
            let mut command = pick(&commands, random);
            cbor::typed(&mut command, random);
            entries.insert(entries.len().min(2), Entry::Batch(random.u64(..20), vec![command]));
        }
    }
    *bytes = written(&entries);
}

fn entries(bytes: &[u8]) -> Vec<Entry> {
    Reader::new(Region::new(bytes.to_vec())).into_iter().flatten().map_while(Result::ok).collect()
}

fn batches(entries: &[Entry]) -> Vec<Vec<Command>> {
    entries.iter().filter_map(|it| if let Entry::Batch(_, batch) = it { Some(batch.clone()) } else { None }).collect()
}

fn written(entries: &[Entry]) -> Vec<u8> {
    let mut writer = Writer::new(Vec::new()).unwrap();
    let write = |entry: &Entry| match entry {
        Entry::Note(block, note) => writer.note(*block, note),
        Entry::Media(hash, bytes) => writer.media(*hash, &bytes.read_range(0, bytes.size())?),
        Entry::Batch(block, commands) => writer.batch(*block, commands),
        Entry::Hashes(block, hashes) => writer.hashes(*block, hashes),
        Entry::Energy(block, energy) => writer.energy(*block, *energy),
        Entry::Starved(block, reads) => writer.starved(*block, reads),
        Entry::Input(block, input) => writer.input(*block, input),
    };
    entries.iter().try_for_each(write).unwrap();
    writer.into_inner()
}

/// Changes the bytes of one record, and frames it again.
fn change_record(bytes: &mut Vec<u8>, random: &mut Rng) {
    let (mut records, mut at) = (Vec::new(), HEADER_BYTES);
    while let Some(length) = bytes.get(at + 1..).and_then(<[u8]>::first_chunk) {
        let end = at + 5 + u32::from_le_bytes(*length) as usize + 4;
        records.extend((end <= bytes.len()).then_some(at..end));
        at = end;
    }
    let Some(old) = random.choice(records).filter(|_| random.u8(..20) > 0) else { return mutate::bytes(bytes) };
    let kind = if random.u8(..10) == 0 { random.u8(..8) } else { bytes[old.start] };
    let mut payload = bytes[old.start + 5..old.end - 4].to_vec();
    if random.bool() {
        mutate::bytes(&mut payload)
    } else {
        mutate::in_place(&mut payload, random)
    }
    let mut record = [&[kind][..], &(payload.len() as u32).to_le_bytes(), &payload].concat();
    record.extend(crc32fast::hash(&record).to_le_bytes());
    bytes.splice(old, record);
}
