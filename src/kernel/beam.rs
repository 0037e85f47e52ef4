//! A screen for the rays in one register against the triangles in another, all pairs at once.
//!
//! The [ray test](super::ray_triangle) computes a function for each edge of a triangle, and needs their signs to
//! agree. Each function is linear in the ray's Plücker coordinates, which are its direction and its moment. So
//! interval arithmetic can bound it for many rays together:
//!
//! 1. Take the range of each Plücker coordinate over the rays. That is the [`Beam`].
//! 2. Take each edge's coefficient for each coordinate. Those are the [`Edges`].
//! 3. Multiply and add, which gives a range for each edge function, and widen it for rounding.
//! 4. Reject a triangle if one of its ranges is wholly positive and another wholly negative.
//!
//! The screen passes every triangle that the test could accept for some ray.

use super::ray_triangle::{RelativeTriangle, ShearedRay};
use crate::lanes::{Lanes, Wide3};
use crate::math::tolerance::{ROUNDING, UNDERFLOW};
use crate::shape::WideTriangle;

/// The interval that holds all the values of a register, as its middle and half width, each broadcast to every lane.
#[derive(Clone, Copy)]
struct Range<L> {
    middle: L,
    half: L,
}

impl<L: Lanes> Range<L> {
    #[inline(always)]
    fn of(values: L) -> Self {
        let (least, greatest) = (values.least().scale(0.5), values.greatest().scale(0.5));
        Self { middle: greatest + least, half: greatest - least }
    }

    /// Adds this range, times a factor for each edge, to the ranges of the edge functions.
    #[inline(always)]
    fn add_to(
        self,
        (middles, halves): (Wide3<L>, Wide3<L>),
        factors: Wide3<L>,
    ) -> (Wide3<L>, Wide3<L>) {
        (middles + factors * self.middle, halves + factors.abs() * self.half)
    }
}

/// The ranges of the Plücker coordinates of some rays. They are measured in the permuted axes of a reference ray, the
/// *leader*, whose direction is longest on the same axis as theirs.
#[derive(Clone, Copy)]
pub(crate) struct Beam<L> {
    shear: [Range<L>; 2],
    /// The ranges of the rays' moments about the leader's origin.
    moment: [Range<L>; 3],
}

impl<L: Lanes> Beam<L> {
    /// Bounds the coordinates of `rays`. Unless `scattered` is set, they must all start at the origin of `leader`, and
    /// their moments are zero.
    #[inline(always)]
    pub(crate) fn new(rays: &ShearedRay<L>, leader: &ShearedRay<L>, scattered: bool) -> Self {
        let [x, y] = rays.shear;
        let mut moment = [Range { middle: L::zero(), half: L::zero() }; 3];
        if scattered {
            let offset = rays.origin_in_view - leader.origin_in_view;
            let (u, v) = (offset.x + offset.z * x, offset.y + offset.z * y);
            moment = [Range::of(v), Range::of(-u), Range::of(v * x - u * y)];
        }
        Self { shear: [Range::of(x), Range::of(y)], moment }
    }
}

/// The coefficients of the edge functions of a triangle in each lane. A vector's x, y and z stand for the three edges.
pub(crate) struct Edges<L> {
    /// The values of the edge functions for a ray from the leader's origin along the leading axis.
    sides: Wide3<L>,
    per_shear: [Wide3<L>; 2],
    per_moment: [Wide3<L>; 3],
    doubt: Wide3<L>,
}

impl<L: Lanes> Edges<L> {
    /// Computes the coefficients for rays that start within `spread` of the leader's origin on every axis.
    #[inline(always)]
    pub(crate) fn new(triangles: &RelativeTriangle<L>, spread: L) -> Self {
        let view @ WideTriangle { a, b, c } = triangles.view;
        let (x, y, z) =
            (Wide3::new(a.x, b.x, c.x), Wide3::new(a.y, b.y, c.y), Wide3::new(a.z, b.z, c.z));
        let (run_x, run_y, run_z) = (x.rotated() - x, y.rotated() - y, z.rotated() - z);
        // Bound the error of the edge functions. A ray that hits passes within two slacks of the triangle, and within
        // four after projection. For each slack, an edge function changes by at most four times its edge's largest
        // component. That makes 16, and twice that covers the rounding here.
        let slack = (view.max_abs() + spread).scale(ROUNDING);
        let longest = run_x.abs().max(run_y.abs()).max(run_z.abs());
        Self {
            sides: x.times(run_y) - y.times(run_x),
            per_shear: [z.times(run_y) - y.times(run_z), x.times(run_z) - z.times(run_x)],
            per_moment: [run_x, run_y, run_z],
            doubt: longest * slack.scale(32.0) + Wide3::all(L::splat(UNDERFLOW)),
        }
    }

    /// The triangles that some ray of the beam may hit.
    #[inline(always)]
    pub(crate) fn may_meet(&self, beam: &Beam<L>, scattered: bool) -> L::Mask {
        let mut sum = (self.sides, self.doubt);
        for side in 0..2 {
            sum = beam.shear[side].add_to(sum, self.per_shear[side]);
        }
        if scattered {
            for axis in 0..3 {
                sum = beam.moment[axis].add_to(sum, self.per_moment[axis]);
            }
        }
        let (sides, doubt) = sum;
        (doubt + sides).min_element().max((doubt - sides).min_element()).ge(L::zero())
    }
}
