//! The convex cells of a level, and their order from a viewpoint.

use core::iter::FusedIterator;

use super::format::{MAX_DEPTH, Node};
use super::{Bsp, Face};
use crate::math::tolerance::PLANE_SLACK;
use crate::math::{self, Placement, Vec3};
use crate::shape::{Aabb, Frustum};

/// A convex region of a level: a leaf of its tree.
///
/// ```
/// # use widehit::{BspBuilder, Mesh};
/// # let floor = [[-9.0, 0.0, -9.0], [0.0, 0.0, 9.0], [9.0, 0.0, -9.0]];
/// # let baked = BspBuilder::new(Mesh::new(&floor, &[[0, 1, 2]])?).build()?;
/// # let level = baked.bsp();
/// // The level is one triangle: a floor at y = 0.
/// let cell = level.cell_at([0.0; 3]);
/// assert!(cell.aabb().contains(&[0.0; 3]) && cell.faces().any(|face| face.index == 0));
/// # Ok::<(), widehit::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Cell<'a> {
    level: &'a Bsp<'a>,
    index: u32,
    bounds: Aabb,
    ignored: u32,
}

impl<'a> Cell<'a> {
    /// A number that is this cell's alone, and is below [`Bsp::node_count`].
    pub fn id(&self) -> usize {
        self.index.saturating_sub(2 * self.level.root) as usize
    }

    /// An AABB around the part of the cell that is within the level's AABB.
    pub fn aabb(&self) -> Aabb {
        self.bounds
    }

    /// The triangles that reach into the cell, by rising index. Each may be in other cells too.
    pub fn faces(&self) -> impl Iterator<Item = Face> + Clone + use<'a> {
        let Self { level, ignored, bounds, .. } = *self;
        let listed = level.node(self.index).map_or(0..0, Node::references);
        // A height field has no tree, so its one cell holds every triangle.
        let all = 0..if level.surface.is_some() { level.triangle_count } else { 0 };
        listed
            .filter_map(|reference| level.references.get(reference))
            .chain(all.filter(|&index| level.triangle(index).is_some()))
            .filter_map(|index| level.face_of(index))
            // A level with an invalid placement gives its cells empty bounds, and they list no faces.
            .filter(move |face| face.tag & ignored == 0 && !bounds.is_empty())
    }

    /// This cell with its bounds in the world's frame, and without the faces whose tags share a bit with `ignored`.
    pub(super) fn placed(self, placement: &Placement, ignored: u32) -> Self {
        Self { bounds: placement.world_bounds(&self.bounds), ignored, ..self }
    }
}

impl PartialEq for Cell<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index && core::ptr::eq(self.level.nodes, other.level.nodes)
    }
}

debug_summary!(Cell<'_>, |it| id: it.id(), aabb: it.bounds);

/// The cells of a level in order from a viewpoint, those without triangles included.
///
/// From near to far, no cell hides part of one that came before it.
///
/// ```
/// # use widehit::{BspBuilder, Mesh};
/// # let floor = [[-9.0, 0.0, -9.0], [0.0, 0.0, 9.0], [9.0, 0.0, -9.0]];
/// # let baked = BspBuilder::new(Mesh::new(&floor, &[[0, 1, 2]])?).build()?;
/// # let level = baked.bsp();
/// // The level is one triangle: a floor at y = 0.
/// let eye = [0.0, 2.0, 0.0];
/// let mut faces = level.cells_near_to_far(eye).flat_map(|cell| cell.faces());
/// assert_eq!(faces.next().unwrap().index, 0);
/// # Ok::<(), widehit::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "iterators do nothing until they are consumed"]
pub struct Cells<'a> {
    level: &'a Bsp<'a>,
    viewpoint: Vec3,
    far_first: bool,
    placement: Placement,
    ignored: u32,
    frustum: Option<&'a Frustum>,
    waiting: [(u32, Aabb); MAX_DEPTH + 1],
    len: usize,
}

