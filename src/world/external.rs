//! Colliders whose shapes lie outside their slots.
//!
//! A slot's shape is borrowed for the world's whole life. One that the world owns, or is lent for a while, has a
//! shorter life than that. So it stays in a table, and the slot has only its position there. Every search is given the
//! table anew, and what it finds there is borrowed for just that long.

use core::panic::RefUnwindSafe;

use super::edit::{Change, Editor};
use super::entry::{Entry, Flags, padded};
use super::fat_box::snug;
use super::memory::tree_and_lists;
use super::tables::WorldTables;
use super::{AnyShape, Handle, Slot};
use crate::Error;
use crate::bsp::PlacedBsp;
use crate::fixed::broken;
use crate::shape::Aabb;
use crate::tree::{Care, Changing};

pub(crate) trait ShapeTable: Sync + RefUnwindSafe {
    fn shape_at(&self, position: usize) -> Option<&AnyShape<'_>>;
}

/// A world's table of owned or loaned shapes, if it has one.
#[derive(Clone, Copy)]
pub(crate) struct Externals<'w>(pub(super) Option<&'w dyn ShapeTable>);

impl<'w> Externals<'w> {
    /// The shape of a slot's collider, wherever it lies.
    #[inline(always)]
    pub(super) fn shape_of(self, slot: &'w Slot<'w>) -> &'w AnyShape<'w> {
        match slot.external() {
            None => &slot.shape,
            Some(position) => self
                .0
                .and_then(|table| table.shape_at(position))
                .or_else(broken)
                .unwrap_or(&slot.shape),
        }
    }
}

#[cfg(feature = "_c")]
impl<'a, M: super::WorldMemory<'a>> super::World<M> {
    /// Takes note that a collider's level has changed in place, for [`for_c::reshape`](crate::for_c::reshape).
    pub(crate) fn reshape(&mut self, collider: Handle, changes: &Aabb) -> Result<Aabb, Error> {
        let shape @ AnyShape::Level(level) = self.shape(collider)? else {
            return Err(Error::BadArgument { rule: "only a level can change in place" });
        };
        let mut editor = self.edit();
        let region = editor.reshape(collider, &level, changes)?;
        // `Editor::reshape` assumes that the level is external, and may have emptied the slot. Put the shape back.
        editor.find(collider)?.1.shape = shape;
        Ok(region)
    }
}

impl Editor<'_, '_> {
    /// Gives a collider the external `shape`, which is at `position` in the world's table of shapes. `tables` has the
    /// tests that the shape needs, which the world keeps.
    pub(super) fn set_external(
        &mut self,
        collider: Handle,
        position: usize,
        (shape, tables): (&AnyShape, WorldTables),
    ) -> Result<(), Error> {
        let (entry, slot) = self.find(collider)?;
        let (is_level, was_external) =
            (matches!(shape, AnyShape::Level(_)), slot.external().is_some());
        let is_move = was_external && entry.has(Flags::LEVEL) == is_level;
        slot.set_external(Some(position));
        self.state.externals += usize::from(!was_external);
        self.state.tables.add(tables);
        self.state.has_had_ground |= shape.is_height_field();
        let flags = if is_level { Flags::SHAPED.with(Flags::LEVEL) } else { Flags::SHAPED };
        self.change(
            collider,
            flags,
            if is_move { Change::Move } else { Change::Kind },
            shape.bounds(tables),
        )
    }

    /// Leaves a collider empty if its shape is external, and tells whether it was.
    pub(super) fn withdraw(&mut self, collider: Handle) -> Result<bool, Error> {
        let (_, slot) = self.find(collider)?;
        if slot.external().is_none() {
            return Ok(false);
        }
        slot.set_external(None);
        self.state.externals -= 1;
        self.change(collider, Flags::NONE, Change::Kind, Aabb::EMPTY).map(|()| true)
    }

    #[inline(never)]
    fn change(
        &mut self,
        collider: Handle,
        flags: Flags,
        change: fn(Aabb) -> Change,
        bounds: Aabb,
    ) -> Result<(), Error> {
        self.set_each(&[collider], &[()], flags, |stored, ()| {
            *stored = AnyShape::Aabb(Aabb::EMPTY);
            change(bounds)
        })
    }

    /// Takes note that a collider's external `level` has changed only within `changes`, a box in the level's own frame.
    /// Returns that region in the world's frame.
    pub(super) fn reshape(
        &mut self,
        collider: Handle,
        level: &PlacedBsp,
        changes: &Aabb,
    ) -> Result<Aabb, Error> {
        let (bounds, region) = (level.aabb(), level.world_region(changes));
        if region.contains(&bounds) && !region.is_empty() {
            self.change(collider, Flags::SHAPED.with(Flags::LEVEL), Change::Move, bounds)?;
        } else if !region.is_empty() && !bounds.is_empty() {
            self.displace_near(collider, bounds, &region)?;
        }
        Ok(region)
    }

    /// Gives a level new `bounds` without [displacing](super::edit) it, since the next update would then test all that
    /// lies on it. This displaces only the colliders whose pairs with it may have changed: those near the `region`, and
    /// those that only its old bounds or only its new ones meet.
    fn displace_near(
        &mut self,
        collider: Handle,
        bounds: Aabb,
        region: &Aabb,
    ) -> Result<(), Error> {
        let (entry, &mut Slot { layers, margin, .. }) = self.find(collider)?;
        let old = *entry;
        (entry.min, entry.max, entry.fat) =
            (bounds.min, bounds.max, old.fat.merge(&snug(&bounds, margin)));
        let (new, region) = (*entry, padded(region, margin));
        self.state.is_changed = true;

        let mut world = self.split();
        if new.fat != old.fat {
            world.tree().place(collider.index, &new.fat, layers, Care::Nearby);
        }
        let (backend, state) = (world.state.backend(), &mut *world.state);
        let (tree, lists) = tree_and_lists(state.capacity, world.rest);
        let searched = if new.bounds() == old.bounds() { region } else { new.fat.merge(&region) };
        Changing::new(&mut state.tree, tree, backend).each_meeting(
            &searched,
            layers,
            &mut |index| {
                let (Some(other), Some(slot)) =
                    (world.entries.get_mut(index as usize), world.slots.get(index as usize))
                else {
                    return;
                };
                let meetings = |level: &Entry| {
                    let are_near = padded(&level.bounds(), margin)
                        .intersects(&padded(&other.bounds(), slot.margin));
                    [level.fat.intersects(&other.fat), are_near, level.meets(other)]
                };
                if !other.has(Flags::LEVEL)
                    && (other.fat.intersects(&region) || meetings(&old) != meetings(&new))
                {
                    other.displace(index, state.now, (lists.displaced, &mut state.displaced));
                }
            },
        );
        Ok(())
    }
}
