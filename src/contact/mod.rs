//! Separations, manifolds and casts: their results, and the calls on shapes and batches.
//!
//! All of them take one path. `rows` lays the pairs out as columns, whatever they came from, and one of
//! the `kernels` runs over those. So the library holds a single loop for each pair of shapes and question.

mod batches;
mod kernels;
mod results;
mod rows;

pub(crate) use kernels::{Answer, Kernel};
pub use kernels::{Collider, Collides};
pub use results::{Manifold, ManifoldPoint, Separation, ShapeHit};
pub(crate) use results::{store_manifolds, store_separations};
pub(crate) use rows::{Rows, Table};

use crate::math::Vec3;
use crate::shape::{Aabb, AsShape, Capsule, Obb, Sphere, Triangle};

/// What the contacts of a `First` take: a shape that it [`Collides`] with, a point in any form, or a hull.
#[diagnostic::on_unimplemented(message = "widehit has no contacts between `{First}` and `{Self}`")]
pub(crate) trait CollidesOrHull<First> {
    fn separation_after(&self, first: &First) -> Option<Separation>;
    fn manifold_after(&self, first: &First, margin: f32) -> Option<Manifold>;
    fn stops(&self, mover: &First, motion: Vec3) -> Option<ShapeHit>;
}

impl<First: Collides<T::Shape>, T: AsShape> CollidesOrHull<First> for T {
    #[inline]
    fn separation_after(&self, first: &First) -> Option<Separation> {
        first.separation(&self.as_shape())
    }

    #[inline]
    fn manifold_after(&self, first: &First, margin: f32) -> Option<Manifold> {
        first.manifold(&self.as_shape(), margin)
    }

    #[inline]
    fn stops(&self, mover: &First, motion: Vec3) -> Option<ShapeHit> {
        mover.sweep_against(motion, &self.as_shape())
    }
}

macro_rules! methods {
    ($($shape:ty),*) => {$(
        impl $shape {
            /// The signed distance to `other`, the normal toward it, and a point on each; `None` if either
            /// is empty. Here and below, `other` may be a [`Hull`](crate::Hull).
            ///
            /// ```
            /// # use widehit::{Sphere, Vec3};
            /// let gap = Sphere::new([0.0; 3], 1.0).separation(&Sphere::new([4.0, 0.0, 0.0], 1.0)).unwrap();
            /// assert_eq!((gap.distance, gap.normal), (2.0, Vec3::X));
            /// ```
            #[inline]
            pub fn separation<Other: CollidesOrHull<Self>>(&self, other: &Other) -> Option<Separation> {
                other.separation_after(self)
            }

            /// The patch in which it touches `other`, or comes within `margin` of it; `None` if it does
            /// not. A negative or NaN margin counts as zero.
            ///
            /// ```
            /// # use widehit::{Aabb, Capsule};
            /// let floor = Aabb::new([-9.0, -1.0, -9.0], [9.0, 0.0, 9.0]);
            /// let log = Capsule::new([-1.0, 0.75, 0.0], [1.0, 0.75, 0.0], 0.5);
            /// assert_eq!(floor.manifold(&log, 0.5).unwrap().points().len(), 2);
            /// assert!(floor.manifold(&log, 0.1).is_none());
            /// ```
            #[inline]
            pub fn manifold<Other: CollidesOrHull<Self>>(&self, other: &Other, margin: f32) -> Option<Manifold> {
                other.manifold_after(self, margin)
            }

            /// Where this shape is stopped by `target` when it moves by `motion`.
            ///
            /// [`Bsp::sweep`](crate::Bsp::sweep) says what stops a shape. If both move, pass this one's
            /// motion minus the target's.
            ///
            /// ```
            /// # use widehit::Sphere;
            /// let (ball, target) = (Sphere::new([0.0; 3], 1.0), Sphere::new([4.0, 0.0, 0.0], 1.0));
            /// assert_eq!(ball.sweep_against([8.0, 0.0, 0.0], &target).unwrap().time, 0.25);
            /// assert!(ball.sweep_against([0.0, 8.0, 0.0], &target).is_none());
            /// ```
            #[inline]
            pub fn sweep_against<Other: CollidesOrHull<Self>>(
                &self,
                motion: impl Into<Vec3>,
                target: &Other,
            ) -> Option<ShapeHit> {
                target.stops(self, motion.into())
            }
        }
    )*};
}

methods!(Vec3, Sphere, Aabb, Obb, Capsule, Triangle);
