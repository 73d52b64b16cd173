//! The figures by which audio files are compared, whether or not anything plays them.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use audiograph_media::Signal;
use audiograph_schema::{Codec, MediaHash, Name};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::cache::Cache;
use super::clip::Settings;
use super::jobs::versioned;
use super::stamp::Stamp;
use super::{Problem, Rules};

/// An audio file with its import rules applied, before its codec loses anything.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Figures {
    /// Its length.
    pub seconds: f64,
    /// How many it has.
    pub channels: usize,
    /// Frames a second.
    pub sample_rate: u32,
    /// How a bank stores it.
    pub codec: Codec,
    /// The bytes of the source file.
    pub size: u64,
    /// Its integrated loudness, unless it is silent.
    pub lufs: Option<f32>,
    /// Its true peak, unless it is silent.
    pub true_peak_db: Option<f32>,
}

/// A file to measure.
#[derive(Clone, Debug)]
pub struct Subject {
    /// What import rules call it.
    pub file: Name,
    /// Where it is on disk, if a move has yet to be saved; otherwise the same.
    pub origin: Name,
    /// Whether it is the recording of a line, which changes its usual codec.
    pub is_line: bool,
}

/// The file's stamp and the hash of its settings, with the figures that they gave.
type Entry = (Stamp, MediaHash, Figures);

/// Measures one project's files, and remembers each result until the file or its rules change.
pub struct Gauge {
    root: PathBuf,
    cache: Cache,
    record: MediaHash,
    known: HashMap<Name, Entry>,
    has_learned: bool,
}

impl Gauge {
    /// Uses the project's cache if a build has made one.
    pub fn open(root: &Path) -> Self {
        let folder = crate::session::usual_cache(root);
        let cache = Cache::open(folder.is_dir().then_some(&folder));
        let record = versioned(&("figures", root.canonicalize().as_deref().unwrap_or(root)));
        let known = cache.load("projects", record).unwrap_or_default();
        Self { root: root.into(), cache, record, known, has_learned: false }
    }

    /// Measures on all cores, for a project at `sample_rate`. Results come in the order of `subjects`.
    pub fn measure(&mut self, subjects: &[Subject], rules: &Rules, sample_rate: u32) -> Vec<Result<Figures, Problem>> {
        let one = |Subject { file, origin, is_line }: &Subject| {
            let settings = Settings { rule: rules.merged(&rules.matching(file)), sample_rate, is_line: *is_line };
            let (path, recipe) = (crate::on_disk(&self.root, origin), versioned(&settings));
            let stamp = Stamp::of(&path)?;
            if let Some((.., figures)) = self.known.get(origin).filter(|old| (old.0, old.1) == (stamp, recipe)) {
                return Ok((*figures, None));
            }
            let is_settled = stamp.is_settled();
            let crashed = |_| Err(Problem::new("the file is damaged: its decoder gave up").hint("export it again"));
            let figures =
                catch_unwind(AssertUnwindSafe(|| figures(&path, &settings, stamp))).unwrap_or_else(crashed)?;
            Ok((figures, is_settled.then(|| (origin.clone(), (stamp, recipe, figures)))))
        };
        let results: Vec<Result<_, Problem>> = subjects.par_iter().map(one).collect();
        let mut keep = |(figures, entry): (Figures, Option<(Name, Entry)>)| {
            self.has_learned |= entry.is_some();
            self.known.extend(entry);
            figures
        };
        results.into_iter().map(|result| result.map(&mut keep)).collect()
    }

    /// Keeps what has been measured for the next run.
    pub fn save(&mut self) {
        if std::mem::take(&mut self.has_learned) {
            self.cache.save("projects", self.record, &self.known);
        }
    }
}

fn figures(path: &Path, settings: &Settings, stamp: Stamp) -> Result<Figures, Problem> {
    let prepared = settings.prepare(path)?;
    let loudness = prepared.loudness()?;
    Ok(Figures {
        seconds: prepared.seconds(),
        channels: prepared.channels(),
        sample_rate: prepared.sample_rate,
        codec: settings.codec(&prepared),
        size: stamp.size(),
        lufs: loudness.lufs,
        true_peak_db: loudness.true_peak_db,
    })
}
