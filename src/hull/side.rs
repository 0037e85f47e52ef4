//! The faces with which a core meets another.
//!
//! One holds its deepest vertex and the flattest edge from there, since that edge lies on the other core or is the
//! next to. Faces that are all but coplanar with it count too, so a flat side that was modelled with noise still
//! bears weight as a whole.

use core::mem::MaybeUninit;

use super::polytope::{Polytope, splat};
use super::supports::{Height, Score, Supports};
use crate::batch::Bits;
use crate::lanes::{Lanes, MAX_WIDTH, Mask, Wide3, inlined};

/// The most faces in a side.
const FACES: usize = 8;
/// The least cosine between two faces of one side: 0.6 degrees.
const FLUSH: f32 = 1.0 - 1.0 / 16384.0;

/// A side in each lane.
pub(super) struct Side<P> {
    faces: [[u16; FACES]; MAX_WIDTH],
    pub lens: P,
    pub deepest: Wide3<P>,
}

/// How level the way from a first vertex is.
struct Flatness;

impl Score for Flatness {
    #[inline(always)]
    fn of<V: Lanes>(vertex: Wide3<V>, [direction, first]: [Wide3<V>; 2]) -> V {
        -((vertex - first).dot(direction).squared() / (vertex - first).length_squared())
    }
}

impl<P: Lanes> Side<P> {
    /// The side toward a unit `direction`, in the `lanes`. A face holds a vertex that is within `slack` of it.
    #[inline(always)]
    pub(super) fn new<'a, L: Lanes>(
        polytope: impl Fn(usize) -> &'a Polytope<'a>,
        lanes: P::Mask,
        direction: Wide3<P>,
        slack: P,
    ) -> Self {
        let mut memory = [MaybeUninit::uninit(); _];
        let mut supports = Supports::new(inlined!(|lane| polytope(lane)), &mut memory);
        let deepest = supports.best::<L, Height>([direction; 2], lanes);
        let flattest = supports.best::<L, Flatness>([direction, deepest], lanes);

        let (mut faces, mut lens) = ([[0; FACES]; MAX_WIDTH], P::Array::default());
        for lane in Bits(lanes.bits().into()) {
            let (lane, own) = (
                lane % P::WIDTH,
                inlined!(|vector: Wide3<P>| Wide3::<L>::splat(vector.lane(lane))),
            );
            let (top, next, toward, slack) =
                (own(deepest), own(flattest), own(direction), L::splat(slack.lane(lane)));
            polytope(lane).prefetch_corners();
            faces[lane][0] =
                polytope(lane).best_face::<L>(inlined!(|normal: Wide3<L>, offset: L| {
                    let holds_edge = normal.dot(top).min(normal.dot(next)).ge(offset - slack);
                    normal.dot(toward) + L::select(holds_edge, L::splat(2.0), L::zero())
                })) as u16;
        }
        for lane in Bits(lanes.bits().into()) {
            let (polytope, faces) = (polytope(lane % P::WIDTH), &mut faces[lane % P::WIDTH]);
            let (own, mut len) =
                (splat::<L>(polytope.plane(faces[0].into()).0), polytope.face_count().min(1));
            for start in polytope.words() {
                for bit in polytope.faces_where::<L>(
                    start,
                    inlined!(|normal, _| normal.dot(own).ge(L::splat(FLUSH))),
                ) {
                    if start + bit != faces[0].into() && len < FACES {
                        (faces[len], len) = ((start + bit) as u16, len + 1);
                    }
                }
            }
            lens.as_mut()[lane % P::WIDTH] = f32::from(len as u8);
        }
        Self { faces, lens: P::from_array(lens), deepest }
    }

    /// Those at which some lane has a face.
    #[inline(always)]
    pub(super) fn positions(&self) -> core::ops::Range<usize> {
        0..self.lens.greatest().lane(0) as usize
    }

    #[inline(always)]
    pub(super) fn has(&self, position: usize) -> P::Mask {
        self.lens.gt(P::splat(f32::from(position as u8)))
    }

    #[inline(always)]
    pub(super) fn face(&self, lane: usize, position: usize) -> usize {
        self.faces[lane % MAX_WIDTH][position % FACES].into()
    }
}
