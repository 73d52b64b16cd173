//! Meshes made of boxes.

use std::fmt::Write;

/// The least and the greatest corner of a box.
pub type Block = [[f32; 3]; 2];

/// Two rooms of 8 by 3 by 6.15 m. The wall between them is at x = ±0.1, and has a doorway between [`JAMBS`].
pub const TWO_ROOMS: &[Block] = &[
    [[-8.1, 0.0, -3.05], [8.1, 3.0, 3.1]],
    [[-0.1, 0.0, -3.05], [0.1, 3.0, JAMBS[0]]],
    [[-0.1, 0.0, JAMBS[1]], [0.1, 3.0, 3.1]],
    [[-0.1, 2.1, JAMBS[0]], [0.1, 3.0, JAMBS[1]]],
];
/// The Z of that doorway's sides.
pub const JAMBS: [f32; 2] = [1.07, 2.07];
/// A door that fills it.
pub const GATE: Block = [[-0.04, 0.0, JAMBS[0]], [0.04, 2.1, JAMBS[1]]];

/// An OBJ file of named objects.
pub fn obj(objects: &[(&str, &[Block])]) -> String {
    let mut text = String::new();
    for (name, blocks) in objects {
        _ = writeln!(text, "o {name}");
        for block in *blocks {
            for corner in 0..8 {
                _ = writeln!(
                    text,
                    "v {} {} {}",
                    block[corner & 1][0],
                    block[corner >> 1 & 1][1],
                    block[corner >> 2][2]
                );
            }
            // Counted back from the last vertex.
            text += "f -8 -4 -2 -6\nf -7 -5 -1 -3\nf -8 -7 -3 -4\nf -6 -2 -1 -5\nf -8 -6 -5 -7\nf -4 -3 -1 -2\n";
        }
    }
    text
}
