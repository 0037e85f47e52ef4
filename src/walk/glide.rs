//! Plain collide-and-slide, for rising, falling and probing.
//!
//! 1. Sweep the body, and move it up to the first surface that it meets.
//! 2. Add that surface's plane to those that the body touches. A move longer than the skin forgets the earlier ones.
//! 3. Find the motion nearest to the wished one that [those planes allow](super::planes), and repeat with what is
//!    left.
//!
//! It ends when a sweep is free, when a surface opposes the motion squarely enough, or after [`MAX_SLIDES`] sweeps.

use super::planes::Planes;
use super::surroundings::Surroundings;
use super::walker::{Place, Walker, direction};
use crate::kernel::Mover;
use crate::math::{self, Vec3};

/// A value of `squarely` that no cosine reaches, so that no surface ends a glide early.
pub(super) const NEVER: f32 = 2.0;
/// A value of `treads_below` with which no edge counts as a tread.
pub(super) const NO_TREADS: f32 = f32::MIN;
/// The most sweeps in one slide. What is left of the motion after them is dropped.
pub(super) const MAX_SLIDES: usize = 10;

impl<S: Surroundings, M: Mover> Walker<'_, S, M> {
    /// Moves the body by `wish`, sliding along what it meets, and leaves the last surface in `place.touch`.
    ///
    /// It ends early on a surface whose normal opposes `wish` with a cosine of at least `squarely`. Below the height
    /// `treads_below`, the edge of a tread (a walkable surface) counts as that tread.
    #[inline(never)]
    pub(super) fn glide(
        &self,
        place: &mut Place<S::Part>,
        wish: Vec3,
        squarely: f32,
        treads_below: f32,
    ) {
        let (mut planes, mut last) = (Planes::<3>::new(), Vec3::ZERO);
        let (heading, mut delta) = (direction(wish), wish);
        let mut left = wish.dot(heading);
        place.touch = None;
        for _ in 0..MAX_SLIDES {
            let Some(time) = self.sweep(place.at, delta, &mut place.touch) else {
                place.at += delta;
                break;
            };
            let Some(touch) = &mut place.touch else { break };
            // Earlier planes constrain the body only while it still touches them, so a move longer than the
            // skin forgets them.
            if time * delta.max_abs() > self.skin {
                (planes, last) = (Planes::new(), Vec3::ZERO);
            }
            let is_repeat =
                is_nearly_parallel(core::mem::replace(&mut last, touch.normal), touch.normal);
            (place.at, left) = (touch.at, left * (1.0 - time));
            planes.push(touch.normal, 0.0);
            let free = planes.clip(heading, self.leeway());
            if self.height(self.point(touch.at, touch.normal)) < treads_below {
                self.find_tread(touch);
            }
            if !self.is_walkable(touch.facing) {
                touch.facing = self.reaction(heading, free).unwrap_or(touch.facing);
            }
            if -touch.facing.dot(heading) >= squarely {
                break;
            }
            delta = free * left;
            if is_repeat {
                delta = self.leaning(delta, touch.normal);
            }
        }
    }

    /// The direction in which steep faces together hold back a vertical `heading`, of which they leave the part `free`.
    /// It is `None` unless the crease between them is gentle enough to stand in.
    ///
    /// A crease may be half as steep as the slope limit. At the full limit, the corner between two banks
    /// that are too steep would be a way up.
    #[inline(never)]
    pub(super) fn reaction(&self, heading: Vec3, free: Vec3) -> Option<Vec3> {
        (2.0 * free.dot(free) <= 1.0 - self.walk.min_up).then(|| direction(free - heading))
    }

    /// The angle, in radians, by which a slide may point into a surface. Over one radius, the body then sinks
    /// an eighth of a slop.
    pub(super) fn leeway(&self) -> f32 {
        self.slop / (8.0 * self.radius)
    }

    /// `delta`, turned a little away from a surface that has blocked the body twice in one place. Such a repeat comes
    /// of rounding, or of a graze, where the sweep gives the normal a slop deep and so a little farther on.
    #[inline(never)]
    pub(super) fn leaning(&self, delta: Vec3, normal: Vec3) -> Vec3 {
        delta + normal * (math::sqrt(self.slop / self.radius) * delta.max_abs())
    }
}

/// Whether two unit normals are within 2.5 degrees.
pub(super) fn is_nearly_parallel(first: Vec3, second: Vec3) -> bool {
    first.dot(second) > 0.999
}
