//! Implements the operand traits for shapes and pairs that have no kernel in lanes, so that any call can take them.

use super::figures::Toucher;
use super::piece::Piece;
use crate::hull::Hull;
use crate::kernel::{Intersects, MetBy, Reaches, Sieve, Sifts};
use crate::math::Vec3;
use crate::shape::{Aabb, Frustum, Plane, Ray, Shape, Triangle};

/// Implements each trait of `kernel/operands.rs` that follows from being a [`Piece`](super::Piece).
macro_rules! piece_operand {
    ($piece:ty) => {
        impl $crate::shape::Operand for $piece {
            type OwnShape = Self;

            #[inline(always)]
            fn own_shape(&self) -> impl core::ops::Deref<Target = Self> {
                self
            }
        }

        impl $crate::kernel::ConvexOperand for $piece {}

        impl $crate::narrow::Toucher for $piece {
            #[inline(always)]
            fn is_touching(&self, other: &impl $crate::narrow::Piece, is_first: bool) -> bool {
                $crate::narrow::pieces_touch(self, other, is_first)
            }
        }

        // A piece can be tested against whatever an AABB can.
        impl<First: $crate::kernel::Intersects<$crate::Aabb>> $crate::kernel::MetBy<First>
            for $piece
        {
            #[inline]
            fn is_met_by(&self, first: &First) -> bool {
                $crate::narrow::Toucher::is_touching(first, self, true)
            }
        }

        impl<S: $crate::kernel::Bounded> $crate::kernel::Reaches<S> for $piece {
            type ReachedShape = S;

            #[inline(always)]
            fn reached(shape: S) -> S {
                shape
            }
        }
    };
}

pub(crate) use piece_operand;

piece_operand!(Hull<'_>);

impl<S: Shape + Toucher> Sifts<S> for Hull<'_>
where
    Aabb: Intersects<S>,
{
    #[inline]
    fn sift<F: Sieve<S>>(&self, search: F) -> F::Found {
        search.rough(&self.aabb(), &|other| other.is_touching(self, false))
    }
}

/// Pairs that have no test in lanes. They are tested one at a time, with a point as a sphere and a triangle as a hull.
macro_rules! without_lanes {
    ($(($convex:ident, $other:ident) $($or_swapped:ident)?;)*) => {$(
        impl MetBy<$other> for $convex {
            #[inline]
            fn is_met_by(&self, first: &$other) -> bool {
                first.is_touching(self, true)
            }
        }

        impl Sifts<$other> for $convex {
            #[inline]
            fn sift<F: Sieve<$other>>(&self, search: F) -> F::Found {
                search.rough(&self.own_bounds(), &|other| other.is_touching(self, false))
            }
        }

        $(without_lanes!(@$or_swapped $convex, $other);)?
    )*};
    (@or_swapped $convex:ident, $other:ident) => {
        impl MetBy<$convex> for $other {
            #[inline]
            fn is_met_by(&self, first: &$convex) -> bool {
                self.is_touching(first, false)
            }
        }
    };
}

without_lanes! {
    (Vec3, Vec3);
    (Vec3, Triangle);
    (Triangle, Vec3);
    (Vec3, Ray) or_swapped;
    (Vec3, Plane) or_swapped;
    (Triangle, Plane) or_swapped;
    (Triangle, Frustum) or_swapped;
}

impl Reaches<Self> for Triangle {
    type ReachedShape = Self;

    #[inline(always)]
    fn reached(shape: Self) -> Self {
        shape
    }
}
