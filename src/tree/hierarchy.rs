//! Builds and refits a bounding volume hierarchy, for any kind of bound.
//!
//! The shape of the tree follows from the count alone, as [`layout`](super::layout) describes. So a build has only to
//! choose an order, and then works from the bottom up:
//!
//! 1. Note the centre and the size of each bound.
//! 2. [Sort](super::sort) the bounds so that neighbours in space are neighbours in memory. The position of a bound in
//!    that order is its *slot*.
//! 3. Write each bound to its slot on tier 0.
//! 4. Merge the eight bounds of each block into one lane of the tier above, up to the root.
//!
//! A refit keeps the slots, and repeats only steps 3 and 4. Blocks then grow as their shapes drift apart, so step 4
//! also compares each leaf block with its size at the last build. That gives the tree's *looseness*.

use core::marker::PhantomData;

use super::Layers;
use super::block::{Block, BoundingVolume, FAN};
use super::grid::{Boxes, CenterAndSize};
use super::layout::{LeafNote, MAX_LEN, Plan, Sections, View};
use super::memory::Memory;
use super::sort::{Sort, Work};
use crate::Error;
use crate::fixed::Assured;
use crate::lanes::{Chunk, inlined};
use crate::math::{self, Vec3};
use crate::shape::Aabb;

/// The indexed bounds that a hierarchy is built over.
pub(crate) trait Leaves<B: BoundingVolume> {
    fn count(&self) -> usize;
    /// The AABB of the bound at `index`, or `None` if that is out of range.
    fn aabb_at(&self, index: usize) -> Option<Aabb>;
    /// Visits every index with its bound, at least once.
    fn for_each(&self, visit: impl FnMut(usize, B));

    /// Runs [`fit`]. Common sources do it through an instance that is compiled in this crate.
    fn fit(&self, job: FitJob) -> LeafSizes {
        fit(self, job)
    }
}

/// The arguments of a rebuild or a refit, in a form that is generic over neither the memory nor the kind of bound.
pub(crate) struct FitJob<'a> {
    plan: &'a Plan,
    memory: &'a mut [Chunk],
    /// True for a rebuild, which sorts the bounds into new slots, and false for a refit.
    is_fresh: bool,
    layers: Option<&'a [Layers]>,
}

/// How large the leaf blocks are.
#[derive(Clone, Copy)]
pub(crate) struct LeafSizes {
    /// The leaf blocks' mean growth in area since the last build.
    looseness: f32,
    /// The sum of the three sides of a typical leaf block's AABB.
    extent_sum: f32,
}

#[inline]
pub(super) fn fit<B: BoundingVolume>(leaves: &(impl Leaves<B> + ?Sized), job: FitJob) -> LeafSizes {
    let (plan, mut sections) = (job.plan, Sections::<B>::new(job.plan, job.memory));
    if job.is_fresh {
        sections.locate(leaves);
        let size = |index| leaves.aabb_at(index).assured().size();
        sections.sort(plan.len, job.layers, &size);
        sections.blank_unused_lanes(plan);
    }
    sections.scatter(leaves);
    sections.merge_upward(plan, job.is_fresh)
}

#[derive(Clone)]
pub(super) struct Hierarchy<B, M> {
    memory: M,
    plan: Plan,
    layered: bool,
    leaf_sizes: LeafSizes,
    bound: PhantomData<B>,
}

impl<B: BoundingVolume, M: Memory> Hierarchy<B, M> {
    pub(super) const fn new(memory: M) -> Self {
        let leaf_sizes = LeafSizes { looseness: 0.0, extent_sum: 0.0 };
        Self { memory, plan: Plan::EMPTY, layered: false, leaf_sizes, bound: PhantomData }
    }

    pub(super) fn len(&self) -> usize {
        self.plan.len
    }

    pub(super) fn looseness(&self) -> f32 {
        math::max(self.leaf_sizes.looseness, 1.0)
    }

