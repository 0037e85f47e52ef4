//! Building and refitting, for any kind of bound.

use core::marker::PhantomData;

use super::Layers;
use super::block::{Block, Bound, FAN};
use super::grid::{Boxes, Spot};
use super::layout::{MAX_LEN, Plan, Sections, View};
use super::memory::Memory;
use super::sort::sort;
use crate::Error;
use crate::math::{self, Vec3};
use crate::shape::Aabb;

/// Something that has a bound for each index.
pub(crate) trait Leaves<B> {
    fn count(&self) -> usize;
    /// The AABB of one, if there is one.
    fn aabb_at(&self, index: usize) -> Option<Aabb>;
    /// Visits every index at least once.
    fn for_each(&self, visit: impl FnMut(usize, B));
}

#[derive(Clone)]
pub(super) struct Hierarchy<B, M> {
    memory: M,
    plan: Plan,
    layered: bool,
    looseness: f32,
    bound: PhantomData<B>,
}

impl<B: Bound, M: Memory> Hierarchy<B, M> {
    pub(super) const fn new(memory: M) -> Self {
        Self { memory, plan: Plan::EMPTY, layered: false, looseness: 0.0, bound: PhantomData }
    }

    pub(super) fn len(&self) -> usize {
        self.plan.len
    }

    pub(super) fn looseness(&self) -> f32 {
        math::max(self.looseness, 1.0)
    }

    #[inline]
    pub(super) fn view(&self) -> View<'_, B> {
        View::new(&self.plan, self.memory.chunks(), self.layered)
    }

    fn sections(&mut self) -> Sections<'_, B> {
        Sections::new(&self.plan, self.memory.chunks_mut())
    }

    /// On an error nothing has changed.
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

        let mut sections = self.sections();
        sections.locate(leaves);
        sections.sort(len, layers, &|index| leaves.aabb_at(index).unwrap_or_default().size());
        sections.blank_unused_lanes(&plan);
        sections.scatter(leaves);
        self.looseness = sections.merge_upward(&plan, true);
        layers.map_or(Ok(()), |layers| self.set_layers(layers))
    }

    pub(super) fn refit(&mut self, leaves: &(impl Leaves<B> + ?Sized)) -> Result<(), Error> {
        Error::check_len(self.len(), leaves.count())?;
        let plan = self.plan;
        let mut sections = self.sections();
        sections.scatter(leaves);
        self.looseness = sections.merge_upward(&plan, false);
        Ok(())
    }

    pub(super) fn set_layers(&mut self, layers: &[Layers]) -> Result<(), Error> {
        Error::check_len(self.len(), layers.len())?;
        self.layered = true;
        let plan = self.plan;
        let sections = self.sections();
        let lanes = sections.layers.as_flattened_mut();
        lanes.fill(Layers::NONE);
        for (&slot, &own) in sections.slot_of_index.iter().zip(layers) {
            let mut lane = slot as usize;
            for level in 0..plan.levels {
                if let Some(merged) = lanes.get_mut(plan.start(level) * FAN + lane) {
                    *merged = *merged | own;
                }
                lane /= FAN;
            }
        }
        Ok(())
    }
}

impl<B: Bound> Sections<'_, B> {
    /// Notes where each bound is, in the memory of the blocks, which are not in use yet.
    #[inline(never)]
    fn locate(&mut self, leaves: &(impl Leaves<B> + ?Sized)) {
        let spots: &mut [Spot] = bytemuck::try_cast_slice_mut(self.blocks).unwrap_or_default();
        leaves.for_each(
            #[inline(always)]
            move |index, bound| {
                if let Some(spot) = spots.get_mut(index) {
                    *spot = Spot::new(&aabb_of(&bound));
                }
            },
        );
    }

    fn blank_unused_lanes(&mut self, plan: &Plan) {
        for level in 0..plan.levels {
            if let Some(last) = self.blocks.get_mut(plan.start(level + 1).wrapping_sub(1)) {
                Block::<B>::clear(last);
            }
        }
    }

    /// Reads the leaves in their own order, which streams, and writes each to its slot.
    #[inline(never)]
    fn scatter(&mut self, leaves: &(impl Leaves<B> + ?Sized)) {
        let (blocks, slot_of_index) = (&mut *self.blocks, &*self.slot_of_index);
        leaves.for_each(
            #[inline(always)]
            move |index, bound| {
                if let Some(&slot) = slot_of_index.get(index)
                    && let Some(block) = blocks.get_mut(slot as usize / FAN)
                {
                    block.set_bound(slot as usize, &bound);
                }
            },
        );
    }

    /// Chooses a slot for each bound.
    #[inline(never)]
    fn sort(&mut self, len: usize, layers: Option<&[Layers]>, size: &dyn Fn(usize) -> Vec3) {
        // Shapes that ignore their own kind go first, and fill whole blocks that skip each other.
        let aloof = |index: &u32| {
            let own = layers.and_then(|layers| layers.get(*index as usize));
            own.is_some_and(|own| !own.interacts_with(*own))
        };
        let first = (0..len as u32).filter(aloof);
        let split = first.clone().count();
        let indices = first.chain((0..len as u32).filter(|index| !aloof(index)));
        self.items.iter_mut().zip(indices).for_each(|(item, index)| *item = [0, index]);

        let spots: &[Spot] = bytemuck::try_cast_slice(self.blocks).unwrap_or_default();
        for class in [0..split, split..len] {
            if let Some(items) = self.items.get_mut(class) {
                sort(items, self.spare, self.index_of_slot, Boxes { spots, size });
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

    /// Fills each level from the one below, and returns the mean growth in area of the leaf blocks.
    #[inline(never)]
    fn merge_upward(&mut self, plan: &Plan, fresh: bool) -> f32 {
        /// One block cannot cost more than this many: it would already span the scene.
        const MAX_GROWTH: f32 = 256.0;
        /// Growth is summed in fixed point, where millions of terms lose nothing.
        const UNIT: f32 = 1024.0;
        let mut growth = 0_u64;
        for level in 1..plan.levels {
            let Some((below, above)) = self.blocks.split_at_mut_checked(plan.start(level)) else {
                break;
            };
            let below = below.get(plan.start(level - 1)..).unwrap_or_default();
            for (index, child) in below.iter().enumerate() {
                let bound: B = child.merged();
                if let Some(parent) = above.get_mut(index / FAN) {
                    parent.set_bound(index, &bound);
                }
                if let (1, Some(built)) = (level, self.girths.get_mut(index)) {
                    let size = aabb_of(&bound).size();
                    let girth = size.x + size.y + size.z;
                    *built = if fresh { girth } else { *built };
                    let ratio = if girth == *built { 1.0 } else { girth / *built };
                    growth += u64::from((math::min(ratio * ratio, MAX_GROWTH) * UNIT) as u32);
                }
            }
        }
        growth as f32 / UNIT / plan.blocks_on(0).max(1) as f32
    }
}

#[inline(always)]
fn aabb_of<B: Bound>(bound: &B) -> Aabb {
    let (lows, highs) = bound.fields().split_at(B::SLABS);
    Aabb::new([lows[0], lows[1], lows[2]], [highs[0], highs[1], highs[2]])
}
