//! Separations, manifolds and casts: their results, their loops, and the calls on batches.
//!
//! Many pairs all take one path. `rows` lays them out as columns, whatever they came from, and one of the `kernels`
//! runs over those. So the library holds a single loop for each pair of shapes and question. A call for one pair skips
//! the columns, and runs the loop's body, which is in `group`.

mod batches;
mod group;
mod kernels;
mod results;
mod rows;
mod warm_start;

pub(crate) use batches::Written;
pub(crate) use kernels::{Answer, Kernel};
pub use kernels::{Collider, Collides};
pub use results::{Manifold, ManifoldPoint, Separation, ShapeHit};
pub(crate) use results::{store_manifolds, store_separations};
pub(crate) use rows::{Rows, Table};
