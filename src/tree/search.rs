//! Finds the pairs of bounds that overlap, within one hierarchy or between two.
//!
//! The larger hierarchy is called `home` and the other `away`. Within one hierarchy they are the same. A *leaf* is a
//! block of eight bounds, and a *slot* is the position of a bound in the sorted order.
//!
//! The unit of work is one block on tier 1 of `home`, which covers eight leaves and so 64 bounds. For each unit:
//!
//! 1. Descend `away` to the leaves that overlap the bound of the whole unit.
//! 2. Test the eight bounds in each such leaf against the bounds of the unit's eight leaves. That gives a 64-bit
//!    mask.
//! 3. For each set bit, test that one bound of `away` against the eight bounds in that leaf of `home`. The result is
//!    a *row*, with a bit for each overlap.
//! 4. Turn the rows into pairs of the caller's indices.
//!
//! Within one hierarchy, only the unit with the earlier slot reports a pair, so each comes once. If `away` is far
//! smaller than `home`, the unit is instead one bound of `away`, which descends `home` and goes straight to step 3.
//!
//! A processor can predict few of these tests. So each step hands its results to the next in a short list, to which
//! it appends without a branch. The lists keep their order, so the result does not depend on their size.

use core::ops::{ControlFlow, Range};

use super::block::{Block, BoundingVolume, FAN};
use super::layout::View;
use crate::batch::Bits;
use crate::fixed::ShortList;
use crate::lanes::{Backend, Lanes, dispatch, inlined};
use crate::precompiled::precompiled;
use crate::shape::Aabb;

/// A callback for the pairs of indices that a search finds, up to 64 at a time. It breaks to end the search.
pub(crate) type Sink<'a> = &'a mut dyn FnMut(&[[u32; 2]]) -> ControlFlow<()>;

/// If `home` has over this many times as many bounds as `away`, it is faster to descend once for each bound of `away`.
const LOPSIDED: usize = 64;

/// A search within one hierarchy, or between two.
#[derive(Clone, Copy)]
pub(super) struct PairSearch<'a, B: BoundingVolume> {
    /// The larger hierarchy.
    home: View<'a, B>,
    away: View<'a, B>,
    order: FirstIndex,
}

/// Which index of a pair goes first.
#[derive(Clone, Copy, PartialEq)]
enum FirstIndex {
    /// The lower index goes first, since both are from one hierarchy.
    Lower,
    Home,
    Away,
}

impl<'a, B: BoundingVolume> PairSearch<'a, B> {
    pub(super) fn within(view: View<'a, B>) -> Self {
        Self { home: view, away: view, order: FirstIndex::Lower }
    }

    pub(super) fn between(first: View<'a, B>, second: View<'a, B>) -> Self {
        if first.plan.len >= second.plan.len {
            Self { home: first, away: second, order: FirstIndex::Home }
        } else {
            Self { home: second, away: first, order: FirstIndex::Away }
        }
    }

    /// The number of bounds in each of the two hierarchies, in the order of their indices in a pair.
    pub(super) fn lens(&self) -> [usize; 2] {
        let (home, away) = (self.home.plan.len, self.away.plan.len);
        if self.order == FirstIndex::Away { [away, home] } else { [home, away] }
    }

    fn is_lopsided(&self) -> bool {
        self.away.plan.len < self.home.plan.len / LOPSIDED
    }

    /// The number of independent units of work.
    pub(super) fn units(&self) -> usize {
        if self.is_lopsided() { self.away.plan.len } else { self.home.plan.blocks_on(1) }
    }

    #[inline]
    pub(super) fn run(&self, backend: Backend, units: Range<usize>, sink: Sink) -> ControlFlow<()> {
        let run = precompiled!(
            run::<B> as fn(&PairSearch<B>, Backend, Range<usize>, Sink) -> ControlFlow<()>,
            for [Aabb]
        );
        run(self, backend, units, sink)
    }

    #[inline(always)]
    fn run_in<L: Lanes>(
        &self,
        units: Range<usize>,
        layered: bool,
        output: &mut Output<B>,
    ) -> ControlFlow<()> {
        let mut leaves = ShortList::new();
        for unit in units {
            if self.is_lopsided() {
                self.one_bound::<L>(unit, layered, output)?;
            } else {
                self.one_home::<L>(unit, layered, &mut leaves, output)?;
            }
        }
        ControlFlow::Continue(())
    }

    #[inline(always)]
    fn one_bound<L: Lanes>(
        &self,
        slot: usize,
        layered: bool,
        output: &mut Output<B>,
    ) -> ControlFlow<()> {
        let Some((bound, layers)) = self.away.lane(0, slot) else {
            return ControlFlow::Continue(());
        };
        self.home.all_touching::<1, ()>(
            layered.then_some(layers),
            inlined!(|_, block| block.meeting::<L>(&bound)),
            inlined!(|leaf| self.test_row::<L>(slot, leaf, layered, output)),
        )
    }

