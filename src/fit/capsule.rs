//! Capsules around points.
//!
//! Seen along a direction, the smallest circle around the points gives an axis and a radius. The caps then
//! close in from both ends until they touch a point. Each principal axis is tried, and so is a sphere.

use super::axial::{self, across};
use super::cloud::Cloud;
use super::{MEASURING_ERROR, ball, covariance, round_up};
use crate::error::Error;
use crate::math::{self, DVec3, Vec3};
use crate::shape::Capsule;

/// The search for a circle stops once its radius is within this factor of the minimal one.
const RATIO: f64 = 1.001;

impl Capsule {
    /// A tight capsule around the points; empty if there are none.
    ///
    /// It lies along a principal axis of the points, or is their smallest sphere if that is smaller. The
    /// time is linear in the number of points.
    ///
    /// ```
    /// use widehit::{Aabb, Capsule};
    ///
    /// let limb = Capsule::from_points(&Aabb::new([-0.3, -5.0, -0.4], [0.3, 5.0, 0.4]).corners())?;
    /// assert!(limb.radius < 0.501 && (limb.b - limb.a).length() < 10.001);
    /// # Ok::<(), widehit::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::NonFinite`] names the first point with an infinite or NaN coordinate.
    pub fn from_points(points: &[impl Copy + Into<Vec3>]) -> Result<Self, Error> {
        Cloud::fit(points, tight)
    }
}

fn tight(cloud: Cloud<'_>) -> Capsule {
    let round = around(cloud, [ball::center(cloud, RATIO); 2]);
    covariance::of_points(cloud).0.into_iter().fold(round, |best, direction| {
        let next = around(cloud, ends_along(cloud, direction));
        if volume(&next) < volume(&best) { next } else { best }
    })
}

/// A capsule's volume, but for a constant factor. It is in `f64`, where it neither overflows nor underflows.
fn volume(capsule: &Capsule) -> f64 {
    let (radius, axis) = (f64::from(capsule.radius), DVec3::from(capsule.b) - capsule.a.into());
    radius * radius * (3.0 * axis.length() + 4.0 * radius)
}

fn ends_along(cloud: Cloud<'_>, direction: DVec3) -> [DVec3; 2] {
    let origin = axial::center(cloud, direction, RATIO);
    let squared = |point: DVec3| across(point - origin, direction).length_squared();
    let widest = cloud.fold(0.0, |widest, point| math::max(squared(point), widest));
    let [low, high] = cloud.fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], point| {
        let (height, cap) = ((point - origin).dot(direction), libm::sqrt(widest - squared(point)));
        [math::min(height + cap, low), math::max(height - cap, high)]
    });
    // Caps that have passed each other leave a sphere anywhere between them.
    [math::min(low, high), high].map(|height| origin + direction * height)
}

/// The capsule with these ends, rounded to `f32`, that holds every point.
fn around(cloud: Cloud<'_>, ends: [DVec3; 2]) -> Capsule {
    let [a, b] = ends.map(DVec3::round);
    let axis = DVec3::from(b) - a.into();
    let reach = cloud.fold(0.0, |reach, point| {
        let offset = point - a.into();
        let fraction = math::min(math::max(offset.dot(axis) / axis.length_squared(), 0.0), 1.0);
        math::max(reach, (offset - axis * fraction).length() + offset.length() * MEASURING_ERROR)
    });
    Capsule::new(a, b, round_up(reach))
}
