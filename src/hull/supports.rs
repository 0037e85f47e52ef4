//! The best vertex of the polytope in each lane, such as the farthest along that lane's direction.

use core::mem::MaybeUninit;

use super::pair::{Frames, Pair};
use super::polytope::Polytope;
use super::simplex::Corner;
use crate::batch::Bits;
use crate::lanes::{Lanes, MAX_WIDTH, Mask, OCTET, Stack, Wide3, inlined};

/// The most vertices of a polytope that `Supports` copies into lanes. Larger ones are searched in place.
const VERTICES: usize = 4 * OCTET;

pub(super) type VertexMemory<P> = [MaybeUninit<Wide3<P>>; VERTICES];

/// A score by which to choose the best vertex, with two vectors as its parameters.
pub(super) trait Score {
    fn of<V: Lanes>(vertex: Wide3<V>, vectors: [Wide3<V>; 2]) -> V;
}

/// Scores a vertex by how far it lies along the first vector.
pub(super) struct Height;

impl Score for Height {
    #[inline(always)]
    fn of<V: Lanes>(vertex: Wide3<V>, [direction, _]: [Wide3<V>; 2]) -> V {
        vertex.dot(direction)
    }
}

/// Finds the best vertex of one polytope in each of the lanes `P`. If all are small they are copied into those lanes,
/// and otherwise searched one by one where they lie. Either way gives the same vertex.
pub(super) struct Supports<'a, P: Lanes> {
    polytopes: [&'a Polytope<'a>; MAX_WIDTH],
    columns: Stack<'a, Wide3<P>>,
    found: [P::Array; 3],
}

impl<'a, P: Lanes> Supports<'a, P> {
    #[inline(always)]
    pub(super) fn new(
        polytope: impl Fn(usize) -> &'a Polytope<'a>,
        memory: &'a mut VertexMemory<P>,
    ) -> Self {
        let (mut polytopes, mut blocks, mut columns) =
            ([polytope(0); MAX_WIDTH], 0, Stack::new(memory));
        for lane in 0..P::WIDTH {
            (polytopes[lane], blocks) = (polytope(lane), polytope(lane).vertices.len().max(blocks));
        }
        let blocks = if P::WIDTH > 1 && blocks * OCTET <= VERTICES { blocks } else { 0 };
        for _ in 0..blocks {
            columns.push_first(OCTET, [Wide3::all(P::zero()); OCTET]);
        }
        for block in 0..blocks {
            let mut rows = [[[0.0; OCTET]; OCTET]; 3];
            for lane in 0..P::WIDTH {
                let own = polytopes[lane].vertices;
                let own = own.get(block).or(own.last()).unwrap_or(&[[[0; 4]; OCTET]; 3]);
                for axis in 0..3 {
                    for first in (0..OCTET).step_by(P::WIDTH) {
                        P::load_le(&own[axis], first).store(&mut rows[axis][lane], first);
                    }
                }
            }
            let [x, y, z] =
                [P::columns_of(&rows[0]), P::columns_of(&rows[1]), P::columns_of(&rows[2])];
            for row in 0..OCTET {
                // Store them in the order in which a search in place breaks ties, so that both choose the same vertex.
                if let Some(vertex) = columns.items().get_mut(row * blocks + block) {
                    *vertex = Wide3::new(x[row], y[row], z[row]);
                }
            }
        }
        Self { polytopes, columns, found: Default::default() }
    }

    /// The vertex with the highest score `S` in each of the `lanes`; other lanes may hold anything. A polytope that is
    /// searched in place has its vertices in the lanes `L`.
    #[inline(always)]
    pub(super) fn best<L: Lanes, S: Score>(
        &mut self,
        vectors: [Wide3<P>; 2],
        lanes: P::Mask,
    ) -> Wide3<P> {
        if let (runs @ [[first, ..], ..], _) = self.columns.items().as_chunks::<OCTET>() {
            let (mut top, mut best) = (P::splat(f32::NEG_INFINITY), *first);
            for run in runs {
                for &vertex in run {
                    let height = S::of(vertex, vectors);
                    (top, best) = (height.max(top), Wide3::select(height.gt(top), vertex, best));
                }
            }
            return best;
        }
        let [x, y, z] = &mut self.found;
        for lane in Bits(lanes.bits().into()) {
            let (lane, polytope) = (lane % P::WIDTH, self.polytopes[lane % P::WIDTH]);
            let own = [Wide3::splat(vectors[0].lane(lane)), Wide3::splat(vectors[1].lane(lane))];
            let vertex =
                polytope.vertex(polytope.best_vertex::<L>(inlined!(|vertex| S::of(vertex, own))));
            (x.as_mut()[lane], y.as_mut()[lane], z.as_mut()[lane]) = (vertex.x, vertex.y, vertex.z);
        }
        Wide3::new(P::from_array(*x), P::from_array(*y), P::from_array(*z))
    }
}

/// The Minkowski difference of the pair in each lane.
pub(super) struct Difference<'a, P: Lanes> {
    frames: &'a Frames<P>,
    cores: [Supports<'a, P>; 2],
}

impl<'a, P: Lanes> Difference<'a, P> {
    #[inline(always)]
    pub(super) fn new<'p: 'a>(
        frames: &'a Frames<P>,
        pair: impl Fn(usize) -> &'p Pair<'p>,
        [of_a, of_b]: &'a mut [VertexMemory<P>; 2],
    ) -> Self {
        Self {
            frames,
            cores: [
                Supports::new(inlined!(|lane| pair(lane).a), of_a),
                Supports::new(inlined!(|lane| pair(lane).b), of_b),
            ],
        }
    }

    /// As for [`Frames::lowest`]. Only the `lanes` mean anything.
    #[inline(always)]
    pub(super) fn lowest<L: Lanes>(&mut self, direction: Wide3<P>, lanes: P::Mask) -> Corner<P> {
        let [a, b] = &mut self.cores;
        self.frames.lowest(
            direction,
            inlined!(|[for_a, for_b]: [Wide3<P>; 2]| [
                a.best::<L, Height>([for_a; 2], lanes),
                b.best::<L, Height>([for_b; 2], lanes)
            ]),
        )
    }
}
