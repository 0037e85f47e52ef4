//! The closest approach of a point or a segment to a triangle.
//!
//! The triangle's frame comes from Gram-Schmidt and not from a cross product of its edges. That is
//! backward stable: the answer is exact for corners that moved by a rounding error, however thin the
//! triangle. One without area has no face, and its edges answer for it.

use crate::lanes::{Lanes, Wide3};
use crate::math::Vec3;
use crate::math::tolerance::ROUNDOFF;
use crate::shape::WideTriangle;

/// An edge, with the division done once.
#[derive(Clone, Copy)]
struct Line<L> {
    direction: Wide3<L>,
    /// Zero if the edge has no length.
    inverse_squared: L,
}

impl<L: Lanes> Line<L> {
    #[inline(always)]
    fn new(direction: Wide3<L>) -> Self {
        let inverse = direction.length_squared().inverse();
        Self {
            direction,
            inverse_squared: L::select(inverse.le(L::splat(f32::MAX)), inverse, L::zero()),
        }
    }

    /// How many edges long the part of `vector` along the edge is.
    #[inline(always)]
    fn measure(&self, vector: Wide3<L>) -> L {
        vector.dot(self.direction) * self.inverse_squared
    }

    /// The part of `vector` across the edge.
    #[inline(always)]
    fn reject(&self, vector: Wide3<L>) -> Wide3<L> {
        vector - self.direction * self.measure(vector)
    }
}

/// The part of `side` across `base`; zero where that is only rounding.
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

/// A triangle prepared for several queries.
pub(super) struct Facet<L> {
    corners: [Wide3<L>; 3],
    edges: [Line<L>; 3],
    /// From the first edge to the third corner, at right angles.
    rise: Line<L>,
    /// Where along the first edge that starts.
    foot: L,
    normal: Wide3<L>,
}

impl<L: Lanes> Facet<L> {
    #[inline(always)]
    pub(super) fn new(&WideTriangle { a, b, c }: &WideTriangle<L>) -> Self {
        let edges = [Line::new(b - a), Line::new(c - b), Line::new(a - c)];
        let rise = Line::new(rise(&edges[0], c - a));
        let normal = edges[0].direction.cross(rise.direction).unit();
        Self { corners: [a, b, c], edges, rise, foot: edges[0].measure(c - a), normal }
    }

    /// For a segment from the origin that touches the triangle: the normal of the side that most of it
    /// is on, and how far the rest reaches beyond the plane.
    #[inline(always)]
    pub(super) fn way_out(&self, axis: Wide3<L>) -> (Wide3<L>, L) {
        // Without a face, any direction across the edge will do.
        let [first, _, last] = self.edges;
        let edge = Wide3::select(
            first.direction.max_abs().gt(last.direction.max_abs()),
            first.direction,
            last.direction,
        );
        let side = edge.cross(Wide3::splat(Vec3::new(0.31, 0.83, 0.47))).unit();
        let side = Wide3::select(side.is_number(), side, Wide3::splat(Vec3::Y));
        let normal = Wide3::select(self.normal.is_number(), self.normal, side);
        let start = -normal.dot(self.corners[0]);
        let end = start + normal.dot(axis);
        let behind = (start + end).lt(L::zero());
        (Wide3::select(behind, -normal, normal), L::select(behind, start.max(end), -start.min(end)))
    }

    /// The shortest vector from the triangle to `point`, or to the segment from there along `axis`.
    ///
    /// Its direction is accurate along the face or edge that it leaves, even when it is short.
    #[inline(always)]
    pub(super) fn offset(&self, point: Wide3<L>, axis: Option<Wide3<L>>) -> Wide3<L> {
        let axis = axis.map(Line::new);
        let (mut best, mut least) = (Wide3::all(L::splat(f32::INFINITY)), L::splat(f32::INFINITY));
        for index in 0..3 {
            let offset = edge_offset(&self.edges[index], point - self.corners[index], &axis);
            let squared = offset.length_squared();
            (best, least) = (Wide3::select(squared.lt(least), offset, best), squared.min(least));
        }

        // Of a segment, only the point nearest to the plane can be nearer to the face than to an edge.
        let mut from = point - self.corners[0];
        if let Some(axis) = axis {
            let along = -self.normal.dot(from) / self.normal.dot(axis.direction);
            from = from + axis.direction * along.saturate();
        }
        let along = self.edges[0].measure(from);
        let up = self.rise.measure(from - self.edges[0].direction * along);
        let along = along - self.foot * up;
        let face = self.normal * self.normal.dot(from);
        let over = along.ge(L::zero()) & up.ge(L::zero()) & (along + up).le(L::splat(1.0));
        Wide3::select(
            over & face.x.is_number() & self.rise.inverse_squared.gt(L::zero()),
            face,
            best,
        )
    }
}

/// The shortest vector from an edge at the origin to `point`, or to the segment along `axis`.
#[inline(always)]
fn edge_offset<L: Lanes>(edge: &Line<L>, mut point: Wide3<L>, axis: &Option<Line<L>>) -> Wide3<L> {
    if let Some(axis) = axis {
        // Seen along its axis the segment is a point, so nearly parallel pairs need no special case.
        let seen = axis.reject(edge.direction);
        let along = (axis.reject(point).dot(seen) / seen.length_squared()).saturate();
        point = point + axis.direction * axis.measure(edge.direction * along - point).saturate();
    }
    let along = edge.measure(point);
    let offset = point - edge.direction * along.saturate();
    Wide3::select(along.gt(L::zero()) & along.lt(L::splat(1.0)), edge.reject(offset), offset)
}
