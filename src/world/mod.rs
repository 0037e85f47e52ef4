//! Colliders by handle, that come, go and move.
//!
//! Each has a fat box in one changing tree, which `edit` keeps right at every change, so `view` can search it at any
//! time. `update` finds which pairs have begun and ended, and `partners` holds those that touch.

mod any;
mod cache;
pub(crate) mod collider;
mod compounds;
mod constructors;
mod contacts;
mod contents;
mod edit;
mod entry;
mod external;
mod fat_box;
mod fellows;
mod ground;
mod growth;
mod handle;
mod lending;
mod manifolds;
mod many;
mod memory;
#[cfg(all(feature = "alloc", target_has_atomic = "ptr"))]
mod owning;
mod pair_tests;
mod pairs;
mod partners;
mod rays;
mod shape;
#[cfg(all(feature = "alloc", target_has_atomic = "ptr"))]
mod shared;
mod swings;
mod tables;
mod treap;
mod update;
mod vacancies;
mod view;

pub use constructors::ArrayWorld;
#[cfg(feature = "alloc")]
pub use constructors::VecWorld;
pub use contacts::ViewContacts;
use contents::Contents;
use edit::{Editor, State};
pub(crate) use handle::Spot;
pub use handle::{Handle, Part};
pub use lending::{LendingWorld, Loan, LoanedWorld, OnLoan};
pub use manifolds::WorldManifolds;
#[cfg(feature = "alloc")]
pub use memory::HeapWorld;
use memory::pairs_in;
pub use memory::{AnyWorldMemory, InlineWorld, LentWorld, Slot, WorldMemory};
#[cfg(all(feature = "alloc", target_has_atomic = "ptr"))]
pub use owning::{Owning, OwningWorld};
pub use pair_tests::PairTests;
pub use pairs::WorldPairs;
use shape::StoreIn;
pub use shape::{AnyShape, ShapeFor, WorldShape};
#[cfg(all(feature = "alloc", target_has_atomic = "ptr"))]
pub use shared::SharedShape;
pub(crate) use tables::WorldTables;
pub use view::WorldView;

use crate::Error;
use crate::error::most_pairs_counted;
use crate::lanes::Backend;
use crate::tree::Layers;

/// The largest margin that a collider may have: 2^24, where the contract's range ends.
const MAX_MARGIN: f32 = (1 << 24) as f32;

/// Colliders of every kind, by handle, each with layers and a word of yours.
///
/// Change it at any time. A [`view`](Self::view) always sees it as it is, and [`update`](Self::update) brings its
/// [`pairs`](Self::pairs) up to date, at a cost that follows what has changed. Results depend on its contents, and
/// not on how it came by them. A call that fails loses nothing.
///
/// It lives inline as an [`ArrayWorld`], in memory that you [lend](World::new_in), or on the heap as a `VecWorld`.
/// Those borrow their hulls, compounds and levels for life. An `OwningWorld` owns them, and a [`LendingWorld`] borrows
/// them for a frame.
///
/// ```
/// use widehit::{Aabb, ArrayWorld, Layers, Sphere};
///
/// let mut world = ArrayWorld::<16, 32>::new();
/// let goal = world.insert(Aabb::new([4.0, 0.0, -2.0], [5.0, 2.0, 2.0]), Layers::ALL, 0)?;
/// let ball = world.insert(Sphere::new([0.0, 1.0, 0.0], 0.25), Layers::ALL, 0)?;
/// for x in 0..8_u8 {
///     world.set(ball, Sphere::new([x.into(), 1.0, 0.0], 0.25))?;
///     world.update()?;
///     assert_eq!(world.pairs()?.began().eq([(goal, ball)]), x == 4);
/// }
/// # Ok::<(), widehit::Error>(())
/// ```
#[derive(Clone)]
pub struct World<M> {
    state: State,
    memory: M,
}

impl<M> World<M> {
    const fn empty_in(memory: M) -> Self {
        Self { state: State::EMPTY, memory }
    }
}

