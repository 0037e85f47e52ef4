//! One core that moves in a line, against the other. The rule is that of every sweep.
//!
//! Most are settled by a `portal`. Grazes, starts inside and round shapes take Newton's method.

use core::cell::Cell;

use super::Hull;
use super::convex::{AnyConvex, PosedCore, ZERO};
use super::pair::{Frames, Pair};
use super::polytope::{Polytope, Vector};
use super::portal::Verdict;
use crate::kernel::{Blocked, Motion, WideHit, advance, slop};
use crate::lanes::{Lanes, Mask, Wide3, dispatch, inlined};
use crate::math;
use crate::shape::{Layout, Primitive};

/// Where a sweep stops `b`, in the pair's frame.
pub(super) struct Stopped {
    /// The time of the hit. For a start inside it holds the gap instead, which is negative.
    time: f32,
    /// The unit normal, toward `b`.
    normal: Vector,
    /// A point on `a` and one on `b`, at the time of the hit.
    points: [Vector; 2],
}

/// The motion of `b` in the frame of a pair.
#[derive(Clone, Copy)]
pub(super) struct PairMotion {
    pub motion: Motion<Vector>,
    pub slop: f32,
}

impl PairMotion {
    pub(super) const NONE: Self = Self { motion: Motion::new(ZERO), slop: 0.0 };
}

impl Hull<'_> {
    /// The hit of a sweep in which this hull moves if it `is_mover`, and otherwise `other` does.
    #[cfg_attr(not(precompile), inline)]
    pub(crate) fn hit(
        &self,
        other: &AnyConvex,
        motion: &Motion,
        is_mover: bool,
    ) -> Option<WideHit<f32>> {
        let delta = Some(motion.delta).filter(|delta| delta.is_finite())?.wide::<f32>();
        self.paired(other, delta, |pair, theirs| {
            // Measure a triangle by its corners, as a level does when it bounds the slop.
            let reach = if let AnyConvex::Primitive(Primitive::Triangle(triangle)) = other {
                triangle.wide::<f32>().relative_to(self.center().wide()).max_abs()
            } else {
                self.reach_of(theirs)
            };
            let cast = self.cast(pair, reach, motion, is_mover);
            let stop = dispatch!(self.backend, L => {
                let (frames, ray) = (Frames::new(|_| pair), -cast.motion.delta);
                let verdict = frames.through_portal::<L>(|_| pair, pair.radius() == 0.0, ray, cast.slop, || ());
                pair.stop::<f32, L>(&cast, &verdict, 0)
            })?;
            let mut hit = self.placed_hit(pair, &cast, &stop, is_mover);
            let sign = if is_mover { -1.0 } else { 1.0 };
            hit.blocked.normal = self.straightened(hit.blocked.normal * sign, other, delta) * sign;
            Some(hit)
        })
    }

    /// How far another body extends from this one's origin, along any axis.
    #[inline(always)]
    pub(super) fn reach_of(&self, other: &PosedCore) -> f32 {
        (other.anchor + other.offset - self.center().wide()).max_abs() + other.reach + other.radius
    }

    /// Converts `motion` to that of `b` in the pair's frame and unit, with the slop. `reach` is how far the other shape
    /// extends from this hull's origin.
    #[inline(always)]
    pub(super) fn cast(
        &self,
        pair: &Pair,
        reach: f32,
        motion: &Motion,
        is_mover: bool,
    ) -> PairMotion {
        let inverse = pair.unit.inverse();
        let delta = motion.delta.wide() * if is_mover { -inverse } else { inverse };
        let slop = slop(self.center().wide::<f32>().max_abs(), reach + self.reach());
        PairMotion {
            motion: motion.by(delta.along(&self.body.axes)),
            slop: (slop + motion.extra_slop) * inverse,
        }
    }

    #[inline(always)]
    pub(super) fn placed_hit(
        &self,
        pair: &Pair,
        cast: &PairMotion,
        stop: &Stopped,
        is_mover: bool,
    ) -> WideHit<f32> {
        let time = if stop.time < 0.0 { stop.time * pair.unit } else { stop.time };
        let (normal, point) = if is_mover {
            (-stop.normal, stop.points[1] - cast.motion.delta * math::max(time, 0.0))
        } else {
            (stop.normal, stop.points[0])
        };
        let blocked = Blocked { lanes: true, time, normal: normal.combine(&self.body.axes) };
        WideHit { blocked, point: self.body.to_world(point, pair.unit) }
    }
}

impl Pair<'_> {
    /// Where `b` is stopped, taken from this pair's `lane` of the `verdict`. If that is undecided, Newton's method
    /// settles it.
    #[inline(always)]
    pub(super) fn stop<P: Lanes, L: Lanes>(
        &self,
        cast: &PairMotion,
        verdict: &Verdict<P>,
        lane: usize,
    ) -> Option<Stopped> {
        if (verdict.hits | verdict.misses).bits() >> lane & 1 == 0 {
            return self.stop_in_doubt::<L>(cast);
        }
        let (time, normal, point) =
            (verdict.time.lane(lane), verdict.normal.lane(lane), verdict.on_a.lane(lane));
        let stop = Stopped { time, normal: Wide3::splat(normal), points: [Wide3::splat(point); 2] };
        (verdict.hits.bits() >> lane & 1 == 1 && time <= cast.motion.latest).then_some(stop)
    }

    #[inline(always)]
    fn stop_in_doubt<L: Lanes>(&self, cast: &PairMotion) -> Option<Stopped> {
        L::outlined(inlined!(|| self.by_steps::<L>(&cast.motion, cast.slop)))
    }

    #[inline(always)]
    fn by_steps<L: Lanes>(&self, motion: &Motion<Vector>, slop: f32) -> Option<Stopped> {
        // Shapes that together are thinner than four slops could never sink deep enough to be stopped.
        let thickness =
            thickness::<L>(self.a, self.scales[0]) + thickness::<L>(self.b, self.scales[1]);
        let (radius, guess) =
            (math::max(slop + slop - thickness, self.radius()), Cell::new(self.center));
        let separation = inlined!(|time: f32| {
            let found =
                self.shifted(motion.delta * time).separation::<L>(guess.get(), f32::INFINITY)?;
            guess.set(found.normal);
            Some(found)
        });
        let gap = inlined!(|time, _, _| separation(time).map_or(
            (motion.delta, f32::INFINITY),
            |found| (found.normal, found.distance - radius)
        ));
        let blocked = advance::<f32>(motion, slop, true, gap);
        let touch = blocked.lanes.then(inlined!(|| separation(math::max(blocked.time, 0.0))))??;
        Some(Stopped {
            time: blocked.time,
            normal: blocked.normal,
            points: [
                touch.on_a + touch.normal * self.radii[0],
                touch.on_b - touch.normal * self.radii[1],
            ],
        })
    }
}

/// The radius of the largest ball about the origin that fits inside.
#[inline(always)]
fn thickness<L: Lanes>(polytope: &Polytope, scale: f32) -> f32 {
    math::max(-polytope.nearest_plane::<L>(Vector::all(0.0), scale).1, 0.0)
}
