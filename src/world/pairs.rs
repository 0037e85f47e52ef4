//! What an update has found.

use core::ops::Range;

use super::contents::Contents;
use super::memory::{Event, IndexPair, PairLists};
use super::partners::Link;
use super::{Handle, WorldManifolds};
use crate::Error;
use crate::bsp::Wanted;
use crate::fixed::Assured;
use crate::tree::Layers;

/// The pairs of a world, as of its last update. Each has the lower index first, and they come in that order.
///
/// Two colliders touch if their layers interact, their AABBs meet, and the one-pair call says so. Two levels never do,
/// and nor do two of one [group](crate::World::set_group).
///
/// ```
/// use widehit::{Aabb, Layers, Sphere, VecWorld};
///
/// let mut world = VecWorld::new();
/// let trap = world.insert(Aabb::new([0.0; 3], [1.0; 3]), Layers::ALL, 0)?;
/// let mouse = world.insert(Sphere::new([0.5; 3], 0.1), Layers::ALL, 7)?;
/// world.update()?;
/// assert!(world.pairs()?.began().eq([(trap, mouse)]));
///
/// world.remove(mouse)?;
/// world.update()?;
/// let pairs = world.pairs()?;
/// assert!(pairs.ended().eq([(trap, mouse)]) && pairs.word(mouse)? == 7);
/// # Ok::<(), widehit::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct WorldPairs<'w>(pub(super) Contents<'w, 'w>);

impl<'w> WorldPairs<'w> {
    /// The pairs that touch, and did not at the update before.
    pub fn began(self) -> impl ExactSizeIterator<Item = (Handle, Handle)> + Clone + use<'w> {
        let (_, began, _) = PairLists::view(self.0.pairs);
        began.iter().take(self.0.state.began).map(move |&event| self.named(event))
    }

    /// The pairs that touched at the update before, and no longer do. If a collider was removed, its handle is stale.
    pub fn ended(self) -> impl ExactSizeIterator<Item = (Handle, Handle)> + Clone + use<'w> {
        let (_, _, ended) = PairLists::view(self.0.pairs);
        ended.iter().take(self.0.state.ended).map(move |&event| self.named(event))
    }

    /// All pairs that touch, those at rest included. It looks at every collider.
    pub fn touching(self) -> impl Iterator<Item = (Handle, Handle)> + Clone + use<'w> {
        let touching =
            self.links(0..self.0.state.extent).filter(|(_, link)| *link == Link::Touching);
        touching.map(move |([a, b], _)| (self.0.handle(a), self.0.handle(b)))
    }

    /// The number of pairs that touch.
    pub fn count(self) -> usize {
        self.0.state.touching
    }

    /// The colliders that touch this one, in order: all that are in a trigger, say.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn partners(
        self,
        collider: Handle,
    ) -> Result<impl Iterator<Item = Handle> + Clone + use<'w>, Error> {
        self.0.slot(collider)?;
        let partners = self.0.partners.get(collider.index as usize).copied().assured();
        let all = partners.from(PairLists::view(self.0.pairs).0, 0);
        Ok(all
            .filter(|(_, link)| *link == Link::Touching)
            .map(move |(index, _)| self.0.handle(index)))
    }

    /// The manifolds of the pairs that touch, and of those that are within the sum of their colliders'
    /// [margins](crate::World::set_margin).
    ///
    /// Their points are up to that sum apart; in a pair that touches, up to `margin` if that is more.
    pub fn manifolds(self, margin: f32) -> WorldManifolds<'w> {
        let firsts = [0, self.0.state.extent];
        WorldManifolds { pairs: self, firsts, wanted: Wanted::within(margin), layers: Layers::ALL }
    }

    /// The word of a collider, or of one that [`ended`](Self::ended) names because it was removed.
    ///
    /// # Errors
    /// If the handle is stale otherwise.
    pub fn word(self, collider: Handle) -> Result<u64, Error> {
        self.0
            .slot(collider)
            .map(|slot| slot.word)
            .or_else(|stale| self.last_word(collider).ok_or(stale))
    }

    /// The word of a collider which was removed just before the last update.
    fn last_word(self, Handle { index, generation }: Handle) -> Option<u64> {
        let (entry, slot) =
            (self.0.entries.get(index as usize)?, self.0.slots.get(index as usize)?);
        let is_recent = generation != 0
            && entry.departed == generation
            && slot.departed.frame + 1 == self.0.state.frame;
        is_recent.then_some(slot.departed.word)
    }

    /// The pairs that touch or are near, and whose lower index is one of the `firsts`.
    #[inline]
    pub(super) fn links(
        self,
        firsts: Range<usize>,
    ) -> impl Iterator<Item = (IndexPair, Link)> + Clone + use<'w> {
        let (nodes, all) =
            (PairLists::view(self.0.pairs).0, self.0.partners.get(firsts.clone()).assured());
        firsts.zip(all).flat_map(move |(a, partners)| {
            partners.from(nodes, a as u32).map(move |(b, link)| ([a as u32, b], link))
        })
    }

    #[inline]
    fn named(&self, event: Event) -> (Handle, Handle) {
        let name = |(index, is_removed): (u32, bool)| {
            let generations =
                self.0.entries.get(index as usize).map(|it| [it.generation, it.departed]);
            Handle { index, generation: generations.assured()[usize::from(is_removed)] }
        };
        let [first, second] = event.sides();
        (name(first), name(second))
    }
}

debug_summary!(WorldPairs<'_>, |it| began: it.0.state.began, ended: it.0.state.ended, touching: it.count());
