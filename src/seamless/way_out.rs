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
//! Whenever a start leads to a shorter way out, `best_planes` gives another.

use super::best_planes::{NARROW, WIDE, with_best_planes};
use super::buried::{is_underground, solve_on_ground};
use super::crossing::passes_through;
use super::headings::Headings;
use super::limits::{Limits, ghost_limit};
use super::neighborhood::Neighborhood;
use super::planes::Solution;
use super::pose::{Pose, Zone};
use super::shrunk::largest_free_copy;
use super::stay::may_stay;
use crate::math::{self, Vec3};

/// The most poses that one call of `settle` tries.
const STEPS: usize = 24;
/// Contacts that need a move of more than this many times their depth are those of a wedge, and may hide a better way.
pub(super) const LEVERAGE: f32 = 4.0;
/// A way out of at most this fraction of the shape's size is trusted to have no shorter rival: it is too short to pass
/// the end of a face that another way would not.
pub(super) const SHORT: f32 = 1.0 / 32.0;
/// A straight way out may settle to one that is shorter by this factor.
const DETOUR: f32 = 1.5;
/// A shape counts as crushed if it has no way out within this fraction of its size.
const NEARBY: f32 = 1.0 / 4.0;
/// A round shape whose own planes leave it no room is not searched further if it is deeper than this fraction of its
/// size.
const SHALLOW: f32 = 1.0 / 16.0;
/// From a free pose, pieces are listed no farther ahead than this fraction of the longest way out, since their number
/// grows with the cube of the reach.
const AHEAD: f32 = 1.0 / 4.0;
/// A free pose that is within this fraction of the best way out's length from it, and no shorter, is taken to settle on
/// that same way out.
const BESIDE: f32 = 1.0 / 32.0;
/// A ghost that is within this many lifts of a free shape limits its next move.
const NEAR_GHOST: f32 = 8.0;
/// The number of poses that `WayOut::tried` remembers.
const TRIED: usize = 8;
/// A shape is deep in a piece if its depth is more than this fraction of its size.
const DEEP: f32 = 1.0 / 5.0;

/// Leaves the shape in its best pose, with the planes there in `solution`.
#[inline]
pub(super) fn solve(near: &mut Neighborhood, solution: &mut Solution) {
    if near.scene.has_ground() {
        solve_on_ground(near, solution)
    } else {
        WayOut::solve_as_surface(near, solution)
    }
}

pub(super) struct WayOut<'s, 'a> {
    near: &'s mut Neighborhood<'a>,
    solution: &'s mut Solution,
    /// The true shape's depth in the piece that it is deepest in. No way out is shorter.
    depth: f32,
    best: Option<Vec3>,
    /// The latest starts and free poses. To settle from one again would take the same steps.
    tried: [Option<Vec3>; TRIED],
    /// Which way is up, if the shape must come up through the ground.
    up: Option<Vec3>,
}

impl WayOut<'_, '_> {
    /// Frees the shape and finds its planes, taking every triangle as two-sided, with no solid ground below.
    #[inline(never)]
    pub(super) fn solve_as_surface(near: &mut Neighborhood, solution: &mut Solution) {
        solution.find(near);
        if !may_stay(near, solution) {
            let depth = math::max(-solution.least_distance(), 0.0);
            WayOut { near, solution, depth, best: None, tried: [None; _], up: None }.search();
        }
    }

    /// Searches for a way out for a shape that is [below the ground](super::buried). Takes the first of `starts` that
    /// leads to one, and then looks for a shorter one. Returns whether any was found.
    #[inline]
    pub(super) fn solve_upward(
        near: &mut Neighborhood,
        solution: &mut Solution,
        up: Vec3,
        mut starts: impl Iterator<Item = Vec3>,
    ) -> bool {
        solution.find(near);
        let mut it =
            WayOut { near, solution, depth: 0.0, best: None, tried: [None; _], up: Some(up) };
        // A start may leave the shape in the ground, or high above it.
        if !starts.any(|start| it.settle_past(start) || it.settle(start, it.longest())) {
            return false;
        }
        it.improve();
        it.start_from_headings(it.best.map_or(0.0, Vec3::length), false);
        it.look_at_best();
        true
    }

