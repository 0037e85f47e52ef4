//! The first touch of two convex shapes that move and turn, by conservative advancement (Mirtich, 1996).
//!
//! 1. Find their separation at the present time. If they are deeper than the slop, the motion is blocked.
//! 2. Find how long they [surely](super::planes) stay less than a little deeper than that. If that is past the end, the
//!    motion is free.
//! 3. Go on to that time, and repeat.
//!
//! So this keeps the rules of a straight sweep: only penetration blocks, and the time is that of the touch before it.

use core::f64::consts::TAU;

use super::body::{Body, near_part};
use super::planes::{Contact, Moment, safe_step};
use super::{Swing, SwingHit};
use crate::contact::Separation;
use crate::hull::AnyConvex;
use crate::kernel::slop;
use crate::math::tolerance::INSIDE_SLOPS;
use crate::math::{self, Vec3};

/// The most steps of conservative advancement. A hit takes about four, and a graze twenty. The rest are for a shape
/// that passes by in each of several turns.
const MAX_STEPS: usize = 128;

/// The most bisections in the search for the touch within one step of the swing.
const MAX_HALVINGS: usize = 20;

/// The farthest that a hit's point may lie off the mover, in slops.
const FARTHEST_SLIDE: f32 = 3.0;

/// Gives the separation of the target, which is first, from the mover. Neither is an AABB.
pub(crate) type Separate<'a> = &'a dyn Fn(&AnyConvex, &AnyConvex) -> Option<Separation>;

/// Where the second shape stops the first, when each makes its swing. It may return `None` if that is after the time
/// `latest`.
#[cfg_attr(not(precompile), inline)]
pub(crate) fn first_touch(
    [mover, target]: [&AnyConvex; 2],
    [own, other]: [&Swing; 2],
    latest: f32,
    separate: Separate,
) -> Option<SwingHit> {
    let target = near_part(target, mover, [other, own]);
    let mut mover = Body::new(&near_part(mover, &target, [own, other]), own)?;
    let mut target = Body::new(&target, other)?;

    // Work in a frame whose origin is the mover's starting centre, and which translates with the target.
    let (origin, carriage) = (mover.center, target.translation);
    (mover.center, mover.translation) = (Vec3::ZERO, mover.translation - carriage);
    (target.center, target.translation) = (target.center - origin, Vec3::ZERO);
    let (pair, mut progress) = Pair::new([&mover, &target], origin, latest);
    let boxes = mover.as_box().zip(target.as_box());
    let settled =
        boxes.and_then(|(ours, theirs)| pair.approach([ours, theirs], &mut progress).break_value());
    let hit = settled.unwrap_or_else(|| pair.advance(progress, separate))?;
    // Adding zero gives every zero one sign.
    Some(SwingHit {
        point: hit.point + carriage * hit.time + origin,
        normal: hit.normal + Vec3::ZERO,
        ..hit
    })
}

pub(super) struct Pair<'a> {
    pub mover: &'a Body<'a>,
    pub target: &'a Body<'a>,
    pub slop: f32,
    /// The thickness added to shapes that together are thinner than four slops. They could otherwise never sink deep
    /// enough to be stopped.
    pub padding: f32,
    /// The time at which the search ends: 1, or sooner if the relative motion repeats after a whole turn.
    end: f64,
    /// A touch after this time is of no interest.
    latest: f32,
}

pub(super) struct Progress {
    pub time: f64,
    /// Until this time the shapes are known not to have overlapped.
    apart: f64,
    /// The depth that blocks the motion.
    deepest: f32,
}

impl<'a> Pair<'a> {
    #[inline]
    fn new([mover, target]: [&'a Body<'a>; 2], origin: Vec3, latest: f32) -> (Self, Progress) {
        let reach = target.center.max_abs() + target.reach + mover.reach;
        let slop = slop(origin.max_abs(), reach + mover.lever() + target.lever());
        let padding = math::max(slop + slop - mover.thickness() - target.thickness(), 0.0);
        let angles = [mover.rotor.angle, target.rotor.angle];
        let repeats = mover.translation == Vec3::ZERO && angles.contains(&0.0);
        let end = if repeats { math::min(TAU / (angles[0] + angles[1]), 1.0) } else { 1.0 };
        (
            Self { mover, target, slop, padding, end, latest },
            Progress { time: 0.0, apart: 0.0, deepest: slop },
        )
    }

