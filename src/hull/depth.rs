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

use super::convex::{AXES, ZERO};
use super::distance::{Enough, Nearest};
use super::pair::Pair;
use super::polytope::{Edge, Vector, splat};
use super::rounds::{Facing, Round};
use super::way_out::{Features, WayOut};
use crate::kernel::WideSeparation;
use crate::lanes::{Lanes, MAX_WIDTH, Stack, Wide3, inlined};

/// The most edges that are buffered before their arcs are searched.
const EDGES: usize = 16;
/// The most parts of an arc that can wait on the stack. Each split cuts the uncertainty about a part to a quarter, or
/// less.
const WAITING: usize = 24;
/// The most splits of one arc. Each finds another vertex of `b`.
const SPLITS: usize = super::Hull::MAX_VERTICES * 2;

/// An edge of `a` whose arc is not ruled out.
#[derive(Clone, Copy)]
struct OpenEdge {
    edge: Edge,
    face: usize,
    /// The vertex of `b` that is lowest along that face's normal.
    lowest: usize,
}

/// A direction, and the vertex of `b` that is lowest along it.
#[derive(Clone, Copy)]
struct ArcEnd {
    normal: Vector,
    index: u8,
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

    /// The separation of the cores, from the result of a distance search whose `near` was one grain. If they are not
    /// surely apart, this finds the way out of the overlap.
    #[inline(always)]
    pub(super) fn separation_from<L: Lanes>(&self, nearest: &Nearest) -> WideSeparation<f32> {
        match nearest.separation(self.grain) {
            (separation, true) => separation,
            (WideSeparation { on_a, on_b, .. }, false) => {
                L::outlined(inlined!(|| self.separation_along::<L>(&self.way_out::<L>(on_a, on_b))))
            }
        }
    }

    /// Finds the direction with the widest gap, for cores that touch or nearly touch at `on_a` and `on_b`.
    #[inline(always)]
    fn way_out<L: Lanes>(&self, on_a: Vector, on_b: Vector) -> WayOut {
        let Self { a, b, scales, grain, center, .. } = *self;
        let axes = inlined!(|| [
            splat::<L>(self.axes[0]),
            splat::<L>(self.axes[1]),
            splat::<L>(self.axes[2])
        ]);
        let from_a = Facing {
            own: a,
            other: b,
            scales,
            point: on_b,
            center,
            turn: inlined!(|normal: Wide3<L>| normal.along(&axes())),
        };
        let from_b = Facing {
            own: b,
            other: a,
            scales: [scales[1], scales[0]],
            point: self.in_frame_of_b(on_a),
            center: self.in_frame_of_b(ZERO),
            turn: inlined!(|normal: Wide3<L>| normal.combine(&axes())),
        };
        let gap = if a.face_count() + b.face_count() == 0 { 0.0 } else { f32::NEG_INFINITY };
        let mut best = WayOut { gap, normal: AXES[1], features: Features::Edges([0; 2], [0; 2]) };
        let (mut of_a, mut of_b) = (Round::BEFORE_FIRST, Round::BEFORE_FIRST);
        let mut memory = [MaybeUninit::uninit(); EDGES];
        let mut edges = Stack::<OpenEdge>::new(&mut memory);

        // The gap that a direction must exceed to win. The cores touch, so none is much wider than zero, and reaching
        // that ends the search.
        let least = inlined!(|best: &WayOut| if best.gap < -grain {
            best.gap + grain
        } else {
            f32::INFINITY
        });
        while of_a.has_more::<L>(least(&best)) {
            of_a.advance::<L>(&from_a, least(&best));
            let (gap, lane) = of_a.widest::<L>();
            let (face, vertex) = of_a.face_and_vertex(lane);
            best.offer_face(gap, Features::FaceOfA(face as u16, vertex as u8), grain);
            while of_b.has_more::<L>(least(&best)) {
                of_b.advance::<L>(&from_b, least(&best));
                let (gap, lane) = of_b.widest::<L>();
                best.offer_face(gap, Features::FaceOfB(of_b.face_and_vertex(lane).0 as u16), grain);
            }

            let least = least(&best);
            for lane in of_a.open::<L>(least) {
                let (face, lowest) = of_a.face_and_vertex(lane);
                let vertex = self.vertex_b(lowest);
                for edge in a.edges_of(face) {
                    if edges.len() == EDGES {
                        self.search_edges::<L>(&mut edges, &mut best);
                    }
                    let can_win = a.height(edge.neighbor, vertex, scales[0]) > least;
                    // Each edge is searched once, from whichever of its two faces `on_b` is higher above.
                    let (own, across) =
                        (of_a.heights[lane % MAX_WIDTH], a.height(edge.neighbor, on_b, scales[0]));
                    let is_own = (own > across) | (own == across) & (face < edge.neighbor);
                    edges.push_if(can_win & is_own, OpenEdge { edge, face, lowest });
                }
            }
        }
        self.search_edges::<L>(&mut edges, &mut best);
        best
    }

