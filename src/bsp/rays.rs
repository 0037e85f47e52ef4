//! Single rays through a level.
//!
//! A ray walks a source from near to far, and tests a group of triangles at a time by the watertight test of
//! `kernel/ray_triangle.rs`. Each hit shortens it, so that farther branches are left out. A line of sight ends at any
//! hit, so it need not put the blocks in order.

use core::ops::ControlFlow;

use super::path::Path;
use super::source::{Group, TriangleSource, with_source};
use super::{Bsp, Face, stored};
use crate::batch::Bits;
use crate::kernel::{RayHit, ShearedRay};
use crate::lanes::{Lanes, Mask, dispatch, inlined};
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
        with_source!(self, stored::EXACT, source => source.cast(self, ray))
    }

    /// Whether no triangle touches the segment between two points, its ends included.
    ///
    /// A segment with a NaN is empty, and nothing touches it.
    pub fn line_of_sight(&self, from: impl Into<Vec3>, to: impl Into<Vec3>) -> bool {
        self.is_clear(&Ray::between(from, to))
    }

    #[inline(never)]
    pub(super) fn is_clear(&self, ray: &Ray) -> bool {
        with_source!(self, stored::EXACT, source => source.is_clear(self, ray))
    }
}

pub(super) trait CastsRays {
    fn cast(&self, level: &Bsp, ray: &Ray) -> Option<(Face, RayHit)>;
    fn is_clear(&self, level: &Bsp, ray: &Ray) -> bool;
}

impl<S: TriangleSource> CastsRays for S {
    #[inline(always)]
    fn cast(&self, level: &Bsp, ray: &Ray) -> Option<(Face, RayHit)> {
        if S::IS_SPECIALISED {
            dispatch!(level.backend, L => finish(ray, RaySearch::<L>::new(level, ray).first(self, false)))
        } else {
            finish(ray, first_or_any(self, level, ray, false))
        }
    }

    #[inline(always)]
    fn is_clear(&self, level: &Bsp, ray: &Ray) -> bool {
        if S::IS_SPECIALISED {
            dispatch!(level.backend, L => RaySearch::<L>::new(level, ray).is_clear(self))
        } else {
            first_or_any(self, level, ray, true).is_none()
        }
    }
}

/// One search serves both kinds of ray, to spare a small processor's flash.
#[inline(never)]
fn first_or_any(
    source: &impl TriangleSource,
    level: &Bsp,
    ray: &Ray,
    any_will_do: bool,
) -> Option<Found> {
    dispatch!(level.backend, L => RaySearch::<L>::new(level, ray).first(source, any_will_do))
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

    /// Any hit ends this search, so it does not pay to put the blocks in order.
    #[inline(always)]
    fn is_clear(&self, source: &impl TriangleSource) -> bool {
        let found = source.all_along::<L, ()>(
            self.level,
            &self.path,
            inlined!(|group: &Group<L>| {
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
            }),
        );
        found.is_continue()
    }

    #[inline(always)]
    fn first(mut self, source: &impl TriangleSource, any_will_do: bool) -> Option<Found> {
        let Self { level, path, .. } = self;
        let _ = source.along::<L, ()>(
            level,
            &path,
            inlined!(|group: &Group<L>| match self.offer(group) {
                _ if any_will_do && self.index != NO_HIT => ControlFlow::Break(()),
                latest => ControlFlow::Continue(latest),
            }),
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