impl<'a, M: WorldMemory<'a>> World<M> {
    /// A collider's shape.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn shape(&self, collider: Handle) -> Result<AnyShape<'a>, Error> {
        Ok(self.contents().slot(collider)?.shape)
    }

    /// Becomes a copy of a world in any memory, with its handles, its pairs, and the changes that await an update.
    ///
    /// # Errors
    /// If there is no room for the highest index that its colliders or events name, or for its pairs and events.
    pub fn copy_from(&mut self, other: &World<impl WorldMemory<'a>>) -> Result<(), Error> {
        self.copy_colliders(other)
    }
}

impl<'a, M: AnyWorldMemory<'a>> World<M> {
    /// Gives a collider another shape, of any kind. That is how it moves.
    ///
    /// The same shape again costs only the comparison, so you may set everything in every frame.
    ///
    /// # Errors
    /// If the handle is stale.
    #[inline]
    pub fn set(&mut self, collider: Handle, shape: impl ShapeFor<'a, M>) -> Result<(), Error> {
        StoreIn::store_in(self, &[collider], &[shape])
    }

    /// [`set`](Self::set)s many shapes of one type, in half the time.
    ///
    /// # Errors
    /// If the lengths differ. A stale handle ends the call, and the colliders before it keep their new shapes.
    #[inline]
    pub fn set_all(
        &mut self,
        colliders: &[Handle],
        shapes: &[impl ShapeFor<'a, M>],
    ) -> Result<(), Error> {
        Error::check_len(colliders.len(), shapes.len())?;
        StoreIn::store_in(self, colliders, shapes)
    }

    /// Gives a collider other layers.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn set_layers(&mut self, collider: Handle, layers: Layers) -> Result<(), Error> {
        self.edit().set_layers(collider, layers)
    }

