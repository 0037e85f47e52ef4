//! Where a world keeps its data, and how that is laid out.
//!
//! Shapes may borrow, so they have slots of their own type. All the rest is plain data in two runs of chunks: one
//! that follows from the number of colliders, and one from that of pairs.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;
use bytemuck::{Pod, Zeroable};

use super::AnyShape;
use super::cache::Candidate;
use super::entry::Entry;
use super::external::Externals;
use super::partners::{Link, Partners};
use super::treap::TreapNode;
use super::vacancies::Vacancies;
use crate::Error;
#[cfg(feature = "alloc")]
use crate::error::try_lengthen;
use crate::fixed::{Assured, take, take_mut};
use crate::lanes::{Chunk, Padded};
use crate::tree::{Layers, Ledger};

/// The most colliders in a world, and the most pairs.
pub(super) const MAX_LEN: usize = 1 << 24;
pub(super) const MAX_PAIRS: usize = 1 << 26;

/// The number of chunks that each collider needs.
const PER_COLLIDER: usize = 9;
/// The fixed overhead of any world, as the number of colliders whose chunks would cover it.
const OVERHEAD: usize = 6;
/// The number of chunks that each pair needs, for two treap nodes, two events and three cached candidates. A world has
/// one more pair's worth, to hold the treaps' node zero.
const PER_PAIR: usize = 2;

pub(super) const fn collider_chunks(colliders: usize) -> usize {
    (colliders + OVERHEAD) * PER_COLLIDER
}

pub(super) const fn pair_chunks(pairs: usize) -> usize {
    (pairs + 1) * PER_PAIR
}

pub(super) fn pairs_in(chunks: &[Chunk]) -> usize {
    (chunks.len() / PER_PAIR).saturating_sub(1).min(MAX_PAIRS)
}

/// Room for one collider's shape, in memory that you lend to [`World::new_in`](crate::World::new_in).
///
/// ```
/// # use widehit::{Chunk, World};
/// use widehit::storage::Slot;
///
/// let (mut slots, mut memory) = ([Slot::EMPTY; 8], [Chunk::ZERO; World::chunks_for(8, 16)]);
/// assert_eq!(World::new_in(&mut slots, &mut memory)?.capacity(), 8);
/// # Ok::<(), widehit::Error>(())
/// ```
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Slot<'a> {
    pub(super) departed: Departed,
    pub(super) word: u64,
    pub(super) layers: Layers,
    pub(super) margin: f32,
    /// The collider's group, or zero if it is in none.
    pub(super) group: u32,
    /// One more than the position of an [external](super::external) shape, or zero.
    external: u32,
    /// The collider's shape. It comes last, because most shapes fill only the start of it.
    pub(super) shape: AnyShape<'a>,
}

/// A collider that was removed from a slot in some frame. Pairs that end with it still name it.
/// Its generation is in the slot's entry.
#[derive(Clone, Copy)]
pub(super) struct Departed {
    pub frame: u64,
    pub word: u64,
}

impl Default for Slot<'_> {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl Slot<'_> {
    /// A slot to fill new storage with.
    pub const EMPTY: Self = Self {
        layers: Layers::NONE,
        margin: 0.0,
        group: 0,
        external: 0,
        shape: AnyShape::Sphere(bytemuck::zeroed()),
        word: 0,
        departed: Departed { frame: 0, word: 0 },
    };

    /// Whether the collider is in `group`. No collider is in group zero.
    #[inline(always)]
    pub(super) fn is_in(&self, group: u32) -> bool {
        (self.group == group) & (group != 0)
    }

    /// The position of the collider's shape in the world's table of owned or loaned shapes, or `None` if the shape is
    /// in this slot.
    #[inline(always)]
    pub(super) fn external(&self) -> Option<usize> {
        (self.external as usize).checked_sub(1)
    }

    #[inline(always)]
    pub(super) fn set_external(&mut self, position: Option<usize>) {
        self.external = position.map_or(0, |position| (position as u32).wrapping_add(1));
    }
}

