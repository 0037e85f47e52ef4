//! The stored layout, as `docs/formats.md` specifies it. Every word is little-endian.

use core::ops::Range;

use crate::fixed::Assured;
use crate::math::Vec3;
use crate::shape::Plane;

pub(super) const MAGIC: u32 = u32::from_le_bytes(*b"WBSP");
pub(super) const VERSION: u32 = 1;

/// The words of the header.
pub(super) mod header {
    pub const MAGIC: usize = 0;
    pub const VERSION: usize = 1;
    /// The CRC-32 of all the words after this one.
    pub const CHECKSUM: usize = 2;
    pub const FLAGS: usize = 3;
    pub const VERTICES: usize = 4;
    pub const TRIANGLES: usize = 5;
    pub const PLANES: usize = 6;
    pub const NODES: usize = 7;
    pub const REFERENCES: usize = 8;
    /// Six floats: the lowest corner, then the highest.
    pub const BOUNDS: usize = 9;
    pub const WORDS: usize = 15;
}

pub(super) const TAGGED: u32 = 1;
pub(super) const SOLID_OUTSIDE: u32 = 2;

/// The most splitting planes above a leaf, and so the size of every traversal stack.
pub(super) const MAX_DEPTH: usize = 40;
/// The largest magnitude of a coordinate: 2^30.
pub(super) const MAX_COORDINATE: f32 = 1_073_741_824.0;

/// If far triangles have their own tree, the root is a plane across x at this many times the largest coordinate of the
/// other triangles: 2^64.
pub(super) const FAR_PLANE: f32 = 18_446_744_073_709_551_616.0;
/// The least scale that is multiplied by `FAR_PLANE`, so that the root's plane lies beyond every coordinate: 2^-32.
pub(super) const LEAST_NEAR_SCALE: f32 = 1.0 / 4_294_967_296.0;

/// Whether indices into this many items take 32 bits and not 16.
pub(super) const fn is_wide(items: u64) -> bool {
    items > 1 << 16
}

#[inline(always)]
pub(super) fn float(word: u32) -> f32 {
    f32::from_bits(u32::from_le(word))
}

#[inline(always)]
pub(super) fn vector([x, y, z]: [u32; 3]) -> Vec3 {
    Vec3::new(float(x), float(y), float(z))
}

#[inline(always)]
pub(super) fn plane([x, y, z, offset]: [u32; 4]) -> Plane {
    Plane { normal: vector([x, y, z]), offset: float(offset) }
}

/// A decoded node. It is stored as two words: `value`, then `link` with `kind` in its low three bits.
#[derive(Clone, Copy, Debug)]
pub(super) struct Node {
    /// The position of an axis plane, the index of a general one, or a leaf's first reference.
    pub value: u32,
    /// 0, 1 or 2 for a plane across that axis, [`Node::PLANE`] or [`Node::LEAF`].
    pub kind: usize,
    /// The index of the child behind the plane; the child in front is the next node. In a leaf, the
    /// number of references.
    pub link: u32,
}

impl Node {
    pub(super) const PLANE: usize = 3;
    pub(super) const LEAF: usize = 4;

    #[inline(always)]
    pub(super) fn decode([value, link]: [u32; 2]) -> Self {
        let link = u32::from_le(link);
        Self { value: u32::from_le(value), kind: link as usize & 7, link: link >> 3 }
    }

    #[cfg(feature = "alloc")]
    pub(super) fn encode(self) -> [u32; 2] {
        [self.value, self.link << 3 | self.kind as u32]
    }

    /// If this root only separates the main tree from that of the far triangles, the largest coordinate of the
    /// triangles that are not far.
    #[inline]
    pub(super) fn near_scale(self) -> Option<f32> {
        let position = f32::from_bits(self.value);
        (self.kind == 0 && position >= FAR_PLANE * LEAST_NEAR_SCALE).then(|| position / FAR_PLANE)
    }

    /// The positions of a leaf's references.
    #[inline(always)]
    pub(super) fn references(self) -> Range<usize> {
        self.value as usize..self.value as usize + self.link as usize
    }
}

/// A section of 16-bit or 32-bit indices.
#[derive(Clone, Copy)]
pub(super) enum Indices<'a> {
    Narrow(&'a [u16]),
    Wide(&'a [u32]),
}

impl Indices<'_> {
    #[inline(always)]
    pub(super) fn get(&self, position: usize) -> Option<usize> {
        Some(match self {
            Self::Narrow(indices) => u16::from_le(*indices.get(position)?).into(),
            Self::Wide(indices) => u32::from_le(*indices.get(position)?) as usize,
        })
    }

    /// The first position whose index fails `check`, in a range that lies within the section.
    #[inline(always)]
    pub(super) fn first_failing(
        &self,
        range: Range<usize>,
        mut check: impl FnMut(usize) -> bool,
    ) -> Option<usize> {
        let end = range.end;
        // Deriving the position from the length that is left spares the loop a second counter.
        let left = match self {
            Self::Narrow(all) => {
                let mut rest = all.get(range).assured().iter();
                rest.find(|&&index| !check(u16::from_le(index).into())).map(|_| rest.len())
            }
            Self::Wide(all) => {
                let mut rest = all.get(range).assured().iter();
                rest.find(|&&index| !check(u32::from_le(index) as usize)).map(|_| rest.len())
            }
        };
        left.map(|left| end - 1 - left)
    }

    #[inline(always)]
    pub(super) fn triple(&self, position: usize) -> Option<[usize; 3]> {
        Some(match self {
            Self::Narrow(indices) => {
                let &[a, b, c] = indices.as_chunks().0.get(position)?;
                [u16::from_le(a).into(), u16::from_le(b).into(), u16::from_le(c).into()]
            }
            Self::Wide(indices) => {
                let &[a, b, c] = indices.as_chunks().0.get(position)?;
                [u32::from_le(a) as usize, u32::from_le(b) as usize, u32::from_le(c) as usize]
            }
        })
    }
}

/// The checksum of `words` as they are stored.
pub(super) fn checksum(words: &[u32]) -> u32 {
    crate::math::checksum(words.iter().map(|&word| u32::from_le(word)))
}
