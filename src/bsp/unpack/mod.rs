//! A copy of a level that is laid out for lanes, in the caller's memory.
//!
//! The stored tree is small, and takes a branch for each plane. The copy has eight tight boxes a node
//! and each triangle once, in columns. Either reaches every triangle that the kernels could accept, so
//! a search whose result does not depend on their order may use whichever there is.

mod build;
mod pairs;

use core::hint::select_unpredictable;
use core::ops::ControlFlow;

use super::Bsp;
use super::format::Indices;
use super::path::{Path, padded};
use super::source::{Corners, Group, LEAF_WINDOW, TriangleSource, VisitGroup};
use crate::batch::Bits;
use crate::error::{Error, prefix};
use crate::fixed::take_mut;
use crate::kernel::least_distance;
use crate::lanes::{Chunk, Lanes, Mask, inlined, prefetch, prefetch_lines};
use crate::shape::{Aabb, Layout, Triangle, Twin, WideAabb};
use crate::tree::{FAN, Nodes, all_touching, crossing_block, links_for, nearest_first};
use build::{FORK_CHUNKS, Fork, Item, LEAF, MAX_DEPTH};
pub(super) use pairs::TreePair;

/// The most rows that a leaf's id can address. A level with more triangles keeps using its stored tree.
const MAX_ROWS: usize = LEAF as usize / FAN;

/// From this many coordinates on, which take 4 MiB, a search waits longer for a leaf than for a mispredicted branch.
const BEYOND_CACHE: usize = 1 << 20;

/// The first row of a leaf, and its number of rows.
#[inline(always)]
fn rows(leaf: u32) -> (usize, usize) {
    ((leaf % LEAF) as usize / FAN, leaf as usize % FAN + 1)
}

/// The sections of an unpacked tree. All are empty for a level that has not been unpacked.
#[derive(Clone, Copy, Default)]
pub(super) struct Unpacked<'a> {
    forks: &'a [Chunk],
    /// The triangles' coordinates: for each leaf, nine columns as long as the leaf, with no padding. A load may run on
    /// into the next column, and those lanes are not live.
    columns: &'a [f32],
    /// The index of the triangle in each row.
    indices: &'a [u32],
}

impl Nodes for Unpacked<'_> {
    type Block = [Chunk; 6];
    const DEPTH: usize = MAX_DEPTH;

    #[inline(always)]
    fn roots(&self) -> (u32, u8) {
        (0, 0)
    }

    #[inline(always)]
    fn is_leaf(&self, node: u32) -> bool {
        node >= LEAF
    }

    #[inline(always)]
    fn block(&self, node: u32) -> Option<(&[Chunk; 6], u32)> {
        let [bounds @ .., children] =
            self.forks.get(node as usize..)?.first_chunk::<FORK_CHUNKS>()?;
        prefetch(children);
        Some((bounds, (node + 6) * FAN as u32))
    }

    /// The node id of a child. `link` is the position of that id among the words of the forks.
    #[inline(always)]
    fn follow(&self, link: u32) -> u32 {
        let words: &[u32] = bytemuck::must_cast_slice(self.forks);
        words.get(link as usize).copied().unwrap_or(LEAF - 1)
    }

    #[inline(always)]
    fn fetch(&self, first: u32, lanes: u32) {
        if self.columns.len() < BEYOND_CACHE {
            // The first and the last are most often all. A loop would end in a branch that cannot be predicted.
            for lane in [(lanes | 1 << (FAN - 1)).trailing_zeros(), (lanes | 1).ilog2()] {
                prefetch_lines::<5, _>(self.start_of(self.follow(first + lane)));
            }
            return;
        }
        for lane in Bits(lanes.into()) {
            let node = self.follow(first + lane as u32);
            prefetch_lines::<6, _>(self.start_of(node));
            let row = select_unpredictable(self.is_leaf(node), rows(node).0, 0);
            prefetch(self.indices.as_ptr().wrapping_add(row));
        }
    }
}

