//! The triangle that is nearest to a point or a shape.
//!
//! A source is searched from near to far, and a branch is left out once it is farther than the best so far.

use core::ops::ControlFlow;

use super::path::{padded, slack_of};
use super::source::{Group, TriangleSource, with_source};
use super::{Bsp, Face, stored};
use crate::batch::{Batch, Bits};
use crate::contact::Separation;
use crate::fixed::Assured;
use crate::kernel::{least_distance, nearest_on_triangle};
use crate::lanes::{Lanes, MAX_WIDTH, Mask, Wide3, dispatch, inlined};
use crate::math::{self, Vec3};
use crate::shape::{Aabb, Layout, Triangle};

/// Writes a shape's separation from each triangle of a batch to the slice. It may skip those whose bit is not set.
type Separations<'a> = &'a dyn Fn(&Batch<Triangle>, Bits, &mut [Option<Separation>]);

pub(super) type Nearest = Option<(Face, Separation)>;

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

    /// The triangle with the least separation, up to `limit`, from a shape with these `bounds`. `ask`
    /// computes separations.
    #[inline(never)]
    pub(super) fn nearest_to(&self, bounds: &Aabb, ask: Separations, limit: f32) -> Nearest {
        with_source!(self, stored::EXACT, source => source.nearest_to(self, bounds, ask, limit))
    }

    #[inline(never)]
    fn closest_to(&self, point: Vec3, max_distance: f32) -> Option<(Face, Vec3)> {
        with_source!(self, stored::EXACT, source => source.closest_to(self, point, max_distance))
    }
}

pub(super) trait Measures {
    fn nearest_to(&self, level: &Bsp, bounds: &Aabb, ask: Separations, limit: f32) -> Nearest;
    fn closest_to(&self, level: &Bsp, point: Vec3, max_distance: f32) -> Option<(Face, Vec3)>;
}

impl<S: TriangleSource> Measures for S {
    #[inline(always)]
    fn nearest_to(&self, level: &Bsp, bounds: &Aabb, ask: Separations, limit: f32) -> Nearest {
        let (mut least, mut nearest) = (math::max(0.0, limit), None::<(Face, Separation)>);
        let own = with_slack(bounds);
        dispatch!(level.backend, L => near_to_far::<L>(self, level, bounds, least, inlined!(|group| {
            let distances = least_distance(&own.wide(), &padded(group.triangles().bounds()), L::zero());
            let near = group.live & distances.le(L::splat(math::max(least, 0.0)));
            if !near.none() {
                let (corners, mut found) = (group.corners(), [None; MAX_WIDTH]);
                let triangles = Batch::<Triangle>::from_columns(corners.each_ref().map(AsRef::as_ref));
                let lanes = Bits(near.bits().into());
                ask(&triangles.ok().assured(), lanes, &mut found[..L::WIDTH]);
                for lane in lanes {
                    if let (Some(face), Some(found)) = (level.face_in(group, lane), found[lane % MAX_WIDTH])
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

    #[inline(always)]
    fn closest_to(&self, level: &Bsp, point: Vec3, max_distance: f32) -> Option<(Face, Vec3)> {
        let (mut least, mut nearest) = (max_distance, None::<(Face, Vec3)>);
        dispatch!(level.backend, L => near_to_far::<L>(self, level, &point.aabb(), max_distance, inlined!(|group| {
            let (distances, offsets) = nearest_on_triangle(&group.triangles().relative_to(Wide3::splat(point)));
            // Look only at the nearest lanes, and go on to the next nearest if their triangles are ignored.
            let mut open = group.live & distances.le(L::splat(least));
            while !open.none() {
                let lowest = L::select(open, distances, L::splat(f32::INFINITY)).least();
                for lane in Bits((open & distances.le(lowest)).bits().into()) {
                    let distance = lowest.lane(0);
                    if let Some(face) = level.face_in(group, lane)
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
}

/// Visits the triangles that may be within `limit` of the box `own`, roughly from near to far. `visit`
/// returns the new limit.
#[inline(always)]
fn near_to_far<L: Lanes>(
    source: &impl TriangleSource,
    level: &Bsp,
    own: &Aabb,
    limit: f32,
    mut visit: impl FnMut(&Group<L>) -> f32,
) {
    if !own.is_empty() && limit >= 0.0 {
        source.around(
            level,
            &with_slack(own),
            limit,
            inlined!(|group: &Group<L>| ControlFlow::Continue(Some(visit(group)))),
        );
    }
}

#[inline(always)]
fn with_slack(own: &Aabb) -> Aabb {
    let slack = Vec3::splat(slack_of(own));
    Aabb::new(own.min - slack, own.max + slack)
}
