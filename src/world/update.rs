//! Finds the pairs that have begun and ended.
//!
//! Two colliders are *candidates* if their fat boxes meet. Those of the colliders that are awake are cached in one
//! flat list, and those of the rest are not needed, since nothing happens between two that are at rest. So:
//!
//! 1. Go through the cache. Take up the pairs that have a collider which changed, and drop those of no more use.
//! 2. For each collider that has been *displaced* (it left its fat box, woke, came or went), end the pairs whose bounds
//!    have parted, and search the tree for its candidates. Take those up, and cache them.
//! 3. Run the [tests](super::pair_tests) of the pairs that their bounds did not settle. Each is marked in the cache.
//! 4. If there is room for all that touch or are near, sort the events and apply them.
//!
//! The cache is only that: when it is full, colliders go without, and are searched for whenever they move.

use core::ops::ControlFlow;

use super::Slot;
use super::cache::{Candidate, screen};
use super::edit::Workspace;
use super::entry::{Entry, Flags, REST, Stamp, padded};
use super::external::Externals;
use super::memory::{Event, IndexPair, PairLists, tree_and_lists};
use super::pair_tests::{Colliders, PairTests, WINDOW};
use super::partners::{Link, Partners};
use super::tables::WorldTables;
use super::treap::{TreapNode, Treaps};
use crate::batch::Bits;
use crate::error::{Collector, Error};
use crate::fixed::{Assured, ShortList, sort_by_key};
use crate::lanes::{Backend, prefetch};
use crate::tree::Changing;

/// The number of pairs that are screened, or prefetched, at a time.
const BATCH: usize = 64;
/// Each batch of the cache is reviewed in full once in this many frames, to drop the pairs that have come to rest.
const TURNS: u32 = 32;

/// The caller's callback that runs an update's shape tests. The update itself runs any that the callback leaves.
pub(super) type RunTests<'a> = &'a mut dyn FnMut(PairTests);

struct Update<'w, 'e, 'a> {
    now: Stamp,
    turn: u32,
    entries: &'w mut [Entry],
    slots: &'w [Slot<'a>],
    externals: Externals<'w>,
    tables: WorldTables,
    backend: Backend,
    partners: &'w [Partners],
    nodes: &'w [TreapNode],
    /// The events of pairs whose links have risen in the order apart, near, touching.
    closer: Collector<'e, Event>,
    /// The events of pairs whose links have fallen in the order touching, near, apart.
    looser: Collector<'e, Event>,
    /// The number of pairs that were apart, and now are near or touch.
    joined: usize,
    /// The number of pairs that were near or touched, and now are apart.
    parted: usize,
    cache: &'w mut [Candidate],
    /// The number of pairs in the cache, including those that it had no room for.
    cached: usize,
    has_untested: bool,
    /// The untested pairs that have no place in the cache.
    uncached: ShortList<Candidate, WINDOW>,
    /// Once more pairs than this have joined, the update is sure to be refused, and its search stops.
    most_counted: usize,
}

/// Queues `item` for the pair of the displaced collider `index` and `other`, and prefetches the entry of `other`
/// meanwhile. Returns whether `queue` is now full. A collider finds itself in the tree, and that pair is dropped.
#[inline(always)]
fn enqueue<T: Copy + Default>(
    queue: &mut ShortList<T, BATCH>,
    ([index, other], item): (IndexPair, T),
    entries: &[Entry],
) -> bool {
    prefetch(entries.as_ptr().wrapping_add(other as usize));
    queue.push_if(index != other, item)
}

