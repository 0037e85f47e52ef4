//! What a search for pairs does with those that it finds, and which it still needs.

use core::ops::ControlFlow;

use super::tile::{Queries, RUN, RUNS};
use crate::batch::Bits;
use crate::fixed::Assured;
use crate::lanes::Lanes;
use crate::shape::Shape;

/// The pairs of one query with a run of rows.
#[derive(Clone, Copy)]
pub(super) struct Found {
    pub query: u32,
    pub first_row: u32,
    /// A bit for each row, counted from `first_row`, that the query touches. There may be none.
    pub rows: u64,
}

impl Found {
    #[inline(always)]
    pub(super) fn new(query: usize, first_row: usize, rows: u64) -> Self {
        Self { query: query as u32, first_row: first_row as u32, rows }
    }
}

/// The most `Found` entries that a search buffers before it hands them to its goal.
pub(super) const MOST_FOUND: usize = if <f32 as Lanes>::SHORT_CIRCUIT { 16 } else { RUN };

pub(super) enum Goal<'a> {
    /// Adds the number of pairs to this counter.
    Count(&'a mut usize),
    Any,
    Visit(&'a mut dyn FnMut(&[Found]) -> ControlFlow<()>),
    /// Sets the bit of each query that touches a row. Queries whose bits are already set are not tested.
    MarkQueries(&'a mut [u64]),
    /// Sets the bit of each row that touches a query.
    MarkRows(&'a mut [u64]),
}

impl Goal<'_> {
    /// Whether the goal needs only one pair for each query.
    #[inline(always)]
    pub(super) fn takes_first_only(&self) -> bool {
        matches!(self, Self::Any | Self::MarkQueries(_))
    }

    /// The number of [`Found`] at which a search hands them to the goal. Below it, the buffer has room
    /// for one more query's.
    #[inline(always)]
    pub(super) fn enough(&self) -> usize {
        if matches!(self, Self::Any) { 1 } else { MOST_FOUND - RUNS }
    }

    /// A bit for each of the `queries` that can still change the result.
    #[inline(always)]
    pub(super) fn open<Q: Shape>(&self, queries: Queries<Q>) -> u64 {
        let marked = match self {
            Self::MarkQueries(marks) => marks.get(queries.first / RUN).copied().assured(),
            _ => 0,
        };
        Bits::below(queries.len()).0 & !marked
    }

    /// Consumes some pairs of one run of queries and one tile, and breaks if the goal needs no more.
    #[inline(always)]
    pub(super) fn take(&mut self, found: &[Found]) -> ControlFlow<()> {
        match self {
            _ if found.is_empty() => {}
            Self::Count(count) => {
                let add = |count: usize, found: &Found| {
                    count.saturating_add(found.rows.count_ones() as usize)
                };
                **count = found.iter().fold(**count, add);
            }
            Self::Any => {
                if found.iter().any(|found| found.rows != 0) {
                    return ControlFlow::Break(());
                }
            }
            Self::Visit(visit) => return visit(found),
            Self::MarkQueries(marks) => {
                for &Found { query, rows, .. } in found {
                    let query = query as usize;
                    mark(marks, query / RUN, u64::from(rows != 0) << (query % RUN));
                }
            }
            Self::MarkRows(marks) => {
                for &Found { first_row, rows, .. } in found {
                    // The last run may start early, to be whole. Its bits for the rows that it repeats are clear,
                    // and are shifted out.
                    let first = first_row as usize;
                    mark(marks, first.div_ceil(RUN), rows >> (first.wrapping_neg() % RUN));
                }
            }
        }
        ControlFlow::Continue(())
    }
}

#[inline(always)]
fn mark(marks: &mut [u64], word: usize, bits: u64) {
    marks.get_mut(word).map(|word| *word |= bits).assured();
}
