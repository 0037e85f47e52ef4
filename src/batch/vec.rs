//! Batches that grow on the heap.

use alloc::vec::Vec;
use core::marker::PhantomData;

use super::owned::Write;
use super::{MAX_LEN, Read, Soa, Storage, StorageMut};
use crate::Error;
use crate::lanes::{Chunk, Columns, OCTET};
use crate::shape::Shape;

/// A batch that grows like a `Vec`. Its queries are those of [`Soa`].
///
/// ```
/// # use widehit::{Sphere, VecBatch};
/// let mut balls = VecBatch::new();
/// balls.push(Sphere::new([0.0; 3], 1.0));
/// balls.push(Sphere::new([4.0, 0.0, 0.0], 1.0));
/// assert_eq!(balls.first(&[4.5, 0.0, 0.0]), Some(1));
/// ```
pub type VecBatch<S> = Soa<S, Heap<S>>;

/// The storage of a [`VecBatch`].
///
/// ```
/// # use widehit::{Soa, Sphere, VecBatch};
/// use widehit::storage::Heap;
///
/// let balls: Soa<Sphere, Heap<Sphere>> = VecBatch::with_capacity(100);
/// assert!(balls.is_empty() && balls.capacity() >= 100);
/// ```
#[derive(Clone, Debug)]
pub struct Heap<S> {
    chunks: Vec<Chunk>,
    capacity: usize,
    len: usize,
    shape: PhantomData<S>,
}

/// The distance between columns that hold `capacity` values.
///
/// An odd multiple of 256 bytes spreads sixteen columns evenly over the cache's sets. Columns only
/// one line apart, modulo 4 KiB, made dense OBB scans 40% slower.
const fn stride(capacity: usize) -> usize {
    (capacity.div_ceil(64) | 1) * 64
}

impl<S: Shape> Heap<S> {
    /// Makes room for `needed` shapes, at least doubling so that pushes take constant time.
    #[cold]
    fn grow(&mut self, needed: usize) -> Result<(), Error> {
        Error::check_count(needed, MAX_LEN.min(isize::MAX as usize / 2 / size_of::<S>()))?;
        let capacity = stride(needed.max(self.capacity * 2));
        let mut chunks: Vec<Chunk> = Vec::new();
        crate::error::try_lengthen(&mut chunks, capacity / OCTET * S::FIELDS, Chunk::ZERO)?;
        let values: &mut [f32] = bytemuck::must_cast_slice_mut(&mut chunks);
        for (index, column) in values.chunks_exact_mut(capacity).enumerate() {
            column[..self.len].copy_from_slice(self.columns().column(index));
        }
        (self.chunks, self.capacity) = (chunks, capacity);
        Ok(())
    }
}

impl<S: Shape> Storage<S> for Heap<S> {}
impl<S: Shape> StorageMut<S> for Heap<S> {}

impl<S: Shape> Read<S> for Heap<S> {
    #[inline(always)]
    fn columns(&self) -> Columns<'_, S::ColumnStarts> {
        Columns::strided(bytemuck::must_cast_slice(&self.chunks), self.capacity, self.len)
    }
}

impl<S: Shape> Write for Heap<S> {
    #[inline]
    fn values_mut(&mut self) -> (&mut [f32], usize) {
        (bytemuck::must_cast_slice_mut(&mut self.chunks), self.capacity)
    }

    #[inline]
    fn set_len(&mut self, len: usize) -> Result<(), Error> {
        if len > self.capacity.min(MAX_LEN) {
            self.grow(len)?;
        }
        self.len = len;
        Ok(())
    }
}

impl<S: Shape> VecBatch<S> {
    /// A batch of no shapes. It allocates nothing yet.
    pub const fn new() -> Self {
        Self::with_storage(Heap { chunks: Vec::new(), capacity: 0, len: 0, shape: PhantomData })
    }

    /// A batch of no shapes, with room for at least `capacity`.
    ///
    /// # Panics
    /// If that is more than `u32::MAX`, or the heap has no room.
    pub fn with_capacity(capacity: usize) -> Self {
        let mut batch = Self::new();
        batch.reserve(capacity);
        batch
    }

    /// The number of shapes that it can hold without allocating.
    pub fn capacity(&self) -> usize {
        self.storage.capacity
    }

    /// Makes room for at least `additional` more shapes.
    ///
    /// # Panics
    /// If the total is more than `u32::MAX`, or the heap has no room.
    pub fn reserve(&mut self, additional: usize) {
        let needed = self.len().saturating_add(additional);
        if needed > self.capacity() {
            self.storage.grow(needed).unwrap_or_else(|error| panic!("{error}"));
        }
    }

    /// Appends a shape.
    ///
    /// # Panics
    /// If the batch already holds `u32::MAX` shapes, or the heap has no room.
    #[inline]
    pub fn push(&mut self, shape: S) {
        self.try_push(&shape).unwrap_or_else(|error| panic!("{error}"));
    }
}

impl<S: Shape> Default for VecBatch<S> {
    fn default() -> Self {
        Self::new()
    }
}

impl<S: Shape> Extend<S> for VecBatch<S> {
    fn extend<I: IntoIterator<Item = S>>(&mut self, shapes: I) {
        let shapes = shapes.into_iter();
        self.reserve(shapes.size_hint().0);
        shapes.for_each(|shape| self.push(shape));
    }
}

impl<'a, S: Shape> Extend<&'a S> for VecBatch<S> {
    fn extend<I: IntoIterator<Item = &'a S>>(&mut self, shapes: I) {
        self.extend(shapes.into_iter().copied());
    }
}

impl<S: Shape> FromIterator<S> for VecBatch<S> {
    fn from_iter<I: IntoIterator<Item = S>>(shapes: I) -> Self {
        let mut batch = Self::new();
        batch.extend(shapes);
        batch
    }
}

impl<S: Shape> From<&[S]> for VecBatch<S> {
    fn from(shapes: &[S]) -> Self {
        shapes.iter().copied().collect()
    }
}
