//! Divides a build into banks, holds them to their budgets, and writes them.

mod assign;
mod audit;
mod report;
mod write;

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use audiograph_schema::bank::{MAIN, Manifest};
use audiograph_schema::{Codec, Content, MediaHash, Name};

pub(crate) use self::audit::{NAMED, some_of};
pub use self::report::count;
use crate::diagnostic::{self, Diagnostic};
use crate::media::{ImportedClip, ImpulseReport, MapReport};
use crate::{Blobs, Build, Session};

/// A build, divided into banks.
#[derive(Clone, Debug)]
pub struct Packing {
    /// The banks, with main first. There are none if the build had errors.
    pub banks: Vec<PackedBank>,
    /// The build's diagnostics, and those about banks, budgets, and unused or duplicate audio.
    pub diagnostics: Vec<Diagnostic>,
    /// Whether there is no error.
    pub ok: bool,
    blobs: Blobs,
    cache: Option<PathBuf>,
}

/// One bank, and what it costs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PackedBank {
    /// Its assets.
    pub manifest: Manifest,
    /// Its media, in the order of the file.
    pub parts: Vec<Part>,
    /// The bytes of its file.
    pub size: u64,
    /// The bytes that its media takes once loaded.
    pub memory: u64,
    /// The most that `size` may be.
    pub size_budget: Option<u64>,
    /// The most that `memory` may be.
    pub memory_budget: Option<u64>,
}

/// One clip's samples, or one bake.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Part {
    /// The first audio file that gave it, or the asset that was baked.
    pub name: Name,
    /// Its hash.
    pub hash: MediaHash,
    /// How a clip is encoded; nothing for a bake.
    pub codec: Option<Codec>,
    /// What a room response sounds like and costs.
    pub impulse: Option<ImpulseReport>,
    /// What a map holds and costs.
    pub map: Option<MapReport>,
    /// Whether it is streamed.
    pub stream: bool,
    /// Its bytes in the bank.
    pub size: u64,
    /// Its bytes in memory.
    pub memory: u64,
}

/// A count of bytes, which displays as in `1.25 MB`.
#[derive(Clone, Copy, Debug)]
pub struct Bytes(pub u64);

impl fmt::Display for Bytes {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(&match self.0 {
            bytes @ ..1000 => format!("{bytes} B"),
            bytes @ ..999_950 => format!("{:.1} kB", bytes as f64 / 1e3),
            bytes @ ..999_995_000 => format!("{:.2} MB", bytes as f64 / 1e6),
            bytes => format!("{:.2} GB", bytes as f64 / 1e9),
        })
    }
}

impl PackedBank {
    /// Its name.
    pub fn name(&self) -> &Name {
        &self.manifest.name
    }

    /// The name of its file.
    pub fn file_name(&self) -> String {
        format!("{}.bank", self.name())
    }
}

impl Session {
    /// Divides `build`, which must be the latest, into banks. Nothing is written yet.
    pub fn pack(&self, build: &Build) -> Packing {
        let (mut diagnostics, mut banks) = (build.diagnostics.clone(), Vec::new());
        if build.ok {
            self.files.suggestions.renew();
            let content = &build.content;
            let contents = assign::split(self, content, &mut diagnostics);
            let events = |content: &Content| content.assets.events.keys().cloned().collect();
            let others = contents.iter().filter(|(name, _)| name.as_str() != MAIN);
            let mut others: BTreeMap<_, _> = others.map(|(name, content)| (name.clone(), events(content))).collect();
            let project = content.assets.project.clone().unwrap_or_default();
            for (name, content) in contents {
                let manifest = Manifest {
                    others: if name.as_str() == MAIN { std::mem::take(&mut others) } else { BTreeMap::new() },
                    name,
                    project: project.name.clone(),
                    platform: self.options.platform.as_deref().map(Name::from),
                    sample_rate: project.sample_rate,
                    content,
                };
                banks.push(self.measure(manifest, &build.blobs));
            }
            banks.sort_by_key(|bank| bank.name().as_str() != MAIN);
            audit::budgets(self, content, &mut banks, &mut diagnostics);
            audit::colliding_ids(self, content, &mut diagnostics);
            audit::count_reverbs(self, content, &mut diagnostics);
            audit::futile_settings(self, content, &mut diagnostics);
            audit::unused_audio(self, content, &mut diagnostics);
            audit::duplicate_audio(self, &mut diagnostics);
            audit::idle_rules(self, &mut diagnostics);
            self.explain_stray_notes(&mut diagnostics);
            diagnostic::tidy(&mut diagnostics);
        }
        let ok = !diagnostics.iter().any(Diagnostic::is_error);
        Packing { banks, diagnostics, ok, blobs: build.blobs.clone(), cache: self.cache.clone() }
    }

    fn measure(&self, manifest: Manifest, blobs: &Blobs) -> PackedBank {
        let Content { clips, bakes, .. } = &manifest.content;
        let imported = |name| self.media.imported.get(name).or(self.media.dialogue.reels.get(name));
        let words: u64 = clips.values().filter_map(|clip| Some(clip.reel.as_ref()?.bytes())).sum();
        let clips = clips.iter().map(|(name, clip)| (name.clone(), clip.media, imported(name)));
        let bakes = bakes.iter().map(|(key, hash)| (key.to_string().into(), *hash, None));
        let mut seen = std::collections::BTreeSet::new();
        let part = |(name, hash, clip): (Name, MediaHash, Option<&ImportedClip>)| {
            let size = blobs.get(hash).map_or(0, |blob| blob.size);
            let (codec, stream) = (clip.map(|clip| clip.codec), clip.is_some_and(|clip| clip.stream));
            let (impulse, map) = (self.media.impulses.get(&hash).cloned(), self.media.maps.get(&hash).cloned());
            let memory = clip.map(memory_of).or(map.as_ref().map(|map| map.bytes)).unwrap_or(size);
            Part { name, hash, codec, impulse, map, stream, size, memory }
        };
        let parts: Vec<Part> = clips.chain(bakes).filter(|(_, hash, _)| seen.insert(*hash)).map(part).collect();
        PackedBank {
            size: manifest.bank_size(parts.iter().map(|part| part.size)),
            memory: words + parts.iter().map(|part| part.memory).sum::<u64>(),
            manifest,
            parts,
            size_budget: None,
            memory_budget: None,
        }
    }
}

fn memory_of(imported: &ImportedClip) -> u64 {
    let clip = &imported.clip;
    let frames = if imported.stream { clip.frames.min(u64::from(clip.sample_rate) / 4) } else { clip.frames };
    match imported.codec {
        _ if imported.stream && clip.reel.is_some() => 0,
        Codec::Adpcm if !imported.stream => imported.blob.size,
        Codec::Float => frames * u64::from(clip.channels) * 4,
        _ => frames * u64::from(clip.channels) * 2,
    }
}
