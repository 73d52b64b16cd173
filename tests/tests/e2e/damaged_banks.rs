//! Banks whose checksums hold and whose contents are wrong must be refused, or play safely.
//!
//! The mutations are seeded. `AUDIOGRAPH_MUTATIONS=100000` runs that many of each kind, for a longer hunt.

use std::{ops::Range, panic::AssertUnwindSafe};

use audiograph_runtime::{
    Bank, Engine, Options, Post,
    tools::{Media, Update},
};
use audiograph_schema::{
    Content,
    bank::{Blob, Chunk},
};
use audiograph_tests::{Project, allocations, mutation, signals::noise};
use ciborium::Value;
use fastrand::Rng;

/// Runs `trial` with each seed, names the seed that fails, and requires that some were accepted and some refused.
fn hunt(usual: u64, trial: impl Fn(&mut Rng) -> bool) {
    let count = std::env::var("AUDIOGRAPH_MUTATIONS").map_or(usual, |count| count.parse().unwrap());
    let run = |seed| std::panic::catch_unwind(AssertUnwindSafe(|| trial(&mut Rng::with_seed(seed))));
    let outcomes: Vec<_> = (0..count).map(|seed| run(seed).map_err(|_| seed)).collect();
    let failed: Vec<_> = outcomes.iter().filter_map(|outcome| outcome.err()).collect();
    assert!(failed.is_empty(), "seeds {failed:?} failed");
    assert!(outcomes.contains(&Ok(true)) && outcomes.contains(&Ok(false)));
}

/// Whether an engine takes the update. If it does, its events must render finite samples with no allocation.
fn plays(update: Update, blocks: usize, rng: &mut Rng) -> bool {
    let events: Vec<_> = update.patch.content.assets.events.keys().cloned().collect();
    let Ok((mut engine, mut renderer)) = Engine::from_update(update, Options::offline(rng.u64(..))) else {
        return false;
    };
    let instances: Vec<_> =
        events.iter().flat_map(|event| engine.post(Post::new(&**event).at([2.0, 0.0, -1.0]))).collect();
    for block in 0..blocks {
        if block == blocks / 2 {
            // Those that have ended refuse.
            instances.iter().for_each(|instance| drop(engine.seek(*instance, rng.f64())));
        }
        engine.commit();
        assert!(allocations::forbid(|| renderer.render_block().as_flattened().iter().all(|sample| sample.is_finite())));
    }
    true
}

/// The parts of a blob that end in a checksum, and its index, which has none.
fn records(bytes: &[u8]) -> (Vec<Range<usize>>, Range<usize>) {
    let blob = Blob::read(bytes).unwrap();
    let (mut next, footer) = (blob.seek(bytes, 0).unwrap() as usize, bytes.len() - 48);
    let mut records = vec![footer..bytes.len(); 3];
    records.extend(std::iter::repeat_n(0..next, if next > 0 { 6 } else { 0 }));
    while next < blob.chunks_end() as usize {
        records.push(next..next + Chunk::size(&bytes[next..]).unwrap());
        next = records[records.len() - 1].end;
    }
    (records, next..footer)
}

#[test]
fn a_blob_with_true_checksums_and_wrong_contents_is_refused_or_plays_safely() {
    let codecs = ["Pcm16", "Float", "Adpcm", "Vorbis(quality: 2)", "Vorbis(quality: 9)"];
    let originals = codecs.into_iter().flat_map(|codec| [(codec, false), (codec, true)]).map(|(codec, stream)| {
        let source = format!(
            r#"(project: (voices: 2, instances: 2, emitters: 1, streams: 2), imports: [(files: "*", codec: {codec}, stream: {stream})],
                events: {{"e": (play: Loop(Clip("a.wav")), pitch_st: 48)}})"#
        );
        let project = Project::new().wav("a.wav", 8000, &[&noise(1, 0.5, 0.3), &noise(2, 0.1, 0.3)]).source(&source);
        let mut session = project.session();
        let content = session.compile().content;
        (session.blob(content.clips["a.wav"].media).unwrap(), content)
    });
    let originals: Vec<(Vec<u8>, Content)> = originals.collect();
    hunt(300, |rng| {
        let (mut bytes, content) = originals[rng.usize(..originals.len())].clone();
        let (records, index) = records(&bytes);
        for _ in 0..rng.usize(1..4) {
            let record = &mut bytes[records[rng.usize(..records.len())].clone()];
            let (fields, checksum) = record.split_last_chunk_mut().unwrap();
            // Lengths and headers are near the start.
            let reach = if rng.bool() { fields.len().min(48) } else { fields.len() };
            let byte = &mut fields[rng.usize(..reach)];
            *byte = [0, 0xff, 0x7f, *byte ^ (1 << rng.u8(..8)), rng.u8(..)][rng.usize(..5)];
            *checksum = crc32fast::hash(fields).to_le_bytes();
        }
        if rng.u8(..4) == 0 {
            bytes[rng.usize(index)] = rng.u8(..);
        }
        let Ok(media) = Media::from_blob(bytes) else { return false };
        let mut update = Update { media: vec![(content.clips["a.wav"].media, media)], ..Update::default() };
        update.patch.content = content;
        plays(update, 60, rng)
    });
}

#[test]
fn a_manifest_with_wrong_contents_is_refused_or_plays_safely() {
    let project = Project::sample();
    let original = Bank::open(project.build().join("main.bank")).unwrap().into_update();
    let tree = Value::serialized(&original.patch.content).unwrap();
    hunt(120, |rng| {
        let mut tree = tree.clone();
        (0..rng.usize(1..3)).for_each(|_| mutation::change(&mut tree, rng, |bytes| bytes.reverse()));
        let Ok(content) = tree.deserialized() else { return false };
        let mut update = original.clone();
        update.patch.content = content;
        plays(update, 8, rng)
    });
}
