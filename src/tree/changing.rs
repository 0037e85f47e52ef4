//! A hierarchy whose bounds come, go and move one at a time. It is right after every change.
//!
//! It is the usual implicit tree with lanes to spare, since an empty lane meets nothing. A bound that
//! leaves its leaf takes a free lane in a leaf nearby, and only the blocks above those two are refitted.
//! Where there is no such lane, the tree gets looser, and `upkeep` sorts it again, a little in each frame.
//! If the frames do not come, the changes themselves sort it, so that it is never left slow to search.

use core::cell::Cell;
use core::ops::{ControlFlow, Range};

use super::block::{Block, FAN};
use super::cast::PLACES;
use super::layout::{MAX_TIERS, Plan, Sections, View};
use super::nodes::{DownTo, height, position};
use super::search::{PairSearch, Sink};
use super::upkeep::{Cycle, Strain};
use super::walk::{links_for, nearest_first};
use super::{Layers, Query};
use crate::kernel::Intersects;
use crate::lanes::{Backend, Chunk, Lanes, Wide3, dispatch, inlined};
use crate::math;
use crate::shape::{Aabb, Layout, Twin, WideAabb};

/// The number of lanes in each leaf block that a sort fills. The others are left for bounds that arrive later.
pub(super) const FILLED: usize = 6;
/// The slot of an index that has no bound.
const NOWHERE: u32 = u32::MAX;
/// The most blocks that are searched for a leaf with a free lane.
const MAX_TRIES: usize = 32;
/// The search for a leaf ends at one whose `joining` cost is at most this fraction of a typical leaf's summed sides.
const GOOD_ENOUGH: f32 = 0.2;
/// A leaf takes no bound that would make its summed sides more than this many times its own or a typical leaf's,
/// whichever is larger.
const MAX_GROWTH: f32 = 2.5;
/// In the search for a leaf, a bound's overhang from a higher block is multiplied by this to estimate the cost of the
/// leaves below, since a leaf is seldom at the very rim of such a block.
const DETOUR: f32 = 4.0;
/// A moving bound may keep its slot and stretch its leaf a little at a time, until the leaf's summed sides are this
/// many times a typical leaf's.
const LOOSE: f32 = 1.3;

/// The bookkeeping of a changing tree: all of its state that is not in its chunks.
#[derive(Clone)]
pub(crate) struct Ledger {
    pub(super) plan: Plan,
    /// The leaf blocks that are in use. They all lie in one half of tier 0.
    pub(super) home: Range<usize>,
    /// The leaf blocks of the other half that a sort has moved bounds to. Once the two ranges are swapped, the old
    /// leaves that are still to be emptied.
    pub(super) other: Range<usize>,
    /// The leaf that takes the bounds for which no nearby leaf is found or sought.
    pub(super) spare: usize,
    pub(super) len: usize,
    /// The number of calls of `place` since the last upkeep or rebuild.
    pub(super) placed: usize,
    /// How many of the calls counted in `placed` put their bound in the `spare` leaf, and not in one near it.
    pub(super) misfits: usize,
    /// Whether the tree has been rebuilt and not changed since, so that another rebuild can be skipped.
    pub(super) is_fresh: bool,
    pub(super) leaf_extent_sum: f32,
    pub(super) cycle: Cycle,
    pub(super) strain: Strain,
    /// Whether any bound has had layers other than `Layers::ALL`. Until then every lane holds `ALL`, and the lanes'
    /// layers are neither read nor written.
    is_layered: bool,
}

impl Ledger {
    /// The ledger of a tree that has no memory yet.
    pub(crate) const EMPTY: Self = Self {
        plan: Plan::EMPTY,
        home: 0..0,
        other: 0..0,
        spare: 0,
        len: 0,
        placed: 0,
        misfits: 0,
        is_fresh: false,
        leaf_extent_sum: 0.0,
        cycle: Cycle::IDLE,
        strain: Strain::NONE,
        is_layered: false,
    };

