//! Principal axes, after Gottschalk, Lin and Manocha's "OBBTree".
//!
//! The axes are the eigenvectors of a covariance matrix, so they include the directions of the greatest and the least
//! spread. The matrix is that of the points, or of the triangles' whole surface. The second does not depend on how
//! finely the surface is divided.

use super::cloud::Cloud;
use super::frame::Frame;
use crate::math::{DVec3, Eigen};
use crate::shape::Triangle;

/// Weighted sums of points and of their outer products.
#[derive(Clone, Copy, Default)]
struct Moments {
    weight: f64,
    first: DVec3,
    second: [DVec3; 3],
}

impl Moments {
    #[inline]
    fn with(self, point: DVec3, weight: f64) -> Self {
        let weighted = point * weight;
        Self {
            weight: self.weight + weight,
            first: self.first + weighted,
            second: core::array::from_fn(|row| self.second[row] + weighted * point.0[row]),
        }
    }

    fn principal_axes(self) -> Frame {
        let mean = self.first * (1.0 / self.weight);
        // Take both halves of the matrix from its upper triangle, so that rounding leaves it symmetric.
        let entry = |i: usize, j: usize| self.second[i].0[j] - self.first.0[i] * mean.0[j];
        let matrix = [0, 1, 2].map(|i| [0, 1, 2].map(|j| entry(i.min(j), i.max(j))));
        Frame(Eigen::of_symmetric(matrix).vectors)
    }
}

pub(super) fn of_points(cloud: Cloud<'_>) -> Frame {
    let moments =
        cloud.fold(Moments::default(), |sums, point| sums.with(point - cloud.anchor, 1.0));
    moments.principal_axes()
}

/// The axes of the triangles' surface, or `None` if they have no area.
pub(super) fn of_surface(triangles: &[Triangle], anchor: DVec3) -> Option<Frame> {
    let mut moments = Moments::default();
    for triangle in triangles {
        let weight = triangle.doubled_area().length();
        let [a, b, c] = triangle.corners().map(|corner| DVec3::from(corner) - anchor);
        // The midpoints of the edges integrate a quadratic over a triangle exactly.
        for doubled in [a + b, b + c, c + a] {
            moments = moments.with(doubled * 0.5, weight);
        }
    }
    (moments.weight > 0.0).then(|| moments.principal_axes())
}