impl Bsp<'_> {
    /// The cell that holds `point`. The outermost cells reach to infinity, and a point on a plane
    /// belongs in front of it.
    pub fn cell_at(&self, point: impl Into<Vec3>) -> Cell<'_> {
        let (point, mut index, mut bounds) = (point.into(), self.root, self.bounds);
        while let Some([near, _]) = self.children(index, &bounds, point) {
            (index, bounds) = near;
        }
        Cell { level: self, index, bounds, ignored: 0 }
    }

    /// The cells from the one that holds `viewpoint` outward.
    pub fn cells_near_to_far(&self, viewpoint: impl Into<Vec3>) -> Cells<'_> {
        let waiting = [(self.root, self.bounds); MAX_DEPTH + 1];
        Cells {
            level: self,
            viewpoint: viewpoint.into(),
            far_first: false,
            placement: Placement::IDENTITY,
            ignored: 0,
            frustum: None,
            waiting,
            len: 1,
        }
    }

    /// The reverse of [`cells_near_to_far`](Self::cells_near_to_far), as a painter needs it.
    pub fn cells_far_to_near(&self, viewpoint: impl Into<Vec3>) -> Cells<'_> {
        Cells { far_first: true, ..self.cells_near_to_far(viewpoint) }
    }

    /// The child on the side of `point` and then the other, with their bounds; `None` for a leaf.
    pub(super) fn children(
        &self,
        index: u32,
        bounds: &Aabb,
        point: Vec3,
    ) -> Option<[(u32, Aabb); 2]> {
        let node = self.node(index).filter(|node| node.kind != Node::LEAF)?;
        let plane = self.plane(node)?;
        let (mut max, mut min) = (bounds.max.to_array(), bounds.min.to_array());
        let mut height = plane.signed_distance(point);
        if let (Some(max), Some(min)) = (max.get_mut(node.kind), min.get_mut(node.kind)) {
            let position = math::min(math::max(plane.offset, *min), *max);
            (*max, *min) = (position, position);
            // Read the one coordinate directly: the dot product is NaN if another coordinate is infinite.
            height = point.to_array()[node.kind] - plane.offset;
        }
        let (behind, front) =
            ((node.link, Aabb::new(bounds.min, max)), (node.link + 1, Aabb::new(min, bounds.max)));
        Some(if height < 0.0 { [behind, front] } else { [front, behind] })
    }
}

impl<'a> Cells<'a> {
    /// Skips the cells whose AABBs the frustum culls.
    pub fn within(self, frustum: &'a Frustum) -> Self {
        Self { frustum: Some(frustum), ..self }
    }

    /// Makes the iterator give cells in the world's frame, without the faces whose tags share a bit with `ignored`. It
    /// gives no cells if `placement` is invalid.
    pub(super) fn placed(self, placement: Placement, ignored: u32) -> Self {
        Self { placement, ignored, len: usize::from(!placement.scale.is_nan()), ..self }
    }
}

impl<'a> Iterator for Cells<'a> {
    type Item = Cell<'a>;

    fn next(&mut self) -> Option<Cell<'a>> {
        // A triangle may be listed in a cell and yet lie this far outside it, so cull with grown bounds.
        let slack = Vec3::splat(self.level.bounds.max_abs() * PLANE_SLACK);
        loop {
            self.len = self.len.checked_sub(1)?;
            let (index, bounds) = *self.waiting.get(self.len)?;
            if self.frustum.is_some_and(|frustum| {
                !frustum.keeps(
                    &self
                        .placement
                        .world_bounds(&Aabb::new(bounds.min - slack, bounds.max + slack)),
                )
            }) {
                continue;
            }
            let Some([near, far]) = self.level.children(index, &bounds, self.viewpoint) else {
                return Some(
                    Cell { level: self.level, index, bounds, ignored: 0 }
                        .placed(&self.placement, self.ignored),
                );
            };
            let slots = self.waiting.get_mut(self.len..)?.first_chunk_mut()?;
            *slots = if self.far_first { [near, far] } else { [far, near] };
            self.len += 2;
        }
    }
}

impl FusedIterator for Cells<'_> {}
