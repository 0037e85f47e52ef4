use bytemuck::{Pod, bytes_of};

use super::Triangle;
use crate::Error;
use crate::math::Vec3;

/// Borrowed triangles: vertices and indices, or a plain list.
///
/// ```
/// # use widehit::Mesh;
/// let corners = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0]];
/// let square = Mesh::new(&corners, &[[0, 1, 2], [0, 2, 3]])?;
/// assert_eq!(square.iter().map(|triangle| triangle.area()).sum::<f32>(), 1.0);
/// # Ok::<(), widehit::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Mesh<'a> {
    vertices: Vertices<'a>,
    /// `None` if every three vertices are a triangle.
    indices: Option<&'a [[u32; 3]]>,
}

#[derive(Clone, Copy, Debug)]
enum Vertices<'a> {
    Plain(&'a [Vec3]),
    /// The bytes of some other type, its size, and its conversion.
    Foreign(&'a [u8], usize, fn(&[u8]) -> Vec3),
}

impl<'a> Vertices<'a> {
    /// Borrows `vertices` as `Vec3`s if each converts to its own bytes, and otherwise keeps the conversion. Only
    /// converting shows whether a type is laid out like [`Vec3`]. For one that is, the compiler sees that the
    /// comparison always holds.
    fn new<V: Pod + Into<Vec3>>(vertices: &'a [V]) -> Self {
        const { assert!(size_of::<V>() > 0, "a vertex must have a size") };
        let is_plain = |&vertex: &V| bytes_of(&vertex) == bytes_of::<Vec3>(&vertex.into());
        match bytemuck::try_cast_slice(vertices) {
            Ok(plain) if vertices.iter().all(is_plain) => Self::Plain(plain),
            _ => Self::Foreign(bytemuck::must_cast_slice(vertices), size_of::<V>(), |bytes| {
                bytemuck::try_pod_read_unaligned(bytes).map_or(Vec3::splat(f32::NAN), V::into)
            }),
        }
    }
}

impl<'a> Mesh<'a> {
    /// Borrows a mesh without a copy.
    ///
    /// A vertex is what `into` makes of it. One that is laid out like a [`Vec3`] or a `[f32; 3]` is
    /// read in place, and any other is converted whenever it is read.
    ///
    /// # Errors
    /// If a triangle names a vertex that is not there.
    pub fn new<V: Pod + Into<Vec3>>(
        vertices: &'a [V],
        triangles: &'a [[u32; 3]],
    ) -> Result<Self, Error> {
        let len = vertices.len();
        match triangles.as_flattened().iter().enumerate().find(|&(_, &index)| index as usize >= len)
        {
            Some((position, &index)) => {
                Err(Error::BadVertexIndex { triangle: position / 3, index: index as usize, len })
            }
            None => Ok(Self { vertices: Vertices::new(vertices), indices: Some(triangles) }),
        }
    }

    /// Borrows a list of triangles without a copy. Vertex `3 * i` is the first corner of triangle `i`.
    pub fn from_triangles(triangles: &'a [Triangle]) -> Self {
        Self { vertices: Vertices::Plain(bytemuck::must_cast_slice(triangles)), indices: None }
    }

    /// The number of triangles.
    pub fn len(&self) -> usize {
        self.indices.map_or(self.vertex_count() / 3, <[_]>::len)
    }

    /// Whether there is no triangle.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The triangle at `index`, if there is one.
    #[inline]
    pub fn get(&self, index: usize) -> Option<Triangle> {
        let [a, b, c] = self.corners(index)?;
        Some(Triangle::new(self.vertex(a)?, self.vertex(b)?, self.vertex(c)?))
    }

    #[inline]
    fn vertex_count(&self) -> usize {
        match self.vertices {
            Vertices::Plain(vertices) => vertices.len(),
            Vertices::Foreign(bytes, size, _) => bytes.len() / size.max(1),
        }
    }

    #[cfg(feature = "alloc")]
    pub(crate) fn vertices(&self) -> impl Iterator<Item = Vec3> {
        (0..).map_while(|index| self.vertex(index))
    }

    #[inline]
    pub(crate) fn vertex(&self, index: usize) -> Option<Vec3> {
        match self.vertices {
            Vertices::Plain(vertices) => vertices.get(index).copied(),
            Vertices::Foreign(bytes, size, convert) => {
                bytes.get(index.checked_mul(size)?..)?.get(..size).map(convert)
            }
        }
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
