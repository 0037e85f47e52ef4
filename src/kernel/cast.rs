//! Which test serves which target of a ray, and the point and normal of a hit.

use super::cylinder::{normal_of_hit, ray_cylinder};
use super::facet::rough_normal;
use super::line::Line;
use super::overlap::{Intersects, Overlap};
use super::ray_triangle::ShearedRay;
use super::rays::{
    Interval, aabb_slabs, obb_slabs, ray_aabb, ray_capsule, ray_obb, ray_plane, ray_sphere,
};
use crate::lanes::{Lanes, Wide3};
use crate::math::Vec3;
use crate::shape::{
    Aabb, Capsule, Cylinder, Layout, Obb, Operand, Plane, Ray, Shape, Sphere, Triangle, WideRay,
    every_volume_is,
};

/// Where a ray first touches a shape.
///
/// ```
/// # use widehit::{Aabb, Ray, Vec3};
/// let hit = Ray::new([0.0, 1.0, 1.0], Vec3::X).cast(&Aabb::new([2.0, 0.0, 0.0], [4.0; 3])).unwrap();
/// assert_eq!((hit.distance, hit.point, hit.normal), (2.0, Vec3::new(2.0, 1.0, 1.0), -Vec3::X));
/// ```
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
    #[inline]
    pub(crate) fn on<T: Cast>(ray: &Ray, target: &T, distance: f32) -> Self {
        Self::new(ray, distance, target.normal(ray, distance).into())
    }

    /// A key that sorts hits by distance, and then by `rank`. No distance is negative, so distances
    /// sort as their bits do.
    #[inline]
    pub(crate) fn order(&self, rank: u32) -> u64 {
        u64::from(self.distance.to_bits()) << 32 | u64::from(rank)
    }

    /// The hit at `distance` along `ray`. `normal` may have either sign and any length: it is normalised, and
    /// turned to face the ray.
    #[inline(always)]
    pub(crate) fn new(ray: &Ray, distance: f32, normal: Vec3) -> Self {
        let (mut unit, is_plain) = Wide3::<f32>::splat(normal).normalized();
        if !is_plain {
            unit = Wide3::splat(odd_normal(ray, normal.x, normal.y, normal.z));
        }
        let WideRayHit { distance, point, normal } = WideRayHit::new(&ray.wide(), distance, unit);
        Self { distance, point: point.into(), normal: normal.into() }
    }
}

/// Normalises a normal that is too long or too short to square. For a zero or non-finite one it gives the ray's unit
/// direction, or zero if there is none.
#[cold]
#[inline]
fn odd_normal(ray: &Ray, x: f32, y: f32, z: f32) -> Vec3 {
    Vec3::new(x, y, z).normalized().or_else(|| ray.direction.normalized()).unwrap_or(Vec3::ZERO)
}

#[derive(Clone, Copy)]
pub(crate) struct WideRayHit<L> {
    distance: L,
    point: Wide3<L>,
    normal: Wide3<L>,
}

impl<L: Lanes> WideRayHit<L> {
    /// The hit at `distance` along `ray`. The `unit` normal may have either sign, and is turned to face the ray.
    #[inline(always)]
    pub(crate) fn new(ray: &WideRay<L>, distance: L, unit: Wide3<L>) -> Self {
        let (zero, point) = (L::zero(), ray.origin + ray.direction * distance);
        let sign = L::select(unit.dot(ray.direction).gt(zero), L::splat(-1.0), L::splat(1.0));
        // Adding zero turns -0.0 into 0.0.
        Self { distance: distance + zero, point, normal: unit * sign + Wide3::all(zero) }
    }

