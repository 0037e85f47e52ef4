//! New worlds that borrow their hulls and levels, in each kind of memory.

use super::World;
#[cfg(feature = "alloc")]
use super::memory::HeapWorld;
use super::memory::{
    InlineWorld, LentWorld, MAX_LEN, MAX_PAIRS, Slot, collider_chunks, pair_chunks,
};
use crate::Error;
use crate::fixed::Assured;
use crate::lanes::Chunk;

/// A [`World`] stored inline, with room for so many colliders, and so many pairs that touch.
///
/// A new one is all zeros, so a `static` costs no flash.
///
/// ```
/// # use widehit::{ArrayWorld, Layers, Sphere};
/// let mut world = ArrayWorld::<1, 1>::new();
/// world.insert(Sphere::new([0.0; 3], 1.0), Layers::ALL, 0)?;
/// assert!(world.insert(Sphere::new([4.0; 3], 1.0), Layers::ALL, 0).is_err()); // It is full.
/// # Ok::<(), widehit::Error>(())
/// ```
pub type ArrayWorld<'a, const COLLIDERS: usize, const PAIRS: usize> =
    World<InlineWorld<'a, COLLIDERS, PAIRS>>;

/// A [`World`] on the heap. It grows as it must, and a frame in which it does takes longer.
///
/// ```
/// # use widehit::{Layers, Sphere, VecWorld};
/// let mut world = VecWorld::new();
/// for x in 0..100_u8 {
///     world.insert(Sphere::new([x.into(), 0.0, 0.0], 0.75), Layers::ALL, 0)?;
/// }
/// world.update()?;
/// assert_eq!(world.pairs()?.count(), 99);
/// # Ok::<(), widehit::Error>(())
/// ```
#[cfg(feature = "alloc")]
pub type VecWorld<'a> = World<HeapWorld<'a>>;

impl<'m, 'a> World<LentWorld<'m, 'a>> {
    /// The most colliders in a world: 2^24.
    pub const MAX_LEN: usize = MAX_LEN;
    /// The most pairs that can touch in a world: 2^26.
    pub const MAX_PAIRS: usize = MAX_PAIRS;

    /// The chunks that a world needs besides its slots: 288 bytes a collider and 64 a pair, plus 1.8 KB.
    ///
    /// Beyond [`World::MAX_LEN`] or [`World::MAX_PAIRS`] it gives zero.
    pub const fn chunks_for(colliders: usize, pairs: usize) -> usize {
        if colliders <= MAX_LEN && pairs <= MAX_PAIRS {
            collider_chunks(colliders) + pair_chunks(pairs)
        } else {
            0
        }
    }

    /// An empty world in your memory, with room for a collider in each slot, and for as many pairs as fit.
    ///
    /// ```
    /// use widehit::{Chunk, World, storage::Slot};
    ///
    /// let (mut slots, mut memory) = ([Slot::EMPTY; 100], [Chunk::ZERO; World::chunks_for(100, 300)]);
    /// let world = World::new_in(&mut slots, &mut memory)?;
    /// assert_eq!((world.capacity(), world.pair_capacity()), (100, 300));
    /// # Ok::<(), widehit::Error>(())
    /// ```
    ///
    /// # Errors
    /// If there are more than [`World::MAX_LEN`] slots, or `memory` is shorter than [`World::chunks_for`] them.
    pub fn new_in(slots: &'m mut [Slot<'a>], memory: &'m mut [Chunk]) -> Result<Self, Error> {
        Error::check_count(slots.len(), MAX_LEN)?;
        crate::error::prefix(memory, Self::chunks_for(slots.len(), 0))?;
        let (colliders, pairs) =
            memory.split_at_mut_checked(collider_chunks(slots.len())).assured();
        Ok(Self::empty_in(LentWorld { slots, colliders, pairs }))
    }
}

impl<const COLLIDERS: usize, const PAIRS: usize> ArrayWorld<'_, COLLIDERS, PAIRS> {
    /// An empty world.
    pub const fn new() -> Self {
        Self::empty_in(InlineWorld::EMPTY)
    }
}

impl<const COLLIDERS: usize, const PAIRS: usize> Default for ArrayWorld<'_, COLLIDERS, PAIRS> {
    fn default() -> Self {
        Self::new()
    }
}

#[cfg(feature = "alloc")]
impl VecWorld<'_> {
    /// An empty world. It allocates nothing yet.
    pub const fn new() -> Self {
        Self::empty_in(HeapWorld::EMPTY)
    }

    /// An empty world that allocates no more until it has more colliders, or more pairs near each other.
    ///
    /// # Errors
    /// Beyond [`World::MAX_LEN`] or [`World::MAX_PAIRS`], or if the heap has no room.
    pub fn with_capacity(colliders: usize, pairs: usize) -> Result<Self, Error> {
        Error::check_count(colliders, MAX_LEN)?;
        Error::check_count(pairs, MAX_PAIRS)?;
        HeapWorld::new(colliders, pairs).map(Self::empty_in)
    }
}

#[cfg(feature = "alloc")]
impl Default for VecWorld<'_> {
    fn default() -> Self {
        Self::new()
    }
}
