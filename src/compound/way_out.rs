//! A short move that frees a whole compound from another shape.
//!
//! The two need not be convex, so the search uses only overlap tests and sweeps of the whole compound.
//!
//! 1. It tries ever longer moves in 26 directions, until one frees the compound.
//! 2. From there it sweeps the compound back toward its real position, and slides along what stops it, until it comes
//!    no nearer. That is the *in-projection* of Je and others, "PolyDepth" (2012).
//! 3. It follows the other directions a little farther, since they may slide to a shorter way out.

use super::Compound;
use super::patches::Side;
use super::questions::{first_hit, touch};
use crate::contact::ShapeHit;
use crate::joined::Fellow;
use crate::kernel::{Body, Motion, RayTarget};
use crate::math::tolerance::{LIFT, TOLERANCE};
use crate::math::{self, Vec3};
use crate::narrow::Held;
use crate::seamless::is_alike;
use crate::shape::{Aabb, Ray};

/// The length of the first trial move, per unit of the compound's size. In the same unit, `NEARBY` is the longest move
/// for a compound that is not deep, and `FARTHEST` for one that is.
const FIRST: f32 = 1.0 / 128.0;
const NEARBY: f32 = 1.0 / 4.0;
const FARTHEST: f32 = 3.0;
/// Each round of trial moves is this many times as long as the last. Once a way out is known, trials go on up to
/// `DETOUR` times its length, since they may slide to a shorter one.
const GROWTH: f32 = 1.5;
const DETOUR: f32 = 2.0;
/// The most sweeps that one slide back toward the real position may take.
const SWEEPS: usize = 16;
/// If satisfying all planes takes a move of more than this many times their greatest depth, the shape counts as wedged.
const LEVERAGE: f32 = 4.0;
const PLANES: usize = 16;

/// The planes that constrain a move. Each is a unit normal, and how far along that normal the move must go.
pub(super) struct Planes {
    planes: [(Vec3, f32); PLANES],
    len: usize,
}

impl Planes {
    pub(super) const NONE: Self = Self { planes: [(Vec3::ZERO, 0.0); _], len: 0 };

    fn all(&self) -> &[(Vec3, f32)] {
        &self.planes[..self.len.min(PLANES)]
    }

    /// Adds a plane. Of two with nearly the same normal, the deeper is kept. If the list is full, the
    /// shallowest is dropped.
    pub(super) fn add(&mut self, normal: Vec3, depth: f32) {
        let shallowest = || {
            (0..PLANES).reduce(|a, b| {
                if self.planes[b % PLANES].1 < self.planes[a % PLANES].1 { b } else { a }
            })
        };
        let known = self.all().iter().position(|it| is_alike(it.0, normal));
        let place = known.or_else(|| (self.len >= PLANES).then(shallowest).flatten());
        let slot = &mut self.planes[place.unwrap_or(self.len) % PLANES];
        if place.is_none() || slot.1 < depth {
            *slot = (normal, depth);
        }
        self.len += usize::from(place.is_none());
    }

    pub(super) fn has(&self, normal: Vec3) -> bool {
        self.all().iter().any(|it| is_alike(it.0, normal))
    }

    /// The shortest move that satisfies all the planes, or `None` if they wedge the shape from opposite sides.
    pub(super) fn shortest_move(&self) -> Option<Vec3> {
        let depth = self.all().iter().fold(0.0, |depth, it| math::max(it.1, depth));
        math::nearest_allowed(self.all(), Vec3::ZERO, depth * LIFT)
            .filter(|it| it.length() <= LEVERAGE * depth)
    }
}

#[derive(Clone, Copy)]
pub(super) struct WayOut<'a> {
    compound: &'a Compound<'a>,
    other: Side<'a>,
    has_fellows: bool,
    bounds: Aabb,
    size: f32,
    /// A small clearance that is added to the compound's move, so that rounding decides no normal.
    pub lift: f32,
}

impl<'a> WayOut<'a> {
    #[inline]
    pub(super) fn new(compound: &'a Compound<'a>, other: Side<'a>) -> Self {
        let root = compound.root_box();
        let (bounds, size) = (root.aabb(), 2.0 * root.half_extents.length());
        let lift = size * LIFT + bounds.max_abs() * (TOLERANCE / 4.0);
        Self { compound, other, has_fellows: false, bounds, size, lift }
    }

    /// This search with the other shape's neighbouring colliders as obstacles too, or `None` if none is near.
    #[inline]
    pub(super) fn among_fellows(self) -> Option<Self> {
        let (fellows, _) = self.other.surface?;
        let has_fellows = fellows.any_near(&self.bounds.inflated(self.size), &mut |id| {
            id.collider != self.other.collider
        });
        has_fellows.then_some(Self { has_fellows, ..self })
    }

    /// Whether `test` accepts an obstacle: the other shape or, if its neighbours count, one of those near `region`.
    #[inline(never)]
    fn has_obstacle(&self, region: &Aabb, test: &mut dyn FnMut(Held) -> bool) -> bool {
        let fellows = self.other.surface.filter(|_| self.has_fellows);
        test(self.other.shape)
            || fellows.is_some_and(|(fellows, _)| {
                fellows.in_order(&region.inflated(self.lift), &mut |id| {
                    let mut room = None;
                    id.collider != self.other.collider
                        && fellows.get(id, &mut room).is_some_and(|fellow| match &fellow {
                            Fellow::Solid(member) => test(Held::Convex(*member)),
                            Fellow::Level(level) => test(Held::Level(level)),
                        })
                })
            })
    }

