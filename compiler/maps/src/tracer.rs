//! Rays against the real triangles.

use std::array::from_fn;

use audiograph_acoustics::point::{Point, cross, dot, sub, unit};

use crate::{
    Scene, Surface, Triangle,
    scene::{extent, normal},
};

const LEAF: usize = 4;
/// How far outside its edges a triangle is still hit, as a share of its size, so that no ray slips between two.
const SLACK: f32 = 1e-5;

/// A tree of boxes over a scene's triangles. Each node halves its triangles, so its children need no indices.
pub struct Tracer<'a> {
    pub(crate) scene: &'a Scene,
    triangles: Vec<&'a Triangle>,
    /// The children of node `n` are `2n` and `2n + 1`.
    boxes: Vec<[Point; 2]>,
}

/// Where a ray ends.
#[derive(Clone, Copy, Debug)]
pub struct Hit {
    /// In lengths of the ray's direction.
    pub distance: f32,
    /// Of length one, on the side that the ray came from.
    pub normal: Point,
    /// Whether that is the side from which its corners run anticlockwise.
    pub is_front: bool,
    /// What it has hit.
    pub surface: Surface,
}

struct Ray<'a> {
    from: Point,
    direction: Point,
    per_direction: Point,
    sees_doors: bool,
    reach: f32,
    hit: Option<&'a Triangle>,
}

impl<'a> Tracer<'a> {
    /// Sorts a scene's triangles into a tree.
    pub fn new(scene: &'a Scene) -> Self {
        let mut triangles = Vec::from_iter(&scene.triangles);
        let mut boxes = vec![[[0.0; 3]; 2]; 2 * triangles.len().div_ceil(LEAF).next_power_of_two()];
        build(&mut triangles, 1, &mut boxes);
        Self { scene, triangles, boxes }
    }

    /// The first surface within `reach` lengths of `direction`.
    pub fn cast(&self, from: Point, direction: Point, reach: f32, sees_doors: bool) -> Option<Hit> {
        let per_direction = direction.map(|it| 1.0 / if it == 0.0 { 1e-20 } else { it });
        let mut ray = Ray { from, direction, per_direction, sees_doors, reach, hit: None };
        self.visit(1, &self.triangles, &mut ray);
        ray.hit.map(|triangle| {
            let normal = unit(normal(triangle.corners));
            let side = -1.0_f32.copysign(dot(normal, direction));
            Hit {
                distance: ray.reach,
                normal: normal.map(|it| it * side),
                is_front: side > 0.0,
                surface: self.scene.surface(triangle),
            }
        })
    }

    fn visit(&self, node: usize, triangles: &[&'a Triangle], ray: &mut Ray<'a>) {
        if triangles.len() <= LEAF {
            for &triangle in triangles {
                if let Some(distance) = ray.meets(triangle.corners)
                    && (ray.sees_doors || !matches!(self.scene.surface(triangle), Surface::Door(_)))
                {
                    ray.reach = distance;
                    ray.hit = Some(triangle);
                }
            }
            return;
        }
        let (first, second) = triangles.split_at(triangles.len() / 2);
        let mut children = [(2 * node, first), (2 * node + 1, second)].map(|it| (ray.enters(self.boxes[it.0]), it));
        if children[1].0 < children[0].0 {
            children.reverse();
        }
        for (entry, (child, triangles)) in children {
            if entry < ray.reach {
                self.visit(child, triangles, ray);
            }
        }
    }
}

fn build(triangles: &mut [&Triangle], node: usize, boxes: &mut [[Point; 2]]) {
    if triangles.len() <= LEAF {
        let [low, high] = extent(triangles.iter().flat_map(|it| it.corners));
        boxes[node] = [low.map(|it| it - 1e-3), high.map(|it| it + 1e-3)];
        return;
    }
    let middle = |it: &Triangle| -> Point { from_fn(|axis| it.corners.iter().map(|corner| corner[axis]).sum()) };
    let [low, high] = extent(triangles.iter().map(|it| middle(it)));
    let axis = (0..3).max_by(|&a, &b| (high[a] - low[a]).total_cmp(&(high[b] - low[b]))).unwrap_or(0);
    // A stable sort, so that the tree does not depend on the standard library's version.
    triangles.sort_by_cached_key(|it| ((middle(it)[axis] - low[axis]).abs()).to_bits());
    let (first, second) = triangles.split_at_mut(triangles.len() / 2);
    build(first, 2 * node, boxes);
    build(second, 2 * node + 1, boxes);
    boxes[node] = extent(boxes[2 * node..][..2].as_flattened().iter().copied());
}

impl Ray<'_> {
    /// Infinite if it misses.
    fn enters(&self, [low, high]: [Point; 2]) -> f32 {
        let (mut entry, mut exit) = (0.0, f32::INFINITY);
        for axis in 0..3 {
            let [a, b] = [low, high].map(|it| (it[axis] - self.from[axis]) * self.per_direction[axis]);
            let (near, far) = if a < b { (a, b) } else { (b, a) };
            entry = if near > entry { near } else { entry };
            exit = if far < exit { far } else { exit };
        }
        if entry <= exit { entry } else { f32::INFINITY }
    }

    /// Möller and Trumbore's test.
    fn meets(&self, [a, b, c]: [Point; 3]) -> Option<f32> {
        let (first, second, offset) = (sub(b, a), sub(c, a), sub(self.from, a));
        let (p, q) = (cross(self.direction, second), cross(offset, first));
        let scale = 1.0 / dot(first, p);
        let (u, v, distance) = (dot(offset, p) * scale, dot(self.direction, q) * scale, dot(second, q) * scale);
        (u >= -SLACK && v >= -SLACK && u + v <= 1.0 + SLACK && distance > 0.0 && distance < self.reach)
            .then_some(distance)
    }
}