    #[inline]
    pub(super) fn view(&self) -> View<'_, B> {
        View::new(&self.plan, self.memory.chunks(), self.layered, self.leaf_sizes.extent_sum)
    }

    /// Builds the hierarchy from scratch over `leaves`. On an error it is unchanged.
    pub(super) fn rebuild(
        &mut self,
        leaves: &(impl Leaves<B> + ?Sized),
        layers: Option<&[Layers]>,
    ) -> Result<(), Error> {
        let len = leaves.count();
        Error::check_count(len, MAX_LEN)?;
        Error::check_len(len, layers.map_or(len, <[Layers]>::len))?;
        let plan = Plan::new(len);
        self.memory.provide(plan.chunks::<B>())?;
        (self.plan, self.layered) = (plan, false);
        self.plan.align_in::<B>(self.memory.chunks());
        let memory = self.memory.chunks_mut();
        self.leaf_sizes = leaves.fit(FitJob { plan: &self.plan, memory, is_fresh: true, layers });
        layers.map_or(Ok(()), |layers| self.set_layers(layers))
    }

    pub(super) fn refit(&mut self, leaves: &(impl Leaves<B> + ?Sized)) -> Result<(), Error> {
        Error::check_len(self.len(), leaves.count())?;
        let memory = self.memory.chunks_mut();
        self.leaf_sizes =
            leaves.fit(FitJob { plan: &self.plan, memory, is_fresh: false, layers: None });
        Ok(())
    }

    pub(super) fn set_layers(&mut self, layers: &[Layers]) -> Result<(), Error> {
        Error::check_len(self.len(), layers.len())?;
        self.layered = true;
        let sections = Sections::<B>::new(&self.plan, self.memory.chunks_mut());
        merge_layers(
            &self.plan,
            sections.slot_of_index,
            layers,
            sections.layers.as_flattened_mut(),
        );
        Ok(())
    }
}

/// Gives each lane, on every tier, the union of the layers of all the shapes below it.
fn merge_layers(plan: &Plan, slot_of_index: &[u32], layers: &[Layers], lanes: &mut [Layers]) {
    lanes.fill(Layers::NONE);
    for (&slot, &own) in slot_of_index.iter().zip(layers) {
        let mut lane = slot as usize;
        for tier in 0..plan.tiers {
            if let Some(merged) = lanes.get_mut(plan.start(tier) * FAN + lane) {
                *merged = *merged | own;
            }
            lane /= FAN;
        }
    }
}

