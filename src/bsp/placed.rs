//! A level that is moved, turned and scaled. Each query goes into the level's frame, and its result comes back.

use super::cells::{Cell, Cells};
use super::options::Options;
use super::survey::Survey;
use super::{Bsp, Face};
use crate::error::{Error, prefix};
use crate::kernel::RayHit;
use crate::lanes::Backend;
use crate::math::tolerance::{ROUNDING, TOLERANCE};
use crate::math::{self, Affine, Placement, Vec3};
use crate::narrow::{Convex, Piece};
use crate::seamless::WayUp;
use crate::shape::{Aabb, Ray, Triangle};

/// The rays that are brought into the level's frame at a time: one packet.
const RAYS: usize = 64;

/// A level in some place: a door, a lift, or one of many props. It borrows the level, and copies nothing.
///
/// It has the calls of a [`Bsp`], with every argument and result in the world's frame. To [unpack](Bsp::unpack) a
/// level, do so before you place it.
///
/// ```
/// use widehit::{BspBuilder, Mesh, Ray, Vec3};
///
/// let plate = [[-1.0, 0.0, -1.0], [0.0, 0.0, 1.0], [1.0, 0.0, -1.0]];
/// let baked = BspBuilder::new(Mesh::new(&plate, &[[0, 1, 2]])?).build()?;
/// let level = baked.bsp();
///
/// let lift = level.placed([10.0, 3.0, 0.0], [0.0, 0.0, 0.0, 1.0], 2.0);
/// let (_, hit) = lift.cast(&Ray::new([11.0, 9.0, -1.0], -Vec3::Y)).unwrap();
/// assert_eq!(hit.point, Vec3::new(11.0, 3.0, -1.0));
/// # Ok::<(), widehit::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct PlacedBsp<'a> {
    pub(super) level: &'a Bsp<'a>,
    pub(super) placement: Placement,
    pub(super) options: Options,
}

impl Bsp<'_> {
    /// This level scaled, turned by the quaternion `[x, y, z, w]` of any length, and moved to `position`.
    ///
    /// A negative scale mirrors it through its origin. If the scale or the quaternion is zero, or anything is not
    /// finite, the result is empty.
    ///
    /// ```
    /// # use widehit::{BspBuilder, Mesh, Ray, Vec3};
    /// # let floor = [[-9.0, 0.0, -9.0], [0.0, 0.0, 9.0], [9.0, 0.0, -9.0]];
    /// # let baked = BspBuilder::new(Mesh::new(&floor, &[[0, 1, 2]])?).build()?;
    /// # let level = baked.bsp();
    /// // The level is one triangle: a floor at y = 0.
    /// let lift = level.placed([0.0, 3.0, 0.0], [0.0, 0.0, 0.0, 1.0], 1.0);
    /// let (_, hit) = lift.cast(&Ray::new([0.0, 5.0, 0.0], -Vec3::Y)).unwrap();
    /// assert_eq!(hit.distance, 2.0);
    /// # Ok::<(), widehit::Error>(())
    /// ```
    #[must_use]
    pub fn placed(
        &self,
        position: impl Into<Vec3>,
        rotation: impl Into<[f32; 4]>,
        scale: f32,
    ) -> PlacedBsp<'_> {
        PlacedBsp::from(self).placed(position, rotation, scale)
    }

    /// Like [`placed`](Self::placed), with the `axes` that x, y and z turn into. They are made orthonormal as by
    /// [`Obb::from_axes`](crate::Obb::from_axes), and may mirror the level.
    #[must_use]
    pub fn placed_along(
        &self,
        position: impl Into<Vec3>,
        axes: [impl Into<Vec3>; 3],
        scale: f32,
    ) -> PlacedBsp<'_> {
        PlacedBsp::from(self).placed_along(position, axes, scale)
    }
}

impl<'a> From<&'a Bsp<'a>> for PlacedBsp<'a> {
    /// The level where it was baked. Its answers are the level's own.
    fn from(level: &'a Bsp<'a>) -> Self {
        Self { level, placement: Placement::IDENTITY, options: Options::of(level) }
    }
}

impl From<&Self> for PlacedBsp<'_> {
    #[inline]
    fn from(level: &Self) -> Self {
        *level
    }
}

impl<'a> PlacedBsp<'a> {
    /// As for [`Bsp::placed`]. It replaces the placing that this has.
    #[must_use]
    pub fn placed(
        &self,
        position: impl Into<Vec3>,
        rotation: impl Into<[f32; 4]>,
        scale: f32,
    ) -> Self {
        self.at(Placement::turned(position.into(), rotation.into(), scale))
    }

