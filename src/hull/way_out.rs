//! From the features that give the shortest way out of an overlap, to its normal and its deepest points.
//!
//! The features are two edges, or a face and a vertex. Once `b` has taken the way out they touch, and a small linear
//! system says where. If that place is not on both features, the search for the distance finds it.

use core::hint::select_unpredictable;

use super::distance::{Enough, Nearest};
use super::pair::Pair;
use super::polytope::{Vector, number};
use crate::kernel::WideSeparation;
use crate::lanes::{Lanes, inlined};
use crate::math::tolerance::AGREEMENT;

/// The features of the two cores that give a way out. They fit in one word, so choosing between two needs no branch.
#[derive(Clone, Copy)]
#[repr(align(8))]
pub(super) enum Features {
    /// A face of `a`, and a vertex of `b`.
    FaceOfA(u16, u8),
    FaceOfB(u16),
    /// Two vertices of `a`, and two of `b`.
    Edges([u8; 2], [u8; 2]),
}

/// The direction with the widest gap so far.
#[derive(Clone, Copy)]
pub(super) struct WayOut {
    pub gap: f32,
    pub features: Features,
    /// The normal where two edges meet. A face has its own.
    pub normal: Vector,
}

impl WayOut {
    /// Takes `other` if its gap is wider by more than `grain`. The earlier wins a tie, so a face's normal beats an
    /// edge's.
    #[inline(always)]
    pub(super) fn offer(&mut self, other: Self, grain: f32) {
        *self = select_unpredictable(other.gap > self.gap + grain, other, *self);
    }

    /// Like `offer`, for the way out through a face, which has no normal to copy.
    #[inline(always)]
    pub(super) fn offer_face(&mut self, gap: f32, features: Features, grain: f32) {
        let is_wider = gap > self.gap + grain;
        self.gap =
            f32::from_bits(select_unpredictable(is_wider, gap.to_bits(), self.gap.to_bits()));
        self.features = select_unpredictable(is_wider, features, self.features);
    }
}

impl Pair<'_> {
    #[inline(always)]
    pub(super) fn separation_along<L: Lanes>(
        &self,
        &WayOut { gap, features, normal }: &WayOut,
    ) -> WideSeparation<f32> {
        let normal = match features {
            Features::FaceOfA(face, _) => self.a.plane(face.into()).0,
            Features::FaceOfB(face) => -self.b.plane(face.into()).0.combine(&self.axes),
            Features::Edges(..) => normal,
        };
        let [on_a, on_b] = self.deepest_points::<L>(gap, normal, features);
        WideSeparation { distance: gap, normal, on_a, on_b, grain: self.grain }
    }

    /// The points at which the cores would touch, if `b` took the way out.
    #[inline(always)]
    fn deepest_points<L: Lanes>(
        &self,
        gap: f32,
        normal: Vector,
        features: Features,
    ) -> [Vector; 2] {
        let (shift, limit) = (normal * -gap, (self.grain * AGREEMENT).squared());
        let meet =
            inlined!(|on_a: Vector, on_b: Vector| (on_b + shift - on_a).length_squared() <= limit);
        // The features that gave the normal nearly always hold the points.
        match features {
            Features::Edges(of_a, of_b) => {
                let (p, q) = (self.vertex_a(of_a[0].into()), self.vertex_b(of_b[0].into()));
                let (along_a, along_b) =
                    (self.vertex_a(of_a[1].into()) - p, self.vertex_b(of_b[1].into()) - q);
                let [s, t] = coordinates(q + shift - p, along_a, -along_b);
                let (on_a, on_b) = (p + along_a * s, q + along_b * t);
                if meet(on_a, on_b) {
                    return [on_a, on_b];
                }
            }
            Features::FaceOfA(face, _) | Features::FaceOfB(face) => {
                let is_of_a = matches!(features, Features::FaceOfA(..));
                let (polytope, apex) = if let Features::FaceOfA(_, vertex) = features {
                    (self.a, self.vertex_b(vertex.into()))
                } else {
                    (self.b, self.vertex_a(self.a.support::<L>(normal)))
                };
                let corner = inlined!(|[index, _]: [_; 2]| if is_of_a {
                    self.vertex_a(number(index))
                } else {
                    self.vertex_b(number(index))
                });
                if let [first, second, rest @ ..] = polytope.corners_of(face.into()) {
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

/// The weights with which `first` and `second` sum to the projection of `target` on their plane, each clamped to the
/// range from zero to one.
#[inline(always)]
fn coordinates(target: Vector, first: Vector, second: Vector) -> [f32; 2] {
    let normal = first.cross(second);
    let inverse = normal.length_squared().inverse();
    [
        (normal.dot(target.cross(second)) * inverse).saturate(),
        (normal.dot(first.cross(target)) * inverse).saturate(),
    ]
}
