//! The separation of two shapes in each lane, and the pair of witness points that bounds their distance from above.

use crate::lanes::{Lanes, Mask, Wide3};
use crate::math::tolerance::{GRAIN, MARGIN_GRAINS};
use crate::shape::WideObb;

/// The signed distance, the normal and the witness points of two shapes, `a` and `b`, in each lane.
#[derive(Clone, Copy, Debug)]
pub struct WideSeparation<L> {
    /// Negative where they overlap.
    pub distance: L,
    /// From `a` toward `b`.
    pub normal: Wide3<L>,
    pub on_a: Wide3<L>,
    pub on_b: Wide3<L>,
    /// A length of the order of this pair's rounding errors: [`GRAIN`] times the pair's extent.
    pub grain: L,
}

impl WideSeparation<f32> {
    /// A placeholder whose distance is infinite, and so is within no margin.
    pub(crate) const NONE: Self = {
        let zero = Wide3 { x: 0.0, y: 0.0, z: 0.0 };
        Self { distance: f32::INFINITY, normal: zero, on_a: zero, on_b: zero, grain: 0.0 }
    };
}

impl<L: Lanes> WideSeparation<L> {
    /// [`NONE`](WideSeparation::NONE) in every lane.
    #[inline(always)]
    pub(super) fn endless() -> Self {
        let (zero, distance) = (Wide3::all(L::zero()), L::splat(f32::INFINITY));
        Self { distance, normal: zero, on_a: zero, on_b: zero, grain: L::zero() }
    }

    /// This separation with the shapes' roles exchanged.
    #[inline(always)]
    pub(crate) fn swapped(self) -> Self {
        Self { normal: -self.normal, on_a: self.on_b, on_b: self.on_a, ..self }
    }

    /// The lanes that have a manifold with this margin.
    #[inline(always)]
    pub(crate) fn is_within(&self, margin: L) -> L::Mask {
        self.distance.le(self.limit(margin))
    }

    /// This separation with a NaN distance in the lanes that are beyond `margin`, or `None` if all lanes are.
    ///
    /// The NaN keeps a distance that overflowed to infinity from being taken for one that clipping is yet to find.
    #[inline(always)]
    pub(super) fn within(self, margin: L) -> Option<Self> {
        let lanes = self.is_within(margin);
        let distance = L::select(lanes, self.distance, L::splat(f32::NAN));
        if lanes.none() { None } else { Some(Self { distance, ..self }) }
    }

    /// Whether every lane's distance is known and beyond `margin`, so that there is no manifold to compute.
    #[inline(always)]
    pub(super) fn is_beyond(&self, margin: L) -> bool {
        (self.is_within(margin) | !self.is_known()).none()
    }

    #[inline(always)]
    pub(super) fn limit(&self, margin: L) -> L {
        limit(margin, self.grain)
    }

    /// The lanes whose distance is known. An infinite distance is one that clipping is yet to find, along the normal.
    #[inline(always)]
    pub(super) fn is_known(&self) -> L::Mask {
        self.distance.lt(L::splat(f32::INFINITY))
    }

    /// This separation with its witness points moved to `on_a` and to `distance` from there along the normal. Its own
    /// distance is kept if it is known, and otherwise becomes `distance`.
    #[inline(always)]
    pub(super) fn at(&self, on_a: Wide3<L>, distance: L) -> Self {
        let on_b = on_a + self.normal * distance;
        Self { distance: L::select(self.is_known(), self.distance, distance), on_a, on_b, ..*self }
    }

    /// Selects `other` in the given `lanes`, and `self` in the rest. The `grain` always comes from `self`.
    #[inline(always)]
    pub(crate) fn or_else(&self, lanes: L::Mask, other: &Self) -> Self {
        Self {
            distance: L::select(lanes, other.distance, self.distance),
            normal: Wide3::select(lanes, other.normal, self.normal),
            on_a: Wide3::select(lanes, other.on_a, self.on_a),
            on_b: Wide3::select(lanes, other.on_b, self.on_b),
            grain: self.grain,
        }
    }

    /// Turns the separation of two cores, such as a capsule's segment, into that of the shapes that the
    /// radii grow them to.
    #[inline(always)]
    pub(super) fn rounded(self, radius_a: Option<L>, radius_b: L) -> Self {
        let (radii, on_a) = match radius_a {
            Some(radius) => (radius + radius_b, self.on_a + self.normal * radius),
            None => (radius_b, self.on_a),
        };
        Self {
            distance: self.distance - radii,
            on_a,
            on_b: self.on_b - self.normal * radius_b,
            grain: self.grain + radii.scale(GRAIN),
            ..self
        }
    }

    /// Converts this separation to the outer frame from a frame whose origin is at `origin`.
    #[inline(always)]
    pub(super) fn moved(self, origin: Wide3<L>) -> Self {
        Self { on_a: self.on_a + origin, on_b: self.on_b + origin, ..self }
    }

    /// Converts this separation from a box's own frame to the frame that the box is in.
    #[inline(always)]
    pub(super) fn placed(self, WideObb { center, axes, .. }: &WideObb<L>) -> Self {
        let (on_a, on_b) = (self.on_a.combine(axes), self.on_b.combine(axes));
        Self { normal: self.normal.combine(axes), on_a, on_b, ..self }.moved(*center)
    }
}

/// The greatest distance that counts as within `margin`, so that rounding loses no contact.
#[inline(always)]
pub(super) fn limit<L: Lanes>(margin: L, grain: L) -> L {
    (margin + grain.scale(MARGIN_GRAINS)).min(L::splat(f32::MAX))
}

/// The nearest pair of points found so far, one on each of the shapes `a` and `b`.
#[derive(Clone, Copy)]
pub(super) struct Witness<L> {
    pub on_a: Wide3<L>,
    /// The vector from `on_a` to the point on `b`.
    pub offset: Wide3<L>,
    pub squared: L,
}

impl<L: Lanes> Witness<L> {
    #[inline(always)]
    pub(super) fn new(on_a: Wide3<L>, offset: Wide3<L>) -> Self {
        Self { on_a, offset, squared: offset.length_squared() }
    }

    /// A pair that any other is nearer than.
    #[inline(always)]
    pub(super) fn none() -> Self {
        let zero = Wide3::all(L::zero());
        Self { on_a: zero, offset: zero, squared: L::splat(f32::INFINITY) }
    }

    /// The nearer of two pairs in each lane. A tie or a NaN keeps `self`.
    #[inline(always)]
    pub(super) fn or_nearer(self, other: Self) -> Self {
        self.or_else(other.squared.lt(self.squared), other)
    }

    #[inline(always)]
    pub(super) fn or_else(self, lanes: L::Mask, other: Self) -> Self {
        Self {
            on_a: Wide3::select(lanes, other.on_a, self.on_a),
            offset: Wide3::select(lanes, other.offset, self.offset),
            squared: L::select(lanes, other.squared, self.squared),
        }
    }

    /// The separation of two cores that have `gap` along `normal`, where these witness points were found with `b` moved
    /// by `shift`. Between cores that are apart, the points give a more accurate distance than the gap does.
    #[inline(always)]
    pub(super) fn separation(
        self,
        gap: L,
        normal: Wide3<L>,
        shift: Wide3<L>,
        grain: L,
    ) -> WideSeparation<L> {
        let distance = L::select(gap.gt(L::zero()), self.squared.sqrt().max(gap), gap);
        WideSeparation {
            distance,
            normal,
            on_a: self.on_a,
            on_b: self.on_a + self.offset - shift,
            grain,
        }
    }
}
