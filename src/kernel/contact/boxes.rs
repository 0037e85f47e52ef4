//! The separation of two boxes.
//!
//! The fifteen separating axes give the normal of boxes that overlap, and of those whose nearest features
//! are a face, or two edges. Otherwise a corner is nearest, and the sixteen corners are tried. One clip of
//! the two facing sides then finds the points. GJK in `f32` is slower, and fails on thin or parallel boxes.
//!
//! The gap along the normal and the distance between the points bound the answer from both sides. In the
//! rare case that they disagree, every edge of each box is tried against the other box.

use super::clip::{Clipped, PARALLELOGRAM, Polygon};
use super::round::box_edge;
use super::separation::{WideSeparation, Witness, limit};
use super::widest::{Extent, Widest, about};
use crate::kernel::triangles::{Shadow, across_axis};
use crate::lanes::{Lanes, Mask, Wide3, inlined, unrolled};
use crate::math::tolerance::{AGREEMENT, GRAIN};
use crate::shape::{WideAabb, WideObb};

/// Projects a box about the origin and `other` on the separating axis `index`. The fifteen axes are the first box's
/// three, then the other's three, then the nine cross products of edges.
#[inline(always)]
pub(super) fn shadow<L: Lanes>(
    index: usize,
    half: Wide3<L>,
    other: &WideObb<L>,
    motion: Wide3<L>,
) -> Shadow<L> {
    let (&WideObb { center, half_extents: size, axes }, zero) = (other, L::zero());
    let (axis, between, reach, speed) = if index < 3 {
        let axis = Wide3::starting_at(index, [L::splat(1.0), zero, zero]);
        (axis, center.on(index), (half + other.reach()).on(index), motion.on(index))
    } else if index < 6 {
        let axis = axes[index - 3];
        (axis, axis.dot(center), axis.abs().dot(half) + size.on(index), axis.dot(motion))
    } else {
        // The other box is projected directly. The usual shortcut fails for nearly parallel edges.
        let (edge, next, last) = (index / 3 - 2, index + 1, index + 2);
        let [u, v] = across_axis(index, axes[edge]);
        let project = inlined!(|vector: Wide3<L>| u * vector.on(next) + v * vector.on(last));
        let mine = u.abs() * half.on(next) + v.abs() * half.on(last);
        let theirs = project(axes[(edge + 1) % 3]).abs() * size.on(edge + 1)
            + project(axes[(edge + 2) % 3]).abs() * size.on(edge + 2);
        (Wide3::starting_at(index, [zero, u, v]), project(center), mine + theirs, project(motion))
    };
    let [low, high] = about(between, reach);
    Shadow { axis, low, high, reach, speed }
}

#[inline(always)]
fn extent<L: Lanes>(half: Wide3<L>, other: &WideObb<L>, normal: Wide3<L>) -> Extent<L> {
    let reach = normal.abs().dot(half) + normal.along(&other.axes).abs().dot(other.half_extents);
    about(normal.dot(other.center), reach)
}

#[inline(always)]
pub(super) fn grain<L: Lanes>(half: Wide3<L>, other: &WideObb<L>) -> L {
    (half.sum() + other.half_extents.sum() + other.center.max_abs()).scale(GRAIN / 2.0)
}

/// The box about the origin with the half extents `half`, converted into the frame of `other`.
#[inline(always)]
fn seen_by<L: Lanes>(other: &WideObb<L>, half: Wide3<L>) -> WideObb<L> {
    let [u, v, w] = other.axes;
    let axes = [Wide3::new(u.x, v.x, w.x), Wide3::new(u.y, v.y, w.y), Wide3::new(u.z, v.z, w.z)];
    WideObb { center: -other.center.along(&other.axes), half_extents: half, axes }
}

/// Converts a witness pair that was found in the frame of `other`, with the boxes' roles exchanged, back to the first
/// box's frame and order.
#[inline(always)]
fn brought_back<L: Lanes>(pair: Witness<L>, other: &WideObb<L>) -> Witness<L> {
    let on_a = other.center + (pair.on_a + pair.offset).combine(&other.axes);
    Witness { on_a, offset: -pair.offset.combine(&other.axes), ..pair }
}

/// The corner of `other` that is nearest to a box about the origin.
#[inline(always)]
fn nearest_corner<L: Lanes>(half: Wide3<L>, other: &WideObb<L>) -> Witness<L> {
    let (mut nearest, mut least) = (other.center, L::splat(f32::INFINITY));
    unrolled!(index in [0, 4, 2, 6, 1, 5, 3, 7] {
        let corner = other.corner(index);
        let squared = (corner.abs() - half).max(Wide3::all(L::zero())).length_squared();
        nearest = Wide3::select(squared.lt(least), corner, nearest);
        least = squared.min(least);
    });
    let on_a = WideAabb { min: -half, max: half }.clamp(nearest);
    Witness { on_a, offset: nearest - on_a, squared: least }
}

/// The separation of two boxes, and the clip of their facing sides.
pub(super) type BoxOnBox<L> = (WideSeparation<L>, Clipped<L, PARALLELOGRAM>);

