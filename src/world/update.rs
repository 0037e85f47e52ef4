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

use core::ops::ControlFlow;

use super::edit::Workspace;
use super::entry::{AXES, Entry, EntryRows, Flags, REST, Stamp, compare_rows};
use super::hulls::Hulls;
use super::memory::{Event, IndexPair, PairLists, tree_and_lists};
use super::partners::Partners;
use super::treap::{TreapNode, Treaps};
use super::{Slot, collider};
use crate::batch::Bits;
use crate::error::{Collector, Error};
use crate::fixed::{Assured, ShortList, sort_by_key};
use crate::lanes::{inlined, prefetch};
use crate::tree::Changing;

/// A cached pair has its indices above these bits. The second has its state in them.
const STATE_BITS: u32 = size_of::<Entry>().ilog2();
const TOUCHES: u32 = 16;
/// It touches, and only a test of its shapes can tell when that ends.
const SHAPED: u32 = 32;
/// The pairs that are screened, or fetched, at a time.
const BATCH: usize = 64;
/// The frames after which a batch has its next turn.
const TURNS: u32 = 32;

struct Update<'w, 'e, 'a> {
    now: Stamp,
    turn: u32,
    entries: &'w mut [Entry],
    slots: &'w [Slot<'a>],
    hull_tests: Hulls,
    partners: &'w [Partners],
    nodes: &'w [TreapNode],
    began: Collector<'e, Event>,
    ended: Collector<'e, Event>,
    cache: &'w mut [IndexPair],
    /// The pairs in the cache, or that would be if it had room.
    cached: usize,
    /// Once more pairs than this have begun, the update is sure to be refused, and its search stops.
    most_counted: usize,
}

/// Has a displaced collider and another wait while the other's entry is fetched, and tells whether `queue` is now
/// full. A collider finds itself in the tree, and that pair is dropped.
#[inline(always)]
fn enqueue(
    queue: &mut ShortList<IndexPair, BATCH>,
    pair @ [index, other]: IndexPair,
    entries: &[Entry],
) -> bool {
    prefetch(entries.as_ptr().wrapping_add(other as usize));
    queue.push_if(index != other, pair)
}

impl Workspace<'_, '_> {
    /// `most_counted` is no less than the room for pairs.
    #[inline(never)]
    pub(super) fn update(&mut self, most_counted: usize) -> Result<(), Error> {
        // Entries keep only the low bits of a frame, so none may be as old as those take to come round.
        if (self.state.frame as u32).is_multiple_of(Stamp::PERIOD) && self.state.frame != 0 {
            self.forget_candidates();
        }
        let (backend, state) = (self.state.backend(), &mut *self.state);
        let (tree, lists) = tree_and_lists(state.capacity, self.rest);
        let (mut tree, pairs) =
            (Changing::new(&mut state.tree, tree, backend), PairLists::new(self.pairs));
        let displaced = lists.displaced.get(..state.displaced).assured();
        let (capacity, room) = (pairs.began.len(), pairs.cache.len());
        let mut update = Update {
            now: state.now,
            turn: state.frame as u32,
            entries: self.entries,
            slots: self.slots,
            hull_tests: state.hull_tests,
            partners: self.partners,
            nodes: pairs.nodes,
            began: Collector::new(pairs.began),
            ended: Collector::new(pairs.ended),
            cache: pairs.cache,
            cached: state.cached,
            most_counted,
        };
        update.test_cached();
        update.search(&mut tree, displaced);

        let Update { began, ended, cached, .. } = update;
        // Where a search gives up depends on the tree's history, which must not show in the error.
        let needed = (state.touching - ended.len()).saturating_add(began.len());
        let needed = needed.min(most_counted.saturating_add(1));
        let (Ok(began), Ok(ended), true) = (began.finish(), ended.finish(), needed <= capacity)
        else {
            // The cache says of some pairs that they touch, and nobody has been told.
            (state.began, state.ended) = (0, 0);
            self.forget_candidates();
            return Err(Error::TooManyPairs { needed, capacity });
        };
        let mut treaps = Treaps { nodes: pairs.nodes, pool: &mut state.pool };
        apply(ended, self.partners, |own, other| own.remove(&mut treaps, other));
        apply(began, self.partners, |own, other| own.insert(&mut treaps, other));
        for &index in displaced {
            if let Some(entry) = self.entries.get_mut(index as usize) {
                entry.flags = entry.flags.without(Flags::PENDING);
            }
        }
        (state.began, state.ended, state.touching) = (began.len(), ended.len(), needed);
        (state.displaced, state.cached, state.candidates) = (0, cached.min(room), cached);
        (state.frame, state.now, state.is_changed) =
            (state.frame + 1, Stamp::of(state.frame + 1), false);
        Ok(())
    }
}

/// Sorts `events`, and gives `change` the partners of each collider in them, with the other.
#[inline(always)]
fn apply(
    events: &mut [Event],
    partners: &mut [Partners],
    mut change: impl FnMut(&mut Partners, u32),
) {
    sort_by_key(events, Event::key);
    for event in &*events {
        let [(a, _), (b, _)] = event.sides();
        for [own, other] in [[a, b], [b, a]] {
            if let Some(own) = partners.get_mut(own as usize) {
                change(own, other);
            }
        }
    }
}

