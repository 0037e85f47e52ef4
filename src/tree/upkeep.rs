//! Sorts a changing tree again, over as many frames as it takes, while it goes on being changed and searched.
//!
//! It works like an incremental copying collector (Baker, 1978). The bounds live in one half of the leaves:
//!
//! 1. Note where the bound in each slot is.
//! 2. Sort those slots, as a rebuild would.
//! 3. In that order, move whatever they hold by then to the other half.
//! 4. Find a place there for the bounds that have arrived since the first step.
//!
//! Work is counted in *steps*, each about as long as a sort takes over one item. Looseness puts *strain* on the tree:
//! the steps that searches have lost to it, or soon will. A cycle starts when that is a fair part of its own cost.
//! Then each frame does as many steps as the strain has lately grown by in one, and a share of its own work.

use super::block::{Block, FAN};
use super::changing::{Care, Changing, FILLED, Ledger};
use super::grid::{Boxes, CenterAndSize};
use super::sort::{Sort, Work};
use crate::batch::Bits;
use crate::fixed::Assured;
use crate::math::{self, Vec3};
use crate::shape::Aabb;

/// The cost of testing one block, in *steps*. A step is about the time that a stage of the sort spends on one item.
const TEST: usize = 6;
/// The cost in steps of moving one bound to the other half of the tree.
const MOVE: usize = 32;
/// The cost in steps of finding a nearby leaf for one bound.
const PLACE: usize = 256;
/// The steps of sorting that any frame can spare.
const LEAST: usize = 256;
/// The further steps of sorting that a frame does for each bound that it has placed.
const SHARE: usize = 96;
/// A cycle of sorting starts once the strain, the steps lost to looseness, exceeds this for each leaf. The cycle itself
/// takes about twice as many steps.
const PATIENCE: usize = 96;
/// The number of frames over which newly lost steps are repaid with steps of sorting.
const SPREAD: usize = 32;
/// Between two upkeeps, one bound in this many may fail to find a nearby leaf without forcing a rebuild. Every search
/// has to test such bounds.
const MISFIT_SHARE: usize = 64;

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Idle,
    Locate,
    Sort,
    Move,
    Sweep,
}

#[derive(Clone)]
pub(super) struct Cycle {
    phase: Phase,
    /// The next leaf to locate, or the next item to move.
    next: usize,
    items: usize,
    sort: Sort,
    /// The sum, over the new leaves, of the float bits of each one's summed sides. The bits are nearly a logarithm, so
    /// their mean gives a typical size.
    extent_sums: u64,
}

impl Cycle {
    pub(super) const IDLE: Self =
        Self { phase: Phase::Idle, next: 0, items: 0, sort: Sort::DONE, extent_sums: 0 };

    /// Whether the cycle is moving bounds to the other half, so that leaves in both halves may take new ones.
    pub(super) fn is_moving(&self) -> bool {
        self.phase == Phase::Move
    }
}

#[derive(Clone, Copy)]
pub(super) struct Strain {
    /// The steps lost to looseness since the last cycle of sorting started.
    total: usize,
    /// The lost steps that no frame has yet repaid with steps of sorting.
    recent: usize,
}

impl Strain {
    pub(super) const NONE: Self = Self { total: 0, recent: 0 };

    fn add(&mut self, steps: usize) {
        (self.total, self.recent) =
            (self.total.saturating_add(steps), self.recent.saturating_add(steps));
    }

    /// Adds the strain of a *misfit*: a bound that has found no leaf near it, in a tree of `len` bounds. Each later
    /// misfit will search through those before it, and a cycle of sorting costs in proportion to `len`. The total cost
    /// is least with about √`len` misfits to a cycle.
    pub(super) fn add_misfit(&mut self, len: usize) {
        self.add(4 * math::sqrt(len as f32) as usize);
    }
}

