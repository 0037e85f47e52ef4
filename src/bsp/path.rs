//! What a search follows through a level: a box that moves along a line.
//!
//! A ray is a box of no size, and a volume at rest a box that does not move. The slack for rounding has
//! two parts. A path holds the one that grows with its own coordinates. The other grows with a
//! triangle's, and each tree adds it where it applies, so that a far triangle does not blur the near ones.

use super::Bsp;
use super::format::MAX_COORDINATE;
use crate::lanes::{Lanes, Wide3};
use crate::math::tolerance::{PLANE_SLACK, TOLERANCE, TRIANGLE_SLACK};
use crate::math::{self, Vec3};
use crate::shape::{Aabb, Layout, Plane, Ray, WideAabb};
use crate::tree::AxisMotion;

#[derive(Clone, Copy)]
pub(super) struct Path {
    pub origin: Vec3,
    pub direction: Vec3,
    /// The half extents of the box, with the slack.
    pub reach: Vec3,
    pub axes: [AxisMotion; 3],
    /// The time at which the path ends; negative if the path is empty.
    pub end: f32,
}

impl Path {
    #[inline(always)]
    pub(super) fn new(ray: &Ray, half: Vec3) -> Self {
        let (origin, direction) = (ray.origin, ray.direction);
        let reach = half + Vec3::splat((origin.max_abs() + half.max_abs()) * PLANE_SLACK);
        let axes = [
            AxisMotion::new(origin.x, reach.x, direction.x),
            AxisMotion::new(origin.y, reach.y, direction.y),
            AxisMotion::new(origin.z, reach.z, direction.z),
        ];
        let is_valid = (origin + direction + reach).is_finite() && ray.max_distance >= 0.0;
        let end = if is_valid { math::min(ray.max_distance, f32::MAX) } else { -1.0 };
        Self { origin, direction, reach, axes, end }
    }

    /// A path that encloses many rays, known only by its `axes`. Its direction is NaN, so that both sides of a slanted
    /// plane are searched.
    #[inline(always)]
    pub(super) fn of_many(axes: [AxisMotion; 3], end: f32) -> Self {
        Self { origin: Vec3::ZERO, direction: Vec3::splat(f32::NAN), reach: Vec3::ZERO, axes, end }
    }

    /// The path of a volume that stays within `aabb`, which may be empty or infinite.
    ///
    /// It takes in the volume's tolerance, so that false hits too are the same through every tree.
    pub(super) fn at_rest(level: &Bsp, aabb: &Aabb) -> Self {
        // Only an AABB is valid beyond `MAX_COORDINATE`, and its tolerance depends on the triangle alone.
        let own = if aabb.max_abs() <= MAX_COORDINATE { aabb.max_abs() } else { 0.0 };
        let (margin, all) = (Vec3::splat(own * TOLERANCE), level.padded_bounds());
        let part = Aabb::new(all.min.max(aabb.min - margin), all.max.min(aabb.max + margin));
        let end = if part.is_empty() { -1.0 } else { 1.0 };
        Self::new(&Ray::new(part.center(), Vec3::ZERO).with_max_distance(end), part.half_extents())
    }

    /// The same path, with its box grown by `margin` on every side.
    #[inline(always)]
    pub(super) fn grown(&self, margin: f32) -> Self {
        let mut axes = self.axes;
        for motion in &mut axes {
            let margin = margin * 1_f32.copysign(motion.front_pace);
            (motion.front, motion.back) = (motion.front + margin, motion.back - margin);
        }
        Self { reach: self.reach + Vec3::splat(margin), axes, ..*self }
    }

    /// The path's box at time zero.
    #[inline(always)]
    pub(super) fn aabb(&self) -> Aabb {
        Aabb::new(self.origin - self.reach, self.origin + self.reach)
    }

    /// The path's motion projected on the normal of `plane`.
    #[inline(always)]
    pub(super) fn motion_on(&self, plane: &Plane) -> AxisMotion {
        let reach = Wide3::<f32>::splat(plane.normal).abs().dot(Wide3::splat(self.reach));
        AxisMotion::new(plane.normal.dot(self.origin), reach, plane.normal.dot(self.direction))
    }
}

/// Grows the bounds of triangles by their part of the slack.
#[inline(always)]
pub(super) fn padded<L: Lanes>(WideAabb { min, max }: WideAabb<L>) -> WideAabb<L> {
    let slack = Wide3::all((-min).max(max).max_element().scale(TRIANGLE_SLACK));
    WideAabb { min: min - slack, max: max + slack }
}

/// The part of the tolerance that comes from the coordinates of a query's bounds, `own`. Infinite ones are left out.
#[inline(always)]
pub(crate) fn slack_of(own: &Aabb) -> f32 {
    let largest = own.fields().iter().fold(0.0, |largest, &value| {
        if value.is_finite() { math::max(value.abs(), largest) } else { largest }
    });
    largest * TOLERANCE
}
