//! Imports what the assets need, and places what goes wrong.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use audiograph_schema::check::path_of;
use audiograph_schema::describe::{Path, Step};
use audiograph_schema::{AssetKey, Assets, Clip, ImportRule, Kind, MediaHash, Name, Section};

use super::Session;
use super::resolve::Resolved;
use crate::diagnostic::{Diagnostic, Place, Severity};
use crate::files::has_extension;
use crate::glob::Glob;
use crate::media::{
    Baked, Blob, EXTENSIONS, Figures, Gauge, ImportedClip, ImpulseReport, MapReport, Problem, Progress, Rules, Subject,
};

/// The encoded media of a build. It is cheap to clone, and can be read from any thread.
#[derive(Clone, Debug, Default)]
pub struct Blobs {
    clips: Arc<BTreeMap<MediaHash, Blob>>,
    bakes: BTreeMap<MediaHash, Blob>,
}

impl Blobs {
    /// Where a clip's blob or a bake is in the cache.
    pub fn get(&self, hash: MediaHash) -> io::Result<&Blob> {
        let found = self.clips.get(&hash).or_else(|| self.bakes.get(&hash));
        found.ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, format!("this build has no media {hash}")))
    }

    /// Reads a clip's blob or a bake.
    pub fn read(&self, hash: MediaHash) -> io::Result<Vec<u8>> {
        self.get(hash)?.read()
    }
}

/// The results of the last import.
#[derive(Default)]
pub(crate) struct Media {
    pub clips: Section<Clip>,
    pub imported: BTreeMap<Name, ImportedClip>,
    pub bakes: BTreeMap<AssetKey, MediaHash>,
    pub impulses: BTreeMap<MediaHash, ImpulseReport>,
    pub maps: BTreeMap<MediaHash, MapReport>,
    /// The files that the meshes of maps name.
    buffers: Vec<String>,
    pub blobs: Blobs,
    pub dialogue: crate::dialogue::Dialogue,
    pub(super) dialogue_inputs: super::dialogue::Inputs,
    /// Whether every `Line` node has been checked against these tables, and had no mistake.
    pub(super) are_lines_checked: bool,
    problems: Vec<(Name, Severity, Problem)>,
    /// The rate and the rules that the clips were imported with, unless the disk has changed since.
    pub inputs: Option<(u32, Vec<ImportRule>)>,
}

impl Media {
    /// Gives each door that a glob has matched an entry of its own, so that tools know it without reading the bake.
    pub(super) fn name_doors(&self, assets: &mut Assets) {
        for (name, map) in &mut assets.maps {
            let report = self.bakes.get(&AssetKey::new(Kind::Map, name.clone())).and_then(|hash| self.maps.get(hash));
            for door in report.iter().flat_map(|report| &report.doors).filter(|door| door.name != door.entry) {
                let settings = map.doors.get(door.entry.as_str()).copied().unwrap_or_default();
                Arc::make_mut(map).doors.insert(door.name.as_str().into(), settings);
            }
        }
    }
}

impl Session {
    /// The files besides sources that the last compile used: clips, impulses, heads, meshes, line tables and recordings.
    pub fn used_files(&self) -> impl Iterator<Item = PathBuf> {
        self.used_names().map(|file| crate::on_disk(self.root(), file))
    }

    /// The same, from the project's folder.
    pub(crate) fn used_names(&self) -> impl Iterator<Item = &str> {
        let assets = &self.units.assets;
        let audio = self.units.clips.keys().chain(&self.media.dialogue.recordings).map(Name::as_str);
        let named = (assets.impulses.values().map(|impulse| &*impulse.file))
            .chain(assets.hrtfs.values().map(|hrtf| &*hrtf.file))
            .chain(assets.maps.values().map(|map| &map.file).chain(&self.media.buffers).map(String::as_str))
            .chain(assets.dialogue.values().map(|table| &*table.file));
        audio.chain(named)
    }

    /// Measures every audio file, played or not, by the rules of the last compile.
    pub fn figures(&self) -> Vec<(Name, Result<Figures, Problem>)> {
        let rate = self.units.assets.project.as_ref().map_or(48_000, |project| project.sample_rate);
        let recordings = &self.media.dialogue.recordings;
        let subject =
            |file: &Name| Subject { file: file.clone(), origin: file.clone(), is_line: recordings.contains(file) };
        let subjects: Vec<_> = self.files().filter(|file| has_extension(file, EXTENSIONS)).map(subject).collect();
        let mut gauge = Gauge::open(self.root());
        let figures = gauge.measure(&subjects, &Rules::new(&self.settings.rules), rate);
        gauge.save();
        subjects.into_iter().map(|subject| subject.file).zip(figures).collect()
    }

