//! The least and greatest heights of ever larger rectangles of cells, as an eight-wide tree.
//!
//! These are the maximum mipmaps of Tevs, Ihrke and Seidel (2008), with minima too. A leaf is 4 x 4 cells. A block
//! holds 4 x 2 rectangles or, on every other tier, 2 x 4, so that they stay nearly square. It stores only their
//! heights, since the rest of their bounds follows from where it is.

use crate::lanes::{Chunk, Lanes, OCTET, Wide3};
use crate::shape::WideAabb;
use crate::tree::Nodes;

/// The cells along each side of a leaf.
pub(super) const LEAF_SIDE: usize = 4;
/// The most tiers of blocks.
pub(super) const TIERS: usize = 8;
/// The most cells along a side: those of a block on the last tier.
pub(super) const MAX_CELLS: usize = 1 << side_bits(TIERS)[1];

/// The least heights of eight rectangles, and the greatest. They are NaN for one that lies beyond the field.
pub(super) type Block = [Chunk; 2];

/// The base-2 logarithms of the sides of a rectangle on this tier, in cells along x and z. Leaves are on tier zero.
#[inline(always)]
const fn side_bits(tier: usize) -> [usize; 2] {
    [2 + (3 * tier).div_ceil(2), 2 + 3 * tier / 2]
}

/// The base-2 logarithm of the number of children along x in a block on this tier.
#[inline(always)]
const fn column_bits(tier: usize) -> usize {
    1 + tier % 2
}

/// A rectangle of the pyramid, by its place among those of its tier.
#[derive(Clone, Copy)]
pub(super) struct Patch {
    pub tier: usize,
    pub x: usize,
    pub z: usize,
}

impl Patch {
    const PLACE_BITS: usize = (MAX_CELLS / LEAF_SIDE).ilog2() as usize;

    #[inline(always)]
    pub(super) fn holding([x, z]: [usize; 2], tier: usize) -> Self {
        let bits = side_bits(tier);
        Self { tier, x: x >> bits[0], z: z >> bits[1] }
    }

    /// The smallest block that holds both cells.
    #[inline(always)]
    pub(super) fn around(low: [usize; 2], high: [usize; 2]) -> Self {
        let differing =
            |axis: usize| (usize::BITS - (low[axis] ^ high[axis]).leading_zeros()) as usize;
        // The inverses of `side_bits`.
        let tiers =
            [(2 * differing(0)).saturating_sub(3) / 3, (2 * differing(1)).saturating_sub(2) / 3];
        Self::holding(low, tiers[0].max(tiers[1]).clamp(1, TIERS))
    }

    #[inline(always)]
    pub(super) fn of_node(node: u32) -> Self {
        let (node, places) = (node as usize, 1 << Self::PLACE_BITS);
        Self { tier: node / places / places, x: node % places, z: node / places % places }
    }

    #[inline(always)]
    fn node(self) -> u32 {
        ((self.tier << Self::PLACE_BITS | self.z) << Self::PLACE_BITS | self.x) as u32
    }

    /// The patch's parent, and the lane that the patch has in the parent's block.
    #[inline(always)]
    pub(super) fn parent(self) -> (Self, usize) {
        let (tier, columns) = (self.tier + 1, 1 << column_bits(self.tier + 1));
        let rows = OCTET / columns;
        (
            Self { tier, x: self.x / columns, z: self.z / rows },
            self.z % rows * columns + self.x % columns,
        )
    }

    #[inline(always)]
    pub(super) fn child(self, lane: usize) -> Self {
        let bits = column_bits(self.tier);
        let (x, z) =
            (self.x << bits | lane & ((1 << bits) - 1), self.z << (3 - bits) | lane >> bits);
        Self { tier: self.tier.saturating_sub(1), x, z }
    }

