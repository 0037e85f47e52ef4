//! The directions in which a rim of one cylinder meets the side or a rim of another.
//!
//! Both are symmetric about the plane of their two axes. So each direction is a unit vector of that plane, its
//! *bearing*, plus some slope times the plane's normal, and a [climb](Meridian) finds the best slope. That leaves a
//! search for the bearing, over which the gap is smooth but for four creases: along each axis, and across it. Across an
//! axis, the climb is that of one cylinder's side against the other's rim. Between the creases, two rims meet.
//!
//! 1. Climb at each crease. In a deep overlap there may be no peak at either axis and yet one between them, so also
//!    climb where the two rims together are most curved.
//! 2. From each of these five starts, go uphill by Newton's method until the gap peaks or the next start comes. The
//!    highest goes first. One is left out if the gap still rises steeply at its neighbour.
//!
//! The gap is most concave near the axes, so a peak between two starts is reached from one of them. That the widest is
//! always found is not proved, and rests on the tests.

use super::flats::CLIMB_SLACK;
use super::leaning::Leaning;
use super::search::Search;
use crate::kernel::cylinder::{Meridian, Rim, STEEPEST, Upright, sign};
use crate::lanes::{Lanes, Mask, Wide3, inlined};
use crate::math::tolerance::ROUNDOFF;

const STARTS: usize = 5;

/// The limit on steps of the search for a bearing. Newton's method takes about four, but between axes that are all but
/// parallel, each step goes only half as far again.
const MAX_STEPS: usize = 48;

/// The fraction of the sector between two starts that one step may cross, until a peak is bracketed. Where the gap is
/// negative it can fall and rise again, and a longer step might not notice.
const STRIDE: f32 = 0.25;

/// If the gap at a start rises by more than this many times its depth per radian, no peak lies shortly before that
/// start, and the search toward it is skipped.
const STEEP_RISE: f32 = 2.0;

/// A direction in the plane of the two cylinders' axes, as the sine and the cosine of its angle from each axis.
#[derive(Clone, Copy)]
struct Bearing<L> {
    sines: [L; 2],
    cosines: [L; 2],
}

impl<L: Lanes> Bearing<L> {
    #[inline(always)]
    fn zip(self, other: Self, join: impl Fn(L, L) -> L) -> Self {
        let both = inlined!(|a: [L; 2], b: [L; 2]| [join(a[0], b[0]), join(a[1], b[1])]);
        Self { sines: both(self.sines, other.sines), cosines: both(self.cosines, other.cosines) }
    }

    #[inline(always)]
    fn times(self, factor: L) -> Self {
        self.zip(self, inlined!(|value, _| value * factor))
    }

    /// Interpolates linearly from this bearing to `other` by `blend`. Returns the normalised result, and its squared
    /// length before that.
    #[inline(always)]
    fn toward(self, other: Self, blend: L) -> (Self, L) {
        let mixed =
            self.zip(other, inlined!(|from, to| from * (L::splat(1.0) - blend) + to * blend));
        let squared = mixed.sines[0].squared() + mixed.cosines[0].squared();
        (mixed.times(squared.sqrt().inverse()), squared)
    }

    #[inline(always)]
    fn select(lanes: L::Mask, yes: Self, no: Self) -> Self {
        yes.zip(no, inlined!(|yes, no| L::select(lanes, yes, no)))
    }

    /// This bearing, rotated by a quarter turn.
    #[inline(always)]
    fn turned(self) -> Self {
        Self { sines: self.cosines, cosines: [-self.sines[0], -self.sines[1]] }
    }

    /// The signs of the sines and cosines of every bearing between this start and the `next`.
    #[inline(always)]
    fn signs_toward(self, next: Self) -> Self {
        self.zip(next, inlined!(|own, other| sign(own + other)))
    }
}

/// The direction with the widest gap among those that share one bearing.
#[derive(Clone, Copy)]
struct Peak<L> {
    bearing: Bearing<L>,
    slope: L,
    gap: L,
    /// The length of the direction that has this slope, before it is made a unit vector.
    length: L,
    rims: [Rim<L>; 2],
    inverse_spreads: [L; 2],
}

/// The result of the climb at one of the five bearings from which the search starts.
#[derive(Clone, Copy)]
struct Start<L> {
    /// One, or minus one if the climb used the opposite of the start's bearing.
    side: L,
    slope: L,
    gap: L,
    /// How the gap rises toward the previous start, and toward the next. Both are NaN if the climb found no peak.
    rises: [L; 2],
}