    pub(super) fn import(&mut self, diagnostics: &mut Vec<Diagnostic>) {
        let rate = self.units.assets.project.as_ref().map_or(48_000, |project| project.sample_rate);
        let inputs = Some((rate, self.settings.rules.clone()));
        let is_stale = self.media.inputs != inputs;
        let reels_changed = self.import_dialogue(rate, is_stale, diagnostics);
        if std::mem::take(&mut self.units.clips_changed) || reels_changed {
            self.media.inputs = inputs;
            self.import_clips(rate);
        }
        self.explain_clips(diagnostics);
        self.bake(rate, diagnostics);
    }

    fn import_clips(&mut self, rate: u32) {
        let paths: Vec<Name> = self.units.clips.keys().filter(|path| self.files.contains(path)).cloned().collect();
        let report = |step: Progress<'_>| self.options.progress.iter().for_each(|report| report(step));
        let results = self.importer.clips(&paths, &self.settings.rules, rate, &report);
        let (media, mut imported) = (&mut self.media, Vec::with_capacity(paths.len()));
        media.problems.clear();
        for (path, result) in paths.into_iter().zip(results) {
            match result {
                Ok(clip) => {
                    let warnings =
                        clip.warnings.iter().map(|warning| (path.clone(), Severity::Warning, warning.clone()));
                    media.problems.extend(warnings);
                    imported.push((path, clip));
                }
                Err(problem) => media.problems.push((path, Severity::Error, problem)),
            }
        }
        let all = || imported.iter().map(|(path, found)| (path, found)).chain(&media.dialogue.reels);
        media.clips = all().map(|(path, found)| (path.clone(), found.clip.clone())).collect();
        media.blobs.clips = Arc::new(all().map(|(_, found)| (found.blob.hash, found.blob.clone())).collect());
        media.imported = imported.into_iter().collect();
    }

    fn bake(&mut self, rate: u32, diagnostics: &mut Vec<Diagnostic>) {
        self.media.bakes.clear();
        self.media.impulses.clear();
        self.media.blobs.bakes.clear();
        self.bake_impulses(rate, diagnostics);
        self.bake_heads(diagnostics);
        self.bake_maps(diagnostics);
    }

    fn bake_impulses(&mut self, rate: u32, diagnostics: &mut Vec<Diagnostic>) {
        let impulses = self.faultless(Kind::Impulse, &self.units.assets.impulses);
        let results = self.importer.impulses(&Vec::from_iter(impulses.iter().map(|(_, impulse)| &**impulse)), rate);
        for ((key, impulse), result) in impulses.into_iter().zip(results) {
            let report = self.keep_bake(key, &impulse.file, result, diagnostics);
            self.media.impulses.extend(report);
        }
    }

    fn bake_maps(&mut self, diagnostics: &mut Vec<Diagnostic>) {
        self.media.maps.clear();
        self.media.buffers.clear();
        for (key, map) in self.faultless(Kind::Map, &self.units.assets.maps) {
            let progress = |step: Progress<'_>| self.options.progress.iter().for_each(|report| report(step));
            let result = self.importer.map_buffers(&map).and_then(|buffers| {
                self.media.buffers.extend_from_slice(&buffers);
                self.importer.map(&map, &buffers, &self.units.assets, &progress)
            });
            let report = self.keep_bake(key, &map.file, result, diagnostics);
            self.media.maps.extend(report);
        }
    }

    /// The assets of a section that have no errors.
    fn faultless<T>(&self, kind: Kind, section: &Section<T>) -> Vec<(AssetKey, Arc<T>)> {
        let keyed = section.iter().map(|(name, asset)| (AssetKey::new(kind, name.clone()), asset.clone()));
        keyed.filter(|(key, _)| !self.units.faulty.contains(key)).collect()
    }

