//! Which cores serve which pair of shapes, and in what frame.
//!
//! Each pair is here in one order. Coordinates are subtracted before anything else, so errors scale with
//! the shapes and not with their distance from the origin. The large kernels are left out of line, so that
//! separations, manifolds and casts share one copy.

use super::WideSeparation;
use super::boxes::{box_box, touch_along};
use super::casts::{self, by_steps};
use super::clip::{Clipped, PARALLELOGRAM, Polygon, TRIANGLE};
use super::lying::Rod;
use super::patch::{WideManifold, WidePoint, box_feature, triangle_feature};
use super::round::{aabb_aabb, box_segment, point_point, segment_point, segment_segment};
use super::triangles::{box_triangle, triangle_round};
use crate::kernel::bounds::ComputeAabb;
use crate::kernel::facet::Facet;
use crate::kernel::sweep::{Blocked, Motion, sweep_obb, sweep_rounded};
use crate::kernel::{Intersects, Mover};
use crate::lanes::{Lanes, Mask, Wide3, inlined};
use crate::math::tolerance::GRAIN;
use crate::shape::{
    Aabb, Capsule, Obb, Sphere, Triangle, WideAabb, WideCapsule, WideObb, WideSphere, WideTriangle,
};

/// A shape that has contacts.
pub(crate) trait Core: ComputeAabb {
    /// Some point of it.
    fn anchor<L: Lanes>(shape: &Self::WideTwin<L>) -> Wide3<L>;
    fn relative_to<L: Lanes>(shape: &Self::WideTwin<L>, origin: Wide3<L>) -> Self::WideTwin<L>;
    /// A bound on its coordinates.
    fn reach<L: Lanes>(shape: &Self::WideTwin<L>) -> L;
    /// The radius of the largest ball in it.
    fn thickness<L: Lanes>(shape: &Self::WideTwin<L>) -> L;
}

macro_rules! cores {
    ($($name:ident: $shape:ty => $anchor:expr, $reach:expr, $thickness:expr;)*) => {$(
        impl Core for $shape {
            #[inline(always)]
            fn anchor<L: Lanes>($name: &Self::WideTwin<L>) -> Wide3<L> {
                $anchor
            }

            #[inline(always)]
            fn relative_to<L: Lanes>(shape: &Self::WideTwin<L>, origin: Wide3<L>) -> Self::WideTwin<L> {
                shape.relative_to(origin)
            }

            #[inline(always)]
            fn reach<L: Lanes>($name: &Self::WideTwin<L>) -> L {
                $reach
            }

            #[inline(always)]
            fn thickness<L: Lanes>(#[allow(unused_variables)] $name: &Self::WideTwin<L>) -> L {
                $thickness
            }
        }
    )*};
}

cores! {
    it: Sphere => it.center, it.center.max_abs() + it.radius, it.radius;
    it: Capsule => it.a, it.a.abs().max(it.b.abs()).max_element() + it.radius, it.radius;
    it: Aabb => it.min, it.max.max(-it.min).max_element(), it.half_extents().min_element();
    it: Obb => it.center, it.center.max_abs() + it.half_extents.sum(), it.half_extents.min_element();
    it: Triangle => it.a, it.max_abs(), L::zero();
}

/// The contacts of `a`, of this type, with `b`. Lanes with an empty shape hold anything.
pub(crate) trait Contacts<B: Core>: Core {
    fn separation<L: Lanes>(a: &Self::WideTwin<L>, b: &B::WideTwin<L>) -> WideSeparation<L>;

    /// Without more, one of the shapes is a sphere, which touches at a point.
    #[inline(always)]
    fn manifold<L: Lanes>(
        a: &Self::WideTwin<L>,
        b: &B::WideTwin<L>,
        margin: f32,
    ) -> WideManifold<L> {
        WideManifold::single(&Self::separation(a, b), L::zero(), margin)
    }

    /// Moves `b`, in the `live` lanes. The normal is toward it.
    #[inline(always)]
    fn sweep<L: Lanes>(
        a: &Self::WideTwin<L>,
        b: &B::WideTwin<L>,
        motion: &Motion<Wide3<L>>,
        live: L::Mask,
    ) -> Blocked<L> {
        by_steps::<L, Self, B>(a, b, motion, live)
    }

