//! What the seamless contact search needs of a shape. A volume meets a triangle in each lane, and a hull fills the
//! lanes itself.

use super::block::{Block, Gaps, groups_of, lanes_of};
use super::pose::Pose;
use crate::contact::{Manifold, store_manifolds};
use crate::hull::{AnyConvex, Hull};
use crate::kernel::{OnTriangle, Shrink, WideSeparation};
use crate::lanes::{Backend, Lanes, OCTET, dispatch};
use crate::math::Vec3;
use crate::shape::Aabb;

pub(crate) type Manifolds = [Option<Manifold>; OCTET];

/// A shape whose contacts are searched for. It is not empty, and an endless AABB has been cut.
pub(crate) trait ContactShape {
    fn bounds(&self) -> Aabb;
    /// The radius that grows its core into the shape.
    fn radius(&self) -> f32;
    /// A point inside it, about halfway across in any direction.
    fn middle(&self) -> Vec3;
    /// Its point that lies farthest along a unit `direction`.
    fn farthest(&self, direction: Vec3) -> Vec3;
    /// A number for the corner or the edge on which a `point` of its surface lies; `None` within a face.
    fn feature(&self, pose: &Pose, point: Vec3) -> Option<u32>;
    /// Stores in `blocks` the posed shape's separation from each triangle, or at least from those within `limit`.
    fn separate(&self, pose: &Pose, limit: f32, backend: Backend, blocks: &mut [Block]);
    /// Writes to `found` the manifold of each triangle in `clip.wanted`. Other lanes may hold anything.
    fn clip(&self, pose: &Pose, clip: &Clip, backend: Backend, found: &mut Manifolds);
}

/// Some triangles of a block to be clipped, each along the normal of its gap.
pub(crate) struct Clip<'a> {
    pub(super) block: &'a Block,
    pub(super) gaps: &'a Gaps,
    pub(super) wanted: u32,
    pub(super) margin: f32,
}

pub(crate) trait Posable: ContactShape + Sized {
    fn in_pose(&self, pose: &Pose) -> Self;
}

impl<V: OnTriangle> Posable for V {
    #[inline]
    fn in_pose(&self, pose: &Pose) -> Self {
        if pose.is_shrunk() { self.shrunk(pose.scale) } else { *self }.moved(pose.offset)
    }
}

impl<V: OnTriangle> ContactShape for V {
    fn bounds(&self) -> Aabb {
        self.aabb()
    }

    fn radius(&self) -> f32 {
        if V::IS_ROUND { crate::kernel::Body::thickness(self) } else { 0.0 }
    }

    fn middle(&self) -> Vec3 {
        Shrink::middle(self)
    }

    fn farthest(&self, direction: Vec3) -> Vec3 {
        self.support(direction)
    }

    fn feature(&self, pose: &Pose, point: Vec3) -> Option<u32> {
        self.in_pose(pose).corner_or_edge(point)
    }

    fn separate(&self, pose: &Pose, _: f32, backend: Backend, blocks: &mut [Block]) {
        let shape = self.in_pose(pose);
        dispatch!(backend, L => for block in blocks {
            for first in groups_of::<L>(block.all() & !block.solids) {
                let gap = V::separation_from::<L>(&shape.wide(), &block.triangles(first));
                block.gaps.store(first, &gap);
            }
        });
    }

    fn clip(&self, pose: &Pose, clip: &Clip, backend: Backend, found: &mut Manifolds) {
        let (shape, Clip { block, gaps, wanted, margin }) = (self.in_pose(pose), clip);
        dispatch!(backend, L => for first in groups_of::<L>(*wanted) {
            let (triangles, gaps) = (block.triangles(first), gaps.load(first));
            let manifold = V::manifold_from::<L>(&shape.wide(), &triangles, &gaps, L::splat(*margin));
            store_manifolds(&manifold, L::everywhere(), &mut found[first % OCTET..]);
        });
    }
}

impl Posable for Hull<'_> {
    #[inline]
    fn in_pose(&self, pose: &Pose) -> Self {
        if pose.is_shrunk() { self.shrunk_to(pose.middle, pose.scale) } else { *self }
            .shifted(pose.offset)
    }
}

impl ContactShape for Hull<'_> {
    fn bounds(&self) -> Aabb {
        self.aabb()
    }

    fn radius(&self) -> f32 {
        Hull::radius(self)
    }

    /// The point nearest to the centre of the bounds, moved a little toward the hull's own centre. Neither centre will
    /// do alone: the mean of a cone's vertices is all but on its base, and the centre of a wedge's bounds can be
    /// outside it.
    #[cfg_attr(not(precompile), inline)]
    fn middle(&self) -> Vec3 {
        let halfway = self.closest_point(self.aabb().center()).unwrap_or(self.center());
        halfway + (self.center() - halfway) / 8.0
    }

    fn farthest(&self, direction: Vec3) -> Vec3 {
        self.support(direction)
    }

    fn feature(&self, pose: &Pose, point: Vec3) -> Option<u32> {
        self.in_pose(pose).corner_or_edge(point)
    }

    #[cfg_attr(not(precompile), inline)]
    fn separate(&self, pose: &Pose, limit: f32, _: Backend, blocks: &mut [Block]) {
        let hull = self.in_pose(pose);
        for block in blocks {
            for lane in lanes_of(block.all()) {
                let gap = block
                    .triangle(lane)
                    .and_then(|it| hull.separation_within(&AnyConvex::of(&it), limit));
                block.gaps.store(lane, &gap.map_or(WideSeparation::NONE, WideSeparation::swapped));
            }
        }
    }

    #[cfg_attr(not(precompile), inline)]
    fn clip(&self, pose: &Pose, clip: &Clip, _: Backend, found: &mut Manifolds) {
        let hull = self.in_pose(pose);
        for lane in lanes_of(clip.wanted) {
            let gap = clip.gaps.load::<f32>(lane).swapped();
            found[lane] = clip
                .block
                .triangle(lane)
                .and_then(|it| hull.manifold_along(&AnyConvex::of(&it), &gap, clip.margin))
                .and_then(|manifold| Manifold::from_lane(&manifold.swapped()));
        }
    }
}
