//! The separation of a point or a segment from a point, a segment or a box.
//!
//! These are the cores of spheres and capsules. The nearest points have a closed form, which gives the distance. The
//! direction between them is only a candidate for the normal, since it is noise when they almost coincide. A segment
//! that may be inside a box is first tested on six separating axes, and moved out along the best.

use super::separation::{WideSeparation, Witness};
use super::widest::{Extent, Widest, about};
use crate::kernel::line::Line;
use crate::kernel::triangles::across_axis;
use crate::lanes::{Lanes, Mask, Wide3, inlined, unrolled};
use crate::math::Vec3;
use crate::math::tolerance::{GRAIN, SQUARES};
use crate::shape::WideAabb;

/// The length of `offset` and its direction, which is `fallback` where it is too short to have one.
#[inline(always)]
fn split<L: Lanes>(offset: Wide3<L>, fallback: Wide3<L>) -> (L, Wide3<L>) {
    let (squared, length) = (offset.length_squared(), offset.length());
    let has_direction = squared.ge(L::splat(SQUARES.start)) & squared.lt(L::splat(f32::INFINITY));
    (length, Wide3::select(has_direction, offset * length.inverse(), fallback))
}

/// The separation of two points. If they coincide, the normal is y.
#[inline(always)]
pub(super) fn point_point<L: Lanes>(on_a: Wide3<L>, on_b: Wide3<L>) -> WideSeparation<L> {
    let (distance, normal) = split(on_b - on_a, Wide3::splat(Vec3::Y));
    WideSeparation { distance, normal, on_a, on_b, grain: distance.scale(GRAIN) }
}

/// The separation of two AABBs. The sign of the distance is exact, and bounds may be infinite. A point can be passed as
/// a box without size.
#[inline(always)]
pub(super) fn aabb_aabb<L: Lanes>(a: &WideAabb<L>, b: &WideAabb<L>) -> WideSeparation<L> {
    let (ahead, behind, zero) = (b.min - a.max, a.min - b.max, L::zero());
    let (gaps, origin) = (ahead.max(behind), Wide3::all(zero));
    let widest = gaps.max_element();
    let is_x = gaps.x.ge(widest);
    let is_y = !is_x & gaps.y.ge(widest);
    let mut face = [zero; 3];
    let (mut on_a, mut on_b) = (face, face);
    unrolled!(axis in [0, 1, 2] {
        let (is_widest, is_back) = ([is_x, is_y, !(is_x | is_y)][axis], ahead.on(axis).lt(behind.on(axis)));
        face[axis] = L::select(is_widest, L::select(is_back, L::splat(-1.0), L::splat(1.0)), zero);
        // Where the overlap on this axis is infinite, it has no middle, so use zero.
        let middle = (a.min.max(b.min) + a.max.min(b.max)).on(axis).scale(0.5);
        let middle = L::select(middle.abs().lt(L::splat(f32::INFINITY)), middle, zero);
        let toward = L::select(is_widest, face[axis].scale(f32::INFINITY), zero);
        (on_a[axis], on_b[axis]) = (middle + toward, middle - toward);
    });
    let (on_a, on_b) = (a.clamp(Wide3::starting_at(0, on_a)), b.clamp(Wide3::starting_at(0, on_b)));
    let (length, normal) =
        split(ahead.max(origin) - behind.max(origin), Wide3::starting_at(0, face));
    let distance = L::select(widest.gt(zero), length.max(widest), widest);
    WideSeparation { distance, normal, on_a, on_b, grain: distance.abs().scale(GRAIN) }
}

/// The separation of a segment, from the origin along `axis`, and a point.
#[inline(always)]
pub(super) fn segment_point<L: Lanes>(axis: Wide3<L>, point: Wide3<L>) -> WideSeparation<L> {
    let (line, grain) = (Line::new(axis), (axis.max_abs() + point.max_abs()).scale(GRAIN));
    let (fraction, offset) = line.nearest_to_point(point);
    let extent = inlined!(|normal: Wide3<L>| about(
        normal.dot(point - axis.scale(0.5)),
        normal.dot(axis).abs().scale(0.5)
    ));
    let mut widest = Widest::none();
    widest.offer_direction(line.straighten(offset, fraction), &extent);
    widest.offer_across([axis], grain, &extent);
    let (distance, normal) = (offset.length(), widest.normal());
    WideSeparation { distance, normal, on_a: axis * fraction, on_b: point, grain }
}

/// A direction at right angles to two edges; zero if they are parallel.
///
/// The plain cross product of nearly parallel edges would lean toward them, so this first removes the part of `second`
/// that is along `first`.
#[inline(always)]
pub(super) fn across<L: Lanes>(first: &Line<L>, second: Wide3<L>) -> Wide3<L> {
    (first.direction * first.inverse_squared).cross(first.reject(second))
}

/// Offers as normals the direction between the nearest points of an edge from the origin and one from `start`. It does
/// so twice: with any lean along the first edge removed, and with any along the second removed.
#[inline(always)]
pub(super) fn offer_between<L: Lanes>(
    first: &Line<L>,
    (start, second): (Wide3<L>, &Line<L>),
    widest: &mut Widest<L>,
    extent: &impl Fn(Wide3<L>) -> Extent<L>,
) {
    let ([mine, theirs], offset) = first.nearest_to_edge(start, second);
    widest.offer_direction(first.straighten(offset, mine), extent);
    widest.offer_direction(second.straighten(-offset, theirs), extent);
}

