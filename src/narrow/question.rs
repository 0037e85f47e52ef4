//! The queries on a pair of shapes (overlap, separation, manifold and cast), and the dispatch that picks a
//! test for the pair.

use super::concave::ask_concave;
use super::cylinders::CylinderTests;
use super::hulls::HullTests;
use super::piece::Tables;
use super::piece::{Piece, Question};
use crate::contact::{Answer, Collides, Manifold, Separation, ShapeHit};
use crate::fixed::Assured;
use crate::hull::{AnyConvex, cylinder, hit_between, manifold_between, separation_between, touch};
use crate::kernel::{Intersects, Motion};
use crate::shape::{Kinds, Layout, Shape, Triangle, only_for, with_primitive};

/// Answers `question` for `a` and `b`, in that order, with the test that serves their kinds of shape.
#[inline(always)]
pub(crate) fn ask<Q: Question, A: Piece, B: Piece>(question: Q, a: &A, b: &B) -> Option<Q::Answer> {
    let (Some(first), Some(second)) = (a.convex(), b.convex()) else {
        return only_for!(
            A::KINDS.and(B::KINDS),
            Kinds::CONCAVE,
            ask_concave(question, a, b).map(|(_, it)| it)
        );
    };
    let has_cylinder = const { A::KINDS.and(B::KINDS).has(Kinds::CYLINDER) }
        && first.cylinder().or(second.cylinder()).is_some();
    if has_cylinder && const { !A::NAMES_CYLINDERS && !B::NAMES_CYLINDERS } {
        return ask_held(question, [&first, &second], a.tables().or(b.tables()));
    }
    let (AnyConvex::Primitive(own), AnyConvex::Primitive(other)) = (&first, &second) else {
        return if const { A::NAMES_CYLINDERS || B::NAMES_CYLINDERS } && has_cylinder {
            only_for!(
                A::KINDS.and(B::KINDS),
                Kinds::HULL,
                question.of_hull_and_cylinder(&first, &second)
            )
        } else if const { A::NAMES_HULLS || B::NAMES_HULLS } {
            question.of_hull(&first, &second)
        } else {
            ask_held(question, [&first, &second], a.tables().or(b.tables()))
        };
    };
    with_primitive!(named::<A, B>(), own,
        volume => with_primitive!(named::<B, A>(), other, other => question.of_shapes(volume, other)),
        triangle => with_primitive!(named::<B, A>(), other,
            volume => question.of_shapes(triangle, volume),
            other => question.of_triangles(triangle, other)
        )
    )
}

/// The kinds of `A` whose tests `ask` calls directly in a pair with a `B`. Cylinders are left out unless one of the two
/// types shows that the program uses them, so that other programs do not link their tests.
pub(super) const fn named<A: Piece, B: Piece>() -> Kinds {
    if A::NAMES_CYLINDERS || B::NAMES_CYLINDERS {
        A::KINDS
    } else {
        A::KINDS.without(Kinds::CYLINDER)
    }
}

/// Answers `question` for a pair with a hull or a cylinder that a tree or a world holds. The test is reached through
/// the function pointers in `tables`, so that a program without such shapes does not link it.
#[inline(always)]
pub(crate) fn ask_held<Q: Question>(
    question: Q,
    [a, b]: [&AnyConvex; 2],
    tables: Tables,
) -> Option<Q::Answer> {
    match a.cylinder().or(b.cylinder()) {
        Some(_) => tables.cylinders.map(|tests| question.of_held_cylinder(a, b, tests)).assured(),
        None => tables.hulls.map(|tests| question.of_held_hull(a, b, tests)).assured(),
    }
}

/// Answers `question` for a pair in which at least one shape is a cylinder. That shape goes to `ask` with its concrete
/// type, so that no test of a pair without a cylinder is linked.
#[inline]
pub(super) fn ask_cylinder<Q: Question>(
    question: Q,
    a: &AnyConvex,
    b: &AnyConvex,
) -> Option<Q::Answer> {
    match a.cylinder() {
        Some(cylinder) => ask(question, cylinder, b),
        None => ask(question, a, b.cylinder()?),
    }
}

/// Asks whether two shapes share a point. The answer is `Some(())` if they do.
#[derive(Clone, Copy)]
pub(crate) struct IsTouching;

/// Asks for the separation of two shapes, if their distance is within the given margin.
#[derive(Clone, Copy)]
pub(crate) struct FindSeparation(pub f32);

/// Asks for the contact manifold of two shapes, with the given margin.
#[derive(Clone, Copy)]
pub(crate) struct FindManifold(pub f32);

/// Asks where the second shape stops the first, which moves. The caller must check that the motion
/// [admits](Motion::admits) the hit.
#[derive(Clone, Copy)]
pub(crate) struct FindHit<'a>(pub &'a Motion);

macro_rules! questions {
    ($($question:ty => $answer:ty, |$self:ident, $a:ident, $b:ident| {
        shapes: $of_shapes:expr,
        hull: $test:ident or $entry:ident, $arguments:tt $(.$then:ident($value:expr))?,
        hull and cylinder: $with_cylinder:expr,
        $(triangles: $of_triangles:expr,)?
    })*) => {$(
        impl Question for $question {
            #[inline]
            fn of_shapes<A: Intersects<B> + Collides<B>, B: Shape>($self, $a: &A, $b: &B) -> Option<$answer> {
                $of_shapes
            }

            #[inline]
            fn of_hull($self, $a: &AnyConvex, $b: &AnyConvex) -> Option<$answer> {
                $test $arguments $(.$then($value))?
            }

            #[inline]
            fn of_held_hull($self, $a: &AnyConvex, $b: &AnyConvex, tests: &HullTests) -> Option<$answer> {
                (tests.$entry) $arguments $(.$then($value))?
            }

            #[inline]
            fn of_hull_and_cylinder($self, $a: &AnyConvex, $b: &AnyConvex) -> Option<$answer> {
                $with_cylinder
            }

            #[inline]
            fn of_held_cylinder($self, $a: &AnyConvex, $b: &AnyConvex, tests: &CylinderTests) -> Option<$answer> {
                (tests.$entry) $arguments $(.$then($value))?
            }

            $(
                #[inline]
                fn of_triangles($self, $a: &Triangle, $b: &Triangle) -> Option<$answer> {
                    $of_triangles
                }
            )?
        }
    )*};
}

questions! {
    IsTouching => (), |self, a, b| {
        shapes: a.intersects(b).then_some(()),
        hull: touch or touch, (a, b).then_some(()),
        hull and cylinder: cylinder::touch(a, b, 0.0),
        triangles: Intersects::intersects(a, b).then_some(()),
    }
    FindSeparation => Separation, |self, a, b| {
        shapes: a.one_separation(b, self.0, false),
        hull: separation_between or separation, (a, b, self.0),
        hull and cylinder: cylinder::separation(a, b, self.0),
    }
    FindManifold => Manifold, |self, a, b| {
        shapes: a.manifold(b, self.0),
        hull: manifold_between or manifold, (a, b, self.0),
        hull and cylinder: cylinder::manifold(a, b, self.0),
    }
    FindHit<'_> => ShapeHit, |self, a, b| {
        shapes: ShapeHit::kernel::<A, B>()
            .once([a.fields(), b.fields(), self.0.delta.fields()], self.0.inside_slops),
        hull: hit_between or hit, (a, self.0, b),
        hull and cylinder: cylinder::hit(a, self.0, b),
    }
}
