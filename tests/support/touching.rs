//! Pairs of shapes that touch or nearly touch, where rounding decides.

use widehit::Vec3;

use super::oracle::{Body, Core, Exact};
use super::rng::Rng;
use super::scenes::Sample;
use super::vector::{UNIT, V, v};

/// A [`Sample`], or a hull.
pub trait Placeable: Exact {
    fn put(center: Vec3, half: Vec3, rotation: [f32; 4]) -> Self;
    fn moved(&self, offset: Vec3) -> Self;
}

impl<S: Sample> Placeable for S {
    fn put(center: Vec3, half: Vec3, rotation: [f32; 4]) -> Self {
        S::placed(center, half, rotation)
    }

    fn moved(&self, offset: Vec3) -> Self {
        self.shifted(offset)
    }
}

/// Half extents of a cube, a beam, a plate, a rod or a point.
pub fn awkward_half(rng: &mut Rng, size: f32) -> Vec3 {
    let mut extent = || match rng.below(10) {
        0 => 0.0,
        1..=3 => rng.range(0.5, 1.0) * rng.power(-14, 0),
        _ => rng.range(0.2, 1.0),
    };
    Vec3::new(extent(), extent(), extent()) * size
}

/// Two rotations that are unrelated, equal, or nearly so, and often near the identity.
pub fn awkward_rotations(rng: &mut Rng) -> [[f32; 4]; 2] {
    let first = match rng.below(4) {
        0 => [0.0, 0.0, 0.0, 1.0],
        1 => [0.0, rng.range(-1.0, 1.0), 0.0, 1.0],
        _ => rng.quat(),
    };
    let nudge = rng.power(-26, -4);
    let nudged = first.map(|part| part + rng.range(-nudge, nudge));
    let second = [first, nudged, nudged, rng.quat(), rng.quat()][rng.below(5)];
    if rng.one_in(2) { [first, second] } else { [second, first] }
}

pub fn edge_direction(rng: &mut Rng, body: &Body) -> V {
    let [from, to] = rng.pick(&body.core.edges());
    match body.core {
        Core::Block { axes, .. } => rng.pick(&axes),
        Core::Cylinder(drum) if rng.one_in(2) => drum.axis,
        Core::Cylinder(drum) => drum.spoke(rng.direction()),
        _ if from == to => rng.direction(),
        _ => (to - from).unit(),
    }
}

/// A direction in which faces, edges or corners of the two bodies can meet.
pub fn contact_normal(rng: &mut Rng, a: &Body, b: &Body) -> V {
    let (first, second) = rng.pick(&[(a, a), (b, b), (a, b), (a, b)]);
    let edge = edge_direction(rng, first);
    let other = if rng.one_in(5) { rng.direction() } else { edge_direction(rng, second) };
    let normal = edge.cross(other);
    let normal = if normal.length() < 1e-12 { rng.direction() } else { normal.unit() };
    (if rng.one_in(12) { rng.pick(&UNIT) } else { normal }) * rng.pick(&[-1.0, 1.0])
}

/// A random point of the corner, edge or face that lies farthest along `normal`.
pub fn support(rng: &mut Rng, body: &Body, normal: V) -> V {
    let mut corners = body.core.vertices();
    if let Core::Cylinder(drum) = body.core {
        corners.extend(drum.rim_points(normal));
    }
    let top = corners.iter().map(|corner| corner.dot(normal)).fold(f64::MIN, f64::max);
    corners.retain(|corner| corner.dot(normal) >= top - body.size() * 2e-7);
    let mut point = rng.pick(&corners);
    for _ in 0..rng.below(4) {
        point = point + (rng.pick(&corners) - point) * f64::from(rng.range(0.0, 1.0));
    }
    point + normal * body.radius
}

/// A gap of either sign, from far below rounding to well above the tolerance.
pub fn small_gap(rng: &mut Rng, scale: f64) -> f64 {
    f64::from(rng.range(-1.0, 1.0) * rng.power(-27, -12)) * scale
}

/// A size in the contract's range, and a position near the origin or many sizes from it.
pub fn size_and_position(rng: &mut Rng) -> (f32, Vec3) {
    let size = rng.power(-18, 14);
    let distance = if rng.one_in(4) { rng.power(0, 8) } else { rng.pick(&[0.0, 0.5]) };
    (size, rng.vector(-1.0, 1.0) * (size * distance))
}

pub fn near_touching<A: Placeable, B: Placeable>(rng: &mut Rng) -> (A, B) {
    near_touching_at(rng).0
}

/// Also gives the point of the first shape where they meet, and the normal there.
pub fn near_touching_at<A: Placeable, B: Placeable>(rng: &mut Rng) -> ((A, B), V, V) {
    let (size, center) = size_and_position(rng);
    let [turn_a, turn_b] = awkward_rotations(rng);
    let a = A::put(center, awkward_half(rng, size), turn_a);
    let ratio = if rng.one_in(3) { rng.power(-8, 8) } else { 1.0 };
    let half = awkward_half(rng, size * ratio);

    let (fixed, moving) = (a.body(), B::put(Vec3::ZERO, half, turn_b).body());
    let normal = contact_normal(rng, &fixed, &moving);
    let weight = if A::BY_COORDINATES || B::BY_COORDINATES { 1.0 } else { 256.0 };
    let gap = small_gap(rng, fixed.size() + moving.size() + v(center).largest() / weight);
    let point = support(rng, &fixed, normal);
    let offset = point - support(rng, &moving, -normal) + normal * gap;
    ((a, B::put(offset.round(), half, turn_b)), point, normal)
}
