//! Sends each query of a level to the code for the shape's kind: volume, hull or concave.

use super::candidates::Candidates;
use super::contacts::{StopAtContact, Wanted};
use super::format::MAX_COORDINATE;
use super::nearest::Nearest;
use super::overlap::StopAtFace;
use super::{Bsp, Face, PlacedBsp, hulls, volumes};
use crate::batch::Bits;
use crate::contact::{Manifold, ShapeHit};
use crate::hull::AnyConvex;
use crate::kernel::{Impact, Motion, part_near};
use crate::math::Vec3;
use crate::narrow::{Piece, with_piece};
use crate::shape::{Aabb, Kind, Kinds, Layout, Primitive, Triangle};

/// The queries that a shape can make of a level.
pub(crate) trait InLevel: Copy {
    /// Gives `stop` each triangle that the shape touches, and returns whether `stop` ended the search. Without a
    /// `stop`, returns whether the shape touches any.
    fn search(&self, level: &Bsp, stop: Option<StopAtFace>) -> bool;
    /// A bit for each of the `candidates` that the shape touches. The shape must be convex, as it must for
    /// `first_impact` and `nearest_triangle`.
    fn touched(&self, level: &Bsp, candidates: &Candidates) -> Bits;
    fn first_impact(&self, level: &Bsp, motion: Motion) -> Option<(Face, Impact)>;
    /// Like `search`, with each triangle's manifold.
    fn each_contact(&self, level: &Bsp, wanted: Wanted, stop: StopAtContact) -> bool;
    /// The triangle with the least separation from the shape, each taken alone. The normal may be a ghost: one from an
    /// edge inside the surface.
    fn nearest_triangle(&self, level: &Bsp, max_distance: f32) -> Nearest;

    /// The result of [`Bsp::nearest`]: the nearest triangle, or the deepest contact if the shape penetrates the level.
    #[inline]
    fn nearest_of_all(&self, level: &Bsp, max_distance: f32) -> Nearest {
        let (face, nearest) = self.nearest_triangle(level, max_distance)?;
        // A shape that is sunk may be deeper in the surface than in any one triangle.
        let deepest = if nearest.distance < 0.0 { self.deepest_contact(level, 0.0) } else { None };
        let deepest = deepest.map(|(face, manifold)| (face, manifold.deepest().swapped()));
        let found =
            deepest.filter(|(_, deepest)| deepest.distance < 0.0).unwrap_or((face, nearest));
        Some(found).filter(|(_, found)| found.distance <= max_distance)
    }

    /// The deepest of the shape's contacts within `margin`. Ties go to the lowest triangle index.
    fn deepest_contact(&self, level: &Bsp, margin: f32) -> Option<(Face, Manifold)> {
        let mut deepest: Option<(Face, Manifold)> = None;
        self.each_contact(level, Wanted::within(margin), &mut |face, manifold| {
            if deepest
                .is_none_or(|(best, found)| (manifold.distance(), face) < (found.distance(), best))
            {
                deepest = Some((face, *manifold));
            }
            false
        });
        deepest
    }
}

macro_rules! by_kind {
    ($($name:ident($($argument:ident: $type:ty),*) -> $result:ty;)*) => {$(
        #[inline]
        fn $name(&self, level: &Bsp, $($argument: $type),*) -> $result {
            with_piece!(P, self, volume => volumes::$name(level, volume, $($argument),*),
                hull => hulls::$name(level, hull, $($argument),*))
        }
    )*};
}

impl<P: Piece> InLevel for P {
    by_kind! {
        touched(candidates: &Candidates) -> Bits;
        nearest_triangle(max_distance: f32) -> Nearest;
    }

    #[inline]
    fn search(&self, level: &Bsp, stop: Option<StopAtFace>) -> bool {
        if const { P::KINDS.has(Kinds::CONCAVE) }
            && let Some(whole) = self.concave()
        {
            return PlacedBsp::from(level).search_by(whole, stop);
        }
        if const { P::KINDS.has(Kinds::TRIANGLE) }
            && let Some(AnyConvex::Primitive(Primitive::Triangle(triangle))) = self.convex()
        {
            return volumes::search(level, &triangle, stop);
        }
        with_piece!(P, self, volume => volumes::search(level, volume, stop), hull => hulls::search(level, hull, stop))
    }

    #[inline]
    fn each_contact(&self, level: &Bsp, wanted: Wanted, stop: StopAtContact) -> bool {
        if const { P::KINDS.has(Kinds::CONCAVE) }
            && let Some(whole) = self.concave()
        {
            return PlacedBsp::from(level).contacts_by(whole, wanted, stop);
        }
        if const { P::KINDS.has(Kinds::of(Kind::Aabb)) }
            && let Some(AnyConvex::Primitive(Primitive::Aabb(aabb))) = self.convex()
        {
            return volumes::each_contact(
                level,
                &finite_part(aabb, level, Vec3::ZERO),
                wanted,
                stop,
            );
        }
        with_piece!(P, self, volume => volumes::each_contact(level, volume, wanted, stop),
            hull => hulls::each_contact(level, hull, wanted, stop))
    }

    #[inline]
    fn first_impact(&self, level: &Bsp, motion: Motion) -> Option<(Face, Impact)> {
        if const { P::KINDS.has(Kinds::of(Kind::Aabb)) }
            && let Some(AnyConvex::Primitive(Primitive::Aabb(aabb))) = self.convex()
        {
            return volumes::first_impact(level, &finite_part(aabb, level, motion.delta), motion);
        }
        with_piece!(P, self, volume => volumes::first_impact(level, volume, motion),
            hull => hulls::first_impact(level, hull, motion))
    }
}

/// Cuts a huge or infinite AABB down to a part that has the same contacts with the level as it moves by `travel`. The
/// searches need a finite centre.
#[inline]
fn finite_part(aabb: Aabb, level: &Bsp, travel: Vec3) -> Aabb {
    if aabb.max_abs() <= MAX_COORDINATE || aabb.is_empty() {
        return aabb;
    }
    Aabb::from_wide(part_near::<f32>(&aabb.wide(), &level.aabb().wide(), travel.wide()))
}

/// Completes the `impact` of `mover` on the triangle that stops it, by finding the point of contact.
#[inline]
pub(crate) fn with_point<P: Piece>(
    impact: Impact,
    mover: &P,
    motion: Vec3,
    Triangle { a, b, c }: Triangle,
) -> ShapeHit {
    // Move the triangle back, which works for any kind of mover, instead of moving the mover to its hit
    // or out by its depth.
    let back = motion * impact.time + impact.normal * impact.depth;
    let met = Triangle::new(a - back, b - back, c - back);
    let touch = with_piece!(P, mover,
        volume => volumes::point_on(&met, volume, impact.normal),
        hull => hulls::point_on(&met, hull)
    );
    ShapeHit { point: touch.map_or(a, |point| point + back), ..ShapeHit::without_point(impact) }
}
