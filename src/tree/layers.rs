use core::ops::BitOr;

use bytemuck::{Pod, Zeroable};

/// The layers that a shape is in, and those that it can touch, a bit each.
///
/// Two shapes make a pair only if each is in a layer that the other's filter has.
///
/// ```
/// # use widehit::Layers;
/// let (player, bullet) = (Layers::new(0b01, 0b11), Layers::new(0b10, 0b01));
/// assert!(bullet.interacts_with(player) && !bullet.interacts_with(bullet));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[repr(C)]
pub struct Layers {
    /// The layers that the shape is in.
    pub membership: u32,
    /// The layers that it can touch.
    pub filter: u32,
}

impl Layers {
    /// In every layer, and touching every layer. Shapes have this unless you give them other layers.
    pub const ALL: Self = Self::new(u32::MAX, u32::MAX);
    /// In no layer, and touching none.
    pub const NONE: Self = Self::new(0, 0);

    /// Layers from the two masks.
    pub const fn new(membership: u32, filter: u32) -> Self {
        Self { membership, filter }
    }

    /// Whether shapes with these layers can make a pair.
    #[inline]
    pub const fn interacts_with(self, other: Self) -> bool {
        (self.membership & other.filter != 0) & (other.membership & self.filter != 0)
    }

    /// A bit for each lane of `block` whose layers interact with `self`.
    #[inline(always)]
    pub(super) fn among(self, block: &[Self; 8]) -> u8 {
        (0..8).fold(0, |bits, lane| bits | u8::from(self.interacts_with(block[lane])) << lane)
    }
}

impl Default for Layers {
    /// [`Layers::ALL`].
    fn default() -> Self {
        Self::ALL
    }
}

impl BitOr for Layers {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self::new(self.membership | other.membership, self.filter | other.filter)
    }
}
