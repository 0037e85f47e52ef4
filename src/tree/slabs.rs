//! The slab test of a moving box against a block (Kay and Kajiya, 1986).
//!
//! A bound is the intersection of three slabs, one for each axis. The moving box overlaps a slab from when its front
//! reaches the near plane until its back leaves the far one. It meets the bound if those three intervals have a time
//! in common.
//!
//! The direction is the same in every lane. So its signs say beforehand which plane of each slab is the near one, and
//! no lane has to sort its two times.

use crate::kernel::Interval;
use crate::lanes::{Chunk, Lanes, inlined};

/// A moving box as one axis sees it. A ray is a box of no size.
#[derive(Clone, Copy)]
pub(crate) struct AxisMotion {
    /// Where the box's leading face starts on this axis, and where its trailing face does.
    pub front: f32,
    pub back: f32,
    /// The reciprocals of the two faces' speeds. They differ if the box stands for a packet of rays that spread.
    pub front_pace: f32,
    pub back_pace: f32,
    /// Whether the box moves in the negative direction of the axis.
    pub backward: bool,
}

impl AxisMotion {
    #[inline(always)]
    pub(crate) fn new(center: f32, reach: f32, speed: f32) -> Self {
        let (reach, pace) = (reach.copysign(speed), 1.0 / speed);
        Self {
            front: center + reach,
            back: center - reach,
            front_pace: pace,
            back_pace: pace,
            backward: speed.is_sign_negative(),
        }
    }

    /// The motion of a box that spans `low` to `high`. Unlike `new`, this works if the box is infinite.
    #[inline(always)]
    pub(crate) fn of_extent(low: f32, high: f32, speed: f32) -> Self {
        let (front, back) = if speed.is_sign_negative() { (low, high) } else { (high, low) };
        Self { front, back, ..Self::new(0.0, 0.0, speed) }
    }

    /// The interval from when the box's front reaches the plane `near` until its back leaves the plane `far`.
    ///
    /// A box at rest on one of the planes gets 0 × ∞, and [`Interval::within`] ignores that NaN.
    #[inline(always)]
    pub(crate) fn between<L: Lanes>(&self, near: L, far: L) -> Interval<L> {
        let enter = (near - L::splat(self.front)).scale(self.front_pace);
        Interval { enter, exit: (far - L::splat(self.back)).scale(self.back_pace) }
    }

    #[inline(always)]
    fn across<L: Lanes>(&self, axis: usize, column: &impl Fn(usize) -> L) -> Interval<L> {
        let (near, far) = if self.backward { (axis + 3, axis) } else { (axis, axis + 3) };
        self.between(column(near), column(far))
    }
}

/// The interval of time, from zero to `end`, in which a moving box overlaps each lane's AABB. `column` loads one of the
/// AABBs' six fields.
#[inline(always)]
pub(crate) fn crossing<L: Lanes>(
    [x, y, z]: &[AxisMotion; 3],
    column: impl Fn(usize) -> L,
    end: L,
) -> Interval<L> {
    let during = x.across(0, &column).within(Interval { enter: L::zero(), exit: end });
    z.across(2, &column).within(y.across(1, &column).within(during))
}

/// Runs `crossing` on one register of a block's lanes, starting at `first`. Also returns which of them hold a bound.
#[inline(always)]
pub(crate) fn crossing_block<L: Lanes>(
    motions: &[AxisMotion; 3],
    block: &[Chunk; 6],
    first: usize,
    end: L,
) -> (Interval<L>, L::Mask) {
    let during = crossing(motions, inlined!(|column| L::load(&block[column].0, first)), end);
    (during, L::load(&block[0].0, first).is_number())
}
