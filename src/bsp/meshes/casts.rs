//! One level that is swept or swung at another.
//!
//! Each triangle of the mover that comes near the target's bounds is cast at the target, as a convex shape.

use crate::bsp::{Face, PlacedBsp};
use crate::contact::ShapeHit;
use crate::kernel::Motion;
use crate::math::Vec3;
use crate::math::tolerance::INSIDE_SLOPS;
use crate::narrow::{FindSwing, Named};
use crate::shape::Triangle;
use crate::swing::{SwingHit, course_of_bounds};

/// The first hit of any two triangles. For a start inside, the depth is that of one triangle of the mover.
#[cfg_attr(not(precompile), inline)]
pub(crate) fn hit([mover, target]: [&PlacedBsp; 2], motion: &Motion) -> Named<ShapeHit> {
    let test = |index: usize, latest: f32| {
        let cast = |triangle: &Triangle| target.stops(triangle, &Motion { latest, ..*motion });
        cast_triangle(mover.triangle(index)?, target, &cast, |it| (it.normal, it.depth))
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
        cast_triangle(mover.triangle(index)?, target, &cast, |it| (it.normal, it.depth))
    };
    let [own_swing, its_swing] = question.swings;
    let course = course_of_bounds(&target.aabb(), [its_swing, own_swing]);
    let (own, (met, hit)) =
        mover.first_on_course(course, question.latest, |(_, it)| it.order(), &test)?;
    Some(([own.index, met.index], hit))
}

/// What `cast` finds for one `triangle` of the mover. `way_out` gives a hit's normal and depth.
///
/// A cast takes a flat shape to be a few slops thick, so a triangle that rests flat on the `target` seems to start
/// inside it. Such a triangle is lifted by that thickness and cast again, so that the mesh can slide and leave.
#[inline]
fn cast_triangle<R>(
    triangle: Triangle,
    target: &PlacedBsp,
    cast: &dyn Fn(&Triangle) -> Option<(Face, R)>,
    way_out: fn(&R) -> (Vec3, f32),
) -> Option<(Face, R)> {
    let (face, hit) = cast(&triangle)?;
    let ((normal, depth), thickening) = (way_out(&hit), INSIDE_SLOPS * target.slop(&triangle));
    if depth == 0.0 || depth > 2.0 * thickening {
        return Some((face, hit));
    }
    cast(&triangle.corners().map(|corner| corner + normal * thickening).into())
}
