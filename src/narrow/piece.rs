//! One shape of a pair, which is a query or a member of a tree or a world, and what can be asked of two.

use super::concave::{ConcaveQuestion, Held};
use super::cylinders::CylinderTests;
use super::hulls::HullTests;
use crate::contact::Collides;
use crate::fixed::broken;
use crate::hull::{AnyConvex, Hull, Scratch};
use crate::kernel::Body;
use crate::kernel::{Bounded, Figure, Intersects, RayHit, RayTarget};
use crate::math::Vec3;
use crate::shape::{Aabb, Kinds, Primitive, Ray, Shape, Triangle, with_primitive};

pub(crate) trait Piece: Copy {
    /// The kinds of shape that this type may be. No test of another kind is compiled for it.
    const KINDS: Kinds;
    /// Whether it is a [`Member`], whose hull or cylinder is tested through a table.
    const IS_HELD: bool = false;
    /// Whether using this type implies that the program has hulls, so that their tests may be called without a table.
    const NAMES_HULLS: bool = Self::KINDS.has(Kinds::HULL) && !Self::IS_HELD;

    /// Whether using this type implies that the program has cylinders, so that their tests may be called without a
    /// table.
    const NAMES_CYLINDERS: bool = Self::KINDS.has(Kinds::CYLINDER) && !Self::IS_HELD;

    /// The piece as a convex shape; `None` for a level or a compound.
    fn convex(&self) -> Option<AnyConvex<'_>>;

    fn own_bounds(&self) -> Aabb;

    /// The piece as a level or a compound; `None` if it is convex.
    #[inline(always)]
    fn concave(&self) -> Option<Held<'_>> {
        None
    }

    #[inline(always)]
    fn is_concave(&self) -> bool {
        Self::KINDS.has(Kinds::CONCAVE) && self.convex().is_none()
    }

    /// Whether this, a level or a compound, touches a figure that is no primitive.
    #[inline(always)]
    fn concave_meets(&self, _: &Figure) -> bool {
        broken()
    }

    #[inline(always)]
    fn tables(&self) -> Tables {
        Tables::NONE
    }
}

/// What is asked of two pieces. It names the test for each sort of pair.
pub(crate) trait Question: ConcaveQuestion {
    fn of_shapes<A: Intersects<B> + Collides<B>, B: Shape>(
        self,
        a: &A,
        b: &B,
    ) -> Option<Self::Answer>;

    /// Answers for a pair of which one is a hull.
    fn of_hull(self, a: &AnyConvex, b: &AnyConvex) -> Option<Self::Answer>;

    /// Answers for a hull and a cylinder, in either order.
    fn of_hull_and_cylinder(self, _: &AnyConvex, _: &AnyConvex) -> Option<Self::Answer> {
        None
    }

    /// Answers for a pair of which one is a cylinder in a tree or a world, through that container's table.
    fn of_held_cylinder(
        self,
        _: &AnyConvex,
        _: &AnyConvex,
        _: &CylinderTests,
    ) -> Option<Self::Answer> {
        None
    }

    /// Answers for a pair of which one is a hull in a tree or a world, through that container's table.
    fn of_held_hull(self, a: &AnyConvex, b: &AnyConvex, tests: &HullTests) -> Option<Self::Answer>;

    #[inline]
    fn of_triangles(self, a: &Triangle, b: &Triangle) -> Option<Self::Answer> {
        self.of_hull(&AnyConvex::Hull(&Scratch::default().flat_hull(a)), &AnyConvex::of(b))
    }
}

/// `with_piece!(P, piece, volume => work, hull => other_work)` is a match on a piece of the type `P`, in which a
/// triangle is a flat hull. A level or a compound gives nothing.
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

impl Piece for AnyConvex<'_> {
    const KINDS: Kinds = Kinds::PRIMITIVES.and(Kinds::HULL);

    #[inline(always)]
    fn convex(&self) -> Option<AnyConvex<'_>> {
        Some(*self)
    }

    #[inline]
    fn own_bounds(&self) -> Aabb {
        match self {
            Self::Primitive(primitive) => primitive.own_bounds(),
            Self::Hull(hull) => hull.aabb(),
        }
    }
}

/// The tests that a tree or a world has only once it has been given a shape that needs them.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tables {
    pub hulls: Option<&'static HullTests>,
    pub cylinders: Option<&'static CylinderTests>,
}

impl Tables {
    pub(crate) const NONE: Self = Self { hulls: None, cylinders: None };
    pub(crate) const ALL: Self =
        Self { hulls: Some(&HullTests::ALL), cylinders: Some(&CylinderTests::ALL) };

    /// Takes each table from `self`, or else from `other`.
    #[inline(always)]
    pub(crate) fn or(self, other: Self) -> Self {
        Self { hulls: self.hulls.or(other.hulls), cylinders: self.cylinders.or(other.cylinders) }
    }
}

/// `with_member!(member, tables, volume => work, (it, tests) => other_work)` is a match on a [`Member`]. The second arm
/// serves a hull and a cylinder, each with its own of the `tables`.
macro_rules! with_member {
    ($member:expr, $tables:expr, $volume:ident => $work:expr, ($it:ident, $tests:ident) => $through_table:expr) => {{
        use $crate::fixed::Assured;
        use $crate::hull::AnyConvex;
        use $crate::shape::{Primitive, with_primitive};
        match &$member.shape {
            AnyConvex::Hull($it) => $tables.hulls.map(|$tests| $through_table).assured(),
            AnyConvex::Primitive(Primitive::Cylinder($it)) => $tables.cylinders.map(|$tests| $through_table).assured(),
            AnyConvex::Primitive(volume) => {
                with_primitive!(Kinds::COMMON, volume, $volume => $work, _ => $crate::fixed::broken())
            }
        }
    }};
}
pub(crate) use with_member;

/// A volume or a hull that a tree or a world holds.
#[derive(Clone, Copy)]
pub(crate) struct Member<'a> {
    pub shape: AnyConvex<'a>,
    /// The tables of the tree or the world that holds the shape.
    pub tables: Tables,
}

impl Member<'_> {
    /// Its point that lies farthest along a unit `direction`.
    #[inline]
    pub(crate) fn support(&self, direction: Vec3) -> Vec3 {
        with_member!(self, self.tables,
            volume => volume.support(direction),
            (it, tests) => (tests.support)(it, direction)
        )
    }

    /// As for [`Body::face_toward`].
    #[inline]
    pub(crate) fn face_toward(&self, direction: Vec3) -> (Vec3, Vec3) {
        with_member!(self, self.tables,
            volume => volume.face_toward(direction),
            (it, tests) => (tests.face_toward)(it, direction)
        )
    }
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
        with_member!(self, self.tables, volume => volume.aabb(), (it, tests) => (tests.aabb)(it))
    }

    #[inline(always)]
    fn tables(&self) -> Tables {
        self.tables
    }
}

impl RayTarget for Member<'_> {
    #[inline]
    fn hit_by(&self, ray: &Ray) -> Option<RayHit> {
        with_member!(self, self.tables, volume => volume.hit_by(ray), (it, tests) => (tests.cast)(it, ray))
    }
}
