//! From triangles to faces: those that are coplanar merge, and sharp edges get bevels.
//!
//! 1. The largest triangle that is left starts a face, and gives it its plane.
//! 2. Neighbours join the face for as long as they lie in that plane and keep it convex.
//! 3. Where two faces meet at a very sharp edge, a *bevel* goes between them. It is a face with only the edge's two
//!    corners, whose normal points straight out from the edge.

use alloc::collections::BTreeMap;
use alloc::vec;
use alloc::vec::Vec;

use super::quickhull::Shell;
use crate::hull::format::SHARPEST;
use crate::lanes::OCTET;
use crate::math::DVec3;

/// The least cosine between a face and a triangle that joins it. A sliver can lie within the tolerance of a plane
/// and yet stand across it.
const ALIKE: f64 = 0.97;

pub(super) struct MergedFace {
    pub normal: DVec3,
    pub corners: Vec<PolygonCorner>,
}

pub(super) struct PolygonCorner {
    pub vertex: usize,
    /// The face across the edge to the next corner.
    pub neighbor: usize,
}

impl MergedFace {
    /// A bevel on the edge between two `vertices`. The first of the `neighbors` is the face that has that edge from the
    /// second vertex to the first.
    pub(super) fn bevel(normal: DVec3, vertices: [usize; 2], neighbors: [usize; 2]) -> Self {
        Self {
            normal,
            corners: [0, 1]
                .map(|end| PolygonCorner { vertex: vertices[end], neighbor: neighbors[end] })
                .into(),
        }
    }
}

/// The front and the back of the polygon with the corners in `ring`, and a bevel for the normal of each edge.
pub(super) fn of_polygon(
    ring: &[usize],
    normal: DVec3,
    rim: impl Iterator<Item = DVec3>,
) -> Vec<MergedFace> {
    let len = ring.len();
    let front =
        (0..len).map(|index| PolygonCorner { vertex: ring[index], neighbor: 2 + index }).collect();
    let back = (0..len)
        .rev()
        .map(|index| PolygonCorner { vertex: ring[(index + 1) % len], neighbor: 2 + index })
        .collect();
    let mut faces = vec![
        MergedFace { normal, corners: front },
        MergedFace { normal: normal * -1.0, corners: back },
    ];
    faces.extend(rim.enumerate().map(|(index, normal)| {
        MergedFace::bevel(normal, [ring[index], ring[(index + 1) % len]], [1, 0])
    }));
    faces
}

/// A facet, and the corner at which one of its edges starts.
type FacetEdge = (usize, usize);

