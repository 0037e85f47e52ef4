//! A cylinder in `f64`.

use super::vector::{UNIT, V};

#[derive(Clone, Copy, Debug)]
pub struct Drum {
    pub center: V,
    /// Of unit length.
    pub axis: V,
    pub half_height: f64,
    pub radius: f64,
}

impl Drum {
    pub fn caps(&self) -> [V; 2] {
        [-self.half_height, self.half_height].map(|height| self.center + self.axis * height)
    }

    /// The unit direction from the axis that is nearest to `direction`, or any if they all are.
    pub fn spoke(&self, direction: V) -> V {
        let across = self.axis.cross(direction).cross(self.axis);
        if across.length() > direction.length() * 1e-14 {
            // Once more, since what is left of a direction near the axis is mostly rounding.
            return self.axis.cross(across).cross(self.axis).unit();
        }
        self.axis.cross(UNIT[usize::from(self.axis.0[0].abs() > 0.5)]).unit()
    }

    /// Eight, evenly and in order.
    pub fn spokes(&self) -> [V; 8] {
        let first = self.spoke(self.axis);
        let second = self.axis.cross(first);
        let half = [first, (first + second).unit(), second, (second - first).unit()];
        std::array::from_fn(|index| if index < 4 { half[index] } else { -half[index - 4] })
    }

    /// The point of each rim that is farthest along a direction.
    pub fn rim_points(&self, direction: V) -> [V; 2] {
        let spoke = self.spoke(direction) * self.radius;
        self.caps().map(|cap| cap + spoke)
    }

    pub fn signed_distance(&self, point: V) -> f64 {
        let offset = point - self.center;
        let above = offset.dot(self.axis).abs() - self.half_height;
        let beside = offset.cross(self.axis).length() - self.radius;
        if above > 0.0 && beside > 0.0 { above.hypot(beside) } else { above.max(beside) }
    }

    /// The greatest value of a convex function, which is on a rim. It is too low by no more than the function changes
    /// over 2^-23 of the radius, and over far less unless much of the rim is as good.
    ///
    /// An arc lies in the triangle of its ends and the point where their tangents meet, whose corners bound the
    /// function on it. Arcs are halved until none can beat the best.
    pub fn greatest(&self, function: impl Fn(V) -> f64) -> f64 {
        let (spokes, mut best) = (self.spokes(), f64::MIN);
        let eighths = |cap: V| (0..8).map(move |at| (cap, spokes[at], spokes[(at + 1) % 8]));
        let mut arcs: Vec<_> = self.caps().into_iter().flat_map(eighths).collect();
        for depth in 0..20 {
            let at = |cap: V, spoke: V| function(cap + spoke * self.radius);
            best = arcs.iter().fold(best, |best, &(cap, from, _)| best.max(at(cap, from)));
            // The ends are no better than the best: each has been the start of an arc.
            arcs.retain(|&(cap, from, to)| {
                at(cap, (from + to) * (1.0 / (1.0 + from.dot(to)))) > best
            });
            if depth >= 10 && arcs.len() > 256 {
                break;
            }
            let halves = |&(cap, from, to): &(V, V, V)| {
                [(cap, from, (from + to).unit()), (cap, (from + to).unit(), to)]
            };
            arcs = arcs.iter().flat_map(halves).collect();
        }
        best
    }
}
