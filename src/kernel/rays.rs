//! Rays against volumes and planes. Each test gives the lanes that are hit, and the distance.

use super::line::Line;
use crate::lanes::{Lanes, Mask, Wide3};
use crate::math::tolerance::{FRAME, ROUNDING, ROUNDOFF};
use crate::shape::{Twin, WideAabb, WideCapsule, WideObb, WidePlane, WideRay, WideSphere};

/// The distances for which a moving point lies within every slab so far.
#[derive(Clone, Copy)]
pub(crate) struct Interval<L> {
    pub enter: L,
    pub exit: L,
}

impl<L: Lanes> Interval<L> {
    /// The interval of time in which a point that starts at zero lies between `low` and `high`, given the
    /// `inverse` of its speed.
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

    /// The lanes in which the interval is not empty. It allows for the rounding of both ends, as in Ize, "Robust BVH
    /// Ray Traversal" (2013).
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

#[inline(always)]
pub(super) fn ray_sphere<L: Lanes>(ray: &WideRay<L>, sphere: &WideSphere<L>) -> (L::Mask, L) {
    let center = sphere.center - ray.origin;
    let slack = (sphere.radius + center.max_abs()).scale(ROUNDING);
    ray_ball(ray, &WideSphere { center, ..*sphere }, slack)
}

/// The lanes in which the ray comes within `slack` of `ball`, and the distances. The ball is relative to
/// the ray's origin.
///
/// Measures from the point of closest approach, and so never subtracts two large squares: Haines
/// and others, "Precision Improvements for Ray/Sphere Intersection" (2019).
#[inline(always)]
fn ray_ball<L: Lanes>(ray: &WideRay<L>, ball: &WideSphere<L>, slack: L) -> (L::Mask, L) {
    let end = ray.end();
    let closest = ball.center.dot(ray.direction) * ray.direction.length_squared().inverse();
    let nearest = closest.max(L::zero()).min(end);
    let reach = ball.radius + slack;
    let near = (ball.center - ray.direction * nearest).length_squared().le(reach.squared());
    if near.none() {
        return (near, end);
    }
    (near & ball.radius.min(end).ge(L::zero()), entry(ray.direction, ball).min(nearest))
}

/// When a ray from the origin enters a ball, or else comes closest to it; never before zero.
#[inline(always)]
fn entry<L: Lanes>(direction: Wide3<L>, ball: &WideSphere<L>) -> L {
    let inverse_squared = direction.length_squared().inverse();
    let closest = ball.center.dot(direction) * inverse_squared;
    let depth = ball.radius.squared() - (ball.center - direction * closest).length_squared();
    (closest - (depth.max(L::zero()) * inverse_squared).sqrt()).max(L::zero())
}

/// Casts a ray at a capsule by reducing it to a ball. Seen along its axis, the capsule is a disc. Where the ray enters
/// that disc, it is abreast of some point of the axis, or beyond an end. If the ray hits the capsule at all, it first
/// hits the ball around that point.
#[inline(always)]
pub(super) fn ray_capsule<L: Lanes>(ray: &WideRay<L>, capsule: &WideCapsule<L>) -> (L::Mask, L) {
    let (start, axis, radius) = (capsule.a - ray.origin, Line::new(capsule.axis()), capsule.radius);
    let slack = (radius + start.max_abs() + axis.direction.max_abs()).scale(ROUNDING);
    // The slack brings the entry forward, so that a ray that grazes the side does not enter only after
    // passing the capsule.
    let projected = WideSphere { center: axis.reject(start), radius: radius + slack };
    let abreast = ray.direction * entry(axis.reject(ray.direction), &projected).min(ray.end());
    let center = start + axis.direction * axis.measure(abreast - start).saturate();
    ray_ball(ray, &WideSphere { center, radius }, slack + slack)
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
