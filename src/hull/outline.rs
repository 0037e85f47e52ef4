//! A face as it is seen along the normal of a contact. That is the z axis here.

use super::convex::ZERO;
use super::polytope::{Polytope, Vector, number};
use crate::batch::Bits;
use crate::lanes::{Lanes, MAX_WIDTH, Mask, inlined};
use crate::math;

/// The most corners. Of a face with more, every second or third is taken, and so on.
const CORNERS: usize = 32;

/// The feature that is neither a corner nor an edge. Those have the numbers of their two ends, in rising order.
const INTERIOR: u16 = 1 << 8;

pub(super) struct Outline {
    /// The first corner comes again after the last.
    xs: [f32; CORNERS + MAX_WIDTH],
    ys: [f32; CORNERS + MAX_WIDTH],
    zs: [f32; CORNERS + MAX_WIDTH],
    vertices: [u8; CORNERS + MAX_WIDTH],
    len: usize,
    pub normal: Vector,
    /// The first two corners.
    ends: [Vector; 2],
    /// The slopes of the plane along x and y.
    slopes: [f32; 2],
    /// One if the corners run counter-clockwise, and else minus one.
    winding: f32,
}

impl Outline {
    pub(super) const EMPTY: Self = Self {
        xs: [0.0; CORNERS + MAX_WIDTH],
        ys: [0.0; CORNERS + MAX_WIDTH],
        zs: [0.0; CORNERS + MAX_WIDTH],
        vertices: [0; CORNERS + MAX_WIDTH],
        len: 0,
        normal: ZERO,
        ends: [ZERO; 2],
        slopes: [0.0; 2],
        winding: 1.0,
    };

    /// Becomes a face of a polytope that has this scale, these axes and this origin.
    #[inline(always)]
    pub(super) fn trace(
        &mut self,
        polytope: &Polytope,
        face: usize,
        scale: f32,
        axes: &[Vector; 3],
        origin: Vector,
    ) {
        let (corners, mut len) = (polytope.corners_of(face), 0);
        let (stride, mut position) = (corners.len().div_ceil(CORNERS), 0);
        while let Some(&[vertex, _]) = corners.get(position)
            && len < CORNERS
        {
            let corner = origin + (polytope.vertex(number(vertex)) * scale).combine(axes);
            (self.xs[len], self.ys[len], self.zs[len]) = (corner.x, corner.y, corner.z);
            self.vertices[len] = vertex[0];
            self.ends[len.min(1)] = corner;
            (len, position) = (len + 1, position + stride);
        }
        (self.xs[len], self.ys[len], self.zs[len]) = (self.xs[0], self.ys[0], self.zs[0]);
        (self.vertices[len], self.len) = (self.vertices[0], len);
        self.normal = polytope.plane(face).0.combine(axes);
        let inverse = -1.0 / self.normal.z;
        self.slopes = [self.normal.x * inverse, self.normal.y * inverse];
        // The axes may mirror.
        self.winding =
            if self.normal.z * axes[0].cross(axes[1]).dot(axes[2]) < 0.0 { -1.0 } else { 1.0 };
    }

    #[inline(always)]
    pub(super) fn height(&self, [x, y]: [f32; 2]) -> f32 {
        let first = self.ends[0];
        first.z + (x - first.x) * self.slopes[0] + (y - first.y) * self.slopes[1]
    }

    /// How far below a point of this segment the capsule around it ends.
    #[inline(always)]
    pub(super) fn skin(&self, at @ [x, y]: [f32; 2], radius: f32) -> f32 {
        if radius == 0.0 {
            return 0.0;
        }
        let [low, high] =
            if self.ends[0].z < self.ends[1].z { self.ends } else { [self.ends[1], self.ends[0]] };
        let (axis, offset) = (high - low, Vector::new(x, y, self.height(at)) - low);
        let secant = math::sqrt(axis.length_squared() / (axis.x * axis.x + axis.y * axis.y));
        // Straight down leaves through the side, unless that is beyond the lower end.
        if offset.dot(axis) >= radius * secant * axis.z {
            return radius * secant;
        }
        offset.z
            + math::sqrt(math::max(
                radius * radius - offset.x * offset.x - offset.y * offset.y,
                0.0,
            ))
    }

    /// The start of an edge, and the way from there to its end.
    #[inline(always)]
    fn edge(&self, index: usize) -> [f32; 4] {
        let index = index % CORNERS;
        [
            self.xs[index],
            self.ys[index],
            self.xs[index + 1] - self.xs[index],
            self.ys[index + 1] - self.ys[index],
        ]
    }

