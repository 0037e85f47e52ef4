//! Sweeps and rays against the part of a hull's surface that lies in a box.
//!
//! The faces are cut in `f64`, so the answers are as precise as the box's coordinates, however large the hull is.

use super::Hull;
use super::polytope::number;
use crate::kernel::{Body, Impact, Motion, RayHit, Sweep};
use crate::math::tolerance::ROUNDING;
use crate::math::{self, Affine, DVec3, Vec3, with_part_within};
use crate::shape::{Aabb, Layout, Primitive, Ray, Triangle, with_primitive};

/// The fraction of a vast hull's reach within which `top_along` looks. That is twice as wide as a walker which the hull
/// dwarfs.
const NEAR_PART: f32 = 1.0 / 32.0;

impl Hull<'_> {
    /// Sweeps `mover` against the surface within `region`. Returns the first impact that `motion` admits, or the
    /// deepest start inside. The `mover` is a volume, but no cylinder.
    #[cfg_attr(not(precompile), inline)]
    pub(crate) fn sweep_surface(
        &self,
        region: &Aabb,
        mover: &Primitive,
        motion: &Motion,
    ) -> Option<Impact> {
        let (mut first, order) = (None::<Impact>, |impact: Impact| impact.time - impact.depth);
        self.surface_within(region, &mut |triangle| {
            let found = with_primitive!(Kinds::COMMON, mover, volume => {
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

    /// The height of the hull's top above `origin`, along a `direction` of about unit length and in multiples of that.
    ///
    /// Only the part of the hull below `origin` counts. Over the whole hull, the rounding of the direction would add
    /// up.
    #[cfg_attr(not(precompile), inline)]
    pub(crate) fn top_along(&self, direction: DVec3, origin: DVec3) -> f64 {
        let height = |point: DVec3| (point - origin).dot(direction);
        let all =
            (0..self.body.polytope.vertex_count).map(|index| height(self.exact_vertex(index)));
        let (whole, mut near) = (all.fold(f64::MIN, math::max), None);
        let below: Vec3 = (origin + direction * whole).round();
        self.polygons_within(&below.aabb().inflated(self.reach() * NEAR_PART), &mut |corners| {
            near = corners.iter().map(|&corner| height(corner)).chain(near).reduce(math::max);
        });
        near.unwrap_or(whole) + f64::from(self.body.radius) * direction.length()
    }

    /// Where `ray` enters the surface within `region`. A ray that starts inside meets nothing.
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
        self.polygons_within(region, &mut |part| {
            fan(part.iter().map(|corner| corner.round()), |[a, b, c]| {
                visit(Triangle::new(a, b, c))
            });
        });
    }

    #[inline]
    fn exact_vertex(&self, index: usize) -> DVec3 {
        let body = &self.body;
        let turn = Affine { axes: body.axes.map(Vec3::from), translation: Vec3::ZERO };
        let local: DVec3 = DVec3::widen(body.polytope.vertex(index));
        DVec3::widen(body.anchor)
            + DVec3::widen(body.offset)
            + turn.image(local * f64::from(body.scale))
    }

    #[cfg_attr(not(precompile), inline)]
    fn polygons_within(&self, region: &Aabb, visit: &mut dyn FnMut(&[DVec3])) {
        let polytope = &self.body.polytope;
        let placed = |&[vertex, _]: &[_; 2]| self.exact_vertex(number(vertex));
        for face in 0..polytope.face_count() {
            // A segment has only bevels of two corners. With one repeated, each is a triangle without area.
            let corners = polytope.corners_of(face);
            let repeated = corners.last().filter(|_| corners.len() == 2);
            fan(corners.iter().chain(repeated).map(placed), |triangle| {
                with_part_within(triangle, [region.min, region.max], &mut *visit);
            });
        }
    }
}

/// Splits a convex polygon into triangles about its first corner.
fn fan<T: Copy>(mut corners: impl Iterator<Item = T>, mut visit: impl FnMut([T; 3])) {
    let (Some(hub), Some(mut last)) = (corners.next(), corners.next()) else { return };
    corners.for_each(|corner| visit([hub, core::mem::replace(&mut last, corner), corner]));
}
