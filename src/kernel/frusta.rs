//! Volumes against a frustum: a conservative cull, and exact tests.
//!
//! The cull looks for one of the frustum's planes with the volume wholly behind it. It can keep a volume that lies
//! just outside an edge or a corner, where no single plane separates the two.
//!
//! An exact test also tries weighted sums of two or three planes. If the weights are positive, the frustum is in
//! front of the sum as well, so a volume behind it is outside. The sums that are needed depend on the volume:
//!
//! - For a box, they are those parallel to its edges and faces, which complete the separating axes.
//! - For a sphere, they are those through each edge and corner of the frustum that face its centre.
//! - For a capsule, they are those that face either end or its line.
//!
//! This never computes the frustum's corners, so it serves infinite frusta too.

use bytemuck::{Pod, Zeroable};

use super::contain::Containment;
use super::cylinder::frustum_cylinder;
use super::facing::RowsFirst;
use super::figure::{AsFigure, Figure};
use super::line::Line;
use super::overlap::{Intersects, Overlap};
use super::planes::Sided;
use super::volume::{Solid, Volume};
use crate::lanes::{Lanes, Mask, Wide3};
use crate::math::Vec3;
use crate::math::tolerance::UNDERFLOW;
use crate::shape::{
    Aabb, Capsule, Cylinder, Enveloped, Frustum, Layout, Obb, Operand, Shape, Sphere, Twin,
    WideAabb, WideCapsule, WideFrustum, WideObb, WideSphere, every_volume_is,
};

/// The lanes that no single plane rejects, and those of them that are in front of all six.
#[inline(always)]
pub(crate) fn cull<L: Lanes, V: Solid>(
    frustum: &WideFrustum<L>,
    volume: &V::WideTwin<L>,
) -> [L::Mask; 2] {
    let (center, slack) = V::center_and_slack(volume);
    let (mut top, mut bottom) = (L::splat(f32::INFINITY), L::splat(f32::INFINITY));
    for plane in &frustum.planes {
        let (height, reach) = (plane.height(center), V::reach(volume, plane.normal));
        (top, bottom) = ((height + reach).min(top), (height - reach).min(bottom));
    }
    // An infinite box has an infinite slack: it is kept, and never inside.
    let kept = !top.lt(-slack) & volume.is_valid() & frustum.is_valid();
    [kept, kept & bottom.ge(-slack) & slack.le(L::splat(f32::MAX))]
}

/// A frustum whose overlap test is only the conservative cull: it touches every volume that no single plane rejects.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Culling(pub(crate) Frustum);

impl Shape for Culling {
    type Columns<'a> = <Frustum as Shape>::Columns<'a>;
}

impl Layout for Culling {
    type ColumnStarts = <Frustum as Layout>::ColumnStarts;
    type WideTwin<L: Lanes> = WideFrustum<L>;
}

impl Enveloped for Culling {}

impl AsFigure for Culling {
    #[inline(always)]
    fn figure(&self) -> Figure<'_> {
        Figure::Culling(&self.0)
    }
}

impl<V: Volume> Intersects<V> for Culling {}

impl<V: Volume> Overlap<V> for Culling {
    type WithSecondAsQuery = RowsFirst<Self, V>;

    #[inline(always)]
    fn overlap<L: Lanes>(frustum: &WideFrustum<L>, volume: &V::WideTwin<L>) -> L::Mask {
        cull::<L, V>(frustum, volume)[0]
    }
}

pairs! {
    (a: Frustum, b: Vec3) or_swapped => holds_point, (a, b);
    (a: Frustum, b: Sphere) or_swapped => frustum_sphere, (a, b);
    (a: Frustum, b: Aabb) or_swapped => frustum_aabb, (a, b);
    (a: Frustum, b: Obb) or_swapped => frustum_obb, (a, b);
    (a: Frustum, b: Capsule) or_swapped => frustum_capsule, (a, b);
    (a: Frustum, b: Cylinder) or_swapped => frustum_cylinder, (a, b);
}

