//! Columns of shapes, and the loops that feed them to the kernels.

mod bounds;
mod hits;
mod inline;
mod many;
mod measure;
mod one;
mod owned;
mod pairs;
mod scan;
#[cfg(feature = "alloc")]
mod vec;
mod view;

use core::fmt;
use core::marker::PhantomData;

pub(crate) use hits::Bits;
pub use hits::{Hits, Ones};
pub use inline::{ArrayBatch, Inline};
pub use owned::StorageMut;
pub use pairs::BatchPairs;
#[cfg(feature = "alloc")]
pub use vec::{Heap, VecBatch};
pub use view::{Batch, Borrowed, Iter};

use crate::lanes::{Backend, Columns};
use crate::shape::Shape;

/// Shapes as a structure of arrays: a column for each field.
///
/// Use it through one of three aliases, which share every query on this page:
///
/// | Alias | Columns |
/// |---|---|
/// | [`Batch`] | borrowed from you, or from another batch |
/// | [`ArrayBatch`] | inline, with a fixed capacity |
/// | `VecBatch` | on the heap, with the `alloc` feature |
///
/// A query gives exactly what `query.intersects(&shape)` gives for each shape, and never allocates
/// or panics.
///
/// ```
/// use widehit::{Aabb, ArrayBatch, Hits, Sphere};
///
/// let mut boxes = ArrayBatch::<Aabb, 100>::new();
/// for x in 0..100 {
///     boxes.push(Aabb::from_center_size([x as f32, 0.0, 0.0], [0.5; 3]))?;
/// }
/// let mut words = [0; Hits::words_for(100)];
/// let hits = boxes.overlaps(&Sphere::new([70.0, 0.0, 0.0], 1.0), &mut words)?;
/// assert!(hits.ones().eq([69, 70, 71]));
/// # Ok::<(), widehit::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Soa<S, C> {
    storage: C,
    shape: PhantomData<S>,
}

/// Where a batch keeps its columns. This trait is sealed.
pub trait Storage<S: Shape>: Read<S> {}

pub(crate) trait Read<S: Shape> {
    fn columns(&self) -> Columns<'_, S::ColumnStarts>;

    #[inline]
    fn backend(&self) -> Backend {
        Backend::best()
    }
}

/// The most shapes in a batch, so that an index fits in a `u32`.
const MAX_LEN: usize = u32::MAX as usize;

impl<S, C> Soa<S, C> {
    #[inline]
    const fn with_storage(storage: C) -> Self {
        Self { storage, shape: PhantomData }
    }
}

impl<S: Shape, C: Storage<S>> Soa<S, C> {
    /// The number of shapes.
    #[inline]
    pub fn len(&self) -> usize {
        self.storage.columns().len()
    }

    /// Whether there is no shape.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The shape at `index`, if there is one.
    #[inline]
    pub fn get(&self, index: usize) -> Option<S> {
        let row = self.storage.columns().slice(index, 1)?;
        Some(S::from_fields(|column| row.column(column)[0]))
    }

    /// The shapes in order, by value.
    #[inline]
    pub fn iter(&self) -> Iter<'_, S> {
        self.view().into_iter()
    }

    /// One field of every shape, if the shape has that many fields.
    #[inline]
    pub fn column(&self, column: usize) -> Option<&[f32]> {
        (column < S::FIELDS).then(|| self.storage.columns().column(column))
    }

    /// The back end that queries run on. A batch too short to fill it uses a narrower one.
    #[inline]
    pub fn backend(&self) -> Backend {
        self.storage.backend()
    }
}

impl<S: Shape, C: Storage<S>> fmt::Debug for Soa<S, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self).finish()
    }
}

impl<S: Shape, C: Storage<S>, D: Storage<S>> PartialEq<Soa<S, D>> for Soa<S, C> {
    fn eq(&self, other: &Soa<S, D>) -> bool {
        self.iter().eq(other)
    }
}

impl<'a, S: Shape, C: Storage<S>> IntoIterator for &'a Soa<S, C> {
    type Item = S;
    type IntoIter = Iter<'a, S>;

    fn into_iter(self) -> Iter<'a, S> {
        self.iter()
    }
}
