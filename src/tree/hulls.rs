//! The hulls among [`Shapes`]. Their tests are reached through a table that comes with them, so that a program
//! without hulls links none.

use core::any::Any;

use super::contacts::Stop;
use super::shapes::{Kind, Shapes, with_kind};
use crate::contact::{Answer, Manifold, Separation, ShapeHit};
use crate::fixed::Assured;
use crate::hull::{
    AnyConvex, GROUP, Hull, HullPairs, MeetsHull, Primitive, hit_between, manifold_between,
    manifolds, separation_between, separations, touch,
};
use crate::kernel::{Culling, Motion, RayHit};
use crate::math::Vec3;
use crate::shape::{Aabb, Capsule, Frustum, Obb, Plane, Ray, Sphere, Triangle};

/// One shape of a pair.
#[derive(Clone, Copy)]
pub(super) enum Member<'a> {
    Query(&'a dyn Any),
    Numbered(&'a Shapes<'a>, usize),
}

/// Takes a pair with a hull in it, a margin, and the motion of the first shape.
type Ask<R> = fn([Member; 2], f32, Vec3) -> Option<R>;

/// Takes up to [`GROUP`] pairs of two hulls each, and a margin. It tells whether the caller has had enough.
type AskGroup<R> = fn([&Shapes; 2], &[[u32; 2]], f32, Stop<R>) -> bool;

#[derive(Debug)]
pub(super) struct HullTests {
    pub aabb: fn(&Hull) -> Aabb,
    /// Whether a query touches a hull.
    pub meets: fn(&dyn Any, &Hull) -> bool,
    pub cast: fn(&Ray, &Hull) -> Option<RayHit>,
    /// Takes a bit for each pair, and settles those of the pairs that have a hull.
    pub pairs: fn([&Shapes; 2], &[[u32; 2]], u64) -> u64,
    separation: Ask<Separation>,
    manifold: Ask<Manifold>,
    hit: Ask<ShapeHit>,
    separations: AskGroup<Separation>,
    manifolds: AskGroup<Manifold>,
}

impl HullTests {
    pub(super) const ALL: Self = Self {
        aabb: |hull| hull.aabb(),
        meets,
        cast: |ray, hull| ray.cast(hull),
        pairs,
        separation: |[a, b], margin, _| separation_between(&a.convex()?, &b.convex()?, margin),
        manifold: |[a, b], margin, _| manifold_between(&a.convex()?, &b.convex()?, margin),
        hit: |[a, b], _, motion| hit_between(&a.convex()?, &Motion::new(motion), &b.convex()?),
        separations: |shapes, pairs, margin, stop| group(shapes, pairs, margin, separations, stop),
        manifolds: |shapes, pairs, margin, stop| group(shapes, pairs, margin, manifolds, stop),
    };
}

/// An answer that hulls give too.
pub(super) trait HullAnswer: Answer {
    const ASK: fn(&HullTests) -> Ask<Self>;
}

impl HullAnswer for Separation {
    const ASK: fn(&HullTests) -> Ask<Self> = |tests| tests.separation;
}

impl HullAnswer for Manifold {
    const ASK: fn(&HullTests) -> Ask<Self> = |tests| tests.manifold;
}

impl HullAnswer for ShapeHit {
    const ASK: fn(&HullTests) -> Ask<Self> = |tests| tests.hit;
}

/// One that a tree's pairs give.
pub(super) trait PairAnswer: HullAnswer {
    const ASK_GROUP: fn(&HullTests) -> AskGroup<Self>;
}

impl PairAnswer for Separation {
    const ASK_GROUP: fn(&HullTests) -> AskGroup<Self> = |tests| tests.separations;
}

impl PairAnswer for Manifold {
    const ASK_GROUP: fn(&HullTests) -> AskGroup<Self> = |tests| tests.manifolds;
}

fn group<R: Copy>(
    [mine, theirs]: [&Shapes; 2],
    pairs: &[[u32; 2]],
    margin: f32,
    answer: fn(HullPairs, f32, &mut [Option<R>]),
    stop: Stop<R>,
) -> bool {
    let (empty, mut results) = (Hull::default(), [None; GROUP]);
    let mut hulls = [[&empty; 2]; GROUP];
    for (slot, &[a, b]) in hulls.iter_mut().zip(pairs) {
        *slot = [mine.hull(a as usize), theirs.hull(b as usize)]
            .map(|found| found.map_or(&empty, |(hull, _)| hull));
    }
    answer(&hulls, margin, results.get_mut(..pairs.len()).assured());
    pairs.iter().zip(&results).any(|(&[a, b], result)| {
        result.as_ref().is_some_and(|result| stop(a as usize, b as usize, result))
    })
}

/// Evaluates `$work` with `$query` as whichever of the types it is.
macro_rules! downcast {
    ($query:ident as $($shape:ty),* => $work:expr) => {
        None$(.or_else(|| $query.downcast_ref::<$shape>().map(|$query| $work)))*
    };
}

impl<'a> Member<'a> {
    #[inline(never)]
    fn convex(self) -> Option<AnyConvex<'a>> {
        match self {
            Self::Query(query) => {
                downcast!(query as Vec3, Sphere, Aabb, Obb, Capsule, Triangle => query.into_any_convex())
            }
            Self::Numbered(shapes, index) => {
                if let Some((hull, _)) = shapes.hull(index) {
                    return Some(AnyConvex::Hull(hull));
                }
                let (kind, row) = shapes.locate(index);
                with_kind!(kind, K => K::batch(shapes).get(row).map(K::into_any_convex))
            }
        }
    }
}

fn meets(query: &dyn Any, hull: &Hull) -> bool {
    let convex = Member::Query(query).convex().map(|query| hull.touches(&query));
    convex.or_else(|| downcast!(query as Ray, Plane, Frustum, Culling => query.meets_hull(hull)))
        == Some(true)
}

fn pairs([mine, theirs]: [&Shapes; 2], pairs: &[[u32; 2]], mut touching: u64) -> u64 {
    for (position, pair) in pairs.iter().take(64).enumerate() {
        let [a, b] = pair.map(|index| index as usize);
        if mine.hull(a).or(theirs.hull(b)).is_some() {
            let shapes =
                Member::Numbered(mine, a).convex().zip(Member::Numbered(theirs, b).convex());
            touching &= !(1 << position);
            touching |= u64::from(shapes.is_some_and(|(a, b)| touch(&a, &b))) << position;
        }
    }
    touching
}
