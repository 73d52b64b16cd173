//! From a `maps` entry to its bake and a report on it.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use audiograph_acoustics::{self as acoustics, Flood, baked};
use audiograph_maps::{self as maps, Mesh, Object, Scene, Surface};
use audiograph_schema::{Assets, Map, Material, MediaHash, Name, limits::MAX_LISTENERS};
use serde::{Deserialize, Serialize};

use super::jobs::{Detail, Job, Made};
use super::{Baked, Importer, Problem, Progress};
use crate::glob::{self, Glob, specificity};
use crate::pack::{count, some_of};
use crate::suggest;

/// What a baked map holds and costs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MapReport {
    /// Its width, height and depth.
    pub size_m: [f32; 3],
    /// How many boxes its air takes.
    pub cells: usize,
    /// How many rooms it has, outdoors included.
    pub rooms: usize,
    /// Its doors.
    pub doors: Vec<baked::Door>,
    /// The decay of each reverb that its rooms share.
    pub decays_s: Vec<f32>,
    /// The memory that it takes in the game.
    pub bytes: u64,
}

impl fmt::Display for MapReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ([x, y, z], rooms, doors) = (self.size_m, count(self.rooms, "room"), count(self.doors.len(), "door"));
        write!(f, "{x:.0} by {y:.0} by {z:.0} m, {}, {rooms}, {doors}", count(self.cells, "cell"))?;
        write!(f, ", decays of {:.2?} s, {:.2} MB", self.decays_s, self.bytes as f64 / 1e6)
    }
}

/// All that a bake depends on besides its file. What a door passes is left to the runtime, so it is tuned at once.
#[derive(Debug)]
struct Recipe<'a> {
    scale: f32,
    material: maps::Material,
    materials: Vec<(&'a str, maps::Material)>,
    skip: Vec<(&'a str, ())>,
    doors: Vec<(&'a str, ())>,
    #[expect(dead_code, reason = "it is here to be hashed")]
    buffers: Vec<MediaHash>,
}

/// Globs, most specific first, each with what it means and whether it has matched.
struct Entries<'a, T>(Vec<(&'a str, Glob, T, bool)>);

impl Importer {
    /// The files besides its own that a map is made from.
    pub fn map_buffers(&mut self, map: &Map) -> Result<Vec<String>, Problem> {
        let file = glob::normalise(&map.file);
        let list = self.bake(&file, &"buffers", |path| Ok(Mesh::buffers(path).map_err(problem)?.join("\n").into()))?;
        let folder = file.rsplit_once('/').map_or(".", |(folder, _)| folder);
        Ok(String::from_utf8_lossy(&list.read()?)
            .lines()
            .map(|it| glob::normalise(&format!("{folder}/{it}")))
            .collect())
    }

    /// Bakes a map whose references have been checked, and that has these `buffers`.
    pub fn map(
        &mut self,
        map: &Map,
        buffers: &[String],
        assets: &Assets,
        progress: &(dyn Fn(Progress) + Sync),
    ) -> Result<Baked<MapReport>, Problem> {
        let jobs = Vec::from_iter(buffers.iter().map(|file| Job::new(file, "buffer")));
        let hashed = self.run(&jobs, &|_| {}, |_, _, cache| Ok(Made::new(&cache.put(&[])?, Detail::Bake, Vec::new())));
        let material = |name: &str| {
            let found = assets.materials.get(name).map(|it| **it).or(Material::built_in(name)).unwrap_or_default();
            maps::Material { absorption: found.absorption.bands(), loss_db: -found.transmission_db }
        };
        let recipe = Recipe {
            scale: map.scale,
            material: material(&map.material),
            materials: map.materials.iter().map(|(glob, name)| (glob.as_str(), material(name))).collect(),
            skip: map.skip.iter().map(|glob| (glob.as_str(), ())).collect(),
            doors: map.doors.keys().map(|glob| (glob.as_str(), ())).collect(),
            // The bake says what is wrong with one that cannot be read.
            buffers: hashed.iter().flatten().map(|made| made.source).collect(),
        };
        let file = glob::normalise(&map.file);
        let report = |done: usize| progress(Progress { done, total: 100, file: &file });
        let made = self.run(&[Job::new(&file, recipe)], &|_| {}, |path, recipe, cache| {
            let baked = bake(path, recipe, &|share| report((99.0 * share) as usize));
            report(100);
            let (bytes, report, warnings) = baked?;
            Ok(Made::new(&cache.put(&bytes)?, Detail::Map(report), warnings))
        });
        let unpack = |made: &Made, blob| match &made.detail {
            Detail::Map(report) => Some(Baked { blob, report: report.clone(), warnings: made.warnings() }),
            _ => None,
        };
        self.unpack(made, unpack).swap_remove(0)
    }
}

