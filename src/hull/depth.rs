//! The shortest way out of an overlap.
//!
//! It is the direction with the widest gap, and that is the normal of a face, or at right angles to an edge of
//! each core. This is the separating axis test, but few of its directions are tried:
//!
//! 1. A point of `b` bounds the gap along every normal of `a`, and the reverse. The search for the distance has
//!    found a point of both, so only the faces that are near that point can beat the best so far.
//! 2. The normals of an edge of `a` are an arc between those of its two faces. A point of `b` that is too deep
//!    behind both faces rules out the whole arc.
//! 3. Otherwise take the lowest vertex of `b` at each end of the arc. The gap can peak only where the two are
//!    equally low. Measure it there, and if a third vertex is lower still, go on with both halves.
//!
//! Each direction is a sum of two stored normals, so nearly parallel edges cost no accuracy.

use core::mem::MaybeUninit;

use super::convex::AXES;
use super::distance::{Enough, Nearest};
use super::pair::Pair;
use super::polytope::{Edge, Vector, number, splat};
use crate::kernel::WideSeparation;
use crate::lanes::{Lanes, Stack, inlined};
use crate::math::tolerance::AGREEMENT;

/// The parts of an arc that can wait. Each split shrinks the doubt about one to a quarter, or less.
const WAITING: usize = 24;
/// The splits of one arc. Each finds another vertex of `b`.
const SPLITS: usize = super::Hull::MAX_VERTICES * 2;

#[derive(Clone, Copy)]
enum Features {
    /// A face of `a` and a vertex of `b`.
    FaceOfA(usize, usize),
    /// The reverse.
    FaceOfB(usize, usize),
    /// Two vertices of `a`, and two of `b`.
    Edges([usize; 2], [usize; 2]),
}

/// The direction with the widest gap so far.
#[derive(Clone, Copy)]
struct WayOut {
    gap: f32,
    normal: Vector,
    features: Features,
}

/// A direction, and the vertex of `b` that is lowest along it.
#[derive(Clone, Copy)]
struct ArcEnd {
    normal: Vector,
    index: usize,
    vertex: Vector,
}

