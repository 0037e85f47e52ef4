//! The contact kernels and the overlap tests of the pairs that have a cylinder.

use super::flats::Segment;
use super::leaning::Leaning;
use super::search::Meeting;
use crate::kernel::contact::casts::by_steps;
use crate::kernel::contact::pairs::outlined;
use crate::kernel::contact::patch::WideManifold;
use crate::kernel::contact::separation::WideSeparation;
use crate::kernel::contact::table::{Contacts, OnTriangle, Wide, contacts, on_triangle};
use crate::kernel::contact::touch::{Touch, at_foremost};
use crate::kernel::sweep::{Blocked, Motion};
use crate::lanes::{Lanes, Wide3, inlined};
use crate::math::tolerance::{GENEROUS, GRAIN};
use crate::shape::{
    Capsule, Cylinder, Obb, Sphere, Triangle, Twin, WideCapsule, WideCylinder, WideObb,
    WideTriangle,
};

contacts! {
    (a: Cylinder, b: Sphere) {
        separation: {
            let frame = a.frame();
            let center = frame.local(b.center);
            let (distance, normal) = a.upright().outward(center);
            let grain = (a.size() + center.max_abs()).scale(GRAIN);
            let cores = WideSeparation { distance, normal, on_a: center - normal * distance, on_b: center, grain };
            WideSeparation { on_b: b.center, ..cores.placed(&frame) }.rounded(None, b.radius)
        },
    }
    (a: Cylinder, b: Capsule) {
        separation: from_capsule(a, b),
        manifold(margin): with_capsule(a, b).manifold(margin),
    }
    (a: Cylinder, b: Cylinder) {
        separation: from_cylinder(a, b),
        manifold(margin): cylinder_on_cylinder(a, b, margin),
    }
    (a: Obb, b: Cylinder) {
        separation: from_box(b, a).swapped(),
        manifold(margin): cylinder_on_box(b, a, margin).swapped(),
    }
    (a: Triangle, b: Cylinder) {
        separation: from_triangle(b, a).swapped(),
        manifold(margin): with_triangle(b, a).manifold(margin).swapped(),
        sweep(motion, live): sweep_cylinder(b, motion, a, live),
    }
}

on_triangle! {
    (cylinder: Cylinder, triangle) {
        separation: from_triangle(cylinder, triangle).swapped(),
        manifold(separation, margin): {
            with_triangle(cylinder, triangle).manifold_along(&separation.swapped(), margin).swapped()
        },
        touch(normal): at_foremost(cylinder.support(-normal), triangle),
    }
}

#[inline(always)]
fn with_capsule<'a, L: Lanes>(
    a: &'a WideCylinder<L>,
    b: &WideCapsule<L>,
) -> Meeting<'a, L, Segment<L>> {
    Meeting::new(
        a,
        b.radius,
        inlined!(|frame: &WideObb<L>| Segment(frame.local(b.a), frame.local(b.b))),
    )
}

#[inline(always)]
fn with_cylinder<'a, L: Lanes>(
    a: &'a WideCylinder<L>,
    b: &WideCylinder<L>,
) -> Meeting<'a, L, Leaning<L>> {
    Meeting::new(a, L::zero(), inlined!(|frame: &WideObb<L>| Leaning::new(&b.in_frame_of(frame))))
}

#[inline(always)]
fn with_box<'a, L: Lanes>(a: &'a WideCylinder<L>, b: &WideObb<L>) -> Meeting<'a, L, WideObb<L>> {
    Meeting::new(a, L::zero(), inlined!(|frame: &WideObb<L>| b.in_frame_of(frame)))
}

#[inline(always)]
fn with_triangle<'a, L: Lanes>(
    a: &'a WideCylinder<L>,
    b: &WideTriangle<L>,
) -> Meeting<'a, L, WideTriangle<L>> {
    Meeting::new(a, L::zero(), inlined!(|frame: &WideObb<L>| b.in_frame_of(frame)))
}

outlined! {
    fn from_capsule(a: &WideCylinder<L>, b: &WideCapsule<L>) -> WideSeparation<L> {
        with_capsule(a, b).separation(L::splat(f32::INFINITY))
    }

    fn from_cylinder(a: &WideCylinder<L>, b: &WideCylinder<L>) -> WideSeparation<L> {
        with_cylinder(a, b).separation(L::splat(f32::INFINITY))
    }

    fn from_box(a: &WideCylinder<L>, b: &WideObb<L>) -> WideSeparation<L> {
        with_box(a, b).separation(L::splat(f32::INFINITY))
    }

    fn from_triangle(a: &WideCylinder<L>, b: &WideTriangle<L>) -> WideSeparation<L> {
        with_triangle(a, b).separation(L::splat(f32::INFINITY))
    }

    fn cylinder_on_box(a: &WideCylinder<L>, b: &WideObb<L>, margin: L) -> WideManifold<L> {
        with_box(a, b).manifold(margin)
    }
}

