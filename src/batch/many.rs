//! One batch against another.

use super::hits::Bits;
use super::{Batch, Hits, Soa, Storage};
use crate::error::{Error, prefix};
use crate::fixed::Assured;
use crate::kernel::Intersects;
use crate::lanes::{Lanes, MAX_WIDTH, Mask, dispatch, inlined};
use crate::shape::Shape;

/// In each of these tests the shape from `self` goes first, as in `mine.intersects(&theirs)`.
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
        self.view().pairwise(&other.view(), words);
        Ok(Hits::new(words, self.len()))
    }

    /// Keeps the candidates `[i, j]` for which shape `i` touches shape `j` of `other`.
    ///
    /// They move to the front of `candidates`, in order, and that part is returned.
    ///
    /// ```
    /// # use widehit::{Sphere, VecBatch};
    /// let balls = VecBatch::from_iter([0.0, 1.5, 8.0].map(|x| Sphere::new([x, 0.0, 0.0], 1.0)));
    /// let mut candidates = [[0, 2], [0, 1], [1, 2]];
    /// assert_eq!(balls.filter_pairs(&balls, &mut candidates)?, [[0, 1]]);
    /// # Ok::<(), widehit::Error>(())
    /// ```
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
        Error::check_pairs(candidates, [a.len(), b.len()])?;
        let mut kept = 0;
        for start in (0..candidates.len()).step_by(64) {
            let rest = candidates.get(start..).assured();
            for position in Bits(a.touching(&b, [0, 0], rest, Bits::below(rest.len()))) {
                let pair = candidates.get(start + position).copied();
                if let (Some(pair), Some(slot)) = (pair, candidates.get_mut(kept)) {
                    *slot = pair;
                }
                kept += 1;
            }
        }
        prefix(candidates, kept)
    }
}

/// These loops take views, so that they are compiled once for each pair of shapes, whatever their storage.
impl<S: Shape> Batch<'_, S> {
    #[inline]
    fn pairwise<T: Shape>(&self, other: &Batch<T>, words: &mut [u64])
    where
        S: Intersects<T>,
    {
        dispatch!(self.fitting_backend(), L => pairwise::<L, S, T>(self, other, words));
    }

    /// Tests the `pairs` at the `chosen` positions, and sets the bit of each position whose pair touches.
    ///
    /// `starts` is subtracted from a pair's indices to give the rows of the two batches, which must be in range.
    #[inline(never)]
    pub(crate) fn touching<T: Shape>(
        &self,
        other: &Batch<T>,
        starts: [usize; 2],
        pairs: &[[u32; 2]],
        chosen: Bits,
    ) -> u64
    where
        S: Intersects<T>,
    {
        dispatch!(self.backend(), L => gathered::<L, S, T>(self, other, starts, pairs, chosen))
    }
}

#[inline(always)]
fn pairwise<L: Lanes, S: Shape + Intersects<T>, T: Shape>(
    a: &Batch<S>,
    b: &Batch<T>,
    words: &mut [u64],
) {
    let (Some(a), Some(b)) = (a.reader::<L>(), b.reader::<L>()) else { return };
    a.fill(words, inlined!(|start| S::overlap(&a.load(start), &b.load(start))));
}

#[inline(always)]
fn gathered<L: Lanes, S: Shape + Intersects<T>, T: Shape>(
    a: &Batch<S>,
    b: &Batch<T>,
    starts: [usize; 2],
    pairs: &[[u32; 2]],
    mut chosen: Bits,
) -> u64 {
    let (Some(a), Some(b)) = (a.reader::<f32>(), b.reader::<f32>()) else { return 0 };
    let mut touching = 0;
    while let Some(first) = chosen.next() {
        // Lanes that are left over repeat the first pair.
        let (mut positions, mut rows) = ([first; MAX_WIDTH], [[0; MAX_WIDTH]; 2]);
        for lane in 0..L::WIDTH {
            if lane > 0 {
                positions[lane] = chosen.next().unwrap_or(first);
            }
            let pair = pairs.get(positions[lane]).copied().assured();
            for side in 0..2 {
                rows[side][lane] = (pair[side] as usize).wrapping_sub(starts[side]);
            }
        }
        let hits = S::overlap::<L>(&a.gather(&rows[0]), &b.gather(&rows[1])).bits();
        for lane in 0..L::WIDTH {
            touching |= u64::from(hits >> lane & 1) << positions[lane];
        }
    }
    touching
}
