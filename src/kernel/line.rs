//! The nearest points of an edge to a point, to another edge and to a box.
//!
//! - For a point, project it on the edge's line, and clamp the result to the edge.
//! - For another edge, find where the two lines are nearest, and then clamp to each edge in turn, as in Ericson,
//!   "Real-Time Collision Detection", 5.1.9.
//! - For a box, find where the slope of the squared distance is zero. That slope is piecewise linear along the edge,
//!   so it is enough to find the right piece and interpolate.
//!
//! An edge starts at the origin, so callers subtract its start first.

use crate::lanes::{Lanes, Wide3, unrolled};
use crate::shape::WideAabb;

/// A segment from the origin to `direction`, with the inverse of its squared length precomputed.
#[derive(Clone, Copy)]
pub(super) struct Line<L> {
    pub direction: Wide3<L>,
    /// Zero if the edge has no length.
    pub inverse_squared: L,
}

impl<L: Lanes> Line<L> {
    #[inline(always)]
    pub(super) fn new(direction: Wide3<L>) -> Self {
        let inverse = direction.length_squared().inverse();
        Self {
            direction,
            inverse_squared: L::select(inverse.le(L::splat(f32::MAX)), inverse, L::zero()),
        }
    }

    /// The projection of `vector` on the edge, as a multiple of the edge's length.
    #[inline(always)]
    pub(super) fn measure(&self, vector: Wide3<L>) -> L {
        vector.dot(self.direction) * self.inverse_squared
    }

    /// The part of `vector` across the edge.
    #[inline(always)]
    pub(super) fn reject(&self, vector: Wide3<L>) -> Wide3<L> {
        vector - self.direction * self.measure(vector)
    }

    /// The shortest vector to `point` from the ray that starts at the origin and runs along the edge.
    #[inline(always)]
    pub(super) fn offset_from_ray(&self, point: Wide3<L>) -> Wide3<L> {
        let along = self.measure(point).max(L::zero());
        let offset = point - self.direction * along;
        // The second pass removes what rounding left along the edge.
        offset - self.direction * self.measure(offset).max(-along)
    }

    /// Removes from `offset` the component along the edge that rounding left, as far as the edge's ends allow. `offset`
    /// starts at `fraction` of the edge, and is nearly perpendicular to it.
    #[inline(always)]
    pub(super) fn straighten(&self, offset: Wide3<L>, fraction: L) -> Wide3<L> {
        offset - self.direction * self.measure(offset).max(-fraction).min(L::splat(1.0) - fraction)
    }

    /// The fraction of the edge that is nearest to `point`, and the vector from there to `point`.
    #[inline(always)]
    pub(super) fn nearest_to_point(&self, point: Wide3<L>) -> (L, Wide3<L>) {
        let fraction = self.measure(point).saturate();
        (fraction, point - self.direction * fraction)
    }

    /// The fractions at which this edge and one that starts at `start` are nearest, and the vector from
    /// this one to the other there.
    ///
    /// The three steps are those of Ericson, "Real-Time Collision Detection", 5.1.9. His determinant
    /// cancels for nearly parallel edges, so the first step looks along this edge instead, which makes it
    /// a point. That is exact for edges that moved by a rounding error.
    #[inline(always)]
    pub(super) fn nearest_to_edge(&self, start: Wide3<L>, other: &Self) -> ([L; 2], Wide3<L>) {
        let projected = self.reject(other.direction);
        let theirs = (-self.reject(start).dot(projected) / projected.length_squared()).saturate();
        let mine = self.measure(start + other.direction * theirs).saturate();
        let (theirs, back) = other.nearest_to_point(self.direction * mine - start);
        ([mine, theirs], -back)
    }

    /// The fraction of the edge that is nearest to a box.
    ///
    /// Half the slope of the squared distance is a sum over the box's three slabs: the time for which the edge has been
    /// beyond each, times its squared speed on that axis. The sum rises, and is linear between the six times at which
    /// the edge crosses a face's plane, so two of those bracket its root. It is computed from the times alone, and so
    /// rises in `f32` too. Positions would round to a false slope beside a parallel face.
    #[inline(always)]
    pub(super) fn nearest_to_box(&self, aabb: &WideAabb<L>) -> L {
        /// The limit on a crossing time, in lengths of the edge. A face that is farther is as good as parallel.
        const NEVER: f32 = 1e12;
        let (Wide3 { x, y, z }, never) = (self.direction, Wide3::all(L::splat(NEVER)));
        let pace = Wide3::new(x.inverse(), y.inverse(), z.inverse());
        let (low, high) = (aabb.min.times(pace), aabb.max.times(pace));
        let (low, high) = (low.max(-never).min(never), high.max(-never).min(never));
        let within = WideAabb { min: low.min(high), max: low.max(high) };
        let weights = self.direction.times(self.direction);

        let (mut before, mut after) = (L::zero(), L::splat(1.0));
        unrolled!(face in [0, 1, 2, 3, 4, 5] {
            let time = [within.min, within.max][face / 3].on(face);
            let terms = weights.times(time_beyond(&within, time));
            let is_rising = (terms.on(face + 1) + terms.on(face + 2)).gt(L::zero());
            before = L::select(is_rising, before, before.max(time));
            after = L::select(is_rising, after.min(time), after);
        });
        let (before, after) = (before.saturate(), after.saturate());
        let falling = weights.dot(time_beyond(&within, before));
        let rising = weights.dot(time_beyond(&within, after));
        before + (after - before) * (-falling / (rising - falling)).saturate()
    }
}

#[inline(always)]
fn time_beyond<L: Lanes>(within: &WideAabb<L>, time: L) -> Wide3<L> {
    Wide3::all(time) - within.clamp(Wide3::all(time))
}

/// Two unit vectors at right angles to a unit `normal` and to each other, without a root: Duff and others,
/// "Building an Orthonormal Basis, Revisited" (2017).
#[inline(always)]
pub(crate) fn across<P: Lanes>(Wide3 { x, y, z }: Wide3<P>) -> [Wide3<P>; 2] {
    let one = P::splat(1.0);
    let sign = P::select(z.lt(P::zero()), -one, one);
    let bend = -(sign + z).inverse();
    let mixed = x * y * bend;
    [
        Wide3::new(one + sign * x * x * bend, sign * mixed, -sign * x),
        Wide3::new(mixed, sign + y * y * bend, -y),
    ]
}
