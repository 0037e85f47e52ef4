//! The part of a hull's surface that lies in a box.

use super::Hull;
use super::polytope::number;
use crate::math::{Affine, DVec3, Vec3, with_part_within};
use crate::shape::{Aabb, Triangle};

impl Hull<'_> {
    /// Visits triangles that make up the surface within `region`. They are cut in `f64`, so they are as precise as
    /// their own coordinates, however large the hull is.
    pub(crate) fn surface_within(&self, region: &Aabb, visit: &mut dyn FnMut(Triangle)) {
        let (body, polytope) = (&self.body, &self.body.polytope);
        let turn = Affine { axes: body.axes.map(Vec3::from), translation: Vec3::ZERO };
        let center: DVec3 = DVec3::widen(body.anchor) + DVec3::widen(body.offset);
        let placed = |&[vertex, _]: &[_; 2]| {
            let local: DVec3 = DVec3::widen(polytope.vertex(number(vertex)));
            center + turn.image(local * f64::from(body.scale))
        };
        for face in 0..polytope.face_count() {
            fan(polytope.corners_of(face).iter().map(placed), |triangle| {
                with_part_within(triangle, [region.min, region.max], |part| {
                    fan(part.iter().map(|corner| corner.round()), |[a, b, c]| {
                        visit(Triangle::new(a, b, c))
                    });
                });
            });
        }
    }
}

/// Splits a convex polygon into triangles about its first corner.
fn fan<T: Copy>(mut corners: impl Iterator<Item = T>, mut visit: impl FnMut([T; 3])) {
    let (Some(hub), Some(mut last)) = (corners.next(), corners.next()) else { return };
    corners.for_each(|corner| visit([hub, core::mem::replace(&mut last, corner), corner]));
}
