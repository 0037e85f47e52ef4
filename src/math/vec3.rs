use core::fmt;
use core::ops::{Add, AddAssign, Div, Mul, Neg, Sub, SubAssign};

use bytemuck::{Pod, Zeroable};

/// A point or a direction.
///
/// Constructors take `impl Into<Vec3>`, so an array or a tuple will do in its place.
///
/// ```
/// # use widehit::Vec3;
/// let offset = Vec3::new(4.0, 4.0, 0.0) - Vec3::X;
/// assert_eq!((offset.length(), offset.to_array()), (5.0, [3.0, 4.0, 0.0]));
/// ```
#[derive(Clone, Copy, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Vec3 {
    /// The first coordinate.
    pub x: f32,
    /// The second coordinate.
    pub y: f32,
    /// The third coordinate.
    pub z: f32,
}

impl Vec3 {
    /// The origin.
    pub const ZERO: Self = Self::splat(0.0);
    /// The unit vector along x.
    pub const X: Self = Self::new(1.0, 0.0, 0.0);
    /// The unit vector along y.
    pub const Y: Self = Self::new(0.0, 1.0, 0.0);
    /// The unit vector along z.
    pub const Z: Self = Self::new(0.0, 0.0, 1.0);

    /// A vector from its coordinates.
    #[inline]
    pub const fn new(x: f32, y: f32, z: f32) -> Self {
        Self { x, y, z }
    }

    /// A vector with three equal coordinates.
    #[inline]
    pub const fn splat(value: f32) -> Self {
        Self::new(value, value, value)
    }

    /// The coordinates as `[x, y, z]`.
    #[inline]
    pub const fn to_array(self) -> [f32; 3] {
        [self.x, self.y, self.z]
    }

    /// The dot product.
    #[inline]
    pub fn dot(self, other: Self) -> f32 {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    /// The right-handed cross product.
    #[inline]
    pub fn cross(self, other: Self) -> Self {
        Self::new(
            self.y * other.z - self.z * other.y,
            self.z * other.x - self.x * other.z,
            self.x * other.y - self.y * other.x,
        )
    }

    /// The Euclidean length.
    #[inline]
    pub fn length(self) -> f32 {
        super::sqrt(self.dot(self))
    }

    /// The unit vector in this direction, or `None` for a zero or non-finite vector.
    #[inline]
    pub fn normalized(self) -> Option<Self> {
        // Dividing by the largest coordinate first keeps the squares in range.
        let is_in_range = super::tolerance::SQUARES.contains(&self.dot(self));
        let scaled = if is_in_range { self } else { self / self.max_abs() };
        (is_in_range || scaled.is_finite()).then(|| scaled / scaled.length())
    }

    /// Whether no coordinate is infinite or NaN.
    #[inline]
    pub fn is_finite(self) -> bool {
        self.x.is_finite() && self.y.is_finite() && self.z.is_finite()
    }

    #[inline]
    pub(crate) fn is_nan(self) -> bool {
        self.x.is_nan() || self.y.is_nan() || self.z.is_nan()
    }

    #[inline]
    pub(crate) fn min(self, other: Self) -> Self {
        self.zip(other, super::min)
    }

    #[inline]
    pub(crate) fn max(self, other: Self) -> Self {
        self.zip(other, super::max)
    }

    /// The product on each axis.
    #[inline]
    pub(crate) fn times(self, other: Self) -> Self {
        self.zip(other, f32::mul)
    }

    #[inline]
    pub(crate) fn max_abs(self) -> f32 {
        super::max(super::max(self.x.abs(), self.y.abs()), self.z.abs())
    }

    #[inline]
    fn zip(self, other: Self, op: impl Fn(f32, f32) -> f32) -> Self {
        Self::new(op(self.x, other.x), op(self.y, other.y), op(self.z, other.z))
    }
}

impl Add for Vec3 {
    type Output = Self;
    #[inline]
    fn add(self, other: Self) -> Self {
        self.zip(other, f32::add)
    }
}

impl Sub for Vec3 {
    type Output = Self;
    #[inline]
    fn sub(self, other: Self) -> Self {
        self.zip(other, f32::sub)
    }
}

impl Mul<f32> for Vec3 {
    type Output = Self;
    #[inline]
    fn mul(self, factor: f32) -> Self {
        self.zip(Self::splat(factor), f32::mul)
    }
}

impl Mul<Vec3> for f32 {
    type Output = Vec3;
    #[inline]
    fn mul(self, vector: Vec3) -> Vec3 {
        vector * self
    }
}

impl Div<f32> for Vec3 {
    type Output = Self;
    #[inline]
    fn div(self, divisor: f32) -> Self {
        self.zip(Self::splat(divisor), f32::div)
    }
}

impl Neg for Vec3 {
    type Output = Self;
    #[inline]
    fn neg(self) -> Self {
        Self::new(-self.x, -self.y, -self.z)
    }
}

impl AddAssign for Vec3 {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Vec3 {
    #[inline]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

impl From<[f32; 3]> for Vec3 {
    #[inline]
    fn from([x, y, z]: [f32; 3]) -> Self {
        Self::new(x, y, z)
    }
}

impl From<(f32, f32, f32)> for Vec3 {
    #[inline]
    fn from((x, y, z): (f32, f32, f32)) -> Self {
        Self::new(x, y, z)
    }
}

impl From<Vec3> for [f32; 3] {
    #[inline]
    fn from(vector: Vec3) -> Self {
        vector.to_array()
    }
}

impl fmt::Debug for Vec3 {
    /// Stays on one line under `{:#?}` too, and passes a precision on to the coordinates.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (lead, value) in ["(", ", ", ", "].into_iter().zip(self.to_array()) {
            f.write_str(lead)?;
            value.fmt(f)?;
        }
        f.write_str(")")
    }
}
