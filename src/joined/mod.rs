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
use crate::seamless::{Landing, PieceId, WayUp};
use crate::shape::{Aabb, with_primitive};
use crate::tree::Layers;

/// A callback that takes a fellow, and returns true to stop. A level is identified by its first triangle.
pub(crate) type StopAtFellow<'a> = &'a mut dyn FnMut(PieceId) -> bool;

/// Storage for a placed part of a compound, from which `Fellows::get` can lend it.
pub(crate) type Room<'a> = Option<OwnedConvex<'a>>;

/// The colliders or parts that may make one surface for some shape to meet. That shape is not among them.
pub(crate) trait Fellows {
    /// Calls `stop` with each fellow whose bounds meet `region`, in any order, until it returns true. Tells whether it
    /// did.
    fn any_near(&self, region: &Aabb, stop: StopAtFellow) -> bool;

    /// Like `any_near`, but in an order that does not depend on the history of insertions and moves.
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

    /// Whether any fellow may be a level.
    fn has_levels(&self) -> bool {
        false
    }

    /// Whether any fellow may be a height field.
    fn has_ground(&self) -> bool {
        false
    }

    /// As for [`Scene::way_up`](crate::seamless::Scene::way_up), for a shape with the bounds `own`.
    fn way_up(&self, _own: &Aabb, _point: Vec3, _size: f32) -> Option<WayUp> {
        None
    }
}

/// Shows a `landing` the solids and triangles of some `fellows` around its point.
#[cfg_attr(not(precompile), inline)]
pub(crate) fn surround(fellows: &dyn Fellows, landing: &mut Landing) {
    fellows.in_order(&landing.region(), &mut |id| {
        match fellows.get(id, &mut None) {
            Some(Fellow::Solid(solid)) => landing.meet_solid(&solid),
            Some(Fellow::Level(level)) => level.surround(landing),
            None => {}
        }
        false
    });
}

#[derive(Clone, Copy)]
pub(crate) enum Fellow<'a> {
    Solid(Member<'a>),
    Level(PlacedBsp<'a>),
}

impl<'a> Fellow<'a> {
    /// The fellow for a convex `member`. `None` if that is round, since it then has no face to lie flush with.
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

/// A shape's encounter with one solid or level, together with the fellows that may continue that one's surface.
#[derive(Clone, Copy)]
pub(crate) struct Meeting<'a> {
    pub fellows: &'a dyn Fellows,
    /// The fellow that the shape meets. `bounds` is that fellow's AABB.
    pub met: PieceId,
    pub bounds: Aabb,
    /// The shape's bounds.
    pub own: Aabb,
    /// The shape's id and the surface's layers, which tell apart the meetings that share a [`Memo`].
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
