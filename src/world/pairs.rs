//! What an update has found.

use core::fmt;

use super::memory::{DEPARTED, Departed, Pair, PairLists};
use super::partners::keys_from;
use super::view::Contents;
use super::{Handle, WorldManifolds};
use crate::Error;
use crate::math;

/// The pairs of a world, as of its last update. Each has the lower index first, and they come in that order.
///
/// Two colliders touch if their layers interact, their AABBs meet, and the one-pair call says so. Two levels never do.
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
        began.iter().take(self.0.state.began).map(move |&pair| self.named(pair))
    }

    /// The pairs that touched at the update before, and no longer do. If a collider was removed, its handle is stale.
    pub fn ended(self) -> impl ExactSizeIterator<Item = (Handle, Handle)> + Clone + use<'w> {
        let name = move |marked: u32| {
            let index = marked & !DEPARTED;
            match Some(index).filter(|_| marked != index).and_then(|index| self.departed(index)) {
                Some(Departed { generation, .. }) => Handle { index, generation },
                None => self.0.handle(index),
            }
        };
        let (_, _, ended) = PairLists::view(self.0.pairs);
        ended.iter().take(self.0.state.ended).map(move |&[a, b]| (name(a), name(b)))
    }

    /// All pairs that touch, those at rest included. It looks at every collider.
    pub fn touching(self) -> impl Iterator<Item = (Handle, Handle)> + Clone + use<'w> {
        self.indices().map(move |pair| self.named(pair))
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
        Ok(self.partners_from(collider.index, 0).map(move |index| self.0.handle(index)))
    }

    /// The manifolds of the pairs that touch, with their points up to `margin` apart.
    pub fn manifolds(self, margin: f32) -> WorldManifolds<'w> {
        WorldManifolds { pairs: self, margin: math::max(margin, 0.0) }
    }

    /// The word of a collider, or of one that [`ended`](Self::ended) names because it was removed.
    ///
    /// # Errors
    /// If the handle is stale otherwise.
    pub fn word(self, collider: Handle) -> Result<u64, Error> {
        let departed =
            self.departed(collider.index).filter(|it| it.generation == collider.generation);
        self.0
            .slot(collider)
            .map(|slot| slot.word)
            .or_else(|stale| departed.map(|it| it.word).ok_or(stale))
    }

    /// The collider that had this index at the update before, if that has been removed since.
    fn departed(self, index: u32) -> Option<Departed> {
        let departed = self
            .0
            .slots
            .get(index as usize)
            .filter(|_| (index as usize) < self.0.state.extent)?
            .departed;
        (departed.generation != 0 && departed.frame + 1 == self.0.state.frame).then_some(departed)
    }

    fn partners_from(self, index: u32, least: u32) -> impl Iterator<Item = u32> + Clone + use<'w> {
        let root = self.0.entries.get(index as usize).map_or(0, |entry| entry.partners);
        keys_from(PairLists::view(self.0.pairs).0, root, least)
    }

    pub(super) fn indices(self) -> impl Iterator<Item = Pair> + Clone + use<'w> {
        let (nodes, entries) =
            (PairLists::view(self.0.pairs).0, self.0.entries.iter().take(self.0.state.extent));
        entries.enumerate().flat_map(move |(a, entry)| {
            keys_from(nodes, entry.partners, a as u32).map(move |b| [a as u32, b])
        })
    }

    #[inline]
    fn named(self, [a, b]: Pair) -> (Handle, Handle) {
        (self.0.handle(a), self.0.handle(b))
    }
}

impl fmt::Debug for WorldPairs<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("WorldPairs")
            .field("began", &self.0.state.began)
            .field("ended", &self.0.state.ended)
            .field("touching", &self.count())
            .finish()
    }
}
