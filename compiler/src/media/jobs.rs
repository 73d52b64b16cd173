//! Finds the result for a file and a recipe: in memory, by the file's stamp, by its content, or by making it.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::fmt::Debug;
use std::fs::File;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use audiograph_schema::describe::{Describe, Shape};
use audiograph_schema::{Clip, Codec, ImportRule, Impulse, Map, MediaHash, Name, bank};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::cache::{Blob, Cache};
use super::stamp::Stamp;
use super::{Importer, ImpulseReport, MapReport, Problem, Progress};

/// Raise this with any change that makes the same file and settings give another result.
const REVISION: u32 = 11;

pub(super) fn versioned(what: &impl Debug) -> MediaHash {
    MediaHash::of(format!("{} {} {REVISION} {what:?}", env!("CARGO_PKG_VERSION"), bank::FORMAT_VERSION).as_bytes())
}

/// A file, and the hash of what is done to it.
type Key = (Name, MediaHash);

pub(super) struct Job<R> {
    key: Key,
    recipe: R,
}

impl<R: Debug> Job<R> {
    pub fn new(file: &str, recipe: R) -> Self {
        Self { key: (file.into(), versioned(&recipe)), recipe }
    }
}

impl<R: Clone> Job<R> {
    /// The same work on another file, without hashing the recipe again.
    pub fn for_file(&self, file: &Name) -> Self {
        Self { key: (file.clone(), self.key.1), recipe: self.recipe.clone() }
    }
}

/// The result of a job.
#[derive(Serialize, Deserialize)]
pub(super) struct Made {
    pub blob: MediaHash,
    pub size: u64,
    pub source: MediaHash,
    pub detail: Detail,
    /// Message, hint and field.
    warnings: Vec<(String, Option<String>, Option<String>)>,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Detail {
    Clip { clip: Arc<Clip>, codec: Codec, stream: bool, line: Option<Box<LineDetail>> },
    Impulse(ImpulseReport),
    Map(MapReport),
    Bake,
}

/// What a dialogue line needs besides its clip.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct LineDetail {
    #[serde(with = "serde_bytes")]
    pub mouth: Vec<u8>,
    /// Equal for lines that can share a reel.
    pub join_key: MediaHash,
}

impl Made {
    pub fn new(blob: &Blob, detail: Detail, warnings: Vec<Problem>) -> Self {
        let warnings = warnings.into_iter().map(|it| (it.message, it.hint, it.field.map(str::to_owned))).collect();
        Self { blob: blob.hash, size: blob.size, source: MediaHash::default(), detail, warnings }
    }

    pub fn warnings(&self) -> Vec<Problem> {
        let known = |name: &String| {
            let mut fields =
                [ImportRule::shape(), Impulse::shape(), Map::shape()].into_iter().flat_map(|shape| match shape {
                    Shape::Record(record) => record.fields,
                    _ => &[],
                });
            fields.find(|field| field.name == name).map(|field| field.name)
        };
        let problem = |(message, hint, field): &(String, Option<String>, Option<String>)| Problem {
            message: message.clone(),
            hint: hint.clone(),
            field: field.as_ref().and_then(known),
        };
        self.warnings.iter().map(problem).collect()
    }

    /// Whether its blob is still in the cache. If so it counts as used, with the record that leads to it.
    fn claim(&self, cache: &Cache, recipe: MediaHash) -> bool {
        cache.blob(self.blob, self.size).claim(|| cache.renew("results", result_key(self.source, recipe)))
    }
}

fn result_key(source: MediaHash, recipe: MediaHash) -> MediaHash {
    MediaHash::of(&[source.0, recipe.0].concat())
}

/// A result, and the stamp for which it holds if that can be relied on.
type Entry = (Option<Stamp>, Arc<Made>);

/// What is known of one project's files. It is kept in one record, so that an unchanged project opens one file.
pub(super) struct Index {
    name: MediaHash,
    entries: HashMap<Key, Entry>,
    /// What has been checked against the disk since the last refresh.
    current: HashMap<Key, Result<Arc<Made>, Problem>>,
}

impl Index {
    pub fn load(cache: &Cache, root: &Path) -> Self {
        let name = versioned(&root.canonicalize().as_deref().unwrap_or(root));
        Self { name, entries: cache.load("projects", name).unwrap_or_default(), current: HashMap::new() }
    }

    pub fn doubt(&mut self) {
        self.current.clear();
    }