impl<B: BoundingVolume> Sections<'_, B> {
    /// Stores each bound's centre and size for the sort. They go in the memory of the blocks, which is not in use yet.
    #[inline(never)]
    fn locate(&mut self, leaves: &(impl Leaves<B> + ?Sized)) {
        let centers: &mut [CenterAndSize] =
            bytemuck::try_cast_slice_mut(self.blocks).ok().assured();
        leaves.for_each(inlined!(move |index, bound| {
            if let Some(center_and_size) = centers.get_mut(index) {
                *center_and_size = CenterAndSize::new(&aabb_of(&bound));
            }
        }));
    }

    fn blank_unused_lanes(&mut self, plan: &Plan) {
        for tier in 0..plan.tiers {
            if let Some(last) = self.blocks.get_mut(plan.start(tier + 1).wrapping_sub(1)) {
                Block::<B>::clear(last);
            }
        }
    }

    /// Writes each bound to its slot on tier 0. It goes in the caller's order, so that the reads are sequential.
    #[inline(never)]
    fn scatter(&mut self, leaves: &(impl Leaves<B> + ?Sized)) {
        let (blocks, slot_of_index) = (&mut *self.blocks, &*self.slot_of_index);
        leaves.for_each(inlined!(move |index, bound| {
            if let Some(&slot) = slot_of_index.get(index)
                && let Some(block) = blocks.get_mut(slot as usize / FAN)
            {
                block.set_bound(slot as usize, &bound);
            }
        }));
    }

    /// Chooses a slot for each bound.
    #[inline(never)]
    fn sort(&mut self, len: usize, layers: Option<&[Layers]>, size: &dyn Fn(usize) -> Vec3) {
        // Shapes whose layers do not interact with themselves go first, so that they fill whole blocks that the pair
        // search need not test against each other.
        let ignores_own_kind = |index: &u32| {
            let own = layers.and_then(|layers| layers.get(*index as usize));
            own.is_some_and(|own| !own.interacts_with(*own))
        };
        let first = (0..len as u32).filter(ignores_own_kind);
        let split = first.clone().count();
        let indices = first.chain((0..len as u32).filter(|index| !ignores_own_kind(index)));
        self.items.iter_mut().zip(indices).for_each(|(item, index)| *item = [0, index]);

        let centers: &[CenterAndSize] = bytemuck::try_cast_slice(self.blocks).ok().assured();
        for class in [0..split, split..len] {
            if let Some(items) = self.items.get_mut(class) {
                let (spare, counts) = (&mut *self.spare, &mut *self.index_of_slot);
                let mut work = Work { items, spare, counts, boxes: Boxes { centers, size } };
                Sort::new(work.items.len()).advance(&mut work, usize::MAX);
            }
        }
        for ((slot, item), stored) in
            (0..len as u32).zip(&*self.items).zip(&mut *self.index_of_slot)
        {
            *stored = item[1];
            if let Some(stored) = self.slot_of_index.get_mut(item[1] as usize) {
                *stored = slot;
            }
        }
    }

    /// Fills each tier with the merged bounds of the blocks below, and measures the leaf blocks. If the build is
    /// `fresh`, it records their sizes for later refits to compare with.
    #[inline(never)]
    fn merge_upward(&mut self, plan: &Plan, fresh: bool) -> LeafSizes {
        /// The cap on one block's growth in area. A block that has grown this much would already span the scene.
        const MAX_GROWTH: f32 = 256.0;
        /// Growth is summed in fixed point, where millions of terms lose nothing.
        const UNIT: f32 = 1024.0;
        // `extent_sums` adds up the bits of floats, which are nearly their logarithms. That gives about a geometric
        // mean, which one huge block does not sway.
        let (mut growth, mut extent_sums) = (0_u64, 0_u64);
        for tier in 1..plan.tiers {
            let Some((below, above)) = self.blocks.split_at_mut_checked(plan.start(tier)) else {
                break;
            };
            let below = below.get(plan.start(tier - 1)..).assured();
            for (index, child) in below.iter().enumerate() {
                let bound: B = child.merged();
                if let Some(parent) = above.get_mut(index / FAN) {
                    parent.set_bound(index, &bound);
                }
                if let (1, Some(built)) =
                    (tier, self.leaf_notes.get_mut(index).map(LeafNote::extent_sum))
                {
                    let size = aabb_of(&bound).size();
                    let extent_sum = size.x + size.y + size.z;
                    extent_sums += u64::from(extent_sum.abs().to_bits());
                    *built = if fresh { extent_sum } else { *built };
                    let ratio = if extent_sum == *built { 1.0 } else { extent_sum / *built };
                    growth += u64::from((math::min(ratio * ratio, MAX_GROWTH) * UNIT) as u32);
                }
            }
        }
        let blocks = plan.blocks_on(0).max(1) as f32;
        let extent_sum = f32::from_bits((extent_sums as f32 / blocks) as u32);
        LeafSizes { looseness: growth as f32 / UNIT / blocks, extent_sum }
    }
}

#[inline(always)]
fn aabb_of<B: BoundingVolume>(bound: &B) -> Aabb {
    let (lows, highs) = bound.fields().split_at(B::SLABS);
    Aabb::new([lows[0], lows[1], lows[2]], [highs[0], highs[1], highs[2]])
}
