//! What a world asks of its hulls, besides the tests of pairs. That too is a table which comes with the first hull.

use super::solids::Visitor;
use crate::bsp::{PlacedBsp, StopAtContact, Wanted};
use crate::hull::Hull;
use crate::kernel::{Impact, Motion, RayHit};
use crate::math::{Placement, Vec3};
use crate::narrow::HullTests;
use crate::shape::{Aabb, Primitive, Ray};

/// `None` in a world that has never had a hull.
pub(crate) type Hulls = Option<&'static WorldHullTests>;

pub(crate) struct WorldHullTests {
    pub(super) pairs: HullTests,
    pub(super) touches_level: fn(&Hull, &PlacedBsp) -> bool,
    pub(super) on_level: fn(&Hull, &PlacedBsp, Wanted, StopAtContact) -> bool,
    pub(super) as_visitor: for<'a> fn(&'a Hull<'a>) -> &'a dyn Visitor,
    pub(super) support: fn(&Hull, Vec3) -> Vec3,
    pub face_toward: fn(&Hull, Vec3) -> (Vec3, Vec3),
    pub placement: fn(&Hull) -> Placement,
    pub sweep_surface: fn(&Hull, &Aabb, &Primitive, &Motion) -> Option<Impact>,
    pub cast_surface: fn(&Hull, &Aabb, &Ray) -> Option<RayHit>,
}

impl WorldHullTests {
    pub(super) const ALL: Self = Self {
        pairs: HullTests::ALL,
        touches_level: |hull, level| level.query(hull).any(),
        on_level: |hull, level, wanted, stop| level.contacts_of(hull, wanted).offer(stop),
        as_visitor: |hull| hull,
        support: |hull, direction| hull.support(direction),
        face_toward: |hull, direction| hull.face_toward(direction),
        placement: |hull| hull.placement(),
        sweep_surface: |hull, region, mover, motion| hull.sweep_surface(region, mover, motion),
        cast_surface: |hull, region, ray| hull.cast_surface(region, ray),
    };
}
