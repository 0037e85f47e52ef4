//! The pose in which a sunk shape's contacts are taken: the nearest one that is free.
//!
//! At a free pose every plane separates, so the shortest move that keeps to them all is free too, and no longer.
//! Repeating that *settles* on a pose that no nearby one betters. There can be several, so it is tried from several
//! starts:
//!
//! 1. The pieces' own pushes. No way out is shorter than the deepest of those, so that often ends the search.
//! 2. The planes of a copy that is shrunk until it is free. They do not depend on how the surface is cut, and lead
//!    through none. If they leave no room and there is no way out nearby, the shape is crushed, and they are its
//!    contacts.
//! 3. Straight ways out, along some `headings`.
//!
//! What one plane hides is convex as far as the shape can tell, so after each `expand` finds the best plane for that.

use super::block::{groups_of, lanes_of};
use super::crossing::passes_through;
use super::expand::shallower;
use super::headings::Headings;
use super::limits::Limits;
use super::neighborhood::{LONG_MOVE, Neighborhood};
use super::planes::Solution;
use super::pose::Pose;
use super::stay::may_stay;
use crate::lanes::{Lanes, Mask, OCTET, Wide3, dispatch};
use crate::math::{self, Vec3};
use crate::shape::Layout;

/// The poses that one settling tries.
const STEPS: usize = 24;
/// The times that a shrunk shape grows toward the pieces, and the scale from which it starts.
const GROWTHS: usize = 3;
const SEED: f32 = 1.0 / 64.0;
/// Contacts that need a move of more than this many times their depth are those of a wedge, and may hide a better way.
pub(super) const LEVERAGE: f32 = 4.0;
/// A straight way out may settle to one that is shorter by this factor.
const DETOUR: f32 = 1.25;
/// A shape is crushed if it has no way out within this part of its size.
const NEARBY: f32 = 1.0 / 4.0;

/// Leaves the shape in its best pose, with the planes there in `solution`.
#[inline(never)]
pub(super) fn solve(near: &mut Neighborhood, solution: &mut Solution) {
    solution.find(near);
    if !may_stay(near, solution) {
        WayOut { near, solution, best: None }.search();
    }
}

struct WayOut<'s, 'a> {
    near: &'s mut Neighborhood<'a>,
    solution: &'s mut Solution,
    best: Option<Vec3>,
}

impl WayOut<'_, '_> {
    #[inline(never)]
    fn search(&mut self) {
        let (depth, lift) = (math::max(-self.solution.least_distance(), 0.0), self.solution.lift);
        // A core that is apart has true planes. They do not depend on the cut, and it cannot be on a wrong side.
        let is_apart = depth + lift < self.near.shape.radius();
        let mut limits = Limits::of_real(self.solution);
        let push = limits.shortest(lift);
        if is_apart {
            limits.add_ghosts(self.solution, self.near.shape);
        } else {
            limits = Limits::of(self.solution);
        }
        if let Some(start) = limits.shortest(lift).or(push) {
            self.settle(start, math::min(2.0 * LEVERAGE * (depth + lift), self.longest()));
        } else if is_apart && 4.0 * depth > NEARBY * self.near.size {
            return;
        }
        if self.is_proved(if is_apart { 2.0 * depth } else { depth }) {
            return;
        }
        self.improve();

        let (crushed, has_room) =
            if is_apart { (Pose::TRUE, push.is_some()) } else { self.start_from_shrunk() };
        let nearby = NEARBY * self.near.size + 16.0 * lift;
        let limit = if has_room && self.best.is_some() { self.longest() } else { nearby };
        // Headings are dear. A shape that is deep in one piece has little to gain from them.
        let worth = if is_apart {
            4.0 * depth
        } else if depth > nearby / 2.0 {
            2.0 * depth
        } else {
            depth
        };
        if self.best.map_or(limit, |best| math::min(best.length(), limit)) >= worth {
            self.start_from_headings(depth, limit);
        }
        if self.best.is_some_and(|best| best.length() <= math::max(limit, 2.0 * depth)) {
            return self.look_at_best();
        }
        self.look_at(crushed);
        // If the shape is thin, an edge can meet the shrunk copy far from where it entered the true one.
        let faces = self.solution.real().filter(|(_, plane)| plane.is_on_face);
        let depths = faces.map(|(_, plane)| -self.solution.true_distance(plane));
        self.solution.greatest_depth = depths.fold(2.0 * depth, math::max) + lift;
    }

