use bytemuck::{Pod, Zeroable};

use super::{Layout, Twin};
use crate::lanes::{Lanes, Wide3};
use crate::math::{DVec3, Vec3};

/// The points `p` with `normal.dot(p) == offset`. Its columns are normal x, y, z and offset.
///
/// ```
/// # use widehit::{Plane, Vec3};
/// let water = Plane::from_point_normal([0.0, 2.0, 0.0], Vec3::Y);
/// assert_eq!(water.signed_distance([7.0, 0.5, 7.0]), -1.5);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[repr(C)]
pub struct Plane {
    /// The direction of the front, of unit length.
    pub normal: Vec3,
    /// The distance of the plane from the origin, along the normal.
    #[cfg_attr(feature = "serde", serde(with = "super::serde::float"))]
    pub offset: f32,
}

impl Plane {
    const EMPTY: Self = Self { normal: Vec3::splat(f32::NAN), offset: f32::NAN };

    /// The plane `normal.dot(p) == offset`, scaled to a unit normal. A zero normal makes it empty.
    pub fn new(normal: impl Into<Vec3>, offset: f32) -> Self {
        Self::normalized(normal.into().into(), offset.into())
    }

    /// The plane through `point` that faces along `normal`. A zero normal makes it empty.
    pub fn from_point_normal(point: impl Into<Vec3>, normal: impl Into<Vec3>) -> Self {
        let normal = DVec3::from(normal.into());
        Self::normalized(normal, normal.dot(point.into().into()))
    }

    pub(crate) fn normalized(normal: DVec3, offset: f64) -> Self {
        normal.normalized().map_or(Self::EMPTY, |unit| Self {
            normal: unit.round(),
            offset: (offset / normal.length()) as f32,
        })
    }

    /// Whether it has a NaN, and so meets nothing.
    pub fn is_empty(&self) -> bool {
        !self.wide::<f32>().is_valid()
    }

    /// How far `point` is in front of the plane; negative behind it.
    #[inline]
    pub fn signed_distance(&self, point: impl Into<Vec3>) -> f32 {
        self.wide::<f32>().height(Wide3::splat(point.into()))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct WidePlane<L> {
    pub normal: Wide3<L>,
    pub offset: L,
}

shape!(Plane, WidePlane { normal, offset }, 4, |it| {
    it.normal.is_number() & it.offset.is_number()
});

impl<L: Lanes> WidePlane<L> {
    #[inline(always)]
    pub(crate) fn height(&self, point: Wide3<L>) -> L {
        self.normal.dot(point) - self.offset
    }
}
