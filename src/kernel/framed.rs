//! Converts a volume from the world into the local frame of a placed object, and back.

use crate::math::{Placement, Vec3};
use crate::shape::{Aabb, Capsule, Cylinder, Obb, Sphere, every_volume_is};

pub(crate) trait InFrame {
    /// The volume's type after a rotation: an OBB for an AABB, and otherwise its own.
    type Turned;

    /// Converts this volume from the world into `frame`. It first grows by `growth`, which can cover the rounding
    /// of the conversion.
    fn in_frame(&self, frame: &Placement, growth: f32) -> Self::Turned;

    /// Converts this volume from `frame` into the world, rounded to nearest.
    fn out_of_frame(&self, frame: &Placement) -> Self::Turned;
}

every_volume_is!(InFrame);

/// Grows a radius or half extent by `growth`, and converts it to the units of `frame`. A negative size stays negative,
/// so that an empty shape stays empty.
#[inline]
fn local_size(size: f32, frame: &Placement, growth: f32) -> f32 {
    if size < 0.0 { size } else { (size + growth) / frame.scale }
}

impl InFrame for Sphere {
    type Turned = Self;

    #[inline]
    fn in_frame(&self, frame: &Placement, growth: f32) -> Self {
        Self::new(frame.local_point(self.center), local_size(self.radius, frame, growth))
    }

    #[inline]
    fn out_of_frame(&self, frame: &Placement) -> Self {
        Self::new(frame.world_point(self.center), self.radius * frame.scale)
    }
}

impl InFrame for Capsule {
    type Turned = Self;

    #[inline]
    fn in_frame(&self, frame: &Placement, growth: f32) -> Self {
        Self::new(
            frame.local_point(self.a),
            frame.local_point(self.b),
            local_size(self.radius, frame, growth),
        )
    }

    #[inline]
    fn out_of_frame(&self, frame: &Placement) -> Self {
        Self::new(frame.world_point(self.a), frame.world_point(self.b), self.radius * frame.scale)
    }
}

impl InFrame for Cylinder {
    type Turned = Self;

    #[inline]
    fn in_frame(&self, frame: &Placement, growth: f32) -> Self {
        Self {
            center: frame.local_point(self.center),
            half_height: local_size(self.half_height, frame, growth),
            radius: local_size(self.radius, frame, growth),
            axis: frame.turn_back(self.axis),
        }
    }

    #[inline]
    fn out_of_frame(&self, frame: &Placement) -> Self {
        Self {
            center: frame.world_point(self.center),
            half_height: self.half_height * frame.scale,
            radius: self.radius * frame.scale,
            axis: frame.turn(self.axis),
        }
    }
}

impl InFrame for Obb {
    type Turned = Self;

    fn in_frame(&self, frame: &Placement, growth: f32) -> Self {
        let (size, [x, y, z]) = (|size| local_size(size, frame, growth), self.axes);
        let half = self.half_extents;
        Self {
            center: frame.local_point(self.center),
            half_extents: Vec3::new(size(half.x), size(half.y), size(half.z)),
            axes: [frame.turn_back(x), frame.turn_back(y), frame.turn_back(z)],
        }
    }

    #[inline]
    fn out_of_frame(&self, frame: &Placement) -> Self {
        let [x, y, z] = self.axes;
        Self {
            center: frame.world_point(self.center),
            half_extents: self.half_extents * frame.scale,
            axes: [frame.turn(x), frame.turn(y), frame.turn(z)],
        }
    }
}

impl InFrame for Aabb {
    type Turned = Obb;

    /// The AABB must be finite, since an OBB is.
    #[inline]
    fn in_frame(&self, frame: &Placement, growth: f32) -> Obb {
        Obb::around(self).in_frame(frame, growth)
    }

    #[inline]
    fn out_of_frame(&self, frame: &Placement) -> Obb {
        Obb::around(self).out_of_frame(frame)
    }
}
