//! Static triangle worlds: one flat array, queried in place.

#[cfg(feature = "alloc")]
mod build;
mod candidates;
mod cells;
mod concave;
mod contacts;
mod error;
mod field;
mod format;
mod framed;
mod hulls;
mod in_level;
mod load;
pub(crate) mod meshes;
mod nearest;
mod options;
mod overlap;
mod packet;
mod path;
mod placed;
mod queries;
mod rays;
mod solid;
mod source;
mod stored;
mod survey;
mod sweeps;
mod swings;
mod traverse;
mod unpack;
mod volumes;

use core::panic::RefUnwindSafe;

#[cfg(feature = "alloc")]
pub use build::{BakeReport, Baked, BspBuilder};
pub use cells::{Cell, Cells};
pub(crate) use contacts::{StopAtContact, Wanted};
pub use error::LoadError;
pub use field::{Diagonal, HeightField, Rows, Sample, Tag};
use format::{Indices, Node};
pub(crate) use in_level::with_point;
pub(crate) use path::slack_of;
pub use placed::PlacedBsp;
pub use queries::{Faces, LevelContacts};
pub(crate) use survey::Survey;
pub(crate) use sweeps::slop_at;
use unpack::Unpacked;

use crate::lanes::{Backend, rarely};
use crate::shape::{Aabb, Triangle};

/// A level's triangles in a binary space partition, borrowed from flash, a mapped file or memory.
///
/// Bake one with `BspBuilder` or the `widehit` command, and open it with
/// [`from_bytes`](Self::from_bytes). Triangles keep the indices that you gave them, and have two sides.
/// No query allocates, panics or recurses.
///
/// ```
/// use widehit::{BspBuilder, Mesh, Ray};
///
/// let floor = [[-9.0, 0.0, -9.0], [0.0, 0.0, 9.0], [9.0, 0.0, -9.0]];
/// let baked = BspBuilder::new(Mesh::new(&floor, &[[0, 1, 2]])?).build()?;
/// let level = baked.bsp();
///
/// let (triangle, hit) = level.cast(&Ray::new([0.0, 2.0, 0.0], [0.0, -1.0, 0.0])).unwrap();
/// assert_eq!((triangle.index, hit.distance), (0, 2.0));
/// # Ok::<(), widehit::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Bsp<'a> {
    nodes: &'a [[u32; 2]],
    planes: &'a [[u32; 4]],
    vertices: &'a [[u32; 3]],
    /// Empty if every tag is zero.
    tags: &'a [u32],
    corners: Indices<'a>,
    references: Indices<'a>,
    unpacked: Unpacked<'a>,
    /// The height field, if the level is one. It then supplies all the triangles, and the sections above hold none.
    surface: Option<&'a StoredSurface<'a>>,
    triangle_count: usize,
    reference_count: usize,
    bounds: Aabb,
    /// The root of the main tree, which has every triangle: 1 if far triangles have a second tree, and otherwise 0.
    root: u32,
    /// The largest coordinate of the triangles that are not far. Far ones, such as a sky box, also have a second tree.
    near_scale: f32,
    depth: u8,
    solid_outside: bool,
    ignored: u32,
    ignores_backs: bool,
    backend: Backend,
}

/// Triangles that are a level without a BSP, as those of a [`HeightField`] are.
///
/// Its searches come from being a [`TriangleSource`](source::TriangleSource), which must visit no triangle twice.
trait Surface:
    candidates::Screens
    + rays::CastsRays
    + packet::CastsPackets
    + nearest::Measures
    + solid::Covers
    + Sync
    + RefUnwindSafe
{
    /// The triangle with this index, which must be below the level's count. It is `None` for a hole.
    fn triangle(&self, index: usize) -> Option<Triangle>;
    fn tag(&self, index: usize) -> u32;
}

#[cfg(not(feature = "_c-fields"))]
type StoredSurface<'a> = dyn Surface + 'a;
/// A concrete type in place of `dyn Surface`, because [the C library](crate::for_c) must store no vtable pointer.
#[cfg(feature = "_c-fields")]
type StoredSurface<'a> = HeightField<'a>;

/// A triangle of a level.
///
/// ```
/// # use widehit::{BspBuilder, Mesh, Ray, Vec3};
/// # let floor = [[-9.0, 0.0, -9.0], [0.0, 0.0, 9.0], [9.0, 0.0, -9.0]];
/// const ICE: u32 = 4;
/// let baked = BspBuilder::new(Mesh::new(&floor, &[[0, 1, 2]])?).with_tags(&[ICE]).build()?;
/// let (face, _) = baked.bsp().cast(&Ray::new(Vec3::Y, -Vec3::Y)).unwrap();
/// assert_eq!((face.index, face.tag), (0, ICE));
/// # Ok::<(), widehit::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Face {
    /// Its position among the triangles that the level was built from.
    pub index: usize,
    /// The tag that it was given, or zero.
    pub tag: u32,
}

