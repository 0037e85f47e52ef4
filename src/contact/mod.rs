//! Separations, manifolds and casts: their results, and the calls on shapes and batches.
//!
//! All of them take one path. `rows` lays the pairs out as columns, whatever they came from, and one of
//! the `kernels` runs over those. So the library holds a single loop for each pair of shapes and question.

mod batches;
mod kernels;
mod results;
mod rows;

pub(crate) use kernels::{Answer, AsVolume, Kernel};
pub use kernels::{Collider, Collides};
pub(crate) use results::store_manifolds;
pub use results::{Manifold, ManifoldPoint, Separation, ShapeHit};
pub(crate) use rows::{Rows, Table};

use crate::math::Vec3;
use crate::shape::{Aabb, AsShape, Capsule, Obb, Sphere, Triangle};

macro_rules! methods {
    ($($shape:ty),*) => {$(
        impl $shape {
            /// The signed distance to `other`, the normal toward it, and a point on each; `None` if either
            /// is empty.
            #[inline]
            pub fn separation<Other: AsShape>(&self, other: &Other) -> Option<Separation>
            where
                Self: Collides<Other::Shape>,
            {
                Collides::separation(self, &other.as_shape())
            }

            /// The patch in which it touches `other`, or comes within `margin` of it; `None` if it does
            /// not. A negative or NaN margin counts as zero.
            #[inline]
            pub fn manifold<Other: AsShape>(&self, other: &Other, margin: f32) -> Option<Manifold>
            where
                Self: Collides<Other::Shape>,
            {
                Collides::manifold(self, &other.as_shape(), margin)
            }

            /// Where this shape is stopped by `target` when it moves by `motion`.
            ///
            /// [`Bsp::sweep`](crate::Bsp::sweep) says what stops a shape. If both move, pass this one's
            /// motion minus the target's.
            #[inline]
            pub fn sweep_against<Other: AsShape>(
                &self,
                motion: impl Into<Vec3>,
                target: &Other,
            ) -> Option<ShapeHit>
            where
                Self: Collides<Other::Shape>,
            {
                Collides::sweep_against(self, motion, &target.as_shape())
            }
        }
    )*};
}

methods!(Vec3, Sphere, Aabb, Obb, Capsule, Triangle);
