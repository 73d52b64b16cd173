//! Imports audio files as clips and bakes, on all cores and through a content-addressed cache.

mod cache;
mod clip;
mod expiry;
mod figures;
mod impulse;
mod jobs;
mod map;
mod reel;
mod rules;
mod stamp;
#[cfg(test)]
pub(crate) mod tests;

use std::collections::HashMap;
use std::fmt::Debug;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Why a file cannot be imported, or what is doubtful about one that can.
pub use audiograph_media::Error as Problem;
pub use audiograph_media::{EXTENSIONS, Spectrogram, Waveform, spectrogram, waveform};
use audiograph_schema::{Clip, Codec, Hrtf, ImportRule, Impulse, MediaHash, Name};

use crate::glob;
use cache::Cache;
pub use cache::{Archive, Blob};
pub(crate) use expiry::trim;
pub use figures::{Figures, Gauge, Subject};
pub use impulse::ImpulseReport;
use jobs::{Detail, Index, Job, LineDetail, Made};
pub use map::MapReport;
pub(crate) use reel::Joined;
pub use rules::{Rules, rule_for};

/// How far a batch of imports has come. Files that the cache knows by their size and date are not counted.
#[derive(Clone, Copy, Debug)]
pub struct Progress<'a> {
    /// How many files are finished, or how many hundredths of one map.
    pub done: usize,
    /// How many there are.
    pub total: usize,
    /// The one that just finished, or before any has, the first.
    pub file: &'a str,
}

/// An audio file, ready for a bank.
#[derive(Clone, Debug)]
pub struct ImportedClip {
    /// Everything but the samples.
    pub clip: Arc<Clip>,
    /// The samples.
    pub blob: Blob,
    /// How they are stored. Packets kept from an Ogg file count as the default quality.
    pub codec: Codec,
    /// Whether they stay on disk.
    pub stream: bool,
    /// The hash of the source file.
    pub source: MediaHash,
    /// What was doubtful about the file or its rules.
    pub warnings: Vec<Problem>,
}

/// The recording of a dialogue line, ready for a reel.
pub(crate) struct ImportedLine {
    pub clip: ImportedClip,
    pub detail: Box<LineDetail>,
}

/// A room response or a map, ready for a bank.
#[derive(Clone, Debug)]
pub struct Baked<Report> {
    /// What the runtime loads.
    pub blob: Blob,
    /// What it holds and costs.
    pub report: Report,
    /// What was doubtful about the file or its settings.
    pub warnings: Vec<Problem>,
}

/// Imports the files of one project. It remembers each result until [`refresh`](Self::refresh).
pub struct Importer {
    root: PathBuf,
    /// Where the files are that have yet to be moved to their names.
    origins: HashMap<Name, Name>,
    cache: Cache,
    index: Index,
    blobs: HashMap<MediaHash, Blob>,
}

impl Importer {
    /// With no `cache` folder, or one that cannot be written, a temporary folder serves while the importer lives.
    pub fn new(root: &Path, cache: Option<&Path>) -> Self {
        let cache = Cache::open(cache);
        Self {
            root: root.to_owned(),
            origins: HashMap::new(),
            index: Index::load(&cache, root),
            cache,
            blobs: HashMap::new(),
        }
    }

    /// Says that files may have changed, in the project or in the cache.
    pub fn refresh(&mut self) {
        self.index.doubt();
    }

    /// Reads each of these files from another path.
    pub fn set_origins(&mut self, origins: HashMap<Name, Name>) {
        self.origins = origins;
        self.refresh();
    }

    /// The cache's blobs, whichever build made them.
    pub fn archive(&self) -> Archive {
        self.cache.archive()
    }

    /// Imports `files`, named from the project's folder, for a project at `sample_rate`. Results come in their order.
    pub fn clips(
        &mut self,
        files: &[Name],
        rules: &[ImportRule],
        sample_rate: u32,
        progress: &(dyn Fn(Progress) + Sync),
    ) -> Vec<Result<ImportedClip, Problem>> {
        let made = self.encode(files, rules, sample_rate, false, progress);
        self.unpack(made, imported_clip)
    }

