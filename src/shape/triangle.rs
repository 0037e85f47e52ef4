use bytemuck::{Pod, Zeroable};

use super::{Layout, Plane, Twin, WideAabb, WideObb};
use crate::lanes::{Lanes, Wide3};
use crate::math::{DVec3, Vec3};

/// A filled triangle with two sides. Its columns are x, y, z of each corner in turn.
///
/// One without area is a segment or a point, and is tested as such.
///
/// ```
/// # use widehit::{Triangle, Vec3};
/// let sail = Triangle::new([0.0; 3], [2.0, 0.0, 0.0], [0.0, 2.0, 0.0]);
/// assert_eq!((sail.area(), sail.normal()), (2.0, Some(Vec3::Z)));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[repr(C)]
pub struct Triangle {
    /// The first corner.
    pub a: Vec3,
    /// The second corner.
    pub b: Vec3,
    /// The third corner.
    pub c: Vec3,
}

impl Triangle {
    /// A triangle from its corners, counter-clockwise when seen from the front.
    #[inline]
    pub fn new(a: impl Into<Vec3>, b: impl Into<Vec3>, c: impl Into<Vec3>) -> Self {
        Self { a: a.into(), b: b.into(), c: c.into() }
    }

    /// The corners in order.
    #[inline]
    pub fn corners(&self) -> [Vec3; 3] {
        [self.a, self.b, self.c]
    }

    /// Whether it has a NaN, and so meets nothing.
    pub fn is_empty(&self) -> bool {
        !self.wide::<f32>().is_valid()
    }

    /// The unit normal of the front, or `None` if there is no area.
    pub fn normal(&self) -> Option<Vec3> {
        self.doubled_area().normalized().map(DVec3::round)
    }

    /// The plane that it lies in, facing the same way; empty if there is no area.
    pub fn plane(&self) -> Plane {
        let normal = self.doubled_area();
        Plane::normalized(normal, normal.dot(self.a.into()))
    }

    /// The area; zero if empty.
    pub fn area(&self) -> f32 {
        if self.is_empty() { 0.0 } else { (self.doubled_area().length() / 2.0) as f32 }
    }

    pub(crate) fn repeats_a_corner(&self) -> bool {
        self.a == self.b || self.b == self.c || self.c == self.a
    }

    /// Whether `point` projects into the triangle's interior, at least `margin` from its edges.
    #[inline]
    pub(crate) fn spans(&self, point: Vec3, margin: f32) -> bool {
        let (a, b, c) = (self.a - point, self.b - point, self.c - point);
        let normal = (b - a).cross(c - a);
        // No edge is longer than the other two together, so the sum of two bounds the length of each.
        let least = margin * normal.length() * ((b - a).length() + (c - a).length());
        let (across_a, across_b) = (normal.cross(a), normal.cross(b));
        across_a.dot(b) > least && across_b.dot(c) > least && -across_a.dot(c) > least
    }

    /// The normal, as long as twice the area.
    pub(crate) fn doubled_area(&self) -> DVec3 {
        let origin = DVec3::from(self.a);
        (DVec3::from(self.b) - origin).cross(DVec3::from(self.c) - origin)
    }
}

impl<P: Into<Vec3>> From<[P; 3]> for Triangle {
    #[inline]
    fn from([a, b, c]: [P; 3]) -> Self {
        Self::new(a, b, c)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct WideTriangle<L> {
    pub a: Wide3<L>,
    pub b: Wide3<L>,
    pub c: Wide3<L>,
}

shape!(Triangle, WideTriangle { a, b, c }, 9, |it| {
    it.a.is_number() & it.b.is_number() & it.c.is_number()
});

impl<L: Lanes> WideTriangle<L> {
    #[inline(always)]
    pub(crate) fn relative_to(&self, origin: Wide3<L>) -> Self {
        Self { a: self.a - origin, b: self.b - origin, c: self.c - origin }
    }

    /// The same triangle, seen from the centre of `frame` along its axes.
    #[inline(always)]
    pub(crate) fn in_frame_of(&self, frame: &WideObb<L>) -> Self {
        Self { a: frame.local(self.a), b: frame.local(self.b), c: frame.local(self.c) }
    }

    /// The triangle's AABB, in the lanes where the triangle is not empty.
    #[inline(always)]
    pub(crate) fn bounds(&self) -> WideAabb<L> {
        WideAabb { min: self.a.min(self.b).min(self.c), max: self.a.max(self.b).max(self.c) }
    }

    /// The largest magnitude of any corner's coordinate.
    #[inline(always)]
    pub(crate) fn max_abs(&self) -> L {
        self.a.abs().max(self.b.abs()).max(self.c.abs()).max_element()
    }
}
