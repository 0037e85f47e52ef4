//! Finds the pairs that have begun and ended.
//!
//! Two colliders are *candidates* if their fat boxes meet. Those of the colliders that are awake are cached in one
//! flat list, and those of the rest are not needed, since nothing happens between two that are at rest. So:
//!
//! 1. Go through the cache. Test the pairs that have a collider which changed, and drop those that are of no more use.
//! 2. For each collider that has been *displaced* (it left its fat box, woke, came or went), end the pairs whose bounds
//!    have parted, and search the tree for its candidates. Test those, and cache them.
//! 3. If there is room for all that touch, sort the events and apply them.
//!
//! The cache is only that: when it is full, colliders go without, and are searched for whenever they move.

use super::edit::Editor;
use super::entry::{Entry, REST};
use super::hulls::HullTests;
use super::memory::{Pair, PairLists, tree_and_lists};
use super::partners::{Node, Partners, first_from, keys_from};
use super::sort::sort_by_key;
use super::{Slot, narrow};
use crate::error::{Collector, Error};
use crate::tree::Changing;

/// Marks the second index of a cached pair that touches.
const TOUCHES: u32 = 1 << 31;
/// The cached pairs that are screened at a time.
const BATCH: usize = if <f32 as crate::lanes::Lanes>::SHORT_CIRCUIT { 8 } else { 128 };

struct Update<'w, 'e, 'a> {
    frame: u32,
    entries: &'w mut [Entry],
    slots: &'w [Slot<'a>],
    hull_tests: Option<&'static HullTests>,
    nodes: &'w [Node],
    began: Collector<'e, Pair>,
    ended: Collector<'e, Pair>,
    cache: &'w mut [Pair],
    /// The pairs in the cache, or that would be if it had room.
    cached: usize,
}

impl Editor<'_, '_> {
    #[inline(never)]
    pub(super) fn update(&mut self) -> Result<(), Error> {
        // Entries keep only the low bits of a frame, so none may be as old as those take to come round.
        if self.state.frame as u32 == 0 && self.state.frame != 0 {
            self.forget_candidates();
        }
        let (backend, state) = (self.state.backend(), &mut *self.state);
        let (tree, lists) = tree_and_lists(state.capacity, self.rest);
        let (mut tree, pairs) =
            (Changing::new(&mut state.tree, tree, backend), PairLists::new(self.pairs));
        let displaced = lists.displaced.get(..state.displaced).unwrap_or_default();
        let (capacity, room) = (pairs.began.len(), pairs.cache.len());
        let mut update = Update {
            frame: state.frame as u32,
            entries: self.entries,
            slots: self.slots,
            hull_tests: state.hull_tests,
            nodes: pairs.nodes,
            began: Collector::new(pairs.began),
            ended: Collector::new(pairs.ended),
            cache: pairs.cache,
            cached: 0,
        };
        update.test_cached(state.cached);
        update.search(&mut tree, displaced);

        let Update { began, ended, cached, .. } = update;
        let needed = (state.touching - ended.len()).saturating_add(began.len());
        let (Ok(began), Ok(ended), true) = (began.finish(), ended.finish(), needed <= capacity)
        else {
            // The cache says of some pairs that they touch, and nobody has been told.
            (state.began, state.ended) = (0, 0);
            self.forget_candidates();
            return Err(Error::TooManyPairs { needed, capacity });
        };
        let mut partners = Partners { nodes: pairs.nodes, pool: &mut state.pool };
        apply(ended, self.entries, |root, other| partners.remove(root, other));
        apply(began, self.entries, |root, other| partners.insert(root, other));
        for &index in displaced {
            if let Some(entry) = self.entries.get_mut(index as usize) {
                entry.flags &= !(Entry::DISPLACED | Entry::REPLACED);
            }
        }
        (state.began, state.ended, state.touching) = (began.len(), ended.len(), needed);
        (state.displaced, state.cached, state.candidates) = (0, cached.min(room), cached);
        (state.frame, state.is_changed) = (state.frame + 1, false);
        Ok(())
    }
}

/// Sorts `events`, and gives `change` the partners of each collider in them, with the other.
#[inline(always)]
fn apply(events: &mut [Pair], entries: &mut [Entry], mut change: impl FnMut(&mut u32, u32)) {
    sort_pairs(events);
    for &[a, b] in &*events {
        for [own, other] in [[a, b], [b, a]] {
            if let Some(entry) = entries.get_mut(own as usize) {
                change(&mut entry.partners, other);
            }
        }
    }
}

fn sort_pairs(pairs: &mut [Pair]) {
    sort_by_key(pairs, |&[a, b]| u64::from(a) << 32 | u64::from(b));
}

