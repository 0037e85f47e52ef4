//! The table by which trees and worlds test their cylinders.

use super::figures::meets;
use super::many::Bulk;
use super::question::{FindHit, FindManifold, FindSeparation, IsTouching, ask_cylinder};
use crate::contact::{Kernel, Manifold, Separation, ShapeHit};
use crate::hull::{self, AnyConvex, InBulk};
use crate::kernel::{Body, Figure, Motion, RayHit, RayTarget};
use crate::math::Vec3;
use crate::shape::{Aabb, Cylinder, Kind, Ray, with_kind};

/// One question for many pairs that have a cylinder.
#[derive(Debug)]
pub(crate) struct CylinderPairs<R> {
    pub with_hulls: InBulk<R>,
    /// Picks the batch kernel for two kinds of volume, of which one is a cylinder.
    pub kernel: fn(Kind, Kind) -> Kernel<R>,
}

macro_rules! pairs {
    ($with_hull:path) => {
        CylinderPairs {
            with_hulls: |pairs, margins, out| {
                for (([a, b], &margin), slot) in pairs.iter().zip(margins).zip(out) {
                    *slot = $with_hull(a, b, margin);
                }
            },
            kernel,
        }
    };
}

/// Pointers to every test that involves a cylinder. A tree or a world gets this table with its first cylinder, so that
/// a program without cylinders links none of them.
#[derive(Debug)]
pub(crate) struct CylinderTests {
    pub aabb: fn(&Cylinder) -> Aabb,
    pub cast: fn(&Cylinder, &Ray) -> Option<RayHit>,
    pub support: fn(&Cylinder, Vec3) -> Vec3,
    pub face_toward: fn(&Cylinder, Vec3) -> (Vec3, Vec3),
    pub meets: fn(&Cylinder, &Figure) -> bool,
    pub touch: fn(&AnyConvex, &AnyConvex) -> bool,
    pub separation: fn(&AnyConvex, &AnyConvex, f32) -> Option<Separation>,
    pub manifold: fn(&AnyConvex, &AnyConvex, f32) -> Option<Manifold>,
    pub hit: fn(&AnyConvex, &Motion, &AnyConvex) -> Option<ShapeHit>,
    pub touches: CylinderPairs<()>,
    pub separations: CylinderPairs<Separation>,
    pub manifolds: CylinderPairs<Manifold>,
}

impl CylinderTests {
    pub(crate) const ALL: Self = Self {
        aabb: |cylinder| cylinder.aabb(),
        cast: |cylinder, ray| cylinder.hit_by(ray),
        support: |cylinder, direction| cylinder.support(direction),
        face_toward: |cylinder, direction| cylinder.face_toward(direction),
        meets: |cylinder, figure| meets(figure, cylinder, true),
        touch: |a, b| ask_cylinder(IsTouching, a, b).is_some(),
        separation: |a, b, margin| ask_cylinder(FindSeparation(margin), a, b),
        manifold: |a, b, margin| ask_cylinder(FindManifold(margin), a, b),
        hit: |a, motion, b| ask_cylinder(FindHit(motion), a, b),
        touches: pairs!(hull::cylinder::touch),
        separations: pairs!(hull::cylinder::separation),
        manifolds: pairs!(hull::cylinder::manifold),
    };
}

fn kernel<R: Bulk>(a: Kind, b: Kind) -> Kernel<R> {
    match a == Kind::Cylinder {
        true => with_kind!(Kinds::VOLUMES, b, B => R::kernel::<Cylinder, B>()),
        false => with_kind!(Kinds::VOLUMES, a, A => R::kernel::<A, Cylinder>()),
    }
}
