//! The closest approach of a point or a segment to a triangle.
//!
//! The face and each edge propose a direction, and the one with the widest gap along it wins. Taking
//! the nearest feature instead would fail at ties: within 2^-12 of the distance from where two
//! features meet, their squared distances round to the same value, and the wrong one's normal can
//! lean that far into the triangle. A gap along a direction is that of a separating plane, so it never
//! exceeds the true distance, and it shrinks at once if the direction leans.
//!
//! A segment is nearest at one of its ends, or else as near as its whole line. Seen along itself the
//! line is a point, so all three are the problem of a point, and parallel edges need no special case.
//!
//! The triangle's normal comes from Gram-Schmidt and not from a cross product of its edges. That is
//! backward stable: the answer is exact for corners that moved by a rounding error, however thin the
//! triangle. One without area has no face, and its edges answer for it.

use super::line::Line;
use crate::lanes::{Lanes, Mask, Wide3};
use crate::math::Vec3;
use crate::math::tolerance::ROUNDOFF;
use crate::shape::WideTriangle;

/// The component of `side` perpendicular to `base`; zero where it is so short that it is only rounding error.
#[inline(always)]
fn rise<L: Lanes>(base: &Line<L>, side: Wide3<L>) -> Wide3<L> {
    // The second pass removes what rounding left along the base.
    let rise = base.reject(base.reject(side));
    let real = rise.max_abs().gt(side.max_abs().scale(2.0 * ROUNDOFF));
    Wide3::select(real, rise, Wide3::all(L::zero()))
}

/// The unit normal of the front; NaN where there is no face.
#[inline(always)]
pub(crate) fn face_normal<L: Lanes>(triangle: &WideTriangle<L>) -> Wide3<L> {
    let base = Line::new(triangle.b - triangle.a);
    base.direction.cross(rise(&base, triangle.c - triangle.a)).unit()
}

/// A normal of the front, of any length. It is noise for a triangle as thin as its rounding.
#[inline(always)]
pub(crate) fn rough_normal<L: Lanes>(triangle: &WideTriangle<L>) -> Wide3<L> {
    let (base, side) = (triangle.b - triangle.a, triangle.c - triangle.a);
    base.cross(side - base * (side.dot(base) / base.length_squared()))
}

/// A vector from a triangle toward another shape, as long as the gap between them along it.
#[derive(Clone, Copy)]
pub(super) struct Gap<L> {
    pub offset: Wide3<L>,
    pub squared: L,
}

impl<L: Lanes> Gap<L> {
    /// The gap along `offset`, whose squared length is `squared`. `limit` is the dot product of `offset` with the
    /// vector between another pair of the shapes' points. If that is below `squared`, those points are nearer along
    /// `offset`, and the gap shrinks to match.
    #[inline(always)]
    fn along(offset: Wide3<L>, squared: L, limit: L) -> Self {
        let clear = (limit / squared).saturate();
        Self { offset: offset * clear, squared: squared * clear.squared() }
    }

    /// Selects `other` in those of the `lanes` where its gap is wider. A tie or a NaN keeps `self`.
    #[inline(always)]
    fn or_wider(self, other: Self, lanes: L::Mask) -> Self {
        let wider = lanes & other.squared.gt(self.squared);
        Self {
            offset: Wide3::select(wider, other.offset, self.offset),
            squared: L::select(wider, other.squared, self.squared),
        }
    }
}

/// A triangle prepared for several queries.
pub(super) struct Facet<L> {
    pub corners: [Wide3<L>; 3],
    pub edges: [Line<L>; 3],
    /// The unit normal, or zero if the triangle has no area.
    pub normal: Wide3<L>,
}

impl<L: Lanes> Facet<L> {
    #[inline(always)]
    pub(super) fn new(triangle: &WideTriangle<L>) -> Self {
        let (normal, outline) = (face_normal(triangle), Self::outline(triangle));
        Self { normal: Wide3::select(normal.x.is_number(), normal, outline.normal), ..outline }
    }

    /// The triangle's edges alone, with a zero normal, so that its face gives no gap.
    #[inline(always)]
    fn outline(&WideTriangle { a, b, c }: &WideTriangle<L>) -> Self {
        let edges = [Line::new(b - a), Line::new(c - b), Line::new(a - c)];
        Self { corners: [a, b, c], edges, normal: Wide3::all(L::zero()) }
    }

