//! The contacts of an AABB, which may be endless.
//!
//! Against a sphere or another AABB it has a kernel of its own. Against the rest, only its part near the
//! other shape matters. That part is finite, and is treated as an OBB.

use super::casts;
use super::cores::Core;
use super::cylinder::cylinder_obb;
use super::patch::{WideManifold, WidePoint, box_feature};
use super::round::aabb_aabb;
use super::separation::WideSeparation;
use super::table::{Contacts, OnTriangle, Wide, contacts, on_triangle};
use super::touch::{Touch, box_toward_front, of_box};
use crate::kernel::bounds::ComputeAabb;
use crate::kernel::rays::aabb_slabs;
use crate::kernel::sweep::{Blocked, Motion};
use crate::lanes::{Lanes, Wide3, inlined, unrolled};
use crate::math::tolerance::{GENEROUS, ROUNDING, UNDERFLOW};
use crate::shape::{
    Aabb, Capsule, Cylinder, Obb, Sphere, Triangle, Twin, WideAabb, WideCylinder, WideObb,
    WideTriangle,
};

/// The cap on a penetration depth, which a box that fills all space reaches. It is beyond the contract's range, but its
/// square is finite.
const BOTTOMLESS: f32 = (1_u64 << 32) as f32;

/// Cuts `aabb` to a finite part that has the same contacts with a shape in `bounds`, while that shape
/// moves by `travel`.
///
/// The faces that the cut makes are twice as far from the shape as the way in or out through an original face.
#[inline(always)]
pub(crate) fn part_near<L: Lanes>(
    aabb: &WideAabb<L>,
    bounds: &WideAabb<L>,
    travel: Wide3<L>,
) -> WideAabb<L> {
    let depth = (aabb.max - bounds.min).min(bounds.max - aabb.min).min_element();
    let reach = depth.abs().min(L::splat(BOTTOMLESS)) + (bounds.max - bounds.min).max_element();
    // Even a point that just touches must not lie on a new face.
    let reach = reach + L::splat(UNDERFLOW / ROUNDING);
    let near = bounds.grown((Wide3::all(reach) + travel.abs()).scale(2.0));
    WideAabb { min: aabb.clamp(near.min), max: aabb.clamp(near.max) }
}

/// The finite part of an AABB that is near another shape, with that shape. Both are relative to `origin`, a point of
/// the part, so that the part's centre is accurate.
struct Local<L: Lanes, B: Core> {
    whole: WideAabb<L>,
    part: WideAabb<L>,
    other: B::WideTwin<L>,
    origin: Wide3<L>,
}

impl<L: Lanes, B: Core> Local<L, B> {
    #[inline(always)]
    fn new(aabb: &WideAabb<L>, other: &B::WideTwin<L>, travel: L) -> Self {
        let origin = aabb.clamp(B::anchor(other));
        let (whole, other) = (aabb.relative_to(origin), B::relative_to(other, origin));
        Self {
            part: part_near(&whole, &B::bounds(&other), Wide3::all(travel)),
            whole,
            other,
            origin,
        }
    }

    /// Removes the components of `normal` that point toward faces made by cutting the AABB. Rounding can leave such a
    /// lean, and over the whole box its error would add up.
    #[inline(always)]
    fn straighten(&self, normal: Wide3<L>) -> Wide3<L> {
        let (Self { whole, part, .. }, zero) = (self, L::zero());
        let (mut straight, mut leans) = ([zero; 3], !L::everywhere());
        unrolled!(axis in [0, 1, 2] {
            let is_cut = normal.on(axis).gt(zero) & part.max.on(axis).lt(whole.max.on(axis))
                | normal.on(axis).lt(zero) & part.min.on(axis).gt(whole.min.on(axis));
            (straight[axis], leans) = (L::select(is_cut, zero, normal.on(axis)), leans | is_cut);
        });
        // Keep the normal if little of it is left, as for a box that fills all space, whose faces are all cuts.
        let straight = Wide3::starting_at(0, straight);
        let length = straight.length();
        Wide3::select(leans & length.gt(L::splat(0.5)), straight * length.inverse(), normal)
    }
}

/// Implements the contacts of an AABB with each shape by treating the AABB's nearby part as an OBB. Each row has an
/// expression that may correct the OBB kernel's distance.
macro_rules! as_obb {
    ($($shape:ty, |$a:ident, $b:ident, $distance:ident| $mended:expr;)*) => {contacts! {$(
        ($a: Aabb, $b: $shape) {
            separation: {
                let local = Local::<L, $shape>::new($a, $b, L::zero());
                let separation = <Obb as Contacts<$shape>>::separation(&WideObb::around(&local.part), &local.other);
                let ($distance, normal) = (separation.distance, local.straighten(separation.normal));
                WideSeparation { distance: $mended, normal, ..separation.moved(local.origin) }
            },
            manifold(margin): {
                let local = Local::<L, $shape>::new($a, $b, L::zero());
                let part = WideObb::around(&local.part);
                let mut manifold = <Obb as Contacts<$shape>>::manifold(&part, &local.other, margin);
                manifold.normal = local.straighten(manifold.normal);
                manifold.moved(local.origin)
            },
            sweep(motion, live): {
                let part = WideObb::around(&part_near($a, &<$shape>::bounds($b), motion.delta));
                <Obb as Contacts<$shape>>::sweep(&part, $b, motion, live)
            },
        }
    )*}};
}