    /// Gives the pose of the shrunk shape, and whether its planes leave room for the true one.
    #[inline(never)]
    fn start_from_shrunk(&mut self) -> (Pose, bool) {
        let (shrunk, lift) = (self.shrink(), self.solution.lift);
        let mut limits = Limits::of(self.solution);
        let (bold, better) = (limits.shortest(lift), self.with_best_planes());
        limits.add_ghosts(self.solution, self.near.shape);
        let careful = limits.shortest(lift);
        for start in [careful, bold.filter(|_| bold != careful), better].into_iter().flatten() {
            self.start_from(start);
        }
        (shrunk, bold.is_some())
    }

    /// Looks for ways out up to this `limit`. The deepest piece alone has this `depth`.
    #[inline(never)]
    fn start_from_headings(&mut self, depth: f32, limit: f32) {
        let shorter =
            |this: &Self| this.best.map_or(limit, |best| math::min(DETOUR * best.length(), limit));
        let mut headings = Headings::of_pieces(self.near, shorter(self));
        for is_last in [false, true] {
            loop {
                headings.skip(self.best.unwrap_or(Vec3::ZERO));
                let Some(start) = headings.next_way_out(self.near, shorter(self)) else { break };
                self.start_from(start);
            }
            // No way out is shorter than one piece is deep, so this one keeps the contract.
            if is_last || self.best.is_some_and(|best| best.length() <= 2.0 * depth) {
                return;
            }
            headings = headings.all_around(self.near, shorter(self));
        }
    }

    /// The longest way out that is searched for. That of a corner is less, while the shape's middle is in the room.
    fn longest(&self) -> f32 {
        self.near.size + 16.0 * self.solution.lift
    }

    /// Whether there is a way out whose contacts are no more than this `depth`.
    fn is_proved(&mut self, depth: f32) -> bool {
        let lift = self.solution.lift;
        self.best.is_some_and(|best| best.length() <= LEVERAGE * (depth + lift)) && {
            self.look_at_best();
            self.solution.true_depth() <= depth + lift / 2.0
        }
    }

    /// Makes `solution` that of a `pose`, among all the pieces that its contacts need.
    fn look_at(&mut self, pose: Pose) {
        self.near.place(pose, self.near.zone_of(pose.offset));
        if (self.solution.pose, self.solution.zone) != (pose, self.near.zone) {
            self.solution.find(self.near);
        }
    }

    fn look_at_best(&mut self) {
        if let Some(best) = self.best {
            self.look_at(Pose::moved(best));
        }
    }

    fn start_from(&mut self, offset: Vec3) {
        if self.settle(offset, self.longest()) {
            self.improve();
        }
    }

