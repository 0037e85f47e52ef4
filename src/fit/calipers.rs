//! The best box with one given axis.
//!
//! The smallest rectangle around points in a plane has a side along an edge of their convex hull (Freeman and
//! Shapira). So:
//!
//! 1. Project the sample on the plane across the axis.
//! 2. Find the convex hull there, by Andrew's monotone chain.
//! 3. Measure the rectangle along each edge of the hull, and keep the smallest.

use super::frame::Frame;
use super::sample::{CAPACITY, Orientation, Sample};
use crate::fixed::insertion_sort;
use crate::math::{self, DVec3};

type Point = [f64; 2];

/// The best box with an edge along `direction`, or `None` if the sample does not decide one.
pub(super) fn best_about(sample: &Sample, direction: DVec3) -> Option<Orientation> {
    let Frame([u, v, axis]) = Frame::about(direction)?;
    let mut memory = [[0.0; 2]; CAPACITY];
    let sorted = memory.get_mut(..sample.points().len())?;
    for (slot, point) in sorted.iter_mut().zip(sample.points()) {
        *slot = [point.dot(u), point.dot(v)];
    }
    insertion_sort(sorted, |&point| point);
    let mut ring = [0; 2 * CAPACITY];
    let lower = chain(sorted, 0..sorted.len(), &mut ring)?.saturating_sub(1);
    let upper = chain(sorted, (0..sorted.len()).rev(), ring.get_mut(lower..)?)?;
    let ring = ring.get(..lower + upper)?.iter().filter_map(|&at| sorted.get(usize::from(at)));

    let (mut side, mut least_area) = (None, f64::INFINITY);
    for (&from, &to) in ring.clone().zip(ring.clone().skip(1)) {
        let [x, y] = between(from, to);
        let Some(DVec3([x, y, _])) = DVec3([x, y, 0.0]).normalized() else { continue };
        let (mut low, mut high) = ([f64::INFINITY; 2], [f64::NEG_INFINITY; 2]);
        for [px, py] in ring.clone() {
            for (i, height) in [px * x + py * y, py * x - px * y].into_iter().enumerate() {
                (low[i], high[i]) = (math::min(low[i], height), math::max(high[i], height));
            }
        }
        let [width, depth] = between(low, high).map(|length| length + sample.padding);
        if width * depth < least_area {
            (side, least_area) = (Some(u * x + v * y), width * depth);
        }
    }
    side.map(|side| sample.judge(Frame([side, axis.cross(side), axis])))
}

/// Writes the indices of the points at which a walk in `order` turns left, and counts them.
fn chain(points: &[Point], order: impl Iterator<Item = usize>, kept: &mut [u8]) -> Option<usize> {
    const { assert!(CAPACITY <= u8::MAX as usize) };
    let (mut len, point) = (0, |index: usize| points.get(index).copied());
    for index in order {
        while let [.., before, last] = *kept.get(..len)? {
            let from = point(before.into())?;
            let (a, b) = (between(from, point(last.into())?), between(from, point(index)?));
            if a[0] * b[1] > a[1] * b[0] {
                break;
            }
            len -= 1;
        }
        *kept.get_mut(len)? = index as u8;
        len += 1;
    }
    Some(len)
}

fn between(from: Point, to: Point) -> Point {
    [to[0] - from[0], to[1] - from[1]]
}
