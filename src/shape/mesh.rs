use bytemuck::Pod;

use super::Triangle;
use crate::Error;
use crate::math::Vec3;

/// Borrowed vertices, and triangles that index them.
#[derive(Clone, Copy, Debug)]
pub struct Mesh<'a> {
    pub(crate) vertices: &'a [Vec3],
    pub(crate) indices: &'a [[u32; 3]],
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
            None => Ok(Self { vertices: bytemuck::must_cast_slice(vertices), indices: triangles }),
        }
    }

    /// The number of triangles.
    pub fn len(&self) -> usize {
        self.indices.len()
    }

    /// Whether there is no triangle.
    pub fn is_empty(&self) -> bool {
        self.indices.is_empty()
    }

    /// The triangle at `index`, if there is one.
    #[inline]
    pub fn get(&self, index: usize) -> Option<Triangle> {
        let [a, b, c] = *self.indices.get(index)?;
        let vertex = |index: u32| self.vertices.get(index as usize).copied();
        Some(Triangle::new(vertex(a)?, vertex(b)?, vertex(c)?))
    }

    /// The triangles in order, by value.
    pub fn iter(&self) -> impl Iterator<Item = Triangle> + Clone + use<'a> {
        let mesh = *self;
        (0..self.len()).filter_map(move |index| mesh.get(index))
    }
}
