//! A triangle against each volume.
//!
//! Boxes use the thirteen axes of Akenine-Möller, "Fast 3D Triangle-Box Overlap Testing" (2001). All
//! three corners are projected on each, so an axis that rounding has bent is still a sound one.

use super::facet::{Facet, face_normal};
use crate::lanes::{Lanes, Mask, Wide3};
use crate::math::tolerance::{FRAME, ROUNDING, UNDERFLOW};
use crate::shape::{Twin, WideAabb, WideCapsule, WideObb, WideSphere, WideTriangle};

#[inline(always)]
pub(super) fn sphere_triangle<L: Lanes>(
    sphere: &WideSphere<L>,
    triangle: &WideTriangle<L>,
) -> L::Mask {
    rounded_triangle(sphere.center, None, sphere.radius, triangle, sphere.is_valid())
}

#[inline(always)]
pub(super) fn capsule_triangle<L: Lanes>(
    capsule: &WideCapsule<L>,
    triangle: &WideTriangle<L>,
) -> L::Mask {
    rounded_triangle(
        capsule.a,
        Some(capsule.b - capsule.a),
        capsule.radius,
        triangle,
        capsule.is_valid(),
    )
}

/// A point or a segment, grown by `radius`.
#[inline(always)]
fn rounded_triangle<L: Lanes>(
    start: Wide3<L>,
    axis: Option<Wide3<L>>,
    radius: L,
    triangle: &WideTriangle<L>,
    valid: L::Mask,
) -> L::Mask {
    let (local, origin) = (triangle.relative_to(start), Wide3::all(L::zero()));
    let end = axis.unwrap_or(origin);
    let reach = radius + (local.max_abs().max(end.max_abs()) + radius).scale(2.0 * ROUNDING);
    let (bounds, margin) = (local.bounds(), Wide3::all(reach));
    let near = bounds.min.le(end.max(origin) + margin) & (end.min(origin) - margin).le(bounds.max);
    stop_if_none!(near);
    let offset = Facet::new(&local).offset(origin, axis);
    near & offset.length_squared().le(reach.squared()) & valid & triangle.is_valid()
}

#[inline(always)]
pub(super) fn aabb_triangle<L: Lanes>(aabb: &WideAabb<L>, triangle: &WideTriangle<L>) -> L::Mask {
    // Only the part of the box within the triangle's bounds matters, and that part is finite.
    let bounds = triangle.bounds();
    let (low, high) = (bounds.min.max(aabb.min), bounds.max.min(aabb.max));
    let near = low.le(high);
    stop_if_none!(near);
    let half = (high - low).scale(0.5);
    let local = triangle.relative_to(low).relative_to(half);
    centered_box_triangle(
        half,
        &local,
        local.max_abs().scale(2.0 * ROUNDING),
        near & triangle.is_valid(),
    )
}

#[inline(always)]
pub(super) fn obb_triangle<L: Lanes>(obb: &WideObb<L>, triangle: &WideTriangle<L>) -> L::Mask {
    let local = WideTriangle {
        a: obb.local(triangle.a),
        b: obb.local(triangle.b),
        c: obb.local(triangle.c),
    };
    let half = obb.half_extents;
    let slack = local.max_abs().scale(ROUNDING) + half.sum().scale(FRAME / 2.0);
    let (bounds, reach) = (local.bounds(), half + Wide3::all(slack));
    let near = bounds.min.le(reach) & (-reach).le(bounds.max);
    stop_if_none!(near);
    centered_box_triangle(half, &local, slack, near & obb.has_size() & local.is_valid())
}

/// Narrows `near`, which has passed the box's own axes, by the other ten.
#[inline(always)]
fn centered_box_triangle<L: Lanes>(
    half: Wide3<L>,
    triangle: &WideTriangle<L>,
    slack: L,
    mut near: L::Mask,
) -> L::Mask {
    for index in BOX_AXES..AXES {
        let Shadow { low, high, .. } = Shadow::new(index, half, triangle);
        near = near & !(low.gt(slack) | high.lt(-slack));
        if near.none() {
            break;
        }
    }
    near
}

/// The separating axes of a box and a triangle: the box's, the triangle's, then those of the edges.
pub(super) const AXES: usize = 13;
const BOX_AXES: usize = 3;

/// Where along one axis the centre of a box may be for their shadows to overlap.
///
/// All is NaN for an axis that does not exist, as between parallel edges.
pub(super) struct Shadow<L> {
    /// Of unit length.
    pub axis: Wide3<L>,
    pub low: L,
    pub high: L,
    /// Half the length of the box's shadow.
    pub reach: L,
}

impl<L: Lanes> Shadow<L> {
    #[inline(always)]
    pub(super) fn new(index: usize, half: Wide3<L>, triangle: &WideTriangle<L>) -> Self {
        let (&WideTriangle { a, b, c }, zero, one) = (triangle, L::zero(), L::splat(1.0));
        let axis = match index {
            0 => Wide3::new(one, zero, zero),
            1 => Wide3::new(zero, one, zero),
            2 => Wide3::new(zero, zero, one),
            3 => face_normal(triangle),
            _ => {
                let edge = match index {
                    4..7 => b - a,
                    7..10 => c - b,
                    _ => a - c,
                };
                let across = match index % 3 {
                    0 => Wide3::new(zero, -edge.z, edge.y),
                    1 => Wide3::new(edge.z, zero, -edge.x),
                    _ => Wide3::new(-edge.y, edge.x, zero),
                };
                // An edge this near to the axis is far below the tolerance, and its square inexact.
                let squared = across.length_squared();
                across
                    * L::select(
                        squared.gt(L::splat(UNDERFLOW / ROUNDING)),
                        squared.sqrt().inverse(),
                        L::splat(f32::NAN),
                    )
            }
        };
        let (a, b, c, reach) = (axis.dot(a), axis.dot(b), axis.dot(c), axis.abs().dot(half));
        Self { axis, low: a.min(b).min(c) - reach, high: a.max(b).max(c) + reach, reach }
    }
}