    /// As for [`Bsp::placed_along`]. It replaces the placing that this has.
    #[must_use]
    pub fn placed_along(
        &self,
        position: impl Into<Vec3>,
        axes: [impl Into<Vec3>; 3],
        scale: f32,
    ) -> Self {
        self.at(Placement::along(position.into(), axes.map(Into::into), scale))
    }

    /// This level with another `placement`. One whose scale is not positive makes it empty, since no query can be
    /// brought into such a frame.
    pub(crate) fn at(&self, placement: Placement) -> Self {
        Self {
            placement: if placement.scale > 0.0 { placement } else { Placement::NOWHERE },
            ..*self
        }
    }

    /// As for [`Bsp::with_backend`].
    #[must_use]
    pub fn with_backend(&self, backend: Backend) -> Self {
        Self { options: Options { backend, ..self.options }, ..*self }
    }

    /// As for [`Bsp::ignoring`].
    #[must_use]
    pub fn ignoring(&self, mask: u32) -> Self {
        Self { options: Options { ignored: self.options.ignored | mask, ..self.options }, ..*self }
    }

    /// As for [`Bsp::ignoring_backs`]. A mirror leaves the outside of a solid its front.
    #[must_use]
    pub fn ignoring_backs(&self) -> Self {
        Self { options: Options { ignores_backs: true, ..self.options }, ..*self }
    }

    #[inline]
    pub(crate) fn two_sided(&self) -> Self {
        Self { options: Options { ignores_backs: false, ..self.options }, ..*self }
    }

    /// Whether the two borrow the same `Bsp`, and have the same placement and options.
    pub(crate) fn is_same(&self, other: &Self) -> bool {
        core::ptr::eq(self.level, other.level)
            && math::is_same(&self.placement, &other.placement)
            && self.options == other.options
    }

    /// Gives `work` the level, with the options of this copy.
    #[inline(always)]
    fn ask<R>(&self, work: impl FnOnce(&Bsp) -> R) -> R {
        self.options.apply(self.level, work)
    }

    /// The level that was placed, in its own frame.
    pub fn level(&self) -> &'a Bsp<'a> {
        self.level
    }

    /// The map from the level's frame to the world's.
    pub fn pose(&self) -> Affine {
        self.placement.affine()
    }

    /// Whether it has no valid place, and so meets nothing.
    pub fn is_empty(&self) -> bool {
        self.placement.scale.is_nan()
    }

    /// An AABB around every triangle.
    pub fn aabb(&self) -> Aabb {
        self.placement.world_bounds(&self.level.aabb())
    }

    /// An AABB around a `region` of the level's own frame, with room for the tolerance of the tests there.
    pub(crate) fn world_region(&self, region: &Aabb) -> Aabb {
        let Aabb { min, max } = self.level.aabb();
        // A shape that touches the level may have larger coordinates than the level, and so a larger tolerance.
        let slack = Vec3::splat(
            8.0 * TOLERANCE
                * (self.aabb().max_abs() / self.placement.scale + (max - min).max_abs()),
        );
        let is_finite = region.max_abs().is_finite();
        let grown = Aabb::new(region.min - slack, region.max + slack);
        if is_finite { self.placement.world_bounds(&grown) } else { *region }
    }

    /// As for [`Bsp::triangle_count`].
    pub fn triangle_count(&self) -> usize {
        self.level.triangle_count()
    }

    /// As for [`Bsp::node_count`].
    pub fn node_count(&self) -> usize {
        self.level.node_count()
    }

    /// As for [`Bsp::depth`].
    pub fn depth(&self) -> usize {
        self.level.depth()
    }

    /// As for [`Bsp::is_solid_outside`].
    pub fn is_solid_outside(&self) -> bool {
        self.level.is_solid_outside()
    }

    /// As for [`Bsp::tag`].
    pub fn tag(&self, index: usize) -> Option<u32> {
        self.level.tag(index)
    }

