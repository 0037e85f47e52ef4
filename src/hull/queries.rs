//! The calls of a hull, and those of other shapes that take one.

use super::Hull;
use super::convex::{AnyConvex, AsConvex, Convex, Primitive};
use crate::contact::{CollidesOrHull, Manifold, Separation, ShapeHit};
use crate::kernel::{
    AsSphere, Containment, Culling, IntersectsOrHull, Motion, Probe, TargetOrHull, VolumeOrHull,
    WideManifold,
};
use crate::math::{self, Vec3};
use crate::shape::{AsShape, Frustum, Plane, Ray};

impl Hull<'_> {
    /// Whether it shares a point with another hull or a shape of any kind but a k-DOP. Touching counts.
    ///
    /// It never misses, and may say yes across a gap below [`TOLERANCE`](crate::TOLERANCE).
    ///
    /// ```
    /// # use widehit::{BakedHull, Sphere};
    /// let cone = BakedHull::cone(1.0, 2.0, 16)?;
    /// assert!(cone.hull().intersects(&Sphere::new([1.0, -0.9, 0.0], 0.25)));
    /// assert!(!cone.hull().intersects(&Sphere::new([1.0, 0.9, 0.0], 0.25)));
    /// # Ok::<(), widehit::Error>(())
    /// ```
    #[inline]
    pub fn intersects(&self, other: &impl ShapeOrHull) -> bool {
        other.meets(self)
    }

    /// Whether the whole of `inner` is in this hull or on its surface. False if either is empty.
    ///
    /// It never misses, and may say yes if `inner` sticks out by less than [`TOLERANCE`](crate::TOLERANCE).
    #[inline]
    pub fn contains(&self, inner: &impl Convex) -> bool {
        self.holds(&inner.as_any_convex())
    }

    /// Whether `inner` is outside this hull, partly in it, or wholly in it.
    pub fn classify(&self, inner: &impl Convex) -> Containment {
        let inner = inner.as_any_convex();
        let holds = self.holds(&inner);
        Containment::new(holds || self.touches(&inner), holds)
    }

    /// The gap to a point or a sphere, as for [`Sphere::clearance`](crate::Sphere::clearance).
    pub fn clearance(&self, probe: &impl Probe) -> f32 {
        let Some(found) =
            self.separation_within(&AnyConvex::Sphere(probe.as_shape().as_sphere()), f32::INFINITY)
        else {
            return f32::INFINITY;
        };
        if found.is_within(0.0) { math::min(found.distance, 0.0) } else { found.distance }
    }

    /// The point of this solid that is nearest to `point`: `point` itself if it is inside, and `None` if either
    /// is empty.
    pub fn closest_point(&self, point: impl Into<Vec3>) -> Option<Vec3> {
        let point = point.into();
        self.separation(&point)
            .map(|found| if found.distance <= 0.0 { point } else { found.point_a })
    }

    /// As for [`Sphere::separation`](crate::Sphere::separation).
    ///
    /// ```
    /// # use widehit::{Aabb, BakedHull, Sphere, Vec3};
    /// let baked = BakedHull::from_points(&Aabb::new([-1.0; 3], [1.0; 3]).corners())?;
    /// let gap = baked.hull().separation(&Sphere::new([4.0, 0.0, 0.0], 1.0)).unwrap();
    /// assert!((gap.distance - 2.0).abs() < 1e-5 && gap.normal.abs_diff_eq(&Vec3::X, 1e-5));
    /// # Ok::<(), widehit::Error>(())
    /// ```
    #[inline]
    pub fn separation(&self, other: &impl Convex) -> Option<Separation> {
        separation_between(&AnyConvex::Hull(self), &other.as_any_convex(), f32::INFINITY)
    }

    /// As for [`Sphere::manifold`](crate::Sphere::manifold).
    ///
    /// ```
    /// # use widehit::{Aabb, BakedHull};
    /// let baked = BakedHull::from_points(&Aabb::new([-1.0; 3], [1.0; 3]).corners())?;
    /// let floor = Aabb::new([-9.0, -2.0, -9.0], [9.0, -1.0, 9.0]);
    /// assert_eq!(baked.hull().manifold(&floor, 0.02).unwrap().points().len(), 4);
    /// # Ok::<(), widehit::Error>(())
    /// ```
    #[inline]
    pub fn manifold(&self, other: &impl Convex, margin: f32) -> Option<Manifold> {
        manifold_between(&AnyConvex::Hull(self), &other.as_any_convex(), margin)
    }

    /// As for [`Sphere::sweep_against`](crate::Sphere::sweep_against).
    ///
    /// ```
    /// # use widehit::{Aabb, BakedHull};
    /// let baked = BakedHull::from_points(&Aabb::new([-1.0; 3], [1.0; 3]).corners())?;
    /// let wall = Aabb::new([3.0, -9.0, -9.0], [4.0, 9.0, 9.0]);
    /// let hit = baked.hull().sweep_against([4.0, 0.0, 0.0], &wall).unwrap();
    /// assert!((hit.time - 0.5).abs() < 1e-5);
    /// # Ok::<(), widehit::Error>(())
    /// ```
    #[inline]
    pub fn sweep_against(&self, motion: impl Into<Vec3>, target: &impl Convex) -> Option<ShapeHit> {
        hit_between(&AnyConvex::Hull(self), &Motion::new(motion.into()), &target.as_any_convex())
    }
}