/// The separation of a box about the origin and `other`, and the clip of their facing sides. It may give `None` if no
/// lane is within its `margin`.
#[inline(always)]
pub(super) fn box_box<L: Lanes>(
    half: Wide3<L>,
    other: &WideObb<L>,
    margin: L,
) -> Option<BoxOnBox<L>> {
    let (mut widest, mut edges, grain) = (Widest::none(), Widest::none(), grain(half, other));
    // The widest gap only grows with more axes, and ends as the distance, so a lane that is beyond the margin stays so.
    let is_beyond = inlined!(|widest: &Widest<L>| widest.gap.le(limit(margin, grain)).none());
    unrolled!(index in [0, 1, 2, 3, 4, 5] { widest.offer_shadow(&shadow(index, half, other, half)); });
    if is_beyond(&widest) {
        return None;
    }
    unrolled!(index in [6, 7, 8, 9, 10, 11, 12, 13, 14] {
        edges.offer_shadow(&shadow(index, half, other, half));
    });
    // Faces win near ties, so that a stack rests on their normals.
    widest.merge(&edges, grain);
    if is_beyond(&widest) {
        return None;
    }

    let (apart, mut corner) = (widest.gap.gt(L::zero()), Witness::none());
    if !apart.none() {
        let theirs = nearest_corner(half, other);
        let mine = brought_back(nearest_corner(other.half_extents, &seen_by(other, half)), other);
        let extent = inlined!(|normal| extent(half, other, normal));
        let mut nearest = Widest::none();
        nearest.offer_in(apart, theirs.offset, &extent);
        nearest.offer_in(apart, mine.offset, &extent);
        widest.merge(&nearest, grain);
        corner = corner.or_else(apart, theirs.or_nearer(mine));
    }

    let (distance, normal, on_a) = (widest.gap, widest.normal(), corner.on_a);
    let mut separation =
        WideSeparation { distance, normal, on_a, on_b: on_a + corner.offset, grain };
    let clipped = Clipped::new(half, &Polygon::facing(other, normal), normal, grain);
    let is_at_corner = corner.squared.le((distance + grain.scale(AGREEMENT)).squared());
    let doubtful =
        !(clipped.witness(&mut separation) | is_at_corner) & grain.lt(L::splat(f32::INFINITY));
    if !doubtful.none() {
        // Returning from within the outlined call lets the common path keep its results in registers.
        return L::outlined(inlined!(move || {
            by_edges(half, other, (widest, doubtful), &mut separation);
            let normal = separation.normal;
            Some((separation, Clipped::new(half, &Polygon::facing(other, normal), normal, grain)))
        }));
    }
    Some((separation, clipped))
}

/// The touching points of a box about the origin and `other` for a known `normal`, and the lanes in which the boxes
/// do touch along it.
#[inline(always)]
pub(super) fn touch_along<L: Lanes>(
    half: Wide3<L>,
    other: &WideObb<L>,
    normal: Wide3<L>,
) -> (WideSeparation<L>, L::Mask) {
    let ([distance, _], grain) = (extent(half, other, normal), grain(half, other));
    let mut touch = WideSeparation { distance, normal, on_a: half, on_b: half, grain };
    let clipped =
        Clipped::<L, PARALLELOGRAM>::new(half, &Polygon::facing(other, normal), normal, grain);
    let is_found = clipped.witness(&mut touch) & distance.abs().le(grain.scale(2.0 * AGREEMENT));
    (touch, is_found)
}

/// The careful path for two boxes: recomputes `separation` in the `lanes` by trying every edge of each box
/// against the other box.
#[inline(always)]
fn by_edges<L: Lanes>(
    half: Wide3<L>,
    other: &WideObb<L>,
    (mut widest, lanes): (Widest<L>, L::Mask),
    separation: &mut WideSeparation<L>,
) {
    let (shift, apart) = (widest.shift(), lanes & widest.gap.gt(L::zero()));
    let moved = WideObb { center: other.center + shift, ..*other };
    let mut witness = Witness::none();
    for is_reversed in [false, true] {
        let (size, edges) =
            if is_reversed { (other.half_extents, seen_by(&moved, half)) } else { (half, moved) };
        let (mut nearest, mut pair) = (Widest::none(), Witness::none());
        for edge in 0..12 {
            // An edge runs along one axis from a corner that is at the near end of that axis.
            let axis = edge / 4;
            let start =
                edges.corner((edge & 1) << ((axis + 1) % 3) | (edge >> 1 & 1) << ((axis + 2) % 3));
            let direction = edges.axes[axis % 3] * edges.half_extents.on(axis).scale(2.0);
            pair = pair.or_nearer(box_edge(
                size,
                (start, direction),
                (&mut nearest, apart),
                &inlined!(|normal| extent(size, &edges, normal)),
            ));
        }
        let mut direction = nearest.normal();
        if is_reversed {
            (pair, direction) = (brought_back(pair, &moved), direction.combine(&moved.axes));
        }
        widest.offer_in(apart, direction, &inlined!(|normal| extent(half, other, normal)));
        witness = witness.or_nearer(pair);
    }
    let mended = witness.separation(widest.gap, widest.normal(), shift, separation.grain);
    *separation = separation.or_else(lanes, &mended);
}
