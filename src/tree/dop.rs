//! The broad phase's hierarchy with k-DOPs as its bounds, over a mesh's triangles.

use super::block::BoundingVolume;
use super::hierarchy::{Hierarchy, Leaves};
use super::layout::{MAX_LEN, Plan};
use super::search::PairSearch;
use super::{Memory, Pairs};
use crate::Error;
use crate::kernel::triangle_dop;
use crate::lanes::{Backend, Chunk, Lanes, dispatch};
use crate::shape::{Aabb, Dop, Layout, Mesh, Triangle};

impl<const K: usize> BoundingVolume for Dop<K> {
    type Columns = [Chunk; K];
}

impl<const K: usize> Leaves<Dop<K>> for Mesh<'_> {
    fn count(&self) -> usize {
        self.len()
    }

    fn aabb_at(&self, index: usize) -> Option<Aabb> {
        self.get(index).map(Aabb::from)
    }

    fn for_each(&self, mut visit: impl FnMut(usize, Dop<K>)) {
        dispatch!(Backend::best(), L => for first in (0..self.len()).step_by(L::WIDTH) {
            let triangles = Triangle::gather::<L>(|lane| self.get(first + lane));
            let hulls = triangle_dop::<L, K>(&triangles);
            Dop::<K>::for_each_lane::<L>(&hulls, |lane, hull| {
                if first + lane < self.len() {
                    visit(first + lane, hull);
                }
            });
        });
    }
}

/// A hierarchy of [`Dop`]s over the triangles of a deforming mesh.
///
/// Build it once and refit it as the vertices move. A triangle with a corner that is not finite
/// meets nothing. `M` is as for [`Tree`](crate::Tree).
///
/// ```
/// use widehit::{Chunk, DopTree, Mesh};
///
/// let mut vertices = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
/// let mut fixed = DopTree::<18, _>::new_in(Vec::new());
/// fixed.rebuild(&Mesh::new(&vertices, &[[0, 1, 2]])?)?;
/// let mut moving = fixed.clone();
///
/// vertices = vertices.map(|[x, y, z]| [x + 0.6, y + 0.6, z]);
/// moving.refit(&Mesh::new(&vertices, &[[0, 1, 2]])?)?;
/// assert!(!moving.pairs_with(&fixed).any()); // although their AABBs overlap
/// # Ok::<(), widehit::Error>(())
/// ```
#[derive(Clone)]
pub struct DopTree<const K: usize, M>(Hierarchy<Dop<K>, M>);

impl<const K: usize> Dop<K> {
    /// The chunks that a [`DopTree`] of up to this many triangles needs.
    ///
    /// Beyond [`Tree::MAX_LEN`](crate::Tree::MAX_LEN) it gives zero, and building reports the limit.
    pub const fn tree_chunks_for(triangles: usize) -> usize {
        if triangles <= MAX_LEN { Plan::new(triangles).chunks::<Self>() } else { 0 }
    }
}

impl<const K: usize, M: Memory> DopTree<K, M> {
    /// A tree of no triangles, in a slice or array of [`Dop::tree_chunks_for`] chunks, or in a `Vec`.
    pub const fn new_in(memory: M) -> Self {
        Self(Hierarchy::new(memory))
    }

    /// The number of triangles.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there is no triangle.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Builds the tree from scratch.
    ///
    /// # Errors
    /// As for [`Tree::rebuild`](crate::Tree::rebuild).
    pub fn rebuild(&mut self, mesh: &Mesh) -> Result<(), Error> {
        self.0.rebuild(mesh, None)
    }

    /// Fits the leaves to the moved triangles, and merges their parents from the bottom up.
    ///
    /// # Errors
    /// If the number of triangles has changed.
    pub fn refit(&mut self, mesh: &Mesh) -> Result<(), Error> {
        self.0.refit(mesh)
    }

    /// As [`Tree::should_rebuild`](crate::Tree::should_rebuild).
    pub fn should_rebuild(&self) -> bool {
        self.0.looseness() > super::REBUILD_AT
    }

    /// The pairs of this mesh's triangles whose hulls overlap, neighbours included.
    pub fn pairs(&self) -> Pairs<'_, Dop<K>> {
        Pairs::new(PairSearch::within(self.0.view()))
    }

    /// The pairs of a triangle here and one in `other` whose hulls overlap.
    pub fn pairs_with<'a>(&'a self, other: &'a DopTree<K, impl Memory>) -> Pairs<'a, Dop<K>> {
        Pairs::new(PairSearch::between(self.0.view(), other.0.view()))
    }
}

debug_summary!([const K: usize, M: Memory] DopTree<K, M>, |it| len: it.len());
