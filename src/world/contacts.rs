//! The contacts of one shape with a world's colliders.
//!
//! They must come by handle, and the tree's order depends on history. So the colliders near the shape are listed and
//! sorted first. If they do not fit in the list, each search of the tree finds the lowest that are left. If they are so
//! many that this would take longer, every collider is looked at in turn.

use core::ops::ControlFlow;

use super::compounds::CompoundTests;
use super::fellows::{QUERY, WorldFellows};
use super::handle::Spot;
use super::view::WorldView;
use super::{AnyShape, Part};
use crate::bsp::{StopAtContact, Wanted, slack_of};
use crate::compound::{OwnParts, Side};
use crate::contact::Manifold;
use crate::error::collectors;
use crate::fixed::{Assured, sort_by_key};
use crate::joined::{Among, Memo, Mended, Visitor, as_visitor};
use crate::lanes::Lanes;
use crate::narrow::{Convex, FindManifold, Held, Piece, ask, with_piece};
use crate::shape::{Aabb, Kinds, Layout};

/// The most colliders that `in_order` lists in one search of the tree. Targets without SIMD have little stack.
const LISTED: usize = if f32::SHORT_CIRCUIT { 32 } else { 256 };

/// The contacts of a shape with the colliders of a [`WorldView`], by handle. Nothing runs until you ask for them.
///
/// ```
/// use widehit::{Aabb, Layers, Sphere, Vec3, VecWorld};
///
/// let mut world = VecWorld::new();
/// let floor = world.insert(Aabb::new([-9.0, -1.0, -9.0], [9.0, 0.0, 9.0]), Layers::ALL, 0)?;
/// let mut found = Vec::new();
/// world.view().contacts(&Sphere::new([0.0, 0.75, 0.0], 1.0), 0.0).for_each(|part, patch| {
///     found.push((part.collider, patch.normal, patch.distance()));
/// });
/// assert_eq!(found, [(floor, Vec3::Y, -0.25)]);
/// # Ok::<(), widehit::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use = "this only describes a search"]
pub struct ViewContacts<'w, S> {
    view: WorldView<'w>,
    shape: S,
    wanted: Wanted,
}

impl<'w> WorldView<'w> {
    /// The manifold of each collider that is within `margin` of a convex shape, and of each such triangle of a level
    /// or part of a compound.
    ///
    /// As in [a level's](crate::Bsp::contacts), the collider is the first shape, so the normals lead away from it. A
    /// negative or NaN margin counts as zero. Colliders with equal layers make one surface where they lie flush.
    pub fn contacts<S: Convex>(&self, shape: &S, margin: f32) -> ViewContacts<'w, S::OwnShape> {
        ViewContacts { view: *self, shape: *shape.own_shape(), wanted: Wanted::within(margin) }
    }

    /// Calls `stop` with the index of each collider whose bounds overlap `region`, in rising order, until it returns
    /// true. Returns whether it did.
    #[inline(never)]
    pub(super) fn in_order(&self, region: &Aabb, stop: &mut dyn FnMut(usize) -> bool) -> bool {
        let (mut list, mut start, extent) = ([0_u32; LISTED], 0, self.contents.state.extent);
        while start < extent {
            // The list takes the indices from `start` to `end`. When it is full, it drops the higher half.
            let (mut len, mut end, mut near) = (0, extent, 0_usize);
            let _ = self.each_near(region, &mut |index, _| {
                near += 1;
                if len == LISTED {
                    sort_by_key(&mut list, |&index| index.into());
                    (len, end) = (LISTED / 2, list[LISTED / 2] as usize);
                }
                list[len % LISTED] = index as u32;
                len += usize::from((start..end).contains(&index));
                ControlFlow::Continue(())
            });
            if end < extent && near.saturating_mul(near / LISTED) > extent {
                let is_near = |&index: &usize| {
                    self.visible(self.contents.handle(index as u32))
                        .is_some_and(|(_, bounds)| bounds.intersects(region))
                };
                return (start..extent).filter(is_near).any(stop);
            }
            let listed = list.get_mut(..len).assured();
            sort_by_key(listed, |&index| index.into());
            if listed.iter().any(|&index| stop(index as usize)) {
                return true;
            }
            start = end;
        }
        false
    }
}

impl<S: Piece> ViewContacts<'_, S> {
    /// Gives a level one manifold for each plane, as [its own](crate::LevelContacts::merged) contacts can.
    pub fn merged(self) -> Self {
        Self { wanted: self.wanted.merged(), ..self }
    }

    collectors!(
        "parts and their manifolds",
        |part: Part, manifold: &Manifold| -> Option<(Part, Manifold)> { Some((part, *manifold)) },
        by | this,
        stop | this.offer(stop)
    );

    fn offer(&self, stop: &mut dyn FnMut(Part, &Manifold) -> bool) -> bool {
        if self.shape.convex().is_none() {
            return self.offer_as(None, stop);
        }
        with_piece!(S, self.shape,
            volume => self.offer_as(Some(as_visitor(volume)), stop),
            hull => self.offer_as(Some(hull), stop)
        )
    }

    /// Calls `stop` with each contact until it returns true, and returns whether it did. `visitor` is the query's
    /// shape, or `None` if that is a compound or a level. A level meets each convex collider alone, and not as part of
    /// a surface.
    fn offer_as(
        &self,
        visitor: Option<&dyn Visitor>,
        stop: &mut dyn FnMut(Part, &Manifold) -> bool,
    ) -> bool {
        let (Self { view, shape, wanted }, own) = (self, self.shape.own_bounds());
        let region = Aabb::from_wide(own.wide().padded(wanted.margin + 2.0 * slack_of(&own)));
        let (memo, tables) = (&mut Memo::default(), view.tables());
        let mut meet = |collider: u32, other: &AnyShape| {
            let (fellows, part) =
                (WorldFellows::new(view, collider, QUERY), view.contents.part(collider));
            if let Some((pair @ [query, other], tests)) =
                CompoundTests::for_pair(shape, other.held(tables), tables)
            {
                let parts = OwnParts(query, QUERY);
                let query = match const { S::KINDS.has(Kinds::COMPOUND) } {
                    true => parts.side(),
                    false => Side { shape: query, collider: QUERY, surface: None },
                };
                return (tests.each_contact)(
                    [fellows.side(other), query],
                    *wanted,
                    memo,
                    &mut |[met, own], found| stop(part.at(Spot::between(pair, [own, met])), found),
                );
            }
            match (other.held(tables), visitor) {
                (Held::Convex(other), _) => ask(FindManifold(wanted.margin), &other, shape)
                    .is_some_and(|alone| {
                        let mend = |it| {
                            fellows.meeting(own).mend((it, memo), &alone, wanted.margin, Among::All)
                        };
                        visitor
                            .map_or(Mended::Unchanged, mend)
                            .offer(&alone, |found| stop(part, found))
                    }),
                (Held::Level(level), Some(visitor)) => {
                    let alone = |stop: StopAtContact| level.contacts_of(shape, *wanted).offer(stop);
                    fellows.meeting(own).on_level(
                        (level, &alone),
                        (visitor, memo),
                        *wanted,
                        &mut |face, found| stop(Part { face, ..part }, found),
                    )
                }
                (Held::Level(_), None) | (Held::Compound(_), _) => false,
            }
        };
        !own.is_empty()
            && view.in_order(&region, &mut |index| {
                view.ask(index, |other| meet(index as u32, other).then_some((Spot::WHOLE, ())))
                    .is_some()
            })
    }
}
