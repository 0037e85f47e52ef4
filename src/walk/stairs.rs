//! Whether an obstacle is low enough to cross.
//!
//! Quake's `StepSlideMove` tries a frame's motion again from a step higher, and Jolt's `WalkStairs` adds
//! a least distance to look ahead. Then the answer depends on the speed. Here the obstacle itself is
//! measured, with probes that know nothing of the motion:
//!
//! 1. Slide down from the contact, to the ground at its base.
//! 2. Hop up it with the body's foot, until the contact is walkable. That is its crest.
//! 3. Compare their heights, at the points of contact.
//!
//! Every place on the obstacle gives the same answer. So a walker that is halfway up a kerb knows that it
//! stands, with no memory of the last frame.

use super::glide::{NEVER, NO_TREADS};
use super::slide::OVERHANG;
use super::surroundings::Surroundings;
use super::walker::{Place, Touch, Walker};
use crate::kernel::Mover;
use crate::math::{self, Vec3};

/// The most hops in the search for an obstacle's crest. A flat face takes two, and a rounded one a few more.
const MAX_HOPS: usize = 5;

impl<S: Surroundings, M: Mover> Walker<'_, S, M> {
    /// The height of the top of the `steep` surface, if that is within a step of the ground that `probe` is on. It
    /// overwrites `probe`.
    #[inline(never)]
    pub(super) fn crest(&self, steep: &Touch<S::Part>, probe: &mut Place<S::Part>) -> Option<f32> {
        let (up, base) = (self.walk.up, probe.touch.as_ref()?);
        let foot = Self { body: self.body.foot(up), ..*self };
        let floor = foot.point(base.at, base.normal);
        // A round body on a ramp touches it some way before the stair at its end, so allow for the
        // ramp's rise in between.
        let ramp = self.rise(base.facing, foot.point(steep.at, steep.normal) - floor);
        // Even with no step height, the body must get over seams, which rounding makes uneven.
        let margin = if self.walk.step_height > 0.0 { self.skin } else { self.slop };
        let limit = self.height(floor) + math::max(ramp, 0.0) + self.walk.step_height + margin;
        let least_advance = 8.0 * self.slop + self.radius / 32.0;

        probe.touch = Some(*steep);
        for _ in 0..MAX_HOPS {
            let touch = probe.touch.as_mut()?;
            let (point, tread) = (foot.point(touch.at, touch.normal), foot.find_tread(touch));
            let (top, lean) = (self.height(point), self.height(touch.normal));
            let sine = self.horizontal(touch.normal).length();
            if let Some(tread) = tread {
                let top = self.height(tread) + self.rise(touch.facing, point - tread);
                return (top <= limit).then_some(top);
            }
            if self.is_walkable(touch.normal)
                || self.horizontal(touch.normal).dot(steep.normal) < 0.0
            {
                // The last hop may have gone a little way up a ramp beyond the crest, so allow for that rise.
                let overshoot = if touch.is_edge { 0.0 } else { least_advance * sine / lean };
                return (top <= limit + overshoot).then_some(top);
            }
            if top > limit + least_advance {
                return None;
            }
            // Advance far enough to roll over an edge, or to where a face would rise past the height limit.
            let run = if M::IS_ROUND && touch.is_edge {
                self.radius * (sine - math::sqrt(1.0 - self.walk.min_up * self.walk.min_up))
            } else {
                math::min(math::max((limit - top) * lean / sine, 0.0), self.radius)
            };
            let advance = self.horizontal(touch.normal) * (-(run + least_advance) / sine);
            let lift = limit + 2.0 * least_advance - self.height(foot.point(touch.at, up));
            let start = touch.at;
            foot.hop(probe, start, lift, advance);
            if 8.0 * (probe.at - start).dot(advance) < advance.dot(advance) {
                return None;
            }
            let drop = self.height(probe.at - start) + self.radius;
            foot.sweep(probe.at, up * -drop, &mut probe.touch)?;
            if !M::IS_ROUND {
                foot.prefer_ground(probe);
            }
        }
        None
    }

    /// Replaces a steep contact of `probe` with walkable ground within a slop below. In levels built on a grid, a box
    /// often touches a tread and a steep face at once.
    fn prefer_ground(&self, probe: &mut Place<S::Part>) {
        let Some(steep) = probe.touch.filter(|touch| !self.is_walkable(touch.normal)) else {
            return;
        };
        probe.at = steep.at;
        self.glide(probe, self.walk.up * -self.slop, self.walk.min_up, NO_TREADS);
        probe.touch = probe.touch.filter(|touch| self.is_walkable(touch.normal)).or(Some(steep));
    }

    /// Moves `probe` from `start`, first up by `lift` and then by the horizontal vector `advance`.
    #[inline(always)]
    pub(super) fn hop(&self, probe: &mut Place<S::Part>, start: Vec3, lift: f32, advance: Vec3) {
        probe.at = start;
        self.glide(probe, self.walk.up * math::max(lift, 0.0), OVERHANG, NO_TREADS);
        // The advance also undoes any sideways push from a stair's nosing on the way up.
        self.glide(probe, self.horizontal(start - probe.at) + advance, NEVER, NO_TREADS);
    }
}
