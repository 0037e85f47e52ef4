//! Moving shapes through a level.

use core::ops::ControlFlow;

use super::candidates::{Candidates, Interest, Order};
use super::path::Path;
use super::{Bsp, Face};
use crate::batch::Bits;
use crate::hull::BoundedOrHull;
use crate::kernel::{Impact, Motion, Mover, slop};
use crate::lanes::{Lanes, Mask, dispatch, inlined};
use crate::math::tolerance::INSIDE_SLOPS;
use crate::math::{self, Vec3};
use crate::precompiled::precompiled;
use crate::shape::{Aabb, Capsule, Obb, Ray, Sphere};

impl Bsp<'_> {
    /// The triangle that stops a sphere, AABB, OBB, capsule or hull as it moves by `motion`, and when.
    ///
    /// A triangle stops the shape only if it would go in deeper than the slop, so sliding along a
    /// surface, over its seams, and away from it are free. The time is that of first touch. A shape
    /// that starts inside by more than twice the slop gets its deepest contact, at time zero.
    ///
    /// The slop is 2^-21 of the shape's largest coordinate, plus 2^-19 of its size and its distance
    /// from the triangle's farthest corner; [`slop`](Self::slop) bounds it for a level. A shape thinner
    /// than four slops counts as that thick. Ties go to the lowest index, and a motion that is not
    /// finite meets nothing.
    ///
    /// ```
    /// # use widehit::{BspBuilder, Mesh, Sphere};
    /// # let floor = [[-9.0, 0.0, -9.0], [0.0, 0.0, 9.0], [9.0, 0.0, -9.0]];
    /// # let baked = BspBuilder::new(Mesh::new(&floor, &[[0, 1, 2]])?).build()?;
    /// # let level = baked.bsp();
    /// // The level is one triangle: a floor at y = 0.
    /// let (_, impact) = level.sweep(&Sphere::new([0.0, 3.0, 0.0], 1.0), [0.0, -4.0, 0.0]).unwrap();
    /// assert!((impact.time - 0.5).abs() < 1e-5);
    /// // Sliding along it is free.
    /// assert!(level.sweep(&Sphere::new([0.0, 1.0, 0.0], 1.0), [2.0, 0.0, 0.0]).is_none());
    /// # Ok::<(), widehit::Error>(())
    /// ```
    pub fn sweep(
        &self,
        mover: &impl MoverOrHull,
        motion: impl Into<Vec3>,
    ) -> Option<(Face, Impact)> {
        mover.first_impact(self, Motion::new(motion.into()))
    }

    /// The largest slop of a [`sweep`](Self::sweep) that starts from `mover`.
    pub fn slop<M: MoverOrHull>(&self, mover: &M) -> f32 {
        let own = mover.own_bounds();
        let apart = (self.bounds.max - own.min).max(own.max - self.bounds.min).max_abs();
        if own.is_empty() { 0.0 } else { slop_at(&own, apart) }
    }

    #[inline]
    pub(crate) fn sweep_by<M: Mover>(&self, mover: &M, motion: Motion) -> Option<(Face, Impact)> {
        precompiled!(
            first_impact::<M> as fn(&Bsp, &M, Motion) -> Option<(Face, Impact)>,
            for [Sphere] [Aabb] [Obb] [Capsule]
        )(self, mover, motion)
    }
}

/// Marks what a level or a world can sweep: a [`Mover`] or a hull. This trait is sealed.
///
/// ```
/// use widehit::traits::MoverOrHull;
/// use widehit::{Sphere, Vec3, VecWorld, WorldView};
///
/// fn can_fall(world: WorldView, body: &impl MoverOrHull) -> bool {
///     world.sweep(body, -Vec3::Y).is_none()
/// }
/// assert!(can_fall(VecWorld::new().view(), &Sphere::new([0.0; 3], 1.0)));
/// ```
#[diagnostic::on_unimplemented(message = "`{Self}` is neither a volume nor a hull")]
pub trait MoverOrHull: ThroughLevel {}

impl<M: Mover> MoverOrHull for M {}

pub(crate) trait ThroughLevel: BoundedOrHull {
    fn first_impact(&self, level: &Bsp, motion: Motion) -> Option<(Face, Impact)>;
}

impl<M: Mover> ThroughLevel for M {
    #[inline]
    fn first_impact(&self, level: &Bsp, motion: Motion) -> Option<(Face, Impact)> {
        level.sweep_by(self, motion)
    }
}

/// The slop of a mover with these bounds, against corners that are at most `apart` from it.
#[inline]
pub(crate) fn slop_at(own: &Aabb, apart: f32) -> f32 {
    slop(own.max_abs(), apart + 2.0 * own.size().max_abs())
}

/// The time, the triangle and the normal of the first impact so far.
pub(super) struct First(Option<(f32, u32, Vec3)>);

impl First {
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

#[inline(never)]
fn first_impact<M: Mover>(level: &Bsp, mover: &M, motion: Motion) -> Option<(Face, Impact)> {
    level.find_impact(&mover.aabb(), mover.thickness(), motion, inlined!(|candidates, motion, first| {
        dispatch!(level.backend, L => candidates.for_each_group::<L>(inlined!(|triangles, live, start| {
            let blocked = mover.sweep_lanes(motion, triangles, live);
            for lane in Bits(blocked.lanes.bits().into()) {
                let (time, index) = (blocked.time.lane(lane), candidates.index(start + lane));
                first.offer(motion, time, index, inlined!(|| blocked.normal.lane(lane)));
            }
        })));
    }))
}

impl Bsp<'_> {
    /// The search for a mover that has the bounds `own`, and can shrink by `thickness`.
    #[inline(always)]
    pub(super) fn find_impact(
        &self,
        own: &Aabb,
        thickness: f32,
        mut motion: Motion,
        test: impl Fn(&Candidates, &Motion, &mut First),
    ) -> Option<(Face, Impact)> {
        if own.is_empty() || !motion.delta.is_finite() {
            return None;
        }
        // The rest of a corner's distance is its own coordinate, which the triangle's slack covers.
        let half = own.half_extents()
            + Vec3::splat(INSIDE_SLOPS * (slop_at(own, own.max_abs()) + motion.extra_slop));
        let (end, mut first) = (motion.latest, First(None));
        let path = Path::new(&Ray::new(own.center(), motion.delta).with_max_distance(end), half);
        let _ = self.candidates(&path, Order::Any, &mut |candidates: &Candidates| {
            test(candidates, &motion, &mut first);
            let time = first.0.map_or(end, |first| first.0);
            motion.latest = math::max(time, 0.0);
            // After a start inside, only deeper contacts matter, and a smaller shape meets those.
            let inset = math::min(math::max(-time, 0.0), thickness);
            ControlFlow::Continue(Interest { latest: motion.latest, inset })
        });
        let (time, index, normal) = first.0?;
        Some((self.face_of(index as usize)?, Impact::new(time, normal)))
    }
}
