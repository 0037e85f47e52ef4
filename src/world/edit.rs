//! Changes to a world, whatever its memory. The tree follows each at once, and the pairs at the next update.
//!
//! A move that stays inside the collider's fat box only stores the shape and its bounds. Any other change *displaces*
//! the collider: it gets a new fat box and a place in the tree, and is listed for the next update to search around.

use super::contents::Contents;
use super::entry::{Entry, Flags, REST, Stamp};
use super::fat_box::{fattened, snug};
use super::memory::{
    Departed, Lists, PairLists, RegionsMut, all_as_entries, split_mut, tree_and_lists,
};
use super::partners::{Link, Partners};
use super::tables::StoredTables;
use super::treap::{Pool, Treaps};
use super::{AnyShape, Handle, Slot};
use crate::Error;
use crate::lanes::{Backend, Chunk, prefetch};
use crate::shape::Aabb;
use crate::tree::{Care, Changing, Layers, Ledger};

/// How many colliders ahead `set_each` prefetches slots and entries.
const PREFETCHED: usize = 12;

/// A world's bookkeeping: all of it that is not in its memory. It starts as zeros.
#[derive(Clone)]
pub(super) struct State {
    /// The number of colliders that the memory has been prepared for, which is zero at first.
    pub capacity: usize,
    pub len: usize,
    /// The high-water mark of indices: no collider has had this index, or a higher one.
    pub extent: usize,
    /// The generation of the newest handle.
    pub generation: u32,
    /// The number of updates so far.
    pub frame: u64,
    /// The stamp of `frame`, once the memory has been prepared.
    pub now: Stamp,
    pub is_changed: bool,
    pub tree: Ledger,
    pub pool: Pool,
    /// The length of the list of colliders that the next update must search around.
    pub displaced: usize,
    /// The number of candidate pairs in the cache.
    pub cached: usize,
    /// The number of pairs that began to touch in the last update.
    pub began: usize,
    /// The number of pairs that ceased to touch in the last update.
    pub ended: usize,
    pub touching: usize,
    /// The number of pairs that touch or are near. Both kinds count against the capacity for pairs.
    pub linked: usize,
    /// Whether an update has begun and not ended, as when the caller's job panics. The next update then discards the
    /// cache.
    pub is_updating: bool,
    /// The number of candidate pairs that the last update would have cached, given the room.
    pub candidates: usize,
    /// The number of colliders whose shapes are [external](super::external).
    pub externals: usize,
    pub tables: StoredTables,
    /// Whether any collider has ever been a height field. If not, no query looks for one.
    pub has_had_ground: bool,
    /// The number of lanes of the chosen back end, or zero for the best one.
    pub lanes: usize,
}

impl State {
    pub(super) const EMPTY: Self = Self {
        capacity: 0,
        len: 0,
        extent: 0,
        generation: 0,
        frame: 0,
        now: bytemuck::zeroed(),
        is_changed: false,
        tree: Ledger::EMPTY,
        pool: Pool::UNUSED,
        displaced: 0,
        cached: 0,
        began: 0,
        ended: 0,
        touching: 0,
        linked: 0,
        is_updating: false,
        candidates: 0,
        externals: 0,
        tables: StoredTables::NONE,
        has_had_ground: false,
        lanes: 0,
    };

    #[inline]
    pub(super) fn backend(&self) -> Backend {
        Backend::best().narrowed(self.lanes.wrapping_sub(1).saturating_add(1))
    }
}

#[inline]
pub(super) fn stale(Handle { index, generation }: Handle) -> Error {
    Error::StaleHandle { index, generation }
}

#[inline(always)]
fn find<'w, 'a>(
    entries: &'w mut [Entry],
    slots: &'w mut [Slot<'a>],
    handle: Handle,
) -> Result<(&'w mut Entry, &'w mut Slot<'a>), Error> {
    let found = entries.get_mut(handle.index as usize).zip(slots.get_mut(handle.index as usize));
    found
        .filter(|(entry, _)| entry.generation == handle.generation && handle.generation != 0)
        .ok_or(stale(handle))
}

