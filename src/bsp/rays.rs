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
use crate::error::{Collector, Error};
use crate::fixed::sort_by_key;
use crate::kernel::{RayHit, ShearedRay};
use crate::lanes::{Lanes, Mask, Wide3, dispatch, inlined};
use crate::math::Vec3;
use crate::math::tolerance::ROUNDING;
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

    /// Writes every triangle that `ray` touches to the front of `out`, from near to far, and returns that part.
    ///
    /// Each comes once, and the first is that of [`cast`](Self::cast). A ray through an edge hits the triangles on both
    /// sides of it.
    ///
    /// ```
    /// # use widehit::{BspBuilder, Mesh, Ray, Vec3};
    /// let panes = [0.0, 1.0].map(|y| [[-9.0, y, -9.0], [0.0, y, 9.0], [9.0, y, -9.0]]).concat();
    /// let baked = BspBuilder::new(Mesh::new(&panes, &[[0, 1, 2], [3, 4, 5]])?).build()?;
    /// let mut room = [None; 8];
    /// let hits = baked.bsp().cast_all(&Ray::new([0.0, 3.0, 0.0], -Vec3::Y), &mut room)?;
    /// assert!(hits.iter().flatten().map(|(face, hit)| (face.index, hit.distance)).eq([(1, 2.0), (0, 3.0)]));
    /// # Ok::<(), widehit::Error>(())
    /// ```
    ///
    /// # Errors
    /// If they do not all fit. The error says how many there are.
    #[cfg_attr(not(precompile), inline)]
    pub fn cast_all<'o>(
        &self,
        ray: &Ray,
        out: &'o mut [Option<(Face, RayHit)>],
    ) -> Result<&'o mut [Option<(Face, RayHit)>], Error> {
        let mut found = Collector::new(out);
        self.each_hit(ray, &mut |hit| found.push(Some(hit)));
        let hits = found.finish()?;
        sort_by_key(hits, |found| found.map_or(0, |(face, hit)| hit.order(face.index as u32)));
        Ok(hits)
    }

    #[cfg_attr(not(precompile), inline)]
    pub(crate) fn each_hit(&self, ray: &Ray, visit: VisitHit) {
        with_source!(self, stored::EXACT, source => source.each_hit(self, ray, visit));
    }

    #[inline(always)]
    fn stops_every_ray(&self) -> bool {
        self.ignored == 0 && !self.ignores_backs
    }

    #[cold]
    #[inline(never)]
    fn stops_ray(&self, index: usize, ray: &Ray) -> bool {
        !(self.ignores(index)
            || self.ignores_backs && self.meets_back::<f32>(index, ray.direction.wide()))
    }

    /// The lanes whose `direction` meets the back of triangle `index`, at an angle too large to be rounding.
    #[inline(always)]
    pub(super) fn meets_back<L: Lanes>(&self, index: usize, direction: Wide3<L>) -> L::Mask {
        Wide3::splat(self.front_of(index)).dot(direction).gt(direction.max_abs().scale(ROUNDING))
    }

    #[cold]
    #[inline(never)]
    fn front_of(&self, index: usize) -> Vec3 {
        self.plane_of(Face { index, tag: 0 }).0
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

type VisitHit<'a> = &'a mut dyn FnMut((Face, RayHit));

pub(super) trait CastsRays {
    fn cast(&self, level: &Bsp, ray: &Ray) -> Option<(Face, RayHit)>;
    fn is_clear(&self, level: &Bsp, ray: &Ray) -> bool;
    /// Visits each hit once, in any order.
    fn each_hit(&self, level: &Bsp, ray: &Ray, visit: VisitHit);
}

impl<S: TriangleSource> CastsRays for S {
    #[inline(always)]
    fn cast(&self, level: &Bsp, ray: &Ray) -> Option<(Face, RayHit)> {
        self.fetch(ray.origin);
        if S::IS_SPECIALISED {
            dispatch!(level.backend, L => finish(ray, RaySearch::<L>::new(level, ray).first(self, false)))
        } else {
            finish(ray, first_or_any(self, level, ray, false))
        }
    }

    #[inline(always)]
    fn is_clear(&self, level: &Bsp, ray: &Ray) -> bool {
        self.fetch(ray.origin);
        if S::IS_SPECIALISED {
            dispatch!(level.backend, L => RaySearch::<L>::new(level, ray).is_clear(self))
        } else {
            first_or_any(self, level, ray, true).is_none()
        }
    }

    #[inline(always)]
    fn each_hit(&self, level: &Bsp, ray: &Ray, visit: VisitHit) {
        dispatch!(level.backend, L => RaySearch::<L>::new(level, ray).each_hit(self, visit));
    }
}

/// The first hit of `ray`, or any hit if `any_will_do`. Casts and lines of sight share this one copy, to spare a small
/// processor's flash.
#[inline(never)]
fn first_or_any(
    source: &impl TriangleSource,
    level: &Bsp,
    ray: &Ray,
    any_will_do: bool,
) -> Option<Found> {
    dispatch!(level.backend, L => RaySearch::<L>::new(level, ray).first(source, any_will_do))
}

/// A ray's hit: the triangle, the distance, and a normal of either sign and any length.
type Found = (Face, f32, Vec3);

#[inline(always)]
fn finish(ray: &Ray, found: Option<Found>) -> Option<(Face, RayHit)> {
    let (face, distance, normal) = found?;
    Some((face, RayHit::new(ray, distance, normal)))
}

/// One ray, and its nearest hit so far.
struct RaySearch<'a, L: Lanes> {
    level: &'a Bsp<'a>,
    ray: &'a Ray,
    path: Path,
    sheared: ShearedRay<L>,
    axes: [usize; 3],
    /// The triangle of the nearest hit so far, or [`NO_HIT`].
    index: usize,
    distance: f32,
    normal: Vec3,
}

