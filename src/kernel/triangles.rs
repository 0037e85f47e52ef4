//! A triangle against each volume.
//!
//! A sphere or a capsule is a point or a segment with a radius. After a screen of their AABBs, the distance from that
//! point or segment to the triangle is compared with the radius.
//!
//! Boxes use the separating axis test of Akenine-Möller, "Fast 3D Triangle-Box Overlap Testing" (2001). Its thirteen
//! axes are the box's three, the triangle's normal, and the nine cross products of an edge of each. All three corners
//! are projected on each, so an axis that rounding has bent is still a sound one.

use super::facet::{Facet, face_normal};
use crate::lanes::{Lanes, Wide3, inlined, unrolled};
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

/// The `valid` lanes in which `triangle` is within `radius` of the point `start`, or of the segment from
/// there along `axis`.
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
    let gap = Facet::new(&local).gap(
        origin,
        axis,
        inlined!(|gap| near & gap.squared.le(reach.squared())),
    );
    near & gap.squared.le(reach.squared()) & valid & triangle.is_valid()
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
    let (local, half) = (triangle.in_frame_of(obb), obb.half_extents);
    let slack = local.max_abs().scale(ROUNDING) + half.sum().scale(FRAME / 2.0);
    let (bounds, reach) = (local.bounds(), half + Wide3::all(slack));
    let near = bounds.min.le(reach) & (-reach).le(bounds.max);
    stop_if_none!(near);
    centered_box_triangle(half, &local, slack, near & obb.has_size() & local.is_valid())
}

/// Narrows `near` to the lanes in which a box about the origin meets `triangle`. The caller has tested the box's own
/// three axes, and this tests the other ten.
#[inline(always)]
fn centered_box_triangle<L: Lanes>(
    half: Wide3<L>,
    triangle: &WideTriangle<L>,
    slack: L,
    mut near: L::Mask,
) -> L::Mask {
    let meets_on = inlined!(|index: usize| {
        let Shadow { low, high, .. } = Shadow::new(index, half, triangle, Wide3::all(L::zero()));
        !(low.gt(slack) | high.lt(-slack))
    });
    for index in BOX_AXES..AXES {
        near = near & meets_on(index);
        stop_if_none!(near);
        // With several lanes, one nearly always passes all the remaining axes, so test those without early exits. They
        // are unrolled, since a loop would keep its axes in memory.
        if L::WIDTH > 1 {
            unrolled!(index in [4, 5, 6, 7, 8, 9, 10, 11, 12] {
                near = near & meets_on(index);
            });
            break;
        }
    }
    near
}

/// The unit vector perpendicular to both the coordinate `axis` and `edge`, as its coordinates on the next two axes; NaN
/// if the two are parallel.
#[inline(always)]
pub(super) fn across_axis<L: Lanes>(axis: usize, edge: Wide3<L>) -> [L; 2] {
    let (next, last) = (edge.on(axis + 1), edge.on(axis + 2));
    // An edge counts as parallel if it strays so little that the square is inexact. That is far below the tolerance.
    let squared = next.squared() + last.squared();
    let exists = squared.gt(L::splat(UNDERFLOW / ROUNDING));
    let inverse = L::select(exists, squared, L::splat(f32::NAN)).sqrt().inverse();
    [-last * inverse, next * inverse]
}

/// The number of separating axes of a box and a triangle. In order, they are the box's three, the triangle's normal,
/// and nine cross products of edges.
pub(super) const AXES: usize = 13;
const BOX_AXES: usize = 3;

/// The range of positions, along one axis, that a box's centre can have while its projection overlaps
/// the other shape's.
///
/// The limits are NaN for an axis that does not exist, as between parallel edges.
pub(super) struct Shadow<L> {
    /// The axis of the projection, of unit length.
    pub axis: Wide3<L>,
    pub low: L,
    pub high: L,
    /// Half the length of the box's projection.
    pub reach: L,
    /// The component of the motion along the axis.
    pub speed: L,
}

impl<L: Lanes> Shadow<L> {
    #[inline(always)]
    pub(super) fn new(
        index: usize,
        half: Wide3<L>,
        triangle: &WideTriangle<L>,
        motion: Wide3<L>,
    ) -> Self {
        let (&WideTriangle { a, b, c }, zero) = (triangle, L::zero());
        // Each kind of axis leaves out the products with its zeros.
        if index < BOX_AXES {
            let axis = Wide3::starting_at(index, [L::splat(1.0), zero, zero]);
            return Self::along(
                axis,
                half.on(index),
                triangle,
                motion,
                inlined!(|vector| vector.on(index)),
            );
        }
        let edge = match index {
            BOX_AXES => {
                let normal = face_normal(triangle);
                return Self::along(
                    normal,
                    normal.abs().dot(half),
                    triangle,
                    motion,
                    inlined!(|vector| normal.dot(vector)),
                );
            }
            4..7 => b - a,
            7..10 => c - b,
            _ => a - c,
        };
        let (next, last) = (index + 1, index + 2);
        let [u, v] = across_axis(index, edge);
        Self::along(
            Wide3::starting_at(index, [zero, u, v]),
            u.abs() * half.on(next) + v.abs() * half.on(last),
            triangle,
            motion,
            inlined!(|vector| u * vector.on(next) + v * vector.on(last)),
        )
    }

    #[inline(always)]
    fn along(
        axis: Wide3<L>,
        reach: L,
        triangle: &WideTriangle<L>,
        motion: Wide3<L>,
        project: impl Fn(Wide3<L>) -> L,
    ) -> Self {
        let corners = Wide3::new(project(triangle.a), project(triangle.b), project(triangle.c));
        let (low, high) = (corners.min_element() - reach, corners.max_element() + reach);
        Self { axis, low, high, reach, speed: project(motion) }
    }
}
