//! Convex polyhedra in `f64`, cut by planes.

use alloc::vec::Vec;

use crate::math::{DVec3, HalfSpace};
use crate::shape::{Aabb, Plane};

/// The half-spaces behind `plane` and in front of it, from the `f32` values that will be stored.
pub(super) fn sides(plane: &Plane) -> [HalfSpace; 2] {
    [1.0, -1.0].map(|sign| HalfSpace {
        normal: DVec3::from(plane.normal) * sign,
        offset: f64::from(plane.offset) * sign,
    })
}

fn clipped(polygon: &[DVec3], space: &HalfSpace) -> Vec<DVec3> {
    let mut corners = Vec::with_capacity(polygon.len() + 1);
    space.clip(polygon, |corner| corners.push(corner));
    corners
}

/// The convex polyhedron of a cell, whose surface area gives the cost of a split. It is not stored in the level.
#[derive(Clone)]
pub(super) struct CellShape {
    faces: Vec<(HalfSpace, Vec<DVec3>)>,
}

impl CellShape {
    pub(super) fn new(bounds: &Aabb, margin: f64) -> Self {
        let (min, max) = (
            DVec3::from(bounds.min) - DVec3([margin; 3]),
            DVec3::from(bounds.max) + DVec3([margin; 3]),
        );
        let face = |side: usize| {
            let (axis, end, sign) = if side < 3 { (side, min, -1.0) } else { (side - 3, max, 1.0) };
            let corner = |(u, v): (DVec3, DVec3)| {
                let mut corner = end;
                (corner.0[(axis + 1) % 3], corner.0[(axis + 2) % 3]) =
                    (u.0[(axis + 1) % 3], v.0[(axis + 2) % 3]);
                corner
            };
            let space = HalfSpace { normal: DVec3::AXES[axis] * sign, offset: end.0[axis] * sign };
            (space, [(min, min), (max, min), (max, max), (min, max)].map(corner).into())
        };
        Self { faces: (0..6).map(face).collect() }
    }

    pub(super) fn bounds(&self) -> [DVec3; 2] {
        bounds_of(self.faces.iter().flat_map(|face| &face.1))
    }

    /// Twice the surface area of the part that is in `space`.
    pub(super) fn doubled_area_in(&self, space: &HalfSpace) -> f64 {
        // The area vectors of a closed surface sum to zero, which gives the area of the face that the cut makes.
        let (mut area, mut opening) = (0.0, DVec3::default());
        for (face, corners) in &self.faces {
            let part = space.doubled_area(corners);
            (area, opening) = (area + part, opening + face.normal * part);
        }
        area + opening.length()
    }

    pub(super) fn doubled_area(&self) -> f64 {
        self.doubled_area_in(&HalfSpace::EVERYWHERE)
    }

    pub(super) fn clipped(&self, space: &HalfSpace) -> Self {
        let [min, max] = self.bounds();
        let square = space.square((min + max) * 0.5, 2.0 * (max - min).length()).to_vec();
        let lid = self.faces.iter().fold(square, |lid, (face, _)| clipped(&lid, face));
        let faces = self.faces.iter().map(|(face, corners)| (*face, clipped(corners, space)));
        Self { faces: faces.chain([(*space, lid)]).filter(|face| face.1.len() >= 3).collect() }
    }
}

pub(super) fn bounds_of<'a>(points: impl IntoIterator<Item = &'a DVec3>) -> [DVec3; 2] {
    let (mut min, mut max) = ([f64::INFINITY; 3], [f64::NEG_INFINITY; 3]);
    for point in points {
        for axis in 0..3 {
            min[axis] = crate::math::min(point.0[axis], min[axis]);
            max[axis] = crate::math::max(point.0[axis], max[axis]);
        }
    }
    [DVec3(min), DVec3(max)]
}
