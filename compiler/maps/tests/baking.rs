//! Meshes as programs export them, and what they bake to.

use std::path::Path;

use audiograph_acoustics::{Flood, Map, Search, baked::Baked, point::Point};
use audiograph_maps::{Material, Mesh, Scene, Surface, bake};
use fastrand::Rng;

const STONE: Material = Material { absorption: [0.2; 3], loss_db: 40.0 };

fn baked(mesh: Mesh) -> Baked {
    let surfaces = vec![Surface::Wall(STONE); mesh.objects.len()];
    bake(&Scene::new(mesh, 1.0, surfaces, STONE), Vec::new(), &|_| {}).unwrap()
}

fn map(obj: &str) -> Map {
    Map::from_bytes(&baked(Mesh::from_obj(obj.as_bytes()).unwrap()).to_bytes()).unwrap()
}

/// The walls on the straight line, and the detour of the way round them if there is one.
fn between(map: &Map, from: Point, to: Point) -> (u8, Option<f32>) {
    let (listener, source, mut flood) =
        (map.locate(from).unwrap(), map.locate(to).unwrap(), Flood::new(map.cells().len()));
    flood.start(map, &listener, 200.0);
    flood.spread(map, &[], usize::MAX);
    let detour =
        if let Search::Found(way) = flood.way(map, &listener, &source, &[]) { Some(way.detour_m()) } else { None };
    (map.sight(&listener, &source, &[], 200.0).walls, detour)
}

fn polygon(corners: &[Point]) -> String {
    let vertices: String = corners.iter().map(|[x, y, z]| format!("v {x} {y} {z}\n")).collect();
    vertices + "f" + &String::from_iter((1..=corners.len()).rev().map(|back| format!(" -{back}"))) + "\n"
}

/// A wall across Z at `x`.
fn wall(x: f32, [from, to]: [f32; 2], [low, high]: [f32; 2]) -> String {
    polygon(&[[x, low, from], [x, low, to], [x, high, to], [x, high, from]])
}

fn cube(side: f32) -> String {
    let face = |axis: usize, at: f32| {
        polygon(
            &[[0.0, 0.0], [side, 0.0], [side, side], [0.0, side]]
                .map(|[u, v]| [[at, u, v], [v, at, u], [u, v, at]][axis]),
        )
    };
    (0..3).flat_map(|axis| [face(axis, 0.0), face(axis, side)]).collect()
}

#[test]
fn a_concave_face_keeps_its_doorway_and_a_crack_is_no_way() {
    let outline = [[0.0, 0.0], [3.0, 0.0], [3.0, 2.0], [4.2, 2.0], [4.2, 0.0], [8.0, 0.0], [8.0, 8.0], [0.0, 8.0]];
    let doorway = map(&(cube(8.0) + &polygon(&outline.map(|[z, y]| [4.0, y, z]))));
    assert_eq!(between(&doorway, [1.0, 1.0, 3.6], [7.0, 1.0, 3.6]).0, 0);
    let (walls, detour) = between(&doorway, [1.0, 1.0, 7.2], [7.0, 1.0, 7.2]);
    assert!(walls == 1 && (detour.unwrap() - (2.0 * 18.0_f32.sqrt() - 6.0)).abs() < 0.25, "{detour:?}");

    let sliver = polygon(&[[1.0, 1.0, 1.0], [2.0, 1.0, 1.0], [3.0, 1.0, 1.0]]);
    let cracked =
        map(&(cube(8.0) + &wall(4.0, [0.0, 3.0], [0.0, 8.0]) + &wall(4.03, [3.05, 8.0], [0.02, 7.97]) + &sliver));
    assert_eq!(between(&cracked, [1.0, 1.0, 3.02], [7.0, 1.0, 3.02]), (1, None));
}

