//! The largest copy of a shape about its middle that is free. If a solid holds the middle, none is, and it is tiny.
//!
//! Each piece is below its plane, so a free copy can grow until it meets the first of those planes. Repeating that
//! converges quickly, as in Dinkelbach, "On Nonlinear Fractional Programming" (1967).

use super::neighborhood::Neighborhood;
use super::planes::Solution;
use super::pose::{Pose, Zone};
use crate::math::{self, Vec3};

/// The most times that the copy grows. `SEED` is the scale from which it starts.
const GROWTHS: usize = 3;
const SEED: f32 = 1.0 / 64.0;

/// The pose of the largest free copy of the shape, moved by `offset` and shrunk about its middle.
#[inline(never)]
pub(super) fn largest_free_copy(near: &mut Neighborhood, offset: Vec3) -> Pose {
    let (lift, middle) = (near.lift(), near.shape.middle());
    let mut pose = Pose { offset, scale: SEED, middle };
    for _ in 0..GROWTHS {
        let mut scale = 1.0 - f32::EPSILON;
        near.place(pose, near.zone_at(offset));
        near.each_near(|block, lane| {
            let height =
                block.gaps.normal.get(lane).dot(middle + offset - block.gaps.point.get(lane));
            let extent = (height - block.gaps.distance[lane]) / pose.scale;
            if extent > lift {
                scale = math::min((height - lift) / extent, scale);
            }
            false
        });
        let has_grown = (scale - pose.scale) * near.size > lift;
        if !has_grown {
            break;
        }
        pose.scale = scale;
    }
    pose
}

impl Pose {
    /// Whether this pose is a shrunk copy that could not grow beyond its starting scale.
    pub(super) fn is_seed(&self) -> bool {
        self.scale == SEED
    }
}

impl Solution {
    /// Finds the planes of a shrunk `pose`, among at least the pieces in a `zone`.
    ///
    /// The copy is far from all but one of the planes, and may be nearest to them at pieces that the true shape is not
    /// near. The edge of a listed piece would then pass for a rim, so the zone is widened to take those in.
    #[inline(never)]
    pub(super) fn find_shrunk(&mut self, near: &mut Neighborhood, pose: Pose, zone: Zone) {
        near.place(pose, zone);
        self.find(near);
        let at_edges = self.real().filter(|(_, plane)| {
            !plane.is_on_triangle() && self.true_distance(plane) <= near.margin
        });
        let farthest = at_edges.map(|(_, plane)| plane.distance).fold(0.0, math::max);
        let lacking = farthest - near.zone.room_at(pose.offset);
        if lacking > 0.0 {
            near.place(pose, Zone { reach: near.zone.reach + lacking, ..near.zone });
            self.find(near);
        }
    }
}
