//! The manifold of each piece, along the normal that the planes give it.

use super::block::{Block, PieceId, is_alike, lanes_of};
use super::neighborhood::{Neighborhood, Scene};
use super::planes::{ContactPlane, Solution};
use super::shapes::Clip;
use crate::contact::Manifold;
use crate::lanes::OCTET;
use crate::math::Vec3;
use crate::math::tolerance::MARGIN_GRAINS;

/// A callback that takes a piece and its manifold, and returns true to stop.
pub(crate) type StopAtPiece<'a> = &'a mut dyn FnMut(PieceId, &Manifold) -> bool;

/// A way to turn a solution into manifolds. It passes each to the callback, and returns whether that stopped it. It is
/// a function pointer, so that a program links only the ways that it names.
pub(crate) type Report = fn(&mut Neighborhood, &Solution, StopAtPiece) -> bool;

/// The [`Report`] that has a manifold for each piece.
pub(crate) fn each_piece(near: &mut Neighborhood, solution: &Solution, stop: StopAtPiece) -> bool {
    solution.each_manifold(near, 0, &mut |id, manifold| {
        if solution.is_in_place() {
            stop(id, manifold)
        } else {
            stop(id, &solution.measured(manifold))
        }
    })
}

/// The normal that a piece is clipped along.
enum Normal {
    Own,
    /// The piece's face normal, which its plane took in place of a tilted one. The point and the distance stay.
    Righted(Vec3),
    /// The normal of another piece's plane, which hides this piece.
    Hider(Vec3),
    /// A replacement for a ghost normal.
    Mended(Vec3),
}

impl Solution {
    #[inline]
    fn is_in_place(&self) -> bool {
        self.pose.offset == Vec3::ZERO && !self.pose.is_shrunk()
    }

    /// Converts the distances of a `manifold` found in this pose to those of the true shape.
    #[inline]
    pub(super) fn measured(&self, manifold: &Manifold) -> Manifold {
        manifold.with_distances(|point| {
            self.reported_distance(point.position, manifold.normal, point.distance)
        })
    }

    /// Keeps the points of a `manifold` found in this pose at which the true shape is within `margin`; `None` if none
    /// is left.
    #[inline]
    pub(super) fn within(&self, manifold: &Manifold, margin: f32) -> Option<Manifold> {
        manifold.retaining(|point| {
            self.pose.true_distance(point.position, manifold.normal, point.distance) <= margin
        })
    }

    /// Calls `stop` with the manifold of each piece in this pose, except those hidden by a plane in the set `skipped`.
    /// Returns whether `stop` ended it.
    pub(super) fn each_manifold(
        &self,
        near: &mut Neighborhood,
        skipped: u32,
        stop: StopAtPiece,
    ) -> bool {
        let (scene, shape, backend, margin) = (near.scene, near.shape, near.backend, near.margin);
        let (clip_margin, mut found) = (margin + self.pose.travel(near.size), [None; OCTET]);
        self.each_block(near, &mut |block| {
            let (mut gaps, mut wanted, mut least) = (block.gaps, 0, [f32::NEG_INFINITY; OCTET]);
            let limit =
                |lane: usize| margin + block.seam[lane] + block.gaps.grain[lane] * MARGIN_GRAINS;
            for lane in lanes_of(block.near) {
                let is_skipped =
                    block.open >> lane & 1 == 0 && skipped >> (block.hider[lane] % 32) & 1 == 1;
                if is_skipped || gaps.distance[lane] - (clip_margin - margin) > limit(lane) {
                    continue;
                }
                let normal = match self.normal_of(block, lane, scene) {
                    Normal::Own => None,
                    Normal::Righted(normal) => {
                        gaps.normal.set(lane, normal);
                        None
                    }
                    Normal::Hider(normal) => Some(normal),
                    Normal::Mended(normal) => {
                        // Reject a manifold deeper than the separation: it comes from a shape that reaches around a far
                        // edge of the triangle, and is not that deep in the face.
                        least[lane] = gaps.distance[lane] - self.lift;
                        Some(normal)
                    }
                };
                if let Some(normal) = normal {
                    gaps.normal.set(lane, normal);
                    gaps.distance[lane] = f32::INFINITY;
                }
                wanted |= 1 << lane;
            }
            if wanted & !block.solids != 0 {
                let clip = Clip {
                    block,
                    gaps: &gaps,
                    wanted: wanted & !block.solids,
                    margin: clip_margin,
                };
                shape.clip(&self.pose, &clip, backend, &mut found);
            }
            for lane in lanes_of(wanted & block.solids) {
                let normal = (gaps.distance[lane] == f32::INFINITY).then(|| gaps.normal.get(lane));
                found[lane] = scene.manifold(block.ids[lane], &self.pose, normal, clip_margin);
            }
            lanes_of(wanted).any(|lane| match &found[lane] {
                Some(manifold) if manifold.distance() >= least[lane] => {
                    if self.is_in_place() {
                        return stop(block.ids[lane], manifold);
                    }
                    self.within(manifold, limit(lane))
                        .is_some_and(|part| stop(block.ids[lane], &part))
                }
                _ => false,
            })
        })
    }

    #[inline]
    fn normal_of(&self, block: &Block, lane: usize, scene: &dyn Scene) -> Normal {
        if block.open >> lane & 1 == 1 {
            return self.normal_in_the_open(&ContactPlane::of(block, lane), scene);
        }
        match self.planes().get(usize::from(block.hider[lane % OCTET])) {
            Some(hider) if !is_alike(hider.normal, block.gaps.normal.get(lane)) => {
                let is_own = hider.id == block.ids[lane % OCTET];
                if is_own { Normal::Righted(hider.normal) } else { Normal::Hider(hider.normal) }
            }
            _ => Normal::Own,
        }
    }

    /// Chooses the normal for a piece that no plane hides: a ghost, or one whose plane found no room.
    #[inline(never)]
    fn normal_in_the_open(&self, own: &ContactPlane, scene: &dyn Scene) -> Normal {
        let is_beyond = self.planes().last().is_none_or(|last| {
            own.turn.0 > last.turn.0 || self.is_full() && own.turn.0 == last.turn.0
        });
        // A ghost has a nearer neighbour, and nothing is nearer than what a free shape touches.
        let is_touching = self.is_free() && own.distance <= 2.0 * self.lift;
        let is_ghost =
            || self.planes().iter().any(|nearer| own.is_ghost_under(nearer, self.slack, scene));
        if own.is_on_triangle() || is_beyond && (is_touching || own.is_on_face) && !is_ghost() {
            return Normal::Own;
        }
        // Only a triangle's face may replace the normal. On a solid, the face nearest to a ghost normal is a buried
        // one.
        let face = own.triangle.map(|_| own.face);
        let covers = |plane: &&ContactPlane| {
            plane.height_of(own.point) <= self.slack + own.seam + plane.seam
        };
        let covering = self.real().map(|(_, plane)| plane).filter(covers).map(|plane| plane.normal);
        let mut best = (f32::NEG_INFINITY, None);
        for normal in face.into_iter().chain(covering) {
            if normal.dot(own.normal) > best.0 {
                best = (normal.dot(own.normal), Some(normal));
            }
        }
        best.1.map_or(Normal::Own, Normal::Mended)
    }
}
