//! The bounds of a batch's shapes, computed in lanes.

use super::{Batch, Soa, Storage, StorageMut};
use crate::Error;
use crate::kernel::Bounded;
use crate::lanes::{Lanes, Wide3, dispatch, inlined};
use crate::math::Vec3;
use crate::shape::{Aabb, Layout, Twin, WideAabb};

impl<S: Bounded, C: Storage<S>> Soa<S, C> {
    /// Replaces the contents of `out` with each shape's AABB, grown by `margin` on every side.
    ///
    /// A margin that is negative or NaN counts as zero.
    ///
    /// # Errors
    /// If `out` cannot hold them.
    pub fn aabbs_into(
        &self,
        margin: f32,
        out: &mut Soa<Aabb, impl StorageMut<Aabb>>,
    ) -> Result<(), Error> {
        let (shapes, mut out) = (self.view(), out.writer(self.len())?);
        dispatch!(shapes.fitting_backend(), L => if let Some(shapes) = shapes.reader::<L>() {
            for first in shapes.groups() {
                out.store(first, &S::bounds(&shapes.load(first)).padded(margin));
            }
        });
        Ok(())
    }

    /// Like [`aabbs_into`](Self::aabbs_into), around all that each shape passes through while it
    /// moves at its velocity for `time`. A NaN in a velocity counts as zero.
    ///
    /// # Errors
    /// If there is not one velocity for each shape, or `out` cannot hold the result.
    pub fn swept_aabbs_into(
        &self,
        velocities: &Soa<Vec3, impl Storage<Vec3>>,
        time: f32,
        margin: f32,
        out: &mut Soa<Aabb, impl StorageMut<Aabb>>,
    ) -> Result<(), Error> {
        Error::check_len(self.len(), velocities.len())?;
        let (shapes, velocities, mut out) =
            (self.view(), velocities.view(), out.writer(self.len())?);
        dispatch!(shapes.fitting_backend(), L => {
            if let (Some(shapes), Some(velocities)) = (shapes.reader::<L>(), velocities.reader::<L>()) {
                for first in shapes.groups() {
                    let bounds = swept(S::bounds(&shapes.load(first)), velocities.load(first), time);
                    out.store(first, &bounds.padded(margin));
                }
            }
        });
        Ok(())
    }
}

impl<S: Bounded> Batch<'_, S> {
    /// Visits each shape's index and AABB. Some near the end may come twice.
    #[inline(always)]
    pub(crate) fn for_each_aabb(&self, mut visit: impl FnMut(usize, Aabb)) {
        dispatch!(self.fitting_backend(), L => if let Some(shapes) = self.reader::<L>() {
            for first in shapes.groups() {
                Aabb::for_each_lane::<L>(
                    &S::bounds(&shapes.load(first)),
                    inlined!(|lane, aabb| visit(first + lane, aabb)),
                );
            }
        });
    }
}

#[inline(always)]
fn swept<L: Lanes>(bounds: WideAabb<L>, velocity: Wide3<L>, time: f32) -> WideAabb<L> {
    // The second factor makes up for rounding in `velocity * time`, so that the step is never too short.
    let (step, still) =
        (velocity.scale(time).scale(1.0 + 2.0 * f32::EPSILON), Wide3::all(L::zero()));
    WideAabb {
        min: bounds.min.sub_down((-step).max(still)),
        max: bounds.max.add_up(step.max(still)),
    }
    .or_empty(bounds.is_valid())
}