/// How storing a shape has changed a collider: not at all, within one kind, or to another kind. The new bounds may be
/// any empty AABB, and not only `Aabb::EMPTY`.
pub(super) enum Change {
    None,
    Move(Aabb),
    Kind(Aabb),
}

/// Mutable access to a world. Most moves need only this, and so skip the cost of splitting its chunks into a
/// `Workspace`.
pub(crate) struct Editor<'w, 'a> {
    pub(super) state: &'w mut State,
    pub(super) regions: RegionsMut<'w, 'a>,
}

impl<'w, 'a> Editor<'w, 'a> {
    /// The entries and slots, up to the highest index that has been used.
    #[inline(always)]
    fn used(&mut self) -> (&mut [Entry], &mut [Slot<'a>]) {
        let (entries, slots) = (all_as_entries(self.regions.1), &mut *self.regions.0);
        let len = self.state.extent.min(entries.len()).min(slots.len());
        (&mut entries[..len], &mut slots[..len])
    }

    #[inline]
    pub(super) fn find(&mut self, handle: Handle) -> Result<(&mut Entry, &mut Slot<'a>), Error> {
        let (entries, slots) = self.used();
        find(entries, slots, handle)
    }

    /// Gives each collider its shape, and a new fat box if it needs one. `store` writes a shape into a slot, and tells
    /// what has changed. A collider that changes its kind gets `flags`.
    #[inline(always)]
    pub(super) fn set_each<S>(
        &mut self,
        colliders: &[Handle],
        shapes: &[S],
        flags: Flags,
        store: impl Fn(&mut AnyShape<'a>, &S) -> Change,
    ) -> Result<(), Error> {
        let (mut rest, now) = (colliders.iter().zip(shapes), self.state.now);
        let mut ahead = colliders.get(PREFETCHED..).unwrap_or_default().iter();
        let mut care = Care::Nearby;
        let result = loop {
            let ((entries, slots), mut has_moved) = (self.used(), false);
            // Few moves leave their fat box, so this inner loop calls nothing.
            let displaced = loop {
                let Some((&handle, shape)) = rest.next() else { break Ok(None) };
                if let Some(next) = ahead.next() {
                    prefetch(
                        slots
                            .as_ptr()
                            .wrapping_add(next.index as usize)
                            .wrapping_byte_add(core::mem::offset_of!(Slot, shape)),
                    );
                    prefetch(entries.as_ptr().wrapping_add(next.index as usize));
                }
                let Ok((entry, slot)) = find(entries, slots, handle) else {
                    break Err(stale(handle));
                };
                match store(&mut slot.shape, shape) {
                    Change::None => {}
                    Change::Move(bounds)
                        if entry.move_within(&bounds, slot.margin, now, handle.index) =>
                    {
                        has_moved = true
                    }
                    Change::Move(bounds) => break Ok(Some((handle.index, bounds))),
                    Change::Kind(bounds) => {
                        entry.flags = entry
                            .flags
                            .only(Flags::PENDING.with(Flags::MARGIN).with(Flags::GROUP))
                            .with(Flags::REFILTERED)
                            .with(flags);
                        break Ok(Some((handle.index, bounds)));
                    }
                }
            };
            self.state.is_changed |= has_moved;
            let Ok(Some((index, bounds))) = displaced else { break displaced.map(drop) };
            // Placing bounds anywhere is quick but needs a rebuild afterwards, which only a call with many colliders
            // repays.
            if self.state.tree.is_many(colliders.len()) && self.state.tree.has_placed_many() {
                care = Care::Anywhere;
            }
            self.refatten(index, bounds, care);
        };
        if care == Care::Anywhere {
            self.split().tree().rebuild();
        }
        result
    }

    #[inline]
    pub(super) fn split(&mut self) -> Workspace<'_, 'a> {
        let (slots, colliders, pairs) = &mut self.regions;
        let (entries, partners, rest) = split_mut(self.state.capacity, colliders);
        Workspace { state: self.state, slots, entries, partners, rest, pairs }
    }

    /// Gives a collider new bounds, which may be empty, and a new fat box around them.
    #[cold]
    #[inline(never)]
    fn refatten(&mut self, index: u32, bounds: Aabb, care: Care) {
        let Some(entry) = all_as_entries(self.regions.1).get_mut(index as usize) else { return };
        let (bounds, seed) =
            (bounds.aabb(), index ^ (self.state.frame as u32).wrapping_mul(0x85eb_ca6b));
        // A single move does not predict another, so a collider gets room to move only from its second recent change
        // on.
        let is_moving = self.state.now.since(entry.changed) < REST;
        let margin = self.regions.0.get(index as usize).map_or(0.0, |slot| slot.margin);
        let fat = if is_moving { fattened(entry, &bounds, margin, seed) } else { None };
        (entry.min, entry.max, entry.fat) =
            (bounds.min, bounds.max, fat.unwrap_or_else(|| snug(&bounds, margin)));
        entry.flags = entry.flags.without(Flags::CACHED).with(if fat.is_some() {
            Flags::CACHED
        } else {
            Flags::NONE
        });
        self.split().place(index, care);
    }

    pub(super) fn remove(&mut self, handle: Handle) -> Result<(), Error> {
        let (frame, (entry, slot)) = (self.state.frame, self.find(handle)?);
        // Record the departure only of the collider that the last update saw, since no other has pairs to end.
        if !entry.has(Flags::REPLACED) {
            (slot.departed, entry.departed) =
                (Departed { frame, word: slot.word }, handle.generation);
        }
        (entry.generation, entry.fat, entry.flags) =
            (0, Aabb::EMPTY, entry.flags.with(Flags::REPLACED));
        let mut world = self.split();
        world.lists().vacancies.toggle(handle.index as usize);
        world.state.len -= 1;
        world.place(handle.index, Care::Nearby);
        Ok(())
    }

    /// Sets a collider's margin. `margin` must be finite, and not negative.
    pub(super) fn set_margin(&mut self, handle: Handle, margin: f32) -> Result<(), Error> {
        let (now, (entry, slot)) = (self.state.now, self.find(handle)?);
        let (bounds, had_one) = (entry.bounds(), entry.has(Flags::MARGIN));
        if core::mem::replace(&mut slot.margin, margin) == margin {
            return Ok(());
        }
        entry.flags = if margin > 0.0 {
            entry.flags.with(Flags::MARGIN)
        } else {
            entry.flags.without(Flags::MARGIN)
        };
        // If the collider had no margin, its cached pairs may lack the `WATCHED` bit, so they must be found again.
        if had_one && entry.move_within(&bounds, margin, now, handle.index) {
            self.state.is_changed = true;
        } else {
            self.refatten(handle.index, bounds, Care::Nearby);
        }
        Ok(())
    }

    pub(super) fn set_group(&mut self, handle: Handle, group: u32) -> Result<(), Error> {
        let (entry, slot) = self.find(handle)?;
        if core::mem::replace(&mut slot.group, group) != group {
            let has_one = if group == 0 { Flags::NONE } else { Flags::GROUP };
            entry.flags = entry.flags.without(Flags::GROUP).with(has_one).with(Flags::REFILTERED);
            self.split().displace(handle.index);
        }
        Ok(())
    }

    pub(super) fn set_layers(&mut self, handle: Handle, layers: Layers) -> Result<(), Error> {
        let (entry, slot) = self.find(handle)?;
        if core::mem::replace(&mut slot.layers, layers) != layers {
            entry.flags = entry.flags.with(Flags::REFILTERED);
            self.split().place(handle.index, Care::Nearby);
        }
        Ok(())
    }
}

/// An [`Editor`] whose chunks have been split into their sections.
pub(super) struct Workspace<'w, 'a> {
    pub state: &'w mut State,
    pub slots: &'w mut [Slot<'a>],
    pub entries: &'w mut [Entry],
    pub partners: &'w mut [Partners],
    /// The colliders' chunks after the entries and partners: the tree, and then the lists.
    pub rest: &'w mut [Chunk],
    pub pairs: &'w mut [Chunk],
}

impl<'a> Workspace<'_, 'a> {
    /// Initialises memory, whatever it holds, as that of an empty world.
    pub(super) fn prepare(state: &mut State, (slots, colliders, _): RegionsMut) {
        slots.fill(Slot::EMPTY);
        colliders.fill(Chunk::ZERO);
        state.now = Stamp::of(state.frame);
        let (entries, _, rest) = split_mut(slots.len(), colliders);
        // Mark each fat box as empty, since zeros would be a point at the origin. A restored handle may leave unused
        // indices below it, and an update can visit those.
        entries.iter_mut().for_each(|entry| entry.fat = Aabb::EMPTY);
        let (tree, _) = tree_and_lists(slots.len(), rest);
        (state.capacity, state.tree) = (slots.len(), Ledger::new(slots.len(), tree));
    }

