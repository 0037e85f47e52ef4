//! One shape that moves in a line, against another.
//!
//! The rule and the two methods are those of `kernel/sweep`:
//!
//! - Two boxes overlap while their shadows do on every separating axis. Each axis gives an interval of time, and
//!   the first touch is the start of what the intervals have in common.
//! - For any other pair, the distance is convex in time. So Newton's method on the separation approaches the first
//!   touch from before, and never passes it.

use super::boxes::shadow;
use super::cores::Core;
use super::separation::WideSeparation;
use crate::kernel::sweep::{Blocked, Clip, Motion, advance, slop};
use crate::kernel::triangles::Shadow;
use crate::lanes::{Lanes, Wide3, inlined, unrolled};
use crate::shape::{WideAabb, WideObb};

/// How much to thicken a pair of shapes for a sweep. If together they were thinner than four slops, they could never
/// sink deep enough to be stopped.
#[inline(always)]
fn thickening<L: Lanes>(slop: L, half_thickness: L) -> L {
    (slop + slop - half_thickness).max(L::zero())
}

/// Sweeps `b` against `a` by conservative advancement: Newton's method on their `separation`. It serves any pair.
#[inline(always)]
pub(super) fn by_steps<L: Lanes, A: Core, B: Core>(
    a: &A::WideTwin<L>,
    b: &B::WideTwin<L>,
    motion: &Motion<Wide3<L>>,
    live: L::Mask,
    separation: impl Fn(&A::WideTwin<L>, &B::WideTwin<L>) -> WideSeparation<L>,
) -> Blocked<L> {
    let origin = B::anchor(b);
    let (a, b) = (A::relative_to(a, origin), B::relative_to(b, origin));
    let slop = slop(origin.max_abs(), A::reach(&a) + B::reach(&b)) + L::splat(motion.extra_slop);
    let extra = thickening(slop, A::thickness(&a) + B::thickness(&b));
    advance(
        motion,
        slop,
        live,
        inlined!(|time, _, _| {
            let separation = separation(&a, &B::relative_to(&b, -motion.delta * time));
            (separation.normal, separation.distance - extra)
        }),
    )
}

#[inline(always)]
pub(super) fn obb_obb<L: Lanes>(
    a: &WideObb<L>,
    b: &WideObb<L>,
    motion: &Motion<Wide3<L>>,
    live: L::Mask,
) -> Blocked<L> {
    let (other, half) = (a.in_frame_of(b), b.half_extents);
    let motion = Motion { delta: motion.delta.along(&b.axes), ..*motion };
    let reach = other.center.max_abs() + half.sum() + other.half_extents.sum();
    let slop = slop(b.center.max_abs(), reach);
    let half =
        half + Wide3::all(thickening(slop, half.min_element() + other.half_extents.min_element()));
    let mut clip = Clip::new(slop, motion.delta);
    unrolled!(index in [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14] {
        clip.narrow(&shadow(index, half, &other, motion.delta), false);
    });
    let blocked = clip.finish(&motion, live);
    Blocked { normal: blocked.normal.combine(&b.axes), ..blocked }
}

#[inline(always)]
pub(super) fn aabb_aabb<L: Lanes>(
    a: &WideAabb<L>,
    b: &WideAabb<L>,
    motion: &Motion<Wide3<L>>,
    live: L::Mask,
) -> Blocked<L> {
    // Either box may be infinite, so the slop is taken from the coordinates where they meet, which are all
    // that is rounded.
    let place = b.clamp(a.clamp(Wide3::all(L::zero()))).max_abs();
    let size = a.half_extents().max_element().min(b.half_extents().max_element());
    let size = L::select(size.lt(L::splat(f32::INFINITY)), size, L::zero());
    let (low, high) = (a.min - b.max, a.max - b.min);
    let slop = slop(place, size + size + low.max(-high).max_element().max(L::zero()));
    let (mut clip, zero) = (Clip::new(slop, motion.delta), L::zero());
    unrolled!(index in [0, 1, 2] {
        let (low, high, speed) = (low.on(index), high.on(index), motion.delta.on(index));
        let axis = Wide3::starting_at(index, [L::splat(1.0), zero, zero]);
        let extra = thickening(slop, (high - low).scale(0.5));
        clip.narrow(&Shadow { axis, low: low - extra, high: high + extra, reach: zero, speed }, false);
    });
    clip.finish(motion, live)
}