impl Unpacked<'_> {
    /// Where a fork or a leaf lies. From there, five cache lines hold a fork or nearly any leaf, and six hold all.
    #[inline(always)]
    fn start_of(&self, node: u32) -> *const f32 {
        let leaf = self.columns.as_ptr().wrapping_add(rows(node).0 * Triangle::FIELDS);
        let fork = self.forks.as_ptr().wrapping_add(node as usize).cast();
        select_unpredictable(self.is_leaf(node), leaf, fork)
    }

    /// Whether queries use this tree. They do if it has been built, except without SIMD, where the
    /// stored tree is faster.
    #[inline(always)]
    pub(super) fn is_used(&self) -> bool {
        !f32::SHORT_CIRCUIT && !self.forks.is_empty()
    }

    #[inline(always)]
    fn groups<L: Lanes, T>(
        &self,
        leaf: u32,
        visit: &mut impl VisitGroup<L, T>,
    ) -> ControlFlow<T, Option<f32>> {
        let ((first, len), mut latest) = (rows(leaf), None);
        prefetch(self.indices.as_ptr().wrapping_add(first));
        for row in (0..FAN).step_by(L::WIDTH) {
            let rest = self.columns.get(first * Triangle::FIELDS + row..);
            if let Some(columns) = rest.and_then(<[f32]>::first_chunk)
                && row < len
            {
                let (corners, indices) =
                    (Corners::Columns(columns, len), Indices::Wide(self.indices));
                let live = L::first(len - row);
                latest = visit(&Group { corners, live, first: first + row, indices })?.or(latest);
            }
        }
        ControlFlow::Continue(latest)
    }
}

/// The unpacked tree as a source. It reads the tree from the `Bsp` and holds no pointer, which leaves a search's loop
/// one more register.
pub(super) struct UnpackedTree;

impl TriangleSource for UnpackedTree {
    #[inline(always)]
    fn along<L: Lanes, T>(
        &self,
        level: &Bsp,
        path: &Path,
        mut visit: impl VisitGroup<L, T>,
    ) -> ControlFlow<T> {
        nearest_first::<MAX_DEPTH, 0, L, _, T>(
            &level.unpacked,
            None,
            path.end,
            inlined!(|_, block, first, latest| {
                let (during, filled) = crossing_block::<L>(&path.axes, block, first, latest);
                (during.enter.le(during.exit) & filled, during.enter)
            }),
            inlined!(|leaf| level.unpacked.groups(leaf, &mut visit)),
        )
    }

    #[inline(always)]
    fn around<L: Lanes>(
        &self,
        level: &Bsp,
        own: &Aabb,
        limit: f32,
        mut visit: impl VisitGroup<L, ()>,
    ) {
        let _ = nearest_first::<MAX_DEPTH, 0, L, _, ()>(
            &level.unpacked,
            None,
            limit,
            inlined!(|_, block, first, limit| {
                let bounds: WideAabb<L> =
                    Twin::read(inlined!(|column| L::load(&block[column].0, first)));
                let distance = least_distance(&own.wide(), &bounds, L::zero());
                (distance.le(limit) & bounds.min.x.is_number(), distance)
            }),
            inlined!(|leaf| level.unpacked.groups(leaf, &mut visit)),
        );
    }

    #[inline(always)]
    fn all_along<L: Lanes, T>(
        &self,
        level: &Bsp,
        path: &Path,
        mut visit: impl VisitGroup<L, T>,
    ) -> ControlFlow<T> {
        all_touching::<MAX_DEPTH, { links_for(MAX_DEPTH) }, _, T>(
            &level.unpacked,
            inlined!(|_, block, _| {
                let mut lanes = 0;
                for first in (0..FAN).step_by(L::WIDTH) {
                    let (during, filled) =
                        crossing_block::<L>(&path.axes, block, first, L::splat(path.end));
                    lanes |= (during.enter.le(during.exit) & filled).bits() << first;
                }
                lanes as u8
            }),
            inlined!(|leaf| level.unpacked.groups(leaf, &mut visit).map_continue(drop)),
        )
    }
}

