//! Batches of several kinds of shape under one numbering.
//!
//! Code for all the volumes is written once, generic over [`Batched`]. A program links the overlap tests of the kinds
//! that its constructors name, because each constructor brings a pointer to its own part of the table.

use core::ops::ControlFlow;

use crate::batch::{Batch, Bits, Soa, Storage};
use crate::contact::{Rows, Table};
use crate::fixed::Assured;
use crate::hull::{AnyConvex, Hull};
use crate::lanes::Backend;
use crate::math;
use crate::narrow::{
    Bucket, Buckets, CylinderTests, HullTests, IsTouching, Member, MemberKind, Tables, ask_held,
};
use crate::shape::{
    Aabb, Capsule, Cylinder, Kind, Kinds, Obb, Shape, Sphere, every_volume_is, with_kind,
};

/// Borrowed shapes of each kind, numbered as one list: the spheres, AABBs, OBBs, capsules, cylinders, then the hulls.
///
/// Build a [`Tree`](crate::Tree) over it, and pass it to [`Pairs::touching`](crate::Pairs::touching).
/// A single batch, or a slice of hulls, converts with `Shapes::from(&batch)`.
///
/// ```
/// use widehit::{Capsule, ShapeId, Shapes, Sphere, VecBatch};
///
/// let balls = VecBatch::from_iter([Sphere::new([0.0; 3], 1.0)]);
/// let people = VecBatch::from_iter([Capsule::new([0.0; 3], [0.0, 1.0, 0.0], 0.3)]);
/// let shapes = Shapes::from(&balls).with_capsules(&people);
/// assert_eq!(shapes.id(1), Some(ShapeId::Capsule(0)));
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Shapes<'a> {
    spheres: Batch<'a, Sphere>,
    aabbs: Batch<'a, Aabb>,
    obbs: Batch<'a, Obb>,
    capsules: Batch<'a, Capsule>,
    pub(super) cylinders: Batch<'a, Cylinder>,
    pub(super) hulls: &'a [Hull<'a>],
    /// The tests for hulls and cylinders. Read them through [`Self::tables`], which adds those that the C library
    /// links.
    tables: Tables,
    pub(crate) margin: f32,
    /// The overlap test for pairs within this set. It links only the kinds that the set's constructors have named.
    pub(crate) own_test: Option<PairTest>,
    /// The overlap test for pairs of every kind. It is set only if this set was given cylinders.
    pub(crate) full_test: Option<PairTest>,
}

/// An exact overlap test for up to 64 pairs of indices into two sets of shapes. It sets a bit for each pair that
/// touches.
pub(crate) type PairTest = fn(&Shapes, &Shapes, &[[u32; 2]], Backend) -> u64;

/// The batch that a shape of [`Shapes`] came from, and its index there.
///
/// ```
/// # use widehit::{Capsule, ShapeId, Shapes, Sphere, VecBatch};
/// let balls = VecBatch::from_iter([0.0, 4.0, 8.0].map(|x| Sphere::new([x, 0.0, 0.0], 1.0)));
/// let people = VecBatch::from_iter([Capsule::new([0.0; 3], [0.0, 1.0, 0.0], 0.3)]);
/// let shapes = Shapes::from(&balls).with_capsules(&people);
/// assert_eq!([2, 3].map(|index| shapes.id(index)), [Some(ShapeId::Sphere(2)), Some(ShapeId::Capsule(0))]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum ShapeId {
    /// An index into the spheres.
    Sphere(usize),
    /// An index into the AABBs.
    Aabb(usize),
    /// An index into the OBBs.
    Obb(usize),
    /// An index into the capsules.
    Capsule(usize),
    /// An index into the hulls.
    Hull(usize),
    /// An index into the cylinders.
    Cylinder(usize),
}

/// A volume, of which [`Shapes`] has a batch.
pub(crate) trait Batched: Shape {
    const ID: fn(usize) -> ShapeId;
    fn batch<'a>(shapes: &Shapes<'a>) -> Batch<'a, Self>;
}

every_volume_is!(Batched);

macro_rules! batches {
    ($($field:ident: $shape:ident),*) => {
        impl Shapes<'_> {
            /// The same shapes, to be processed on `backend`. Hulls keep their own.
            pub fn with_backend(&self, backend: Backend) -> Shapes<'_> {
                Shapes { $($field: self.$field.with_backend(backend),)* ..*self }
            }

            /// The number of the first shape of each kind, and then that of the first hull.
            #[inline]
            pub(super) fn starts(&self) -> [usize; Kind::COUNT + 1] {
                let mut starts = [0_usize; Kind::COUNT + 1];
                $(starts[Kind::$shape as usize + 1] = starts[Kind::$shape as usize].saturating_add(self.$field.len());)*
                starts
            }
        }

        $(
            impl Batched for $shape {
                const ID: fn(usize) -> ShapeId = ShapeId::$shape;

                #[inline(always)]
                fn batch<'a>(shapes: &Shapes<'a>) -> Batch<'a, Self> {
                    shapes.$field
                }
            }

            impl<'a, C: Storage<$shape>> From<&'a Soa<$shape, C>> for Shapes<'a> {
                fn from(batch: &'a Soa<$shape, C>) -> Self {
                    fn test(mine: &Shapes, theirs: &Shapes, pairs: &[[u32; 2]], backend: Backend) -> u64 {
                        let all = Bits::below(pairs.len());
                        mine.$field.with_backend(backend).touching(&theirs.$field, [0; 2], pairs, all)
                    }
                    let is_common = const { Kinds::COMMON.has(Kinds::of(Kind::$shape)) };
                    let tested = if is_common { Self::default() } else { Self::default().with_cylinder_tests() };
                    Self { $field: batch.view(), own_test: Some(test), ..tested }
                }
            }
        )*
    };
}

