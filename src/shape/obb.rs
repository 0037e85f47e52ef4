use bytemuck::{Pod, Zeroable};

use super::aabb::{box_area, box_volume};
use super::{Aabb, Layout, Twin, WideAabb};
use crate::lanes::{Lanes, Wide3};
use crate::math::{self, Vec3, tolerance};

/// A solid oriented box: its centre, plus or minus each axis times up to its half extent.
///
/// Its columns are centre x, y, z, the three half extents, and x, y, z of each axis in turn.
///
/// ```
/// # use widehit::Obb;
/// // A plank along x, turned by a quarter about z.
/// let turn = [0.0, 0.0, 0.5_f32.sqrt(), 0.5_f32.sqrt()];
/// let plank = Obb::from_quat([0.0; 3], [2.0, 0.1, 0.1], turn);
/// assert!(plank.contains(&[0.0, 1.9, 0.0]) && !plank.contains(&[1.9, 0.0, 0.0]));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[repr(C)]
pub struct Obb {
    /// The centre.
    pub center: Vec3,
    /// The distance from the centre to the faces, along each axis.
    pub half_extents: Vec3,
    /// The directions of the edges, orthonormal within [`AXIS_TOLERANCE`](Self::AXIS_TOLERANCE).
    pub axes: [Vec3; 3],
}

impl Obb {
    /// The box that meets nothing.
    pub const EMPTY: Self = Self {
        center: Vec3::ZERO,
        half_extents: Vec3::splat(-1.0),
        axes: [Vec3::X, Vec3::Y, Vec3::Z],
    };

    /// How far the dot product of two axes may be from 0, or of an axis with itself from 1.
    ///
    /// The constructors meet this bound, 2^-20. Axes that you write into the field or into columns
    /// must meet it too, or a test may miss.
    pub const AXIS_TOLERANCE: f32 = tolerance::AXIS_ERROR;

    /// A box along `axes`, which are made orthonormal.
    ///
    /// The first keeps its direction, the second stays in the plane of the first two, and the third
    /// keeps its side. If the first two span no plane, or any is not finite, the box is empty.
    pub fn from_axes(
        center: impl Into<Vec3>,
        half_extents: impl Into<Vec3>,
        axes: [impl Into<Vec3>; 3],
    ) -> Self {
        Self::oriented(
            center.into(),
            half_extents.into(),
            math::orthonormalize(axes.map(Into::into)),
        )
    }

    /// A box turned by the quaternion `[x, y, z, w]`, which need not have unit length.
    ///
    /// If the quaternion is zero or not finite, the box is empty.
    pub fn from_quat(
        center: impl Into<Vec3>,
        half_extents: impl Into<Vec3>,
        rotation: impl Into<[f32; 4]>,
    ) -> Self {
        Self::oriented(center.into(), half_extents.into(), math::axes_from_quat(rotation.into()))
    }

    fn oriented(center: Vec3, half_extents: Vec3, axes: Option<[Vec3; 3]>) -> Self {
        axes.map_or(Self::EMPTY, |axes| Self { center, half_extents, axes })
    }

    /// The OBB that equals a finite AABB, rounded to nearest.
    #[inline]
    pub(crate) fn around(aabb: &Aabb) -> Self {
        Self {
            center: aabb.center(),
            half_extents: aabb.half_extents(),
            axes: [Vec3::X, Vec3::Y, Vec3::Z],
        }
    }

    /// Whether it has a NaN or a negative half extent.
    #[inline]
    pub fn is_empty(&self) -> bool {
        !self.wide::<f32>().is_valid()
    }

    /// The full edge lengths; zero if empty.
    pub fn size(&self) -> Vec3 {
        if self.is_empty() { Vec3::ZERO } else { self.half_extents * 2.0 }
    }

    /// The volume; zero if empty.
    pub fn volume(&self) -> f32 {
        box_volume(self.size())
    }

    /// The area of the six faces; zero if empty.
    pub fn surface_area(&self) -> f32 {
        box_area(self.size())
    }

    /// The corners, rounded to nearest. Bits 0, 1 and 2 of the index choose each axis's far end.
    pub fn corners(&self) -> [Vec3; 8] {
        let obb = self.wide::<f32>();
        let local = super::Aabb::new(-self.half_extents, self.half_extents);
        local.corners().map(|corner| (obb.center + Wide3::splat(corner).combine(&obb.axes)).into())
    }
}

impl Default for Obb {
    /// The empty box.
    fn default() -> Self {
        Self::EMPTY
    }
}

#[derive(Clone, Copy, Debug)]
pub struct WideObb<L> {
    pub center: Wide3<L>,
    pub half_extents: Wide3<L>,
    pub axes: [Wide3<L>; 3],
}

shape!(Obb, WideObb { center, half_extents, axes }, 15, |it| {
    let [x, y, z] = it.axes;
    it.has_size() & it.center.is_number() & (x + y + z).sum().is_number()
});

impl<L: Lanes> WideObb<L> {
    /// The OBB that equals a finite AABB, rounded to nearest.
    #[inline(always)]
    pub(crate) fn around(aabb: &WideAabb<L>) -> Self {
        Self { center: aabb.center(), half_extents: aabb.half_extents(), ..Obb::EMPTY.wide() }
    }

    /// Half the size of the box along x, y and z, before any allowance for rounding.
    #[inline(always)]
    pub(crate) fn reach(&self) -> Wide3<L> {
        self.half_extents.combine(&[self.axes[0].abs(), self.axes[1].abs(), self.axes[2].abs()])
    }

    /// One of the eight corners. Bits 0, 1 and 2 of `index` choose the positive end of each axis.
    #[inline(always)]
    pub(crate) fn corner(&self, index: usize) -> Wide3<L> {
        let mut corner = self.center;
        for axis in 0..3 {
            let edge = self.axes[axis] * self.half_extents.on(axis);
            corner = if index >> axis & 1 == 1 { corner + edge } else { corner - edge };
        }
        corner
    }

    /// The lanes with no negative or NaN half extent. Most tests need no other check, since a NaN in another field
    /// fails them anyway.
    #[inline(always)]
    pub(crate) fn has_size(&self) -> L::Mask {
        Wide3::all(L::zero()).le(self.half_extents)
    }

    /// This box in its own frame.
    #[inline(always)]
    pub(crate) fn own_bounds(&self) -> WideAabb<L> {
        WideAabb { min: -self.half_extents, max: self.half_extents }
    }

    /// The same box, seen from the centre of `frame` along its axes.
    #[inline(always)]
    pub(crate) fn in_frame_of(&self, frame: &Self) -> Self {
        let [x, y, z] = self.axes;
        Self {
            center: frame.local(self.center),
            half_extents: self.half_extents,
            axes: [x.along(&frame.axes), y.along(&frame.axes), z.along(&frame.axes)],
        }
    }

    #[inline(always)]
    pub(crate) fn relative_to(&self, origin: Wide3<L>) -> Self {
        Self { center: self.center - origin, ..*self }
    }

    /// The coordinates of `point` in this box's frame.
    #[inline(always)]
    pub(crate) fn local(&self, point: Wide3<L>) -> Wide3<L> {
        (point - self.center).along(&self.axes)
    }
}
