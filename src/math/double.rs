use core::ops::{Add, Mul, Sub};

use super::Vec3;

/// A vector in `f64`, for constructions that round to `f32` once, at the end.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct DVec3(pub [f64; 3]);

impl DVec3 {
    #[inline]
    pub(crate) fn dot(self, other: Self) -> f64 {
        let (a, b) = (self.0, other.0);
        a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
    }

    #[inline]
    pub(crate) fn cross(self, other: Self) -> Self {
        let (a, b) = (self.0, other.0);
        Self([a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]])
    }

    #[inline]
    pub(crate) fn length(self) -> f64 {
        libm::sqrt(self.dot(self))
    }

    /// The unit vector in this direction, or `None` for a zero or non-finite vector.
    #[inline]
    pub(crate) fn normalized(self) -> Option<Self> {
        let length = self.length();
        length.is_normal().then(|| self * (1.0 / length))
    }

    #[inline]
    pub(crate) fn round(self) -> Vec3 {
        Vec3::from(self.0.map(|value| value as f32))
    }
}

impl From<Vec3> for DVec3 {
    #[inline]
    fn from(vector: Vec3) -> Self {
        Self(vector.to_array().map(f64::from))
    }
}

impl Add for DVec3 {
    type Output = Self;
    #[inline]
    fn add(self, other: Self) -> Self {
        Self([0, 1, 2].map(|axis| self.0[axis] + other.0[axis]))
    }
}

impl Sub for DVec3 {
    type Output = Self;
    #[inline]
    fn sub(self, other: Self) -> Self {
        Self([0, 1, 2].map(|axis| self.0[axis] - other.0[axis]))
    }
}

impl Mul<f64> for DVec3 {
    type Output = Self;
    #[inline]
    fn mul(self, factor: f64) -> Self {
        Self(self.0.map(|value| value * factor))
    }
}