as_obb! {
    Capsule, |a, b, distance| distance;
    Cylinder, |a, b, distance| distance;
    Obb, |a, b, distance| beyond(&a.relative_to(b.center), &Obb::bounds(&b.relative_to(b.center)), distance);
    Triangle, |a, b, distance| beyond(a, &b.bounds(), distance);
}

#[inline(always)]
pub(in crate::kernel) fn aabb_cylinder<L: Lanes>(a: &WideAabb<L>, b: &WideCylinder<L>) -> L::Mask {
    let bounds = a.relative_to(b.center);
    let reach = b.reach() + Wide3::all(b.size().scale(GENEROUS - 1.0));
    let near = bounds.min.le(reach) & (-reach).le(bounds.max) & a.is_valid();
    stop_if_none!(near);
    let Local { part, other, .. } = Local::<L, Cylinder>::new(a, b, L::zero());
    near & cylinder_obb(&other, &WideObb::around(&part))
}

/// Raises `distance` to the gap between the bounds `a` and `b`, where they are apart. `intersects` compares these
/// bounds first, so the distance must be positive there to agree with it.
#[inline(always)]
fn beyond<L: Lanes>(a: &WideAabb<L>, b: &WideAabb<L>, distance: L) -> L {
    let gap = (b.min - a.max).max(a.min - b.max).max_element();
    L::select(gap.gt(L::zero()), gap.max(distance), distance)
}

on_triangle! {
    (aabb: Aabb, triangle) {
        separation: <Self as Contacts<Triangle>>::separation(aabb, triangle).swapped(),
        manifold(separation, margin): {
            // A normal that the level chose may lead the long way out, through any face of the box, so keep all
            // of a finite box.
            let size = (aabb.max - aabb.min).max_element();
            let travel = L::select(!separation.is_known() & size.lt(L::splat(BOTTOMLESS)), size, L::zero());
            let Local { part, other, origin, .. } = Local::<L, Triangle>::new(aabb, triangle, travel);
            Obb::manifold_from(&WideObb::around(&part), &other, &separation.moved(-origin), margin).moved(origin)
        },
        touch(normal): {
            let foremost = aabb.center() + box_toward_front(aabb.half_extents(), normal);
            of_box(foremost, triangle, inlined!(|edge| aabb_slabs(edge, aabb)))
        },
    }
}

contacts! {
    (a: Aabb, b: Sphere) {
        separation: aabb_aabb(a, &WideAabb::point(b.center)).rounded(None, b.radius),
        sweep(motion, live): {
            let part = part_near(a, &Sphere::bounds(b), motion.delta);
            let separation = inlined!(|a: &_, b: &_| <Self as Contacts<Sphere>>::separation(a, b));
            casts::by_steps::<L, Self, Sphere>(&part, b, motion, live, separation)
        },
    }
    (a: Aabb, b: Aabb) {
        separation: aabb_aabb(a, b),
        manifold(margin): aabb_on_aabb(a, b, margin),
        sweep(motion, live): casts::aabb_aabb(a, b, motion, live),
    }
}

/// The manifold of two AABBs. Their patch is a box that is flat on one axis, and whichever axis that is, four alternate
/// corners of the box are all the patch's corners.
#[inline(always)]
fn aabb_on_aabb<L: Lanes>(a: &WideAabb<L>, b: &WideAabb<L>, margin: L) -> WideManifold<L> {
    let separation = aabb_aabb(a, b);
    let WideSeparation { distance, normal, on_a, on_b, grain } = separation;
    let mut points = [WidePoint::absent(); 4];
    let mut opposite = on_b;
    for index in (0..4).rev() {
        let (mut mine, mut theirs) = ([L::zero(); 3], [L::zero(); 3]);
        for axis in 0..3 {
            let is_high = [index & 1, index >> 1, (index ^ index >> 1) & 1][axis] == 1;
            let end = if is_high { a.max.min(b.max) } else { a.min.max(b.min) }.on(axis);
            let is_flat =
                normal.on(axis).abs().gt(L::zero()) | !end.abs().lt(L::splat(f32::INFINITY));
            mine[axis] = L::select(is_flat, on_a.on(axis), end);
            theirs[axis] = L::select(is_flat, on_b.on(axis), end);
        }
        let position = Wide3::starting_at(0, mine);
        opposite = Wide3::starting_at(0, theirs);
        let id = box_feature(a, position, grain) + box_feature(b, opposite, grain).scale(27.0);
        points[index] = WidePoint { position, distance, id };
    }
    let [first, second, third, fourth] = points;
    let deepest = WideSeparation { on_a: first.position, on_b: opposite, ..separation };
    WideManifold::new(&deepest, first.id, [second, third, fourth], margin)
}
