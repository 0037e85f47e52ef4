//! Where everything lies in a hierarchy's memory.
//!
//! The tree is implicit: it stores no links, and its whole shape follows from the number of bounds. Tier 0 holds the
//! sorted bounds, eight to a block. The bound around block `i` is in lane `i % 8` of block `i / 8` on the next tier,
//! and so on up to a single block. The tiers lie one after another, from tier 0 up.
//!
//! A [`Plan`] records where each tier starts. It also cuts the memory into [`Sections`]: the blocks, their layers,
//! the maps between slots and the caller's indices, the leaves' sizes at the last build, and room for the sort.

use bytemuck::{Pod, Zeroable};

use super::Layers;
use super::block::{BoundingVolume, FAN};
use super::nodes::node;
use super::sort::KeyedIndex;
use crate::fixed::{take, take_mut};
use crate::lanes::{CACHE_LINE, Chunk, Lanes};

pub(super) const MAX_TIERS: usize = 9;
/// A tree that is not empty has at least three tiers, because the pair search takes its units of work from the blocks
/// of tier 1, and their bounds from tier 2.
const MIN_TIERS: usize = 3;
/// The most blocks that a walk starts from. Testing this many side by side is faster than waiting for the test of their
/// parent.
pub(super) const FEW_ROOTS: usize = 4;
pub(super) const MAX_LEN: usize = FAN.pow(MAX_TIERS as u32);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Plan {
    pub len: usize,
    pub tiers: usize,
    /// The index of each tier's first block, followed by the total number of blocks.
    starts: [u32; MAX_TIERS + 1],
    /// For each height, what to add to eight times a node to get its first child.
    pub descents: [u32; 16],
    /// The nodes at which walks start: the first, and a bit for each of the others. They are the blocks of the lowest
    /// tier above the leaves that has at most `FEW_ROOTS`.
    pub roots: (u32, u8),
    /// The number of chunks that are skipped before the first section, to align the blocks with cache lines.
    skipped: u8,
}

impl Plan {
    /// The plan of an empty tree, which has no tiers and needs no memory.
    pub(super) const EMPTY: Self = Self {
        len: 0,
        tiers: 0,
        starts: [0; MAX_TIERS + 1],
        descents: [0; 16],
        roots: (0, 0),
        skipped: 0,
    };

    /// Lays out a tree of `len` bounds. `len` must be at most [`MAX_LEN`].
    pub(super) const fn new(len: usize) -> Self {
        let (mut plan, mut below, mut tier) = (Self { len, ..Self::EMPTY }, len, 0);
        while tier < MAX_TIERS {
            let exists = below > 1 || tier < MIN_TIERS && len > 0;
            below = if exists { below.div_ceil(FAN) } else { 0 };
            plan.tiers += exists as usize;
            plan.starts[tier + 1] = plan.starts[tier] + below as u32;
            let first_child = node(tier, if tier == 0 { 0 } else { plan.starts[tier - 1] });
            let first_block = node(tier + 1, plan.starts[tier]);
            plan.descents[tier + 1] =
                first_child.wrapping_sub(first_block.wrapping_mul(FAN as u32));
            if exists && tier > 0 && below <= FEW_ROOTS && plan.roots.0 == 0 {
                plan.roots = (first_block, (1 << below) - 2);
            }
            tier += 1;
        }
        plan
    }

    /// Aligns the blocks with cache lines by skipping one chunk, if `memory` has one to spare. A block of AABBs fills
    /// three cache lines, but touches four if it starts in the middle of one. If the memory is moved or copied later,
    /// only this gain is lost.
    #[inline]
    pub(super) fn align_in<B: BoundingVolume>(&mut self, memory: &[Chunk]) {
        if !f32::SHORT_CIRCUIT && memory.len() > self.chunks::<B>() {
            self.skipped = u8::from(!memory.as_ptr().addr().is_multiple_of(CACHE_LINE));
        }
    }

    /// The number of chunks before the first section. It is zero without SIMD, since such processors seldom have a
    /// cache to align for.
    #[inline(always)]
    fn lead(&self) -> usize {
        if f32::SHORT_CIRCUIT { 0 } else { self.skipped.into() }
    }

