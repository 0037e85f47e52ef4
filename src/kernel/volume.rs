//! What every volume can tell about itself: its extent along a direction, and its nearest point.

use super::line::Line;
use super::spheres::gap_to_aabb;
use crate::lanes::{Lanes, Wide3};
use crate::math::Vec3;
use crate::math::tolerance::{FRAME, ROUNDING};
use crate::shape::{
    Aabb, AsShape, Capsule, Cylinder, Layout, Obb, Shape, Sphere, Twin, WideAabb, WideCapsule,
    WideCylinder, WideObb, WideSphere, with_volumes,
};

/// Marks [`Sphere`], [`Aabb`], [`Obb`], [`Capsule`] and [`Cylinder`]. This trait is sealed.
pub trait Volume: Shape + Solid {
    /// The gap to a point or a sphere, as for [`Sphere::clearance`].
    #[inline]
    fn clearance(&self, probe: &impl Probe) -> f32 {
        clearance::<f32, Self>(&self.wide(), &probe.as_shape().as_sphere().wide())
    }

    /// The nearest point of this solid, as for [`Sphere::closest_point`].
    #[inline]
    fn closest_point(&self, point: impl Into<Vec3>) -> Option<Vec3> {
        let closest: Vec3 =
            closest_point::<f32, Self>(&self.wide(), Wide3::splat(point.into())).into();
        (!closest.is_nan()).then_some(closest)
    }

    /// The volume; zero if empty.
    fn volume(&self) -> f32;

    /// The area of the surface; zero if empty.
    fn surface_area(&self) -> f32;
}

pub(crate) trait Solid: Layout {
    /// The volume's centre, and a bound on the rounding error of its height above a plane and of its `reach`.
    fn center_and_slack<L: Lanes>(volume: &Self::WideTwin<L>) -> (Wide3<L>, L);
    /// How far the volume reaches from its centre along a unit direction.
    fn reach<L: Lanes>(volume: &Self::WideTwin<L>, direction: Wide3<L>) -> L;
    /// The distance from the surface, negative inside, and a bound on its error near zero.
    fn signed_distance<L: Lanes>(volume: &Self::WideTwin<L>, point: Wide3<L>) -> (L, L);
    fn closest<L: Lanes>(volume: &Self::WideTwin<L>, point: Wide3<L>) -> Wide3<L>;
}

/// Marks spheres and points, from which clearance is measured. This trait is sealed.
#[diagnostic::on_unimplemented(message = "widehit cannot measure clearance from `{Self}`")]
pub trait Probe: AsShape<Shape: AsSphere> {}

pub(crate) trait AsSphere {
    fn as_sphere(&self) -> Sphere;
}

impl<P: AsShape<Shape: AsSphere>> Probe for P {}

impl AsSphere for Sphere {
    #[inline]
    fn as_sphere(&self) -> Sphere {
        *self
    }
}

impl AsSphere for Vec3 {
    #[inline]
    fn as_sphere(&self) -> Sphere {
        Sphere::new(*self, 0.0)
    }
}

/// The signed gap between `volume` and `ball`. It is infinite where either is empty, and never positive
/// where they touch.
#[inline(always)]
pub(crate) fn clearance<L: Lanes, V: Solid>(volume: &V::WideTwin<L>, ball: &WideSphere<L>) -> L {
    let (distance, error) = V::signed_distance(volume, ball.center);
    let gap = distance - ball.radius;
    let gap = L::select(gap.le(error + ball.radius.scale(ROUNDING)), gap.min(L::zero()), gap);
    L::select(volume.is_valid() & ball.is_valid() & gap.is_number(), gap, L::splat(f32::INFINITY))
}

/// The point of `volume` that is nearest to `point`; NaN where the volume is empty or the point is NaN.
#[inline(always)]
pub(crate) fn closest_point<L: Lanes, V: Solid>(
    volume: &V::WideTwin<L>,
    point: Wide3<L>,
) -> Wide3<L> {
    let valid = volume.is_valid() & point.is_number();
    Wide3::select(valid, V::closest(volume, point), Wide3::all(L::splat(f32::NAN)))
}

impl Solid for Sphere {
    #[inline(always)]
    fn center_and_slack<L: Lanes>(sphere: &WideSphere<L>) -> (Wide3<L>, L) {
        (sphere.center, (sphere.center.abs().sum() + sphere.radius).scale(ROUNDING))
    }

    #[inline(always)]
    fn reach<L: Lanes>(sphere: &WideSphere<L>, _: Wide3<L>) -> L {
        sphere.radius
    }

    #[inline(always)]
    fn signed_distance<L: Lanes>(sphere: &WideSphere<L>, point: Wide3<L>) -> (L, L) {
        ((point - sphere.center).length() - sphere.radius, sphere.radius.scale(ROUNDING))
    }

    #[inline(always)]
    fn closest<L: Lanes>(sphere: &WideSphere<L>, point: Wide3<L>) -> Wide3<L> {
        let offset = point - sphere.center;
        let distance = offset.length();
        Wide3::select(
            distance.le(sphere.radius),
            point,
            sphere.center + offset * (sphere.radius / distance),
        )
    }
}

impl Solid for Aabb {
    #[inline(always)]
    fn center_and_slack<L: Lanes>(aabb: &WideAabb<L>) -> (Wide3<L>, L) {
        (aabb.center(), (-aabb.min).max(aabb.max).sum().scale(ROUNDING))
    }

