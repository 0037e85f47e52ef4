//! Rays through the tree, nearest branch first.

use super::block::{Block, FAN};
use super::layout::MAX_LEVELS;
use super::query::Query;
use crate::batch::Bits;
use crate::kernel::Cast;
use crate::lanes::{Lanes, dispatch};
use crate::math::tolerance::GENEROUS;
use crate::shape::{Aabb, Layout, Ray};

/// The lanes of a block that the ray has yet to visit, and where it enters them.
#[derive(Clone, Copy, Default)]
struct Crossed {
    lanes: u8,
    entries: [f32; FAN],
}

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
            let is_later = |index, entry| last.is_none_or(|last| (entry, index) > (last.1, last.0));
            last = Some(self.least(&mut |index, entry| is_later(index, entry).then_some(entry))?);
            last
        })
    }

    #[inline(never)]
    fn least(&self, test: &mut dyn FnMut(usize, f32) -> Option<f32>) -> Option<(usize, f32)> {
        dispatch!(self.backend, L => self.least_in::<L>(test))
    }

    #[inline(always)]
    fn least_in<L: Lanes>(
        &self,
        test: &mut dyn FnMut(usize, f32) -> Option<f32>,
    ) -> Option<(usize, f32)> {
        let (ray, top) = (self.shape.wide::<L>(), self.view.plan.levels.checked_sub(1)?);
        let mut path = [Crossed::default(); MAX_LEVELS];
        let (mut level, mut index, mut entering) = (top, 0, true);
        let mut best = (usize::MAX, f32::INFINITY);
        while let Some(crossed) = path.get_mut(level).filter(|_| level <= top) {
            if core::mem::take(&mut entering) {
                let lanes = Block::<Aabb>::test::<L>(
                    self.view.block(level, index)?,
                    #[inline(always)]
                    |first, bounds| {
                        let (hit, entry) = Aabb::cast(&ray, bounds);
                        entry.store(&mut crossed.entries, first);
                        hit
                    },
                );
                crossed.lanes = lanes & self.view.admitted(level, index, self.layers);
            }
            let entry = |lane: usize| crossed.entries[lane % FAN];
            let next =
                Bits(crossed.lanes.into()).reduce(|a, b| if entry(b) < entry(a) { b } else { a });
            // A shape's own test may round to a little before its box.
            match next.filter(|&lane| entry(lane) <= best.1 * GENEROUS) {
                None => (level, index) = (level + 1, index / FAN),
                Some(lane) if level > 0 => {
                    crossed.lanes &= !(1 << lane);
                    (level, index, entering) = (level - 1, index * FAN + lane, true);
                }
                Some(lane) => {
                    let shape = *self.view.index_of_slot.get(index * FAN + lane)? as usize;
                    if let Some(distance) = test(shape, entry(lane) + 0.0)
                        && (distance, shape) < (best.1, best.0)
                    {
                        best = (shape, distance);
                    }
                    crossed.lanes &= !(1 << lane);
                }
            }
        }
        (best.0 != usize::MAX).then_some(best)
    }
}
