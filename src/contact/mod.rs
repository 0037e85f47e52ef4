//! Separations, manifolds and casts: their results, their loops, and the calls on batches.
//!
//! All of them take one path. `rows` lays the pairs out as columns, whatever they came from, and one of
//! the `kernels` runs over those. So the library holds a single loop for each pair of shapes and question.

mod batches;
mod kernels;
mod results;
mod rows;

pub(crate) use batches::Written;
pub(crate) use kernels::{Answer, Kernel};
pub use kernels::{Collider, Collides};
pub use results::{Manifold, ManifoldPoint, Separation, ShapeHit};
pub(crate) use results::{store_manifolds, store_separations};
pub(crate) use rows::{Rows, Table};
