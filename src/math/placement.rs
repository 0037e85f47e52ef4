use bytemuck::{Pod, Zeroable};

use super::{Affine, DVec3, Vec3, axes_from_quat, orthonormalize};

/// A uniform scale, a rotation or mirror, and then a translation.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Placement {
    pub position: Vec3,
    pub axes: [Vec3; 3],
    /// NaN if the position, rotation or scale was not valid, so that every point maps to NaN.
    pub scale: f32,
}

impl Placement {
    pub(crate) const IDENTITY: Self =
        Self { position: Vec3::ZERO, axes: Affine::IDENTITY.axes, scale: 1.0 };
    pub(crate) const NOWHERE: Self = Self { scale: f32::NAN, ..Self::IDENTITY };

    /// Whether it leaves every point where it is. Inlined, each use would take 200 bytes of flash.
    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline)]
    pub(crate) fn is_identity(&self) -> bool {
        *self == Self::IDENTITY
    }

    /// A placement that rotates by a quaternion of any length. A negative `scale` mirrors through the origin.
    pub(crate) fn turned(position: Vec3, rotation: [f32; 4], scale: f32) -> Self {
        Self::new(position, axes_from_quat(rotation), scale)
    }

    /// A placement that rotates x, y and z onto `axes`, which are first made orthonormal.
    pub(crate) fn along(position: Vec3, axes: [Vec3; 3], scale: f32) -> Self {
        Self::new(position, orthonormalize(axes), scale)
    }

    fn new(position: Vec3, axes: Option<[Vec3; 3]>, scale: f32) -> Self {
        match axes.filter(|_| position.is_finite() && scale.is_finite()) {
            // A scale also measures lengths, so its sign moves into the axes.
            Some(axes) if scale < 0.0 => {
                Self { position, axes: axes.map(|axis| Vec3::ZERO - axis), scale: -scale }
            }
            Some(axes) => Self { position, axes, scale: scale.abs() },
            None => Self::NOWHERE,
        }
    }

    /// This placement in the local coordinates of `frame`. The rounding error scales with the distance between the two,
    /// and not with their distance from the origin.
    pub(crate) fn seen_from(&self, frame: &Self) -> Self {
        if self == frame {
            return Self::IDENTITY;
        }
        let rows = DVec3::inverse_rows(frame.axes.map(DVec3::from));
        let seen = |vector: DVec3| DVec3(rows.map(|row| row.dot(vector)));
        let offset = DVec3::from(self.position) - frame.position.into();
        Self {
            position: (seen(offset) * f64::from(frame.scale).recip()).round(),
            axes: self.axes.map(|axis| seen(axis.into()).round()),
            scale: self.scale / frame.scale,
        }
    }

    pub(crate) fn affine(&self) -> Affine {
        let [x, y, z] = self.axes;
        Affine {
            axes: [x * self.scale, y * self.scale, z * self.scale],
            translation: self.position,
        }
    }

    /// Rotates a local direction into the world, without scaling it. Adding zero turns -0.0 into 0.0.
    #[inline]
    pub(crate) fn turn(&self, Vec3 { x, y, z }: Vec3) -> Vec3 {
        self.axes[0] * x + self.axes[1] * y + self.axes[2] * z + Vec3::ZERO
    }

    pub(crate) fn turn_back(&self, direction: Vec3) -> Vec3 {
        let [x, y, z] = self.axes;
        Vec3::new(x.dot(direction), y.dot(direction), z.dot(direction))
    }

    #[inline]
    pub(crate) fn world_point(&self, local: Vec3) -> Vec3 {
        self.turn(local * self.scale) + self.position
    }

    pub(crate) fn local_vector(&self, vector: Vec3) -> Vec3 {
        self.turn_back(vector) / self.scale
    }

    pub(crate) fn local_point(&self, point: Vec3) -> Vec3 {
        self.local_vector(point - self.position)
    }
}

impl Affine {
    /// The point that this maps to `point`, with next to no rounding. It is not finite if this flattens space.
    pub(crate) fn preimage(&self, point: DVec3) -> DVec3 {
        let (offset, [x, y, z]) = (point - self.translation.into(), self.axes);
        let [u, v, w] = DVec3::inverse_rows([x.into(), y.into(), z.into()]);
        DVec3([u.dot(offset), v.dot(offset), w.dot(offset)])
    }

    pub(crate) fn image(&self, DVec3([x, y, z]): DVec3) -> DVec3 {
        let [u, v, w] = self.axes;
        DVec3::from(u) * x + DVec3::from(v) * y + DVec3::from(w) * z + self.translation.into()
    }
}