// These must be in the order of `Kind`, since `starts` computes each start from the one before.
batches!(spheres: Sphere, aabbs: Aabb, obbs: Obb, capsules: Capsule, cylinders: Cylinder);

impl<'a> From<&'a [Hull<'a>]> for Shapes<'a> {
    #[cfg_attr(not(precompile), inline)]
    fn from(hulls: &'a [Hull<'a>]) -> Self {
        Self {
            hulls,
            tables: Tables { hulls: Some(&HullTests::ALL), ..Tables::NONE },
            own_test: Some(touching::<0>),
            ..Self::default()
        }
    }
}

impl<'a> Shapes<'a> {
    /// The tables of tests for this set's hulls and cylinders. [The C library](crate::for_c) links the cylinders'
    /// outright, and so stores no pointer to them.
    #[inline(always)]
    pub(super) fn tables(&self) -> Tables {
        let linked =
            const { if cfg!(feature = "_c-cylinders") { Some(&CylinderTests::ALL) } else { None } };
        Tables { cylinders: linked.or(self.tables.cylinders), ..self.tables }
    }

    /// These shapes with no pointers to tests, for [`for_c::without_tests`](crate::for_c::without_tests).
    #[cfg(feature = "_c")]
    #[inline]
    pub(crate) fn without_tests(self) -> Self {
        Self { tables: Tables::NONE, own_test: None, full_test: None, ..self }
    }

    /// An overlap test that covers every kind of shape that this set or `other` may have.
    #[inline]
    pub(crate) fn test_with(&self, other: &Self) -> PairTest {
        self.full_test.or(other.full_test).unwrap_or(touching_common)
    }

    #[inline]
    fn with_cylinder_tests(self) -> Self {
        let tables = Tables { cylinders: Some(&CylinderTests::ALL), ..self.tables };
        Self { tables, own_test: Some(touching_all), full_test: Some(touching_all), ..self }
    }

    /// Borrows three batches. `&Batch::default()` stands for one that you do not have.
    pub fn new(
        spheres: &'a Soa<Sphere, impl Storage<Sphere>>,
        aabbs: &'a Soa<Aabb, impl Storage<Aabb>>,
        obbs: &'a Soa<Obb, impl Storage<Obb>>,
    ) -> Self {
        let (spheres, aabbs, obbs) = (spheres.view(), aabbs.view(), obbs.view());
        Self { spheres, aabbs, obbs, own_test: Some(touching_without_capsules), ..Self::default() }
    }

    /// The same shapes with these capsules, in place of any before.
    #[must_use]
    pub fn with_capsules(self, capsules: &'a Soa<Capsule, impl Storage<Capsule>>) -> Self {
        Self { capsules: capsules.view(), own_test: Some(self.test_with(&self)), ..self }
    }

    /// The same shapes with these cylinders, in place of any before.
    #[must_use]
    pub fn with_cylinders(self, cylinders: &'a Soa<Cylinder, impl Storage<Cylinder>>) -> Self {
        Self { cylinders: cylinders.view(), ..self.with_cylinder_tests() }
    }

    /// The same shapes with these hulls, in place of any before.
    #[must_use]
    #[cfg_attr(not(precompile), inline)]
    pub fn with_hulls(self, hulls: &'a [Hull<'a>]) -> Self {
        let tables = Tables { hulls: Some(&HullTests::ALL), ..self.tables };
        Self { hulls, tables, own_test: Some(self.test_with(&self)), ..self }
    }

    /// The same shapes, of which those within `margin` of each other are in contact.
    ///
    /// A tree that is built over them grows each bound by the margin, so that its
    /// [manifolds](crate::Pairs::manifolds) include those pairs. A negative or NaN margin counts as zero.
    #[must_use]
    pub fn with_margin(self, margin: f32) -> Self {
        Self { margin: math::max(margin, 0.0), ..self }
    }

    /// The number of shapes of all kinds.
    pub fn len(&self) -> usize {
        self.starts()[Kind::COUNT].saturating_add(self.hulls.len())
    }

    /// Whether there is no shape.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Where the shape with this number came from, if there is one.
    pub fn id(&self, index: usize) -> Option<ShapeId> {
        match self.locate(index) {
            (MemberKind::Volume(kind), row) => {
                with_kind!(Kinds::VOLUMES, kind, V => Some(V::ID(row)))
            }
            (MemberKind::Hull, row) => (row < self.hulls.len()).then_some(ShapeId::Hull(row)),
        }
    }

    /// The kind of the shape numbered `index`, and its index among that kind. A number past the end counts as a hull,
    /// so the caller must check a hull's index.
    #[inline]
    pub(super) fn locate(&self, index: usize) -> (MemberKind, usize) {
        let starts = self.starts();
        let place = starts[1..].iter().filter(|&&start| index >= start).count().min(Kind::COUNT);
        (
            Kind::ALL.get(place).map_or(MemberKind::Hull, |&kind| MemberKind::Volume(kind)),
            index - starts[place],
        )
    }
}

