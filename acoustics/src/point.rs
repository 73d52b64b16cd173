//! Points as arrays, since the code here picks an axis by its number.

use std::array::from_fn;

/// A point or a direction.
pub type Point = [f32; 3];

/// From `b` to `a`.
#[inline(always)]
pub fn sub(a: Point, b: Point) -> Point {
    from_fn(|axis| a[axis] - b[axis])
}

/// `from`, moved by `times` of `step`.
#[inline(always)]
pub fn along(from: Point, step: Point, times: f32) -> Point {
    from_fn(|axis| from[axis] + step[axis] * times)
}

/// The scalar product.
#[inline(always)]
pub fn dot(a: Point, b: Point) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// The vector product.
#[inline(always)]
pub fn cross(a: Point, b: Point) -> Point {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

/// How far apart two points are.
#[inline(always)]
pub fn distance(a: Point, b: Point) -> f32 {
    dot(sub(a, b), sub(a, b)).sqrt()
}

/// The same direction at length one, or zero.
#[inline(always)]
pub fn unit(a: Point) -> Point {
    along([0.0; 3], a, 1.0 / dot(a, a).sqrt().max(f32::MIN_POSITIVE))
}

/// The two axes that lie in a plane across `axis`.
#[inline(always)]
pub fn across(axis: usize) -> [usize; 2] {
    [[1, 2], [2, 0], [0, 1]][axis]
}

/// Unlike `f32::clamp`, it cannot panic, and is two instructions.
#[inline(always)]
pub(crate) fn limit(value: f32, low: f32, high: f32) -> f32 {
    let value = if value > low { value } else { low };
    if value < high { value } else { high }
}
