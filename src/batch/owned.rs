//! What inline and heap batches share: editing.

use super::{Soa, Storage};
use crate::Error;
use crate::lanes::{Lanes, inlined};
use crate::shape::{Shape, Twin};

/// Storage that a batch owns and can change. This trait is sealed.
pub trait StorageMut<S: Shape>: Storage<S> + Write {}

pub(crate) trait Write {
    /// All columns as one slice, and the distance between their starts.
    fn values_mut(&mut self) -> (&mut [f32], usize);
    /// Sets the length. Rows that it adds hold stale values.
    fn set_len(&mut self, len: usize) -> Result<(), Error>;
}

impl<S: Shape, C: StorageMut<S>> Soa<S, C> {
    /// Replaces the shape at `index`.
    ///
    /// # Errors
    /// If `index` is out of range.
    #[inline]
    pub fn set(&mut self, index: usize, shape: S) -> Result<(), Error> {
        Error::check_index(index, self.len())?;
        self.write(index, &shape);
        Ok(())
    }

    /// Removes and returns the shape at `index`, and moves the last shape into its place.
    ///
    /// # Errors
    /// If `index` is out of range.
    pub fn swap_remove(&mut self, index: usize) -> Result<S, Error> {
        let removed = self.get(index).ok_or(Error::IndexOutOfRange { index, len: self.len() })?;
        if let Some(last) = self.pop() {
            self.write(index, &last);
        }
        Ok(removed)
    }

    /// Removes and returns the last shape.
    pub fn pop(&mut self) -> Option<S> {
        let index = self.len().checked_sub(1)?;
        let last = self.get(index);
        self.truncate(index);
        last
    }

    /// Keeps at most the first `len` shapes.
    pub fn truncate(&mut self, len: usize) {
        // Shrinking cannot fail.
        let _ = self.storage.set_len(len.min(self.len()));
    }

    /// Removes every shape, and keeps the memory.
    pub fn clear(&mut self) {
        self.truncate(0);
    }

    /// One field of every shape, to change in place, if the shape has that many fields.
    pub fn column_mut(&mut self, column: usize) -> Option<&mut [f32]> {
        let len = self.column(column)?.len();
        let (values, stride) = self.storage.values_mut();
        values.get_mut(column * stride..)?.get_mut(..len)
    }

    /// Sets the length, for a caller that goes on to store every row.
    pub(crate) fn writer(&mut self, len: usize) -> Result<Writer<'_>, Error> {
        self.storage.set_len(len).map_err(|error| match error {
            Error::Full { capacity } => Error::BufferTooSmall { needed: len, found: capacity },
            other => other,
        })?;
        let (values, stride) = self.storage.values_mut();
        Ok(Writer { values, stride })
    }

    #[inline]
    pub(super) fn try_push(&mut self, shape: &S) -> Result<(), Error> {
        let index = self.len();
        self.storage.set_len(index + 1)?;
        self.write(index, shape);
        Ok(())
    }

    #[inline]
    fn write(&mut self, index: usize, shape: &S) {
        let (values, stride) = self.storage.values_mut();
        Writer { values, stride }.store(index, &shape.wide::<f32>());
    }
}

/// The columns of an owned batch, to be written a group at a time.
pub(crate) struct Writer<'a> {
    values: &'a mut [f32],
    stride: usize,
}

impl Writer<'_> {
    #[inline(always)]
    pub(crate) fn store<L: Lanes>(&mut self, first: usize, shapes: &impl Twin<L>) {
        shapes.write(inlined!(
            |column, values| values.store(self.values, column * self.stride + first)
        ));
    }
}