debug_summary!(Slot<'_>, |_| );

/// Where a world keeps its data if it borrows its hulls and levels for `'a`: inline, in lent memory, or on the heap.
/// This trait is sealed.
pub trait WorldMemory<'a>: AnyWorldMemory<'a> {}

/// A [`WorldMemory`], or that of a world which owns its shapes or has them on loan. This trait is sealed.
pub trait AnyWorldMemory<'a>: Room<'a> {}

/// A world's memory in its three parts: the slots, the colliders' chunks, and the pairs' chunks.
pub(super) type Regions<'m, 'a> = (&'m [Slot<'a>], &'m [Chunk], &'m [Chunk]);
pub(super) type RegionsMut<'m, 'a> = (&'m mut [Slot<'a>], &'m mut [Chunk], &'m mut [Chunk]);

pub(crate) trait Room<'a>: Sized {
    fn regions(&self) -> Regions<'_, 'a>;
    fn parts_mut(&mut self) -> (RegionsMut<'_, 'a>, Externals<'_>);

    /// The function that allocates new memory of this type, or `None` if it is not on the heap.
    const ALLOCATE: Option<Allocate<Self>> = None;
    const HAS_EXTERNALS: bool = false;

    #[inline]
    fn regions_mut(&mut self) -> RegionsMut<'_, 'a> {
        self.parts_mut().0
    }

    #[inline]
    fn externals(&self) -> Externals<'_> {
        Externals(None)
    }

    /// Releases the owned shape that the collider with this index has had.
    fn release(&mut self, _index: usize) {}

    /// Moves the owned shapes here from the smaller memory that this one is to replace.
    fn take_externals(&mut self, _smaller: &mut Self) {}

    /// Makes room for this many pairs if the memory is on the heap, and otherwise does nothing. The pairs' chunks keep
    /// their contents.
    fn grow_pairs(&mut self, _pairs: usize) -> Result<(), Error> {
        Ok(())
    }
}

/// Allocates a world's memory, given the number of colliders and the number of pairs.
pub(super) type Allocate<M> = fn(usize, usize) -> Result<M, Error>;

/// The memory of an [`ArrayWorld`](crate::ArrayWorld).
///
/// ```
/// # use widehit::{ArrayWorld, World};
/// use widehit::storage::InlineWorld;
///
/// let world: World<InlineWorld<8, 16>> = ArrayWorld::new();
/// assert_eq!(world.capacity(), 8);
/// ```
#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub struct InlineWorld<'a, const COLLIDERS: usize, const PAIRS: usize> {
    /// The colliders' chunks come first in this aligned struct, so that each entry fills exactly one cache line.
    colliders: [Padded<[Chunk; PER_COLLIDER], COLLIDERS, OVERHEAD>; 1],
    slots: [Slot<'a>; COLLIDERS],
    pairs: [Padded<[Chunk; PER_PAIR], PAIRS, 1>; 1],
}

impl<const COLLIDERS: usize, const PAIRS: usize> InlineWorld<'_, COLLIDERS, PAIRS> {
    pub(super) const EMPTY: Self = {
        assert!(
            COLLIDERS <= MAX_LEN && PAIRS <= MAX_PAIRS,
            "a world holds 2^24 colliders and 2^26 pairs at most"
        );
        Self {
            slots: [Slot::EMPTY; COLLIDERS],
            colliders: bytemuck::zeroed(),
            pairs: bytemuck::zeroed(),
        }
    };
}

/// The memory of a world that you have lent it to.
///
/// ```
/// # use widehit::{Chunk, World};
/// use widehit::storage::{LentWorld, Slot};
///
/// let (mut slots, mut memory) = ([Slot::EMPTY; 8], [Chunk::ZERO; World::chunks_for(8, 16)]);
/// let world: World<LentWorld> = World::new_in(&mut slots, &mut memory)?;
/// assert_eq!(world.capacity(), 8);
/// # Ok::<(), widehit::Error>(())
/// ```
#[derive(Debug)]
pub struct LentWorld<'m, 'a> {
    pub(super) slots: &'m mut [Slot<'a>],
    pub(super) colliders: &'m mut [Chunk],
    pub(super) pairs: &'m mut [Chunk],
}

