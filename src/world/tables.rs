//! Tables of function pointers for all that a world asks of hulls and cylinders, beyond the narrow phase's tests of
//! pairs. A world gets each table with the first shape that needs it, so a program without such shapes links none.

use super::compounds::CompoundTests;
use crate::bsp::{PlacedBsp, StopAtContact, Wanted};
use crate::hull::Hull;
use crate::joined::{Visitor, as_visitor};
use crate::kernel::{Impact, Motion, RayHit};
use crate::math::{DVec3, Placement};
use crate::narrow::{CylinderTests, HullTests, Tables};
use crate::shape::{Aabb, Cylinder, Primitive, Ray};

/// A world's tables of tests for hulls and for cylinders. Each is `None` if the world has never had such a shape, nor a
/// compound.
#[derive(Clone, Copy, Default)]
pub(crate) struct WorldTables {
    pub hulls: Option<&'static WorldHullTests>,
    pub cylinders: Option<&'static WorldCylinderTests>,
}

impl WorldTables {
    pub(crate) const NONE: Self = Self { hulls: None, cylinders: None };
    pub(super) const HULLS: Self = Self { hulls: Some(&WorldHullTests::ALL), ..Self::NONE };
    pub(super) const CYLINDERS: Self =
        Self { cylinders: Some(&WorldCylinderTests::ALL), ..Self::NONE };
    /// The tables for a world with compounds. They include all the others, since a compound's parts may be of any kind.
    pub(super) const COMPOUNDS: Self = Self {
        hulls: Some(&WorldHullTests {
            compounds: Some(&CompoundTests::ALL),
            ..WorldHullTests::ALL
        }),
        ..Self::CYLINDERS
    };

    /// The tests that every world has without storing a pointer, as [the C library](crate::for_c) needs.
    const LINKED: Self = Self {
        hulls: match (cfg!(feature = "_c-compounds"), cfg!(feature = "_c-hulls")) {
            (true, _) => Self::COMPOUNDS.hulls,
            (false, true) => Self::HULLS.hulls,
            (false, false) => None,
        },
        cylinders: if cfg!(feature = "_c-cylinders") { Self::CYLINDERS.cylinders } else { None },
    };

    #[inline(always)]
    pub(crate) fn pairs(self) -> Tables {
        Tables {
            hulls: self.hulls.map(|it| &it.pairs),
            cylinders: self.cylinders.map(|it| &it.pairs),
        }
    }

    #[inline(always)]
    pub(super) fn compounds(self) -> Option<&'static CompoundTests> {
        self.hulls?.compounds
    }

    /// The union of two sets of tables. A table for hulls that includes the tests of compounds wins over one that does
    /// not.
    #[inline(always)]
    fn with(self, new: Self) -> Self {
        let hulls =
            self.hulls.filter(|tests| tests.compounds.is_some()).or(new.hulls).or(self.hulls);
        Self { hulls, cylinders: self.cylinders.or(new.cylinders) }
    }
}

/// The tables that a world's shapes have brought, but for those that are [linked](WorldTables::LINKED) anyway.
#[derive(Clone, Copy)]
pub(super) struct StoredTables(WorldTables);

impl StoredTables {
    pub(super) const NONE: Self = Self(WorldTables::NONE);

    #[inline]
    pub(super) fn add(&mut self, new: WorldTables) {
        let linked = WorldTables::LINKED;
        let has_hulls =
            linked.compounds().is_some() || linked.hulls.is_some() && new.compounds().is_none();
        self.0 = self.0.with(WorldTables {
            hulls: new.hulls.filter(|_| !has_hulls),
            cylinders: new.cylinders.filter(|_| linked.cylinders.is_none()),
        });
    }

    #[inline(always)]
    pub(super) fn all(self) -> WorldTables {
        WorldTables::LINKED.with(self.0)
    }
}

pub(crate) struct WorldHullTests {
    pairs: HullTests,
    /// The tests of compounds, if the world has had one.
    compounds: Option<&'static CompoundTests>,
    pub(super) touches_level: fn(&Hull, &PlacedBsp) -> bool,
    pub(super) on_level: fn(&Hull, &PlacedBsp, Wanted, StopAtContact) -> bool,
    pub(super) as_visitor: for<'a> fn(&'a Hull<'a>) -> &'a dyn Visitor,
    pub placement: fn(&Hull) -> Placement,
    pub sweep_surface: fn(&Hull, &Aabb, &Primitive, &Motion) -> Option<Impact>,
    pub cast_surface: fn(&Hull, &Aabb, &Ray) -> Option<RayHit>,
    pub top_along: fn(&Hull, DVec3, DVec3) -> f64,
}

impl WorldHullTests {
    const ALL: Self = Self {
        pairs: HullTests::ALL,
        compounds: None,
        touches_level: |hull, level| level.query(hull).any(),
        on_level: |hull, level, wanted, stop| level.contacts_of(hull, wanted).offer(stop),
        as_visitor: |hull| hull,
        placement: |hull| hull.placement(),
        sweep_surface: |hull, region, mover, motion| hull.sweep_surface(region, mover, motion),
        cast_surface: |hull, region, ray| hull.cast_surface(region, ray),
        top_along: |hull, direction, origin| hull.top_along(direction, origin),
    };
}

pub(crate) struct WorldCylinderTests {
    pairs: CylinderTests,
    pub(super) touches_level: fn(&Cylinder, &PlacedBsp) -> bool,
    pub(super) on_level: fn(&Cylinder, &PlacedBsp, Wanted, StopAtContact) -> bool,
    pub(super) as_visitor: fn(&Cylinder) -> &dyn Visitor,
    pub top_along: fn(&Cylinder, &Aabb, DVec3, DVec3) -> f64,
    pub axis_beside: fn(&Cylinder, &Aabb) -> Option<[DVec3; 2]>,
    pub part_beside: fn(&Cylinder, &Aabb) -> Cylinder,
}

impl WorldCylinderTests {
    const ALL: Self = Self {
        pairs: CylinderTests::ALL,
        touches_level: |cylinder, level| level.query(cylinder).any(),
        on_level: |cylinder, level, wanted, stop| level.contacts_of(cylinder, wanted).offer(stop),
        as_visitor: |cylinder| as_visitor(cylinder),
        top_along: |cylinder, region, direction, origin| {
            cylinder.top_along(region, direction, origin)
        },
        axis_beside: |cylinder, region| cylinder.axis_beside(region),
        part_beside: |cylinder, region| cylinder.part_beside(region),
    };
}
