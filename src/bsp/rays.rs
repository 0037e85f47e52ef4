//! Single rays through a level.
//!
//! A ray walks either tree from near to far, and tests a group of triangles at a time by the watertight test of
//! `kernel/ray_triangle.rs`. Each hit shortens it, so that farther branches are left out. A line of sight ends at any
//! hit, so in an unpacked level it does not put the blocks in order.

use core::ops::ControlFlow;

use super::leaves::Group;
use super::path::Path;
use super::traverse::Exact;
use super::{Bsp, Face};
use crate::batch::Bits;
use crate::kernel::{RayHit, ShearedRay};
use crate::lanes::{Lanes, Mask, dispatch};
use crate::math::Vec3;
use crate::shape::{Layout, Ray};

impl Bsp<'_> {
    /// The first triangle that `ray` touches, and where. Ties go to the lowest index.
    ///
    /// No ray slips between triangles that share an edge or a vertex.
    ///
    /// ```
    /// # use widehit::*;
    /// # let floor = [[-9.0, 0.0, -9.0], [0.0, 0.0, 9.0], [9.0, 0.0, -9.0]];
    /// # let baked = BspBuilder::new(Mesh::new(&floor, &[[0, 1, 2]])?).build()?;
    /// # let level = baked.bsp();
    /// let (face, hit) = level.cast(&Ray::new([0.0, 2.0, 0.0], -Vec3::Y)).unwrap();
    /// assert_eq!((face.index, hit.distance, hit.normal), (0, 2.0, Vec3::Y));
    /// # Ok::<(), widehit::Error>(())
    /// ```
    pub fn cast(&self, ray: &Ray) -> Option<(Face, RayHit)> {
        if self.unpacked.is_used() {
            dispatch!(self.backend, L => finish(ray, RaySearch::<L>::new(self, ray).nearest_unpacked()))
        } else {
            finish(ray, self.cast_in_place(ray, false))
        }
    }

    /// Whether no triangle touches the segment between two points, its ends included.
    ///
    /// A segment with a NaN is empty, and nothing touches it.
    pub fn line_of_sight(&self, from: impl Into<Vec3>, to: impl Into<Vec3>) -> bool {
        self.is_clear(&Ray::between(from, to))
    }

    #[inline(never)]
    pub(super) fn is_clear(&self, ray: &Ray) -> bool {
        if self.unpacked.is_used() {
            dispatch!(self.backend, L => RaySearch::<L>::new(self, ray).is_clear_unpacked())
        } else {
            self.cast_in_place(ray, true).is_none()
        }
    }

    /// One search serves both kinds of ray, to spare a small processor's flash.
    #[inline(never)]
    fn cast_in_place(&self, ray: &Ray, any_will_do: bool) -> Option<Found> {
        dispatch!(self.backend, L => RaySearch::<L>::new(self, ray).in_place(any_will_do))
    }
}

/// A triangle, its distance, and a normal of either sign and any length.
type Found = (Face, f32, Vec3);

#[inline(always)]
fn finish(ray: &Ray, found: Option<Found>) -> Option<(Face, RayHit)> {
    let (face, distance, normal) = found?;
    Some((face, RayHit::new(ray, distance, normal)))
}

/// One ray, and its nearest hit so far.
struct RaySearch<'a, L: Lanes> {
    level: &'a Bsp<'a>,
    path: Path,
    sheared: ShearedRay<L>,
    axes: [usize; 3],
    /// [`NO_HIT`] at first.
    index: usize,
    distance: f32,
    normal: Vec3,
}

const NO_HIT: usize = usize::MAX;

impl<'a, L: Lanes> RaySearch<'a, L> {
    #[inline(always)]
    fn new(level: &'a Bsp, ray: &Ray) -> Self {
        let path = Path::new(ray, Vec3::ZERO);
        let sheared = ShearedRay::until(&ray.wide(), L::splat(path.end));
        let (axes, distance) = (sheared.axes(), path.end);
        Self { level, path, sheared, axes, index: NO_HIT, distance, normal: Vec3::ZERO }
    }

    #[inline(always)]
    fn nearest_unpacked(mut self) -> Option<Found> {
        let Self { level, path, .. } = self;
        let _ = level.unpacked.along::<L, ()>(
            &path,
            #[inline(always)]
            |group| ControlFlow::Continue(self.offer(group)),
        );
        self.found()
    }

    /// Any hit ends this search, so it does not pay to put the blocks in order.
    #[inline(always)]
    fn is_clear_unpacked(&self) -> bool {
        let found = self.level.unpacked.all_along::<L, ()>(
            &self.path,
            #[inline(always)]
            |group| {
                let hits =
                    self.sheared.cast(&group.relative_to(&self.sheared, self.axes), group.live);
                let Some((hit, _)) = hits else { return ControlFlow::Continue(None) };
                let mut lanes = Bits(hit.bits().into());
                if lanes.any(|lane| {
                    self.level.ignored == 0 || self.level.face_in(group, lane).is_some()
                }) {
                    return ControlFlow::Break(());
                }
                ControlFlow::Continue(None)
            },
        );
        found.is_continue()
    }

    #[inline(always)]
    fn in_place(mut self, any_will_do: bool) -> Option<Found> {
        let Self { level, path, .. } = self;
        let _ = level.groups_in_order::<L, Exact, ()>(
            &path,
            1.0,
            #[inline(always)]
            |group| match self.offer(group) {
                _ if any_will_do && self.index != NO_HIT => ControlFlow::Break(()),
                latest => ControlFlow::Continue(latest),
            },
        );
        self.found()
    }

    /// Returns the distance beyond which nothing matters any more, unless all are clear misses.
    #[inline(always)]
    fn offer(&mut self, group: &Group<L>) -> Option<f32> {
        let triangles = group.relative_to(&self.sheared, self.axes);
        let (hit, distances) = self.sheared.cast(&triangles, group.live)?;
        for lane in Bits((hit & distances.le(L::splat(self.distance))).bits().into()) {
            let (distance, index) = (distances.lane(lane), group.indices.get(group.first + lane)?);
            let wins_tie = (distance == self.distance) & (index < self.index);
            if ((distance < self.distance) | wins_tie) && !self.level.ignores(index) {
                (self.index, self.distance) = (index, distance);
                self.normal = triangles.normal.lane(lane);
            }
        }
        Some(self.distance)
    }

    #[inline(always)]
    fn found(&self) -> Option<Found> {
        Some((self.level.face_of(self.index)?, self.distance, self.normal))
    }
}
