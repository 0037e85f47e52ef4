//! Rays through the tree, nearest branch first.

use core::ops::ControlFlow;

use super::Layers;
use super::layout::{FEW_ROOTS, MAX_TIERS};
use super::nodes::{DownTo, position};
use super::query::Query;
use super::slabs::{AxisMotion, crossing_block};
use super::walk::{links_for, nearest_first};
use crate::kernel::Cast;
use crate::lanes::{Chunk, Lanes, dispatch, inlined};
use crate::math;
use crate::math::tolerance::GENEROUS;
use crate::shape::{Aabb, Layout, Ray};

/// The size of the stack of blocks that wait in a nearest-first walk. The extra entries let it open many blocks at
/// once, which gains nothing without SIMD.
pub(super) const PLACES: usize = MAX_TIERS + FEW_ROOTS + if f32::SHORT_CIRCUIT { 0 } else { 24 };

impl Query<'_, Ray> {
    /// The index and distance of the ray's first hit. Ties go to the lowest index.
    ///
    /// `test` casts the ray at the shape with an index, and gives the distance of a hit. It is asked
    /// only about shapes whose AABB could hold a nearer one, roughly from near to far.
    ///
    /// ```
    /// use widehit::{Ray, Sphere, VecBatch, VecTree};
    ///
    /// let balls: VecBatch<_> = (1..99).map(|x| Sphere::new([x as f32, 0.0, 0.0], 0.25)).collect();
    /// let mut tree = VecTree::new();
    /// tree.rebuild(&balls)?;
    /// let ray = Ray::new([10.5, 0.0, 0.0], [1.0, 0.0, 0.0]);
    /// let first = tree.query(&ray).nearest(|index| Some(ray.cast(&balls.get(index)?)?.distance));
    /// assert_eq!(first, Some((10, 0.25)));
    /// # Ok::<(), widehit::Error>(())
    /// ```
    pub fn nearest(&self, mut test: impl FnMut(usize) -> Option<f32>) -> Option<(usize, f32)> {
        self.least(&mut |index, _| test(index))
    }

    /// Each index and the distance at which the ray enters its AABB, strictly from near to far.
    ///
    /// It needs no memory, because each step searches afresh: take the few that you need.
    pub fn near_to_far(self) -> impl Iterator<Item = (usize, f32)> {
        let mut last: Option<(usize, f32)> = None;
        core::iter::from_fn(move || {
            last = Some(self.least(&mut |index, slot| {
                let entry = self.entry(slot)?;
                last.is_none_or(|last| (entry, index) > (last.1, last.0)).then_some(entry)
            })?);
            last
        })
    }

    /// The distance at which the ray enters the AABB in `slot`, or `None` if it misses.
    fn entry(&self, slot: usize) -> Option<f32> {
        let (hit, entry) =
            Aabb::cast::<f32>(&self.shape.wide(), &self.view.lane(0, slot)?.0.wide());
        hit.then_some(entry + 0.0)
    }

    /// The index for which `test` gives the least distance along the ray, and that distance. `test` gets an index and
    /// its slot. Ties go to the lowest index.
    #[inline(never)]
    fn least(&self, test: &mut dyn FnMut(usize, usize) -> Option<f32>) -> Option<(usize, f32)> {
        match self.layers {
            // Rays without layers get their own copy of the walk, except on small processors, where it is not worth the
            // flash.
            None if !f32::SHORT_CIRCUIT => {
                dispatch!(self.backend, L => self.least_in::<L>(None, test))
            }
            layers => dispatch!(self.backend, L => self.least_in::<L>(layers, test)),
        }
    }

    #[inline(always)]
    fn least_in<L: Lanes>(
        &self,
        layers: Option<Layers>,
        test: &mut dyn FnMut(usize, usize) -> Option<f32>,
    ) -> Option<(usize, f32)> {
        let (view, Ray { origin, direction, .. }) = (&self.view, self.shape);
        let end = Some(self.shape.wide::<f32>().end()).filter(|&end| end >= 0.0)?;
        let motions = [
            AxisMotion::new(origin.x, 0.0, direction.x),
            AxisMotion::new(origin.y, 0.0, direction.y),
            AxisMotion::new(origin.z, 0.0, direction.z),
        ];
        let mut best = (usize::MAX, f32::INFINITY);
        self.nearest_first::<L>(
            layers,
            // The horizon, up to which blocks are opened all together, is a third of a typical leaf block's side. A ray
            // seldom stops sooner.
            [math::min(view.leaf_extent_sum / 9.0 / direction.max_abs(), f32::MAX), f32::INFINITY],
            inlined!(|block, first, bound| {
                let (during, filled) =
                    crossing_block::<L>(&motions, block, first, bound.min(L::splat(end)));
                (during.is_open() & filled, during.enter)
            }),
            inlined!(|index, slot| {
                let distance =
                    test(index, slot).filter(|&distance| (distance, index) < (best.1, best.0))?;
                best = (index, distance);
                // A shape's own test may round to a little before its box.
                Some(distance * GENEROUS)
            }),
        );
        (best.0 != usize::MAX).then_some(best)
    }
}

impl<Q> Query<'_, Q> {
    /// Runs `walk::nearest_first` over the shapes that interact with `layers`. `visit` gets an index and its slot, and
    /// may return a lower `bound`.
    #[inline(always)]
    pub(super) fn nearest_first<L: Lanes>(
        &self,
        layers: Option<Layers>,
        [horizon, bound]: [f32; 2],
        reach: impl Fn(&[Chunk; 6], usize, L) -> (L::Mask, L),
        mut visit: impl FnMut(usize, usize) -> Option<f32>,
    ) {
        let view = &self.view;
        let _ = nearest_first::<PLACES, { links_for(MAX_TIERS) }, L, _, ()>(
            &DownTo::<0, Aabb>(view),
            Some(horizon),
            bound,
            inlined!(|node, block, first, bound| {
                let (mut reached, when) = reach(block, first, bound);
                if layers.is_some() {
                    let admitted = view.admitted(position(node), layers) >> first;
                    let admitted = L::from_fn(|lane| f32::from(admitted >> lane & 1));
                    reached = reached & admitted.gt(L::zero());
                }
                (reached, when)
            }),
            inlined!(|leaf| {
                let slot = position(leaf);
                ControlFlow::Continue(match view.index_of_slot.get(slot) {
                    Some(&index) => visit(index as usize, slot),
                    None => None,
                })
            }),
        );
    }
}
