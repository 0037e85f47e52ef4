//! The horizontal part of a motion: along the ground, over stairs and along walls.
//!
//! 1. Sweep the body along the ground.
//! 2. Where it touches something, lift it if that is a [low obstacle](super::stairs), and otherwise [turn the
//!    motion](super::slide) along the surface. Sweep again with what is left.
//! 3. If it started on the ground, settle it on the ground again.
//!
//! The whole motion is tried as one stride first. If a long one met a stair, ran out of slides or lost the ground, it
//! is undone and taken again in strides of about half a radius.

use super::Moved;
use super::glide::{MAX_SLIDES, is_nearly_parallel};
use super::slide::Slide;
use super::surroundings::Surroundings;
use super::walker::{Place, Touch, Walker};
use crate::kernel::Mover;
use crate::math::tolerance::SKIN_SLOPS;
use crate::math::{self, Vec3};

/// The most strides that a step is divided into. Beyond eight radii a frame, each is longer than half a radius.
const MAX_STRIDES: u8 = 16;

impl<S: Surroundings, M: Mover> Walker<'_, S, M> {
    /// Moves by the horizontal vector `across`, and keeps to the ground if it starts there.
    #[inline(always)]
    pub(super) fn advance(
        &self,
        place: &mut Place<S::Part>,
        across: Vec3,
        moved: &mut Moved<S::Contact>,
    ) {
        let (start, first_floor) = (place.at, self.ground(place));
        let needed = (2.0 * across.length() / self.radius) as u8;
        let (mut floor, mut strides, mut taken) = (first_floor, 1, u8::from(across == Vec3::ZERO));
        while taken < strides {
            let before = place.at;
            let mut is_smooth = self.cross(place, across / f32::from(strides), floor, moved);
            if floor.is_some() {
                // Look down by what stairs and slopes have lifted the body too, so that no crest launches it.
                let lifted = math::max(self.height(place.at - before), 0.0);
                self.settle(place, self.walk.snap_distance() + lifted, f32::MAX);
                floor = self.ground(place);
                is_smooth &= floor.is_some();
            }
            taken += 1;
            if !is_smooth && strides == 1 && needed > 0 && first_floor.is_some() {
                (strides, taken) = (needed.min(MAX_STRIDES - 1) + 1, 0);
                (place.at, floor) = (start, first_floor);
                (moved.wall, moved.walls) = (None, [Vec3::ZERO; 2]);
            }
        }
        if let (Some(first), Some(last)) = (first_floor, floor) {
            moved.stepped = self.stepped(place.at - start, first, last);
        }
    }

    /// The fast path for a body that meets nothing and stays on the same face: moves it by `across`, reports the
    /// ground, and returns true. Most steps are like this, and it spares them a sweep.
    #[inline(never)]
    pub(super) fn stay_on_face(
        &self,
        place: &mut Place<S::Part>,
        across: Vec3,
        moved: &mut Moved<S::Contact>,
    ) -> bool {
        let Some(ground) = place.touch.as_ref().filter(|touch| {
            !touch.is_edge && touch.facing == touch.normal && self.is_walkable(touch.normal)
        }) else {
            return false;
        };
        let mut delta = across;
        if ground.normal != self.walk.up {
            let mut slide = Slide::new(across, true);
            self.follow_floor(&mut slide, ground.normal);
            delta = self.steer(&slide);
            let gap = self.height(delta) - self.rise(ground.normal, delta);
            if gap > 2.0 * self.skin {
                return false;
            }
            delta -= self.walk.up * gap;
        }
        self.report(ground, &mut moved.ground);
        if let Some(point) = moved.ground.as_mut().map(S::point_of)
            && self.world.spans(ground.part, *point + delta, SKIN_SLOPS * self.slop)
            && (self.clears_all(place.at, delta)
                || self.sweep(place.at, delta, &mut None).is_none())
        {
            (*point, moved.offset) = (*point + delta, place.at + delta);
            return true;
        }
        moved.ground = None;
        false
    }

    /// The part of the rise of `run` that is due to stairs: what lies outside the range that the slopes of the `first`
    /// and the `last` ground normal would give.
    #[inline(never)]
    fn stepped(&self, run: Vec3, first: Vec3, last: Vec3) -> f32 {
        let (rise, first, last) = (self.height(run), self.rise(first, run), self.rise(last, run));
        let sloped = math::min(math::max(rise, math::min(first, last)), math::max(first, last));
        if (rise - sloped).abs() > self.slop { rise - sloped } else { 0.0 }
    }

    /// Moves the body by the horizontal vector `wish`, from ground with the normal `floor`, or through the air. Returns
    /// whether it met no stair, and did not run out of slides.
    #[inline(always)]
    fn cross(
        &self,
        place: &mut Place<S::Part>,
        wish: Vec3,
        floor: Option<Vec3>,
        moved: &mut Moved<S::Contact>,
    ) -> bool {
        let (mut slide, mut is_smooth) = (Slide::new(wish, floor.is_some()), true);
        if let Some(floor) = floor {
            self.follow_floor(&mut slide, floor);
        }
        for count in 0..MAX_SLIDES {
            let delta = self.steer(&slide);
            let is_clear = count == 0 && self.clears_all(place.at, delta);
            let time = if is_clear { None } else { self.sweep(place.at, delta, &mut place.touch) };
            let (Some(time), Some(touch)) = (time, &place.touch) else {
                place.at += delta;
                break;
            };
            (place.at, slide.wish) = (touch.at, slide.wish * (1.0 - time));
            let is_repeat = slide.has_just_met(touch.normal);
            if slide.is_grounded
                && let Some(lifted) = self.lift_over(touch, is_repeat)
            {
                self.leave_floor(&mut slide, touch.normal);
                (place.at, is_smooth) = (lifted, false);
            } else {
                self.deflect(&mut slide, touch, moved);
            }
            is_smooth &= count + 1 < MAX_SLIDES;
        }
        place.touch = None;
        is_smooth
    }

    /// If `touch` is on a low obstacle, the body's position once its sole is lifted to the obstacle's crest. It is
    /// lifted no higher, so that it fits under whatever leaves room for it.
    #[inline(never)]
    fn lift_over(&self, touch: &Touch<S::Part>, is_repeat: bool) -> Option<Vec3> {
        let mut probe = Place { at: touch.at, touch: Some(*touch) };
        // A box is caught by the least unevenness at a seam, so it may step even if the step height is zero.
        let may_step = !is_repeat && (!M::IS_ROUND || self.walk.step_height > 0.0);
        let crest = if self.is_walkable(touch.normal) {
            // Lift the body onto a tread, since following the tangent of its edge would overshoot. Also lift it from a
            // face that blocks it twice, since it has sunk into that face.
            if !is_repeat {
                self.find_tread(probe.touch.as_mut()?)?;
            }
            None
        } else if may_step && self.base(&mut probe, touch, 0.0) {
            Some(self.crest(touch, &mut probe)?)
        } else {
            return None;
        };
        self.lift(&mut probe, touch, crest).then_some(probe.at)
    }

    /// Lifts `probe` from `touch` until its sole is at `crest`, or without one at the point of contact. Returns whether
    /// it rose and, given a `crest`, is free of the obstacle.
    #[inline(never)]
    fn lift(&self, probe: &mut Place<S::Part>, touch: &Touch<S::Part>, crest: Option<f32>) -> bool {
        let top = crest.unwrap_or_else(|| self.height(self.point(touch.at, touch.normal)));
        let lift = top + self.slop / 2.0 - self.height(self.point(touch.at, self.walk.up));
        self.hop(probe, touch.at, lift, Vec3::ZERO);
        self.height(probe.at - touch.at) > self.slop / 4.0
            && (crest.is_none() || self.has_cleared(probe, touch.normal))
    }

    /// Whether the lifted `probe` is free of the obstacle that stopped the body with this `normal`.
    ///
    /// Only the body's foot measures a crest. It passes under an obstacle at the height of the head, and may then find
    /// the crest of a low one beyond.
    #[inline(always)]
    fn has_cleared(&self, probe: &mut Place<S::Part>, normal: Vec3) -> bool {
        probe.touch = None;
        self.sweep(probe.at, self.horizontal(normal) * -self.skin, &mut probe.touch);
        !probe.touch.as_ref().is_some_and(|again| is_nearly_parallel(again.normal, normal))
    }
}
