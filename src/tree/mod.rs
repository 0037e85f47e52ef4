//! The broad phase: an implicit eight-wide hierarchy, its pairs and its queries.

mod block;
mod cast;
mod changing;
mod contacts;
mod dop;
mod exact;
mod grid;
mod hierarchy;
mod hilbert;
mod layers;
mod layout;
mod memory;
mod nodes;
mod ordered;
mod pairs;
mod query;
mod search;
mod shapes;
mod slabs;
mod sort;
mod source;
mod upkeep;
mod walk;

pub(crate) use block::{Block, FAN};
pub(crate) use changing::{Care, Changing, Ledger};
pub use contacts::PairContacts;
pub use dop::DopTree;
pub use exact::Touching;
use hierarchy::Hierarchy;
pub use layers::Layers;
use layout::Plan;
pub use memory::Memory;
pub use pairs::Pairs;
pub use query::Query;
use search::PairSearch;
#[cfg(feature = "_c")]
pub(crate) use shapes::Batched;
pub use shapes::{ShapeId, Shapes};
pub(crate) use slabs::{AxisMotion, crossing, crossing_block};
pub use source::Source;
pub(crate) use walk::{Keys, Nodes, all_touching, links_for, nearest_first};

use crate::Error;
use crate::kernel::{Culling, Intersects, Sifts};
use crate::lanes::Chunk;
use crate::shape::{Aabb, Frustum, Operand};

/// A hierarchy over the AABBs of many shapes, to find the pairs among them.
///
/// It lives in memory that you lend to [`Tree::build`], inline as an [`ArrayTree`], or on the heap
/// as a `VecTree`. It keeps a copy of the bounds, and does not borrow the shapes.
///
/// ```
/// use widehit::{ArrayBatch, Chunk, Shapes, Sphere, Tree};
///
/// let mut balls = ArrayBatch::<Sphere, 3>::new();
/// balls.extend([[0.0; 3], [1.5, 0.0, 0.0], [-1.5, 1.5, 0.0]].map(|at| Sphere::new(at, 1.0)))?;
///
/// let mut memory = [Chunk::ZERO; Tree::chunks_for(3)];
/// let tree = Tree::build(&balls, &mut memory)?;
/// assert_eq!(tree.pairs().count(), 2);
///
/// let (shapes, mut buffer) = (Shapes::from(&balls), [[0; 2]; 8]);
/// assert_eq!(tree.pairs().touching(&shapes)?.fill(&mut buffer)?, [[0, 1]]);
/// # Ok::<(), widehit::Error>(())
/// ```
#[derive(Clone)]
pub struct Tree<M>(Hierarchy<Aabb, M>);

/// A [`Tree`] stored inline: `ArrayTree<{ Tree::chunks_for(256) }>` holds 256 shapes.
///
/// A new one is all zeros, so a `static` costs no flash.
///
/// ```
/// # use widehit::{ArrayTree, Sphere, Tree, VecBatch};
/// let balls = VecBatch::from_iter([0.0, 1.5, 8.0].map(|x| Sphere::new([x, 0.0, 0.0], 1.0)));
/// let mut tree = ArrayTree::<{ Tree::chunks_for(3) }>::new();
/// tree.rebuild(&balls)?;
/// assert_eq!(tree.pairs().count(), 1);
/// # Ok::<(), widehit::Error>(())
/// ```
pub type ArrayTree<const CHUNKS: usize> = Tree<[Chunk; CHUNKS]>;

/// A [`Tree`] on the heap. It allocates only when it is rebuilt larger than ever before.
///
/// ```
/// # use widehit::{Sphere, VecBatch, VecTree};
/// let balls = VecBatch::from_iter([0.0, 1.5, 8.0].map(|x| Sphere::new([x, 0.0, 0.0], 1.0)));
/// let mut tree = VecTree::new();
/// tree.rebuild(&balls)?;
/// assert_eq!(tree.pairs().count(), 1);
/// # Ok::<(), widehit::Error>(())
/// ```
#[cfg(feature = "alloc")]
pub type VecTree = Tree<alloc::vec::Vec<Chunk>>;

