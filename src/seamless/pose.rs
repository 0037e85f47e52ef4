//! Where a shape is put to be free, and how to measure from there.

use crate::math::Vec3;

/// The move and scale that free a sunk shape. The shape is only moved, unless it is crushed and no move frees it: then
/// it is shrunk.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Pose {
    pub offset: Vec3,
    /// The scale about `middle`, which is at most one. It applies before the offset.
    pub scale: f32,
    /// The point that shrinking leaves in place.
    pub middle: Vec3,
}

impl Pose {
    /// Where the shape really is.
    pub(crate) const TRUE: Self = Self::moved(Vec3::ZERO);

    pub(super) const fn moved(offset: Vec3) -> Self {
        Self { offset, scale: 1.0, middle: Vec3::ZERO }
    }

    #[inline(always)]
    pub(super) fn is_shrunk(&self) -> bool {
        self.scale < 1.0
    }

    /// No point of a shape of this `size` is farther than this from its true place.
    #[inline]
    pub(super) fn travel(&self, size: f32) -> f32 {
        self.offset.length() + self.shrinkage(size)
    }

    /// The part of the pose's [`travel`](Self::travel) that comes from shrinking.
    #[inline]
    pub(super) fn shrinkage(&self, size: f32) -> f32 {
        2.0 * size * (1.0 - self.scale)
    }

    /// Where this pose puts a `point` of the true shape.
    #[inline]
    pub(crate) fn place(&self, point: Vec3) -> Vec3 {
        point + (self.middle - point) * (1.0 - self.scale) + self.offset
    }

    /// The true shape's distance from the plane through `point` with this `normal`, given the posed shape's `distance`
    /// from it.
    #[inline]
    pub(super) fn true_distance(&self, point: Vec3, normal: Vec3, distance: f32) -> f32 {
        let distance = distance - normal.dot(self.offset);
        if !self.is_shrunk() {
            return distance;
        }
        let height = normal.dot(self.middle - point);
        height - (height - distance) / self.scale
    }
}

/// The space within `reach` of the shape, after the shape is moved by `offset`.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Zone {
    pub offset: Vec3,
    pub reach: f32,
}

impl Zone {
    /// How far the zone extends around the shape when the shape is moved by `offset`. It is negative if the shape may
    /// stick out.
    #[inline]
    pub(super) fn room_at(&self, offset: Vec3) -> f32 {
        self.reach - (offset - self.offset).length()
    }
}
