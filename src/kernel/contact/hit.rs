//! The cast of any pair. The shapes are moved to the time of the hit, where a separation or a clip gives its point.

use super::cores::Core;
use super::table::Contacts;
use crate::kernel::sweep::{Blocked, Motion};
use crate::lanes::{Lanes, Mask, Wide3};
use crate::shape::Twin;

/// Where a moving shape is stopped.
pub struct WideHit<L: Lanes> {
    pub blocked: Blocked<L>,
    /// The point of contact, on the shape that is at rest.
    pub point: Wide3<L>,
}

/// Casts one shape by `motion` against the other: `a` if `a_moves`, and otherwise `b`.
#[inline(always)]
pub(crate) fn hit<L: Lanes, A: Contacts<B>, B: Core>(
    a: &A::WideTwin<L>,
    b: &B::WideTwin<L>,
    motion: Wide3<L>,
    inside_slops: f32,
    a_moves: bool,
) -> WideHit<L> {
    let live = a.is_valid() & b.is_valid() & motion.abs().le(Wide3::all(L::splat(f32::MAX)));
    let delta = if a_moves { -motion } else { motion };
    let blocked = A::sweep(a, b, &Motion { inside_slops, ..Motion::new(delta) }, live);
    if blocked.lanes.none() {
        return WideHit { blocked, point: delta };
    }
    let travel = delta * blocked.time.max(L::zero());
    let [on_a, on_b] = A::touch_points(a, &B::relative_to(b, -travel), &blocked);
    if !a_moves {
        return WideHit { blocked, point: on_a };
    }
    // Use the point on `a` unless the cast starts inside. `b` is the rounder shape, so its point moves sideways with
    // any error in the normal, and `a`'s does not.
    let point = Wide3::select(blocked.time.ge(L::zero()), on_a, on_b) - travel;
    WideHit { blocked: Blocked { normal: -blocked.normal, ..blocked }, point }
}