struct Rims<'a, L> {
    own: Upright<L>,
    other: &'a Leaning<L>,
    /// How far the other's centre is from the plane of the axes.
    beside: L,
    grain: L,
}

#[inline(always)]
pub(super) fn propose<L: Lanes>(other: &Leaning<L>, search: &mut Search<L>) {
    let rims = Rims {
        own: search.own,
        other,
        beside: other.center.dot(other.diameters()[0]),
        grain: search.grain,
    };
    let (bearings, zero) = (rims.bearings(), L::zero());
    let mut starts = [Start { side: zero, slope: zero, gap: zero, rises: [zero; 2] }; STARTS];
    for index in 0..STARTS {
        starts[index] =
            rims.start(search, [bearings[index], bearings[index + 1], bearings[index + 2]]);
    }
    let mut waiting = [!L::everywhere(); STARTS];
    for index in 0..STARTS {
        waiting[index] = rims.is_worth_going(&starts, index);
    }
    for _ in 0..STARTS {
        let (mut lanes, mut from, mut to) = (!L::everywhere(), bearings[0], bearings[0]);
        let [mut place, mut side, mut slope, mut gap, mut sense] = [zero; 5];
        for index in 0..STARTS {
            let start = &starts[index];
            let (is_higher, goes_on) =
                (waiting[index] & (start.gap.gt(gap) | !lanes), !start.rises[1].lt(zero));
            let pick = inlined!(|new: L, old: L| L::select(is_higher, new, old));
            (side, slope, gap) =
                (pick(start.side, side), pick(start.slope, slope), pick(start.gap, gap));
            (place, sense) =
                (pick(L::splat(index as f32), place), pick(sign(start.rises[1]), sense));
            from = Bearing::select(is_higher, bearings[index + 1], from);
            to = Bearing::select(
                is_higher,
                Bearing::select(goes_on, bearings[index + 2], bearings[index]),
                to,
            );
            lanes = lanes | is_higher;
        }
        if search.is_done() || (lanes & search.open).none() {
            return;
        }
        for index in 0..STARTS {
            waiting[index] = waiting[index] & (place - L::splat(index as f32)).abs().gt(zero);
        }
        rims.ascend(
            search,
            rims.peak(from.times(side), slope),
            (to.times(side), sense),
            lanes & search.open,
        );
    }
}

