//! Culls the queries by the bounds of a whole run of rows. That pays where neighbours in a batch are neighbours in
//! space, as the spheres along an arm or the points of a scan are.
//!
//! A motion planner such as VAMP (Thomason, Kingston and Kavraki, 2024) is given a bound for each link. Here the bounds
//! are found on the fly, in about the time that one query would take to scan the run.

use core::mem::MaybeUninit;

use super::budget::{Budget, SCAN, envelopes_cost};
use super::envelopes::{EnvelopeMemory, Envelopes};
use super::tile::{Pending, Queries, RUN, RUNS, Tile};
use crate::batch::{Batch, Bits};
use crate::fixed::broken;
use crate::lanes::{Lanes, MAX_WIDTH, Mask, Stack, Wide3, inlined};
use crate::shape::{Envelope, Shape, Twin, WideAabb, rounding_near};

/// The work of testing one query against the bounds of one run.
const BOUNDS_TEST_COST: i32 = SCAN / 16;

pub(super) struct Culler<'a, L: Lanes> {
    pub budget: Budget,
    /// The envelopes of the current run of queries, computed when they are first needed.
    envelopes: Envelopes<'a, L>,
    /// For each run of the last tile, the widest margin among its rows, with room for the rounding of a query's
    /// envelope there.
    margins: [f32; RUNS],
}

impl<'a, L: Lanes> Culler<'a, L> {
    #[inline(always)]
    pub(super) fn new(memory: &'a mut EnvelopeMemory<L>, budget: Budget) -> Self {
        Self { budget, envelopes: Envelopes::new(memory), margins: [0.0; RUNS] }
    }

    #[inline(always)]
    pub(super) fn forget_queries(&mut self) {
        self.envelopes.clear();
    }

    /// Narrows each `pending` query to the runs of rows that it comes near, if the budget allows and it may pay.
    /// Returns whether most scans of a query against a run were culled.
    ///
    /// `saving` is the work that a query would otherwise take for one run.
    #[inline(always)]
    pub(super) fn cull<Q: Shape, S: Shape>(
        &mut self,
        queries: Queries<Q>,
        tile: Tile<S>,
        pending: &mut Pending,
        saving: i32,
    ) -> bool {
        let (scans, cost) = (pending.scans as i32, tile.runs() as i32 * envelopes_cost::<S>());
        if scans * saving < 2 * cost || !self.budget.spend(cost) {
            return false;
        }
        self.envelopes.fill(queries);
        self.keep_near(queries.len(), tile, pending);
        let culled = scans - pending.scans as i32;
        self.budget.save(culled * saving - scans * BOUNDS_TEST_COST);
        2 * culled > scans
    }

    #[inline(always)]
    fn keep_near<S: Shape>(&mut self, queries: usize, tile: Tile<S>, pending: &mut Pending) {
        // Outlined, so that a program has one copy of this for each kind of row.
        L::outlined(inlined!(move || {
            let mut bounds = [Envelope::empty().core; RUNS / 4];
            for (bounds, first) in bounds.iter_mut().zip((0..RUNS).step_by(L::WIDTH)) {
                let runs = envelopes_of_runs::<L, S>(tile, first);
                let rounding = rounding_near(runs.core.min.abs().max(runs.core.max.abs()));
                (runs.margin + rounding).store(&mut self.margins, first);
                *bounds = runs.bounds::<S>();
            }
            let (all, mut kept, mut scans) = (Bits::below(tile.runs()).0 as u32, 0, 0);
            self.envelopes.for_each(
                queries,
                inlined!(|query, envelope: WideAabb<L>| {
                    let mut near = 0;
                    for (bounds, first) in bounds.iter().zip((0..RUNS).step_by(L::WIDTH)) {
                        near |= (envelope.meets(bounds).bits() << first) & all;
                    }
                    pending.runs[query % RUN] = near as u8;
                    (kept, scans) =
                        (kept | u64::from(near != 0) << (query % RUN), scans + near.count_ones());
                }),
            );
            pending.queries.0 &= kept;
            // `scans` also counts queries that are no longer pending, so cap it.
            let most = pending.scans.min(RUNS * pending.queries.0.count_ones() as usize);
            pending.scans = most.min(scans as usize);
        }));
    }

    /// The rows of a `run` of the last tile that come near one `query`.
    #[inline(always)]
    pub(super) fn near_rows<S: Shape>(&self, query: usize, tile: Tile<S>, run: usize) -> u64 {
        let Some(rows) = tile.whole::<L>(run) else { return broken() };
        let Some(core) = self.envelopes.of(query) else { return broken() };
        // Grow the query by the rows' margin, so that each row needs only the bounds of its core.
        let zone = Envelope { core, margin: L::splat(self.margins[run % RUNS]) }.bounds::<S>();
        rows.word(inlined!(|rows| S::envelope(rows).core.meets(&zone)))
    }
}

/// The envelope of each run from `first` on, in a lane of its own.
#[inline(always)]
fn envelopes_of_runs<L: Lanes, S: Shape>(tile: Tile<S>, first: usize) -> Envelope<L> {
    let mut memory = [MaybeUninit::uninit(); MAX_WIDTH];
    // First merge each run's rows lane by lane. The lanes are then reduced for all the runs together.
    let mut spread = Stack::new(&mut memory);
    for run in first..tile.runs().min(first + L::WIDTH) {
        let Some(rows) = tile.whole::<L>(run) else { break };
        let mut envelope = Envelope::empty();
        for offset in (0..RUN).step_by(L::WIDTH) {
            envelope = envelope.merged(S::envelope(&rows.load(offset)));
        }
        spread.push_if(true, fields(envelope));
    }
    for _ in spread.len()..L::WIDTH {
        spread.push_if(true, fields(Envelope::empty()));
    }
    let Some(spread) = spread.as_slice().get(..L::WIDTH) else { return Envelope::empty() };
    let merged = inlined!(|field: usize| {
        let merge = inlined!(|a: L, b| if field < 3 { a.min(b) } else { a.max(b) });
        L::merge_each(inlined!(|run: usize| spread[run][field]), merge)
    });
    Envelope { core: Twin::read(merged), margin: merged(6) }
}

#[inline(always)]
fn fields<L>(Envelope { core: WideAabb { min, max }, margin }: Envelope<L>) -> [L; 7] {
    [min.x, min.y, min.z, max.x, max.y, max.z, margin]
}

/// Whether the batch seems to be in spatial order: most of its first rows lie much nearer to their neighbours than to
/// rows in the middle of the batch.
#[inline(always)]
pub(super) fn seem_ordered<L: Lanes, S: Shape>(rows: &Batch<S>) -> bool {
    let Some(reader) = rows.reader::<L>() else { return false };
    // The first three columns of every shape that has an envelope are a point.
    let places = inlined!(|start| Wide3::read(&inlined!(|column| reader.column(column, start)), 0));
    let distances = inlined!(|start| (places(start) - places(0)).abs().sum());
    let is_near = distances(1).scale(3.0).lt(distances(rows.len() / 2));
    2 * is_near.bits().count_ones() as usize > L::WIDTH
}
