//! Eigenvectors of symmetric 3x3 matrices, by cyclic Jacobi rotations.
//!
//! Rotations keep the vectors orthonormal whatever the eigenvalues, equal ones included.

use super::DVec3;

/// The limit on Jacobi sweeps. Convergence is quadratic, so six already reach `f64`'s precision.
const MAX_SWEEPS: usize = 12;

pub(crate) struct Eigen {
    /// The matrix in the frame of `vectors`: diagonal but for rounding.
    matrix: [[f64; 3]; 3],
    pub vectors: [DVec3; 3],
}

impl Eigen {
    pub(crate) fn of_symmetric(mut matrix: [[f64; 3]; 3]) -> Self {
        let mut vectors = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]].map(DVec3);
        for _ in 0..MAX_SWEEPS {
            for p in 0..3 {
                let (q, r) = ((p + 1) % 3, (p + 2) % 3);
                let coupling = matrix[p][q];
                if coupling.abs() <= f64::EPSILON * (matrix[p][p].abs() + matrix[q][q].abs()) {
                    continue;
                }
                // Of the two rotation angles that zero `matrix[p][q]`, take the smaller.
                let cot = (matrix[q][q] - matrix[p][p]) / (2.0 * coupling);
                let tan = 1.0_f64.copysign(cot) / (cot.abs() + libm::sqrt(cot * cot + 1.0));
                let cos = 1.0 / libm::sqrt(tan * tan + 1.0);
                let sin = tan * cos;

                matrix[p][p] -= tan * coupling;
                matrix[q][q] += tan * coupling;
                let (rp, rq) = (matrix[r][p], matrix[r][q]);
                (matrix[r][p], matrix[r][q], matrix[p][q]) =
                    (cos * rp - sin * rq, sin * rp + cos * rq, 0.0);
                (matrix[p][r], matrix[q][r], matrix[q][p]) = (matrix[r][p], matrix[r][q], 0.0);
                let (u, v) = (vectors[p], vectors[q]);
                (vectors[p], vectors[q]) = (u * cos - v * sin, u * sin + v * cos);
            }
        }
        Self { matrix, vectors }
    }

    /// An upper bound on the largest eigenvalue, from Gershgorin's discs. NaN if the matrix was not finite.
    pub(crate) fn largest_value(&self) -> f64 {
        let [a, b, c] = self.matrix.map(|row| row[0].abs() + row[1].abs() + row[2].abs());
        if (a + b + c).is_nan() { f64::NAN } else { super::max(super::max(a, b), c) }
    }
}
