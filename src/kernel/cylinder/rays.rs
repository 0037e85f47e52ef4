//! A ray against a cylinder: the intersection of its intervals within a slab and within an infinite tube.

use super::{Upright, flat, flat_squared};
use crate::kernel::rays::Interval;
use crate::lanes::{Lanes, Wide3, inlined};
use crate::math::tolerance::ROUNDING;
use crate::shape::{Twin, WideCylinder, WideObb, WideRay};

/// A line in a cylinder's frame.
#[derive(Clone, Copy)]
pub(super) struct Probe<L> {
    pub origin: Wide3<L>,
    pub direction: Wide3<L>,
}

impl<L: Lanes> Probe<L> {
    #[inline(always)]
    fn new(ray: &WideRay<L>, frame: &WideObb<L>) -> Self {
        Self { origin: frame.local(ray.origin), direction: ray.direction.along(&frame.axes) }
    }

    /// The intervals in which this line is within the slab between the caps and within the infinite tube, for a
    /// cylinder grown by `slack`; and the lanes that meet the tube. In a lane that misses the tube, the tube's interval
    /// is the line's closest approach.
    #[inline(always)]
    pub(super) fn through(&self, own: &Upright<L>, slack: L) -> ([Interval<L>; 2], L::Mask) {
        let (Self { origin, direction }, zero) = (*self, L::zero());
        let half = own.half_height + slack;
        let slab = Interval::slab(-half - origin.z, half - origin.z, direction.z.inverse());
        // Measuring from the closest approach subtracts no large squares, as for a sphere.
        let inverse = flat_squared(direction).inverse();
        let is_across = inverse.le(L::splat(f32::MAX));
        let closest = L::select(is_across, -flat(origin).dot(direction) * inverse, zero);
        let room = (own.radius + slack).squared() - flat_squared(origin + direction * closest);
        let span =
            L::select(is_across, room.max(zero).sqrt() * inverse.sqrt(), L::splat(f32::INFINITY));
        ([slab, Interval { enter: closest - span, exit: closest + span }], room.ge(zero))
    }

    /// The ray's intervals within the slab and the tube, and the lanes that hit before the distance `end`.
    ///
    /// A cylinder that is grown by the rounding error decides whether the ray hits. The entry distances come from the
    /// exact cylinder if that is hit too, and otherwise from the grown one, since a ray that runs along a cap would
    /// never reach the exact one.
    #[inline(always)]
    fn entry(&self, own: &Upright<L>, end: L) -> ([Interval<L>; 2], L::Mask) {
        let hits = inlined!(|([slab, tube], is_near): ([Interval<L>; 2], L::Mask)| {
            is_near & slab.within(tube.within(Interval { enter: L::zero(), exit: end })).is_open()
        });
        let slack = (own.half_height + own.radius + self.origin.max_abs()).scale(ROUNDING);
        let (loose, exact) = (self.through(own, slack), self.through(own, L::zero()));
        let (is_true, mut ways) = (hits(exact), loose.0);
        for (way, exact) in ways.iter_mut().zip(exact.0) {
            way.enter = L::select(is_true, exact.enter, way.enter);
        }
        (ways, hits(loose))
    }
}

#[inline(always)]
pub(in crate::kernel) fn ray_cylinder<L: Lanes>(
    ray: &WideRay<L>,
    cylinder: &WideCylinder<L>,
) -> (L::Mask, L) {
    let ([slab, tube], hits) =
        Probe::new(ray, &cylinder.frame()).entry(&cylinder.upright(), ray.end());
    let enter = slab.enter.max(tube.enter.max(L::zero()));
    (
        hits & enter.le(L::splat(f32::MAX)) & cylinder.is_valid() & ray.is_valid(),
        enter.min(ray.end()),
    )
}

/// The cylinder's normal where `ray` hits it at `distance`. It has either sign and any length, and is zero if the
/// ray starts inside.
#[inline]
pub(in crate::kernel) fn normal_of_hit(
    ray: &WideRay<f32>,
    cylinder: &WideCylinder<f32>,
    distance: f32,
) -> Wide3<f32> {
    let frame = cylinder.frame();
    let probe = Probe::new(ray, &frame);
    let ([slab, tube], _) = probe.entry(&cylinder.upright(), ray.end());
    let side = flat(probe.origin + probe.direction * distance).combine(&frame.axes);
    (if slab.enter >= tube.enter { frame.axes[2] } else { side })
        * f32::from(slab.enter >= 0.0 || tube.enter >= 0.0)
}
