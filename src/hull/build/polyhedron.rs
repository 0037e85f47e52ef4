//! From points to vertices and faces, whether they span a point, a line, a plane or space.
//!
//! Quickhull may take a point from the middle of a face before it has that face's corners. So it runs twice, and the
//! second time takes the first one's vertices from the sharpest to the flattest. A flat cloud gets an apex above it,
//! and its hull is the base of that pyramid.

use alloc::collections::BTreeMap;
use alloc::vec;
use alloc::vec::Vec;

use super::faces::{self, MergedFace};
use super::quickhull::{GRID, Shell};
use crate::kernel::across;
use crate::math::tolerance::HULL_FLATNESS;
use crate::math::{self, DVec3};

#[derive(Default)]
pub(super) struct Polyhedron {
    pub vertices: Vec<DVec3>,
    pub faces: Vec<MergedFace>,
    /// The normal and twice the area of each triangle before they were merged. For a flat polyhedron, the outward
    /// normal and the length of each edge.
    pub planes: Vec<(DVec3, f64)>,
    /// Whether the polyhedron holds every point. If not, Quickhull stopped at its vertex limit.
    pub is_whole: bool,
    /// Whether it is a polygon. A sliver is not, even if one face has all its vertices.
    pub is_flat: bool,
}

/// The point with the greatest score, and that score.
fn farthest(points: &[DVec3], score: impl Fn(DVec3) -> f64) -> (usize, f64) {
    let scores = points.iter().map(|&point| score(point)).enumerate();
    scores.fold((0, f64::NEG_INFINITY), |best, next| if next.1 > best.1 { next } else { best })
}

/// How far `point` is from the point, line or plane through one, two or three `corners`.
fn distance_from(points: &[DVec3], corners: &[usize], point: DVec3) -> f64 {
    let (offset, edge) =
        (point - points[corners[0]], |corner: usize| points[corner] - points[corners[0]]);
    match *corners {
        [_, b] => offset.cross(edge(b)).length() / edge(b).length(),
        [_, b, c] => offset.dot(edge(b).cross(edge(c))).abs() / edge(b).cross(edge(c)).length(),
        _ => offset.length(),
    }
}

impl Polyhedron {
    /// The hull of finite `points`, or of only some once it has `most` vertices. `most` is at least four.
    pub(super) fn around(points: &[DVec3], most: usize) -> Self {
        let Some(&first) = points.first() else {
            return Self { is_whole: true, ..Self::default() };
        };
        let side = |axis: DVec3| {
            farthest(points, |point| point.dot(axis)).1
                + farthest(points, |point| -point.dot(axis)).1
        };
        let extent = DVec3::AXES.map(side).into_iter().fold(0.0, math::max);
        if extent == 0.0 {
            return Self { vertices: vec![first], is_whole: true, ..Self::default() };
        }
        // Scaling by a power of two keeps coplanar points exactly coplanar, if they have few enough digits.
        let scale = libm::scalbn(GRID / 8.0, -libm::ilogb(extent));
        let tolerance = f64::from(HULL_FLATNESS) * extent * scale;
        let snapped = |point: DVec3| DVec3((point * scale).0.map(libm::rint));
        let mut grid: Vec<DVec3> = points.iter().map(|&point| snapped(point - first)).collect();

        let mut simplex = vec![farthest(&grid, DVec3::length_squared).0];
        while simplex.len() < 4
            && let (next, distance) = farthest(&grid, |point| distance_from(&grid, &simplex, point))
            && distance > tolerance / 2.0
        {
            simplex.push(next);
        }
        let along = points[simplex[1]] - points[simplex[0]];
        let along = along * (1.0 / along.length());
        match simplex[..] {
            [a, b, c, d] => {
                let Some((surface, is_whole)) = surface(&grid, [a, b, c, d], tolerance, most)
                else {
                    return Self::default();
                };
                let planes =
                    surface.live_facets().map(|(_, facet)| (facet.normal, facet.area)).collect();
                Self {
                    is_whole,
                    planes,
                    ..Self::from_faces(points, faces::merged(&surface, tolerance))
                }
            }
            [a, b, c] => {
                let normal = along.cross(points[c] - points[a]);
                let normal = normal * (1.0 / normal.length());
                let axes = [along, normal.cross(along)];
                let flatten =
                    |offset: DVec3| snapped(DVec3([offset.dot(axes[0]), offset.dot(axes[1]), 0.0]));
                grid = points.iter().map(|&point| flatten(point - points[a])).collect();
                let middle = (grid[a] + grid[b] + grid[c]) * (1.0 / 3.0);
                grid.push(DVec3([middle.0[0], middle.0[1], GRID].map(libm::rint)));
                let Some((pyramid, is_whole)) =
                    surface(&grid, [a, b, c, points.len()], tolerance, most + 1)
                else {
                    return Self::default();
                };
                Self { is_whole, ..Self::base_of(&pyramid, points, [axes[0], axes[1], normal]) }
            }
            _ => Self::segment(
                [-1.0, 1.0].map(|sign| {
                    points[farthest(points, |point| sign * (point - first).dot(along)).0]
                }),
                along,
            ),
        }
    }

