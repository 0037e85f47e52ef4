//! A level as one shape of a pair, and as what a compound or another level searches.

use super::candidates::Candidates;
use super::contacts::{StopAtContact, Wanted};
use super::framed::Framed;
use super::in_level::{InLevel, with_point};
use super::overlap::StopAtFace;
use super::{Face, PlacedBsp};
use crate::batch::Bits;
use crate::contact::{Manifold, ShapeHit};
use crate::fixed::broken;
use crate::hull::AnyConvex;
use crate::kernel::Motion;
use crate::math::Vec3;
use crate::narrow::{ConcaveQuestion, Held, Piece, ask_concave};
use crate::shape::{Aabb, Kinds, only_for};

impl Piece for PlacedBsp<'_> {
    const KINDS: Kinds = Kinds::LEVEL;

    #[inline(always)]
    fn convex(&self) -> Option<AnyConvex<'_>> {
        None
    }

    #[inline(always)]
    fn concave(&self) -> Option<Held<'_>> {
        Some(Held::Level(self))
    }

    fn own_bounds(&self) -> Aabb {
        self.aabb()
    }
}

/// Queries of a level against a convex shape.
impl PlacedBsp<'_> {
    #[inline]
    pub(crate) fn face(&self, index: usize) -> Option<Face> {
        self.tag(index).map(|tag| Face { index, tag })
    }

    #[inline(always)]
    pub(super) fn framed<S>(&self, shape: S) -> Framed<S> {
        Framed { shape, placement: self.placement, options: self.options }
    }

    /// The deepest contact with `other` within `margin`, and its triangle. The level is the manifold's first shape.
    pub(crate) fn deepest_manifold(
        &self,
        other: &impl Piece,
        margin: f32,
    ) -> Option<(Face, Manifold)> {
        self.framed(*other).deepest_contact(self.level, margin)
    }

    pub(crate) fn stops(&self, mover: &impl Piece, motion: &Motion) -> Option<(Face, ShapeHit)> {
        let (face, impact) = self.true_impact(self.sweep_by(mover, *motion)?, mover);
        let hit = with_point(impact, mover, motion.delta, self.triangle(face.index)?);
        Some((face, hit.landed(mover, motion.delta, &|it| self.surround_on(face, it))))
    }

    /// Sweeps the level by `motion` against a still `target`, by sweeping the target the other way and
    /// converting the hit.
    pub(crate) fn pushes(&self, target: &impl Piece, motion: &Motion) -> Option<(Face, ShapeHit)> {
        let (face, hit) = self.stops(target, &motion.by(-motion.delta))?;
        let point = hit.point + motion.delta * hit.time - hit.normal * hit.depth;
        Some((face, ShapeHit { normal: Vec3::ZERO - hit.normal, point, ..hit }))
    }
}

/// Queries of a level against a compound or another level.
impl PlacedBsp<'_> {
    /// Answers `question` with `query` as the first shape and this level as the second, and gives the level's triangle.
    #[inline]
    pub(crate) fn asked_by<Q: ConcaveQuestion, P: Piece>(
        &self,
        question: Q,
        query: &P,
    ) -> Option<(Face, Q::Answer)> {
        let ([_, index], answer) =
            only_for!(P::KINDS, Kinds::CONCAVE, ask_concave(question, query, self))?;
        Some((self.face(index)?, answer))
    }

    /// [`InLevel::search`] for a `query` that is a compound or another level.
    #[cfg_attr(not(precompile), inline)]
    pub(super) fn search_by(&self, query: Held, stop: Option<StopAtFace>) -> bool {
        let bounds = match query {
            Held::Compound(compound) if stop.is_none() => return compound.touches_level(self),
            Held::Compound(compound) => compound.aabb(),
            Held::Level(other) => other.aabb(),
            Held::Convex(_) => broken(),
        };
        let touched = |candidates: &Candidates| {
            let triangles = candidates.indices().filter_map(|index| self.triangle(index));
            let mut touched = 0;
            for (position, triangle) in triangles.enumerate() {
                let is_touched = match query {
                    Held::Compound(compound) => {
                        compound.any_near(&triangle.aabb(), &mut |_, part| {
                            touched |= self.framed(*part).touched(self.level, candidates).0;
                            touched >> position & 1 == 1
                        })
                    }
                    Held::Level(other) => other.faces(&triangle).any(),
                    Held::Convex(_) => broken(),
                };
                touched |= u64::from(is_touched) << position;
            }
            Bits(touched)
        };
        let bounds = if bounds.is_empty() { bounds } else { self.placement.local_bounds(&bounds) };
        self.options.apply(self.level, |level| level.find_touched(&bounds, &touched, stop))
    }

    /// [`InLevel::each_contact`] for a `query` that is a compound. Another level gives no contacts.
    #[inline]
    pub(super) fn contacts_by(&self, query: Held, wanted: Wanted, stop: StopAtContact) -> bool {
        let Held::Compound(compound) = query else { return false };
        compound.on_level(self, wanted, &mut |[index, _], manifold| {
            self.face(index).is_some_and(|face| stop(face, manifold))
        })
    }
}