    /// A point on each of two shapes that a sweep has brought together.
    #[inline(always)]
    fn touch_points<L: Lanes>(
        a: &Self::WideTwin<L>,
        b: &B::WideTwin<L>,
        _: &Blocked<L>,
    ) -> [Wide3<L>; 2] {
        let WideSeparation { on_a, on_b, .. } = Self::separation(a, b);
        [on_a, on_b]
    }
}

/// The contacts of a level's triangle, which goes first, with a volume. They are found in two steps, so
/// that the level can change the normal between them.
pub(crate) trait OnTriangle: Core + Mover + Intersects<Triangle> {
    fn separation_from<L: Lanes>(
        shape: &Self::WideTwin<L>,
        triangle: &WideTriangle<L>,
    ) -> WideSeparation<L>;

    /// Where the distance of `separation` is infinite, only its normal counts.
    fn manifold_from<L: Lanes>(
        shape: &Self::WideTwin<L>,
        triangle: &WideTriangle<L>,
        separation: &WideSeparation<L>,
        margin: f32,
    ) -> WideManifold<L>;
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

impl Contacts<Sphere> for Sphere {
    #[inline(always)]
    fn separation<L: Lanes>(a: &WideSphere<L>, b: &WideSphere<L>) -> WideSeparation<L> {
        point_point(a.center, b.center).rounded(Some(a.radius), b.radius)
    }
}

impl Contacts<Sphere> for Capsule {
    #[inline(always)]
    fn separation<L: Lanes>(a: &WideCapsule<L>, b: &WideSphere<L>) -> WideSeparation<L> {
        segment_point(a.axis(), b.center - a.a).rounded(Some(a.radius), b.radius).moved(a.a)
    }
}

impl Contacts<Sphere> for Obb {
    #[inline(always)]
    fn separation<L: Lanes>(a: &WideObb<L>, b: &WideSphere<L>) -> WideSeparation<L> {
        let cores = aabb_aabb(&a.own_bounds(), &WideAabb::point(a.local(b.center)));
        let grain = cores.grain + a.half_extents.sum().scale(GRAIN);
        WideSeparation { on_b: b.center, grain, ..cores.placed(a) }.rounded(None, b.radius)
    }
}

#[inline(always)]
fn axes<L: Lanes>(a: &WideCapsule<L>, b: &WideCapsule<L>) -> WideSeparation<L> {
    segment_segment(a.axis(), b.a - a.a, b.axis())
}

impl Contacts<Capsule> for Capsule {
    #[inline(always)]
    fn separation<L: Lanes>(a: &WideCapsule<L>, b: &WideCapsule<L>) -> WideSeparation<L> {
        axes(a, b).rounded(Some(a.radius), b.radius).moved(a.a)
    }

    #[inline(always)]
    fn manifold<L: Lanes>(a: &WideCapsule<L>, b: &WideCapsule<L>, margin: f32) -> WideManifold<L> {
        let cores = axes(a, b);
        Rod::new(b.a - a.a, b.axis(), b.radius, &cores)
            .on_capsule(a.axis(), a.radius, cores, margin)
            .moved(a.a)
    }
}

outlined! {
    fn box_and_axis(a: &WideObb<L>, b: &WideCapsule<L>) -> WideSeparation<L> {
        box_segment(a.half_extents, a.local(b.a), b.axis().along(&a.axes))
    }

    fn capsule_on_box(a: &WideObb<L>, b: &WideCapsule<L>, margin: f32) -> WideManifold<L> {
        let cores = box_and_axis(a, b);
        let rod = Rod::new(a.local(b.a), b.axis().along(&a.axes), b.radius, &cores);
        rod.on_box(a.half_extents, cores, margin).placed(a)
    }
}

impl Contacts<Capsule> for Obb {
    #[inline(always)]
    fn separation<L: Lanes>(a: &WideObb<L>, b: &WideCapsule<L>) -> WideSeparation<L> {
        box_and_axis(a, b).rounded(None, b.radius).placed(a)
    }

