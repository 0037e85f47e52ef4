//! A bounded set of extreme points that stands in for a cloud.

use super::frame::Frame;
use crate::math::{self, DVec3};

pub(super) const CAPACITY: usize = 80;

pub(super) struct Sample {
    points: [DVec3; CAPACITY],
    len: usize,
    /// Added to each edge of a box, so that flat boxes compare by area and thin ones by length.
    pub padding: f64,
}

/// An orientation, and the padded volume of its box.
#[derive(Clone, Copy)]
pub(super) struct Orientation {
    pub frame: Frame,
    pub cost: f64,
}

impl Orientation {
    /// Becomes `other` if that is cheaper.
    pub(super) fn improve(&mut self, other: Self) {
        if other.cost < self.cost {
            *self = other;
        }
    }
}

impl Sample {
    pub(super) fn new(padding: f64) -> Self {
        Self { points: [DVec3::default(); CAPACITY], len: 0, padding }
    }

    pub(super) fn points(&self) -> &[DVec3] {
        &self.points[..self.len.min(CAPACITY)]
    }

    /// Adds a point, if it is new and there is room.
    pub(super) fn insert(&mut self, point: DVec3) {
        if self.len < CAPACITY && !self.points().contains(&point) {
            self.points[self.len] = point;
            self.len += 1;
        }
    }

    /// The first point with the highest score.
    pub(super) fn highest(&self, score: impl Fn(DVec3) -> f64) -> DVec3 {
        let scored = self.points().iter().map(|&point| (point, score(point)));
        let best = scored.reduce(|best, next| if next.1 > best.1 { next } else { best });
        best.unwrap_or_default().0
    }

    pub(super) fn judge(&self, frame: Frame) -> Orientation {
        let (mut low, mut high) = ([f64::INFINITY; 3], [f64::NEG_INFINITY; 3]);
        for point in self.points() {
            for i in 0..3 {
                let height = point.dot(frame.0[i]);
                (low[i], high[i]) = (math::min(low[i], height), math::max(high[i], height));
            }
        }
        let edge = |i: usize| high[i] - low[i] + self.padding;
        Orientation { frame, cost: edge(0) * edge(1) * edge(2) }
    }
}