    #[inline(always)]
    fn reach<L: Lanes>(aabb: &WideAabb<L>, direction: Wide3<L>) -> L {
        direction.abs().dot(aabb.half_extents())
    }

    #[inline(always)]
    fn signed_distance<L: Lanes>(aabb: &WideAabb<L>, point: Wide3<L>) -> (L, L) {
        let depth = (aabb.min - point).max(point - aabb.max).max_element().min(L::zero());
        (gap_to_aabb(point, aabb).length() + depth, L::zero())
    }

    #[inline(always)]
    fn closest<L: Lanes>(aabb: &WideAabb<L>, point: Wide3<L>) -> Wide3<L> {
        aabb.clamp(point)
    }
}

impl Solid for Obb {
    #[inline(always)]
    fn center_and_slack<L: Lanes>(obb: &WideObb<L>) -> (Wide3<L>, L) {
        (obb.center, (obb.center.abs() + obb.half_extents).sum().scale(ROUNDING))
    }

    #[inline(always)]
    fn reach<L: Lanes>(obb: &WideObb<L>, direction: Wide3<L>) -> L {
        direction.along(&obb.axes).abs().dot(obb.half_extents)
    }

    #[inline(always)]
    fn signed_distance<L: Lanes>(obb: &WideObb<L>, point: Wide3<L>) -> (L, L) {
        let (distance, _) = Aabb::signed_distance(&obb.own_bounds(), obb.local(point));
        (distance, (obb.half_extents.sum() + distance.abs()).scale(FRAME))
    }

    #[inline(always)]
    fn closest<L: Lanes>(obb: &WideObb<L>, point: Wide3<L>) -> Wide3<L> {
        let local = obb.local(point);
        let surface = obb.center + Aabb::closest(&obb.own_bounds(), local).combine(&obb.axes);
        Wide3::select(local.abs().le(obb.half_extents), point, surface)
    }
}

impl Solid for Capsule {
    #[inline(always)]
    fn center_and_slack<L: Lanes>(capsule: &WideCapsule<L>) -> (Wide3<L>, L) {
        let largest = capsule.a.abs().max(capsule.b.abs()).sum() + capsule.radius;
        ((capsule.a + capsule.b).scale(0.5), largest.scale(ROUNDING))
    }

    #[inline(always)]
    fn reach<L: Lanes>(capsule: &WideCapsule<L>, direction: Wide3<L>) -> L {
        direction.dot(capsule.axis()).abs().scale(0.5) + capsule.radius
    }

    #[inline(always)]
    fn signed_distance<L: Lanes>(capsule: &WideCapsule<L>, point: Wide3<L>) -> (L, L) {
        let (_, offset) = Line::new(capsule.axis()).nearest_to_point(point - capsule.a);
        let size = capsule.radius + capsule.axis().max_abs();
        (offset.length() - capsule.radius, size.scale(ROUNDING))
    }

    #[inline(always)]
    fn closest<L: Lanes>(capsule: &WideCapsule<L>, point: Wide3<L>) -> Wide3<L> {
        let (fraction, offset) = Line::new(capsule.axis()).nearest_to_point(point - capsule.a);
        let distance = offset.length();
        let surface = capsule.axis() * fraction + offset * (capsule.radius / distance);
        Wide3::select(distance.le(capsule.radius), point, capsule.a + surface)
    }
}

impl Solid for Cylinder {
    #[inline(always)]
    fn center_and_slack<L: Lanes>(cylinder: &WideCylinder<L>) -> (Wide3<L>, L) {
        (
            cylinder.center,
            (cylinder.center.abs().sum() + cylinder.size().scale(2.0)).scale(ROUNDING),
        )
    }

    #[inline(always)]
    fn reach<L: Lanes>(cylinder: &WideCylinder<L>, direction: Wide3<L>) -> L {
        direction.dot(cylinder.axis).abs() * cylinder.half_height
            + direction.cross(cylinder.axis).length() * cylinder.radius
    }

    #[inline(always)]
    fn signed_distance<L: Lanes>(cylinder: &WideCylinder<L>, point: Wide3<L>) -> (L, L) {
        cylinder.signed_distance(point)
    }

    #[inline(always)]
    fn closest<L: Lanes>(cylinder: &WideCylinder<L>, point: Wide3<L>) -> Wide3<L> {
        let frame = cylinder.frame();
        let (local, clamped) = (frame.local(point), cylinder.upright().clamp(frame.local(point)));
        Wide3::select(
            local.abs().le(clamped.abs()),
            point,
            cylinder.center + clamped.combine(&frame.axes),
        )
    }
}

macro_rules! volumes {
    ($($shape:ident),*) => {$(
        impl Volume for $crate::$shape {
            fn volume(&self) -> f32 {
                Self::volume(self)
            }

            fn surface_area(&self) -> f32 {
                Self::surface_area(self)
            }
        }

        impl $crate::$shape {
            /// The gap to a point or a sphere, or minus the depth by which they overlap.
            ///
            /// It is never positive if they touch, and is infinite if either is empty.
            #[inline]
            pub fn clearance(&self, probe: &impl Probe) -> f32 {
                Volume::clearance(self, probe)
            }

            /// The point of this solid that is nearest to `point`: `point` itself if it is inside,
            /// and `None` if either is empty.
            #[inline]
            pub fn closest_point(&self, point: impl Into<Vec3>) -> Option<Vec3> {
                Volume::closest_point(self, point)
            }
        }
    )*};
}

with_volumes!(volumes!());
