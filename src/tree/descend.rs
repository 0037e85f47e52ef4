//! Depth-first descent, without recursion.

use core::ops::ControlFlow;

use super::Layers;
use super::block::{Block, Bound, FAN};
use super::layout::View;

impl<'a, B: Bound> View<'a, B> {
    #[inline(always)]
    pub(super) fn block(&self, level: usize, index: usize) -> Option<&'a B::Columns> {
        self.blocks.get(self.plan.start(level) + index)
    }

    /// The bound and layers in a lane of `level`, counting lanes from the level's start.
    #[inline(always)]
    pub(super) fn lane(&self, level: usize, lane: usize) -> Option<(B, Layers)> {
        let block = self.plan.start(level) + lane / FAN;
        let layers = self.layers.get(block).map_or(Layers::ALL, |layers| layers[lane % FAN]);
        Some((self.blocks.get(block)?.bound(lane), layers))
    }

    /// The lanes of a block that interact with `layers`, or all if there are none to go by.
    #[inline(always)]
    pub(super) fn admitted(&self, level: usize, index: usize, layers: Option<Layers>) -> u8 {
        let Some(layers) = layers else { return u8::MAX };
        match self.layers.get(self.plan.start(level) + index) {
            Some(block) => layers.among(block),
            None if layers.interacts_with(Layers::ALL) => u8::MAX,
            None => 0,
        }
    }

    /// Visits, in rising order, the lanes of level `floor` that pass `test` along with all their
    /// ancestors. Lanes before `from` are skipped.
    #[inline(always)]
    pub(super) fn descend<T>(
        &self,
        floor: usize,
        from: usize,
        layers: Option<Layers>,
        test: impl Fn(&B::Columns) -> u8,
        mut visit: impl FnMut(usize) -> ControlFlow<T>,
    ) -> ControlFlow<T> {
        let Some(top) = self.plan.levels.checked_sub(1) else { return ControlFlow::Continue(()) };
        // The lanes still to visit in each ancestor, a byte a level.
        let (mut level, mut index, mut waiting) = (top, 0, 0_u64);
        loop {
            let skipped = (from >> (3 * (level - floor))).saturating_sub(index * FAN).min(FAN);
            let mut lanes = (0xff_u32 << skipped) as u8 & self.admitted(level, index, layers);
            lanes &= match self.block(level, index) {
                Some(block) => test(block),
                None => 0,
            };
            if level == floor {
                while lanes != 0 {
                    visit(index * FAN + lanes.trailing_zeros() as usize)?;
                    lanes &= lanes - 1;
                }
            }
            if lanes == 0 {
                if waiting == 0 {
                    return ControlFlow::Continue(());
                }
                let up = waiting.trailing_zeros() as usize / 8 + 1;
                (level, index, waiting) =
                    (level + up, index >> (3 * up), waiting >> (8 * (up - 1)));
                (lanes, waiting) = (waiting as u8, waiting >> 8);
            }
            waiting = waiting << 8 | u64::from(lanes & (lanes - 1));
            (level, index) = (level - 1, index * FAN + lanes.trailing_zeros() as usize);
        }
    }
}
