//! Moving shapes through a level.
//!
//! The full test is dear, and a fat path can meet a triangle in many leaves. So leaves are only
//! screened by bounds, and what passes for the first time waits until it fills the lanes.

use core::ops::ControlFlow;

use super::traverse::Path;
use super::{Bsp, Face};
use crate::batch::Bits;
use crate::kernel::{Impact, Motion, Mover, slabs, slop, through};
use crate::lanes::{Lanes, MAX_WIDTH, Mask, Wide3, dispatch};
use crate::math::tolerance::INSIDE_SLOPS;
use crate::math::{self, Vec3};
use crate::shape::{Aabb, Layout, Ray, Triangle, Twin};

/// Triangles remembered, by their index modulo this. One that is forgotten is only tested again.
const MEMORY: usize = 64;

/// The columns of up to eight triangles.
type Corners = [[f32; MAX_WIDTH]; Triangle::FIELDS];

struct Search<'a, M> {
    level: &'a Bsp<'a>,
    mover: &'a M,
    motion: Motion,
    seen: [u32; MEMORY],
    /// The indices and the corners of the `len` triangles that wait for the full test.
    waiting: [u32; MAX_WIDTH],
    corners: Corners,
    len: usize,
    /// The time, the triangle and the normal.
    first: Option<(f32, u32, Vec3)>,
}

impl Bsp<'_> {
    /// The triangle that stops a sphere, AABB or capsule as it moves by `motion`, and when.
    ///
    /// A triangle stops the shape only if it would go in deeper than the slop, so sliding along a
    /// surface, over its seams, and away from it are free. The time is that of first touch. A shape
    /// that starts inside by more than twice the slop gets its deepest contact, at time zero.
    ///
    /// The slop is 2^-21 of the shape's largest coordinate, plus 2^-19 of its size and its distance
    /// from the triangle's farthest corner; [`slop`](Self::slop) bounds it for a level. A shape thinner
    /// than four slops counts as that thick. Ties go to the lowest index, and a motion that is not
    /// finite meets nothing.
    pub fn sweep(&self, mover: &impl Mover, motion: impl Into<Vec3>) -> Option<(Face, Impact)> {
        self.sweep_by(mover, Motion::new(motion.into()))
    }

    /// The largest slop of a [`sweep`](Self::sweep) that starts from `mover`.
    pub fn slop<M: Mover>(&self, mover: &M) -> f32 {
        let own = mover.aabb();
        if own.is_empty() { 0.0 } else { self.slop_within(&own) }
    }

    #[inline]
    fn slop_within(&self, own: &Aabb) -> f32 {
        let apart = (self.bounds.max - own.min).max(own.max - self.bounds.min).max_abs();
        slop(own.max_abs(), apart + 2.0 * own.size().max_abs())
    }

    #[inline(never)]
    pub(crate) fn sweep_by<M: Mover>(&self, mover: &M, motion: Motion) -> Option<(Face, Impact)> {
        let own = mover.aabb();
        if own.is_empty() || !motion.delta.is_finite() {
            return None;
        }
        let half = own.half_extents() + Vec3::splat(INSIDE_SLOPS * self.slop_within(&own));
        let path =
            Path::new(self, &Ray::new(own.center(), motion.delta).with_max_distance(1.0), half);
        let mut search = Search {
            level: self,
            mover,
            motion,
            seen: [u32::MAX; MEMORY],
            waiting: [0; MAX_WIDTH],
            corners: Corners::default(),
            len: 0,
            first: None,
        };
        dispatch!(self.backend, L => search.screen::<L>(&path));
        search.test_waiting();
        let (time, index, normal) = search.first?;
        Some((
            Face { index: index as usize, tag: self.tag(index as usize)? },
            Impact::new(time, normal),
        ))
    }
}

impl<M: Mover> Search<'_, M> {
    #[inline(always)]
    fn screen<L: Lanes>(&mut self, path: &Path) {
        let (level, direction) = (self.level, Wide3::<L>::splat(path.direction));
        let thickness = self.mover.thickness();
        let _ = level.groups::<L, ()>(
            path,
            #[inline(always)]
            |group| {
                // After a start inside, only deeper contacts matter, and a smaller shape meets those.
                let depth = self.first.map_or(0.0, |first| math::max(-first.0, 0.0));
                let reach = path.reach - Vec3::splat(math::min(depth, thickness));
                let (front, back) =
                    (Wide3::splat(path.origin + reach), Wide3::splat(path.origin - reach));
                let (bounds, latest) = (group.triangles.bounds(), L::splat(self.motion.latest));
                let near = through(slabs(bounds.min - front, bounds.max - back, direction), latest);
                let mut corners = Corners::default();
                group.triangles.write(
                    #[inline(always)]
                    |column, values| values.store(&mut corners[column], 0),
                );
                for lane in Bits((near.is_open() & group.live).bits().into()) {
                    if let Some(face) = level.face_in(group, lane) {
                        self.offer(face.index, &corners, lane);
                    }
                }
                ControlFlow::Continue(self.motion.latest)
            },
        );
    }

    #[inline(always)]
    fn offer(&mut self, index: usize, corners: &Corners, lane: usize) {
        for (waiting, column) in self.corners.iter_mut().zip(corners) {
            waiting[self.len % MAX_WIDTH] = column[lane % MAX_WIDTH];
        }
        let is_new =
            core::mem::replace(&mut self.seen[index % MEMORY], index as u32) != index as u32;
        self.waiting[self.len % MAX_WIDTH] = index as u32;
        self.len += usize::from(is_new);
        if self.len == MAX_WIDTH {
            self.test_waiting();
        }
    }

    #[inline(never)]
    fn test_waiting(&mut self) {
        dispatch!(self.level.backend, L => self.test_in::<L>());
    }

    #[inline(always)]
    fn test_in<L: Lanes>(&mut self) {
        let len = core::mem::take(&mut self.len);
        for first in (0..len).step_by(L::WIDTH) {
            let index = |lane: usize| self.waiting[(first + lane) % MAX_WIDTH];
            let triangles = Twin::read(
                #[inline(always)]
                |column| L::load(&self.corners[column], first),
            );
            let blocked = self.mover.sweep_lanes(&self.motion, &triangles, L::first(len - first));
            for lane in Bits(blocked.lanes.bits().into()) {
                let time = blocked.time.lane(lane);
                if self.first.is_none_or(|first| (time, index(lane)) < (first.0, first.1)) {
                    self.first = Some((time, index(lane), blocked.normal.lane(lane)));
                }
            }
        }
        self.motion.latest = self.first.map_or(1.0, |first| math::max(first.0, 0.0));
    }
}
