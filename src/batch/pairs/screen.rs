//! A conservative test on bounds that are quantized to bytes, which runs before the exact test.
//!
//! Each of the six faces of a shape's bounding box (its envelope) is quantized to an 8-bit grid coordinate, a *cell*,
//! so a register compares four times as many faces as it does in floats. A pair misses if the query's cell is above the
//! row's on any face. If both shapes are their own envelopes, the pair surely touches where all six cells are below.
//! The other pairs are *doubts*, which go to the exact test.

use core::mem::MaybeUninit;

use bytemuck::Zeroable;

use super::budget::{Budget, SCAN, envelopes_cost};
use super::envelopes::{EnvelopeMemory, Envelopes};
use super::grid::{Cells, EMPTY, Grid, faces, inside_out};
use super::tile::{Pending, Queries, RUN, RUNS, Tile};
use crate::batch::Bits;
use crate::kernel::Facing;
use crate::lanes::{ByteWork, Bytes, Lanes, inlined};
use crate::shape::{Shape, Twin};

/// The number of queries that are screened at a time, so that one `u64` has a bit for each query and run.
pub(super) const SIFTED: usize = RUN / RUNS;

/// With fewer scans pending than this, quantizing never pays, so a short search skips the estimate of its cost.
const FEWEST_SCANS: usize = 16;
/// The work of laying a grid around a run of queries.
const GRID_COST: i32 = 10 * SCAN;
/// The work of quantizing the envelopes of one run of 64 shapes.
const CELLS_COST: i32 = 3 * SCAN;
/// The work of screening one query against a run of 64 rows.
const SIFT_COST: i32 = SCAN / 5;
/// The work of the exact test on one register of rows that the screen has left in doubt.
const DOUBT_COST: i32 = 3 * SCAN / 8;

pub(super) struct Screen {
    pub budget: Budget,
    /// The grid and the quantized bounds. They are large, so they are initialized only when first needed.
    state: Option<State>,
    /// Whether `state` holds the quantized bounds of the current run of queries.
    has_queries: bool,
    /// Whether the last `sift` left no more work than scanning would have taken. `start` resets this to true.
    is_paying: bool,
}

#[derive(Zeroable)]
struct State {
    grid: Grid,
    queries: Cells,
    rows: [Cells; RUNS],
    sifted: Sifted,
}

impl Screen {
    #[inline(always)]
    pub(super) fn new(budget: Budget) -> Self {
        Self { budget, state: None, has_queries: false, is_paying: false }
    }

    #[inline(always)]
    pub(super) fn forget_queries(&mut self) {
        self.has_queries = false;
    }

    /// The work that testing one query against one run of rows is likely to take, by the screen or by a scan.
    #[inline(always)]
    pub(super) fn work_of_a_run(&self) -> i32 {
        if self.has_queries && self.is_paying { SIFT_COST } else { SCAN }
    }

    /// Quantizes the bounds of a tile's rows, and of the queries if need be, and tells whether it did. It declines if
    /// the screen is unlikely to pay or the budget is too low.
    #[inline(always)]
    pub(super) fn start<Q: Shape, S: Shape>(
        &mut self,
        queries: Queries<Q>,
        tile: Tile<S>,
        pending: &Pending,
    ) -> bool {
        if pending.scans < FEWEST_SCANS {
            return false;
        }
        let (runs, sifts) = (tile.runs() as i32, pending.queries.0.count_ones() as i32);
        let grid_cost = if self.has_queries { 0 } else { GRID_COST + envelopes_cost::<Q>() };
        let cost = runs * (CELLS_COST + envelopes_cost::<S>());
        let is_promising =
            pending.scans as i32 * SCAN > grid_cost / 2 + cost + 2 * runs * sifts * SIFT_COST;
        if !is_promising || !self.budget.spend(grid_cost + cost) {
            return false;
        }
        let backend = tile.rows.backend();
        let state = self.state.get_or_insert_with(State::zeroed);
        if !self.has_queries {
            backend.with_bytes(PlaceQueries { state, queries });
        }
        (self.has_queries, self.is_paying) = (true, true);
        backend.with_bytes(PlaceRows { state, tile }).is_some()
    }

    /// Screens the next few `pending` queries. Returns the result and the estimated work, including the
    /// exact tests to come.
    ///
    /// Returns `None` if no query is left, or if so many pairs are in doubt that a scan is quicker. The queries
    /// then stay pending.
    #[inline(always)]
    pub(super) fn sift<F: Facing>(
        &mut self,
        tile: Tile<F::Row>,
        pending: &mut Pending,
    ) -> Option<(&mut Sifted, i32)> {
        let (state, queries, runs) = (self.state.as_mut()?, pending.queries, tile.runs());
        let scans = if queries.0 == 0 {
            return None;
        } else if F::ARE_BOXES {
            tile.rows.backend().with_bytes(Sift::<true> { state, pending, runs })?
        } else {
            tile.rows.backend().with_bytes(Sift::<false> { state, pending, runs })?
        };
        let sifted = &mut state.sifted;
        // Estimate the number of exact tests from the first and last words that have doubts, to avoid counting all.
        let groups_in = |word: u32| sifted.doubts[word as usize % RUN].count_ones().min(8);
        let (first, last) = (sifted.in_doubt.trailing_zeros(), (sifted.in_doubt | 1).ilog2());
        let groups = sifted.in_doubt.count_ones() * (groups_in(first) + groups_in(last)) / 2;
        let cost = (queries.0 ^ pending.queries.0).count_ones() as i32 * runs as i32 * SIFT_COST;
        let (scanning, settling) = (scans as i32 * SCAN, groups as i32 * DOUBT_COST);
        self.budget.save((scanning - settling).max(0) - cost);
        self.is_paying = settling <= scanning;
        if self.is_paying {
            pending.scans -= scans as usize;
        } else {
            pending.queries = queries;
        }
        self.is_paying.then_some((sifted, cost + settling))
    }
}

