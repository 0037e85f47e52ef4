//! Batches of several kinds of shape under one numbering.
//!
//! Hulls are no batch, and are left to `hulls`. The other kinds are listed once, in `kinds!`.
//! Code for all of them is written once too, generic over the
//! kind, and reached through [`with_kind!`]. A program links the tests of the kinds that its constructors
//! name, because each constructor brings a pointer to its own part of the table.

use super::hulls::HullTests;
use crate::batch::{Batch, Bits, Soa, Storage};
use crate::hull::Hull;
use crate::lanes::Backend;
use crate::math;
use crate::shape::{Aabb, Capsule, Obb, Shape, Sphere};

/// Borrowed shapes of each kind, numbered as one list: the spheres, AABBs, OBBs, capsules, then the hulls.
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
    pub(super) hulls: &'a [Hull<'a>],
    pub(super) hull_tests: Option<&'static HullTests>,
    pub(crate) margin: f32,
    /// The test among these shapes alone.
    pub(crate) own_test: Option<PairTest>,
}

/// Gives a bit for each of up to 64 pairs that touches.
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
}

/// A shape that [`Shapes`] can hold.
pub(crate) trait Kind: Shape {
    const ID: fn(usize) -> ShapeId;
    fn batch<'a>(shapes: &Shapes<'a>) -> Batch<'a, Self>;
}

macro_rules! kinds {
    ($dollar:tt $($number:literal $field:ident: $shape:ident),*) => {
        /// The number of kinds.
        pub(crate) const KINDS: usize = [$($number),*].len();

        /// `with_kind!(number, K => work)` evaluates `work` with `K` as the kind that has this number.
        macro_rules! with_kind {
            ($dollar kind:expr, $dollar name:ident => $dollar work:expr) => {
                match $dollar kind {
                    $($number => {
                        type $dollar name = $crate::shape::$shape;
                        $dollar work
                    })*
                    _ => Default::default(),
                }
            };
        }

        impl Shapes<'_> {
            /// The same shapes, to be processed on `backend`. Hulls keep their own.
            pub fn with_backend(&self, backend: Backend) -> Shapes<'_> {
                Shapes { $($field: self.$field.with_backend(backend),)* ..*self }
            }

            /// The number of the first shape of each kind, and then that of the first hull.
            #[inline]
            pub(crate) fn starts(&self) -> [usize; KINDS + 1] {
                let mut starts = [0_usize; KINDS + 1];
                $(starts[$number + 1] = starts[$number].saturating_add(self.$field.len());)*
                starts
            }
        }

        $(
            impl Kind for $shape {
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
                    Self { $field: batch.view(), own_test: Some(test), ..Self::default() }
                }
            }
        )*
    };
}

kinds!($ 0 spheres: Sphere, 1 aabbs: Aabb, 2 obbs: Obb, 3 capsules: Capsule);
#[allow(clippy::single_component_path_imports, reason = "this gives the macro a path")]
pub(crate) use with_kind;

impl<'a> From<&'a [Hull<'a>]> for Shapes<'a> {
    #[cfg_attr(not(precompile), inline)]
    fn from(hulls: &'a [Hull<'a>]) -> Self {
        let test: PairTest =
            |mine, theirs, pairs, _| (HullTests::ALL.pairs)([mine, theirs], pairs, 0);
        Self { hulls, hull_tests: Some(&HullTests::ALL), own_test: Some(test), ..Self::default() }
    }
}

impl<'a> Shapes<'a> {
    /// The test among all kinds.
    pub(crate) const MIXED_TEST: PairTest = touching_all;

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
        Self { capsules: capsules.view(), own_test: Some(Self::MIXED_TEST), ..self }
    }

    /// The same shapes with these hulls, in place of any before.
    #[must_use]
    #[cfg_attr(not(precompile), inline)]
    pub fn with_hulls(self, hulls: &'a [Hull<'a>]) -> Self {
        Self { hulls, hull_tests: Some(&HullTests::ALL), own_test: Some(Self::MIXED_TEST), ..self }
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
        self.starts()[KINDS].saturating_add(self.hulls.len())
    }

    /// Whether there is no shape.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Where the shape with this number came from, if there is one.
    pub fn id(&self, index: usize) -> Option<ShapeId> {
        let (kind, row) = self.locate(index);
        match index.checked_sub(self.starts()[KINDS]) {
            Some(row) => (row < self.hulls.len()).then_some(ShapeId::Hull(row)),
            None => with_kind!(kind, K => Some(K::ID(row))),
        }
    }

    /// The shape with this number, if it is a hull.
    #[inline]
    pub(super) fn hull(&self, index: usize) -> Option<(&'a Hull<'a>, &'static HullTests)> {
        let tests = self.hull_tests?;
        Some((self.hulls.get(index.wrapping_sub(self.starts()[KINDS]))?, tests))
    }

    /// The kind of the shape with this number, and its index in that batch. A hull is past the end of the last.
    #[inline]
    pub(crate) fn locate(&self, index: usize) -> (usize, usize) {
        let starts = self.starts();
        let kind = starts[1..KINDS].iter().filter(|&&start| index >= start).count() % KINDS;
        (kind, index - starts[kind])
    }
}

#[cfg_attr(not(precompile), inline)]
fn touching_all(mine: &Shapes, theirs: &Shapes, pairs: &[[u32; 2]], backend: Backend) -> u64 {
    let others = touching::<KINDS>(mine, theirs, pairs, backend);
    mine.hull_tests
        .or(theirs.hull_tests)
        .map_or(others, |tests| (tests.pairs)([mine, theirs], pairs, others))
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

/// The test among the first kinds. Each combination of them fills its own lanes.
#[inline(always)]
fn touching<const USED: usize>(
    mine: &Shapes,
    theirs: &Shapes,
    pairs: &[[u32; 2]],
    backend: Backend,
) -> u64 {
    let mut table = [[0_u64; KINDS]; KINDS];
    for (position, &[a, b]) in pairs.iter().take(64).enumerate() {
        table[mine.locate(a as usize).0][theirs.locate(b as usize).0] |= 1 << position;
    }
    let mut touching = 0;
    for first in 0..USED {
        for second in 0..USED {
            if table[first][second] == 0 {
                continue;
            }
            let starts = [mine.starts()[first], theirs.starts()[second]];
            let chosen = Bits(table[first][second]);
            touching |= with_kind!(first, A => with_kind!(second, B => {
                A::batch(mine).with_backend(backend).touching(&B::batch(theirs), starts, pairs, chosen)
            }));
        }
    }
    touching
}
