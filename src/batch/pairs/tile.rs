//! The pieces into which a search cuts its batches. They fix the order of the pairs, so no back end may change them.

use crate::batch::scan::Reader;
use crate::batch::{Batch, Bits};
use crate::lanes::Lanes;
use crate::shape::Shape;

/// The shapes in a *run*: as many as a word has bits.
pub(super) const RUN: usize = u64::BITS as usize;
/// The runs in a tile: as many as a byte has bits. They stay in the nearest cache while a run of queries meets them.
pub(super) const RUNS: usize = u8::BITS as usize;

/// Up to [`RUNS`] runs of rows. The calls that take a `run` are for a batch that has at least one whole run.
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

    /// The row after its last.
    #[inline(always)]
    pub(super) fn end(self) -> usize {
        self.first + self.rows.len().saturating_sub(self.first).min(RUNS * RUN)
    }

    #[inline(always)]
    pub(super) fn runs(self) -> usize {
        (self.end() - self.first).div_ceil(RUN)
    }

    /// The first row of a `run`. The batch's last run moves back until it is whole.
    #[inline(always)]
    pub(super) fn start(self, run: usize) -> usize {
        (self.first + run * RUN).min(self.rows.len().saturating_sub(RUN))
    }

    /// A bit for each row from there on that belongs to the run.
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

/// A run of queries.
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
    /// A bit for each query that has any.
    pub queries: Bits,
    /// For each query, a bit for each run.
    pub runs: [u8; RUN],
    /// The number of those bits in all, or more. It serves only to estimate work.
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
