use core::ops::{Add, Mul, Sub};

use super::Vec3;

/// A vector in `f64`, for constructions that round to `f32` once, at the end.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct DVec3(pub [f64; 3]);

impl DVec3 {
    pub(crate) const AXES: [Self; 3] =
        [Self([1.0, 0.0, 0.0]), Self([0.0, 1.0, 0.0]), Self([0.0, 0.0, 1.0])];

    #[inline]
    pub(crate) fn abs(self) -> Self {
        Self(self.0.map(f64::abs))
    }

    #[inline]
    pub(crate) fn length_squared(self) -> f64 {
        self.dot(self)
    }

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

    /// The rows of the inverse of the matrix with these columns; not finite if it has none.
    pub(crate) fn inverse_rows([a, b, c]: [Self; 3]) -> [Self; 3] {
        let faces = [b.cross(c), c.cross(a), a.cross(b)];
        let determinant = a.dot(faces[0]);
        // The determinant of dependent columns is a rounding error, and need not be zero.
        let noise = a.abs().dot(faces[0].abs()) * (8.0 * f64::EPSILON);
        let scale = if determinant.abs() > noise { 1.0 / determinant } else { f64::NAN };
        faces.map(|face| face * scale)
    }

    #[inline]
    pub(crate) fn round(self) -> Vec3 {
        Vec3::new(self.0[0] as f32, self.0[1] as f32, self.0[2] as f32)
    }
}

impl From<Vec3> for DVec3 {
    #[inline]
    fn from(vector: Vec3) -> Self {
        Self([vector.x.into(), vector.y.into(), vector.z.into()])
    }
}

impl Add for DVec3 {
    type Output = Self;
    #[inline]
    fn add(self, Self([x, y, z]): Self) -> Self {
        Self([self.0[0] + x, self.0[1] + y, self.0[2] + z])
    }
}

impl Sub for DVec3 {
    type Output = Self;
    #[inline]
    fn sub(self, Self([x, y, z]): Self) -> Self {
        Self([self.0[0] - x, self.0[1] - y, self.0[2] - z])
    }
}

impl Mul<f64> for DVec3 {
    type Output = Self;
    #[inline]
    fn mul(self, factor: f64) -> Self {
        Self([self.0[0] * factor, self.0[1] * factor, self.0[2] * factor])
    }
}