    #[inline(always)]
    fn manifold<L: Lanes>(a: &WideObb<L>, b: &WideCapsule<L>, margin: f32) -> WideManifold<L> {
        capsule_on_box(a, b, margin)
    }
}

outlined! {
    fn box_and_box(half: Wide3<L>, other: &WideObb<L>) -> (WideSeparation<L>, Clipped<L, PARALLELOGRAM>) {
        box_box(half, other)
    }

    fn box_on_box(a: &WideObb<L>, b: &WideObb<L>, margin: f32) -> WideManifold<L> {
        let other = b.in_frame_of(a);
        let (separation, clipped) = &box_and_box(a.half_extents, &other);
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
}

impl Contacts<Obb> for Obb {
    #[inline(always)]
    fn separation<L: Lanes>(a: &WideObb<L>, b: &WideObb<L>) -> WideSeparation<L> {
        box_and_box(a.half_extents, &b.in_frame_of(a)).0.placed(a)
    }

    #[inline(always)]
    fn manifold<L: Lanes>(a: &WideObb<L>, b: &WideObb<L>, margin: f32) -> WideManifold<L> {
        box_on_box(a, b, margin)
    }

    #[inline(always)]
    fn sweep<L: Lanes>(
        a: &WideObb<L>,
        b: &WideObb<L>,
        motion: &Motion<Wide3<L>>,
        live: L::Mask,
    ) -> Blocked<L> {
        box_at_box(a, b, motion, live)
    }

    /// The normal is known, so a clip is nearly always enough.
    #[inline(always)]
    fn touch_points<L: Lanes>(
        a: &WideObb<L>,
        b: &WideObb<L>,
        blocked: &Blocked<L>,
    ) -> [Wide3<L>; 2] {
        let (touch, is_found) = box_touches_box(a, b, blocked.normal);
        let is_found = is_found & blocked.time.gt(L::zero());
        if (blocked.lanes & !is_found).none() {
            return [touch.on_a, touch.on_b];
        }
        let touch = <Self as Contacts<Self>>::separation(a, b).or_else(is_found, &touch);
        [touch.on_a, touch.on_b]
    }
}

outlined! {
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
        margin: f32
    ) -> WideManifold<L> {
        let rod = Rod::new(Wide3::all(L::zero()), b.axis(), b.radius, cores);
        rod.on_triangle(&a.relative_to(b.a), *cores, margin).moved(b.a)
    }
}

impl Contacts<Sphere> for Triangle {
    #[inline(always)]
    fn separation<L: Lanes>(a: &WideTriangle<L>, b: &WideSphere<L>) -> WideSeparation<L> {
        triangle_and_point(a, b.center).rounded(None, b.radius).moved(b.center)
    }

    #[inline(always)]
    fn sweep<L: Lanes>(
        a: &WideTriangle<L>,
        b: &WideSphere<L>,
        motion: &Motion<Wide3<L>>,
        live: L::Mask,
    ) -> Blocked<L> {
        sweep_rounded((b.center, None, b.radius), motion, a, live)
    }
}

impl Contacts<Capsule> for Triangle {
    #[inline(always)]
    fn separation<L: Lanes>(a: &WideTriangle<L>, b: &WideCapsule<L>) -> WideSeparation<L> {
        triangle_and_axis(a, b).rounded(None, b.radius).moved(b.a)
    }

    #[inline(always)]
    fn manifold<L: Lanes>(a: &WideTriangle<L>, b: &WideCapsule<L>, margin: f32) -> WideManifold<L> {
        capsule_on_triangle(a, b, &triangle_and_axis(a, b), margin)
    }

    #[inline(always)]
    fn sweep<L: Lanes>(
        a: &WideTriangle<L>,
        b: &WideCapsule<L>,
        motion: &Motion<Wide3<L>>,
        live: L::Mask,
    ) -> Blocked<L> {
        sweep_rounded((b.a, Some(b.axis()), b.radius), motion, a, live)
    }
}

impl OnTriangle for Sphere {
    #[inline(always)]
    fn separation_from<L: Lanes>(
        shape: &WideSphere<L>,
        triangle: &WideTriangle<L>,
    ) -> WideSeparation<L> {
        <Triangle as Contacts<Self>>::separation(triangle, shape)
    }

