//! Hulls with fixed directions: one interval test for each direction.

use super::facing::{QueryFirst, RowsFirst};
use super::overlap::{Intersects, Overlap};
use crate::lanes::{Lanes, Wide3};
use crate::math::Vec3;
use crate::shape::{Aabb, AsShape, Dop, Layout, Triangle, Twin, WideDop, WideTriangle};

impl<const K: usize> Intersects<Self> for Dop<K> {}

impl<const K: usize> Overlap<Self> for Dop<K> {
    type WithSecondAsQuery = RowsFirst<Self, Self>;

    #[inline(always)]
    fn overlap<L: Lanes>(a: &WideDop<L, K>, b: &WideDop<L, K>) -> L::Mask {
        a.clipped(b).is_valid() & a.is_valid()
    }
}

impl<const K: usize> Intersects<Dop<K>> for Vec3 {}

impl<const K: usize> Overlap<Dop<K>> for Vec3 {
    type WithSecondAsQuery = QueryFirst<Dop<K>, Self>;

    #[inline(always)]
    fn overlap<L: Lanes>(point: &Wide3<L>, dop: &WideDop<L, K>) -> L::Mask {
        <Dop<K> as Overlap<Dop<K>>>::overlap(&WideDop::point(*point), dop)
    }
}

impl<const K: usize> Intersects<Vec3> for Dop<K> {}

impl<const K: usize> Overlap<Vec3> for Dop<K> {
    type WithSecondAsQuery = QueryFirst<Vec3, Self>;

    #[inline(always)]
    fn overlap<L: Lanes>(dop: &WideDop<L, K>, point: &Wide3<L>) -> L::Mask {
        <Vec3 as Overlap<Self>>::overlap(point, dop)
    }
}

/// The k-DOP around a triangle. It is empty in the lanes where a corner is NaN, infinite, or large enough to overflow.
#[inline(always)]
pub(crate) fn triangle_dop<L: Lanes, const K: usize>(triangle: &WideTriangle<L>) -> WideDop<L, K> {
    let hull = WideDop::point(triangle.a)
        .merged(&WideDop::point(triangle.b))
        .merged(&WideDop::point(triangle.c));
    hull.or_empty(triangle.is_valid() & triangle.max_abs().le(L::splat(f32::MAX / 4.0)))
}

impl<const K: usize> From<Vec3> for Dop<K> {
    fn from(point: Vec3) -> Self {
        let hull = WideDop::point(Wide3::splat(point));
        Self::from_wide(hull.or_empty(hull.is_valid()))
    }
}

impl<const K: usize> From<Triangle> for Dop<K> {
    fn from(triangle: Triangle) -> Self {
        Self::from_wide(triangle_dop(&triangle.wide()))
    }
}

impl<const K: usize> Dop<K> {
    /// Whether this hull overlaps another along every direction, or holds a point.
    #[inline]
    pub fn intersects<Other: AsShape>(&self, other: &Other) -> bool
    where
        Self: Intersects<Other::Shape>,
    {
        Intersects::intersects(self, &other.as_shape())
    }

    /// Whether `point` is in the hull or on it, within [`TOLERANCE`](crate::TOLERANCE) of its coordinates.
    ///
    /// [`intersects`](Self::intersects) is the same test, and takes a point of any type.
    #[inline]
    pub fn contains(&self, point: &Vec3) -> bool {
        self.intersects(point)
    }

    /// The smallest hull around this one and another hull, a point or a triangle.
    #[must_use]
    pub fn merge(&self, other: &(impl Copy + Into<Self>)) -> Self {
        let [a, b] =
            [self.wide::<f32>(), (*other).into().wide()].map(|hull| hull.or_empty(hull.is_valid()));
        Self::from_wide(a.merged(&b))
    }

    /// The AABB that the first three directions give.
    pub fn aabb(&self) -> Aabb {
        let corner = |limits: &[f32]| [limits[0], limits[1], limits[2]];
        if self.is_empty() {
            Aabb::EMPTY
        } else {
            Aabb::new(corner(self.min()), corner(self.max()))
        }
    }
}
