//! Chooses a region's splitting plane by the surface-area heuristic (MacDonald and Booth, 1990).
//!
//! The chance that a ray through a cell also meets a part of it is taken to be the ratio of their surface areas. So a
//! split costs one step, plus the cost of each child as a leaf times that ratio. The cheapest split wins, if it is
//! cheaper than leaving the region as a leaf.
//!
//! Candidates are the best plane across each axis, and the planes of a few large triangles. Each node costs a fixed
//! number of passes over its pieces, so the build grows as n log n.

use alloc::vec::Vec;

use super::polyhedron;
use super::region::{Fragment, Region, Split};
use crate::lanes::OCTET;
use crate::math::{self, DVec3, Vec3};
use crate::shape::{Mesh, Plane};

/// The cost of a step across a slanted plane. The unit of all these costs is one step across an axis-aligned plane.
const GENERAL_STEP: f64 = 8.0;
/// The cost of testing one group of eight triangles in a leaf.
const GROUP: f64 = 2.5;
/// The cost that each triangle adds to a leaf, for gathering it and for processors with one lane.
const TRIANGLE: f64 = 0.15;

/// A triangle in the splitting plane goes to the side that it faces, so that a wall stays with its room, unless that
/// costs more than this factor times the cost of putting all such triangles on one side.
const FACING: f64 = 1.15;

/// The most pieces that are sampled from a region. Their bounds and their triangles give the candidate planes.
const SAMPLES: usize = 24;
const GENERAL_CANDIDATES: usize = 5;

fn leaf_cost(pieces: usize) -> f64 {
    // Triangles are tested in groups of eight, so a short list pays for whole groups. A long list will be split again,
    // so it pays for its exact share of groups, plus half a group.
    let groups = if pieces <= 2 * OCTET {
        pieces.div_ceil(OCTET) as f64
    } else {
        pieces as f64 / OCTET as f64 + 0.5
    };
    GROUP * groups + TRIANGLE * pieces as f64
}

/// The expected cost of two children, from their `shares` of the parent's area and their numbers of pieces.
fn children_cost(shares: [f64; 2], [behind, front]: [usize; 2]) -> f64 {
    shares[0] * leaf_cost(behind) + shares[1] * leaf_cost(front)
}

/// The least cost of a split's children, and the side that then takes all the pieces that lie in the plane, or `None`
/// if each goes to the side that it faces. `flat` counts those pieces by the side that they face.
fn cheapest(
    shares: [f64; 2],
    [behind, front]: [usize; 2],
    flat: [usize; 2],
) -> (f64, Option<usize>) {
    let all = flat[0] + flat[1];
    let faced = children_cost(shares, [behind + flat[0], front + flat[1]]);
    let [back, forth] =
        [[behind + all, front], [behind, front + all]].map(|sides| children_cost(shares, sides));
    let (cost, side) = if back <= forth { (back, 0) } else { (forth, 1) };
    if cost * FACING < faced { (cost, Some(side)) } else { (faced, None) }
}

pub(super) struct Chooser<'a> {
    pub mesh: Mesh<'a>,
    pub thickness: f64,
    pub general_planes: bool,
}

