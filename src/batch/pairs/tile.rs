//! The runs and tiles into which a search for pairs cuts its batches. They fix the order of the pairs, so no back end
//! may change them.

use crate::batch::scan::Reader;
use crate::batch::{Batch, Bits};
use crate::lanes::Lanes;
use crate::shape::Shape;

/// The shapes in a *run*: as many as a word has bits.
pub(super) const RUN: usize = u64::BITS as usize;
/// The runs in a *tile*: as many as a byte has bits. A tile stays in the L1 cache while a run of queries is
/// tested against it.
pub(super) const RUNS: usize = u8::BITS as usize;

/// Up to [`RUNS`] runs of 64 rows. The methods that take a `run` need a batch that has at least one whole run.
#[derive(Clone, Copy)]
pub(super) struct Tile<'a, S: Shape> {
    pub rows: &'a Batch<'a, S>,
    pub first: usize,
}

impl<'a, S: Shape> Tile<'a, S> {
    #[inline(always)]
    pub(super) fn all_of(rows: &'a Batch<'a, S>) -> impl Iterator<Item = Self> {
        (0..rows.len().div_ceil(RUNS * RUN))
            .map(move |tile| Self { rows, first: tile * RUNS * RUN })
    }

    /// The index just past the tile's last row.
    #[inline(always)]
    pub(super) fn end(self) -> usize {
        self.first + self.rows.len().saturating_sub(self.first).min(RUNS * RUN)
    }

    #[inline(always)]
    pub(super) fn runs(self) -> usize {
        (self.end() - self.first).div_ceil(RUN)
    }

    /// The index of the first row of a `run`. A short last run starts earlier, overlapping the one before,
    /// to have 64 rows.
    #[inline(always)]
    pub(super) fn start(self, run: usize) -> usize {
        (self.first + run * RUN).min(self.rows.len().saturating_sub(RUN))
    }

    /// A bit for each of the 64 rows from the run's `start`, clear for those that belong to the run before.
    #[inline(always)]
    pub(super) fn members(self, run: usize) -> u64 {
        u64::MAX << ((self.first + run * RUN - self.start(run)) % RUN)
    }

    /// The 64 rows from the [`start`](Self::start) of a run.
    #[inline(always)]
    pub(super) fn whole<L: Lanes>(self, run: usize) -> Option<Reader<'a, S, L>> {
        // Phrased so that the compiler sees that the rows are all there.
        let last = self.rows.len().checked_sub(RUN)?;
        self.rows.run((self.first + run * RUN).min(last), RUN)
    }
}

/// A run of up to 64 consecutive queries, from index `first` of their batch.
#[derive(Clone, Copy)]
pub(super) struct Queries<'a, Q: Shape> {
    pub batch: &'a Batch<'a, Q>,
    pub first: usize,
}

impl<'a, Q: Shape> Queries<'a, Q> {
    #[inline(always)]
    pub(super) fn runs_of(batch: &'a Batch<'a, Q>) -> impl Iterator<Item = Self> {
        (0..batch.len().div_ceil(RUN)).map(move |run| Self { batch, first: run * RUN })
    }

    #[inline(always)]
    pub(super) fn len(self) -> usize {
        self.batch.len().saturating_sub(self.first).min(RUN)
    }
}

/// The runs of a tile that each query has still to be tested against.
pub(super) struct Pending {
    /// A bit for each query that still has a run of rows to be tested against.
    pub queries: Bits,
    /// For each query, a bit for each of the tile's runs of 64 rows, set if the query must be tested against that run.
    pub runs: [u8; RUN],
    /// An upper bound on the number of pending tests of a query against a run. It serves only to estimate work.
    pub scans: usize,
}

impl Pending {
    #[inline(always)]
    pub(super) fn all(queries: u64, runs: usize) -> Self {
        Self {
            queries: Bits(queries),
            runs: [Bits::below(runs).0 as u8; RUN],
            scans: queries.count_ones() as usize * runs,
        }
    }
}
