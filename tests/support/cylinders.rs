//! Cylinders as the oracle reads them, and pairs that are hard for one.

use widehit::{Cylinder, Vec3};

use super::drum::Drum;
use super::oracle::{Body, Core, Exact};
use super::rng::Rng;
use super::scenes::{Sample, with_field};
use super::touching::{
    Placeable, awkward_half, contact_normal, edge_direction, size_and_position, small_gap, support,
};
use super::vector::{V, v};

pub fn drum(cylinder: &Cylinder) -> Drum {
    let (half_height, radius) = (cylinder.half_height.into(), cylinder.radius.into());
    Drum { center: v(cylinder.center), axis: v(cylinder.axis).unit(), half_height, radius }
}

impl Exact for Cylinder {
    fn body(&self) -> Body {
        Body { core: Core::Cylinder(drum(self)), radius: 0.0 }
    }
}

impl Sample for Cylinder {
    const LENGTHS: usize = 5;
    const POINTS: usize = 1;

    fn placed(center: Vec3, half: Vec3, rotation: [f32; 4]) -> Self {
        Cylinder::from_quat(center, half.y, half.x, rotation)
    }

    fn is_inverted(&self) -> bool {
        self.half_height < 0.0 || self.radius < 0.0
    }

    fn inverted(&self, axis: usize) -> Self {
        with_field(self, 3 + axis % 2, [-1e-30, -1e-30, f32::NEG_INFINITY][axis])
    }
}

/// The rotation by `second` and then by `first`.
pub fn compose(first: [f32; 4], second: [f32; 4]) -> [f32; 4] {
    let [(a, s), (b, t)] = [first, second].map(|[x, y, z, w]| (v([x, y, z].into()), f64::from(w)));
    let Vec3 { x, y, z } = (a * t + b * s + a.cross(b)).round();
    [x, y, z, (s * t - a.dot(b)) as f32]
}

/// None, or from 10^-8 to 0.1.
fn slight(rng: &mut Rng) -> f32 {
    if rng.one_in(3) { 0.0 } else { rng.range(0.7, 1.6) * rng.power(-26, -4) }
}

/// Half extents that make a barrel, a coin, a needle, a disc, a segment or a point.
fn proportions(rng: &mut Rng, size: f32) -> Vec3 {
    let ([x, y, z], thin) =
        ((rng.vector(0.2, 1.0) * size).to_array(), rng.pick(&[0.0, 1e-3, 1e-3, 0.03]));
    match rng.below(8) {
        0 => Vec3::new(x, y * thin, z),
        1 => Vec3::new(x * thin, y, z * thin),
        2 | 3 => awkward_half(rng, size),
        _ => Vec3::new(x, y, z),
    }
}

/// Two rotations whose axes are mostly parallel or square to each other, but for a slight tilt.
fn rotations(rng: &mut Rng) -> [[f32; 4]; 2] {
    const UPRIGHT: [f32; 4] = [0.0, 0.0, 0.0, 1.0];
    let square =
        [UPRIGHT, UPRIGHT, [1.0, 0.0, 0.0, 0.0], [1.0, 0.0, 0.0, 1.0], [0.0, 0.0, 1.0, 1.0]];
    let first = if rng.one_in(2) { rng.pick(&square) } else { rng.quat() };
    if rng.one_in(4) {
        return [first, rng.quat()];
    }
    let spin = [0.0, rng.range(-1.0, 1.0) * rng.pick(&[0.0, 1.0]), 0.0, 1.0];
    let Vec3 { x, y, z } = rng.direction().round() * (slight(rng) / 2.0);
    [first, compose(compose(compose(first, spin), rng.pick(&square)), [x, y, z, 1.0])]
}

/// A normal of a cap, of the side or of a rim: often where one gives way to another.
fn normal_of(rng: &mut Rng, drum: &Drum, other: &Body) -> V {
    let (cap, side) = (drum.axis * rng.pick(&[-1.0, 1.0]), drum.spoke(rng.direction()));
    let edge = edge_direction(rng, other);
    match rng.below(6) {
        0 => cap + side * slight(rng).into(),
        1 => side + cap * slight(rng).into(),
        // The other's edge lies across a rim.
        2 | 3 if drum.axis.cross(side).cross(edge).length() > 1e-9 => {
            drum.axis.cross(side).cross(edge)
        }
        // Its corner or its rim is at a rim.
        4 => cap * rng.range(0.0, 1.0).into() + side * rng.range(0.01, 1.0).into(),
        _ => contact_normal(rng, &Body { core: Core::Cylinder(*drum), radius: 0.0 }, other),
    }
    .unit()
}

/// A cylinder and a shape that all but touch, and the normal from the first to the second.
pub fn touching_cylinder<B: Placeable>(rng: &mut Rng) -> ((Cylinder, B), V) {
    let ((size, center), [own_turn, turn]) = (size_and_position(rng), rotations(rng));
    let [own_size, size] = rng
        .pick(&[[1.0, 1.0], [1.0, 1.0], [1.0, 1.0], [1.0, 1e-3], [1e-3, 1.0]])
        .map(|it| it * size);
    let own_half = proportions(rng, own_size);
    let half = if own_size == size && rng.one_in(4) { own_half } else { proportions(rng, size) };
    let cylinder = Cylinder::placed(center, own_half, own_turn);
    let (drum, fixed, moving) =
        (drum(&cylinder), cylinder.body(), B::put(Vec3::ZERO, half, turn).body());

    let is_coaxial = rng.one_in(8);
    let normal = if is_coaxial { drum.axis } else { normal_of(rng, &drum, &moving) };
    let mut offset = support(rng, &fixed, normal) - support(rng, &moving, -normal);
    if is_coaxial {
        let stray = drum.spoke(rng.direction()) * f64::from(slight(rng) * own_size);
        offset = drum.center + normal * (offset - drum.center).dot(normal) + stray;
    }
    let weight = if B::BY_COORDINATES { 1.0 } else { 256.0 };
    let gap = small_gap(rng, fixed.size() + moving.size() + v(center).largest() / weight);
    ((cylinder, B::put((offset + normal * gap).round(), half, turn)), normal)
}

/// Such a pair as it is, pushed apart or together, or so deep that the second is on the first's axis or centre.
pub fn hard_cylinder_pair<B: Placeable>(rng: &mut Rng) -> (Cylinder, B) {
    let ((cylinder, other), normal) = touching_cylinder::<B>(rng);
    let (drum, size) = (drum(&cylinder), cylinder.body().size() + other.body().size());
    let push = f64::from(rng.range(-1.0, 1.0) * rng.power(-14, 1)) * size;
    let offset = match rng.below(8) {
        0 | 1 => return (cylinder, other),
        2 => {
            let along = drum.half_height * f64::from(rng.range(-1.0, 1.0) * rng.pick(&[0.0, 1.0]));
            let stray = rng.direction() * (f64::from(slight(rng)) * 8.0 * drum.radius);
            drum.center + drum.axis * along + stray - other.body().middle()
        }
        3 => rng.direction() * push,
        _ => normal * push,
    };
    (cylinder, other.moved(offset.round()))
}
