//! Any shape that has `intersects`, as an enum, so that a generic query can call a hull's test, which is not generic.

use crate::math::Vec3;
use crate::shape::{AsPrimitive, Dop, Frustum, Plane, Primitive, Ray, with_volumes};

#[derive(Clone, Copy)]
pub(crate) enum Figure<'a> {
    Primitive(Primitive),
    /// A point, which has overlap tests of its own. For all else it is a sphere of zero radius.
    Point(&'a Vec3),
    Ray(&'a Ray),
    Plane(&'a Plane),
    Frustum(&'a Frustum),
    /// A frustum that only culls.
    Culling(&'a Frustum),
    /// A k-DOP. It needs no data, because no call accepts a k-DOP together with a volume or a hull.
    Dop,
}

pub(crate) trait AsFigure {
    fn figure(&self) -> Figure<'_>;
}

macro_rules! figures {
    ($($variant:ident($it:ident $(.$method:ident())?) for $shape:ident),*) => {$(
        impl AsFigure for $crate::$shape {
            #[inline(always)]
            fn figure(&self) -> Figure<'_> {
                Figure::$variant(self$(.$method())?)
            }
        }
    )*};
    ($($shape:ident),*) => { figures!($(Primitive(it.primitive()) for $shape),*); };
}

figures!(Point(it) for Vec3, Ray(it) for Ray, Plane(it) for Plane, Frustum(it) for Frustum);
with_volumes!(figures!(Triangle,));

impl<const K: usize> AsFigure for Dop<K> {
    fn figure(&self) -> Figure<'_> {
        Figure::Dop
    }
}
