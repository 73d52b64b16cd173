//! A bank whose checksums hold: loaded, played and unloaded.

use std::{ops::Range, sync::LazyLock};

use audiograph_runtime::{Bank, Engine, Options};
use audiograph_schema::bank::{Chunk, Manifest};
use fastrand::Rng;

use crate::{
    mutate::{self, cbor, pick, shape},
    play, project,
};

// The layout of format 1, written out again because the writer refuses what this target is after.
const LENGTH_AT: usize = 16;
const MANIFEST_ROW: usize = 28;
const TABLE_ROW: usize = 52;
const HEADER_BYTES: usize = 80;
const ENTRY_BYTES: usize = 100;
const FOOTER_BYTES: usize = 48;

static MAIN: LazyLock<Bank> =
    LazyLock::new(|| Bank::from_bytes(project::banks(project::EVERYTHING).remove(0)).unwrap());

pub fn seeds() -> Vec<Vec<u8>> {
    let all_in_main = |source: &String| source.replace("\"stream/*\"", "");
    let mut seeds = Vec::from_iter(project::sources().iter().flat_map(|source| project::banks(&all_in_main(source))));
    seeds.extend(project::banks(project::EVERYTHING));
    for set in ["formats_1", "formats_2"] {
        seeds.extend(project::files(&format!("tests/fixtures/{set}/banks"), &[".bank"]));
    }
    seeds
}

pub fn run(bytes: &[u8]) {
    let Ok(bank) = Bank::from_bytes(bytes.to_vec()) else { return };
    let (name, is_main) = (bank.name().to_owned(), bank.name() == "main");
    let main = if is_main { &bank } else { &*MAIN };
    let Ok((mut engine, mut renderer)) = Engine::new(main.clone(), Options::offline(1)) else { return };
    if is_main || engine.load(bank).is_ok() {
        play::everything(&mut engine, &mut renderer);
        _ = engine.unload(&name);
        play::render(&mut engine, &mut renderer, 2);
    }
}

pub fn mutate(bytes: &mut Vec<u8>, random: &mut Rng) {
    let changed = if random.u8(..5) < 3 { change_manifest(bytes, random) } else { change_record(bytes, random) };
    if changed.is_none() || random.u8(..50) == 0 {
        mutate::bytes(bytes);
    }
    repair(bytes);
}

fn number(bytes: &[u8], at: usize, width: usize) -> Option<usize> {
    Some(bytes.get(at..at + width)?.iter().rev().fold(0, |sum, byte| sum << 8 | usize::from(*byte)))
}

/// The part of the file whose offset and length are at `at`.
fn part(bytes: &[u8], at: usize) -> Option<Range<usize>> {
    let start = number(bytes, at, 8)?;
    Some(start..start.checked_add(number(bytes, at + 8, 8)?)?).filter(|part| part.end <= bytes.len())
}

fn entries(bytes: &[u8]) -> Vec<usize> {
    let table = part(bytes, TABLE_ROW + 8).unwrap_or_default();
    (0..table.len() / ENTRY_BYTES).map(|index| table.start + index * ENTRY_BYTES).collect()
}

/// An entry's copy of its blob's footer. A bake has none.
fn footer(bytes: &[u8], entry: usize) -> Option<Range<usize>> {
    let footer = entry + ENTRY_BYTES - FOOTER_BYTES..entry + ENTRY_BYTES;
    Some(footer.clone()).filter(|_| bytes[footer].iter().any(|byte| *byte != 0))
}

/// The parts of an entry's blob that end in a checksum: its footer, its set-up and its chunks.
fn records(bytes: &[u8], entry: usize) -> Option<Vec<Range<usize>>> {
    let (footer, blob) = (footer(bytes, entry)?, part(bytes, entry + 32)?);
    let mut next = blob.start + number(bytes, footer.start + 32, 4)?;
    let end = blob.start.saturating_add(number(bytes, footer.start + 24, 8)?).min(blob.end);
    let mut records = vec![footer];
    records.extend((blob.start + 4..=end).contains(&next).then_some(blob.start..next));
    while let Some(size) = bytes.get(next..end).and_then(|rest| Chunk::size(rest).ok().filter(|it| *it <= rest.len())) {
        records.push(next..next + size);
        next += size;
    }
    Some(records)
}

fn change_record(bytes: &mut [u8], random: &mut Rng) -> Option<()> {
    let entry = random.choice(entries(bytes))?;
    let blob = part(bytes, entry + 32)?;
    let index = blob.end.saturating_sub(FOOTER_BYTES + 16).max(blob.start)..blob.end;
    let mut parts = records(bytes, entry).unwrap_or(vec![blob; 4]);
    parts.extend([index, pick(&[0..HEADER_BYTES, entry..entry + ENTRY_BYTES], random)]);
    mutate::in_place(bytes.get_mut(pick(&parts, random))?, random);
    Some(())
}

/// Puts a changed manifest and the table after the media.
fn change_manifest(bytes: &mut Vec<u8>, random: &mut Rng) -> Option<()> {
    let old = part(bytes, MANIFEST_ROW + 8).filter(|old| old.start >= HEADER_BYTES)?;
    let (mut encoded, table) = (bytes[old.clone()].to_vec(), bytes[part(bytes, TABLE_ROW + 8)?].to_vec());
    match ciborium::from_reader::<Manifest, _>(&encoded[..]) {
        Ok(mut manifest) if random.u8(..3) > 0 => {
            let world = manifest.content.assets.clone();
            if random.bool() {
                shape::assets(&mut manifest.content.assets, &world, random);
            } else {
                cbor::typed(&mut manifest.content.clips, random);
            }
            encoded.clear();
            ciborium::into_writer(&manifest, &mut encoded).unwrap();
        }
        _ => cbor::encoded(&mut encoded, random),
    }
    bytes.truncate(old.start);
    for (row, section) in [(MANIFEST_ROW, encoded), (TABLE_ROW, table)] {
        let place = [bytes.len(), section.len()].map(|number| (number as u64).to_le_bytes());
        bytes[row + 8..row + 24].copy_from_slice(place.as_flattened());
        bytes.extend(section);
    }
    let length = (bytes.len() as u64).to_le_bytes();
    bytes[LENGTH_AT..LENGTH_AT + 8].copy_from_slice(&length);
    Some(())
}

fn put_checksum(bytes: &mut [u8], of: Range<usize>, at: usize) {
    let checksum = crc32fast::hash(&bytes[of]).to_le_bytes();
    bytes[at..at + 4].copy_from_slice(&checksum);
}

/// Makes every checksum hold, from the innermost outwards.
fn repair(bytes: &mut [u8]) {
    if bytes.len() < HEADER_BYTES {
        return;
    }
    for entry in entries(bytes) {
        for record in records(bytes, entry).unwrap_or_default() {
            put_checksum(bytes, record.start..record.end - 4, record.end - 4);
        }
        part(bytes, entry + 32).into_iter().for_each(|blob| put_checksum(bytes, blob, entry + 48));
    }
    for row in [MANIFEST_ROW, TABLE_ROW] {
        part(bytes, row + 8).into_iter().for_each(|section| put_checksum(bytes, section, row + 4));
    }
    put_checksum(bytes, 0..HEADER_BYTES - 4, HEADER_BYTES - 4);
}