impl Pair<'_> {
    /// The separation of the two cores, unless it is more than `far`. The search starts along `guess`.
    #[inline(always)]
    pub(super) fn separation<L: Lanes>(
        &self,
        guess: Vector,
        far: f32,
    ) -> Option<WideSeparation<f32>> {
        let nearest = self.nearest::<L>(guess, Enough { near: self.grain, far })?;
        Some(self.separation_from::<L>(&nearest))
    }

    /// The same, given the result of a search that was to end within a grain.
    #[inline(always)]
    pub(super) fn separation_from<L: Lanes>(&self, nearest: &Nearest) -> WideSeparation<f32> {
        let (grain, &Nearest { on_a, offset, distance, normal, .. }) = (self.grain, nearest);
        if distance > grain + grain {
            return WideSeparation { distance, normal, on_a, on_b: on_a + offset, grain };
        }
        L::outlined(inlined!(|| {
            let way_out = self.way_out::<L>(on_a, on_a + offset);
            let [on_a, on_b] = self.deepest_points::<L>(&way_out);
            WideSeparation { distance: way_out.gap, normal: way_out.normal, on_a, on_b, grain }
        }))
    }

    /// The cores touch, or nearly so, at these two points.
    #[inline(always)]
    fn way_out<L: Lanes>(&self, on_a: Vector, on_b: Vector) -> WayOut {
        let (Self { a, b, scales, grain, .. }, seen_by_b) = (*self, self.in_frame_of_b(on_a));
        let mut best = WayOut {
            gap: f32::NEG_INFINITY,
            normal: AXES[1],
            features: Features::Edges([0; 2], [0; 2]),
        };
        let face_of_a = inlined!(|face| {
            let (normal, offset) = a.plane(face);
            let end = self.arc_end::<L>(normal);
            let gap = normal.dot(end.vertex) - offset * scales[0];
            (WayOut { gap, normal, features: Features::FaceOfA(face, end.index) }, end)
        });
        let face_of_b = inlined!(|face| {
            let (normal, offset) = b.plane(face);
            let normal = -normal.combine(&self.axes);
            let vertex = a.support::<L>(normal);
            let gap = normal.dot(self.center - self.vertex_a(vertex)) - offset * scales[1];
            WayOut { gap, normal, features: Features::FaceOfB(face, vertex) }
        });

        // The faces nearest to the points set a first record.
        let (first_of_b, first_of_a) =
            (b.nearest_plane::<L>(seen_by_b, scales[1]).0, a.nearest_plane::<L>(on_b, scales[0]).0);
        if b.face_count() > 0 {
            best = face_of_b(first_of_b);
        }
        if a.face_count() > 0 {
            best.offer(face_of_a(first_of_a).0, grain);
        } else if b.face_count() == 0 {
            best.gap = 0.0;
        }
        // The cores touch, so no gap is much wider.
        if best.gap >= -grain {
            return best;
        }

        for start in b.words() {
            let (point, least) = (splat::<L>(seen_by_b), L::splat(best.gap + grain));
            for bit in b.faces_where::<L>(
                start,
                inlined!(|normal, offset| (normal.dot(point) - offset.scale(scales[1])).gt(least)),
            ) {
                if start + bit != first_of_b {
                    best.offer(face_of_b(start + bit), grain);
                }
            }
        }
        for start in a.words() {
            let (point, least) = (splat::<L>(on_b), L::splat(best.gap + grain));
            for bit in a.faces_where::<L>(
                start,
                inlined!(|normal, offset| (normal.dot(point) - offset.scale(scales[0])).gt(least)),
            ) {
                let (face, (way_out, end)) = (start + bit, face_of_a(start + bit));
                best.offer(way_out, grain);
                for edge in a.edges_of(face) {
                    let can_win = inlined!(
                        |point| a.height(edge.neighbor, point, scales[0]) > best.gap + grain
                    );
                    // An earlier face that passed has had this edge.
                    if can_win(end.vertex) && !(edge.neighbor < face && can_win(on_b)) {
                        self.search_arc::<L>(&edge, end, &mut best);
                    }
                }
            }
        }
        best
    }

    #[inline(always)]
    fn arc_end<L: Lanes>(&self, normal: Vector) -> ArcEnd {
        let index = self.lowest_of_b::<L>(normal);
        ArcEnd { normal, index, vertex: self.vertex_b(index) }
    }

    /// Searches the normals of `edge`, from `from` to that of its neighbour.
    #[inline(always)]
    fn search_arc<L: Lanes>(&self, edge: &Edge, mut from: ArcEnd, best: &mut WayOut) {
        let mut memory = [MaybeUninit::uninit(); WAITING];
        let mut waiting = Stack::<ArcEnd>::new(&mut memory);
        let (mut to, on_edge) =
            (self.arc_end::<L>(self.a.plane(edge.neighbor).0), self.vertex_a(edge.ends[0]));
        for _ in 0..SPLITS {
            let step = to.vertex - from.vertex;
            let (rise, fall) = (from.normal.dot(step), -to.normal.dot(step));
            if rise > 0.0 && fall > 0.0 {
                let sum = from.normal * fall + to.normal * rise;
                let normal = sum * sum.length().inverse();
                let bound = normal.dot(from.vertex - on_edge);
                if bound > best.gap + self.grain
                    && sum.length_squared() >= f32::MIN_POSITIVE / f32::EPSILON
                {
                    let middle = self.arc_end::<L>(normal);
                    let gap = normal.dot(middle.vertex - on_edge);
                    let features = Features::Edges(edge.ends, [from.index, to.index]);
                    best.offer(WayOut { gap, normal, features }, self.grain);
                    if gap < bound - self.grain && waiting.len() < WAITING {
                        waiting.push_if(true, core::mem::replace(&mut to, middle));
                        continue;
                    }
                }
            }
            let Some(next) = waiting.pop() else { return };
            (from, to) = (to, next);
        }
    }

    /// The points at which the cores would touch, if `b` took the way out.
    #[inline(always)]
    fn deepest_points<L: Lanes>(&self, &WayOut { gap, normal, features }: &WayOut) -> [Vector; 2] {
        let (shift, limit) = (normal * -gap, (self.grain * AGREEMENT).squared());
        let meet =
            inlined!(|on_a: Vector, on_b: Vector| (on_b + shift - on_a).length_squared() <= limit);
        // The features that gave the normal nearly always hold the points.
        match features {
            Features::Edges(of_a, of_b) => {
                let (p, q) = (self.vertex_a(of_a[0]), self.vertex_b(of_b[0]));
                let (along_a, along_b) = (self.vertex_a(of_a[1]) - p, self.vertex_b(of_b[1]) - q);
                let [s, t] = coordinates(q + shift - p, along_a, -along_b);
                let (on_a, on_b) = (p + along_a * s, q + along_b * t);
                if meet(on_a, on_b) {
                    return [on_a, on_b];
                }
            }
            Features::FaceOfA(face, vertex) | Features::FaceOfB(face, vertex) => {
                let is_of_a = matches!(features, Features::FaceOfA(..));
                let (polytope, apex) = if is_of_a {
                    (self.a, self.vertex_b(vertex))
                } else {
                    (self.b, self.vertex_a(vertex))
                };
                let corner = inlined!(|[index, _]: [_; 2]| if is_of_a {
                    self.vertex_a(number(index))
                } else {
                    self.vertex_b(number(index))
                });
                if let [first, second, rest @ ..] = polytope.corners_of(face) {
                    let hub = corner(*first);
                    let mut spoke = corner(*second) - hub;
                    for &next in rest {
                        let last = core::mem::replace(&mut spoke, corner(next) - hub);
                        let [s, t] = coordinates(apex - hub, last, spoke);
                        let on_face = hub + last * s + spoke * Lanes::min(t, 1.0 - s);
                        let [on_a, on_b] = if is_of_a { [on_face, apex] } else { [apex, on_face] };
                        if meet(on_a, on_b) {
                            return [on_a, on_b];
                        }
                    }
                }
            }
        }
        let enough = Enough { near: self.grain, far: f32::INFINITY };
        match self.shifted(shift).nearest::<L>(normal, enough) {
            Some(Nearest { on_a, offset, .. }) => [on_a, on_a + offset - shift],
            None => [self.center; 2],
        }
    }
}

impl WayOut {
    /// What came earlier wins ties within a `grain`, so a face's normal beats an edge's.
    #[inline(always)]
    fn offer(&mut self, other: Self, grain: f32) {
        if other.gap > self.gap + grain {
            *self = other;
        }
    }
}

/// The multiples of two vectors that sum to `target`, as seen across both; each is kept within 0 to 1.
#[inline(always)]
fn coordinates(target: Vector, first: Vector, second: Vector) -> [f32; 2] {
    let normal = first.cross(second);
    let inverse = normal.length_squared().inverse();
    [
        (normal.dot(target.cross(second)) * inverse).saturate(),
        (normal.dot(first.cross(target)) * inverse).saturate(),
    ]
}
