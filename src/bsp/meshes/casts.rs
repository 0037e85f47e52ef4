//! One level that is swept or swung at another.
//!
//! Each triangle of the mover that comes near the target's bounds is cast at the target, as a convex shape.

use crate::bsp::{Face, PlacedBsp};
use crate::contact::ShapeHit;
use crate::kernel::Motion;
use crate::math;
use crate::math::tolerance::INSIDE_SLOPS;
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
    let (mut found, thickening) = (cast(&triangle)?, INSIDE_SLOPS * target.slop(&triangle));
    for _ in 0..MAX_LIFTS {
        let (front, corner) = target.plane_of(found.0);
        let up = if front.dot(mover.aabb().center() - corner) < 0.0 { -front } else { front };
        let heights = triangle.corners().map(|it| up.dot(it - corner));
        let lowest = heights.into_iter().fold(f32::INFINITY, math::min);
        if !(-thickening..0.75 * thickening).contains(&lowest) {
            break;
        }
        triangle = triangle.corners().map(|it| it + up * (thickening - lowest)).into();
        found = cast(&triangle)?;
    }
    Some(found)
}