impl Workspace<'_, '_> {
    /// Finds the pairs that have begun and ended, and applies them if they all fit. The search gives up after
    /// `most_counted` new pairs, which must be at least the capacity for pairs.
    #[inline(never)]
    pub(super) fn update(
        &mut self,
        externals: Externals,
        most_counted: usize,
        run: RunTests,
    ) -> Result<(), Error> {
        // Stamps keep only the low bits of the frame. When they wrap around, all are renewed, so that an old stamp
        // cannot pass for a recent one.
        let comes_round =
            (self.state.frame as u32).is_multiple_of(Stamp::PERIOD) && self.state.frame != 0;
        if core::mem::replace(&mut self.state.is_updating, true) || comes_round {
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
            externals,
            tables: state.tables.all(),
            partners: self.partners,
            nodes: pairs.nodes,
            backend,
            closer: Collector::new(pairs.began),
            looser: Collector::new(pairs.ended),
            joined: 0,
            parted: 0,
            has_untested: false,
            uncached: ShortList::new(),
            cache: pairs.cache,
            cached: state.cached,
            most_counted,
        };
        update.test_cached();
        update.search(&mut tree, displaced);
        // Until the update ends, the lists of events are not valid. Mark them as empty, in case it fails or `run`
        // panics.
        (state.began, state.ended, state.is_changed) = (0, 0, true);
        update.run_tests(run);
        state.is_updating = false;

        let Update { closer, looser, joined, parted, cached, .. } = update;
        // Where a search gives up depends on the tree's history, which must not show in the error.
        let needed = (state.linked - parted).saturating_add(joined);
        let needed = needed.min(most_counted.saturating_add(1));
        let (Ok(closer), Ok(looser), true) = (closer.finish(), looser.finish(), needed <= capacity)
        else {
            // The cache now holds links that were never applied or reported, so discard it.
            self.forget_candidates();
            return Err(Error::TooManyPairs { needed, capacity });
        };
        let mut treaps = Treaps { nodes: pairs.nodes, pool: &mut state.pool };
        let [ended, began] =
            [looser, closer].map(|events| apply(events, self.partners, &mut treaps));
        for &index in displaced {
            if let Some(entry) = self.entries.get_mut(index as usize) {
                entry.flags = entry.flags.without(Flags::PENDING);
            }
        }
        (state.began, state.ended, state.linked) = (began, ended, needed);
        state.touching = state.touching - ended + began;
        (state.displaced, state.cached, state.candidates) = (0, cached.min(room), cached);
        (state.frame, state.now, state.is_changed) =
            (state.frame + 1, Stamp::of(state.frame + 1), false);
        Ok(())
    }
}

/// Sorts `events`, and applies each to the partners of both its colliders. It moves those in which touching begins or
/// ends to the front, and returns their number.
#[inline(never)]
fn apply(events: &mut [Event], partners: &mut [Partners], treaps: &mut Treaps) -> usize {
    sort_by_key(events, Event::key);
    let mut kept = 0;
    for at in 0..events.len() {
        let event = events[at];
        let [(a, _), (b, _)] = event.sides();
        for [own, other] in [[a, b], [b, a]] {
            if let Some(own) = partners.get_mut(own as usize) {
                own.relink(treaps, other, event.links());
            }
        }
        events[kept.min(at)] = event;
        kept += usize::from(event.links().contains(&Link::Touching));
    }
    kept
}

