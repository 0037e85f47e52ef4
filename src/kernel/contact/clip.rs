//! The patch in which a box faces a parallelogram or a triangle.
//!
//! The polygon is projected along the normal onto the face of the box that is most nearly across it. Each
//! corner of their common part is an end of a clipped edge of the polygon, or a corner of the face. That
//! makes a fixed list of candidates, so every lane does the same work, which Sutherland and Hodgman's clip
//! would not. Because the projection is along the normal, crossing edges need no case of their own.
//!
//! Four candidates are kept, as in Gregorius, "Robust Contact Creation for Physics Simulations" (2015): the
//! deepest, the farthest from it, and the two that then add the most area.

use super::patch::{WideManifold, WidePoint, box_feature};
use super::separation::WideSeparation;
use crate::lanes::{Lanes, Wide3, inlined, unrolled};
use crate::math::tolerance::AGREEMENT;
use crate::shape::{WideAabb, WideObb, WideTriangle};

/// A cyclic permutation of the axes that makes z the axis on which a given direction is longest.
#[derive(Clone, Copy)]
pub(super) struct Turn<L: Lanes> {
    from_x: L::Mask,
    from_y: L::Mask,
}

impl<L: Lanes> Turn<L> {
    #[inline(always)]
    pub(super) fn toward(direction: Wide3<L>) -> Self {
        let Wide3 { x, y, z } = direction.abs();
        Self { from_x: y.max(z).le(x), from_y: z.le(y) }
    }

    #[inline(always)]
    fn pick(&self, [if_x, if_y, if_z]: [Wide3<L>; 3]) -> Wide3<L> {
        Wide3::select(self.from_x, if_x, Wide3::select(self.from_y, if_y, if_z))
    }

    #[inline(always)]
    pub(super) fn apply(&self, vector: Wide3<L>) -> Wide3<L> {
        self.pick([vector.rotated(), vector.rotated().rotated(), vector])
    }

    #[inline(always)]
    fn undo(&self, vector: Wide3<L>) -> Wide3<L> {
        self.pick([vector.rotated().rotated(), vector.rotated(), vector])
    }
}

/// A parallelogram or a triangle, as one corner and the two edges from it.
pub(super) struct Polygon<L>([Wide3<L>; 3]);

impl<L: Lanes> Polygon<L> {
    /// The face of a box that most nearly looks against `normal`.
    #[inline(always)]
    pub(super) fn facing(obb: &WideObb<L>, normal: Wide3<L>) -> Self {
        let (along, half) = (normal.along(&obb.axes), obb.half_extents);
        let turn = Turn::toward(along);
        let [x, y, z] = [obb.axes[0] * half.x, obb.axes[1] * half.y, obb.axes[2] * half.z];
        let (u, v, w) = (turn.pick([y, z, x]), turn.pick([z, x, y]), turn.pick([x, y, z]));
        let middle = obb.center - Wide3::select(turn.apply(along).z.lt(L::zero()), -w, w);
        Self([middle - u - v, u + u, v + v])
    }

    #[inline(always)]
    pub(super) fn triangle(&WideTriangle { a, b, c }: &WideTriangle<L>) -> Self {
        Self([a, b - a, c - a])
    }
}

/// The number of candidate points from clipping a triangle or a parallelogram: two for each edge, and the four corners
/// of the box's face.
pub(super) const TRIANGLE: usize = 10;
pub(super) const PARALLELOGRAM: usize = 12;

/// The candidate contact points from clipping a polygon to a face of a box about the origin.
pub(super) struct Clipped<L: Lanes, const N: usize> {
    /// Each candidate's x and y on the face, with its distance along the normal to the polygon as z. That distance is
    /// infinite if the candidate is absent.
    points: [Wide3<L>; N],
    turn: Turn<L>,
    /// Half the size of the face, and its place on z.
    face: Wide3<L>,
}

impl<L: Lanes, const N: usize> Clipped<L, N> {
    #[inline(always)]
    pub(super) fn new(
        half: Wide3<L>,
        Polygon([corner, u, v]): &Polygon<L>,
        normal: Wide3<L>,
        grain: L,
    ) -> Self {
        let (turn, zero, one) = (Turn::toward(normal), L::zero(), L::splat(1.0));
        let (normal, half, absent) =
            (turn.apply(normal), turn.apply(half), L::splat(f32::INFINITY));
        let face = Wide3 { z: half.signed_as(normal).z, ..half };
        let steepness = normal.z.inverse();
        let project = inlined!(|Wide3 { x, y, z }: Wide3<L>| {
            let distance = z * steepness;
            Wide3::new(x - normal.x * distance, y - normal.y * distance, distance)
        });
        let corner = turn.apply(*corner);
        let corner = project(Wide3 { z: corner.z - face.z, ..corner });
        let (u, v) = (project(turn.apply(*u)), project(turn.apply(*v)));

        // The face is widened, so that rounding cannot lose an edge that lies along its border.
        let (wide, mut points) = (half + Wide3::all(grain + grain), [corner; N]);
        let last = if N == TRIANGLE { v - u } else { v };
        let edges = [(corner, u), (corner, v), (corner + u, last), (corner + v, u)];
        unrolled!(index in [0, 1, 2, 3] {
            if 2 * index + 4 < N {
                let (start, edge) = edges[index];
                let pace = Wide3::new(edge.x.inverse(), edge.y.inverse(), zero);
                let ahead = wide.signed_as(pace);
                let (enter, exit) = ((-ahead - start).times(pace), (ahead - start).times(pace));
                let (enter, exit) = (enter.x.max(enter.y.max(zero)), exit.x.min(exit.y.min(one)));
                unrolled!(end in [0, 1] {
                    let point = start + edge * [enter, exit][end];
                    points[2 * index + end] = Wide3 { z: L::select(enter.le(exit), point.z, absent), ..point };
                });
            }
        });

        // Solving for one edge and then the other stays accurate on a sliver. Cramer's rule does not.
        let (per_area, per_length) = (area(u, v).inverse(), flat_dot(u, u).inverse());
        unrolled!(index in [0, 1, 2, 3] {
            let point = Wide3::new([-half.x, half.x][index & 1], [-half.y, half.y][index >> 1], zero);
            let along_v = area(u, point - corner) * per_area;
            let along_u = flat_dot(point - corner - v * along_v, u) * per_length;
            let far = if N == TRIANGLE { along_u + along_v } else { along_u.max(along_v) };
            let inside = along_u.ge(zero) & along_v.ge(zero) & far.le(one);
            let distance = corner.z + u.z * along_u + v.z * along_v;
            points[N - 4 + index] = Wide3 { z: L::select(inside, distance, absent), ..point };
        });
        Self { points, turn, face }
    }

