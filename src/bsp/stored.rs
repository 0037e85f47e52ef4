//! The stored tree as a source of triangles. They are gathered from where they lie, and may be in several leaves.

use core::marker::PhantomData;
use core::mem::MaybeUninit;
use core::ops::ControlFlow;

use super::Bsp;
use super::format::{MAX_DEPTH, Node};
use super::path::{Path, padded};
use super::source::{Corners, Group, TriangleSource, VisitGroup};
use super::traverse::{Exact, Rough, Waiting};
use crate::lanes::{Lanes, Stack, Wide3, inlined};
use crate::math;
use crate::math::tolerance::{TOLERANCE, TRIANGLE_SLACK};
use crate::shape::{Aabb, Layout, Triangle, WideAabb};

/// The stored tree as a source. `W` is how the traversal stack keeps times. Planes are thickened by `SLACKS` times the
/// slack that a search needs.
pub(super) struct Stored<W, const SLACKS: u8>(PhantomData<W>);

pub(super) const EXACT: Stored<Exact, 1> = Stored(PhantomData);
pub(super) const ROUGH: Stored<Rough, 1> = Stored(PhantomData);
/// The stored tree with planes thick enough to reach every leaf that `Bsp::reports` can choose to
/// report a triangle from.
pub(super) const THICK: Stored<Rough, 4> = Stored(PhantomData);

impl<W: Waiting, const SLACKS: u8> TriangleSource for Stored<W, SLACKS> {
    const IS_SPECIALISED: bool = false;

    #[inline(always)]
    fn along<L: Lanes, T>(
        &self,
        level: &Bsp,
        path: &Path,
        mut visit: impl VisitGroup<L, T>,
    ) -> ControlFlow<T> {
        level.traverse::<W, T>(
            path,
            &level.padded_bounds(),
            f32::from(SLACKS),
            inlined!(|leaf| level.groups(leaf, &mut visit)),
        )
    }

    #[inline(always)]
    fn around<L: Lanes>(
        &self,
        level: &Bsp,
        own: &Aabb,
        limit: f32,
        mut visit: impl VisitGroup<L, ()>,
    ) {
        level.leaves_around(
            own,
            limit,
            inlined!(|leaf| level.groups(leaf, &mut visit).continue_value().flatten()),
        );
    }

    #[inline(always)]
    fn counts<L: Lanes>(&self, level: &Bsp, path: &Path, group: &Group<L>, lane: usize) -> bool {
        let reference = group.first + lane;
        level.references.get(reference).and_then(|index| level.stored_triangle(index)).is_some_and(
            |triangle| {
                level.is_first(path, &Aabb::from_wide(padded(triangle.aabb().wide())), reference)
            },
        )
    }
}

impl Bsp<'_> {
    /// Visits the triangles of a stored leaf, and gives the last value that `visit` gave.
    #[inline(always)]
    fn groups<L: Lanes, T>(
        &self,
        leaf: Node,
        visit: &mut impl VisitGroup<L, T>,
    ) -> ControlFlow<T, Option<f32>> {
        let (references, indices, mut latest) = (leaf.references(), self.references, None);
        let (mut first, end) = (references.start, references.end);
        while first < end {
            let triangles = if L::WIDTH == 1 {
                let Some(index) = indices.get(first) else { break };
                let Some(triangle) = self.stored_triangle(index) else { break };
                triangle.wide()
            } else {
                Triangle::gather::<L>(inlined!(|lane| {
                    self.stored_triangle(indices.get(first + lane).filter(|_| first + lane < end)?)
                }))
            };
            let (corners, live) = (Corners::Registers(triangles), L::first(end - first));
            latest = visit(&Group { corners, live, first, indices })?.or(latest);
            first += L::WIDTH;
        }
        ControlFlow::Continue(latest)
    }

    /// Visits the leaves within `limit` of `own`, nearer side first. `visit` may return a new limit. Nodes store no
    /// bounds, so a branch keeps its gap from `own` on each axis, as in Arya and Mount, "Algorithms for Fast Vector
    /// Quantization" (1993), and its widest gap from a slanted plane.
    #[inline(always)]
    fn leaves_around(
        &self,
        own: &Aabb,
        mut limit: f32,
        mut visit: impl FnMut(Node) -> Option<f32>,
    ) {
        let (own, all): (WideAabb<f32>, WideAabb<f32>) = (own.wide(), self.padded_bounds().wide());
        let outside = (all.min - own.max).max(own.min - all.max).max(Wide3::all(0.0));
        // `own` clamped to the level's bounds is finite, and no farther from any triangle.
        let part = WideAabb { min: all.clamp(own.min), max: all.clamp(own.max) };
        let is_near = |[x, y, z, slanted]: [f32; 4], limit: f32| {
            math::max(x * x + y * y + z * z, slanted * slanted) * (1.0 - 2.0 * TOLERANCE)
                <= limit * limit
        };

        let mut memory = [MaybeUninit::uninit(); MAX_DEPTH];
        let mut waiting = Stack::<(u32, [f32; 4])>::new(&mut memory);
        // Far triangles may have a second tree, with thicker planes.
        let trees = [(self.root, self.near_scale), (2, self.bounds.max_abs())];
        for (root, scale) in trees.into_iter().take(1 + self.root as usize) {
            let slack = scale * TRIANGLE_SLACK;
            let mut next = Some((root, [outside.x, outside.y, outside.z, 0.0]));
            while let Some((index, gaps)) = next.take().or_else(|| waiting.pop()) {
                let Some(node) = self.node(index).filter(|_| is_near(gaps, limit)) else {
                    continue;
                };
                let [low, high] = if node.kind < Node::PLANE {
                    [own.min, own.max].map(|end| end.on(node.kind) - f32::from_bits(node.value))
                } else if node.kind == Node::LEAF {
                    limit = visit(node).unwrap_or(limit);
                    continue;
                } else {
                    let Some(plane) = self.plane(node) else { continue };
                    let normal = Wide3::splat(plane.normal);
                    let (middle, reach) = (
                        normal.dot(part.center()) - plane.offset,
                        normal.abs().dot(part.half_extents()),
                    );
                    [middle - reach, middle + reach]
                };
                let mut sides = [(node.link, gaps), (node.link + 1, gaps)];
                for (side, gap) in sides.iter_mut().zip([low, -high]) {
                    side.1[node.kind % 4] = math::max(gap - slack, gaps[node.kind % 4]);
                }
                let nearer = usize::from(low + high > 0.0);
                waiting.push_if(is_near(sides[1 - nearer].1, limit), sides[1 - nearer]);
                next = Some(sides[nearer]);
            }
        }
    }
}
