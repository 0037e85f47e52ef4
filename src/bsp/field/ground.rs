//! The solid below a field.

use super::HeightField;
use crate::bsp::Bsp;
use crate::bsp::nearest::Measures;
use crate::bsp::solid::Covers;
use crate::math::Vec3;
use crate::seamless::WayUp;

/// The most times that the clearance above the ground is halved, to fit into a narrow gully.
const HALVINGS: usize = 8;

impl HeightField<'_> {
    /// How far `point` is below the ground, unless it is above that, or the ground there is a hole or is ignored.
    #[inline]
    fn depth_of(&self, level: &Bsp, point: Vec3) -> Option<f32> {
        let height = self.ground_at([point.x, point.z], |triangle| !level.ignores(triangle))?;
        (point.y <= height).then_some(height - point.y)
    }

    #[cold]
    #[inline]
    fn way_up_from(&self, level: &Bsp, point: Vec3, depth: f32, clearance: f32) -> Option<WayUp> {
        let (face, nearest) = self.closest_to(level, point, depth + self.slack)?;
        // For a point just below the ground, the direction to the nearest point is mostly rounding. Use the
        // face's normal then.
        let heading =
            (nearest - point).normalized().filter(|_| (nearest - point).max_abs() > self.slack);
        let mut onward = heading.unwrap_or(level.plane_of(face).0) * clearance;
        for _ in 0..HALVINGS {
            if !self.covers(level, nearest + onward * 2.0) {
                break;
            }
            onward = onward * 0.5;
        }
        Some(WayUp::new(nearest - point + onward, Vec3::Y))
    }
}

impl Covers for HeightField<'_> {
    #[inline]
    fn covers(&self, level: &Bsp, point: Vec3) -> bool {
        self.depth_of(level, point).is_some()
    }

    #[inline]
    fn way_up(&self, level: &Bsp, point: Vec3, size: f32) -> Option<WayUp> {
        self.way_up_from(level, point, self.depth_of(level, point)?, size * WayUp::CLEARANCE)
    }
}