    /// Puts a collider in a group, or with zero in none, as a new collider is. The number is yours to choose.
    ///
    /// Colliders of one group never pair, whatever their layers. A view can [skip](WorldView::skipping_group) a group,
    /// and a walker who stands on one of its colliders is carried past them all.
    ///
    /// ```
    /// # use widehit::{Layers, Sphere, VecWorld};
    /// # let mut world = VecWorld::new();
    /// for x in [0.0, 1.0] {
    ///     let limb = world.insert(Sphere::new([x, 0.0, 0.0], 1.0), Layers::ALL, 0)?;
    ///     world.set_group(limb, 7)?;
    /// }
    /// world.update()?;
    /// assert!(world.pairs()?.count() == 0 && !world.view().skipping_group(7).overlaps(&[0.0; 3]));
    /// # Ok::<(), widehit::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn set_group(&mut self, collider: Handle, group: u32) -> Result<(), Error> {
        self.edit().set_group(collider, group)
    }

    /// Gives a collider a margin, for a solver that looks ahead. A negative or NaN one counts as zero, as a new
    /// collider's is.
    ///
    /// Two colliders that are within the sum of their margins get [manifolds](WorldPairs::manifolds), and take room as
    /// a pair does. Events and searches take no notice of margins. One may change in every frame, at a move's cost.
    ///
    /// ```
    /// # use widehit::{Aabb, Layers, Sphere, VecWorld};
    /// # let mut world = VecWorld::new();
    /// world.insert(Aabb::new([4.0, -9.0, -9.0], [4.1, 9.0, 9.0]), Layers::ALL, 0)?;
    /// let bullet = world.insert(Sphere::new([2.5, 0.0, 0.0], 0.25), Layers::ALL, 0)?;
    /// world.set_margin(bullet, 100.0 / 60.0)?; // Its speed, times the tick.
    /// world.update()?;
    /// let (pairs, mut gaps) = (world.pairs()?, Vec::new());
    /// pairs.manifolds(0.0).for_each(|_, _, patch| gaps.push(patch.distance()));
    /// assert_eq!((pairs.count(), gaps), (0, vec![1.25]));
    /// # Ok::<(), widehit::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the handle is stale, or the margin is more than 2^24.
    pub fn set_margin(&mut self, collider: Handle, margin: f32) -> Result<(), Error> {
        if margin > MAX_MARGIN {
            return Err(Error::BadArgument { rule: "a collider's margin must be at most 2^24" });
        }
        self.edit().set_margin(collider, crate::math::max(margin, 0.0))
    }

    /// Gives a collider another word.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn set_word(&mut self, collider: Handle, word: u64) -> Result<(), Error> {
        self.edit().find(collider).map(|(_, slot)| slot.word = word)
    }

    /// Removes a collider. Its index is free at once, and the next update ends its pairs.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn remove(&mut self, collider: Handle) -> Result<(), Error> {
        self.withdraw(&[collider]);
        self.edit().remove(collider)
    }

    /// A collider's layers.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn layers(&self, collider: Handle) -> Result<Layers, Error> {
        Ok(self.contents().slot(collider)?.layers)
    }

    /// A collider's group, or zero.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn group(&self, collider: Handle) -> Result<u32, Error> {
        Ok(self.contents().slot(collider)?.group)
    }

    /// A collider's margin.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn margin(&self, collider: Handle) -> Result<f32, Error> {
        Ok(self.contents().slot(collider)?.margin)
    }

    /// A collider's word.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn word(&self, collider: Handle) -> Result<u64, Error> {
        Ok(self.contents().slot(collider)?.word)
    }

    /// Removes every collider, and keeps the memory. The next update ends all pairs.
    pub fn clear(&mut self) {
        for index in 0..self.state.extent as u32 {
            // The handle of a vacant index is stale.
            let _ = self.remove(self.contents().handle(index));
        }
    }

    /// Adds a collider. `word` is yours: an entity's id, say.
    ///
    /// ```
    /// # use widehit::{Layers, Sphere, VecWorld};
    /// let mut world = VecWorld::new();
    /// let ball = world.insert(Sphere::new([0.0; 3], 1.0), Layers::ALL, 42)?;
    /// assert_eq!(world.word(ball)?, 42);
    /// assert!(world.view().overlaps(&[0.5, 0.0, 0.0])); // Searches need no update.
    /// # Ok::<(), widehit::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the world is full, or the heap has no room for it to grow.
    pub fn insert(
        &mut self,
        shape: impl ShapeFor<'a, M>,
        layers: Layers,
        word: u64,
    ) -> Result<Handle, Error> {
        self.make_room(self.len() + 1)?;
        let handle = self.edit().split().next_handle();
        self.edit().split().add(handle, layers, word)?;
        self.state.generation = handle.generation;
        self.set(handle, shape).map(|()| handle)
    }

    /// Adds a collider under a handle that it had before, or has in another world.
    ///
    /// To go on in lockstep with that world, also [set its generation](Self::set_generation).
    ///
    /// # Errors
    /// If the index is in use or beyond the capacity, the generation is zero, or the heap has no room.
    pub fn restore(
        &mut self,
        collider: Handle,
        shape: impl ShapeFor<'a, M>,
        layers: Layers,
        word: u64,
    ) -> Result<(), Error> {
        if collider.generation == 0 {
            return Err(edit::stale(collider));
        }
        self.make_room((collider.index as usize).saturating_add(1))?;
        self.edit().split().add(collider, layers, word)?;
        self.state.generation = self.state.generation.max(collider.generation);
        self.set(collider, shape)
    }

    /// Finds the pairs that have begun and ended since the last update.
    ///
    /// ```
    /// # use widehit::{Aabb, Layers, Sphere, VecWorld};
    /// # let mut world = VecWorld::new();
    /// let wall = world.insert(Aabb::new([4.0, -9.0, -9.0], [5.0, 9.0, 9.0]), Layers::ALL, 0)?;
    /// let ball = world.insert(Sphere::new([3.5, 0.0, 0.0], 1.0), Layers::ALL, 0)?;
    /// assert!(world.pairs().is_err());
    /// world.update()?;
    /// assert!(world.pairs()?.began().eq([(wall, ball)]));
    /// # Ok::<(), widehit::Error>(())
    /// ```
    ///
    /// # Errors
    /// If more pairs touch than there is room for, here or on the heap. Nothing is lost: remove or move some
    /// colliders, or [copy](Self::copy_from) the world into a larger one, and the next update reports every event.
    pub fn update(&mut self) -> Result<(), Error> {
        self.update_with(|_| ())
    }

    /// An [`update`](Self::update) whose dear part, the tests of shapes, goes to `run` for your job system to share
    /// out.
    ///
    /// The results are the same however those are split, and the update itself runs any that `run` leaves. `run` is not
    /// called if there are none, and is called again if the world has to grow.
    ///
    /// # Errors
    /// As for [`update`](Self::update).
    pub fn update_with(&mut self, mut run: impl FnMut(PairTests)) -> Result<(), Error> {
        if M::ALLOCATE.is_some() {
            return self.update_growing(&mut run);
        }
        let most_counted = most_pairs_counted(self.pair_capacity(), self.len());
        self.update_once(most_counted, &mut run)
    }

    /// The pairs that began, ended and touch.
    ///
    /// # Errors
    /// If the world has changed since its last update.
    pub fn pairs<'w>(&'w self) -> Result<WorldPairs<'w>, Error>
    where
        'a: 'w,
    {
        if self.state.is_changed { Err(Error::NotUpdated) } else { Ok(WorldPairs(self.contents())) }
    }

    /// All colliders, to cast rays at, sweep and walk through, and search.
    #[inline]
    pub fn view<'w>(&'w self) -> WorldView<'w>
    where
        'a: 'w,
    {
        WorldView::new(self.contents())
    }

    /// Whether this handle names a collider.
    pub fn contains(&self, collider: Handle) -> bool {
        self.contents().slot(collider).is_ok()
    }

    /// The handles of all colliders, in order.
    pub fn handles<'w>(&'w self) -> impl Iterator<Item = Handle> + Clone + use<'w, 'a, M>
    where
        'a: 'w,
    {
        let contents = self.contents();
        (0..self.state.extent as u32)
            .map(move |index| contents.handle(index))
            .filter(|handle| handle.generation != 0)
    }

    /// The number of colliders, empty ones included.
    pub fn len(&self) -> usize {
        self.state.len
    }

    /// Whether there is no collider.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The colliders that it has room for now.
    pub fn capacity(&self) -> usize {
        self.memory.regions().0.len()
    }

    /// The touching pairs that it has room for now.
    pub fn pair_capacity(&self) -> usize {
        pairs_in(self.memory.regions().2)
    }

    /// The generation of the newest handle. The next one gets the number after it.
    pub fn generation(&self) -> u32 {
        self.state.generation
    }

    /// Takes over another world's [`generation`](Self::generation), so that new handles are the same in both.
    pub fn set_generation(&mut self, generation: u32) {
        self.state.generation = generation;
    }

    /// The back end that it runs on.
    pub fn backend(&self) -> Backend {
        self.state.backend()
    }

    /// Runs all that follows on `backend`. Hulls and levels keep their own.
    pub fn set_backend(&mut self, backend: Backend) {
        self.state.lanes = backend.lanes();
    }

    /// Empties those `colliders` whose shapes are owned or on loan, and releases the shapes. It stops at the first
    /// stale handle.
    #[inline(always)]
    fn withdraw(&mut self, colliders: &[Handle]) {
        for &collider in colliders.iter().take_while(|_| M::HAS_EXTERNALS) {
            match self.edit().withdraw(collider) {
                Ok(true) => self.memory.release(collider.index as usize),
                Ok(false) => {}
                Err(_) => return,
            }
        }
    }

    #[inline]
    fn contents(&self) -> Contents<'_, 'a> {
        Contents::new(&self.state, self.memory.regions(), self.memory.externals())
    }

    #[inline]
    fn edit(&mut self) -> Editor<'_, 'a> {
        Editor { state: &mut self.state, regions: self.memory.regions_mut() }
    }
}

debug_summary!([M] World<M>, |it| len: it.state.len, touching: it.state.touching);