    /// Gives `visit` the point at which each edge enters `window`, going counter-clockwise, or else the corner
    /// at which it starts inside; and its height. The window is widened by `slack`.
    #[inline(always)]
    pub(super) fn entries<L: Lanes>(
        &self,
        window: &Self,
        slack: f32,
        mut visit: impl FnMut([f32; 2], f32),
    ) {
        let caps = window.caps();
        for first in (0..self.len.min(CORNERS)).step_by(L::WIDTH) {
            let (from, to) =
                if self.winding > 0.0 { (first, first + 1) } else { (first + 1, first) };
            let (x, y) = (L::load(&self.xs, from), L::load(&self.ys, from));
            let (run, rise) = (L::load(&self.xs, to) - x, L::load(&self.ys, to) - y);
            let (mut enter, mut exit, mut live) =
                (L::zero(), L::splat(1.0), L::first(self.len - first));
            // Keeps what is on the left of a line.
            let mut narrow = inlined!(|[at_x, at_y, along_x, along_y]: [f32; 4]| {
                let widening = L::splat(slack * (along_x.abs() + along_y.abs()));
                let room = (y - L::splat(at_y)).scale(along_x)
                    - (x - L::splat(at_x)).scale(along_y)
                    + widening;
                let gain = rise.scale(along_x) - run.scale(along_y);
                let crossing = -room / gain;
                let (is_out, ends_out) = (room.lt(L::zero()), (room + gain).lt(L::zero()));
                enter = L::select(is_out, crossing.max(enter), enter);
                exit = L::select(ends_out, crossing.min(exit), exit);
                live = live & !(is_out & ends_out);
            });
            for index in 0..window.len {
                let [x, y, run, rise] = window.edge(index);
                narrow([x, y, run * window.winding, rise * window.winding]);
            }
            narrow(caps[0]);
            narrow(caps[1]);
            let (x, y) = (x + run * enter, y + rise * enter);
            let z =
                L::load(&self.zs, from) + (L::load(&self.zs, to) - L::load(&self.zs, from)) * enter;
            for lane in Bits((live & enter.le(exit)).bits().into()) {
                visit([x.lane(lane), y.lane(lane)], z.lane(lane));
            }
        }
    }

    /// A line across each end of the outline's length. Widening its edges alone would make a sliver much longer.
    #[inline(always)]
    fn caps(&self) -> [[f32; 4]; 2] {
        let corners = inlined!(|| self
            .xs
            .iter()
            .zip(&self.ys)
            .take(self.len)
            .map(|(&x, &y)| [x - self.xs[0], y - self.ys[0]]));
        let size = inlined!(|[x, y]: [f32; 2]| x.abs() + y.abs());
        let [u, v] = corners()
            .fold([0.0; 2], |far, corner| if size(corner) > size(far) { corner } else { far });
        let (mut ends, mut extent) = ([[0.0; 2]; 2], [0.0; 2]);
        for [x, y] in corners() {
            let along = x * u + y * v;
            if along < extent[0] {
                (extent[0], ends[0]) = (along, [x, y]);
            }
            if along > extent[1] {
                (extent[1], ends[1]) = (along, [x, y]);
            }
        }
        // An outline that is a point has no length. Then these keep nothing.
        let [u, v] = if extent[1] > 0.0 {
            [u, v]
        } else {
            ends = [[4.0, 0.0], [-4.0, 0.0]];
            [1.0, 0.0]
        };
        let (x, y) = (self.xs[0], self.ys[0]);
        [[x + ends[0][0], y + ends[0][1], v, -u], [x + ends[1][0], y + ends[1][1], -v, u]]
    }

    /// A number for the corner or the edge that a point of the outline is `near`. It is the same from every face.
    #[inline(always)]
    pub(super) fn feature(&self, [x, y]: [f32; 2], near: f32) -> u16 {
        let (mut corner, mut edge, mut nearest) = (None, INTERIOR, near * near);
        for index in 0..self.len.min(CORNERS) {
            let ([from_x, from_y, run, rise], from, to) =
                (self.edge(index), self.vertices[index], self.vertices[index + 1]);
            let (x, y) = (x - from_x, y - from_y);
            if x * x + y * y <= nearest {
                (corner, nearest) = (Some(u16::from_be_bytes([from; 2])), x * x + y * y);
            }
            if (run * y - rise * x).squared() <= near * near * (run * run + rise * rise) {
                edge = u16::from_be_bytes([from.min(to), from.max(to)]);
            }
        }
        corner.unwrap_or(edge)
    }
}
