//! Changes to a world, whatever its memory. The tree follows each at once, and the pairs at the next update.

use super::entry::{Entry, Kind, fattened, snug};
use super::hulls::HullTests;
use super::memory::{Departed, Lists, PairLists, entries_mut, tree_and_lists};
use super::partners::{Partners, Pool, keys_from};
use super::view::Contents;
use super::{AnyShape, Handle, Slot};
use crate::Error;
use crate::lanes::{Backend, Chunk};
use crate::shape::{Aabb, Layout, Sphere};
use crate::tree::{Changing, Layers, Ledger, holds};

/// A fat box that is this many times as large as its collider is left from before that shrank.
const TOO_FAT: f32 = 16.0;

/// All of a world that is not in its memory. It starts as zeros.
#[derive(Clone)]
pub(super) struct State {
    /// Zero until the memory has been prepared.
    pub capacity: usize,
    pub len: usize,
    /// No collider has had this index, or a higher one.
    pub extent: usize,
    /// That of the newest handle.
    pub generation: u32,
    /// The number of updates so far.
    pub frame: u64,
    pub is_changed: bool,
    pub tree: Ledger,
    pub pool: Pool,
    /// The lengths of the lists of these names.
    pub displaced: usize,
    pub cached: usize,
    pub began: usize,
    pub ended: usize,
    pub touching: usize,
    /// The candidates that the last update would have liked to cache.
    pub candidates: usize,
    pub hull_tests: Option<&'static HullTests>,
    /// The lanes of the back end, or zero for the best.
    pub lanes: usize,
}

impl State {
    pub(super) const EMPTY: Self = Self {
        capacity: 0,
        len: 0,
        extent: 0,
        generation: 0,
        frame: 0,
        is_changed: false,
        tree: Ledger::EMPTY,
        pool: Pool::UNUSED,
        displaced: 0,
        cached: 0,
        began: 0,
        ended: 0,
        touching: 0,
        candidates: 0,
        hull_tests: None,
        lanes: 0,
    };

    #[inline]
    pub(super) fn backend(&self) -> Backend {
        Backend::best().narrowed(self.lanes.wrapping_sub(1).saturating_add(1))
    }
}

#[inline(always)]
fn girth(bounds: &Aabb) -> f32 {
    bounds.max.wide::<f32>().sum() - bounds.min.wide::<f32>().sum()
}

#[cold]
pub(super) fn stale(Handle { index, generation }: Handle) -> Error {
    Error::StaleHandle { index, generation }
}

pub(crate) struct Editor<'w, 'a> {
    pub(super) state: &'w mut State,
    pub(super) slots: &'w mut [Slot<'a>],
    pub(super) entries: &'w mut [Entry],
    /// The other chunks of the colliders.
    pub(super) rest: &'w mut [Chunk],
    pub(super) pairs: &'w mut [Chunk],
}

