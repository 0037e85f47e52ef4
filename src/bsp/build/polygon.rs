//! Convex polygons and polyhedra in `f64`, cut by planes.

use alloc::vec::Vec;

use crate::math::DVec3;
use crate::shape::{Aabb, Plane};

/// The points behind a plane.
#[derive(Clone, Copy)]
pub(super) struct HalfSpace {
    pub normal: DVec3,
    pub offset: f64,
}

impl HalfSpace {
    /// The two sides of a plane, as it will be stored: behind, and in front.
    pub(super) fn sides(plane: &Plane) -> [Self; 2] {
        [1.0, -1.0].map(|sign| Self {
            normal: DVec3::from(plane.normal) * sign,
            offset: f64::from(plane.offset) * sign,
        })
    }

    #[inline]
    pub(super) fn height(&self, point: DVec3) -> f64 {
        self.normal.dot(point) - self.offset
    }

    /// Gives `keep` the corners of the part of `polygon` that is inside (Sutherland and Hodgman).
    #[inline]
    pub(super) fn clip(&self, polygon: &[DVec3], mut keep: impl FnMut(DVec3)) {
        let Some(&last) = polygon.last() else { return };
        let (mut from, mut from_height) = (last, self.height(last));
        for &to in polygon {
            let to_height = self.height(to);
            if from_height < 0.0 && to_height > 0.0 || from_height > 0.0 && to_height < 0.0 {
                keep(from + (to - from) * (from_height / (from_height - to_height)));
            }
            if to_height <= 0.0 {
                keep(to);
            }
            (from, from_height) = (to, to_height);
        }
    }

    fn clipped(&self, polygon: &[DVec3]) -> Vec<DVec3> {
        let mut corners = Vec::with_capacity(polygon.len() + 1);
        self.clip(polygon, |corner| corners.push(corner));
        corners
    }

    /// Twice the area of the part of `polygon` that is inside.
    fn doubled_area(&self, polygon: &[DVec3]) -> f64 {
        let (mut fan, mut sum) = (None::<(DVec3, DVec3)>, DVec3::default());
        self.clip(polygon, |corner| {
            let (hub, spoke) = fan.unwrap_or((corner, DVec3::default()));
            sum = sum + spoke.cross(corner - hub);
            fan = Some((hub, corner - hub));
        });
        sum.length()
    }
}

/// The shape of a cell, which the cost of a split needs. Queries never see it.
#[derive(Clone)]
pub(super) struct Polyhedron {
    faces: Vec<(HalfSpace, Vec<DVec3>)>,
}

impl Polyhedron {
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
        // The area vectors of a closed surface sum to zero, which gives the new face's.
        let (mut area, mut opening) = (0.0, DVec3::default());
        for (face, corners) in &self.faces {
            let part = space.doubled_area(corners);
            (area, opening) = (area + part, opening + face.normal * part);
        }
        area + opening.length()
    }

    pub(super) fn doubled_area(&self) -> f64 {
        self.doubled_area_in(&HalfSpace { normal: DVec3::default(), offset: 1.0 })
    }

    pub(super) fn clipped(&self, space: &HalfSpace) -> Self {
        let ([min, max], normal) = (self.bounds(), space.normal);
        let middle = (min + max) * 0.5;
        let (middle, reach) = (middle - normal * space.height(middle), 2.0 * (max - min).length());
        let u = normal.cross(DVec3::AXES[usize::from(normal.0[0].abs() > 0.6)]) * reach;
        let square =
            alloc::vec![middle + u, middle + normal.cross(u), middle - u, middle - normal.cross(u)];
        let lid = self.faces.iter().fold(square, |lid, (face, _)| face.clipped(&lid));
        let faces = self.faces.iter().map(|(face, corners)| (*face, space.clipped(corners)));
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
