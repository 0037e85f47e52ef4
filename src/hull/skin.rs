//! Moves the points of a patch out to the surface of a rounded hull.
//!
//! A patch knows only the face that bears it. Where another face rises beside that one, the surface over a point is a
//! little higher than its own face says. Newton's method on the true distance finds it.

use super::convex::{AXES, ZERO};
use super::distance::Enough;
use super::pair::Pair;
use super::polytope::{Polytope, Vector};
use crate::lanes::Lanes;
use crate::math::tolerance::{AGREEMENT, GRAIN};

/// The most steps of Newton's method. Two are nearly always enough.
const MAX_STEPS: usize = 12;

const POINT: Polytope =
    Polytope { vertices: &[[[[0; 4]; 8]; 3]], vertex_count: 1, ..Polytope::EMPTY };

impl Pair<'_> {
    /// Whether either shape is a rounded hull, whose surface over a face can be higher than that face alone implies. A
    /// capsule's cannot.
    #[inline(always)]
    pub(super) fn has_skin(&self) -> bool {
        self.radii[0] > 0.0 && self.a.vertex_count > 2
            || self.radii[1] > 0.0 && self.b.vertex_count > 2
    }

    /// How far `on_a` must move along `normal` to reach the surface of `a`, and `on_b` against it to reach that of `b`.
    #[inline(always)]
    pub(super) fn skin_beyond<L: Lanes>(
        &self,
        [on_a, on_b]: [Vector; 2],
        normal: Vector,
    ) -> [f32; 2] {
        let mut shifts = [0.0; 2];
        let sides =
            [(self.a, on_a, normal), (self.b, self.in_frame_of_b(on_b), -normal.along(&self.axes))];
        for (side, (polytope, start, direction)) in sides.into_iter().enumerate() {
            let (radius, scale, shift) = (self.radii[side], self.scales[side], &mut shifts[side]);
            let slack = (self.grain + radius * GRAIN) * AGREEMENT;
            if radius <= slack || polytope.nearest_plane::<L>(start, scale).1 >= radius - slack {
                continue;
            }
            for _ in 0..MAX_STEPS {
                let (center, reaches) = (start + direction * *shift, [self.reaches[side], 0.0]);
                let alone = Pair {
                    a: polytope,
                    b: &POINT,
                    scales: [scale, 0.0],
                    reaches,
                    center: ZERO,
                    axes: AXES,
                    ..*self
                };
                let enough = Enough { near: 0.0, far: f32::INFINITY };
                let Some(found) = alone.shifted(center).nearest::<L>(center, enough) else { break };
                let (lack, slope) = (radius - found.distance, found.normal.dot(direction));
                if !(lack.abs() > slack && slope > 0.0) {
                    break;
                }
                *shift += lack / slope;
            }
        }
        shifts
    }
}
