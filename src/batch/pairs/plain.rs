//! The search for pairs without shortcuts: for rows too few to fill a run, and for a single lane.

use core::mem::MaybeUninit;
use core::ops::ControlFlow;

use super::goal::{Found, Goal, MOST_FOUND};
use super::tile::{Queries, RUN, Tile};
use crate::batch::{Batch, Bits};
use crate::kernel::Facing;
use crate::lanes::{Lanes, Mask, Stack};
use crate::shape::Layout;

/// Tests every query against every row, and hands the pairs to `goal`. It breaks if the goal does.
#[inline(always)]
pub(super) fn search<L: Lanes, F: Facing>(
    queries: &Batch<F::Query>,
    rows: &Batch<F::Row>,
    goal: &mut Goal,
) -> ControlFlow<()> {
    let Some(reader) = rows.reader::<L>() else { return ControlFlow::Continue(()) };
    let mut memory = [MaybeUninit::uninit(); MOST_FOUND];
    let (mut found, enough, first_only) =
        (Stack::new(&mut memory), goal.enough(), goal.takes_first_only());
    for queries in Queries::runs_of(queries) {
        for tile in Tile::all_of(rows) {
            for index in Bits(goal.open(queries)).map(|query| queries.first + query) {
                let Some(query) = queries.batch.get(index) else { continue };
                let (query, mut start) = (query.wide::<L>(), tile.first);
                while start < tile.end() {
                    let (first_row, end, mut hits) =
                        (start, tile.end().min(start.saturating_add(RUN)), 0);
                    while start < end && !(first_only && hits != 0) {
                        // With several lanes the whole batch is one run, so a group that moves back to fit never starts
                        // before `first_row`.
                        let first = reader.first_row(start);
                        let bits = F::overlap::<L>(&query, &reader.load(first)).bits();
                        hits |= u64::from(bits) << ((first - first_row) % RUN);
                        start += L::WIDTH;
                    }
                    found.push_if(hits != 0, Found::new(index, first_row, hits));
                    if first_only && hits != 0 {
                        break;
                    }
                }
                if found.len() >= enough {
                    goal.take(found.as_slice())?;
                    found.truncate(0);
                }
            }
            goal.take(found.as_slice())?;
            found.truncate(0);
        }
    }
    ControlFlow::Continue(())
}
