//! The nearest point in the hull of some vertices, without its faces: Gilbert, Johnson and Keerthi, "A fast procedure
//! for computing the distance between complex objects in three-dimensional space" (1988).
//!
//! A simplex of up to four vertices holds the nearest point so far. The vertex that lies farthest toward the target
//! joins it, and the part of it that comes nearest is kept. Every point is formed as a convex sum of vertices, so a
//! singular system can only make a distance too long. Flat hulls, segments and points need no cases of their own.

use crate::math::{self, DVec3};

/// The most steps of the search, each a pass over the vertices. Reaching it gives the nearest point so far.
const MAX_STEPS: usize = 64;

/// The search ends when the squared distance cannot fall by this share of itself.
const PRECISION: f64 = 1e-10;

/// A simplex, and its point that is nearest to the target. All are relative to the target.
#[derive(Clone, Copy)]
struct NearestSimplex {
    corners: [DVec3; 4],
    len: usize,
    point: DVec3,
}

impl NearestSimplex {
    /// The simplex of `apex` and the corners in `subset`, if the target's projection on it lies inside.
    fn through(&self, apex: DVec3, subset: u32) -> Option<Self> {
        let (mut corners, mut len) = ([apex; 4], 1);
        for index in (0..self.len).filter(|index| subset >> index & 1 == 1) {
            *corners.get_mut(len)? = self.corners[index];
            len += 1;
        }
        let [a, b, c] = [1, 2, 3].map(|index| corners[index] - apex);
        let zero = DVec3::default();
        let rows: [DVec3; 3] = match len {
            1 => [zero; 3],
            2 => [a * (1.0 / a.length_squared()), zero, zero],
            3 => {
                let [u, v, _] = DVec3::inverse_rows([a, b, a.cross(b)]);
                [u, v, zero]
            }
            _ => DVec3::inverse_rows([a, b, c]),
        };
        let [u, v, w] = rows.map(|row| -row.dot(apex));
        let is_inside: bool = u >= 0.0 && v >= 0.0 && w >= 0.0 && u + v + w <= 1.0;
        is_inside.then(|| Self { corners, len, point: apex + a * u + b * v + c * w })
    }
}

/// The vector from `target` to the nearest point in the hull of `vertices`, of which there is at least one.
///
/// The first point that is found within `enough` of the target will do.
pub(super) fn way_to(vertices: &[DVec3], target: DVec3, enough: f64) -> DVec3 {
    let (mut first, mut least) = (DVec3::default(), f64::INFINITY);
    for offset in vertices.iter().map(|&vertex| vertex - target) {
        if offset.length_squared() < least {
            (first, least) = (offset, offset.length_squared());
        }
    }
    let mut best = NearestSimplex { corners: [first; 4], len: 1, point: first };
    for _ in 0..MAX_STEPS {
        let (last, squared) = (best, best.point.length_squared());
        if squared <= enough * enough {
            break;
        }
        let (mut apex, mut least) = (first, f64::INFINITY);
        for &vertex in vertices {
            let height: f64 = (vertex - target).dot(last.point);
            if height < least {
                (apex, least) = (vertex - target, height);
            }
        }
        if squared - least <= squared * PRECISION {
            break;
        }
        for next in (0..1 << last.len).filter_map(|subset| last.through(apex, subset)) {
            if next.point.length_squared() < best.point.length_squared() {
                best = next;
            }
        }
        if best.len == 4 || best.point == last.point {
            break;
        }
    }
    best.point
}

/// How far the farthest of `points` lies outside the hull of `vertices`.
pub(super) fn overhang(points: impl IntoIterator<Item = DVec3>, vertices: &[DVec3]) -> f64 {
    let farther = |most: f64, point| math::max(way_to(vertices, point, most).length(), most);
    points.into_iter().fold(0.0, farther)
}
