use bytemuck::{Pod, Zeroable};

use super::{Layout, Twin};
use crate::lanes::{Lanes, Wide3};
use crate::math::Vec3;

/// The points `origin + direction * distance`, for distances from zero to `max_distance`.
///
/// Distances count in lengths of `direction`, which is kept as you give it: with a unit direction
/// they are in world units. Its columns are origin x, y, z, direction x, y, z and `max_distance`.
///
/// ```
/// # use widehit::{Ray, Sphere, Vec3};
/// let (ray, ball) = (Ray::new([0.0; 3], Vec3::X), Sphere::new([5.0, 0.0, 0.0], 1.0));
/// assert_eq!(ray.cast(&ball).unwrap().distance, 4.0);
/// assert!(ray.with_max_distance(3.0).cast(&ball).is_none());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[repr(C)]
pub struct Ray {
    /// Where it starts.
    pub origin: Vec3,
    /// Where it goes in a distance of one.
    pub direction: Vec3,
    /// Where it ends. It may be infinite; a negative one makes the ray empty.
    #[cfg_attr(feature = "serde", serde(with = "super::serde::float"))]
    pub max_distance: f32,
}

impl Ray {
    /// A ray without end.
    #[inline]
    pub fn new(origin: impl Into<Vec3>, direction: impl Into<Vec3>) -> Self {
        Self { origin: origin.into(), direction: direction.into(), max_distance: f32::INFINITY }
    }

    /// The segment between two points, with distances from zero to one.
    #[inline]
    pub fn between(from: impl Into<Vec3>, to: impl Into<Vec3>) -> Self {
        let from = from.into();
        Self::new(from, to.into() - from).with_max_distance(1.0)
    }

    /// The same ray, ending at `max_distance`.
    #[inline]
    #[must_use]
    pub fn with_max_distance(self, max_distance: f32) -> Self {
        Self { max_distance, ..self }
    }

    /// The point at `distance`.
    #[inline]
    pub fn at(&self, distance: f32) -> Vec3 {
        self.origin + self.direction * distance
    }

    /// Whether it has a NaN or a negative maximum distance, and so meets nothing.
    #[inline]
    pub fn is_empty(&self) -> bool {
        !self.wide::<f32>().is_valid()
    }
}

#[derive(Clone, Copy, Debug)]
pub struct WideRay<L> {
    pub origin: Wide3<L>,
    pub direction: Wide3<L>,
    pub max_distance: L,
}

shape!(Ray, WideRay { origin, direction, max_distance }, 7, |it| {
    it.origin.is_number() & it.direction.is_number() & it.max_distance.ge(L::zero())
});

impl<L: Lanes> WideRay<L> {
    /// The maximum distance: finite, so that infinity means a miss, and negative for an empty ray.
    #[inline(always)]
    pub(crate) fn end(&self) -> L {
        L::select(self.is_valid(), self.max_distance.min(L::splat(f32::MAX)), L::splat(-1.0))
    }
}
