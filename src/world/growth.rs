//! How a world makes room: by preparing the memory that it has, or on the heap by growing.

use super::edit::Workspace;
use super::memory::{Allocate, MAX_LEN, MAX_PAIRS};
use super::update::RunTests;
use super::{World, WorldMemory};
use crate::Error;

/// The most pairs for each collider that the heap grows by for the sake of the cache alone. Long diagonal shapes have
/// hundreds of candidates each, though they touch nothing.
const SPARE_PAIRS: usize = 4;

impl<'a, M: WorldMemory<'a>> World<M> {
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

    /// This and the next are apart, so that an inline world never has a second one on the stack.
    #[cold]
    #[inline(never)]
    pub(super) fn renew(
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
        larger.copy_from(self).map(|()| *self = larger)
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
        match self.edit().split().update(MAX_PAIRS, run) {
            Err(Error::TooManyPairs { needed: needed @ ..=MAX_PAIRS, .. }) => {
                self.memory.grow_pairs(with_headroom(needed, MAX_PAIRS))?;
                self.edit().split().update(MAX_PAIRS, run)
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
