use std::fs;
use std::sync::atomic::{AtomicUsize, Ordering};

use audiograph_schema::bank::{self, Storage};
use audiograph_schema::{Resampler, Vorbis, bank::Codec as Stored};
use tempfile::TempDir;

use super::*;

/// A 16-bit mono WAV file that holds one value.
pub(crate) fn steady_wav(rate: u32, frames: u32, value: i16) -> Vec<u8> {
    let words = |words: &[u32]| words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>();
    let format = words(&[16, 0x1_0001, rate, rate * 2, 0x10_0002]);
    let samples = value.to_le_bytes().repeat(frames as usize);
    [b"RIFF\0\0\0\0WAVEfmt ".as_slice(), &format, b"data", &words(&[frames * 2]), &samples].concat()
}

struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn write(&self, name: &str, bytes: &[u8]) {
        fs::write(self.0.path().join(name), bytes).unwrap();
    }

    fn cache(&self) -> PathBuf {
        self.0.path().join("cache")
    }

    fn importer(&self) -> Importer {
        Importer::new(self.0.path(), Some(&self.cache()))
    }

    fn import(&self, name: &str, rules: &[ImportRule]) -> ImportedClip {
        self.importer().clips(&[name.into()], rules, 8000, &|_| {}).remove(0).unwrap()
    }
}

fn stored(clip: &ImportedClip) -> bank::Blob {
    bank::Blob::read(&clip.blob.read().unwrap()).unwrap()
}

#[test]
fn with_no_rule_ten_seconds_divide_memory_from_streams() {
    let folder = Folder::new();
    for (frames, wanted) in [(79_999, (Stored::Pcm16, Storage::Memory)), (80_000, (Stored::Vorbis, Storage::Stream))] {
        folder.write("a.wav", &steady_wav(8000, frames, 100));
        let blob = stored(&folder.import("a.wav", &[]));
        assert_eq!(((blob.codec, blob.storage), blob.frames), (wanted, frames.into()));
    }
}

#[test]
fn ten_seconds_make_the_resampler_high_however_the_clip_is_stored() {
    let folder = Folder::new();
    let cases = [
        (79_999, None, Resampler::Medium),
        (80_000, None, Resampler::High),
        (80_000, Some(Resampler::Low), Resampler::Low),
    ];
    for (frames, resampler, wanted) in cases {
        folder.write("a.wav", &steady_wav(8000, frames, 100));
        let rules = [ImportRule { resampler, codec: Some(Codec::Pcm16), stream: Some(false), ..ImportRule::new("*") }];
        assert_eq!(folder.import("a.wav", &rules).clip.resampler, wanted);
    }
}

#[test]
fn a_clip_keeps_its_rate_up_to_the_projects_unless_a_rule_says() {
    let folder = Folder::new();
    for (own, ruled, wanted) in [(4000, None, 4000), (16_000, None, 8000), (4000, Some(16_000), 16_000)] {
        folder.write("a.wav", &steady_wav(own, own / 10, 100));
        let clip = folder.import("a.wav", &[ImportRule { sample_rate: ruled, ..ImportRule::new("*") }]).clip;
        assert_eq!((clip.sample_rate, clip.frames), (wanted, u64::from(wanted) / 10));
    }
}

#[test]
fn matching_rules_merge_field_by_field() {
    let folder = Folder::new();
    folder.write("a.wav", &steady_wav(8000, 100, 100));
    let rules = [
        ImportRule { codec: Some(Codec::Float), stream: Some(true), ..ImportRule::new("*") },
        ImportRule { codec: Some(Codec::Adpcm), ..ImportRule::new("a.*") },
        ImportRule { codec: Some(Codec::Vorbis(Vorbis::default())), ..ImportRule::new("b.*") },
    ];
    let blob = stored(&folder.import("a.wav", &rules));
    assert_eq!((blob.codec, blob.storage), (Stored::Adpcm, Storage::Stream));
}

#[test]
fn a_change_that_keeps_size_and_date_is_still_seen() {
    let (folder, mut seen) = (Folder::new(), Vec::new());
    for value in [1024, 2048] {
        folder.write("a.wav", &steady_wav(8000, 100, value));
        let file = fs::File::options().write(true).open(folder.0.path().join("a.wav")).unwrap();
        file.set_modified(std::time::UNIX_EPOCH).unwrap();
        seen.push(folder.import("a.wav", &[]).clip.rms);
    }
    assert_eq!(seen, [1.0 / 32.0, 1.0 / 16.0]);
}

#[test]
fn the_same_content_and_recipe_are_baked_once_under_any_name() {
    let (folder, bakes) = (Folder::new(), AtomicUsize::new(0));
    for (name, recipe, wanted) in [("a", 1, 1), ("a", 1, 1), ("copy", 1, 1), ("a", 2, 2)] {
        folder.write(name, b"input");
        let bake = |_: &Path| Ok(vec![bakes.fetch_add(1, Ordering::Relaxed) as u8]);
        folder.importer().bake(name, &recipe, bake).unwrap();
        assert_eq!(bakes.load(Ordering::Relaxed), wanted);
    }
}

#[test]
fn the_cache_recovers_from_deletion_and_damage() {
    let folder = Folder::new();
    folder.write("a.wav", &steady_wav(8000, 100, 100));
    let mut importer = folder.importer();
    let mut import = || {
        importer.refresh();
        importer.clips(&["a.wav".into()], &[], 8000, &|_| {}).remove(0).unwrap()
    };
    let first = import();
    let bytes = first.blob.read().unwrap();
    fs::remove_dir_all(folder.cache()).unwrap();
    assert!(Arc::ptr_eq(&import().clip, &first.clip));
    fs::write(&first.blob.path, vec![0; bytes.len()]).unwrap();
    assert!(first.blob.read().is_err());
    assert_eq!(import().blob.read().unwrap(), bytes);

    for kind in ["results", "projects"] {
        let inside = |folder: PathBuf| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
        inside(folder.cache().join(kind)).flat_map(inside).for_each(|file| fs::write(file, [7; 99]).unwrap());
    }
    assert_eq!(folder.import("a.wav", &[]).clip, first.clip);
}

#[test]
fn builds_that_share_a_cache_agree_and_keep_their_order() {
    let folder = Folder::new();
    let names: Vec<Name> = (1..=30).map(|number| format!("{number}.wav").into()).collect();
    names.iter().zip(1..).for_each(|(name, frames)| folder.write(name, &steady_wav(8000, frames, 100)));
    let build = || {
        let clips = folder.importer().clips(&names, &[], 8000, &|_| {});
        assert!(clips.iter().map(|clip| stored(clip.as_ref().unwrap()).frames).eq(1..=30));
    };
    std::thread::scope(|scope| (0..3).for_each(|_| drop(scope.spawn(build))));
}

#[test]
fn a_cached_warning_still_names_its_field() {
    let folder = Folder::new();
    folder.write("a.wav", &steady_wav(8000, 100, 0));
    let rules = [ImportRule { trim_silence_db: Some(-60.0), ..ImportRule::new("*") }];
    for _ in 0..2 {
        assert_eq!(folder.import("a.wav", &rules).warnings[0].field, Some("trim_silence_db"));
    }
}
