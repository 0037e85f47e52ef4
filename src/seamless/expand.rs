//! The direction in which a convex set reaches least far from the origin.
//!
//! This is the expanding polytope algorithm: van den Bergen, "Proximity Queries and Penetration Depth Computation on 3D
//! Game Objects" (2001). A polytope inside the set grows through its nearest face until the set ends there. It starts
//! as a flat triangle, which need not hold the origin. Rounding can tangle its faces, but the answer is always a
//! direction that was measured, so at worst that is not the best one.

use core::mem::MaybeUninit;

use crate::lanes::Stack;
use crate::math::Vec3;

const VERTICES: usize = 32;
/// The number of faces of a closed triangle mesh with `VERTICES` vertices.
const FACES: usize = 2 * VERTICES - 4;

#[derive(Clone, Copy)]
struct Facet {
    corners: [u8; 3],
    normal: Vec3,
    offset: f32,
}

impl Facet {
    /// The facet with these `corners`. One without area gets a zero normal and an infinite offset, so it is never the
    /// nearest.
    fn new(corners: [u8; 3], vertices: &[Vec3; VERTICES]) -> Self {
        let at = |corner: usize| vertices[usize::from(corners[corner]) % VERTICES];
        match (at(1) - at(0)).cross(at(2) - at(0)).normalized() {
            Some(normal) => Self { corners, normal, offset: normal.dot(at(0)) },
            None => Self { corners, normal: Vec3::ZERO, offset: f32::INFINITY },
        }
    }
}

/// Searches for a unit direction along which a convex set reaches less far than along `known`, by more than `slack`.
/// Returns that direction and the reach.
///
/// `farthest` gives the point of the set that lies farthest along a unit direction.
#[inline(never)]
pub(super) fn shallower(
    farthest: &mut dyn FnMut(Vec3) -> Vec3,
    known: Vec3,
    slack: f32,
) -> Option<(Vec3, f32)> {
    let mut vertices = [Vec3::ZERO; VERTICES];
    let (top, bottom) = (farthest(known), farthest(-known));
    let aside = known.cross(if known.x.abs() < 0.5 { Vec3::X } else { Vec3::Y });
    let aside = (top - bottom).cross(aside).normalized()?;
    let (left, right) = (farthest(aside), farthest(-aside));
    let side = if aside.dot(left - top) > aside.dot(top - right) { left } else { right };
    (vertices[0], vertices[1], vertices[2]) = (top, bottom, side);

    let mut memory = [MaybeUninit::uninit(); FACES];
    let mut faces = Stack::new(&mut memory);
    faces.push_if(true, Facet::new([0, 1, 2], &vertices));
    faces.push_if(true, Facet::new([0, 2, 1], &vertices));
    let (mut least, mut best) = (known.dot(top) - slack, None);
    for next in 3..VERTICES {
        let nearer = |one: Facet, other: Facet| if other.offset < one.offset { other } else { one };
        let Some(nearest) = faces.items().iter().copied().reduce(nearer) else { break };
        if nearest.offset >= least - slack / 4.0 {
            break;
        }
        vertices[next] = farthest(nearest.normal);
        let reach = nearest.normal.dot(vertices[next]);
        if reach < least {
            (least, best) = (reach, Some((nearest.normal, reach)));
        }
        if !add_vertex(&mut faces, &vertices, next, slack / 16.0) {
            break;
        }
    }
    best
}

/// Replaces the faces that a new vertex is in front of by a fan to their rim, and tells whether that was possible.
fn add_vertex(
    faces: &mut Stack<Facet>,
    vertices: &[Vec3; VERTICES],
    new: usize,
    slack: f32,
) -> bool {
    // Bit `to` of `edges[from]` is set if the directed edge between those vertices belongs to a removed face.
    let (mut edges, mut kept, all) = ([0_u32; VERTICES], 0, faces.items());
    for index in 0..all.len() {
        let face @ Facet { corners: [a, b, c], normal, offset } = all[index];
        if normal.dot(vertices[new % VERTICES]) > offset + slack {
            for (from, to) in [(a, b), (b, c), (c, a)] {
                edges[usize::from(from) % VERTICES] |= 1 << (usize::from(to) % VERTICES);
            }
        } else {
            all[kept.min(index)] = face;
            kept += 1;
        }
    }
    let has_changed = kept < all.len();
    faces.truncate(kept);
    for from in 0..VERTICES {
        for to in crate::batch::Bits(edges[from].into())
            .filter(|to| edges[to % VERTICES] >> from & 1 == 0)
        {
            if faces.len() == FACES {
                return false;
            }
            faces.push_if(true, Facet::new([from as u8, to as u8, new as u8], vertices));
        }
    }
    has_changed
}
