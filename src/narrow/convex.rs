//! The calls that two convex shapes have.

use super::concave::Held;
use super::figures::Toucher;
use super::piece::Piece;
use super::question::{FindHit, FindManifold, FindSeparation, IsTouching, ask};
use super::swings::FindSwing;
use crate::contact::{Manifold, Separation, ShapeHit};
use crate::hull::AnyConvex;
use crate::hull::Hull;
use crate::kernel::{Containment, ConvexOperand, MetBy, Motion};
use crate::math::Vec3;
use crate::shape::{Aabb, Kinds, Operand, Sphere, only_for, with_volumes};
use crate::swing::{Swing, SwingHit};

/// Any convex shape: a point in any form, a sphere, AABB, OBB, capsule, cylinder, triangle or hull. A
/// [`Compound`](crate::Compound) and an [`AnyShape`](crate::AnyShape) count too. Every search of a batch, a tree, a
/// level or a world takes one.
///
/// This trait is sealed. To pass a type of your own, implement [`AsShape`](crate::traits::AsShape) for it.
///
/// ```
/// use widehit::traits::Convex;
/// use widehit::{BakedHull, Sphere, Vec3, VecWorld, WorldView};
///
/// fn can_fall(world: WorldView, body: &impl Convex, rider: &impl Convex) -> bool {
///     !body.intersects(rider) && world.sweep(body, -Vec3::Y).is_none()
/// }
/// let (world, barrel) = (VecWorld::new(), BakedHull::cylinder(0.5, 1.0, 12)?);
/// assert!(can_fall(world.view(), &barrel.hull(), &Sphere::new([0.0, 2.0, 0.0], 0.5)));
/// # Ok::<(), widehit::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a convex shape",
    note = "a `SharedShape` gives one by `shape()`, and a placed level goes into an `AnyShape`"
)]
pub trait Convex: Operand<OwnShape: Piece + Toucher + ConvexOperand> {
    /// An AABB around it.
    #[inline]
    fn aabb(&self) -> Aabb {
        self.own_shape().own_bounds()
    }

    /// As for [`Hull::intersects`].
    #[inline]
    fn intersects(&self, other: &impl Operand<OwnShape: Toucher + MetBy<Sphere>>) -> bool {
        other.own_shape().is_touching(&*self.own_shape(), false)
    }

    /// As for [`Sphere::separation`].
    #[inline]
    fn separation(&self, other: &impl Convex) -> Option<Separation> {
        ask(FindSeparation(f32::INFINITY), &*self.own_shape(), &*other.own_shape())
    }

    /// As for [`Sphere::manifold`].
    #[inline]
    fn manifold(&self, other: &impl Convex, margin: f32) -> Option<Manifold> {
        ask(FindManifold(margin), &*self.own_shape(), &*other.own_shape())
    }

    /// As for [`Sphere::sweep_against`].
    #[inline]
    fn sweep_against(&self, motion: impl Into<Vec3>, target: &impl Convex) -> Option<ShapeHit> {
        ask(FindHit(&Motion::new(motion.into())), &*self.own_shape(), &*target.own_shape())
    }

    /// As for [`Sphere::swing_against`].
    #[inline]
    fn swing_against(
        &self,
        swing: &Swing,
        target: &impl Convex,
        its_swing: &Swing,
    ) -> Option<SwingHit> {
        let question = FindSwing { swings: [swing, its_swing], latest: 1.0 };
        question.ask(&*self.own_shape(), &*target.own_shape()).map(|(_, hit)| hit)
    }
}

impl<T: Operand<OwnShape: Piece + Toucher + ConvexOperand>> Convex for T {}