    #[inline(never)]
    fn search(&mut self) {
        let (depth, lift) = (self.depth, self.solution.lift);
        // If only the radius is sunk, the planes come from true distances of the core. They do not depend on how the
        // surface is cut into pieces, and the core cannot be on a wrong side.
        let is_apart = depth + lift < self.near.shape.radius();
        let mut limits = Limits::of_real(self.solution);
        let push = limits.shortest(lift);
        if is_apart {
            limits.add_ghosts(self.solution, self.near.shape, f32::INFINITY);
        } else {
            limits = Limits::of(self.solution);
        }
        let careful = limits.shortest(lift);
        if is_apart && push.is_none() && depth >= SHALLOW * self.near.size {
            return;
        }
        for start in [careful, push.filter(|_| push != careful)].into_iter().flatten() {
            // A push far longer than the depth comes only from ghosts, which lead the shape along the surface.
            let longest = math::min(2.0 * LEVERAGE * (depth + lift), self.longest());
            // A round shape in a wedge of two edges is free much sooner than their planes say, so its start is
            // shortened.
            let share =
                if is_apart { math::min(0.875 * longest / start.length(), 1.0) } else { 1.0 };
            if self.settle(start * share, longest) || !is_apart {
                break;
            }
        }
        // The contract allows a way out of twice the depth. A sunk core is held to less, to find the shortest way.
        let short = math::max(SHORT * self.near.size, depth + 2.0 * lift);
        let may_have_rival = !is_apart
            && self.may_be_bettered()
            && self.best.is_some_and(|best| best.length() > short);
        if !may_have_rival && self.is_proved(if is_apart { 2.0 * depth } else { depth }) {
            return;
        }
        self.improve();

        let (crushed, has_room) =
            if is_apart { (Pose::TRUE, push.is_some()) } else { self.start_from_shrunk() };
        // A copy that could not grow, as when its middle is on a surface, does not show that the shape is crushed.
        let may_get_out = crushed.is_seed() || has_room && self.best.is_some();
        let limit = self.longest() * if may_get_out { 1.0 } else { NEARBY };
        if self.may_be_bettered()
            && depth <= limit
            && (!is_apart || depth < SHALLOW * self.near.size)
        {
            self.start_from_headings(limit, is_apart);
        }
        if self.best.is_some_and(|best| best.length() <= math::max(limit, 2.0 * depth)) {
            return self.look_at_best();
        }
        self.solution.find_shrunk(self.near, crushed, self.near.zone_at(Vec3::ZERO));
        // Cap the reported depth: on a thin shape, an edge can meet the shrunk copy far from where it entered the true
        // one.
        let faces = self.solution.real().filter(|(_, plane)| plane.is_on_face);
        let depths = faces.map(|(_, plane)| -self.solution.true_distance(plane));
        self.solution.greatest_depth = depths.fold(2.0 * depth, math::max) + lift;
    }

    /// Settles from the moves that the planes of the largest free shrunk copy ask for. Returns that copy's pose, and
    /// whether its planes leave room for the true shape.
    #[inline(never)]
    fn start_from_shrunk(&mut self) -> (Pose, bool) {
        let (shrunk, lift) = (largest_free_copy(self.near, Vec3::ZERO), self.solution.lift);
        let mut zone = self.near.zone_at(Vec3::ZERO);
        for _ in 0..3 {
            self.solution.find_shrunk(self.near, shrunk, zone);
            let mut limits = Limits::of(self.solution);
            let (bold, better) =
                (limits.shortest(lift), with_best_planes(self.near, self.solution, WIDE));
            limits.add_ghosts(self.solution, self.near.shape, f32::INFINITY);
            let (careful, listed) = (limits.shortest(lift), self.near.zone);
            for start in [careful, bold.filter(|_| bold != careful), better].into_iter().flatten() {
                self.start_from(start);
            }
            // The move that these planes ask for fails only if it meets pieces that were not listed.
            let Some(push) = careful.or(bold).filter(|push| push.length() <= self.longest()) else {
                return (shrunk, bold.is_some());
            };
            if listed.room_at(push) >= 0.0
                || self.best.is_some_and(|best| best.length() <= push.length() + lift)
            {
                break;
            }
            zone = self.near.zone_between(Vec3::ZERO, push);
        }
        (shrunk, true)
    }

    /// Looks for straight ways out no longer than `limit`: first along the pieces' normals, and then all around.
    #[inline(never)]
    fn start_from_headings(&mut self, limit: f32, is_apart: bool) {
        let mut headings = Headings::of_pieces(self.near, self.promising(limit), is_apart);
        self.follow(&mut headings, limit);
        // If the pieces' headings gave no way out, the others are searched only nearby. The exception is a shape whose
        // middle is in a solid: where four tiles meet, all may push it aside although it is not crushed.
        let is_open = self.best.is_some() || self.near.scene.is_solid_at(self.near.shape.middle());
        let limit = if is_open { limit } else { math::min(NEARBY * self.longest(), limit) };
        if !self.may_be_bettered() || self.depth > limit {
            return;
        }
        let is_deep = self.depth >= DEEP * self.near.size;
        headings = headings.all_around(self.near, self.promising(limit));
        if self.best.is_none() && !is_deep {
            headings.persist(self.near, limit);
        }
        self.follow(&mut headings, limit);
        // Only a way out less than half as long as the best could break the contract. A little farther along, its gap
        // is wider and easier to hit, so probe there.
        if let Some(best) = self.best.filter(|best| !is_deep && best.length() > 2.0 * self.depth) {
            headings.probe(self.near, 0.75 * best.length());
            self.follow(&mut headings, 0.875 * best.length());
        }
    }

