//! The orientation of a box, and the box with that orientation around a cloud.

use super::cloud::Cloud;
use super::{MEASURING_ERROR, round_up};
use crate::math::{self, DVec3, Vec3};
use crate::shape::Obb;

/// Right-handed orthonormal axes.
#[derive(Clone, Copy)]
pub(super) struct Frame(pub [DVec3; 3]);

impl Frame {
    pub(super) const WORLD: Self = Self(DVec3::AXES);

    /// Some frame whose last axis points along `direction`, unless that is zero.
    pub(super) fn about(direction: DVec3) -> Option<Self> {
        let axis = direction.normalized()?;
        let helper = DVec3::AXES[usize::from(axis.0[0].abs() > 0.5)];
        let second = axis.cross(helper).normalized()?;
        Some(Self([second.cross(axis), second, axis]))
    }

    /// This frame turned about `turn` by twice the arc tangent of its length (Cayley's formula).
    pub(super) fn turned(self, turn: DVec3) -> Self {
        let factor = 2.0 / (1.0 + turn.length_squared());
        Self(self.0.map(|axis| axis + turn.cross(axis + turn.cross(axis)) * factor))
    }

    /// The sum of the axes, weighted by `local`.
    pub(super) fn to_world(self, DVec3([x, y, z]): DVec3) -> DVec3 {
        self.0[0] * x + self.0[1] * y + self.0[2] * z
    }

    /// The box with these axes, rounded to `f32`, that holds every point.
    pub(super) fn enclose(self, cloud: Cloud<'_>) -> Obb {
        let axes = self.0.map(DVec3::round);
        // Rounded axes are slightly skewed, so a point's coordinates come from their inverse and not from dot products
        // with them.
        let inverse = DVec3::inverse_rows(axes.map(DVec3::from));

        let extremes = cloud.extremes(&inverse);
        let middle = [0, 1, 2].map(|i| (extremes[i][0] + extremes[i][1]).dot(inverse[i]) * 0.5);
        let center = (cloud.anchor + Self(axes.map(DVec3::from)).to_world(DVec3(middle))).round();
        // The centre can lie beyond every point, and so beyond the range of `f32`.
        let center = center.min(Vec3::splat(f32::MAX)).max(Vec3::splat(f32::MIN));

        let errors = inverse.map(|row| row.abs() * MEASURING_ERROR);
        let reach = cloud.fold([0.0; 3], |reach, point| {
            let offset = point - center.into();
            let along = |i: usize| offset.dot(inverse[i]).abs() + offset.abs().dot(errors[i]);
            core::array::from_fn(|i| math::max(reach[i], along(i)))
        });
        Obb { center, half_extents: reach.map(round_up).into(), axes }
    }
}
