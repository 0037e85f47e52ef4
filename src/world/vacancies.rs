//! The set of free collider indices. The lowest is taken first, so that the choice depends on the world's contents and
//! not on its history.

use crate::fixed::Assured;

/// A bitmap in two tiers: `taken` has a bit for each index in use, and `full` a bit for each word of `taken` that is
/// all ones.
pub(super) struct Vacancies<'a> {
    taken: &'a mut [u64],
    full: &'a mut [u64],
}

impl<'a> Vacancies<'a> {
    pub(super) const fn words_for(capacity: usize) -> usize {
        capacity.div_ceil(64) + capacity.div_ceil(64 * 64)
    }

    pub(super) fn new(capacity: usize, words: &'a mut [u64]) -> Self {
        let (taken, full) = words.split_at_mut_checked(capacity.div_ceil(64)).assured();
        Self { taken, full }
    }

    /// The lowest free index, or the capacity if all are taken.
    pub(super) fn lowest(&self) -> usize {
        let zero_in = |words: &[u64], at: usize| {
            64 * at + words.get(at).map_or(0, |word| word.trailing_ones() as usize)
        };
        let full = self.full.iter().take_while(|&&word| word == u64::MAX).count();
        zero_in(self.taken, zero_in(self.full, full))
    }

    /// Takes a free index, or frees a taken one.
    pub(super) fn toggle(&mut self, index: usize) {
        if let (Some(taken), Some(full)) =
            (self.taken.get_mut(index / 64), self.full.get_mut(index / (64 * 64)))
        {
            let was_full = *taken == u64::MAX;
            *taken ^= 1 << (index % 64);
            *full ^= u64::from(was_full || *taken == u64::MAX) << (index / 64 % 64);
        }
    }
}
