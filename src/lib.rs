#![doc = include_str!("../docs/package.md")]
//!
//! # Where to start
//!
//! | To | Start at |
//! |---|---|
//! | test, fit, merge or transform one shape | [`Sphere`], [`Aabb`], [`Obb`], [`Capsule`], [`Cylinder`], [`Ray`] |
//! | learn how far, which way and when | [`Separation`], [`Manifold`], [`ShapeHit`] |
//! | collide props, vehicles and robot links | [`Hull`], [`Compound`] |
//! | catch what a sword or an arm hits as it turns | [`Swing`] |
//! | test thousands at once | [`Soa`], as a [`Batch`], an [`ArrayBatch`] or a `VecBatch` |
//! | find the pairs among moving shapes | [`Tree`] |
//! | shoot, sweep and walk through a level | [`Bsp`] |
//! | do so on a terrain, and dig it | [`HeightField`] |
//! | keep things that come, go and move, and hear what they touch | [`World`] |
//!
#![doc = include_str!("../docs/contract.md")]
#![no_std]

#[cfg(feature = "alloc")]
extern crate alloc;

/// Implements `Debug` by a few fields, for a type whose own are too many or too deep to print.
macro_rules! debug_summary {
    ($([$($generics:tt)*])? $name:ident $(<$($argument:tt),*>)?, |$it:pat_param| $($field:ident: $value:expr),*) => {
        impl<$($($generics)*)?> core::fmt::Debug for $name $(<$($argument),*>)? {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                let $it = self;
                f.debug_struct(stringify!($name))$(.field(stringify!($field), &$value))*.finish_non_exhaustive()
            }
        }
    };
}

// Each module imports only from those above it. But `math` takes its square root from `lanes`, and `narrow/concave.rs`
// names levels and compounds.
mod error;

mod fixed;

mod precompiled;

mod math;

mod lanes;

mod shape;

mod kernel;

mod batch;

mod contact;

mod fit;

mod hull;

mod swing;

mod narrow;

mod seamless;

mod tree;

mod bsp;

mod joined;

mod compound;

mod world;

mod walk;

mod interop;

#[cfg(feature = "_c")]
#[doc(hidden)]
pub mod for_c;

#[cfg(feature = "alloc")]
pub use batch::VecBatch;
pub use batch::{ArrayBatch, Batch, BatchPairs, Hits, Soa};
#[cfg(feature = "alloc")]
pub use bsp::{BakeReport, Baked, BspBuilder};
pub use bsp::{
    Bsp, Cell, Cells, Diagonal, Face, Faces, HeightField, LevelContacts, LoadError, PlacedBsp,
};
#[cfg(feature = "alloc")]
pub use compound::BakedCompound;
pub use compound::{Compound, CompoundContacts, CompoundLoadError};
pub use contact::{Manifold, ManifoldPoint, Separation, ShapeHit};
pub use error::Error;
#[cfg(feature = "alloc")]
pub use hull::BakedHull;
pub use hull::{Hull, HullLoadError};
pub use kernel::{Containment, RayHit, Side};
pub use lanes::{Backend, Chunk};
pub use math::tolerance::TOLERANCE;
pub use math::{Affine, Vec3};
pub use narrow::KeptManifold;
pub use shape::{
    Aabb, Capsule, Cylinder, DepthRange, Dop, Dop14, Dop18, Dop26, Frustum, Mesh, Obb, Plane, Ray,
    Sphere, Triangle,
};
pub use swing::{Swing, SwingHit};
#[cfg(feature = "alloc")]
pub use tree::VecTree;
pub use tree::{
    ArrayTree, DopTree, Layers, PairContacts, Pairs, Query, ShapeId, Shapes, Touching, Tree,
};
pub use walk::{Contact, Foothold, Moved, Step, Walk, WorldContact};
#[cfg(feature = "alloc")]
pub use world::VecWorld;
pub use world::{
    AnyShape, ArrayWorld, Handle, LendingWorld, Loan, LoanedWorld, PairTests, Part, ViewContacts,
    World, WorldManifolds, WorldPairs, WorldView,
};
#[cfg(all(feature = "alloc", target_has_atomic = "ptr"))]
pub use world::{OwningWorld, SharedShape};

/// Traits that say which shapes a call accepts, and that let generic code make the call.
///
/// ```
/// use widehit::traits::{Bounded, Intersects};
/// use widehit::{Aabb, Sphere};
///
/// fn bounds_if_hit<S: Bounded + Intersects<Sphere>>(shape: &S, blast: &Sphere) -> Option<Aabb> {
///     shape.intersects(blast).then(|| shape.aabb())
/// }
///
/// let ball = Sphere::new([0.0; 3], 1.0);
/// assert_eq!(bounds_if_hit(&ball, &ball), Some(Aabb::new([-1.0; 3], [1.0; 3])));
/// ```
pub mod traits {
    pub use crate::bsp::{Rows, Sample, Tag};
    pub use crate::contact::{Collider, Collides};
    pub use crate::fit::Merge;
    pub use crate::kernel::{
        Bounded, Contains, Intersects, Mover, Probe, Target, Transform, Volume,
    };
    pub use crate::narrow::Convex;
    pub use crate::shape::{AsShape, Shape};
    pub use crate::tree::Source;
    pub use crate::world::{ShapeFor, WorldShape};
}

/// Iterators over a batch and over its hits.
pub mod iter {
    pub use crate::batch::{Iter, Ones};
}

/// Where batches, trees and worlds keep their data. Only generic code, and a world in lent memory, need these names.
pub mod storage {
    #[cfg(feature = "alloc")]
    pub use crate::batch::Heap;
    pub use crate::batch::{Borrowed, Inline, Storage, StorageMut};
    pub use crate::tree::Memory;
    #[cfg(feature = "alloc")]
    pub use crate::world::HeapWorld;
    #[cfg(all(feature = "alloc", target_has_atomic = "ptr"))]
    pub use crate::world::Owning;
    pub use crate::world::{AnyWorldMemory, InlineWorld, LentWorld, OnLoan, Slot, WorldMemory};
}

/// Compiles and runs the code in the README and the manual.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/broad-phase.md")]
#[doc = include_str!("../docs/contacts.md")]
#[doc = include_str!("../docs/hulls.md")]
#[doc = include_str!("../docs/bsp.md")]
#[doc = include_str!("../docs/terrain.md")]
#[doc = include_str!("../docs/world.md")]
#[doc = include_str!("../docs/walking.md")]
#[doc = include_str!("../docs/shapes.md")]
#[doc = include_str!("../docs/embedded.md")]
struct Manual;