    /// The point of the box that a candidate stands for.
    #[inline(always)]
    fn position(&self, point: Wide3<L>) -> Wide3<L> {
        let within = WideAabb { min: -self.face, max: self.face }.clamp(point);
        self.turn.undo(Wide3 { z: self.face.z, ..within })
    }

    /// Moves the witness points of `separation` to the deepest candidate, in the lanes where that is as deep as the
    /// separation's distance, and returns those lanes.
    #[inline(always)]
    pub(super) fn witness(&self, separation: &mut WideSeparation<L>) -> L::Mask {
        let mut deepest = self.points[0];
        for point in &self.points[1..] {
            deepest = Wide3 {
                z: point.z.min(deepest.z),
                ..Wide3::select(point.z.lt(deepest.z), *point, deepest)
            };
        }
        let lanes = deepest.z.le(separation.distance + separation.grain.scale(AGREEMENT));
        *separation = separation.or_else(lanes, &separation.at(self.position(deepest), deepest.z));
        lanes
    }

    /// Builds a manifold from the witness points of `separation`, and the three candidates within `margin` that best
    /// span the patch with them. `feature` numbers the part of the other shape on which a point lies.
    #[inline(always)]
    pub(super) fn manifold(
        &self,
        separation: &WideSeparation<L>,
        margin: L,
        feature: impl Fn(Wide3<L>) -> L,
    ) -> WideManifold<L> {
        let (first, limit, zero) =
            (self.turn.apply(separation.on_a), separation.limit(margin), L::zero());
        let first = Wide3 { z: zero, ..first };
        let mut points = [first; N];
        for (relative, point) in points.iter_mut().zip(rolled::<L, _>(&self.points)) {
            // A candidate beyond the margin is moved onto the first point, so that it adds no length or area.
            *relative = Wide3 {
                z: point.z,
                ..Wide3::select(point.z.le(limit), *point - first, Wide3::all(zero))
            };
        }
        let least = separation.grain.scale(AGREEMENT);
        let (second, squared) =
            best(&points, least.squared(), inlined!(|point| flat_dot(point, point)));
        let least = least * squared.sqrt();
        let (third, whole) = best(&points, least, inlined!(|point| area(second, point).abs()));
        let is_clockwise = area(second, third).lt(zero);
        let (from, to) = (
            Wide3::select(is_clockwise, third, second),
            Wide3::select(is_clockwise, second, third),
        );
        let (fourth, _) = best(
            &points,
            least,
            inlined!(|point| {
                let (right, left) = (area(point, from), area(to, point));
                right.max(left).max(-(right + left) - whole)
            }),
        );

        let (half, normal) = (self.turn.undo(self.face).abs(), separation.normal);
        let bounds = WideAabb { min: -half, max: half };
        let id =
            inlined!(|on_a, on_b| box_feature(&bounds, on_a, separation.grain)
                + feature(on_b).scale(27.0));
        let mut others = [WidePoint::absent(); 3];
        unrolled!(index in [0, 1, 2] {
            let point = [second, third, fourth][index];
            let (position, distance) = (self.position(point + first), point.z);
            others[index] = WidePoint { position, distance, id: id(position, position + normal * distance) };
        });
        WideManifold::new(separation, id(separation.on_a, separation.on_b), others, margin)
    }
}

/// The point with the greatest score, and that score; an absent one if none exceeds `least`.
#[inline(always)]
fn best<L: Lanes>(points: &[Wide3<L>], least: L, score: impl Fn(Wide3<L>) -> L) -> (Wide3<L>, L) {
    let (mut best, mut greatest) =
        (Wide3::new(L::zero(), L::zero(), L::splat(f32::INFINITY)), least);
    for point in rolled::<L, _>(points) {
        let score = score(*point);
        best = Wide3::select(score.gt(greatest), *point, best);
        greatest = score.max(greatest);
    }
    (best, greatest)
}

/// Hides the length of `items`, so that a SIMD loop over them is not unrolled. Unrolled, the manifold of two boxes
/// would outgrow the instruction cache.
#[inline(always)]
fn rolled<L: Lanes, T>(items: &[T]) -> &[T] {
    if L::WIDTH == 1 { items } else { core::hint::black_box(items) }
}

/// Twice the signed area between two vectors on the face.
#[inline(always)]
fn area<L: Lanes>(a: Wide3<L>, b: Wide3<L>) -> L {
    a.x * b.y - a.y * b.x
}

#[inline(always)]
fn flat_dot<L: Lanes>(a: Wide3<L>, b: Wide3<L>) -> L {
    a.x * b.x + a.y * b.y
}
