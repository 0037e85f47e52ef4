//! The table by which trees and worlds test their hulls.

use crate::contact::{Manifold, Separation, ShapeHit};
use crate::hull::{
    AnyConvex, Hull, InBulk, hit_between, manifold_between, manifolds, separation_between,
    separations, touch, touches,
};
use crate::kernel::{Figure, Motion, RayHit, RayTarget};
use crate::math::Vec3;
use crate::shape::{Aabb, Ray};

/// Pointers to every test that involves a hull. A tree or a world gets this table with its first hull, so that a
/// program without hulls links none of them.
#[derive(Debug)]
pub(crate) struct HullTests {
    pub aabb: fn(&Hull) -> Aabb,
    pub cast: fn(&Hull, &Ray) -> Option<RayHit>,
    pub support: fn(&Hull, Vec3) -> Vec3,
    pub face_toward: fn(&Hull, Vec3) -> (Vec3, Vec3),
    pub meets: fn(&Hull, &Figure) -> bool,
    pub touch: fn(&AnyConvex, &AnyConvex) -> bool,
    pub separation: fn(&AnyConvex, &AnyConvex, f32) -> Option<Separation>,
    pub manifold: fn(&AnyConvex, &AnyConvex, f32) -> Option<Manifold>,
    pub hit: fn(&AnyConvex, &Motion, &AnyConvex) -> Option<ShapeHit>,
    pub touches: InBulk<()>,
    pub separations: InBulk<Separation>,
    pub manifolds: InBulk<Manifold>,
}

impl HullTests {
    pub(crate) const ALL: Self = Self {
        aabb: |hull| hull.aabb(),
        cast: |hull, ray| hull.hit_by(ray),
        support: |hull, direction| hull.support(direction),
        face_toward: |hull, direction| hull.face_toward(direction),
        meets: |hull, figure| hull.meets(figure),
        touch,
        separation: separation_between,
        manifold: manifold_between,
        hit: hit_between,
        touches,
        separations,
        manifolds,
    };
}
