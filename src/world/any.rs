//! An [`AnyShape`] as a query, and its calls.

use super::shape::AnyShape;
use super::tables::WorldTables;
use crate::bsp::PlacedBsp;
use crate::contact::{Manifold, Separation, ShapeHit};
use crate::fixed::broken;
use crate::hull::AnyConvex;
use crate::kernel::{Figure, MetBy, RayHit, RayTarget, Sided};
use crate::math::Vec3;
use crate::narrow::{Convex, Held, Piece, Toucher, piece_operand, with_piece};
use crate::shape::{Aabb, Frustum, Kinds, Operand, Plane, Ray, Sphere};
use crate::swing::{Swing, SwingHit};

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

    /// As for [`Sphere::manifold`]. A level or a compound gives only the deepest of its
    /// [contacts](crate::Bsp::contacts), and a solver needs them all.
    pub fn manifold(&self, other: &impl Convex, margin: f32) -> Option<Manifold> {
        Convex::manifold(self, other, margin)
    }

    /// As for [`Sphere::sweep_against`]. A level may be the mover or the target.
    pub fn sweep_against(&self, motion: impl Into<Vec3>, target: &impl Convex) -> Option<ShapeHit> {
        Convex::sweep_against(self, motion, target)
    }

    /// As for [`Sphere::swing_against`]. A level may be the mover or the target.
    pub fn swing_against(
        &self,
        swing: &Swing,
        target: &impl Convex,
        its_swing: &Swing,
    ) -> Option<SwingHit> {
        Convex::swing_against(self, swing, target, its_swing)
    }
}

piece_operand!(AnyShape<'_>);

impl Piece for AnyShape<'_> {
    const KINDS: Kinds = Kinds::VOLUMES.and(Kinds::HULL).and(Kinds::CONCAVE);

    #[inline(always)]
    fn convex(&self) -> Option<AnyConvex<'_>> {
        match self.held(WorldTables::NONE) {
            Held::Convex(member) => Some(member.shape),
            Held::Level(_) | Held::Compound(_) => None,
        }
    }

    fn own_bounds(&self) -> Aabb {
        self.aabb()
    }

    #[inline(always)]
    fn concave(&self) -> Option<Held<'_>> {
        Some(self.held(WorldTables::NONE)).filter(|held| !matches!(held, Held::Convex(_)))
    }

    #[inline(always)]
    fn concave_meets(&self, figure: &Figure) -> bool {
        let level = match self.held(WorldTables::NONE) {
            Held::Level(level) => level,
            Held::Compound(compound) => return compound.concave_meets(figure),
            Held::Convex(_) => return broken(),
        };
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

/// Defines a call that a level answers in its own way, and any other shape by the call of the same name.
macro_rules! by_kind {
    ($name:ident($argument:ident: $type:ty) -> $result:ty, |$level:ident| $of_level:expr) => {
        #[cfg_attr(not(precompile), inline)]
        fn $name(&self, $argument: $type) -> $result {
            match self.held(WorldTables::NONE) {
                Held::Level($level) => $of_level,
                Held::Compound(compound) => compound.$name($argument),
                Held::Convex(_) => {
                    with_piece!(AnyShape, self, volume => volume.$name($argument), hull => hull.$name($argument))
                }
            }
        }
    };
}

impl RayTarget for AnyShape<'_> {
    by_kind!(hit_by(ray: &Ray) -> Option<RayHit>, |level| level.cast(ray).map(|(_, hit)| hit));
}

impl Sided for AnyShape<'_> {
    by_kind!(sides_of(plane: &Plane) -> [bool; 2], |level| level.aabb().sides_of(plane));
    by_kind!(culled_by(frustum: &Frustum) -> [bool; 2], |level| level.aabb().culled_by(frustum));
}
