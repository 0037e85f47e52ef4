//! The volume, the area and the centre of mass, summed in `f64` over a fan of triangles on each face.

use core::f64::consts::TAU;

use super::Hull;
use super::polytope::{Edge, number};
use crate::math::tolerance::HULL_FLATNESS;
use crate::math::{DVec3, Vec3};

/// A sum of weights, and of the points that they belong to.
#[derive(Clone, Copy, Default)]
struct Moment {
    weight: f64,
    sum: DVec3,
}

impl Moment {
    fn add(&mut self, weight: f64, point: DVec3) {
        *self = Self { weight: self.weight + weight, sum: self.sum + point * weight };
    }

    fn center(self) -> Option<DVec3> {
        (self.weight > 0.0).then(|| self.sum * (1.0 / self.weight))
    }
}

impl Hull<'_> {
    /// The volume; zero if it is flat or empty.
    pub fn volume(&self) -> f32 {
        let scale = f64::from(self.body.scale);
        if self.is_empty() {
            0.0
        } else {
            (self.moments()[0].weight * scale * scale * scale) as f32
        }
    }

    /// The area of the surface; zero if empty. Both sides of a flat hull count.
    pub fn surface_area(&self) -> f32 {
        let scale = f64::from(self.body.scale);
        if self.is_empty() { 0.0 } else { (self.moments()[1].weight * scale * scale) as f32 }
    }

    /// The centre of mass of the solid, of a flat hull's area, or of a segment; `None` if it is empty.
    pub fn center_of_mass(&self) -> Option<Vec3> {
        let center =
            self.moments().into_iter().find_map(Moment::center).filter(|_| !self.is_empty())?;
        Some(self.body.to_world(center.narrow(), self.body.scale).into())
    }

    /// The volume and the area before scaling, so that they cannot overflow.
    #[cfg(feature = "alloc")]
    pub(super) fn own_volume_and_area(&self) -> [f64; 2] {
        let [solid, surface, _] = self.moments();
        [solid.weight, surface.weight]
    }

    /// The moments of the solid, of the surface and of the vertices, before scaling.
    fn moments(&self) -> [Moment; 3] {
        let (polytope, [mut solid, mut surface, mut corners]) =
            (self.body.polytope, [Moment::default(); 3]);
        let vertex = |index| DVec3::widen(polytope.vertex(index));
        (0..polytope.vertex_count).for_each(|index| corners.add(1.0, vertex(index)));
        for face in 0..polytope.face_count() {
            let Some(&[hub, _]) = polytope.corners_of(face).first() else { continue };
            for edge in polytope.edges_of(face) {
                let [a, b, c] = [number(hub), edge.ends[0], edge.ends[1]].map(vertex);
                let doubled_area = (b - a).cross(c - a);
                solid.add(a.dot(doubled_area) / 6.0, (a + b + c) * 0.25);
                surface.add(doubled_area.length() / 2.0, (a + b + c) * (1.0 / 3.0));
            }
        }
        // A volume this small is only the rounding noise of a flat hull.
        let noise = surface.weight * f64::from(self.own_reach * HULL_FLATNESS) / 16.0;
        let solid = if solid.weight > noise { solid } else { Moment::default() };
        let [solid, surface] =
            if self.own_radius > 0.0 { self.with_coat([solid, surface]) } else { [solid, surface] };
        [solid, surface, corners]
    }

    /// Adds the rounding radius to the moments, by Steiner's formula: a slab on each face, a wedge of a cylinder on
    /// each edge, and a part of a ball on each vertex. Each counts as lying on the core, since the offsets of each kind
    /// cancel.
    fn with_coat(&self, [mut solid, mut surface]: [Moment; 2]) -> [Moment; 2] {
        let (polytope, radius) = (self.body.polytope, f64::from(self.own_radius));
        let vertex = |index| DVec3::widen(polytope.vertex(index));
        let normal = |face| DVec3::widen(polytope.plane(face).0);
        let angle = |u: DVec3, v: DVec3| libm::atan2(u.cross(v).length(), u.dot(v));
        surface.center().into_iter().for_each(|center| solid.add(surface.weight * radius, center));
        let mut add = |area: f64, depth: f64, point: DVec3| {
            surface.add(area, point);
            solid.add(area * depth, point);
        };
        // A vertex has a full turn of solid angle, less the angles of its faces.
        let turn = if polytope.face_count() == 0 { 2.0 * TAU } else { TAU };
        let square = radius * radius;
        (0..polytope.vertex_count)
            .for_each(|index| add(turn * square, radius / 3.0, vertex(index)));
        for face in 0..polytope.face_count() {
            let mut last = polytope.edges_of(face).last().map_or(0, |edge| edge.ends[0]);
            for Edge { ends: [from, to], neighbor } in polytope.edges_of(face) {
                let [before, start, end] =
                    [core::mem::replace(&mut last, from), from, to].map(vertex);
                add(-angle(before - start, end - start) * square, radius / 3.0, start);
                // Halved, since each edge is visited from both its faces.
                let arc = angle(normal(face), normal(neighbor)) * radius / 2.0;
                add(arc * (end - start).length(), radius / 2.0, (start + end) * 0.5);
            }
        }
        [solid, surface]
    }
}
