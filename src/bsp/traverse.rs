//! Traverses the stored BSP tree in place, near side first, over a fixed stack.
//!
//! 1. Clip the [path](super::path) to the bounds, which gives an interval of time.
//! 2. At a node, find when the path reaches the plane and when it has passed it. That divides the interval between
//!    the near child and the far one.
//! 3. Go into the first child that the path meets. If it meets both, push the far one.
//! 4. Visit a leaf, which may bring the end of the path closer. Then pop the next node, and skip it if it starts
//!    after that end.
//!
//! Each plane is made as thick as the path's box, plus a slack for rounding here and in the builder. So a triangle
//! that only touches a plane is stored on one side, and still never missed.
//!
//! That slack grows with the triangles' coordinates. If a few are far larger than the rest, they have a second tree
//! with thick planes, and the planes of the main tree stay thin.

use core::hint::select_unpredictable;
use core::mem::MaybeUninit;
use core::ops::ControlFlow;

use super::Bsp;
use super::format::{self, MAX_DEPTH, Node};
use super::path::{Path, padded};
use crate::kernel::Interval;
use crate::lanes::Stack;
use crate::math::tolerance::TRIANGLE_SLACK;
use crate::math::{self, Vec3};
use crate::shape::{Aabb, Layout, Plane};

/// How the traversal stack stores the times at which a path enters and leaves a pending node. Neither is negative.
pub(super) trait Waiting: Copy {
    fn new(enter: f32, exit: f32) -> Self;
    fn get(self) -> [f32; 2];
}

pub(super) type Exact = [f32; 2];
/// The upper 16 bits of each time, rounded outward. This saves stack beneath a sweep's large kernel. Zero and one, the
/// times of a shape at rest, stay exact.
pub(super) type Rough = [u16; 2];

impl Waiting for Exact {
    #[inline(always)]
    fn new(enter: f32, exit: f32) -> Self {
        [enter, exit]
    }

    #[inline(always)]
    fn get(self) -> [f32; 2] {
        self
    }
}

impl Waiting for Rough {
    #[inline(always)]
    fn new(enter: f32, exit: f32) -> Self {
        [(enter.to_bits() >> 16) as u16, (exit.to_bits().wrapping_add(0xffff) >> 16) as u16]
    }

    #[inline(always)]
    fn get(self) -> [f32; 2] {
        [f32::from_bits(u32::from(self[0]) << 16), f32::from_bits(u32::from(self[1]) << 16)]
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

    /// The box outside which nothing can touch the level.
    #[inline(always)]
    pub(super) fn padded_bounds(&self) -> Aabb {
        Aabb::from_wide(padded(self.bounds.wide()))
    }

    /// Visits the leaves with triangles that `path` meets while it is in `bounds`, by the time at which
    /// it enters them. Planes get `slacks` times the slack that a search needs.
    ///
    /// `visit` may return a time after which nothing is of interest any more.
    #[inline(always)]
    pub(super) fn traverse<W: Waiting, T>(
        &self,
        path: &Path,
        bounds: &Aabb,
        slacks: f32,
        mut visit: impl FnMut(Node) -> ControlFlow<T, Option<f32>>,
    ) -> ControlFlow<T> {
        let mut memory = [MaybeUninit::uninit(); MAX_DEPTH];
        let mut waiting = Stack::<(u32, W)>::new(&mut memory);
        let mut during = Interval { enter: 0.0, exit: path.end };
        let (min, max) = (bounds.min.to_array(), bounds.max.to_array());
        for (axis, motion) in path.axes.iter().enumerate() {
            let (near, far) = select_unpredictable(motion.backward, (max, min), (min, max));
            during = motion.between(near[axis], far[axis]).within(during);
        }

        // The tree of far triangles comes first, if there is one.
        let (mut root, mut scale) = (2 * self.root, self.bounds.max_abs());
        let mut latest = during.exit;
        loop {
            let path = path.grown(scale * slacks * TRIANGLE_SLACK);
            let (mut index, mut enter, mut exit) = (root, during.enter, latest);
            loop {
                // Which way to go is unpredictable, so the descent selects and does not branch.
                while enter <= exit
                    && let Some(node) = self.node(index)
                {
                    let (motion, position) = match path.axes.get(node.kind) {
                        Some(&motion) => (motion, f32::from_bits(node.value)),
                        None if node.kind == Node::LEAF => {
                            if node.link != 0 {
                                latest = math::min(visit(node)?.unwrap_or(latest), latest);
                            }
                            break;
                        }
                        None => match self.planes.get(node.value as usize) {
                            Some(&words) => {
                                let plane = format::plane(words);
                                (path.motion_on(&plane), plane.offset)
                            }
                            None => break,
                        },
                    };
                    let Interval { enter: arrives, exit: leaves } =
                        motion.between(position, position).within(Interval { enter, exit });
                    let (go_near, go_far) = (enter <= leaves, arrives <= exit);
                    let backward = u32::from(motion.backward);
                    let (near, far) = (node.link + backward, node.link + (backward ^ 1));
                    waiting.push_if(go_near & go_far, (far, W::new(arrives, exit)));
                    index = select_unpredictable(go_near, near, far);
                    (enter, exit) = select_unpredictable(go_near, (enter, leaves), (arrives, exit));
                }
                let Some((next, times)) = waiting.pop() else { break };
                let [from, until] = times.get();
                (index, enter, exit) = (next, from, math::min(latest, until));
            }
            if root == self.root {
                return ControlFlow::Continue(());
            }
            (root, scale) = (self.root, self.near_scale);
        }
    }

    /// Whether `reference` is the first to its triangle that `path` meets within `bounds`.
    ///
    /// A triangle can lie in several leaves. A second search, which is a part of the first and is sure
    /// to meet the triangle, picks one of them without marking anything.
    #[inline(never)]
    pub(super) fn is_first(&self, path: &Path, bounds: &Aabb, reference: usize) -> bool {
        let Some(triangle) = self.references.get(reference) else { return false };
        let first =
            self.traverse::<Exact, _>(path, bounds, 1.0, |leaf| match self.find(leaf, triangle) {
                Some(found) => ControlFlow::Break(found),
                None => ControlFlow::Continue(None),
            });
        first == ControlFlow::Break(reference)
    }

    /// Finds the reference to `triangle` in a leaf by binary search, and gives its position among all references.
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
