use core::f32::consts::PI;

use bytemuck::{Pod, Zeroable};

use super::{Layout, Sphere, Twin, WideSphere};
use crate::lanes::{Lanes, Wide3};
use crate::math::Vec3;

/// The points within a radius of a segment. Its columns are x, y, z of each end, and the radius.
///
/// ```
/// # use widehit::Capsule;
/// let person = Capsule::new([0.0, 0.5, 0.0], [0.0, 1.5, 0.0], 0.5);
/// assert!(person.contains(&[0.0, 1.9, 0.0]));
/// assert!(!person.contains(&[0.4, 1.9, 0.0])); // The ends are round.
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[repr(C)]
pub struct Capsule {
    /// The centre of one cap.
    pub a: Vec3,
    /// The centre of the other.
    pub b: Vec3,
    /// The radius. Zero makes a segment, and less an empty capsule.
    #[cfg_attr(feature = "serde", serde(with = "super::serde::float"))]
    pub radius: f32,
}

impl Capsule {
    /// The capsule that meets nothing.
    pub const EMPTY: Self = Self { a: Vec3::ZERO, b: Vec3::ZERO, radius: -1.0 };

    /// A capsule from the centres of its caps and its radius.
    #[inline]
    pub fn new(a: impl Into<Vec3>, b: impl Into<Vec3>, radius: f32) -> Self {
        Self { a: a.into(), b: b.into(), radius }
    }

    /// Whether it has a NaN or a negative radius.
    pub fn is_empty(&self) -> bool {
        !self.wide::<f32>().is_valid()
    }

    /// The point halfway between the caps.
    pub fn center(&self) -> Vec3 {
        self.a * 0.5 + self.b * 0.5
    }

    /// The volume; zero if empty.
    pub fn volume(&self) -> f32 {
        let tube = if self.side() > 0.0 { self.side() * self.radius / 2.0 } else { 0.0 };
        tube + self.caps().volume()
    }

    /// The area of the surface; zero if empty.
    pub fn surface_area(&self) -> f32 {
        self.side() + self.caps().surface_area()
    }

    /// The area between the caps.
    fn side(&self) -> f32 {
        let area = 2.0 * PI * self.radius * (self.b - self.a).length();
        if area > 0.0 { area } else { 0.0 }
    }

    fn caps(&self) -> Sphere {
        if self.is_empty() { Sphere::EMPTY } else { Sphere::new(self.a, self.radius) }
    }
}

impl Default for Capsule {
    /// The empty capsule.
    fn default() -> Self {
        Self::EMPTY
    }
}

#[derive(Clone, Copy, Debug)]
pub struct WideCapsule<L> {
    pub a: Wide3<L>,
    pub b: Wide3<L>,
    pub radius: L,
}

shape!(Capsule, WideCapsule { a, b, radius }, 7, |it| {
    it.a.is_number() & it.b.is_number() & it.radius.ge(L::zero())
});

impl<L: Lanes> WideCapsule<L> {
    #[inline(always)]
    pub(crate) fn axis(&self) -> Wide3<L> {
        self.b - self.a
    }

    /// The two end spheres, whose convex hull is the capsule.
    #[inline(always)]
    pub(crate) fn ends(&self) -> [WideSphere<L>; 2] {
        let radius = self.radius;
        [WideSphere { center: self.a, radius }, WideSphere { center: self.b, radius }]
    }

    #[inline(always)]
    pub(crate) fn relative_to(&self, origin: Wide3<L>) -> Self {
        Self { a: self.a - origin, b: self.b - origin, radius: self.radius }
    }
}