impl Bsp<'_> {
    /// The most splitting planes above a cell.
    pub const MAX_DEPTH: usize = format::MAX_DEPTH;

    /// The same level, to run queries on `backend`.
    #[must_use]
    pub fn with_backend(&self, backend: Backend) -> Self {
        Self { backend, ..*self }
    }

    /// The same level without the triangles whose tag shares a bit with `mask`, for every query.
    ///
    /// With `level.ignoring(FENCE)`, bullets pass what stops players. It costs nothing to make.
    #[must_use]
    pub fn ignoring(&self, mask: u32) -> Self {
        Self { ignored: self.ignored | mask, ..*self }
    }

    /// The same level, in which rays pass through the backs of triangles: a camera's, from outside a room's walls.
    ///
    /// A front is the side from which the corners run counter-clockwise. A ray along a triangle's plane still meets
    /// it, and so does any ray if it has no area. Other queries, the walker and `is_solid` see both sides as before.
    ///
    /// ```
    /// # use widehit::{BspBuilder, Mesh, Vec3};
    /// # let floor = [[-9.0, 0.0, -9.0], [0.0, 0.0, 9.0], [9.0, 0.0, -9.0]];
    /// # let baked = BspBuilder::new(Mesh::new(&floor, &[[0, 1, 2]])?).build()?;
    /// // The level is one triangle: a floor at y = 0, which faces up.
    /// let level = baked.bsp().ignoring_backs();
    /// assert!(level.line_of_sight(-Vec3::Y, Vec3::Y) && !level.line_of_sight(Vec3::Y, -Vec3::Y));
    /// # Ok::<(), widehit::Error>(())
    /// ```
    #[must_use]
    pub fn ignoring_backs(&self) -> Self {
        Self { ignores_backs: true, ..*self }
    }

    #[inline]
    pub(crate) fn two_sided(&self) -> Self {
        Self { ignores_backs: false, ..*self }
    }

    /// The AABB around every triangle; a point at the origin if there is none.
    pub fn aabb(&self) -> Aabb {
        self.bounds
    }

    /// The number of triangles that the level was built from, skipped ones included.
    pub fn triangle_count(&self) -> usize {
        self.triangle_count
    }

    /// The number of nodes, cells included.
    pub fn node_count(&self) -> usize {
        // The tree of far triangles has no cells. Its root is the third node, and the rest come last.
        match self.node(2).filter(|_| self.root == 1) {
            None => self.nodes.len(),
            Some(far) if far.kind == Node::LEAF => self.nodes.len() - 2,
            Some(far) => far.link as usize - 2,
        }
    }

    /// The number of splitting planes above the deepest cell.
    pub fn depth(&self) -> usize {
        self.depth.into()
    }

    /// Whether it was baked as a sealed level, with solid all around it.
    pub fn is_solid_outside(&self) -> bool {
        self.solid_outside
    }

    #[inline(always)]
    fn surface(&self) -> Option<&dyn Surface> {
        self.surface.map(|surface| surface as &dyn Surface)
    }

    #[inline(always)]
    pub(crate) fn is_height_field(&self) -> bool {
        self.surface.is_some()
    }

    /// The triangle with this index, if there is one. A hole in a height field has none.
    #[inline(always)]
    pub fn triangle(&self, index: usize) -> Option<Triangle> {
        self.stored_triangle(index)
            .or_else(|| self.surface().filter(|_| index < self.triangle_count)?.triangle(index))
    }

    #[inline(always)]
    fn stored_triangle(&self, index: usize) -> Option<Triangle> {
        let [a, b, c] = self.corners.triple(index).filter(|_| index < self.triangle_count)?;
        let [a, b, c] = [self.vertices.get(a)?, self.vertices.get(b)?, self.vertices.get(c)?];
        Some(Triangle::new(format::vector(*a), format::vector(*b), format::vector(*c)))
    }

    /// The triangles that queries can meet: all but the skipped and the ignored ones.
    pub fn triangles(&self) -> impl Iterator<Item = (Face, Triangle)> + Clone {
        let kept = |index| {
            Some((self.face_of(index)?, self.triangle(index).filter(|t| !t.repeats_a_corner())?))
        };
        (0..self.triangle_count).filter_map(kept)
    }

    /// The tag of the triangle with this index, if there is one.
    #[inline]
    pub fn tag(&self, index: usize) -> Option<u32> {
        (index < self.triangle_count).then(|| match (self.tags.get(index), self.surface()) {
            (Some(&tag), _) => u32::from_le(tag),
            (None, Some(surface)) => {
                rarely();
                surface.tag(index)
            }
            (None, None) => 0,
        })
    }

    #[inline(always)]
    fn node(&self, index: u32) -> Option<Node> {
        self.nodes.get(index as usize).map(|&words| Node::decode(words))
    }

    #[inline(always)]
    fn ignores(&self, index: usize) -> bool {
        self.ignored != 0 && self.face_of(index).is_none()
    }

    #[inline(always)]
    fn face_of(&self, index: usize) -> Option<Face> {
        self.tag(index).filter(|tag| tag & self.ignored == 0).map(|tag| Face { index, tag })
    }
}

debug_summary!(Bsp<'_>, |it| triangles: it.triangle_count, nodes: it.node_count(), bounds: it.bounds);
