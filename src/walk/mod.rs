//! Collide-and-slide for characters, on top of the sweeps.
//!
//! A step keeps no state. It goes like this:
//!
//! 1. Give the mover a skin, as thick as the rounding of what is near demands. Only the skin touches.
//! 2. [Push it out](recover) of whatever it starts in.
//! 3. Rise, if the motion goes up. Otherwise look for [ground] to stand on.
//! 4. Move [across], over whatever is [low enough](stairs), and settle on the ground again. Rough
//!    ground is taken in short strides, so that a fast walker follows the path of a slow one.
//! 5. If there is no ground, fall.

mod across;
mod colliders;
mod foothold;
mod glide;
mod ground;
mod moved;
mod options;
mod planes;
mod recover;
mod ride;
mod slide;
mod stairs;
mod surroundings;
mod vast;
mod walker;

pub use foothold::Foothold;
use glide::{NEVER, NO_TREADS};
pub use moved::{Contact, Moved};
use options::DEFAULT_MIN_UP;
pub use options::Walk;
use recover::CLEAR_SLOPS;
pub use ride::{Step, WorldContact};
use surroundings::Surroundings;
use walker::{Place, Walker};

use crate::bsp::{Bsp, PlacedBsp};
use crate::kernel::Mover;
use crate::math::tolerance::TOLERANCE;
use crate::math::{self, Vec3};
use crate::precompiled::precompiled;
use crate::shape::{Aabb, Capsule, Sphere};

impl Bsp<'_> {
    /// Moves any volume by `motion`, gravity included, sliding along what it meets.
    ///
    /// Whatever rises no more than the step height, and leaves room for the mover, is crossed. Whatever
    /// is higher, and steeper than the slope limit, is not. An upward motion is a jump. Keep the velocity
    /// that [`Moved::clip`] gives.
    ///
    /// A mover that starts inside triangles is first pushed out by the shortest way, and out of a height field always
    /// upward. An empty mover, or a motion that is not finite, does not move.
    ///
    /// ```
    /// # use widehit::{BspBuilder, Capsule, Mesh, Vec3, Walk};
    /// # let floor = [[-9.0, 0.0, -9.0], [0.0, 0.0, 9.0], [9.0, 0.0, -9.0]];
    /// # let baked = BspBuilder::new(Mesh::new(&floor, &[[0, 1, 2]])?).build()?;
    /// # let level = baked.bsp();
    /// let mut feet = Vec3::new(0.0, 0.1, 0.0);
    /// let body = Capsule::new(feet + Vec3::Y * 0.3, feet + Vec3::Y * 1.5, 0.3);
    /// let moved = level.walk(&body, [0.5, -0.2, 0.0], &Walk::new(Vec3::Y).with_step_height(0.3));
    /// feet += moved.offset;
    /// assert!(moved.ground.is_some() && feet.abs_diff_eq(&Vec3::new(0.5, 0.0, 0.0), 1e-3));
    /// # Ok::<(), widehit::Error>(())
    /// ```
    #[must_use = "nothing has moved until you add the offset"]
    #[inline]
    pub fn walk<M: Mover>(&self, mover: &M, motion: impl Into<Vec3>, walk: &Walk) -> Moved {
        let step = precompiled!(
            step_in_level::<M> as fn(&Bsp, &M, Vec3, &Walk) -> Moved,
            for [Capsule] [Sphere] [Aabb]
        );
        step(self, mover, motion.into(), walk)
    }
}

impl PlacedBsp<'_> {
    /// As for [`Bsp::walk`]. To walk among several levels, or to ride one, put them in a [`World`](crate::World).
    #[must_use = "nothing has moved until you add the offset"]
    pub fn walk(&self, mover: &impl Mover, motion: impl Into<Vec3>, walk: &Walk) -> Moved {
        rise_and_step(self, mover, motion.into(), walk)
    }
}

fn step_in_level<M: Mover>(level: &Bsp, mover: &M, motion: Vec3, walk: &Walk) -> Moved {
    rise_and_step(level, mover, motion, walk)
}

#[inline(always)]
fn rise_and_step<S: Surroundings, M: Mover>(
    level: &S,
    mover: &M,
    motion: Vec3,
    walk: &Walk,
) -> Moved<S::Contact> {
    let rise = level.rise(mover).filter(|_| motion.is_finite());
    let mut moved = step(level, &rise.map_or(*mover, |rise| mover.moved(rise)), motion, walk);
    moved.offset = rise.map_or(moved.offset, |rise| moved.offset + rise);
    moved
}

#[inline(always)]
fn step<S: Surroundings, M: Mover>(
    world: &S,
    mover: &M,
    motion: Vec3,
    walk: &Walk,
) -> Moved<S::Contact> {
    let Some(mut walker) = Walker::new(world, mover, motion, walk) else { return Moved::NOT };
    let mut moved = Moved { up: walk.up, ..Moved::NOT };
    walker.step(mover, motion, &mut moved);
    moved
}

impl<S: Surroundings, M: Mover> Walker<'_, S, M> {
    fn step(&mut self, mover: &M, motion: Vec3, moved: &mut Moved<S::Contact>) {
        let (up, rise, across) = (self.walk.up, self.height(motion), self.horizontal(motion));
        let mut place = Place { at: Vec3::ZERO, touch: None };
        // A horizontal motion has a rounding error along a slanted up axis, and that is no jump.
        let is_rising = rise > motion.max_abs() * TOLERANCE;
        let looks_down = !is_rising && up != Vec3::ZERO;
        // Look a little way down for ground, since a thicker skin in the last step may have left a gap.
        let reach = math::min(self.walk.snap_distance(), self.radius / 32.0);
        if !(looks_down && self.settle(&mut place, reach, CLEAR_SLOPS)) {
            let push = self.recover(mover);
            (place, moved.stuck) =
                (Place { at: push.unwrap_or(Vec3::ZERO), touch: None }, push.is_none());
            if looks_down {
                self.settle(&mut place, reach, f32::MAX);
            }
        }
        if looks_down && !M::IS_ROUND && reach > 0.0 && place.touch.is_none() {
            self.regain_ledge(&mut place);
        }
        if is_rising {
            self.glide(&mut place, up * rise, NEVER, NO_TREADS);
            if let Some(above) = &place.touch
                && self.height(above.facing) <= -DEFAULT_MIN_UP
            {
                self.report(above, &mut moved.ceiling);
            }
            place.touch = None;
        }
        if self.stay_on_face(&mut place, across, moved) {
            return;
        }
        self.advance(&mut place, across, moved);

        if looks_down && self.ground(&place).is_none() {
            let fall = math::max(-rise, 0.0);
            self.settle(&mut place, fall, f32::MAX);
            match &place.touch {
                None => place.at -= up * fall,
                Some(below) if self.is_walkable(below.facing) => {}
                Some(slope) => {
                    self.report(slope, &mut moved.slope);
                    self.glide(&mut place, up * -fall, self.walk.min_up, NO_TREADS);
                }
            }
        }
        if let Some(below) = &place.touch
            && self.is_walkable(below.facing)
        {
            self.report(below, &mut moved.ground);
            moved.slope = None;
        }
        moved.offset = place.at;
    }
}
