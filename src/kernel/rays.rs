//! Rays against volumes and planes. Each test gives the lanes that are hit, and the distance.

use crate::lanes::{Lanes, Mask, Wide3};
use crate::math::tolerance::{FRAME, ROUNDING, ROUNDOFF};
use crate::shape::{Twin, WideAabb, WideObb, WidePlane, WideRay, WideSphere};

/// The distances for which a moving point lies within every slab so far.
#[derive(Clone, Copy)]
pub(crate) struct Interval<L> {
    pub enter: L,
    pub exit: L,
}

impl<L: Lanes> Interval<L> {
    /// When a point at zero lies between `low` and `high`, given the inverse of its speed.
    ///
    /// A point at rest on a face gets 0 × ∞ there, and [`within`](Self::within) passes over NaN.
    #[inline(always)]
    pub(crate) fn slab(low: L, high: L, inverse: L) -> Self {
        let (low, high, backward) = (low * inverse, high * inverse, inverse.lt(L::zero()));
        Self { enter: L::select(backward, high, low), exit: L::select(backward, low, high) }
    }

    #[inline(always)]
    pub(crate) fn within(self, outer: Self) -> Self {
        Self { enter: self.enter.max(outer.enter), exit: self.exit.min(outer.exit) }
    }

    /// Allows for the rounding of both ends, as in Ize, "Robust BVH Ray Traversal" (2013).
    #[inline(always)]
    pub(crate) fn is_open(self) -> L::Mask {
        self.enter.scale(1.0 - 8.0 * ROUNDOFF).le(self.exit)
    }
}

/// The slabs of a box whose corners are given relative to the ray's origin.
#[inline(always)]
pub(crate) fn slabs<L: Lanes>(
    low: Wide3<L>,
    high: Wide3<L>,
    direction: Wide3<L>,
) -> [Interval<L>; 3] {
    [
        Interval::slab(low.x, high.x, direction.x.inverse()),
        Interval::slab(low.y, high.y, direction.y.inverse()),
        Interval::slab(low.z, high.z, direction.z.inverse()),
    ]
}

#[inline(always)]
pub(crate) fn through<L: Lanes>([x, y, z]: [Interval<L>; 3], end: L) -> Interval<L> {
    z.within(y.within(x.within(Interval { enter: L::zero(), exit: end })))
}

#[inline(always)]
pub(super) fn aabb_slabs<L: Lanes>(ray: &WideRay<L>, aabb: &WideAabb<L>) -> [Interval<L>; 3] {
    slabs(aabb.min - ray.origin, aabb.max - ray.origin, ray.direction)
}

#[inline(always)]
pub(super) fn obb_slabs<L: Lanes>(ray: &WideRay<L>, obb: &WideObb<L>) -> [Interval<L>; 3] {
    let center = (obb.center - ray.origin).along(&obb.axes);
    let slack = obb.half_extents.sum().scale(FRAME / 2.0) + center.max_abs().scale(ROUNDING);
    let half = obb.half_extents + Wide3::all(slack);
    slabs(center - half, center + half, ray.direction.along(&obb.axes))
}

#[inline(always)]
pub(super) fn ray_aabb<L: Lanes>(ray: &WideRay<L>, aabb: &WideAabb<L>) -> (L::Mask, L) {
    let inside = through(aabb_slabs(ray, aabb), ray.end());
    (inside.is_open() & aabb.is_valid(), inside.enter.min(ray.end()))
}

#[inline(always)]
pub(super) fn ray_obb<L: Lanes>(ray: &WideRay<L>, obb: &WideObb<L>) -> (L::Mask, L) {
    let inside = through(obb_slabs(ray, obb), ray.end());
    (inside.is_open() & obb.is_valid(), inside.enter.min(ray.end()))
}

/// Measures from the point of closest approach, and so never subtracts two large squares: Haines
/// and others, "Precision Improvements for Ray/Sphere Intersection" (2019).
#[inline(always)]
pub(super) fn ray_sphere<L: Lanes>(ray: &WideRay<L>, sphere: &WideSphere<L>) -> (L::Mask, L) {
    let (center, end) = (sphere.center - ray.origin, ray.end());
    let inverse_squared = ray.direction.length_squared().inverse();
    let closest = center.dot(ray.direction) * inverse_squared;
    let nearest = closest.max(L::zero()).min(end);
    let reach = sphere.radius + (sphere.radius + center.max_abs()).scale(ROUNDING);
    let near = (center - ray.direction * nearest).length_squared().le(reach.squared());
    if near.none() {
        return (near, end);
    }
    let depth = sphere.radius.squared() - (center - ray.direction * closest).length_squared();
    let entry = closest - (depth.max(L::zero()) * inverse_squared).sqrt();
    (near & sphere.radius.min(end).ge(L::zero()), entry.max(L::zero()).min(nearest))
}

#[inline(always)]
pub(super) fn ray_plane<L: Lanes>(ray: &WideRay<L>, plane: &WidePlane<L>) -> (L::Mask, L) {
    let (height, weights) = (plane.height(ray.origin), plane.normal.abs());
    let climb = plane.normal.dot(ray.direction);
    let (height, descent) = (height.abs(), L::select(height.lt(L::zero()), climb, -climb));

    // The soonest that the exact ray can arrive, given the rounding of both sums.
    let gap = height - (weights.dot(ray.origin.abs()) + height).scale(8.0 * ROUNDOFF);
    let speed = descent + weights.dot(ray.direction.abs()).scale(8.0 * ROUNDOFF);
    let soonest = L::select(gap.le(L::zero()), L::zero(), gap / speed);
    let hit = soonest.ge(L::zero()) & soonest.le(ray.end());
    let distance = L::select(gap.gt(L::zero()) & descent.gt(L::zero()), height / descent, soonest);
    (hit, distance.min(ray.end()))
}
