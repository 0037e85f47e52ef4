//! A world's queries on compounds. They go through a table of function pointers that the world gets with its first
//! compound, so a program without compounds does not link them.

use super::tables::WorldTables;
use super::{AnyShape, Part, WorldView};
use crate::bsp::Wanted;
use crate::compound::{self, Compound, Side, StopAtParts};
use crate::contact::{Separation, ShapeHit};
use crate::fixed::broken;
use crate::hull::OwnedConvex;
use crate::joined::Memo;
use crate::kernel::{Motion, RayHit};
use crate::math::{self, Vec3};
use crate::narrow::{Held, Named, Piece};
use crate::shape::{Aabb, Kinds, Ray, with_primitive};

/// A swept box: its bounds at the start, its motion in each unit of time, and the time at which the sweep ends.
pub(crate) type Way<'a> = (&'a Aabb, Vec3, f32);
/// A callback for the index and shape of each part that a swept box may meet. It may return an earlier end time for the
/// sweep, to skip the parts beyond.
type VisitPart<'a> = &'a mut dyn FnMut(usize, &AnyShape) -> Option<f32>;

pub(crate) struct CompoundTests {
    pub(super) aabb: fn(&Compound) -> Aabb,
    pub(super) part: for<'a> fn(&Compound<'a>, usize) -> Option<OwnedConvex<'a>>,
    pub(super) bounds_of: fn(&Compound, usize) -> Aabb,
    pub(super) any_near: fn(&Compound, &Aabb, &mut dyn FnMut(usize) -> bool) -> bool,
    pub(super) along: fn(&Compound, Way, VisitPart),
    pub(super) cast: fn(&Compound, &Ray) -> Option<(usize, RayHit)>,
    pub(super) touch: fn([Held; 2]) -> bool,
    pub(super) first_touching: fn([Held; 2]) -> Option<[usize; 2]>,
    pub(super) separation: fn([Held; 2], f32) -> Named<Separation>,
    pub(super) hit: fn([Held; 2], &Motion) -> Named<ShapeHit>,
    pub(super) each_contact: fn([Side; 2], Wanted, &mut Memo, StopAtParts) -> bool,
}

impl CompoundTests {
    pub(super) const ALL: Self = Self {
        aabb: |compound| compound.aabb(),
        part: |compound, index| compound.placed_part(index),
        bounds_of: |compound, index| compound.bounds_of(index),
        any_near: |compound, region, stop| compound.any_index_near(region, stop),
        along: |compound, (bounds, motion, end), visit| {
            compound.along(bounds, motion, end, &mut |index| visit(index, &compound.part(index)?));
        },
        cast: |compound, ray| compound.cast(ray),
        touch: compound::touch,
        first_touching: compound::first_touching,
        separation: compound::separation,
        hit: compound::hit,
        each_contact: compound::each_contact,
    };

    /// The pair of `query` and `collider`, and the table of tests for it, or `None` if neither is a compound. `tables`
    /// are the world's.
    #[inline(always)]
    pub(super) fn for_pair<'a, P: Piece>(
        query: &'a P,
        collider: Held<'a>,
        tables: WorldTables,
    ) -> Option<([Held<'a>; 2], &'static Self)> {
        if const { P::KINDS.has(Kinds::COMPOUND) }
            && let Some(own @ Held::Compound(_)) = query.concave()
        {
            return Some(([own, collider], &Self::ALL));
        }
        let Held::Compound(_) = collider else { return None };
        Some(([Held::of(query)?, collider], tables.compounds().or_else(broken)?))
    }
}

impl<'a> Compound<'a> {
    /// The part with this index, where it is placed, rounded to nearest. An AABB has become an OBB.
    ///
    /// It is `None` past the last part, or if the compound has no valid place.
    ///
    /// ```
    /// # use widehit::{BakedCompound, Sphere};
    /// let baked = BakedCompound::new(&[Sphere::new([1.0, 0.0, 0.0], 0.5)])?;
    /// let ball = baked.compound().placed([0.0, 3.0, 0.0], [0.0, 0.0, 0.0, 1.0], 2.0).part(0).unwrap();
    /// assert_eq!(ball.aabb(), Sphere::new([2.0, 3.0, 0.0], 1.0).aabb());
    /// # Ok::<(), widehit::Error>(())
    /// ```
    #[inline]
    pub fn part(&self, index: usize) -> Option<AnyShape<'a>> {
        self.placed_part(index).filter(|_| !self.is_empty()).and_then(as_any_shape)
    }

    /// Each [`part`](Self::part), in order.
    #[inline]
    pub fn parts(&self) -> impl Iterator<Item = AnyShape<'a>> + Clone + use<'a> {
        let this = *self;
        (0..self.len()).map_while(move |index| this.part(index))
    }
}

#[inline]
pub(super) fn as_any_shape(part: OwnedConvex<'_>) -> Option<AnyShape<'_>> {
    match part {
        OwnedConvex::Primitive(volume) => {
            with_primitive!(Kinds::VOLUMES, volume, it => Some(it.into()), _ => None)
        }
        OwnedConvex::Hull(hull) => Some(hull.into()),
    }
}

/// Queries that treat each part of a compound as a collider of its own.
impl<'w> WorldView<'w> {
    #[inline]
    pub(super) fn compound_tests(&self) -> Option<&'static CompoundTests> {
        self.tables().compounds()
    }

    /// Visits the parts of `compound` that the swept box `way` may meet.
    #[inline]
    pub(crate) fn each_part(&self, compound: &Compound, way: Way, visit: VisitPart) {
        self.compound_tests().map_or_else(broken, |tests| (tests.along)(compound, way, visit));
    }

    /// Runs `test` on the parts that the swept box `way` may meet, and returns the result with the least `time`, with
    /// its part's index. Ties go to the lowest index.
    #[inline(never)]
    pub(crate) fn first_part<R: Copy>(
        &self,
        compound: &Compound,
        way: Way,
        time: fn(&R) -> f32,
        test: &dyn Fn(&AnyShape) -> Option<R>,
    ) -> Option<(usize, R)> {
        let mut first: Option<(usize, R)> = None;
        self.each_part(compound, way, &mut |index, part| {
            let found = test(part)?;
            let is_first =
                first.is_none_or(|(known, best)| (time(&found), index) < (time(&best), known));
            is_first.then(|| math::max(time(&first.insert((index, found)).1), 0.0))
        });
        first
    }

    /// The shape that a search's result refers to: one part if the collider is a compound, and otherwise
    /// the whole collider.
    #[inline(never)]
    pub(crate) fn shape_met(&self, part: Part) -> Option<AnyShape<'w>> {
        match (self.shape(part.collider)?, part.index) {
            (AnyShape::Compound(compound), Some(index)) => {
                as_any_shape((self.compound_tests()?.part)(compound, index)?)
            }
            (whole, _) => Some(*whole),
        }
    }
}
