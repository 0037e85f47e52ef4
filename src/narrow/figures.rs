//! Whether a piece touches a shape that need not be one: a ray, a plane or a frustum too.

use super::piece::Piece;
use super::question::{IsTouching, ask, ask_held, named};
use crate::fixed::{Assured, broken};
use crate::hull::{AnyConvex, Scratch};
use crate::kernel::{AsFigure, Figure, Sided};
use crate::math::Vec3;
use crate::shape::{Frustum, Plane, Primitive, Sphere, Triangle, with_primitive};

/// Any shape that has `intersects`.
pub(crate) trait Toucher: Copy {
    /// Whether this shape touches `other`. Two shapes of one type may answer differently when swapped, so `is_first`
    /// says whether this one comes first.
    fn is_touching(&self, other: &impl Piece, is_first: bool) -> bool;
}

#[inline(always)]
pub(crate) fn pieces_touch(own: &impl Piece, other: &impl Piece, is_first: bool) -> bool {
    if is_first { ask(IsTouching, own, other) } else { ask(IsTouching, other, own) }.is_some()
}

impl<S: AsFigure + Copy> Toucher for S {
    #[inline(always)]
    fn is_touching(&self, other: &impl Piece, is_first: bool) -> bool {
        meets(&self.figure(), other, is_first)
    }
}

#[inline(always)]
pub(crate) fn meets<P: Piece>(figure: &Figure, other: &P, is_first: bool) -> bool {
    if let Figure::Primitive(own) = figure {
        // Use the member's table. A `Primitive` may itself be a cylinder, so `ask` would link the test against a member
        // cylinder into every program.
        if P::IS_HELD
            && let Some(held) = other.convex().filter(|it| it.cylinder().is_some())
        {
            let own = AnyConvex::Primitive(*own);
            let pair = if is_first { [&own, &held] } else { [&held, &own] };
            return ask_held(IsTouching, pair, other.tables()).is_some();
        }
        return pieces_touch(own, other, is_first);
    }
    match other.convex() {
        Some(AnyConvex::Primitive(Primitive::Cylinder(cylinder))) if P::IS_HELD => {
            other.tables().cylinders.map(|tests| (tests.meets)(&cylinder, figure)).assured()
        }
        Some(AnyConvex::Primitive(primitive)) => with_primitive!(named::<P, P>(), &primitive,
            volume => match *figure {
                Figure::Point(point) => point.intersects(volume),
                Figure::Ray(ray) => ray.intersects(volume),
                Figure::Plane(plane) => plane.intersects(volume),
                Figure::Frustum(frustum) => frustum.intersects(volume),
                Figure::Culling(frustum) => frustum.keeps(volume),
                Figure::Primitive(_) | Figure::Dop => broken(),
            },
            triangle => Scratch::default().flat_hull(triangle).meets(figure)
        ),
        Some(AnyConvex::Hull(hull)) if const { P::NAMES_HULLS } => hull.meets(figure),
        Some(AnyConvex::Hull(hull)) => {
            other.tables().hulls.map(|tests| (tests.meets)(hull, figure)).assured()
        }
        None => other.concave_meets(figure),
    }
}

macro_rules! sided {
    ($($shape:ty, |$it:ident| $stand_in:expr;)*) => {$(
        impl Sided for $shape {
            #[inline]
            fn sides_of(&self, plane: &Plane) -> [bool; 2] {
                let $it = self;
                $stand_in.sides_of(plane)
            }

            #[inline]
            fn culled_by(&self, frustum: &Frustum) -> [bool; 2] {
                let $it = self;
                $stand_in.culled_by(frustum)
            }
        }
    )*};
}

sided! {
    Vec3, |point| Sphere::new(*point, 0.0);
    Triangle, |triangle| Scratch::default().flat_hull(triangle);
}
