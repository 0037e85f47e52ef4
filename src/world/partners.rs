//! The set of colliders that each collider touches, which are its *partners*.
//!
//! Most colliders have only a few. So up to seven lie in an unordered array, which is compared all at once and
//! without a branch. But a floor has thousands, so any that find the array full go to a [treap](super::treap). To
//! list partners in order, each step takes the least index that is left in either.

use bytemuck::{Pod, Zeroable};

use super::treap::{TreapNode, Treaps, first_from};
use crate::batch::Bits;
use crate::lanes::inlined;

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Partners {
    /// One more than each index, so that zero stands for none.
    few: [u32; 7],
    rest: u32,
}

impl Partners {
    /// A bit for each place that has this value.
    #[inline(always)]
    fn places_of(&self, value: u32) -> u64 {
        let all: &[u32; 8] = bytemuck::must_cast_ref(self);
        (0..8).fold(0_u8, |places, at| places | u8::from(all[at] == value) << at) as u64 & 0x7f
    }

    #[inline(always)]
    pub(super) fn contains(&self, nodes: &[TreapNode], index: u32) -> bool {
        let is_among_few =
            self.few.iter().fold(false, |is_found, &stored| is_found | (stored == index + 1));
        is_among_few | (first_from(nodes, self.rest, index) == Some(index))
    }

    /// Adds an index that it lacks.
    #[inline(always)]
    pub(super) fn insert(&mut self, treaps: &mut Treaps, index: u32) {
        let at = self.places_of(0).trailing_zeros() as usize;
        match self.few.get_mut(at) {
            Some(free) => *free = index + 1,
            None => treaps.insert(&mut self.rest, index),
        }
    }

    /// Takes out an index that it has.
    #[inline(always)]
    pub(super) fn remove(&mut self, treaps: &mut Treaps, index: u32) {
        let at = self.places_of(index + 1).trailing_zeros() as usize;
        match self.few.get_mut(at) {
            Some(place) => *place = 0,
            None => treaps.remove(&mut self.rest, index),
        }
    }

    /// Whether `test` accepts one of them; `None` if they are too many to ask each.
    #[inline(always)]
    pub(super) fn any_of_few(&self, test: impl Fn(u32) -> bool) -> Option<bool> {
        let mut is_found = false;
        for at in Bits(!self.places_of(0) & 0x7f) {
            is_found |= self.few.get(at).is_some_and(inlined!(|stored: &u32| test(stored - 1)));
        }
        (self.rest == 0).then_some(is_found)
    }

    /// Visits all, in an order that depends on history.
    #[inline(always)]
    pub(super) fn for_each(&self, nodes: &[TreapNode], mut visit: impl FnMut(u32)) {
        let (mut places, mut least) = (Bits(!self.places_of(0) & 0x7f), 0);
        while let Some(index) = match places.next().and_then(|at| self.few.get(at)) {
            Some(stored) => Some(stored - 1),
            None => first_from(nodes, self.rest, least).inspect(|index| least = index + 1),
        } {
            visit(index);
        }
    }

    /// The partners from the index `least` on, in order.
    #[inline]
    pub(super) fn from(
        self,
        nodes: &[TreapNode],
        mut least: u32,
    ) -> impl Iterator<Item = u32> + Clone {
        core::iter::from_fn(move || {
            // Lower indices, and free places, wrap round to more than any index.
            let ahead = self
                .few
                .iter()
                .fold(u32::MAX, |ahead, stored| ahead.min(stored.wrapping_sub(least + 1)));
            let next = least
                .saturating_add(ahead)
                .min(first_from(nodes, self.rest, least).unwrap_or(u32::MAX));
            (next < super::MAX_LEN as u32).then(|| {
                least = next + 1;
                next
            })
        })
    }
}
