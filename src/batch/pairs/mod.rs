//! Every touching pair of two batches.

mod budget;
mod cull;
mod envelopes;
mod exact;
mod goal;
mod grid;
mod list;
mod marks;
mod plain;
mod screen;
mod search;
mod tile;

use core::ops::ControlFlow;

use self::goal::{Found, Goal};
use super::{Batch, Bits, Hits, Soa, Storage};
use crate::error::{Error, most_pairs_counted, prefix, visitors};
use crate::kernel::Intersects;
use crate::shape::Shape;

/// In each of these the shape from `self` goes first, as in `mine.intersects(&theirs)`. It makes no difference to
/// their speed which batch is `self`.
impl<S: Shape, C: Storage<S>> Soa<S, C> {
    /// Every pair of a shape of this batch and one of `other` that touch.
    ///
    /// It needs no tree and no memory. In a sparse scene it is several times as fast as a scan for each shape.
    ///
    /// ```
    /// # use widehit::{Aabb, Sphere, VecBatch};
    /// let lights = VecBatch::from_iter([0.0, 8.0].map(|x| Sphere::new([x, 0.0, 0.0], 2.0)));
    /// let props = VecBatch::from_iter([1.0, 4.0, 7.0].map(|x| Aabb::from_center_size([x, 0.0, 0.0], [1.0; 3])));
    /// assert_eq!(lights.pairs_with(&props).fill(&mut [[0; 2]; 6])?, [[0, 0], [1, 2]]);
    /// # Ok::<(), widehit::Error>(())
    /// ```
    #[inline]
    pub fn pairs_with<'a, T: Shape>(
        &'a self,
        other: &'a Soa<T, impl Storage<T>>,
    ) -> BatchPairs<'a, S, T>
    where
        S: Intersects<T>,
    {
        BatchPairs { mine: self.view(), theirs: other.with_backend(self.backend()) }
    }

    /// Whether any shape touches any shape of `other`.
    #[inline]
    pub fn any_pair<T: Shape>(&self, other: &Soa<T, impl Storage<T>>) -> bool
    where
        S: Intersects<T>,
    {
        self.pairs_with(other).any()
    }

    /// Sets a bit for each shape that touches some shape of `other`.
    ///
    /// # Errors
    /// If there are fewer `words` than [`Hits::words_for`] this batch's length.
    #[inline]
    pub fn overlaps_any<'w, T: Shape>(
        &self,
        other: &Soa<T, impl Storage<T>>,
        words: &'w mut [u64],
    ) -> Result<Hits<'w>, Error>
    where
        S: Intersects<T>,
    {
        let words = prefix(words, Hits::words_for(self.len()))?;
        marks::mark(&self.view(), &other.with_backend(self.backend()), words);
        Ok(Hits::new(words, self.len()))
    }
}

/// The touching pairs of two batches, from [`Soa::pairs_with`]. Nothing runs until you ask for them.
///
/// Each pair comes once, as an index into the first batch and one into the second. They are exactly the pairs that
/// `intersects` accepts. Their order is the same on every back end, but may change between releases.
///
/// ```
/// # use widehit::{Sphere, VecBatch};
/// let blasts = VecBatch::from_iter([0.0, 1.0].map(|x| Sphere::new([x, 0.0, 0.0], 2.0)));
/// let players = VecBatch::from_iter([0.5, 3.0, 9.0].map(|x| Sphere::new([x, 0.0, 0.0], 0.5)));
/// let mut wounds = [0; 3];
/// blasts.pairs_with(&players).for_each(|_, player| wounds[player] += 1);
/// assert_eq!(wounds, [2, 1, 0]);
/// ```
#[derive(Clone, Copy)]
#[must_use = "this only describes a search"]
pub struct BatchPairs<'a, S: Shape, T: Shape> {
    mine: Batch<'a, S>,
    theirs: Batch<'a, T>,
}

impl<S: Intersects<T>, T: Shape> BatchPairs<'_, S, T> {
    /// Calls `visit` with each pair until it breaks.
    pub fn try_for_each<R>(
        &self,
        mut visit: impl FnMut(usize, usize) -> ControlFlow<R>,
    ) -> ControlFlow<R> {
        let (mut result, are_mine_rows) = (ControlFlow::Continue(()), self.are_mine_rows());
        let _ = self.run(&mut Goal::Visit(&mut |found: &[Found]| {
            for &Found { query, first_row, rows } in found {
                for row in Bits(rows) {
                    let (query, row) = (query as usize, first_row as usize + row);
                    let flow = if are_mine_rows { visit(row, query) } else { visit(query, row) };
                    if flow.is_break() {
                        result = flow;
                        return ControlFlow::Break(());
                    }
                }
            }
            ControlFlow::Continue(())
        }));
        result
    }

    visitors!("pairs", |mine: usize, theirs: usize|);

    /// Writes the pairs to the front of `buffer`, and returns that part.
    ///
    /// # Errors
    /// If they do not all fit. The error says how many are needed, or how many at least if they are far more.
    #[inline]
    pub fn fill<'b>(&self, buffer: &'b mut [[u32; 2]]) -> Result<&'b mut [[u32; 2]], Error> {
        let most = most_pairs_counted(buffer.len(), self.mine.len().max(self.theirs.len()));
        let (mut count, are_mine_rows) = (0_usize, self.are_mine_rows());
        let _ = self.run(&mut Goal::Visit(&mut |found: &[Found]| {
            let rest = buffer.get_mut(count..).unwrap_or_default();
            count = count.saturating_add(list::write_pairs(found, are_mine_rows, rest));
            if count > most { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        }));
        // Back ends hand on their pairs in different amounts, so cap the count, to make the error the same on all.
        prefix(buffer, count.min(most.saturating_add(1)))
    }

    /// The number of pairs.
    #[inline]
    pub fn count(&self) -> usize {
        let mut count = 0;
        let _ = self.run(&mut Goal::Count(&mut count));
        count
    }

    /// Whether there are any pairs.
    #[inline]
    pub fn any(&self) -> bool {
        self.run(&mut Goal::Any).is_break()
    }

    /// Whether the lanes run along the first batch. They run along the longer batch, which fills them better.
    #[inline]
    fn are_mine_rows(&self) -> bool {
        self.mine.len() > self.theirs.len()
    }

    #[inline]
    fn run(&self, goal: &mut Goal) -> ControlFlow<()> {
        if self.are_mine_rows() {
            search::along_first(&self.mine, &self.theirs, goal)
        } else {
            search::along_second(&self.mine, &self.theirs, goal)
        }
    }
}

debug_summary!([S: Shape, T: Shape] BatchPairs<'_, S, T>, |it| backend: it.mine.backend());
