//! The search for the pairs of two batches.
//!
//! The lanes run along one batch, whose shapes are the *rows*. Those of the other are the *queries*. A run of 64
//! queries meets a tile of 512 rows at a time, in up to three steps:
//!
//! 1. The bounds of each run of rows cull the queries that are not near it.
//! 2. A screen of bytes leaves a few pairs of the others in doubt.
//! 3. The exact test takes the groups of rows that hold a doubt, or all of them.
//!
//! The first two are *shortcuts*, and each runs only while it saves work. They drop only what the test would, and
//! pairs always come by run of queries, tile, query and row, so which of them ran never shows.

use core::marker::PhantomData;
use core::mem::MaybeUninit;
use core::ops::ControlFlow;

use super::budget::{Budget, SCAN, envelopes_cost, first_cull, stake};
use super::cull::{Culler, seem_ordered};
use super::envelopes::EnvelopeMemory;
use super::exact::{Crowding, Exact};
use super::goal::{Goal, MOST_FOUND};
use super::plain;
use super::screen::Screen;
use super::tile::{Pending, Queries, RUN, Tile};
use crate::batch::Batch;
use crate::fixed::broken;
use crate::kernel::{Facing, Intersects, QueryFirst, RowsFirst, has_short_test};
use crate::lanes::{HAS_BYTES, Lanes, Stack, dispatch};
use crate::precompiled::precompiled;
use crate::shape::{Aabb, Capsule, Obb, Shape, Sphere};

/// Searches for pairs with the lanes along the `second` batch, whose shapes are then the rows. It
/// breaks if the goal does.
#[inline]
pub(super) fn along_second<S: Intersects<T>, T: Shape>(
    first: &Batch<S>,
    second: &Batch<T>,
    goal: &mut Goal,
) -> ControlFlow<()> {
    compiled::<QueryFirst<S, T>>(first, second, goal)
}

/// Searches for pairs with the lanes along the `first` batch, whose shapes are then the rows. It
/// breaks if the goal does.
#[inline]
pub(super) fn along_first<S: Intersects<T>, T: Shape>(
    first: &Batch<S>,
    second: &Batch<T>,
    goal: &mut Goal,
) -> ControlFlow<()> {
    compiled::<S::WithSecondAsQuery>(second, first, goal)
}

#[inline]
fn compiled<F: Facing>(
    queries: &Batch<F::Query>,
    rows: &Batch<F::Row>,
    goal: &mut Goal,
) -> ControlFlow<()> {
    let search = precompiled!(
        search::<F> as fn(&Batch<<F as Facing>::Query>, &Batch<<F as Facing>::Row>, &mut Goal, PhantomData<F>)
            -> ControlFlow<()>,
        for [QueryFirst<Sphere, Sphere>] [QueryFirst<Sphere, Aabb>] [QueryFirst<Sphere, Obb>]
            [QueryFirst<Aabb, Sphere>] [QueryFirst<Aabb, Aabb>] [QueryFirst<Aabb, Obb>]
            [QueryFirst<Obb, Sphere>] [QueryFirst<Obb, Aabb>] [QueryFirst<Obb, Obb>] [RowsFirst<Obb, Obb>]
            [QueryFirst<Sphere, Capsule>] [QueryFirst<Capsule, Sphere>]
    );
    search(queries, rows, goal, PhantomData)
}

/// Chooses between the plain search and the one with shortcuts. The `PhantomData` makes the signatures of `QueryFirst`
/// and `RowsFirst` differ when both shapes have one type.
#[inline]
fn search<F: Facing>(
    queries: &Batch<F::Query>,
    rows: &Batch<F::Row>,
    goal: &mut Goal,
    _: PhantomData<F>,
) -> ControlFlow<()> {
    if rows.len() < RUN || rows.backend().lanes() == 1 {
        return dispatch!(rows.fitting_backend(), L => plain::search::<L, F>(queries, rows, goal));
    }
    // The condition keeps the shortcuts from being compiled for one lane.
    dispatch!(rows.backend(), L => if const { L::WIDTH > 1 } {
        with_shortcuts::<L, F>(queries, rows, goal)
    } else {
        broken::<()>();
        ControlFlow::Continue(())
    })
}

#[inline(always)]
fn with_shortcuts<L: Lanes, F: Facing>(
    queries: &Batch<F::Query>,
    rows: &Batch<F::Row>,
    goal: &mut Goal,
) -> ControlFlow<()> {
    // The caller has already checked this. Repeating it lets the compiler drop many bounds checks.
    if rows.len() < RUN {
        return ControlFlow::Continue(());
    }
    let has_shortcuts = F::ARE_ENCLOSED && queries.len() > 2;
    let may_end_early = goal.takes_first_only();
    let stake = if may_end_early { 0 } else { stake(queries.len(), rows.len() / RUN) };
    let is_ordered = has_shortcuts && rows.len() > RUN && seem_ordered::<L, _>(rows);
    let first_cull = if is_ordered { stake.max(first_cull(queries.len(), rows.len())) } else { 0 };

    let mut envelopes: EnvelopeMemory<L> = [MaybeUninit::uninit(); _];
    let mut culler = Culler::<L>::new(&mut envelopes, Budget::new(first_cull, is_ordered));
    let mut screen = Screen::new(Budget::new(stake, may_end_early));
    let (mut memory, mut crowding) = ([MaybeUninit::uninit(); MOST_FOUND], Crowding::default());
    for queries in Queries::runs_of(queries) {
        culler.forget_queries();
        screen.forget_queries();
        for tile in Tile::all_of(rows) {
            let (exact, mut pending) =
                (Exact::<F> { queries, tile }, Pending::all(goal.open(queries), tile.runs()));
            if pending.scans == 0 {
                break;
            }
            let is_culled =
                has_shortcuts && culler.cull(queries, tile, &mut pending, screen.work_of_a_run());
            if HAS_BYTES && has_shortcuts && screen.start(queries, tile, &pending) {
                while let Some((sifted, work)) = screen.sift::<F>(tile, &mut pending) {
                    culler.budget.earn(work);
                    goal.take(exact.settle::<L>(sifted, Stack::new(&mut memory)))?;
                }
            }
            while pending.queries.0 != 0 {
                let culler = (is_culled && const { prefers_envelopes::<F>() }).then_some(&culler);
                let found = Stack::new(&mut memory);
                goal.take(exact.scan::<L>(&mut pending, goal, &mut crowding, culler, found))?;
            }
            if has_shortcuts {
                culler.budget.earn(pending.scans as i32 * SCAN);
                screen.budget.earn(pending.scans as i32 * SCAN);
            }
        }
    }
    ControlFlow::Continue(())
}

/// Whether, after a cull, to screen rows by their envelopes and not by the kernel's own screen. A long test's own
/// screen is loose, and passes most rows of a run that is near the query.
const fn prefers_envelopes<F: Facing>() -> bool {
    !has_short_test::<F::Query, F::Row>() && envelopes_cost::<F::Row>() < 2 * SCAN
}