every_volume_is!(Intersects<Frustum>);

#[inline(always)]
fn holds_point<L: Lanes>(frustum: &WideFrustum<L>, point: &Wide3<L>) -> L::Mask {
    cull::<L, Sphere>(frustum, &WideSphere::point(*point))[0]
}

#[inline(always)]
fn frustum_aabb<L: Lanes>(frustum: &WideFrustum<L>, aabb: &WideAabb<L>) -> L::Mask {
    frustum_box(frustum, &WideObb::around(aabb), cull::<L, Aabb>(frustum, aabb))
}

#[inline(always)]
fn frustum_obb<L: Lanes>(frustum: &WideFrustum<L>, obb: &WideObb<L>) -> L::Mask {
    frustum_box(frustum, obb, cull::<L, Obb>(frustum, obb))
}

/// A frustum's plane, or a weighted sum of them, in a volume's frame: its normal, and an upper bound on the height of
/// the frame's origin in front of it.
#[derive(Clone, Copy)]
struct LocalPlane<L> {
    normal: Wide3<L>,
    height: L,
}

impl<L: Lanes> LocalPlane<L> {
    #[inline(always)]
    fn times(self, weight: L) -> Self {
        Self { normal: self.normal * weight.abs(), height: self.height * weight.abs() }
    }

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        Self { normal: self.normal + other.normal, height: self.height + other.height }
    }

    #[inline(always)]
    fn rejects(self, half: Wide3<L>) -> L::Mask {
        (self.height + self.normal.abs().dot(half)).lt(L::splat(-UNDERFLOW))
    }

    #[inline(always)]
    fn sum([a, b, c]: [Self; 3], weights: Wide3<L>) -> Self {
        a.times(weights.x).plus(b.times(weights.y)).plus(c.times(weights.z))
    }

    #[inline(always)]
    fn rejects_rounded(self, axis: Option<Line<L>>, radius: L) -> L::Mask {
        let top = match axis {
            Some(axis) => self.height + self.normal.dot(axis.direction).max(L::zero()),
            None => self.height,
        };
        let length = (self.normal.length_squared() + L::splat(UNDERFLOW)).sqrt();
        (top + length * radius).lt(L::splat(-UNDERFLOW))
    }
}

#[inline(always)]
fn frustum_sphere<L: Lanes>(frustum: &WideFrustum<L>, sphere: &WideSphere<L>) -> L::Mask {
    let (center, slack) = Sphere::center_and_slack(sphere);
    frustum_rounded(
        frustum,
        (center, None, sphere.radius),
        slack,
        cull::<L, Sphere>(frustum, sphere),
    )
}

#[inline(always)]
fn frustum_capsule<L: Lanes>(frustum: &WideFrustum<L>, capsule: &WideCapsule<L>) -> L::Mask {
    let [kept, inside] = cull::<L, Capsule>(frustum, capsule);
    let (slack, mut touches) = (Capsule::center_and_slack(capsule).1, kept);
    for (start, end) in [(capsule.a, capsule.b), (capsule.b, capsule.a)] {
        let core = (start, Some(Line::new(end - start)), capsule.radius);
        touches = frustum_rounded(frustum, core, slack, [touches, inside]);
    }
    touches
}

