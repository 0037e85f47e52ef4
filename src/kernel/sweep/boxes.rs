//! A moving box against a triangle, by the separating axis test.
//!
//! The axes are the thirteen of [the test at rest](crate::kernel::triangles), in the box's frame. A *shadow* is the
//! projection of the shapes on one of them.
//!
//! 1. On each axis, find the interval of time in which the shadows overlap by more than the slop.
//! 2. Intersect those intervals. If any time is left, the motion is blocked, and the axis whose interval starts last
//!    gives the normal.
//! 3. The time of impact is when the shadows first touch on every axis, without the slop.
//!
//! The same pass finds the axis with the least overlap at the start. That is the way out for a box that starts
//! inside.

use super::{Blocked, Motion, slop};
use crate::kernel::rays::Interval;
use crate::kernel::triangles::{AXES, Shadow};
use crate::lanes::{Lanes, Mask, Wide3};
use crate::shape::{Aabb, WideObb, WideTriangle};

/// The state of a swept separating axis test, over the axes tested so far.
pub(in crate::kernel) struct Clip<L: Lanes> {
    slop: L,
    /// The interval of time in which the box is deeper than the slop. `entry_axis` is the axis on which it
    /// gets that deep last.
    deep: Interval<L>,
    entry_axis: Wide3<L>,
    /// The time at which the box first touches.
    touch: L,
    /// The least overlap at the start. `out_axis` is its axis, and `out_is_back` tells whether the box gets out by
    /// moving against that axis.
    depth: L,
    out_axis: Wide3<L>,
    out_is_back: L::Mask,
}

impl<L: Lanes> Clip<L> {
    #[inline(always)]
    pub(in crate::kernel) fn new(slop: L, delta: Wide3<L>) -> Self {
        Self {
            slop,
            deep: Interval { enter: L::zero(), exit: L::splat(1.0) },
            entry_axis: delta,
            touch: L::zero(),
            depth: L::splat(f32::INFINITY),
            out_axis: delta,
            out_is_back: !L::everywhere(),
        }
    }

    /// Adds one separating axis to the test. `is_surface` tells whether the obstacle is a triangle, and not a solid.
    #[inline(always)]
    pub(in crate::kernel) fn narrow(
        &mut self,
        &Shadow { axis, low, high, reach, speed }: &Shadow<L>,
        is_surface: bool,
    ) {
        let overlap = (-low).min(high);
        let mut shorter = overlap.lt(self.depth);
        if is_surface {
            // Push out only toward a side of the triangle that the box's centre is on. Sliding past a floor's far
            // edge is no way out.
            shorter = shorter & overlap.le(reach + self.slop);
        }
        self.depth = L::select(shorter, overlap, self.depth);
        self.out_axis = Wide3::select(shorter, axis, self.out_axis);
        self.out_is_back = shorter & (-low).lt(high) | !shorter & self.out_is_back;

        let inverse = speed.inverse();
        let slab = Interval::slab(low + self.slop, high - self.slop, inverse);
        self.entry_axis = Wide3::select(slab.enter.gt(self.deep.enter), axis, self.entry_axis);
        self.deep = slab.within(self.deep);
        self.touch = Interval::slab(low, high, inverse).enter.max(self.touch);
    }

    #[inline(always)]
    fn is_reached(&self, motion: &Motion<Wide3<L>>) -> L::Mask {
        self.deep.enter.le(self.deep.exit) & self.touch.le(L::splat(motion.latest))
    }

    #[inline(always)]
    fn is_inside(&self, motion: &Motion<Wide3<L>>) -> L::Mask {
        self.depth.gt(self.slop.scale(motion.inside_slops))
    }

    #[inline(always)]
    pub(in crate::kernel) fn finish(&self, motion: &Motion<Wide3<L>>, live: L::Mask) -> Blocked<L> {
        let (&Self { entry_axis, out_axis, .. }, delta, zero) = (self, motion.delta, L::zero());
        let way_out = Wide3::select(self.out_is_back, -out_axis, out_axis);
        let way_in = Wide3::select(entry_axis.dot(delta).gt(zero), -entry_axis, entry_axis);
        let normal = Wide3::select(self.deep.enter.gt(zero), way_in, way_out);
        let (inside, entering) =
            (self.is_inside(motion), self.is_reached(motion) & normal.dot(delta).lt(zero));
        Blocked {
            lanes: live & (inside | entering),
            time: L::select(inside, -self.depth, self.touch),
            normal: Wide3::select(inside, way_out, normal),
        }
    }
}

#[inline(always)]
pub(super) fn sweep_aabb<L: Lanes>(
    aabb: &Aabb,
    motion: &Motion<Wide3<L>>,
    triangle: &WideTriangle<L>,
    live: L::Mask,
) -> Blocked<L> {
    let half = Wide3::splat(aabb.half_extents());
    let local = triangle.relative_to(Wide3::splat(aabb.min)).relative_to(half);
    let slop = slop(L::splat(aabb.min.max_abs()), local.max_abs() + half.max_element());
    sweep_box(half, slop, motion, &local, live)
}

#[inline(always)]
pub(in crate::kernel) fn sweep_obb<L: Lanes>(
    obb: &WideObb<L>,
    motion: &Motion<Wide3<L>>,
    triangle: &WideTriangle<L>,
    live: L::Mask,
) -> Blocked<L> {
    // The slop is measured along the world's axes, like the AABB by which a level's search knows the box.
    let reach = triangle.relative_to(obb.center).max_abs() + obb.reach().max_element();
    let motion = Motion { delta: motion.delta.along(&obb.axes), ..*motion };
    let slop = slop(obb.center.max_abs(), reach) + L::splat(motion.extra_slop);
    let blocked = sweep_box(obb.half_extents, slop, &motion, &triangle.in_frame_of(obb), live);
    Blocked { normal: blocked.normal.combine(&obb.axes), ..blocked }
}

/// Sweeps a box about the origin against a triangle, `local`, that is given in the box's frame.
#[inline(always)]
fn sweep_box<L: Lanes>(
    half: Wide3<L>,
    slop: L,
    motion: &Motion<Wide3<L>>,
    local: &WideTriangle<L>,
    live: L::Mask,
) -> Blocked<L> {
    let (half, delta) = (half.max(Wide3::all(slop + slop)), motion.delta);
    let mut clip = Clip::new(slop, delta);
    if L::WIDTH == 1 {
        for index in 0..AXES {
            clip.narrow(&Shadow::new(index, half, local, delta), true);
            if (live & (clip.is_reached(motion) | clip.is_inside(motion))).none() {
                break;
            }
        }
    } else {
        // With several lanes, one nearly always needs every axis, so there is no early exit. Projecting on all axes
        // first lets their roots and divisions overlap.
        macro_rules! shadows {
            ($($index:literal)*) => { [$(Shadow::new($index, half, local, delta)),*] };
        }
        let shadows: [Shadow<L>; AXES] = shadows!(0 1 2 3 4 5 6 7 8 9 10 11 12);
        for shadow in &shadows {
            clip.narrow(shadow, true);
        }
    }

    clip.depth = clip.depth.min(half.sum());
    clip.finish(motion, live)
}
