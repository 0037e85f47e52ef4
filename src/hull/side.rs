//! The faces with which a core meets another.
//!
//! The main face holds the core's deepest vertex and the flattest edge from there, since that edge lies on the other
//! core or will be the next to do so. Faces that are all but coplanar with it count too, so a flat side that was
//! modelled with noise still bears weight as a whole.

use core::mem::MaybeUninit;

use super::outline::{CORNERS, FacePart};
use super::polytope::{Polytope, splat};
use super::supports::{Height, Score, Supports};
use crate::batch::Bits;
use crate::lanes::{Lanes, MAX_WIDTH, Mask, Wide3, inlined};

/// The most pieces of faces in a side. Each is clipped to each of the other side's.
const PIECES: usize = 64;
/// The least cosine between two faces of one side: 0.6 degrees.
const FLUSH: f32 = 1.0 - 1.0 / 16384.0;

/// In each lane, the faces with which a core meets the other, cut into pieces for clipping.
pub(super) struct BearingSide<P: Lanes> {
    /// Each piece as a whole number in a float: `face << 8 | skipped`, as in `FacePart`.
    pieces: [P::Array; PIECES],
    lens: P,
    pub deepest: Wide3<P>,
}

/// Scores a vertex by how nearly the line to it from a first vertex is perpendicular to a direction.
struct Flatness;

impl Score for Flatness {
    #[inline(always)]
    fn of<V: Lanes>(vertex: Wide3<V>, [direction, first]: [Wide3<V>; 2]) -> V {
        -((vertex - first).dot(direction).squared() / (vertex - first).length_squared())
    }
}

impl<P: Lanes> BearingSide<P> {
    /// Finds the side that faces a unit `direction`, in the `lanes`. A vertex within `slack` of a face's plane counts
    /// as on that face.
    ///
    /// It is out of line, so that both cores share its code and its stack.
    #[inline(always)]
    pub(super) fn new<L: Lanes>(
        polytopes: &[&Polytope; MAX_WIDTH],
        lanes: P::Mask,
        direction: Wide3<P>,
        slack: P,
    ) -> Self {
        L::outlined(inlined!(|| Self::find::<L>(polytopes, lanes, direction, slack)))
    }

    #[inline(always)]
    fn find<L: Lanes>(
        polytopes: &[&Polytope; MAX_WIDTH],
        lanes: P::Mask,
        direction: Wide3<P>,
        slack: P,
    ) -> Self {
        let polytope = inlined!(|lane: usize| polytopes[lane % MAX_WIDTH]);
        let mut memory = [MaybeUninit::uninit(); _];
        let mut supports = Supports::new(polytope, &mut memory);
        let deepest = supports.best::<L, Height>([direction; 2], lanes);
        let flattest = supports.best::<L, Flatness>([direction, deepest], lanes);

        let mut faces = [0; MAX_WIDTH];
        for lane in Bits(lanes.bits().into()) {
            let (lane, own) = (
                lane % P::WIDTH,
                inlined!(|vector: Wide3<P>| Wide3::<L>::splat(vector.lane(lane))),
            );
            let (top, next, toward, slack) =
                (own(deepest), own(flattest), own(direction), L::splat(slack.lane(lane)));
            polytope(lane).prefetch_corners();
            faces[lane] = polytope(lane).best_face::<L>(inlined!(|normal: Wide3<L>, offset: L| {
                let holds_edge = normal.dot(top).min(normal.dot(next)).ge(offset - slack);
                normal.dot(toward) + L::select(holds_edge, L::splat(2.0), L::zero())
            }));
        }
        let (mut pieces, mut lens) = ([P::Array::default(); PIECES], P::Array::default());
        for lane in Bits(lanes.bits().into()) {
            let (lane, mut len) = (lane % P::WIDTH, 0);
            let (polytope, main) = (polytope(lane), faces[lane]);
            let mut add = inlined!(|face: usize| {
                let mut skipped = 0;
                while skipped + 2 <= polytope.corners_of(face).len() - usize::from(skipped > 0)
                    && len < PIECES
                {
                    (pieces[len].as_mut()[lane], len) =
                        ((face << 8 | skipped) as i32 as f32, len + 1);
                    skipped += CORNERS - 2;
                }
            });
            add(main);
            let own = splat::<L>(polytope.plane(main).0);
            for start in polytope.words() {
                for bit in polytope.faces_where::<L>(
                    start,
                    inlined!(|normal, _| normal.dot(own).ge(L::splat(FLUSH))),
                ) {
                    if start + bit != main {
                        add(start + bit);
                    }
                }
            }
            lens.as_mut()[lane] = f32::from(len as u8);
        }
        Self { pieces, lens: P::from_array(lens), deepest }
    }

    /// The positions at which some lane has a piece.
    #[inline(always)]
    pub(super) fn positions(&self) -> core::ops::Range<usize> {
        0..self.lens.greatest().lane(0) as usize
    }

    #[inline(always)]
    pub(super) fn has(&self, position: usize) -> P::Mask {
        self.lens.gt(P::splat(f32::from(position as u8)))
    }

    #[inline(always)]
    pub(super) fn piece(&self, lane: usize, position: usize) -> FacePart {
        let both = self.pieces[position % PIECES].as_ref()[lane % P::WIDTH] as i32 as usize;
        FacePart { face: both >> 8, skipped: both & 0xff }
    }
}
