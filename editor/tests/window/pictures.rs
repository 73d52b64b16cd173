//! The main views against their stored pictures. `AUDIOGRAPH_BLESS=1` stores new ones.
//!
//! They are drawn here and not by a graphics driver, so that they hold on any machine.

use std::path::Path;

use eframe::egui::epaint::{Mesh, Primitive};
use eframe::egui::{ColorImage, Pos2, Rect, pos2};
use image::{Rgb, RgbImage};

use crate::studio;
use crate::support::Designer;

const SIZE: [u32; 2] = [1200, 700];
/// The status bar beneath this has the CPU's load.
const SHOWN: u32 = 672;
/// How many pixels may differ. It allows for a sign, such as an arrow, that comes from the system's fonts.
const SPARE: usize = 150;

fn paint(image: &mut RgbImage, mesh: &Mesh, clip: Rect, atlas: &ColorImage) {
    let area = |a: Pos2, b: Pos2, c: Pos2| (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
    for triangle in mesh.indices.chunks(3) {
        let [a, b, c] = [0, 1, 2].map(|corner| mesh.vertices[triangle[corner] as usize]);
        let (whole, bounds) = (area(a.pos, b.pos, c.pos), Rect::from_points(&[a.pos, b.pos, c.pos]).intersect(clip));
        let colours = [a, b, c].map(|corner| corner.color.to_array().map(f32::from));
        for y in bounds.min.y as u32..(bounds.max.y.ceil() as u32).min(image.height()) {
            for x in bounds.min.x as u32..(bounds.max.x.ceil() as u32).min(image.width()) {
                // A little off centre, so that it is not on the edge between two triangles.
                let at = pos2(x as f32 + 0.503, y as f32 + 0.507);
                let (u, v) = (area(at, b.pos, c.pos) / whole, area(a.pos, at, c.pos) / whole);
                let w = 1.0 - u - v;
                if u >= 0.0 && v >= 0.0 && w >= 0.0 {
                    let column = (u * a.uv.x + v * b.uv.x + w * c.uv.x) * atlas.resolution()[0] as f32;
                    let row = (u * a.uv.y + v * b.uv.y + w * c.uv.y) * atlas.resolution()[1] as f32;
                    let texel = atlas[(column as usize, row as usize)].to_array();
                    let level = |it: usize| {
                        (u * colours[0][it] + v * colours[1][it] + w * colours[2][it]) * f32::from(texel[it]) / 255.0
                    };
                    let (Rgb(pixel), kept) = (image.get_pixel_mut(x, y), 1.0 - level(3) / 255.0);
                    *pixel = [0, 1, 2].map(|it| (level(it) + f32::from(pixel[it]) * kept + 0.5) as u8);
                }
            }
        }
    }
}

fn picture(designer: &mut Designer) -> RgbImage {
    // Waveforms come from another thread, and the banks are measured once the edits pause.
    designer.settle().window.run_steps(20);
    let (ctx, mut image) = (&designer.window.ctx, RgbImage::new(SIZE[0], SHOWN));
    let atlas = ctx.fonts(|fonts| fonts.image());
    for clipped in ctx.tessellate(designer.window.output().shapes.clone(), 1.0) {
        if let Primitive::Mesh(mesh) = &clipped.primitive {
            paint(&mut image, mesh, clipped.clip_rect, &atlas);
        }
    }
    image
}

#[track_caller]
fn check(designer: &mut Designer, name: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/pictures/{name}.png"));
    if std::env::var_os("AUDIOGRAPH_BLESS").is_some() {
        return picture(designer).save(path).unwrap();
    }
    let stored = image::open(&path).unwrap().into_rgb8();
    let differs = |(a, b): &(&Rgb<u8>, &Rgb<u8>)| a.0.iter().zip(b.0).any(|(a, b)| a.abs_diff(b) > 8);
    let seen = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}.png"));
    designer.until(&format!("{} to match {}", seen.display(), path.display()), |designer, _| {
        let image = picture(designer);
        let is_same = image.pixels().zip(stored.pixels()).filter(differs).count() <= SPARE;
        if !is_same {
            image.save(&seen).unwrap();
        }
        is_same
    });
}

#[test]
fn the_main_views_look_as_they_did() {
    let studio = studio();
    let mut designer = studio.open();
    designer.window.set_size(SIZE.map(|side| side as f32).into());
    for (name, words) in [
        ("mixer", "music bus"),
        ("routing", "Show Routing"),
        ("events", "theme event"),
        ("attenuation", "near attenuation"),
        ("table", "Table of events"),
    ] {
        check(designer.command(words), name);
    }
}
