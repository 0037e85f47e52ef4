//! A copy of a level that is laid out for lanes, in the caller's memory.
//!
//! Leaves become columns. The tree above them collapses into one with eight children a node, each
//! with a tight box, which a ray tests at once where it would branch on three planes or more.

use bytemuck::{Pod, Zeroable};

use super::Bsp;
use super::format::Node;
use crate::error::{Error, prefix};
use crate::lanes::{Chunk, Lanes, MAX_WIDTH};
use crate::math::Vec3;
use crate::math::tolerance::PLANE_THICKNESS;
use crate::shape::{Aabb, Layout, Triangle};

/// Up to eight subtrees. Lanes that hold none have an empty box.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Fork {
    /// The columns of an [`Aabb`].
    pub bounds: [Chunk; 6],
    /// A leaf's first reference and number of references, or a fork's index and zero.
    pub children: [[u32; 2]; MAX_WIDTH],
}

/// Both are empty for a level that is queried in place.
#[derive(Clone, Copy, Default)]
pub(super) struct Unpacked<'a> {
    pub forks: &'a [Fork],
    /// For each leaf, nine columns as long as the leaf, with no padding. A load runs on into the next
    /// column, and those lanes are not live.
    pub columns: &'a [f32],
}

impl<'a> Bsp<'a> {
    /// The chunks for the forks, for the columns, and for a box a node while unpacking.
    fn unpacked_sections(&self) -> [usize; 3] {
        // A fork either takes seven splits, or ends in two leaves or more.
        let leaves = self.nodes.len() / 2 + 1;
        let forks = leaves / 7 + leaves / 2 + 1;
        let floats = |items: usize, each: usize| items.saturating_mul(each).div_ceil(MAX_WIDTH);
        [
            forks.saturating_mul(size_of::<Fork>() / size_of::<Chunk>()),
            floats(self.reference_count, Triangle::FIELDS) + 1,
            floats(self.nodes.len(), Aabb::FIELDS),
        ]
    }

    /// The chunks that [`unpack`](Self::unpack) needs.
    pub fn unpacked_chunks(&self) -> usize {
        self.unpacked_sections().into_iter().fold(0, usize::saturating_add)
    }

    /// The same level, with a copy in `memory` that is laid out for lanes.
    ///
    /// Queries give the same answers, and rays and sweeps give them much sooner. It is of no use on
    /// a processor without SIMD.
    ///
    /// # Errors
    /// If `memory` is shorter than [`unpacked_chunks`](Self::unpacked_chunks).
    pub fn unpack(&self, memory: &'a mut [Chunk]) -> Result<Self, Error> {
        let mut memory = prefix(memory, self.unpacked_chunks())?;
        let [forks, columns, boxes] =
            self.unpacked_sections().map(|len| memory.split_off_mut(..len).unwrap_or_default());
        let forks: &mut [Fork] = bytemuck::try_cast_slice_mut(forks).unwrap_or_default();
        let columns: &mut [f32] = bytemuck::must_cast_slice_mut(columns);
        let boxes: &mut [[f32; 6]] =
            bytemuck::must_cast_slice_mut::<_, f32>(boxes).as_chunks_mut().0;
        let boxes: &mut [Aabb] = bytemuck::must_cast_slice_mut(boxes);
        self.lay_out_leaves(columns, boxes);
        self.collapse(boxes, forks);
        Ok(Self { unpacked: Unpacked { forks, columns }, ..*self })
    }

    /// Fills the columns, and gives each node the box around what it holds of its triangles.
    fn lay_out_leaves(&self, columns: &mut [f32], boxes: &mut [Aabb]) -> Option<()> {
        // Children follow their parents, so cells pass down in one direction, and boxes up in the other.
        *boxes.first_mut()? = self.bounds;
        for index in 0..self.nodes.len() {
            for (child, cell) in
                self.children(index as u32, boxes.get(index)?, Vec3::ZERO).into_iter().flatten()
            {
                *boxes.get_mut(child as usize)? = cell;
            }
        }
        let thickness = Vec3::splat(2.0 * PLANE_THICKNESS * self.bounds.max_abs());
        for index in (0..self.nodes.len()).rev() {
            let (node, cell) = (self.node(index as u32)?, *boxes.get(index)?);
            let mut held = Aabb::EMPTY;
            if node.kind == Node::LEAF {
                let references = node.references();
                for (row, reference) in references.clone().enumerate() {
                    let triangle = self.referenced(reference)?;
                    for (column, field) in triangle.fields().iter().enumerate() {
                        field.store(
                            columns,
                            references.start * Triangle::FIELDS + column * references.len() + row,
                        );
                    }
                    let own = triangle.aabb();
                    held = held.merge(&Aabb::new(
                        own.min.max(cell.min - thickness),
                        own.max.min(cell.max + thickness),
                    ));
                }
            } else {
                held = boxes.get(node.link as usize)?.merge(boxes.get(node.link as usize + 1)?);
            }
            *boxes.get_mut(index)? = held;
        }
        Some(())
    }

    /// Breadth first, with the forks as their own queue: one that waits holds its node's index.
    fn collapse(&self, boxes: &[Aabb], forks: &mut [Fork]) -> Option<()> {
        forks.first_mut()?.children[0] = [0, 0];
        let (mut next, mut len) = (0, 1);
        while next < len {
            let mut fork = Fork::zeroed();
            let members = self.widen(forks.get(next)?.children[0][0], boxes);
            for (lane, member) in members.into_iter().enumerate() {
                let aabb =
                    member.and_then(|index| boxes.get(index as usize)).unwrap_or(&Aabb::EMPTY);
                fork.bounds
                    .iter_mut()
                    .zip(aabb.fields())
                    .for_each(|(column, &field)| column.0[lane] = field);
                let Some(index) = member else { continue };
                let node = self.node(index)?;
                fork.children[lane] =
                    if node.kind == Node::LEAF { [node.value, node.link] } else { [len as u32, 0] };
                if node.kind != Node::LEAF {
                    forks.get_mut(len)?.children[0] = [index, 0];
                    len += 1;
                }
            }
            *forks.get_mut(next)? = fork;
            next += 1;
        }
        Some(())
    }

    /// Up to eight nodes that hold all that `root` holds: the one with the most area opens next.
    fn widen(&self, root: u32, boxes: &[Aabb]) -> [Option<u32>; MAX_WIDTH] {
        let occupied =
            |index: u32| boxes.get(index as usize).filter(|aabb| !aabb.is_empty()).map(|_| index);
        let mut members = [None; MAX_WIDTH];
        members[0] = occupied(root);
        loop {
            let openable = members.iter().enumerate().filter_map(|(lane, &member)| {
                let node = self.node(member?).filter(|node| node.kind != Node::LEAF)?;
                Some((lane, node.link, boxes.get(member? as usize)?.surface_area()))
            });
            let largest = openable.max_by(|a, b| a.2.total_cmp(&b.2));
            let (Some((lane, link, _)), Some(free)) =
                (largest, members.iter().position(Option::is_none))
            else {
                return members;
            };
            (members[lane % MAX_WIDTH], members[free]) = (occupied(link), occupied(link + 1));
        }
    }
}
