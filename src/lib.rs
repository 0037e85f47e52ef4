//! A `no_std` SIMD collision kernel.

#![no_std]

#[cfg(feature = "alloc")]
extern crate alloc;

// Each module imports only from those above it.
mod error;

mod math;

mod lanes;

mod shape;

mod kernel;

mod batch;

mod fit;

mod tree;

mod bsp;

mod walk;

mod interop;

#[cfg(feature = "alloc")]
pub use batch::VecBatch;
pub use batch::{ArrayBatch, Batch, Hits, Iter, Ones, ShapeId, Shapes, Soa};
#[cfg(feature = "alloc")]
pub use bsp::{BakeReport, Baked, BspBuilder};
pub use bsp::{Bsp, Cell, Cells, Face, LoadError, Touching};
pub use error::Error;
pub use kernel::{Containment, Impact, RayHit, Side};
pub use lanes::{Backend, Chunk};
pub use math::tolerance::TOLERANCE;
pub use math::{Affine, Vec3};
pub use shape::{
    Aabb, Capsule, DepthRange, Dop, Dop14, Dop18, Dop26, Frustum, Mesh, Obb, Plane, Ray, Sphere,
    Triangle,
};
#[cfg(feature = "alloc")]
pub use tree::VecTree;
pub use tree::{ArrayTree, DopTree, Layers, Pairs, Query, Tree};
pub use walk::{Contact, Moved, Walk};

/// Sealed traits that say which shapes a call accepts. Only generic code needs these names.
pub mod traits {
    pub use crate::fit::Merge;
    pub use crate::kernel::{
        Bounded, Contains, Intersects, Mover, Probe, Target, Transform, Volume,
    };
    pub use crate::shape::Shape;
    pub use crate::tree::Source;
}

/// Where batches and trees keep their data. Only generic code needs these names.
pub mod storage {
    #[cfg(feature = "alloc")]
    pub use crate::batch::Heap;
    pub use crate::batch::{Borrowed, Inline, Storage, StorageMut};
    pub use crate::tree::Memory;
}
