//! Which test serves which pair of shapes.

use super::boxes::{aabb_aabb, aabb_near_obb, aabb_obb, obb_near_obb, obb_obb};
use super::spheres::{near_aabb, near_obb, near_sphere, sphere_aabb, sphere_obb, sphere_sphere};
use crate::lanes::Lanes;
use crate::math::Vec3;
use crate::shape::{Aabb, Layout, Obb, Shape, Sphere, WideAabb, WideSphere};

/// Marks the pairs of shapes that `intersects` and the batch queries accept. This trait is sealed.
#[diagnostic::on_unimplemented(message = "widehit cannot test `{Self}` against `{Other}`")]
pub trait Intersects<Other: Shape>: Overlap<Other> {}

pub trait Overlap<Other: Layout>: Layout {
    /// A cheap first part of the test. It is a factor of `overlap`, so it passes all that does.
    fn screen<L: Lanes>(a: &Self::Wide<L>, b: &Other::Wide<L>) -> L::Mask;

    /// The lanes in which the two shapes touch.
    fn overlap<L: Lanes>(a: &Self::Wide<L>, b: &Other::Wide<L>) -> L::Mask;
}

/// Pairs two shapes with a screen and a test. Two types get the same ones in both orders.
macro_rules! pairs {
    ($(
        ($a:ident: $first:ty, $b:ident: $second:ty) $($both:ident)?
            => $screen:path, $test:path, $arguments:tt;
    )*) => {$(
        pairs!(@one $first, $second, $a, $b, $screen, $test, $arguments);
        pairs!(@swapped $($both)? [$second, $first, $b, $a, $screen, $test, $arguments]);
    )*};
    (@swapped [$($pair:tt)*]) => {};
    (@swapped or_swapped [$($pair:tt)*]) => { pairs!(@one $($pair)*); };
    (@one $first:ty, $second:ty, $a:ident, $b:ident, $screen:path, $test:path, $arguments:tt) => {
        impl Intersects<$second> for $first {}

        impl Overlap<$second> for $first {
            #[inline(always)]
            fn screen<L: Lanes>($a: &Self::Wide<L>, $b: &<$second as Layout>::Wide<L>) -> L::Mask {
                $screen $arguments
            }

            #[inline(always)]
            fn overlap<L: Lanes>($a: &Self::Wide<L>, $b: &<$second as Layout>::Wide<L>) -> L::Mask {
                $test $arguments
            }
        }
    };
}

pairs! {
    (a: Sphere, b: Sphere) => near_sphere, sphere_sphere, (a, b);
    (a: Aabb, b: Aabb) => aabb_aabb, aabb_aabb, (a, b);
    (a: Obb, b: Obb) => obb_near_obb, obb_obb, (a, b);
    (a: Sphere, b: Aabb) or_swapped => near_aabb, sphere_aabb, (a, b);
    (a: Sphere, b: Obb) or_swapped => near_obb, sphere_obb, (a, b);
    (a: Aabb, b: Obb) or_swapped => aabb_near_obb, aabb_obb, (a, b);
    (a: Vec3, b: Sphere) or_swapped => near_sphere, sphere_sphere, (&WideSphere::point(*a), b);
    (a: Vec3, b: Aabb) or_swapped => aabb_aabb, aabb_aabb, (&WideAabb::point(*a), b);
    (a: Vec3, b: Obb) or_swapped => near_obb, sphere_obb, (&WideSphere::point(*a), b);
}

macro_rules! methods {
    ($($shape:ty),*) => {$(
        impl $shape {
            /// Whether the two shapes share a point. Touching counts.
            ///
            /// It never misses, and may say yes across a gap below [`TOLERANCE`](crate::TOLERANCE).
            #[inline]
            pub fn intersects<Other: Shape>(&self, other: &Other) -> bool
            where
                Self: Intersects<Other>,
            {
                Self::overlap::<f32>(&self.wide(), &other.wide())
            }
        }
    )*};
}

methods!(Vec3, Sphere, Aabb, Obb);
