//! The tests that take longest to build or to run: every pair of types in batches, large levels, and the walker's
//! courses. `cargo test` leaves them out, and `.ci/run` runs them.

#[macro_use]
#[path = "../support/mod.rs"]
mod support;

mod batch_pairs;
mod batches;
mod courses;
mod footing;
mod large_levels;