impl<'w, 'a> Editor<'w, 'a> {
    #[inline]
    pub(super) fn new(
        state: &'w mut State,
        (slots, colliders, pairs): (&'w mut [Slot<'a>], &'w mut [Chunk], &'w mut [Chunk]),
    ) -> Self {
        let (entries, rest) = entries_mut(state.capacity, colliders);
        Self { state, slots, entries, rest, pairs }
    }

    /// Makes memory with any contents that of an empty world.
    pub(super) fn prepare(
        state: &mut State,
        (slots, colliders, _): (&mut [Slot], &mut [Chunk], &mut [Chunk]),
    ) {
        slots.fill(Slot::EMPTY);
        colliders.fill(Chunk::ZERO);
        let (_, tree) = entries_mut(slots.len(), colliders);
        (state.capacity, state.tree) = (slots.len(), Ledger::new(slots.len(), tree));
    }

    #[inline]
    fn lists(&mut self) -> Lists<'_> {
        tree_and_lists(self.state.capacity, self.rest).1
    }

    #[inline]
    pub(super) fn slot(&mut self, handle: Handle) -> Result<&mut Slot<'a>, Error> {
        match (self.entries.get(handle.index as usize), self.slots.get_mut(handle.index as usize)) {
            (Some(entry), Some(slot))
                if entry.generation == handle.generation && entry.generation != 0 =>
            {
                Ok(slot)
            }
            _ => Err(stale(handle)),
        }
    }

    /// The handle that the next collider gets. Its index is the capacity if the world is full.
    pub(super) fn next_handle(&mut self) -> Handle {
        let generation = self.state.generation.wrapping_add(1).max(1);
        Handle { index: self.lists().vacancies.lowest() as u32, generation }
    }

    /// Adds a collider with an empty shape. Its index is below the capacity.
    pub(super) fn add(&mut self, handle: Handle, layers: Layers, word: u64) -> Result<(), Error> {
        let (index, frame) = (handle.index as usize, self.state.frame);
        let (Some(entry), Some(slot), 1..) =
            (self.entries.get_mut(index), self.slots.get_mut(index), handle.generation)
        else {
            return Err(stale(handle));
        };
        if entry.generation != 0 {
            return Err(Error::HandleInUse { index: handle.index });
        }
        // A rollback may bring back the very collider that the last update saw, and its pairs then go on.
        let is_back = slot.departed.frame == frame && slot.departed.generation == handle.generation;
        entry.flags = entry.flags & Entry::DISPLACED | if is_back { 0 } else { Entry::REPLACED };
        (entry.generation, entry.min, entry.max) =
            (handle.generation, Aabb::EMPTY.min, Aabb::EMPTY.max);
        entry.fat = Aabb::EMPTY;
        (slot.shape, slot.layers, slot.word) = (AnyShape::Sphere(Sphere::EMPTY), layers, word);
        self.lists().vacancies.toggle(index);
        (self.state.len, self.state.extent) =
            (self.state.len + 1, self.state.extent.max(index + 1));
        self.displace(handle.index);
        Ok(())
    }

    pub(super) fn remove(&mut self, handle: Handle) -> Result<(), Error> {
        let (frame, slot) = (self.state.frame, self.slot(handle)?);
        if slot.departed.frame != frame || slot.departed.generation == 0 {
            slot.departed = Departed { frame, word: slot.word, generation: handle.generation };
        }
        if let Some(entry) = self.entries.get_mut(handle.index as usize) {
            (entry.generation, entry.fat) = (0, Aabb::EMPTY);
            entry.flags |= Entry::REPLACED;
        }
        self.lists().vacancies.toggle(handle.index as usize);
        self.state.len -= 1;
        self.place(handle.index);
        Ok(())
    }

    pub(super) fn set_layers(&mut self, handle: Handle, layers: Layers) -> Result<(), Error> {
        if core::mem::replace(&mut self.slot(handle)?.layers, layers) != layers {
            self.place(handle.index);
        }
        Ok(())
    }

    /// A collider's shape has changed. While it stays in its fat box, its candidates stay the same.
    #[inline(always)]
    pub(super) fn note_move(&mut self, index: u32, bounds: &Aabb, Kind(kind): Kind) {
        let (Some(entry), frame) = (self.entries.get_mut(index as usize), self.state.frame as u32)
        else {
            return;
        };
        let is_held = holds(&entry.fat, bounds)
            & !bounds.is_empty()
            & (girth(&entry.fat) <= TOO_FAT * girth(bounds));
        if is_held & entry.is_awake(frame) & (entry.flags & (Entry::AABB | Entry::LEVEL) == kind) {
            (entry.min, entry.max, entry.changed) = (bounds.min, bounds.max, frame);
            self.state.is_changed = true;
        } else {
            self.refatten(index, bounds, kind);
        }
    }

    #[inline(never)]
    fn refatten(&mut self, index: u32, bounds: &Aabb, kind: u32) {
        let Some(entry) = self.entries.get_mut(index as usize) else { return };
        let seed = index ^ (self.state.frame as u32).wrapping_mul(0x85eb_ca6b);
        let fat = fattened(&entry.bounds(), bounds, seed);
        (entry.min, entry.max, entry.fat) =
            (bounds.min, bounds.max, fat.unwrap_or_else(|| snug(bounds)));
        let kept = entry.flags & (Entry::DISPLACED | Entry::REPLACED);
        entry.flags = kept | kind | if fat.is_some() { Entry::CACHED } else { 0 };
        self.place(index);
    }

    /// Tells the tree of a collider's fat box and layers.
    fn place(&mut self, index: u32) {
        if let (Some(entry), Some(slot)) =
            (self.entries.get(index as usize), self.slots.get(index as usize))
        {
            let backend = self.state.backend();
            Changing::new(&mut self.state.tree, self.rest, backend).place(
                index,
                &entry.fat,
                slot.layers,
            );
        }
        self.displace(index);
    }

    /// Has the next update find a collider's candidates afresh.
    fn displace(&mut self, index: u32) {
        let Some(entry) = self.entries.get_mut(index as usize) else { return };
        let (is_listed, frame, end) =
            (entry.has(Entry::DISPLACED), self.state.frame as u32, self.state.displaced);
        (entry.flags, entry.changed, self.state.is_changed) =
            (entry.flags | Entry::DISPLACED, frame, true);
        if !is_listed && let Some(slot) = self.lists().displaced.get_mut(end) {
            *slot = index;
            self.state.displaced += 1;
        }
    }

    /// Drops the cache, so that the next update finds all pairs afresh.
    pub(super) fn forget_candidates(&mut self) {
        self.state.cached = 0;
        for index in 0..self.state.extent {
            if let Some(entry) = self.entries.get_mut(index) {
                entry.flags &= !Entry::CACHED;
            }
            self.displace(index as u32);
        }
    }

    /// Fills a world that has just been prepared, and has room for all of `from`.
    pub(super) fn copy(&mut self, from: &Contents<'_, 'a>) {
        let (tree, capacity) = (self.state.tree.clone(), self.state.capacity);
        *self.state = State {
            capacity,
            tree,
            pool: Pool::UNUSED,
            displaced: 0,
            cached: 0,
            ..from.state.clone()
        };
        let (nodes, began, ended) = PairLists::view(from.pairs);
        let lists = PairLists::new(self.pairs);
        lists
            .began
            .iter_mut()
            .zip(began)
            .take(from.state.began)
            .for_each(|(slot, pair)| *slot = *pair);
        lists
            .ended
            .iter_mut()
            .zip(ended)
            .take(from.state.ended)
            .for_each(|(slot, pair)| *slot = *pair);

        let (mut partners, backend) =
            (Partners { nodes: lists.nodes, pool: &mut self.state.pool }, from.state.backend());
        let (tree, Lists { mut vacancies, .. }) = tree_and_lists(capacity, self.rest);
        let mut tree = Changing::new(&mut self.state.tree, tree, backend);
        let (sources, targets) =
            (from.entries.iter().zip(from.slots), self.entries.iter_mut().zip(&mut *self.slots));
        for (index, ((old, shape), (entry, slot))) in
            sources.zip(targets).take(from.state.extent).enumerate()
        {
            let flags = old.flags & !(Entry::DISPLACED | Entry::CACHED);
            (*entry, *slot) = (Entry { flags, partners: 0, ..*old }, *shape);
            keys_from(nodes, old.partners, 0)
                .for_each(|other| partners.insert(&mut entry.partners, other));
            if entry.generation != 0 {
                vacancies.toggle(index);
                tree.place(index as u32, &entry.fat, slot.layers);
            }
        }
        tree.rebuild();
        if from.state.is_changed {
            self.forget_candidates();
        }
    }
}
