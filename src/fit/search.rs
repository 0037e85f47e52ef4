//! The search for the orientation of a small box.
//!
//! Starting axes are the edges and normals of two tetrahedra on a large triangle of extreme points
//! (Larsson and Källberg's DiTO, "Fast computation of tight-fitting oriented bounding boxes"). Each
//! gets its best box, and the best few of those are refined. All this sees only a sample. A pass
//! over the cloud then adds the points that stick out, and the search runs again.

use super::calipers::best_about;
use super::cloud::Cloud;
use super::frame::Frame;
use super::sample::{CAPACITY, Orientation, Sample};
use crate::math::DVec3;

/// From the centre of a cube to its faces, corners and edges.
pub(super) const DIRECTIONS: [DVec3; 13] = [
    DVec3([1.0, 0.0, 0.0]),
    DVec3([0.0, 1.0, 0.0]),
    DVec3([0.0, 0.0, 1.0]),
    DVec3([1.0, 1.0, 1.0]),
    DVec3([1.0, 1.0, -1.0]),
    DVec3([1.0, -1.0, 1.0]),
    DVec3([1.0, -1.0, -1.0]),
    DVec3([1.0, 1.0, 0.0]),
    DVec3([1.0, -1.0, 0.0]),
    DVec3([1.0, 0.0, 1.0]),
    DVec3([1.0, 0.0, -1.0]),
    DVec3([0.0, 1.0, 1.0]),
    DVec3([0.0, 1.0, -1.0]),
];

/// The size of the first sample: both ends of the directions and of the principal axes.
pub(super) const SEEDS: usize = 2 * (DIRECTIONS.len() + 3);
/// The most rounds of adding extreme points to the sample. Each is a pass over the cloud, and adds up to six points.
const MAX_ROUNDS: usize = (CAPACITY - SEEDS) / 6;
/// How many of the best starting orientations are refined.
const FINALISTS: usize = 3;
/// The most passes that `spun` makes over a box's own three axes.
const MAX_SWEEPS: usize = 4;
/// The tangent of half the first trial turn, which is about 7 degrees.
const FIRST_STEP: f64 = 1.0 / 16.0;
/// The number of sizes of trial turn, each a quarter of the one before.
const STEP_SIZES: usize = 5;
/// The most passes that `nudged` makes over the trial turns of one size.
const MAX_STEPS: usize = 4;
/// Two costs within this factor count as equal, and a refinement that gains less ends.
const WORTHWHILE: f64 = 1.0005;

/// Searches for the orientation of a small box around `cloud`. `padding` is the thickness below which a box counts as
/// flat.
pub(super) fn tight_frame(cloud: Cloud<'_>, principal: Frame, padding: f64) -> Frame {
    let mut sample = seeded(cloud, principal, padding);
    if cloud.len <= SEEDS {
        return search(&sample, principal).frame;
    }
    let mut best = sample.judge(principal);
    for _ in 0..MAX_ROUNDS {
        let hoped = search(&sample, best.frame);
        add_extremes(&mut sample, cloud, &hoped.frame.0);
        best.improve(sample.judge(hoped.frame));
        if best.cost <= hoped.cost * WORTHWHILE {
            break;
        }
    }
    best.frame
}

/// The first sample of extreme points, relative to the cloud's anchor. A cloud of at most [`SEEDS`] points is taken
/// whole.
pub(super) fn seeded(cloud: Cloud<'_>, principal: Frame, padding: f64) -> Sample {
    let mut sample = Sample::new(padding);
    if cloud.len <= SEEDS {
        cloud.for_each(|point| sample.insert(point - cloud.anchor));
    } else {
        add_extremes(&mut sample, cloud, &DIRECTIONS);
        add_extremes(&mut sample, cloud, &principal.0);
    }
    sample
}

pub(super) fn add_extremes<const N: usize>(
    sample: &mut Sample,
    cloud: Cloud<'_>,
    directions: &[DVec3; N],
) {
    cloud.extremes(directions).as_flattened().iter().for_each(|&point| sample.insert(point));
}

fn search(sample: &Sample, known: Frame) -> Orientation {
    let mut best = sample.judge(known);
    let mut finalists = [Orientation { cost: f64::INFINITY, ..best }; FINALISTS];
    let axes = Frame::WORLD.0.into_iter().chain(known.0).chain(ditetrahedron_axes(sample));
    for mut candidate in axes.filter_map(|axis| best_about(sample, axis)) {
        for finalist in &mut finalists {
            // The same box often comes from several axes, and would crowd out the others.
            let same = candidate.cost <= finalist.cost * WORTHWHILE
                && finalist.cost <= candidate.cost * WORTHWHILE;
            if candidate.cost < finalist.cost {
                core::mem::swap(finalist, &mut candidate);
            }
            if same {
                break;
            }
        }
    }
    for finalist in finalists.into_iter().filter(|finalist| finalist.cost.is_finite()) {
        best.improve(spun(sample, finalist));
    }
    spun(sample, nudged(sample, best))
}

/// The edge directions and face normals of DiTO's two tetrahedra on the sample. Degenerate ones are zero.
pub(super) fn ditetrahedron_axes(sample: &Sample) -> impl Iterator<Item = DVec3> {
    let farthest_from = |from: DVec3| sample.highest(|point| (point - from).length_squared());
    let a = farthest_from(farthest_from(DVec3::default()));
    let b = farthest_from(a);
    let c = sample.highest(|point| (point - a).cross(b - a).length_squared());
    let normal = (b - a).cross(c - a);
    let apexes = [1.0, -1.0].map(|side| sample.highest(|point| point.dot(normal) * side));
    let per_edge = move |(from, to): (DVec3, DVec3)| {
        let (edge, [up, down]) = (to - from, apexes.map(|apex| apex - from));
        [edge, up, down, edge.cross(up), edge.cross(down)]
    };
    [normal].into_iter().chain([(a, b), (b, c), (c, a)].into_iter().flat_map(per_edge))
}

/// Takes the best turn about each of the box's axes, until none helps.
fn spun(sample: &Sample, mut best: Orientation) -> Orientation {
    for _ in 0..MAX_SWEEPS {
        let before = best;
        for first in before.frame.0 {
            // `best_about` moves its axis to the end of the frame, so find the next axis by its nearness to `first`.
            let nearness = |axis: DVec3| axis.dot(first).abs();
            let nearer = |a, b| if nearness(b) > nearness(a) { b } else { a };
            let [x, y, z] = best.frame.0;
            best.improve(best_about(sample, nearer(nearer(x, y), z)).unwrap_or(best));
        }
        if before.cost <= best.cost * WORTHWHILE {
            break;
        }
    }
    best
}

/// Tries ever smaller turns about slanted axes too, which follow creases that stop [`spun`].
fn nudged(sample: &Sample, mut best: Orientation) -> Orientation {
    let mut step = FIRST_STEP;
    for _ in 0..STEP_SIZES {
        for _ in 0..MAX_STEPS {
            let before = best.cost;
            for direction in DIRECTIONS {
                for signed in [step, -step] {
                    let turn = best.frame.to_world(direction * signed);
                    best.improve(sample.judge(best.frame.turned(turn)));
                }
            }
            if before <= best.cost * WORTHWHILE {
                break;
            }
        }
        step /= 4.0;
    }
    best
}