/// The memory of a `VecWorld`.
///
/// ```
/// # use widehit::{VecWorld, World};
/// use widehit::storage::HeapWorld;
///
/// let world: World<HeapWorld> = VecWorld::with_capacity(100, 300)?;
/// assert!(world.capacity() >= 100);
/// # Ok::<(), widehit::Error>(())
/// ```
#[cfg(feature = "alloc")]
#[derive(Clone, Debug)]
pub struct HeapWorld<'a> {
    slots: Vec<Slot<'a>>,
    colliders: Vec<CacheLine>,
    pairs: Vec<Chunk>,
}

/// An aligned cache line of chunks. An entry is as long as one, and is fetched sooner if it does not straddle two.
#[cfg(feature = "alloc")]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
struct CacheLine([Chunk; 2]);

#[cfg(feature = "alloc")]
impl HeapWorld<'_> {
    pub(super) const EMPTY: Self =
        Self { slots: Vec::new(), colliders: Vec::new(), pairs: Vec::new() };

    pub(super) fn new(colliders: usize, pairs: usize) -> Result<Self, Error> {
        let (mut memory, lines) = (Self::EMPTY, collider_chunks(colliders).div_ceil(2));
        try_lengthen(&mut memory.colliders, lines, CacheLine::zeroed())?;
        try_lengthen(&mut memory.slots, colliders, Slot::EMPTY)?;
        memory.grow_pairs(pairs).map(|()| memory)
    }
}

macro_rules! memory {
    ([$($generics:tt)*] $memory:ty { $($items:tt)* }) => {
        impl<'a, $($generics)*> WorldMemory<'a> for $memory {}

        impl<'a, $($generics)*> AnyWorldMemory<'a> for $memory {}

        impl<'a, $($generics)*> Room<'a> for $memory {
            #[inline]
            fn regions(&self) -> Regions<'_, 'a> {
                let colliders = bytemuck::must_cast_slice(&self.colliders[..]);
                (&self.slots[..], colliders, bytemuck::must_cast_slice(&self.pairs[..]))
            }

            #[inline]
            fn parts_mut(&mut self) -> (RegionsMut<'_, 'a>, Externals<'_>) {
                let Self { slots, colliders, pairs } = self;
                let colliders = bytemuck::must_cast_slice_mut(&mut colliders[..]);
                ((&mut slots[..], colliders, bytemuck::must_cast_slice_mut(&mut pairs[..])), Externals(None))
            }

            $($items)*
        }
    };
}

memory!([const COLLIDERS: usize, const PAIRS: usize] InlineWorld<'a, COLLIDERS, PAIRS> {});
memory!([] LentWorld<'_, 'a> {});
#[cfg(feature = "alloc")]
memory!([] HeapWorld<'a> {
    const ALLOCATE: Option<Allocate<Self>> = Some(Self::new);

    fn grow_pairs(&mut self, pairs: usize) -> Result<(), Error> {
        try_lengthen(&mut self.pairs, pair_chunks(pairs), Chunk::ZERO)
    }
});

const fn chunks_of<T>(len: usize) -> usize {
    (len * size_of::<T>()).div_ceil(size_of::<Chunk>())
}

/// The lists at the end of the colliders' chunks, after the entries, the partners and the tree.
pub(super) struct Lists<'a> {
    pub vacancies: Vacancies<'a>,
    /// The indices of the colliders that the next update must search around. It has room for all colliders.
    pub displaced: &'a mut [u32],
}

/// Splits the colliders' chunks into the entries, the partners, and the rest, which holds the tree and the lists.
#[inline]
pub(super) fn split(capacity: usize, mut chunks: &[Chunk]) -> (&[Entry], &[Partners], &[Chunk]) {
    (take(&mut chunks, capacity), take(&mut chunks, capacity), chunks)
}

#[inline]
pub(super) fn split_mut(
    capacity: usize,
    mut chunks: &mut [Chunk],
) -> (&mut [Entry], &mut [Partners], &mut [Chunk]) {
    (take_mut(&mut chunks, capacity), take_mut(&mut chunks, capacity), chunks)
}

/// Views all the colliders' chunks as entries. Only those below the world's capacity are real: the others overlay the
/// partners, the tree and the lists.
#[inline(always)]
pub(super) fn all_as_entries(chunks: &mut [Chunk]) -> &mut [Entry] {
    bytemuck::must_cast_slice_mut(chunks.as_chunks_mut::<2>().0)
}

