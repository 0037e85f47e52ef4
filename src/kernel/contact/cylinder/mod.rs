//! A cylinder against any core, in the cylinder's frame.
//!
//! The signed distance is the widest gap along any direction, whether the two overlap or not. A cylinder has endlessly
//! many edges, so its separating axes cannot be listed. But the gap can peak only at a few directions:
//!
//! | Of the cylinder | Of the other | The direction |
//! |---|---|---|
//! | a cap | anything | the axis |
//! | anything | a face | its normal |
//! | the side | an edge | across both |
//! | the side or a rim | a corner | from the nearest point to that corner |
//! | a rim | an edge | across the edge, by a [climb](crate::kernel::cylinder::Meridian) |
//! | a rim | a rim | by a search among such climbs, in `rims` |
//!
//! `search` keeps the widest, and finds the nearest points. `flats` proposes the directions of segments, triangles and
//! boxes, and `leaning` those of cylinders. `patch` adds the other points of a manifold, and `pairs` has the rows
//! of the tables.

mod cap;
mod flats;
mod leaning;
mod pairs;
mod patch;
mod rims;
mod search;

pub(crate) use flats::{Corners, Edge};
pub(in crate::kernel) use pairs::{
    cylinder_capsule, cylinder_cylinder, cylinder_near_cylinder, cylinder_near_obb, cylinder_obb,
    cylinder_triangle, sweep_cylinder,
};
pub(crate) use patch::Patch;
pub(crate) use search::{Meeting, Partner, Search};
