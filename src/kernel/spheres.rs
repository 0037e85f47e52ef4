//! A sphere against each volume: the distance from its centre, compared with its radius.
//!
//! Coordinates are subtracted before anything else, so errors scale with the shapes and not with
//! their distance from the origin. A NaN reaches the last comparison and fails it.

use crate::lanes::{Lanes, Wide3};
use crate::math::tolerance::{FRAME, ROUNDING};
use crate::shape::{Twin, WideAabb, WideCapsule, WideObb, WideSphere};

#[inline(always)]
pub(super) fn near_sphere<L: Lanes>(a: &WideSphere<L>, b: &WideSphere<L>) -> L::Mask {
    within(a.center - b.center, a.radius + b.radius)
}

#[inline(always)]
pub(super) fn sphere_sphere<L: Lanes>(a: &WideSphere<L>, b: &WideSphere<L>) -> L::Mask {
    near_sphere(a, b) & a.radius.min(b.radius).ge(L::zero())
}

/// Arvo's test, from "A Simple Method for Box-Sphere Intersection Testing" (Graphics Gems, 1990).
#[inline(always)]
pub(super) fn near_aabb<L: Lanes>(sphere: &WideSphere<L>, aabb: &WideAabb<L>) -> L::Mask {
    within(gap_to_aabb(sphere.center, aabb), sphere.radius)
}

#[inline(always)]
pub(super) fn sphere_aabb<L: Lanes>(sphere: &WideSphere<L>, aabb: &WideAabb<L>) -> L::Mask {
    near_aabb(&WideSphere { radius: radius_or_nan(sphere), ..*sphere }, aabb) & aabb.is_valid()
}

/// The sphere's radius, or NaN if the sphere is empty. Folding a query's validity into its radius takes the check out
/// of a batch's loop.
#[inline(always)]
fn radius_or_nan<L: Lanes>(sphere: &WideSphere<L>) -> L {
    L::select(sphere.is_valid(), sphere.radius, L::splat(f32::NAN))
}

/// A screen for `sphere_obb` that compares bounding spheres. The sum of the half extents is a loose radius for the box,
/// but the tolerance needs that sum anyway.
#[inline(always)]
pub(super) fn near_obb<L: Lanes>(sphere: &WideSphere<L>, obb: &WideObb<L>) -> L::Mask {
    let sizes = radius_or_nan(sphere) + obb.half_extents.sum();
    (sphere.center - obb.center).length_squared().le((sizes + sizes.scale(FRAME)).squared())
}

#[inline(always)]
pub(super) fn sphere_obb<L: Lanes>(sphere: &WideSphere<L>, obb: &WideObb<L>) -> L::Mask {
    let near = near_obb(sphere, obb);
    // For one pair on a fast processor, a mispredicted branch costs more than the rest.
    if L::WIDTH > 1 || L::SHORT_CIRCUIT {
        stop_if_none!(near);
    }

    let half = obb.half_extents;
    let gap = Wide3::all(L::zero()).max(obb.local(sphere.center).abs() - half);
    let reach = sphere.radius + (radius_or_nan(sphere) + half.sum()).scale(FRAME);
    near & gap.length_squared().le(reach.squared()) & half.min_element().ge(L::zero())
}

#[inline(always)]
pub(super) fn point_capsule<L: Lanes>(point: &Wide3<L>, capsule: &WideCapsule<L>) -> L::Mask {
    let (offset, axis) = (*point - capsule.a, capsule.b - capsule.a);
    let along = (offset.dot(axis) / axis.length_squared()).saturate();
    within(offset - axis * along, capsule.radius + axis.max_abs().scale(ROUNDING))
        & capsule.is_valid()
}

/// The distance from a point to a box along each axis; zero between the faces.
#[inline(always)]
pub(super) fn gap_to_aabb<L: Lanes>(point: Wide3<L>, aabb: &WideAabb<L>) -> Wide3<L> {
    point.max(aabb.min) - point.min(aabb.max)
}

/// The lanes in which `offset` is no longer than `radius`, allowing for rounding.
#[inline(always)]
pub(super) fn within<L: Lanes>(offset: Wide3<L>, radius: L) -> L::Mask {
    offset.length_squared().le(radius.squared().scale(1.0 + ROUNDING))
}
