//! Lets a piece that is not plain data be given to the calls that take a shape.

use super::figures::Toucher;
use crate::hull::Hull;
use crate::kernel::{Intersects, Sieve, Sifts};
use crate::shape::{Aabb, Shape};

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

        impl $crate::narrow::Toucher for $piece {
            #[inline(always)]
            fn is_touching(&self, other: &impl $crate::narrow::Piece, is_first: bool) -> bool {
                $crate::narrow::pieces_touch(self, other, is_first)
            }
        }

        // Whatever an AABB can be tested against, these can.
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
