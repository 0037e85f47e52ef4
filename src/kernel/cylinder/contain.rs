//! Containment with a cylinder as the outer shape or the inner one. A convex shape contains a cylinder if it contains
//! both rims, so each test finds the points of the rims that stick out most.

use super::climb::{Meridian, Rim};
use super::{Upright, flat_squared, radial, sign};
use crate::kernel::line::Line;
use crate::lanes::{Lanes, Wide3};
use crate::math::tolerance::{FRAME, ROUNDOFF};
use crate::shape::{WideCapsule, WideCylinder, WideObb, WideSphere};

/// The lanes in which `outer` contains a ball of this `radius`, whose `center` is relative to the cylinder's centre.
#[inline(always)]
pub(in crate::kernel) fn holds_ball<L: Lanes>(
    outer: &WideCylinder<L>,
    center: Wide3<L>,
    radius: L,
) -> L::Mask {
    let (distance, _) =
        WideCylinder { center: Wide3::all(L::zero()), ..*outer }.signed_distance(center);
    (distance + radius).le(outer.size().scale(FRAME))
}

/// The lanes in which `outer` contains `obb`, which is relative to the cylinder's centre.
#[inline(always)]
pub(in crate::kernel) fn holds_box<L: Lanes>(outer: &WideCylinder<L>, obb: &WideObb<L>) -> L::Mask {
    let mut holds = L::everywhere();
    for corner in 0..8 {
        holds = holds & holds_ball(outer, obb.corner(corner), L::zero());
    }
    holds
}

#[inline(always)]
pub(in crate::kernel) fn holds_cylinder<L: Lanes>(
    outer: &WideCylinder<L>,
    inner: &WideCylinder<L>,
) -> L::Mask {
    let (own, outer) = (inner.upright(), outer.in_frame_of(&inner.frame()));
    let slack = outer.size().scale(FRAME);
    let top = outer.center.dot(outer.axis).abs() + own.reach(outer.axis);
    let mut holds = top.le(outer.half_height + slack);
    for cap in [own.half_height, -own.half_height] {
        let point = farthest_from_line(&own, cap, outer.center, outer.axis);
        holds = holds & (point - outer.center).cross(outer.axis).length().le(outer.radius + slack);
    }
    holds
}

#[inline(always)]
pub(in crate::kernel) fn sphere_holds<L: Lanes>(
    sphere: &WideSphere<L>,
    inner: &WideCylinder<L>,
) -> L::Mask {
    let center = inner.frame().local(sphere.center);
    (center + inner.upright().support(center)).length().le(sphere.radius.scale(1.0 + FRAME))
}

/// The lanes in which `capsule` contains the cylinder `inner`. The point of a rim that sticks out most is the one
/// farthest from the capsule's line, or from one of its ends.
#[inline(always)]
pub(in crate::kernel) fn capsule_holds<L: Lanes>(
    capsule: &WideCapsule<L>,
    inner: &WideCylinder<L>,
) -> L::Mask {
    let (frame, own) = (inner.frame(), inner.upright());
    let (start, axis) = (frame.local(capsule.a), Line::new(capsule.axis().along(&frame.axes)));
    let (along, room) = (
        axis.direction.unit(),
        capsule.radius + (capsule.radius + axis.direction.max_abs()).scale(FRAME),
    );
    let (along, mut holds) =
        (Wide3::select(along.is_number(), along, Wide3::splat(crate::Vec3::Z)), L::everywhere());
    for cap in [own.half_height, -own.half_height] {
        for point in [
            farthest_from_line(&own, cap, start, along),
            Wide3 { z: cap, ..own.support(-start) },
            Wide3 { z: cap, ..own.support(-start - axis.direction) },
        ] {
            holds = holds & axis.nearest_to_point(point - start).1.length().le(room);
        }
    }
    holds
}

/// The point of the rim at the height `cap` that is farthest from the line through `point` along a unit `direction`.
///
/// Seen along the line, the rim is an ellipse. With the ellipse's two axes exchanged, the equation of its farthest
/// point becomes that of a nearest point, which `Meridian::climb` solves.
#[inline(always)]
fn farthest_from_line<L: Lanes>(
    own: &Upright<L>,
    cap: L,
    point: Wide3<L>,
    direction: Wide3<L>,
) -> Wide3<L> {
    let ((heading, run), offset) = (radial(direction), Wide3 { z: cap - point.z, ..-point });
    let major = Wide3::new(-heading.y, heading.x, L::zero());
    let (along_major, along_minor) =
        (offset.dot(major), offset.dot(heading) * direction.z - offset.z * run);
    let flatness = direction.z.abs().max(L::splat(ROUNDOFF));
    let rim = Rim { sine: flatness.inverse(), weight: own.radius * run.squared() / flatness };
    let slack = (own.radius + flat_squared(offset).sqrt()).scale(ROUNDOFF);
    let meridian = Meridian { beside: along_minor.abs(), above: along_major.abs() };
    let slope = meridian.climb([rim], None, slack, L::everywhere());
    let toward = major * sign(along_major)
        + heading * (slope * flatness * sign(along_minor) * sign(direction.z));
    Wide3 { z: cap, ..own.support(toward) }
}
