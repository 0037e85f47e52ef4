//! The point at which a sweep has met a triangle, found from the normal that the sweep gave.
//!
//! Most hits are made by the mover's foremost point along that normal. A box's others are on an edge of the triangle.
//! Each guess is checked, and what is left needs a separation, which costs about ten times as much.

use crate::kernel::rays::{Interval, through};
use crate::kernel::sweep::slop;
use crate::lanes::{Lanes, Mask, Wide3};
use crate::math::tolerance::INSIDE_SLOPS;
use crate::shape::{WideRay, WideTriangle};

/// The lanes in which a point of the triangle was found, and that point.
pub(crate) type Touch<L> = (<L as Lanes>::Mask, Wide3<L>);

/// The offset, along one of a mover's axes, from its middle to its foremost point: `half` or `-half`, against the sign
/// of `slope`, which is the normal's component on that axis. If the slope is zero, so is the offset.
#[inline(always)]
pub(super) fn toward_front<L: Lanes>(half: L, slope: L) -> L {
    L::select(slope.lt(L::zero()), half, L::select(slope.gt(L::zero()), -half, L::zero()))
}

#[inline(always)]
pub(super) fn box_toward_front<L: Lanes>(half: Wide3<L>, slopes: Wide3<L>) -> Wide3<L> {
    Wide3::new(
        toward_front(half.x, slopes.x),
        toward_front(half.y, slopes.y),
        toward_front(half.z, slopes.z),
    )
}

/// The point of the triangle at the mover's `foremost` point, and the lanes in which the two are within the depth
/// that a hit may have.
#[inline(always)]
pub(super) fn at_foremost<L: Lanes>(foremost: Wide3<L>, triangle: &WideTriangle<L>) -> Touch<L> {
    let WideTriangle { a, b, c } = triangle.relative_to(foremost);
    let (base, side) = (b - a, c - a);
    let normal = base.cross(side);
    let per_area = normal.length_squared().inverse();
    let along_base = (side.cross(a).dot(normal) * per_area).saturate();
    let along_side =
        (a.cross(base).dot(normal) * per_area).saturate().min(L::splat(1.0) - along_base);
    let offset = a + base * along_base + side * along_side;
    let slop = slop(foremost.max_abs(), WideTriangle { a, b, c }.max_abs());
    (offset.length_squared().lt(slop.scale(INSIDE_SLOPS).squared()), foremost + offset)
}

/// Where a box touches the triangle. It tries [`at_foremost`], and then the middle of the part of each triangle edge
/// that is within the box. `slabs` gives an edge's intervals within the box's three slabs.
#[inline(always)]
pub(super) fn of_box<L: Lanes>(
    foremost: Wide3<L>,
    triangle: &WideTriangle<L>,
    slabs: impl Fn(&WideRay<L>) -> [Interval<L>; 3],
) -> Touch<L> {
    let (mut is_found, mut point) = at_foremost(foremost, triangle);
    let (WideTriangle { a, b, c }, end) = (*triangle, L::splat(1.0));
    for (origin, to) in [(a, b), (b, c), (c, a)] {
        if (!is_found).none() {
            break;
        }
        let edge = WideRay { origin, direction: to - origin, max_distance: end };
        let Interval { enter, exit } = through(slabs(&edge), end);
        point = Wide3::select(is_found, point, origin + edge.direction * (enter + exit).scale(0.5));
        is_found = is_found | enter.le(exit);
    }
    (is_found, point)
}
