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
use super::planes::{Contact, safe_step};
use super::{Swing, SwingHit};
use crate::contact::Separation;
use crate::hull::AnyConvex;
use crate::kernel::slop;
use crate::math::tolerance::INSIDE_SLOPS;
use crate::math::{self, Vec3};

/// A hit takes about four steps, and a graze twenty. The rest are for a shape that passes by in each of several turns.
const MAX_STEPS: usize = 128;

/// Gives the separation of the target, which is first, from the mover. Neither is an AABB.
pub(crate) type Separate<'a> = &'a dyn Fn(&AnyConvex, &AnyConvex) -> Option<Separation>;

/// Where the second shape stops the first. It may give nothing if that is after the time `latest`.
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

    // The frame starts at the mover, and goes along with the target.
    let (origin, carriage) = (mover.center, target.translation);
    (mover.center, mover.translation) = (Vec3::ZERO, mover.translation - carriage);
    (target.center, target.translation) = (target.center - origin, Vec3::ZERO);
    let hit = Pair::new([&mover, &target], origin).advance(latest, separate)?;
    Some(SwingHit { point: hit.point + carriage * hit.time + origin, ..hit })
}

struct Pair<'a> {
    mover: &'a Body<'a>,
    target: &'a Body<'a>,
    slop: f32,
    /// Nothing new happens after this time.
    end: f64,
}

impl<'a> Pair<'a> {
    #[inline]
    fn new([mover, target]: [&'a Body<'a>; 2], origin: Vec3) -> Self {
        let reach = target.center.max_abs() + target.reach + mover.reach;
        let slop = slop(origin.max_abs(), reach + mover.lever() + target.lever());
        let angles = [mover.rotor.angle, target.rotor.angle];
        let repeats = mover.translation == Vec3::ZERO && angles.contains(&0.0);
        let end = if repeats { math::min(TAU / (angles[0] + angles[1]), 1.0) } else { 1.0 };
        Self { mover, target, slop, end }
    }

    #[inline]
    fn advance(&self, latest: f32, separate: Separate) -> Option<SwingHit> {
        let &Self { mover, target, slop, end } = self;
        // Shapes that together are thinner than four slops could never sink deep enough to be stopped.
        let padding = math::max(slop + slop - mover.thickness() - target.thickness(), 0.0);
        // They were no nearer than touching until `apart`.
        let (mut time, mut apart, mut deepest) = (0.0_f64, 0.0_f64, slop);
        let mut posed = [mover.at(0.0), target.at(0.0)];
        for step in 0..=MAX_STEPS {
            let found = separate(&posed[1].0.convex(), &posed[0].0.convex())?;
            let (normal, point, gap) = (found.normal, found.point_a, found.distance - padding);
            let hit = SwingHit { time: 0.0, normal, point, depth: 0.0, stopped_early: false };
            if step == 0 {
                if gap < -INSIDE_SLOPS * slop {
                    return Some(SwingHit { depth: -gap, ..hit });
                }
                // One that starts a little deeper than the slop may still slide, or leave.
                deepest = math::max(slop / 8.0 - gap, slop);
            }

            let moments = [mover.moment(&posed[0]), target.moment(&posed[1])];
            let contact = Contact::new(&moments, &found);
            if gap <= -deepest {
                let since = if contact.closing > 0.0 { -gap / contact.closing } else { 0.0 };
                let touch = math::max(time - f64::from(since), apart);
                let point = point - moments[1].velocity(point) * (time - touch) as f32;
                return Some(SwingHit { time: rounded_down(touch), point, ..hit });
            }
            if step == MAX_STEPS {
                return Some(SwingHit { time: rounded_down(time), stopped_early: true, ..hit });
            }

            // Aiming a little past the slop gets there in finitely many steps.
            let (room, rest) = (gap + deepest + slop / 4.0, (end - time) as f32);
            let safe = safe_step(&moments, &contact, room, rest);
            if safe >= rest {
                return None;
            }
            if gap > 0.0 {
                // The bound on the gap is concave in time, so it is above its chord.
                apart = time + f64::from(safe * (gap / room));
            }
            if rounded_down(apart) > latest {
                return None;
            }
            time += f64::from(safe);
            posed[0] = mover.at(time);
            if target.rotor.angle > 0.0 {
                posed[1] = target.at(time);
            }
        }
        None
    }
}

#[inline]
fn rounded_down(time: f64) -> f32 {
    0.0 - math::round_up(-time)
}
