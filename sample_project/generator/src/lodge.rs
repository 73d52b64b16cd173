//! The mesh of the lodge, as a level editor might export it: boxes, in named objects.

use std::fmt::Write;

/// The least and the greatest corner, in metres.
type Block = [[f32; 3]; 2];

const ROOF_M: f32 = 3.0;
const LINTEL_M: f32 = 2.1;

/// From its west, north, east and south sides. The game has the same figures in `world/map.rs`.
const fn upright([west, north, east, south]: [f32; 4], from_m: f32, to_m: f32) -> Block {
    [[west, from_m, north], [east, to_m, south]]
}

const FRONT_DOOR: [f32; 4] = [-10.5, 5.5, -9.0, 5.8];
const INNER_DOORWAY: [f32; 4] = [-6.8, 10.0, -6.5, 11.5];

const OBJECTS: [(&str, &[Block]); 5] = [
    ("ground", &[upright([-26.0, -18.0, 26.0, 18.0], -0.05, 0.0)]),
    (
        "walls",
        &[
            upright([-12.0, 5.5, -10.5, 5.8], 0.0, ROOF_M),
            upright(FRONT_DOOR, LINTEL_M, ROOF_M),
            upright([-9.0, 5.5, -3.0, 5.8], 0.0, ROOF_M),
            upright([-12.0, 12.2, -3.0, 12.5], 0.0, ROOF_M),
            upright([-12.0, 5.5, -11.7, 12.5], 0.0, ROOF_M),
            upright([-3.3, 5.5, -3.0, 12.5], 0.0, ROOF_M),
            upright([-6.8, 5.5, -6.5, 10.0], 0.0, ROOF_M),
            upright(INNER_DOORWAY, LINTEL_M, ROOF_M),
            upright([-6.8, 11.5, -6.5, 12.5], 0.0, ROOF_M),
        ],
    ),
    ("roof", &[upright([-12.0, 5.5, -3.0, 12.5], ROOF_M, ROOF_M + 0.2)]),
    ("floorboards", &[upright([-12.0, 5.5, -3.0, 12.5], 0.0, 0.02)]),
    ("door", &[upright([FRONT_DOOR[0], 5.6, FRONT_DOOR[2], 5.7], 0.0, LINTEL_M)]),
];

/// The corners of each side of a box, anticlockwise from outside. A corner's bits choose its X, Y and Z.
const SIDES: [[usize; 4]; 6] = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];

/// The text of an OBJ file.
pub fn mesh() -> Result<String, std::fmt::Error> {
    let (mut text, mut first) = (String::new(), 1);
    for (name, blocks) in OBJECTS {
        writeln!(text, "o {name}")?;
        for block in blocks {
            for corner in 0..8 {
                let [x, y, z] = [0, 1, 2].map(|axis| block[corner >> axis & 1][axis]);
                writeln!(text, "v {x} {y} {z}")?;
            }
            for [a, b, c, d] in SIDES.map(|side| side.map(|corner| first + corner)) {
                writeln!(text, "f {a} {b} {c} {d}")?;
            }
            first += 8;
        }
    }
    Ok(text)
}