    /// Like [`clips`](Self::clips), for the recordings of dialogue lines.
    pub(crate) fn lines(
        &mut self,
        files: &[Name],
        rules: &[ImportRule],
        sample_rate: u32,
        progress: &(dyn Fn(Progress) + Sync),
    ) -> Vec<Result<ImportedLine, Problem>> {
        let made = self.encode(files, rules, sample_rate, true, progress);
        self.unpack(made, |made, blob| match &made.detail {
            Detail::Clip { line, .. } => Some(ImportedLine { clip: imported_clip(made, blob)?, detail: line.clone()? }),
            _ => None,
        })
    }

    fn encode(
        &mut self,
        files: &[Name],
        rules: &[ImportRule],
        sample_rate: u32,
        is_line: bool,
        progress: &(dyn Fn(Progress) + Sync),
    ) -> Vec<Result<Arc<Made>, Problem>> {
        let rules = Rules::new(rules);
        let mut merged = HashMap::new();
        let job = |file: &Name| {
            let shared = merged.entry(rules.matching(file)).or_insert_with_key(|matching| {
                let rule = rules.merged(matching);
                Job::new(file, Arc::new(clip::Settings { rule, sample_rate, is_line }))
            });
            shared.for_file(file)
        };
        let jobs: Vec<_> = files.iter().map(job).collect();
        self.run(&jobs, progress, |path, settings, cache| clip::import(path, settings, cache))
    }

    /// Bakes room responses for a project at `sample_rate`. Results come in their order.
    pub fn impulses(&mut self, impulses: &[&Impulse], sample_rate: u32) -> Vec<Result<Baked<ImpulseReport>, Problem>> {
        let job =
            |impulse: &&Impulse| Job::new(&glob::normalise(&impulse.file), (impulse::recipe(impulse), sample_rate));
        let jobs: Vec<_> = impulses.iter().map(job).collect();
        let made = self.run(&jobs, &|_| {}, |path, (recipe, rate), cache| impulse::bake(path, recipe, *rate, cache));
        self.unpack(made, |made, blob| match &made.detail {
            Detail::Impulse(report) => Some(Baked { blob, report: report.clone(), warnings: made.warnings() }),
            _ => None,
        })
    }

    /// Bakes a measured head. The result serves every sample rate.
    pub fn hrtf(&mut self, hrtf: &Hrtf) -> Result<Blob, Problem> {
        self.bake(&glob::normalise(&hrtf.file), &"head 1", |path| audiograph_media::hrtf::bake(&std::fs::read(path)?))
    }

    /// Caches any other bake of one file. `recipe` must show everything else that the result depends on.
    pub fn bake(
        &mut self,
        file: &str,
        recipe: &(impl Debug + Sync),
        bake: impl Fn(&Path) -> Result<Vec<u8>, Problem> + Sync,
    ) -> Result<Blob, Problem> {
        let made = self.run(&[Job::new(file, recipe)], &|_| {}, |path, _, cache| {
            Ok(Made::new(&cache.put(&bake(path)?)?, Detail::Bake, Vec::new()))
        });
        self.unpack(made, |_, blob| Some(blob)).swap_remove(0)
    }

    /// The blob of any clip or bake that this importer has returned.
    pub fn blob(&self, hash: MediaHash) -> Option<&Blob> {
        self.blobs.get(&hash)
    }

    fn unpack<T>(
        &mut self,
        made: Vec<Result<Arc<Made>, Problem>>,
        unpack: impl Fn(&Made, Blob) -> Option<T>,
    ) -> Vec<Result<T, Problem>> {
        let one = |made: Result<Arc<Made>, Problem>| {
            let made = made?;
            let blob = self.blobs.entry(made.blob).or_insert_with(|| self.cache.blob(made.blob, made.size));
            unpack(&made, blob.clone())
                .ok_or_else(|| Problem::new("its cached form is of another kind").hint(cache::CURE))
        };
        made.into_iter().map(one).collect()
    }
}

fn imported_clip(made: &Made, blob: Blob) -> Option<ImportedClip> {
    let Detail::Clip { clip, codec, stream, .. } = &made.detail else { return None };
    let (clip, codec, stream) = (clip.clone(), *codec, *stream);
    Some(ImportedClip { clip, blob, codec, stream, source: made.source, warnings: made.warnings() })
}