    const fn plan_for(capacity: usize) -> Plan {
        Plan::new(2 * FAN * capacity.div_ceil(FILLED))
    }

    pub(crate) const fn chunks_for(capacity: usize) -> usize {
        Self::plan_for(capacity).chunks::<Aabb>()
    }

    /// Initialises `memory` as an empty tree for the indices below `capacity`, and returns its ledger.
    pub(crate) fn new(capacity: usize, memory: &mut [Chunk]) -> Self {
        let mut plan = Self::plan_for(capacity);
        plan.align_in::<Aabb>(memory);
        let sections = Sections::<Aabb>::new(&plan, memory);
        sections.blocks.iter_mut().for_each(Block::<Aabb>::clear);
        sections.layers.fill([Layers::ALL; FAN]);
        sections.slot_of_index.fill(NOWHERE);
        bytemuck::fill_zeroes(sections.leaf_notes);
        Self { plan, ..Self::EMPTY }
    }

    /// The number of leaf blocks in each half of tier 0.
    pub(super) fn half(&self) -> usize {
        self.plan.blocks_on(0) / 2
    }

    /// Whether this many `changes` are faster to handle all at once, by a rebuild and a search for all pairs, than one
    /// by one.
    pub(crate) fn is_many(&self, changes: usize) -> bool {
        changes > self.len / 4 + FAN
    }

    /// Whether many bounds have been placed since the last upkeep or rebuild.
    pub(crate) fn has_placed_many(&self) -> bool {
        self.is_many(self.placed)
    }

    #[inline]
    pub(crate) fn query<'a, Q: Intersects<Aabb>>(
        &'a self,
        memory: &'a [Chunk],
        shape: Q,
    ) -> Query<'a, Q> {
        Query::new(View::new(&self.plan, memory, self.is_layered, self.leaf_extent_sum), shape)
    }
}

/// How carefully `place` chooses a leaf for a bound that is new or has moved.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Care {
    /// Put the bound in a leaf near it, if one has room.
    Nearby,
    /// Keep the bound's slot, or take the first free one. That is quick, but the caller should rebuild the tree before
    /// it is searched.
    Anywhere,
}

/// Mutable access to a tree whose bounds are added, moved and removed one at a time.
pub(crate) struct Changing<'a> {
    pub(super) ledger: &'a mut Ledger,
    pub(super) sections: Sections<'a, Aabb>,
    backend: Backend,
}

impl<'a> Changing<'a> {
    #[inline]
    pub(crate) fn new(ledger: &'a mut Ledger, memory: &'a mut [Chunk], backend: Backend) -> Self {
        Self { sections: Sections::new(&ledger.plan, memory), ledger, backend }
    }

    #[inline]
    pub(crate) fn is_many(&self, changes: usize) -> bool {
        self.ledger.is_many(changes)
    }

