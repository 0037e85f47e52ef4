//! What a world asks of its hulls, besides the tests of pairs. That too is a table which comes with the first hull.

use super::compounds::CompoundTests;
use crate::bsp::{PlacedBsp, StopAtContact, Wanted};
use crate::hull::Hull;
use crate::joined::Visitor;
use crate::kernel::{Impact, Motion, RayHit};
use crate::math::Placement;
use crate::narrow::HullTests;
use crate::shape::{Aabb, Primitive, Ray};

/// `None` in a world that has never had a hull or a compound.
pub(crate) type Hulls = Option<&'static WorldHullTests>;

pub(crate) struct WorldHullTests {
    pub pairs: HullTests,
    /// Those of a world that has had a compound too.
    pub(super) compounds: Option<&'static CompoundTests>,
    pub(super) touches_level: fn(&Hull, &PlacedBsp) -> bool,
    pub(super) on_level: fn(&Hull, &PlacedBsp, Wanted, StopAtContact) -> bool,
    pub(super) as_visitor: for<'a> fn(&'a Hull<'a>) -> &'a dyn Visitor,
    pub placement: fn(&Hull) -> Placement,
    pub sweep_surface: fn(&Hull, &Aabb, &Primitive, &Motion) -> Option<Impact>,
    pub cast_surface: fn(&Hull, &Aabb, &Ray) -> Option<RayHit>,
}

impl WorldHullTests {
    pub(super) const ALL: Self = Self {
        pairs: HullTests::ALL,
        compounds: None,
        touches_level: |hull, level| level.query(hull).any(),
        on_level: |hull, level, wanted, stop| level.contacts_of(hull, wanted).offer(stop),
        as_visitor: |hull| hull,
        placement: |hull| hull.placement(),
        sweep_surface: |hull, region, mover, motion| hull.sweep_surface(region, mover, motion),
        cast_surface: |hull, region, ray| hull.cast_surface(region, ray),
    };
    pub(super) const WITH_COMPOUNDS: Self =
        Self { compounds: Some(&CompoundTests::ALL), ..Self::ALL };
}

/// The table that has all the tests of both.
#[inline(always)]
pub(super) fn fuller(known: Hulls, new: Hulls) -> Hulls {
    known.filter(|tests| tests.compounds.is_some()).or(new).or(known)
}
