//! A world that owns its hulls, compounds, levels and height fields.

use alloc::vec::Vec;

use super::edit::Editor;
use super::external::{Externals, ShapeTable};
use super::memory::{Allocate, HeapWorld, MAX_LEN, MAX_PAIRS, Regions, RegionsMut, Room};
use super::shape::StoreIn;
use super::shared::{OwnedShape, Setting};
use super::{AnyShape, AnyWorldMemory, Handle, ShapeFor, SharedShape, World};
use crate::bsp::HeightField;
use crate::error::{Error, try_lengthen};
use crate::fixed::Assured;
use crate::shape::Aabb;

/// A [`World`] on the heap that also takes [`SharedShape`]s, and lets go of each with its collider.
///
/// It borrows nothing, and is `Send` and `Sync`, so it fits in a game's struct or an ECS resource. A clone shares the
/// shapes, and rolls it back.
///
/// ```
/// use widehit::{HeightField, Layers, OwningWorld, SharedShape, Sphere};
///
/// let mut world = OwningWorld::new();
/// let field = HeightField::new(vec![0.0; 64 * 64], [64, 64], [1.0; 3])?;
/// let ground = world.insert(SharedShape::from(field), Layers::ALL, 0)?;
/// let ball = world.insert(Sphere::new([8.0, 0.5, 8.0], 0.5), Layers::ALL, 0)?;
/// world.update()?;
/// let saved = world.clone();
///
/// world.dig(ground, |field| field.dig([7..10, 7..10], |_, _| -1.0))?;
/// world.update()?;
/// assert!(world.pairs()?.ended().eq([(ground, ball)]));
/// assert!(saved.pairs()?.touching().eq([(ground, ball)]));
/// # Ok::<(), widehit::Error>(())
/// ```
pub type OwningWorld = World<Owning>;

/// The memory of an [`OwningWorld`].
///
/// ```
/// use widehit::{OwningWorld, World, storage::Owning};
///
/// let world: World<Owning> = OwningWorld::with_capacity(100, 300)?;
/// assert!(world.capacity() >= 100);
/// # Ok::<(), widehit::Error>(())
/// ```
#[derive(Clone)]
pub struct Owning {
    heap: HeapWorld<'static>,
    shapes: OwnedShapes,
}

debug_summary!(Owning, |it| shared: it.shapes.0.iter().flatten().count());

/// The shape that the world owns for each collider, if any, by the collider's index.
#[derive(Clone)]
struct OwnedShapes(Vec<Option<OwnedShape>>);

impl ShapeTable for OwnedShapes {
    #[inline]
    fn shape_at(&self, position: usize) -> Option<&AnyShape<'_>> {
        self.0.get(position)?.as_ref().map(OwnedShape::shape)
    }
}

impl Owning {
    fn new(colliders: usize, pairs: usize) -> Result<Self, Error> {
        let (heap, mut shapes) = (HeapWorld::new(colliders, pairs)?, Vec::new());
        try_lengthen(&mut shapes, colliders, None)?;
        Ok(Self { heap, shapes: OwnedShapes(shapes) })
    }
}

impl AnyWorldMemory<'static> for Owning {}

impl Room<'static> for Owning {
    const ALLOCATE: Option<Allocate<Self>> = Some(Self::new);
    const HAS_EXTERNALS: bool = true;

    #[inline]
    fn regions(&self) -> Regions<'_, 'static> {
        self.heap.regions()
    }

    #[inline]
    fn externals(&self) -> Externals<'_> {
        Externals(Some(&self.shapes))
    }

    #[inline]
    fn parts_mut(&mut self) -> (RegionsMut<'_, 'static>, Externals<'_>) {
        (self.heap.parts_mut().0, Externals(Some(&self.shapes)))
    }

    fn grow_pairs(&mut self, pairs: usize) -> Result<(), Error> {
        self.heap.grow_pairs(pairs)
    }

    fn release(&mut self, index: usize) {
        self.shapes.0.get_mut(index).and_then(Option::take);
    }

    fn take_externals(&mut self, smaller: &mut Self) {
        self.shapes
            .0
            .iter_mut()
            .zip(&mut smaller.shapes.0)
            .for_each(|(new, old)| *new = old.take());
    }
}

impl Default for OwningWorld {
    fn default() -> Self {
        Self::new()
    }
}

impl OwningWorld {
    /// An empty world. It allocates nothing yet.
    pub const fn new() -> Self {
        Self::empty_in(Owning { heap: HeapWorld::EMPTY, shapes: OwnedShapes(Vec::new()) })
    }