const NO_HIT: usize = usize::MAX;

impl<'a, L: Lanes> RaySearch<'a, L> {
    #[inline(always)]
    fn new(level: &'a Bsp, ray: &'a Ray) -> Self {
        let path = Path::new(ray, Vec3::ZERO);
        let sheared = ShearedRay::until(&ray.wide(), L::splat(path.end));
        let (axes, distance) = (sheared.axes(), path.end);
        Self { level, ray, path, sheared, axes, index: NO_HIT, distance, normal: Vec3::ZERO }
    }

    /// Whether no triangle stops the ray. Any hit ends this search, so it does not pay to visit
    /// blocks from near to far.
    #[inline(always)]
    fn is_clear(&self, source: &impl TriangleSource) -> bool {
        let found = source.all_along::<L, ()>(
            self.level,
            &self.path,
            inlined!(|group: &Group<L>| {
                let hits =
                    self.sheared.cast(&group.relative_to(&self.sheared, self.axes), group.live);
                let Some((hit, _)) = hits else { return ControlFlow::Continue(None) };
                let stops = |lane| {
                    group
                        .indices
                        .get(group.first + lane)
                        .is_some_and(|index| self.is_stopped_by(index))
                };
                if Bits(hit.bits().into()).any(|lane| self.level.stops_every_ray() || stops(lane)) {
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

    #[inline(always)]
    fn each_hit(&self, source: &impl TriangleSource, visit: VisitHit) {
        let _ = source.all_along::<L, ()>(
            self.level,
            &self.path,
            inlined!(|group: &Group<L>| {
                let triangles = group.relative_to(&self.sheared, self.axes);
                let Some((hit, distances)) = self.sheared.cast(&triangles, group.live) else {
                    return ControlFlow::Continue(None);
                };
                for lane in Bits(hit.bits().into()) {
                    if let Some(face) = self.level.face_in(group, lane)
                        && self.is_stopped_by(face.index)
                        && source.counts(self.level, &self.path, group, lane)
                    {
                        visit((
                            face,
                            RayHit::new(
                                self.ray,
                                distances.lane(lane),
                                triangles.normal.lane(lane),
                            ),
                        ));
                    }
                }
                ControlFlow::Continue(None)
            }),
        );
    }

    /// Whether a triangle that the ray touches is neither ignored nor passed from behind.
    #[inline(always)]
    fn is_stopped_by(&self, index: usize) -> bool {
        self.level.stops_every_ray() || self.level.stops_ray(index, self.ray)
    }

    /// Tests a group of triangles, and keeps the nearest hit. Returns the distance beyond which nothing matters any
    /// more, or `None` if the ray clearly misses them all.
    #[inline(always)]
    fn offer(&mut self, group: &Group<L>) -> Option<f32> {
        let triangles = group.relative_to(&self.sheared, self.axes);
        let (hit, distances) = self.sheared.cast(&triangles, group.live)?;
        for lane in Bits((hit & distances.le(L::splat(self.distance))).bits().into()) {
            let (distance, index) = (distances.lane(lane), group.indices.get(group.first + lane)?);
            let wins_tie = (distance == self.distance) & (index < self.index);
            if ((distance < self.distance) | wins_tie) && self.is_stopped_by(index) {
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
