//! Whether a move takes a shape through a surface.
//!
//! The shape is on the side where its middle is. It stays on that side if its middle can see some point of it in the
//! new place. To ask only about the middle's own path would forbid a thin shape to round a corner.

use super::neighborhood::Neighborhood;
use crate::kernel::face_normal;
use crate::math::Vec3;
use crate::shape::{Layout, Ray, Triangle};

/// Whether a move by `offset` takes the shape through a piece, to the side that less of it is on.
#[inline(never)]
pub(super) fn passes_through(near: &Neighborhood, offset: Vec3) -> bool {
    let (shape, middle) = (near.shape, near.shape.middle());
    let Some(heading) = offset.normalized() else { return false };
    // A hull's middle is only roughly halfway along a triangle's normal, so most of the hull may be on the other side.
    let has_most_on_this_side = |triangle: &Triangle| {
        let front: Vec3 = face_normal::<f32>(&triangle.wide()).into();
        let height = |point: Vec3| front.dot(point - triangle.a);
        let halfway = 0.5 * (height(shape.farthest(front)) + height(shape.farthest(-front)));
        halfway.abs() > near.lift() && (halfway < 0.0) == (height(middle) < 0.0)
    };
    let sides = [heading, Vec3::X, Vec3::Y, Vec3::Z, -Vec3::X, -Vec3::Y, -Vec3::Z];
    // Aim at points a little inside the moved shape, since its surface may touch the pieces.
    let mut sights = [Vec3::ZERO]
        .into_iter()
        .chain(sides.iter().map(|&side| (shape.farthest(side) - middle) * 0.875));
    sights.all(|aside| {
        near.scene.is_blocked(
            &Ray::new(middle, offset + aside).with_max_distance(1.0),
            &has_most_on_this_side,
        )
    })
}
