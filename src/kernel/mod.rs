//! Each geometric test, written once over the lane trait. One lane of it is the shapes' own method.
//!
//! A test may leave early when no lane is left, but only on a mask that is also part of its
//! result. So a lane's answer never depends on its neighbours.

/// Returns from a test if no lane of the mask is left.
macro_rules! stop_if_none {
    ($mask:expr) => {
        if $crate::lanes::Mask::none($mask) {
            return $mask;
        }
    };
}

mod bounds;
mod boxes;
mod overlap;
mod spheres;

pub use bounds::Bounded;
pub use overlap::Intersects;
