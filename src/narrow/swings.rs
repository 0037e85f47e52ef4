//! A swing of any two pieces.

use core::marker::PhantomData;

use super::concave::{Named, ask_concave};
use super::piece::Piece;
use super::piece::Tables;
use super::question::{FindHit, FindSeparation, ask};
use crate::hull::AnyConvex;
use crate::kernel::Motion;
use crate::math::Vec3;
use crate::shape::{Aabb, Kinds};
use crate::swing::{Separate, Swing, SwingHit, first_touch};

/// Asks where the second shape stops the first, when each makes its swing. Hits after the time `latest` may be left
/// out.
#[derive(Clone, Copy)]
pub(crate) struct FindSwing<'a> {
    pub swings: [&'a Swing; 2],
    pub latest: f32,
}

impl FindSwing<'_> {
    #[inline]
    pub(crate) fn ask<A: Piece, B: Piece>(self, mover: &A, target: &B) -> Named<SwingHit> {
        if const { A::KINDS.and(B::KINDS).has(Kinds::CONCAVE) }
            && (mover.convex().is_none() || target.convex().is_none())
        {
            let (parts, hit) = ask_concave(self, mover, target)?;
            // A shape that starts inside may be deeper in the whole than in any one piece.
            let sweep = || ask(FindHit(&Motion::new(Vec3::ZERO)), mover, target);
            return Some((parts, if hit.starts_inside() { hit.leaving_as(sweep()) } else { hit }));
        }
        Some(([0; 2], self.of_convex(mover, target)?))
    }

    /// The first hit of two convex pieces; `None` also if either is a level or a compound.
    #[inline]
    pub(crate) fn of_convex<A: Piece, B: Piece>(self, mover: &A, target: &B) -> Option<SwingHit> {
        let tables = mover.tables().or(target.tables());
        let separate: Separate = &|&target, &mover| {
            let target = Turned::<B> { shape: target, tables, original: PhantomData };
            let mover = Turned::<A> { shape: mover, tables, original: PhantomData };
            ask(FindSeparation(f32::INFINITY), &target, &mover)
        };
        first_touch([&mover.convex()?, &target.convex()?], self.swings, self.latest, separate)
    }
}

/// A convex piece of the type `P`, in another pose.
#[derive(Clone, Copy)]
struct Turned<'a, P> {
    shape: AnyConvex<'a>,
    tables: Tables,
    original: PhantomData<P>,
}

impl<P: Piece> Piece for Turned<'_, P> {
    const KINDS: Kinds = P::KINDS.turned();
    const IS_HELD: bool = P::IS_HELD;

    #[inline(always)]
    fn convex(&self) -> Option<AnyConvex<'_>> {
        Some(self.shape)
    }

    fn own_bounds(&self) -> Aabb {
        self.shape.own_bounds()
    }

    #[inline(always)]
    fn tables(&self) -> Tables {
        self.tables
    }
}