/// The manifold of two cylinders. The patch is clipped in the frame of whichever is nearer to standing on its cap, so
/// that a cap is never clipped to a side.
#[inline(always)]
fn cylinder_on_cylinder<L: Lanes>(
    a: &WideCylinder<L>,
    b: &WideCylinder<L>,
    margin: L,
) -> WideManifold<L> {
    // Work relative to `a`, since points far from the origin would lose digits between one frame and the other.
    let (origin, a, b) = (a.center, a.relative_to(a.center), b.relative_to(a.center));
    let separation = with_cylinder(&a, &b).separation(margin);
    let Some(separation) = separation.within(margin) else { return WideManifold::absent() };
    let stands =
        inlined!(|it: &WideCylinder<L>| super::patch::is_standing(it.axis.dot(separation.normal)));
    let swaps = stands(&b) & !stands(&a);
    let pick = inlined!(|yes: &WideCylinder<L>, no: &WideCylinder<L>| WideCylinder {
        center: Wide3::select(swaps, yes.center, no.center),
        half_height: L::select(swaps, yes.half_height, no.half_height),
        radius: L::select(swaps, yes.radius, no.radius),
        axis: Wide3::select(swaps, yes.axis, no.axis),
    });
    let (first, second) = (pick(&b, &a), pick(&a, &b));
    let separation = separation.or_else(swaps, &separation.swapped());
    with_cylinder(&first, &second)
        .manifold_along(&separation, margin)
        .swapped_in(swaps)
        .moved(origin)
}

/// A cylinder that moves, against a triangle.
#[inline(always)]
pub(in crate::kernel) fn sweep_cylinder<L: Lanes>(
    cylinder: &WideCylinder<L>,
    motion: &Motion<Wide3<L>>,
    triangle: &WideTriangle<L>,
    live: L::Mask,
) -> Blocked<L> {
    let separation = inlined!(|a: &_, b: &_| from_triangle(b, a).swapped());
    by_steps::<L, Triangle, Cylinder>(triangle, cylinder, motion, live, separation)
}

/// A screen that compares bounding spheres. The other shape's sphere has this `radius`, and its centre is at `offset`
/// from the cylinder's.
#[inline(always)]
fn is_near<L: Lanes>(cylinder: &WideCylinder<L>, offset: Wide3<L>, radius: L) -> L::Mask {
    let own = (cylinder.half_height.squared() + cylinder.radius.squared()).sqrt();
    offset.length_squared().le((own + radius).squared().scale(GENEROUS))
}

#[inline(always)]
pub(in crate::kernel) fn cylinder_capsule<L: Lanes>(
    a: &WideCylinder<L>,
    b: &WideCapsule<L>,
) -> L::Mask {
    let half = b.axis().scale(0.5);
    let near =
        is_near(a, b.a - a.center + half, half.length() + b.radius) & a.is_valid() & b.is_valid();
    stop_if_none!(near);
    with_capsule(a, b).touches(L::zero(), near)
}

#[inline(always)]
pub(in crate::kernel) fn cylinder_near_cylinder<L: Lanes>(
    a: &WideCylinder<L>,
    b: &WideCylinder<L>,
) -> L::Mask {
    is_near(a, b.center - a.center, (b.half_height.squared() + b.radius.squared()).sqrt())
}

#[inline(always)]
pub(in crate::kernel) fn cylinder_cylinder<L: Lanes>(
    a: &WideCylinder<L>,
    b: &WideCylinder<L>,
) -> L::Mask {
    let near = cylinder_near_cylinder(a, b) & a.is_valid() & b.is_valid();
    stop_if_none!(near);
    with_cylinder(a, b).touches(L::zero(), near)
}

#[inline(always)]
pub(in crate::kernel) fn cylinder_near_obb<L: Lanes>(
    a: &WideCylinder<L>,
    b: &WideObb<L>,
) -> L::Mask {
    is_near(a, b.center - a.center, b.half_extents.length())
}

#[inline(always)]
pub(in crate::kernel) fn cylinder_obb<L: Lanes>(a: &WideCylinder<L>, b: &WideObb<L>) -> L::Mask {
    let near = cylinder_near_obb(a, b) & a.is_valid() & b.is_valid();
    stop_if_none!(near);
    with_box(a, b).touches(L::zero(), near)
}

#[inline(always)]
pub(in crate::kernel) fn cylinder_triangle<L: Lanes>(
    a: &WideCylinder<L>,
    b: &WideTriangle<L>,
) -> L::Mask {
    let (local, reach) = (b.relative_to(a.center), a.reach());
    let (bounds, reach) =
        (local.bounds(), reach + Wide3::all((a.size() + local.max_abs()).scale(8.0 * GRAIN)));
    let near = bounds.min.le(reach) & (-reach).le(bounds.max) & a.is_valid() & b.is_valid();
    stop_if_none!(near);
    with_triangle(a, b).touches(L::zero(), near)
}
