//! A ray against a hull.
//!
//! The ray is clipped by the planes of the faces, which are moved out by a slack so that it never misses. That is
//! the answer if it enters well within one face. Near a sharp corner the planes meet far from the hull, so there
//! Newton's method on the true distance takes over. It always does for a rounded hull.

use super::Hull;
use super::convex::ZERO;
use super::polytope::{Vector, splat};
use crate::kernel::{RayHit, RayTarget};
use crate::lanes::{Lanes, Wide3, dispatch, inlined};
use crate::math;
use crate::math::tolerance::{HULL_CONTACT, ROUNDING};
use crate::shape::{Layout, Ray};

/// The most steps of Newton's method. A grazing ray only halves its distance in each.
const STEPS: usize = 32;

/// Where a ray enters the hull's face planes, once those are moved out by the slack.
struct RayEntry {
    distance: f32,
    /// The normal of the plane that is entered, or zero if the ray starts inside.
    normal: Vector,
    /// Whether the point is surely on the hull.
    is_sure: bool,
}

impl RayTarget for Hull<'_> {
    #[inline(never)]
    fn hit_by(&self, ray: &Ray) -> Option<RayHit> {
        let (body, wide) = (self.body, ray.wide::<f32>());
        let (origin, direction, end) =
            (body.to_local(wide.origin), wide.direction.along(&body.axes), wide.end());
        let slack = self.reach() * HULL_CONTACT + origin.max_abs() * ROUNDING;
        if !(end >= 0.0 && (slack + origin.sum() + direction.sum()).is_finite()) {
            return None;
        }
        let skin = slack + body.radius;
        let RayEntry { mut distance, mut normal, is_sure } =
            dispatch!(self.backend, L => self.entry::<L>(origin, direction, end, skin))?;
        let is_sure = is_sure && body.radius == 0.0;
        for _ in 0..if is_sure { 0 } else { STEPS } {
            let (away, gap) =
                self.offset_to(origin + direction * distance, [1.5 * slack, f32::INFINITY])?;
            let gap = gap - body.radius;
            if gap <= 1.5 * slack {
                normal = if distance > 0.0 && body.radius > 2.0 * slack { away } else { normal };
                break;
            }
            let closing = -away.dot(direction);
            (distance, normal) = (distance + (gap - slack) / closing, away);
            if !(closing > 0.0 && distance <= end) {
                return None;
            }
        }
        Some(RayHit::new(ray, distance, normal.combine(&body.axes).into()))
    }
}

impl Hull<'_> {
    #[inline(always)]
    fn entry<L: Lanes>(
        &self,
        origin: Vector,
        direction: Vector,
        end: f32,
        slack: f32,
    ) -> Option<RayEntry> {
        let (polytope, scale) = (self.body.polytope, self.body.scale);
        let (start, along) = (splat::<L>(origin), splat::<L>(direction));
        let crossing = inlined!(|normal: Wide3<L>, offset: L| {
            let (height, descent) =
                (normal.dot(start) - offset.scale(scale) - L::splat(slack), -normal.dot(along));
            // A ray that does not descend to a plane is never behind it, if it starts in front.
            let time = L::select(descent.gt(L::zero()), height / descent, L::splat(f32::INFINITY));
            L::select(height.gt(L::zero()), time, L::splat(-1.0))
        });
        let face = polytope.best_face::<L>(crossing);
        let (normal, height) = (polytope.plane(face).0, polytope.height(face, origin, scale));
        let (descent, starts_outside) = (-normal.dot(direction), height - slack > 0.0);
        let soonest = if starts_outside { (height - slack) / descent } else { 0.0 };
        if starts_outside && !(descent > 0.0 && soonest <= end) {
            return None;
        }

        // Counts the planes that the ray's point at `distance` is near; `None` if that point is clearly in front of
        // one.
        let planes_near = inlined!(|distance: f32| {
            let point = origin + direction * distance;
            let (wide, mut count) = (splat::<L>(point), 0);
            for first in polytope.words() {
                let is_near = inlined!(|normal: Wide3<L>, offset: L| (normal.dot(wide)
                    - offset.scale(scale))
                .gt(L::splat(-slack)));
                count += polytope.faces_where::<L>(first, is_near).0.count_ones();
            }
            (polytope.nearest_plane::<L>(point, scale).1 <= 1.5 * slack).then_some(count)
        });
        let is_sure = planes_near(soonest)? <= 1 && polytope.face_count() > 0;
        if !starts_outside {
            return Some(RayEntry { distance: 0.0, normal: ZERO, is_sure });
        }
        // The plane without slack gives a better distance, unless the ray runs past the face on the way there.
        let exact = math::min(height / descent, end);
        let is_plain = (exact - soonest) * direction.max_abs() <= 4.0 * slack
            || planes_near(exact).is_some_and(|count| count <= 1);
        Some(RayEntry {
            distance: if is_sure && is_plain && self.body.radius == 0.0 { exact } else { soonest },
            normal,
            is_sure,
        })
    }
}
