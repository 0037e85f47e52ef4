//! A copy of a level that is laid out for lanes, in the caller's memory.
//!
//! The stored tree is small, and takes a branch for each plane. The copy has eight tight boxes a node
//! and each triangle once, in columns. Either reaches every triangle that the kernels could accept, so
//! a search whose result does not depend on their order may use whichever there is.

mod build;
mod traverse;

use bytemuck::{Pod, Zeroable};

use super::Bsp;
use crate::error::{Error, prefix};
use crate::lanes::{Chunk, Lanes, MAX_WIDTH};
use crate::shape::{Layout, Triangle};
use build::Item;

/// The most children of a fork, and triangles of a leaf.
const FAN: usize = MAX_WIDTH;

/// Lanes that hold no child have an empty box.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Fork {
    /// The columns of an AABB.
    bounds: [Chunk; 6],
    /// A leaf's first row and number of rows, or a fork's index and zero.
    children: [[u32; 2]; FAN],
}

/// All is empty for a level that is queried in place.
#[derive(Clone, Copy, Default)]
pub(super) struct Unpacked<'a> {
    forks: &'a [Fork],
    /// For each leaf, nine columns as long as the leaf, with no padding. A load runs on into the next
    /// column, and those lanes are not live.
    columns: &'a [f32],
    /// The triangle in each row.
    indices: &'a [u32],
}

impl<'a> Bsp<'a> {
    /// The chunks for the forks, the columns and the indices.
    fn unpacked_sections(&self) -> [usize; 3] {
        let rows = self.triangle_count.div_ceil(MAX_WIDTH);
        let forks = build::most_forks(self.triangle_count);
        [forks * (size_of::<Fork>() / size_of::<Chunk>()), rows * Triangle::FIELDS + 1, rows]
    }

    /// The chunks that [`unpack`](Self::unpack) needs: 77 bytes a triangle, and 1 KiB at most besides.
    pub fn unpacked_chunks(&self) -> usize {
        self.unpacked_sections().into_iter().fold(0, usize::saturating_add)
    }

    /// The same level, with a copy in `memory` that is laid out for lanes.
    ///
    /// Every query gives the same answer. Rays, sweeps and tests for any overlap give it much sooner,
    /// on a processor with SIMD.
    ///
    /// # Errors
    /// If `memory` is shorter than [`unpacked_chunks`](Self::unpacked_chunks).
    pub fn unpack(&self, memory: &'a mut [Chunk]) -> Result<Self, Error> {
        let mut memory = prefix(memory, self.unpacked_chunks())?;
        let [forks, columns, indices] =
            self.unpacked_sections().map(|len| memory.split_off_mut(..len).unwrap_or_default());
        let forks: &mut [Fork] = bytemuck::try_cast_slice_mut(forks).unwrap_or_default();
        let columns: &mut [f32] = bytemuck::must_cast_slice_mut(columns);
        let indices: &mut [u32] = bytemuck::must_cast_slice_mut(indices);

        // The items are sorted in the memory of the columns, which are not in use yet.
        let items = columns.as_chunks_mut::<{ size_of::<Item>() / size_of::<f32>() }>().0;
        let items: &mut [Item] = bytemuck::must_cast_slice_mut(items);
        let mut len = 0;
        for (item, (face, triangle)) in items.iter_mut().zip(self.triangles()) {
            (*item, len) = (Item { bounds: triangle.aabb(), index: face.index as u32 }, len + 1);
        }
        let items = prefix(items, len)?;
        let forks = build::build(items, forks).unwrap_or_default();
        indices.iter_mut().zip(items).for_each(|(index, item)| *index = item.index);

        for &[first, len] in forks.iter().flat_map(|fork| &fork.children) {
            let (first, len) = (first as usize, len as usize);
            let leaf = indices.iter().skip(first).take(len);
            for (row, triangle) in
                leaf.filter_map(|&index| self.triangle(index as usize)).enumerate()
            {
                for (column, field) in triangle.fields().iter().enumerate() {
                    field.store(columns, first * Triangle::FIELDS + column * len + row);
                }
            }
        }
        Ok(Self { unpacked: Unpacked { forks, columns, indices }, ..*self })
    }
}
