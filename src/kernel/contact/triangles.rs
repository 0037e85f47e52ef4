//! The separation of a triangle from a point, a segment or a box.
//!
//! 1. The separating axes tell whether the two overlap, and how deep: the triangle's normal, the faces of the box,
//!    and the directions across an edge of each.
//! 2. If they overlap, the other shape is moved out along the best axis, until it just touches.
//! 3. The nearest points are then on the triangle's face or on one of its three edges, and all four are tried. If the
//!    shapes are apart, the direction between those points may be a better normal than any axis.

use super::round::{across, box_edge, offer_between};
use super::separation::{WideSeparation, Witness};
use super::widest::{Extent, Widest};
use crate::kernel::facet::Facet;
use crate::kernel::line::Line;
use crate::kernel::triangles::Shadow;
use crate::lanes::{Lanes, Mask, Wide3, inlined, unrolled};
use crate::math::tolerance::GRAIN;
use crate::shape::WideTriangle;

/// The triangle's projection on `axis`: the least and the greatest dot product with a corner.
#[inline(always)]
pub(super) fn shadow<L: Lanes>(
    &WideTriangle { a, b, c }: &WideTriangle<L>,
    axis: Wide3<L>,
) -> Extent<L> {
    let corners = axis.along(&[a, b, c]);
    [corners.min_element(), corners.max_element()]
}

/// The point of a triangle that is nearest to `point`, and the offset from there.
#[inline(always)]
pub(super) fn nearest_on<L: Lanes>(facet: &Facet<L>, point: Wide3<L>) -> Witness<L> {
    let mut witness = on_face(facet, point);
    for index in 0..3 {
        let (_, offset) = facet.edges[index].nearest_to_point(point - facet.corners[index]);
        witness = witness.or_nearer(Witness::new(point - offset, offset));
    }
    witness
}

/// The distance from the origin to a triangle, and its nearest point.
#[inline(always)]
pub(crate) fn nearest_on_triangle<L: Lanes>(triangle: &WideTriangle<L>) -> (L, Wide3<L>) {
    let Witness { on_a, squared, .. } = nearest_on(&Facet::new(triangle), Wide3::all(L::zero()));
    (squared.sqrt(), on_a)
}

/// A point of the triangle, which is the nearest to `point` if that lies over the face.
#[inline(always)]
fn on_face<L: Lanes>(facet: &Facet<L>, point: Wide3<L>) -> Witness<L> {
    let under = facet.under(point);
    Witness::new(under, point - under)
}

/// The separation of a triangle from a point at the origin, or from a segment from the origin along `axis`.
#[inline(always)]
pub(super) fn triangle_round<L: Lanes>(
    triangle: &WideTriangle<L>,
    axis: Option<Wide3<L>>,
) -> WideSeparation<L> {
    let (facet, zero) = (Facet::new(triangle), L::zero());
    let span = axis.unwrap_or(Wide3::all(zero));
    let grain = (triangle.max_abs() + span.max_abs()).scale(GRAIN / 2.0);
    let extent = inlined!(|normal: Wide3<L>| {
        let ([low, high], rise) = (shadow(triangle, normal), normal.dot(span));
        if axis.is_some() { [rise.min(zero) - high, rise.max(zero) - low] } else { [-high, -low] }
    });

    // These axes decide whether a segment pierces the triangle, and how deep.
    let mut widest = Widest::none();
    widest.offer_direction(facet.normal, &extent);
    if axis.is_some() {
        for edge in &facet.edges {
            widest.offer_direction(across(edge, span), &extent);
        }
    }
    let [first, second, third] = facet.edges;
    widest.offer_across([first.direction, second.direction, third.direction, span], grain, &extent);

    let (start, line) = (widest.shift(), Line::new(span));
    let mut witness = on_face(&facet, start);
    if axis.is_some() {
        witness = witness.or_nearer(on_face(&facet, start + span));
    }
    unrolled!(index in [0, 1, 2] {
        let (corner, edge) = (facet.corners[index], &facet.edges[index]);
        let (along, offset) = if axis.is_some() {
            let ([along, _], offset) = edge.nearest_to_edge(start - corner, &line);
            (along, offset)
        } else {
            edge.nearest_to_point(start - corner)
        };
        witness = witness.or_nearer(Witness::new(corner + edge.direction * along, offset));
    });
    let mut nearest = Widest::none();
    nearest.offer_direction(witness.offset, &extent);
    widest.merge(&nearest, grain.scale(0.25));

    // The direction between the nearest points leans too much if the shapes are much nearer than they are long, or if
    // two features nearly tie. Those lanes try the direction from each edge too.
    let distance = witness.squared.sqrt() + widest.gap.min(zero);
    let doubtful = widest.falls_short_of(distance, grain);
    if !doubtful.none() {
        widest = L::outlined(inlined!(|| {
            let mut careful = widest;
            for (corner, edge) in facet.corners.iter().zip(&facet.edges) {
                offer_between(edge, (start - *corner, &line), &mut careful, &extent);
            }
            widest.take(doubtful, &careful);
            widest
        }));
    }
    witness.separation(widest.gap, widest.normal(), start, grain)
}

/// The separation of a box about the origin and a triangle.
#[inline(always)]
pub(super) fn box_triangle<L: Lanes>(
    half: Wide3<L>,
    triangle: &WideTriangle<L>,
) -> WideSeparation<L> {
    let (grain, zero) = ((half.max_element() + triangle.max_abs()).scale(GRAIN / 2.0), L::zero());
    let extent = inlined!(|normal: Wide3<L>| {
        let ([low, high], reach) = (shadow(triangle, normal), normal.abs().dot(half));
        [low - reach, high + reach]
    });

    // The triangle's own normal wins near ties, so that a box on a floor of triangles has one normal.
    let (mut widest, mut edges) = (Widest::none(), Widest::none());
    widest.offer_shadow(&Shadow::new(3, half, triangle, half));
    unrolled!(index in [0, 1, 2, 4, 5, 6, 7, 8, 9, 10, 11, 12] {
        edges.offer_shadow(&Shadow::new(index, half, triangle, half));
    });
    widest.merge(&edges, grain);

    let (shift, apart) = (widest.shift(), widest.gap.gt(zero));
    let facet = Facet::new(&triangle.relative_to(-shift));
    let toward = facet.normal * facet.normal.dot(facet.corners[0]);
    let corner = half.signed_as(toward);
    let mut witness = Witness::new(corner, facet.under(corner) - corner);
    let mut nearest = Widest::none();
    for index in 0..3 {
        let edge = (facet.corners[index], facet.edges[index].direction);
        witness = witness.or_nearer(box_edge(half, edge, (&mut nearest, apart), &extent));
    }
    widest.merge(&nearest, grain);
    witness.separation(widest.gap, widest.normal(), shift, grain)
}
