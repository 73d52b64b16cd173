//! An OBJ or glTF file, which is read and if small baked; or a bake, which is loaded. Ways are then found through it.

use std::path::Path;

use audiograph_acoustics::{Flood, Map, Search};
use audiograph_maps::{Material, Mesh, Scene, Surface, bake};
use fastrand::Rng;

use crate::{mutate, project::OBJ};

const STONE: Material = Material { absorption: [0.5; 3], loss_db: 20.0 };
/// A larger mesh takes longer to bake than an input may.
const LARGEST_M: f32 = 40.0;

const GLTF: &str = r#"{"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}],
    "nodes": [{"name": "a", "scale": [4, 4, 4], "children": [1, 2]}, {"mesh": 0, "rotation": [0, 1, 0, 0]},
        {"mesh": 0, "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 0}}}}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "mode": 4}, {"attributes": {"POSITION": 2}, "indices": 1, "mode": 6}]}],
    "accessors": [{"bufferView": 0, "byteOffset": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0]},
        {"bufferView": 1, "componentType": 5123, "count": 3, "type": "SCALAR"},
        {"componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0],
         "sparse": {"count": 1, "indices": {"bufferView": 1, "componentType": 5121}, "values": {"bufferView": 0}}}],
    "bufferViews": [{"buffer": 0, "byteLength": 36, "byteStride": 12}, {"buffer": 0, "byteOffset": 2, "byteLength": 6}],
    "buffers": [{"byteLength": 36, "uri": "data:;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA"}]}"#;

pub fn seeds() -> Vec<Vec<u8>> {
    let length = GLTF.len() as u32;
    let header = [*b"glTF", 2_u32.to_le_bytes(), (20 + length).to_le_bytes(), length.to_le_bytes(), *b"JSON"];
    let baked = baked(Mesh::from_obj(OBJ.as_bytes()).unwrap()).unwrap();
    vec![OBJ.into(), GLTF.into(), [header.as_flattened(), GLTF.as_bytes()].concat(), baked]
}

fn baked(mesh: Mesh) -> Option<Vec<u8>> {
    let surface = |index| if index == 2 { Surface::Door(0) } else { Surface::Wall(STONE) };
    let surfaces = (0..mesh.objects.len()).map(surface).collect();
    let scene = Scene::new(mesh, 1.0, surfaces, STONE);
    let [low, high] = scene.extent();
    let is_slow = (0..3).any(|axis| (LARGEST_M..=audiograph_maps::MAX_SIDE_M).contains(&(high[axis] - low[axis])));
    let bytes = (!is_slow).then(|| bake(&scene, vec![Default::default()], &|_| {}))?.ok()?.to_bytes();
    assert!(Map::from_bytes(&bytes).is_some(), "a bake does not load");
    Some(bytes)
}

pub fn run(bytes: &[u8]) {
    let mesh = Mesh::from_gltf(bytes, Path::new("no such folder")).or_else(|_| Mesh::from_obj(bytes));
    let baked = mesh.ok().and_then(baked);
    let Some(map) = Map::from_bytes(baked.as_deref().unwrap_or(bytes)) else { return };
    let ([low, high], mut random) = (map.extent(), Rng::with_seed(1));
    let points =
        (0..24).map(|_| [0, 1, 2].map(|axis| low[axis] + (1.4 * random.f32() - 0.2) * (high[axis] - low[axis])));
    let (spots, mut flood) = (Vec::from_iter(points.filter_map(|it| map.locate(it))), Flood::new(map.cells().len()));
    spots.first().iter().for_each(|spot| flood.start(&map, spot, 100.0));
    flood.spread(&map, &[20.0], usize::MAX);
    for pair in spots.windows(2) {
        assert!(map.sight(&pair[0], &pair[1], &[20.0], 90.0).coupling.is_finite());
        if let Search::Found(way) = flood.way(&map, &pair[0], &pair[1], &[20.0]) {
            assert!(way.swerve().into_iter().chain([way.detour_m(), way.passage.coupling]).all(f32::is_finite));
        }
    }
}

pub fn mutate(bytes: &mut Vec<u8>, random: &mut Rng) {
    let digits = Vec::from_iter((0..bytes.len()).filter(|&at| bytes[at].is_ascii_digit()));
    match random.choice(digits).filter(|_| random.bool()) {
        Some(at) => drop(
            bytes.splice(at..=at, mutate::pick(&["0", "1", "2", "7", "31", "-1", "1e9", "4294967295"], random).bytes()),
        ),
        None => mutate::bytes(bytes),
    }
}
