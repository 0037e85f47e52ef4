//! Box against box, by the separating axis test.
//!
//! Two boxes are apart exactly if their projections on some axis are. For oriented boxes it is enough to try fifteen:
//! the three face normals of each, and the nine cross products of an edge of each.
//!
//! Those are the axes of Gottschalk, Lin and Manocha, "OBBTree" (1996), but without the usual epsilon on the
//! rotation, which both misses overlaps and joins long, nearly parallel beams. Here the first box grows in proportion
//! to both sizes, and the second is projected directly on each edge axis. Every error then shrinks with the length of
//! the axis, so a short axis is as trustworthy as a long one.

use super::spheres::gap_to_aabb;
use crate::lanes::{Lanes, Wide3};
use crate::math::tolerance::{FRAME, GENEROUS, UNDERFLOW};
use crate::shape::{Twin, WideAabb, WideObb};

/// A screen for `aabb_aabb` that only compares bounds, and so may pass an inverted box. It avoids minima, which take
/// two instructions on NEON.
#[inline(always)]
pub(super) fn aabb_near_aabb<L: Lanes>(a: &WideAabb<L>, b: &WideAabb<L>) -> L::Mask {
    a.meets(b)
}

/// Exact: the boxes meet where their common part is not empty.
#[inline(always)]
pub(super) fn aabb_aabb<L: Lanes>(a: &WideAabb<L>, b: &WideAabb<L>) -> L::Mask {
    // A NaN in `b` survives `min` and `max`, so only `a` needs a check. `a` is the query, so that check is hoisted out
    // of a batch's loop.
    a.min.max(b.min).le(a.max.min(b.max)) & a.is_valid()
}

#[inline(always)]
pub(super) fn aabb_near_obb<L: Lanes>(aabb: &WideAabb<L>, obb: &WideObb<L>) -> L::Mask {
    let radius_squared = obb.half_extents.length_squared();
    gap_to_aabb(obb.center, aabb).length_squared().le(radius_squared.scale(GENEROUS))
}

#[inline(always)]
pub(super) fn aabb_obb<L: Lanes>(aabb: &WideAabb<L>, obb: &WideObb<L>) -> L::Mask {
    let near = aabb_near_obb(aabb, obb);
    stop_if_none!(near);

    // Only the part of the AABB within the OBB's reach matters, and that part is finite.
    let reach = obb.reach().scale(1.0 + FRAME);
    let (low, high) = ((aabb.min - obb.center).max(-reach), (aabb.max - obb.center).min(reach));
    let near = near & low.le(high) & aabb.is_valid() & obb.is_valid();
    stop_if_none!(near);

    let other = WideObb { center: (low + high).scale(-0.5), ..*obb };
    centered_box_obb((high - low).scale(0.5), &other, near)
}

/// A screen for `obb_obb` that compares bounding spheres. It uses (a + b)² ≤ 2 (a² + b²), which needs no root, and is
/// tight for boxes of similar size.
#[inline(always)]
pub(super) fn obb_near_obb<L: Lanes>(a: &WideObb<L>, b: &WideObb<L>) -> L::Mask {
    let radii = a.half_extents.length_squared() + b.half_extents.length_squared();
    (b.center - a.center).length_squared().le(radii.scale(2.0 * GENEROUS))
}

#[inline(always)]
pub(super) fn obb_obb<L: Lanes>(a: &WideObb<L>, b: &WideObb<L>) -> L::Mask {
    let near = obb_near_obb(a, b);
    stop_if_none!(near);
    centered_box_obb(a.half_extents, &b.in_frame_of(a), near & a.has_size() & b.has_size())
}

/// Narrows `near` to where an axis-aligned box about the origin meets `other`.
#[inline(always)]
fn centered_box_obb<L: Lanes>(half: Wide3<L>, other: &WideObb<L>, near: L::Mask) -> L::Mask {
    let half = half + Wide3::all((half.sum() + other.half_extents.sum()).scale(FRAME));
    let near = near & other.center.abs().le(half + other.reach());
    if L::WIDTH == 1 {
        stop_if_none!(near);
    }
    let [x, y, z] = other.axes;
    let shadow = half.along(&[x.abs(), y.abs(), z.abs()]);
    let near = near & other.center.along(&other.axes).abs().le(shadow + other.half_extents);
    stop_if_none!(near);

    let (half_1, other_1) = (half.rotated(), rotated(other));
    let (half_2, other_2) = (half_1.rotated(), rotated(&other_1));
    let gap = edge_gap(half, other).max(edge_gap(half_1, &other_1)).max(edge_gap(half_2, &other_2));
    near & gap.le(L::splat(UNDERFLOW))
}

/// The widest gap along the cross products of x with the three axes of `other`.
#[inline(always)]
fn edge_gap<L: Lanes>(half: Wide3<L>, other: &WideObb<L>) -> L {
    let (center, extent, [u, v, w]) = (other.center, other.half_extents, other.axes);
    let (uv, vw, wu) = (minor(u, v), minor(v, w), minor(w, u));
    let gap_u = minor(center, u) - shadow(half, u) - (extent.y * uv + extent.z * wu);
    let gap_v = minor(center, v) - shadow(half, v) - (extent.z * vw + extent.x * uv);
    let gap_w = minor(center, w) - shadow(half, w) - (extent.x * wu + extent.y * vw);
    gap_u.max(gap_v).max(gap_w)
}

/// The length of `a` projected on x × `b`.
#[inline(always)]
fn minor<L: Lanes>(a: Wide3<L>, b: Wide3<L>) -> L {
    (a.y * b.z - a.z * b.y).abs()
}

/// Half the length of a centred box projected on x × `edge`.
#[inline(always)]
fn shadow<L: Lanes>(half: Wide3<L>, edge: Wide3<L>) -> L {
    half.y * edge.z.abs() + half.z * edge.y.abs()
}

#[inline(always)]
fn rotated<L: Lanes>(obb: &WideObb<L>) -> WideObb<L> {
    let [u, v, w] = obb.axes;
    WideObb { center: obb.center.rotated(), axes: [u.rotated(), v.rotated(), w.rotated()], ..*obb }
}
