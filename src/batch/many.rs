//! One batch against another.

use super::hits::Bits;
use super::{Batch, Hits, Soa, Storage};
use crate::error::{Error, prefix};
use crate::kernel::Intersects;
use crate::lanes::{Lanes, MAX_WIDTH, Mask, dispatch};
use crate::shape::Shape;

/// In each of these the shape from `self` goes first, as in `mine.intersects(&theirs)`.
impl<S: Shape, C: Storage<S>> Soa<S, C> {
    /// Sets bit `i` if shape `i` touches shape `i` of `other`.
    ///
    /// # Errors
    /// If the lengths differ, or there are fewer `words` than [`Hits::words_for`] that length.
    pub fn overlaps_pairwise<'w, T: Shape>(
        &self,
        other: &Soa<T, impl Storage<T>>,
        words: &'w mut [u64],
    ) -> Result<Hits<'w>, Error>
    where
        S: Intersects<T>,
    {
        Error::check_len(self.len(), other.len())?;
        let words = prefix(words, Hits::words_for(self.len()))?;
        let (a, b) = (self.view(), other.view());
        dispatch!(a.fitting_backend(), L => pairwise::<L, S, T>(&a, &b, words));
        Ok(Hits::new(words, self.len()))
    }

    /// Keeps the candidates `[i, j]` for which shape `i` touches shape `j` of `other`.
    ///
    /// They move to the front of `candidates`, in order, and that part is returned.
    ///
    /// # Errors
    /// If an index is out of range. `candidates` is then unchanged.
    pub fn filter_pairs<'p, T: Shape>(
        &self,
        other: &Soa<T, impl Storage<T>>,
        candidates: &'p mut [[u32; 2]],
    ) -> Result<&'p mut [[u32; 2]], Error>
    where
        S: Intersects<T>,
    {
        let (a, b) = (self.view(), other.view());
        for &[i, j] in &*candidates {
            Error::check_index(i as usize, a.len())?;
            Error::check_index(j as usize, b.len())?;
        }
        let kept = a.keep_touching(&b, candidates);
        prefix(candidates, kept)
    }

    /// Whether any shape touches any shape of `other`.
    ///
    /// It may test every pair, so use a tree beyond a few hundred shapes a side.
    pub fn any_pair<T: Shape>(&self, other: &Soa<T, impl Storage<T>>) -> bool
    where
        S: Intersects<T>,
    {
        let other = other.with_backend(self.backend());
        self.iter().any(|shape| other.any(&shape))
    }

    /// Sets a bit for each shape that touches some shape of `other`.
    ///
    /// It may test every pair, so use a tree beyond a few hundred shapes a side.
    ///
    /// # Errors
    /// If there are fewer `words` than [`Hits::words_for`] this batch's length.
    pub fn overlaps_any<'w, T: Shape>(
        &self,
        other: &Soa<T, impl Storage<T>>,
        words: &'w mut [u64],
    ) -> Result<Hits<'w>, Error>
    where
        S: Intersects<T>,
    {
        let words = prefix(words, Hits::words_for(self.len()))?;
        let (a, b) = (self.view(), other.view());
        dispatch!(a.fitting_backend(), L => against_all::<L, S, T>(&a, &b, words));
        Ok(Hits::new(words, self.len()))
    }
}

impl<S: Shape> Batch<'_, S> {
    /// Moves the pairs that touch to the front, and counts them. Indices must be in range.
    pub(crate) fn keep_touching<T: Shape>(&self, other: &Batch<T>, pairs: &mut [[u32; 2]]) -> usize
    where
        S: Intersects<T>,
    {
        let backend = self.fitting_backend().narrowed(other.len());
        dispatch!(backend, L => gathered::<L, S, T>(self, other, pairs))
    }
}

#[inline(always)]
fn pairwise<L: Lanes, S: Shape + Intersects<T>, T: Shape>(
    a: &Batch<S>,
    b: &Batch<T>,
    words: &mut [u64],
) {
    let (Some(a), Some(b)) = (a.reader::<L>(), b.reader::<L>()) else { return };
    a.fill(
        words,
        #[inline(always)]
        |start| S::overlap(&a.load(start), &b.load(start)),
    );
}

#[inline(always)]
fn against_all<L: Lanes, S: Shape + Intersects<T>, T: Shape>(
    a: &Batch<S>,
    b: &Batch<T>,
    words: &mut [u64],
) {
    let Some(a) = a.reader::<L>() else { return };
    a.fill(
        words,
        #[inline(always)]
        |start| {
            let group = a.load(start);
            let mut hit = L::zero().lt(L::zero());
            for shape in b {
                hit = hit | S::overlap(&group, &shape.wide());
                if (!hit).none() {
                    break;
                }
            }
            hit
        },
    );
}

#[inline(always)]
fn gathered<L: Lanes, S: Shape + Intersects<T>, T: Shape>(
    a: &Batch<S>,
    b: &Batch<T>,
    pairs: &mut [[u32; 2]],
) -> usize {
    let (Some(a), Some(b)) = (a.reader::<L>(), b.reader::<L>()) else { return 0 };
    let mut kept = 0;
    for start in (0..pairs.len()).step_by(L::WIDTH) {
        let (mut rows_a, mut rows_b, mut live) = ([0; MAX_WIDTH], [0; MAX_WIDTH], 0);
        for lane in 0..L::WIDTH {
            if let Some(&[i, j]) = pairs.get(start + lane) {
                (rows_a[lane], rows_b[lane]) = (i as usize, j as usize);
                live |= 1 << lane;
            }
        }
        let touching = S::overlap(&a.gather(&rows_a), &b.gather(&rows_b)).bits() & live;
        for lane in Bits(touching.into()) {
            if let Some(slot) = pairs.get_mut(kept) {
                *slot = [rows_a[lane % MAX_WIDTH] as u32, rows_b[lane % MAX_WIDTH] as u32];
            }
            kept += 1;
        }
    }
    kept
}
