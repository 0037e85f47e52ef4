//! Choosing a normal: of the directions on offer, the one with the widest gap along it.
//!
//! The direction between the nearest points would not do. It is noise when they almost coincide, and if
//! it leans by an angle, the gap along it is off by that angle times the length of the shapes.

use crate::kernel::triangles::Shadow;
use crate::lanes::{Lanes, Mask, Wide3};
use crate::math::Vec3;
use crate::math::tolerance::SQUARES;

/// The least and the greatest dot product of a unit axis with a vector from a point of `a` to one of `b`.
pub(super) type Extent<L> = [L; 2];

/// The extent along an axis of two centrally symmetric shapes, whose half widths on it sum to `reach`.
#[inline(always)]
pub(super) fn about<L: Lanes>(between_centers: L, reach: L) -> Extent<L> {
    [between_centers - reach, between_centers + reach]
}

#[derive(Clone, Copy)]
pub(super) struct Widest<L> {
    pub gap: L,
    axis: Wide3<L>,
    /// Negative if `b` lies against the axis.
    side: L,
}

impl<L: Lanes> Widest<L> {
    #[inline(always)]
    pub(super) fn none() -> Self {
        Self { gap: L::splat(f32::NEG_INFINITY), axis: Wide3::splat(Vec3::Y), side: L::zero() }
    }

    #[inline(always)]
    fn along(axis: Wide3<L>, [low, high]: Extent<L>) -> Self {
        Self { gap: low.max(-high), axis, side: low + high }
    }

    /// The unit normal of the widest gap, from `a` toward `b`.
    #[inline(always)]
    pub(super) fn normal(&self) -> Wide3<L> {
        Wide3::select(self.side.lt(L::zero()), -self.axis, self.axis)
    }

    /// The translation of `b` that leaves overlapping cores just touching; zero if they are apart.
    #[inline(always)]
    pub(super) fn shift(&self) -> Wide3<L> {
        self.normal() * (-self.gap).max(L::zero())
    }

    /// Takes the unit `axis` in the lanes where its gap is the widest so far. A tie or a NaN keeps the earlier axis.
    #[inline(always)]
    pub(super) fn offer(&mut self, axis: Wide3<L>, extent: Extent<L>) {
        let other = Self::along(axis, extent);
        self.take(other.gap.gt(self.gap), &other);
    }

    #[inline(always)]
    pub(super) fn offer_shadow(&mut self, shadow: &Shadow<L>) {
        self.offer(shadow.axis, [shadow.low, shadow.high]);
    }

    /// Offers a `direction` of any length, in those of the `lanes` where it can be normalised.
    #[inline(always)]
    pub(super) fn offer_in(
        &mut self,
        lanes: L::Mask,
        direction: Wide3<L>,
        extent: &impl Fn(Wide3<L>) -> Extent<L>,
    ) {
        let squared = direction.length_squared();
        let lanes = lanes & squared.ge(L::splat(SQUARES.start)) & squared.lt(L::splat(SQUARES.end));
        let axis = direction * squared.sqrt().inverse();
        let other = Self::along(axis, extent(axis));
        self.take(lanes & other.gap.gt(self.gap), &other);
    }

    #[inline(always)]
    pub(super) fn offer_direction(
        &mut self,
        direction: Wide3<L>,
        extent: &impl Fn(Wide3<L>) -> Extent<L>,
    ) {
        self.offer_in(L::everywhere(), direction, extent);
    }

    /// Offers a direction perpendicular to the longest of `edges`, in the lanes whose gap is still negative. Collinear
    /// cores propose nothing else, or only noise, and any direction across their line will do.
    #[inline(always)]
    pub(super) fn offer_across<const N: usize>(
        &mut self,
        edges: [Wide3<L>; N],
        grain: L,
        extent: &impl Fn(Wide3<L>) -> Extent<L>,
    ) {
        let lost = self.gap.lt(-grain);
        if lost.none() {
            return;
        }
        let mut longest = edges[0];
        for index in 1..N {
            longest =
                Wide3::select(edges[index].max_abs().gt(longest.max_abs()), edges[index], longest);
        }
        let (Wide3 { x, y, z }, zero) = (longest, L::zero());
        let across =
            Wide3::select(x.abs().lt(z.abs()), Wide3::new(zero, z, -y), Wide3::new(-y, x, zero))
                .unit();
        self.offer_in(
            lost,
            Wide3::select(across.is_number(), across, Wide3::splat(Vec3::Y)),
            extent,
        );
    }

    /// Takes `other` only where it is wider by more than `bias`.
    #[inline(always)]
    pub(super) fn merge(&mut self, other: &Self, bias: L) {
        self.take(other.gap.gt(self.gap + bias), other);
    }

    /// The lanes in which the gap is below the `distance` between two witness points by more than rounding can explain.
    #[inline(always)]
    pub(super) fn falls_short_of(&self, distance: L, grain: L) -> L::Mask {
        self.gap.lt(distance - (grain + grain))
    }

    #[inline(always)]
    pub(super) fn take(&mut self, lanes: L::Mask, other: &Self) {
        self.gap = L::select(lanes, other.gap, self.gap);
        self.axis = Wide3::select(lanes, other.axis, self.axis);
        self.side = L::select(lanes, other.side, self.side);
    }
}
