//! Which test serves which pair of shapes.

use super::boxes::{aabb_aabb, aabb_near_aabb, aabb_near_obb, aabb_obb, obb_near_obb, obb_obb};
use super::capsules::{
    capsule_aabb, capsule_capsule, capsule_near_aabb, capsule_near_capsule, capsule_near_obb,
    capsule_obb, capsule_sphere,
};
use super::contact::{
    aabb_cylinder, cylinder_capsule, cylinder_cylinder, cylinder_near_cylinder, cylinder_near_obb,
    cylinder_obb, cylinder_triangle,
};
use super::cylinder::cylinder_sphere;
use super::facing::Facing;
use super::figure::AsFigure;
use super::spheres::{
    near_aabb, near_obb, near_sphere, point_capsule, sphere_aabb, sphere_obb, sphere_sphere,
};
use super::triangle_pair::triangle_triangle;
use super::triangles::{aabb_triangle, capsule_triangle, obb_triangle, sphere_triangle};
use crate::lanes::Lanes;
use crate::math::Vec3;
use crate::shape::{
    Aabb, Capsule, Cylinder, Layout, Obb, Operand, Shape, Sphere, Triangle, WideAabb, WideSphere,
    every_volume_is, with_volumes,
};

/// Marks the pairs of shapes that `intersects` and the batch queries accept. This trait is sealed.
#[diagnostic::on_unimplemented(message = "widehit cannot test `{Self}` against `{Other}`")]
pub trait Intersects<Other: Shape>: Shape + Overlap<Other> + AsFigure {
    /// Whether the two shapes share a point, as for [`Sphere::intersects`].
    #[inline]
    fn intersects(&self, other: &Other) -> bool {
        Self::overlap::<f32>(&self.wide(), &other.wide())
    }
}

pub(crate) trait Overlap<Other: Layout>: Layout {
    /// This test with `Other` as the query and `Self` in the lanes. Where both orders share a test, this names the
    /// other order's type, so that they share its code too.
    type WithSecondAsQuery: Facing<Query = Other, Row = Self>;

    /// Whether `screen` is cheaper than `overlap`.
    const SCREENED: bool = false;

    /// A cheap part of the test. It passes every lane that `overlap` passes, whatever the values.
    #[inline(always)]
    fn screen<L: Lanes>(_: &Self::WideTwin<L>, _: &Other::WideTwin<L>) -> L::Mask {
        L::everywhere()
    }

    /// The lanes in which the two shapes touch.
    fn overlap<L: Lanes>(a: &Self::WideTwin<L>, b: &Other::WideTwin<L>) -> L::Mask;
}

pairs! {
    (a: Sphere, b: Sphere) symmetric => sphere_sphere, (a, b), after near_sphere;
    (a: Aabb, b: Aabb) symmetric => aabb_aabb, (a, b), after aabb_near_aabb;
    (a: Obb, b: Obb) => obb_obb, (a, b), after obb_near_obb;
    (a: Sphere, b: Aabb) or_swapped => sphere_aabb, (a, b), after near_aabb;
    (a: Sphere, b: Obb) or_swapped => sphere_obb, (a, b), after near_obb;
    (a: Aabb, b: Obb) or_swapped => aabb_obb, (a, b), after aabb_near_obb;
    (a: Capsule, b: Capsule) => capsule_capsule, (a, b), after capsule_near_capsule;
    (a: Capsule, b: Sphere) or_swapped => capsule_sphere, (a, b);
    (a: Capsule, b: Aabb) or_swapped => capsule_aabb, (a, b), after capsule_near_aabb;
    (a: Capsule, b: Obb) or_swapped => capsule_obb, (a, b), after capsule_near_obb;

    (a: Cylinder, b: Cylinder) => cylinder_cylinder, (a, b), after cylinder_near_cylinder;
    (a: Cylinder, b: Sphere) or_swapped => cylinder_sphere, (a, b);
    (a: Aabb, b: Cylinder) or_swapped => aabb_cylinder, (a, b);
    (a: Cylinder, b: Obb) or_swapped => cylinder_obb, (a, b), after cylinder_near_obb;
    (a: Cylinder, b: Capsule) or_swapped => cylinder_capsule, (a, b);

    (a: Vec3, b: Sphere) or_swapped => sphere_sphere, (&WideSphere::point(*a), b);
    (a: Vec3, b: Aabb) or_swapped => aabb_aabb, (&WideAabb::point(*a), b);
    (a: Vec3, b: Obb) or_swapped => sphere_obb, (&WideSphere::point(*a), b), after near_obb;
    (a: Vec3, b: Capsule) or_swapped => point_capsule, (a, b);
    (a: Vec3, b: Cylinder) or_swapped => cylinder_sphere, (b, &WideSphere::point(*a));

    (a: Sphere, b: Triangle) or_swapped => sphere_triangle, (a, b);
    (a: Aabb, b: Triangle) or_swapped => aabb_triangle, (a, b);
    (a: Obb, b: Triangle) or_swapped => obb_triangle, (a, b);
    (a: Capsule, b: Triangle) or_swapped => capsule_triangle, (a, b);
    (a: Cylinder, b: Triangle) or_swapped => cylinder_triangle, (a, b);
    (a: Triangle, b: Triangle) => triangle_triangle, (a, b, L::zero());
}

every_volume_is!(with each Intersects);
every_volume_is!(Intersects<Vec3>, Intersects<Triangle>);

/// Whether the overlap test of `A` and `B` takes only a few dozen operations, judged by how few fields the two have.
pub(crate) const fn has_short_test<A: Shape, B: Shape>() -> bool {
    A::FIELDS + B::FIELDS <= 2 * Aabb::FIELDS
}

/// The second shape of `First::intersects`: one that it [`Intersects`], or a hull.
#[diagnostic::on_unimplemented(message = "widehit cannot test `{First}` against `{Self}`")]
pub(crate) trait MetBy<First> {
    fn is_met_by(&self, first: &First) -> bool;
}

impl<First: Intersects<S>, S: Shape> MetBy<First> for S {
    #[inline(always)]
    fn is_met_by(&self, first: &First) -> bool {
        first.intersects(self)
    }
}

macro_rules! methods {
    ($($shape:ident),*) => {$(
        impl $crate::$shape {
            /// Whether it shares a point with another shape, a [`Hull`](crate::Hull) or an
            /// [`AnyShape`](crate::AnyShape). Touching counts.
            ///
            /// It never misses, and may say yes across a gap below [`TOLERANCE`](crate::TOLERANCE).
            ///
            /// ```
            /// # use widehit::{Aabb, Sphere};
            /// let ball = Sphere::new([0.0; 3], 1.0);
            /// assert!(ball.intersects(&Aabb::new([0.5; 3], [2.0; 3])));
            /// assert!(!Aabb::new([0.75; 3], [2.0; 3]).intersects(&ball));
            /// ```
            #[inline]
            pub fn intersects<Other: Operand<OwnShape: MetBy<Self>>>(&self, other: &Other) -> bool {
                other.own_shape().is_met_by(self)
            }
        }
    )*};
}

with_volumes!(methods!(Vec3, Triangle, Plane, Ray, Frustum,));
