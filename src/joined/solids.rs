//! A convex solid as a piece of a surface, and the shape that meets it there.

use crate::contact::{Manifold, ManifoldPoint};
use crate::hull::AnyConvex;
use crate::kernel::{Body, OnTriangle, RayHit, RayTarget};
use crate::math::tolerance::{LIFT, SEAM};
use crate::math::{self, Vec3};
use crate::narrow::{FindManifold, Member, Piece, ask};
use crate::precompiled::precompiled;
use crate::seamless::{ContactShape, Posable, Pose, is_alike};
use crate::shape::{Aabb, Layout, Primitive, Ray};

/// A shape that meets many solids and levels as one surface.
pub(crate) trait Visitor: ContactShape {
    /// The manifold of `solid` and this shape in `pose`, with the solid as the first shape.
    fn manifold_with(&self, pose: &Pose, solid: &Member, margin: f32) -> Option<Manifold>;
    fn hit_in_pose(&self, pose: &Pose, ray: &Ray) -> Option<RayHit>;
}

impl<S: Posable + Piece + RayTarget> Visitor for S {
    fn manifold_with(&self, pose: &Pose, solid: &Member, margin: f32) -> Option<Manifold> {
        ask(FindManifold(margin), solid, &self.in_pose(pose))
    }

    fn hit_in_pose(&self, pose: &Pose, ray: &Ray) -> Option<RayHit> {
        self.in_pose(pose).hit_by(ray)
    }
}

#[inline]
pub(crate) fn as_visitor<V: OnTriangle + RayTarget>(volume: &V) -> &dyn Visitor {
    fn erased<V: OnTriangle + RayTarget>(volume: &V) -> &dyn Visitor {
        volume
    }
    precompiled!(erased::<V> as fn(&V) -> &dyn Visitor, for volumes)(volume)
}

/// A convex solid, as far as it matters to one shape.
pub(super) struct Solid<'a> {
    pub member: Member<'a>,
    /// The region around the shape to which an AABB is cut, since an AABB may be endless.
    region: Aabb,
}

impl<'a> Solid<'a> {
    /// Wraps `member` for a shape with the bounds `own`. An AABB is cut so far from the shape that no way out reaches
    /// the cut.
    #[inline]
    pub(super) fn new(member: Member<'a>, own: &Aabb) -> Self {
        Self { member, region: own.inflated(4.0 * own.size().max_abs()) }
    }

    /// The largest coordinate of the solid's `bounds`, or for an AABB, of its part near the shape.
    pub(super) fn largest_coordinate(&self, bounds: &Aabb) -> f32 {
        self.near_part().unwrap_or(*bounds).max_abs()
    }

    fn near_part(&self) -> Option<Aabb> {
        let AnyConvex::Primitive(Primitive::Aabb(aabb)) = &self.member.shape else { return None };
        let within = |point: Vec3| aabb.wide::<f32>().clamp(point.wide());
        Some(Aabb::new(within(self.region.min), within(self.region.max)))
    }

    /// Its point that lies farthest along a unit `direction`.
    #[inline(never)]
    pub(super) fn farthest(&self, direction: Vec3) -> Vec3 {
        self.near_part()
            .map_or_else(|| self.member.support(direction), |part| part.support(direction))
    }

    /// The solid's manifold with `shape` in this `pose`, along a `normal` that is not the pair's own.
    ///
    /// The shape is raised along `normal` until it clears the solid. If it lies over the solid, the pair's own normal
    /// is then `normal`, and the points get the ids that they have there at other times.
    pub(super) fn manifold_along(
        &self,
        shape: &dyn Visitor,
        pose: &Pose,
        normal: Vec3,
        margin: f32,
    ) -> Option<Manifold> {
        let bounds = shape.bounds();
        let clearance = bounds.size().max_abs() * LIFT + bounds.max_abs() * SEAM;
        let depth = normal.dot(self.farthest(normal) - pose.place(shape.farthest(-normal)));
        let rise = math::max(depth + clearance, 0.0);
        let raised = Pose { offset: pose.offset + normal * rise, ..*pose };
        let own = shape.manifold_with(&raised, &self.member, margin + rise)?;
        if is_alike(own.normal, normal) {
            return Some(own.with_distances(|point| point.distance - rise));
        }
        // A ball is over one piece at a time. But a flat side that leans across the edge still rests on the solid.
        if shape.radius() > 0.0 && own.points().len() == 1 {
            return None;
        }
        let along_normal = |point: &ManifoldPoint| {
            let opposite = point.position + own.normal * point.distance;
            let (position, distance) =
                match shape.hit_in_pose(&raised, &Ray::new(point.position, normal)) {
                    Some(hit) => (point.position, hit.distance),
                    None => self
                        .member
                        .hit_by(&Ray::new(opposite, -normal))
                        .map(|hit| (hit.point, hit.distance))?,
                };
            Some(ManifoldPoint { position, distance: distance - rise, ..*point })
                .filter(|it| it.distance <= margin)
        };
        let mut points = [None; 4];
        points.iter_mut().zip(own.points()).for_each(|(slot, point)| *slot = along_normal(point));
        let depth_of =
            |point: &Option<ManifoldPoint>| point.map_or(f32::INFINITY, |it| it.distance);
        let deepest = points
            .iter_mut()
            .reduce(|a, b| if depth_of(b) < depth_of(a) { b } else { a })?
            .take()?;
        Some(Manifold::from_points(normal, deepest, points.into_iter().flatten()))
    }
}
