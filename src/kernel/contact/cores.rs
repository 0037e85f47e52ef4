//! What the contacts and casts of any pair must know about each of its shapes.

use crate::kernel::bounds::ComputeAabb;
use crate::lanes::{Lanes, Wide3};
use crate::shape::{
    Aabb, Capsule, Cylinder, Obb, Sphere, Triangle, WideCapsule, WideCylinder, WideObb, WideSphere,
    every_volume_is,
};

/// A shape that has contacts.
pub(crate) trait Core: ComputeAabb {
    /// Some point of the shape, to serve as a local origin.
    fn anchor<L: Lanes>(shape: &Self::WideTwin<L>) -> Wide3<L>;
    fn relative_to<L: Lanes>(shape: &Self::WideTwin<L>, origin: Wide3<L>) -> Self::WideTwin<L>;
    /// An upper bound on the magnitude of the shape's coordinates.
    fn reach<L: Lanes>(shape: &Self::WideTwin<L>) -> L;
    /// The radius of the largest ball that fits inside the shape.
    fn thickness<L: Lanes>(shape: &Self::WideTwin<L>) -> L;
    /// A volume of the same kind that holds every point within `margin` of this one. A triangle cannot grow, so callers
    /// give it no margin.
    fn grown<L: Lanes>(shape: &Self::WideTwin<L>, margin: L) -> Self::WideTwin<L>;
}

macro_rules! cores {
    ($($name:ident: $shape:ty => $anchor:expr, $reach:expr, $thickness:expr, |$margin:tt| $grown:expr;)*) => {$(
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

            #[inline(always)]
            fn grown<L: Lanes>($name: &Self::WideTwin<L>, $margin: L) -> Self::WideTwin<L> {
                $grown
            }
        }
    )*};
}

cores! {
    it: Sphere => it.center, it.center.max_abs() + it.radius, it.radius,
        |margin| WideSphere { radius: it.radius.add_up(margin), ..*it };
    it: Capsule => it.a, it.a.abs().max(it.b.abs()).max_element() + it.radius, it.radius,
        |margin| WideCapsule { radius: it.radius.add_up(margin), ..*it };
    it: Cylinder => it.center, it.center.max_abs() + it.size(), it.radius.min(it.half_height),
        |margin| WideCylinder { half_height: it.half_height.add_up(margin), radius: it.radius.add_up(margin), ..*it };
    it: Aabb => it.min, it.max.max(-it.min).max_element(), it.half_extents().min_element(),
        |margin| it.grown(Wide3::all(margin));
    it: Obb => it.center, it.center.max_abs() + it.half_extents.sum(), it.half_extents.min_element(),
        |margin| WideObb { half_extents: it.half_extents.add_up(Wide3::all(margin)), ..*it };
    it: Triangle => it.a, it.max_abs(), L::zero(), |_| *it;
}

every_volume_is!(Core);
