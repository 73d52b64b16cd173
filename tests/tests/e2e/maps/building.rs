//! What the compiler makes of a map's settings, and of its mistakes.

use super::*;

/// Every diagnostic of a build and its packing, with their hints.
fn problems(project: &Project) -> String {
    let mut session = project.session();
    let build = session.compile();
    session.pack(&build).diagnostics.iter().map(|found| found.render("", false)).collect()
}

#[track_caller]
fn assert_says(project: &Project, words: &[&str]) {
    let text = problems(project);
    assert!(words.iter().all(|words| text.contains(words)), "{text}");
}

#[test]
fn a_mistake_is_named_with_its_cure() {
    assert_eq!(problems(&LEVEL.project()), "");
    for (map, words) in [
        (r#"doors: {"gat": ()}"#, &["error", r#"m.obj: nothing in it is called "gat""#, r#"did you mean "gate"?"#][..]),
        (r#"skip: ["trees*"]"#, &["warning", r#"nothing in it is called "trees*""#, r#"it has "gate", "walls""#]),
        (r#"skip: ["*"]"#, &["it has no faces"]),
        (r#"materials: {"walls": "wod"}"#, &[r#"there is no material "wod""#, r#"did you mean "wood"?"#]),
        ("scale: 100", &["its walls are 300 m high, so it is not in metres", "0.01 for centimetres"]),
        ("scale: 1000", &["16200.00 by 3000.00 by 6150.00 m, and the limit is 2048 m"]),
        ("scale: 0.01", &["too small for a level"]),
    ] {
        assert_says(&Level { map, ..LEVEL }.project(), words);
    }
    let buried = [("walls", &[TWO_ROOMS[0], [[-0.1, 0.0, -3.05], [0.1, 3.0, 3.1]]][..]), ("gate", &[GATE])];
    assert_says(&Level { objects: &buried, ..LEVEL }.project(), &["these doors fill no opening", "gate"]);
    let small = r#"banks: {"keep": (maps: ["m"], budget: (memory_mb: 0.001)), "other": (maps: ["n"])}"#;
    assert_says(
        &Level { more: small, ..LEVEL }.project(),
        &[r#"the bank "keep" takes"#, r#"map "m""#, r#"there is no map "n""#],
    );
    let project = LEVEL.project();
    project.replace("main.audiograph", "m.obj", "n.obj");
    assert_says(&project, &["n.obj", "m.obj"]);
}

#[test]
fn an_absorption_is_a_number_or_three() {
    let bands = |absorption: &str| {
        let build = Level { material: &format!("absorption: {absorption}"), ..LEVEL }.project().session().compile();
        build.content.assets.materials["stone"].absorption.bands()
    };
    assert_eq!(bands("0.5"), [0.5; 3]);
    assert_eq!(bands("(0.1, 0.2, 0.4)"), [0.1, 0.2, 0.4]);
    assert_eq!(bands("(low: 0.1, mid: 0.2, high: 0.4)"), [0.1, 0.2, 0.4]);
}

#[test]
fn a_gltf_is_baked_again_when_only_its_buffer_changes() {
    // One wall of two triangles, at some X. A line from the west to the east goes round it if that is between them.
    let buffer = |x: f32| {
        [[x, 0.0, -5.0], [x, 9.0, -5.0], [x, 0.0, 5.0], [x, 9.0, 5.0]]
            .as_flattened()
            .iter()
            .flat_map(|it| it.to_le_bytes())
            .collect::<Vec<u8>>()
    };
    let gltf = r#"{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "mode": 5}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3", "min": [0, 0, 0], "max": [9, 9, 9]}],
        "bufferViews": [{"buffer": 0, "byteLength": 48}], "buffers": [{"uri": "the%20wall.bin", "byteLength": 48}]}"#;
    let project = Level { map: "", ..LEVEL }.project().file("maps/m.gltf", gltf);
    project.replace("main.audiograph", "m.obj", "maps/m.gltf");
    assert_says(&project, &[r#"maps/m.gltf: its buffer "the wall.bin" cannot be read"#]);
    let mut heard = Heard::new(project.file("maps/the wall.bin", buffer(0.0)).start(), WEST, EAST);
    assert_near(heard.at_once().power_db(), round_db(8.0, 10.0, 250.0), 1.0);
    heard.rig.project.write("maps/the wall.bin", buffer(7.0));
    heard.rig.reload();
    assert_near(heard.settled().power_db(), -db(8.0), 0.01);
}