    /// How to free a segment, from the origin along `axis`, that touches the triangle. Returns the normal of the side
    /// that most of the segment is on, and how far the rest reaches beyond the plane.
    #[inline(always)]
    pub(super) fn way_out(&self, axis: Wide3<L>) -> (Wide3<L>, L) {
        // If the triangle has no area, any direction perpendicular to its edge will do as the normal.
        let [first, _, last] = self.edges;
        let edge = Wide3::select(
            first.direction.max_abs().gt(last.direction.max_abs()),
            first.direction,
            last.direction,
        );
        let side = edge.cross(Wide3::splat(Vec3::new(0.31, 0.83, 0.47))).unit();
        let side = Wide3::select(side.is_number(), side, Wide3::splat(Vec3::Y));
        let normal = Wide3::select(self.normal.max_abs().gt(L::zero()), self.normal, side);
        let start = -normal.dot(self.corners[0]);
        let end = start + normal.dot(axis);
        let behind = (start + end).lt(L::zero());
        (Wide3::select(behind, -normal, normal), L::select(behind, start.max(end), -start.min(end)))
    }

    /// The projection of `point` onto the face, if it lies over the face. Otherwise, or on a sliver, the result is
    /// still some point of the triangle.
    #[inline(always)]
    pub(super) fn under(&self, point: Wide3<L>) -> Wide3<L> {
        let ([a, _, c], base) = (self.corners, &self.edges[0]);
        let up = Line::new(rise(base, c - a)).measure(point - a).saturate();
        let start = a + (c - a) * up;
        start + base.direction * base.measure(point - start).max(L::zero()).min(L::splat(1.0) - up)
    }

    #[inline(always)]
    fn height(&self, point: Wide3<L>) -> L {
        self.normal.dot(point - self.corners[0])
    }

    /// The gap to `point`, or to the segment from there along `axis`.
    ///
    /// A segment can take three tries, and each finds a lower bound. `matters` gets the bound so far,
    /// and tells the lanes in which a better one could change the caller's answer.
    #[inline(always)]
    pub(super) fn gap(
        &self,
        point: Wide3<L>,
        axis: Option<Wide3<L>>,
        matters: impl Fn(&Gap<L>) -> L::Mask,
    ) -> Gap<L> {
        let Some(axis) = axis else { return self.gap_to_point(point) };
        let zero = L::zero();
        let (mut best, mut open) =
            (Gap { offset: Wide3::all(zero), squared: zero }, L::everywhere());
        // The end that is nearer to the plane is more often the answer.
        let mut far_end = self.height(point + axis).abs().lt(self.height(point).abs());
        for _end in 0..2 {
            let end = Wide3::select(far_end, point + axis, point);
            let Gap { offset, squared } = self.gap_to_point(end);
            let rise = offset.dot(Wide3::select(far_end, -axis, axis));
            best = best.or_wider(Gap::along(offset, squared, squared + rise), open);
            // An end is the answer unless the rest of the segment dips toward the triangle.
            let noise = (offset.max_abs() * axis.max_abs()).scale(4.0 * ROUNDOFF);
            open = open & rise.lt(-noise) & matters(&best);
            if open.none() {
                return best;
            }
            far_end = !far_end;
        }

        let (line, [a, b, c]) = (Line::new(axis), self.corners);
        let projected = WideTriangle { a: line.reject(a), b: line.reject(b), c: line.reject(c) };
        // The last pass removes what rounding left along the axis.
        let offset = line.reject(Self::outline(&projected).gap_to_point(line.reject(point)).offset);
        best.or_wider(Gap { offset, squared: offset.length_squared() }, open)
    }

    #[inline(always)]
    fn gap_to_point(&self, point: Wide3<L>) -> Gap<L> {
        let height = self.height(point);
        let mut best = Gap { offset: self.normal * height, squared: height.squared() };
        for index in 0..3 {
            // Each edge also covers the corner at its start. The corner at its end is covered by the next edge.
            let offset = self.edges[index].offset_from_ray(point - self.corners[index]);
            let opposite = offset.dot(point - self.corners[(index + 2) % 3]);
            let gap = Gap::along(offset, offset.length_squared(), opposite);
            best = best.or_wider(gap, L::everywhere());
        }
        best
    }
}
