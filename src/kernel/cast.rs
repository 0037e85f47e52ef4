//! Which test serves which target of a ray, and the point and normal of a hit.

use core::hint::select_unpredictable;

use super::facet::rough_normal;
use super::overlap::{Intersects, Overlap};
use super::ray_triangle::Aim;
use super::rays::{Interval, aabb_slabs, obb_slabs, ray_aabb, ray_obb, ray_plane, ray_sphere};
use crate::lanes::{Lanes, Wide3};
use crate::math::Vec3;
use crate::shape::{Aabb, Layout, Obb, Plane, Ray, Shape, Sphere, Triangle, WideRay};

/// Where a ray first touches a shape.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RayHit {
    /// The distance, in lengths of the ray's direction. Zero if the ray starts inside a volume.
    pub distance: f32,
    /// The point at that distance.
    pub point: Vec3,
    /// The unit normal of the surface, on the side that the ray comes from.
    ///
    /// Inside a volume, and on a triangle without area, it points back along the ray, and is zero if
    /// the ray has no direction.
    pub normal: Vec3,
}

impl RayHit {
    pub(crate) fn on<T: Cast>(ray: &Ray, target: &T, distance: f32) -> Self {
        Self::new(ray, distance, target.normal(ray, distance).into())
    }

    /// `normal` has either sign and any length.
    #[inline]
    pub(crate) fn new(ray: &Ray, distance: f32, normal: Vec3) -> Self {
        let normal =
            normal.normalized().or_else(|| ray.direction.normalized()).unwrap_or(Vec3::ZERO);
        let facing = normal * select_unpredictable(normal.dot(ray.direction) > 0.0, -1.0, 1.0);
        // Adding zero turns -0.0 into 0.0.
        Self { distance: distance + 0.0, point: ray.at(distance), normal: facing + Vec3::ZERO }
    }
}

/// Marks the shapes that a ray can be cast at. This trait is sealed.
#[diagnostic::on_unimplemented(message = "widehit cannot cast a ray at `{Self}`")]
pub trait Target: Shape + Cast {}

pub(crate) trait Cast: Layout {
    /// The lanes that are hit, and their distances.
    fn cast<L: Lanes>(ray: &WideRay<L>, target: &Self::WideTwin<L>) -> (L::Mask, L);
    /// A normal of either sign and any length; zero or NaN if there is none.
    fn normal(&self, ray: &Ray, distance: f32) -> Wide3<f32>;
}

impl Ray {
    /// Where the ray first touches `target`. Volumes are solid, and triangles and planes two-sided.
    #[inline]
    pub fn cast<T: Target>(&self, target: &T) -> Option<RayHit> {
        let (hit, distance) = T::cast::<f32>(&self.wide(), &target.wide());
        hit.then(|| RayHit::on(self, target, distance))
    }
}

macro_rules! targets {
    ($($shape:ty => $test:expr, |$target:ident, $ray:ident, $distance:pat_param| $normal:expr;)*) => {$(
        impl Target for $shape {}

        impl Cast for $shape {
            #[inline(always)]
            fn cast<L: Lanes>(ray: &WideRay<L>, target: &Self::WideTwin<L>) -> (L::Mask, L) {
                $test(ray, target)
            }

            #[inline]
            fn normal(&self, ray: &Ray, $distance: f32) -> Wide3<f32> {
                let ($target, $ray) = (self.wide::<f32>(), ray.wide::<f32>());
                $normal
            }
        }

        pairs! { (a: Ray, b: $shape) or_swapped => hits::<L, $shape>, (a, b); }
    )*};
}

targets! {
    Sphere => ray_sphere, |sphere, ray, distance| {
        (ray.origin - sphere.center + ray.direction * distance) * f32::from(distance > 0.0)
    };
    Aabb => ray_aabb, |aabb, ray, _| entry_face(aabb_slabs(&ray, &aabb));
    Obb => ray_obb, |obb, ray, _| entry_face(obb_slabs(&ray, &obb)).combine(&obb.axes);
    Plane => ray_plane, |plane, _ray, _| plane.normal;
    Triangle => ray_triangle, |triangle, ray, _| rough_normal(&triangle.relative_to(ray.origin));
}

#[inline(always)]
fn hits<L: Lanes, T: Cast>(ray: &WideRay<L>, target: &T::WideTwin<L>) -> L::Mask {
    T::cast(ray, target).0
}

#[inline(always)]
fn ray_triangle<L: Lanes>(
    ray: &WideRay<L>,
    triangle: &<Triangle as Layout>::WideTwin<L>,
) -> (L::Mask, L) {
    let (hit, distance, _) = Aim::new(ray).cast(triangle, L::everywhere());
    (hit, distance)
}

/// The axis of the slab that is entered last; zero if the ray starts within them all.
fn entry_face(slabs: [Interval<f32>; 3]) -> Wide3<f32> {
    let (mut face, mut latest) = (Vec3::ZERO, -f32::MIN_POSITIVE);
    for (slab, axis) in slabs.into_iter().zip([Vec3::X, Vec3::Y, Vec3::Z]) {
        if slab.enter > latest {
            (face, latest) = (axis, slab.enter);
        }
    }
    Wide3::splat(face)
}
