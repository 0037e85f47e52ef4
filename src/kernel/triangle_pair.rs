//! Two triangles.
//!
//! They share a point just if an edge of one touches the other, whether they are coplanar or have no area. So the test
//! is six of a segment against a triangle. Those are dear, and run only in the lanes that no separating axis rules out:
//! the coordinate axes, the two normals, and the nine cross products of an edge of each.
//!
//! The axes alone would not do. Between two thin tips every one of them can show a gap far below the true one.

use super::facet::Facet;
use crate::lanes::{Lanes, Mask, Wide3, inlined};
use crate::math::tolerance::{ROUNDING, UNDERFLOW};
use crate::shape::{Twin, WideTriangle};

/// Both triangles relative to a corner of the first, and a bound on the rounding error of a gap between them.
#[inline(always)]
fn relative<L: Lanes>(a: &WideTriangle<L>, b: &WideTriangle<L>) -> ([WideTriangle<L>; 2], L) {
    let (a, b) = (a.relative_to(a.a), b.relative_to(a.a));
    ([a, b], a.max_abs().max(b.max_abs()).scale(3.0 * ROUNDING))
}

/// The gap between the two triangles' projections on `axis`, times the axis's length. All corners are projected, so any
/// axis is a sound one.
#[inline(always)]
fn gap_along<L: Lanes>([a, b]: &[WideTriangle<L>; 2], axis: Wide3<L>) -> L {
    let (a, b) = (axis.along(&[a.a, a.b, a.c]), axis.along(&[b.a, b.b, b.c]));
    (b.min_element() - a.max_element()).max(a.min_element() - b.max_element())
}

#[inline(always)]
fn edges<L: Lanes>(&WideTriangle { a, b, c }: &WideTriangle<L>) -> [Wide3<L>; 3] {
    [b - a, c - b, a - c]
}

/// The lanes in which the two triangles come within `growth` of each other.
#[inline(always)]
pub(crate) fn triangle_triangle<L: Lanes>(
    a: &WideTriangle<L>,
    b: &WideTriangle<L>,
    growth: L,
) -> L::Mask {
    let (pair, rounding) = relative(a, b);
    let (reach, ours, theirs) = (growth + rounding, pair[0].bounds(), pair[1].bounds());
    let apart = (theirs.min - ours.max).max(ours.min - theirs.max).max_element();
    let mut near = apart.le(reach) & pair[0].is_valid() & pair[1].is_valid();
    stop_if_none!(near);

    let meet_on = inlined!(|axis: Wide3<L>| {
        !gap_along(&pair, axis).gt(reach * axis.abs().sum() + L::splat(UNDERFLOW))
    });
    let (ours, theirs) = (edges(&pair[0]), edges(&pair[1]));
    near = near & meet_on(ours[0].cross(ours[1])) & meet_on(theirs[0].cross(theirs[1]));
    for edge in ours {
        stop_if_none!(near);
        near = near & meet_on(edge.cross(theirs[0])) & meet_on(edge.cross(theirs[1]));
        near = near & meet_on(edge.cross(theirs[2]));
    }
    stop_if_none!(near);
    L::outlined(inlined!(|| an_edge_touches(&pair, reach, near)))
}

/// Those of the `lanes` in which an edge of either triangle is within `reach` of the other.
#[inline(always)]
fn an_edge_touches<L: Lanes>(pair: &[WideTriangle<L>; 2], reach: L, lanes: L::Mask) -> L::Mask {
    let (mut open, limit) = (lanes, reach.squared());
    for side in 0..2 {
        let (facet, other) = (Facet::new(&pair[side]), &pair[1 - side]);
        for (start, edge) in [other.a, other.b, other.c].into_iter().zip(edges(other)) {
            let gap = facet.gap(start, Some(edge), inlined!(|gap| open & gap.squared.le(limit)));
            open = open & !gap.squared.le(limit);
            if open.none() {
                return lanes;
            }
        }
    }
    lanes & !open
}

/// A cheap lower bound on any positive separation of two triangles: their widest gap along either normal or along the
/// line between their centroids. It is not negative, and never NaN.
#[inline(always)]
pub(crate) fn least_triangle_distance<L: Lanes>(a: &WideTriangle<L>, b: &WideTriangle<L>) -> L {
    let (pair @ [a, b], rounding) = relative(a, b);
    let (ours, theirs, mut widest) = (edges(&a), edges(&b), L::zero());
    let between = (b.a + b.b + b.c) - (a.b + a.c);
    for axis in [between, ours[0].cross(ours[1]), theirs[0].cross(theirs[1])] {
        widest = (gap_along(&pair, axis.unit()) - rounding - rounding).max(widest);
    }
    widest
}