/// Splits `rest`, the colliders' chunks after the entries and partners, into the tree's memory and the lists at its
/// end.
#[inline]
pub(super) fn tree_and_lists(capacity: usize, rest: &mut [Chunk]) -> (&mut [Chunk], Lists<'_>) {
    let start = rest.len().saturating_sub(list_chunks(capacity));
    let (tree, lists) = rest.split_at_mut_checked(start).assured();
    let lists: &mut &mut [u32] = &mut bytemuck::must_cast_slice_mut(lists);
    let vacancies = Vacancies::new(capacity, take_mut(lists, Vacancies::words_for(capacity)));
    (tree, Lists { vacancies, displaced: take_mut(lists, capacity) })
}

const fn list_chunks(capacity: usize) -> usize {
    chunks_of::<u32>(2 * Vacancies::words_for(capacity) + capacity)
}

const _: () = {
    let mut capacity = 0;
    // Check that `collider_chunks` is enough. Small capacities are all tried, since rounding up adds the largest share
    // there.
    while capacity <= MAX_LEN {
        let needed = chunks_of::<(Entry, Partners)>(capacity)
            + Ledger::chunks_for(capacity)
            + list_chunks(capacity);
        assert!(needed <= collider_chunks(capacity));
        capacity += 1 + capacity / 128;
    }
};

/// The indices of two colliders.
pub(super) type IndexPair = [u32; 2];

/// A pair whose link (apart, near or touching) has changed. It is laid out so that, read as one 64-bit word, it is
/// nearly its own sort key.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Event {
    /// From the top down, `first` and `second` each hold a collider's index, a bit for whether that collider has been
    /// removed, and two bits for a link: the old link in `first`, and the new one in `second`.
    second: u32,
    first: u32,
}

impl Event {
    #[inline(always)]
    pub(super) fn new(pair: IndexPair, are_removed: [bool; 2], links: [Link; 2]) -> Self {
        let side = |at: usize| pair[at] << 3 | u32::from(are_removed[at]) << 2 | links[at] as u32;
        Self { first: side(0), second: side(1) }
    }

    #[inline(always)]
    pub(super) fn sides(self) -> [(u32, bool); 2] {
        [(self.first >> 3, self.first & 4 != 0), (self.second >> 3, self.second & 4 != 0)]
    }

    /// The pair's old link and its new one.
    #[inline(always)]
    pub(super) fn links(self) -> [Link; 2] {
        [Link::numbered(self.first & 3), Link::numbered(self.second & 3)]
    }

    #[inline(always)]
    pub(super) fn key(&self) -> u64 {
        // Mask out the old link, so that events with the same first collider sort by their second.
        u64::from(self.first & !3) << 32 | u64::from(self.second)
    }
}

/// The pairs' chunks, cut into their arrays. The treap nodes come first, so that they stay in place when the memory
/// grows.
pub(super) struct PairLists<'a> {
    pub nodes: &'a mut [TreapNode],
    pub began: &'a mut [Event],
    pub ended: &'a mut [Event],
    pub cache: &'a mut [Candidate],
}

impl<'a> PairLists<'a> {
    #[inline]
    pub(super) fn new(chunks: &'a mut [Chunk]) -> Self {
        let (len, words) = (pairs_in(chunks), &mut bytemuck::must_cast_slice_mut::<_, u32>(chunks));
        let (nodes, began, ended) =
            (take_mut(words, nodes_for(len)), take_mut(words, len), take_mut(words, len));
        Self { nodes, began, ended, cache: take_mut(words, 3 * len) }
    }

    /// The treap nodes, the `began` events and the `ended` events in the pairs' chunks, read-only.
    #[inline]
    pub(super) fn view(chunks: &'a [Chunk]) -> (&'a [TreapNode], &'a [Event], &'a [Event]) {
        let (len, words) = (pairs_in(chunks), &mut bytemuck::must_cast_slice::<_, u32>(chunks));
        (take(words, nodes_for(len)), take(words, len), take(words, len))
    }
}

/// The number of treap nodes for this many pairs. Each pair has a node in both of its colliders' treaps, and node zero
/// stands for none. A world with room for no pair may have no memory even for node zero.
#[inline]
fn nodes_for(pairs: usize) -> usize {
    2 * pairs + usize::from(pairs > 0)
}