fn problem(error: maps::Error) -> Problem {
    Problem { hint: Some(error.hint).filter(|hint| !hint.is_empty()), ..Problem::new(error.message) }
}

fn bake(
    path: &Path,
    recipe: &Recipe<'_>,
    progress: maps::Progress<'_>,
) -> Result<(Vec<u8>, MapReport, Vec<Problem>), Problem> {
    let mesh = Mesh::read(path).map_err(problem)?;
    let (mut skip, mut doors, mut materials) =
        (Entries::new(&recipe.skip), Entries::new(&recipe.doors), Entries::new(&recipe.materials));
    let (mut indices, mut found) = (BTreeMap::new(), Vec::new());
    let surface = |object: &Object| match (skip.find(object), doors.find(object), materials.find(object)) {
        (Some(_), ..) => Surface::Skipped,
        (_, Some((entry, name, ())), _) => Surface::Door(*indices.entry(name.clone()).or_insert_with(|| {
            found.push(baked::Door { name, entry: entry.into() });
            (found.len() - 1) as u16
        })),
        (.., material) => Surface::Wall(material.map_or(recipe.material, |it| it.2)),
    };
    let surfaces = mesh.objects.iter().map(surface).collect();
    if let Some(unknown) = doors.unmatched(&mesh, Map::DOORS).next() {
        return Err(unknown);
    }
    if found.len() > baked::MAX_DOORS {
        let message = format!("{} of its objects are doors, and the limit is {}", found.len(), baked::MAX_DOORS);
        return Err(Problem::new(message).field(Map::DOORS));
    }
    let mut warnings =
        Vec::from_iter(skip.unmatched(&mesh, Map::SKIP).chain(materials.unmatched(&mesh, Map::MATERIALS)));
    let scene = Scene::new(mesh, recipe.scale, surfaces, recipe.material);
    let [low, high] = scene.extent();
    let baked = maps::bake(&scene, found, progress).map_err(problem)?;
    let idle =
        baked.doors.iter().zip(0..).filter(|(_, index)| baked.cells.iter().all(|cell| cell.door != Some(*index)));
    if let idle @ [_, ..] = &Vec::from_iter(idle.map(|(door, _)| door.name.as_str()))[..] {
        let warning =
            Problem::new(format!("these doors fill no opening, so shutting them does nothing: {}", some_of(idle)));
        warnings.push(
            warning.hint("cut a doorway of at least 0.5 m in the wall, and model the door shut").field(Map::DOORS),
        );
    }
    let bytes = baked.to_bytes();
    let loaded = acoustics::Map::from_bytes(&bytes).ok_or_else(|| Problem::new("it is too large to bake"))?;
    let report = MapReport {
        size_m: acoustics::point::sub(high, low),
        cells: baked.cells.len(),
        rooms: baked.rooms.len(),
        doors: baked.doors,
        decays_s: baked.reverbs.iter().map(|reverb| reverb.decay_s[1]).collect(),
        bytes: (bytes.len() + loaded.bytes() + 2 * MAX_LISTENERS * Flood::bytes(baked.cells.len())) as u64,
    };
    Ok((bytes, report, warnings))
}

impl<'a, T: Copy> Entries<'a, T> {
    fn new(entries: &[(&'a str, T)]) -> Self {
        let mut entries = Vec::from_iter(entries.iter().map(|&(text, value)| (text, Glob::new(text), value, false)));
        entries.sort_by_key(|entry| std::cmp::Reverse(specificity(entry.0)));
        Self(entries)
    }

    /// The entry that wins for an object, and the outermost name that it matches: a door's, and not its handle's.
    fn find(&mut self, object: &Object) -> Option<(&'a str, String, T)> {
        let mut first = None;
        for (text, glob, value, is_matched) in &mut self.0 {
            let mut names = object.names.iter().rev().chain(object.mesh.iter().chain(&object.material));
            let name = names.find(|name| name == text || glob.matches(&glob::composed(name)));
            *is_matched |= name.is_some();
            first = first.or(name.map(|name| (*text, name.clone(), *value)));
        }
        first
    }

    fn unmatched(&self, mesh: &Mesh, field: &'static str) -> impl Iterator<Item = Problem> {
        self.0.iter().filter(|entry| !entry.3).map(move |(text, ..)| {
            let names = mesh.objects.iter().flat_map(|it| it.names.iter().chain(&it.material)).map(String::as_str);
            let names = Vec::from_iter(names.collect::<std::collections::BTreeSet<_>>());
            let hint = match suggest::nearest(text, names.iter().copied()) {
                Some(near) => format!("did you mean {near:?}?"),
                None if names.is_empty() => "it has no names; export it with its objects kept apart".into(),
                None => format!("it has {}", some_of(&names)),
            };
            Problem::new(format!("nothing in it is called {:?}", Name::from(*text))).hint(hint).field(field)
        })
    }
}