    #[inline]
    fn lists(&mut self) -> Lists<'_> {
        tree_and_lists(self.state.capacity, self.rest).1
    }

    #[inline]
    pub(super) fn tree(&mut self) -> Changing<'_> {
        let backend = self.state.backend();
        Changing::new(&mut self.state.tree, self.rest, backend)
    }

    /// The handle that the next collider gets. Its index is the capacity if the world is full.
    pub(super) fn next_handle(&mut self) -> Handle {
        let generation = self.state.generation.wrapping_add(1).max(1);
        Handle { index: self.lists().vacancies.lowest() as u32, generation }
    }

    /// Adds a collider with an empty shape. The handle's index must be below the capacity, and its generation not zero.
    pub(super) fn add(&mut self, handle: Handle, layers: Layers, word: u64) -> Result<(), Error> {
        let (index, frame) = (handle.index as usize, self.state.frame);
        let (Some(entry), Some(slot)) = (self.entries.get_mut(index), self.slots.get_mut(index))
        else {
            return Err(stale(handle));
        };
        if entry.generation != 0 {
            return Err(Error::HandleInUse { index: handle.index });
        }
        // A rollback may bring back the very collider that the last update saw, and its pairs then go on.
        let is_back = slot.departed.frame == frame && entry.departed == handle.generation;
        entry.flags = entry.flags.only(Flags::DISPLACED).with(if is_back {
            Flags::REFILTERED
        } else {
            Flags::REPLACED
        });
        (entry.generation, entry.min, entry.max) =
            (handle.generation, Aabb::EMPTY.min, Aabb::EMPTY.max);
        (slot.shape, slot.layers, slot.word, slot.margin, slot.group) =
            (AnyShape::Aabb(Aabb::EMPTY), layers, word, 0.0, 0);
        self.lists().vacancies.toggle(index);
        (self.state.len, self.state.extent) =
            (self.state.len + 1, self.state.extent.max(index + 1));
        self.displace(handle.index);
        Ok(())
    }

    /// Stores a collider's fat box and layers in the tree, and has the next update find its candidates afresh.
    fn place(&mut self, index: u32, care: Care) {
        if let (Some(&Entry { fat, .. }), Some(&Slot { layers, .. })) =
            (self.entries.get(index as usize), self.slots.get(index as usize))
        {
            let mut tree = self.tree();
            tree.place(index, &fat, layers, care);
            if care == Care::Nearby {
                tree.rebuild_if_neglected();
            }
        }
        self.displace(index);
    }

    /// Has the next update find a collider's candidates afresh.
    fn displace(&mut self, index: u32) {
        let Some(entry) = self.entries.get_mut(index as usize) else { return };
        let list = tree_and_lists(self.state.capacity, self.rest).1.displaced;
        entry.displace(index, self.state.now, (list, &mut self.state.displaced));
        self.state.is_changed = true;
        // Prefetch the collider's partners, which the update's search reads first.
        prefetch(self.partners.as_ptr().wrapping_add(index as usize));
    }

    /// Drops the cache, so that the next update finds all pairs afresh.
    pub(super) fn forget_candidates(&mut self) {
        self.state.cached = 0;
        for index in 0..self.state.extent {
            if let Some(entry) = self.entries.get_mut(index) {
                entry.flags = entry.flags.without(Flags::CACHED);
            }
            self.displace(index as u32);
        }
    }

    /// Makes this world a copy of `from`. It must have just been prepared, with room for the first `extent` indices.
    pub(super) fn copy(&mut self, from: &Contents<'_, 'a>, extent: usize) {
        let (tree, capacity) = (self.state.tree.clone(), self.state.capacity);
        *self.state = State {
            capacity,
            extent,
            lanes: self.state.lanes,
            tree,
            pool: Pool::UNUSED,
            displaced: 0,
            cached: 0,
            now: Stamp::of(from.state.frame),
            ..from.state.clone()
        };
        let (nodes, began, ended) = PairLists::view(from.pairs);
        let lists = PairLists::new(self.pairs);
        for (own, old, len) in
            [(lists.began, began, from.state.began), (lists.ended, ended, from.state.ended)]
        {
            own.iter_mut().zip(old).take(len).for_each(|(slot, event)| *slot = *event);
        }

        let backend = self.state.backend();
        let mut treaps = Treaps { nodes: lists.nodes, pool: &mut self.state.pool };
        for (own, old) in self.partners.iter_mut().zip(from.partners) {
            old.for_each(nodes, |other, link| own.relink(&mut treaps, other, [Link::Apart, link]));
        }
        let (tree, Lists { mut vacancies, .. }) = tree_and_lists(capacity, self.rest);
        let mut tree = Changing::new(&mut self.state.tree, tree, backend);
        let (sources, targets) =
            (from.entries.iter().zip(from.slots), self.entries.iter_mut().zip(&mut *self.slots));
        for (index, ((old, shape), (entry, slot))) in sources.zip(targets).take(extent).enumerate()
        {
            let flags = old.flags.without(Flags::DISPLACED).without(Flags::CACHED);
            (*entry, *slot) = (Entry { flags, ..*old }, *shape);
            if entry.generation != 0 {
                vacancies.toggle(index);
                tree.place(index as u32, &entry.fat, slot.layers, Care::Anywhere);
            }
        }
        tree.rebuild();
        if from.state.is_changed {
            self.forget_candidates();
        }
    }
}

