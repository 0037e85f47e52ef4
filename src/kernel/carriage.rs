//! A box that moves rigidly with a shape, so that two poses of the shape can be compared.

use super::line::across;
use crate::lanes::Wide3;
use crate::math::Vec3;
use crate::shape::{Aabb, Capsule, Cylinder, Layout, Obb, Sphere, WideObb, every_volume_is};

pub(crate) trait Carried {
    /// A box that holds the shape and moves with it. While its half extents stay the same, so does the shape within it.
    /// It has a NaN or a negative size if there is no such box.
    fn carriage(&self) -> WideObb<f32>;
}

every_volume_is!(Carried);

#[inline(always)]
fn upright(center: Vec3, half_extents: Vec3) -> WideObb<f32> {
    Obb { center, half_extents, ..Obb::EMPTY }.wide()
}

impl Carried for Sphere {
    #[inline]
    fn carriage(&self) -> WideObb<f32> {
        upright(self.center, Vec3::splat(self.radius))
    }
}

impl Carried for Aabb {
    #[inline]
    fn carriage(&self) -> WideObb<f32> {
        upright((self.min + self.max) * 0.5, (self.max - self.min) * 0.5)
    }
}

impl Carried for Obb {
    #[inline]
    fn carriage(&self) -> WideObb<f32> {
        self.wide()
    }
}

impl Carried for Capsule {
    #[inline]
    fn carriage(&self) -> WideObb<f32> {
        let half = (self.b - self.a).wide::<f32>().scale(0.5);
        let along = if half.max_abs() > 0.0 { half.unit() } else { Vec3::Z.wide() };
        let ([u, v], radius) = (across(along), self.radius);
        let half_extents = Wide3::new(radius, radius, radius + half.dot(along));
        WideObb { center: self.a.wide::<f32>() + half, half_extents, axes: [u, v, along] }
    }
}

impl Carried for Cylinder {
    #[inline]
    fn carriage(&self) -> WideObb<f32> {
        let cylinder = self.wide::<f32>();
        let (frame, spoke) = (cylinder.frame(), cylinder.first_spoke());
        WideObb { axes: [spoke, frame.axes[2].cross(spoke), frame.axes[2]], ..frame }
    }
}
