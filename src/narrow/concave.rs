//! The pairs in which one is a level or a compound.
//!
//! Those are made of convex pieces, and any call that takes a shape may be given one. So this file, and no other, names
//! what later modules define.

use super::piece::{Member, Piece};
use super::question::{FindHit, FindManifold, FindSeparation, IsTouching};
use super::swings::FindSwing;
use crate::bsp::{PlacedBsp, meshes};
use crate::compound::{self, Compound};
use crate::contact::{Manifold, Separation, ShapeHit};
use crate::fixed::broken;
use crate::hull::OwnedConvex;
use crate::math::Vec3;
use crate::shape::{AsPrimitive, Kinds, Sphere, only_for};
use crate::swing::SwingHit;

/// Any shape, sorted into convex, level or compound for dispatch.
#[derive(Clone, Copy)]
pub(crate) enum Held<'a> {
    Convex(Member<'a>),
    Level(&'a PlacedBsp<'a>),
    Compound(&'a Compound<'a>),
}

impl<'a> Held<'a> {
    #[inline(always)]
    pub(crate) fn of(piece: &'a impl Piece) -> Option<Self> {
        let member = |shape| Self::Convex(Member { shape, tables: piece.tables() });
        piece.convex().map(member).or_else(|| piece.concave())
    }

    /// The part or triangle with this `index`. A convex shape is its own only piece.
    #[inline]
    pub(crate) fn piece(&self, index: usize) -> Option<OwnedConvex<'a>> {
        match self {
            Self::Convex(member) => Some(member.shape.into()),
            Self::Level(level) => Some(OwnedConvex::Primitive(level.triangle(index)?.primitive())),
            Self::Compound(compound) => compound.placed_part(index),
        }
    }
}

/// The part or triangle of `shape` that is nearest to the `point`, or `None` if the shape is convex.
#[inline]
pub(crate) fn piece_at<P: Piece>(
    shape: &P,
    point: impl FnOnce() -> Option<Vec3>,
) -> Option<OwnedConvex<'_>> {
    let whole = shape.concave().filter(|_| shape.is_concave())?;
    let (question, point) = (FindSeparation(f32::INFINITY), Sphere::new(point()?, 0.0));
    let ([_, index], _) =
        only_for!(P::KINDS, Kinds::CONCAVE, ask_concave(question, &point, shape))?;
    whole.piece(index)
}

/// An optional answer, with the index of each shape's part or triangle. An index is zero for a convex shape, and
/// wherever the question is only whether they touch.
pub(crate) type Named<T> = Option<([usize; 2], T)>;

pub(crate) trait ConcaveQuestion: Copy {
    type Answer;

    /// Answers for a level and a convex shape, with the index of the level's triangle.
    fn of_level(
        self,
        _level: &PlacedBsp,
        _other: &impl Piece,
        _is_level_first: bool,
    ) -> Option<(usize, Self::Answer)> {
        None
    }

    fn of_levels(self, _: [&PlacedBsp; 2]) -> Named<Self::Answer> {
        None
    }

    /// Answers for a pair of which at least one is a compound.
    fn of_compound(self, _: [Held; 2]) -> Named<Self::Answer> {
        None
    }

    #[inline]
    fn with_level(
        self,
        level: &PlacedBsp,
        other: &impl Piece,
        is_first: bool,
    ) -> Named<Self::Answer> {
        let (face, answer) = self.of_level(level, other, is_first)?;
        Some((if is_first { [face, 0] } else { [0, face] }, answer))
    }
}

/// Answers `question` for a pair of which at least one is a level or a compound.
#[inline]
pub(crate) fn ask_concave<Q: ConcaveQuestion, A: Piece, B: Piece>(
    question: Q,
    a: &A,
    b: &B,
) -> Named<Q::Answer> {
    match [Held::of(a)?, Held::of(b)?] {
        pair @ ([Held::Compound(_), _] | [_, Held::Compound(_)]) => {
            only_for!(A::KINDS.and(B::KINDS), Kinds::COMPOUND, question.of_compound(pair))
        }
        [Held::Level(a), Held::Level(b)] => {
            only_for!(
                A::KINDS,
                Kinds::LEVEL,
                only_for!(B::KINDS, Kinds::LEVEL, question.of_levels([a, b]))
            )
        }
        [Held::Level(level), Held::Convex(_)] => {
            only_for!(A::KINDS, Kinds::LEVEL, question.with_level(level, b, true))
        }
        [Held::Convex(_), Held::Level(level)] => {
            only_for!(B::KINDS, Kinds::LEVEL, question.with_level(level, a, false))
        }
        [Held::Convex(_), Held::Convex(_)] => broken(),
    }
}

macro_rules! concave_questions {
    ($($question:ty => $answer:ty, |$self:ident| {
        level($level:ident, $other:ident, $is_first:pat_param): $of_level:expr,
        $(levels($levels:ident): $of_levels:expr,)?
        compound($pair:ident): $of_compound:expr,
    })*) => {$(
        impl ConcaveQuestion for $question {
            type Answer = $answer;

            #[inline]
            fn of_level($self, $level: &PlacedBsp, $other: &impl Piece, $is_first: bool) -> Option<(usize, $answer)> {
                $of_level
            }

            $(
                #[inline]
                fn of_levels($self, $levels: [&PlacedBsp; 2]) -> Named<$answer> {
                    $of_levels
                }
            )?

            #[inline]
            fn of_compound($self, $pair: [Held; 2]) -> Named<$answer> {
                $of_compound
            }
        }
    )*};
}

concave_questions! {
    IsTouching => (), |self| {
        level(level, other, _): level.faces(other).any().then_some((0, ())),
        levels(levels): meshes::touch(levels).then_some(([0; 2], ())),
        compound(pair): compound::touch(pair).then_some(([0; 2], ())),
    }
    FindSeparation => Separation, |self| {
        level(level, other, is_first): level.separation_of(other, self.0)
            .map(|(face, found)| (face.index, if is_first { found.swapped() } else { found })),
        levels(levels): meshes::separation(levels, self.0).map(|([a, b], found)| ([a.index, b.index], found)),
        compound(pair): compound::separation(pair, self.0),
    }
    FindManifold => Manifold, |self| {
        level(level, other, is_first): level.deepest_manifold(other, self.0)
            .map(|(face, found)| (face.index, if is_first { found } else { found.swapped() })),
        compound(pair): compound::deepest_manifold(pair, self.0),
    }
    FindHit<'_> => ShapeHit, |self| {
        level(level, other, moves): if moves { level.pushes(other, self.0) } else { level.stops(other, self.0) }
            .map(|(face, hit)| (face.index, hit)),
        levels(levels): meshes::hit(levels, self.0),
        compound(pair): compound::hit(pair, self.0),
    }
    FindSwing<'_> => SwingHit, |self| {
        level(level, other, moves): level.first_swung(other, self, moves).map(|(face, hit)| (face.index, hit)),
        levels(levels): meshes::swing(levels, self),
        compound(pair): compound::swing(pair, self),
    }
}
