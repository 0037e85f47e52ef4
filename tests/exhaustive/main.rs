//! The tests that take longest to build or to run: each call for every type of shape, large levels, and the
//! walker's courses. `cargo test` leaves them out, and `.ci/run` runs them.

#[macro_use]
#[path = "../support/mod.rs"]
mod support;

mod any_shape;
mod batch_pairs;
mod batches;
mod contact_batches;
mod courses;
mod footing;
mod large_levels;
mod no_heap;
