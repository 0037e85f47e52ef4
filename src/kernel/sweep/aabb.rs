//! A moving box against a triangle: the motion, clipped by their shadows on every separating axis.

use super::{Blocked, Motion, slop};
use crate::kernel::rays::Interval;
use crate::kernel::triangles::{AXES, Shadow};
use crate::lanes::{Lanes, Mask, Wide3};
use crate::shape::{Aabb, WideTriangle};

/// What the axes so far say.
struct Clip<L: Lanes> {
    slop: L,
    /// When the box is deeper than the slop, and the axis that lets it in last.
    deep: Interval<L>,
    entry_axis: Wide3<L>,
    /// When it first touches.
    touch: L,
    /// The least overlap at the start, its axis, and whether the way out is against that.
    depth: L,
    out_axis: Wide3<L>,
    out_is_back: L::Mask,
}

impl<L: Lanes> Clip<L> {
    #[inline(always)]
    fn narrow(&mut self, &Shadow { axis, low, high, reach, speed }: &Shadow<L>) {
        let overlap = (-low).min(high);
        // Only toward a side that the centre is on: past a floor's far edge is no way out.
        let shorter = overlap.lt(self.depth) & overlap.le(reach + self.slop);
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
    fn is_reached(&self, motion: &Motion) -> L::Mask {
        self.deep.enter.le(self.deep.exit) & self.touch.le(L::splat(motion.latest))
    }

    #[inline(always)]
    fn is_inside(&self, motion: &Motion) -> L::Mask {
        self.depth.gt(self.slop.scale(motion.inside_slops))
    }
}

#[inline(always)]
pub(super) fn sweep_box<L: Lanes>(
    aabb: &Aabb,
    motion: &Motion,
    triangle: &WideTriangle<L>,
    live: L::Mask,
) -> Blocked<L> {
    let (half, zero, delta) =
        (Wide3::splat(aabb.half_extents()), L::zero(), Wide3::splat(motion.delta));
    let local = triangle.relative_to(Wide3::splat(aabb.min)).relative_to(half);
    let slop = slop(L::splat(aabb.min.max_abs()), local.max_abs() + half.max_element());
    let half = half.max(Wide3::all(slop + slop));

    let mut clip = Clip {
        slop,
        deep: Interval { enter: zero, exit: L::splat(1.0) },
        entry_axis: delta,
        touch: zero,
        depth: L::splat(f32::INFINITY),
        out_axis: delta,
        out_is_back: !L::everywhere(),
    };
    if L::WIDTH == 1 {
        for index in 0..AXES {
            clip.narrow(&Shadow::new(index, half, &local, delta));
            if (live & (clip.is_reached(motion) | clip.is_inside(motion))).none() {
                break;
            }
        }
    } else {
        // Of several lanes, one nearly always gets to the end. Casting all shadows first overlaps
        // their roots and divisions.
        macro_rules! shadows {
            ($($index:literal)*) => { [$(Shadow::new($index, half, &local, delta)),*] };
        }
        let shadows: [Shadow<L>; AXES] = shadows!(0 1 2 3 4 5 6 7 8 9 10 11 12);
        for shadow in &shadows {
            clip.narrow(shadow);
        }
    }

    clip.depth = clip.depth.min(half.sum());
    let Clip { entry_axis, out_axis, .. } = clip;
    let way_out = Wide3::select(clip.out_is_back, -out_axis, out_axis);
    let way_in = Wide3::select(entry_axis.dot(delta).gt(zero), -entry_axis, entry_axis);
    let normal = Wide3::select(clip.deep.enter.gt(zero), way_in, way_out);
    let (inside, entering) =
        (clip.is_inside(motion), clip.is_reached(motion) & normal.dot(delta).lt(zero));
    Blocked {
        lanes: live & (inside | entering),
        time: L::select(inside, -clip.depth, clip.touch),
        normal: Wide3::select(inside, way_out, normal),
    }
}
