//! A capsule against each volume: the distance from its axis, compared with its radius.

use super::line::Line;
use super::spheres::{gap_to_aabb, within};
use crate::lanes::{Lanes, Wide3};
use crate::math::tolerance::{FRAME, GENEROUS, ROUNDING};
use crate::shape::{Twin, WideAabb, WideCapsule, WideObb, WideSphere};

/// A screen that compares the bounding spheres of a capsule and another shape, using (a + b + c)² ≤ 3 (a² + b² + c²).
/// The other's `center` is relative to `capsule.a`.
#[inline(always)]
fn near<L: Lanes>(capsule: &WideCapsule<L>, center: Wide3<L>, radius_squared: L) -> L::Mask {
    let half = capsule.axis().scale(0.5);
    let radii = half.length_squared() + capsule.radius.squared() + radius_squared;
    (center - half).length_squared().le(radii.scale(3.0 * GENEROUS))
}

#[inline(always)]
pub(super) fn capsule_sphere<L: Lanes>(
    capsule: &WideCapsule<L>,
    sphere: &WideSphere<L>,
) -> L::Mask {
    let (axis, radii) = (Line::new(capsule.axis()), capsule.radius + sphere.radius);
    let (_, offset) = axis.nearest_to_point(sphere.center - capsule.a);
    within(offset, radii + axis.direction.max_abs().scale(ROUNDING))
        & capsule.radius.min(sphere.radius).ge(L::zero())
}

#[inline(always)]
pub(super) fn capsule_near_capsule<L: Lanes>(a: &WideCapsule<L>, b: &WideCapsule<L>) -> L::Mask {
    let half = b.axis().scale(0.5);
    near(a, b.a - a.a + half, (half.length_squared() + b.radius.squared()).scale(2.0))
}

#[inline(always)]
pub(super) fn capsule_capsule<L: Lanes>(a: &WideCapsule<L>, b: &WideCapsule<L>) -> L::Mask {
    let near = capsule_near_capsule(a, b);
    stop_if_none!(near);
    let (_, offset) = Line::new(a.axis()).nearest_to_edge(b.a - a.a, &Line::new(b.axis()));
    let slack = (a.axis().max_abs() + b.axis().max_abs()).scale(2.0 * ROUNDING);
    near & within(offset, a.radius + b.radius + slack) & a.radius.min(b.radius).ge(L::zero())
}

#[inline(always)]
pub(super) fn capsule_near_aabb<L: Lanes>(capsule: &WideCapsule<L>, aabb: &WideAabb<L>) -> L::Mask {
    let (axis, local) = (capsule.axis(), aabb.relative_to(capsule.a));
    let (origin, reach) = (Wide3::all(L::zero()), Wide3::all(reach(capsule, L::zero())));
    local.min.le(axis.max(origin) + reach) & (axis.min(origin) - reach).le(local.max)
}

#[inline(always)]
pub(super) fn capsule_aabb<L: Lanes>(capsule: &WideCapsule<L>, aabb: &WideAabb<L>) -> L::Mask {
    let near = capsule_near_aabb(capsule, aabb);
    stop_if_none!(near);
    let gap = gap_to_box(capsule.axis(), &aabb.relative_to(capsule.a));
    near & within(gap, reach(capsule, L::zero())) & capsule.is_valid() & aabb.is_valid()
}

#[inline(always)]
pub(super) fn capsule_near_obb<L: Lanes>(capsule: &WideCapsule<L>, obb: &WideObb<L>) -> L::Mask {
    near(capsule, obb.center - capsule.a, obb.half_extents.length_squared())
}

#[inline(always)]
pub(super) fn capsule_obb<L: Lanes>(capsule: &WideCapsule<L>, obb: &WideObb<L>) -> L::Mask {
    let near = capsule_near_obb(capsule, obb);
    stop_if_none!(near);
    let local = obb.own_bounds().relative_to(obb.local(capsule.a));
    let gap = gap_to_box(capsule.axis().along(&obb.axes), &local);
    near & within(gap, reach(capsule, obb.half_extents.sum())) & capsule.is_valid() & obb.is_valid()
}

/// The capsule's radius, plus the rounding allowance for a test against a box whose half extents sum to `size`.
#[inline(always)]
fn reach<L: Lanes>(capsule: &WideCapsule<L>, size: L) -> L {
    capsule.radius + (capsule.radius + capsule.axis().max_abs() + size).scale(FRAME)
}

/// The gap on each axis, where a segment from the origin is nearest to a box.
#[inline(always)]
fn gap_to_box<L: Lanes>(axis: Wide3<L>, aabb: &WideAabb<L>) -> Wide3<L> {
    gap_to_aabb(axis * Line::new(axis).nearest_to_box(aabb), aabb)
}
