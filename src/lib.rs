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

#[cfg(feature = "alloc")]
pub use batch::VecBatch;
pub use batch::{ArrayBatch, Batch, Hits, Iter, Ones, ShapeId, Shapes, Soa};
pub use error::Error;
pub use kernel::{Bounded, Intersects};
pub use lanes::{Backend, Chunk};
pub use math::Vec3;
pub use math::tolerance::TOLERANCE;
pub use shape::{Aabb, Obb, Shape, Sphere, Triangle};

#[cfg(feature = "alloc")]
pub use tree::VecTree;
pub use tree::{ArrayTree, Layers, Pairs, Query, Source, Tree};

/// Where batches and trees keep their data. Only generic code needs these names.
pub mod storage {
    #[cfg(feature = "alloc")]
    pub use crate::batch::Heap;
    pub use crate::batch::{Borrowed, Inline, Storage, StorageMut};
    pub use crate::tree::Memory;
}
