//! Bakes a mesh, and compares its ways with the shortest that a search of the real triangles finds.
//!
//! `cargo run --release -p audiograph-maps --example accuracy -- MESH [LISTENERS] [SCALE]`
//!
//! The search is Theta* on a lattice of half a metre, with every step and shortcut cast as rays. It takes no gap narrower
//! than that. Listeners and sources stand 1.7 m over a floor, with at most 60 m of way between them.

use std::{
    array::from_fn,
    cmp::Reverse,
    collections::{BinaryHeap, HashMap},
    env,
    error::Error,
    path::Path,
    time::Instant,
};

use audiograph_acoustics::{
    Flood, Map, Search,
    point::{Point, across, along, distance, dot, sub, unit},
};
use audiograph_maps::{Material, Mesh, Scene, Surface, Tracer, bake};
use fastrand::Rng;
use rayon::prelude::*;

const STEP_M: f32 = 0.5;
const RANGE_M: f32 = 60.0;
const SOURCES: usize = 400;
const EAR_M: f32 = 1.7;

type Node = [i16; 3];

/// The shortest ways from one listener: for each node its length, and the node that it last bends at.
struct Truth<'a> {
    tracer: &'a Tracer<'a>,
    listener: Point,
    ways: HashMap<Node, (f32, Node)>,
}

/// One listener and one source that has a way to it.
struct Pair {
    is_in_sight: bool,
    /// The errors of direction in degrees and of length in metres, and the detour, if the map has a way too.
    found: Option<[f32; 3]>,
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let file = arguments.first().ok_or("usage: accuracy MESH [LISTENERS] [SCALE]")?;
    let listeners = arguments.get(1).map_or(Ok(8), |it| it.parse())?;
    let scale = arguments.get(2).map_or(Ok(1.0), |it| it.parse())?;

    let (started, mesh) = (Instant::now(), Mesh::read(Path::new(file))?);
    let material = Material { absorption: [0.1, 0.2, 0.3], loss_db: 45.0 };
    let surfaces = vec![Surface::Wall(material); mesh.objects.len()];
    let scene = Scene::new(mesh, scale, surfaces, material);
    let bytes = bake(&scene, Vec::new(), &|_| {})?.to_bytes();
    let (seconds, map) = (started.elapsed().as_secs_f32(), Map::from_bytes(&bytes).ok_or("the bake is damaged")?);
    let hubs = map.cells().zip(0..).filter(|(cell, index)| cell.hub == *index).count();
    println!("baked in {seconds:.2} s to {} bytes, which load as {} more", bytes.len(), map.bytes());
    println!("{} cells, {hubs} of them in floods; {} rooms; {:?}", map.cells().len(), map.rooms().len(), map.reverbs());

    let (tracer, mut random) = (Tracer::new(&scene), Rng::with_seed(1));
    let mut stands = std::iter::repeat_with(|| stand(&scene, &tracer, &mut random)).take(1_000_000).flatten();
    let listeners: Vec<Point> = stands.by_ref().take(listeners).collect();
    let sources: Vec<Point> = stands.take(SOURCES).collect();
    let truths: Vec<_> = listeners.par_iter().map(|&it| Truth::new(&tracer, it, scene.extent()).to(&sources)).collect();
    let (mut pairs, mut flood, mut seconds) = (Vec::new(), Flood::new(map.cells().len()), [0.0; 2]);
    for (&listener, truths) in listeners.iter().zip(&truths) {
        let started = Instant::now();
        map.locate(listener).iter().for_each(|spot| flood.start(&map, spot, RANGE_M));
        flood.spread(&map, &[], usize::MAX);
        seconds[0] += started.elapsed().as_secs_f32();
        let started = Instant::now();
        pairs.extend(truths.iter().map(|truth| compare(&map, &flood, listener, truth)));
        seconds[1] += started.elapsed().as_secs_f32();
    }
    println!(
        "a flood takes {:.2} ms, and a source {:.2} us",
        1e3 * seconds[0] / listeners.len() as f32,
        1e6 * seconds[1] / pairs.len() as f32
    );
    report(&pairs);
    Ok(())
}

/// A place over a floor, with room for a head. The back of a ceiling is no floor.
fn stand(scene: &Scene, tracer: &Tracer<'_>, random: &mut Rng) -> Option<Point> {
    let [low, high] = scene.extent();
    let from = from_fn(|axis| low[axis] + random.f32() * (high[axis] - low[axis]));
    let floor = tracer.cast(from, [0.0, -1.0, 0.0], 2.0, false).filter(|hit| hit.is_front && hit.normal[1] > 0.7)?;
    let ear = [from[0], from[1] - floor.distance + EAR_M, from[2]];
    let has_room = (0..6).all(|face| {
        let direction = from_fn(|axis| if axis == face / 2 { [-1.0, 1.0][face % 2] } else { 0.0 });
        tracer.cast(ear, direction, if face == 2 { EAR_M - 0.01 } else { 0.4 }, false).is_none()
    });
    has_room.then_some(ear)
}