impl Update<'_, '_, '_> {
    /// Screens the cached pairs, and reviews those that may have changed. It goes backward, so that the last pair,
    /// which fills the gap of one that is dropped, has already been handled.
    #[inline(never)]
    fn test_cached(&mut self) {
        for batch in (0..self.cached.div_ceil(BATCH)).rev() {
            let pairs =
                self.cache.get(batch * BATCH..self.cached.min((batch + 1) * BATCH)).assured();
            // Once in `TURNS` frames a batch skips the screen, so that pairs that have come to rest are dropped.
            let is_turn = (batch as u32 ^ self.turn).is_multiple_of(TURNS);
            let doubtful =
                if is_turn { Bits::below(pairs.len()) } else { Bits(screen(self.entries, pairs)) };
            let end = batch * BATCH + pairs.len();
            doubtful.for_each(|from_end| _ = self.review(end - 1 - from_end));
        }
    }

    #[inline(always)]
    fn review(&mut self, at: usize) -> Option<()> {
        let candidate = *self.cache.get(at)?;
        let pair @ [a, b] = candidate.pair();
        let (first, second) = (self.entries.get(a as usize)?, self.entries.get(b as usize)?);
        let age = self.now.since(first.changed).min(self.now.since(second.changed));
        if first.flags.with(second.flags).has(Flags::DISPLACED) || age >= REST {
            self.cached -= 1;
            *self.cache.get_mut(at)? = *self.cache.get(self.cached)?;
        } else if age == 0 {
            *self.cache.get_mut(at)? = self.take_up(pair, candidate.link())?;
        }
        Some(())
    }

    /// Settles a pair by its bounds if they suffice, with an event if its link differs from `before`. Otherwise it
    /// marks the pair for a test of its shapes. Returns the candidate to cache.
    #[inline(always)]
    fn take_up(&mut self, pair @ [a, b]: IndexPair, before: Link) -> Option<Candidate> {
        let (first, second) = (self.entries.get(a as usize)?, self.entries.get(b as usize)?);
        let (flags, meet) =
            (first.flags.with(second.flags), self.bounds_meet(pair, [first, second]));
        if flags.has(Flags::SHAPED.with(Flags::MARGIN)) && meet {
            self.has_untested = true;
            return Some(Candidate::untested(pair, before));
        }
        let link = if meet { Link::Touching } else { Link::Apart };
        if link != before {
            self.note(pair, [false; 2], [before, link]);
        }
        Some(Candidate::new(pair, link, flags.has(Flags::MARGIN)))
    }

    /// Whether the bounds of two colliders overlap, once each is grown by its margin.
    #[inline(always)]
    fn bounds_meet(&self, [a, b]: IndexPair, [first, second]: [&Entry; 2]) -> bool {
        let grown = |index: u32, entry: &Entry| {
            padded(&entry.bounds(), self.slots.get(index as usize).map_or(0.0, |slot| slot.margin))
        };
        let meet = first.meets(second);
        if first.flags.with(second.flags).has(Flags::MARGIN) && !meet {
            return grown(a, first).intersects(&grown(b, second));
        }
        meet
    }

    /// Records that a pair's link has changed.
    #[inline(always)]
    fn note(
        &mut self,
        pair @ [a, b]: IndexPair,
        are_removed: [bool; 2],
        links @ [before, now]: [Link; 2],
    ) {
        self.fetch_partners(a);
        self.fetch_partners(b);
        self.joined = self.joined.saturating_add(usize::from(before == Link::Apart));
        self.parted += usize::from(now == Link::Apart);
        if before < now { &mut self.closer } else { &mut self.looser }.push(Event::new(
            pair,
            are_removed,
            links,
        ));
    }

    /// Passes the cache's untested pairs to `run`, and then tests any that it leaves, as well as the uncached ones.
    #[inline(never)]
    fn run_tests(&mut self, run: RunTests) {
        if self.has_untested {
            self.settle_uncached();
            let cache = core::mem::take(&mut self.cache);
            let candidates = cache.get_mut(..self.cached.min(cache.len())).assured();
            run(PairTests { colliders: self.colliders(), candidates });
            self.settle(candidates);
        }
    }

    #[inline(never)]
    fn settle_uncached(&mut self) {
        let mut waiting = core::mem::replace(&mut self.uncached, ShortList::new());
        self.settle(waiting.drain());
    }

    /// Tests the `candidates` that are still untested, and records an event for each whose link has changed.
    #[inline(never)]
    fn settle(&mut self, candidates: &mut [Candidate]) {
        PairTests { colliders: self.colliders(), candidates }.run();
        for candidate in candidates {
            if let Some(link) = candidate.news() {
                self.note(candidate.pair(), [false; 2], [candidate.link(), link]);
                *candidate = Candidate::new(candidate.pair(), link, true);
            }
        }
    }

    #[inline]
    fn colliders(&self) -> Colliders<'_> {
        Colliders {
            entries: self.entries,
            slots: self.slots,
            externals: self.externals,
            tables: self.tables,
            backend: self.backend,
        }
    }

    /// Prefetches a collider's partners, which applying an event will change.
    #[inline(always)]
    fn fetch_partners(&self, index: u32) {
        prefetch(self.partners.as_ptr().wrapping_add(index as usize));
    }

    /// Ends the pairs of the `displaced` colliders that have parted, and then searches the tree for those colliders'
    /// candidates and takes them up.
    #[inline(never)]
    fn search(&mut self, tree: &mut Changing, displaced: &[u32]) {
        let (partners, nodes, mut queue) = (self.partners, self.nodes, ShortList::new());
        for (&index, partners) in
            displaced.iter().filter_map(|index| Some((index, partners.get(*index as usize)?)))
        {
            partners.for_each(nodes, |partner, link| {
                if enqueue(&mut queue, ([index, partner], ([index, partner], link)), self.entries) {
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
        let (mut wasted, mut queue) = (0_usize, ShortList::new());
        for &index in displaced {
            let (Some(&Entry { fat, .. }), Some(slot)) =
                (self.entries.get(index as usize), self.slots.get(index as usize))
            else {
                continue;
            };
            if !fat.is_empty() && !self.has_given_up() {
                wasted =
                    wasted.saturating_add(tree.each_meeting(&fat, slot.layers, &mut |other| {
                        if enqueue(&mut queue, ([index, other], [index, other]), self.entries) {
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
        self.joined > self.most_counted
    }

    #[inline(never)]
    fn end_parted(&mut self, pairs: &[(IndexPair, Link)]) {
        pairs.iter().for_each(|&(pair, link)| _ = self.end_if_parted(pair, link));
    }

    #[inline(never)]
    fn offer_own(&mut self, pairs: &[IndexPair]) {
        for &pair @ [index, other] in pairs {
            if self.is_own(index, other) {
                self.offer(pair);
            }
        }
    }

    /// Whether the displaced collider `index` is the one to handle its pair with `other`. If both are displaced, the
    /// lower index does.
    #[inline]
    fn is_own(&self, index: u32, other: u32) -> bool {
        (index < other)
            | self.entries.get(other as usize).is_some_and(|other| !other.has(Flags::DISPLACED))
    }

    /// Ends the pair of a displaced collider and its `partner`, unless the two are still candidates whose bounds meet.
    /// [`offer`](Self::offer) will handle those.
    #[inline(always)]
    fn end_if_parted(&mut self, [index, partner]: IndexPair, link: Link) -> Option<()> {
        let pair @ [a, b] = [index.min(partner), index.max(partner)];
        let (first, second) = (self.entries.get(a as usize)?, self.entries.get(b as usize)?);
        let mut goes_on = self.may_go_on(pair, [first, second])
            & (first.min.x <= first.max.x)
            & (second.min.x <= second.max.x);
        if first.flags.with(second.flags).has(Flags::REFILTERED) {
            goes_on &= self
                .slots
                .get(a as usize)?
                .layers
                .interacts_with(self.slots.get(b as usize)?.layers)
                && !self.never_pair(pair, [first, second]);
        }
        if !goes_on && self.is_own(index, partner) {
            self.note(
                pair,
                [first.has(Flags::REPLACED), second.has(Flags::REPLACED)],
                [link, Link::Apart],
            );
        }
        Some(())
    }

    /// Takes up a candidate pair that the tree has found, and caches it if either collider is awake. Its old link is
    /// read from the partners of `a`, which are likely to be in the processor's cache.
    #[inline]
    fn offer(&mut self, [a, b]: IndexPair) -> Option<()> {
        let (first, second) = (self.entries.get(a as usize)?, self.entries.get(b as usize)?);
        if !first.flags.with(second.flags).has(Flags::DISPLACED)
            || self.never_pair([a, b], [first, second])
        {
            return None;
        }
        let is_wanted = first.is_awake(self.now) | second.is_awake(self.now);
        let link = self.partners.get(a as usize)?.link_to(self.nodes, b);
        let before = if self.may_go_on([a, b], [first, second]) { link } else { Link::Apart };
        let pair = self.take_up([a.min(b), a.max(b)], before)?;
        if pair.is_untested()
            && !(is_wanted && self.cached < self.cache.len())
            && self.uncached.push_if(true, pair)
        {
            self.settle_uncached();
        }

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

    /// Whether two colliders can never be a pair, because both are levels or they share a group.
    #[inline(always)]
    fn never_pair(&self, pair: IndexPair, [first, second]: [&Entry; 2]) -> bool {
        let shared = first.flags.only(second.flags);
        let group = |side: usize| self.slots.get(pair[side] as usize).map(|slot| slot.group);
        shared.has(Flags::LEVEL.with(Flags::GROUP))
            && (shared.has(Flags::LEVEL) || group(0) == group(1))
    }

    /// Whether a pair's old link can carry over: neither collider has been replaced since the last update, and their
    /// bounds overlap with their margins.
    #[inline(always)]
    fn may_go_on(&self, pair: IndexPair, entries @ [first, second]: [&Entry; 2]) -> bool {
        !first.flags.with(second.flags).has(Flags::REPLACED) & self.bounds_meet(pair, entries)
    }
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
