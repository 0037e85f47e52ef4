use core::f32::consts::PI;

use bytemuck::{Pod, Zeroable};

use super::{Layout, Twin};
use crate::lanes::{Lanes, Wide3};
use crate::math::Vec3;

/// A solid ball. Its columns are centre x, y, z and radius.
///
/// ```
/// # use widehit::Sphere;
/// let blast = Sphere::new([0.0; 3], 2.0);
/// assert!(blast.contains(&Sphere::new([0.5, 0.0, 0.0], 1.0)));
/// assert!(!blast.intersects(&Sphere::new([4.0, 0.0, 0.0], 1.0)));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[repr(C)]
pub struct Sphere {
    /// The centre.
    pub center: Vec3,
    /// The radius. Zero makes a point, and less an empty sphere.
    #[cfg_attr(feature = "serde", serde(with = "super::serde::float"))]
    pub radius: f32,
}

impl Sphere {
    /// The sphere that meets nothing.
    pub const EMPTY: Self = Self { center: Vec3::ZERO, radius: -1.0 };

    /// A sphere from its centre and radius.
    #[inline]
    pub fn new(center: impl Into<Vec3>, radius: f32) -> Self {
        Self { center: center.into(), radius }
    }

    /// Whether it has a NaN or a negative radius.
    #[inline]
    pub fn is_empty(&self) -> bool {
        !self.wide::<f32>().is_valid()
    }

    /// The volume; zero if empty.
    pub fn volume(&self) -> f32 {
        if self.is_empty() { 0.0 } else { self.surface_area() * self.radius / 3.0 }
    }

    /// The area of the surface; zero if empty.
    pub fn surface_area(&self) -> f32 {
        if self.is_empty() { 0.0 } else { 4.0 * PI * self.radius * self.radius }
    }
}

impl Default for Sphere {
    /// The empty sphere.
    fn default() -> Self {
        Self::EMPTY
    }
}

#[derive(Clone, Copy, Debug)]
pub struct WideSphere<L> {
    pub center: Wide3<L>,
    pub radius: L,
}

shape!(Sphere, WideSphere { center, radius }, 4, |it| {
    it.center.is_number() & it.radius.ge(L::zero())
});

impl<L: Lanes> WideSphere<L> {
    #[inline(always)]
    pub(crate) fn point(center: Wide3<L>) -> Self {
        Self { center, radius: L::zero() }
    }

    #[inline(always)]
    pub(crate) fn relative_to(&self, origin: Wide3<L>) -> Self {
        Self { center: self.center - origin, ..*self }
    }
}
