//! The signed distance of two convex sets, from their farthest points alone.
//!
//! A polytope grows inside the set of their differences. Its signed distance from the origin bounds the truth from
//! above, and the gap along any direction bounds it from below. Its corners lie on a grid, so that the side of a face
//! is decided exactly, in integers, and no flat or symmetric input can spoil it.

use std::collections::BinaryHeap;

use super::vector::{UNIT, V};

/// Steps of the grid to the largest coordinate. A product of three differences then fits in an `i128`.
const STEPS: f64 = (1_u64 << 39) as f64;

type Point = [i64; 3];

fn minus(a: Point, b: Point) -> Point {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

fn cross(a: Point, b: Point) -> [i128; 3] {
    let product = |i: usize, j: usize| i128::from(a[i]) * i128::from(b[j]);
    [product(1, 2) - product(2, 1), product(2, 0) - product(0, 2), product(0, 1) - product(1, 0)]
}

fn dot(a: [i128; 3], b: Point) -> i128 {
    a[0] * i128::from(b[0]) + a[1] * i128::from(b[1]) + a[2] * i128::from(b[2])
}

fn real(point: Point) -> V {
    V(point.map(|part| part as f64))
}

struct Face {
    corners: [Point; 3],
    /// Outward.
    normal: [i128; 3],
    /// The face across the edge that starts at each corner.
    neighbours: [usize; 3],
    is_alive: bool,
}

impl Face {
    fn sees(&self, point: Point) -> bool {
        dot(self.normal, minus(point, self.corners[0])) > 0
    }

    /// The origin's signed distance, and the outward direction in which it is measured. From inside, that is the
    /// distance of the plane.
    fn distance(&self) -> (f64, V) {
        let normal = V(self.normal.map(|part| part as f64));
        let to_plane = (-dot(self.normal, self.corners[0]) as f64 / normal.length(), normal.unit());
        if to_plane.0 <= 0.0 {
            return to_plane;
        }
        let beyond = |edge: usize| {
            let (from, to) = (self.corners[edge], self.corners[(edge + 1) % 3]);
            let (along, moment) = (minus(to, from), V(cross(from, to).map(|part| part as f64)));
            let offset = if dot(along.map(i128::from), from) >= 0 {
                -real(from)
            } else if dot(along.map(i128::from), to) <= 0 {
                -real(to)
            } else {
                moment.cross(real(along)) * (1.0 / real(along).dot(real(along)))
            };
            (moment.dot(normal) < 0.0).then(|| (offset.length(), offset.unit()))
        };
        (0..3).filter_map(beyond).min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or(to_plane)
    }
}

#[derive(Default)]
struct Polytope {
    faces: Vec<Face>,
    /// Faces that see the origin come first, and then the nearest.
    queue: BinaryHeap<(bool, u64, usize)>,
}

impl Polytope {
    /// A tetrahedron of one step, which gives a flat set some volume.
    fn around([x, y, z]: Point) -> Self {
        let points = [[x, y, z], [x + 1, y, z], [x, y + 1, z], [x, y, z + 1]];
        let mut polytope = Self::default();
        let corners = [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]];
        let neighbours = [[2, 3, 1], [0, 3, 2], [1, 3, 0], [0, 2, 1]];
        (0..4).for_each(|i| polytope.push(corners[i].map(|at| points[at]), neighbours[i]));
        polytope
    }

    fn push(&mut self, corners @ [a, b, c]: [Point; 3], neighbours: [usize; 3]) {
        let normal = cross(minus(b, a), minus(c, a));
        let face = Face { corners, normal, neighbours, is_alive: true };
        let distance = face.distance().0;
        self.queue.push((distance > 0.0, !distance.abs().to_bits(), self.faces.len()));
        self.faces.push(face);
    }

    fn nearest(&mut self) -> usize {
        loop {
            let index = self.queue.peek().unwrap().2;
            if self.faces[index].is_alive {
                return index;
            }
            self.queue.pop();
        }
    }

    /// False if it holds the point already.
    fn add(&mut self, point: Point, likely_face: usize) -> bool {
        let mut candidates = [likely_face].into_iter().chain((0..self.faces.len()).rev());
        let Some(first) = candidates.find(|&i| self.faces[i].is_alive && self.faces[i].sees(point))
        else {
            return false;
        };
        let (mut doomed, mut horizon) = (vec![first], Vec::new());
        self.faces[first].is_alive = false;
        while let Some(index) = doomed.pop() {
            let Face { corners, neighbours, .. } = self.faces[index];
            for (edge, across) in neighbours.into_iter().enumerate() {
                if !self.faces[across].sees(point) {
                    horizon.push((corners[edge], corners[(edge + 1) % 3], across));
                } else if std::mem::take(&mut self.faces[across].is_alive) {
                    doomed.push(across);
                }
            }
        }
        let base = self.faces.len();
        for &(from, to, across) in &horizon {
            let next = base + horizon.iter().position(|edge| edge.0 == to).unwrap();
            let previous = base + horizon.iter().position(|edge| edge.1 == from).unwrap();
            let edge = self.faces[across].corners.iter().position(|&corner| corner == to).unwrap();
            self.faces[across].neighbours[edge] = self.faces.len();
            self.push([from, to, point], [across, next, previous]);
        }
        true
    }
}

/// The signed distance of two sets, each given by its farthest point along a unit direction.
///
/// It is never too low by more than 2^-37 of the sizes and the distance. It is too high by 2^-34 of that at most, or
/// by 2^-22 where a whole circle of directions is as good as the best.
pub fn signed_distance(a: impl Fn(V) -> V, b: impl Fn(V) -> V) -> f64 {
    let farthest = |direction: V| a(direction) - b(-direction);
    let extremes = UNIT.map(|axis| [farthest(axis), farthest(-axis)]).concat();
    let reach = extremes.iter().map(|point| point.largest()).fold(0.0, f64::max);
    if reach == 0.0 || !extremes.iter().all(|point| point.length().is_finite()) {
        return if reach == 0.0 { 0.0 } else { f64::NAN };
    }
    let step = reach / STEPS;
    let snap = |point: V| point.0.map(|part| (part / step).round() as i64);
    let (mut polytope, mut low) = (Polytope::around(snap(extremes[0])), f64::MIN);
    extremes.iter().for_each(|&point| _ = polytope.add(snap(point), 0));
    for round in 0.. {
        let face = polytope.nearest();
        let (high, direction) = polytope.faces[face].distance();
        let point = farthest(direction);
        low = low.max(-point.dot(direction) / step);
        let is_coarsely_known = high - low <= STEPS / f64::from(1 << 22);
        if high - low <= 16.0
            || round > 200 && is_coarsely_known
            || !polytope.add(snap(point), face)
        {
            assert!(is_coarsely_known && high - low > -8.0, "the oracle has {low} to {high} steps");
            return high * step;
        }
    }
    unreachable!()
}
