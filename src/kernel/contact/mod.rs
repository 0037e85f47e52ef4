//! Separations, manifolds and casts.
//!
//! Every shape is a core (a point, a segment, a triangle or a box) grown by a radius, and each pair of
//! cores is written once, in a frame that makes it simple. All of them work alike:
//!
//! 1. Features of the two cores propose directions, and the one with the widest gap along it is the
//!    normal (`widest`). A gap along a direction is a lower bound on the signed distance.
//! 2. A point on each core bounds the distance from above. Where the cores overlap, one is first moved
//!    out along the normal, so that the same search finds where they would touch.
//! 3. A manifold adds the points that span the patch, as seen along the normal (`clip`, `lying`).
//!
//! `pairs` brings each pair of shapes into the frame of its cores. A cylinder is no such core, and has `cylinder`.

mod aligned;
mod boxes;
mod candidates;
mod casts;
mod clip;
mod cores;
mod cylinder;
mod hit;
mod lying;
mod pairs;
mod patch;
mod round;
mod separation;
mod table;
mod touch;
mod triangles;
mod widest;

pub(super) use aligned::aabb_cylinder;
pub(crate) use aligned::part_near;
pub(crate) use candidates::{PatchPoint, choose};
pub(crate) use cores::Core;
pub(crate) use cylinder::{
    Corners as NearestCorners, Edge as CylinderEdge, Meeting, Partner, Patch as CylinderPatch,
    Search,
};
pub(super) use cylinder::{
    cylinder_capsule, cylinder_cylinder, cylinder_near_cylinder, cylinder_near_obb, cylinder_obb,
    cylinder_triangle, sweep_cylinder,
};
pub(crate) use hit::{WideHit, hit};
pub(crate) use patch::{WideManifold, WidePoint};
pub(crate) use separation::WideSeparation;
pub(crate) use table::{Contacts, OnTriangle};
pub(crate) use triangles::nearest_on_triangle;
