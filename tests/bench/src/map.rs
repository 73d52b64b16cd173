//! What a map costs to play, and whether a walk through it has steps. `$AUDIOGRAPH_MAP` names the mesh.

use std::{fmt::Write, path::PathBuf};

use audiograph_acoustics::point::{Point, along, distance, sub};
use audiograph_acoustics::{Flood, Map, Search};
use audiograph_maps::Mesh;
use audiograph_runtime::{Emitter, Engine, Post, Renderer, effects::BLOCK, tools::Media};
use fastrand::Rng;

use crate::budgets::DEADLINE_S;
use crate::clock::{percentile, time};
use crate::project::Project;
use crate::scene::{CLIP_RATE, noise};

const SOURCES: usize = 256;
const FRAME_BLOCKS: usize = 6;
const FRAME_S: f32 = FRAME_BLOCKS as f32 * DEADLINE_S as f32;
const WALK_MPS: f32 = 3.0;
const ROUNDS: usize = 10;
const ROUND_FRAMES: usize = 250;
const WALK_FRAMES: usize = 40_000;

/// Where one can stand, all within reach of each other, and a walk between such places, a point for each frame.
struct Ground {
    places: Vec<Point>,
    walk: Vec<Point>,
}

struct Game {
    engine: Engine,
    renderer: Renderer,
    emitters: Vec<Emitter>,
    frame: usize,
}