impl Shapes<'_> {
    #[inline]
    pub(super) fn member(&self, index: u32) -> Option<Member<'_>> {
        let shape = match self.locate(index as usize) {
            (MemberKind::Volume(kind), row) => {
                with_kind!(Kinds::VOLUMES, kind, V => V::batch(self).get(row).map(|it| AnyConvex::of(&it)))?
            }
            (MemberKind::Hull, row) => AnyConvex::Hull(self.hulls.get(row)?),
        };
        Some(Member { shape, tables: self.tables() })
    }
}

/// Pairs of shape numbers. The first of each indexes the first of the `sides`, and the second the other.
pub(super) struct Numbered<'a> {
    pub sides: [&'a Shapes<'a>; 2],
    pub pairs: &'a [[u32; 2]],
}

impl Bucket for Numbered<'_> {
    #[inline]
    fn rows<'a>(&'a self, kind: Kind, side: usize, _: &'a mut [&'a [f32]]) -> Rows<'a> {
        let shapes = self.sides[side % 2];
        let table = with_kind!(Kinds::VOLUMES, kind, V => Some(Table::new(&V::batch(shapes))));
        table.map_or(Rows::NONE, |table| {
            Rows::Listed(table.numbered_from(shapes.starts()[kind.index()]), self.pairs, side)
        })
    }

    #[inline]
    fn pair(&self, place: usize) -> Option<[AnyConvex<'_>; 2]> {
        let &[a, b] = self.pairs.get(place)?;
        Some([self.sides[0].member(a)?.shape, self.sides[1].member(b)?.shape])
    }

    #[inline]
    fn tables(&self) -> Tables {
        self.sides[0].tables().or(self.sides[1].tables())
    }
}

#[cfg_attr(not(precompile), inline)]
fn touching_all(mine: &Shapes, theirs: &Shapes, pairs: &[[u32; 2]], backend: Backend) -> u64 {
    touching::<{ Kind::COUNT }>(mine, theirs, pairs, backend)
}

#[cfg_attr(not(precompile), inline)]
fn touching_common(mine: &Shapes, theirs: &Shapes, pairs: &[[u32; 2]], backend: Backend) -> u64 {
    touching::<{ Kind::Cylinder as usize }>(mine, theirs, pairs, backend)
}

#[cfg_attr(not(precompile), inline)]
fn touching_without_capsules(
    mine: &Shapes,
    theirs: &Shapes,
    pairs: &[[u32; 2]],
    backend: Backend,
) -> u64 {
    touching::<3>(mine, theirs, pairs, backend)
}

/// Sets a bit for each of up to 64 `pairs` whose shapes touch. It is compiled only for hulls and the first `USED` kinds
/// of volume.
#[inline(always)]
fn touching<const USED: usize>(
    mine: &Shapes,
    theirs: &Shapes,
    pairs: &[[u32; 2]],
    backend: Backend,
) -> u64 {
    let mut touching = 0;
    let mut answer = |alike: [MemberKind; 2], places: &[u8]| {
        let chosen = Bits(places.iter().fold(0, |bits, place| bits | 1 << (place % 64)));
        touching |= match alike {
            [MemberKind::Volume(a), MemberKind::Volume(b)] => {
                with_kind!(Kinds::first(USED), a, A => with_kind!(Kinds::first(USED), b, B => {
                    let starts = [mine.starts()[a.index()], theirs.starts()[b.index()]];
                    A::batch(mine).with_backend(backend).touching(&B::batch(theirs), starts, pairs, chosen)
                }))
            }
            [MemberKind::Hull, _] | [_, MemberKind::Hull] => chosen.fold(0, |bits, place| {
                let numbered = Numbered { sides: [mine, theirs], pairs };
                let found = numbered
                    .pair(place)
                    .map(|[a, b]| ask_held(IsTouching, [&a, &b], numbered.tables()))
                    .assured();
                bits | u64::from(found.is_some()) << place
            }),
        };
        ControlFlow::Continue(())
    };
    let mut buckets = Buckets::<u8, 64>::new();
    for (place, &[a, b]) in (0..64).zip(pairs) {
        let _ = buckets.push(
            [mine.locate(a as usize).0, theirs.locate(b as usize).0],
            place,
            &mut answer,
        );
    }
    let _ = buckets.finish(&mut answer);
    touching
}