    /// Gives `write` each of the `slots` with its lane's hit, and with that lane of `extra`.
    #[inline(always)]
    pub(crate) fn scatter<T>(self, extra: L, slots: &mut [T], write: impl Fn(&mut T, RayHit, f32)) {
        let Self { distance, point, normal } = self;
        let rows =
            L::rows_of([distance, point.x, point.y, point.z, normal.x, normal.y, normal.z, extra]);
        // Keep the rows in memory. Otherwise the compiler extracts each value from its register separately.
        let rows = core::hint::black_box(&rows);
        for (slot, &[distance, x, y, z, u, v, w, extra]) in slots.iter_mut().zip(rows) {
            let (point, normal) = (Vec3::new(x, y, z), Vec3::new(u, v, w));
            write(slot, RayHit { distance, point, normal }, extra);
        }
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

/// What [`Ray::cast`] takes.
#[diagnostic::on_unimplemented(message = "widehit cannot cast a ray at `{Self}`")]
pub(crate) trait RayTarget {
    fn hit_by(&self, ray: &Ray) -> Option<RayHit>;
}

impl<T: Target> RayTarget for T {
    #[inline]
    fn hit_by(&self, ray: &Ray) -> Option<RayHit> {
        ray.distance_to(self).map(|distance| RayHit::on(ray, self, distance))
    }
}

impl RayTarget for Vec3 {
    #[inline]
    fn hit_by(&self, ray: &Ray) -> Option<RayHit> {
        Sphere::new(*self, 0.0).hit_by(ray)
    }
}

impl Ray {
    /// Where the ray first touches a plane or any [`Convex`](crate::traits::Convex) shape. Volumes are solid, and
    /// triangles and planes two-sided.
    #[inline]
    pub fn cast<T: Operand<OwnShape: RayTarget>>(&self, target: &T) -> Option<RayHit> {
        target.own_shape().hit_by(self)
    }

    /// The distance at which the ray first touches `target`, without the cost of a normal.
    #[inline(always)]
    pub(crate) fn distance_to<T: Cast>(&self, target: &T) -> Option<f32> {
        let (hit, distance) = T::cast::<f32>(&self.wide(), &target.wide());
        hit.then_some(distance)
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
    Capsule => ray_capsule, |capsule, ray, distance| {
        let (axis, hit) = (Line::new(capsule.axis()), ray.origin - capsule.a + ray.direction * distance);
        let (fraction, offset) = axis.nearest_to_point(hit);
        axis.straighten(offset, fraction) * f32::from(distance > 0.0)
    };
    Cylinder => ray_cylinder, |cylinder, ray, distance| normal_of_hit(&ray, &cylinder, distance);
    Aabb => ray_aabb, |aabb, ray, _| entry_face(aabb_slabs(&ray, &aabb));
    Obb => ray_obb, |obb, ray, _| entry_face(obb_slabs(&ray, &obb)).combine(&obb.axes);
    Plane => ray_plane, |plane, _ray, _| plane.normal;
    Triangle => ray_triangle, |triangle, ray, _| rough_normal(&triangle.relative_to(ray.origin));
}

every_volume_is!(Target);

#[inline(always)]
fn hits<L: Lanes, T: Cast>(ray: &WideRay<L>, target: &T::WideTwin<L>) -> L::Mask {
    T::cast(ray, target).0
}

#[inline(always)]
fn ray_triangle<L: Lanes>(
    ray: &WideRay<L>,
    triangle: &<Triangle as Layout>::WideTwin<L>,
) -> (L::Mask, L) {
    let sheared = ShearedRay::new(ray);
    let missed = (!L::everywhere(), ray.max_distance);
    sheared
        .cast(&sheared.project(triangle, &sheared.view(triangle)), L::everywhere())
        .unwrap_or(missed)
}

/// The axis of the slab that is entered last; zero if the ray starts within them all.
#[inline]
fn entry_face(slabs: [Interval<f32>; 3]) -> Wide3<f32> {
    let (mut face, mut latest) = (Vec3::ZERO, -f32::MIN_POSITIVE);
    for (slab, axis) in slabs.into_iter().zip([Vec3::X, Vec3::Y, Vec3::Z]) {
        if slab.enter > latest {
            (face, latest) = (axis, slab.enter);
        }
    }
    Wide3::splat(face)
}
