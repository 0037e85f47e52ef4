//! Oriented boxes around points and triangles.

use super::cloud::Cloud;
use super::{check_finite, corners, covariance, search};
use crate::error::Error;
use crate::lanes::Wide3;
use crate::math::{self, DVec3, Vec3};
use crate::shape::{Aabb, Obb, Triangle};

impl Obb {
    /// A tight box around the points; empty if there are none.
    ///
    /// It is the best that a local search finds, and not always the smallest. Its volume is at
    /// most that of [`from_points_covariance`](Self::from_points_covariance), and that of the
    /// axis-aligned box with its centre rounded to `f32`. Boxes that are flat but for rounding are
    /// compared by area instead. The time is linear in the number of points.
    ///
    /// ```
    /// use widehit::Obb;
    ///
    /// let tilted = Obb::from_quat([0.0; 3], [1.0, 2.0, 3.0], [0.1, 0.2, 0.3, 0.9]);
    /// assert!(Obb::from_points(&tilted.corners())?.volume() < 48.01);
    /// # Ok::<(), widehit::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::NonFinite`] names the first point with an infinite or NaN coordinate.
    pub fn from_points(points: &[impl Copy + Into<Vec3>]) -> Result<Self, Error> {
        let bounds = Aabb::from_points(points)?;
        Cloud::fit(points, |cloud| tight(cloud, bounds))
    }

    /// The box along the principal axes of the points; empty if there are none.
    ///
    /// It is quick, but dense patches pull the axes, and a cube has no principal axes to find.
    ///
    /// # Errors
    ///
    /// [`Error::NonFinite`] names the first point with an infinite or NaN coordinate.
    pub fn from_points_covariance(points: &[impl Copy + Into<Vec3>]) -> Result<Self, Error> {
        Cloud::fit(points, |cloud| covariance::of_points(cloud).enclose(cloud))
    }

    /// The box along the principal axes of the triangles' surface; empty if there are none.
    ///
    /// Each triangle weighs as much as its area, so the axes do not depend on how finely a part is
    /// divided. If there is no area at all, they are those of the corners.
    ///
    /// # Errors
    ///
    /// [`Error::NonFinite`] names the first triangle with an infinite or NaN coordinate.
    pub fn from_triangles_covariance(triangles: &[Triangle]) -> Result<Self, Error> {
        check_finite(triangles)?;
        Cloud::fit(corners(triangles), |cloud| {
            let surface = covariance::of_surface(triangles, cloud.anchor);
            surface.unwrap_or_else(|| covariance::of_points(cloud)).enclose(cloud)
        })
    }
}

/// The smallest of three boxes around `cloud`: axis-aligned, along the principal axes, and from the search. `bounds`
/// must hold whatever the cloud stands for.
pub(super) fn tight(cloud: Cloud<'_>, bounds: Aabb) -> Obb {
    // Rounding the points, the centre and the axes makes a flat box about this thick.
    let largest = math::max(bounds.min.max_abs(), bounds.max.max_abs());
    let grain = f64::from(largest) * f64::from(2.0 * f32::EPSILON);
    let principal = covariance::of_points(cloud);
    let frames = [principal, search::tight_frame(cloud, principal, grain)];
    // The stored boxes are compared, since rounding can undo a narrow win.
    frames.into_iter().fold(aligned(bounds), |best, frame| {
        let next = frame.enclose(cloud);
        if is_smaller(&next, &best, grain) { next } else { best }
    })
}

/// `bounds` as an OBB. Unlike a box from `Frame::enclose`, it gains no margin where the centre and the extents are
/// exact.
fn aligned(bounds: Aabb) -> Obb {
    let [min, center, max] = [bounds.min, bounds.center(), bounds.max].map(Wide3::<f32>::splat);
    let half_extents = max.add_up(-center).max(center.add_up(-min)).into();
    Obb { center: center.into(), half_extents, ..Obb::EMPTY }
}

fn is_smaller(a: &Obb, b: &Obb, grain: f64) -> bool {
    let halves = [a, b].map(|obb| DVec3::from(obb.half_extents).0);
    let flat = halves.iter().all(|half| half.iter().any(|&extent| extent <= grain));
    let [a, b] = halves.map(|[x, y, z]| if flat { x * y + y * z + z * x } else { x * y * z });
    a < b
}
