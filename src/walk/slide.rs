//! The direction of a move across, as ground and walls turn it.
//!
//! It is solved in the horizontal plane, where every wall is upright, and then lifted onto the plane of the
//! ground. So pushing at a steep slope gains no height.

use super::Moved;
use super::glide::is_nearly_parallel;
use super::options::DEFAULT_MIN_UP;
use super::planes::Planes;
use super::surroundings::Surroundings;
use super::walker::{Touch, Walker, direction};
use crate::kernel::Mover;
use crate::math::{self, Vec3};

/// The sine of about 20 degrees. A wall that leans over the body by less acts as an upright one.
pub(super) const OVERHANG: f32 = 0.35;

/// The state of a horizontal move, from one sweep to the next.
pub(super) struct Slide {
    /// What is left of the horizontal motion.
    pub wish: Vec3,
    /// Whether the move started on the ground.
    pub is_grounded: bool,
    /// The normal of the ground that the body is on now.
    floor: Option<Vec3>,
    planes: Planes<5>,
    /// The normal of the last surface that the body met, or zero.
    last: Vec3,
    /// The direction away from a surface that has blocked the body twice, or zero.
    away: Vec3,
    /// The horizontal direction onto the ledge that the body has just been lifted to, or zero.
    onto: Vec3,
}

impl Slide {
    pub(super) fn new(wish: Vec3, is_grounded: bool) -> Self {
        let (planes, zero) = (Planes::new(), Vec3::ZERO);
        Self { wish, is_grounded, floor: None, planes, last: zero, away: zero, onto: zero }
    }

    pub(super) fn has_just_met(&self, normal: Vec3) -> bool {
        is_nearly_parallel(self.last, normal)
    }
}

impl<S: Surroundings, M: Mover> Walker<'_, S, M> {
    /// The motion to try next.
    #[inline(never)]
    pub(super) fn steer(&self, slide: &Slide) -> Vec3 {
        let mut delta = slide.planes.clip(slide.wish, self.leeway());
        if let Some(floor) = slide.floor {
            let rise = self.rise(floor, delta);
            let rise = if self.follows_down(slide) { rise } else { math::max(rise, 0.0) };
            delta = self.horizontal(delta) + self.walk.up * rise;
        }
        // A ledge holds the body only if they overlap by more than a slop, so move at least two slops onto it.
        let lacking = math::max(2.0 * self.slop - delta.dot(slide.onto).abs(), 0.0);
        self.leaning(delta, slide.away) + slide.onto * lacking
    }

    fn follows_down(&self, slide: &Slide) -> bool {
        slide.is_grounded && self.walk.snap_distance() > 0.0
    }

    /// Makes the ground with this `normal` the slide's floor. Without `constant_speed`, it also clips the
    /// motion as a wall does.
    #[inline(never)]
    pub(super) fn follow_floor(&self, slide: &mut Slide, normal: Vec3) {
        slide.floor = Some(normal);
        if !self.walk.constant_speed {
            slide.planes.push(normal, 0.0);
        }
    }

    /// Forgets the slide's floor after a lift over the obstacle with this `normal`. The planes of walls are kept.
    #[inline(never)]
    pub(super) fn leave_floor(&self, slide: &mut Slide, normal: Vec3) {
        slide.planes.retain(|normal| !self.is_walkable(normal));
        (slide.floor, slide.last, slide.away) = (None, Vec3::ZERO, Vec3::ZERO);
        slide.onto = -direction(self.horizontal(normal));
    }

    /// Turns the slide along the surface in `touch`, and reports that surface in `moved` if it is a wall.
    #[inline(never)]
    pub(super) fn deflect(
        &self,
        slide: &mut Slide,
        touch: &Touch<S::Part>,
        moved: &mut Moved<S::Contact>,
    ) {
        let (mut normal, is_repeat) = (touch.normal, slide.has_just_met(touch.normal));
        let before = core::mem::replace(&mut slide.last, normal);
        if self.is_walkable(normal) {
            self.follow_floor(slide, normal);
        } else {
            // Seen along a gully's floor, its two walls are parallel, so the earlier wall's plane can be dropped.
            if slide.is_grounded
                && let Some(gully) = self.gully(before, normal)
            {
                slide.planes = Planes::new();
                self.follow_floor(slide, gully);
            }
            // Replace the surface by an upright wall, on the line where the surface meets the plane of the motion.
            let lean = self.height(normal);
            let is_followed =
                |floor: &Vec3| self.follows_down(slide) || floor.dot(slide.wish) < 0.0;
            let floor = slide.floor.filter(is_followed).unwrap_or(self.walk.up);
            let upright = direction(
                normal - floor * (lean / math::max(self.height(floor), f32::MIN_POSITIVE)),
            );
            // With no floor in the way, the body can duck under an overhang.
            let ducks = lean < -OVERHANG && slide.floor.is_none();
            normal = if ducks { normal } else { upright };
            slide.planes.push(normal, 0.0);
            self.report(touch, &mut moved.wall);
            if !is_repeat && (!ducks || lean > -DEFAULT_MIN_UP) {
                moved.walls = [moved.walls[1], upright];
            }
        }
        (slide.away, slide.onto) = (if is_repeat { normal } else { Vec3::ZERO }, Vec3::ZERO);
    }

    /// The normal of the ground that two steep faces with these normals make together, if they can hold the body up.
    fn gully(&self, first: Vec3, second: Vec3) -> Option<Vec3> {
        let (mut planes, down) = (Planes::<2>::new(), -self.walk.up);
        planes.push(first, 0.0);
        planes.push(second, 0.0);
        self.reaction(down, planes.clip(down, self.leeway())).filter(|_| !self.is_walkable(first))
    }
}
