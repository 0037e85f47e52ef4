//! A world that is lent its hulls and levels one frame at a time.

use core::ops::{Deref, DerefMut};

use super::edit::State;
use super::external::{Externals, ShapeTable};
use super::memory::{Regions, RegionsMut, Room};
use super::tables::WorldTables;
use super::{AnyShape, AnyWorldMemory, Handle, World, WorldMemory, WorldShape};
use crate::Error;
use crate::shape::Aabb;

/// A [`World`] that borrows shapes for a frame, and not for its whole life. It needs no heap.
///
/// Between frames their memory is yours again: dig a [height field](crate::HeightField), or load another hull or level
/// in the place of one that is gone. It keeps the room that it has, and does not grow.
///
/// ```
/// use widehit::{Aabb, ArrayWorld, Chunk, HeightField, Layers, LendingWorld, Loan, Sphere};
///
/// let (mut samples, mut memory) = ([0_i16; 16 * 16], [Chunk::ZERO; HeightField::chunks_for([16, 16])]);
/// let mut field = HeightField::new_in(&mut samples, [16, 16], [1.0, 0.01, 1.0], &mut memory)?;
///
/// let mut world = ArrayWorld::<8, 16>::new();
/// let ground = world.insert(Aabb::EMPTY, Layers::ALL, 0)?; // A loan will give it its shape.
/// let ball = world.insert(Sphere::new([8.0, 0.5, 8.0], 0.5), Layers::ALL, 0)?;
/// let mut world = LendingWorld::new(world);
///
/// for frame in 0..4 {
///     if frame == 2 {
///         field.dig([7..10, 7..10], |_, _| -1.0)?;
///     }
///     let (changes, level) = (field.take_changes(), field.bsp());
///     let loans = [Loan::new(ground, &level).changed_within(changes)];
///     let mut world = world.lend(&loans)?;
///     world.update()?;
///     assert_eq!(world.pairs()?.ended().eq([(ground, ball)]), frame == 2);
/// }
/// # Ok::<(), widehit::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct LendingWorld<M>(World<M>);

/// A collider's shape for one frame of a [`LendingWorld`].
///
/// ```
/// # use widehit::{Aabb, ArrayWorld, BakedHull, Layers, LendingWorld, Loan};
/// let mut world = ArrayWorld::<8, 16>::new();
/// let prop = world.insert(Aabb::EMPTY, Layers::ALL, 0)?;
/// let (mut world, barrel) = (LendingWorld::new(world), BakedHull::cylinder(0.5, 1.0, 12)?);
/// assert!(world.lend(&[Loan::new(prop, barrel.hull())])?.view().overlaps(&[0.0; 3]));
/// drop(barrel);
/// assert!(!world.lend(&[])?.view().overlaps(&[0.0; 3]));
/// # Ok::<(), widehit::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Loan<'l> {
    collider: Handle,
    shape: AnyShape<'l>,
    tables: WorldTables,
    /// The region in which the shape has changed since the last frame, or `None` if any of it may have.
    changes: Option<Aabb>,
}

impl<'l> Loan<'l> {
    /// Lends `shape` to `collider`. The world cannot tell what has become of the shape's memory since the last frame,
    /// so it counts as a new shape.
    #[inline]
    pub fn new<S: WorldShape<'l>>(collider: Handle, shape: S) -> Self {
        Self { collider, shape: shape.into_any_shape(), tables: S::TABLES, changes: None }
    }

    /// Promises that it is the shape of the last frame, in the same place, but for a `region` of a level's own frame.
    /// Then an update costs only as much as lies there.
    ///
    /// Give it a field's [changes](crate::HeightField::take_changes), or [`Aabb::EMPTY`] if nothing has changed. A move
    /// that changes its bounds is noticed, and breaks no promise.
    #[must_use]
    pub fn changed_within(self, region: Aabb) -> Self {
        Self { changes: Some(region), ..self }
    }
}

debug_summary!(Loan<'_>, |it| collider: it.collider, shape: it.shape, changes: it.changes);

impl<'a, M: WorldMemory<'a>> LendingWorld<M> {
    /// Wraps `world`, and keeps its colliders.
    pub const fn new(world: World<M>) -> Self {
        Self(world)
    }

    /// The world, in which some colliders have the shapes of these `loans` until the result is dropped.
    ///
    /// One that had a loan in the last frame, and has none now, is empty.
    ///
    /// # Errors
    /// If a handle is stale. Then nothing has changed.
    pub fn lend<'l>(&'l mut self, loans: &'l [Loan<'l>]) -> Result<LoanedWorld<'l, 'a>, Error> {
        loans.iter().try_for_each(|loan| self.0.contents().slot(loan.collider).map(drop))?;
        let World { state, memory } = &mut self.0;
        // Dropping the result puts the state back. After `mem::forget` the world is empty, and not broken.
        let taken = core::mem::replace(state, State::EMPTY);
        let memory = OnLoan { regions: memory.regions_mut(), loans: Loans(loans) };
        let mut loaned = LoanedWorld { world: World { state: taken, memory }, home: state };
        loaned.world.take_loans().map(|()| loaned)
    }

    /// The plain world again, in which the colliders that had loans are empty.
    pub fn into_inner(mut self) -> World<M> {
        // Lending nothing empties the colliders that had loans. It cannot fail, since there is no handle to be stale.
        drop(self.lend(&[]));
        self.0
    }
}

