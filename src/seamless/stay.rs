//! When a shape needs no search for its way out, because the planes of its true pose will do. That is nearly always.
//!
//! No piece's own depth is more than the way out is long. So those planes keep the contract if none is a ghost, and if
//! keeping to them frees the shape. A plane is no ghost if it is a true distance's, of the shape or of its core; if it
//! is a triangle's face; or if it alone frees the shape, since no way out could be shorter.

use super::block::lanes_of;
use super::crossing::passes_through;
use super::limits::Limits;
use super::neighborhood::Neighborhood;
use super::planes::{ContactPlane, Role, Solution};
use super::way_out::{LEVERAGE, SHORT};
use crate::math::Vec3;
use crate::math::tolerance::ROUNDING;

/// Whether the planes of the true pose, which `solution` holds, will do without a search for a way out.
pub(super) fn may_stay(near: &mut Neighborhood, solution: &Solution) -> bool {
    let radius = near.shape.radius();
    let is_apart = |plane: &ContactPlane| plane.distance + radius > plane.seam;
    let push = match solution.planes() {
        [] => return true,
        [first, ..] if first.distance > first.seam => return true,
        [only] if is_apart(only) || only.is_on_triangle() && -only.distance <= near.zone.reach => {
            return true;
        }
        _ if solution.is_in_crack() => return false,
        _ => Limits::of_real(solution).shortest(solution.lift),
    };
    let Some(push) = push else { return false };
    let (length, lift) = (push.length(), solution.lift);
    let least = lift - solution.least_distance();
    let is_sure = solution.real().all(|(_, plane)| plane.is_on_triangle() || is_apart(plane));
    let has_pierced = !solution.real().all(|(_, plane)| is_apart(plane));
    // A long push along one face may take the shape past the end of another, and then a shorter one will do.
    let is_trusted = is_sure && (!has_pierced || length <= SHORT * near.size);
    if length > if is_trusted { LEVERAGE * least } else { least * (1.0 + ROUNDING) + lift / 4.0 } {
        return false;
    }
    // A thin shape that has pierced a surface may go on below pieces that it does not touch, and they are in its way.
    (!has_pierced || length <= near.zone.reach + lift) && holds_for(near, solution, (push, is_sure))
}

/// Whether the true pose's planes can be trusted: the `push` that clears them must also clear the pieces that no plane
/// hides, and must pass through no surface. `is_sure` says that no real plane can be a ghost.
fn holds_for(near: &mut Neighborhood, solution: &Solution, (push, is_sure): (Vec3, bool)) -> bool {
    let (radius, slack) = (near.shape.radius(), solution.lift / 4.0);
    let has_ghost = solution.planes().iter().any(|plane| plane.role == Role::Ghost);
    // A sunk shape with no radius may be nearest to a real edge at a point below the floor. That edge is then mistaken
    // for a ghost, so with any ghost, trust the planes only if they are sure and the shape is not sunk.
    if has_ghost && radius == 0.0 && !(is_sure && solution.is_free()) {
        return false;
    }
    // A piece that lies below no contact plane may get no contact, if it is a ghost or the list of planes is full. So
    // check that the shape's core is not in such a piece, and that `push` alone frees the shape from it.
    let is_left_in = (has_ghost || solution.is_full())
        && solution.each_block(near, &mut |block| {
            lanes_of(block.open & (block.solids | !block.on_face)).any(|lane| {
                let distance = block.gaps.distance[lane];
                distance + radius < -slack
                    || distance + block.gaps.normal.get(lane).dot(push) < -slack
            })
        });
    !is_left_in && (is_sure || !passes_through(near, push))
}
