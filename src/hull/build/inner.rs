//! A few of a cloud's corners, whose hull comes near to all the rest.
//!
//! 1. Take the corner that is farthest from the hull so far, until there are enough. This is Quickhull's
//!    order, but by true distances, which differ from those to planes beyond a sharp edge.
//! 2. That leaves some gaps twice as wide as others. So each vertex in turn moves to the corner that best serves
//!    those whose nearest points depend on it. No move lengthens the greatest distance.
//! 3. Do all that from a few first corners, and keep the best.

use alloc::vec;
use alloc::vec::Vec;

use super::nearest::{overhang, way_to};
use crate::hull::Hull;
use crate::math::{self, DVec3};

/// The most first corners from which the search starts. A high vertex limit gets fewer, since each costs more and they
/// differ less.
const MAX_STARTS: usize = 8;

/// The most passes that relocate the vertices. Most clouds settle sooner, and this bounds the time for the rest.
const MAX_PASSES: usize = 6;

/// A corner's nearest point on the hull depends on a vertex if that lies behind the point's plane by less than this
/// share of its distance from the corner.
const BEARING: f64 = 1e-9;

/// Chooses at most `most` of a hull's `corners`, so that their hull comes near to the rest. There must be more than
/// `most`.
pub(super) fn chosen(corners: &[DVec3], most: usize) -> Vec<DVec3> {
    let starts: usize = (Hull::MAX_VERTICES / most).min(MAX_STARTS);
    let firsts = corners.iter().step_by(corners.len().div_ceil(starts));
    let tries = firsts.map(|&first| {
        let vertices: Vec<DVec3> = settled(farthest_first(corners, first, most), corners);
        (overhang(corners.iter().copied(), &vertices), vertices)
    });
    tries.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default().1
}

fn settled(mut vertices: Vec<DVec3>, corners: &[DVec3]) -> Vec<DVec3> {
    let mut ways: Vec<DVec3> = corners.iter().map(|&it| way_to(&vertices, it, 0.0)).collect();
    for _ in 0..MAX_PASSES {
        let before: Vec<DVec3> = vertices.clone();
        for index in 0..vertices.len() {
            relocate(&mut vertices, index, corners, &mut ways);
        }
        if vertices == before {
            break;
        }
    }
    vertices
}

fn farthest_first(corners: &[DVec3], first: DVec3, most: usize) -> Vec<DVec3> {
    let mut vertices: Vec<DVec3> = vec![first];
    // A corner's distance only falls as the hull grows, so an old distance is an upper bound that can rule it out.
    let mut bounds: Vec<f64> = vec![f64::INFINITY; corners.len()];
    while vertices.len() < most {
        let (mut farthest, mut reach) = (first, 0.0);
        for (&corner, bound) in corners.iter().zip(&mut bounds) {
            if *bound > reach {
                *bound = way_to(&vertices, corner, reach).length();
            }
            if *bound > reach {
                (farthest, reach) = (corner, *bound);
            }
        }
        vertices.push(farthest);
    }
    vertices
}

/// Moves the vertex at `index` to the corner that best serves those which depend on it. `ways` holds a vector from each
/// corner to the hull, and is kept up to date.
fn relocate(vertices: &mut [DVec3], index: usize, corners: &[DVec3], ways: &mut [DVec3]) {
    let old: DVec3 = vertices[index];
    let depends = |&at: &usize| {
        let (offset, way) = (old - corners[at], ways[at]);
        let room: f64 = BEARING * offset.length() * way.length();
        corners[at] == old || (offset - way).dot(way) < room
    };
    let mut served: Vec<usize> = (0..corners.len()).filter(depends).collect();
    let mut least: f64 = served.iter().map(|&at| ways[at].length()).fold(0.0, math::max);
    let mut best: DVec3 = old;
    for candidate in served.clone() {
        vertices[index] = corners[candidate];
        let mut reach: f64 = 0.0;
        let spoiler: Option<usize> = served.iter().position(|&at| {
            reach = math::max(way_to(vertices, corners[at], reach).length(), reach);
            reach >= least
        });
        match spoiler {
            // The corner that rules out one candidate is likely to rule out the next.
            Some(position) => served[..=position].rotate_right(1),
            None => (best, least) = (corners[candidate], reach),
        }
    }
    vertices[index] = best;
    served.into_iter().for_each(|at| ways[at] = way_to(vertices, corners[at], 0.0));
}
