//! How a world makes room: by preparing the memory that it has, or on the heap by growing.

use super::edit::{Editor, State, Workspace};
use super::memory::{Allocate, MAX_LEN, MAX_PAIRS};
use super::update::RunTests;
use super::{AnyWorldMemory, World};
use crate::Error;

/// The most pairs for each collider that a heap world adds room for only to enlarge its cache. Without a cap, long
/// diagonal shapes would claim room for hundreds of candidates each, though they touch nothing.
const SPARE_PAIRS: usize = 4;

impl<'a, M: AnyWorldMemory<'a>> World<M> {
    /// Makes sure that the memory is prepared, and has room for so many colliders.
    #[inline]
    pub(super) fn make_room(&mut self, needed: usize) -> Result<(), Error> {
        if needed <= self.state.capacity {
            return Ok(());
        } else if needed <= self.capacity() {
            Workspace::prepare(&mut self.state, self.memory.regions_mut());
            return Ok(());
        }
        match M::ALLOCATE {
            Some(allocate) if needed <= MAX_LEN => {
                self.move_to(allocate, with_headroom(needed, MAX_LEN))
            }
            Some(_) => Err(Error::WorldFull { needed, capacity: MAX_LEN }),
            None => Err(Error::WorldFull { needed, capacity: self.capacity() }),
        }
    }

    /// Replaces the world's memory with a new allocation. This and `move_to` are out of line, so that an inline world
    /// never has a second world on the stack.
    #[cold]
    #[inline(never)]
    fn renew(
        &mut self,
        allocate: Allocate<M>,
        colliders: usize,
        pairs: usize,
    ) -> Result<(), Error> {
        allocate(colliders, pairs).map(|memory| self.memory = memory)
    }

    #[cold]
    #[inline(never)]
    fn move_to(&mut self, allocate: Allocate<M>, capacity: usize) -> Result<(), Error> {
        let mut larger = Self::empty_in(allocate(capacity, self.pair_capacity())?);
        larger.state.lanes = self.state.lanes;
        larger.copy_colliders(self)?;
        larger.memory.take_externals(&mut self.memory);
        *self = larger;
        Ok(())
    }

    /// Makes this world a copy of `other`, except for the table of external shapes. A world on the heap grows if it
    /// must.
    pub(super) fn copy_colliders(
        &mut self,
        other: &World<impl AnyWorldMemory<'a>>,
    ) -> Result<(), Error> {
        let (State { linked, ended, .. }, extent) =
            (&other.state, other.contents().needed_extent());
        let (capacity, pairs) = (self.capacity(), *linked.max(ended));
        match M::ALLOCATE {
            _ if extent <= capacity && pairs <= self.pair_capacity() => {}
            Some(allocate) => {
                self.renew(allocate, extent.max(capacity), pairs.max(self.pair_capacity()))?
            }
            None if extent > capacity => return Err(Error::WorldFull { needed: extent, capacity }),
            None => {
                return Err(Error::TooManyPairs { needed: pairs, capacity: self.pair_capacity() });
            }
        }
        Workspace::prepare(&mut self.state, self.memory.regions_mut());
        self.edit().split().copy(&other.contents(), extent);
        Ok(())
    }

    #[inline]
    pub(super) fn update_once(&mut self, most_counted: usize, run: RunTests) -> Result<(), Error> {
        let (regions, externals) = self.memory.parts_mut();
        Editor { state: &mut self.state, regions }.split().update(externals, most_counted, run)
    }

    /// Updates a world on the heap, and gives it room for the pairs that it finds.
    #[inline]
    pub(super) fn update_growing(&mut self, run: RunTests) -> Result<(), Error> {
        // The cache has three candidates for each pair. It only saves time, so a refusal to grow it is no error.
        let most = self.state.linked.saturating_add(self.len() * SPARE_PAIRS);
        let wanted = (self.state.candidates / 3).min(most).min(MAX_PAIRS);

        if wanted > self.pair_capacity()
            && self.memory.grow_pairs(with_headroom(wanted, MAX_PAIRS)).is_ok()
        {
            self.edit().split().forget_candidates();
        }
        match self.update_once(MAX_PAIRS, run) {
            Err(Error::TooManyPairs { needed: needed @ ..=MAX_PAIRS, .. }) => {
                self.memory.grow_pairs(with_headroom(needed, MAX_PAIRS))?;
                self.update_once(MAX_PAIRS, run)
            }
            Err(Error::TooManyPairs { needed, .. }) => {
                Err(Error::TooManyPairs { needed, capacity: MAX_PAIRS })
            }
            result => result,
        }
    }
}

fn with_headroom(needed: usize, most: usize) -> usize {
    needed.saturating_add(needed / 2 + 8).min(most)
}