/// The hull of a pair, the other shape, and whether the hull is the first.
#[inline(always)]
fn hull_first<'p, 'a>(
    a: &'p AnyConvex<'a>,
    b: &'p AnyConvex<'a>,
) -> Option<(&'a Hull<'a>, &'p AnyConvex<'a>, bool)> {
    match (a, b) {
        (AnyConvex::Hull(hull), _) => Some((hull, b, true)),
        (_, AnyConvex::Hull(hull)) => Some((hull, a, false)),
        _ => None,
    }
}

/// One of the two is a hull, as in the next three functions.
pub(crate) fn touch(a: &AnyConvex, b: &AnyConvex) -> bool {
    hull_first(a, b).is_some_and(|(hull, other, _)| hull.touches(other))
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

impl<First: Primitive + Copy> CollidesOrHull<First> for Hull<'_> {
    #[inline]
    fn separation_after(&self, first: &First) -> Option<Separation> {
        separation_between(&first.into_any_convex(), &AnyConvex::Hull(self), f32::INFINITY)
    }

    #[inline]
    fn manifold_after(&self, first: &First, margin: f32) -> Option<Manifold> {
        manifold_between(&first.into_any_convex(), &AnyConvex::Hull(self), margin)
    }

    #[inline]
    fn stops(&self, mover: &First, motion: Vec3) -> Option<ShapeHit> {
        hit_between(&mover.into_any_convex(), &Motion::new(motion), &self.as_any_convex())
    }
}

/// The shapes that can be tested against a hull.
pub(crate) trait MeetsHull {
    fn meets_hull(&self, hull: &Hull) -> bool;
}

impl<S: Primitive + Copy> MeetsHull for S {
    #[inline]
    fn meets_hull(&self, hull: &Hull) -> bool {
        hull.touches(&self.into_any_convex())
    }
}

macro_rules! meetings {
    ($($name:ident: $shape:ty, $hull:ident => $test:expr;)*) => {$(
        impl MeetsHull for $shape {
            #[inline]
            fn meets_hull(&self, $hull: &Hull) -> bool {
                let $name = self;
                $test
            }
        }
    )*};
}

meetings! {
    ray: Ray, hull => hull.hit_by(ray).is_some();
    plane: Plane, hull => hull.sides_of(plane) == [true; 2];
    frustum: Frustum, hull => hull.meets_frustum(frustum);
    culling: Culling, hull => hull.culled_by(&culling.0)[0];
}

impl<First: MeetsHull> IntersectsOrHull<First> for Hull<'_> {
    #[inline]
    fn is_met_by(&self, first: &First) -> bool {
        first.meets_hull(self)
    }
}

/// What [`Hull::intersects`] takes.
#[diagnostic::on_unimplemented(message = "widehit cannot test a hull against `{Self}`")]
pub(crate) trait ShapeOrHull {
    fn meets(&self, hull: &Hull) -> bool;
}

impl<T: AsShape<Shape: MeetsHull>> ShapeOrHull for T {
    #[inline]
    fn meets(&self, hull: &Hull) -> bool {
        self.as_shape().meets_hull(hull)
    }
}

impl ShapeOrHull for Hull<'_> {
    #[inline]
    fn meets(&self, hull: &Hull) -> bool {
        hull.touches(&AnyConvex::Hull(self))
    }
}