    /// Searches the arc of each buffered edge for a wider gap than `best`, and empties `edges`.
    #[inline(always)]
    fn search_edges<L: Lanes>(&self, edges: &mut Stack<OpenEdge>, best: &mut WayOut) {
        let listed = edges.items();
        if !listed.is_empty() {
            L::outlined(inlined!(|| {
                for &mut OpenEdge { edge: Edge { ends, neighbor }, face, lowest } in listed {
                    let from = ArcEnd {
                        normal: self.a.plane(face).0,
                        index: lowest as u8,
                        vertex: self.vertex_b(lowest),
                    };
                    let to = self.arc_end::<L>(self.a.plane(neighbor).0);
                    self.search_arc::<L>([ends[0] as u8, ends[1] as u8], [from, to], best);
                }
            }));
        }
        edges.truncate(0);
    }

    #[inline(always)]
    fn arc_end<L: Lanes>(&self, normal: Vector) -> ArcEnd {
        let index = self.lowest_of_b::<L>(normal);
        ArcEnd { normal, index: index as u8, vertex: self.vertex_b(index) }
    }

    /// Searches an arc of the normals of the edge with these `ends`.
    #[inline(always)]
    fn search_arc<L: Lanes>(
        &self,
        ends: [u8; 2],
        [mut from, mut to]: [ArcEnd; 2],
        best: &mut WayOut,
    ) {
        let mut memory = [MaybeUninit::uninit(); WAITING];
        let (mut waiting, on_edge) =
            (Stack::<ArcEnd>::new(&mut memory), self.vertex_a(ends[0].into()));
        for _ in 0..SPLITS {
            let step = to.vertex - from.vertex;
            let (rise, fall) = (from.normal.dot(step), -to.normal.dot(step));
            let sum = from.normal * fall + to.normal * rise;
            let (length, above) = (sum.length(), sum.dot(from.vertex - on_edge));
            let crosses = (rise > 0.0)
                & (fall > 0.0)
                & (sum.length_squared() >= f32::MIN_POSITIVE / f32::EPSILON);
            if crosses & (above > (best.gap + self.grain) * length) {
                let normal = sum * length.inverse();
                // Look up the vertex with the unnormalized `sum`, so as not to wait for the square root.
                let middle = ArcEnd { normal, ..self.arc_end::<L>(sum) };
                let gap = normal.dot(middle.vertex - on_edge);
                let features = Features::Edges(ends, [from.index, to.index]);
                best.offer(WayOut { gap, normal, features }, self.grain);
                if gap < normal.dot(from.vertex - on_edge) - self.grain && waiting.len() < WAITING {
                    waiting.push_if(true, core::mem::replace(&mut to, middle));
                    continue;
                }
            }
            let Some(next) = waiting.pop() else { return };
            (from, to) = (to, next);
        }
    }
}
