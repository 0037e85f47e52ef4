//! Each geometric test, written once over the lane trait. The shapes' own methods run it with one lane.
//!
//! A test may leave early when no lane is left, but only on a mask that is also part of its
//! result. So a lane's answer never depends on its neighbours.

/// Returns from a test if no lane of the mask is left.
macro_rules! stop_if_none {
    ($mask:expr) => {
        if $crate::lanes::Mask::none($mask) {
            return $mask;
        }
    };
}

/// Implements `Intersects` for each pair of shapes, from its test and an optional screen. `or_swapped` gives both
/// orders the same test. `symmetric` says that two shapes of one type give the same answer in either order, to the bit.
macro_rules! pairs {
    ($(
        ($a:ident: $first:ty, $b:ident: $second:ty) $($order:ident)?
            => $test:expr, $arguments:tt $(, after $screen:path)?;
    )*) => {$(
        pairs!(@in $($order)? [$first, $second, $a, $b] $test, $arguments $(, $screen)?);
    )*};
    (@in [$first:ty, $second:ty, $a:ident, $b:ident] $($test:tt)*) => {
        pairs!(@one $first, $second, $a, $b, super::RowsFirst<$first, $second>, $($test)*);
    };
    (@in symmetric [$first:ty, $second:ty, $a:ident, $b:ident] $($test:tt)*) => {
        pairs!(@one $first, $second, $a, $b, super::QueryFirst<$second, $first>, $($test)*);
    };
    (@in or_swapped [$first:ty, $second:ty, $a:ident, $b:ident] $($test:tt)*) => {
        pairs!(@in symmetric [$first, $second, $a, $b] $($test)*);
        pairs!(@in symmetric [$second, $first, $b, $a] $($test)*);
    };
    (@one $first:ty, $second:ty, $a:ident, $b:ident, $facing:ty, $test:expr, $arguments:tt $(, $screen:path)?) => {
        impl Intersects<$second> for $first {}

        impl Overlap<$second> for $first {
            type WithSecondAsQuery = $facing;

            $(
                const SCREENED: bool = true;

                #[inline(always)]
                fn screen<L: Lanes>($a: &Self::WideTwin<L>, $b: &<$second as Layout>::WideTwin<L>) -> L::Mask {
                    $screen $arguments
                }
            )?

            #[inline(always)]
            fn overlap<L: Lanes>($a: &Self::WideTwin<L>, $b: &<$second as Layout>::WideTwin<L>) -> L::Mask {
                $test $arguments
            }
        }
    };
}

mod beam;
mod bounds;
mod boxes;
mod capsules;
mod carriage;
mod cast;
mod contact;
mod contain;
mod cylinder;
mod dops;
mod facet;
mod facing;
mod figure;
mod framed;
mod frusta;
mod line;
mod operands;
mod overlap;
mod planes;
mod ray_triangle;
mod rays;
mod roomy;
mod shrink;
mod spheres;
mod sweep;
mod transform;
mod triangle_pair;
mod triangles;
mod volume;

pub(crate) use beam::{Beam, Edges};
pub use bounds::Bounded;
pub(crate) use bounds::{least_box_distance, least_distance, placed_box};
pub(crate) use carriage::Carried;
pub(crate) use cast::{Cast, RayTarget, WideRayHit};
pub use cast::{RayHit, Target};
pub(crate) use contact::{
    Contacts, Core, OnTriangle, WideHit, WideManifold, WidePoint, WideSeparation, hit,
    nearest_on_triangle, part_near,
};
pub(crate) use contact::{
    CylinderEdge, CylinderPatch, Meeting, NearestCorners, Partner, PatchPoint, Search, choose,
};
pub(crate) use contain::classify;
pub use contain::{Containment, Contains};
pub(crate) use cylinder::Upright;
pub(crate) use dops::triangle_dop;
pub(crate) use facet::face_normal;
pub(crate) use facing::{Facing, QueryFirst, RowsFirst};
pub(crate) use figure::{AsFigure, Figure};
pub(crate) use framed::InFrame;
pub(crate) use frusta::{Culling, cull};
pub(crate) use line::across;
pub(crate) use operands::{ConvexOperand, Reaches, Sieve, Sifts};
pub use overlap::Intersects;
pub(crate) use overlap::{MetBy, Overlap, has_short_test};
pub use planes::Side;
pub(crate) use planes::{Sided, sides};
pub(crate) use ray_triangle::{RelativeTriangle, ShearedRay};
pub(crate) use rays::Interval;
pub(crate) use roomy::Roomy;
pub(crate) use shrink::Shrink;
pub use sweep::Mover;
pub(crate) use sweep::{Blocked, Body, Impact, Motion, Sweep, advance, slop};
pub(crate) use transform::Map;
pub use transform::Transform;
pub(crate) use triangle_pair::{least_triangle_distance, triangle_triangle};
pub(crate) use volume::{AsSphere, clearance, closest_point};
pub use volume::{Probe, Volume};