/// Narrows the cull's result, `kept` and `inside`, to the lanes in which a sphere or a capsule touches the frustum. The
/// point of a frustum's edge or corner that is nearest to `start` is a weighted sum of the normals there. The planes
/// are summed with those weights, and then with those of the point nearest to the line along `axis`. Rounding can make
/// the weights a little worse, but never unsound.
#[inline(always)]
fn frustum_rounded<L: Lanes>(
    frustum: &WideFrustum<L>,
    (start, axis, radius): (Wide3<L>, Option<Line<L>>, L),
    slack: L,
    [kept, inside]: [L::Mask; 2],
) -> L::Mask {
    let mut unsure = kept & !inside;
    if unsure.none() {
        return kept;
    }
    let mut planes = [LocalPlane { normal: start, height: slack }; 6];
    for (local, plane) in planes.iter_mut().zip(&frustum.planes) {
        *local = LocalPlane { normal: plane.normal, height: plane.height(start) + slack };
    }
    for i in 0..6 {
        for j in 0..i {
            let (a, b) = (planes[i], planes[j]);
            let (cosine, ab) = (a.normal.dot(b.normal), a.normal.cross(b.normal));
            let edge =
                a.times(a.height - cosine * b.height).plus(b.times(b.height - cosine * a.height));
            unsure = unsure & !edge.rejects_rounded(axis, radius);
            if let Some(Line { direction, .. }) = axis {
                let along = a.times(b.normal.dot(direction)).plus(b.times(a.normal.dot(direction)));
                unsure = unsure & !along.rejects_rounded(axis, radius);
            }
            for &c in &planes[..j] {
                let faces = [b.normal.cross(c.normal), c.normal.cross(a.normal), ab];
                let offset = Wide3::new(a.height, b.height, c.height).combine(&faces);
                let corner = LocalPlane::sum([a, b, c], offset.along(&faces));
                unsure = unsure & !corner.rejects_rounded(axis, radius);
                if let Some(line) = axis {
                    let across = line.reject(line.reject(offset));
                    let corner = LocalPlane::sum([a, b, c], across.along(&faces));
                    unsure = unsure & !corner.rejects_rounded(axis, radius);
                }
            }
        }
    }
    inside | unsure
}

#[inline(always)]
fn frustum_box<L: Lanes>(
    frustum: &WideFrustum<L>,
    obb: &WideObb<L>,
    [kept, inside]: [L::Mask; 2],
) -> L::Mask {
    let mut unsure = kept & !inside;
    if unsure.none() {
        return kept;
    }
    let ((center, slack), mut half) = (Obb::center_and_slack(obb), obb.half_extents);
    let mut planes = [LocalPlane { normal: center, height: slack }; 6];
    for (local, plane) in planes.iter_mut().zip(&frustum.planes) {
        *local = LocalPlane {
            normal: plane.normal.along(&obb.axes),
            height: plane.height(center) + slack,
        };
    }
    for _axis in 0..3 {
        for i in 0..6 {
            for j in 0..i {
                // Weight two planes to cancel x, where the signs allow. Their sum is parallel to a box edge.
                let (a, b) = (planes[i], planes[j]);
                unsure = unsure & !a.times(b.normal.x).plus(b.times(a.normal.x)).rejects(half);
                for &c in &planes[..j] {
                    // Weight three planes to cancel y and z. Their sum is parallel to a box face.
                    let sum = a
                        .times(b.normal.cross(c.normal).x)
                        .plus(b.times(c.normal.cross(a.normal).x));
                    unsure = unsure & !sum.plus(c.times(a.normal.cross(b.normal).x)).rejects(half);
                }
            }
        }
        half = half.rotated();
        for plane in &mut planes {
            plane.normal = plane.normal.rotated();
        }
    }
    inside | unsure
}

impl Frustum {
    /// Whether culling keeps a [`Convex`](crate::traits::Convex) shape: no single plane has it wholly behind.
    ///
    /// Everything visible is kept, and so are some volumes just outside an edge or corner.
    /// [`intersects`](Self::intersects) is exact and slower.
    #[inline]
    pub fn keeps<V: Operand<OwnShape: Sided>>(&self, volume: &V) -> bool {
        volume.own_shape().culled_by(self)[0]
    }

    /// Like [`keeps`](Self::keeps), and tells apart the volumes that are wholly inside.
    #[inline]
    pub fn cull_class<V: Operand<OwnShape: Sided>>(&self, volume: &V) -> Containment {
        let [kept, inside] = volume.own_shape().culled_by(self);
        Containment::new(kept, inside)
    }
}
