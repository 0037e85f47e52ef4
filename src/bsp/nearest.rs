//! The triangle that is nearest to a point or a shape.
//!
//! Both trees are searched from near to far, and a branch is left out once its bounds are farther than the
//! best so far. The stored tree has no bounds. There a branch keeps its gap from the query on each axis, as in
//! Arya and Mount, "Algorithms for Fast Vector Quantization" (1993), and the widest gap from a slanted plane.

use core::mem::MaybeUninit;
use core::ops::ControlFlow;

use super::colliders::{ColliderOrHull, OnLevel};
use super::format::{MAX_DEPTH, Node};
use super::leaves::Group;
use super::path::padded;
use super::{Bsp, Face};
use crate::batch::{Batch, Bits};
use crate::contact::Separation;
use crate::fixed::Assured;
use crate::kernel::{least_distance, nearest_on_triangle};
use crate::lanes::{Lanes, MAX_WIDTH, Mask, Stack, Wide3, dispatch, inlined};
use crate::math::tolerance::{TOLERANCE, TRIANGLE_SLACK};
use crate::math::{self, Vec3};
use crate::shape::{Aabb, Layout, Triangle, WideAabb};

/// Stores a shape's separation from each of some triangles, or at least from those that have a bit.
type Separations<'a> = &'a dyn Fn(&Batch<Triangle>, Bits, &mut [Option<Separation>]);