    fn save(&mut self, cache: &Cache) {
        // Other platforms' entries stay, until those of old files and rules outnumber them.
        if self.entries.len() > 4 * self.current.len() + 100_000 {
            self.entries.retain(|key, _| self.current.contains_key(key));
        }
        cache.save("projects", self.name, &self.entries);
    }
}

impl Importer {
    pub(super) fn run<R: Sync>(
        &mut self,
        jobs: &[Job<R>],
        progress: &(dyn Fn(Progress) + Sync),
        make: impl Fn(&Path, &R, &Cache) -> Result<Made, Problem> + Sync,
    ) -> Vec<Result<Arc<Made>, Problem>> {
        let Self { root, origins, cache, index, .. } = self;
        let on_disk = |file: &Name| crate::on_disk(root, origins.get(file).unwrap_or(file));
        let doubted: Vec<_> = jobs.iter().filter(|job| !index.current.contains_key(&job.key)).collect();
        let check = |job: &&Job<R>| {
            let stamp = Stamp::of(&on_disk(&job.key.0)).ok();
            let holds = |(known, made): &&Entry| stamp.is_some() && *known == stamp && made.claim(cache, job.key.1);
            index.entries.get(&job.key).filter(holds).map(|entry| entry.1.clone()).ok_or(stamp.map_or(0, Stamp::size))
        };
        let checked: Vec<_> = doubted.par_iter().with_min_len(256).map(check).collect();
        let mut changed = Vec::new();
        for (job, checked) in doubted.into_iter().zip(checked) {
            match checked {
                Ok(made) => drop(index.current.insert(job.key.clone(), Ok(made))),
                Err(size) => changed.push((job, size)),
            }
        }

        // The largest first, so that no core is left alone with one at the end.
        changed.sort_by_key(|(_, size)| Reverse(*size));
        if let Some((first, _)) = changed.first() {
            progress(Progress { done: 0, total: changed.len(), file: &first.key.0 });
        }
        let done = Mutex::new(0);
        let import = |&(job, _): &(&Job<R>, u64)| {
            let entry = obtain(&on_disk(&job.key.0), job.key.1, cache, |path| make(path, &job.recipe, cache));
            let mut done = done.lock().unwrap_or_else(PoisonError::into_inner);
            *done += 1;
            progress(Progress { done: *done, total: changed.len(), file: &job.key.0 });
            (job.key.clone(), entry)
        };
        // The bridge hands the jobs out in their order, which splitting the slice would not.
        let entries: Vec<_> = changed.iter().par_bridge().map(import).collect();
        let learned = entries.iter().any(|(_, entry)| entry.is_ok());
        for (key, entry) in entries {
            let made = entry.map(|(stamp, made)| {
                // Keeping the old `Arc` of an unchanged clip spares everything downstream a comparison.
                let old = index.entries.remove(&key).map(|entry| entry.1);
                let made = old.filter(|old| (old.source, old.blob) == (made.source, made.blob)).unwrap_or(made);
                index.entries.insert(key.clone(), (stamp, made.clone()));
                made
            });
            index.current.insert(key, made);
        }
        if learned {
            index.save(cache);
        }
        jobs.iter().map(|job| index.current[&job.key].clone()).collect()
    }
}

/// Looks a file up by its content, or makes its result. Nothing is kept of a file that changed meanwhile.
fn obtain(
    path: &Path,
    recipe: MediaHash,
    cache: &Cache,
    make: impl Fn(&Path) -> Result<Made, Problem>,
) -> Result<Entry, Problem> {
    for _ in 0..3 {
        let stamp = Stamp::of(path)?;
        let settled = stamp.is_settled();
        let hash =
            || Ok::<_, Problem>(MediaHash(blake3::Hasher::new().update_reader(File::open(path)?)?.finalize().into()));
        let source = hash()?;
        let key = result_key(source, recipe);
        let known = cache.load::<Made>("results", key).filter(|made| made.claim(cache, recipe));
        let is_new = known.is_none();
        let made = known.map(Ok).unwrap_or_else(|| {
            let crashed = |_| Err(Problem::new("the file is damaged: its decoder gave up").hint("export it again"));
            catch_unwind(AssertUnwindSafe(|| make(path))).unwrap_or_else(crashed).map(|made| Made { source, ..made })
        });
        if Stamp::of(path)? == stamp && (settled || hash()? == source) {
            let made = made?;
            if is_new {
                cache.save("results", key, &made);
            }
            return Ok((settled.then_some(stamp), Arc::new(made)));
        }
    }
    Err(Problem::new("it keeps changing while it is read").hint("build again once it has been written"))
}