/// Merges the triangles of `surface` into faces, and bevels the sharp edges. The largest triangle that is left gives a
/// face its plane. Its neighbours join while they lie in that plane and keep the face convex.
pub(super) fn merged(surface: &Shell, tolerance: f64) -> Vec<MergedFace> {
    let facets = &surface.facets;
    let start = |(index, side): FacetEdge| facets[index].corners[side % 3];
    let mut seeds: Vec<usize> = surface.live_facets().map(|(index, _)| index).collect();
    seeds.sort_by(|&a, &b| facets[b].area.total_cmp(&facets[a].area));

    let (mut face_of, mut rings) =
        (vec![None; facets.len()], Vec::<(DVec3, Vec<FacetEdge>)>::new());
    for seed in seeds {
        if face_of[seed].is_some() {
            continue;
        }
        face_of[seed] = Some(rings.len());
        let (normal, mut ring, mut position) =
            (facets[seed].normal, vec![(seed, 0), (seed, 1), (seed, 2)], 0);
        while position < ring.len() {
            let (index, side) = surface.twin(ring[position]);
            let corner = |step: usize| {
                surface.points[start(ring[(position + ring.len() + step - 1) % ring.len()])]
            };
            let new = surface.points[start((index, side + 2))];
            let turns_left = |a: DVec3, b: DVec3, c: DVec3| normal.dot((b - a).cross(c - b)) > 0.0;
            let joins = face_of[index].is_none()
                && facets[index].normal.dot(normal) >= ALIKE
                && normal.dot(surface.points[start((seed, 0))] - new) <= tolerance
                && ring.iter().all(|&known| start(known) != start((index, side + 2)))
                && turns_left(corner(0), corner(1), new)
                && turns_left(new, corner(2), corner(3));
            if joins {
                face_of[index] = Some(rings.len());
                ring.splice(
                    position..=position,
                    [(index, (side + 1) % 3), (index, (side + 2) % 3)],
                );
            } else {
                position += 1;
            }
        }
        rings.push((normal, ring));
    }

    let (mut faces, mut bevels, mut bevel_of) =
        (Vec::new(), Vec::new(), BTreeMap::<FacetEdge, usize>::new());
    for (face, (normal, ring)) in rings.iter().enumerate() {
        let corner = |&side: &FacetEdge| {
            let twin = surface.twin(side);
            let mut neighbor = face_of[twin.0].unwrap_or(face);
            if normal.dot(rings[neighbor].0) < f64::from(SHARPEST) {
                neighbor = *bevel_of.entry(side.min(twin)).or_insert_with(|| {
                    // Take the bevel's normal from the normals' difference, since the sum of two that are nearly
                    // opposite would be noise.
                    let edge = surface.points[start(twin)] - surface.points[start(side)];
                    let outward = edge.cross(facets[side.0].normal - facets[twin.0].normal);
                    bevels.push(MergedFace::bevel(
                        outward * (1.0 / outward.length()),
                        [start(side), start(twin)],
                        [neighbor, face],
                    ));
                    rings.len() + bevels.len() - 1
                });
            }
            PolygonCorner { vertex: start(side), neighbor }
        };
        faces.push(MergedFace { normal: *normal, corners: ring.iter().map(corner).collect() });
    }
    faces.append(&mut bevels);
    faces
}

/// Reorders `faces` so that those which share a vertex are in different lanes, where that is easy. The faces near a
/// contact then seldom share a lane, and a query measures them all in one round.
pub(super) fn spread(faces: &[MergedFace], vertex_count: usize) -> Vec<MergedFace> {
    let (mut crowding, mut lens) = (vec![[0; OCTET]; vertex_count], [0; OCTET]);
    let (mut places, mut left) = (vec![0; faces.len()], Vec::from_iter(0..faces.len()));
    let clashes = |crowding: &[[usize; OCTET]], face: usize, lane: usize| {
        faces[face].corners.iter().map(|corner| crowding[corner.vertex][lane]).sum::<usize>()
    };
    // The face with the fewest good lanes goes first, as in Brelaz's colouring of a graph (1979).
    loop {
        let free = (0..OCTET).filter(|lane| lens[*lane] * OCTET + lane < faces.len());
        let choices =
            |face: usize| free.clone().filter(|&lane| clashes(&crowding, face, lane) == 0).count();
        let Some(next) = (0..left.len()).min_by_key(|&next| choices(left[next])) else { break };
        let face = left.remove(next);
        let lane =
            free.min_by_key(|&lane| (clashes(&crowding, face, lane), lens[lane])).unwrap_or(0);
        faces[face].corners.iter().for_each(|corner| crowding[corner.vertex][lane] += 1);
        (places[face], lens[lane]) = (lens[lane] * OCTET + lane, lens[lane] + 1);
    }
    let mut order: Vec<(&MergedFace, &usize)> = faces.iter().zip(&places).collect();
    order.sort_by_key(|&(_, place)| place);
    let moved =
        |corner: &PolygonCorner| PolygonCorner { neighbor: places[corner.neighbor], ..*corner };
    order
        .iter()
        .map(|(face, _)| MergedFace {
            normal: face.normal,
            corners: face.corners.iter().map(moved).collect(),
        })
        .collect()
}
