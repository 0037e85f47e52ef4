//! Solids and levels that lie flush, as one surface: a world's colliders with equal layers, or a compound's parts.
//!
//! Each meets a shape by itself first. `seams` tells whether such a contact lies where the surface goes on, and only
//! then does `surface` solve it with the rest, by the method of [`seamless`](crate::seamless).

mod seams;
mod solids;
mod surface;

pub(crate) use seams::{Among, Mended};
pub(crate) use solids::{Visitor, as_visitor};
pub(crate) use surface::Memo;

use crate::bsp::PlacedBsp;
use crate::hull::{AnyConvex, OwnedConvex};
use crate::kernel::Body;
use crate::lanes::Backend;
use crate::math::Vec3;
use crate::narrow::Member;
use crate::seamless::{PieceId, WayUp};
use crate::shape::{Aabb, with_primitive};
use crate::tree::Layers;

/// Takes each fellow in turn, and tells whether that was enough. A level is named by its first triangle.
pub(crate) type StopAtFellow<'a> = &'a mut dyn FnMut(PieceId) -> bool;

/// Where a compound's part is put while it is looked at.
pub(crate) type Room<'a> = Option<OwnedConvex<'a>>;

/// All that may make one surface for some shape. That shape is not among them.
pub(crate) trait Fellows {
    /// Offers `stop` those whose bounds meet `region`, in any order, and tells whether it took one.
    fn any_near(&self, region: &Aabb, stop: StopAtFellow) -> bool;

    /// The same in an order that depends on no history.
    fn in_order(&self, region: &Aabb, stop: StopAtFellow) -> bool {
        self.any_near(region, stop)
    }

    /// The solid with this `id`, or the level that has this triangle.
    fn get<'a>(&'a self, id: PieceId, room: &'a mut Room<'a>) -> Option<Fellow<'a>>;

    fn bounds(&self, id: PieceId) -> Aabb;

    /// Whether the shape gets contacts of its own from this collider.
    fn is_partner(&self, _collider: u32) -> bool {
        true
    }

    /// Whether any may be a level.
    fn has_levels(&self) -> bool {
        false
    }

    /// Whether any may be a height field.
    fn has_ground(&self) -> bool {
        false
    }

    /// As for [`Scene::way_up`](crate::seamless::Scene::way_up), for a shape with the bounds `own`.
    fn way_up(&self, _own: &Aabb, _point: Vec3, _size: f32) -> Option<WayUp> {
        None
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Fellow<'a> {
    Solid(Member<'a>),
    Level(PlacedBsp<'a>),
}

impl<'a> Fellow<'a> {
    /// A round shape has no face to lie flush with.
    #[inline]
    pub(crate) fn solid(member: Member<'a>) -> Option<Self> {
        fn is_round<V: Body>(_: &V) -> bool {
            V::IS_ROUND
        }
        let is_round = match &member.shape {
            AnyConvex::Primitive(volume) => {
                with_primitive!(Kinds::VOLUMES, volume, it => is_round(it), _ => false)
            }
            AnyConvex::Hull(hull) => hull.radius() > 0.0,
        };
        (!is_round).then_some(Self::Solid(member))
    }
}

/// Where a shape meets one of its fellows.
#[derive(Clone, Copy)]
pub(crate) struct Meeting<'a> {
    pub fellows: &'a dyn Fellows,
    /// The one that is met, and its bounds.
    pub met: PieceId,
    pub bounds: Aabb,
    /// The shape's bounds.
    pub own: Aabb,
    /// The shape's name and the surface's layers. Among the meetings that share a [`Memo`], these tell them apart.
    pub key: (PieceId, Layers),
    pub backend: Backend,
}

impl Meeting<'_> {
    /// Gives `work` the solid with this `id`, or the level that has this triangle.
    #[inline(always)]
    fn with<R>(&self, id: PieceId, work: impl FnOnce(Fellow) -> Option<R>) -> Option<R> {
        let mut room = None;
        work(self.fellows.get(id, &mut room)?)
    }

    #[inline]
    fn is_level(&self, id: PieceId) -> bool {
        self.with(id, |it| Some(matches!(it, Fellow::Level(_)))) == Some(true)
    }
}
