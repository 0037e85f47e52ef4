//! A hull's answers, for either order of a pair.

use super::Hull;
use super::convex::AnyConvex;
use crate::contact::{Manifold, Separation, ShapeHit};
use crate::fixed::broken;
use crate::kernel::{AsSphere, Figure, Motion, Probe, RayTarget, Sided, WideManifold};
use crate::math::{self, Vec3};

impl Hull<'_> {
    /// The gap to a point or a sphere, as for [`Sphere::clearance`](crate::Sphere::clearance).
    pub fn clearance(&self, probe: &impl Probe) -> f32 {
        let Some(found) =
            self.separation_within(&AnyConvex::of(&probe.as_shape().as_sphere()), f32::INFINITY)
        else {
            return f32::INFINITY;
        };
        if found.is_within(0.0) { math::min(found.distance, 0.0) } else { found.distance }
    }

    /// The point of this solid that is nearest to `point`: `point` itself if it is inside, and `None` if either
    /// is empty.
    pub fn closest_point(&self, point: impl Into<Vec3>) -> Option<Vec3> {
        let point = point.into();
        separation_between(&AnyConvex::Hull(self), &AnyConvex::of(&point), f32::INFINITY)
            .map(|found| if found.distance <= 0.0 { point } else { found.point_a })
    }

    #[inline(always)]
    pub(crate) fn meets(&self, figure: &Figure) -> bool {
        match *figure {
            Figure::Primitive(primitive) => self.touches(&AnyConvex::Primitive(primitive), 0.0),
            Figure::Point(point) => self.touches(&AnyConvex::of(point), 0.0),
            Figure::Ray(ray) => self.hit_by(ray).is_some(),
            Figure::Plane(plane) => self.sides_of(plane) == [true; 2],
            Figure::Frustum(frustum) => self.meets_frustum(frustum),
            Figure::Culling(frustum) => self.culled_by(frustum)[0],
            Figure::Dop => broken(),
        }
    }
}

/// The hull of a pair, the other shape, and whether the hull is the first.
#[inline(always)]
pub(super) fn hull_first<'p, 'a>(
    a: &'p AnyConvex<'a>,
    b: &'p AnyConvex<'a>,
) -> Option<(&'a Hull<'a>, &'p AnyConvex<'a>, bool)> {
    match (a, b) {
        (AnyConvex::Hull(hull), _) => Some((hull, b, true)),
        (_, AnyConvex::Hull(hull)) => Some((hull, a, false)),
        (AnyConvex::Primitive(_), AnyConvex::Primitive(_)) => broken(),
    }
}

/// Whether two convex shapes touch. At least one must be a hull.
pub(crate) fn touch(a: &AnyConvex, b: &AnyConvex) -> bool {
    touch_within(a, b, 0.0).is_some()
}

pub(super) fn touch_within(a: &AnyConvex, b: &AnyConvex, margin: f32) -> Option<()> {
    let (hull, other, _) = hull_first(a, b)?;
    hull.touches(other, margin).then_some(())
}

#[inline(never)]
pub(crate) fn separation_between(a: &AnyConvex, b: &AnyConvex, margin: f32) -> Option<Separation> {
    let (hull, other, is_first) = hull_first(a, b)?;
    let found = hull.separation_within(other, margin).filter(|found| found.is_within(margin))?;
    Separation::from_lane(&if is_first { found } else { found.swapped() })
}

#[cfg_attr(not(precompile), inline)]
pub(crate) fn manifold_between(a: &AnyConvex, b: &AnyConvex, margin: f32) -> Option<Manifold> {
    let (hull, other, is_first) = hull_first(a, b)?;
    let found: WideManifold<f32> = hull.manifold_within(other, math::max(margin, 0.0))?;
    Manifold::from_lane(&if is_first { found } else { found.swapped() })
}

#[cfg_attr(not(precompile), inline)]
pub(crate) fn hit_between(
    mover: &AnyConvex,
    motion: &Motion,
    target: &AnyConvex,
) -> Option<ShapeHit> {
    let (hull, other, is_mover) = hull_first(mover, target)?;
    ShapeHit::from_lane(&hull.hit(other, motion, is_mover)?)
}