    /// Settles from each straight way out within `limit` along these `headings`.
    fn follow(&mut self, headings: &mut Headings, limit: f32) {
        loop {
            headings.skip(self.best.unwrap_or(Vec3::ZERO));
            let Some(start) = headings.next_way_out(self.near, self.promising(limit)) else {
                return;
            };
            self.start_from(start);
        }
    }

    /// The greatest length, up to `limit`, of a straight way out that may still settle to one shorter than the best.
    fn promising(&self, limit: f32) -> f32 {
        self.best.map_or(limit, |best| math::min(DETOUR * best.length(), limit))
    }

    /// The length of the longest way out that is searched for. One shape's size is enough for a room's corner, while
    /// the shape's middle is in the room. From below the ground it takes the shape's whole diagonal, and more among
    /// hills. The added lifts serve a shape that is no larger than its rounding.
    fn longest(&self) -> f32 {
        self.near.size * if self.up.is_some() { 3.0 } else { 1.0 } + 64.0 * self.solution.lift
    }

    /// Whether the best way out is good enough to end the search: at most `LEVERAGE` times `depth` long, with no
    /// contact deeper than `depth`.
    fn is_proved(&mut self, depth: f32) -> bool {
        let lift = self.solution.lift;
        self.best.is_some_and(|best| best.length() <= LEVERAGE * (depth + lift)) && {
            self.look_at_best();
            self.solution.true_depth() <= depth + lift / 2.0
        }
    }

    /// Fills `solution` with the planes at `pose`, among all the pieces that its contacts need, unless it holds them
    /// already.
    fn look_at(&mut self, pose: Pose) {
        self.near.place(pose, self.near.zone_at(pose.offset));
        if (self.solution.pose, self.solution.zone) != (pose, self.near.zone) {
            self.solution.find(self.near);
        }
    }

    fn look_at_best(&mut self) {
        if let Some(best) = self.best {
            self.look_at(Pose::moved(best));
            self.keep_needed_ghosts();
        }
    }

    /// Makes real each near ghost whose piece the real planes alone would lead the shape into. A way out can end where
    /// two pieces meet, and then the farther one passes for a ghost, although it is what holds the shape there.
    fn keep_needed_ghosts(&mut self) {
        let (lift, solution, mut index) = (self.solution.lift, &mut *self.solution, 0);
        while let Some(plane) = solution.planes().get(index) {
            if let Some((normal, depth)) =
                ghost_limit(plane, solution, self.near.shape, NEAR_GHOST * lift)
                && let Some(push) = Limits::of_real(solution).shortest(lift)
                && normal.dot(push) < depth - lift
            {
                solution.make_real(index, (normal, depth));
                self.near.reopen();
            }
            index += 1;
        }
    }

    fn start_from(&mut self, offset: Vec3) {
        if self.settle(offset, self.longest()) {
            self.improve();
        }
    }

    /// Starts from a move by `offset`, and repeatedly takes the shortest move that the planes there allow, as long as
    /// that is at most `longest`. Returns whether it found a way out shorter than `best`, which it then replaces.
    #[inline(never)]
    fn settle(&mut self, mut offset: Vec3, longest: f32) -> bool {
        // `known` has the limits of the last free pose. `limits` also has those met since.
        let (mut known, mut limits) = (Limits::NONE, Limits::NONE);
        let (mut last_free, mut found) = (None::<Vec3>, None);
        let earlier = self.tried;
        for step in 0..STEPS {
            let is_here = |known: &Vec3| (*known - offset).length() <= self.solution.lift;
            let is_known = self.best.iter().chain(earlier.iter().flatten()).any(is_here);
            if is_known || !offset.is_finite() || offset.length() > longest {
                break;
            }
            // A thin shape can slip through the ground in one step, and be free below it.
            if self.up.is_some() && is_underground(self.near, offset) {
                let Some(free) = last_free else { break };
                (offset, limits) = ((free + offset) * 0.5, known.clone());
                continue;
            }
            self.look_at(Pose::moved(offset));
            if self.solution.is_in_crack() {
                break;
            }
            let (is_free, lift) = (self.solution.is_free(), self.solution.lift);
            // Remember the pose only if `longest` is not reduced: a shortened search may stop where a full one would go
            // on.
            if (is_free || step == 0) && longest >= self.longest() {
                self.tried.rotate_right(1);
                self.tried[0] = Some(offset);
            }
            if is_free {
                let is_beside = |best: Vec3| {
                    (best - offset).length() <= BESIDE * best.length()
                        && offset.length() >= best.length()
                };
                if self.best.is_some_and(is_beside) {
                    break;
                }
                known = self.limits_ahead(offset);
                (last_free, limits) = (Some(offset), known.clone());
                found = Some(offset).filter(|_| self.has_contacts_to_give()).or(found);
            } else {
                // While the shape is not free the earlier planes stay, or two pieces could push it back and forth.
                limits.add_planes(self.solution);
            }
            let is_progress = |next: &Vec3| {
                last_free.is_none_or(|free| {
                    (*next - free).length() > lift / 2.0 && next.length() < free.length() + lift
                })
            };
            match (limits.shortest(lift).filter(is_progress), last_free) {
                (Some(next), _) => {
                    limits.retain_active(next, lift);
                    offset = next;
                }
                // The move has run into a piece whose normal was a ghost. Go halfway back: less deep in, the piece's
                // plane shows what is in the way.
                (None, Some(free)) if (offset - free).length() > lift => {
                    (offset, limits) = ((free + offset) * 0.5, known.clone())
                }
                _ => break,
            }
        }
        let is_shorter = |found: &Vec3| {
            self.best.is_none_or(|best| found.length() < best.length() - self.solution.lift / 2.0)
        };
        let found = found.filter(is_shorter).filter(|&found| match self.up {
            Some(up) => found.dot(up) >= -self.solution.lift,
            None => !passes_through(self.near, found),
        });
        self.best = found.or(self.best);
        found.is_some()
    }

