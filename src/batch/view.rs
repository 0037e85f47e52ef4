//! Batches that borrow their columns.

use core::iter::FusedIterator;
use core::ops::{Bound, Range, RangeBounds};

use super::{MAX_LEN, Read, Soa, Storage};
use crate::Error;
use crate::fixed::Assured;
use crate::lanes::{Backend, Columns};
use crate::shape::Shape;

/// A batch that borrows its columns. It is `Copy`, and its queries are those of [`Soa`].
///
/// ```
/// # use widehit::{Batch, Sphere};
/// let (x, zeros, radii) = ([0.0, 4.0], [0.0; 2], [1.0; 2]);
/// let balls = Batch::<Sphere>::from_columns([&x, &zeros, &zeros, &radii])?;
/// assert_eq!(balls.first(&[4.5, 0.0, 0.0]), Some(1));
/// # Ok::<(), widehit::Error>(())
/// ```
pub type Batch<'a, S> = Soa<S, Borrowed<'a, S>>;

/// The storage of a [`Batch`].
///
/// ```
/// # use widehit::{Soa, Sphere, VecBatch};
/// use widehit::storage::Borrowed;
///
/// let balls = VecBatch::from_iter([0.0, 4.0, 8.0].map(|x| Sphere::new([x, 0.0, 0.0], 1.0)));
/// let tail: Soa<Sphere, Borrowed<Sphere>> = balls.slice(1..)?;
/// assert_eq!(tail.get(0), balls.get(1));
/// # Ok::<(), widehit::Error>(())
/// ```
#[derive(Clone, Copy)]
#[allow(missing_debug_implementations, reason = "seen only inside a batch")]
pub struct Borrowed<'a, S: Shape> {
    columns: Columns<'a, S::ColumnStarts>,
    backend: Backend,
}

impl<S: Shape> Storage<S> for Borrowed<'_, S> {}

impl<S: Shape> Read<S> for Borrowed<'_, S> {
    #[inline(always)]
    fn columns(&self) -> Columns<'_, S::ColumnStarts> {
        self.columns
    }

    #[inline(always)]
    fn backend(&self) -> Backend {
        self.backend
    }
}

impl<'a, S: Shape> Batch<'a, S> {
    /// Borrows your own columns, of any length and alignment, without a copy.
    ///
    /// Each shape's page gives the order of its columns. Columns that start a multiple of 4 KiB
    /// apart compete for the same cache lines, and can run several times slower.
    ///
    /// ```
    /// use widehit::{Batch, Sphere, Vec3};
    ///
    /// let (x, y, z, radius) = ([0.0, 5.0], [0.0; 2], [0.0; 2], [1.0, 2.0]);
    /// let balls = Batch::<Sphere>::from_columns([&x, &y, &z, &radius])?;
    /// assert_eq!(balls.first(&Vec3::new(4.0, 0.0, 0.0)), Some(1));
    /// # Ok::<(), widehit::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the columns differ in length, or hold more than `u32::MAX` values.
    pub fn from_columns(columns: S::Columns<'a>) -> Result<Self, Error> {
        let columns = columns.as_ref();
        let expected = columns[0].len();
        Error::check_count(expected, MAX_LEN)?;
        match columns.iter().map(|values| values.len()).enumerate().find(|c| c.1 != expected) {
            Some((column, found)) => Err(Error::ColumnLength { column, expected, found }),
            None => Ok(Self::borrow(Columns::new(|column| columns[column]), Backend::best())),
        }
    }

    #[inline(always)]
    pub(crate) fn columns(&self) -> Columns<'a, S::ColumnStarts> {
        self.storage.columns
    }

    /// The shapes from `start` on, and at most `len` of them.
    #[inline(always)]
    pub(crate) fn part(&self, start: usize, len: usize) -> Self {
        let (all, start) = (self.storage.columns, start.min(self.len()));
        // Both ends are in range by now, so the slice is always there.
        let columns = all.slice(start, len.min(self.len() - start)).unwrap_or(all);
        Self::borrow(columns, self.storage.backend)
    }

    #[inline(always)]
    fn borrow(columns: Columns<'a, S::ColumnStarts>, backend: Backend) -> Self {
        Self::with_storage(Borrowed { columns, backend })
    }
}

impl<S: Shape> Default for Batch<'_, S> {
    /// A batch of no shapes.
    fn default() -> Self {
        Self::borrow(Columns::new(|_| &[]), Backend::best())
    }
}

impl<S: Shape, C: Storage<S>> Soa<S, C> {
    /// Borrows the whole batch.
    #[inline(always)]
    pub fn view(&self) -> Batch<'_, S> {
        self.with_backend(self.backend())
    }

    /// Borrows the whole batch, to run queries on `backend`.
    #[inline(always)]
    pub fn with_backend(&self, backend: Backend) -> Batch<'_, S> {
        Batch::borrow(self.storage.columns(), backend)
    }

    /// Borrows a range of shapes. Indices in its results count from the start of the range.
    ///
    /// # Errors
    /// If the range runs backward or past the end.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<Batch<'_, S>, Error> {
        let start = match range.start_bound() {
            Bound::Included(&start) => start,
            Bound::Excluded(&before) => before.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(&last) => last.saturating_add(1),
            Bound::Excluded(&end) => end,
            Bound::Unbounded => self.len().max(start),
        };
        let len = end.checked_sub(start).ok_or(Error::BackwardRange { start, end })?;
        let columns = self.storage.columns().slice(start, len);
        let columns = columns.ok_or(Error::IndexOutOfRange { index: end, len: self.len() })?;
        Ok(Batch::borrow(columns, self.backend()))
    }

    /// Cuts the batch into ranges of `len` shapes for a job system; the last may be shorter.
    ///
    /// With a multiple of 64, the ranges fill whole words of one shared [`Hits`](crate::Hits)
    /// buffer. A `len` of zero counts as one.
    pub fn chunks(&self, len: usize) -> impl ExactSizeIterator<Item = Batch<'_, S>> {
        let len = len.max(1);
        (0..self.len()).step_by(len).map(move |start| {
            self.slice(start..start.saturating_add(len).min(self.len())).ok().assured()
        })
    }
}

/// The shapes of a batch, by value.
///
/// ```
/// # use widehit::{Sphere, VecBatch};
/// let balls = VecBatch::from_iter([0.0, 4.0, 8.0].map(|x| Sphere::new([x, 0.0, 0.0], 1.0)));
/// assert!(balls.iter().map(|ball| ball.center.x).eq([0.0, 4.0, 8.0]));
/// ```
#[derive(Clone, Debug)]
pub struct Iter<'a, S: Shape> {
    batch: Batch<'a, S>,
    indices: Range<usize>,
}

impl<'a, S: Shape> IntoIterator for Batch<'a, S> {
    type Item = S;
    type IntoIter = Iter<'a, S>;

    #[inline]
    fn into_iter(self) -> Iter<'a, S> {
        Iter { indices: 0..self.len(), batch: self }
    }
}

impl<S: Shape> Iterator for Iter<'_, S> {
    type Item = S;

    #[inline]
    fn next(&mut self) -> Option<S> {
        self.batch.get(self.indices.next()?)
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.indices.size_hint()
    }
}

impl<S: Shape> DoubleEndedIterator for Iter<'_, S> {
    #[inline]
    fn next_back(&mut self) -> Option<S> {
        self.batch.get(self.indices.next_back()?)
    }
}

impl<S: Shape> ExactSizeIterator for Iter<'_, S> {}
impl<S: Shape> FusedIterator for Iter<'_, S> {}