pub fn costs() {
    let sample = || concat!(env!("CARGO_MANIFEST_DIR"), "/../../sample_project/maps/lodge.obj").into();
    let file = std::env::var_os("AUDIOGRAPH_MAP").map_or_else(sample, PathBuf::from);
    let mesh = Mesh::read(&file).unwrap_or_else(|error| panic!("{}: {error}", file.display()));
    let tone = Vec::from_iter(
        (0..CLIP_RATE)
            .map(|it| (16_000.0 * (it as f32 * 500.0 * std::f32::consts::TAU / CLIP_RATE as f32).sin()) as i16),
    );
    let project = Project::with_clips(&[noise(1, 2 * CLIP_RATE as usize), tone]);
    project.file("one.obj", &copies(&mesh, 1));
    project.file("ten.obj", &copies(&mesh, 10));
    let start = |map: &str, settings: &str, clip: usize, sources: usize| {
        let (mut engine, renderer) = project.start(&format!(
            r#"(project: (limiter: false), imports: [(files: "*", resampler: Medium)], attenuations: {{"a": (max_m: 60)}},
                maps: {{"m": (file: "{map}.obj", {settings})}}, events: {{"e": (play: Loop(Clip("clip{clip}.wav")), attenuation: "a")}})"#
        ));
        engine.set_map("m").expect("a map");
        let emitters = Vec::from_iter((0..sources).map(|_| engine.add_emitter().expect("an emitter")));
        Game { engine, renderer, emitters, frame: 0 }
    };
    let mut games =
        [("one", ""), ("one", ""), ("ten", ""), ("one", r#"reverb: "master""#)].map(|it| start(it.0, it.1, 0, SOURCES));
    let ground = Ground::new(&games[0].engine);
    games[0].engine.clear_map().expect("no map");

    // They take turns, so that all meet the same machine.
    let mut blocks: [Vec<f64>; 4] = Default::default();
    for _ in 0..ROUNDS {
        for (game, blocks) in games.iter_mut().zip(&mut blocks) {
            (0..ROUND_FRAMES).for_each(|_| game.frame(&ground, |seconds, _| blocks.push(seconds)));
        }
    }
    let load = |blocks: &[f64]| 100.0 * blocks.iter().sum::<f64>() / (blocks.len() as f64 * DEADLINE_S);
    let (without, names) = (load(&blocks[0]), ["No map", "The map", "Ten copies of it", "The map, with its reverbs"]);
    println!(
        "| {SOURCES} moving sounds in `{}` | Mixed | % of a core | Added (goal 1) | First block, % of its deadline | Worst of the rest |\n|---|--:|--:|--:|--:|--:|",
        file.file_name().unwrap_or_default().display()
    );
    for ((name, game), blocks) in names.into_iter().zip(&games).zip(&mut blocks) {
        let (total, mixed) = (load(blocks), game.engine.counters().voices);
        let [first, worst] = [blocks[0], percentile(&mut blocks[1..], 1.0)].map(|seconds| 100.0 * seconds / DEADLINE_S);
        println!("| {name} | {mixed} | {total:.2} | {:.2} | {first:.0} | {worst:.0} |", total - without);
    }
    println!(
        "\nThe largest step of level that the map adds in a walk of {:.0} minutes: {:.2} dB in 16 ms.\n",
        WALK_FRAMES as f32 * FRAME_S / 60.0,
        {
            let [mut plain, mut mapped] = [(); 2].map(|()| start("one", "", 1, 1));
            plain.engine.clear_map().expect("no map");
            largest_step_db(&mut plain, &mut mapped, &ground)
        }
    );
}

/// Copies of a mesh in two rows, as an OBJ file. The first is where the mesh is.
fn copies(mesh: &Mesh, count: usize) -> String {
    let corners = || mesh.triangles.iter().flat_map(|triangle| triangle.corners);
    let side = |axis: usize| {
        corners().map(|it| it[axis]).fold(f32::MIN, f32::max) - corners().map(|it| it[axis]).fold(f32::MAX, f32::min)
    };
    let (width, depth, mut text) = (side(0), side(2), String::new());
    for copy in 0..count {
        for triangle in &mesh.triangles {
            for [x, y, z] in triangle.corners {
                _ = writeln!(text, "v {} {y} {}", x + (copy / 2) as f32 * width, z + (copy % 2) as f32 * depth);
            }
            text += "f -3 -2 -1\n";
        }
    }
    text
}

/// Of one tone, wherever it is within 50 dB of what it would be with no map.
fn largest_step_db(plain: &mut Game, mapped: &mut Game, ground: &Ground) -> f64 {
    let power = |game: &mut Game| {
        let mut sum = 0.0;
        game.frame(ground, |_, samples| sum += samples.iter().map(|it| f64::from(it * it)).sum::<f64>());
        sum
    };
    let levels = Vec::from_iter(
        (0..WALK_FRAMES)
            .map(|_| (power(mapped), power(plain)))
            .map(|(it, plain)| (plain > 1e-3).then(|| 10.0 * (it / plain).log10())),
    );
    let steps = levels.windows(2).filter_map(|pair| pair[0].zip(pair[1])).filter(|(a, b)| a.min(*b) > -50.0);
    steps.map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
}

impl Ground {
    fn new(engine: &Engine) -> Self {
        let (remote, mut random) = (engine.remote(), Rng::with_seed(1));
        let Some(Media::Bake(bytes)) = remote.content().bakes.values().next().and_then(|hash| remote.media(*hash))
        else {
            panic!("no bake")
        };
        let map = Map::from_bytes(&bytes).expect("a sound bake");
        let floors =
            map.cells().filter(|cell| cell.walls[2].gap > 0 && cell.bounds.size().iter().all(|side| *side >= 8));
        let ear = |cell: &audiograph_acoustics::baked::Cell| {
            let [x, _, z] = cell.bounds.centre();
            map.to_metres([x, f32::from(cell.bounds.low[1]) + 6.0, z])
        };
        let mut places = Vec::from_iter(floors.map(ear));
        let island = |place: &Point| map.locate(*place).map(|spot| map.room(&spot).1.island);
        let islands = Vec::from_iter(places.iter().map(island));
        let most = *islands.iter().max_by_key(|own| islands.iter().filter(|it| it == own).count()).expect("a floor");
        places.retain(|place| island(place) == most);
        random.shuffle(&mut places);

        let (mut walk, mut flood) = (vec![places[0]], Flood::new(map.cells().len()));
        while walk.len() < WALK_FRAMES {
            let ends =
                [walk[walk.len() - 1], places[random.usize(..places.len())]].map(|it| map.locate(it).expect("air"));
            flood.start(&map, &ends[0], f32::INFINITY);
            flood.spread(&map, &[], usize::MAX);
            let Search::Found(way) = flood.way(&map, &ends[0], &ends[1], &[]) else { continue };
            for leg in Vec::from_iter(way.points(&map)).windows(2) {
                let frames = (distance(leg[0], leg[1]) / (WALK_MPS * FRAME_S)).ceil();
                walk.extend(
                    (1..=frames as usize).map(|frame| along(leg[0], sub(leg[1], leg[0]), frame as f32 / frames)),
                );
            }
        }
        Self { places, walk }
    }
}

impl Game {
    /// Moves everything, and renders a frame. `each` is given every block's time and samples.
    fn frame(&mut self, ground: &Ground, mut each: impl FnMut(f64, &[f32])) {
        self.engine.move_listener(ground.walk[self.frame]).expect("a position");
        for (index, &emitter) in self.emitters.iter().enumerate() {
            let (sin, cos) = (2.0 * FRAME_S * self.frame as f32 + index as f32).sin_cos();
            let place = ground.places[(index + 1) % ground.places.len()];
            self.engine.move_emitter(emitter, along(place, [sin, 0.0, cos], 0.8)).expect("a position");
        }
        for &emitter in self.emitters.iter().filter(|_| self.frame == 0) {
            self.engine.post(Post::new("e").on(emitter)).expect("an instance");
        }
        self.engine.commit();
        self.frame += 1;
        let mut buffer = [0.0; 2 * BLOCK];
        for _ in 0..FRAME_BLOCKS {
            each(time(|| self.renderer.render(&mut buffer)), &buffer);
        }
    }
}
