//! Collide-and-slide on top of the sweeps.
//!
//! A step rises, moves across, and then falls. If a wall cuts the move across short, it is tried again
//! from a step higher. The mover is swept with a skin around it, so its own surface never touches.

mod slide;

use slide::{Slid, Slide, Walker};

use crate::bsp::{Bsp, Face};
use crate::kernel::Mover;
use crate::math::tolerance::TOLERANCE;
use crate::math::{self, Vec3};
use crate::precompiled::precompiled;
use crate::shape::{Aabb, Capsule, Sphere};

/// The most strides in a step. Beyond eight radii a frame, a round mover may stall on stairs.
const MAX_STRIDES: u8 = 16;

/// How a character walks.
///
/// ```
/// let walk = widehit::Walk::new([0.0, 0.0, 1.0]).with_step_height(18.0).with_max_slope(0.8);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Walk {
    up: Vec3,
    /// The cosine of the steepest slope that is ground.
    min_up: f32,
    step_height: f32,
    skin: f32,
}

impl Walk {
    /// Walking on slopes of up to 46 degrees, without steps and with the thinnest safe skin.
    ///
    /// `up` may have any length. If it is zero or not finite there is no ground, and the mover slides
    /// along everything, as if it flew.
    pub fn new(up: impl Into<Vec3>) -> Self {
        Self {
            up: up.into().normalized().unwrap_or(Vec3::ZERO),
            min_up: 0.694_658_4,
            step_height: 0.0,
            skin: 0.0,
        }
    }

    /// The steepest slope that is ground, in radians. The mover cannot climb steeper ones, and slides
    /// down them.
    pub fn with_max_slope(self, radians: f32) -> Self {
        Self {
            min_up: math::max(math::cos(math::min(math::max(radians, 0.0), 1.6)) - 1e-6, 1e-3),
            ..self
        }
    }

    /// The highest stair that the mover climbs, and the farthest that it follows the ground down.
    pub fn with_step_height(self, height: f32) -> Self {
        Self { step_height: math::min(math::max(height, 0.0), f32::MAX), ..self }
    }

    /// The gap that the mover keeps from the level. It is never less than four times [`Bsp::slop`].
    pub fn with_skin(self, skin: f32) -> Self {
        Self { skin: math::max(skin, 0.0), ..self }
    }
}

/// A surface that a walker rests on or ran into.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contact {
    /// The triangle.
    pub face: Face,
    /// The unit normal, toward the mover.
    pub normal: Vec3,
}

/// The result of a step.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Moved {
    /// What to add to the mover's position.
    pub offset: Vec3,
    /// What it stands on now. Set your falling speed to zero while there is one.
    pub ground: Option<Contact>,
    /// The last wall or steep slope that cut the move across short.
    pub wall: Option<Contact>,
    /// What stopped it from rising.
    pub ceiling: Option<Contact>,
    /// Whether it started inside the level and could not be pushed clear. It still moves outward.
    pub stuck: bool,
}

impl Bsp<'_> {
    /// Moves a sphere, AABB or capsule by `motion`, gravity included, sliding along what it meets.
    ///
    /// A mover that starts inside triangles is first pushed out to the side that its centre is on. An
    /// empty mover, or a motion that is not finite, does not move.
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
    pub fn walk(&self, mover: &impl Mover, motion: impl Into<Vec3>, walk: &Walk) -> Moved {
        self.walk_by(mover, motion.into(), walk)
    }

    #[inline]
    fn walk_by<M: Mover>(&self, mover: &M, motion: Vec3, walk: &Walk) -> Moved {
        let step = precompiled!(
            step::<M> as fn(&Bsp, &M, Vec3, &Walk) -> Moved,
            for [Capsule] [Sphere] [Aabb]
        );
        step(self, mover, motion, walk)
    }
}

fn step<M: Mover>(level: &Bsp, mover: &M, motion: Vec3, walk: &Walk) -> Moved {
    match Walker::new(level, mover, walk) {
        Some(walker) if motion.is_finite() => walker.step(motion),
        _ => Moved::default(),
    }
}

impl<M: Mover> Walker<'_, M> {
    fn step(&self, motion: Vec3) -> Moved {
        let (up, step_height) = (self.walk.up, self.walk.step_height);
        let (rise, across) = (motion.dot(up), motion - up * motion.dot(up));
        // A level motion has a rounding error along a slanted up axis, and that is no jump.
        let rise = if rise > motion.max_abs() * TOLERANCE { rise } else { math::min(rise, 0.0) };
        let (start, stuck) = self.recover();
        let was_grounded =
            rise <= 0.0 && step_height > 0.0 && self.land(start, self.skin).is_some();

        let risen = self.slide(start, up * math::max(rise, 0.0), Slide::Free);
        let mut moved = self.slide(risen.offset, across, Slide::Across);
        if was_grounded && moved.obstacle.is_some() {
            moved = self.stride(start, across);
        }

        let fallen = self.slide(moved.offset, up * math::min(rise, 0.0), Slide::Down);
        let (mut offset, mut ground) = (fallen.offset, fallen.ground);
        if ground.is_none() && rise <= 0.0 {
            // A slope's crest throws a fast mover upward, and that comes off too.
            let thrown = math::max((offset - start).dot(up), 0.0);
            let reach =
                if was_grounded { step_height + thrown + 2.0 * self.skin } else { self.skin };
            if let Some((landed, contact)) = self.land(offset, reach) {
                (offset, ground) = (landed, Some(contact));
            }
        }
        Moved { offset, ground, wall: moved.obstacle, ceiling: risen.obstacle, stuck }
    }

    /// The move across in strides so short that each meets one stair at most.
    fn stride(&self, start: Vec3, across: Vec3) -> Slid {
        let strides = (1..MAX_STRIDES)
            .find(|&count| across.length() <= f32::from(count) * self.thickness() / 2.0)
            .unwrap_or(MAX_STRIDES);
        let (stride, mut moved) =
            (across / f32::from(strides), Slid { offset: start, ground: None, obstacle: None });
        for _ in 0..strides {
            let plain = self.slide(moved.offset, stride, Slide::Across);
            let next = plain
                .obstacle
                .and_then(|_| self.climb(moved.offset, stride, plain.offset))
                .unwrap_or(plain);
            moved = Slid { obstacle: next.obstacle.or(moved.obstacle), ..next };
        }
        moved
    }

    /// The move across from a step higher, if it gets farther than `plain` and ends on a stair.
    fn climb(&self, start: Vec3, across: Vec3, plain: Vec3) -> Option<Slid> {
        let (up, height) = (self.walk.up, self.walk.step_height + self.skin);
        let lift = height * self.sweep(start, up * height).map_or(1.0, |(_, impact)| impact.time);
        let over = self.slide(start + up * lift, across, Slide::Across);
        if (over.offset - plain).dot(across) <= 1e-3 * across.dot(across) {
            return None;
        }
        let (offset, ground) = match self.sweep(over.offset, up * -lift) {
            // It cleared something low, and comes down beyond it.
            None => return Some(Slid { offset: over.offset - up * lift, ..over }),
            Some((face, impact)) => {
                (over.offset - up * (lift * impact.time), Contact { face, normal: impact.normal })
            }
        };
        // A round mover may hang on a ledge that is higher than its lowest point.
        let gained = (offset - start).dot(up) + self.height_of(ground.normal);
        (gained <= height && self.footing(offset, ground).is_some())
            .then_some(Slid { offset, ..over })
    }
}
