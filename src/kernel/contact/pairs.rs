//! Which cores serve which pair of shapes, and in what frame.
//!
//! Each pair is here in one order, except for those with an AABB, which are in `aligned`. Coordinates are subtracted
//! before anything else, so errors scale with the shapes and not with their distance from the origin. The large kernels
//! are left out of line, so that separations, manifolds and casts share one copy.

use super::boxes::{BoxOnBox, box_box, touch_along};
use super::casts;
use super::clip::{Clipped, Polygon, TRIANGLE};
use super::lying::Rod;
use super::patch::{WideManifold, WidePoint, box_feature, triangle_feature};
use super::round::{aabb_aabb, box_segment, point_point, segment_point, segment_segment};
use super::separation::WideSeparation;
use super::table::{Contacts, OnTriangle, Wide, contacts, on_triangle};
use super::touch::{Touch, at_foremost, box_toward_front, of_box, toward_front};
use super::triangles::{box_triangle, triangle_round};
use crate::kernel::facet::Facet;
use crate::kernel::rays::obb_slabs;
use crate::kernel::sweep::{Blocked, Motion, sweep_obb, sweep_rounded};
use crate::lanes::{Lanes, Mask, Wide3, inlined};
use crate::math::tolerance::GRAIN;
use crate::shape::{
    Capsule, Obb, Sphere, Triangle, WideAabb, WideCapsule, WideObb, WideTriangle, every_volume_is,
};

contacts! {
    (a: Sphere, b: Sphere) {
        separation: point_point(a.center, b.center).rounded(Some(a.radius), b.radius),
    }
    (a: Capsule, b: Sphere) {
        separation: segment_point(a.axis(), b.center - a.a).rounded(Some(a.radius), b.radius).moved(a.a),
    }
    (a: Obb, b: Sphere) {
        separation: {
            let cores = aabb_aabb(&a.own_bounds(), &WideAabb::point(a.local(b.center)));
            let grain = cores.grain + a.half_extents.sum().scale(GRAIN);
            WideSeparation { on_b: b.center, grain, ..cores.placed(a) }.rounded(None, b.radius)
        },
    }
    (a: Capsule, b: Capsule) {
        separation: axes(a, b).rounded(Some(a.radius), b.radius).moved(a.a),
        manifold(margin): {
            let cores = axes(a, b);
            if cores.rounded(Some(a.radius), b.radius).is_beyond(margin) {
                return WideManifold::absent();
            }
            Rod::new(b.a - a.a, b.axis(), b.radius, &cores).on_capsule(a.axis(), a.radius, cores, margin).moved(a.a)
        },
    }
    (a: Obb, b: Capsule) {
        separation: box_and_axis(a, b).rounded(None, b.radius).placed(a),
        manifold(margin): capsule_on_box(a, b, margin),
    }
    (a: Obb, b: Obb) {
        separation: match &box_and_box(a.half_extents, &b.in_frame_of(a), L::splat(f32::INFINITY)) {
            Some((separation, _)) => separation.placed(a),
            None => WideSeparation::endless(),
        },
        manifold(margin): box_on_box(a, b, margin),
        sweep(motion, live): box_at_box(a, b, motion, live),
        // The normal is known, so a clip is nearly always enough.
        touch_points(blocked): {
            let (touch, is_found) = box_touches_box(a, b, blocked.normal);
            let is_found = is_found & blocked.time.gt(L::zero());
            if (blocked.lanes & !is_found).none() {
                return [touch.on_a, touch.on_b];
            }
            let touch = <Self as Contacts<Self>>::separation(a, b).or_else(is_found, &touch);
            [touch.on_a, touch.on_b]
        },
    }
    (a: Triangle, b: Sphere) {
        separation: triangle_and_point(a, b.center).rounded(None, b.radius).moved(b.center),
        sweep(motion, live): sweep_rounded((b.center, None, b.radius), motion, a, live),
    }
    (a: Triangle, b: Capsule) {
        separation: triangle_and_axis(a, b).rounded(None, b.radius).moved(b.a),
        manifold(margin): capsule_on_triangle(a, b, &triangle_and_axis(a, b), margin),
        sweep(motion, live): sweep_rounded((b.a, Some(b.axis()), b.radius), motion, a, live),
    }
    (a: Obb, b: Triangle) {
        separation: box_and_triangle(a, b).placed(a),
        manifold(margin): {
            let separation = box_and_triangle(a, b);
            let lanes = separation.is_within(margin);
            if lanes.none() {
                return WideManifold::absent();
            }
            // Drop the lanes beyond the margin. Clipping would take a distance that overflowed to infinity for one that
            // it is yet to find.
            let mut manifold = box_on_triangle(a, b, &separation, margin);
            manifold.points[0] = WidePoint::select(lanes, &manifold.points[0], &WidePoint::absent());
            manifold
        },
        sweep(motion, live): box_at_triangle(a, b, motion, live),
    }
}

