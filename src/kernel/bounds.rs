//! The AABB around each shape, rounded outward.

use super::figure::AsFigure;
use super::operands::ConvexOperand;
use crate::lanes::{Lanes, Wide3};
use crate::math::tolerance::{ROUNDOFF, TOLERANCE};
use crate::math::{Placement, Vec3};
use crate::shape::{
    Aabb, AsPrimitive, Capsule, Cylinder, Layout, Obb, Shape, Sphere, Triangle, Twin, WideAabb,
    WideObb, every_volume_is,
};

/// Marks the shapes that have a bounding AABB. This trait is sealed.
pub trait Bounded: Shape + ComputeAabb + AsPrimitive + AsFigure + ConvexOperand {
    /// The AABB around this shape, rounded outward.
    #[inline]
    fn aabb(&self) -> Aabb {
        Aabb::from_wide(Self::bounds::<f32>(&self.wide()))
    }
}

pub(crate) trait ComputeAabb: Layout {
    /// The bounds in each lane; [`Aabb::EMPTY`] for an empty shape.
    fn bounds<L: Lanes>(shape: &Self::WideTwin<L>) -> WideAabb<L>;
}

macro_rules! bounds {
    ($($name:ident: $shape:ty => $bounds:expr;)*) => {$(
        impl Bounded for $shape {}

        impl ComputeAabb for $shape {
            #[inline(always)]
            fn bounds<L: Lanes>($name: &Self::WideTwin<L>) -> WideAabb<L> {
                $bounds.or_empty($name.is_valid())
            }
        }

        impl $shape {
            /// The AABB around this shape, rounded outward.
            #[inline]
            pub fn aabb(&self) -> Aabb {
                Bounded::aabb(self)
            }
        }
    )*};
}

bounds! {
    point: Vec3 => WideAabb::point(*point);
    aabb: Aabb => aabb;
    sphere: Sphere => WideAabb::point(sphere.center).grown(Wide3::all(sphere.radius));
    triangle: Triangle => triangle.bounds();
    capsule: Capsule => WideAabb { min: capsule.a.min(capsule.b), max: capsule.a.max(capsule.b) }
        .grown(Wide3::all(capsule.radius));
    cylinder: Cylinder => WideAabb::point(cylinder.center).grown(nan_as_endless(cylinder.reach()));
    // The reach has been rounded three times and its scaling rounds once more, so six roundoffs cover the error.
    obb: Obb => WideAabb::point(obb.center).grown(nan_as_endless(obb.reach().scale(1.0 + 6.0 * ROUNDOFF)));
}

every_volume_is!(Bounded);

/// Replaces NaN in `reach` with infinity. An infinite half extent times a zero in its axis is NaN, and such a shape
/// may reach anywhere.
#[inline(always)]
fn nan_as_endless<L: Lanes>(reach: Wide3<L>) -> Wide3<L> {
    reach.min(Wide3::all(L::splat(f32::INFINITY)))
}

/// A lower bound on any positive distance that is computed between a shape in `a` and one in `b`. It allows for a
/// relative error of `TOLERANCE` and an absolute error of `slack`. It is finite, and not negative.
#[inline(always)]
pub(crate) fn least_distance<L: Lanes>(a: &WideAabb<L>, b: &WideAabb<L>, slack: L) -> L {
    let gaps = (b.min - a.max).max(a.min - b.max).max(Wide3::all(L::zero()));
    (gaps.length().scale(1.0 - TOLERANCE) - slack).max(L::zero()).min(L::splat(f32::MAX))
}

/// A lower bound on the distance between an OBB and finite AABBs, from their gaps along the six face normals. It allows
/// for a relative error of `TOLERANCE` only, so the caller must grow a box to cover any absolute error.
#[inline(always)]
pub(crate) fn least_box_distance<L: Lanes>(obb: &WideObb<L>, bounds: &WideAabb<L>) -> L {
    let (between, half) = (bounds.center() - obb.center, bounds.half_extents());
    let ([x, y, z], zero) = (obb.axes, Wide3::all(L::zero()));
    let on_ours = between.along(&obb.axes).abs() - half.along(&[x.abs(), y.abs(), z.abs()]);
    let gaps = [between.abs() - half - obb.reach(), on_ours - obb.half_extents];
    let squared = gaps[0].max(zero).length_squared().max(gaps[1].max(zero).length_squared());
    squared.sqrt().scale(1.0 - TOLERANCE).min(L::splat(f32::MAX))
}

/// The OBB that finite `bounds` become under the placement `at`, grown by the tolerance of the
/// coordinates in both frames.
#[inline(always)]
pub(crate) fn placed_box<L: Lanes>(bounds: &WideAabb<L>, at: &Placement) -> WideObb<L> {
    let axes = [Wide3::splat(at.axes[0]), Wide3::splat(at.axes[1]), Wide3::splat(at.axes[2])];
    let (middle, half) = (bounds.center().scale(at.scale), bounds.half_extents().scale(at.scale));
    let center = middle.combine(&axes) + Wide3::splat(at.position);
    let slack = (middle.max_abs() + center.max_abs() + half.sum()).scale(TOLERANCE);
    WideObb { center, half_extents: half + Wide3::all(slack), axes }
}
