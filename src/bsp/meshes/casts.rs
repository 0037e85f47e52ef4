//! One level that is swept or swung at another.
//!
//! Each triangle of the mover that comes near the target's bounds is cast at the target, as a convex shape.

use crate::bsp::{Face, PlacedBsp, slop_at};
use crate::contact::ShapeHit;
use crate::kernel::{Motion, slop};
use crate::math::tolerance::INSIDE_SLOPS;
use crate::math::{self, Vec3};
use crate::narrow::{FindSwing, Named};
use crate::shape::Triangle;
use crate::swing::{SwingHit, course_of_bounds};

/// A triangle may rest on a floor and on two walls.
const MAX_LIFTS: usize = 3;

/// The first hit of any two triangles. For a start inside, the depth is that of one triangle of the mover.
#[cfg_attr(not(precompile), inline)]
pub(crate) fn hit([mover, target]: [&PlacedBsp; 2], motion: &Motion) -> Named<ShapeHit> {
    let test = |index: usize, latest: f32| {
        let cast = |triangle: &Triangle| target.stops(triangle, &Motion { latest, ..*motion });
        cast_triangle([mover, target], index, &cast)
    };
    let course = Some((target.aabb(), -motion.delta)).filter(|_| motion.delta.is_finite())?;
    let (own, (met, hit)) =
        mover.first_on_course(course, motion.latest, |(_, it)| it.time - it.depth, &test)?;
    let visitor = target.triangle(met.index)?;
    let hit = hit.landed_on(&visitor, motion.delta, &|it| mover.surround_on(own, it));
    Some(([own.index, met.index], hit))
}

/// Like [`hit`], where each level makes one of the swings of `question`.
#[cfg_attr(not(precompile), inline)]
pub(crate) fn swing([mover, target]: [&PlacedBsp; 2], question: FindSwing) -> Named<SwingHit> {
    let test = |index: usize, latest: f32| {
        let question = FindSwing { latest, ..question };
        let cast = |triangle: &Triangle| target.first_swung(triangle, question, false);
        cast_triangle([mover, target], index, &cast)
    };
    let [own_swing, its_swing] = question.swings;
    let course = course_of_bounds(&target.aabb(), [its_swing, own_swing]);
    let (own, (met, hit)) =
        mover.first_on_course(course, question.latest, |(_, it)| it.order(), &test)?;
    let (visitor, sides) = (target.triangle(met.index)?, (question.swings, true));
    let hit = hit.landed(&visitor, sides, &|it| mover.surround_on(own, it));
    Some(([own.index, met.index], hit))
}

/// What `cast` finds for the triangle of the `mover` with this `index`.
///
/// A cast takes a flat shape to be a few slops thick. So a triangle that rests on the `target` seems to start inside
/// it, or to be caught by its seams. Such a triangle is lifted by that thickness and cast again, so that the mesh can
/// slide and leave.
#[inline]
fn cast_triangle<R>(
    [mover, target]: [&PlacedBsp; 2],
    index: usize,
    cast: &dyn Fn(&Triangle) -> Option<(Face, R)>,
) -> Option<(Face, R)> {
    let mut triangle = mover.triangle(index)?;
    let mut found = cast(&triangle)?;
    for _ in 0..MAX_LIFTS {
        let Some(lift) = lift_off([mover, target], &triangle, found.0) else { break };
        triangle = triangle.corners().map(|corner| corner + lift).into();
        found = cast(&triangle)?;
    }
    Some(found)
}

/// The move that lifts the mover's `triangle` clear of the plane of the target's `face`, if it rests on that.
#[inline(never)]
fn lift_off([mover, target]: [&PlacedBsp; 2], triangle: &Triangle, face: Face) -> Option<Vec3> {
    let (own, met) = (triangle.aabb(), target.triangle(face.index)?.aabb());
    let apart = (met.max - own.min).max(own.max - met.min).max_abs();
    let in_its_frame = slop((own.center() - target.placement.position).max_abs(), 0.0);
    let thickening = INSIDE_SLOPS * (slop_at(&own, apart) + in_its_frame);

    let (front, corner) = target.plane_of(face);
    let heights = Vec3::from(triangle.corners().map(|it| front.dot(it - corner)));
    let mut side = heights.x + heights.y + heights.z;
    if heights.max_abs() <= thickening {
        // Rounding may have put a triangle that lies flat on either side. A face that rests looks at what it rests on,
        // and has the bulk of its mesh behind it, so those vote too.
        let facing = triangle.normal().map_or(0.0, |normal| -normal.dot(front));
        let bulk = front.dot(mover.aabb().center() - corner);
        side = [side, facing, bulk].into_iter().map(|vote| 1_f32.copysign(vote)).sum();
    }
    let side = 1_f32.copysign(side);
    let lowest = (heights * side).to_array().into_iter().fold(f32::INFINITY, math::min);
    let rests = (-thickening..0.75 * thickening).contains(&lowest);
    rests.then(|| front * (side * (thickening - lowest)))
}