on_triangle! {
    (sphere: Sphere, triangle) {
        separation: <Triangle as Contacts<Self>>::separation(triangle, sphere),
        manifold(separation, margin): WideManifold::single(separation, L::zero(), margin),
        touch(normal): at_foremost(sphere.center - normal * sphere.radius, triangle),
    }
    (capsule: Capsule, triangle) {
        separation: <Triangle as Contacts<Self>>::separation(triangle, capsule),
        manifold(separation, margin): {
            let distance = separation.distance + capsule.radius;
            let cores = WideSeparation { distance, ..separation.moved(-capsule.a) };
            let mut manifold = capsule_on_triangle(triangle, capsule, &cores, margin);
            // Adding the radius and taking it away again must not change the distance.
            let deepest = &mut manifold.points[0].distance;
            *deepest = L::select(separation.is_known(), separation.distance, *deepest);
            manifold
        },
        touch(normal): {
            let (axis, half) = (capsule.axis(), L::splat(0.5));
            let core = capsule.a + axis * (half + toward_front(half, axis.dot(normal)));
            at_foremost(core - normal * capsule.radius, triangle)
        },
    }
    (obb: Obb, triangle) {
        separation: <Self as Contacts<Triangle>>::separation(obb, triangle).swapped(),
        manifold(separation, margin): {
            let (on_a, on_b) = (obb.local(separation.on_b), obb.local(separation.on_a));
            let local = WideSeparation { normal: -separation.normal.along(&obb.axes), on_a, on_b, ..*separation };
            let mut manifold = box_on_triangle(obb, triangle, &local, margin).swapped();
            manifold.normal = separation.normal;
            manifold
        },
        touch(normal): {
            let corner = box_toward_front(obb.half_extents, normal.along(&obb.axes));
            of_box(obb.center + corner.combine(&obb.axes), triangle, inlined!(|edge| obb_slabs(edge, obb)))
        },
    }
}

every_volume_is!(OnTriangle);

#[inline(always)]
fn axes<L: Lanes>(a: &WideCapsule<L>, b: &WideCapsule<L>) -> WideSeparation<L> {
    segment_segment(a.axis(), b.a - a.a, b.axis())
}

/// Defines a function whose body is compiled once for each back end, wherever it is called from.
macro_rules! outlined {
    ($(fn $name:ident($($argument:ident: $type:ty),*) -> $result:ty $body:block)*) => {$(
        #[inline(always)]
        fn $name<L: Lanes>($($argument: $type),*) -> $result {
            L::outlined(inlined!(|| $body))
        }
    )*};
}
pub(super) use outlined;

outlined! {
    fn box_and_axis(a: &WideObb<L>, b: &WideCapsule<L>) -> WideSeparation<L> {
        box_segment(a.half_extents, a.local(b.a), b.axis().along(&a.axes))
    }

    fn capsule_on_box(a: &WideObb<L>, b: &WideCapsule<L>, margin: L) -> WideManifold<L> {
        let cores = box_and_axis(a, b);
        if cores.rounded(None, b.radius).is_beyond(margin) {
            return WideManifold::absent();
        }
        let rod = Rod::new(a.local(b.a), b.axis().along(&a.axes), b.radius, &cores);
        rod.on_box(a.half_extents, cores, margin).placed(a)
    }

    fn box_and_box(half: Wide3<L>, other: &WideObb<L>, margin: L) -> Option<BoxOnBox<L>> {
        box_box(half, other, margin)
    }

    fn box_on_box(a: &WideObb<L>, b: &WideObb<L>, margin: L) -> WideManifold<L> {
        let other = b.in_frame_of(a);
        let Some((separation, clipped)) = &box_and_box(a.half_extents, &other, margin) else {
            return WideManifold::absent();
        };
        let feature = inlined!(|point| box_feature(&b.own_bounds(), other.local(point), separation.grain));
        clipped.manifold(separation, margin, feature).placed(a)
    }

    fn box_touches_box(a: &WideObb<L>, b: &WideObb<L>, normal: Wide3<L>) -> (WideSeparation<L>, L::Mask) {
        let (touch, is_found) = touch_along(a.half_extents, &b.in_frame_of(a), normal.along(&a.axes));
        (touch.placed(a), is_found)
    }

    fn box_at_box(a: &WideObb<L>, b: &WideObb<L>, motion: &Motion<Wide3<L>>, live: L::Mask) -> Blocked<L> {
        casts::obb_obb(a, b, motion, live)
    }

    fn triangle_and_point(a: &WideTriangle<L>, point: Wide3<L>) -> WideSeparation<L> {
        triangle_round(&a.relative_to(point), None)
    }

    fn triangle_and_axis(a: &WideTriangle<L>, b: &WideCapsule<L>) -> WideSeparation<L> {
        triangle_round(&a.relative_to(b.a), Some(b.axis()))
    }

    fn capsule_on_triangle(
        a: &WideTriangle<L>,
        b: &WideCapsule<L>,
        cores: &WideSeparation<L>,
        margin: L
    ) -> WideManifold<L> {
        let rod = Rod::new(Wide3::all(L::zero()), b.axis(), b.radius, cores);
        rod.on_triangle(&a.relative_to(b.a), *cores, margin).moved(b.a)
    }

    fn box_and_triangle(a: &WideObb<L>, b: &WideTriangle<L>) -> WideSeparation<L> {
        box_triangle(a.half_extents, &b.in_frame_of(a))
    }

    fn box_on_triangle(
        a: &WideObb<L>,
        b: &WideTriangle<L>,
        separation: &WideSeparation<L>,
        margin: L
    ) -> WideManifold<L> {
        let (triangle, half, mut separation) = (b.in_frame_of(a), a.half_extents, *separation);
        let polygon = Polygon::triangle(&triangle);
        let clipped = Clipped::<L, TRIANGLE>::new(half, &polygon, separation.normal, separation.grain);
        clipped.witness(&mut separation);
        let facet = Facet::new(&triangle);
        let feature = inlined!(|point| triangle_feature(&facet, point, half.max_element(), separation.grain));
        clipped.manifold(&separation, margin, feature).placed(a)
    }

    fn box_at_triangle(a: &WideObb<L>, b: &WideTriangle<L>, motion: &Motion<Wide3<L>>, live: L::Mask) -> Blocked<L> {
        let blocked = sweep_obb(a, &Motion { delta: -motion.delta, ..*motion }, b, live);
        Blocked { normal: -blocked.normal, ..blocked }
    }
}