/// The memory of a [`LendingWorld`] during a frame.
///
/// ```
/// # use widehit::{ArrayWorld, LendingWorld, World};
/// use widehit::storage::OnLoan;
///
/// fn tick(world: &mut World<OnLoan>) -> Result<(), widehit::Error> {
///     world.update()
/// }
/// tick(&mut *LendingWorld::new(ArrayWorld::<8, 16>::new()).lend(&[])?)?;
/// # Ok::<(), widehit::Error>(())
/// ```
pub struct OnLoan<'l, 'a> {
    regions: RegionsMut<'l, 'a>,
    loans: Loans<'l>,
}

debug_summary!(OnLoan<'_, '_>, |it| loans: it.loans.0);

struct Loans<'l>(&'l [Loan<'l>]);

impl ShapeTable for Loans<'_> {
    fn shape_at(&self, position: usize) -> Option<&AnyShape<'_>> {
        self.0.get(position).map(|loan| &loan.shape)
    }
}

impl<'a> AnyWorldMemory<'a> for OnLoan<'_, 'a> {}

impl<'a> Room<'a> for OnLoan<'_, 'a> {
    const HAS_EXTERNALS: bool = true;

    #[inline]
    fn regions(&self) -> Regions<'_, 'a> {
        (self.regions.0, self.regions.1, self.regions.2)
    }

    #[inline]
    fn externals(&self) -> Externals<'_> {
        Externals(Some(&self.loans))
    }

    #[inline]
    fn parts_mut(&mut self) -> (RegionsMut<'_, 'a>, Externals<'_>) {
        ((self.regions.0, self.regions.1, self.regions.2), Externals(Some(&self.loans)))
    }
}

impl World<OnLoan<'_, '_>> {
    /// A collider's shape.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn shape(&self, collider: Handle) -> Result<AnyShape<'_>, Error> {
        self.contents().shape(collider).copied()
    }

    /// Gives each collider the shape of its loan, and empties those whose loans have lapsed. The caller has checked
    /// that no loan's handle is stale.
    fn take_loans(&mut self) -> Result<(), Error> {
        let Loans(loans) = self.memory.loans;
        let mut editor = self.edit();
        for (position, Loan { collider, shape, tables, changes }) in loans.iter().enumerate() {
            let (entry, slot) = editor.find(*collider)?;
            // If its bounds have changed by more than the region explains, the shape has moved.
            let explains = |changes: &Aabb| {
                let region = if let AnyShape::Level(level) = shape {
                    level.world_region(changes)
                } else {
                    *changes
                };
                entry.bounds().merge(&region) == shape.bounds(*tables).merge(&region)
            };
            let changes = changes.filter(|changes| slot.external().is_some() && explains(changes));
            match (changes, shape) {
                (Some(region), _) if region.is_empty() => slot.set_external(Some(position)),
                (Some(region), AnyShape::Level(level)) => {
                    slot.set_external(Some(position));
                    editor.reshape(*collider, level, &region).map(drop)?
                }
                _ => editor.set_external(*collider, position, (shape, *tables))?,
            }
        }
        let is_lent = |world: &Self, collider: Handle, position: usize| {
            loans.get(position).is_some_and(|loan| loan.collider == collider)
                && world
                    .contents()
                    .slot(collider)
                    .is_ok_and(|slot| slot.external() == Some(position))
        };
        let lent = loans
            .iter()
            .zip(0..)
            .filter(|(loan, position)| is_lent(self, loan.collider, *position));
        if lent.count() < self.state.externals {
            for index in 0..self.state.extent as u32 {
                let collider = self.contents().handle(index);
                let position = self.contents().slot(collider).ok().and_then(|slot| slot.external());
                if position.is_some_and(|position| !is_lent(self, collider, position)) {
                    self.edit().withdraw(collider)?;
                }
            }
        }
        Ok(())
    }
}

/// A [`LendingWorld`] during a frame. It has the calls of a [`World`].
///
/// ```
/// # use widehit::{ArrayWorld, Layers, LendingWorld, Sphere};
/// let mut world = LendingWorld::new(ArrayWorld::<8, 16>::new());
/// let ball = world.lend(&[])?.insert(Sphere::new([0.0; 3], 1.0), Layers::ALL, 0)?;
/// assert!(world.lend(&[])?.contains(ball));
/// # Ok::<(), widehit::Error>(())
/// ```
pub struct LoanedWorld<'l, 'a> {
    world: World<OnLoan<'l, 'a>>,
    home: &'l mut State,
}

impl<'l, 'a> Deref for LoanedWorld<'l, 'a> {
    type Target = World<OnLoan<'l, 'a>>;

    fn deref(&self) -> &Self::Target {
        &self.world
    }
}

impl DerefMut for LoanedWorld<'_, '_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.world
    }
}

impl Drop for LoanedWorld<'_, '_> {
    #[inline]
    fn drop(&mut self) {
        self.home.clone_from(&self.world.state);
    }
}

debug_summary!(LoanedWorld<'_, '_>, |it| world: it.world);
