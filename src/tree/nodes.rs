//! The blocks of a hierarchy, as the walks see them.
//!
//! A node is its height above a position. At height zero that is a slot, and at any other the index of
//! a block. The tree is implicit, so a link is the node that it leads to.

use core::ops::ControlFlow;

use super::Layers;
use super::block::{Block, BoundingVolume, FAN};
use super::layout::{MAX_TIERS, View};
use super::walk::{Nodes, all_touching, links_for};
use crate::lanes::inlined;

const POSITION_BITS: u32 = 28;

#[inline(always)]
pub(super) const fn node(height: usize, position: u32) -> u32 {
    (height as u32) << POSITION_BITS | position
}

#[inline(always)]
pub(super) fn height(node: u32) -> usize {
    (node >> POSITION_BITS) as usize
}

#[inline(always)]
pub(super) fn position(node: u32) -> usize {
    (node % (1 << POSITION_BITS)) as usize
}

/// A hierarchy whose nodes at `HEIGHT` count as leaves to a walk: the slots at height 0, or the leaf blocks at 1.
pub(super) struct DownTo<'a, const HEIGHT: usize, B: BoundingVolume>(pub &'a View<'a, B>);

impl<const HEIGHT: usize, B: BoundingVolume> Nodes for DownTo<'_, HEIGHT, B> {
    type Block = B::Columns;
    const DEPTH: usize = MAX_TIERS;

    #[inline(always)]
    fn roots(&self) -> (u32, u8) {
        self.0.plan.roots
    }

    #[inline(always)]
    fn is_leaf(&self, node: u32) -> bool {
        height(node) == HEIGHT
    }

    #[inline(always)]
    fn block(&self, node: u32) -> Option<(&B::Columns, u32)> {
        let first = node.wrapping_mul(FAN as u32).wrapping_add(self.0.plan.descents[height(node)]);
        Some((self.0.blocks.get(position(node))?, first))
    }

    #[inline(always)]
    fn follow(&self, link: u32) -> u32 {
        link
    }
}

impl<'a, B: BoundingVolume> View<'a, B> {
    #[inline(always)]
    pub(super) fn block(&self, tier: usize, index: usize) -> Option<&'a B::Columns> {
        self.blocks.get(self.plan.start(tier) + index)
    }

    /// The bound and layers in a lane of `tier`, counting lanes from the tier's start.
    #[inline(always)]
    pub(super) fn lane(&self, tier: usize, lane: usize) -> Option<(B, Layers)> {
        let block = self.plan.start(tier) + lane / FAN;
        let layers = self.layers.get(block).map_or(Layers::ALL, |layers| layers[lane % FAN]);
        Some((self.blocks.get(block)?.bound(lane), layers))
    }

    /// A bit for each lane of `block` that interacts with `layers`. All bits are set if `layers` is `None`.
    #[inline(always)]
    pub(super) fn admitted(&self, block: usize, layers: Option<Layers>) -> u8 {
        let Some(layers) = layers else { return u8::MAX };
        match self.layers.get(block) {
            Some(block) => layers.among(block),
            None if layers.interacts_with(Layers::ALL) => u8::MAX,
            None => 0,
        }
    }

    /// A bit for each lane of `node`'s block whose subtree holds the leaf block `from`, or a later one.
    #[inline(always)]
    pub(super) fn lanes_from(&self, from: usize, node: u32) -> u8 {
        let tier = height(node).saturating_sub(1);
        let first = position(node).wrapping_sub(self.plan.start(tier)).wrapping_mul(FAN);
        // A lane of tier 1 stands for one leaf block, and each tier above for eight times as many.
        let lane = from >> (3 * tier.saturating_sub(1)).min(24);
        (0xff_u32 << lane.saturating_sub(first).min(FAN)) as u8
    }

    /// Visits, in rising order, each position at `HEIGHT` that passes `test` and interacts with `layers`, provided that
    /// all its ancestors do too.
    #[inline(always)]
    pub(super) fn all_touching<const HEIGHT: usize, T>(
        &self,
        layers: Option<Layers>,
        test: impl Fn(u32, &B::Columns) -> u8,
        mut visit: impl FnMut(usize) -> ControlFlow<T>,
    ) -> ControlFlow<T> {
        all_touching::<MAX_TIERS, { links_for(MAX_TIERS) }, _, T>(
            &DownTo::<HEIGHT, B>(self),
            inlined!(|node, block, _| test(node, block) & self.admitted(position(node), layers)),
            inlined!(|leaf| visit(position(leaf))),
        )
    }
}