    #[inline(always)]
    pub(super) fn start(&self, tier: usize) -> usize {
        self.starts[tier.min(MAX_TIERS)] as usize
    }

    #[inline(always)]
    pub(super) fn blocks_on(&self, tier: usize) -> usize {
        self.start(tier + 1) - self.start(tier)
    }

    /// The number of chunks that all the [`Sections`] need. Each slot takes six words, for two indices and two sort
    /// items, so each leaf block's slots take six chunks.
    pub(super) const fn chunks<B: BoundingVolume>(&self) -> usize {
        let (leaves, blocks) = (self.starts[1] as usize, self.starts[MAX_TIERS] as usize);
        blocks * (B::FIELDS + 2) + 6 * leaves + leaves.div_ceil(FAN)
    }
}

/// One word of bookkeeping for each leaf block. A refitted tree stores the block's size in it, and a changing tree its
/// occupied lanes. No tree is both, so they share the word.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct LeafNote(u32);

impl LeafNote {
    /// In a refitted tree: the sum of the three sides of the block's AABB at the last build.
    #[inline(always)]
    pub(super) fn extent_sum(&mut self) -> &mut f32 {
        bytemuck::must_cast_mut(self)
    }

    /// In a changing tree: a bit for each lane that is occupied.
    #[inline(always)]
    pub(super) fn taken(self) -> u8 {
        self.0 as u8
    }

    #[inline(always)]
    pub(super) fn toggle(&mut self, lane: usize) {
        self.0 ^= 1 << (lane % FAN);
    }
}

/// A hierarchy's memory, cut into its arrays, for building or changing the tree.
pub(super) struct Sections<'a, B: BoundingVolume> {
    pub blocks: &'a mut [B::Columns],
    pub layers: &'a mut [[Layers; FAN]],
    /// The caller's index of the bound in each lane of tier 0.
    pub index_of_slot: &'a mut [u32],
    pub slot_of_index: &'a mut [u32],
    pub leaf_notes: &'a mut [LeafNote],
    pub items: &'a mut [KeyedIndex],
    pub spare: &'a mut [KeyedIndex],
}

impl<'a, B: BoundingVolume> Sections<'a, B> {
    pub(super) fn new(plan: &Plan, mut memory: &'a mut [Chunk]) -> Self {
        let (_, leaves, blocks) =
            (memory.split_off_mut(..plan.lead()), plan.start(1), plan.start(MAX_TIERS));
        let (memory, slots) = (&mut memory, leaves * FAN);
        Self {
            blocks: take_mut(memory, blocks),
            layers: take_mut(memory, blocks),
            index_of_slot: take_mut(memory, slots),
            slot_of_index: take_mut(memory, slots),
            leaf_notes: take_mut(memory, leaves),
            items: take_mut(memory, slots),
            spare: take_mut(memory, slots),
        }
    }
}

/// The sections that queries read.
#[derive(Clone, Copy)]
pub(super) struct View<'a, B: BoundingVolume> {
    pub plan: &'a Plan,
    pub blocks: &'a [B::Columns],
    /// Empty if every shape has [`Layers::ALL`].
    pub layers: &'a [[Layers; FAN]],
    pub index_of_slot: &'a [u32],
    /// The sum of the three sides of a typical leaf block's AABB.
    pub leaf_extent_sum: f32,
}

impl<'a, B: BoundingVolume> View<'a, B> {
    #[inline]
    pub(super) fn new(
        plan: &'a Plan,
        mut memory: &'a [Chunk],
        layered: bool,
        leaf_extent_sum: f32,
    ) -> Self {
        let (_, count) = (memory.split_off(..plan.lead()), plan.start(MAX_TIERS));
        let (blocks, layers) = (take(&mut memory, count), take(&mut memory, count));
        let index_of_slot = take(&mut memory, plan.start(1) * FAN);
        Self {
            plan,
            blocks,
            layers: if layered { layers } else { &[] },
            index_of_slot,
            leaf_extent_sum,
        }
    }
}
