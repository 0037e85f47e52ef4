//! The first shape along a motion, and the nearest few shapes. The caller supplies the exact test.
//!
//! 1. Walk the tree roughly from near to far. For a motion, the order is the time at which the query's AABB enters
//!    each bound. For nearness, it is the distance between the two boxes.
//! 2. Run the exact test on each shape that is reached, and keep the best answer, or the best few in order.
//! 3. Skip whatever lies beyond the first hit so far, or beyond the last of the few once they are all found.
//!
//! Bounds are widened by more than any test errs. So the answer is that of asking every shape, in any tree.

use super::Query;
use super::slabs::{AxisMotion, crossing};
use crate::contact::{Separation, ShapeHit};
use crate::fixed::Assured;
use crate::kernel::least_distance;
use crate::lanes::{Lanes, Wide3, dispatch, inlined};
use crate::math::tolerance::{GENEROUS, TOLERANCE};
use crate::math::{self, Vec3};
use crate::shape::{Aabb, Layout, Twin, WideAabb};

/// A callback for each index that a walk reaches. It may return a new time or distance, beyond which the walk skips
/// everything.
type VisitIndex<'a> = &'a mut dyn FnMut(usize) -> Option<f32>;

/// Grows bounds by more than the slop of any sweep that they take part in.
#[inline(always)]
fn with_slop<L: Lanes>(WideAabb { min, max }: WideAabb<L>) -> WideAabb<L> {
    let slack = Wide3::all((-min).max(max).max_element().scale(2.0 * TOLERANCE));
    WideAabb { min: min - slack, max: max + slack }
}

/// Ordered searches with an exact test. Their `ask` tests the shape at an index, and returns the result with the
/// caller's name for that shape, such as a handle. Ties go to the least name.
impl Query<'_, Aabb> {
    /// The earliest hit that `ask` finds as the query's box moves by `motion`, up to the time `end`. Of the shapes that
    /// it starts inside, the deepest wins.
    #[inline]
    pub(crate) fn first_hit<T: Copy + Ord>(
        &self,
        motion: Vec3,
        end: f32,
        ask: impl Fn(usize) -> Option<(T, ShapeHit)>,
    ) -> Option<(T, ShapeHit)> {
        let (mut first, order) = (None, |(name, hit): (T, ShapeHit)| (hit.time, -hit.depth, name));
        self.along(motion, end, &mut |index| {
            let found = ask(index)
                .filter(|&found| first.is_none_or(|first| order(found) < order(first)))?;
            Some(first.insert(found).1.time)
        });
        first
    }

    /// Visits the bounds that the query's box meets up to the time `end`, as it moves by `motion` in each unit of time.
    /// They come roughly in order of time.
    #[inline(never)]
    pub(crate) fn along(&self, motion: Vec3, end: f32, visit: VisitIndex) {
        if self.shape.is_empty() || !motion.is_finite() {
            return;
        }
        let own = with_slop::<f32>(self.shape.wide());
        let motion_on = |axis: usize| {
            AxisMotion::of_extent(own.min.on(axis), own.max.on(axis), motion.to_array()[axis])
        };
        let motions = [motion_on(0), motion_on(1), motion_on(2)];
        dispatch!(self.backend, L => self.nearest_first::<L>(
            self.layers,
            [0.0, end * GENEROUS],
            inlined!(|block, lane, latest| {
                let WideAabb { min, max } = with_slop(Twin::read(inlined!(|column| L::load(&block[column].0, lane))));
                let columns = [min.x, min.y, min.z, max.x, max.y, max.z];
                let during = crossing(&motions, inlined!(|column| columns[column]), latest);
                (during.is_open() & L::load(&block[0].0, lane).is_number(), during.enter)
            }),
            inlined!(|index, _| Some(visit(index)? * GENEROUS)),
        ));
    }

    /// Fills the front of `out` with the nearest shapes within `max_distance`, from near to far, and returns that part.
    /// It leaves `None` in the rest.
    #[inline]
    pub(crate) fn nearest_of<'o, T: Copy + Ord>(
        &self,
        max_distance: f32,
        out: &'o mut [Option<(T, Separation)>],
        ask: impl Fn(usize) -> Option<(T, Separation)>,
    ) -> &'o mut [Option<(T, Separation)>] {
        out.fill(None);
        if out.is_empty() {
            return out;
        }
        let mut len = 0_usize;
        self.around(max_distance, &mut |index| {
            let (name, found) = ask(index).filter(|(_, found)| found.distance <= max_distance)?;
            // Shapes come roughly from near to far, so a new one seldom goes far from the end.
            let mut hole = len;
            while let Some(&Some((other, before))) = out.get(hole.wrapping_sub(1))
                && (found.distance, name) < (before.distance, other)
            {
                if let Some(slot) = out.get_mut(hole) {
                    *slot = Some((other, before));
                }
                hole -= 1;
            }
            *out.get_mut(hole)? = Some((name, found));
            len = out.len().min(len + 1);
            out.last()?.map(|(_, farthest)| math::max(farthest.distance, 0.0))
        });
        out.get_mut(..len).assured()
    }

    /// Visits the bounds within `max_distance` of the query's box, roughly from near to far.
    #[inline(never)]
    fn around(&self, max_distance: f32, visit: VisitIndex) {
        if self.shape.is_empty() || max_distance.is_nan() {
            return;
        }
        dispatch!(self.backend, L => self.nearest_first::<L>(
            self.layers,
            [0.0, math::max(max_distance, 0.0)],
            inlined!(|block, lane, limit| {
                let bounds: WideAabb<L> = Twin::read(inlined!(|column| L::load(&block[column].0, lane)));
                let sizes = (bounds.max - bounds.min + Wide3::splat(self.shape.size())).sum();
                let distance = least_distance(&self.shape.wide(), &bounds, sizes.scale(TOLERANCE));
                (distance.le(limit) & bounds.min.x.is_number(), distance)
            }),
            inlined!(|index, _| visit(index)),
        ));
    }
}
