//! The volume of a k-DOP: each face is clipped by all the other planes, and is the base of a pyramid.

use std::array::from_fn;

use widehit::Dop;

type Point = [f64; 3];

/// The points whose dot product with `normal` is at most `limit`.
struct HalfSpace {
    normal: Point,
    limit: f64,
}

pub fn volume<const K: usize>(dop: &Dop<K>) -> f64 {
    let (min, max) = (dop.min(), dop.max());
    let size: Point = from_fn(|axis| f64::from(max[axis]) - f64::from(min[axis]));
    if size.contains(&0.0) {
        return 0.0;
    }
    // About the middle, a hull far from the origin keeps its digits.
    let middle: Point = from_fn(|axis| f64::from(min[axis]) + size[axis] / 2.0);
    let mut sides = Vec::new();
    for (slab, direction) in Dop::<K>::directions().enumerate() {
        let normal = direction.to_array().map(f64::from);
        let shift = dot(normal, middle);
        sides.push(HalfSpace { normal, limit: f64::from(max[slab]) - shift });
        sides.push(HalfSpace { normal: normal.map(|x| -x), limit: shift - f64::from(min[slab]) });
    }

    let reach = 2.0 * size.iter().sum::<f64>();
    let pyramid = |(index, side): (usize, &HalfSpace)| {
        let others = sides.iter().enumerate().filter(|&(other, _)| other != index);
        let face = others.fold(side.square(reach), |face, (_, other)| other.clip(&face));
        (2..face.len()).map(|at| dot(face[0], cross(face[at - 1], face[at])) / 6.0).sum::<f64>()
    };
    sides.iter().enumerate().map(pyramid).sum::<f64>().max(0.0)
}

impl HalfSpace {
    /// A patch of the boundary that is larger than any face, anticlockwise from outside.
    fn square(&self, reach: f64) -> Vec<Point> {
        let normal = self.normal;
        let across =
            cross(normal, if normal[0] == 0.0 { [1.0, 0.0, 0.0] } else { [0.0, 1.0, 0.0] });
        let (along, height) = (cross(normal, across), self.limit / dot(normal, normal));
        [(1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0), (1.0, -1.0)]
            .map(|(u, v)| from_fn(|i| height * normal[i] + reach * (u * across[i] + v * along[i])))
            .to_vec()
    }

    fn clip(&self, polygon: &[Point]) -> Vec<Point> {
        let mut kept = Vec::new();
        for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
            let [start, end] = [from, to].map(|point| dot(self.normal, point) - self.limit);
            if start <= 0.0 {
                kept.push(from);
            }
            if (start <= 0.0) != (end <= 0.0) {
                kept.push(from_fn(|i| from[i] + (to[i] - from[i]) * start / (start - end)));
            }
        }
        kept
    }
}

fn dot(a: Point, b: Point) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn cross(a: Point, b: Point) -> Point {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}
