//! The points that a manifold could have, and the choice of four: the deepest, the farthest from that, the farthest
//! from their line, and the one that adds most to their triangle.

use crate::lanes::{Lanes, Wide3, inlined};
use crate::math::tolerance::AGREEMENT;

/// A point of a patch, in each lane. Where there is none, its x is NaN, and so is all that is measured from it.
#[derive(Clone, Copy)]
pub(crate) struct PatchPoint<P> {
    /// The position on shape `a`, in a frame whose z axis is the normal.
    pub place: Wide3<P>,
    /// The distance along the normal to the surface of shape `b`.
    pub distance: P,
}

impl<P: Lanes> PatchPoint<P> {
    #[inline(always)]
    pub(crate) fn absent() -> Self {
        Self { place: Wide3::all(P::splat(f32::NAN)), distance: P::splat(f32::INFINITY) }
    }

    #[inline(always)]
    pub(crate) fn only_in(self, lanes: P::Mask) -> Self {
        let Self { place, distance } = Self::select(lanes, &self, &Self::absent());
        Self { place: Wide3 { x: place.x, ..self.place }, distance }
    }

    #[inline(always)]
    pub(crate) fn select(lanes: P::Mask, yes: &Self, no: &Self) -> Self {
        Self {
            place: Wide3::select(lanes, yes.place, no.place),
            distance: P::select(lanes, yes.distance, no.distance),
        }
    }
}

/// The point with the greatest score, if that is above `least`. An earlier point wins unless a later one beats it by
/// more than `tie`, so that rounding does not change the choice for a patch at rest.
#[inline(always)]
fn best<P: Lanes>(
    points: &[PatchPoint<P>],
    mut least: P,
    tie: P,
    score: impl Fn(&PatchPoint<P>) -> P,
) -> PatchPoint<P> {
    let mut best = PatchPoint::absent();
    for point in points {
        let is_better = score(point).gt(least);
        (best, least) = (
            PatchPoint::select(is_better, point, &best),
            P::select(is_better, score(point) + tie, least),
        );
    }
    best
}

/// Chooses the four points of a manifold, with the deepest first. Also returns the lanes in which that first point is
/// the separation's `witness`, because none of the `points` is as deep.
#[inline(always)]
pub(crate) fn choose<P: Lanes>(
    points: &[PatchPoint<P>],
    witness: &PatchPoint<P>,
    grain: P,
) -> ([PatchPoint<P>; 4], P::Mask) {
    let deepest =
        best(points, P::splat(f32::NEG_INFINITY), grain, inlined!(|point| -point.distance));
    // The witness may lie anywhere in a flat patch, so a corner that is as deep is better.
    let is_as_deep = (deepest.distance - witness.distance).le(grain.scale(2.0 * AGREEMENT));
    (spanning(points, PatchPoint::select(is_as_deep, &deepest, witness), grain), !is_as_deep)
}

/// The point `a`, and the three of the `points` that span the largest patch with it.
#[inline(always)]
pub(super) fn spanning<P: Lanes>(
    points: &[PatchPoint<P>],
    a: PatchPoint<P>,
    grain: P,
) -> [PatchPoint<P>; 4] {
    let apart = inlined!(|point: &PatchPoint<P>| {
        let Wide3 { x, y, .. } = point.place - a.place;
        (x.squared() + y.squared()).sqrt()
    });
    let b = best(points, P::zero(), grain, apart);
    let tie = grain * apart(&b);
    let c = best(points, tie.scale(AGREEMENT), tie, inlined!(|point| area(&a, &b, point).abs()));
    let outward = P::select(area(&a, &b, &c).gt(P::zero()), P::splat(-1.0), P::splat(1.0));
    let added = inlined!(|point: &PatchPoint<P>| {
        (area(&a, &b, point) * outward)
            .max(area(&b, &c, point) * outward)
            .max(area(&c, &a, point) * outward)
    });
    [a, b, c, best(points, tie.scale(AGREEMENT), tie, added)]
}

/// Twice the signed area of the triangle `a`, `b`, `c`, seen along the normal; positive if it runs counter-clockwise.
#[inline(always)]
fn area<P: Lanes>(a: &PatchPoint<P>, b: &PatchPoint<P>, c: &PatchPoint<P>) -> P {
    (b.place - a.place).cross(c.place - a.place).z
}