    /// Keeps the bake of `file` for the banks, reports its problems, and returns its report.
    fn keep_bake<Report>(
        &mut self,
        key: AssetKey,
        file: &str,
        result: Result<Baked<Report>, Problem>,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Option<(MediaHash, Report)> {
        let explain = |severity, problem: &Problem| self.about_bake(&key, file, severity, problem);
        let Baked { blob, report, warnings } =
            result.map_err(|problem| diagnostics.push(explain(Severity::Error, &problem))).ok()?;
        diagnostics.extend(warnings.iter().map(|warning| explain(Severity::Warning, warning)));
        let hash = blob.hash;
        self.media.bakes.insert(key, hash);
        self.media.blobs.bakes.insert(hash, blob);
        Some((hash, report))
    }

    /// Every head is baked, so that its faults show, but only the project's own is shipped.
    fn bake_heads(&mut self, diagnostics: &mut Vec<Diagnostic>) {
        let chosen = self.units.assets.project.as_ref().and_then(|project| project.hrtf.as_deref());
        for (name, hrtf) in &self.units.assets.hrtfs {
            let key = AssetKey::new(Kind::Hrtf, name.clone());
            match (!self.units.faulty.contains(&key)).then(|| self.importer.hrtf(hrtf)) {
                Some(Ok(blob)) if chosen == Some(name) => {
                    self.media.bakes.insert(key, blob.hash);
                    self.media.blobs.bakes.insert(blob.hash, blob);
                }
                Some(Err(problem)) => diagnostics.push(self.about_bake(&key, &hrtf.file, Severity::Error, &problem)),
                _ => {}
            }
        }
    }

    fn about_bake(&self, key: &AssetKey, file: &str, severity: Severity, problem: &Problem) -> Diagnostic {
        let path = path_of(key).then(Step::Field(problem.field.unwrap_or("file")));
        let diagnostic = about_file(file, severity, problem).at(self.place(&path));
        Diagnostic { asset: Some(key.clone()), path: Some(path), ..diagnostic }
    }

    fn explain_clips(&self, diagnostics: &mut Vec<Diagnostic>) {
        let uses = self.first_uses(self.media.problems.iter().map(|(path, ..)| path));
        for (path, severity, problem) in &self.media.problems {
            let (asset, place) = uses.get(path).cloned().unzip();
            let mut diagnostic = Diagnostic { asset, ..about_file(path, *severity, problem).at(place) };
            if let Some(rule) = problem.field.and_then(|field| self.place(&self.rule_that_sets(field, path)?)) {
                diagnostic.also.extend(diagnostic.place.replace(rule).map(|place| place.labelled("used here")));
            }
            diagnostics.push(diagnostic);
        }
    }

    /// The first asset that names each of `paths`, and where it does.
    pub(crate) fn first_uses<'a>(&self, paths: impl Iterator<Item = &'a Name>) -> BTreeMap<Name, (AssetKey, Place)> {
        let (mut wanted, mut found): (BTreeSet<_>, _) = (paths.collect(), BTreeMap::new());
        for (key, unit) in &self.units.units {
            if wanted.is_empty() {
                break;
            }
            let clips: Vec<_> =
                unit.uses.iter().filter(|to| to.kind == Kind::Clip && wanted.remove(&to.name)).collect();
            let resolved = (!clips.is_empty()).then(|| Resolved::new(key, &self.sources, &self.files)).flatten();
            let Some(mut tree) = resolved.map(|resolved| resolved.tree) else { continue };
            let mut spans = BTreeMap::new();
            tree.node.visit_mut(&mut |node| {
                node.text().map(|text| spans.entry(text.to_owned()).or_insert(node.span.clone()));
            });
            for clip in clips {
                let span = spans.get(clip.name.as_str()).unwrap_or(&tree.key_span);
                found.insert(clip.name.clone(), (key.clone(), tree.place(span.clone())));
            }
        }
        found
    }

    /// The path of the import rule with this index among the project's and then the platform's.
    pub(crate) fn rule_path(&self, index: usize) -> Path {
        match (index.checked_sub(self.units.assets.imports.len()), &self.options.platform) {
            (Some(index), Some(platform)) => path_of(&AssetKey::new(Kind::Platform, &**platform))
                .then(Step::Field("imports"))
                .then(Step::Index(index)),
            _ => Path(vec![Step::Field("imports"), Step::Index(index)]),
        }
    }

    fn rule_that_sets(&self, field: &'static str, file: &str) -> Option<Path> {
        let index =
            self.settings.rules.iter().rposition(|rule| Glob::new(&rule.files).matches(file) && rule.sets(field))?;
        Some(self.rule_path(index).then(Step::Field(field)))
    }
}

fn about_file(path: &str, severity: Severity, problem: &Problem) -> Diagnostic {
    Diagnostic { severity, ..Diagnostic::error(format!("{path}: {}", problem.message)).hint(problem.hint.clone()) }
}