    fn touches_at(&self, offset: Vec3) -> bool {
        let moved = self.compound.moved(offset);
        self.has_obstacle(&self.bounds.moved(offset), &mut |it| touch([Held::Compound(&moved), it]))
    }

    /// The first hit of the compound as it moves from the offset `from` to the offset `to`.
    #[inline(never)]
    fn sweep(&self, from: Vec3, to: Vec3) -> Option<ShapeHit> {
        let (moved, mut first) = (self.compound.moved(from), None::<ShapeHit>);
        self.has_obstacle(
            &self.bounds.moved(from).merge(&self.bounds.moved(to)),
            &mut |obstacle| {
                let found = first_hit([Held::Compound(&moved), obstacle], &Motion::new(to - from))
                    .map(|(_, hit)| hit);
                first = found
                    .filter(|it| {
                        it.starts_inside() || first.is_none_or(|known| it.time < known.time)
                    })
                    .or(first);
                first.is_some_and(|it| it.starts_inside())
            },
        );
        first
    }

    /// `push`, lengthened by twice `lift` so that it ends clear of the surface.
    fn lifted(&self, push: Vec3) -> Vec3 {
        push + push.normalized().unwrap_or(Vec3::ZERO) * (2.0 * self.lift)
    }

    #[inline(never)]
    pub(super) fn is_freed_by(&self, push: Vec3) -> bool {
        let offset = self.lifted(push);
        (!self.touches_at(offset) || self.sweep(offset, offset).is_none())
            && !self.passes_through(offset)
    }

    /// Whether a move by `offset` frees the compound on the wrong side: its centre passes through an obstacle, or it
    /// ends below a height field.
    #[inline(never)]
    fn passes_through(&self, offset: Vec3) -> bool {
        let path = Ray::new(self.bounds.center(), offset).with_max_distance(1.0);
        self.has_obstacle(&self.bounds.merge(&self.bounds.moved(offset)), &mut |obstacle| {
            let entry = match obstacle {
                Held::Level(ground) if ground.is_height_field() => {
                    let middle = self.compound.placed_part(0).and_then(|it| it.ball());
                    return middle.is_some_and(|(middle, _)| ground.is_solid(middle + offset));
                }
                Held::Level(level) => level.two_sided().cast(&path).map(|(_, hit)| hit),
                Held::Compound(compound) => compound.cast(&path).map(|(_, hit)| hit),
                Held::Convex(solid) => solid.hit_by(&path),
            };
            entry.is_some_and(|hit| hit.distance * offset.length() > self.lift)
        })
    }

    /// Slides the compound from the free offset `at` toward its real position, and returns the offset
    /// at which it rests.
    #[inline(never)]
    fn slide(&self, mut at: Vec3) -> Option<Vec3> {
        let (mut planes, mut resting) = (Planes::NONE, None);
        for _ in 0..SWEEPS {
            let Some(target) = math::nearest_allowed(planes.all(), Vec3::ZERO, self.lift / 8.0)
            else {
                break;
            };
            if resting.is_some() && (target - at).length() <= 2.0 * self.lift {
                return Some(target);
            }
            match self.sweep(at, target) {
                Some(hit) if hit.starts_inside() => break,
                Some(ShapeHit { time, normal, .. }) => {
                    at += (target - at) * time;
                    // Only a plane that the compound's real position violates can be what holds the compound out here.
                    resting = (normal.dot(at) > 0.0).then(|| at + normal * self.lift).or(resting);
                    planes.add(normal, normal.dot(at) + self.lift);
                }
                // Nothing stops the way back, so the overlap was no deeper than a sweep ignores.
                None if planes.len == 0 => return Some(Vec3::ZERO),
                // The target is reached. The surfaces slid along may have ended, so forget their planes.
                None => (at, planes.len) = (target, 0),
            }
        }
        resting
    }

    /// The shortest move found that frees the compound. The search tries `hint` first, and looks far only if `is_deep`.
    #[inline(never)]
    pub(super) fn shortest(&self, hint: Option<Vec3>, is_deep: bool) -> Option<Vec3> {
        let longest = self.size * if is_deep { FARTHEST } else { NEARBY };
        // Tries the offset `start` and updates `best`. Returns true if longer moves in that direction need no trial.
        let try_from = |start: Vec3, best: &mut Option<Vec3>| {
            // An offset beyond the plane of the best way out would only slide back to that way out.
            if best.is_some_and(|best| start.dot(best) >= best.dot(best)) {
                return true;
            }
            let is_free = !self.touches_at(start);
            let is_shorter =
                |it: &Vec3| best.is_none_or(|best| it.length() < best.length() - self.lift);
            let found = is_free.then(|| self.slide(start)).flatten();
            *best = found.filter(|it| is_shorter(it) && !self.passes_through(*it)).or(*best);
            is_free
        };
        let (mut best, mut length, mut open) =
            (None, self.size * FIRST, (1_u32 << 27) - 1 - (1 << 13));
        if let Some(hint) = hint {
            try_from(self.lifted(hint), &mut best);
        }
        while open != 0
            && length > 0.0
            && length <= best.map_or(longest, |best| math::min(DETOUR * best.length(), longest))
        {
            for index in 0..27_u8 {
                let [x, y, z] = [1, 3, 9].map(|place| f32::from(index / place % 3) - 1.0);
                let heading = self.compound.placement.turn(Vec3::new(x, y, z));
                if open >> index & 1 == 1
                    && try_from(heading * (length / heading.length()), &mut best)
                {
                    open &= !(1 << index);
                }
            }
            length *= GROWTH;
        }
        best
    }
}
