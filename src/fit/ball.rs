//! The centre of the smallest ball, by pivoting (Gärtner, "Fast and robust smallest enclosing balls").
//!
//! The smallest ball is fixed by at most four points on its surface, which are its *support set*.
//!
//! 1. Start with one point as the support set.
//! 2. Find the *pivot*, which is the point farthest from the present centre. Stop if it is near enough.
//! 3. Try the pivot with each subset of the support set, keep the best of those sets, and repeat.
//!
//! A support set is judged by the dual problem. For any convex weights, the weighted variance of the points is at
//! most the squared minimal radius, and the best weights reach it. So a nearly singular system can only lose a
//! comparison, the bound rises with each pivot, and no set repeats.

use super::cloud::Cloud;
use crate::math::DVec3;

/// The most pivots, each a pass over the points. Reaching it gives the best centre so far.
const MAX_PIVOTS: usize = 256;

#[derive(Clone, Copy)]
struct SupportSet {
    support: [DVec3; 4],
    len: usize,
    center: DVec3,
    /// A lower bound on the squared radius of any ball around the support.
    variance: f64,
}

/// A centre from which all points lie within `ratio` times the minimal radius.
pub(super) fn center(cloud: Cloud<'_>, ratio: f64) -> DVec3 {
    let mut ball =
        SupportSet { support: [cloud.anchor; 4], len: 1, center: cloud.anchor, variance: 0.0 };
    let (mut best, mut least_reach) = (ball.center, f64::INFINITY);
    for _ in 0..MAX_PIVOTS {
        let pivot = cloud.farthest_from(ball.center);
        let reach = (pivot - ball.center).length_squared();
        if reach < least_reach {
            (best, least_reach) = (ball.center, reach);
        }
        if least_reach <= ball.variance * ratio * ratio {
            break;
        }
        let Some(grown) = ball.grown(pivot) else { break };
        ball = grown;
    }
    best
}

impl SupportSet {
    /// The smallest ball around the support and `pivot`, unless rounding hides its growth.
    fn grown(&self, pivot: DVec3) -> Option<Self> {
        let subsets = (1..1_u32 << self.len).filter(|subset| subset.count_ones() < 4);
        let mut best = *self;
        for ball in subsets.filter_map(|subset| self.through(pivot, subset)) {
            if ball.variance > best.variance {
                best = ball;
            }
        }
        (best.variance > self.variance).then_some(best)
    }

    /// The ball through `pivot` and the chosen support points, if its centre lies among them.
    fn through(&self, pivot: DVec3, subset: u32) -> Option<Self> {
        let (mut support, mut edges, mut count) = ([pivot; 4], [DVec3::default(); 3], 0);
        for (_, &point) in (0..).zip(&self.support).filter(|(bit, _)| subset >> bit & 1 == 1) {
            *edges.get_mut(count)? = point - pivot;
            support[count] = point;
            count += 1;
        }
        let weights = circumcenter_weights(edges, count);
        let convex = weights.iter().all(|&weight| weight >= 0.0)
            && weights[0] + weights[1] + weights[2] <= 1.0;
        let offset = edges[0] * weights[0] + edges[1] * weights[1] + edges[2] * weights[2];
        let variance =
            DVec3(weights).dot(DVec3(edges.map(DVec3::length_squared))) - offset.length_squared();
        convex.then_some(Self { support, len: count + 1, center: pivot + offset, variance })
    }
}

/// The circumcentre of the origin and the first `count` edges, as a sum of those edges.
/// Dependent edges give weights that are not finite.
fn circumcenter_weights([a, b, c]: [DVec3; 3], count: usize) -> [f64; 3] {
    let c = match count {
        1 => return [0.5, 0.0, 0.0],
        2 => a.cross(b),
        _ => c,
    };
    let faces = [b.cross(c), c.cross(a), a.cross(b)];
    let volume = a.dot(faces[0]);
    // A triangle's centre has no height along its normal.
    let lift = if count == 2 { 0.0 } else { c.length_squared() };
    let center = (faces[0] * a.length_squared() + faces[1] * b.length_squared() + faces[2] * lift)
        * (0.5 / volume);
    let weight = |index: usize| center.dot(faces[index]) / volume;
    [weight(0), weight(1), if count == 2 { 0.0 } else { weight(2) }]
}
