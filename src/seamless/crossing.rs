//! Whether a move takes a shape through a surface.
//!
//! The shape is on the side where its middle is. It stays on that side if its middle can see some point of it in the new
//! place. To ask only about the middle's own path would forbid a thin shape to round a corner.

use super::neighborhood::Neighborhood;
use crate::kernel::RayTarget;
use crate::math::Vec3;
use crate::shape::Ray;

/// Whether a move by `offset` takes the shape through a piece, to the side that less of it is on.
#[inline(never)]
pub(super) fn passes_through(near: &mut Neighborhood, offset: Vec3) -> bool {
    let (shape, middle) = (near.shape, near.shape.middle());
    let Some(heading) = offset.normalized() else { return false };
    let sides = [heading, Vec3::X, Vec3::Y, Vec3::Z, -Vec3::X, -Vec3::Y, -Vec3::Z];
    // These points are a little inside, since the shape may touch the pieces there.
    let mut sights = [Vec3::ZERO]
        .into_iter()
        .chain(sides.iter().map(|&side| (shape.farthest(side) - middle) * 0.875));
    sights.all(|aside| is_blocked(near, &Ray::new(middle, offset + aside).with_max_distance(1.0)))
}

/// Whether a segment from the shape's middle meets a piece that most of the shape is on this side of.
fn is_blocked(near: &mut Neighborhood, sight: &Ray) -> bool {
    let (scene, shape, lift) = (near.scene, near.shape, near.lift());
    near.each_near(|block, lane| {
        let Some(triangle) = block.triangle(lane) else {
            return scene.is_entered_by(block.ids[lane], sight);
        };
        let front = block.front.get(lane);
        let height = |point: Vec3| front.dot(point - triangle.a);
        let (start, rise) = (height(sight.origin), front.dot(sight.direction));
        (start < 0.0) != (start + rise < 0.0) && triangle.hit_by(sight).is_some() && {
            // A hull's middle is only about halfway along this normal.
            let halfway = 0.5 * (height(shape.farthest(front)) + height(shape.farthest(-front)));
            halfway.abs() > lift && (halfway < 0.0) == (start < 0.0)
        }
    })
}
