//! Volumes around points and triangles.
//!
//! A sphere or an OBB is placed in `f64` and rounded to `f32`. Only then is its size measured, and
//! rounded up, so that the stored values hold every point however well the placing went.

mod aabb;
mod axial;
mod ball;
mod boxes;
mod calipers;
mod capsule;
mod cloud;
mod convert;
mod covariance;
mod cylinder;
mod dop;
mod frame;
mod merge;
mod obb;
mod sample;
mod search;
mod sphere;

pub use merge::Merge;

use crate::error::Error;
use crate::math::{Vec3, round_up};
use crate::shape::Triangle;

/// Covers the rounding of a measurement in `f64`, per unit of its terms' magnitudes: 2^-48.
///
/// Any less and a point could lie outside its volume by a rounding error.
const MEASURING_ERROR: f64 = 16.0 * f64::EPSILON;

/// The half extents that stand for infinite ones in an OBB, where infinity times a zero in an axis
/// would be NaN. They leave room for the sums in a test.
const ENDLESS: Vec3 = Vec3::splat(1e37);

/// A point or a triangle.
pub(crate) trait Input: Copy {
    fn all_finite(self) -> bool;
}

impl<P: Copy + Into<Vec3>> Input for P {
    #[inline]
    fn all_finite(self) -> bool {
        self.into().is_finite()
    }
}

impl Input for Triangle {
    #[inline]
    fn all_finite(self) -> bool {
        self.corners().into_iter().all(Vec3::is_finite)
    }
}

/// Names the first point or triangle that has an infinite or NaN coordinate.
pub(crate) fn check_finite(items: &[impl Input]) -> Result<(), Error> {
    let first = items.iter().position(|item| !item.all_finite());
    first.map_or(Ok(()), |index| Err(Error::NonFinite { index }))
}

fn corners(triangles: &[Triangle]) -> &[Vec3] {
    bytemuck::must_cast_slice(triangles)
}

/// A length measured in `f64`, as an `f32` that is surely no shorter.
fn outward(length: f64) -> f32 {
    round_up(length * (1.0 + MEASURING_ERROR))
}