impl<'a> Truth<'a> {
    fn new(tracer: &'a Tracer<'a>, listener: Point, [low, high]: [Point; 2]) -> Self {
        let mut truth = Self { tracer, listener, ways: HashMap::new() };
        let mut offers = HashMap::from([([0; 3], 0.0)]);
        // A node, the node before it, and the bend that it hopes to see.
        let mut queue = BinaryHeap::from([Reverse((0_u32, [0; 3], [0; 3], [0; 3]))]);
        while let Some(Reverse((bits, node, before, bend))) = queue.pop() {
            if truth.ways.contains_key(&node) {
                continue;
            }
            let (here, length) = (truth.point(node), f32::from_bits(bits));
            if bend != before && !truth.sees(truth.point(bend), here) {
                offers.remove(&node);
                queue.push(Reverse(((truth.ways[&before].0 + STEP_M).to_bits(), node, before, before)));
                continue;
            }
            truth.ways.insert(node, (length, bend));
            for face in (0..6).filter(|_| length < RANGE_M) {
                let next = from_fn(|axis| node[axis] + if axis == face / 2 { [-1, 1][face % 2] } else { 0 });
                let there = truth.point(next);
                let length = truth.ways[&bend].0 + distance(truth.point(bend), there);
                let is_inside =
                    there[1] > low[1] && (0..3).all(|axis| (low[axis] - 2.0..high[axis] + 2.0).contains(&there[axis]));
                if is_inside
                    && !truth.ways.contains_key(&next)
                    && offers.get(&next).is_none_or(|it| length < *it)
                    && truth.fits(here, there, face / 2)
                {
                    offers.insert(next, length);
                    queue.push(Reverse((length.to_bits(), next, node, bend)));
                }
            }
        }
        truth
    }

    fn point(&self, node: Node) -> Point {
        along(self.listener, node.map(f32::from), STEP_M)
    }

    fn sees(&self, from: Point, to: Point) -> bool {
        self.tracer.cast(from, sub(to, from), 1.0, false).is_none()
    }

    /// Whether a step along an axis goes through no gap narrower than the lattice, such as a crack between two faces.
    fn fits(&self, from: Point, to: Point, axis: usize) -> bool {
        let [u, v] = across(axis);
        [(0.0, 0.0), (-0.5, -0.5), (-0.5, 0.5), (0.5, -0.5), (0.5, 0.5)].into_iter().all(|(a, b)| {
            let mut aside = [0.0; 3];
            (aside[u], aside[v]) = (a, b);
            self.sees(along(from, aside, STEP_M), along(to, aside, STEP_M))
        })
    }

    /// The way to each source that has one, from the listener's end.
    fn to(&self, sources: &[Point]) -> Vec<Vec<Point>> {
        let way = |&source: &Point| {
            let mut node = sub(source, self.listener).map(|it| (it / STEP_M).round() as i16);
            self.ways.get(&node).filter(|it| it.0 < RANGE_M && self.sees(source, self.point(node)))?;
            let mut points = vec![source, self.point(node)];
            while node != [0; 3] {
                node = self.ways[&node].1;
                points.push(self.point(node));
            }
            points.reverse();
            Some(self.tighten(points))
        };
        sources.iter().filter_map(way).collect()
    }

    /// Drops the bends that are not needed, and moves the rest off the lattice, towards the edges that they go round.
    fn tighten(&self, mut points: Vec<Point>) -> Vec<Point> {
        let mut random = Rng::with_seed(points.len() as u64);
        for round in 0..300 {
            let mut index = 1;
            while let [from, bend, to, ..] = points[index - 1..] {
                let tried = along(bend, from_fn(|_| random.f32() - 0.5), [1.0, 0.3, 0.1][round % 3]);
                let length = |by: Point| distance(from, by) + distance(by, to);
                if self.sees(from, to) {
                    points.remove(index);
                    continue;
                } else if length(tried) < length(bend) && [from, bend, to].iter().all(|&it| self.sees(it, tried)) {
                    points[index] = tried;
                }
                index += 1;
            }
        }
        if self.sees(points[0], points[points.len() - 1]) { vec![points[0], points[points.len() - 1]] } else { points }
    }
}

fn compare(map: &Map, flood: &Flood, listener: Point, truth: &[Point]) -> Pair {
    let source = truth[truth.len() - 1];
    let found = map.locate(listener).zip(map.locate(source)).and_then(|(ear, spot)| {
        match map.sight(&ear, &spot, &[], 80.0).walls {
            0 => Some(([0.0; 3], 0.0)),
            _ => match flood.way(map, &ear, &spot, &[]) {
                Search::Found(way) => Some((way.swerve(), way.detour_m())),
                _ => None,
            },
        }
    });
    let length: f32 = truth.windows(2).map(|leg| distance(leg[0], leg[1])).sum();
    let errors = |(swerve, detour): (Point, f32)| {
        let cos = dot(unit(along(unit(sub(source, listener)), swerve, 1.0)), unit(sub(truth[1], listener)));
        [libm::acosf(cos.clamp(-1.0, 1.0)).to_degrees(), (distance(listener, source) + detour - length).abs(), detour]
    };
    Pair { is_in_sight: truth.len() == 2, found: found.map(errors) }
}

fn report(pairs: &[Pair]) {
    for (what, is_in_sight) in [("hidden", false), ("in sight", true)] {
        let own = || pairs.iter().filter(|pair| pair.is_in_sight == is_in_sight);
        let [degrees, lengths, detours] = from_fn(|which| {
            let mut all: Vec<f32> = own().filter_map(|pair| Some(pair.found?[which])).collect();
            all.sort_by(f32::total_cmp);
            [50, 95].map(|percent| all.get(all.len() * percent / 100).copied().unwrap_or(0.0))
        });
        println!(
            "{} pairs {what}, {} of them with no way in the map",
            own().count(),
            own().filter(|pair| pair.found.is_none()).count()
        );
        println!(
            "  median and 95th percentile: direction {degrees:.1?} degrees off, length {lengths:.2?} m off, detour {detours:.3?} m"
        );
    }
}