    /// The polyhedron with these `faces`, whose corners are indices of `points`. Unused points are dropped.
    fn from_faces(points: &[DVec3], mut faces: Vec<MergedFace>) -> Self {
        let mut used: Vec<usize> =
            faces.iter().flat_map(|face| face.corners.iter().map(|corner| corner.vertex)).collect();
        used.sort_unstable();
        used.dedup();
        for corner in faces.iter_mut().flat_map(|face| &mut face.corners) {
            corner.vertex = used.partition_point(|&vertex| vertex < corner.vertex);
        }
        Self {
            vertices: used.iter().map(|&index| points[index]).collect(),
            faces,
            planes: Vec::new(),
            is_whole: true,
            is_flat: false,
        }
    }

    fn segment(ends: [DVec3; 2], along: DVec3) -> Self {
        let [u, v] = across(along.narrow()).map(DVec3::widen);
        let bevel =
            |(index, normal)| MergedFace::bevel(normal, [0, 1], [(index + 1) % 4, (index + 3) % 4]);
        Self::from_faces(
            &ends,
            [u, v, u * -1.0, v * -1.0].into_iter().enumerate().map(bevel).collect(),
        )
    }

    /// The flat polyhedron that is the base of `pyramid`. The pyramid's grid has these `axes`, and its apex has the
    /// index `points.len()`.
    fn base_of(pyramid: &Shell, points: &[DVec3], axes: [DVec3; 3]) -> Self {
        let slope = |corners: [usize; 3]| {
            let apex = corners.iter().position(|&corner| corner == points.len())?;
            Some((corners[(apex + 1) % 3], corners[(apex + 2) % 3]))
        };
        let next: BTreeMap<usize, usize> =
            pyramid.live_facets().filter_map(|(_, facet)| slope(facet.corners)).collect();
        let ring =
            core::iter::successors(next.keys().next().copied(), |vertex| next.get(vertex).copied());
        let ring: Vec<usize> = ring.take(next.len()).collect();
        let rim = |vertex: &usize| {
            let edge @ DVec3([x, y, _]) = pyramid.points[next[vertex]] - pyramid.points[*vertex];
            ((axes[0] * y - axes[1] * x) * (1.0 / edge.length()), edge.length())
        };
        let planes: Vec<(DVec3, f64)> = ring.iter().map(rim).collect();
        let faces = faces::of_polygon(&ring, axes[2], planes.iter().map(|plane| plane.0));
        Self { planes, is_flat: true, ..Self::from_faces(points, faces) }
    }
}

/// The surface that grows from `simplex`, and whether it holds every point.
fn surface(
    grid: &[DVec3],
    simplex: [usize; 4],
    tolerance: f64,
    most: usize,
) -> Option<(Shell<'_>, bool)> {
    let mut rough = Shell::tetrahedron(grid, simplex, tolerance)?;
    let is_whole = rough.grow(most);
    let order = rough.vertices_by_sharpness();
    let mut simplex = vec![*order.first()?];
    for _ in 0..3 {
        simplex.extend(
            order
                .iter()
                .find(|&&vertex| distance_from(grid, &simplex, grid[vertex]) > tolerance / 4.0),
        );
    }
    let Some(mut clean) =
        simplex.try_into().ok().and_then(|simplex| Shell::tetrahedron(grid, simplex, tolerance))
    else {
        return Some((rough, is_whole));
    };
    order.into_iter().for_each(|vertex| clean.insert(vertex));
    Some((clean, is_whole))
}
