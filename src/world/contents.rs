//! Read-only access to a world's colliders.

use super::edit::{State, stale};
use super::entry::Entry;
use super::external::Externals;
use super::memory::{Regions, split};
use super::partners::Partners;
use super::{AnyShape, Handle, Part, Slot};
use crate::error::Error;
use crate::lanes::Chunk;
use crate::narrow::{Held, Member};

/// A read-only borrow of a world's state and arrays, which is not generic over its memory.
#[derive(Clone, Copy)]
pub(super) struct Contents<'w, 'a> {
    pub state: &'w State,
    pub slots: &'w [Slot<'a>],
    pub entries: &'w [Entry],
    pub partners: &'w [Partners],
    pub tree: &'w [Chunk],
    pub pairs: &'w [Chunk],
    pub externals: Externals<'w>,
}

impl<'w, 'a> Contents<'w, 'a> {
    #[inline]
    pub(super) fn new(
        state: &'w State,
        (slots, colliders, pairs): Regions<'w, 'a>,
        externals: Externals<'w>,
    ) -> Self {
        let (entries, partners, tree) = split(state.capacity, colliders);
        Self { state, slots, entries, partners, tree, pairs, externals }
    }

    /// One more than the highest index that a collider, an event, or the next update's events can name.
    pub(super) fn needed_extent(&self) -> usize {
        let is_needed = |(entry, slot): (&Entry, &Slot)| {
            let has_just_left = entry.departed != 0 && slot.departed.frame + 1 >= self.state.frame;
            entry.generation != 0 || has_just_left
        };
        let mut used = self.entries.iter().zip(self.slots).take(self.state.extent);
        used.rposition(is_needed).map_or(0, |last| last + 1)
    }

    /// The handle of the collider at `index`. Its generation is zero if there is none.
    #[inline]
    pub(super) fn handle(&self, index: u32) -> Handle {
        Handle {
            index,
            generation: self.entries.get(index as usize).map_or(0, |entry| entry.generation),
        }
    }

    #[inline]
    pub(super) fn part(&self, index: u32) -> Part {
        let word = self.slots.get(index as usize).map_or(0, |slot| slot.word);
        Part { collider: self.handle(index), word, ..Part::default() }
    }

    #[inline]
    pub(super) fn slot(&self, handle: Handle) -> Result<&'w Slot<'a>, Error> {
        let is_live = handle.generation != 0 && self.handle(handle.index) == handle;
        self.slots.get(handle.index as usize).filter(|_| is_live).ok_or_else(|| stale(handle))
    }

    #[inline]
    pub(super) fn shape(&self, handle: Handle) -> Result<&'w AnyShape<'w>, Error> {
        self.slot(handle).map(|slot| self.externals.shape_of(slot))
    }

    #[inline(always)]
    pub(super) fn shape_at(&self, index: usize) -> Option<&'w AnyShape<'w>> {
        self.slots.get(index).map(|slot| self.externals.shape_of(slot))
    }

    /// The convex shape of the collider at `index`, with the world's tests, or `None` for a level or a compound.
    #[inline]
    pub(super) fn member(&self, index: u32) -> Option<Member<'_>> {
        match self.shape_at(index as usize)?.held(self.state.tables.all()) {
            Held::Convex(member) => Some(member),
            Held::Level(_) | Held::Compound(_) => None,
        }
    }
}
