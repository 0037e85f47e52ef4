//! The direction of a move across, as ground and walls turn it.
//!
//! It is solved in the horizontal plane, where every wall is upright, and then lifted onto the plane of the
//! ground. So pushing at a steep slope gains no height.

use super::Moved;
use super::glide::is_alike;
use super::options::DEFAULT_MIN_UP;
use super::planes::Planes;
use super::surroundings::Surroundings;
use super::walker::{Touch, Walker, direction};
use crate::kernel::Mover;
use crate::math::{self, Vec3};

/// A wall that leans over by less than 20 degrees acts as an upright one. This is their sine.
pub(super) const OVERHANG: f32 = 0.35;

/// A move across that is under way.
pub(super) struct Slide {
    /// What is left of the horizontal motion.
    pub wish: Vec3,
    /// Whether it started on the ground.
    pub is_grounded: bool,
    /// The normal of the ground that it is on now.
    floor: Option<Vec3>,
    planes: Planes<5>,
    /// The normal of the last surface. This and the next two may be zero.
    last: Vec3,
    /// The way off a surface that has blocked it twice.
    away: Vec3,
    /// The way onto the ledge that it has just been lifted to.
    onto: Vec3,
}

impl Slide {
    pub(super) fn new(wish: Vec3, is_grounded: bool) -> Self {
        let (planes, zero) = (Planes::new(), Vec3::ZERO);
        Self { wish, is_grounded, floor: None, planes, last: zero, away: zero, onto: zero }
    }

    pub(super) fn has_just_met(&self, normal: Vec3) -> bool {
        is_alike(self.last, normal)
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
        // A ledge holds the body only if they overlap by more than a slop.
        let lacking = math::max(2.0 * self.slop - delta.dot(slide.onto).abs(), 0.0);
        self.leaning(delta, slide.away) + slide.onto * lacking
    }

    fn follows_down(&self, slide: &Slide) -> bool {
        slide.is_grounded && self.walk.snap_distance() > 0.0
    }

    /// Takes this ground as the floor. Unless the speed is constant, it also turns the motion as a wall does.
    #[inline(never)]
    pub(super) fn follow_floor(&self, slide: &mut Slide, normal: Vec3) {
        slide.floor = Some(normal);
        if !self.walk.constant_speed {
            slide.planes.push(normal, 0.0);
        }
    }

    /// Leaves the floor, after a lift over the obstacle that had this normal. Walls stay walls.
    #[inline(never)]
    pub(super) fn leave_floor(&self, slide: &mut Slide, normal: Vec3) {
        slide.planes.retain(|normal| !self.is_walkable(normal));
        (slide.floor, slide.last, slide.away) = (None, Vec3::ZERO, Vec3::ZERO);
        slide.onto = -direction(self.horizontal(normal));
    }

    /// Turns along a surface, and notes it in `moved` if it is a wall.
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
            // Along a gully's floor its two walls are parallel, so either one is enough.
            if slide.is_grounded
                && let Some(gully) = self.gully(before, normal)
            {
                slide.planes = Planes::new();
                self.follow_floor(slide, gully);
            }
            // The upright wall stands on the line where this surface meets the plane of the motion.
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

    /// The ground that two steep faces make together, if any.
    fn gully(&self, first: Vec3, second: Vec3) -> Option<Vec3> {
        let (mut planes, down) = (Planes::<2>::new(), -self.walk.up);
        planes.push(first, 0.0);
        planes.push(second, 0.0);
        self.reaction(down, planes.clip(down, self.leeway())).filter(|_| !self.is_walkable(first))
    }
}