    /// The bounds of one register of the patch's children, from lane `first` on. `spacing` is a cell's
    /// size along x and z.
    #[inline(always)]
    pub(super) fn children<L: Lanes>(
        self,
        block: &Block,
        first: usize,
        spacing: [f32; 2],
    ) -> WideAabb<L> {
        /// The column and the row of each lane, on even tiers and on odd ones.
        const PLACES: [[[f32; OCTET]; 2]; 2] = [
            [[0., 1., 0., 1., 0., 1., 0., 1.], [0., 0., 1., 1., 2., 2., 3., 3.]],
            [[0., 1., 2., 3., 0., 1., 2., 3.], [0., 0., 0., 0., 1., 1., 1., 1.]],
        ];
        let (corner, [columns, rows]) = (self.child(0), &PLACES[self.tier % 2]);
        let [width, depth] = side_bits(corner.tier);
        let (width, depth) = (spacing[0] * (1 << width) as f32, spacing[1] * (1 << depth) as f32);
        let x = (L::splat(corner.x as i32 as f32) + L::load(columns, first)).scale(width);
        let z = (L::splat(corner.z as i32 as f32) + L::load(rows, first)).scale(depth);
        WideAabb {
            min: Wide3::new(x, L::load(&block[0].0, first), z),
            max: Wide3::new(x + L::splat(width), L::load(&block[1].0, first), z + L::splat(depth)),
        }
    }
}

/// The layout of the pyramid's blocks in memory: tier by tier, and row by row within a tier.
#[derive(Clone, Copy)]
pub(super) struct Tiers {
    /// For each tier from 1 up, the position of its first block and the number of blocks in a row.
    rows: [[u32; 2]; TIERS],
    /// The highest tier, which has one block.
    pub top: usize,
    pub blocks: usize,
}

impl Tiers {
    /// The layout for a field with this many cells along x and z, each from 1 to [`MAX_CELLS`].
    pub(super) const fn new([width, depth]: [usize; 2]) -> Self {
        let mut tiers = Self { rows: [[0; 2]; TIERS], top: 0, blocks: 0 };
        while tiers.top < TIERS {
            let [x_bits, z_bits] = side_bits(tiers.top + 1);
            let (columns, rows) = (((width - 1) >> x_bits) + 1, ((depth - 1) >> z_bits) + 1);
            tiers.rows[tiers.top] = [tiers.blocks as u32, columns as u32];
            (tiers.top, tiers.blocks) = (tiers.top + 1, tiers.blocks + columns * rows);
            if columns * rows == 1 {
                break;
            }
        }
        tiers
    }

    /// The position of a patch's block. The patch must not be a leaf, which has no block.
    #[inline(always)]
    pub(super) fn position(&self, Patch { tier, x, z }: Patch) -> usize {
        let [start, columns] = self.rows[tier.wrapping_sub(1) % TIERS];
        start as usize + z * columns as usize + x
    }
}

/// The part of a pyramid that is below one block.
pub(super) struct Subtree<'a> {
    pub tiers: &'a Tiers,
    pub blocks: &'a [Block],
    pub root: Patch,
}

impl Nodes for Subtree<'_> {
    type Block = Block;
    const DEPTH: usize = TIERS;

    #[inline(always)]
    fn roots(&self) -> (u32, u8) {
        (self.root.node(), 0)
    }

    #[inline(always)]
    fn is_leaf(&self, node: u32) -> bool {
        Patch::of_node(node).tier == 0
    }

    #[inline(always)]
    fn block(&self, node: u32) -> Option<(&Block, u32)> {
        Some((self.blocks.get(self.tiers.position(Patch::of_node(node)))?, node * OCTET as u32))
    }

    #[inline(always)]
    fn follow(&self, link: u32) -> u32 {
        Patch::of_node(link / OCTET as u32).child(link as usize % OCTET).node()
    }
}

#[test]
fn the_block_around_two_cells_is_the_smallest_that_holds_both() {
    let places = (0..=MAX_CELLS.ilog2()).map(|bits| (1 << bits) - 1);
    for high in places.clone().flat_map(|x| places.clone().map(move |z| [x, z])) {
        let holds = |&tier: &usize| {
            Patch::holding(high, tier).node() == Patch::holding([0; 2], tier).node()
        };
        assert_eq!(Some(Patch::around([0; 2], high).tier), (1..=TIERS).find(holds), "{high:?}");
    }
}
