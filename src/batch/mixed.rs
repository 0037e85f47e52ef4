//! Spheres, AABBs and OBBs under one numbering.

use super::{Batch, Bits, Soa, Storage};
use crate::kernel::Intersects;
use crate::lanes::Backend;
use crate::shape::{Aabb, Obb, Shape, Sphere};

/// A borrowed batch of each volume, numbered as one list: the spheres, the AABBs, then the OBBs.
///
/// Build a [`Tree`](crate::Tree) over it, and pass it to [`Pairs::touching`](crate::Pairs::touching).
/// A single batch converts with `Shapes::from(&batch)`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Shapes<'a> {
    pub(crate) spheres: Batch<'a, Sphere>,
    pub(crate) aabbs: Batch<'a, Aabb>,
    pub(crate) obbs: Batch<'a, Obb>,
    /// The test among these shapes alone. A program with one kind of shape links one kernel.
    pub(crate) own_test: Option<PairTest>,
}

/// Gives a bit for each of up to 64 pairs that touches.
pub(crate) type PairTest = fn(&Shapes, &Shapes, &[[u32; 2]], Backend) -> u64;

/// The batch that a shape of [`Shapes`] came from, and its index there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum ShapeId {
    /// An index into the spheres.
    Sphere(usize),
    /// An index into the AABBs.
    Aabb(usize),
    /// An index into the OBBs.
    Obb(usize),
}

impl<'a> Shapes<'a> {
    pub(crate) const MIXED_TEST: PairTest = touching_mixed;

    /// Borrows three batches. `&Batch::default()` stands for one that you do not have.
    pub fn new(
        spheres: &'a Soa<Sphere, impl Storage<Sphere>>,
        aabbs: &'a Soa<Aabb, impl Storage<Aabb>>,
        obbs: &'a Soa<Obb, impl Storage<Obb>>,
    ) -> Self {
        let own_test: Option<PairTest> = Some(Shapes::MIXED_TEST);
        Self { spheres: spheres.view(), aabbs: aabbs.view(), obbs: obbs.view(), own_test }
    }

    /// The same shapes, to be processed on `backend`.
    pub fn with_backend(&self, backend: Backend) -> Shapes<'_> {
        Shapes {
            spheres: self.spheres.with_backend(backend),
            aabbs: self.aabbs.with_backend(backend),
            obbs: self.obbs.with_backend(backend),
            own_test: self.own_test,
        }
    }

    /// The number of shapes of all three kinds.
    pub fn len(&self) -> usize {
        self.starts()[2].saturating_add(self.obbs.len())
    }

    /// Whether there is no shape.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Where the shape with this number came from, if there is one.
    pub fn id(&self, index: usize) -> Option<ShapeId> {
        let [_, aabbs, obbs] = self.starts();
        (index < self.len()).then(|| match self.kind(index) {
            0 => ShapeId::Sphere(index),
            1 => ShapeId::Aabb(index - aabbs),
            _ => ShapeId::Obb(index - obbs),
        })
    }

    /// The number of the first shape of each kind.
    pub(crate) fn starts(&self) -> [usize; 3] {
        [0, self.spheres.len(), self.spheres.len().saturating_add(self.aabbs.len())]
    }

    fn kind(&self, index: usize) -> usize {
        let [_, aabbs, obbs] = self.starts();
        usize::from(index >= aabbs) + usize::from(index >= obbs)
    }

    /// Each combination of kinds fills its own lanes.
    fn touching(&self, other: &Shapes, pairs: &[[u32; 2]], backend: Backend) -> u64 {
        let mut kinds = [[0_u64; 3]; 3];
        for (position, &[a, b]) in pairs.iter().take(64).enumerate() {
            kinds[self.kind(a as usize)][other.kind(b as usize)] |= 1 << position;
        }
        let (mine, starts) = (self.with_backend(backend), self.starts());
        other.touching_batch(&mine.spheres, starts[0], pairs, kinds[0])
            | other.touching_batch(&mine.aabbs, starts[1], pairs, kinds[1])
            | other.touching_batch(&mine.obbs, starts[2], pairs, kinds[2])
    }

    fn touching_batch<S>(
        &self,
        first: &Batch<S>,
        start: usize,
        pairs: &[[u32; 2]],
        kinds: [u64; 3],
    ) -> u64
    where
        S: Shape + Intersects<Sphere> + Intersects<Aabb> + Intersects<Obb>,
    {
        let starts = self.starts();
        first.touching(&self.spheres, [start, starts[0]], pairs, Bits(kinds[0]))
            | first.touching(&self.aabbs, [start, starts[1]], pairs, Bits(kinds[1]))
            | first.touching(&self.obbs, [start, starts[2]], pairs, Bits(kinds[2]))
    }
}

fn touching_mixed(mine: &Shapes, theirs: &Shapes, pairs: &[[u32; 2]], backend: Backend) -> u64 {
    mine.touching(theirs, pairs, backend)
}

macro_rules! from_batch {
    ($($field:ident: $shape:ty),*) => {$(
        impl<'a, C: Storage<$shape>> From<&'a Soa<$shape, C>> for Shapes<'a> {
            fn from(batch: &'a Soa<$shape, C>) -> Self {
                fn test(mine: &Shapes, theirs: &Shapes, pairs: &[[u32; 2]], backend: Backend) -> u64 {
                    let all = Bits::below(pairs.len());
                    mine.$field.with_backend(backend).touching(&theirs.$field, [0; 2], pairs, all)
                }
                Self { $field: batch.view(), own_test: Some(test), ..Self::default() }
            }
        }
    )*};
}

from_batch!(spheres: Sphere, aabbs: Aabb, obbs: Obb);
