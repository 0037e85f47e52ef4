//! Node transforms, in `f64` so that a deep hierarchy rounds only once.

use std::array::from_fn;

use super::document::Node;

/// Columns: the images of the three axes, and of the origin.
#[derive(Clone, Copy)]
pub(super) struct Transform([[f64; 3]; 4]);

impl Transform {
    pub const IDENTITY: Self = Self([[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [0.0; 3]]);

    pub fn of(node: &Node) -> Self {
        match node.matrix {
            Some(matrix) => Self::from_matrix(matrix),
            None => Self::from_parts(node.translation, node.rotation, node.scale),
        }
    }

    pub fn from_matrix(columns: [f64; 16]) -> Self {
        Self(from_fn(|column| from_fn(|row| columns[4 * column + row])))
    }

    /// The weighted mean of some transforms; `None` if they have no weight.
    pub fn blend(parts: &[(f64, Self)]) -> Option<Self> {
        // Files round their weights; dividing by the sum keeps that from moving the mesh.
        let total: f64 = parts.iter().map(|(weight, _)| weight).sum();
        let entry = |column: usize, row: usize| {
            parts.iter().map(|(weight, part)| weight * part.0[column][row]).sum::<f64>() / total
        };
        (total != 0.0).then(|| Self(from_fn(|column| from_fn(|row| entry(column, row)))))
    }

    pub fn from_parts(
        translation: Option<[f64; 3]>,
        rotation: Option<[f64; 4]>,
        scale: Option<[f64; 3]>,
    ) -> Self {
        let [x, y, z, w] = rotation.unwrap_or([0.0, 0.0, 0.0, 1.0]);
        // Files round their quaternions; dividing by the norm keeps that from scaling the mesh.
        let s = 2.0 / (x * x + y * y + z * z + w * w);
        let axes = [
            [1.0 - s * (y * y + z * z), s * (x * y + z * w), s * (x * z - y * w)],
            [s * (x * y - z * w), 1.0 - s * (x * x + z * z), s * (y * z + x * w)],
            [s * (x * z + y * w), s * (y * z - x * w), 1.0 - s * (x * x + y * y)],
        ];
        let scale = scale.unwrap_or([1.0; 3]);
        let [a, b, c] = from_fn(|axis| axes[axis].map(|value| value * scale[axis]));
        Self([a, b, c, translation.unwrap_or_default()])
    }

    /// `inner` first, and then this.
    pub fn after(&self, inner: &Self) -> Self {
        let [a, b, c, origin] = inner.0;
        Self([self.vector(a), self.vector(b), self.vector(c), self.point(origin)])
    }

    fn vector(&self, [x, y, z]: [f64; 3]) -> [f64; 3] {
        from_fn(|row| self.0[0][row] * x + self.0[1][row] * y + self.0[2][row] * z)
    }

    pub fn point(&self, point: [f64; 3]) -> [f64; 3] {
        let turned = self.vector(point);
        from_fn(|row| turned[row] + self.0[3][row])
    }

    pub fn mirrors(&self) -> bool {
        let [a, b, c, _] = self.0;
        let term =
            |i: usize| a[i] * (b[(i + 1) % 3] * c[(i + 2) % 3] - b[(i + 2) % 3] * c[(i + 1) % 3]);
        term(0) + term(1) + term(2) < 0.0
    }
}
