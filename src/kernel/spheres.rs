//! A sphere against each volume: the distance from its centre, compared with its radius.
//!
//! Coordinates are subtracted before anything else, so errors scale with the shapes and not with
//! their distance from the origin. A NaN reaches the last comparison and fails it.

use crate::lanes::{Lanes, Wide3};
use crate::math::tolerance::{FRAME, ROUNDING};
use crate::shape::{Twin, WideAabb, WideObb, WideSphere};

#[inline(always)]
pub(super) fn sphere_sphere<L: Lanes>(a: &WideSphere<L>, b: &WideSphere<L>) -> L::Mask {
    let near = within(a.center - b.center, (a.radius + b.radius).squared());
    near & a.radius.ge(L::zero()) & b.radius.ge(L::zero())
}

/// Arvo's test, from "A Simple Method for Box-Sphere Intersection Testing" (Graphics Gems, 1990).
#[inline(always)]
pub(super) fn sphere_aabb<L: Lanes>(sphere: &WideSphere<L>, aabb: &WideAabb<L>) -> L::Mask {
    within(gap_to_aabb(sphere.center, aabb), sphere.radius.squared())
        & aabb.is_valid()
        & sphere.is_valid()
}

#[inline(always)]
pub(super) fn sphere_obb<L: Lanes>(sphere: &WideSphere<L>, obb: &WideObb<L>) -> L::Mask {
    let half = obb.half_extents;
    let near = may_meet(sphere.center - obb.center, sphere.radius.squared(), half.length_squared());
    stop_if_none!(near);

    let gap = Wide3::all(L::zero()).max(obb.local(sphere.center).abs() - half);
    let reach = sphere.radius + (sphere.radius + half.sum()).scale(FRAME);
    near & gap.length_squared().le(reach.squared()) & obb.has_size() & sphere.radius.ge(L::zero())
}

/// The distance from a point to a box along each axis; zero between the faces.
#[inline(always)]
pub(super) fn gap_to_aabb<L: Lanes>(point: Wide3<L>, aabb: &WideAabb<L>) -> Wide3<L> {
    point.max(aabb.min) - point.min(aabb.max)
}

/// Where `offset` may be no longer than a radius, given squared.
#[inline(always)]
pub(super) fn within<L: Lanes>(offset: Wide3<L>, radius_squared: L) -> L::Mask {
    offset.length_squared().le(radius_squared.scale(1.0 + ROUNDING))
}

/// A cheap bound on whether two balls meet, from their squared radii.
///
/// (a + b)² ≤ 2 (a² + b²) needs no root, and is tight for shapes of similar size. The excess over
/// 2 covers rounding and skewed axes many times.
#[inline(always)]
pub(super) fn may_meet<L: Lanes>(offset: Wide3<L>, a_squared: L, b_squared: L) -> L::Mask {
    offset.length_squared().le((a_squared + b_squared).scale(2.001))
}
