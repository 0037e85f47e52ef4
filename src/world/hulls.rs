//! The tests of a world's hulls. They are reached through a table that comes with the first hull, so that a program
//! without hulls links none.

use core::ops::ControlFlow;

use crate::bsp::{Face, PlacedBsp};
use crate::contact::{Manifold, Separation, ShapeHit};
use crate::hull::{
    AnyConvex, Hull, HullPairs, hit_between, manifold_between, manifolds, separation_between, touch,
};
use crate::kernel::{Impact, Motion, RayHit};
use crate::math::{Placement, Vec3};
use crate::shape::{Aabb, Ray};

/// Takes each contact with a level in turn.
pub(super) type VisitFace<'a> = &'a mut dyn FnMut(Face, &Manifold) -> ControlFlow<()>;

pub(crate) struct HullTests {
    pub(super) touch: fn(&AnyConvex, &AnyConvex) -> bool,
    pub(super) separation: fn(&AnyConvex, &AnyConvex, f32) -> Option<Separation>,
    pub(super) manifold: fn(&AnyConvex, &AnyConvex, f32) -> Option<Manifold>,
    pub(super) manifolds: fn(HullPairs, f32, &mut [Option<Manifold>]),
    pub(super) hit: fn(&AnyConvex, &Motion, &AnyConvex) -> Option<ShapeHit>,
    pub(super) cast: fn(&Ray, &Hull) -> Option<RayHit>,
    pub(super) touches_level: fn(&Hull, &PlacedBsp) -> bool,
    pub(super) on_level: fn(&Hull, &PlacedBsp, f32, VisitFace) -> ControlFlow<()>,
    pub face_toward: fn(&Hull, Vec3) -> (Vec3, Vec3),
    pub placement: fn(&Hull) -> Placement,
    pub sweep_surface: fn(&Hull, &Aabb, &AnyConvex, &Motion) -> Option<Impact>,
    pub cast_surface: fn(&Hull, &Aabb, &Ray) -> Option<RayHit>,
}

impl HullTests {
    pub(super) const ALL: Self = Self {
        touch,
        separation: separation_between,
        manifold: manifold_between,
        manifolds,
        hit: hit_between,
        cast: |ray, hull| ray.cast(hull),
        touches_level: |hull, level| level.query(hull).any(),
        on_level: |hull, level, margin, visit| level.contacts(hull, margin).try_for_each(visit),
        face_toward: |hull, direction| hull.face_toward(direction),
        placement: |hull| hull.placement(),
        sweep_surface: |hull, region, mover, motion| hull.sweep_surface(region, mover, motion),
        cast_surface: |hull, region, ray| hull.cast_surface(region, ray),
    };
}