    #[inline(always)]
    fn one_home<L: Lanes>(
        &self,
        home: usize,
        layered: bool,
        leaves: &mut ShortList<(u32, u64), 32>,
        output: &mut Output<B>,
    ) -> ControlFlow<()> {
        let (Some((bound, layers)), Some(own)) =
            (self.home.lane(2, home), self.home.block(1, home))
        else {
            return ControlFlow::Continue(());
        };
        let (first, alone) = (home * FAN, self.order == FirstIndex::Lower);
        let from = if alone { first } else { 0 };
        self.away.all_touching::<1, ()>(
            layered.then_some(layers),
            inlined!(|node, block| block.meeting::<L>(&bound) & self.away.lanes_from(from, node)),
            inlined!(|leaf| {
                let Some(block) = self.away.block(0, leaf) else {
                    return ControlFlow::Continue(());
                };
                let mut mask = 0;
                for lane in 0..FAN {
                    mask |= u64::from(block.meeting::<L>(&Block::<B>::bound(own, lane)))
                        << (FAN * lane);
                }
                if alone {
                    // Within one tree, a pair is reported only by the unit that holds its earlier slot.
                    mask &= Bits::below((leaf - first + 1).min(FAN) * FAN).0;
                }
                if leaves.push_if(mask != 0, (leaf as u32, mask)) {
                    self.test_rows::<L>(first, leaves.drain(), layered, output)?;
                }
                ControlFlow::Continue(())
            }),
        )?;
        self.test_rows::<L>(first, leaves.drain(), layered, output)
    }

    #[inline(always)]
    fn test_rows<L: Lanes>(
        &self,
        first: usize,
        leaves: &[(u32, u64)],
        layered: bool,
        output: &mut Output<B>,
    ) -> ControlFlow<()> {
        for &(leaf, mask) in leaves {
            for bit in Bits(mask) {
                self.test_row::<L>(
                    leaf as usize * FAN + bit % FAN,
                    first + bit / FAN,
                    layered,
                    output,
                )?;
            }
        }
        ControlFlow::Continue(())
    }

    /// Tests the bound in a slot of `away` against a leaf block of `home`.
    #[inline(always)]
    fn test_row<L: Lanes>(
        &self,
        slot: usize,
        leaf: usize,
        layered: bool,
        output: &mut Output<B>,
    ) -> ControlFlow<()> {
        let (Some(away), Some(home)) =
            (self.away.blocks.get(slot / FAN), self.home.blocks.get(leaf))
        else {
            return ControlFlow::Continue(());
        };
        let mut lanes = home.meeting::<L>(&Block::<B>::bound(away, slot));
        if L::SHORT_CIRCUIT && lanes == 0 {
            return ControlFlow::Continue(());
        }
        if self.order == FirstIndex::Lower {
            lanes &= ((1_u32 << (slot - leaf * FAN).min(FAN)) - 1) as u8;
        }
        if layered {
            lanes &= self.home.admitted(leaf, self.away.lane(0, slot).map(|(_, layers)| layers));
        }
        let row = [slot as u32, (leaf as u32) << 8 | u32::from(lanes)];
        if output.rows.push_if(lanes != 0, row) {
            output.flush()
        } else {
            ControlFlow::Continue(())
        }
    }
}

#[inline(never)]
fn run<B: BoundingVolume>(
    search: &PairSearch<B>,
    backend: Backend,
    units: Range<usize>,
    sink: Sink,
) -> ControlFlow<()> {
    let mut output = Output { search, rows: ShortList::new(), sink };
    let layered = !search.home.layers.is_empty() || !search.away.layers.is_empty();
    // With SIMD the search is compiled both with and without layers. Two copies are not worth a small processor's
    // flash.
    if f32::SHORT_CIRCUIT {
        search.run_in::<f32>(units, layered, &mut output)?;
    } else if layered {
        dispatch!(backend, L => search.run_in::<L>(units, true, &mut output))?;
    } else {
        dispatch!(backend, L => search.run_in::<L>(units, false, &mut output))?;
    }
    output.flush()
}

/// Turns rows of hits into pairs of the caller's indices.
struct Output<'a, B: BoundingVolume> {
    search: &'a PairSearch<'a, B>,
    /// Each row says which bounds in one leaf of `home` overlap one bound of `away`. The first word is that bound's
    /// slot. The second has the leaf's number in its upper 24 bits, and a bit for each overlap in its lowest eight.
    rows: ShortList<[u32; 2], 64>,
    sink: Sink<'a>,
}

impl<B: BoundingVolume> Output<'_, B> {
    #[inline(never)]
    fn flush(&mut self) -> ControlFlow<()> {
        let PairSearch { home, away, order } = *self.search;
        let index =
            |view: &View<B>, slot: u32| view.index_of_slot.get(slot as usize).copied().unwrap_or(0);
        let mut pairs = ShortList::<[u32; 2], 64>::new();
        let (rows, mut next) = (self.rows.drain(), 0);
        // One loop takes all the bits of all the rows. An inner loop for each row would end unpredictably.
        while let Some([slot, row]) = rows.get_mut(next) {
            let a = index(&home, (*row >> 8) * FAN as u32 + row.trailing_zeros());
            let b = index(&away, *slot);
            *row &= *row - 1;
            next += usize::from(*row as u8 == 0);
            let swap = (order == FirstIndex::Away) | (order == FirstIndex::Lower) & (b < a);
            if pairs.push_if(true, core::hint::select_unpredictable(swap, [b, a], [a, b])) {
                (self.sink)(pairs.drain())?;
            }
        }
        (self.sink)(pairs.drain())
    }
}