    /// Settles from a move by `offset`, while that is at most `longest`. It tells whether it found a shorter way out.
    #[inline(never)]
    fn settle(&mut self, mut offset: Vec3, longest: f32) -> bool {
        // The limits that the last free pose gave, and those that have been met since.
        let (mut known, mut limits, mut found) = (Limits::NONE, Limits::NONE, None::<Vec3>);
        for _ in 0..STEPS {
            let is_known =
                self.best.is_some_and(|best| (best - offset).length() <= self.solution.lift);
            if is_known || !offset.is_finite() || offset.length() > longest {
                break;
            }
            self.look_at(Pose::moved(offset));
            let (is_free, lift) = (self.solution.is_free(), self.solution.lift);
            if is_free {
                (found, known) = (Some(offset), Limits::of(self.solution));
                limits = Limits::NONE;
            }
            // While it is not free the earlier planes stay, or two pieces could push it back and forth.
            limits.add_planes(self.solution);
            let is_progress = |next: &Vec3| {
                found.is_none_or(|found| {
                    (*next - found).length() > lift / 2.0 && next.length() < found.length() + lift
                })
            };
            match (limits.shortest(lift).filter(is_progress), found) {
                (Some(next), _) => {
                    limits.retain_active(next, lift);
                    offset = next;
                }
                // The move has run into a piece whose normal was a ghost. Less deep in, that tells what is in the way.
                (None, Some(found)) if (offset - found).length() > lift => {
                    (offset, limits) = ((found + offset) * 0.5, known.clone());
                }
                _ => break,
            }
        }
        let is_shorter = |found: &Vec3| {
            self.best.is_none_or(|best| found.length() < best.length() - self.solution.lift / 2.0)
        };
        let found = found.filter(is_shorter).filter(|&found| !passes_through(self.near, found));
        self.best = found.or(self.best);
        found.is_some()
    }

    /// Tries better planes for the best way out, while they give a shorter one.
    fn improve(&mut self) {
        for _ in 0..3 {
            if self.best.is_none() {
                return;
            }
            self.look_at_best();
            if !self.with_best_planes().is_some_and(|start| self.settle(start, self.longest())) {
                return;
            }
        }
    }

    /// The shortest move if each sunk plane gives way to the best one for the pieces that it hides; `None` if none has
    /// a better one.
    #[inline(never)]
    fn with_best_planes(&mut self) -> Option<Vec3> {
        let (near, solution) = (&mut *self.near, &*self.solution);
        let (shape, radius, mut limits, mut is_new) =
            (near.shape, near.shape.radius(), Limits::NONE, false);
        for (index, plane) in solution.real() {
            let depth = -solution.true_distance(plane);
            // A core has corners, so the search ends sooner than on a round shape.
            let mut farthest = |direction: Vec3| {
                let lowest = shape.farthest(-direction) + direction * radius;
                farthest_hidden(near, solution, index, direction) - lowest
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

    /// Looks at the largest copy of the shape about its middle that is free, and gives its pose.
    #[inline(never)]
    fn shrink(&mut self) -> Pose {
        let (lift, middle) = (self.solution.lift, self.near.shape.middle());
        let mut pose = Pose { offset: Vec3::ZERO, scale: SEED, middle };
        for _ in 0..GROWTHS {
            // Each piece is below its plane, so the shape can grow until it meets the first of those.
            let mut scale = 1.0 - f32::EPSILON;
            self.near.place(pose, self.near.zone_of(Vec3::ZERO));
            self.near.each_near(|block, lane| {
                let height = block.gaps.normal.get(lane).dot(middle - block.gaps.point.get(lane));
                let extent = (height - block.gaps.distance[lane]) / pose.scale;
                if extent > lift {
                    scale = math::min((height - lift) / extent, scale);
                }
                false
            });
            let has_grown = (scale - pose.scale) * self.near.size > lift;
            if !has_grown {
                break;
            }
            pose.scale = scale;
        }
        self.look_at(pose);
        // The move that these planes ask for may meet pieces that are not listed yet.
        if let Some(push) = Limits::of(self.solution).shortest(lift)
            && self.near.zone.room_at(push) < 0.0
            && push.length() <= LONG_MOVE * self.near.size
        {
            self.near.place(pose, self.near.zone_of(push));
            self.solution.find(self.near);
        }
        pose
    }
}

/// The point that lies farthest along `direction`, of all the pieces that the plane with this index hides.
fn farthest_hidden(
    near: &mut Neighborhood,
    solution: &Solution,
    plane: usize,
    direction: Vec3,
) -> Vec3 {
    let (scene, backend) = (near.scene, near.backend);
    let origin = solution.planes().get(plane).map_or(Vec3::ZERO, |plane| plane.point);
    // A farther piece is not in the way of any shorter move.
    let limit = 2.0 * (solution.pose.travel(near.size) + solution.lift);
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