/// Whether a cached pair needs a closer look: a bit for each state, and each way that its entries can compare.
const IS_DOUBTFUL: u64 = {
    let (mut table, mut case) = (0, 0);
    while case < 1 << STATE_BITS {
        let (meet, is_displaced) = (case & AXES == AXES, case & (AXES + 1) == 0);
        let is_doubtful = meet != (case & TOUCHES != 0) || case & SHAPED != 0 || is_displaced;
        (table, case) = (table | (is_doubtful as u64) << case, case + 1);
    }
    table
};

/// A bit for each of the `pairs` that is doubtful, with the last one lowest. This loop is most of a frame.
#[inline(never)]
fn screen(entries: &[Entry], pairs: &[IndexPair]) -> u64 {
    // A cached index is shifted by `STATE_BITS`, which makes it the offset in bytes of its entry.
    let (bytes, mut doubtful): (&[u8], u64) = (bytemuck::must_cast_slice(entries), 0);
    let rows = inlined!(|offset: u32| -> Option<EntryRows> {
        // Of the safe ways to say this, it alone compiles to one comparison.
        let row =
            bytes.get(offset as usize..(offset as usize).checked_add(size_of::<EntryRows>())?)?;
        Some(bytemuck::must_cast::<[u8; 32], EntryRows>(row.try_into().ok()?))
    });
    let mut add = inlined!(|&[a, b]: &IndexPair| {
        let case = b | compare_rows(&rows(a)?, &rows(b >> STATE_BITS << STATE_BITS)?);
        doubtful = doubtful << 1 | IS_DOUBTFUL.wrapping_shr(case) & 1;
        Some(())
    });
    let (groups, rest) = pairs.as_chunks::<4>();
    groups
        .iter()
        .try_for_each(inlined!(|group: &[IndexPair; 4]| group.iter().try_for_each(&mut add)));
    rest.iter().try_for_each(add);
    doubtful
}

