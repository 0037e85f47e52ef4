//! Tests of one shape against one collider. A result also names the face of a level, or the part of a compound.

use core::ops::ControlFlow;

use super::compounds::CompoundTests;
use super::handle::Spot;
use super::shape::AnyShape;
use super::tables::WorldTables;
use crate::bsp::{PlacedBsp, StopAtContact, Wanted};
use crate::contact::{Separation, ShapeHit};
use crate::fixed::{Assured, broken};
use crate::joined::{Visitor, as_visitor};
use crate::kernel::{Motion, RayHit, RayTarget};
use crate::narrow::{FindHit, FindSeparation, Held, IsTouching, Member, Piece, ask, with_member};
use crate::shape::Ray;

/// Whether two colliders touch. At least one must be a compound, or else exactly one must be a level.
pub(super) fn touch_concave([first, second]: [&AnyShape; 2], tables: WorldTables) -> bool {
    match [first.held(tables), second.held(tables)] {
        pair @ ([Held::Compound(_), _] | [_, Held::Compound(_)]) => {
            tables.compounds().map(|tests| (tests.touch)(pair)).assured()
        }
        [Held::Level(level), Held::Convex(other)] | [Held::Convex(other), Held::Level(level)] => {
            with_member!(other, tables,
                volume => level.query(volume).any(),
                (it, tests) => (tests.touches_level)(it, level)
            )
        }
        [Held::Level(_), Held::Level(_)] | [Held::Convex(_), Held::Convex(_)] => broken(),
    }
}

/// A convex collider as a `Visitor`: the shape whose contacts with a surface of other colliders are sought.
#[inline]
pub(super) fn visitor<'a>(member: &'a Member, tables: WorldTables) -> Option<&'a dyn Visitor> {
    with_member!(member, tables, volume => Some(as_visitor(volume)), (it, tests) => Some((tests.as_visitor)(it)))
}

/// Calls `stop` with each contact of the convex collider `other` with `level`. Returns whether `stop` ended the search.
#[inline]
pub(super) fn on_level(
    level: &PlacedBsp,
    other: &Member,
    wanted: Wanted,
    tables: WorldTables,
    stop: StopAtContact,
) -> bool {
    with_member!(other, tables,
        volume => level.contacts_of(volume, wanted).offer(stop),
        (it, tests) => (tests.on_level)(it, level, wanted, stop)
    )
}

/// `Some` if `shape` touches `other`, with the first face or part that does.
#[inline]
pub(super) fn overlap(
    shape: &impl Piece,
    other: &AnyShape,
    tables: WorldTables,
) -> Option<(Spot, ())> {
    if let Some((pair, tests)) = CompoundTests::for_pair(shape, other.held(tables), tables) {
        return Some((Spot::between(pair, (tests.first_touching)(pair)?), ()));
    }
    match other.held(tables) {
        Held::Convex(other) => Some((Spot::WHOLE, ask(IsTouching, shape, &other)?)),
        Held::Level(level) => {
            let first = level.faces(shape).try_for_each(ControlFlow::Break).break_value()?;
            Some((Spot::on_face(Some(first)), ()))
        }
        Held::Compound(_) => None,
    }
}

#[inline]
pub(super) fn separation(
    shape: &impl Piece,
    other: &AnyShape,
    max_distance: f32,
    tables: WorldTables,
) -> Option<(Spot, Separation)> {
    if let Some((pair, tests)) = CompoundTests::for_pair(shape, other.held(tables), tables) {
        return (tests.separation)(pair, max_distance)
            .map(|(indices, found)| (Spot::between(pair, indices), found));
    }
    let (face, found) = match other.held(tables) {
        Held::Convex(other) => {
            return Some((Spot::WHOLE, ask(FindSeparation(f32::INFINITY), shape, &other)?));
        }
        Held::Level(level) if shape.is_concave() => {
            level.asked_by(FindSeparation(max_distance), shape)
        }
        Held::Level(level) => level.separation_of(shape, max_distance),
        Held::Compound(_) => None,
    }?;
    Some((Spot::on_face(Some(face)), found))
}

/// Sweeps `mover` against the collider `other`. If that is a level and the mover is no compound, the hit has no contact
/// point yet.
#[inline]
pub(crate) fn hit(
    mover: &impl Piece,
    motion: &Motion,
    other: &AnyShape,
    tables: WorldTables,
) -> Option<(Spot, ShapeHit)> {
    if let Some((pair, tests)) = CompoundTests::for_pair(mover, other.held(tables), tables) {
        return (tests.hit)(pair, motion).map(|(indices, hit)| (Spot::between(pair, indices), hit));
    }
    match other.held(tables) {
        Held::Convex(other) => Some((
            Spot::WHOLE,
            ask(FindHit(motion), mover, &other).filter(|hit| motion.admits(&hit.impact()))?,
        )),
        Held::Level(level) if mover.is_concave() => level
            .asked_by(FindHit(motion), mover)
            .map(|(face, hit)| (Spot::on_face(Some(face)), hit)),
        Held::Level(level) => level
            .sweep_by(mover, *motion)
            .map(|(face, impact)| (Spot::on_face(Some(face)), ShapeHit::without_point(impact))),
        Held::Compound(_) => None,
    }
}

pub(crate) fn cast(ray: &Ray, other: &AnyShape, tables: WorldTables) -> Option<(Spot, RayHit)> {
    match other.held(tables) {
        Held::Convex(other) => Some((Spot::WHOLE, other.hit_by(ray)?)),
        Held::Level(level) => level.cast(ray).map(|(face, hit)| (Spot::on_face(Some(face)), hit)),
        Held::Compound(compound) => (tables.compounds()?.cast)(compound, ray)
            .map(|(index, hit)| (Spot::in_part(index), hit)),
    }
}
