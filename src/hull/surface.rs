//! Sweeps and rays against the part of a hull's surface that lies in a box.
//!
//! The faces are cut in `f64`, so the answers are as precise as the box's coordinates, however large the hull is.

use super::Hull;
use super::polytope::number;
use crate::kernel::{Impact, Motion, RayHit, Sweep};
use crate::math::tolerance::ROUNDING;
use crate::math::{Affine, DVec3, Vec3, with_part_within};
use crate::shape::{Aabb, Layout, Primitive, Ray, Triangle, with_primitive};

impl Hull<'_> {
    /// The first impact that `motion` admits, or the deepest start inside. The `mover` is a volume.
    #[cfg_attr(not(precompile), inline)]
    pub(crate) fn sweep_surface(
        &self,
        region: &Aabb,
        mover: &Primitive,
        motion: &Motion,
    ) -> Option<Impact> {
        let (mut first, order) = (None::<Impact>, |impact: Impact| impact.time - impact.depth);
        self.surface_within(region, &mut |triangle| {
            let found = with_primitive!(Kinds::VOLUMES, mover, volume => {
                let blocked = volume.sweep_lanes::<f32>(motion, &triangle.wide(), true);
                blocked.lanes.then(|| Impact::new(blocked.time, blocked.normal.into()))
            }, _ => None);
            if let Some(impact) = found
                && motion.admits(&impact)
                && first.is_none_or(|first| order(impact) < order(first))
            {
                first = Some(impact);
            }
        });
        first
    }

    /// Where `ray` enters. One that starts inside meets nothing.
    #[cfg_attr(not(precompile), inline)]
    pub(crate) fn cast_surface(&self, region: &Aabb, ray: &Ray) -> Option<RayHit> {
        let mut first: Option<RayHit> = None;
        // Triangles have two sides, so the normal of a hit from within faces the centre.
        let enters =
            |hit: &RayHit| hit.normal.dot(self.center() - hit.point) < self.reach() * ROUNDING;
        self.surface_within(region, &mut |triangle| {
            let is_first = |hit: &RayHit| first.is_none_or(|first| hit.distance < first.distance);
            first = ray.cast(&triangle).filter(enters).filter(is_first).or(first);
        });
        first
    }

    #[cfg_attr(not(precompile), inline)]
    fn surface_within(&self, region: &Aabb, visit: &mut dyn FnMut(Triangle)) {
        let (body, polytope) = (&self.body, &self.body.polytope);
        let turn = Affine { axes: body.axes.map(Vec3::from), translation: Vec3::ZERO };
        let center: DVec3 = DVec3::widen(body.anchor) + DVec3::widen(body.offset);
        let placed = |&[vertex, _]: &[_; 2]| {
            let local: DVec3 = DVec3::widen(polytope.vertex(number(vertex)));
            center + turn.image(local * f64::from(body.scale))
        };
        for face in 0..polytope.face_count() {
            // A segment has only bevels of two corners. With one repeated, each is a triangle without area.
            let corners = polytope.corners_of(face);
            let repeated = corners.last().filter(|_| corners.len() == 2);
            fan(corners.iter().chain(repeated).map(placed), |triangle| {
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