impl Changing<'_> {
    /// Does one frame's share of sorting the tree again. `wasted` is the number of blocks that the frame's searches
    /// tested only because the tree is loose.
    pub(crate) fn upkeep(&mut self, wasted: usize) {
        (self.ledger.misfits, self.ledger.is_fresh) = (0, false);
        let (placed, strain) = (core::mem::take(&mut self.ledger.placed), &mut self.ledger.strain);
        strain.add(wasted.saturating_mul(TEST).saturating_add(placed));
        let due = strain.recent / SPREAD;
        strain.recent -= due;
        if self.ledger.cycle.phase == Phase::Idle
            && strain.total > PATIENCE * self.ledger.home.len() + LEAST
        {
            self.start();
        }
        self.advance(placed.saturating_mul(SHARE).saturating_add(due + LEAST));
    }

    /// Rebuilds the tree if, since its last upkeep, too many bounds were placed, or found no leaf near them
    /// (`misfits`). A caller may go on editing and never run upkeep again.
    ///
    /// The limits on misfits and on placements both grow with the tree, so each change pays for a bounded part of a
    /// rebuild.
    pub(crate) fn rebuild_if_neglected(&mut self) {
        let Ledger { len, placed, misfits, .. } = *self.ledger;
        let most_misfits = (len / MISFIT_SHARE).max(4 * math::sqrt(len as f32) as usize) + FAN;
        if misfits > most_misfits || placed > 2 * len + LEAST {
            self.rebuild();
        }
    }

    /// Sorts the whole tree now, unless that has just been done.
    pub(crate) fn rebuild(&mut self) {
        if core::mem::replace(&mut self.ledger.is_fresh, true) {
            return;
        }
        if matches!(self.ledger.cycle.phase, Phase::Move | Phase::Sweep) {
            self.advance(usize::MAX);
        }
        self.start();
        self.advance(usize::MAX);
        (self.ledger.strain, self.ledger.placed, self.ledger.misfits) = (Strain::NONE, 0, 0);
    }

    fn start(&mut self) {
        let first = self.ledger.half() - self.ledger.home.start;
        (self.ledger.other, self.ledger.strain.total) = (first..first, 0);
        self.ledger.cycle =
            Cycle { phase: Phase::Locate, next: self.ledger.home.start, ..Cycle::IDLE };
    }

    #[inline(never)]
    fn advance(&mut self, mut steps: usize) {
        while steps > 0 {
            steps = match self.ledger.cycle.phase {
                Phase::Idle => return,
                Phase::Locate => steps.saturating_sub(self.locate_leaf()),
                Phase::Sort => self.sort(steps),
                Phase::Move => steps.saturating_sub(self.fill_leaf()),
                Phase::Sweep => steps.saturating_sub(self.sweep_leaf()),
            };
        }
    }

    /// Records the centre and size of each bound in the next leaf, for the sort. Returns the steps that it took.
    fn locate_leaf(&mut self) -> usize {
        let (leaf, home) = (self.ledger.cycle.next, self.ledger.home.clone());
        let (taken, cycle) = (self.taken(leaf), &mut self.ledger.cycle);
        let Some(block) = self.sections.blocks.get(leaf).filter(|_| leaf < home.end) else {
            (cycle.phase, cycle.sort) = (Phase::Sort, Sort::new(cycle.items));
            return 0;
        };
        let centers: &mut [CenterAndSize] =
            bytemuck::try_cast_slice_mut(self.sections.items).ok().assured();
        for lane in Bits(taken.into()) {
            let slot = (leaf - home.start) * FAN + lane;
            if let (Some(center_and_size), Some(item)) =
                (centers.get_mut(slot), self.sections.spare.get_mut(cycle.items))
            {
                (*center_and_size, *item) =
                    (CenterAndSize::new(&block.bound(lane)), [0, slot as u32]);
                cycle.items += 1;
            }
        }
        cycle.next += 1;
        2 * FAN
    }

    /// Advances the sort by about `steps` steps, and returns those that are left over.
    fn sort(&mut self, steps: usize) -> usize {
        // Only half of the slots are sorted, so the upper halves of `spare` and `slot_of_index` serve as scratch.
        let (slots, first) = (self.ledger.half() * FAN, self.ledger.home.start);
        let (cycle, sections) = (&mut self.ledger.cycle, &mut self.sections);
        let (items, spare) = sections.spare.split_at_mut_checked(slots).assured();
        let size = |slot: usize| {
            let block = sections.blocks.get(first + slot / FAN);
            block.map_or(Vec3::ZERO, |block| Block::<Aabb>::bound(block, slot).size())
        };
        let mut work = Work {
            items: items.get_mut(..cycle.items).assured(),
            spare,
            counts: sections.slot_of_index.get_mut(slots..).assured(),
            boxes: Boxes {
                centers: bytemuck::try_cast_slice(sections.items).ok().assured(),
                size: &size,
            },
        };
        let Some(left) = cycle.sort.advance(&mut work, steps) else { return 0 };
        (cycle.phase, cycle.next) = (Phase::Move, 0);
        left
    }

    /// Fills one leaf of the other half with the next bounds in sorted order. Returns the steps that it took.
    fn fill_leaf(&mut self) -> usize {
        let (leaf, first) = (self.ledger.other.end, self.ledger.home.start * FAN);
        let (start, end) = (self.ledger.cycle.next, self.ledger.cycle.items);
        if start == end || self.ledger.other.len() == self.ledger.half() {
            let ledger = &mut *self.ledger;
            let mean = ledger.cycle.extent_sums as f32 / ledger.other.len().max(1) as f32;
            core::mem::swap(&mut ledger.home, &mut ledger.other);
            (ledger.spare, ledger.leaf_extent_sum) = (ledger.home.end, f32::from_bits(mean as u32));
            ledger.cycle.phase = Phase::Sweep;
            return 0;
        }
        let (mut next, mut moved) = (start, 0);
        while moved < FILLED && next < end.min(start + FAN * FAN) {
            let slot = first + self.sections.spare.get(next).map_or(0, |item| item[1] as usize);
            if let Some((index, bound, layers)) = self.vacate(slot) {
                self.occupy(leaf, index, &bound, layers);
                // Refit the old leaf only once it is empty. Its other bounds will go soon, so it may stay too large
                // until then.
                if self.taken(slot / FAN) == 0 {
                    self.refit(slot / FAN);
                }
                moved += 1;
            }
            next += 1;
        }
        self.ledger.cycle.next = next;
        if moved > 0 {
            self.refit(leaf);
            let size = self.view().lane(1, leaf).map_or(Vec3::ZERO, |(bound, _)| bound.size());
            self.ledger.cycle.extent_sums += u64::from((size.x + size.y + size.z).abs().to_bits());
            self.ledger.other.end += 1;
        }
        next - start + moved * MOVE
    }

    /// The last stage of re-sorting: empties one leaf of the tree's old half, and puts each bound in a nearby leaf of
    /// the new half. Returns the cost, in the units of `PLACE`.
    fn sweep_leaf(&mut self) -> usize {
        let Some(leaf) = self.ledger.other.next() else {
            self.ledger.cycle = Cycle::IDLE;
            return 0;
        };
        let taken = self.taken(leaf);
        for lane in Bits(taken.into()) {
            if let Some((index, bound, layers)) = self.vacate(leaf * FAN + lane) {
                self.refit(leaf);
                self.lodge(index, &bound, layers, Care::Nearby);
            }
        }
        1 + taken.count_ones() as usize * PLACE
    }
}