macro_rules! contacts {
    ($($shape:ident $(<$lifetime:lifetime>)?),*) => {$(
        impl $crate::$shape $(<$lifetime>)? {
            /// The signed distance to `other`, the normal toward it, and a point on each; `None` if either is empty.
            ///
            /// ```
            /// # use widehit::{Sphere, Vec3};
            /// let gap = Sphere::new([0.0; 3], 1.0).separation(&Sphere::new([4.0, 0.0, 0.0], 1.0)).unwrap();
            /// assert_eq!((gap.distance, gap.normal), (2.0, Vec3::X));
            /// ```
            #[inline]
            pub fn separation<Other: Convex>(&self, other: &Other) -> Option<Separation> {
                Convex::separation(self, other)
            }

            /// The patch in which it touches `other`, or comes within `margin` of it; `None` if it does
            /// not. A negative or NaN margin counts as zero.
            ///
            /// ```
            /// # use widehit::{Aabb, Capsule};
            /// let floor = Aabb::new([-9.0, -1.0, -9.0], [9.0, 0.0, 9.0]);
            /// let log = Capsule::new([-1.0, 0.75, 0.0], [1.0, 0.75, 0.0], 0.5);
            /// assert_eq!(floor.manifold(&log, 0.5).unwrap().points().len(), 2);
            /// assert!(floor.manifold(&log, 0.1).is_none());
            /// ```
            #[inline]
            pub fn manifold<Other: Convex>(&self, other: &Other, margin: f32) -> Option<Manifold> {
                Convex::manifold(self, other, margin)
            }

            /// Where this shape is stopped by `target` when it moves by `motion`.
            ///
            /// [`Bsp::sweep`](crate::Bsp::sweep) says what stops a shape. If both move, pass this one's
            /// motion minus the target's.
            ///
            /// ```
            /// # use widehit::Sphere;
            /// let (ball, target) = (Sphere::new([0.0; 3], 1.0), Sphere::new([4.0, 0.0, 0.0], 1.0));
            /// assert_eq!(ball.sweep_against([8.0, 0.0, 0.0], &target).unwrap().time, 0.25);
            /// assert!(ball.sweep_against([0.0, 8.0, 0.0], &target).is_none());
            /// ```
            #[inline]
            pub fn sweep_against<Other: Convex>(&self, motion: impl Into<Vec3>, target: &Other) -> Option<ShapeHit> {
                Convex::sweep_against(self, motion, target)
            }

            /// Where this shape is stopped by `target` when it makes a `swing`, while the target makes `its_swing`.
            /// That is [`Swing::REST`] if it stands still.
            ///
            /// [`Bsp::swing`](crate::Bsp::swing) says what stops a shape. An AABB turns as any box does.
            ///
            /// ```
            /// # use widehit::{Capsule, Swing, Vec3};
            /// let sword = |x: f32| Capsule::new([x, 0.0, 0.0], [x, 2.0, 0.0], 0.0);
            /// let cut = |x: f32| Swing::new([x, 0.0, 0.0], Vec3::ZERO, Vec3::Z * x);
            /// let hit = sword(-1.0).swing_against(&cut(-1.0), &sword(1.0), &cut(1.0)).unwrap();
            /// assert!((hit.time.sin() - 0.5).abs() < 1e-4);
            /// ```
            #[inline]
            pub fn swing_against<Other: Convex>(
                &self, swing: &Swing, target: &Other, its_swing: &Swing,
            ) -> Option<SwingHit> {
                Convex::swing_against(self, swing, target, its_swing)
            }
        }
    )*};
}

with_volumes!(contacts!(Vec3, Triangle, Hull<'_>,));

impl Hull<'_> {
    /// Whether it shares a point with another hull or a shape of any kind but a k-DOP. Touching counts.
    ///
    /// It never misses, and may say yes across a gap below [`TOLERANCE`](crate::TOLERANCE).
    ///
    /// ```
    /// # use widehit::{BakedHull, Sphere};
    /// let cone = BakedHull::cone(1.0, 2.0, 16)?;
    /// assert!(cone.hull().intersects(&Sphere::new([1.0, -0.9, 0.0], 0.25)));
    /// assert!(!cone.hull().intersects(&Sphere::new([1.0, 0.9, 0.0], 0.25)));
    /// # Ok::<(), widehit::Error>(())
    /// ```
    #[inline]
    pub fn intersects(&self, other: &impl Operand<OwnShape: Toucher + MetBy<Sphere>>) -> bool {
        Convex::intersects(self, other)
    }

    /// Whether the whole of `inner` is in this hull or on its surface. False if either is empty.
    ///
    /// It never misses, and may say yes if `inner` sticks out by less than [`TOLERANCE`](crate::TOLERANCE).
    #[inline]
    pub fn contains<S: Convex>(&self, inner: &S) -> bool {
        match Held::of(&*inner.own_shape()) {
            Some(Held::Convex(inner)) => self.holds_piece::<S::OwnShape>(&inner.shape),
            Some(Held::Compound(inner)) => {
                only_for!(
                    <S::OwnShape>::KINDS,
                    Kinds::COMPOUND,
                    inner.every_part(&|part| self.holds_piece::<AnyConvex>(part))
                )
            }
            Some(Held::Level(_)) | None => false,
        }
    }

    /// Whether this hull contains `inner`, which came from a `P`. The test for cylinders is linked only if a `P` may be
    /// one.
    #[inline]
    pub(crate) fn holds_piece<P: Piece>(&self, inner: &AnyConvex) -> bool {
        match inner.cylinder() {
            Some(cylinder) => only_for!(P::KINDS, Kinds::CYLINDER, self.holds_cylinder(cylinder)),
            None => self.holds(inner),
        }
    }

    /// Whether `inner` is outside this hull, partly in it, or wholly in it.
    pub fn classify(&self, inner: &impl Convex) -> Containment {
        let holds = self.contains(inner);
        Containment::new(holds || ask(IsTouching, self, &*inner.own_shape()).is_some(), holds)
    }
}
