//! A manifold in each lane, and the ids of its points.
//!
//! An id is computed from where a point lies on the two cores: on which faces of a box, at which end of a
//! segment, on which edge or corner of a triangle. So it does not depend on how the point was found, and
//! survives a tie that rounding breaks the other way in the next frame.

use super::separation::WideSeparation;
use crate::kernel::facet::Facet;
use crate::lanes::{Lanes, Wide3};
use crate::math::tolerance::{AGREEMENT, FEATURE};
use crate::shape::{WideAabb, WideObb};

#[derive(Clone, Copy, Debug)]
pub struct WidePoint<L> {
    /// The position on shape `a`.
    pub position: Wide3<L>,
    /// The distance along the normal to shape `b`; infinite if there is no point.
    pub distance: L,
    /// A small whole number that identifies the features that meet at this point.
    pub id: L,
}

impl<L: Lanes> WidePoint<L> {
    #[inline(always)]
    pub(crate) fn absent() -> Self {
        Self { position: Wide3::all(L::zero()), distance: L::splat(f32::INFINITY), id: L::zero() }
    }

    #[inline(always)]
    pub(crate) fn is_present(&self) -> L::Mask {
        self.distance.lt(L::splat(f32::INFINITY))
    }

    #[inline(always)]
    pub(super) fn select(lanes: L::Mask, yes: &Self, no: &Self) -> Self {
        Self {
            position: Wide3::select(lanes, yes.position, no.position),
            distance: L::select(lanes, yes.distance, no.distance),
            id: L::select(lanes, yes.id, no.id),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct WideManifold<L> {
    pub normal: Wide3<L>,
    /// The contact points. The deepest is first, and those that are absent are last.
    pub points: [WidePoint<L>; 4],
    /// The deepest point of `b`. Unlike the others, it need not lie exactly along the normal.
    opposite: Wide3<L>,
}

impl<L: Lanes> WideManifold<L> {
    /// A manifold with no points, for shapes that are beyond their margin.
    #[inline(always)]
    pub(super) fn absent() -> Self {
        let zero = Wide3::all(L::zero());
        Self { normal: zero, points: [WidePoint::absent(); 4], opposite: zero }
    }

    /// A manifold with only the deepest point of `separation`, which is absent in the lanes beyond `margin`.
    #[inline(always)]
    pub(super) fn single(separation: &WideSeparation<L>, id: L, margin: L) -> Self {
        let &WideSeparation { distance, normal, on_a, on_b, .. } = separation;
        let distance = L::select(separation.is_within(margin), distance, L::splat(f32::INFINITY));
        let mut points = [WidePoint::absent(); 4];
        points[0] = WidePoint { position: on_a, distance, id };
        Self { normal, points, opposite: on_b }
    }

    /// A manifold of the deepest point of `separation`, and those `others` that are within `margin` and do
    /// not repeat an id.
    #[inline(always)]
    pub(crate) fn new<const N: usize>(
        separation: &WideSeparation<L>,
        id: L,
        others: [WidePoint<L>; N],
        margin: L,
    ) -> Self {
        let (mut manifold, limit) =
            (Self::single(separation, id, margin), separation.limit(margin));
        // Take the points from last to first, and insert each in front of those already kept, which
        // preserves their order.
        for index in (0..N).rev() {
            let point = WidePoint {
                distance: others[index].distance.max(separation.distance),
                ..others[index]
            };
            let mut is_kept =
                others[index].distance.le(limit) & point.distance.le(limit) & differ(point.id, id);
            for earlier in &others[..index] {
                is_kept = is_kept & (differ(point.id, earlier.id) | !earlier.distance.le(limit));
            }
            let points = &mut manifold.points;
            for slot in (1..=N - index).rev() {
                let moved_up = if slot == 1 { point } else { points[slot - 1] };
                points[slot] = WidePoint::select(is_kept, &moved_up, &points[slot]);
            }
        }
        manifold
    }

    /// This manifold with the shapes' roles exchanged.
    #[inline(always)]
    pub(crate) fn swapped(mut self) -> Self {
        core::mem::swap(&mut self.points[0].position, &mut self.opposite);
        for point in &mut self.points[1..] {
            point.position = point.position + self.normal * point.distance;
        }
        Self { normal: -self.normal, ..self }
    }

    /// This manifold with the shapes' roles exchanged in the given `lanes` only.
    #[inline(always)]
    pub(crate) fn swapped_in(mut self, lanes: L::Mask) -> Self {
        let swapped = self.swapped();
        for (point, other) in self.points.iter_mut().zip(&swapped.points) {
            point.position = Wide3::select(lanes, other.position, point.position);
        }
        let opposite = Wide3::select(lanes, swapped.opposite, self.opposite);
        Self { normal: Wide3::select(lanes, swapped.normal, self.normal), opposite, ..self }
    }

    /// Converts this manifold to the outer frame from a frame whose origin is at `origin`.
    #[inline(always)]
    pub(super) fn moved(mut self, origin: Wide3<L>) -> Self {
        for point in &mut self.points {
            point.position = point.position + origin;
        }
        Self { opposite: self.opposite + origin, ..self }
    }

    /// Converts this manifold from a box's own frame to the frame that the box is in.
    #[inline(always)]
    pub(super) fn placed(mut self, WideObb { center, axes, .. }: &WideObb<L>) -> Self {
        for point in &mut self.points {
            point.position = point.position.combine(axes);
        }
        Self { normal: self.normal.combine(axes), opposite: self.opposite.combine(axes), ..self }
            .moved(*center)
    }
}

#[inline(always)]
fn differ<L: Lanes>(a: L, b: L) -> L::Mask {
    a.lt(b) | b.lt(a)
}

/// One digit of a feature id: `weight` if `value` is near `high`, `-weight` if it is near `low`, and zero between them.
#[inline(always)]
pub(super) fn end_feature<L: Lanes>(value: L, [low, high]: [L; 2], slack: L, weight: f32) -> L {
    let (near, weight) = ((high - low).scale(FEATURE) + slack, L::splat(weight));
    L::select(value.gt(high - near), weight, L::zero())
        - L::select(value.lt(low + near), weight, L::zero())
}

/// A feature id from -13 to 13, for the faces of the box on which `point` lies.
#[inline(always)]
pub(super) fn box_feature<L: Lanes>(
    &WideAabb { min, max }: &WideAabb<L>,
    point: Wide3<L>,
    grain: L,
) -> L {
    let slack = grain.scale(AGREEMENT);
    end_feature(point.x, [min.x, max.x], slack, 1.0)
        + end_feature(point.y, [min.y, max.y], slack, 3.0)
        + end_feature(point.z, [min.z, max.z], slack, 9.0)
}

/// A feature id for where `point` lies on a triangle: -1 to -3 at a corner, 1 to 3 on an edge, and otherwise 0. The
/// other shape's `size` limits how near counts as on.
#[inline(always)]
pub(super) fn triangle_feature<L: Lanes>(
    facet: &Facet<L>,
    point: Wide3<L>,
    size: L,
    grain: L,
) -> L {
    let own = facet.edges[0].direction.abs().max(facet.edges[1].direction.abs()).max_element();
    let near = (own.min(size).scale(FEATURE) + grain.scale(AGREEMENT)).squared();
    let (mut edge, mut corner) = (L::zero(), L::zero());
    for index in 0..3 {
        let (offset, number) = (point - facet.corners[index], L::splat(index as f32 + 1.0));
        edge = L::select(facet.edges[index].reject(offset).length_squared().le(near), number, edge);
        corner = L::select(offset.length_squared().le(near), -number, corner);
    }
    L::select(corner.lt(L::zero()), corner, edge)
}