impl Bsp<'_> {
    /// The point of the level's triangles that is nearest to `point`, if one is within `max_distance`.
    ///
    /// Ties go to the lowest index. [`is_solid`](Self::is_solid) tells which side of them `point` is on.
    ///
    /// ```
    /// use widehit::{BspBuilder, Mesh, Vec3};
    ///
    /// let floor = [[-9.0, 0.0, -9.0], [0.0, 0.0, 9.0], [9.0, 0.0, -9.0]];
    /// let baked = BspBuilder::new(Mesh::new(&floor, &[[0, 1, 2]])?).build()?;
    /// let (_, below) = baked.bsp().closest_point([0.0, 2.0, 0.0], f32::INFINITY).unwrap();
    /// assert_eq!(below, Vec3::ZERO);
    /// # Ok::<(), widehit::Error>(())
    /// ```
    pub fn closest_point(&self, point: impl Into<Vec3>, max_distance: f32) -> Option<(Face, Vec3)> {
        self.closest_to(point.into(), max_distance)
    }

    /// The triangle that is nearest to a point, a volume or a hull, and their separation, if that is at most
    /// `max_distance`. Ties go to the lowest index.
    ///
    /// As in every search, the query is the first shape, so the normal points at the level. Where the two overlap,
    /// this is the deepest of the [`contacts`](Self::contacts), and so no ghost.
    ///
    /// It measures to the triangles, and not to the solid behind them. A shape that is more than half sunk is sent
    /// through, and one that is wholly inside has a positive distance. [`is_solid`](Self::is_solid) tells those apart.
    ///
    /// ```
    /// # use widehit::{BspBuilder, Capsule, Mesh, Vec3};
    /// # let floor = [[-9.0, 0.0, -9.0], [0.0, 0.0, 9.0], [9.0, 0.0, -9.0]];
    /// # let baked = BspBuilder::new(Mesh::new(&floor, &[[0, 1, 2]])?).build()?;
    /// # let level = baked.bsp();
    /// let link = Capsule::new([0.0, 1.0, 0.0], [1.0, 2.0, 0.0], 0.25);
    /// let (_, gap) = level.nearest(&link, f32::INFINITY).unwrap();
    /// assert_eq!((gap.distance, gap.normal), (0.75, -Vec3::Y));
    /// # Ok::<(), widehit::Error>(())
    /// ```
    pub fn nearest(
        &self,
        shape: &impl ColliderOrHull,
        max_distance: f32,
    ) -> Option<(Face, Separation)> {
        self.separation_of(&shape.as_collider(), max_distance)
    }

    #[inline]
    pub(super) fn separation_of(
        &self,
        shape: &impl OnLevel,
        max_distance: f32,
    ) -> Option<(Face, Separation)> {
        let (face, nearest) = shape.nearest_triangle(self, max_distance)?;
        // A shape that is sunk may be deeper in the surface than in any one triangle.
        let deepest = if nearest.distance < 0.0 { self.deepest_contact(shape) } else { None };
        let other = deepest.filter(|(_, deepest)| {
            deepest.distance < 0.0
                && (deepest.distance, deepest.normal) != (nearest.distance, nearest.normal)
        });
        Some(other.unwrap_or((face, nearest))).filter(|(_, found)| found.distance <= max_distance)
    }

    /// The least separation of any triangle from a shape with these `bounds`.
    #[inline(never)]
    pub(super) fn nearest_to(
        &self,
        bounds: &Aabb,
        separations: Separations,
        max_distance: f32,
    ) -> Option<(Face, Separation)> {
        let (mut least, mut nearest) = (math::max(0.0, max_distance), None::<(Face, Separation)>);
        let own = with_slack(bounds);
        dispatch!(self.backend, L => self.near_to_far::<L>(bounds, least, inlined!(|group| {
            let distances = least_distance(&own.wide(), &padded(group.triangles().bounds()), L::zero());
            let near = group.live & distances.le(L::splat(math::max(least, 0.0)));
            if !near.none() {
                let (corners, mut found) = (group.corners(), [None; MAX_WIDTH]);
                let triangles = Batch::<Triangle>::from_columns(corners.each_ref().map(AsRef::as_ref));
                let lanes = Bits(near.bits().into());
                separations(&triangles.ok().assured(), lanes, &mut found[..L::WIDTH]);
                for lane in lanes {
                    if let (Some(face), Some(found)) = (self.face_in(group, lane), found[lane % MAX_WIDTH])
                        && nearest.map_or(found.distance <= least, |(best, _)| (found.distance, face) < (least, best))
                    {
                        (least, nearest) = (found.distance, Some((face, found)));
                    }
                }
            }
            math::max(least, 0.0)
        })));
        nearest
    }

    #[inline(never)]
    fn closest_to(&self, point: Vec3, max_distance: f32) -> Option<(Face, Vec3)> {
        let (mut least, mut nearest) = (max_distance, None::<(Face, Vec3)>);
        dispatch!(self.backend, L => self.near_to_far::<L>(&point.aabb(), max_distance, inlined!(|group| {
            let (distances, offsets) = nearest_on_triangle(&group.triangles().relative_to(Wide3::splat(point)));
            // Only the nearest lanes are looked at, unless their triangles are ignored.
            let mut open = group.live & distances.le(L::splat(least));
            while !open.none() {
                let lowest = L::select(open, distances, L::splat(f32::INFINITY)).least();
                for lane in Bits((open & distances.le(lowest)).bits().into()) {
                    let distance = lowest.lane(0);
                    if let Some(face) = self.face_in(group, lane)
                        && nearest.is_none_or(|(best, _)| (distance, face.index) < (least, best.index))
                    {
                        (least, nearest) = (distance, Some((face, offsets.lane(lane))));
                    }
                }
                open = open & distances.gt(lowest) & distances.le(L::splat(least));
            }
            least
        })));
        nearest.map(|(face, offset)| (face, point + offset + Vec3::ZERO))
    }

    /// Visits the triangles that may be within `limit` of `own`, and takes the new limit that `visit` gives.
    #[inline(always)]
    fn near_to_far<L: Lanes>(
        &self,
        own: &Aabb,
        limit: f32,
        mut visit: impl FnMut(&Group<L>) -> f32,
    ) {
        if own.is_empty() || limit.is_nan() || limit < 0.0 {
            return;
        }
        let own = with_slack(own);
        let mut visit =
            inlined!(|group: &Group<L>| ControlFlow::<(), _>::Continue(Some(visit(group))));
        if self.unpacked.is_used() {
            let _ = self.unpacked.around(&own, limit, visit);
        } else {
            self.leaves_around(
                &own,
                limit,
                inlined!(|leaf| self.groups(leaf, &mut visit).continue_value().flatten()),
            );
        }
    }

    #[inline(always)]
    fn leaves_around(
        &self,
        own: &Aabb,
        mut limit: f32,
        mut visit: impl FnMut(Node) -> Option<f32>,
    ) {
        let (own, all): (WideAabb<f32>, WideAabb<f32>) = (own.wide(), self.padded_bounds().wide());
        let outside = (all.min - own.max).max(own.min - all.max).max(Wide3::all(0.0));
        // This part is no farther from any triangle, and it is finite.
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

/// A query's own part of the tolerance. An endless side needs none.
#[inline(always)]
pub(crate) fn slack_of(own: &Aabb) -> f32 {
    let largest = own.fields().iter().fold(0.0, |largest, &value| {
        if value.is_finite() { math::max(value.abs(), largest) } else { largest }
    });
    largest * TOLERANCE
}

#[inline(always)]
fn with_slack(own: &Aabb) -> Aabb {
    let slack = Vec3::splat(slack_of(own));
    Aabb::new(own.min - slack, own.max + slack)
}
