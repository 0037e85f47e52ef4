use core::ops::Mul;

use bytemuck::{Pod, Zeroable};

use super::{DVec3, Eigen, Vec3, axes_from_quat, round_up};

/// Any affine map: rotation, mirror, shear and unequal scale, then a translation.
///
/// ```
/// # use widehit::{Affine, Sphere};
/// let pose = Affine::from_scale_rotation_translation([2.0; 3], [0.0, 0.0, 0.0, 1.0], [5.0, 0.0, 0.0]);
/// let ball = Sphere::new([0.0; 3], 1.0).transform(pose);
/// assert!(ball.abs_diff_eq(&Sphere::new([5.0, 0.0, 0.0], 2.0), 1e-4));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[repr(C)]
pub struct Affine {
    /// Where the unit vectors x, y and z go: the columns of the matrix.
    pub axes: [Vec3; 3],
    /// Where the origin goes.
    pub translation: Vec3,
}

impl Affine {
    /// The map that moves nothing.
    pub const IDENTITY: Self = Self { axes: [Vec3::X, Vec3::Y, Vec3::Z], translation: Vec3::ZERO };

    /// A map from the rows of a 3x4 matrix that acts on column vectors.
    pub fn from_rows(rows: [[f32; 4]; 3]) -> Self {
        let [x, y, z, translation] = [0, 1, 2, 3].map(|column| rows.map(|row| row[column]).into());
        Self { axes: [x, y, z], translation }
    }

    /// A translation alone.
    pub fn from_translation(translation: impl Into<Vec3>) -> Self {
        Self { translation: translation.into(), ..Self::IDENTITY }
    }

    /// Scales, turns by the quaternion `[x, y, z, w]` of any length, then translates.
    ///
    /// If the quaternion is zero or not finite, the map is NaN and makes every shape empty.
    pub fn from_scale_rotation_translation(
        scale: impl Into<Vec3>,
        rotation: impl Into<[f32; 4]>,
        translation: impl Into<Vec3>,
    ) -> Self {
        let [x, y, z] = axes_from_quat(rotation.into()).unwrap_or([Vec3::splat(f32::NAN); 3]);
        let scale = scale.into();
        Self { axes: [x * scale.x, y * scale.y, z * scale.z], translation: translation.into() }
    }

    /// The map that undoes this one; `None` if this one flattens space, or either is not finite.
    ///
    /// ```
    /// use widehit::{Affine, Vec3};
    ///
    /// let double = Affine::from_scale_rotation_translation([2.0; 3], [0.0, 0.0, 0.0, 1.0], [0.0; 3]);
    /// let to_world = Affine::from_translation(Vec3::X) * double; // doubles, then moves
    /// let to_local = to_world.inverse().unwrap();
    /// assert_eq!(Vec3::new(5.0, 2.0, 0.0).transform(to_local), Vec3::new(2.0, 1.0, 0.0));
    /// ```
    #[must_use]
    pub fn inverse(&self) -> Option<Self> {
        let back = DVec3::from(-self.translation);
        let rows = DVec3::inverse_rows(self.axes.map(DVec3::from)).map(|row @ DVec3([x, y, z])| {
            // Adding zero turns -0.0 into 0.0.
            [x, y, z, row.dot(back)].map(|entry| entry as f32 + 0.0)
        });
        rows.as_flattened().iter().all(|entry| entry.is_finite()).then(|| Self::from_rows(rows))
    }

    pub(crate) fn direction(&self, Vec3 { x, y, z }: Vec3) -> Vec3 {
        self.axes[0] * x + self.axes[1] * y + self.axes[2] * z
    }

    pub(crate) fn point(&self, point: Vec3) -> Vec3 {
        self.direction(point) + self.translation
    }

    /// The most by which any length grows, rounded up: the largest singular value.
    pub(crate) fn stretch(&self) -> f32 {
        let axes = self.axes.map(DVec3::from);
        let squared = Eigen::of_symmetric(axes.map(|a| axes.map(|b| a.dot(b)))).largest_value();
        round_up(libm::sqrt(squared) * (1.0 + 1e-14))
    }
}

impl Mul for Affine {
    type Output = Self;

    /// The map that applies `first`, and then this one.
    fn mul(self, first: Self) -> Self {
        let axes = first.axes.map(|axis| self.direction(axis));
        Self { axes, translation: self.point(first.translation) }
    }
}

impl Default for Affine {
    /// [`Affine::IDENTITY`].
    fn default() -> Self {
        Self::IDENTITY
    }
}