    /// Whether the present free pose may become the best. One that touches nothing has no contacts. One that is in an
    /// edge, within rounding, may be a tip in a seam with a false normal, so it must win by two lifts.
    fn has_contacts_to_give(&self) -> bool {
        let Solution { lift, pose, .. } = *self.solution;
        let wins = |best: Vec3| pose.offset.length() + 2.0 * lift < best.length();
        self.solution.planes().first().is_some_and(|nearest| {
            let is_in_edge = !nearest.is_on_face && nearest.distance < 0.0;
            nearest.distance <= 2.0 * lift && (!is_in_edge || self.best.is_none_or(wins))
        })
    }

    /// The limits on the next move from the free pose at `offset`. If that move would leave the listed zone, the pieces
    /// ahead are listed too, and the move is kept within their reach.
    fn limits_ahead(&mut self, offset: Vec3) -> Limits {
        let limits = self.limits_here();
        let Some(next) =
            limits.shortest(self.solution.lift).filter(|&next| self.near.zone.room_at(next) < 0.0)
        else {
            return limits;
        };
        let (distance, farthest) = ((next - offset).length(), AHEAD * self.longest());
        self.near.place(self.near.pose, Zone { offset, reach: math::min(distance, farthest) });
        self.solution.find(self.near);
        let (mut limits, back) = (self.limits_here(), (offset - next) / distance);
        if distance > farthest {
            limits.push(back, back.dot(offset) - farthest);
        }
        limits
    }

    /// The limits of the present free pose, including the near ghosts. In a crease the farther side can pass for a
    /// ghost, although the shape all but touches it. Without that side the pose would have no contact that leads to it.
    fn limits_here(&self) -> Limits {
        let mut limits = Limits::of(self.solution);
        limits.add_ghosts(self.solution, self.near.shape, NEAR_GHOST * self.solution.lift);
        limits
    }

    /// Settles from a move by `offset` that runs into other pieces, starting from the planes of a shrunk copy there.
    /// Returns whether it found a shorter way out.
    #[inline(never)]
    fn settle_past(&mut self, offset: Vec3) -> bool {
        if !self.may_be_bettered()
            || self.best.is_some_and(|best| best.length() < offset.length() + self.solution.lift)
        {
            return false;
        }
        let shrunk = largest_free_copy(self.near, offset);
        self.solution.find_shrunk(self.near, shrunk, self.near.zone);
        let start = Limits::of(self.solution).shortest(self.solution.lift);
        start.is_some_and(|start| self.settle(start, self.longest()))
    }

    /// Whether the costlier starts are worth trying. They are not if the shape is deep in one piece and already has a
    /// way out that keeps the contract.
    fn may_be_bettered(&self) -> bool {
        self.depth < DEEP * self.near.size
            || self.best.is_none_or(|best| best.length() > 2.0 * self.depth)
    }

    /// Tries better planes for the best way out, while they give a shorter one.
    fn improve(&mut self) {
        let mut span = WIDE;
        for _ in 0..4 {
            if self.best.is_none() {
                return;
            }
            self.look_at_best();
            let start = with_best_planes(self.near, self.solution, span);
            if start
                .is_some_and(|start| self.settle(start, self.longest()) || self.settle_past(start))
            {
                span = WIDE;
            } else if span == WIDE && self.may_be_bettered() {
                span = NARROW;
            } else {
                return;
            }
        }
    }
}
