//! The set of colliders that each collider touches or is near to, which are its *partners*.
//!
//! Most colliders have only a few. So up to seven lie in an unordered array, which is compared all at once and
//! without a branch. But a floor has thousands, so any that find the array full go to a [treap](super::treap). To
//! list partners in order, each step takes the least index that is left in either.

use bytemuck::{Pod, Zeroable};

use super::treap::{TreapNode, Treaps, first_from};
use crate::batch::Bits;
use crate::lanes::{equal_words, inlined};

/// The state of a pair of colliders: apart, near or touching.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub(super) enum Link {
    #[default]
    Apart,
    /// They do not touch, but may be within their margins.
    Near,
    Touching,
}

impl Link {
    #[inline(always)]
    pub(super) fn numbered(number: u32) -> Self {
        match number {
            0 => Self::Apart,
            1 => Self::Near,
            _ => Self::Touching,
        }
    }
}

/// A partner's key is its index, above a bit for whether it touches.
#[inline(always)]
fn key(index: u32, link: Link) -> u32 {
    index << 1 | u32::from(link == Link::Touching)
}

#[inline(always)]
fn partner(key: u32) -> (u32, Link) {
    (key >> 1, Link::numbered(1 + (key & 1)))
}

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Partners {
    /// Up to seven partners, in no order. Each is stored as its key plus one, so that zero marks a free place.
    few: [u32; 7],
    rest: u32,
}

impl Partners {
    /// A bit for each element of `few` that equals `value`.
    #[inline(always)]
    fn places_of(&self, value: u32) -> u64 {
        u64::from(equal_words(bytemuck::must_cast_ref(self), value) & 0x7f)
    }

    #[inline(always)]
    pub(super) fn link_to(&self, nodes: &[TreapNode], index: u32) -> Link {
        let least = key(index, Link::Near);
        let in_rest = first_from(nodes, self.rest, least);
        let has =
            inlined!(|key: u32| u32::from((self.places_of(key + 1) != 0) | (in_rest == Some(key))));
        Link::numbered(has(least) + 2 * has(least + 1))
    }

    /// Changes the link to the collider `index` from `before` to `now`, which may add it as a partner or remove it.
    #[inline(always)]
    pub(super) fn relink(&mut self, treaps: &mut Treaps, index: u32, [before, now]: [Link; 2]) {
        if before != Link::Apart {
            let at = self.places_of(key(index, before) + 1).trailing_zeros() as usize;
            match self.few.get_mut(at) {
                Some(place) => *place = 0,
                None => treaps.remove(&mut self.rest, key(index, before)),
            }
        }
        if now != Link::Apart {
            let at = self.places_of(0).trailing_zeros() as usize;
            match self.few.get_mut(at) {
                Some(free) => *free = key(index, now) + 1,
                None => treaps.insert(&mut self.rest, key(index, now)),
            }
        }
    }

    /// Whether `test` accepts the index of any partner but `known`, which has this `link`. It is `None` if some
    /// partners have overflowed into the treap, and so are too many to test.
    #[inline(always)]
    pub(super) fn any_other(
        &self,
        (known, link): (u32, Link),
        test: impl Fn(u32) -> bool,
    ) -> Option<bool> {
        let mut is_found = false;
        for at in Bits(!(self.places_of(0) | self.places_of(key(known, link) + 1)) & 0x7f) {
            is_found |=
                self.few.get(at).is_some_and(inlined!(|stored: &u32| test(partner(stored - 1).0)));
        }
        (self.rest == 0).then_some(is_found)
    }

    /// Visits every partner with its link, in an order that depends on history.
    #[inline(always)]
    pub(super) fn for_each(&self, nodes: &[TreapNode], mut visit: impl FnMut(u32, Link)) {
        let (mut places, mut least) = (Bits(!self.places_of(0) & 0x7f), 0);
        while let Some(key) = match places.next().and_then(|at| self.few.get(at)) {
            Some(stored) => Some(stored - 1),
            None => first_from(nodes, self.rest, least).inspect(|key| least = key + 1),
        } {
            let (index, link) = partner(key);
            visit(index, link);
        }
    }

    /// The partners from the index `least` on, in order.
    #[inline]
    pub(super) fn from(
        self,
        nodes: &[TreapNode],
        least: u32,
    ) -> impl Iterator<Item = (u32, Link)> + Clone {
        let mut least = key(least, Link::Near);
        core::iter::from_fn(move || {
            // Keys below `least`, and free places, wrap around to more than any key in this subtraction.
            let ahead = self
                .few
                .iter()
                .fold(u32::MAX, |ahead, stored| ahead.min(stored.wrapping_sub(least + 1)));
            let next = least
                .saturating_add(ahead)
                .min(first_from(nodes, self.rest, least).unwrap_or(u32::MAX));
            (next < 2 * super::memory::MAX_LEN as u32).then(|| {
                least = next + 1;
                partner(next)
            })
        })
    }
}