impl Update<'_, '_, '_> {
    /// Goes through the first `len` pairs of the cache, and closes the gaps that dropping some leaves.
    #[inline(never)]
    fn test_cached(&mut self, len: usize) {
        for start in (0..len).step_by(BATCH) {
            // Whether a pair needs a closer look cannot be predicted, so those are listed without a branch.
            let (mut doubtful, mut count, mut kept) = ([0_u32; BATCH], 0, self.cached);
            let (entries, frame) = (&*self.entries, self.frame);
            for next in start..len.min(start + BATCH) {
                let Some(&pair @ [a, b]) = self.cache.get(next) else { break };
                let (Some(first), Some(second), Some(slot)) = (
                    entries.get(a as usize),
                    entries.get((b & !TOUCHES) as usize),
                    self.cache.get_mut(kept),
                ) else {
                    break;
                };
                let age = frame.wrapping_sub(first.changed).min(frame.wrapping_sub(second.changed));
                let is_valid = (first.flags | second.flags) & Entry::DISPLACED == 0;
                let (meet, touched) = (first.meets(second), b & TOUCHES != 0);
                let is_exact = first.flags & second.flags & Entry::AABB != 0;
                (*slot, doubtful[count % BATCH]) = (pair, kept as u32);
                count +=
                    usize::from(is_valid & (age == 0) & ((meet != touched) | meet & !is_exact));
                kept += usize::from(is_valid & (age < REST));
            }
            self.cached = kept;
            for &at in doubtful.iter().take(count) {
                let Some(&[a, b]) = self.cache.get(at as usize) else { continue };
                let pair = self.test([a, b & !TOUCHES], b & TOUCHES != 0);
                if let Some(slot) = self.cache.get_mut(at as usize) {
                    *slot = pair;
                }
            }
        }
    }

    /// Tests a pair, notes its event if it has one, and returns it as the cache has it.
    #[inline]
    fn test(&mut self, pair @ [a, b]: Pair, touched: bool) -> Pair {
        let touches = self.touches(a as usize, b as usize) == Some(true);
        if touches != touched {
            if touches { &mut self.began } else { &mut self.ended }.push(pair);
        }
        [a, if touches { b | TOUCHES } else { b }]
    }

    #[inline]
    fn touches(&self, a: usize, b: usize) -> Option<bool> {
        let (first, second) = (self.entries.get(a)?, self.entries.get(b)?);
        let is_exact = first.flags & second.flags & Entry::AABB != 0;
        let shapes = [&self.slots.get(a)?.shape, &self.slots.get(b)?.shape];
        Some(first.meets(second) && (is_exact || narrow::colliders_touch(shapes, self.hull_tests)))
    }

    /// Finds and tests the candidates of the displaced.
    #[inline(never)]
    fn search(&mut self, tree: &mut Changing, displaced: &[u32]) {
        displaced.iter().for_each(|&index| _ = self.end_parted(index));
        if tree.is_many(displaced.len()) {
            tree.rebuild();
            return tree.each_pair(&mut |pairs| {
                pairs.iter().for_each(|&pair| _ = self.offer(pair));
                core::ops::ControlFlow::Continue(())
            });
        }
        let mut wasted = 0_usize;
        for &index in displaced {
            let (Some(&Entry { fat, .. }), Some(slot)) =
                (self.entries.get(index as usize), self.slots.get(index as usize))
            else {
                continue;
            };
            if !fat.is_empty() {
                wasted =
                    wasted.saturating_add(tree.each_meeting(&fat, slot.layers, &mut |other| {
                        if self.is_own(index, other) {
                            self.offer([index.min(other), index.max(other)]);
                        }
                    }));
            }
        }
        tree.upkeep(wasted);
    }

    /// Whether it falls to a displaced collider to deal with its pair with `other`. Of two, the lower does.
    #[inline]
    fn is_own(&self, index: u32, other: u32) -> bool {
        index < other
            || self.entries.get(other as usize).is_some_and(|other| !other.has(Entry::DISPLACED))
    }

    /// Ends those pairs of a displaced collider that [`offer`](Self::offer) will not ask about.
    fn end_parted(&mut self, index: u32) -> Option<()> {
        let (own, layers) =
            (self.entries.get(index as usize)?, self.slots.get(index as usize)?.layers);
        for partner in keys_from(self.nodes, own.partners, 0) {
            let other = self.entries.get(partner as usize)?;
            let goes_on = may_go_on(own, other)
                && !(own.fat.is_empty() || other.fat.is_empty())
                && own.flags & other.flags & Entry::LEVEL == 0
                && layers.interacts_with(self.slots.get(partner as usize)?.layers);
            if !goes_on && self.is_own(index, partner) {
                self.ended.push([index.min(partner), index.max(partner)]);
            }
        }
        Some(())
    }

    /// Takes a candidate that the tree has found.
    #[inline]
    fn offer(&mut self, [a, b]: Pair) -> Option<()> {
        let (first, second) = (self.entries.get(a as usize)?, self.entries.get(b as usize)?);
        if (first.flags | second.flags) & Entry::DISPLACED == 0
            || first.flags & second.flags & Entry::LEVEL != 0
        {
            return None;
        }
        let is_wanted = first.is_awake(self.frame) | second.is_awake(self.frame);
        let touched =
            may_go_on(first, second) && first_from(self.nodes, second.partners, a) == Some(a);
        let pair = self.test([a, b], touched);
        if is_wanted {
            match self.cache.get_mut(self.cached) {
                Some(slot) => *slot = pair,
                None => [a, b].iter().for_each(|&index| {
                    if let Some(entry) = self.entries.get_mut(index as usize) {
                        entry.flags &= !Entry::CACHED;
                    }
                }),
            }
            self.cached = self.cached.saturating_add(1);
        }
        Some(())
    }
}

/// Whether these are the colliders that the last update saw, and their bounds meet.
#[inline(always)]
fn may_go_on(first: &Entry, second: &Entry) -> bool {
    ((first.flags | second.flags) & Entry::REPLACED == 0) & first.meets(second)
}
