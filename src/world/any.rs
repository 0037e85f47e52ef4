//! An [`AnyShape`] as a query, and its calls.

use super::shape::{AnyShape, Held};
use crate::bsp::PlacedBsp;
use crate::contact::{Manifold, Separation, ShapeHit};
use crate::fixed::broken;
use crate::hull::AnyConvex;
use crate::kernel::{Figure, MetBy, RayHit, RayTarget, Sided};
use crate::math::Vec3;
use crate::narrow::{Convex, Piece, Question, Toucher, piece_operand, with_piece};
use crate::shape::{Aabb, Frustum, Kinds, Operand, Plane, Ray, Sphere};

impl AnyShape<'_> {
    /// As for [`Hull::intersects`](crate::Hull::intersects).
    ///
    /// A level has to try all its triangles against a plane or a frustum that meets its bounds.
    pub fn intersects(&self, other: &impl Operand<OwnShape: Toucher + MetBy<Sphere>>) -> bool {
        Convex::intersects(self, other)
    }

    /// As for [`Sphere::separation`]. A level gives that of its [nearest](crate::Bsp::nearest) triangle.
    ///
    /// ```
    /// # use widehit::{Aabb, Layers, Sphere, VecWorld};
    /// # let mut world = VecWorld::new();
    /// let ball = world.insert(Sphere::new([0.0; 3], 1.0), Layers::ALL, 0)?;
    /// let wall = world.insert(Aabb::new([4.0, -9.0, -9.0], [5.0, 9.0, 9.0]), Layers::ALL, 0)?;
    /// assert_eq!(world.shape(ball)?.separation(&world.shape(wall)?).unwrap().distance, 3.0);
    /// # Ok::<(), widehit::Error>(())
    /// ```
    pub fn separation(&self, other: &impl Convex) -> Option<Separation> {
        Convex::separation(self, other)
    }

    /// As for [`Sphere::manifold`]. A level gives only the deepest of its [contacts](crate::Bsp::contacts), and a
    /// solver needs them all.
    pub fn manifold(&self, other: &impl Convex, margin: f32) -> Option<Manifold> {
        Convex::manifold(self, other, margin)
    }

    /// As for [`Sphere::sweep_against`]. A level may be the mover or the target.
    pub fn sweep_against(&self, motion: impl Into<Vec3>, target: &impl Convex) -> Option<ShapeHit> {
        Convex::sweep_against(self, motion, target)
    }

    #[inline(always)]
    fn level(&self) -> Option<&PlacedBsp<'_>> {
        match self.held(None) {
            Held::Convex(_) => None,
            Held::Level(level) => Some(level),
        }
    }
}

piece_operand!(AnyShape<'_>);

impl Piece for AnyShape<'_> {
    const KINDS: Kinds = Kinds::VOLUMES.and(Kinds::HULL);

    #[inline(always)]
    fn convex(&self) -> Option<AnyConvex<'_>> {
        match self.held(None) {
            Held::Convex(member) => Some(member.shape),
            Held::Level(_) => None,
        }
    }

    fn own_bounds(&self) -> Aabb {
        self.aabb()
    }

    fn ask_level<Q: Question>(
        &self,
        question: Q,
        other: &impl Piece,
        is_first: bool,
    ) -> Option<Q::Answer> {
        question.of_level(self.level()?, other, is_first)
    }

    #[inline(always)]
    fn level_meets(&self, figure: &Figure) -> bool {
        let Some(level) = self.level() else { return broken() };
        match *figure {
            Figure::Point(point) => level.query(point).any(),
            Figure::Ray(ray) => !level.is_clear(ray),
            Figure::Plane(plane) => any_triangle_meets(level, plane),
            Figure::Frustum(frustum) => any_triangle_meets(level, frustum),
            Figure::Culling(frustum) => frustum.keeps(&level.aabb()),
            Figure::Primitive(_) | Figure::Dop => broken(),
        }
    }
}

fn any_triangle_meets(level: &PlacedBsp, figure: &impl Toucher) -> bool {
    figure.is_touching(&level.aabb(), true)
        && level.triangles().any(|(_, triangle)| figure.is_touching(&triangle, true))
}

impl RayTarget for AnyShape<'_> {
    #[cfg_attr(not(precompile), inline)]
    fn hit_by(&self, ray: &Ray) -> Option<RayHit> {
        match self.level() {
            Some(level) => level.cast(ray).map(|(_, hit)| hit),
            None => {
                with_piece!(AnyShape, self, volume => volume.hit_by(ray), hull => hull.hit_by(ray))
            }
        }
    }
}

impl Sided for AnyShape<'_> {
    #[cfg_attr(not(precompile), inline)]
    fn sides_of(&self, plane: &Plane) -> [bool; 2] {
        match self.level() {
            Some(level) => level.aabb().sides_of(plane),
            None => {
                with_piece!(AnyShape, self, volume => volume.sides_of(plane), hull => hull.sides_of(plane))
            }
        }
    }

    #[cfg_attr(not(precompile), inline)]
    fn culled_by(&self, frustum: &Frustum) -> [bool; 2] {
        match self.level() {
            Some(level) => level.aabb().culled_by(frustum),
            None => {
                with_piece!(AnyShape, self, volume => volume.culled_by(frustum), hull => hull.culled_by(frustum))
            }
        }
    }
}
