//! What each kind of call asks of a shape that it is given.
//!
//! A plain shape gets these traits from the tables of tests. One that borrows its data, or whose kind is known only at
//! run time, implements them in its own module.

use super::cast::RayTarget;
use super::overlap::{Intersects, MetBy};
use super::planes::Sided;
use crate::shape::{Aabb, Shape, with_volumes};

/// A shape that can be the query of a batch or a tree whose shapes are `S`.
#[diagnostic::on_unimplemented(message = "widehit cannot test `{Self}` against `{S}`")]
pub(crate) trait Sifts<S: Shape>: Copy {
    /// Runs `search` with this shape as the query: through `Sieve::exact` if it has a SIMD test, and otherwise
    /// through `Sieve::rough`.
    fn sift<F: Sieve<S>>(&self, search: F) -> F::Found;
}

/// A search among many shapes, in lanes.
pub(crate) trait Sieve<S: Shape> {
    type Found;

    fn exact<Q: Intersects<S>>(self, query: &Q) -> Self::Found;

    /// Searches with a query that has no SIMD test. The shapes near its `bounds` are passed to
    /// `touches`, one at a time.
    fn rough(self, bounds: &Aabb, touches: &dyn Fn(&S) -> bool) -> Self::Found
    where
        Aabb: Intersects<S>;
}

impl<Q: Intersects<S>, S: Shape> Sifts<S> for Q {
    #[inline(always)]
    fn sift<F: Sieve<S>>(&self, search: F) -> F::Found {
        search.exact(self)
    }
}

/// A shape that can be the query of a batch's contacts. Having contacts with an `S` proves that `S` is convex, and this
/// trait passes that proof to generic code.
#[diagnostic::on_unimplemented(message = "widehit has no contacts between `{Self}` and `{S}`")]
pub(crate) trait Reaches<S> {
    /// `S` itself, under a name that generic code knows to be convex.
    type ReachedShape: super::Bounded;

    fn reached(shape: S) -> Self::ReachedShape;
}

macro_rules! convex_operand {
    ($($convex:ident),*) => {
        convex_operand!(@bounds $($convex),*; $($convex,)* Ray, Plane, Frustum);
        $(impl ConvexOperand for $crate::$convex {})*
    };
    (@bounds $($convex:ident),*; $($shape:ident),*) => {
        /// Bundles the bounds of every call that takes a convex shape. Each type implements it by name, so that misuse
        /// gets one compiler error, and not one for each bound.
        #[diagnostic::on_unimplemented(message = "`{Self}` is not a convex shape")]
        pub(crate) trait ConvexOperand:
            RayTarget + Sided $(+ Reaches<$crate::$convex>)* $(+ MetBy<$crate::$shape> + Sifts<$crate::$shape>)*
        {
        }
    };
}

with_volumes!(convex_operand!(Vec3, Triangle,));
