//! The peers in C and C++. What they allocate lives until the program ends.

pub mod box3d;
pub mod box3d_concave;
pub mod box3d_contacts;
pub mod box3d_pile;
pub mod box3d_terrain;
pub mod box3d_world;
pub mod embree;
pub mod jolt;