    #[inline(always)]
    fn manifold_from<L: Lanes>(
        _: &WideSphere<L>,
        _: &WideTriangle<L>,
        separation: &WideSeparation<L>,
        margin: f32,
    ) -> WideManifold<L> {
        WideManifold::single(separation, L::zero(), margin)
    }
}

impl OnTriangle for Capsule {
    #[inline(always)]
    fn separation_from<L: Lanes>(
        shape: &WideCapsule<L>,
        triangle: &WideTriangle<L>,
    ) -> WideSeparation<L> {
        <Triangle as Contacts<Self>>::separation(triangle, shape)
    }

    #[inline(always)]
    fn manifold_from<L: Lanes>(
        shape: &WideCapsule<L>,
        triangle: &WideTriangle<L>,
        separation: &WideSeparation<L>,
        margin: f32,
    ) -> WideManifold<L> {
        let cores = WideSeparation {
            distance: separation.distance + shape.radius,
            ..separation.moved(-shape.a)
        };
        let mut manifold = capsule_on_triangle(triangle, shape, &cores, margin);
        // Adding the radius and taking it away again must not change the distance.
        let deepest = &mut manifold.points[0].distance;
        *deepest = L::select(separation.is_known(), separation.distance, *deepest);
        manifold
    }
}

outlined! {
    fn box_and_triangle(a: &WideObb<L>, b: &WideTriangle<L>) -> WideSeparation<L> {
        box_triangle(a.half_extents, &b.in_frame_of(a))
    }

    fn box_on_triangle(
        a: &WideObb<L>,
        b: &WideTriangle<L>,
        separation: &WideSeparation<L>,
        margin: f32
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

impl Contacts<Triangle> for Obb {
    #[inline(always)]
    fn separation<L: Lanes>(a: &WideObb<L>, b: &WideTriangle<L>) -> WideSeparation<L> {
        box_and_triangle(a, b).placed(a)
    }

    #[inline(always)]
    fn manifold<L: Lanes>(a: &WideObb<L>, b: &WideTriangle<L>, margin: f32) -> WideManifold<L> {
        let separation = box_and_triangle(a, b);
        let lanes = separation.is_within(margin);
        if lanes.none() {
            return WideManifold::single(&separation, L::zero(), margin);
        }
        // A distance that overflowed must not pass for one that is yet to be found.
        let mut manifold = box_on_triangle(a, b, &separation, margin);
        manifold.points[0] = WidePoint::select(lanes, &manifold.points[0], &WidePoint::absent());
        manifold
    }

    #[inline(always)]
    fn sweep<L: Lanes>(
        a: &WideObb<L>,
        b: &WideTriangle<L>,
        motion: &Motion<Wide3<L>>,
        live: L::Mask,
    ) -> Blocked<L> {
        box_at_triangle(a, b, motion, live)
    }
}

impl OnTriangle for Obb {
    #[inline(always)]
    fn separation_from<L: Lanes>(
        shape: &WideObb<L>,
        triangle: &WideTriangle<L>,
    ) -> WideSeparation<L> {
        <Self as Contacts<Triangle>>::separation(shape, triangle).swapped()
    }

    #[inline(always)]
    fn manifold_from<L: Lanes>(
        shape: &WideObb<L>,
        triangle: &WideTriangle<L>,
        separation: &WideSeparation<L>,
        margin: f32,
    ) -> WideManifold<L> {
        let (on_a, on_b) = (shape.local(separation.on_b), shape.local(separation.on_a));
        let local = WideSeparation {
            normal: -separation.normal.along(&shape.axes),
            on_a,
            on_b,
            ..*separation
        };
        let mut manifold = box_on_triangle(shape, triangle, &local, margin).swapped();
        manifold.normal = separation.normal;
        manifold
    }
}
