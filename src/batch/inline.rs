//! Batches with a fixed capacity and no heap.

use super::owned::Write;
use super::{MAX_LEN, Read, Soa, Storage, StorageMut};
use crate::Error;
use crate::lanes::{Columns, Padded};
use crate::shape::Shape;

/// A batch of up to `N` shapes, stored inline. Its queries are those of [`Soa`].
///
/// It takes the room of `N + 16` shapes and a length. A new one is all zeros, so a `static` costs
/// no flash.
///
/// ```
/// # use widehit::{ArrayBatch, Sphere};
/// let mut balls = ArrayBatch::<Sphere, 1>::new();
/// balls.push(Sphere::new([0.0; 3], 1.0))?;
/// assert!(balls.any(&[0.5, 0.0, 0.0]));
/// assert!(balls.push(Sphere::new([4.0; 3], 1.0)).is_err()); // It is full.
/// # Ok::<(), widehit::Error>(())
/// ```
pub type ArrayBatch<S, const N: usize> = Soa<S, Inline<S, N>>;

/// The storage of an [`ArrayBatch`].
///
/// ```
/// # use widehit::{ArrayBatch, Soa, Sphere};
/// use widehit::storage::Inline;
///
/// let balls: Soa<Sphere, Inline<Sphere, 16>> = ArrayBatch::new();
/// assert_eq!(balls.capacity(), 16);
/// ```
#[derive(Clone, Debug)]
#[repr(C, align(32))]
pub struct Inline<S, const N: usize> {
    values: Padded<S, N>,
    len: usize,
}

/// The distance between columns that hold `capacity` values: at most 15 more.
///
/// An odd number of 32-byte registers keeps every column aligned, and never starts two of them a
/// multiple of 4 KiB apart, where they would evict each other from the cache.
const fn stride(capacity: usize) -> usize {
    (capacity.div_ceil(8) | 1) * 8
}

impl<S: Shape, const N: usize> Storage<S> for Inline<S, N> {}
impl<S: Shape, const N: usize> StorageMut<S> for Inline<S, N> {}

impl<S: Shape, const N: usize> Read<S> for Inline<S, N> {
    #[inline(always)]
    fn columns(&self) -> Columns<'_, S::ColumnStarts> {
        let values = bytemuck::must_cast_slice(core::slice::from_ref(&self.values));
        Columns::strided(values, stride(N), self.len)
    }
}

impl<S: Shape, const N: usize> Write for Inline<S, N> {
    #[inline]
    fn values_mut(&mut self) -> (&mut [f32], usize) {
        (bytemuck::must_cast_slice_mut(core::slice::from_mut(&mut self.values)), stride(N))
    }

    #[inline]
    fn set_len(&mut self, len: usize) -> Result<(), Error> {
        if len > N {
            return Err(Error::Full { capacity: N });
        }
        self.len = len;
        Ok(())
    }
}

impl<S: Shape, const N: usize> ArrayBatch<S, N> {
    /// A batch of no shapes.
    pub const fn new() -> Self {
        const { assert!(N <= MAX_LEN, "a batch holds at most u32::MAX shapes") };
        Self::with_storage(Inline { values: bytemuck::zeroed(), len: 0 })
    }

    /// The number of shapes that it can hold: `N`.
    pub const fn capacity(&self) -> usize {
        N
    }

    /// Appends a shape.
    ///
    /// # Errors
    /// If the batch is full.
    #[inline]
    pub fn push(&mut self, shape: S) -> Result<(), Error> {
        self.try_push(&shape)
    }

    /// Appends all the shapes, or none.
    ///
    /// # Errors
    /// If they do not all fit.
    pub fn extend(&mut self, shapes: impl IntoIterator<Item = S>) -> Result<(), Error> {
        let len = self.len();
        shapes
            .into_iter()
            .try_for_each(|shape| self.push(shape))
            .inspect_err(|_| self.truncate(len))
    }
}

impl<S: Shape, const N: usize> Default for ArrayBatch<S, N> {
    fn default() -> Self {
        Self::new()
    }
}
