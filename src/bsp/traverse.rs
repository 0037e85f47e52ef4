//! Traversal in place: a box that moves along a line, near side first, over a fixed stack.
//!
//! A ray is a box of no size, and a volume at rest a box that does not move. Each plane is made as
//! thick as the box, plus a slack for rounding here and in the builder. So a triangle that only
//! touches a plane is stored on one side, and still never missed.

use core::hint::select_unpredictable;
use core::mem::MaybeUninit;
use core::ops::ControlFlow;

use super::Bsp;
use super::format::{self, MAX_COORDINATE, MAX_DEPTH, Node};
use crate::kernel::{Interval, slabs, through};
use crate::lanes::{Stack, Wide3};
use crate::math::tolerance::{PLANE_SLACK, TOLERANCE};
use crate::math::{self, Vec3};
use crate::shape::{Aabb, Plane, Ray, Triangle};

/// A path as one plane's normal sees it.
#[derive(Clone, Copy, Default)]
pub(super) struct Track {
    /// Where the box's front and its back start.
    pub front: f32,
    pub back: f32,
    pub inverse_speed: f32,
    /// 1 if it moves against the normal, and so meets the child in front first.
    pub near: u32,
}

impl Track {
    #[inline(always)]
    fn new(center: f32, reach: f32, speed: f32) -> Self {
        let (reach, inverse_speed) = (reach.copysign(speed), 1.0 / speed);
        Self {
            front: center + reach,
            back: center - reach,
            inverse_speed,
            near: speed.is_sign_negative().into(),
        }
    }
}

pub(super) struct Path {
    pub origin: Vec3,
    pub direction: Vec3,
    /// The half extents of the box, with the slack.
    pub reach: Vec3,
    slack: f32,
    pub axes: [Track; 3],
    /// When it ends; negative if it is empty.
    pub end: f32,
}

impl Path {
    #[inline(always)]
    pub(super) fn new(level: &Bsp, ray: &Ray, half: Vec3) -> Self {
        let (origin, direction, bounds) = (ray.origin, ray.direction, level.bounds);
        let slack = (bounds.max_abs() + origin.max_abs() + half.max_abs()) * PLANE_SLACK;
        let reach = half + Vec3::splat(slack);
        let axes = [
            Track::new(origin.x, reach.x, direction.x),
            Track::new(origin.y, reach.y, direction.y),
            Track::new(origin.z, reach.z, direction.z),
        ];
        let end = if ray.is_empty() || !(origin + direction + reach).is_finite() {
            -1.0
        } else {
            math::min(ray.max_distance, f32::MAX)
        };
        Self { origin, direction, reach, slack, axes, end }
    }

    /// The path of a volume that stays within `aabb`, which may be empty or infinite.
    ///
    /// It takes in the volume's tolerance, so that false hits too are the same through every tree.
    pub(super) fn at_rest(level: &Bsp, aabb: &Aabb) -> Self {
        // Only an AABB is valid so far out, and its tolerance is of the triangle alone.
        let own = if aabb.max_abs() <= MAX_COORDINATE { aabb.max_abs() } else { 0.0 };
        let margin = Vec3::splat((own + level.bounds.max_abs()) * TOLERANCE);
        let (min, max) = (aabb.min - margin, aabb.max + margin);
        let part = Aabb::new(level.bounds.min.max(min), level.bounds.max.min(max));
        let end = if part.is_empty() { -1.0 } else { 1.0 };
        Self::new(
            level,
            &Ray::new(part.center(), Vec3::ZERO).with_max_distance(end),
            part.half_extents(),
        )
    }

    /// When the box is within `bounds`.
    #[inline(always)]
    fn span(&self, bounds: &Aabb) -> Interval<f32> {
        let (low, high) =
            (bounds.min - self.origin - self.reach, bounds.max - self.origin + self.reach);
        through(
            slabs(Wide3::splat(low), Wide3::splat(high), Wide3::splat(self.direction)),
            self.end,
        )
    }

    #[inline(always)]
    fn track(&self, plane: &Plane) -> Track {
        let reach = Wide3::<f32>::splat(plane.normal).abs().dot(Wide3::splat(self.reach));
        Track::new(plane.normal.dot(self.origin), reach, plane.normal.dot(self.direction))
    }
}

