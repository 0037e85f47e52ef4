use bytemuck::Pod;

use super::Triangle;
use crate::Error;
use crate::math::Vec3;

/// Borrowed triangles: vertices and indices, or a plain list.
#[derive(Clone, Copy, Debug)]
pub struct Mesh<'a> {
    pub(crate) vertices: &'a [Vec3],
    /// `None` if every three vertices are a triangle.
    indices: Option<&'a [[u32; 3]]>,
}

impl<'a> Mesh<'a> {
    /// Borrows a mesh without a copy. A vertex is a `[f32; 3]`, a [`Vec3`], or laid out like them.
    ///
    /// # Errors
    /// If a triangle names a vertex that is not there.
    pub fn new<V: Pod + Into<Vec3>>(
        vertices: &'a [V],
        triangles: &'a [[u32; 3]],
    ) -> Result<Self, Error> {
        const { assert!(size_of::<V>() == size_of::<Vec3>(), "a vertex must be three f32") };
        let len = vertices.len();
        match triangles.as_flattened().iter().enumerate().find(|&(_, &index)| index as usize >= len)
        {
            Some((position, &index)) => {
                Err(Error::BadVertexIndex { triangle: position / 3, index: index as usize, len })
            }
            None => {
                Ok(Self { vertices: bytemuck::must_cast_slice(vertices), indices: Some(triangles) })
            }
        }
    }

    /// Borrows a list of triangles without a copy. Vertex `3 * i` is the first corner of triangle `i`.
    pub fn from_triangles(triangles: &'a [Triangle]) -> Self {
        Self { vertices: bytemuck::must_cast_slice(triangles), indices: None }
    }

    /// The number of triangles.
    pub fn len(&self) -> usize {
        self.indices.map_or(self.vertices.len() / 3, <[_]>::len)
    }

    /// Whether there is no triangle.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The triangle at `index`, if there is one.
    #[inline]
    pub fn get(&self, index: usize) -> Option<Triangle> {
        let [a, b, c] = self.corners(index)?;
        let vertex = |index: usize| self.vertices.get(index).copied();
        Some(Triangle::new(vertex(a)?, vertex(b)?, vertex(c)?))
    }

    /// The indices of a triangle's vertices.
    #[inline]
    pub(crate) fn corners(&self, index: usize) -> Option<[usize; 3]> {
        match self.indices {
            Some(indices) => {
                indices.get(index).map(|&[a, b, c]| [a as usize, b as usize, c as usize])
            }
            None => (index < self.len()).then(|| [3 * index, 3 * index + 1, 3 * index + 2]),
        }
    }

    /// The triangles in order, by value.
    pub fn iter(&self) -> impl Iterator<Item = Triangle> + Clone + use<'a> {
        let mesh = *self;
        (0..self.len()).filter_map(move |index| mesh.get(index))
    }
}