    /// As for [`Bsp::triangles`], each as [`triangle`](Self::triangle) gives it.
    pub fn triangles(&self) -> impl Iterator<Item = (Face, Triangle)> + Clone + use<'a> {
        let this = *self;
        let kept = self
            .level
            .triangles()
            .filter(move |(face, _)| face.tag & this.options.ignored == 0 && !this.is_empty());
        kept.map(move |(face, triangle)| (face, this.world_triangle(triangle)))
    }

    /// The triangle with this index, where it is placed, rounded to nearest.
    ///
    /// Its corners keep their order, so in a mirrored level they run clockwise as seen from its front.
    pub fn triangle(&self, index: usize) -> Option<Triangle> {
        Some(self.world_triangle(self.level.triangle(index)?))
    }

    /// The triangle with this index in the world, and its largest coordinate after scaling and before translation,
    /// which sets the size of its rounding errors.
    pub(crate) fn rounded_triangle(&self, index: usize) -> Option<(Triangle, f32)> {
        let own = self.level.triangle(index)?;
        Some((self.world_triangle(own), own.aabb().max_abs() * self.placement.scale))
    }

    fn world_triangle(&self, Triangle { a, b, c }: Triangle) -> Triangle {
        let at = &self.placement;
        Triangle::new(at.world_point(a), at.world_point(b), at.world_point(c))
    }

    /// `ray` in the level's frame. Its direction is scaled too, so a distance means the same point on both rays.
    fn local_ray(&self, ray: &Ray) -> Ray {
        let at = &self.placement;
        Ray {
            origin: at.local_point(ray.origin),
            direction: at.local_vector(ray.direction),
            ..*ray
        }
    }

    fn world_hit(&self, ray: &Ray, (face, hit): (Face, RayHit)) -> (Face, RayHit) {
        (
            face,
            RayHit { point: ray.at(hit.distance), normal: self.placement.turn(hit.normal), ..hit },
        )
    }

    /// As for [`Bsp::cast`].
    pub fn cast(&self, ray: &Ray) -> Option<(Face, RayHit)> {
        Some(self.world_hit(ray, self.ask(|level| level.cast(&self.local_ray(ray)))?))
    }

    /// As for [`Bsp::cast_all`].
    ///
    /// # Errors
    /// If they do not all fit. The error says how many there are.
    #[cfg_attr(not(precompile), inline)]
    pub fn cast_all<'o>(
        &self,
        ray: &Ray,
        out: &'o mut [Option<(Face, RayHit)>],
    ) -> Result<&'o mut [Option<(Face, RayHit)>], Error> {
        let hits = self.ask(|level| level.cast_all(&self.local_ray(ray), out))?;
        hits.iter_mut().flatten().for_each(|found| *found = self.world_hit(ray, *found));
        Ok(hits)
    }

    /// Visits each hit, in any order.
    #[cfg_attr(not(precompile), inline)]
    pub(crate) fn each_hit(&self, ray: &Ray, mut visit: impl FnMut((Face, RayHit))) {
        self.ask(|level| {
            level.each_hit(&self.local_ray(ray), &mut |found| visit(self.world_hit(ray, found)))
        });
    }

    /// As for [`Bsp::line_of_sight`].
    pub fn line_of_sight(&self, from: impl Into<Vec3>, to: impl Into<Vec3>) -> bool {
        self.is_clear(&Ray::between(from, to))
    }

    pub(crate) fn is_clear(&self, ray: &Ray) -> bool {
        self.ask(|level| level.is_clear(&self.local_ray(ray)))
    }

    /// As for [`Bsp::cast_many`].
    ///
    /// # Errors
    /// If `out` is shorter than `rays`.
    #[cfg_attr(not(precompile), inline)]
    pub fn cast_many<'o>(
        &self,
        rays: &[Ray],
        out: &'o mut [Option<(Face, RayHit)>],
    ) -> Result<&'o mut [Option<(Face, RayHit)>], Error> {
        let out =
            self.in_packets(rays, out, |level, rays, out| level.cast_many(rays, out).map(drop))?;
        for (found, ray) in out.iter_mut().zip(rays) {
            *found = found.map(|found| self.world_hit(ray, found));
        }
        Ok(out)
    }

    /// As for [`Bsp::lines_of_sight`].
    ///
    /// # Errors
    /// If `clear` is shorter than `rays`.
    #[cfg_attr(not(precompile), inline)]
    pub fn lines_of_sight<'o>(
        &self,
        rays: &[Ray],
        clear: &'o mut [bool],
    ) -> Result<&'o mut [bool], Error> {
        self.in_packets(rays, clear, |level, rays, clear| {
            level.lines_of_sight(rays, clear).map(drop)
        })
    }

    fn in_packets<'o, T>(
        &self,
        rays: &[Ray],
        out: &'o mut [T],
        answer: impl Fn(&Bsp, &[Ray], &mut [T]) -> Result<(), Error>,
    ) -> Result<&'o mut [T], Error> {
        let (out, mut local) = (prefix(out, rays.len())?, [bytemuck::zeroed::<Ray>(); RAYS]);
        for (rays, out) in rays.chunks(RAYS).zip(out.chunks_mut(RAYS)) {
            local.iter_mut().zip(rays).for_each(|(local, ray)| *local = self.local_ray(ray));
            self.ask(|level| answer(level, prefix(&mut local, rays.len())?, out))?;
        }
        Ok(out)
    }

    /// The largest slop of a [`sweep`](Self::sweep) that starts from `mover`.
    pub fn slop(&self, mover: &impl Convex) -> f32 {
        let (own, at) = (mover.own_shape().own_bounds(), &self.placement);
        let slop = self.level.slop(&at.local_bounds(&own)) * at.scale + at.extra_slop(&own);
        if own.is_empty() || self.is_empty() { 0.0 } else { slop }
    }

    /// As for [`Bsp::closest_point`].
    pub fn closest_point(&self, point: impl Into<Vec3>, max_distance: f32) -> Option<(Face, Vec3)> {
        let at = &self.placement;
        let limit = max_distance / at.scale * if at.scale == 1.0 { 1.0 } else { 1.0 + ROUNDING };
        let (face, nearest) =
            self.ask(|level| level.closest_point(at.local_point(point.into()), limit))?;
        Some((face, at.world_point(nearest)))
    }

    /// As for [`Bsp::is_solid`].
    pub fn is_solid(&self, point: impl Into<Vec3>) -> bool {
        self.ask(|level| level.is_solid(self.placement.local_point(point.into())))
    }

    /// As for [`Bsp::way_up`].
    #[inline]
    pub(crate) fn way_up(&self, point: Vec3, size: f32) -> Option<WayUp> {
        let at = &self.placement;
        let mut way = self.ask(|level| level.way_up(at.local_point(point), size / at.scale))?;
        (way.offset, way.up) = (at.turn(way.offset * at.scale), at.turn(way.up));
        Some(way)
    }

    /// Whether it is a height field whose solid is this `distance` below `point`.
    #[inline]
    pub(crate) fn has_ground_below(&self, point: Vec3, distance: f32) -> bool {
        let below = self.placement.local_point(point) - Vec3::Y * (distance / self.placement.scale);
        self.ask(|level| level.surface().is_some_and(|surface| surface.covers(level, below)))
    }

    #[inline]
    pub(crate) fn is_height_field(&self) -> bool {
        self.level.is_height_field()
    }

    /// As for [`Bsp::cell_at`].
    pub fn cell_at(&self, point: impl Into<Vec3>) -> Cell<'a> {
        self.level
            .cell_at(self.placement.local_point(point.into()))
            .placed(&self.placement, self.options.ignored)
    }

    /// As for [`Bsp::cells_near_to_far`].
    pub fn cells_near_to_far(&self, viewpoint: impl Into<Vec3>) -> Cells<'a> {
        let viewpoint = self.placement.local_point(viewpoint.into());
        self.level.cells_near_to_far(viewpoint).placed(self.placement, self.options.ignored)
    }

    /// As for [`Bsp::cells_far_to_near`].
    pub fn cells_far_to_near(&self, viewpoint: impl Into<Vec3>) -> Cells<'a> {
        let viewpoint = self.placement.local_point(viewpoint.into());
        self.level.cells_far_to_near(viewpoint).placed(self.placement, self.options.ignored)
    }

    /// As for [`Bsp::plane_of`]. The normal is found before the triangle is placed, since that rounds it.
    pub(crate) fn plane_of(&self, face: Face) -> (Vec3, Vec3) {
        let (normal, corner) = self.level.plane_of(face);
        (self.placement.turn(normal), self.placement.world_point(corner))
    }

    /// As for [`Bsp::survey`].
    pub(crate) fn survey(&self, own: &Aabb, region: &Aabb, up: Vec3) -> Survey {
        let at = &self.placement;
        if self.is_empty() {
            return Survey::of_nothing(own);
        }
        let found = self.ask(|level| {
            level.survey(&at.local_bounds(own), &at.local_bounds(region), at.turn_back(up))
        });
        // Bringing the summit back from another frame would round it by more than the walker's skin allows. So it
        // counts as unknown, unless the region has no triangle.
        let is_known = at.is_identity() || found.summit < f32::MIN / 2.0;
        Survey {
            slop: found.slop * at.scale + at.extra_slop(own),
            summit: if is_known { found.summit } else { f32::MAX },
        }
    }
}

debug_summary!(PlacedBsp<'_>, |it| level: it.level, pose: it.pose());