/// The separation of the segment `first`, from the origin, and the segment `second`, from `start`.
///
/// It first takes the three steps of Ericson, "Real-Time Collision Detection", 5.1.9, on dot products alone. Their
/// divisions do not wait for each other, which halves the time of one pair. They go astray if the segments are nearly
/// parallel, or much nearer than they are long, and the gap along the normal then shows it.
#[inline(always)]
pub(super) fn segment_segment<L: Lanes>(
    first: Wide3<L>,
    start: Wide3<L>,
    second: Wide3<L>,
) -> WideSeparation<L> {
    let grain = (first.abs() + second.abs() + start.abs()).max_element().scale(GRAIN);
    let (own, other, shared) = (first.length_squared(), second.length_squared(), first.dot(second));
    let (ahead, behind) = (first.dot(start), second.dot(start));
    let mine = ((ahead * other - behind * shared) / (own * other - shared * shared)).saturate();
    let theirs = ((shared * mine - behind) * other.inverse()).saturate();
    let on_a = first * ((ahead + shared * theirs) * own.inverse()).saturate();
    let on_b = start + second * theirs;
    let (offset, zero) = (on_b - on_a, L::zero());
    let (squared, distance) = (offset.length_squared(), offset.length());
    // This division need not wait for the root.
    let normal = offset * squared.inverse() * distance;
    let quick = WideSeparation { distance, normal, on_a, on_b, grain };

    // The gap is along `offset`, and so is longer by the factor `distance`.
    let gap = offset.dot(start) + offset.dot(second).min(zero) - offset.dot(first).max(zero);
    let is_sure = gap.ge(squared - (grain + grain) * distance)
        & squared.ge(L::splat(SQUARES.start))
        & squared.lt(L::splat(SQUARES.end));
    let doubtful = !is_sure & distance.is_number();
    if doubtful.none() {
        return quick;
    }
    L::outlined(inlined!(
        move || quick.or_else(doubtful, &carefully_between(first, start, second, grain))
    ))
}

#[inline(always)]
fn carefully_between<L: Lanes>(
    first: Wide3<L>,
    start: Wide3<L>,
    second: Wide3<L>,
    grain: L,
) -> WideSeparation<L> {
    let (line, between) = (Line::new(first), start + (second - first).scale(0.5));
    let extent = inlined!(|normal: Wide3<L>| {
        about(normal.dot(between), (normal.dot(first).abs() + normal.dot(second).abs()).scale(0.5))
    });
    let other = Line::new(second);
    let ([along, _], offset) = line.nearest_to_edge(start, &other);
    let (mut widest, distance, on_a) = (Widest::none(), offset.length(), first * along);
    widest.offer_direction(offset, &extent);
    // That direction leans too much if the segments are much nearer than they are long.
    let doubtful = widest.falls_short_of(distance, grain);
    if !doubtful.none() {
        let mut careful = widest;
        offer_between(&line, (start, &other), &mut careful, &extent);
        careful.offer_direction(across(&line, second), &extent);
        careful.offer_across([first, second], grain, &extent);
        widest.take(doubtful, &careful);
    }

    WideSeparation { distance, normal: widest.normal(), on_a, on_b: on_a + offset, grain }
}

/// The nearest points of a box about the origin and an edge from `start`. In the `lanes`, it also offers the direction
/// between them to `widest` as a normal.
#[inline(always)]
pub(super) fn box_edge<L: Lanes>(
    half: Wide3<L>,
    (start, edge): (Wide3<L>, Wide3<L>),
    (widest, lanes): (&mut Widest<L>, L::Mask),
    extent: &impl Fn(Wide3<L>) -> Extent<L>,
) -> Witness<L> {
    let (line, bounds) = (Line::new(edge), WideAabb { min: -half, max: half });
    let fraction = line.nearest_to_box(&bounds.relative_to(start));
    let point = start + edge * fraction;
    let on_box = bounds.clamp(point);
    // Offer the direction twice: the first form is exact on the box's side, and the second on the edge's.
    widest.offer_in(lanes, point - on_box, extent);
    widest.offer_in(lanes, line.straighten(on_box - point, fraction), extent);
    Witness::new(on_box, point - on_box)
}

/// The separation of a box about the origin and a segment from `start` along `axis`.
#[inline(always)]
pub(super) fn box_segment<L: Lanes>(
    half: Wide3<L>,
    start: Wide3<L>,
    axis: Wide3<L>,
) -> WideSeparation<L> {
    let (center, reach, zero) = (start + axis.scale(0.5), axis.scale(0.5), L::zero());
    let grain = (half + center.abs() + reach.abs()).max_element().scale(GRAIN);
    let extent = inlined!(|normal: Wide3<L>| about(
        normal.dot(center),
        normal.abs().dot(half) + normal.dot(reach).abs()
    ));

    // Six axes decide whether they overlap, and how deep.
    let mut widest = Widest::none();
    unrolled!(face in [0, 1, 2] {
        let normal = Wide3::starting_at(face, [L::splat(1.0), zero, zero]);
        widest.offer(normal, about(center.on(face), half.on(face) + reach.on(face).abs()));
    });
    unrolled!(edge in [0, 1, 2] {
        let (next, last) = (edge + 1, edge + 2);
        let [u, v] = across_axis(edge, axis);
        let between = u * center.on(next) + v * center.on(last);
        let normal = Wide3::starting_at(edge, [zero, u, v]);
        widest.offer(normal, about(between, u.abs() * half.on(next) + v.abs() * half.on(last)));
    });

    let (shift, apart) = (widest.shift(), widest.gap.gt(zero));
    let witness = box_edge(half, (start + shift, axis), (&mut widest, apart), &extent);
    witness.separation(widest.gap, widest.normal(), shift, grain)
}