impl Update<'_, '_, '_> {
    /// Goes backward, so that the last pair, which fills the gap of one that is dropped, has had its turn.
    #[inline(never)]
    fn test_cached(&mut self) {
        for batch in (0..self.cached.div_ceil(BATCH)).rev() {
            let pairs =
                self.cache.get(batch * BATCH..self.cached.min((batch + 1) * BATCH)).assured();
            // Each batch in its turn is also searched for pairs that have come to rest.
            let is_turn = (batch as u32 ^ self.turn).is_multiple_of(TURNS);
            let doubtful =
                if is_turn { Bits::below(pairs.len()) } else { Bits(screen(self.entries, pairs)) };
            let end = batch * BATCH + pairs.len();
            doubtful.for_each(|from_end| _ = self.review(end - 1 - from_end));
        }
    }

    #[inline(always)]
    fn review(&mut self, at: usize) -> Option<()> {
        let [a, state] = *self.cache.get(at)?;
        let pair @ [a, b] = [a >> STATE_BITS, state >> STATE_BITS];
        let (first, second) = (self.entries.get(a as usize)?, self.entries.get(b as usize)?);
        let age = self.now.since(first.changed).min(self.now.since(second.changed));
        if first.flags.with(second.flags).has(Flags::DISPLACED) || age >= REST {
            self.cached -= 1;
            *self.cache.get_mut(at)? = *self.cache.get(self.cached)?;
        } else if age == 0 {
            *self.cache.get_mut(at)? = self.test(pair, state & TOUCHES != 0)?;
        }
        Some(())
    }

    /// Tests a pair, notes its event if it has one, and returns it as the cache has it.
    #[inline(always)]
    fn test(&mut self, pair @ [a, b]: IndexPair, touched: bool) -> Option<IndexPair> {
        let (first, second) = (self.entries.get(a as usize)?, self.entries.get(b as usize)?);
        let (mut touches, mut state) = (first.meets(second), TOUCHES);
        if first.flags.with(second.flags).has(Flags::SHAPED) && touches {
            let shapes = [&self.slots.get(a as usize)?.shape, &self.slots.get(b as usize)?.shape];
            (touches, state) =
                (collider::colliders_touch(shapes, self.hull_tests), TOUCHES | SHAPED);
        }
        if touches != touched {
            self.fetch_partners(a);
            self.fetch_partners(b);
            if touches { &mut self.began } else { &mut self.ended }
                .push(Event::new(pair, [false; 2]));
        }
        Some([a << STATE_BITS, b << STATE_BITS | if touches { state } else { 0 }])
    }

    /// An event will change them.
    #[inline(always)]
    fn fetch_partners(&self, index: u32) {
        prefetch(self.partners.as_ptr().wrapping_add(index as usize));
    }

    /// Finds and tests the candidates of the displaced.
    #[inline(never)]
    fn search(&mut self, tree: &mut Changing, displaced: &[u32]) {
        let (partners, nodes, mut queue) = (self.partners, self.nodes, ShortList::new());
        for (&index, partners) in
            displaced.iter().filter_map(|index| Some((index, partners.get(*index as usize)?)))
        {
            partners.for_each(nodes, |partner| {
                if enqueue(&mut queue, [index, partner], self.entries) {
                    self.end_parted(queue.drain());
                }
            });
        }
        self.end_parted(queue.drain());
        if tree.is_many(displaced.len()) {
            tree.rebuild();
            return tree.each_pair(&mut |pairs| {
                pairs.iter().for_each(|&pair| _ = self.offer(pair));
                if self.has_given_up() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            });
        }
        let mut wasted = 0_usize;
        for &index in displaced {
            let (Some(&Entry { fat, .. }), Some(slot)) =
                (self.entries.get(index as usize), self.slots.get(index as usize))
            else {
                continue;
            };
            if !fat.is_empty() && !self.has_given_up() {
                wasted =
                    wasted.saturating_add(tree.each_meeting(&fat, slot.layers, &mut |other| {
                        if enqueue(&mut queue, [index, other], self.entries) {
                            self.offer_own(queue.drain());
                        }
                    }));
            }
        }
        self.offer_own(queue.drain());
        tree.upkeep(wasted);
    }

    #[inline]
    fn has_given_up(&self) -> bool {
        self.began.len() > self.most_counted
    }

    #[inline(never)]
    fn end_parted(&mut self, pairs: &[IndexPair]) {
        pairs.iter().for_each(|&[index, partner]| _ = self.end_if_parted(index, partner));
    }

    #[inline(never)]
    fn offer_own(&mut self, pairs: &[IndexPair]) {
        for &pair @ [index, other] in pairs {
            if self.is_own(index, other) {
                self.offer(pair);
            }
        }
    }

    /// Whether it falls to a displaced collider to deal with its pair with `other`. Of two, the lower does.
    #[inline]
    fn is_own(&self, index: u32, other: u32) -> bool {
        (index < other)
            | self.entries.get(other as usize).is_some_and(|other| !other.has(Flags::DISPLACED))
    }

    /// Ends a pair of a displaced collider, unless [`offer`](Self::offer) will ask about it.
    #[inline(always)]
    fn end_if_parted(&mut self, index: u32, partner: u32) -> Option<()> {
        let pair @ [a, b] = [index.min(partner), index.max(partner)];
        let (first, second) = (self.entries.get(a as usize)?, self.entries.get(b as usize)?);
        let mut goes_on = may_go_on(first, second)
            & (first.min.x <= first.max.x)
            & (second.min.x <= second.max.x);
        if first.flags.with(second.flags).has(Flags::REFILTERED) {
            goes_on &= self
                .slots
                .get(a as usize)?
                .layers
                .interacts_with(self.slots.get(b as usize)?.layers)
                && !first.flags.only(second.flags).has(Flags::LEVEL);
        }
        if !goes_on && self.is_own(index, partner) {
            self.fetch_partners(partner);
            self.ended
                .push(Event::new(pair, [first.has(Flags::REPLACED), second.has(Flags::REPLACED)]));
        }
        Some(())
    }

    /// Takes a candidate that the tree has found. The partners of the first are at hand.
    #[inline]
    fn offer(&mut self, [a, b]: IndexPair) -> Option<()> {
        let (first, second) = (self.entries.get(a as usize)?, self.entries.get(b as usize)?);
        if !first.flags.with(second.flags).has(Flags::DISPLACED)
            || first.flags.only(second.flags).has(Flags::LEVEL)
        {
            return None;
        }
        let is_wanted = first.is_awake(self.now) | second.is_awake(self.now);
        let touched =
            may_go_on(first, second) & self.partners.get(a as usize)?.contains(self.nodes, b);
        let pair = self.test([a.min(b), a.max(b)], touched)?;
        if is_wanted {
            match self.cache.get_mut(self.cached) {
                Some(slot) => *slot = pair,
                None => [a, b].iter().for_each(|&index| {
                    if let Some(entry) = self.entries.get_mut(index as usize) {
                        entry.flags = entry.flags.without(Flags::CACHED);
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
    !first.flags.with(second.flags).has(Flags::REPLACED) & first.meets(second)
}

#[test]
fn a_sleeper_is_not_taken_for_awake_when_the_stamps_come_round() {
    use crate::{ArrayWorld, Layers, Sphere};

    let (mut world, ball) = (ArrayWorld::<2, 1>::new(), |x: f32| Sphere::new([x, 0.0, 0.0], 1.0));
    let [mover, _] = [0.0, 2.025].map(|x| world.insert(ball(x), Layers::ALL, 0).unwrap());
    world.set(mover, ball(0.02)).unwrap();
    (0..2 * TURNS).for_each(|_| world.update().unwrap());
    assert_eq!(world.state.cached, 0);

    world.state.frame = Stamp::PERIOD.into();
    world.state.now = Stamp::of(world.state.frame);
    world.set(mover, ball(0.03)).and_then(|()| world.update()).unwrap();
    assert_eq!(world.pairs().unwrap().began().len(), 1);
}