/// The [`Tree::looseness`] at which one rebuild costs less than a few frames lose without it.
const REBUILD_AT: f32 = 1.3;

impl<'a> Tree<&'a mut [Chunk]> {
    /// The most shapes in a tree: 2^27.
    pub const MAX_LEN: usize = layout::MAX_LEN;

    /// The chunks that a tree of up to `len` shapes needs: at most 62 bytes a shape, plus 2 KiB.
    ///
    /// Beyond [`Tree::MAX_LEN`] it gives zero, and building reports the limit.
    pub const fn chunks_for(len: usize) -> usize {
        if len <= Self::MAX_LEN { Plan::new(len).chunks::<Aabb>() } else { 0 }
    }

    /// Builds a tree in your memory.
    ///
    /// ```
    /// # use widehit::{Chunk, Sphere, Tree, VecBatch};
    /// let balls = VecBatch::from_iter([0.0, 4.0, 8.0].map(|x| Sphere::new([x, 0.0, 0.0], 1.0)));
    /// let mut memory = [Chunk::ZERO; Tree::chunks_for(3)];
    /// assert_eq!(Tree::build(&balls, &mut memory)?.len(), 3);
    /// assert!(Tree::build(&balls, &mut memory[..1]).is_err());
    /// # Ok::<(), widehit::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`rebuild`](Self::rebuild).
    pub fn build(shapes: &(impl Source + ?Sized), memory: &'a mut [Chunk]) -> Result<Self, Error> {
        let mut tree = Self::new_in(memory);
        tree.rebuild(shapes)?;
        Ok(tree)
    }

    /// A tree of no shapes, to rebuild in your memory.
    pub const fn new_in(memory: &'a mut [Chunk]) -> Self {
        Self(Hierarchy::new(memory))
    }
}

impl<const CHUNKS: usize> ArrayTree<CHUNKS> {
    /// A tree of no shapes.
    pub const fn new() -> Self {
        Self(Hierarchy::new([Chunk::ZERO; CHUNKS]))
    }
}

impl<const CHUNKS: usize> Default for ArrayTree<CHUNKS> {
    fn default() -> Self {
        Self::new()
    }
}

#[cfg(feature = "alloc")]
impl VecTree {
    /// A tree of no shapes. It allocates nothing yet.
    pub const fn new() -> Self {
        Self(Hierarchy::new(alloc::vec::Vec::new()))
    }
}

#[cfg(feature = "alloc")]
impl Default for VecTree {
    fn default() -> Self {
        Self::new()
    }
}

impl<M: Memory> Tree<M> {
    /// The number of shapes, empty ones included.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there is no shape.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Builds the tree from scratch, with every shape in [`Layers::ALL`].
    ///
    /// # Errors
    /// If there are more than [`Tree::MAX_LEN`] shapes, or fixed memory is shorter than
    /// [`Tree::chunks_for`] them. The tree is then unchanged.
    pub fn rebuild(&mut self, shapes: &(impl Source + ?Sized)) -> Result<(), Error> {
        self.0.rebuild(shapes, None)
    }

    /// Builds the tree from scratch, with layers for each shape. Shapes that ignore their own kind
    /// are kept together, so that searches skip them in whole blocks.
    ///
    /// # Errors
    /// As for [`rebuild`](Self::rebuild), or if `layers` is not as long as `shapes`.
    pub fn rebuild_layered(
        &mut self,
        shapes: &(impl Source + ?Sized),
        layers: &[Layers],
    ) -> Result<(), Error> {
        self.0.rebuild(shapes, Some(layers))
    }

    /// Takes the new bounds of the same shapes, and keeps their order in the tree and their layers.
    ///
    /// Answers stay right however far shapes move; searches only get slower.
    ///
    /// ```
    /// # use widehit::{Sphere, VecBatch, VecTree};
    /// let mut balls = VecBatch::from_iter([0.0, 8.0].map(|x| Sphere::new([x, 0.0, 0.0], 1.0)));
    /// # let mut tree = VecTree::new();
    /// # tree.rebuild(&balls)?;
    /// balls.set(1, Sphere::new([1.5, 0.0, 0.0], 1.0))?;
    /// tree.refit(&balls)?;
    /// assert_eq!(tree.pairs().count(), 1);
    /// # Ok::<(), widehit::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the number of shapes has changed.
    pub fn refit(&mut self, shapes: &(impl Source + ?Sized)) -> Result<(), Error> {
        self.0.refit(shapes)
    }