/// Fits the grid around a run of queries, and quantizes their bounds to its cells.
struct PlaceQueries<'a, Q: Shape> {
    state: &'a mut State,
    queries: Queries<'a, Q>,
}

impl<Q: Shape> ByteWork for PlaceQueries<'_, Q> {
    type Output = ();

    #[inline(always)]
    fn run<B: Bytes>(self) {
        let mut memory: EnvelopeMemory<B::Floats> = [MaybeUninit::uninit(); _];
        let mut envelopes = Envelopes::<B::Floats>::new(&mut memory);
        envelopes.fill(self.queries);
        let State { grid, queries, .. } = self.state;
        *grid = Grid::around(&envelopes);
        let group = inlined!(|start| {
            let group = envelopes.group(start / B::Floats::WIDTH);
            (faces(&group), group.is_valid())
        });
        grid.cells::<B>(group, queries);
    }
}

/// Quantizes the bounds of a tile's rows to the cells of the grid that was fitted around the queries.
struct PlaceRows<'a, S: Shape> {
    state: &'a mut State,
    tile: Tile<'a, S>,
}

impl<S: Shape> ByteWork for PlaceRows<'_, S> {
    type Output = ();

    #[inline(always)]
    fn run<B: Bytes>(self) {
        let Self { state: State { grid, rows, .. }, tile } = self;
        for (run, cells) in rows.iter_mut().enumerate().take(tile.runs()) {
            let Some(rows) = tile.whole::<B::Floats>(run) else { break };
            let group = inlined!(|offset| {
                let bounds = S::envelope(&rows.load(offset)).bounds::<S>();
                (faces(&inside_out(&bounds)), bounds.is_valid())
            });
            grid.cells::<B>(group, cells);
            for repeated in Bits(!tile.members(run)) {
                cells.0[0][repeated % RUN] = EMPTY;
            }
        }
    }
}

/// The screen's result for a few queries. Word `RUNS * k + run` of `hits` and `doubts` is for `queries[k]` against
/// that run of rows.
#[derive(Zeroable)]
pub(super) struct Sifted {
    pub queries: [usize; SIFTED],
    /// A bit for each word of `hits` that has a sure hit to report.
    pub hit: u64,
    /// A bit for each word of `doubts` that has a row for the exact test.
    pub in_doubt: u64,
    /// A bit for each row that surely touches.
    pub hits: [u64; SIFTED * RUNS],
    /// A bit for each row that the exact test must decide.
    pub doubts: [u64; SIFTED * RUNS],
}

/// Screens the next few `pending` queries against the first `runs` runs of a tile, and returns how many scans that
/// replaces. `IS_SURE` means that both shapes are their own envelopes, so the bytes can also prove a hit.
struct Sift<'a, const IS_SURE: bool> {
    state: &'a mut State,
    pending: &'a mut Pending,
    runs: usize,
}

impl<const IS_SURE: bool> ByteWork for Sift<'_, IS_SURE> {
    type Output = u32;

    #[inline(always)]
    fn run<B: Bytes>(self) -> u32 {
        let Self { state: State { queries, rows, sifted, .. }, pending, runs } = self;
        let (zero, tie) = (B::splat(0), B::splat(IS_SURE.into()));
        let (mut left, mut asked, mut all_hit, mut all_in_doubt) = (pending.queries, 0, 0, 0);
        for slot in 0..SIFTED {
            let Some(query) = left.next().map(|query| query % RUN) else { break };
            let mut limits = [zero; 6];
            for face in 0..6 {
                limits[face] = B::splat(queries.0[face][query].wrapping_add(IS_SURE.into()));
            }
            // Store every word at a fixed index. Listing only the nonzero words would make the loads
            // wait for the stores.
            let (mut hit, mut in_doubt) = (0, 0);
            for run in (0..runs.min(RUNS)).rev() {
                let (mut hits, mut doubts) = (0, 0);
                for part in 0..RUN / B::WIDTH {
                    // The OR of the six faces' excesses is at most one only if each of them is.
                    let mut excess = zero;
                    for face in 0..6 {
                        excess = excess | limits[face].saturating_sub(rows[run].load(face, part));
                    }
                    if IS_SURE {
                        hits |= u64::from(excess.equal_bits(zero)) << (part * B::WIDTH);
                    }
                    doubts |= u64::from(excess.equal_bits(tie)) << (part * B::WIDTH);
                }
                let word = (RUNS * slot + run) % RUN;
                (sifted.hits[word], sifted.doubts[word]) = (hits, doubts);
                (hit, in_doubt) =
                    (2 * hit + u64::from(hits != 0), 2 * in_doubt + u64::from(doubts != 0));
            }
            let runs = if queries.0[0][query] == EMPTY { 0 } else { pending.runs[query] };
            sifted.queries[slot] = query;
            asked |= u64::from(runs) << (RUNS * slot);
            all_hit |= hit << (RUNS * slot);
            all_in_doubt |= in_doubt << (RUNS * slot);
        }
        (pending.queries, sifted.hit, sifted.in_doubt) =
            (left, all_hit & asked, all_in_doubt & asked);
        asked.count_ones()
    }
}
