//! The one choice of a level's test for a shape.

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

/// A shape as a level meets it.
pub(crate) trait InLevel: Copy {
    /// Offers `stop` the triangles that it touches, and tells whether that took one. Without a `stop`, any is enough.
    fn search(&self, level: &Bsp, stop: Option<StopAtFace>) -> bool;
    /// The positions of the `candidates` that it touches. From here on, only `each_contact` takes a concave shape.
    fn touched(&self, level: &Bsp, candidates: &Candidates) -> Bits;
    fn first_impact(&self, level: &Bsp, motion: Motion) -> Option<(Face, Impact)>;
    /// Like `search`, with each triangle's manifold.
    fn each_contact(&self, level: &Bsp, wanted: Wanted, stop: StopAtContact) -> bool;
    /// The triangle with the least separation of its own, which may be a ghost's.
    fn nearest_triangle(&self, level: &Bsp, max_distance: f32) -> Nearest;

    /// What [`Bsp::nearest`] gives.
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

    /// Ties go to the lowest index.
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

/// An endless AABB has no centre to follow, so it is cut where that changes no contact with the level.
#[inline]
fn finite_part(aabb: Aabb, level: &Bsp, travel: Vec3) -> Aabb {
    if aabb.max_abs() <= MAX_COORDINATE || aabb.is_empty() {
        return aabb;
    }
    Aabb::from_wide(part_near::<f32>(&aabb.wide(), &level.aabb().wide(), travel.wide()))
}

/// The whole hit of a `mover` that `triangle` stops.
#[inline]
pub(crate) fn with_point<P: Piece>(
    impact: Impact,
    mover: &P,
    motion: Vec3,
    Triangle { a, b, c }: Triangle,
) -> ShapeHit {
    // To move the triangle back is the same as to move any kind of mover on to its hit, or out by its depth.
    let back = motion * impact.time + impact.normal * impact.depth;
    let met = Triangle::new(a - back, b - back, c - back);
    let touch = with_piece!(P, mover,
        volume => volumes::point_on(&met, volume, impact.normal),
        hull => hulls::point_on(&met, hull)
    );
    ShapeHit { point: touch.map_or(a, |point| point + back), ..ShapeHit::without_point(impact) }
}
