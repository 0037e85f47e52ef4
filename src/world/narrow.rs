//! One shape against one collider of any kind: which of the crate's tests serves.

use core::ops::ControlFlow;

use super::AnyShape;
use super::hulls::HullTests;
use super::shape::with_volume;
use crate::bsp::Face;
use crate::contact::{Answer, Collides, Separation, ShapeHit};
use crate::hull::{AnyConvex, BoundedOrHull, hit_between, separation_between, touch};
use crate::kernel::{Motion, Mover, RayHit};
use crate::shape::{Aabb, Capsule, Layout, Obb, Ray, Shape, Sphere};

type Hulls = Option<&'static HullTests>;

/// A volume against a collider that is no level. None of these is generic, so all are compiled in this crate.
trait Against {
    fn touches(&self, other: &AnyShape, hulls: Hulls) -> bool;
    fn separation_from(&self, other: &AnyShape, hulls: Hulls) -> Option<Separation>;
    fn hit(&self, motion: &Motion, other: &AnyShape, hulls: Hulls) -> Option<ShapeHit>;
}

macro_rules! against {
    ($($shape:ident),*) => {$(
        impl Against for $shape {
            fn touches(&self, other: &AnyShape, hulls: Hulls) -> bool {
                with_volume!(AnyShape: other, other => self.intersects(other),
                    AnyShape::Hull(hull) => hulls.is_some_and(|tests| {
                        (tests.touch)(&AnyConvex::$shape(*self), &AnyConvex::Hull(hull))
                    }),
                    AnyShape::Level(level) => level.query(self).any(),
                )
            }

            #[inline]
            fn separation_from(&self, other: &AnyShape, hulls: Hulls) -> Option<Separation> {
                with_volume!(AnyShape: other, other => self.separation(other),
                    _ => (hulls?.separation)(&AnyConvex::$shape(*self), &other.convex()?, f32::INFINITY),
                )
            }

            #[inline]
            fn hit(&self, motion: &Motion, other: &AnyShape, hulls: Hulls) -> Option<ShapeHit> {
                with_volume!(AnyShape: other, other => sweep(self, motion, other),
                    _ => (hulls?.hit)(&AnyConvex::$shape(*self), motion, &other.convex()?),
                )
            }
        }
    )*};
}

against!(Sphere, Aabb, Obb, Capsule);

#[inline]
fn sweep<A: Collides<B>, B: Shape>(mover: &A, motion: &Motion, target: &B) -> Option<ShapeHit> {
    let fields = [mover.fields(), target.fields(), motion.delta.fields()];
    ShapeHit::kernel::<A, B>().once_with(fields, 0.0, motion.inside_slops)
}

/// Whether two colliders touch. They are not both levels.
pub(super) fn colliders_touch([first, second]: [&AnyShape; 2], hulls: Hulls) -> bool {
    let [first, second] =
        if let AnyShape::Level(_) = first { [second, first] } else { [first, second] };
    with_volume!(AnyShape: first, volume => volume.touches(second, hulls),
        AnyShape::Hull(hull) => hulls.is_some_and(|tests| match second {
            AnyShape::Level(level) => (tests.touches_level)(hull, level),
            _ => second.convex().is_some_and(|second| (tests.touch)(&AnyConvex::Hull(hull), &second)),
        }),
        AnyShape::Level(_) => false,
    )
}

/// `Some` if `shape` touches `other`, with the first face if that is a level. Here and below, a program links only
/// the tests of the types that it asks with.
#[inline]
pub(super) fn overlap(
    shape: &impl BoundedOrHull,
    other: &AnyShape,
    hulls: Hulls,
) -> Option<Option<Face>> {
    if let AnyShape::Level(level) = other {
        return level.faces(shape).try_for_each(ControlFlow::Break).break_value().map(Some);
    }
    let touches = with_volume!(AnyConvex: &shape.as_convex(), volume => volume.touches(other, hulls),
        hull => touch(hull, &other.convex()?),
    );
    touches.then_some(None)
}

#[inline]
pub(crate) fn separation(
    shape: &impl BoundedOrHull,
    other: &AnyShape,
    max_distance: f32,
    hulls: Hulls,
) -> Option<(Option<Face>, Separation)> {
    if let AnyShape::Level(level) = other {
        return level.separation_of(shape, max_distance).map(|(face, found)| (Some(face), found));
    }
    let found = with_volume!(AnyConvex: &shape.as_convex(), volume => volume.separation_from(other, hulls),
        hull => separation_between(hull, &other.convex()?, f32::INFINITY),
    );
    Some((None, found?))
}

/// It links one test, where [`separation`] links those of every kind of collider.
#[inline]
pub(crate) fn separation_from_capsule(
    volume: &impl Mover,
    capsule: &Capsule,
) -> Option<Separation> {
    with_volume!(AnyConvex: &volume.as_convex(), volume => volume.separation(capsule), _ => None,)
}

/// A level's hit has no point yet.
#[inline]
pub(crate) fn hit(
    mover: &impl BoundedOrHull,
    motion: &Motion,
    other: &AnyShape,
    hulls: Hulls,
) -> Option<(Option<Face>, ShapeHit)> {
    if let AnyShape::Level(level) = other {
        let (face, impact) = level.sweep_by(mover, *motion)?;
        return Some((Some(face), ShapeHit::without_point(impact)));
    }
    let found = with_volume!(AnyConvex: &mover.as_convex(), volume => volume.hit(motion, other, hulls),
        hull => hit_between(hull, motion, &other.convex()?),
    );
    Some((None, found.filter(|hit| motion.admits(&hit.impact()))?))
}

pub(crate) fn cast(ray: &Ray, other: &AnyShape, hulls: Hulls) -> Option<(Option<Face>, RayHit)> {
    with_volume!(AnyShape: other, volume => Some((None, ray.cast(volume)?)),
        AnyShape::Hull(hull) => Some((None, (hulls?.cast)(ray, hull)?)),
        AnyShape::Level(level) => level.cast(ray).map(|(face, hit)| (Some(face), hit)),
    )
}