    /// Changes the layers without a rebuild.
    ///
    /// # Errors
    /// If `layers` is not as long as the tree.
    pub fn set_layers(&mut self, layers: &[Layers]) -> Result<(), Error> {
        self.0.set_layers(layers)
    }

    /// How far refits have spread the tree's blocks: their mean growth in area, from 1 upward.
    pub fn looseness(&self) -> f32 {
        self.0.looseness()
    }

    /// Whether the tree has become so loose that a rebuild soon pays for itself.
    pub fn should_rebuild(&self) -> bool {
        self.looseness() > REBUILD_AT
    }

    /// The pairs of shapes in this tree whose AABBs touch.
    ///
    /// ```
    /// # use widehit::{Sphere, VecBatch, VecTree};
    /// let balls = VecBatch::from_iter([0.0, 1.5, 8.0].map(|x| Sphere::new([x, 0.0, 0.0], 1.0)));
    /// # let mut tree = VecTree::new();
    /// # tree.rebuild(&balls)?;
    /// assert_eq!(tree.pairs().fill(&mut [[0; 2]; 8])?, [[0, 1]]);
    /// # Ok::<(), widehit::Error>(())
    /// ```
    pub fn pairs(&self) -> Pairs<'_> {
        Pairs::new(PairSearch::within(self.0.view()))
    }

    /// The pairs of a shape in this tree and one in `other` whose AABBs touch.
    ///
    /// ```
    /// # use widehit::{Sphere, VecBatch, VecTree};
    /// let balls = VecBatch::from_iter([0.0, 4.0, 8.0].map(|x| Sphere::new([x, 0.0, 0.0], 1.0)));
    /// let shots = VecBatch::from_iter([Sphere::new([8.0, 0.5, 0.0], 0.1)]);
    /// let (mut ball_tree, mut shot_tree) = (VecTree::new(), VecTree::new());
    /// ball_tree.rebuild(&balls)?;
    /// shot_tree.rebuild(&shots)?;
    /// assert_eq!(shot_tree.pairs_with(&ball_tree).fill(&mut [[0; 2]; 8])?, [[0, 2]]);
    /// # Ok::<(), widehit::Error>(())
    /// ```
    pub fn pairs_with<'a>(&'a self, other: &'a Tree<impl Memory>) -> Pairs<'a> {
        Pairs::new(PairSearch::between(self.0.view(), other.0.view()))
    }

    /// The shapes whose AABBs the frustum [`keeps`](Frustum::keeps).
    pub fn cull(
        &self,
        frustum: &Frustum,
    ) -> Query<'_, impl Intersects<Aabb> + core::fmt::Debug + use<M>> {
        self.query(&Culling(*frustum))
    }

    /// The shapes whose AABBs a [`Convex`](crate::traits::Convex) shape, a plane, a frustum or a ray touches. A ray can
    /// also find [the nearest](Query::nearest).
    ///
    /// ```
    /// # use widehit::{Sphere, VecBatch, VecTree};
    /// let balls = VecBatch::from_iter([0.0, 4.0, 8.0].map(|x| Sphere::new([x, 0.0, 0.0], 1.0)));
    /// # let mut tree = VecTree::new();
    /// # tree.rebuild(&balls)?;
    /// assert_eq!(tree.query(&Sphere::new([4.0, 1.0, 0.0], 0.5)).fill(&mut [0; 3])?, [1]);
    /// # Ok::<(), widehit::Error>(())
    /// ```
    pub fn query<Q: Operand<OwnShape: Sifts<Aabb>>>(&self, shape: &Q) -> Query<'_, Q::OwnShape> {
        Query::new(self.0.view(), *shape.own_shape())
    }
}

debug_summary!([M: Memory] Tree<M>, |it| len: it.len(), looseness: it.looseness());
