//! The library's tests. They are one program, so that the kernels are compiled for them only once.

#[macro_use]
#[path = "../support/mod.rs"]
mod support;

mod bsp;
mod bsp_format;
mod cases;
mod compounds;
mod construction;
mod contacts;
mod curved;
mod cylinders;
mod fit;
mod flush_to_zero;
mod generic;
mod geometry;
mod hashes;
mod hulls;
mod meshes;
mod oracles;
mod overlap;
mod packets;
mod placed_levels;
mod searches;
mod surfaces;
mod sweeps;
mod swings;
mod terrain;
mod tree;
mod walk;
mod world;