    /// As for [`VecWorld::with_capacity`](crate::VecWorld::with_capacity). Each shared shape that it is given still
    /// takes a small block.
    ///
    /// # Errors
    /// Beyond [`World::MAX_LEN`] or [`World::MAX_PAIRS`], or if the heap has no room.
    pub fn with_capacity(colliders: usize, pairs: usize) -> Result<Self, Error> {
        Error::check_count(colliders, MAX_LEN)?;
        Error::check_count(pairs, MAX_PAIRS)?;
        Owning::new(colliders, pairs).map(Self::empty_in)
    }

    /// A collider's shape, which borrows the world.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn shape(&self, collider: Handle) -> Result<AnyShape<'_>, Error> {
        self.contents().shape(collider).copied()
    }

    /// A collider's shape if that is a shared one: to place anew, to give to another world, or to read its field.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn shared(&self, collider: Handle) -> Result<Option<SharedShape>, Error> {
        self.contents().slot(collider)?;
        Ok(self
            .memory
            .shapes
            .0
            .get(collider.index as usize)
            .and_then(Option::as_ref)
            .map(OwnedShape::shared))
    }

    /// Lets `edit` [dig](HeightField::dig) a collider's height field, or [cut holes](HeightField::set_holes) in it. It
    /// returns a box around what has changed, in the world's frame, so that you can wake what is there.
    ///
    /// Searches see the change at once, and the next update tests again only the colliders in that box. If a clone of
    /// the world, another collider or a [`SharedShape`] of yours shares the field, that keeps the ground as it was, and
    /// this copies it first.
    ///
    /// # Errors
    /// If the handle is stale, or its shape is no shared height field. An error of `edit` is passed on, and the world
    /// has whatever it changed before.
    #[inline]
    pub fn dig(
        &mut self,
        collider: Handle,
        edit: impl FnOnce(&mut HeightField<'static>) -> Result<(), Error>,
    ) -> Result<Aabb, Error> {
        self.contents().slot(collider)?;
        let owned = self.memory.shapes.0.get_mut(collider.index as usize);
        let field =
            owned.and_then(|owned| owned.take_if(|it| it.is_height_field())?.into_height_field());
        let mut dig = Dig { world: self, collider, field };
        let Some((field, _)) = &mut dig.field else {
            return Err(Error::BadArgument { rule: "only a shared height field can be dug" });
        };
        let (result, changes) = field.changed_by(edit);
        let region = dig.finish(&changes);
        result.map(|()| region)
    }
}

/// A guard for a height field that has been taken out of its world to be dug. It puts the field back even if the
/// caller's closure panics.
struct Dig<'w> {
    world: &'w mut OwningWorld,
    collider: Handle,
    field: Option<(HeightField<'static>, Setting)>,
}

impl Dig<'_> {
    /// Puts the field back in the world and tells that of the `changes`, which it returns in the world's frame. A
    /// second call does nothing.
    #[inline]
    fn finish(&mut self, changes: &Aabb) -> Aabb {
        let Some((field, setting)) = self.field.take() else { return Aabb::EMPTY };
        let (owned, mut region) = (OwnedShape::of_field(field, setting), None);
        if let AnyShape::Level(level) = owned.shape() {
            region = self.world.edit().reshape(self.collider, level, changes).ok();
        }
        if let Some(place) = self.world.memory.shapes.0.get_mut(self.collider.index as usize) {
            *place = Some(owned);
        }
        region.assured()
    }
}

impl Drop for Dig<'_> {
    #[inline]
    fn drop(&mut self) {
        self.finish(&Aabb::EVERYWHERE);
    }
}

fn store(world: &mut OwningWorld, collider: Handle, shared: &SharedShape) -> Result<(), Error> {
    world.contents().slot(collider)?;
    let (World { state, memory: Owning { heap, shapes } }, index) =
        (world, collider.index as usize);
    let Some(place) = shapes.0.get_mut(index) else { return Ok(()) };
    if place.as_mut().is_some_and(|owned| !owned.set(shared)) {
        return Ok(());
    }
    let owned = place.get_or_insert_with(|| OwnedShape::new(shared.clone()));
    let mut editor = Editor { state, regions: heap.parts_mut().0 };
    editor.set_external(collider, index, (owned.shape(), owned.tables()))
}

macro_rules! shared_shapes {
    ($($shape:ty),*) => {$(
        impl ShapeFor<'static, Owning> for $shape {}

        impl StoreIn<'static, Owning> for $shape {
            fn store_in(world: &mut OwningWorld, colliders: &[Handle], shapes: &[Self]) -> Result<(), Error> {
                colliders.iter().zip(shapes).try_for_each(|(&collider, shape)| store(world, collider, shape))
            }
        }
    )*};
}

shared_shapes!(SharedShape, &SharedShape);
