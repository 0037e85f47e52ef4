//! One shape against one collider, which is convex or a level. A level also tells its face.

use core::ops::ControlFlow;

use super::hulls::Hulls;
use super::shape::{AnyShape, Held};
use super::solids::{Visitor, as_visitor};
use crate::bsp::{Face, PlacedBsp, StopAtContact, Wanted};
use crate::contact::{Separation, ShapeHit};
use crate::fixed::{Assured, broken};
use crate::hull::AnyConvex;
use crate::kernel::{Motion, RayHit, RayTarget};
use crate::narrow::{FindHit, FindSeparation, IsTouching, Member, Piece, ask};
use crate::shape::{Ray, with_primitive};

/// Whether two colliders touch, of which just one is a level.
pub(super) fn touches_level([first, second]: [&AnyShape; 2], hulls: Hulls) -> bool {
    match (first.held(hulls), second.held(hulls)) {
        (Held::Level(level), Held::Convex(other)) | (Held::Convex(other), Held::Level(level)) => {
            match &other.shape {
                AnyConvex::Primitive(volume) => {
                    with_primitive!(Kinds::VOLUMES, volume, it => level.query(it).any())
                }
                AnyConvex::Hull(hull) => {
                    hulls.map(|tests| (tests.touches_level)(hull, level)).assured()
                }
            }
        }
        (Held::Level(_), Held::Level(_)) | (Held::Convex(_), Held::Convex(_)) => broken(),
    }
}

/// A collider as the shape that meets the others.
#[inline]
pub(super) fn visitor<'a>(member: &'a Member, hulls: Hulls) -> Option<&'a dyn Visitor> {
    match &member.shape {
        AnyConvex::Primitive(volume) => {
            with_primitive!(Kinds::VOLUMES, volume, it => Some(as_visitor(it)), _ => None)
        }
        AnyConvex::Hull(hull) => hulls.map(|tests| (tests.as_visitor)(hull)),
    }
}

/// Offers `stop` the contacts of another collider with `level`, and tells whether that took one.
#[inline]
pub(super) fn on_level(
    level: &PlacedBsp,
    other: &Member,
    wanted: Wanted,
    hulls: Hulls,
    stop: StopAtContact,
) -> bool {
    match &other.shape {
        AnyConvex::Primitive(volume) => {
            with_primitive!(Kinds::VOLUMES, volume, it => level.contacts_of(it, wanted).offer(stop))
        }
        AnyConvex::Hull(hull) => {
            hulls.map(|tests| (tests.on_level)(hull, level, wanted, stop)).assured()
        }
    }
}

/// `Some` if `shape` touches `other`, with the first face if that is a level.
#[inline]
pub(super) fn overlap(
    shape: &impl Piece,
    other: &AnyShape,
    hulls: Hulls,
) -> Option<(Option<Face>, ())> {
    match other.held(hulls) {
        Held::Convex(other) => Some((None, ask(IsTouching, shape, &other)?)),
        Held::Level(level) => {
            Some((Some(level.faces(shape).try_for_each(ControlFlow::Break).break_value()?), ()))
        }
    }
}

#[inline]
pub(super) fn separation(
    shape: &impl Piece,
    other: &AnyShape,
    max_distance: f32,
    hulls: Hulls,
) -> Option<(Option<Face>, Separation)> {
    match other.held(hulls) {
        Held::Convex(other) => Some((None, ask(FindSeparation(f32::INFINITY), shape, &other)?)),
        Held::Level(level) => {
            level.separation_of(shape, max_distance).map(|(face, found)| (Some(face), found))
        }
    }
}

/// A level's hit has no point yet.
#[inline]
pub(crate) fn hit(
    mover: &impl Piece,
    motion: &Motion,
    other: &AnyShape,
    hulls: Hulls,
) -> Option<(Option<Face>, ShapeHit)> {
    match other.held(hulls) {
        Held::Convex(other) => Some((
            None,
            ask(FindHit(motion), mover, &other).filter(|hit| motion.admits(&hit.impact()))?,
        )),
        Held::Level(level) => level
            .sweep_by(mover, *motion)
            .map(|(face, impact)| (Some(face), ShapeHit::without_point(impact))),
    }
}

pub(crate) fn cast(ray: &Ray, other: &AnyShape, hulls: Hulls) -> Option<(Option<Face>, RayHit)> {
    match other.held(hulls) {
        Held::Convex(other) => Some((None, other.hit_by(ray)?)),
        Held::Level(level) => level.cast(ray).map(|(face, hit)| (Some(face), hit)),
    }
}
