//! A moving sphere or capsule against a triangle, by conservative advancement (Mirtich, 1996).
//!
//! 1. Find the gap and the normal between the shape and the triangle at the present time.
//! 2. If the shape is not closing along that normal, it never will, and the motion is free.
//! 3. If it is deeper than the slop, the motion is blocked.
//! 4. Otherwise advance the time until the gap would be a little past the slop at this closing speed, and repeat. A
//!    time beyond the end means that the motion is free.
//!
//! The time that is reported is the last estimate of when the gap is zero. A lane that runs out of steps counts as
//! blocked.

use super::{Blocked, Motion, slop};
use crate::kernel::facet::{Facet, Gap};
use crate::lanes::{Lanes, Mask, Wide3, inlined};
use crate::shape::WideTriangle;

/// The limit on steps of conservative advancement. It is enough because a grazing contact halves its distance each
/// step, and the slop is over 2^-19 of the distance.
const MAX_STEPS: usize = 24;

#[inline(always)]
pub(in crate::kernel) fn sweep_rounded<L: Lanes>(
    (start, axis, radius): (Wide3<L>, Option<Wide3<L>>, L),
    motion: &Motion<Wide3<L>>,
    triangle: &WideTriangle<L>,
    live: L::Mask,
) -> Blocked<L> {
    let (local, zero, delta) = (triangle.relative_to(start), L::zero(), motion.delta);
    let span = axis.unwrap_or(Wide3::all(zero));
    let slop = slop(start.max_abs(), local.max_abs() + span.max_abs() + radius)
        + L::splat(motion.extra_slop);
    let (radius, facet) = (radius.max(slop + slop), Facet::new(&local));
    advance(
        motion,
        slop,
        live,
        inlined!(|time, is_start, active| {
            // Refine the gap only in the lanes where it could close before the motion ends.
            let Gap { offset, squared } = facet.gap(
                delta * time,
                axis,
                inlined!(|gap| {
                    let change = gap.offset.dot(delta).min(zero) * (L::splat(1.0) - time);
                    active & (gap.squared + change).le(gap.squared.sqrt() * (radius + slop))
                }),
            );
            let distance = squared.sqrt();
            let (normal, gap) = (offset * distance.inverse(), distance - radius);
            let pierced = active & distance.le(slop);
            if !is_start || pierced.none() {
                return (normal, gap);
            }
            let (out, further) = facet.way_out(span);
            (Wide3::select(pierced, out, normal), L::select(pierced, -radius - further, gap))
        }),
    )
}

/// Conservative advancement (Mirtich, 1996). Distance is convex in time, so a Newton step toward
/// contact never passes it, and reaches a face in one.
///
/// `separation` gets a time, whether that is the start, and the lanes that still matter. It gives the
/// normal toward the mover, and the gap along it.
#[inline(always)]
pub(crate) fn advance<L: Lanes>(
    motion: &Motion<Wide3<L>>,
    slop: L,
    mut active: L::Mask,
    separation: impl Fn(L, bool, L::Mask) -> (Wide3<L>, L),
) -> Blocked<L> {
    let (zero, delta) = (L::zero(), motion.delta);
    let mut blocked = Blocked { lanes: !L::everywhere(), time: zero, normal: delta };
    let mut time = zero;
    for step in 0..MAX_STEPS {
        let (normal, gap) = separation(time, step == 0, active);
        if step == 0 {
            let inside = active & gap.lt(slop.scale(-motion.inside_slops));
            blocked = Blocked { lanes: inside, time: L::select(inside, gap, zero), normal };
            active = active & !inside;
        }
        let closing = -normal.dot(delta);
        active = active & closing.gt(zero);
        blocked.normal = Wide3::select(active, normal, blocked.normal);
        blocked.lanes = blocked.lanes | active & gap.le(-slop);
        active = active & gap.gt(-slop);

        let inverse = closing.inverse();
        blocked.time = L::select(active & gap.gt(zero), time + gap * inverse, blocked.time);
        // Aiming a little past the slop gets there in finitely many steps.
        time = L::select(active, time + (gap + slop.scale(1.25)) * inverse, time);
        active = active & time.le(L::splat(1.0)) & blocked.time.le(L::splat(motion.latest));
        if active.none() {
            break;
        }
    }
    Blocked { lanes: blocked.lanes | active, ..blocked }
}