impl Chooser<'_> {
    /// The cheapest split, if it beats a leaf.
    pub(super) fn split(&self, region: &Region) -> Option<Split> {
        if region.pieces.is_empty() {
            return None;
        }
        let (bounds, area) = (region.cell.bounds(), region.cell.doubled_area());
        let across = (0..3).filter_map(|axis| Some((across_axis(region, bounds, axis)?, 1.0)));
        let general = self.face_planes(region).into_iter().map(|plane| (plane, GENERAL_STEP));

        let (mut best, mut least) = (None, leaf_cost(region.pieces.len()));
        for (plane, step) in across.chain(general) {
            let spaces = polyhedron::sides(&plane);
            let (mut sides, mut flat) = ([0; 2], [0; 2]);
            for piece in &region.pieces {
                let [behind, front] = region.reaches(piece, &spaces[0], self.thickness);
                sides = [sides[0] + usize::from(behind), sides[1] + usize::from(front)];
                if !behind && !front {
                    flat[region.faced_side(piece, &spaces[0])] += 1;
                }
            }
            let shares = spaces.map(|space| region.cell.doubled_area_in(&space) / area);
            let (cost, flat_side) = cheapest(shares, sides, flat);
            if step + cost < least {
                (best, least) = (Some(Split { plane, flat_side }), step + cost);
            }
        }
        best
    }

    /// The distinct, slanted planes of the largest pieces in a sample.
    fn face_planes(&self, region: &Region) -> Vec<Plane> {
        if !self.general_planes {
            return Vec::new();
        }
        let size = |piece: &Fragment| (Vec3::from(piece.max) - piece.min.into()).length();
        let mut sample: Vec<(f32, u32)> =
            sample(region).map(|piece| (size(piece), piece.triangle)).collect();
        sample.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut planes: Vec<Plane> = Vec::new();
        for plane in
            sample.iter().filter_map(|piece| Some(self.mesh.get(piece.1 as usize)?.plane()))
        {
            let is_same = |other: &Plane| {
                other.normal.dot(plane.normal) > 0.999_999
                    && f64::from((other.offset - plane.offset).abs()) <= 16.0 * self.thickness
            };
            if !plane.is_empty() && plane.normal.max_abs() < 1.0 && !planes.iter().any(is_same) {
                planes.push(plane);
            }
            if planes.len() == GENERAL_CANDIDATES {
                break;
            }
        }
        planes
    }
}

fn sample(region: &Region) -> impl Iterator<Item = &Fragment> {
    region.pieces.iter().step_by(region.pieces.len().div_ceil(SAMPLES))
}

/// The cheapest plane perpendicular to `axis`. Areas are estimated from the cell's bounding box.
fn across_axis(region: &Region, [low, high]: [DVec3; 2], axis: usize) -> Option<Plane> {
    let (first, last) = region.pieces.iter().fold((f32::MAX, f32::MIN), |(first, last), piece| {
        (math::min(piece.min[axis], first), math::max(piece.max[axis], last))
    });
    let ends = sample(region).flat_map(|piece| [piece.min[axis], piece.max[axis]]);
    let mut positions: Vec<f32> =
        ends.chain([first, last, first * 0.5 + last * 0.5]).map(|at| at + 0.0).collect();
    positions.sort_unstable_by(f32::total_cmp);
    positions.dedup();

    // For each position, count the pieces that start to reach behind it, that cease to reach in front of it, and that
    // lie in its plane.
    let mut tallies = alloc::vec![[0; 3]; positions.len() + 1];
    for piece in &region.pieces {
        let (min, max) = (piece.min[axis], piece.max[axis]);
        let (behind_from, front_until) =
            (positions.partition_point(|&at| at <= min), positions.partition_point(|&at| at < max));
        tallies[behind_from][0] += 1;
        tallies[front_until][1] += 1;
        tallies[front_until][2] += usize::from(front_until < behind_from);
    }

    let size = (high - low).0;
    let (u, v) = (size[(axis + 1) % 3], size[(axis + 2) % 3]);
    let (mut sides, mut best) = ([0, region.pieces.len()], None::<(f64, f32)>);
    for (&position, &[begun, ended, flat]) in positions.iter().zip(&tallies) {
        sides = [sides[0] + begun, sides[1] - ended];
        let lengths = [f64::from(position) - low.0[axis], high.0[axis] - f64::from(position)];
        let shares = lengths.map(|length| u * v + length * (u + v));
        let cost = math::min(
            children_cost(shares, [sides[0] + flat, sides[1]]),
            children_cost(shares, [sides[0], sides[1] + flat]),
        );
        if lengths[0] > 0.0 && lengths[1] > 0.0 && best.is_none_or(|best| cost < best.0) {
            best = Some((cost, position));
        }
    }
    Some(Plane { normal: [Vec3::X, Vec3::Y, Vec3::Z][axis], offset: best?.1 })
}
