//! Fat boxes: the enlarged bounds that give a moving collider room to move without changing the tree.
//!
//! More room means fewer searches of the tree, and more candidates to screen in every frame. So a mover that holds its
//! course gets room only ahead of it, and any other gets less room on all sides. No history is kept to tell them apart:
//! one that held its course leaves its last fat box along the line from that box's centre.

use super::entry::{Entry, padded};
use crate::bsp::slack_of;
use crate::math::{self, Vec3};
use crate::shape::Aabb;

/// The most frames of steady motion that a fat box has room for ahead, before that is varied at random.
const AHEAD: f32 = 48.0;
/// The frames of motion that a steady mover's fat box also has room for on every side, as for a turn.
const ASIDE: f32 = 3.0;
/// The frames of motion that a fat box has room for on every side, if the collider holds no steady course.
const AROUND: f32 = 14.0;
/// The cap on the room that `AROUND` gives, as a fraction of the collider's size.
const MOST_AROUND: f32 = 0.25;
/// A collider holds a steady course if the squared cosine between its last step and its offset from the centre of its
/// old fat box exceeds this.
const STEADY: f32 = 0.998;
/// A fat box has room for the collider's margin to grow by this factor, since a solver's margins follow speeds.
const MARGIN_ROOM: f32 = 1.5;

/// The smallest fat box for `bounds` and `margin`. It is padded by more than any test errs, because a search must reach
/// the collider whatever the bounds above it in the tree, or results would depend on history.
pub(super) fn snug(bounds: &Aabb, margin: f32) -> Aabb {
    let grown = padded(bounds, margin);
    if bounds.is_empty() { Aabb::EMPTY } else { padded(&grown, 2.0 * slack_of(&grown)) }
}

/// A fat box with room for the collider to go on moving as it just did, from `before` to `now`. It is `None` if the
/// motion is too fast for one to pay.
///
/// Things that start together would all need their next box in the same frame, so `seed` varies its room.
pub(super) fn fattened(before: &Entry, now: &Aabb, margin: f32, seed: u32) -> Option<Aabb> {
    let (down, up, size) =
        (before.min - now.min, now.max - before.max, now.size().max_abs() + 2.0 * margin);
    let speed = math::max(down.max_abs(), up.max_abs());
    if !(down.is_finite() && up.is_finite() && 2.0 * speed <= size) {
        return None;
    }
    let chance = f32::from((seed.wrapping_mul(0x9e37_79b9) >> 24) as u8) / 256.0;
    let (step, way) = (up - down, (now.min - before.fat.min) + (now.max - before.fat.max));
    let along = step.dot(way);
    let (frames, aside) = if along * along.abs() > STEADY * step.dot(step) * way.dot(way) {
        (
            math::min(size / speed, AHEAD) * (0.25 + 1.5 * chance),
            math::min(ASIDE * speed, size / 8.0),
        )
    } else {
        (0.0, math::min(AROUND * speed, MOST_AROUND * size) * (0.75 + 0.5 * chance))
    };
    let (Aabb { min, max }, aside) = (snug(now, margin * MARGIN_ROOM), Vec3::splat(aside));
    Some(Aabb::new(
        min - aside - down.max(Vec3::ZERO) * frames,
        max + aside + up.max(Vec3::ZERO) * frames,
    ))
}