#[test]
fn an_obj_is_the_same_however_it_is_saved() {
    let plain = "o Door\ng Door_Wood\nusemtl Old wood\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
    let dressed = "# By a tool\r\nmtllib gone.mtl\r\no\tDoor\r\n  g Door_Wood \r\nusemtl Old wood\r\nv 0 0 0 1 1 1\r\nv 1e0 0 0\r\n\
                   v -0.0 1.0 0\r\nvn 0 0 1\r\ns off\r\nl 1 2\r\nf 1//1 2/1/1 3 # a face";
    let wide: Vec<u8> = "\u{feff}".encode_utf16().chain(plain.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let expected = Mesh::from_obj(plain.as_bytes()).unwrap();
    assert_eq!(expected.objects[0].names, ["Door_Wood", "Door"]);
    for bytes in [dressed.into(), format!("\u{feff}{plain}").into_bytes(), wide] {
        let mesh = Mesh::from_obj(&bytes).unwrap();
        assert_eq!((&mesh.objects, mesh.triangles[0].corners), (&expected.objects, expected.triangles[0].corners));
    }
    for (text, words) in [
        ("v 0,5 1 1", "line 1 needs three numbers"),
        ("v 0 0 0\nf 1 2 3", "line 2 names a vertex"),
        ("v nan 0 0\nf 1 1 1", "finite"),
    ] {
        assert!(Mesh::from_obj(text.as_bytes()).unwrap_err().message.contains(words), "{text}");
    }
}

/// The corners (0, 0, 0), (1, 0, 0) and (0, 1, 0), under a scaled parent: turned, moved, and instanced at those same points.
const GLTF: &str = r#"{"asset": {"version": "2.0"}, "extensionsRequired": ["KHR_texture_basisu"], "scenes": [{"nodes": [0]}],
    "nodes": [{"name": "Level", "scale": [2, 2, 2], "children": [1, 2, 3]},
        {"name": "Turned", "mesh": 0, "rotation": [0, 1, 0, 0]}, {"mesh": 0, "translation": [0, 0, 5]},
        {"mesh": 0, "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 0}}}}],
    "meshes": [{"name": "Shape", "primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}], "materials": [{"name": "Oak"}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0]}],
    "bufferViews": [{"buffer": 0, "byteLength": 36}],
    "buffers": [{"byteLength": 36, "uri": "data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA"}]}"#;

#[test]
fn a_gltf_has_its_transforms_instances_and_names() {
    let mesh = Mesh::from_gltf(format!("\u{feff}{GLTF}").as_bytes(), Path::new("")).unwrap();
    let seconds = Vec::from_iter(mesh.triangles.iter().map(|triangle| triangle.corners[1]));
    assert_eq!(seconds, [[-2.0, 0.0, 0.0], [2.0, 0.0, 10.0], [2.0, 0.0, 0.0], [4.0, 0.0, 0.0], [2.0, 2.0, 0.0]]);
    let first = &mesh.objects[0];
    assert_eq!(
        (first.names.join(" in "), first.mesh.as_deref(), first.material.as_deref()),
        ("Turned in Level".into(), Some("Shape"), Some("Oak"))
    );
    for (old, new, words) in [
        ("KHR_texture_basisu", "KHR_draco_mesh_compression", "compressed with Draco"),
        ("[1, 2, 3]", "[1, 0]", "do not form a tree"),
        (r#""POSITION": 0"#, r#""POSITION": 7"#, "accessor that does not exist"),
        (r#""count": 3"#, r#""count": 30"#, "does not fit its buffer"),
        ("5126", "5123", "does not fit its buffer or its use"),
    ] {
        let error = Mesh::from_gltf(GLTF.replace(old, new).as_bytes(), Path::new("")).unwrap_err();
        assert!(error.message.contains(words), "{error}");
    }
}

/// A square of ground with a ridge along Z at x = 200, which is 20 m high and 80 m wide.
fn terrain(side_m: u32) -> String {
    let point = |x: u32, z: u32| [x as f32, 3.0 + (20.0 - (x as f32 - 200.0).abs() / 2.0).max(0.0), z as f32];
    let squares = (0..side_m).step_by(20).flat_map(|x| (0..side_m).step_by(20).map(move |z| (x, z)));
    squares.map(|(x, z)| polygon(&[point(x, z), point(x, z + 20), point(x + 20, z + 20), point(x + 20, z)])).collect()
}

#[test]
fn open_terrain_is_coarse_and_what_stands_on_it_is_not() {
    // A deep pit elsewhere leaves air under the ground, which must not become a way under the wall.
    let pit = polygon(&[[900.0, -9.0, 900.0], [901.0, -9.0, 900.0], [900.0, -9.0, 901.0]]);
    let fence = wall(500.0, [400.0, 499.0], [3.0, 13.0]) + &wall(500.0, [500.0, 600.0], [3.0, 13.0]);
    let map = map(&(terrain(1000) + &pit + &fence));
    assert!(map.cells().len() < 20_000, "{}", map.cells().len());
    assert_eq!(between(&map, [20.0, 3.0, 100.0], [150.0, 4.5, 130.0]).0, 0);
    assert_eq!(between(&map, [490.0, 4.5, 499.5], [510.0, 4.5, 499.5]).0, 0);
    let over_fence = between(&map, [480.0, 4.5, 450.0], [520.0, 4.5, 450.0]).1.unwrap();
    assert!((over_fence - (2.0 * (20.0 * 20.0 + 8.5 * 8.5_f32).sqrt() - 40.0)).abs() < 0.3, "{over_fence}");
    // The ridge is taken to be up to 3 m lower than it is.
    let over_ridge = between(&map, [150.0, 4.5, 300.0], [250.0, 4.5, 300.0]).1.unwrap();
    let detour = |height: f32| 2.0 * (50.0 * 50.0 + height * height).sqrt() - 100.0;
    assert!((detour(15.5)..detour(18.5)).contains(&over_ridge), "{over_ridge}");
}

#[test]
fn a_bake_is_the_same_on_any_number_of_threads_and_no_damage_to_it_makes_a_query_fail() {
    let mut random = Rng::with_seed(1);
    let mut point = || [(); 3].map(|()| 20.0 * random.f32());
    let obj = cube(20.0) + &String::from_iter((0..6).map(|_| polygon(&[point(), point(), point()])));
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| baked(Mesh::from_obj(obj.as_bytes()).unwrap()).to_bytes())
    };
    assert!(on(1) == on(3));

    let (bytes, mut read) =
        (baked(Mesh::from_obj((cube(8.0) + &wall(4.0, [0.0, 6.0], [0.0, 8.0])).as_bytes()).unwrap()).to_bytes(), 0);
    for _ in 0..3000 {
        let mut damaged = bytes.clone();
        damaged[random.usize(..bytes.len())] = random.u8(..);
        let Some(map) = Map::from_bytes(&damaged) else { continue };
        let [from, to] = [(); 2].map(|()| [(); 3].map(|()| 14.0 * random.f32() - 3.0));
        if map.locate(from).and(map.locate(to)).is_some() {
            assert!(between(&map, from, to).1.is_none_or(f32::is_finite));
            read += 1;
        }
    }
    assert!(read > 500, "{read}");
}
