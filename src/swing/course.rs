//! A box that moves in a line, and holds a swinging one at every time. The searches of a straight sweep follow it.

use super::{Rotor, Swing};
use crate::math::tolerance::TOLERANCE;
use crate::math::{self, Vec3};
use crate::shape::{Aabb, Obb};

/// A box and a straight motion that together hold the box `start` throughout its `own` swing, as seen by a target that
/// makes the `other` swing.
///
/// The centre follows a chord of its path, from which it strays by at most an eighth of its acceleration. The corners
/// turn about it.
#[inline]
pub(crate) fn course(start: &Obb, [own, other]: [&Swing; 2]) -> (Obb, Vec3) {
    let (ours, theirs) = (Rotor::new(own.rotation), Rotor::new(other.rotation));
    let (arm, drift) = (start.center - own.pivot, own.translation - other.translation);
    let moved = drift + ours.at(1.0).shift(arm);
    let delta = moved + theirs.at(-1.0).shift(start.center + moved - other.pivot);

    let (angle, their_angle, arm) = (ours.angle as f32, theirs.angle as f32, arm.length());
    let (mut strays, mut lever) =
        (arm * math::min(angle * angle / 8.0, 2.0), arm * math::min(angle, 1.0));
    if their_angle > 0.0 {
        let speed = drift.length() + angle * arm;
        let farthest =
            (start.center - other.pivot).length() + math::min(speed, drift.length() + 2.0 * arm);
        let acceleration =
            angle * angle * arm + their_angle * (2.0 * speed + their_angle * farthest);
        strays = math::min(acceleration / 8.0, 2.0 * farthest);
        lever += farthest * math::min(their_angle, 1.0);
    }
    let radius = start.half_extents.length();
    let turned = start.half_extents + Vec3::splat(radius * math::min(angle + their_angle, 1.0));
    let slack = (start.center.max_abs() + radius + lever + strays) * TOLERANCE;
    let half_extents = turned.min(Vec3::splat(radius)) + Vec3::splat(strays + slack);
    (Obb { half_extents, ..*start }, delta)
}

/// Like `course`, for an AABB. The course of an endless AABB is everywhere.
#[inline]
pub(crate) fn course_of_bounds(start: &Aabb, swings: [&Swing; 2]) -> (Aabb, Vec3) {
    if start.is_empty() || !swings.iter().all(|swing| swing.is_finite()) {
        return (Aabb::EMPTY, Vec3::ZERO);
    }
    let (Obb { center, half_extents, .. }, delta) = course(&Obb::around(start), swings);
    if (center + half_extents + delta).is_finite() {
        (Aabb::new(center - half_extents, center + half_extents), delta)
    } else {
        (Aabb::EVERYWHERE, Vec3::ZERO)
    }
}
