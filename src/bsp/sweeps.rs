//! Moving shapes through a level.

use core::ops::ControlFlow;

use super::candidates::{Candidates, Interest, Order};
use super::path::Path;
use super::{Bsp, Face};
use crate::kernel::{Impact, Motion, slop};
use crate::math::tolerance::INSIDE_SLOPS;
use crate::math::{self, Vec3};
use crate::narrow::{Convex, Piece};
use crate::shape::{Aabb, Ray};

/// The slop of a mover with the bounds `own`, against triangles whose corners are at most `apart` from it.
#[inline]
pub(crate) fn slop_at(own: &Aabb, apart: f32) -> f32 {
    slop(own.max_abs(), apart + 2.0 * own.size().max_abs())
}

/// The time, the triangle and the normal of the first impact so far.
pub(super) struct FirstImpact(Option<(f32, u32, Vec3)>);

impl FirstImpact {
    #[inline(always)]
    pub(super) fn offer(
        &mut self,
        motion: &Motion,
        time: f32,
        index: u32,
        normal: impl FnOnce() -> Vec3,
    ) {
        if self.0.is_none_or(|first| (time, index) < (first.0, first.1)) && time > motion.earliest {
            self.0 = Some((time, index, normal()));
        }
    }
}

impl Bsp<'_> {
    /// The largest slop of a [`sweep`](Self::sweep) that starts from `mover`.
    pub fn slop(&self, mover: &impl Convex) -> f32 {
        let own = mover.own_shape().own_bounds();
        let apart = (self.bounds.max - own.min).max(own.max - self.bounds.min).max_abs();
        if own.is_empty() { 0.0 } else { slop_at(&own, apart) }
    }

    /// The first impact of a mover with the bounds `own`, where `test` sweeps it against each batch of candidates.
    /// After a start inside, the box that is searched shrinks by the depth, up to `thickness`.
    #[inline(always)]
    pub(super) fn find_impact(
        &self,
        own: &Aabb,
        thickness: f32,
        mut motion: Motion,
        test: impl Fn(&Candidates, &Motion, &mut FirstImpact),
    ) -> Option<(Face, Impact)> {
        if own.is_empty() || !motion.delta.is_finite() {
            return None;
        }
        // The slop grows with a corner's distance, which is at most the mover's largest coordinate plus the corner's.
        // The triangle's own slack covers the corner's part.
        let half = own.half_extents()
            + Vec3::splat(INSIDE_SLOPS * (slop_at(own, own.max_abs()) + motion.extra_slop));
        let (end, mut first) = (motion.latest, FirstImpact(None));
        let path = Path::new(&Ray::new(own.center(), motion.delta).with_max_distance(end), half);
        let _ = self.candidates(&path, Order::Any, &mut |candidates: &Candidates| {
            test(candidates, &motion, &mut first);
            let time = first.0.map_or(end, |first| first.0);
            motion.latest = math::max(time, 0.0);
            // A negative time is a depth at the start. Only deeper contacts then matter, and a box shrunk by that depth
            // still meets those.
            let inset = math::min(math::max(-time, 0.0), thickness);
            ControlFlow::Continue(Interest { latest: motion.latest, inset })
        });
        let (time, index, normal) = first.0?;
        Some((self.face_of(index as usize)?, Impact::new(time, normal)))
    }
}