#[cfg(feature = "alloc")]
#[test]
fn a_world_that_is_never_updated_stays_quick_to_search() {
    use alloc::vec::Vec;

    use crate::{Sphere, Vec3, VecWorld};

    const LEN: u32 = 20_000;
    let ball = |seed: u32, offset: f32| {
        let along =
            |odd: u32| (seed.wrapping_mul(odd).rotate_left(13).wrapping_mul(odd) >> 24) as f32;
        Sphere::new(
            Vec3::new(along(0x9e37_79b1) + offset, along(0x85eb_ca6b), along(0xc2b2_ae35)),
            2.0,
        )
    };
    // The blocks that a search tests, beyond those that it would in a fresh tree.
    let wasted = |world: &mut VecWorld, offset: f32| {
        let mut editor = world.edit();
        let mut split = editor.split();
        let search = |seed: u32| {
            split.tree().each_meeting(&ball(!seed, offset).aabb(), Layers::ALL, &mut |_| {})
        };
        (0..100).map(search).sum::<usize>() / 100
    };
    let mut world = VecWorld::new();
    let handles =
        Vec::from_iter((0..LEN).map(|seed| world.insert(ball(seed, 0.0), Layers::ALL, 0).unwrap()));
    assert!(wasted(&mut world, 0.0) < 20);
    for (round, offset) in (1..).zip([0.0, 0.0, 0.0, 1e3, 1e3, 0.0]) {
        let jumped = Vec::from_iter((0..LEN * 9 / 10).map(|seed| ball(seed + round * LEN, offset)));
        if round % 3 == 2 {
            world.set_all(&handles[..jumped.len()], &jumped).unwrap();
        } else {
            handles.iter().zip(jumped).for_each(|(&handle, ball)| world.set(handle, ball).unwrap());
        }
        assert!(wasted(&mut world, offset) < 20, "round {round}: {}", wasted(&mut world, offset));
    }
}
