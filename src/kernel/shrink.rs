//! A volume that is scaled down about its middle, and the numbers that identify its corners and edges.

use crate::math::Vec3;
use crate::math::tolerance::{FEATURE, SEAM};
use crate::shape::{Aabb, Capsule, Cylinder, Layout, Obb, Sphere, every_volume_is};

/// What a volume needs to meet many pieces as one surface.
pub(crate) trait Shrink {
    fn middle(&self) -> Vec3;
    /// This volume scaled about its middle.
    fn shrunk(&self, scale: f32) -> Self;
    /// A number that identifies the corner or edge of the volume's core at `point`, which is on its surface;
    /// `None` within a face.
    fn corner_or_edge(&self, point: Vec3) -> Option<u32>;
}

every_volume_is!(Shrink);

/// Which end of the span from `-half` to `half` a `place` is at: 1 for the low end, 2 for the high one, and 0 between.
/// `coordinate` is the size of the world coordinates, whose rounding `place` carries.
#[inline]
fn end_of(place: f32, half: f32, coordinate: f32) -> u32 {
    let is_at_end = place.abs() >= half * (1.0 - 2.0 * FEATURE) - coordinate * SEAM;
    u32::from(is_at_end) << u32::from(place > 0.0)
}

impl Shrink for Sphere {
    #[inline]
    fn middle(&self) -> Vec3 {
        self.center
    }

    #[inline]
    fn shrunk(&self, scale: f32) -> Self {
        Self::new(self.center, self.radius * scale)
    }

    #[inline]
    fn corner_or_edge(&self, _: Vec3) -> Option<u32> {
        Some(0)
    }
}

impl Shrink for Capsule {
    #[inline]
    fn middle(&self) -> Vec3 {
        (self.a + self.b) * 0.5
    }

    #[inline]
    fn shrunk(&self, scale: f32) -> Self {
        let cut = (self.b - self.a) * (0.5 - 0.5 * scale);
        Self::new(self.a + cut, self.b - cut, self.radius * scale)
    }

    #[inline]
    fn corner_or_edge(&self, point: Vec3) -> Option<u32> {
        let (axis, length) = (self.b - self.a, (self.b - self.a).length());
        Some(end_of((point - self.middle()).dot(axis) / length, 0.5 * length, point.max_abs()))
    }
}

#[inline]
fn box_corner_or_edge(local: Vec3, half: Vec3, coordinate: f32) -> Option<u32> {
    let on = |place: f32, half: f32| end_of(place, half, coordinate);
    let ends = on(local.x, half.x) | on(local.y, half.y) << 2 | on(local.z, half.z) << 4;
    (ends.count_ones() > 1).then_some(ends)
}

impl Shrink for Aabb {
    #[inline]
    fn middle(&self) -> Vec3 {
        self.center()
    }

    #[inline]
    fn shrunk(&self, scale: f32) -> Self {
        let half = self.half_extents() * scale;
        Self::new(self.center() - half, self.center() + half)
    }

    #[inline]
    fn corner_or_edge(&self, point: Vec3) -> Option<u32> {
        box_corner_or_edge(point - self.center(), self.half_extents(), point.max_abs())
    }
}

impl Shrink for Obb {
    #[inline]
    fn middle(&self) -> Vec3 {
        self.center
    }

    #[inline]
    fn shrunk(&self, scale: f32) -> Self {
        Self { half_extents: self.half_extents * scale, ..*self }
    }

    #[inline]
    fn corner_or_edge(&self, point: Vec3) -> Option<u32> {
        let local = self.wide::<f32>().local(point.wide());
        box_corner_or_edge(local.into(), self.half_extents, point.max_abs())
    }
}

impl Shrink for Cylinder {
    #[inline]
    fn middle(&self) -> Vec3 {
        self.center
    }

    #[inline]
    fn shrunk(&self, scale: f32) -> Self {
        Self { half_height: self.half_height * scale, radius: self.radius * scale, ..*self }
    }

    /// Each quarter of a rim counts as a corner, and the side as an edge.
    #[inline]
    fn corner_or_edge(&self, point: Vec3) -> Option<u32> {
        let (offset, first) = (point - self.center, Vec3::from(self.wide::<f32>().first_spoke()));
        let (x, y) = (offset.dot(first), offset.dot(self.axis.cross(first)));
        let cap = end_of(offset.dot(self.axis), self.half_height, point.max_abs());
        let quarter = if cap == 0 { 0 } else { u32::from(x + y >= 0.0) | u32::from(y > x) << 1 };
        let is_on_side =
            end_of(offset.cross(self.axis).length(), self.radius, point.max_abs()) != 0;
        is_on_side.then_some(cap | quarter << 2)
    }
}
