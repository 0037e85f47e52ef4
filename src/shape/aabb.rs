use bytemuck::{Pod, Zeroable};

use super::{Layout, Twin};
use crate::lanes::{Lanes, Wide3};
use crate::math::Vec3;

/// A solid axis-aligned box. Its columns are min x, y, z and max x, y, z.
///
/// Bounds may be infinite.
///
/// ```
/// # use widehit::Aabb;
/// let room = Aabb::new([0.0; 3], [4.0, 2.0, 3.0]);
/// assert_eq!(room.volume(), 24.0);
/// assert!(room.intersects(&Aabb::new([4.0, 0.0, 0.0], [5.0; 3]))); // Touching counts.
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[repr(C)]
pub struct Aabb {
    /// The lowest corner.
    pub min: Vec3,
    /// The highest corner.
    pub max: Vec3,
}

impl Aabb {
    /// The box that meets nothing.
    pub const EMPTY: Self =
        Self { min: Vec3::splat(f32::INFINITY), max: Vec3::splat(f32::NEG_INFINITY) };
    pub(crate) const EVERYWHERE: Self =
        Self { min: Vec3::splat(f32::NEG_INFINITY), max: Vec3::splat(f32::INFINITY) };

    /// A box from its lowest and highest corners. It is empty if `min > max` on some axis.
    #[inline]
    pub fn new(min: impl Into<Vec3>, max: impl Into<Vec3>) -> Self {
        Self { min: min.into(), max: max.into() }
    }

    /// A box from any two opposite corners.
    #[inline]
    pub fn from_corners(a: impl Into<Vec3>, b: impl Into<Vec3>) -> Self {
        let (a, b) = (a.into(), b.into());
        if a.is_nan() || b.is_nan() { Self::EMPTY } else { Self::new(a.min(b), a.max(b)) }
    }

    /// A box from its centre and its full edge lengths. A negative size makes it empty.
    #[inline]
    pub fn from_center_size(center: impl Into<Vec3>, size: impl Into<Vec3>) -> Self {
        let (center, size) = (center.into(), size.into());
        let valid = size.to_array().iter().all(|&length| length >= 0.0);
        if valid { Self::new(center - size * 0.5, center + size * 0.5) } else { Self::EMPTY }
    }

    /// Whether it has a NaN, or `min > max` on some axis.
    #[inline]
    pub fn is_empty(&self) -> bool {
        !self.wide::<f32>().is_valid()
    }

    /// The centre; the origin if empty.
    #[inline]
    pub fn center(&self) -> Vec3 {
        if self.is_empty() { Vec3::ZERO } else { self.min * 0.5 + self.max * 0.5 }
    }

    /// The full edge lengths; zero if empty.
    #[inline]
    pub fn size(&self) -> Vec3 {
        if self.is_empty() { Vec3::ZERO } else { self.max - self.min }
    }

    /// Half the edge lengths; zero if empty.
    #[inline]
    pub fn half_extents(&self) -> Vec3 {
        self.size() * 0.5
    }

    /// The volume; zero if empty.
    pub fn volume(&self) -> f32 {
        box_volume(self.size())
    }

    /// The area of the six faces; zero if empty.
    pub fn surface_area(&self) -> f32 {
        box_area(self.size())
    }

    /// The largest magnitude of a coordinate. The box must not be empty.
    #[inline]
    pub(crate) fn max_abs(&self) -> f32 {
        self.max.max(-self.min).max_abs()
    }

    /// The corners. Bits 0, 1 and 2 of the index choose `max` on x, y and z.
    pub fn corners(&self) -> [Vec3; 8] {
        let ends = [self.min, self.max];
        core::array::from_fn(|i| Vec3::new(ends[i & 1].x, ends[i >> 1 & 1].y, ends[i >> 2 & 1].z))
    }
}

/// `a * b`, where zero times infinity is zero, so that an infinite flat box has no volume.
fn measure(a: f32, b: f32) -> f32 {
    if a == 0.0 || b == 0.0 { 0.0 } else { a * b }
}

pub(super) fn box_volume(size: Vec3) -> f32 {
    measure(measure(size.x, size.y), size.z)
}

pub(super) fn box_area(size: Vec3) -> f32 {
    2.0 * (measure(size.x, size.y) + measure(size.y, size.z) + measure(size.z, size.x))
}

impl Default for Aabb {
    /// The empty box.
    fn default() -> Self {
        Self::EMPTY
    }
}

#[derive(Clone, Copy, Debug)]
pub struct WideAabb<L> {
    pub min: Wide3<L>,
    pub max: Wide3<L>,
}

shape!(Aabb, WideAabb { min, max }, 6, |it| it.min.le(it.max));

impl<L: Lanes> WideAabb<L> {
    #[inline(always)]
    pub(crate) fn point(point: Wide3<L>) -> Self {
        Self { min: point, max: point }
    }

    #[inline(always)]
    pub(crate) fn center(&self) -> Wide3<L> {
        (self.min + self.max).scale(0.5)
    }

    #[inline(always)]
    pub(crate) fn half_extents(&self) -> Wide3<L> {
        (self.max - self.min).scale(0.5)
    }

    /// The lanes in which the two boxes meet, if neither is inverted.
    #[inline(always)]
    pub(crate) fn meets(&self, other: &Self) -> L::Mask {
        self.min.le(other.max) & other.min.le(self.max)
    }

    /// This box where `valid`, and [`Aabb::EMPTY`] elsewhere.
    #[inline(always)]
    pub(crate) fn or_empty(self, valid: L::Mask) -> Self {
        let empty = Aabb::EMPTY.wide::<L>();
        Self {
            min: Wide3::select(valid, self.min, empty.min),
            max: Wide3::select(valid, self.max, empty.max),
        }
    }

    /// Moves each face out by `reach`, rounding outward.
    #[inline(always)]
    pub(crate) fn grown(self, reach: Wide3<L>) -> Self {
        Self { min: self.min.sub_down(reach), max: self.max.add_up(reach) }
    }

    /// Moves each face out by `margin`, rounding outward. A negative or NaN margin counts as zero, and an empty
    /// box stays empty.
    #[inline(always)]
    pub(crate) fn padded(self, margin: f32) -> Self {
        self.grown(Wide3::all(L::splat(margin).max(L::zero()))).or_empty(self.is_valid())
    }

    /// The point of this box that is nearest to `point`.
    #[inline(always)]
    pub(crate) fn clamp(&self, point: Wide3<L>) -> Wide3<L> {
        point.max(self.min).min(self.max)
    }

    #[inline(always)]
    pub(crate) fn relative_to(&self, origin: Wide3<L>) -> Self {
        Self { min: self.min - origin, max: self.max - origin }
    }
}