    #[inline]
    fn advance(&self, mut progress: Progress, separate: Separate) -> Option<SwingHit> {
        let &Self { mover, target, slop, .. } = self;
        for step in 0..=MAX_STEPS {
            let time = progress.time;
            let ((ours, arm), (theirs, their_arm)) = (mover.at(time), target.at(time));
            let found = separate(&theirs.convex(), &ours.convex())?;
            let (normal, point, gap) = (found.normal, found.point_a, found.distance - self.padding);
            let hit = SwingHit {
                time: rounded_down(time),
                normal,
                point,
                depth: 0.0,
                stopped_early: false,
            };
            if time == 0.0 {
                if gap < -INSIDE_SLOPS * slop {
                    return Some(SwingHit { depth: -gap, ..hit });
                }
                // A shape that starts a little deeper than the slop may still slide, or leave.
                progress.deepest = math::max(slop / 8.0 - gap, slop);
            }

            let moments =
                [mover.moment(ours.corners(), arm), target.moment(theirs.corners(), their_arm)];
            if gap <= -progress.deepest {
                let at =
                    |time: f64| separate(&target.at(time).0.convex(), &mover.at(time).0.convex());
                return self.blocked(&progress, &moments, &found, at).or(Some(hit));
            }
            if step == MAX_STEPS {
                return Some(SwingHit { stopped_early: true, ..hit });
            }
            let contact = Contact::new(&moments, &found);
            self.step(&mut progress, gap, |room, rest| safe_step(&moments, &contact, room, rest))?;
        }
        None
    }

    /// Works back from a separation that was `found` to be too deep to the first touch, and returns that hit.
    ///
    /// After a graze the shapes have slid far since the touch. Then `separate` is asked where they met at that time,
    /// and if it gives `None`, so does this.
    #[inline(always)]
    pub(super) fn blocked(
        &self,
        progress: &Progress,
        moments: &[Moment; 2],
        found: &Separation,
        separate: impl Fn(f64) -> Option<Separation>,
    ) -> Option<SwingHit> {
        let closing = Contact::new(moments, found).closing;
        let since = if closing > 0.0 { (self.padding - found.distance) / closing } else { 0.0 };
        let touch = math::max(progress.time - f64::from(since), progress.apart);
        let [ours, theirs] = [&moments[0], &moments[1]]
            .map(|it| it.velocity(found.point_a) * (progress.time - touch) as f32);
        // Shapes that turn together may take long to sink, and meanwhile the target's point has moved along an arc.
        let bend = theirs.max_abs() * moments[1].spin.max_abs() * (progress.time - touch) as f32;
        let has_slid = (ours - theirs).length() + bend > FARTHEST_SLIDE * self.slop;
        let (touch, point) = match has_slid {
            true => self.touch_between([touch, progress.time], separate)?,
            false => (touch, found.point_a - theirs),
        };
        let normal = match bend > FARTHEST_SLIDE * self.slop {
            true => found.normal + self.target.rotor.at(touch - progress.time).shift(found.normal),
            false => found.normal,
        };
        Some(SwingHit {
            time: rounded_down(touch),
            normal,
            point,
            depth: 0.0,
            stopped_early: false,
        })
    }

    /// Bisects for a time at which the shapes touch, and returns it with the target's point then. That time is `early`,
    /// unless they were still apart then, as when the mover has come in over an edge. At `late` they overlap.
    #[inline(always)]
    fn touch_between(
        &self,
        [mut early, mut late]: [f64; 2],
        separate: impl Fn(f64) -> Option<Separation>,
    ) -> Option<(f64, Vec3)> {
        let mut last = separate(early)?;
        for _ in 0..MAX_HALVINGS {
            if last.distance - self.padding <= INSIDE_SLOPS * self.slop {
                break;
            }
            let middle = (early + late) / 2.0;
            match separate(middle)? {
                found if found.distance >= 0.0 => (early, last) = (middle, found),
                _ => late = middle,
            }
        }
        Some((early, last.point_a))
    }

    /// Advances `progress` by one safe step from the present `gap`; `None` if no touch of interest can come.
    /// `safe(room, rest)` is a lower bound on the time that the gap takes to shrink by `room`, up to the time `rest`
    /// that remains.
    #[inline(always)]
    pub(super) fn step(
        &self,
        progress: &mut Progress,
        gap: f32,
        safe: impl FnOnce(f32, f32) -> f32,
    ) -> Option<()> {
        // Aiming a little past the slop gets there in finitely many steps.
        let (room, rest) =
            (gap + progress.deepest + self.slop / 4.0, (self.end - progress.time) as f32);
        let safe = safe(room, rest);
        if gap > 0.0 {
            // The bound on the gap is concave in time, so it is above its chord.
            progress.apart = progress.time + f64::from(safe * (gap / room));
        }
        progress.time += f64::from(safe);
        (safe < rest && rounded_down(progress.apart) <= self.latest).then_some(())
    }
}

#[inline]
fn rounded_down(time: f64) -> f32 {
    0.0 - math::round_up(-time)
}
