//! One shape of a pair: a query, or a member of a tree or a world.

use crate::contact::{Manifold, Separation, ShapeHit};
use crate::fixed::Assured;
use crate::hull::{
    AnyConvex, Hull, HullPairs, hit_between, manifold_between, manifolds, separation_between,
    separations, touch,
};
use crate::kernel::{Bounded, Figure, Motion, RayHit, RayTarget};
use crate::shape::{Aabb, Kinds, Operand, Primitive, Ray, with_primitive};

pub(crate) trait Piece: Copy {
    /// What it may be. No test of another kind is compiled for it.
    const KINDS: Kinds;
    /// Whether it is a [`Member`], whose hull is tested through a table.
    const IS_HELD: bool = false;
    /// Whether a program that asks with it has hulls, so that their tests may be named.
    const NAMES_HULLS: bool = Self::KINDS.has(Kinds::HULL) && !Self::IS_HELD;

    /// `None` for a level.
    fn convex(&self) -> Option<AnyConvex<'_>>;

    fn own_bounds(&self) -> Aabb;

    #[inline(always)]
    fn hull_tests(&self) -> Option<&'static HullTests> {
        None
    }
}

/// `with_piece!(P, piece, volume => work, hull => other_work)` is a match on a piece of the type `P`, in which a
/// triangle is a flat hull. A level gives nothing.
macro_rules! with_piece {
    ($type:ty, $piece:expr, $volume:ident => $of_volume:expr, $hull:ident => $of_hull:expr) => {
        match $piece.convex() {
            Some($crate::hull::AnyConvex::Primitive(primitive)) => {
                use $crate::shape::with_primitive;
                with_primitive!(<$type>::KINDS, &primitive, $volume => $of_volume, triangle => {
                    let mut scratch = $crate::hull::Scratch::default();
                    let $hull = &scratch.flat_hull(triangle);
                    $of_hull
                })
            }
            Some($crate::hull::AnyConvex::Hull($hull)) => {
                $crate::shape::only_for!(<$type>::KINDS, $crate::shape::Kinds::HULL, $of_hull)
            }
            None => Default::default(),
        }
    };
}

pub(crate) use with_piece;

impl<S: Bounded> Piece for S {
    const KINDS: Kinds = S::PRIMITIVE_KINDS;

    #[inline(always)]
    fn convex(&self) -> Option<AnyConvex<'_>> {
        Some(AnyConvex::of(self))
    }

    #[inline]
    fn own_bounds(&self) -> Aabb {
        self.aabb()
    }
}

impl Piece for Primitive {
    const KINDS: Kinds = Kinds::PRIMITIVES;

    #[inline(always)]
    fn convex(&self) -> Option<AnyConvex<'_>> {
        Some(AnyConvex::Primitive(*self))
    }

    #[inline]
    fn own_bounds(&self) -> Aabb {
        with_primitive!(Kinds::PRIMITIVES, self, shape => shape.aabb())
    }
}

impl Operand for Hull<'_> {
    type OwnShape = Self;

    #[inline(always)]
    fn own_shape(&self) -> Self {
        *self
    }
}

impl Piece for Hull<'_> {
    const KINDS: Kinds = Kinds::HULL;

    #[inline(always)]
    fn convex(&self) -> Option<AnyConvex<'_>> {
        Some(AnyConvex::Hull(self))
    }

    #[inline]
    fn own_bounds(&self) -> Aabb {
        self.aabb()
    }
}

/// A volume or a hull that a tree or a world holds.
#[derive(Clone, Copy)]
pub(crate) struct Member<'a> {
    pub shape: AnyConvex<'a>,
    /// They came with the first hull that it was given.
    pub hull_tests: Option<&'static HullTests>,
}

impl Piece for Member<'_> {
    const KINDS: Kinds = Kinds::VOLUMES.and(Kinds::HULL);
    const IS_HELD: bool = true;

    #[inline(always)]
    fn convex(&self) -> Option<AnyConvex<'_>> {
        Some(self.shape)
    }

    #[inline]
    fn own_bounds(&self) -> Aabb {
        match &self.shape {
            AnyConvex::Primitive(volume) => volume.own_bounds(),
            AnyConvex::Hull(hull) => self.hull_tests.map(|tests| (tests.aabb)(hull)).assured(),
        }
    }

    #[inline(always)]
    fn hull_tests(&self) -> Option<&'static HullTests> {
        self.hull_tests
    }
}

impl RayTarget for Member<'_> {
    #[inline]
    fn hit_by(&self, ray: &Ray) -> Option<RayHit> {
        match &self.shape {
            AnyConvex::Primitive(volume) => {
                with_primitive!(Kinds::VOLUMES, volume, volume => volume.hit_by(ray))
            }
            AnyConvex::Hull(hull) => self.hull_tests.map(|tests| (tests.cast)(hull, ray)).assured(),
        }
    }
}

/// The tests of hulls. Trees and worlds reach them through this table, which comes with their first hull, so that a
/// program without hulls links none.
#[derive(Debug)]
pub(crate) struct HullTests {
    pub aabb: fn(&Hull) -> Aabb,
    pub cast: fn(&Hull, &Ray) -> Option<RayHit>,
    pub meets: fn(&Hull, &Figure) -> bool,
    pub touch: fn(&AnyConvex, &AnyConvex) -> bool,
    pub separation: fn(&AnyConvex, &AnyConvex, f32) -> Option<Separation>,
    pub manifold: fn(&AnyConvex, &AnyConvex, f32) -> Option<Manifold>,
    pub hit: fn(&AnyConvex, &Motion, &AnyConvex) -> Option<ShapeHit>,
    pub separations: fn(HullPairs, f32, &mut [Option<Separation>]),
    pub manifolds: fn(HullPairs, f32, &mut [Option<Manifold>]),
}

impl HullTests {
    pub(crate) const ALL: Self = Self {
        aabb: |hull| hull.aabb(),
        cast: |hull, ray| hull.hit_by(ray),
        meets: |hull, figure| hull.meets(figure),
        touch,
        separation: separation_between,
        manifold: manifold_between,
        hit: hit_between,
        separations,
        manifolds,
    };
}
