//! A hull against any convex shape: from the world into the frame of their pair, and back.
//!
//! Nothing here is generic over shapes, so each test is compiled once for each back end.

use super::Hull;
use super::convex::{AXES, AnyConvex, PosedCore, Scratch, ZERO, near_part};
use super::distance::{Enough, Nearest};
use super::pair::{Frames, Pair};
use super::polytope::Vector;
use super::to_world::ToWorld;
use crate::kernel::{WideManifold, WideSeparation};
use crate::lanes::{Lanes, dispatch};
use crate::math::tolerance::{FEATURE, GRAIN, HULL_CONTACT, HULL_SKIN, MARGIN_GRAINS};
use crate::math::{self, Vec3};
use crate::shape::Primitive;

impl PosedCore<'_> {
    /// Converts a `point` of this core's frame, measured in multiples of `unit`, to the world.
    #[inline(always)]
    pub(super) fn to_world(self, point: Vector, unit: f32) -> Vector {
        self.anchor + (self.offset + (point * unit).combine(&self.axes))
    }

    #[inline(always)]
    pub(super) fn to_local(self, point: Vector) -> Vector {
        (point - self.anchor - self.offset).along(&self.axes)
    }
}

impl Hull<'_> {
    /// Calls `test` with the `Pair` of this hull and `other`, and with `other` as a core; `None` if either is empty.
    /// `travel` is a sweep's motion, which decides how much of an AABB is kept.
    #[inline(always)]
    pub(super) fn paired<R>(
        &self,
        other: &AnyConvex,
        travel: Vector,
        test: impl FnOnce(&Pair, &PosedCore) -> Option<R>,
    ) -> Option<R> {
        let (mut scratch, made);
        let body = if let AnyConvex::Hull(other) = other {
            &other.body
        } else {
            scratch = Scratch::default();
            made = other.body(&self.body, travel, &mut scratch)?;
            &made
        };
        test(&Pair::new(&self.body, body)?, body)
    }

    #[inline(never)]
    pub(crate) fn touches(&self, other: &AnyConvex, margin: f32) -> bool {
        let found = self.paired(other, ZERO, |pair, _| {
            let enough = pair.touching(margin);
            dispatch!(self.backend, L => pair.nearest::<L>(pair.center, enough))
        });
        found.is_some()
    }

    /// The separation from `other`. It may be `None` if the shapes are not within `margin`.
    #[inline(never)]
    pub(crate) fn separation_within(
        &self,
        other: &AnyConvex,
        margin: f32,
    ) -> Option<WideSeparation<f32>> {
        self.paired(other, ZERO, |pair, _| {
            let cores = self.cores_within(pair, margin)?;
            Some(self.placed_separation(pair, &cores, other))
        })
    }

    #[cfg_attr(not(precompile), inline)]
    pub(crate) fn manifold_within(
        &self,
        other: &AnyConvex,
        margin: f32,
    ) -> Option<WideManifold<f32>> {
        self.paired(other, ZERO, |pair, _| {
            let cores = self.cores_within(pair, margin)?;
            Some(self.clipped(pair, &cores, self.placed_separation(pair, &cores, other), margin))
        })
    }

    /// The manifold with `other` along a given `separation`. If that has an infinite distance, only its normal is used.
    #[cfg_attr(not(precompile), inline)]
    pub(crate) fn manifold_along(
        &self,
        other: &AnyConvex,
        separation: &WideSeparation<f32>,
        margin: f32,
    ) -> Option<WideManifold<f32>> {
        self.paired(other, ZERO, |pair, _| {
            let (inverse, normal) = (pair.unit.inverse(), separation.normal.along(&self.body.axes));
            let on_a = self.body.to_local(separation.on_a) * inverse - normal * pair.radii[0];
            let distance = separation.distance * inverse + pair.radius();
            Some(self.clipped(
                pair,
                &WideSeparation { distance, normal, on_a, ..*separation },
                *separation,
                margin,
            ))
        })
    }

    #[inline(always)]
    fn cores_within(&self, pair: &Pair, margin: f32) -> Option<WideSeparation<f32>> {
        let far = pair.core_limit(margin);
        dispatch!(self.backend, L => pair.separation::<L>(pair.center, far))
    }

    #[inline(always)]
    fn placed_separation(
        &self,
        pair: &Pair,
        cores: &WideSeparation<f32>,
        other: &AnyConvex,
    ) -> WideSeparation<f32> {
        let found = ToWorld::new(|_| &self.body, |_| pair).separation(cores);
        WideSeparation { normal: self.straightened(found.normal, other, ZERO), ..found }
    }

    /// Zeroes any slight component of `normal` toward a side on which an AABB was cut. Only the near part of an AABB is
    /// tested, so rounding may lean the normal toward a cut, and over the whole box that would add up.
    #[inline(always)]
    pub(super) fn straightened(&self, normal: Vector, other: &AnyConvex, travel: Vector) -> Vector {
        let AnyConvex::Primitive(Primitive::Aabb(aabb)) = other else { return normal };
        let [part, whole] = near_part(aabb, &self.body, travel);
        let straight = |axis: usize| {
            let lean = normal.on(axis);
            let is_cut = if lean > 0.0 {
                part.min.on(axis) > whole.min.on(axis)
            } else {
                part.max.on(axis) < whole.max.on(axis)
            };
            if is_cut && lean.abs() < FEATURE { 0.0 } else { lean }
        };
        Vector::new(straight(0), straight(1), straight(2))
    }

    /// Clips the pair to a manifold. It takes the separation twice: of the `cores` in the pair's frame, and of the
    /// shapes in the world.
    #[cfg_attr(not(precompile), inline)]
    fn clipped(
        &self,
        pair: &Pair,
        cores: &WideSeparation<f32>,
        separation: WideSeparation<f32>,
        margin: f32,
    ) -> WideManifold<f32> {
        let (frames, limit) = (Frames::new(|_| pair), pair.limit(margin));
        let patch = dispatch!(self.backend, L => frames.patch::<L>(|_| pair, true, cores, limit));
        ToWorld::new(|_| &self.body, |_| pair).manifold(&patch, &separation, margin)
    }

    /// The unit direction and the distance from the core to a `point` of the hull's own frame. `enough` is
    /// `[near, far]`: both results are zero within `near`, and there are none beyond `far`.
    #[inline]
    pub(super) fn offset_to(&self, point: Vector, enough: [f32; 2]) -> Option<(Vector, f32)> {
        self.nearest_to(point, enough).map(|found| (found.normal, found.gap))
    }

    /// Like `offset_to`, but also gives the nearest point of the core.
    #[inline(never)]
    pub(super) fn nearest_to(&self, point: Vector, [near, far]: [f32; 2]) -> Option<Nearest> {
        let own = PosedCore { anchor: ZERO, offset: ZERO, axes: AXES, radius: 0.0, ..self.body };
        let mut scratch = Scratch::default();
        let point = AnyConvex::of(&Vec3::from(point)).body(&own, ZERO, &mut scratch)?;
        let pair = Pair::new(&own, &point)?;
        let enough = Enough { near: math::max(near / pair.unit, pair.grain), far: far / pair.unit };
        let found = dispatch!(self.backend, L => pair.nearest::<L>(pair.center, enough))?;
        let is_near = found.distance <= enough.near + pair.grain;
        let (normal, gap) =
            if is_near { (ZERO, 0.0) } else { (found.normal, found.gap * pair.unit) };
        let (on_a, offset) = (found.on_a * pair.unit, found.offset * pair.unit);
        Some(Nearest { on_a, offset, distance: found.distance * pair.unit, normal, gap })
    }
}

impl Pair<'_> {
    /// The distance, in the pair's unit, beyond which the shapes are surely not within `margin`.
    #[inline(always)]
    pub(super) fn limit(&self, margin: f32) -> f32 {
        margin / self.unit + 2.0 * MARGIN_GRAINS * (self.grain + self.radius() * GRAIN)
    }

    /// Like `limit`, for the distance between the cores.
    #[inline(always)]
    pub(super) fn core_limit(&self, margin: f32) -> f32 {
        self.limit(margin) + self.radius()
    }

    /// The core distances at which a search can stop, when it only asks whether the shapes are within `margin`.
    #[inline(always)]
    pub(super) fn touching(&self, margin: f32) -> Enough {
        let radius = self.radius() + margin / self.unit;
        let size = self.reaches[0] + self.reaches[1] + radius;
        // A point gets extra slack: every point that the hull was built from must count as inside, even if building
        // left it out.
        let skin = if self.b.vertex_count == 1 { self.reaches[0] * HULL_SKIN } else { 0.0 };
        let far = radius + size * HULL_CONTACT + skin;
        Enough { near: far + size * HULL_CONTACT / 4.0, far }
    }
}
