use core::f32::consts::PI;

use bytemuck::{Pod, Zeroable};

use super::{Layout, Twin};
use crate::lanes::{Lanes, Wide3};
use crate::math::tolerance::{ROUNDOFF, UNDERFLOW};
use crate::math::{DVec3, Vec3};

/// A solid cylinder with flat caps, along any axis.
///
/// Its columns are centre x, y, z, the half height, the radius, and x, y, z of the axis.
///
/// ```
/// # use widehit::{Cylinder, Vec3};
/// let barrel = Cylinder::new([0.0, 1.0, 0.0], Vec3::Y, 1.0, 0.5);
/// assert!(barrel.contains(&[0.5, 2.0, 0.0])); // The caps are flat.
/// assert!(!barrel.contains(&[0.4, 1.0, 0.4]));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[repr(C)]
pub struct Cylinder {
    /// The centre.
    pub center: Vec3,
    /// The distance from the centre to each cap. Zero makes a disc, and less an empty cylinder.
    #[cfg_attr(feature = "serde", serde(with = "super::serde::float"))]
    pub half_height: f32,
    /// The radius. Zero makes a segment, and less an empty cylinder.
    #[cfg_attr(feature = "serde", serde(with = "super::serde::float"))]
    pub radius: f32,
    /// The direction of the axis. Its square is within [`Obb::AXIS_TOLERANCE`](crate::Obb::AXIS_TOLERANCE) of one.
    /// The constructors see to that.
    pub axis: Vec3,
}

impl Cylinder {
    /// The cylinder that meets nothing.
    pub const EMPTY: Self =
        Self { center: Vec3::ZERO, half_height: -1.0, radius: -1.0, axis: Vec3::Y };

    /// A cylinder along an `axis` of any length. If that is zero or not finite, the cylinder is empty.
    #[inline]
    pub fn new(
        center: impl Into<Vec3>,
        axis: impl Into<Vec3>,
        half_height: f32,
        radius: f32,
    ) -> Self {
        let along = |axis: Vec3| Self { center: center.into(), half_height, radius, axis };
        axis.into().normalized().map_or(Self::EMPTY, along)
    }

    /// A cylinder from the centres of its caps, rounded to nearest. If they are the same, it is a disc that faces y.
    ///
    /// ```
    /// # use widehit::{Cylinder, Vec3};
    /// let pipe = Cylinder::between([0.0; 3], [4.0, 0.0, 0.0], 0.25);
    /// assert_eq!(pipe, Cylinder::new([2.0, 0.0, 0.0], Vec3::X, 2.0, 0.25));
    /// ```
    pub fn between(a: impl Into<Vec3>, b: impl Into<Vec3>, radius: f32) -> Self {
        let (a, b) = (DVec3::from(a.into()), DVec3::from(b.into()));
        let half = (b - a) * 0.5;
        let axis =
            if half.length() == 0.0 { Vec3::Y } else { (half * half.length().recip()).round() };
        Self::new((a + half).round(), axis, half.length() as f32, radius)
    }

    /// A cylinder along y, turned by the quaternion `[x, y, z, w]`, which need not have unit length.
    ///
    /// If the quaternion is zero or not finite, the cylinder is empty.
    pub fn from_quat(
        center: impl Into<Vec3>,
        half_height: f32,
        radius: f32,
        rotation: impl Into<[f32; 4]>,
    ) -> Self {
        let along =
            |[_, axis, _]: [Vec3; 3]| Self { center: center.into(), half_height, radius, axis };
        crate::math::axes_from_quat(rotation.into()).map_or(Self::EMPTY, along)
    }

    /// Whether it has a NaN or a negative size.
    #[inline]
    pub fn is_empty(&self) -> bool {
        !self.wide::<f32>().is_valid()
    }

    /// The volume; zero if empty.
    pub fn volume(&self) -> f32 {
        self.measure(2.0 * PI * self.radius * self.half_height * self.radius)
    }

    /// The area of the side and both caps; zero if empty.
    pub fn surface_area(&self) -> f32 {
        self.measure(2.0 * PI * self.radius * (self.radius + 2.0 * self.half_height))
    }

    /// A volume or an area, `value`, or zero if the cylinder is empty. NaN, from zero times an infinite size,
    /// also becomes zero.
    fn measure(&self, value: f32) -> f32 {
        if value > 0.0 && !self.is_empty() { value } else { 0.0 }
    }
}

impl Default for Cylinder {
    /// The empty cylinder.
    fn default() -> Self {
        Self::EMPTY
    }
}

#[derive(Clone, Copy, Debug)]
pub struct WideCylinder<L> {
    pub center: Wide3<L>,
    pub half_height: L,
    pub radius: L,
    pub axis: Wide3<L>,
}

shape!(Cylinder, WideCylinder { center, half_height, radius, axis }, 8, |it| {
    it.center.is_number()
        & it.axis.is_number()
        & it.half_height.ge(L::zero())
        & it.radius.ge(L::zero())
});

impl<L: Lanes> WideCylinder<L> {
    /// The half height plus the radius: an upper bound on the distance of any point of the cylinder from its centre.
    #[inline(always)]
    pub(crate) fn size(&self) -> L {
        self.half_height + self.radius
    }

    /// The half extents of the cylinder's AABB, rounded up.
    #[inline(always)]
    pub(crate) fn reach(&self) -> Wide3<L> {
        let axis = self.unit_axis();
        let squares = axis.times(axis);
        // Each squared sine is the sum of the other two squared components, since one minus a square would cancel.
        let sines =
            squares.rotated() + squares.rotated().rotated() + Wide3::all(L::splat(UNDERFLOW));
        let across = Wide3::new(sines.x.sqrt(), sines.y.sqrt(), sines.z.sqrt()) * self.radius;
        (axis.abs() * self.half_height + across).scale(1.0 + 8.0 * ROUNDOFF)
    }

    /// The axis, renormalised by one step of Newton's method to remove the rounding error in its length.
    #[inline(always)]
    pub(crate) fn unit_axis(&self) -> Wide3<L> {
        self.axis + self.axis * (L::splat(1.0) - self.axis.length_squared()).scale(0.5)
    }

    #[inline(always)]
    pub(crate) fn relative_to(&self, origin: Wide3<L>) -> Self {
        Self { center: self.center - origin, ..*self }
    }
}
