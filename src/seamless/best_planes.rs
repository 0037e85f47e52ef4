//! Better planes for a sunk shape than those that it has settled on.
//!
//! The pieces that one plane hides act as one convex solid, and `expand` finds the plane of that which the shape is
//! least deep in. So on a convex mesh the way out is the shortest, from whichever side the search came.

use super::block::{groups_of, lanes_of};
use super::expand::shallower;
use super::limits::Limits;
use super::neighborhood::Neighborhood;
use super::planes::Solution;
use crate::lanes::{Lanes, Mask, OCTET, Wide3, dispatch};
use crate::math::Vec3;
use crate::shape::Layout;

/// The `span` for `with_best_planes` that takes in every piece that matters: none that is farther from a move's end
/// than this many times the move's length can obstruct a shorter move.
pub(super) const WIDE: f32 = 2.0;
/// A smaller `span`, for when `WIDE` fails. The floor below a kerb may be within the wide span, and a single plane for
/// both floor and kerb never leads over the kerb's edge.
pub(super) const NARROW: f32 = 0.5;

/// The shortest move that clears the real planes, after each that the shape's core is sunk in has been replaced by the
/// best plane for the pieces that it hides; `None` if no plane improves. Only pieces within `span` times the pose's
/// travel count.
#[inline(never)]
pub(super) fn with_best_planes(
    near: &mut Neighborhood,
    solution: &Solution,
    span: f32,
) -> Option<Vec3> {
    let (shape, radius, mut limits, mut is_new) =
        (near.shape, near.shape.radius(), Limits::NONE, false);
    let limit = span * (solution.pose.travel(near.size) + solution.lift);
    for (index, plane) in solution.real() {
        let depth = -solution.true_distance(plane);
        // Search with the shape's core, without its radius: a core has corners, so EPA ends sooner on it.
        let mut farthest = |direction: Vec3| {
            let lowest = shape.farthest(-direction) + direction * radius;
            farthest_hidden(near, solution, (index, limit), direction) - lowest
        };
        let has_corners = depth > radius + solution.lift;
        let better = has_corners
            .then(|| shallower(&mut farthest, plane.normal, solution.lift / 2.0))
            .flatten();
        let (normal, depth) =
            better.map_or((plane.normal, depth), |(normal, depth)| (normal, depth + radius));
        limits.push(normal, depth);
        is_new |= better.is_some();
    }
    limits.shortest(solution.lift).filter(|_| is_new)
}

/// The support point along `direction` of the pieces that are hidden by the plane with index `plane`, and are within
/// `limit` of the shape.
fn farthest_hidden(
    near: &mut Neighborhood,
    solution: &Solution,
    (plane, limit): (usize, f32),
    direction: Vec3,
) -> Vec3 {
    let (scene, backend) = (near.scene, near.backend);
    let origin = solution.planes().get(plane).map_or(Vec3::ZERO, |plane| plane.point);
    let (mut best, mut greatest) = (origin, 0.0);
    solution.each_block(near, &mut |block| {
        let is_near =
            |all: u32, lane: usize| all | u32::from(block.gaps.distance[lane] <= limit) << lane;
        let hidden = block.hidden_by(plane) & (0..OCTET).fold(0, is_near);
        let mut higher = hidden & block.solids;
        dispatch!(backend, L => for first in groups_of::<L>(hidden & !block.solids) {
            let piece = block.triangles::<L>(first).relative_to(origin.wide());
            let top = Wide3::splat(direction).along(&[piece.a, piece.b, piece.c]).max_element();
            higher |= top.gt(L::splat(greatest)).bits() << first & hidden;
        });
        for point in
            lanes_of(higher).map(|lane| Neighborhood::farthest(scene, block, lane, direction))
        {
            if direction.dot(point - origin) > greatest {
                (best, greatest) = (point, direction.dot(point - origin));
            }
        }
        false
    });
    best
}