    #[inline(always)]
    pub(super) fn view(&self) -> View<'_, Aabb> {
        let (Ledger { plan, leaf_extent_sum, is_layered, .. }, sections) =
            (&*self.ledger, &self.sections);
        let layers = if *is_layered { &*sections.layers } else { &[] };
        let (blocks, index_of_slot) = (&*sections.blocks, &*sections.index_of_slot);
        View { plan, blocks, layers, index_of_slot, leaf_extent_sum: *leaf_extent_sum }
    }

    /// Gives an index this bound and these layers, in place of any that it had. An empty bound removes it.
    #[inline(never)]
    pub(crate) fn place(&mut self, index: u32, bound: &Aabb, layers: Layers, care: Care) {
        self.ledger.is_layered |= layers != Layers::ALL;
        (self.ledger.placed, self.ledger.is_fresh) = (self.ledger.placed.saturating_add(1), false);
        let slot = self.sections.slot_of_index.get(index as usize).map_or(NOWHERE, |&slot| slot);
        if slot != NOWHERE {
            let (slot, leaf) = (slot as usize, slot as usize / FAN);
            let is_within = |(around, _): (Aabb, Layers)| {
                let (own, around) = (bound.wide::<f32>(), around.wide::<f32>());
                let (extent_sum, growth) = (extent_sum(&around), overhang(&own, &around));
                growth
                    <= math::max(
                        math::min(
                            extent_sum / 8.0,
                            self.ledger.leaf_extent_sum * LOOSE - extent_sum,
                        ),
                        0.0,
                    )
            };
            if !bound.is_empty()
                && (care == Care::Anywhere
                    || self.read(self.ledger.plan.start(1) * FAN + leaf).is_some_and(is_within))
            {
                self.write(slot, bound, layers);
                return self.refit(leaf);
            }
            self.vacate(slot);
            self.refit(leaf);
        }
        if !bound.is_empty() && !self.lodge(index, bound, layers, care) {
            self.ledger.strain.add_misfit(self.ledger.len);
            self.ledger.misfits += 1;
        }
    }

    /// Inserts the bound of an index that has no slot. Returns whether it went to a nearby leaf, and not the spare one.
    pub(super) fn lodge(&mut self, index: u32, bound: &Aabb, layers: Layers, care: Care) -> bool {
        let near = if care == Care::Anywhere { None } else { self.best_leaf(bound) };
        let leaf = near.unwrap_or_else(|| self.spare_leaf());
        self.occupy(leaf, index, bound, layers);
        self.stretch(leaf, bound, layers);
        near.is_some()
    }

    /// A bit for each lane of `leaf` that is occupied.
    #[inline(always)]
    pub(super) fn taken(&self, leaf: usize) -> u8 {
        self.sections.leaf_notes.get(leaf).map_or(0, |note| note.taken())
    }

    #[inline(always)]
    fn toggle(&mut self, slot: usize) {
        if let Some(note) = self.sections.leaf_notes.get_mut(slot / FAN) {
            note.toggle(slot);
        }
    }

    #[inline(always)]
    fn write(&mut self, lane: usize, bound: &Aabb, layers: Layers) {
        if let Some(block) = self.sections.blocks.get_mut(lane / FAN) {
            block.set_bound(lane, bound);
        }
        if self.ledger.is_layered
            && let Some(all) = self.sections.layers.get_mut(lane / FAN)
        {
            all[lane % FAN] = layers;
        }
    }

    /// The bound and layers in a lane of any tier. Lanes are numbered through all the blocks, from the start of tier 0.
    #[inline(always)]
    fn read(&self, lane: usize) -> Option<(Aabb, Layers)> {
        let layers = if self.ledger.is_layered {
            self.sections.layers.get(lane / FAN)?[lane % FAN]
        } else {
            Layers::ALL
        };
        Some((self.sections.blocks.get(lane / FAN)?.bound(lane), layers))
    }

    /// Stores a bound in the first free lane of `leaf`. Like [`vacate`](Self::vacate), it does not refit the blocks
    /// above.
    #[inline]
    pub(super) fn occupy(
        &mut self,
        leaf: usize,
        index: u32,
        bound: &Aabb,
        layers: Layers,
    ) -> Option<()> {
        let slot = leaf * FAN + self.taken(leaf).trailing_ones() as usize;
        *self.sections.index_of_slot.get_mut(slot)? = index;
        *self.sections.slot_of_index.get_mut(index as usize)? = slot as u32;
        self.write(slot, bound, layers);
        self.toggle(slot);
        self.ledger.len += 1;
        Some(())
    }

    /// Frees a slot, and returns what it held.
    #[inline]
    pub(super) fn vacate(&mut self, slot: usize) -> Option<(u32, Aabb, Layers)> {
        let (leaf, lane) = (slot / FAN, slot % FAN);
        let index =
            *self.sections.index_of_slot.get(slot).filter(|_| self.taken(leaf) >> lane & 1 == 1)?;
        let (bound, layers) = self.read(slot)?;
        *self.sections.slot_of_index.get_mut(index as usize)? = NOWHERE;
        self.write(slot, &Aabb::EMPTY, Layers::NONE);
        self.toggle(slot);
        self.ledger.len -= 1;
        Some((index, bound, layers))
    }

    /// Grows the ancestors of `leaf` to include `bound` and `layers`.
    #[inline(always)]
    fn stretch(&mut self, leaf: usize, bound: &Aabb, layers: Layers) {
        self.go_up(
            leaf,
            inlined!(|_, _, (around, all): (Aabb, Layers)| {
                // An empty lane is NaN, which `min` and `max` drop here. Its layers are dropped too.
                let all = if around.min.x.is_nan() { layers } else { all | layers };
                Some((Aabb::new(around.min.min(bound.min), around.max.max(bound.max)), all))
            }),
        );
    }

    /// Recomputes the bounds and layers of the ancestors of `leaf`, so that they fit tightly.
    #[inline(never)]
    pub(super) fn refit(&mut self, leaf: usize) {
        self.go_up(
            leaf,
            inlined!(|tree: &Self, child: usize, _| {
                let (block, mut all) = (tree.sections.blocks.get(child)?, Layers::ALL);
                if tree.ledger.is_layered {
                    let lanes = tree.sections.layers.get(child)?.iter().zip(block[0].0);
                    all = lanes.fold(Layers::NONE, |all, (&own, low)| {
                        all | if low.is_nan() { Layers::NONE } else { own }
                    });
                }
                Some((block.merged(), all))
            }),
        );
    }

    /// Updates the lanes above `leaf` from the bottom up, and stops at the first that does not change. `merge` gets the
    /// index of the block below a lane and the lane's old contents, and returns the new ones.
    #[inline(always)]
    fn go_up(
        &mut self,
        leaf: usize,
        merge: impl Fn(&Self, usize, (Aabb, Layers)) -> Option<(Aabb, Layers)>,
    ) -> Option<()> {
        let mut child = leaf;
        for tier in 1..self.ledger.plan.tiers {
            let lane = self.ledger.plan.start(tier) * FAN + child;
            let before = self.read(lane)?;
            let (bound, layers) = merge(self, self.ledger.plan.start(tier - 1) + child, before)
                .filter(|&it| it != before)?;
            self.write(lane, &bound, layers);
            child /= FAN;
        }
        Some(())
    }

    /// Finds any leaf with a free lane in the half of the tree that is in use. There always is one, since at least a
    /// quarter of that half's lanes are free.
    fn spare_leaf(&mut self) -> usize {
        let (first, half) = (self.ledger.home.start, self.ledger.half());
        while self.ledger.spare >= first + half || self.taken(self.ledger.spare) == u8::MAX {
            let next = self.ledger.spare + 1;
            self.ledger.spare = if next < first + half { next } else { first };
        }
        self.ledger.home.end = self.ledger.home.end.max(self.ledger.spare + 1);
        self.ledger.spare
    }

    /// The leaf with a free lane that suits `bound` best: the one that grows least, and among those a small one.
    #[inline(never)]
    fn best_leaf(&self, bound: &Aabb) -> Option<usize> {
        let (view, ledger) = (self.view(), &*self.ledger);
        let (mut best, tries) = (None::<(f32, usize)>, Cell::new(0));
        let visit = inlined!(|node: u32| {
            let leaf = position(node);
            let is_open = ledger.home.contains(&leaf) || ledger.cycle.is_moving();
            let mut least = None;
            if is_open
                && self.taken(leaf) != u8::MAX
                && let Some((around, _)) = view.lane(1, leaf)
            {
                let (_, cost) =
                    joining::<f32>(&bound.wide(), &around.wide(), ledger.leaf_extent_sum);
                if best.is_none_or(|(least, _)| cost < least) {
                    (best, least) = (Some((cost, leaf)), Some(cost));
                }
            }
            let is_good = least.is_some_and(|cost| cost <= ledger.leaf_extent_sum * GOOD_ENOUGH);
            if tries.get() < MAX_TRIES && !is_good {
                ControlFlow::Continue(least)
            } else {
                ControlFlow::Break(())
            }
        });
        let _ = dispatch!(self.backend, L => nearest_first::<PLACES, { links_for(MAX_TIERS) }, L, _, ()>(
            &DownTo::<1, Aabb>(&view),
            Some(-1.0),
            MAX_GROWTH * math::max(extent_sum(&bound.wide()), ledger.leaf_extent_sum),
            inlined!(|node, block: &[Chunk; 6], first, limit| {
                let around: WideAabb<L> = Twin::read(inlined!(|column| L::load(&block[column].0, first)));
                let (may_join, cost) = if height(node) == 2 {
                    joining(&bound.wide(), &around, ledger.leaf_extent_sum)
                } else {
                    (around.min.x.is_number(), overhang(&bound.wide(), &around).scale(DETOUR))
                };
                tries.set(tries.get() + usize::from(first == 0));
                (may_join & cost.le(if tries.get() < MAX_TRIES { limit } else { L::splat(-1.0) }), cost)
            }),
            visit,
        ));
        best.map(|(_, leaf)| leaf)
    }

    /// Visits each index whose bound overlaps `bound` and interacts with `layers`. Returns an estimate of the wasted
    /// work: how many more blocks it tested than it would in a freshly built tree.
    #[inline(never)]
    pub(crate) fn each_meeting(
        &self,
        bound: &Aabb,
        layers: Layers,
        visit: &mut dyn FnMut(u32),
    ) -> usize {
        let (view, tested, mut found) = (self.view(), Cell::new(0_usize), 0);
        let _ = dispatch!(self.backend, L => view.all_touching::<0, ()>(
            self.ledger.is_layered.then_some(layers),
            inlined!(|_, block: &[Chunk; 6]| {
                tested.set(tested.get() + 1);
                block.meeting::<L>(bound)
            }),
            inlined!(|slot| {
                found += 1;
                if let Some(&index) = view.index_of_slot.get(slot) {
                    visit(index);
                }
                ControlFlow::Continue(())
            }),
        ));
        tested.get().saturating_sub(4 * view.plan.tiers + found)
    }

    /// Gives `sink` all pairs of bounds that overlap. Call it only after a rebuild, since it searches from the `home`
    /// leaves alone.
    pub(crate) fn each_pair(&self, sink: Sink) {
        let home = &self.ledger.home;
        let _ = PairSearch::within(self.view()).run(
            self.backend,
            home.start / FAN..home.end.div_ceil(FAN),
            sink,
        );
    }
}

#[inline(always)]
fn extent_sum<L: Lanes>(bound: &WideAabb<L>) -> L {
    (bound.max - bound.min).sum()
}

/// How far `own` stands out of `around`, summed over the faces.
#[inline(always)]
fn overhang<L: Lanes>(own: &WideAabb<L>, around: &WideAabb<L>) -> L {
    let zero = Wide3::all(L::zero());
    ((around.min - own.min).max(zero) + (own.max - around.max).max(zero)).sum()
}

/// Whether the bound `own` may join `leaf`, and the cost: the growth of the leaf's summed sides, plus an eighth of that
/// sum to favour small leaves. An empty or infinite leaf has no finite cost.
#[inline(always)]
fn joining<L: Lanes>(own: &WideAabb<L>, leaf: &WideAabb<L>, typical: f32) -> (L::Mask, L) {
    let (extent_sum, growth) = (extent_sum(leaf), overhang(own, leaf));
    let may_join = (extent_sum + growth).le(extent_sum.max(L::splat(typical)).scale(MAX_GROWTH));
    (may_join, growth + extent_sum.scale(1.0 / 8.0))
}
