//! Spheres around points.

use super::cloud::Cloud;
use super::{MEASURING_ERROR, ball, round_up};
use crate::error::Error;
use crate::math::{DVec3, Vec3};
use crate::shape::Sphere;

/// The fast fit stops once its radius is within this factor of the minimal one. Lowering it adds passes.
const FAST_RATIO: f64 = 1.03;

/// The minimal fit stops once its radius is within this factor of the minimal one. The excess, 2^-26, is below the
/// rounding to `f32`.
const MINIMAL_RATIO: f64 = 1.0 + f32::EPSILON as f64 / 8.0;

impl Sphere {
    /// A tight sphere around the points, found in a few passes; empty if there are none.
    ///
    /// Its radius is at most 3% above the minimal one, plus the rounding of its centre to `f32`.
    ///
    /// ```
    /// use widehit::Sphere;
    ///
    /// let ball = Sphere::from_points(&[[-2.0, 0.0, 0.0], [4.0, 0.0, 0.0], [0.0, 1.0, 1.0]])?;
    /// assert!((3.0..3.1).contains(&ball.radius));
    /// # Ok::<(), widehit::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::NonFinite`] names the first point with an infinite or NaN coordinate.
    pub fn from_points(points: &[impl Copy + Into<Vec3>]) -> Result<Self, Error> {
        Cloud::fit(points, |cloud| around(cloud, ball::center(cloud, FAST_RATIO)))
    }

    /// The smallest sphere around the points, but for rounding; empty if there are none.
    ///
    /// # Errors
    ///
    /// [`Error::NonFinite`] names the first point with an infinite or NaN coordinate.
    pub fn from_points_minimal(points: &[impl Copy + Into<Vec3>]) -> Result<Self, Error> {
        Cloud::fit(points, |cloud| around(cloud, ball::center(cloud, MINIMAL_RATIO)))
    }

    /// The sphere about the mean of the points that reaches the farthest; empty if there are none.
    ///
    /// This is the Flax engine's method. Its radius can be nearly twice the minimal one.
    ///
    /// # Errors
    ///
    /// [`Error::NonFinite`] names the first point with an infinite or NaN coordinate.
    pub fn from_points_centroid(points: &[impl Copy + Into<Vec3>]) -> Result<Self, Error> {
        Cloud::fit(points, |cloud| around(cloud, cloud.centroid()))
    }
}

fn around(cloud: Cloud<'_>, center: DVec3) -> Sphere {
    let center = center.round();
    let reach = (cloud.farthest_from(center.into()) - center.into()).length();
    Sphere::new(center, round_up(reach * (1.0 + MEASURING_ERROR)))
}
