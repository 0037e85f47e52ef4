//! The exact test of a run of queries against a tile of rows, for the pairs that the cull and the
//! byte screen have left.

use super::cull::Culler;
use super::goal::{Found, Goal};
use super::screen::{SIFTED, Sifted};
use super::tile::{Pending, Queries, RUN, RUNS, Tile};
use crate::batch::Bits;
use crate::fixed::broken;
use crate::kernel::{Facing, has_short_test};
use crate::lanes::{Lanes, Stack, inlined};
use crate::shape::Layout;

/// Remembers whether a recent scan had several hits. While hits are that dense, a kernel's own screen would pass too
/// much to pay, and is skipped.
#[derive(Default)]
pub(super) struct Crowding(u32);

impl Crowding {
    #[inline(always)]
    fn is_crowded(&self) -> bool {
        self.0 != 0
    }

    #[inline(always)]
    fn note<F: Facing>(&mut self, hits: u64) {
        // A short test gains less from its screen than a mispredicted branch costs, so for it a crowd is
        // remembered for three scans.
        let lasting = if const { has_short_test::<F::Query, F::Row>() } { 2 } else { 0 };
        self.0 = self.0 >> 1 | u32::from(hits & hits.wrapping_sub(1) != 0) << lasting;
    }
}

pub(super) struct Exact<'a, F: Facing> {
    pub queries: Queries<'a, F::Query>,
    pub tile: Tile<'a, F::Row>,
}

impl<F: Facing> Exact<'_, F> {
    /// Runs the exact test on the pairs that the byte screen has left in doubt, and returns all the hits of
    /// the `sifted` queries.
    #[inline(always)]
    pub(super) fn settle<'f, L: Lanes>(
        &self,
        sifted: &mut Sifted,
        mut found: Stack<'f, Found>,
    ) -> &'f [Found] {
        let Self { queries, tile } = *self;
        let indices: [usize; SIFTED] = sifted.queries.map(|query| queries.first + query);
        let starts: [usize; RUNS] = core::array::from_fn(|run| tile.start(run));
        let place_of = |word: usize| (indices[word / RUNS % SIFTED], starts[word % RUNS]);
        for word in Bits(sifted.in_doubt) {
            let ((index, start), doubts) = (place_of(word), sifted.doubts[word % RUN]);
            let Some(rows) = tile.rows.run::<L>(start, RUN) else { return broken() };
            let Some(query) = queries.batch.get(index) else { return broken() };
            let query = query.wide::<L>();
            let hits =
                doubts & rows.chosen(doubts, false, inlined!(|rows| F::overlap(&query, rows)));
            if F::ARE_BOXES {
                sifted.hits[word % RUN] |= hits;
            } else {
                found.push_if(true, Found::new(index, start, hits));
            }
        }
        if F::ARE_BOXES {
            let words = sifted.hit | sifted.in_doubt;
            let mut push = |word: usize, is_kept: bool| {
                let (index, start) = place_of(word);
                found.push_if(is_kept, Found::new(index, start, sifted.hits[word % RUN]));
            };
            // Where most words have a hit, visiting all of them is quicker than finding each set bit.
            if words.count_ones() > 40 {
                for slot in 0..SIFTED {
                    let runs = (words >> (RUNS * slot)) as u8;
                    (0..RUNS).for_each(|run| push(RUNS * slot + run, runs >> run & 1 == 1));
                }
            } else {
                Bits(words).for_each(|word| push(word, true));
            }
        }
        found.into_items()
    }

    /// Tests the next of the `pending` queries against their runs, until it has enough hits to hand on.
    ///
    /// Given the `culler` of this tile, it tests only the rows that come near a query.
    #[inline(always)]
    pub(super) fn scan<'f, L: Lanes>(
        &self,
        pending: &mut Pending,
        goal: &Goal,
        crowding: &mut Crowding,
        culler: Option<&Culler<L>>,
        mut found: Stack<'f, Found>,
    ) -> &'f [Found] {
        let Self { queries, tile } = *self;
        let (mut left, enough, first_only) =
            (pending.queries, goal.enough(), goal.takes_first_only());
        while found.len() < enough
            && let Some(index) = left.next()
        {
            let Some(query) = queries.batch.get(queries.first + index) else { continue };
            let (query, mut runs) = (query.wide::<L>(), Bits(pending.runs[index % RUN].into()));
            let test = inlined!(|rows: &_| F::overlap::<L>(&query, rows));
            while let Some(run) = runs.next() {
                let mut start = tile.first + run * RUN;
                let hits = 'hits: {
                    let doubts = match (culler, tile.rows.run::<L>(start, RUN)) {
                        (None, Some(rows)) if !F::SCREENED || crowding.is_crowded() => {
                            break 'hits rows.word(test);
                        }
                        (None, Some(rows)) => rows.word(inlined!(|rows| F::screen(&query, rows))),
                        (None, None) => {
                            start = tile.start(run);
                            tile.members(run)
                        }
                        (Some(culler), _) => {
                            start = tile.start(run);
                            tile.members(run) & culler.near_rows(index, tile, run)
                        }
                    };
                    match tile.rows.run::<L>(start, RUN) {
                        Some(rows) if doubts != 0 => doubts & rows.chosen(doubts, first_only, test),
                        _ => 0,
                    }
                };
                // Where hits are dense, this branch does not depend on `hits`, and so is predictable. Elsewhere a miss
                // costs only this branch.
                if crowding.is_crowded() || hits != 0 {
                    found.push_if(hits != 0, Found::new(queries.first + index, start, hits));
                    crowding.note::<F>(hits);
                    if first_only && hits != 0 {
                        pending.scans -= runs.0.count_ones() as usize;
                        break;
                    }
                }
            }
        }
        pending.queries = left;
        found.into_items()
    }
}