impl Bsp<'_> {
    /// The splitting plane of a node that is no leaf.
    #[inline(always)]
    pub(super) fn plane(&self, node: Node) -> Option<Plane> {
        match [Vec3::X, Vec3::Y, Vec3::Z].get(node.kind) {
            Some(&normal) => Some(Plane { normal, offset: f32::from_bits(node.value) }),
            None => self.planes.get(node.value as usize).map(|&words| format::plane(words)),
        }
    }

    /// Visits the leaves with triangles that `path` meets, by the time at which it enters them.
    ///
    /// `visit` returns the time after which nothing is of interest any more.
    #[inline(always)]
    pub(super) fn traverse<T>(
        &self,
        path: &Path,
        visit: impl FnMut(Node) -> ControlFlow<T, f32>,
    ) -> ControlFlow<T> {
        self.traverse_where(path, |_| [true; 2], visit)
    }

    /// `sides` tells whether to go behind a node's plane, and in front of it.
    #[inline(always)]
    fn traverse_where<T>(
        &self,
        path: &Path,
        sides: impl Fn(Node) -> [bool; 2],
        mut visit: impl FnMut(Node) -> ControlFlow<T, f32>,
    ) -> ControlFlow<T> {
        let mut memory = [MaybeUninit::uninit(); MAX_DEPTH];
        let mut waiting = Stack::<(u32, f32, f32)>::new(&mut memory);
        let Interval { mut enter, mut exit } = path.span(&self.bounds);
        let (mut index, mut latest) = (0, exit);
        loop {
            // Which way to go is unpredictable, so the descent selects and does not branch.
            while enter <= exit
                && let Some(node) = self.node(index)
            {
                let (track, position) = match path.axes.get(node.kind) {
                    Some(&track) => (track, f32::from_bits(node.value)),
                    None if node.kind == Node::LEAF => {
                        if node.link != 0 {
                            latest = visit(node)?;
                        }
                        break;
                    }
                    None => match self
                        .planes
                        .get(node.value as usize)
                        .map(|&words| format::plane(words))
                    {
                        Some(plane) => (path.track(&plane), plane.offset),
                        None => break,
                    },
                };
                let arrives = math::max((position - track.front) * track.inverse_speed, enter);
                let leaves = math::min((position - track.back) * track.inverse_speed, exit);
                let ([behind, front], backward) = (sides(node), track.near == 1);
                let (near_wanted, far_wanted) =
                    if backward { (front, behind) } else { (behind, front) };
                let (go_near, go_far) =
                    (near_wanted & (enter <= leaves), far_wanted & (arrives <= exit));
                if !near_wanted & !go_far | !far_wanted & !go_near {
                    break;
                }
                let (near, far) = (node.link + track.near, node.link + (track.near ^ 1));
                waiting.push_if(go_near & go_far, (far, arrives, exit));
                index = select_unpredictable(go_near, near, far);
                (enter, exit) = select_unpredictable(go_near, (enter, leaves), (arrives, exit));
            }
            let Some(next) = waiting.pop() else { return ControlFlow::Continue(()) };
            (index, enter, exit) = (next.0, next.1, math::min(latest, next.2));
        }
    }

    /// Whether `reference` is the first to its triangle that `path` meets.
    ///
    /// A triangle can lie in several leaves. Searching again, only where it reaches, reports it once
    /// without marking anything.
    #[inline(never)]
    pub(super) fn is_first(&self, path: &Path, reference: usize) -> bool {
        let Some(index) = self.references.get(reference) else { return false };
        let Some(Triangle { a, b, c }) = self.triangle(index) else { return false };
        let sides = |node: Node| {
            let Some(plane) = self.plane(node) else { return [false; 2] };
            let (a, b, c) =
                (plane.signed_distance(a), plane.signed_distance(b), plane.signed_distance(c));
            [
                math::min(math::min(a, b), c) <= path.slack,
                math::max(math::max(a, b), c) >= -path.slack,
            ]
        };
        let first = self.traverse_where(path, sides, |leaf| match self.find(leaf, index) {
            Some(found) => ControlFlow::Break(found),
            None => ControlFlow::Continue(f32::MAX),
        });
        first == ControlFlow::Break(reference)
    }

    /// The position of a triangle among a leaf's references, which rise.
    fn find(&self, leaf: Node, triangle: usize) -> Option<usize> {
        let mut range = leaf.references();
        while !range.is_empty() {
            let middle = range.start + range.len() / 2;
            match self.references.get(middle)?.cmp(&triangle) {
                core::cmp::Ordering::Less => range.start = middle + 1,
                core::cmp::Ordering::Greater => range.end = middle,
                core::cmp::Ordering::Equal => return Some(middle),
            }
        }
        None
    }
}