impl<'a> Bsp<'a> {
    /// The numbers of chunks that the forks, the columns and the indices take.
    fn unpacked_sections(&self) -> [usize; 3] {
        let rows = self.triangle_count.div_ceil(FAN);
        let forks = build::most_forks(self.triangle_count);
        [forks * FORK_CHUNKS, rows * Triangle::FIELDS + LEAF_WINDOW / FAN, rows]
    }

    /// The chunks that [`unpack`](Self::unpack) needs: 72 bytes a triangle, and 1 KiB at most besides.
    pub fn unpacked_chunks(&self) -> usize {
        self.unpacked_sections().into_iter().fold(0, usize::saturating_add)
    }

    /// The same level, with a copy in `memory` that is laid out for lanes.
    ///
    /// Every query gives the same answer. Rays, sweeps and searches for faces give it much sooner, on a
    /// processor with SIMD.
    ///
    /// ```
    /// # use widehit::*;
    /// # let floor = [[-9.0, 0.0, -9.0], [0.0, 0.0, 9.0], [9.0, 0.0, -9.0]];
    /// # let baked = BspBuilder::new(Mesh::new(&floor, &[[0, 1, 2]])?).build()?;
    /// # let level = baked.bsp();
    /// let mut memory = vec![Chunk::ZERO; level.unpacked_chunks()];
    /// let ray = Ray::new([0.0, 2.0, 0.0], -Vec3::Y);
    /// assert_eq!(level.unpack(&mut memory)?.cast(&ray), level.cast(&ray));
    /// # Ok::<(), widehit::Error>(())
    /// ```
    ///
    /// # Errors
    /// If `memory` is shorter than [`unpacked_chunks`](Self::unpacked_chunks).
    pub fn unpack(&self, memory: &'a mut [Chunk]) -> Result<Self, Error> {
        let mut memory = prefix(memory, self.unpacked_chunks())?;
        let [forks, columns, indices] = self.unpacked_sections();
        let forks: &mut [Fork] = take_mut(&mut memory, forks / FORK_CHUNKS);
        let columns: &mut [f32] = take_mut(&mut memory, columns * FAN);
        let indices: &mut [u32] = take_mut(&mut memory, indices * FAN);

        // The items are sorted in the memory of the columns, which are not in use yet.
        let items = columns.as_chunks_mut::<{ size_of::<Item>() / size_of::<f32>() }>().0;
        let items: &mut [Item] = bytemuck::must_cast_slice_mut(items);
        let mut len = 0;
        for (item, (face, triangle)) in items.iter_mut().zip(self.triangles()) {
            let bounds = Aabb::from_wide(padded(triangle.aabb().wide()));
            (*item, len) = (Item { bounds, index: face.index as u32 }, len + 1);
        }
        let items = prefix(items, len)?;
        let forks = if len <= MAX_ROWS { build::build(items, forks) } else { None };
        let forks = forks.unwrap_or_default();
        indices.iter_mut().zip(items).for_each(|(index, item)| *index = item.index);

        for &leaf in forks.iter().flat_map(|fork| &fork.children).filter(|&&node| node >= LEAF) {
            let (first, len) = rows(leaf);
            let leaf = indices.iter().skip(first).take(len);
            for (row, triangle) in
                leaf.filter_map(|&index| self.triangle(index as usize)).enumerate()
            {
                for (column, field) in triangle.fields().iter().enumerate() {
                    field.store(columns, first * Triangle::FIELDS + column * len + row);
                }
            }
        }
        let forks = bytemuck::must_cast_slice(forks);
        Ok(Self { unpacked: Unpacked { forks, columns, indices }, ..*self })
    }
}