impl<L: Lanes> Rims<'_, L> {
    /// The bearings of the five starts, in order over half a turn. An extra one at each end gives the first and the
    /// last start a second neighbour.
    #[inline(always)]
    fn bearings(&self) -> [Bearing<L>; STARTS + 2] {
        let (zero, one, own, &Leaning { radius, sine, cosine, .. }) =
            (L::zero(), L::splat(1.0), self.own.radius, self.other);
        let first = Bearing { sines: [zero, -sine], cosines: [one, cosine] };
        let second = Bearing { sines: [sine, zero], cosines: [cosine, one] };
        // The rims are most curved along the principal axis of the two axes, if each weighs as much as its radius.
        let excess = (radius - own).scale(0.5);
        let spread = (excess.squared() + own * radius * cosine.squared()).sqrt();
        let blend = ((spread + excess + radius * cosine)
            / (spread + spread + (own + radius) * cosine))
            .saturate();
        let (middle, _) = first.toward(second, blend);
        [
            second.turned().times(-one),
            first,
            middle,
            second,
            first.turned(),
            second.turned(),
            first.times(-one),
        ]
    }

    /// How far the other cylinder's centre is along `bearing`.
    #[inline(always)]
    fn ahead(&self, bearing: Bearing<L>) -> L {
        self.other.center.dot(self.other.in_plane(bearing.sines[0], bearing.cosines[0]))
    }

    #[inline(always)]
    fn meridian(
        &self,
        bearing @ Bearing { sines, cosines }: Bearing<L>,
    ) -> (Meridian<L>, [Rim<L>; 2]) {
        let heights =
            self.own.half_height * cosines[0].abs() + self.other.half_height * cosines[1].abs();
        let rims = [
            Rim::new(self.own.radius, sines[0], cosines[0]),
            Rim::new(self.other.radius, sines[1], cosines[1]),
        ];
        (Meridian { beside: self.beside, above: self.ahead(bearing) - heights }, rims)
    }

    #[inline(always)]
    fn peak(&self, bearing: Bearing<L>, slope: L) -> Peak<L> {
        let (Meridian { beside, above }, rims) = self.meridian(bearing);
        let (spreads, length) = (
            [rims[0].spread(slope), rims[1].spread(slope)],
            (slope.squared() + L::splat(1.0)).sqrt(),
        );
        let gap = (slope * beside + above
            - self.own.radius * spreads[0]
            - self.other.radius * spreads[1])
            / length;
        Peak {
            bearing,
            slope,
            gap,
            length,
            rims,
            inverse_spreads: [spreads[0].inverse(), spreads[1].inverse()],
        }
    }

    #[inline(always)]
    fn climb(&self, bearing: Bearing<L>, lanes: L::Mask) -> L {
        let (meridian, rims) = self.meridian(bearing);
        meridian.climb(rims, None, self.grain.scale(CLIMB_SLACK), lanes)
    }

    /// Climbs to the best slope at the bearing `own`, and offers that direction to `search`. `before` and `after` are
    /// the neighbouring starts' bearings.
    #[inline(always)]
    fn start(&self, search: &mut Search<L>, [before, own, after]: [Bearing<L>; 3]) -> Start<L> {
        // Of two opposite directions, the one toward the other's centre has the wider gap.
        let side = sign(self.ahead(own));
        let peak = self.peak(own.times(side), self.climb(own.times(side), search.open));
        let (back, on) =
            (own.signs_toward(before).times(side), own.signs_toward(after).times(side));
        let rises = [-self.misfit(&peak, back), self.misfit(&peak, on)];
        self.offer(search, &peak, Bearing::select(rises[1].gt(L::zero()), on, back), search.open);
        let if_peak = inlined!(|rise: L| L::select(
            peak.slope.lt(L::splat(STEEPEST)),
            rise,
            L::splat(f32::NAN)
        ));
        Start {
            side,
            slope: peak.slope,
            gap: peak.gap,
            rises: [if_peak(rises[0]), if_peak(rises[1])],
        }
    }

    /// The lanes in which the way uphill from a start may lead to a peak.
    #[inline(always)]
    fn is_worth_going(&self, starts: &[Start<L>; STARTS], index: usize) -> L::Mask {
        let (start, slack, mut is_worth) =
            (&starts[index % STARTS], self.grain + self.grain, !L::everywhere());
        for (way, next) in [(0, index + STARTS - 1), (1, index + STARTS + 1)] {
            // The half turn's last start is next to the opposite of its first.
            let (neighbor, wraps) = (&starts[next % STARTS], next / STARTS != 1);
            let is_beside =
                (neighbor.side * start.side).scale(if wraps { -1.0 } else { 1.0 }).gt(L::zero());
            let rises_on = neighbor.rises[1 - way].lt(neighbor.gap.scale(STEEP_RISE).min(-slack));
            is_worth = is_worth | start.rises[way].gt(slack) & !(is_beside & rises_on);
        }
        is_worth
    }

    /// How far the two points of a `peak` are from facing each other, in the sense in which the bearing turns. The gap
    /// rises that way if this is positive.
    #[inline(always)]
    fn misfit(&self, peak: &Peak<L>, signs: Bearing<L>) -> L {
        let (Bearing { sines, cosines }, own) = (peak.bearing, &self.own);
        let mut misfit = self.other.center.dot(self.other.in_plane(cosines[0], -sines[0]));
        for (side, (half_height, radius)) in
            [(own.half_height, own.radius), (self.other.half_height, self.other.radius)]
                .into_iter()
                .enumerate()
        {
            let spoke =
                radius * peak.rims[side].sine * peak.inverse_spreads[side] * signs.sines[side];
            misfit =
                misfit + half_height * signs.cosines[side] * sines[side] - spoke * cosines[side];
        }
        misfit
    }

    /// The rate at which the misfit falls per radian of bearing, if the slope stays at its peak. Newton's
    /// step divides by it.
    ///
    /// Each rim curves the gap along its own tangent, and the gap itself does so in all directions. This is the
    /// determinant of that curvature over its part along the slope, in a form in which nothing large cancels.
    #[inline(always)]
    fn stiffness(&self, peak: &Peak<L>) -> L {
        let (length, [first, second]) = (peak.length, peak.inverse_spreads);
        let (gap, radii) =
            (peak.gap, [self.own.radius * length * first, self.other.radius * length * second]);
        let crossing = (length * first) * (peak.slope * second) * self.other.sine;
        let determinant =
            (radii[0] * crossing) * (radii[1] * crossing) + gap * (radii[0] + radii[1] + gap);
        let leans = [peak.rims[0].sine * length * first, peak.rims[1].sine * length * second];
        determinant
            / ((radii[0] * leans[0].squared() + radii[1] * leans[1].squared() + gap) * length)
    }

    #[inline(always)]
    fn offer(&self, search: &mut Search<L>, peak: &Peak<L>, signs: Bearing<L>, lanes: L::Mask) {
        let (other, Bearing { sines, cosines }) = (self.other, peak.bearing);
        let ([beside, ahead], axis) = (other.diameters(), other.axis());
        let aside = beside * peak.slope;
        let spoke = aside + ahead * (peak.rims[1].sine * signs.sines[1]);
        let (inward, height) = (axis * signs.cosines[1], other.half_height);
        let on_rim =
            other.center - inward * height - spoke * (other.radius * peak.inverse_spreads[1]);
        // If the direction is perpendicular to the other cylinder's axis, this cylinder's rim point tells where along
        // the other's side they meet.
        let own_spoke = aside + other.heading * (peak.rims[0].sine * signs.sines[0]);
        let own = Wide3 {
            z: self.own.half_height * signs.cosines[0],
            ..own_spoke * (self.own.radius * peak.inverse_spreads[0])
        };
        let along = (own - on_rim).dot(inward).max(L::zero()).min(height + height);
        let contact = on_rim + inward * L::select(cosines[1].abs().gt(L::zero()), L::zero(), along);
        let normal = (aside + other.in_plane(sines[0], cosines[0])) * peak.length.inverse();
        search.take([peak.gap, L::zero()], normal, contact, lanes);
    }

    /// Searches uphill in the `lanes`, from `peak` toward the bearing at the `end` of its sector, and offers the
    /// result. `end` is ahead if `sense` is one, and behind if it is minus one.
    #[inline(always)]
    fn ascend(
        &self,
        search: &mut Search<L>,
        mut peak: Peak<L>,
        (end, sense): (Bearing<L>, L),
        lanes: L::Mask,
    ) {
        let (zero, one, slack, start) =
            (L::zero(), L::splat(1.0), self.grain + self.grain, peak.bearing);
        let signs = start.signs_toward(end);
        let width = (start.sines[0] * end.cosines[0] - start.cosines[0] * end.sines[0]).abs();
        // The bearing is a blend of the two ends. The peak is past `low`, and before `high` unless that is above one.
        let (mut blend, mut low, mut high, mut squared) = (zero, zero, one + one, one);
        let mut active = lanes & width.gt(zero);
        for _ in 0..MAX_STEPS {
            let (misfit, is_peak) =
                (self.misfit(&peak, signs) * sense, peak.slope.lt(L::splat(STEEPEST)));
            let rises = misfit.gt(zero) & is_peak;
            (low, high) = (L::select(rises, blend, low), L::select(rises, high, blend));
            let newton = blend + misfit * squared / (self.stiffness(&peak) * width);
            // Within rounding of an axis the misfit does not change, so make the step long enough to leave that zone.
            let newton = L::select(
                newton.gt(low) & high.gt(one),
                newton.max(L::splat(8.0 * ROUNDOFF) / width),
                newton,
            );
            let stride = L::select(peak.gap.gt(zero), one, L::splat(STRIDE));
            let farthest = L::select(high.gt(one), (low + stride).min(one), high);
            let fallback = L::select(high.gt(one), farthest, (low + high).scale(0.5));
            let next = L::select(is_peak & newton.gt(low) & newton.lt(farthest), newton, fallback);
            active = active & (misfit.abs().gt(slack) | !is_peak) & next.gt(low) & next.lt(high);
            if active.none() {
                break;
            }
            let (bearing, length) = start.toward(end, next);
            (blend, squared) = (next, length);
            let slope = L::select(active, self.climb(bearing, active), peak.slope);
            peak = self.peak(Bearing::select(active, bearing, peak.bearing), slope);
        }
        self.offer(search, &peak, signs, lanes);
    }
}
