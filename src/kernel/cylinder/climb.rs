//! The normal at which a rim comes nearest to an edge, or to another rim, within one plane of directions.
//!
//! The plane has the directions `slope * x + w`, where `x` is a diameter of each rim, and `w` is a unit vector across
//! that. Seen along the plane's normal a rim is an ellipse, so this is the old problem of a geodetic latitude. Times
//! the direction's length, the gap is
//!
//! ```text
//! slope * beside + above - sum of radius * sqrt(slope² + sine²)
//! ```
//!
//! where `sine` is the part of `w` that lies in the plane of a rim. The gap rises with the slope while
//!
//! ```text
//! shortfall = beside - slope * (above + sum of radius * (1 - sine²) / sqrt(slope² + sine²))
//! ```
//!
//! is positive. That is convex in the slope, whatever the sign of `above`. So Newton's method from zero rises to the
//! first peak and never passes it, as in Fukushima, "Fast transform from geocentric to geodetic coordinates" (1999).

use crate::lanes::{Lanes, Mask};
use crate::math::tolerance::ROUNDOFF;

/// The limit on Newton steps. Most climbs take three, but near the tip of a flat ellipse each step only
/// halves the shortfall.
const MAX_STEPS: usize = 32;

/// Stands for an infinite slope.
pub(in crate::kernel) const STEEPEST: f32 = 1.0 / ROUNDOFF;

/// A cylinder's rim projected on the plane of directions `slope * x + w`, where it is an ellipse.
#[derive(Clone, Copy)]
pub(in crate::kernel) struct Rim<L> {
    /// The length of the part of `w` that lies in the rim's plane. It is never zero, so that a flat ellipse still has a
    /// point for each slope.
    pub sine: L,
    /// The radius, times one minus the square of the sine.
    pub weight: L,
}

impl<L: Lanes> Rim<L> {
    #[inline(always)]
    pub(in crate::kernel) fn new(radius: L, sine: L, cosine: L) -> Self {
        Self { sine: sine.abs().max(L::splat(ROUNDOFF)), weight: radius * cosine.squared() }
    }

    /// The length of the part of the direction `slope * x + w` that lies in the rim's plane.
    #[inline(always)]
    pub(in crate::kernel) fn spread(&self, slope: L) -> L {
        (slope.squared() + self.sine.squared()).sqrt()
    }
}

/// The other shape's offset in the plane of directions `slope * x + w`: `beside` along `x`, and `above` along `w`.
#[derive(Clone, Copy)]
pub(in crate::kernel) struct Meridian<L> {
    /// The offset along `x`. It is not negative where the climb starts.
    pub beside: L,
    pub above: L,
}

/// The slope beyond which another edge of the other shape becomes the nearest, and that edge's offset.
pub(in crate::kernel) type Bend<L> = (L, Meridian<L>);

impl<L: Lanes> Meridian<L> {
    /// Finds by Newton's method the slope at which the gap first peaks, in the `active` lanes; [`STEEPEST`] if it
    /// never does. The gap there is within `slack` of the peak's, and the nearest points are within `slack` of
    /// facing each other.
    #[inline(always)]
    pub(in crate::kernel) fn climb<const N: usize>(
        mut self,
        rims: [Rim<L>; N],
        mut bend: Option<Bend<L>>,
        slack: L,
        mut active: L::Mask,
    ) -> L {
        let (zero, steepest) = (L::zero(), L::splat(STEEPEST));
        let mut beyond = self.beside;
        for rim in rims {
            beyond = beyond - rim.weight;
        }
        // Start from a lower bound on the peak's slope, which holds because no rim takes more than its weight
        // from the shortfall.
        let mut next = L::select(beyond.gt(zero), beyond / self.above.max(zero), zero);
        let mut slope = zero;
        for _ in 0..MAX_STEPS {
            if let Some((at, other)) = &mut bend {
                let bends = active & next.gt(*at);
                self.beside = L::select(bends, other.beside, self.beside);
                self.above = L::select(bends, other.above, self.above);
                (next, *at) = (next.min(*at), L::select(bends, L::splat(f32::INFINITY), *at));
            }
            slope = L::select(active, next.min(steepest), slope);
            let (mut lean, mut stiffness) = (self.above, self.above);
            for rim in rims {
                let inverse = rim.spread(slope).inverse();
                lean = lean + rim.weight * inverse;
                stiffness = stiffness + rim.weight * inverse * (rim.sine * inverse).squared();
            }
            let shortfall = self.beside - slope * lean;
            active = active & shortfall.gt(slack) & slope.lt(steepest);
            if active.none() {
                break;
            }
            next = slope + shortfall / stiffness.max(zero);
        }
        slope
    }
}
